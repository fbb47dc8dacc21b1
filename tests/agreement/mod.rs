//! Every engine against a plain reference, on random rules and boards.
//!
//! The reference walks the typed rules, which are private, so this folder is compiled into the library's
//! own tests. `GRIDRULE_SEEDS=20000 cargo test --lib` tries more.

mod evaluate;
mod invent;
mod reference;

use std::collections::{BTreeMap, BTreeSet};

use evaluate::Value as Plain;
use invent::Dice;
use reference::Reference;

use crate::model::Goal;
use crate::{Answer, Cell, Engine, Input, Options, Rules, Solver, Value};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("GRIDRULE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn plain(value: &Value, names: &[String]) -> Plain {
    match value {
        Value::Integer(number) => Plain::Number(*number),
        Value::Bool(truth) => Plain::Number((*truth).into()),
        Value::Name(name) => {
            Plain::Number(names.iter().position(|known| known == name).unwrap() as i64)
        }
        Value::Cell(point) | Value::Direction(point) => Plain::Point(*point),
        Value::Set(members) => {
            Plain::Set(members.iter().map(|member| plain(member, names)).collect())
        }
    }
}

/// Makes each move of the route in the reference, which must end on a goal at the answer's cost.
fn replay(reference: &Reference, answer: &Answer) -> Result<(), String> {
    let model = reference.world.model;
    let Some(route) = answer.route() else {
        let needs_none = answer.cost().is_none()
            || matches!(model.query.goal, Goal::Farthest(Some(_))) && answer.cost() == Some(0);
        return if needs_none {
            Ok(())
        } else {
            Err("there is a cost but no route".into())
        };
    };
    let state = |named: &[(_, Value)]| {
        named
            .iter()
            .map(|(_, value)| plain(value, &model.names))
            .collect::<Vec<_>>()
    };
    let is_start = |(cost, at): &(i64, reference::Position)| {
        (*cost, at.cell, &at.state) == (route.start_cost, route.start, &state(&route.start_state))
    };
    let (mut cost, mut at) = reference
        .starts()
        .into_iter()
        .find(is_start)
        .ok_or("the route begins at no start")?;
    for turn in route.steps.split_inclusive(|step| !step.destroys) {
        let actions: Vec<_> = turn
            .iter()
            .map(|step| (step.action.to_string(), step.cost))
            .collect();
        let last = &turn[turn.len() - 1];
        let fits = |made: &reference::Made| {
            made.actions == actions
                && made.to.cell == last.to
                && made.to.state == state(&last.state)
        };
        let made = reference
            .moves(&at, cost)
            .into_iter()
            .find(fits)
            .filter(|_| last.from == at.cell)
            .ok_or(format!("{last:?} is illegal"))?;
        (cost, at) = (reference.total(cost, &made), made.to);
        (cost == last.total)
            .then_some(())
            .ok_or(format!("{last:?} should come to {cost}"))?;
    }
    let is_goal = if matches!(model.query.goal, Goal::First { .. }) {
        reference.is_goal(&at, cost)
    } else {
        answer.goal().is_none_or(|goal| goal == at.cell)
    };
    (is_goal && answer.cost() == Some(cost))
        .then_some(())
        .ok_or("the route ends at no goal, or at another cost".into())
}

/// How many cases each engine solved, with how many were handed over and how many had a route.
#[derive(Debug, Default)]
struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    fn count(&mut self, what: &'static str, happened: bool) {
        *self.0.entry(what).or_default() += usize::from(happened);
    }

    fn demand(&self, what: &[&str], least: usize) {
        assert!(
            what.iter()
                .all(|what| self.0.get(what).is_some_and(|&count| count >= least)),
            "too little was tested: {self:?}"
        );
    }
}

