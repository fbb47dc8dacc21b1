//! Every engine against a plain reference, on random rules and boards.
//!
//! The reference walks the typed rules, which are private, so this folder is compiled into the library's
//! own tests. `GRIDRULE_SEEDS=0..200000 cargo test --release --lib` tries other seeds. A seed's rules change
//! with the generator, so a failure that it finds is kept as a case in `tests/conformance`.

mod block;
mod compare;
mod emitted;
mod evaluate;
mod findings;
mod format;
mod invent;
mod live;
mod moves;
mod reference;
mod replay;
mod tally;
mod verdicts;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use compare::{REQUESTS, compare};
use invent::Dice;
use reference::Reference;
use tally::Tally;
use world::World;

use crate::base::shortcut::Shortcuts;
use crate::engine::Method;
use crate::{Input, Options, Rules, Solver};

/// `GRIDRULE_SEEDS` is a range, or a count from 0.
fn seeds() -> Range<u64> {
    let wanted = std::env::var("GRIDRULE_SEEDS").unwrap_or("1000".into());
    let (first, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    first.parse().unwrap()..end.parse().unwrap()
}

/// One seed in so many, for the tests that take longer over each.
fn fewer_seeds(one_in: u64) -> Range<u64> {
    seeds().start / one_in..seeds().end / one_in
}

fn compare_invented(
    invent: fn(&mut Dice) -> (String, String),
    seeds: Range<u64>,
    remembers_all: bool,
) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        let (text, input) = invent(&mut Dice::new(seed));
        // Some mixtures are no valid rules, such as those with two `cost` clauses.
        let Ok(rules) = Rules::parse("invented", &text) else {
            tally.count("invalid rules");
            continue;
        };
        tally.count("valid rules");
        let verdict = compare(
            &rules,
            &Input::new("input", input.clone()),
            remembers_all,
            seed as usize,
            &mut tally,
        );
        if let Err(problem) = verdict {
            panic!("seed {seed}: {problem}\n{text}\n{input}");
        }
    }
    tally.demand_mostly("valid rules", "invalid rules");
    tally.demand_mostly("compared", "not compared");
    // A kernel that fails for no reason gives right answers, but slowly.
    tally.demand_rare("a kernel handed over", "a kernel finished");
    tally.demand_rare("a fault that did not matter", "the same verdict of a fault");
    println!("{tally:#?}");
    tally
}

// Each family is run once, by whichever test needs it first.
static MIXTURES: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::mixture, seeds(), true));
static FORMULAS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::formulas, fewer_seeds(4), true));
static ERRANDS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::errands, fewer_seeds(8), true));
static CROWDS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::crowds, fewer_seeds(8), true));
static SEARCHES: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::searches, fewer_seeds(8), true));
static PLANNED: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::planned, fewer_seeds(8), true));
static MECHANISMS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::mechanisms, fewer_seeds(4), true));
static TURNS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::turns, fewer_seeds(8), true));
static GRIDS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::grids, fewer_seeds(32), false));
static LEAPERS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::leapers, fewer_seeds(16), false));
static TINY_BOARDS: LazyLock<Tally> =
    LazyLock::new(|| compare_invented(invent::tiny_boards, fewer_seeds(16), false));
static EDITS: LazyLock<Tally> = LazyLock::new(|| live::compare_edited(fewer_seeds(8)));

#[test]
fn a_live_puzzle_agrees_with_text_and_the_reference() {
    let patched = format!("with {:?}", Shortcuts::PATCHED_TABLES);
    EDITS.demand(
        &[
            "a route between cells",
            "a move",
            "a refused offset",
            &patched,
        ],
        50,
    );
    EDITS.demand(&["a destruction"], 3);
}

#[test]
fn engines_agree_on_mixed_constructs() {
    MIXTURES.demand(&["sparse", "dense", "waypoint", "word", "portable"], 30);
    MIXTURES.demand(
        &["a route", "no route", "a fault is out of reach", "a wait"],
        10,
    );
}

#[test]
fn engines_agree_on_random_expressions() {
    FORMULAS.demand(&["a route", "no route", "the same verdict of a fault"], 30);
}

#[test]
fn engines_agree_on_errands() {
    ERRANDS.demand(
        &["waypoint", "a route", "no route", "a fault is out of reach"],
        10,
    );
}

