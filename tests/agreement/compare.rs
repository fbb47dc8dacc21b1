//! Runs every engine on the cases of one input, and compares what each finds with the reference.

use std::collections::BTreeMap;

use super::reference::Reference;
use super::replay::replay;
use super::tally::Tally;
use super::world::World;
use crate::base::shortcut::Shortcuts;
use crate::engine::Method;
use crate::{
    Answer, Case, Cell, Engine, Error, ErrorKind, Input, Options, Rules, Solution, Solver, Stats,
};

/// Whether a route is asked for, and whether the distances are.
pub const REQUESTS: [(bool, bool); 3] = [(false, false), (true, false), (true, true)];
const FAULT_IN_REACH: &str = "a fault is in reach";
const TIERS: [Shortcuts; 2] = [Shortcuts::INTERPRETING, Shortcuts::COMPILING];

/// One way to solve. It sees every case, so that whatever it keeps between them is tested too.
struct Contender<'a> {
    engine: Option<Engine>,
    with_route: bool,
    with_distances: bool,
    /// The way of running kernels that it does without.
    tier_off: Option<Shortcuts>,
    options: Options,
    solver: Solver<'a>,
}

/// Each engine, and one whose kernels are always compiled. They take the requests in turn.
fn contenders(rules: &Rules, turn: usize) -> Vec<Contender<'_>> {
    let interpreted = |&engine| (Some(engine), Some(Shortcuts::COMPILING));
    let compiled = [Engine::Dense, Engine::Sparse][turn / REQUESTS.len() % 2];
    let ways = Engine::ALL.iter().map(interpreted).chain([
        (None, None),
        (Some(compiled), Some(Shortcuts::INTERPRETING)),
    ]);
    let mut all = Vec::new();
    for (place, (engine, tier_off)) in ways.enumerate() {
        let (with_route, with_distances) = match engine {
            // They would decline the others.
            Some(Engine::Word | Engine::Portable) => REQUESTS[0],
            Some(Engine::Jump) => REQUESTS[turn % 2],
            _ => REQUESTS[(turn + place) % REQUESTS.len()],
        };
        let with_distances = with_distances && rules.model().query.has_piece;
        let options = Options::new()
            .engine(engine)
            .route(with_route)
            .distances(with_distances);
        let options = tier_off.into_iter().fold(options, Options::without);
        all.push(Contender {
            engine,
            with_route,
            with_distances,
            tier_off,
            solver: Solver::new(rules, &options),
            options,
        });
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
            return Err(FAULT_IN_REACH);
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
            for cell in self.reference.world.case.data.board.size.iter() {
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
/// `turn` decides which engine gets which request.
pub fn compare(
    rules: &Rules,
    input: &Input,
    remembers_all: bool,
    turn: usize,
    tally: &mut Tally,
) -> Result<(), String> {
    let mut contenders = contenders(rules, turn);
    for case in rules.cases(input) {
        let case = case.map_err(|error| error.to_string())?;
        match Expected::new(&case, remembers_all) {
            Ok(expected) => compare_case(&mut contenders, &case, &expected, tally)
                .map_err(|problem| format!("{problem}\ncase {}", case.number()))?,
            Err(FAULT_IN_REACH) => compare_faults(&mut contenders, &case, tally)
                .map_err(|problem| format!("{problem}\ncase {}", case.number()))?,
            Err(reason) => {
                tally.count("not compared");
                tally.count(reason);
            }
        }
    }
    Ok(())
}

/// The reference cannot word a fault, so here the plain search is the oracle. A contender may answer where that
/// meets a fault, but only if it did not have to make every move.
fn compare_faults<'a>(
    contenders: &mut [Contender<'a>],
    case: &Case<'a>,
    tally: &mut Tally,
) -> Result<(), String> {
    let costs = |solution: &Solution| Vec::from_iter(solution.answers().iter().map(Answer::cost));
    let plain =
        |options: Options| Solver::new(case.rules, &options.engine(Engine::Plain)).solve(case);
    for contender in contenders {
        let problem = match (
            contender.solver.solve(case),
            plain(contender.options.clone()),
        ) {
            (Err(error), _) if error.kind() == ErrorKind::EngineRefused => continue,
            (Err(_), Err(_)) => {
                tally.count("the same verdict of a fault");
                continue;
            }
            (Ok(found), Ok(expected)) if costs(&found) == costs(&expected) => continue,
            (Ok(found), Ok(expected)) => {
                format!("found {:?}, not {:?}", costs(&found), costs(&expected))
            }
            // Among positions that tie with the goal, it may have met a fault that the plain search did not.
            (Err(_), Ok(_)) if plain(contender.options.clone().distances(true)).is_err() => {
                continue;
            }
            (Err(error), Ok(_)) => format!("only it meets this fault: {error}"),
            (Ok(found), Err(error)) => {
                let pruning = Shortcuts::ESTIMATE
                    | Shortcuts::DOMINANCE
                    | Shortcuts::LOWER_BOUND
                    | Shortcuts::RIDER_STOP;
                let is_exhaustive = (contender.with_distances || costs(&found).contains(&None))
                    && case.rules.model().query.limit.is_none()
                    && !found.stats().shortcuts.intersects(pruning);
                if !is_exhaustive {
                    tally.count("a fault that did not matter");
                    continue;
                }
                format!("it misses this fault: {error}")
            }
        };
        return Err(contender.blame(&problem));
    }
    Ok(())
}

/// Each contender solves the case. Then one does so again, without the shortcut that has been off least often.
fn compare_case<'a>(
    contenders: &mut [Contender<'a>],
    case: &Case<'a>,
    expected: &Expected,
    tally: &mut Tally,
) -> Result<(), String> {
    expected.describe(tally);
    let mut solutions = Vec::new();
    for contender in contenders {
        let solved = contender.solver.solve(case);
        let judged = contender.judge(solved, expected);
        if let Some(solution) = judged.map_err(|problem| contender.blame(&problem))? {
            contender.count_what_ran(solution.stats(), tally);
            solutions.push((&*contender, solution));
        }
    }
    let mut choices = Vec::new();
    for (contender, solution) in &solutions {
        // Compiling once more would take most of the time.
        if contender.tier_off != Some(Shortcuts::INTERPRETING) {
            let others = taken(solution.stats()).filter(|shortcut| !TIERS.contains(shortcut));
            choices.extend(others.map(|shortcut| (contender, solution, shortcut)));
        }
    }
    // Ties go to each contender in turn.
    let first = tally.of("compared") % choices.len().max(1);
    choices.rotate_left(first);
    let least_tried = choices
        .into_iter()
        .min_by_key(|&(_, _, shortcut)| tally.of(&without(shortcut)));
    let Some((contender, solution, shortcut)) = least_tried else {
        return Ok(());
    };
    tally.count(&without(shortcut));
    contender
        .solve_without(shortcut, solution, case, expected)
        .map_err(|problem| contender.blame(&format!("{problem}, {}", without(shortcut))))
}

fn taken(stats: Stats) -> impl Iterator<Item = Shortcuts> {
    stats.shortcuts.iter()
}

fn is_lowered(solution: &Solution) -> bool {
    solution.stats().shortcuts.contains(Shortcuts::LOWERING)
}

fn without(shortcut: Shortcuts) -> String {
    format!("without {shortcut:?}")
}

impl<'a> Contender<'a> {
    fn blame(&self, problem: &str) -> String {
        format!(
            "{problem}\nengine {:?}, route {}, distances {}, without {:?}",
            self.engine, self.with_route, self.with_distances, self.tier_off
        )
    }

    fn count_what_ran(&self, stats: Stats, tally: &mut Tally) {
        tally.count(stats.engine.name());
        tally.count(stats.method);
        if stats.handed_over {
            tally.count(&format!("handed over to {}", stats.method));
        }
        if stats.shortcuts.contains(Shortcuts::LOWERING) {
            tally.count("a kernel finished");
        } else if stats.handed_over && stats.method == Method::DijkstraHashed.name() {
            tally.count("a kernel handed over");
        }
        for shortcut in taken(stats) {
            tally.count(&format!("with {shortcut:?}"));
        }
        if let Some(off) = self.tier_off
            && stats.shortcuts.contains(Shortcuts::LOWERING)
        {
            tally.count(&without(off));
        }
    }

    /// `first` is what it found with the shortcut.
    fn solve_without(
        &self,
        shortcut: Shortcuts,
        first: &Solution,
        case: &Case<'a>,
        expected: &Expected,
    ) -> Result<(), String> {
        let options = self.options.clone().without(shortcut);
        let solved = Solver::new(case.rules, &options).solve(case);
        let Some(second) = self.judge(solved, expected)? else {
            return Ok(());
        };
        let [first_texts, second_texts] =
            [first, &second].map(|solution| solution.answers().iter().map(Answer::text));
        if second.stats().shortcuts.contains(shortcut) {
            Err("it cannot be switched off".into())
        } else if shortcut == Shortcuts::PLAIN_ANSWER && first_texts.ne(second_texts) {
            Err("the evaluator prints another text".into())
        } else if shortcut == Shortcuts::NARROW_LEVELS && is_lowered(&second) && !is_lowered(first)
        {
            Err("only the shortcut makes the kernel fail".into())
        } else {
            Ok(())
        }
    }

    /// `None` if the engine declined.
    fn judge(
        &self,
        solved: Result<Solution, Error>,
        expected: &Expected,
    ) -> Result<Option<Solution>, String> {
        let may_decline = matches!(
            self.engine,
            Some(Engine::Waypoint | Engine::Jump | Engine::Word | Engine::Portable)
        );
        match solved {
            Ok(solution) => expected.check(&solution, self).map(|()| Some(solution)),
            Err(error) if may_decline && error.kind() == ErrorKind::EngineRefused => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }
}