fn compare(rules: &Rules, input: &Input, remembers_all: bool, context: &str, tally: &mut Tally) {
    let engines = Engine::ALL.iter().copied().map(Some).chain([None]);
    let settings = engines.flat_map(|engine| {
        [
            (engine, false, false),
            (engine, true, false),
            (engine, true, true),
        ]
    });
    // Each solver sees every case, so that whatever it keeps between them is tested too.
    let mut solvers: Vec<_> = settings
        .map(|(engine, route, distances)| {
            (
                engine,
                route,
                distances,
                Solver::new(
                    rules,
                    &Options::new()
                        .engine(engine)
                        .route(route)
                        .distances(distances),
                ),
            )
        })
        .collect();
    for case in rules.cases(input) {
        let case = case.unwrap_or_else(|error| panic!("{error}\n{context}"));
        let reference = Reference::new(&case, remembers_all);
        let Some(costs) = reference.costs(if remembers_all { 1500 } else { 20_000 }) else {
            continue;
        };
        let expected = reference.answers(&costs);
        let mut distances: BTreeMap<Cell, i64> = BTreeMap::new();
        costs.iter().for_each(|(at, &cost)| {
            *distances.entry(at.cell).or_insert(cost) =
                cost.min(distances.get(&at.cell).copied().unwrap_or(cost))
        });
        tally.count(
            "routes",
            expected
                .iter()
                .any(|cost| cost.is_some_and(|cost| cost > 0)),
        );
        tally.count("no route", expected.contains(&None));
        for (engine, with_route, with_distances, solver) in &mut solvers {
            let context = || {
                format!(
                    "case {}, {engine:?}, route {with_route}, distances {with_distances}\n{context}",
                    case.number()
                )
            };
            let solution = match solver.solve(&case) {
                Err(error)
                    if engine.is_some_and(|engine| engine != Engine::Sparse)
                        && error.to_string().contains("engine cannot run") =>
                {
                    continue;
                }
                solution => solution.unwrap_or_else(|error| panic!("{error}: {}", context())),
            };
            tally.count(solution.stats().engine.name(), true);
            tally.count("handed over", solution.stats().handed_over);
            assert_eq!(
                solution
                    .answers()
                    .iter()
                    .map(Answer::cost)
                    .collect::<Vec<_>>(),
                expected,
                "{}",
                context()
            );
            for answer in solution.answers().iter().filter(|_| *with_route) {
                replay(&reference, answer).unwrap_or_else(|problem| {
                    panic!("{problem}: {:?}\n{}", answer.route(), context())
                });
            }
            for cell in case.board.size.iter().filter(|_| *with_distances) {
                assert_eq!(
                    solution.distance(cell),
                    distances.get(&cell).copied(),
                    "at {cell}: {}",
                    context()
                );
            }
        }
    }
}

fn compare_invented(
    invent: fn(&mut Dice) -> (String, String),
    seeds: std::ops::Range<u64>,
    remembers_all: bool,
) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        let (text, input) = invent(&mut Dice::new(seed));
        // Some mixtures are no valid rules, such as those with two `cost` clauses.
        let Ok(rules) = Rules::parse("invented", &text) else {
            continue;
        };
        compare(
            &rules,
            &Input::new("input", input.clone()),
            remembers_all,
            &format!("seed {seed}\n{text}\n{input}"),
            &mut tally,
        );
    }
    tally
}

#[test]
fn engines_agree_on_mixed_constructs() {
    compare_invented(invent::mixture, seeds(1000), true).demand(
        &[
            "sparse", "dense", "waypoint", "word", "portable", "routes", "no route",
        ],
        30,
    );
}

#[test]
fn engines_agree_on_mixtures_that_are_easy_to_get_wrong() {
    // A repeat whose last step stays put, and a surcharge beside a tile that is remembered.
    for seed in [896, 3027] {
        compare_invented(invent::mixture, seed..seed + 1, true).demand(&["sparse"], 1);
    }
}

#[test]
fn engines_agree_across_block_edges() {
    let count = seeds(1000).end / 8;
    compare_invented(invent::leapers, 0..count, false).demand(
        &[
            "word",
            "portable",
            "dense",
            "routes",
            "no route",
            "handed over",
        ],
        5,
    );
}

#[test]
fn engines_agree_on_runs_of_small_boards() {
    let count = seeds(1000).end / 8;
    compare_invented(invent::pocket_boards, 0..count, false)
        .demand(&["dense", "routes", "no route"], 100);
}

#[test]
fn engines_agree_on_every_bundled_example() {
    let mut tally = Tally::default();
    for (name, text) in Rules::bundled() {
        let rules = Rules::parse(name, text).unwrap();
        for example in rules.examples() {
            compare(
                &rules,
                &Input::new(name, example.input),
                false,
                name,
                &mut tally,
            );
        }
    }
    tally.demand(&["routes"], Rules::bundled().count());
}

#[test]
fn routes_are_counted_as_the_reference_counts_them() {
    let mut counts = BTreeSet::new();
    for seed in seeds(600) {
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
            let reference = Reference::new(&case, true);
            let Some(Some(answer)) = reference
                .costs(300)
                .map(|costs| reference.answers(&costs)[0])
            else {
                continue;
            };
            let expected = reference.routes(answer);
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
