//! Runs every engine on the cases of one input, and compares what each finds with the reference.

use std::collections::BTreeMap;

use super::evaluate::World;
use super::reference::Reference;
use super::replay::replay;
use super::tally::Tally;
use crate::shortcut::Shortcut;
use crate::{Answer, Case, Cell, Engine, Error, Input, Options, Rules, Solution, Solver, Stats};

/// One way to solve. It sees every case, so that whatever it keeps between them is tested too.
struct Contender<'a> {
    engine: Option<Engine>,
    with_route: bool,
    with_distances: bool,
    options: Options,
    solver: Solver<'a>,
}

/// `GRIDRULE_COMPILE` is `always` or `never`. Without it, these small searches are seldom compiled.
fn base_options() -> Options {
    match std::env::var("GRIDRULE_COMPILE").as_deref() {
        Ok("always") => Options::new().without(Shortcut::Interpreting),
        Ok("never") => Options::new().without(Shortcut::Compiling),
        _ => Options::new(),
    }
}

fn contenders(rules: &Rules) -> Vec<Contender<'_>> {
    let mut all = Vec::new();
    for engine in Engine::ALL.iter().copied().map(Some).chain([None]) {
        for (with_route, with_distances) in [(false, false), (true, false), (true, true)] {
            let options = base_options()
                .engine(engine)
                .route(with_route)
                .distances(with_distances);
            all.push(Contender {
                engine,
                with_route,
                with_distances,
                solver: Solver::new(rules, &options),
                options,
            });
        }
    }
    all
}

/// What the reference finds for a case.
struct Expected<'a> {
    reference: Reference<'a>,
    costs: Vec<Option<i64>>,
    distances: BTreeMap<Cell, i64>,
    /// What is printed with a route and without, if the rules ask named searches.
    text: Option<String>,
}

impl<'a> Expected<'a> {
    /// Fails with the reason why the reference has no answer.
    fn new(case: &'a Case<'a>, remembers_all: bool) -> Result<Self, &'static str> {
        let reference = Reference::new(World::new(case), remembers_all);
        let most_positions = if remembers_all { 1500 } else { 20_000 };
        let positions = reference.costs(most_positions).ok_or("too large")?;
        let costs = reference.answers(&positions);
        let model = reference.world.model;
        let text = (!model.searches.is_empty()).then(|| reference.world.text(&model.output));
        if reference.world.has_failed.get() {
            return Err("a fault is in reach");
        }
        let mut distances = BTreeMap::new();
        for (at, &cost) in &positions {
            for cell in at.cells() {
                let least = distances.entry(cell).or_insert(cost);
                *least = cost.min(*least);
            }
        }
        Ok(Self {
            reference,
            costs,
            distances,
            text,
        })
    }

    fn describe(&self, tally: &mut Tally) {
        tally.count("compared");
        if self.costs.iter().any(|&cost| cost > Some(0)) {
            tally.count("a route");
        }
        if self.costs.contains(&None) {
            tally.count("no route");
        }
        let world = &self.reference.world;
        if world.model.waits() {
            tally.count("a wait");
        }
        if world
            .squares
            .values()
            .any(|square| world.model.tiles[square.tile].name == "trap")
        {
            tally.count("a fault is out of reach");
        }
    }

    fn check(&self, solution: &Solution, contender: &Contender) -> Result<(), String> {
        let costs: Vec<_> = solution.answers().iter().map(Answer::cost).collect();
        if costs != self.costs {
            return Err(format!("found {costs:?}, not {:?}", self.costs));
        }
        if let Some(text) = &self.text
            && solution.answers()[0].text() != text
        {
            return Err(format!(
                "printed {}, not {text}",
                solution.answers()[0].text()
            ));
        }
        if contender.with_route {
            for answer in solution.answers() {
                replay(&self.reference, answer)
                    .map_err(|problem| format!("{problem}: {:?}", answer.route()))?;
            }
        }
        if contender.with_distances {
            for cell in self.reference.world.case.board.size.iter() {
                let found = solution.distance(cell);
                let expected = self.distances.get(&cell).copied();
                if found != expected {
                    return Err(format!("found {found:?} at {cell}, not {expected:?}"));
                }
            }
        }
        Ok(())
    }
}

/// `remembers_all` makes the reference remember even the tiles that the checker makes a surcharge of.
pub fn compare(
    rules: &Rules,
    input: &Input,
    remembers_all: bool,
    tally: &mut Tally,
) -> Result<(), String> {
    let mut contenders = contenders(rules);
    for case in rules.cases(input) {
        let case = case.map_err(|error| error.to_string())?;
        let expected = match Expected::new(&case, remembers_all) {
            Ok(expected) => expected,
            Err(reason) => {
                tally.count("not compared");
                tally.count(reason);
                continue;
            }
        };
        expected.describe(tally);
        for contender in &mut contenders {
            contender
                .solve(&case, &expected, tally)
                .map_err(|problem| {
                    format!(
                        "{problem}\ncase {}, engine {:?}, route {}, distances {}",
                        case.number(),
                        contender.engine,
                        contender.with_route,
                        contender.with_distances
                    )
                })?;
        }
    }
    Ok(())
}

impl<'a> Contender<'a> {
    /// Solves the case, and then again without one of the shortcuts that it took.
    fn solve(
        &mut self,
        case: &Case<'a>,
        expected: &Expected,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let solved = self.solver.solve(case);
        let Some(stats) = self.judge(solved, expected)? else {
            return Ok(());
        };
        tally.count(stats.engine.name());
        tally.count(stats.method);
        if stats.handed_over {
            tally.count(&format!("handed over to {}", stats.method));
        }
        let mut taken = Shortcut::ALL.to_vec();
        taken.retain(|&shortcut| stats.shortcuts.contains(shortcut));
        for shortcut in &taken {
            tally.count(&format!("with {shortcut:?}"));
        }
        // The contender without a route tries all the others.
        if self.with_route {
            taken.retain(|own| [Shortcut::TaggedParents, Shortcut::RetracedByOffset].contains(own));
        }
        if taken.is_empty() {
            return Ok(());
        }

        let without = |shortcut: &Shortcut| format!("without {shortcut:?}");
        let least_tried = taken
            .into_iter()
            .min_by_key(|shortcut| tally.of(&without(shortcut)))
            .unwrap();
        tally.count(&without(&least_tried));
        let options = self.options.clone().without(least_tried);
        let solved = Solver::new(case.rules, &options).solve(case);
        match self.judge(solved, expected) {
            Ok(Some(stats)) if stats.shortcuts.contains(least_tried) => {
                Err(format!("{least_tried:?} cannot be switched off"))
            }
            Ok(Some(stats)) if stats.shortcuts.contains(Shortcut::Compiling) => {
                tally.count("with Compiling");
                Ok(())
            }
            Ok(_) => Ok(()),
            Err(problem) => Err(format!("{problem}, {}", without(&least_tried))),
        }
    }

    /// `None` if the engine declined.
    fn judge(
        &self,
        solved: Result<Solution, Error>,
        expected: &Expected,
    ) -> Result<Option<Stats>, String> {
        let may_decline = self.engine.is_some_and(|engine| engine != Engine::Sparse);
        match solved {
            Ok(solution) => expected
                .check(&solution, self)
                .map(|()| Some(solution.stats())),
            Err(error) if may_decline && error.to_string().contains("engine cannot run") => {
                Ok(None)
            }
            Err(error) => Err(error.to_string()),
        }
    }
}
