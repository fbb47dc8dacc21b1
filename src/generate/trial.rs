//! Reads and solves a draft like any other input.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::draft::{Draft, Item};
use super::scope::Scope;
use super::{Generator, Obstacle, Sample};
use crate::{Case, Cell, Input, Solver};

/// Enough for any board that nothing is set for.
const MEMORY_UNASKED: u64 = 256 << 20;
const LONGEST_SHELVED: usize = 2 << 10;

/// Keeps small inputs alive, so that one solver and its move table can serve them all.
pub struct Shelf(Vec<OnceCell<Input>>);

impl Shelf {
    pub fn new(room: usize) -> Self {
        Self(std::iter::repeat_with(OnceCell::new).take(room).collect())
    }
}

pub struct Trials<'s, 'a> {
    generator: &'s Generator<'a>,
    shelf: std::slice::Iter<'s, OnceCell<Input>>,
    solver: Option<Solver<'s>>,
}

impl<'s, 'a> Trials<'s, 'a> {
    pub fn new(generator: &'s Generator<'a>, shelf: &'s Shelf) -> Self {
        Self {
            generator,
            shelf: shelf.0.iter(),
            solver: None,
        }
    }

    /// `text` is the draft written out.
    pub fn run(&mut self, draft: Draft<'a>, text: String) -> Result<Sample<'a>, Obstacle> {
        let generator = self.generator;
        draft.check(generator)?;
        let input = Input::new("a generated input", text.as_str());
        let Some(place) = self.shelf.next().filter(|_| text.len() <= LONGEST_SHELVED) else {
            return generator.solve(&mut generator.solver(), &input, draft, text);
        };
        let mut solver = self.solver.take().unwrap_or_else(|| generator.solver());
        let sample = generator.solve(&mut solver, place.get_or_init(|| input), draft, text);
        self.solver = Some(solver).filter(|_| !sample.as_ref().is_err_and(Obstacle::is_final));
        sample
    }
}

impl<'a> Generator<'a> {
    fn solver(&self) -> Solver<'_> {
        let memory = if self.settings.given.is_empty() {
            MEMORY_UNASKED
        } else {
            u64::MAX
        };
        Solver::new(
            self.rules,
            &self
                .options
                .clone()
                .max_memory(self.options.max_memory.min(memory)),
        )
    }

    fn solve<'i>(
        &'i self,
        solver: &mut Solver<'i>,
        input: &'i Input,
        draft: Draft<'a>,
        text: String,
    ) -> Result<Sample<'a>, Obstacle> {
        let size = |item: &Item| {
            if let Item::Board(_, size, _) = item {
                Some(*size)
            } else {
                None
            }
        };
        let sizes: FxHashSet<_> = draft.0.iter().filter_map(size).collect();
        let mut output = String::new();
        let mut costs = Vec::new();
        let mut is_tidy = true;
        let mut cases = 0;
        for case in self.rules.cases(input) {
            let case = case.map_err(Obstacle::Refused)?;
            if !sizes.contains(&case.board.size) {
                return Err(Obstacle::Misread);
            }
            for answer in solver.solve(&case).map_err(Obstacle::Refused)?.answers() {
                output.extend([answer.text(), "\n"]);
                costs.push(answer.cost());
            }
            is_tidy = is_tidy && self.is_tidy(&case);
            cases = cases + 1;
        }
        if cases != draft.cases() {
            return Err(Obstacle::Misread);
        }
        Ok(Sample {
            rules: self.rules,
            draft,
            input: text,
            output,
            costs,
            is_tidy,
        })
    }

    fn is_tidy(&self, case: &Case) -> bool {
        let model = self.plan.model;
        let board = &case.board;
        let mut scope = Scope::new(&self.plan);
        case.reads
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
