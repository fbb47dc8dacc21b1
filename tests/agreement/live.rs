//! A live puzzle under random edits, against the same board solved from text and against the reference.

use std::collections::BTreeSet;
use std::ops::Range;

use super::evaluate::Value as Plain;
use super::invent::{self, Dice};
use super::reference::{self, Made, Reference};
use super::replay::{Changes, changes, outline_of};
use super::replay::{plain, replay};
use super::tally::Tally;
use super::world::World;
use crate::base::shortcut::Shortcuts;
use crate::lang::model::{Goal, Repeat, To};
use crate::{
    Answer, Case, Cell, Input, Move, Options, Position, Puzzle, Rules, Solution, Solver, Terminal,
};

const ROUNDS: usize = 4;
const MOVES_WALKED: usize = 5;
const MOST_POSITIONS: usize = 1500;
const TERMINAL: Terminal = Terminal {
    width: 80,
    color: false,
};

/// The first case of an invented input, kept in step with the puzzle.
struct Mirror {
    size: [usize; 3],
    lines: Vec<Vec<char>>,
    /// `k`, `allowed` and three prices.
    values: Vec<String>,
}

impl Mirror {
    fn new(input: &str) -> Self {
        let mut lines = input.lines();
        let mut size = lines.next().unwrap().split(' ');
        let size = [(); 3].map(|()| size.next().unwrap().parse().unwrap());
        let grid = lines.by_ref().take(size[0] * size[1]);
        Self {
            size,
            lines: grid.map(|line| line.chars().collect()).collect(),
            values: lines.nth(1).unwrap().split(' ').map(String::from).collect(),
        }
    }

    fn symbol(&mut self, cell: Cell) -> &mut char {
        &mut self.lines[cell.level as usize * self.size[1] + cell.row as usize][cell.col as usize]
    }

    fn any_cell(&self, dice: &mut Dice) -> Cell {
        let [level, row, col] = self.size.map(|length| dice.below(length) as i64);
        Cell::new(level, row, col)
    }

    fn puzzle(&mut self, rules: &Rules, options: &Options) -> Puzzle {
        let size = self.size;
        let mut puzzle = Puzzle::new(rules, &size, |cell| *self.symbol(cell)).unwrap();
        let number = |at: usize| self.values[at].parse::<i64>().unwrap();
        puzzle.give("k", number(0)).unwrap();
        puzzle.give("allowed", self.values[1].as_str()).unwrap();
        puzzle
            .give("price", [2, 3, 4].map(number).to_vec())
            .unwrap();
        puzzle.within(options)
    }

    /// Swaps two cells or copies one, which keeps one start and one exit. Now and then `k` changes.
    fn edit(&mut self, puzzle: &mut Puzzle, dice: &mut Dice) {
        let cells = [self.any_cell(dice), self.any_cell(dice)];
        let [first, second] = cells.map(|cell| *self.symbol(cell));
        let is_swap = dice.one_in(2) || "SE".contains([first, second]);
        for (cell, symbol) in cells
            .into_iter()
            .zip([second, if is_swap { first } else { second }])
        {
            *self.symbol(cell) = symbol;
            puzzle.set(cell, symbol).unwrap();
        }
        if dice.one_in(8) {
            let k = dice.below(3) as i64;
            self.values[0] = k.to_string();
            puzzle.give("k", k).unwrap();
        }
    }

    fn input(&self) -> Input {
        let [levels, rows, cols] = self.size;
        let lines = self.lines.iter().map(|line| String::from_iter(line) + "\n");
        let grid: String = lines.collect();
        let values = self.values.join(" ");
        Input::new(
            "input",
            format!("{levels} {rows} {cols}\n{grid}1\n{values}\n"),
        )
    }
}

/// The rule text with two cells for its start and goal. `None` where that would change the moves.
fn with_ends(text: &str, from: Cell, to: Cell) -> Option<Rules> {
    if [
        "goal on outside",
        "pieces on",
        "search ",
        "with board",
        "estimate ",
    ]
    .iter()
    .any(|part| text.contains(part))
    {
        return None;
    }
    let [from, to] = [from, to].map(|cell| cell.written(true));
    let replaced = |line: &str| {
        if line.starts_with("goal ") {
            return format!("goal at {to}\n");
        }
        if !line.starts_with("start ") {
            return format!("{line}\n");
        }
        let clauses = line.find(" when ").or(line.find(" cost "));
        format!(
            "start at {from}{}\n",
            &line[clauses.unwrap_or(line.len())..]
        )
    };
    Rules::parse(
        "invented",
        &text
            .lines()
            .map(str::trim_start)
            .map(replaced)
            .collect::<String>(),
    )
    .ok()
}

/// `None` if the reference cannot tell, or finds a fault in reach.
fn costs_by_reference(reference: &Reference) -> Option<Vec<Option<i64>>> {
    let costs = reference.answers(&reference.costs(MOST_POSITIONS)?);
    (!reference.world.has_failed.get()).then_some(costs)
}

fn costs(solution: &Solution) -> Vec<Option<i64>> {
    solution.answers().iter().map(Answer::cost).collect()
}

