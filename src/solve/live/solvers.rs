//! A solver for each question, together with the rules that it borrows.

use std::sync::Arc;

use super::values::Values;
use super::variants;
use crate::base::error::Fault;
use crate::base::meter::Clock;
use crate::lang::model::Model;
use crate::semantics::board::Board;
use crate::semantics::eval::Datum;
use crate::semantics::moves::Moves;
use crate::{Case, Cell, Options, Rules, Solver};

/// A long walk would otherwise keep every state that it has met.
const MOST_STATES_KEPT: usize = 1 << 16;

/// Each has a solver of its own, so that asking one spoils nothing that is kept for another.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// What the rules ask.
    AsWritten,
    Route,
    Distances,
    /// The way on from a position, on a board where its destroyed tiles are rubble.
    Onward,
    /// The moves from a position that remembers its destroyed tiles.
    Play,
}

const QUESTIONS: usize = Question::Play as usize + 1;

/// What a question is about.
pub struct Subject<'s> {
    pub board: &'s Arc<Board<'static>>,
    pub values: &'s Values,
    /// The cells that stand in for the start and the goal.
    pub ends: [Cell; 2],
}

struct Variant {
    rules: Rules,
    /// The caller's slots that must have values.
    needs: Vec<usize>,
}

impl Variant {
    fn new(rules: &Rules, change: fn(&mut Model)) -> Self {
        let slots_of_rules = rules.model().reads.len();
        let rules = rules.variant(change);
        let mut needs = variants::slots_used(rules.model());
        needs.retain(|&slot| slot < slots_of_rules);
        Self { rules, needs }
    }
}

struct Variants {
    as_written: Variant,
    between_cells: Variant,
    from_a_cell: Variant,
    for_play: Variant,
}

impl Variants {
    fn of(&self, question: Question) -> &Variant {
        match question {
            Question::AsWritten => &self.as_written,
            Question::Route | Question::Distances => &self.between_cells,
            Question::Onward => &self.from_a_cell,
            Question::Play => &self.for_play,
        }
    }
}

/// By question. Each is made when it is first needed.
type Made<'a> = [Option<Solver<'a>>; QUESTIONS];

self_cell::self_cell!(
    struct Borrowing {
        owner: Variants,
        #[not_covariant]
        dependent: Made,
    }
);

pub struct Solvers {
    all: Borrowing,
    limits: Options,
    /// Whether the solver for `Question::Play` has loaded the board and the values as they are now.
    is_ready_to_play: bool,
    /// Whether `Question::Onward` may be asked about a position with destroyed tiles.
    pub can_take_for_rubble: bool,
}

impl Solvers {
    pub fn new(rules: &Rules, options: &Options) -> Self {
        let variants = Variants {
            as_written: Variant::new(rules, |_| {}),
            between_cells: Variant::new(rules, variants::between_cells),
            from_a_cell: Variant::new(rules, variants::from_a_cell),
            for_play: Variant::new(rules, variants::for_play),
        };
        Self {
            all: Borrowing::new(variants, |_| Made::default()),
            limits: Options {
                timeout: options.timeout,
                max_memory: options.max_memory,
                shortcuts_off: options.shortcuts_off,
                ..Options::new()
            },
            is_ready_to_play: false,
            can_take_for_rubble: variants::can_take_for_rubble(rules.model()),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.all.borrow_owner().as_written.rules
    }

    /// The board or a value has changed.
    pub fn note_change(&mut self) {
        self.is_ready_to_play = false;
    }

    pub fn check_values(&self, question: Question, values: &Values) -> Result<(), Fault> {
        let needs = &self.all.borrow_owner().of(question).needs;
        values.demand(needs, self.rules().model())
    }

    /// Runs `work` with the question's solver, whose time limit begins now, and a case for it.
    pub fn with<T>(
        &mut self,
        question: Question,
        subject: &Subject,
        work: impl for<'a> FnOnce(&mut Solver<'a>, &Case<'a>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.check_values(question, subject.values)?;
        if question == Question::Play {
            self.is_ready_to_play = false;
        }
        let limits = &self.limits;
        self.all.with_dependent_mut(|variants, made| {
            let rules = &variants.of(question).rules;
            let solver = made[question as usize].get_or_insert_with(|| {
                let is_field = question == Question::Distances;
                let options = Options {
                    is_repeated: question == Question::Route,
                    ..limits.clone().route(!is_field).distances(is_field)
                };
                Solver::new(rules, &options)
            });
            *solver.runner.moves.meter_mut().clock_mut() = Clock::start(limits.timeout);

            let board = Arc::clone(subject.board);
            let mut case = Case::without_text(rules, board, subject.values.reads());
            if question != Question::AsWritten {
                let ends = subject.ends.map(|cell| [cell.level, cell.row, cell.col]);
                let numbers = ends.as_flattened().iter().copied();
                case.data.reads.extend(numbers.map(Datum::Number));
            }
            work(solver, &case)
        })
    }

    /// Runs `work` with the moves of `Question::Play`. Loading may scan the board, so it is seldom done.
    pub fn with_moves<T>(
        &mut self,
        subject: &Subject,
        work: impl FnOnce(&mut Moves) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let is_ready = self.is_ready_to_play;
        let result = self.with(Question::Play, subject, |solver, case| {
            if !is_ready || solver.runner.moves.states().count() > MOST_STATES_KEPT {
                solver.runner.moves.load(&case.data)?;
            }
            work(&mut solver.runner.moves)
        });
        self.is_ready_to_play = result.is_ok();
        result
    }
}
