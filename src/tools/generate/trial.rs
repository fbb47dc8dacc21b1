//! Reads and solves a draft like any other input.

use std::cell::{self, OnceCell};

use rustc_hash::FxHashSet;

use super::draft::{Draft, DraftItem};
use super::scope::DraftScope;
use super::{Generator, Rejection, Sample, text};
use crate::Cases;
use crate::base::meter::Clock;
use crate::{Case, Cell, Input, Options, Solution, Solver};

const LONGEST_IN_ARENA: usize = 2 << 10;
/// The memory limit divided by this bounds an arena.
const SHARE_OF_ARENA: u64 = 4;

/// Keeps small inputs alive, so that one solver and its move table can serve them all.
pub struct InputArena {
    places: Vec<OnceCell<Input>>,
    taken: cell::Cell<usize>,
}

impl InputArena {
    pub fn new(room: usize, generator: &Generator) -> Self {
        let affordable = generator.options.max_memory / SHARE_OF_ARENA / LONGEST_IN_ARENA as u64;
        let room = affordable.min(room as u64) as usize;
        Self {
            places: std::iter::repeat_with(OnceCell::new).take(room).collect(),
            taken: cell::Cell::new(0),
        }
    }

    fn place_for(&self, text: &str) -> Option<&OnceCell<Input>> {
        if text.len() > LONGEST_IN_ARENA {
            return None;
        }
        self.places.get(self.taken.replace(self.taken.get() + 1))
    }
}

pub struct Trials<'s, 'a> {
    generator: &'s Generator<'a>,
    options: Options,
    clock: Clock,
    arena: &'s InputArena,
    solver: Option<Solver<'s>>,
}

impl<'s, 'a> Trials<'s, 'a> {
    /// `options` are the generator's, plus any that ask for routes or their count.
    pub fn new(
        generator: &'s Generator<'a>,
        arena: &'s InputArena,
        options: Options,
        clock: &Clock,
    ) -> Self {
        Self {
            generator,
            options: options.max_memory(generator.max_memory()),
            clock: clock.clone(),
            arena,
            solver: None,
        }
    }

    pub fn restart(&mut self, clock: Clock) {
        self.clock = clock;
        self.solver = None;
    }

    /// Gives `work` the cases of a text, and a solver for them.
    pub fn read<T>(
        &mut self,
        text: &str,
        work: impl for<'i> FnOnce(Cases<'i>, &mut Solver<'i>) -> Result<T, Rejection>,
    ) -> Result<T, Rejection> {
        let rules = self.generator.rules;
        let input = Input::new("a generated input", text);
        let memory = self.options.max_memory;
        let new_solver = || Solver::with_clock(rules, &self.options, self.clock.clone());
        let Some(place) = self.arena.place_for(text) else {
            let mut solver = Solver::with_clock(rules, &self.options, self.clock.clone());
            return work(
                rules.cases(&input).limited(self.clock.clone(), memory),
                &mut solver,
            );
        };
        let mut solver = self.solver.take().unwrap_or_else(new_solver);
        let cases = rules.cases(place.get_or_init(|| input));
        let result = work(cases.limited(self.clock.clone(), memory), &mut solver);
        // A solver that has run out of memory is still holding it.
        if !result.as_ref().is_err_and(Rejection::is_limit) {
            self.solver = Some(solver);
        }
        result
    }

    pub fn run(&mut self, draft: Draft<'a>) -> Result<Sample<'a>, Rejection> {
        let text = text::write(&draft.0, self.generator);
        self.run_text(draft, text, |_| {})
    }

    /// `text` is the draft written out. `observe` sees the solution of each case.
    pub fn run_text(
        &mut self,
        draft: Draft<'a>,
        text: String,
        mut observe: impl FnMut(&Solution),
    ) -> Result<Sample<'a>, Rejection> {
        let generator = self.generator;
        self.clock.check()?;
        draft.check(generator, &self.clock)?;
        let sizes: FxHashSet<_> = draft.0.iter().filter_map(DraftItem::size).collect();
        let mut output = String::new();
        let mut costs = Vec::new();
        let mut has_clear_ends = true;
        let mut count = 0;
        self.read(&text, |cases, solver| {
            for case in cases {
                let case = case?;
                if !sizes.contains(&case.data.board.size) {
                    return Err(Rejection::Misread);
                }
                let solution = solver.solve(&case)?;
                observe(&solution);
                for answer in solution.answers() {
                    output.extend([answer.text(), "\n"]);
                    costs.push(answer.cost());
                }
                if (output.capacity() + size_of_val(&costs[..])) as u64
                    > generator.options.max_memory
                {
                    return Err(Rejection::out_of_memory("its answers take"));
                }
                has_clear_ends = has_clear_ends && generator.has_clear_ends(&case);
                count += 1;
            }
            Ok(())
        })?;
        if count != draft.boards_of_cases().len() {
            return Err(Rejection::Misread);
        }
        let sample = Sample {
            rules: generator.rules,
            draft,
            input: text,
            output,
            costs,
            has_clear_ends,
        };
        if generator.wants_routes && sample.lacks_route() {
            return Err(Rejection::NoRoute);
        }
        Ok(sample)
    }
}

impl Generator<'_> {
    fn has_clear_ends(&self, case: &Case) -> bool {
        let model = self.plan.model;
        let board = &case.data.board;
        let mut scope = DraftScope::new(&self.plan, &Clock::default());
        case.data
            .reads
            .iter()
            .enumerate()
            .for_each(|(slot, datum)| scope.set(slot, datum.clone()));
        scope.set_size(board.size);
        let placed: Vec<Cell> = self
            .plan
            .ends
            .iter()
            .filter_map(|end| scope.cell(end))
            .collect();
        let on_board = placed.iter().filter(|&&cell| board.size.contains(cell));
        let mut tiles =
            on_board.filter_map(|&cell| model.alphabet(board.numeric).tile(board.kind(cell)));
        let are_apart =
            placed.len() < 2 || placed[0] != placed[1] || model.query.goal.when().is_some();
        are_apart && tiles.all(|tile| self.palette.is_ground(tile))
    }
}
