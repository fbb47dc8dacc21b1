//! The checked steps of an `input`.

use super::TileId;
use super::expr::Expr;
pub use crate::syntax::ast::{Count, Format, Token};

/// Input steps around at most one `cases`.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub before: Vec<Step>,
    pub cases: Option<Box<(Count<Expr>, Pattern)>>,
    pub after: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Literal(String),
    Read(usize, Token),
    Grid {
        sizes: Vec<Expr>,
        format: Format,
    },
    Fill {
        sizes: Vec<Expr>,
        tile: TileId,
    },
    Put {
        tile: TileId,
        cell: Expr,
        value: Option<Expr>,
    },
    /// `lists` pairs each slot read in the body with the slot of the list that collects it.
    Repeat {
        count: Count<Expr>,
        body: Vec<Step>,
        lists: Vec<(usize, usize)>,
    },
}
