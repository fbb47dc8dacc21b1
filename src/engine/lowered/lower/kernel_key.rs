//! What every lowering depends on. Two cases can share kernels only if their keys are equal.

use super::Lowering;
use super::constant::rounded;
use super::forms::{self, Form, Universes};
use super::geometry::Reach;
use crate::base::cell::{Offset, Turn};
use crate::base::error::Span;
use crate::engine::lowered::kernel::{Range, Width};
use crate::semantics::board::Numbers;
use crate::semantics::moves::Moves;

/// What the search is asked for, as far as it changes the kernels.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct SearchOptions {
    pub route: bool,
    pub count: bool,
    /// The least cost of every cell.
    pub distances: bool,
    /// The board is searched again and again, so that a search should look at little of it.
    pub is_repeated: bool,
    /// No array may have a label for every state.
    pub is_sparse: bool,
    /// Costs have outgrown this width.
    pub outgrown: Option<Width>,
    /// A map has outgrown 16 bits.
    pub has_long_maps: bool,
    /// Finds the cost to each waypoint and expands none of them. The caller supplies the starts.
    pub has_stops: bool,
}

#[derive(Clone, PartialEq)]
pub struct KernelKey {
    pub options: SearchOptions,
    pub(super) is_numeric: bool,
    pub(super) has_wide_kinds: bool,
    /// The symbols of the cells, if their kinds do not tell them.
    pub(super) symbols: Option<Range>,
    pub(super) put_values: Option<Range>,
    /// The board is at least this long, along each axis that wraps.
    pub(super) least_size: Reach,
    pub(super) forms: Lowering<Vec<Form>>,
    /// The symbol of each piece, and the offsets from its cell to those that it covers.
    pub(super) pieces: Vec<(i64, Vec<Offset>)>,
    variants: Vec<(Span, Offset, Turn)>,
    map_offsets: Vec<Vec<Offset>>,
}

impl KernelKey {
    /// Whether a position is no more than a cell.
    pub(super) fn is_stateless(&self) -> bool {
        self.pieces.is_empty() && self.forms.as_ref().is_ok_and(Vec::is_empty)
    }

    /// Also finds the cells that each set of cells can hold.
    pub fn of(moves: &mut Moves, options: SearchOptions, universes: &mut Universes) -> Self {
        let forms = forms::choose(moves, universes);
        Self::with_forms(moves, options, forms)
    }

    pub(super) fn with_forms(
        moves: &Moves,
        options: SearchOptions,
        forms: Lowering<Vec<Form>>,
    ) -> Self {
        let board = moves.board();
        let range = |numbers: &Numbers| {
            rounded(Range::new(
                *numbers.bounds().start().min(&0),
                *numbers.bounds().end().max(&0),
            ))
        };
        let least = |length: usize, wraps: bool| {
            let length = (length as u64).min(Reach::MOST_PADDING.0[1]);
            if wraps { 1 << length.max(1).ilog2() } else { 0 }
        };
        let model = moves.model();
        let variants = moves.variants().iter();
        Self {
            options,
            is_numeric: board.numeric,
            has_wide_kinds: board.has_wide_kinds,
            symbols: board.symbols().map(range),
            put_values: board.put_values().map(|put| range(&put.values)),
            least_size: Reach([
                0,
                least(board.size.height, model.wrap_rows),
                least(board.size.width, model.wrap_cols),
            ]),
            forms,
            pieces: moves
                .machine()
                .pieces()
                .iter()
                .map(|piece| (piece.symbol, piece.shape.to_vec()))
                .collect(),
            map_offsets: (0..model.maps.len())
                .map(|map| moves.machine().map_offsets(map).to_vec())
                .collect(),
            variants: variants
                .map(|variant| (variant.rule.span, variant.offset, variant.turn))
                .collect(),
        }
    }
}