fn check_route(
    puzzle: &mut Puzzle,
    rules: &Rules,
    input: &Input,
    [from, to]: [Cell; 2],
    tally: &mut Tally,
) {
    let case = rules.cases(input).next().unwrap().unwrap();
    if costs_by_reference(&Reference::new(World::new(&case), true)).is_none() {
        return;
    }
    let options = Options::new().distances(true);
    let expected = Solver::new(rules, &options).solve(&case).unwrap();
    let route = puzzle.route(from, to).unwrap();
    assert_eq!(
        vec![route.as_ref().map(|route| route.cost())],
        costs(&expected)
    );
    if let Some(route) = route {
        let stops = route.stops();
        assert_eq!([stops[0], stops[stops.len() - 1]], [from, to]);
        tally.count("a route between cells");
    }
    let distances = puzzle.distances(from).unwrap();
    for cell in case.data.board.size.iter() {
        assert_eq!(distances.get(cell), expected.distance(cell), "{cell}");
    }
}

/// What can be compared of a move: its actions with their costs, and the cells, state and changes that it ends in.
type Outline = (Vec<(String, i64)>, Vec<Cell>, (Vec<Plain>, Changes));

fn plain_state(position: &Position, case: &Case) -> Vec<Plain> {
    let names = &case.rules.model().names;
    let values = position.state().iter();
    values.map(|(_, value)| plain(value, names)).collect()
}

fn cells(position: &Position) -> Vec<Cell> {
    let others = position.pieces().iter().skip(1).map(|&(_, cell)| cell);
    [position.cell()].into_iter().chain(others).collect()
}

fn outline(made: &Move, case: &Case) -> Outline {
    let steps = made.destructions.iter().chain([&made.step]);
    let actions = steps.map(|step| (step.action.to_string(), step.cost));
    (
        actions.collect(),
        cells(&made.after),
        (
            plain_state(&made.after, case),
            outline_of(&made.step.changes, case.rules.model()),
        ),
    )
}

fn expected_outline(from: &reference::Position, made: &Made, world: &World) -> Outline {
    (
        made.actions.clone(),
        made.to.cells(),
        (made.to.state.clone(), changes(from, &made.to, world)),
    )
}

/// The least cost at which a goal is met after this position, by Dijkstra's search over the reference.
fn cost_onward(reference: &Reference, cost: i64, at: &reference::Position) -> Option<i64> {
    let mut pending = BTreeSet::from([(cost, at.clone())]);
    let mut settled = BTreeSet::new();
    let mut least = None;
    while let Some((cost, at)) = pending
        .pop_first()
        .filter(|&(cost, _)| least.is_none_or(|least| cost < least))
    {
        least = reference
            .cost_of_ending(&at, cost)
            .into_iter()
            .chain(least)
            .min();
        if settled.insert(at.clone()) {
            let moves = reference.moves(&at, cost).into_iter();
            pending.extend(moves.map(|made| (reference.total(cost, &made), made.to)));
        }
    }
    least
}

/// `legal` has been held against the reference. Each other move must have a reason, and no legal one.
fn check_reasons(
    puzzle: &mut Puzzle,
    case: &Case,
    position: &Position,
    legal: &[Move],
    tally: &mut Tally,
) {
    let refusals = puzzle.refusals(position).unwrap();
    for made in legal {
        let costs = made
            .destructions
            .iter()
            .chain([&made.step])
            .map(|step| step.cost);
        assert_eq!(
            made.payments.iter().map(|paid| paid.amount).sum::<i64>(),
            costs.sum::<i64>()
        );
    }
    let model = case.rules.model();
    let reference = Reference::new(World::new(case), true);
    for rule in &model.moves {
        let has_one_outcome = model.query.has_one_piece()
            && rule.choices.is_empty()
            && !matches!(rule.to, To::Any(_))
            && !matches!(rule.repeat, Repeat::Counted(..));
        for (dir, _) in reference.offsets(&rule.offsets) {
            let is_legal = legal
                .iter()
                .any(|made| made.step.action == rule.name && made.step.dir == dir);
            let is_refused = refusals
                .iter()
                .any(|refusal| refusal.action == rule.name && refusal.dir == dir);
            assert!(
                is_legal != is_refused || is_legal && !has_one_outcome,
                "{} by {dir}, from {position:?}: {refusals:?}",
                rule.name
            );
            tally.count(if is_legal {
                "a legal offset"
            } else {
                "a refused offset"
            });
        }
    }
}

