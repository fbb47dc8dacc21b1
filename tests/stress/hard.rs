//! `--maximize` and `--unique`.

use gridrule::{Input, Objective, Options, Rules, Solver};

use crate::{MAZE, generator, gridrule, rules};

#[test]
fn climbing_beats_chance_and_one_seed_gives_one_input() {
    let tank = Rules::load("tank").unwrap();
    let settings = "cases=1 rows=10 cols=10 river=0";
    let by_chance =
        (0..20).filter_map(|seed| generator(&tank, settings).generate(seed).unwrap().costs()[0]);
    let climber = generator(&tank, settings)
        .maximize(Objective::Cost, Some(3000))
        .unwrap();
    let sample = climber.generate(1).unwrap();
    assert!(
        sample.costs()[0] > by_chance.max().max(Some(70)),
        "{sample:?}"
    );
    assert!(sample.input().starts_with("10 10\n") && !sample.input().contains('R'));
    assert_eq!(sample.input(), climber.generate(1).unwrap().input());
}

#[test]
fn each_objective_grows_with_the_effort() {
    let keys = Rules::load("keys").unwrap();
    for objective in [Objective::Cost, Objective::Moves, Objective::Expanded] {
        let measure = |effort| {
            let climber = generator(&keys, "height=6 width=6").maximize(objective, Some(effort));
            let input = Input::new("hard", climber.unwrap().generate(1).unwrap().input());
            let options = Options::new().route(true).engine(gridrule::Engine::Sparse);
            let case = keys.cases(&input).next().unwrap().unwrap();
            let solution = Solver::new(&keys, &options).solve(&case).unwrap();
            let moves = solution.answers()[0].route().unwrap().steps.len() as u64;
            if objective == Objective::Expanded {
                solution.stats().expanded
            } else {
                moves
            }
        };
        assert!(measure(600) >= measure(0) + 10, "{objective:?}");
    }
}

#[test]
fn climbing_keeps_the_promises() {
    let rules = rules(&format!(
        "input {{ read k: 1..4; grid 7, 7 }}\n{MAZE}\ntile mud \"m\" {{ cost k }}\nrequire every(c in all(edge): c is wall)"
    ));
    let climber = generator(&rules, "")
        .maximize(Objective::Cost, Some(2000))
        .unwrap();
    let sample = climber.generate(1).unwrap();
    assert!(
        sample.input().starts_with("4\n#######\n") && sample.costs()[0] > Some(30),
        "{sample:?}"
    );
}

#[test]
fn unique_boards_have_one_cheapest_route() {
    let maze = rules(&format!("input {{ cases until eof {{ grid }} }}\n{MAZE}"));
    let counter = rules(&format!(
        "input {{ cases until eof {{ grid }} }}\n{MAZE}\noutput \"{{routes}}\""
    ));
    let is_unique = |sample: &gridrule::Sample| {
        let ones = "1\n".repeat(sample.costs().len());
        counter
            .compare(
                &Input::new("unique", sample.input()),
                &ones,
                &Options::new(),
            )
            .unwrap()
            .is_empty()
    };
    for (settings, seeds) in [("", 0..10), ("cases=1 height=30 width=30", 0..2)] {
        let generator = generator(&maze, settings).unique().unwrap();
        for seed in seeds {
            assert!(
                is_unique(&generator.generate(seed).unwrap()),
                "{settings}, seed {seed}"
            );
        }
    }
    let both = generator(&maze, "")
        .unique()
        .unwrap()
        .maximize(Objective::Cost, Some(300))
        .unwrap();
    let sample = both.generate(1).unwrap();
    assert!(is_unique(&sample));
    both.shrink(sample, |smaller| {
        assert!(is_unique(smaller), "{smaller:?}");
        std::ops::ControlFlow::Continue(smaller.costs()[0] > Some(3))
    });
}

#[test]
fn what_cannot_be_done_says_why() {
    let generate = |line: &str| gridrule(".".as_ref(), &format!("generate {line}"), &[]);
    generate("hiker --unique").assert(2, &["`minimize max`"]);
    generate("tank --effort 5").assert(2, &["--maximize"]);
    generate("tank --maximize cost --effort 99999999999 --timeout 0.2").assert(3, &["time limit"]);
    generate("tank --set rows=5000 --set cols=5000 --set cases=1 --timeout 0.01")
        .assert(3, &["time limit"]);
}

#[test]
fn a_hard_traffic_jam_takes_many_moves() {
    let rules = Rules::load("rush-hour").unwrap();
    let climber = generator(&rules, "height=6 width=6").maximize(Objective::Cost, Some(300));
    let sample = climber.unwrap().generate(1).unwrap();
    assert!(sample.costs()[0] >= Some(15), "{sample:?}");
}
