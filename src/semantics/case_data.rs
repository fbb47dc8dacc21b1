//! All that the moves and the engines see of a case.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::error::Place;
use crate::lang::model::expr::{Expr, Op};
use crate::semantics::board::Board;
use crate::semantics::eval::Datum;

/// One board, with the values read for it.
#[derive(Clone)]
pub struct CaseData<'a> {
    /// Its place in the input, from 1.
    pub number: usize,
    pub board: Arc<Board<'a>>,
    /// By slot, as in `Model::reads`.
    pub reads: SmallVec<[Datum; 2]>,
    /// By slot, the bytes of the input that gave the value. Empty if the case was not read from text.
    pub places: SmallVec<[Range<usize>; 2]>,
}

impl CaseData<'_> {
    /// Where the input gives the values that `expr` is made of, or else `expr` itself.
    pub fn origin(&self, expr: &Expr) -> Place {
        origin(expr, &self.places).map_or(Place::Rules(expr.span), Place::Input)
    }
}

/// Where the input gives the values that `expr` is made of.
pub fn origin(expr: &Expr, places: &[Range<usize>]) -> Option<Range<usize>> {
    let read = expr.nodes().filter_map(|node| match node.op {
        Op::Read(slot) => places.get(slot).cloned(),
        _ => None,
    });
    read.filter(|place| !place.is_empty())
        .reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
}