fn check_walk(
    puzzle: &mut Puzzle,
    case: &Case,
    reference: &Reference,
    dice: &mut Dice,
    tally: &mut Tally,
) {
    let model = case.rules.model();
    // The reference has vouched only for the moves within the limit.
    if model.query.limit.is_some() || !matches!(model.query.goal, Goal::First { .. }) {
        return;
    }
    let (starts, expected) = (puzzle.starts().unwrap(), reference.starts());
    assert_eq!(starts.len(), expected.len());
    if starts.is_empty() {
        return;
    }
    let mut position = starts[dice.below(starts.len())].clone();
    let is_same = |(_, at): &(i64, reference::Position)| {
        at.cell == position.cell() && at.state == plain_state(&position, case)
    };
    let (mut cost, mut at) = expected.into_iter().find(is_same).unwrap();
    let mut labels = String::new();
    for _ in 0..MOVES_WALKED {
        assert_eq!(position.cost(), cost);
        assert_eq!(
            puzzle.cost_of_ending(&position).unwrap(),
            reference.cost_of_ending(&at, cost)
        );
        if !reference.world.squares.contains_key(&at.cell) {
            return;
        }
        let onward = puzzle.solve_from(&position).unwrap();
        assert_eq!(
            costs(&onward),
            [cost_onward(reference, cost, &at)],
            "{position:?}"
        );

        let (moves, expected) = (puzzle.moves(&position).unwrap(), reference.moves(&at, cost));
        let found: BTreeSet<Outline> = moves.iter().map(|legal| outline(legal, case)).collect();
        let all: BTreeSet<Outline> = expected
            .iter()
            .map(|made| expected_outline(&at, made, &reference.world))
            .collect();
        // A rider that stays put, or goes all round the board, lands again where it has and only pays more.
        let is_dearer_copy = |(actions, cells, state): &Outline| {
            found.iter().any(|(destroyed, cells_found, state_found)| {
                let is_same_move = destroyed.last().unwrap().0 == actions.last().unwrap().0;
                is_same_move && destroyed < actions && cells_found == cells && state_found == state
            })
        };
        assert!(
            found.is_subset(&all) && all.difference(&found).all(is_dearer_copy),
            "{found:?} are not {all:?}, from {position:?}"
        );
        check_reasons(puzzle, case, &position, &moves, tally);
        if moves.is_empty() {
            return;
        }
        let chosen = &moves[dice.below(moves.len())];
        let is_same =
            |made: &Made| expected_outline(&at, made, &reference.world) == outline(chosen, case);
        let made = expected.into_iter().find(is_same).unwrap();
        tally.count(if chosen.destructions.is_empty() {
            "a move"
        } else {
            "a destruction"
        });
        cost = reference.total(cost, &made);
        at = made.to;
        position = chosen.after.clone();
        let Cell { level, row, col } = chosen.step.to;
        labels += &format!(" {}@{level},{row},{col}", chosen.label);
        let played = case
            .rules
            .why_after(case, &labels, &Options::new(), TERMINAL)
            .unwrap();
        assert!(!played.contains("is illegal:"), "{labels}\n{played}");
    }
}

/// Prints what was being tried, if an assertion fails.
struct Context(String);

impl Drop for Context {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

pub fn compare_edited(seeds: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        let dice = &mut Dice::new(seed);
        let invent = dice.pick(&[
            invent::mixture,
            invent::mixture,
            invent::mixture,
            invent::crowds,
            invent::turns,
            invent::searches,
        ]);
        let (text, input) = invent(dice);
        let Ok(rules) = Rules::parse("invented", &text) else {
            continue;
        };
        let mut options = Options::new();
        if dice.one_in(4) {
            options = options.without(Shortcuts::PATCHED_TABLES);
            tally.count(&format!("without {:?}", Shortcuts::PATCHED_TABLES));
        }
        let mut mirror = Mirror::new(&input);
        let mut puzzle = mirror.puzzle(&rules, &options);
        for round in 0..ROUNDS {
            let input = mirror.input();
            let ends = [mirror.any_cell(dice), mirror.any_cell(dice)];
            let _context = Context(format!(
                "seed {seed}, round {round}, ends {ends:?}\n{text}\n{:?}\n{:?}",
                mirror.lines, mirror.values
            ));
            let case = rules.cases(&input).next().unwrap().unwrap();
            let reference = Reference::new(World::new(&case), true);
            if let Some(expected) = costs_by_reference(&reference)
                && let Ok(from_text) = Solver::new(&rules, &Options::new()).solve(&case)
            {
                let solution = puzzle.solve().unwrap();
                assert_eq!(
                    [costs(&solution), costs(&from_text)],
                    [expected.clone(), expected]
                );
                for answer in solution.answers() {
                    assert_eq!(replay(&reference, answer), Ok(()));
                }
                if solution
                    .stats()
                    .shortcuts
                    .contains(Shortcuts::PATCHED_TABLES)
                {
                    tally.count(&format!("with {:?}", Shortcuts::PATCHED_TABLES));
                }
                check_walk(&mut puzzle, &case, &reference, dice, &mut tally);
                let explained = rules.why(&case, &Options::new(), TERMINAL).unwrap();
                let heading = explained.lines().next().unwrap();
                assert_eq!(
                    heading.ends_with("no route"),
                    costs(&solution).contains(&None),
                    "{explained}"
                );
            }
            if let Some(rules) = with_ends(&text, ends[0], ends[1]) {
                check_route(&mut puzzle, &rules, &input, ends, &mut tally);
            }
            for _ in 0..1 + dice.below(3) {
                mirror.edit(&mut puzzle, dice);
            }
        }
    }
    tally
}
