//! The checked steps of `then` and `after`, and the choices of a move.

use super::expr::Expr;
use super::{Assignment, Items, Put, TileId};
use crate::base::error::Span;

/// The `here` of an `after` is written as `there`, so that both blocks are one list of steps.
#[derive(Clone, Debug)]
pub enum BlockStep {
    SetState(Assignment),
    /// Gives the `Op::Local` of this slot its first value.
    Keep(usize, Expr),
    SetVariable(usize, Expr),
    /// Puts the piece on a cell.
    Carry(Expr),
    Put(Put),
    Swap([Expr; 2]),
    Shift {
        cells: Expr,
        by: Expr,
        leaving: TileId,
    },
    If {
        test: Expr,
        then: Vec<BlockStep>,
        otherwise: Vec<BlockStep>,
    },
    For {
        items: Items,
        toward: Option<Expr>,
        is_together: bool,
        body: Vec<BlockStep>,
    },
    While {
        test: Expr,
        body: Vec<BlockStep>,
    },
    Fail(Option<String>, Span),
}

/// A move is tried once with each of the items.
#[derive(Clone, Debug)]
pub struct Choice {
    pub items: Items,
    /// Whether it is a `from any`, whose item is the move's `here`.
    pub is_origin: bool,
}

/// A `draw` statement.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// A set or a list.
    pub cells: Expr,
    pub symbol: char,
}

/// The steps at any depth, in the order written.
pub fn all_steps(block: &[BlockStep]) -> impl Iterator<Item = &BlockStep> {
    let mut pending: Vec<&BlockStep> = block.iter().rev().collect();
    std::iter::from_fn(move || {
        let step = pending.pop()?;
        pending.extend(step.blocks().into_iter().flatten().rev());
        Some(step)
    })
}

impl BlockStep {
    pub fn blocks(&self) -> [&[Self]; 2] {
        match self {
            Self::If {
                then, otherwise, ..
            } => [then, otherwise],
            Self::For { body, .. } | Self::While { body, .. } => [body, &[]],
            Self::SetState(_)
            | Self::Keep(..)
            | Self::SetVariable(..)
            | Self::Carry(_)
            | Self::Put(_)
            | Self::Swap(_)
            | Self::Shift { .. }
            | Self::Fail(..) => [&[], &[]],
        }
    }

    /// Its own, and not those of the steps inside it.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::SetState(Assignment { value, .. })
            | Self::Keep(_, value)
            | Self::SetVariable(_, value)
            | Self::Carry(value) => vec![value],
            Self::Put(put) => put.exprs().collect(),
            Self::Swap(cells) => cells.iter().collect(),
            Self::Shift { cells, by, .. } => vec![cells, by],
            Self::If { test, .. } | Self::While { test, .. } => vec![test],
            Self::For { items, toward, .. } => items.args.iter().chain(toward).collect(),
            Self::Fail(..) => Vec::new(),
        }
    }

    pub fn changes_board(&self) -> bool {
        matches!(self, Self::Put(_) | Self::Swap(_) | Self::Shift { .. })
    }
}