#[test]
fn engines_agree_on_several_pieces() {
    CROWDS.demand(&["a route", "no route", "a wait"], 10);
}

#[test]
fn engines_agree_on_named_searches() {
    SEARCHES.demand(&["a route", "no route", "a wait"], 10);
}

#[test]
fn engines_agree_on_rules_that_invite_shortcuts() {
    PLANNED.demand(&["a route", "no route"], 10);
}

#[test]
fn engines_agree_on_budgets_targets_sets_and_costly_terms() {
    MECHANISMS.demand(&["a route", "no route"], 100);
}

#[test]
fn engines_agree_on_turns_that_change_the_board() {
    TURNS.demand(&["a route", "no route", "a kernel finished"], 100);
}

#[test]
fn engines_agree_on_uniform_grids() {
    GRIDS.demand(&["jump", "a route", "no route"], 100);
}

#[test]
fn engines_agree_across_block_edges() {
    LEAPERS.demand(&["word", "portable", "dense", "a route", "no route"], 5);
}

#[test]
fn engines_agree_on_runs_of_small_boards() {
    TINY_BOARDS.demand(&["dense", "a route", "no route"], 100);
}

#[test]
fn every_shortcut_and_loop_runs() {
    let mut all = Tally::default();
    for family in [
        &TINY_BOARDS,
        &PLANNED,
        &MECHANISMS,
        &TURNS,
        &GRIDS,
        &ERRANDS,
        &CROWDS,
        &SEARCHES,
        &FORMULAS,
        &LEAPERS,
        &MIXTURES,
        &EDITS,
    ] {
        all.add(family);
    }
    let mut wanted: Vec<String> = Method::ALL
        .iter()
        .map(|method| method.name().into())
        .collect();
    for shortcut in Shortcuts::all() {
        wanted.extend([
            format!("with {shortcut:?}"),
            format!("without {shortcut:?}"),
        ]);
    }
    wanted.retain(|what| all.of(what) == 0);
    assert!(wanted.is_empty(), "nothing ran {wanted:?}");
}

#[test]
fn engines_agree_on_every_bundled_example() {
    let mut tally = Tally::default();
    let mut with_route = 0;
    for (name, text) in Rules::bundled() {
        let rules = Rules::parse(name, text).unwrap();
        // The reference answers only for a search of the file's own.
        if !rules.model().query.is_complete() {
            continue;
        }
        with_route += 1;
        for example in rules.examples() {
            let input = Input::new(name, example.input);
            for turn in 0..REQUESTS.len() {
                let verdict = compare(&rules, &input, false, turn, &mut tally);
                assert_eq!(verdict, Ok(()), "{name}");
            }
        }
    }
    assert!(tally.of("a route") >= REQUESTS.len() * with_route);
}

#[test]
fn routes_are_counted_as_the_reference_counts_them() {
    let mut counts = BTreeSet::new();
    for seed in fewer_seeds(4) {
        let (text, input) = invent::mixture(&mut Dice::new(seed));
        // The reference counts only where every move costs something, and none can go round a loop.
        let is_unfit = [
            "cost 0",
            "cost k",
            "max(0",
            "heat[",
            "wrap",
            "minimize",
            "repeat 0",
            "stay",
            "to here",
            "each floor",
            "farthest",
            "$",
            "300",
            "(k, 1)",
            "price[",
            "cost rank",
            "trap",
            "wait",
        ];
        let Ok(rules) = Rules::parse("invented", &format!("{text}output \"{{routes}}\"\n")) else {
            continue;
        };
        let input = Input::new("input", input);
        let mut solver = Solver::new(&rules, &Options::new());
        for case in rules
            .cases(&input)
            .filter(|_| !is_unfit.iter().any(|clause| text.contains(clause)))
        {
            let case = case.unwrap();
            let reference = Reference::new(World::new(&case), true);
            let Some(Some(answer)) = reference
                .costs(300)
                .map(|costs| reference.answers(&costs)[0])
            else {
                continue;
            };
            let Some(expected) = reference.routes(answer) else {
                continue;
            };
            assert_eq!(
                solver.solve(&case).unwrap().answers()[0].text(),
                expected.to_string(),
                "seed {seed}, case {}\n{text}",
                case.number()
            );
            counts.insert(expected);
        }
    }
    assert!(counts.len() > 5, "too little was tested: {counts:?}");
}
