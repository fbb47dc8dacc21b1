//! A checked move.

use std::sync::Arc;

use super::expr::{Expr, Op};
use super::{Assignment, BlockStep, Choice, Offsets, Tiles, all_steps};
use crate::base::error::Span;

#[derive(Clone, Debug)]
pub struct Move {
    pub name: Arc<str>,
    pub span: Span,
    pub offsets: Vec<Offsets<Expr>>,
    /// The guards checked before the steps, for each step, and after them.
    pub leading: Vec<Expr>,
    pub each: Vec<Expr>,
    pub trailing: Vec<Expr>,
    pub cost: Option<Expr>,
    pub cost_each: Option<Expr>,
    /// The cost so far at which the move may begin.
    pub wait: Option<Expr>,
    pub sets: Vec<Assignment>,
    pub to: To,
    pub repeat: Repeat,
    pub forced: bool,
    pub labels: Labels,
    pub choices: Vec<Choice>,
    /// Its `then`, and after that the file's `after`.
    pub block: Vec<BlockStep>,
}

/// None, one for all offsets, or one for each.
#[derive(Clone, Debug)]
pub enum Labels {
    Texts(Vec<String>),
    /// They are filled in once the choices are made.
    Templates(Vec<Expr>),
}

#[derive(Clone, Debug)]
pub enum To {
    Offset,
    Cell(Expr),
    Any(Tiles),
}

#[derive(Clone, Debug)]
pub enum Repeat {
    Once,
    Counted(Expr, Option<Expr>),
    /// Until blocked, and while the expression holds if there is one.
    Slide(Option<Expr>),
}

impl Labels {
    pub fn len(&self) -> usize {
        match self {
            Self::Texts(texts) => texts.len(),
            Self::Templates(templates) => templates.len(),
        }
    }
}

impl Move {
    pub fn guards(&self) -> impl Iterator<Item = &Expr> {
        self.leading.iter().chain(&self.each).chain(&self.trailing)
    }

    /// All but the guards and the `set` clauses.
    pub fn course(&self) -> impl Iterator<Item = &Expr> {
        let Self {
            name: _,
            span: _,
            labels: _,
            forced: _,
            leading: _,
            each: _,
            trailing: _,
            sets: _,
            offsets,
            cost,
            cost_each,
            wait,
            to,
            repeat,
            choices,
            block,
        } = self;
        let to = match to {
            To::Cell(cell) => Some(cell),
            To::Offset | To::Any(_) => None,
        };
        let repeat = match repeat {
            Repeat::Once => [None, None],
            Repeat::Counted(least, most) => [Some(least), most.as_ref()],
            Repeat::Slide(test) => [test.as_ref(), None],
        };
        let offsets = offsets.iter().map(Offsets::expr);
        offsets
            .chain(to)
            .chain(repeat.into_iter().flatten())
            .chain(cost)
            .chain(cost_each)
            .chain(wait)
            .chain(choices.iter().flat_map(|choice| &choice.items.args))
            .chain(all_steps(block).flat_map(BlockStep::exprs))
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.guards()
            .chain(self.course())
            .chain(self.sets.iter().map(|set| &set.value))
    }

    /// Every `set` of a state, those of its block too.
    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        let of_block = all_steps(&self.block).filter_map(|step| match step {
            BlockStep::SetState(set) => Some(set),
            _ => None,
        });
        self.sets.iter().chain(of_block)
    }

    /// Whether its block may put the piece elsewhere than its last step did.
    pub fn carries(&self) -> bool {
        all_steps(&self.block).any(|step| matches!(step, BlockStep::Carry(_)))
    }

    /// Whether it has a `from any`.
    pub fn chooses_origin(&self) -> bool {
        self.choices.first().is_some_and(|choice| choice.is_origin)
    }

    /// Whether it ends in the cell where it began, wherever it is made.
    pub fn goes_nowhere(&self) -> bool {
        let is_stay = |offsets: &Offsets<Expr>| matches!(offsets, Offsets::Turned(offset, _) if offset.op == Op::Offset(crate::Cell::STAY));
        self.offsets.iter().all(is_stay) && matches!(self.to, To::Offset) && !self.carries()
    }

    /// Whether it is a single step that goes nowhere.
    pub fn stays(&self) -> bool {
        self.goes_nowhere() && !self.repeats()
    }

    pub fn slides(&self) -> bool {
        matches!(self.repeat, Repeat::Slide(_))
    }

    pub fn repeats(&self) -> bool {
        !matches!(self.repeat, Repeat::Once)
    }
}
