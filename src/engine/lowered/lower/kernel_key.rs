//! What every lowering depends on. Two cases can share kernels only if their keys are equal.

use super::Lessons;
use super::Lowering;
use super::constant::rounded;
use super::forms::{self, Form, Universes};
use super::geometry::Reach;
use crate::base::cell::{Offset, Turn};
use crate::base::error::Span;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Range, Width};
use crate::lang::analysis;
use crate::semantics::board::Numbers;
use crate::semantics::eval::Machine;
use crate::semantics::moves::Moves;

/// What the search is asked for, as far as it changes the kernels.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct SearchOptions {
    pub route: bool,
    pub count: bool,
    /// Routes are counted modulo this.
    pub modulus: Option<i64>,
    /// A* is to follow the rules' `estimate`.
    pub estimates: bool,
    /// The least cost of every cell.
    pub distances: bool,
    /// The board is searched again and again, so that a search should look at little of it.
    pub is_repeated: bool,
    /// The cells on any cheapest route.
    pub cheapest: bool,
    /// Only which cells lead to which, for `regions`. Every move then costs 1.
    pub floods: bool,
    /// No array may have a label for every state.
    pub is_sparse: bool,
    /// In every position, no piece covers a solid cell or another piece.
    pub pieces_fit: bool,
    pub lessons: Lessons,
    /// Finds the cost to each waypoint and expands none of them. The caller supplies the starts.
    pub has_stops: bool,
}

impl SearchOptions {
    /// Whether every cheapest route matters, so that none may be left out for another.
    pub fn needs_all_routes(self) -> bool {
        self.count || self.cheapest
    }

    /// The width of the tables of maps and named searches.
    pub fn table_width(self) -> Width {
        match self.lessons.outgrown_by_table {
            None => Width::U16,
            Some(Width::U8 | Width::U16) => Width::U32,
            Some(Width::U32 | Width::I64) => Width::I64,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Piece {
    pub symbol: i64,
    /// The offsets from its cell to those that it covers.
    pub shape: Vec<Offset>,
    /// The first piece with which it is interchangeable.
    pub class: usize,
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
    /// Class after class.
    pub(super) pieces: Vec<Piece>,
    /// The bits of a cell's rank in the frame, if a state holds cells. They leave room for "no cell" in a set.
    pub(super) rank_bits: Option<u32>,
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
        let forms = forms::choose(moves, options.lessons, universes);
        let has = |is_it: fn(&Form) -> bool| forms.iter().flatten().any(is_it);
        let has_slots = has(|form| matches!(form, Form::Slots(_)));
        let ranks = moves.frame().size.cells() + usize::from(has_slots);
        let variants = moves.variants().iter();
        Self {
            rank_bits: (has_slots || has(|form| *form == Form::Cell))
                .then(|| forms::bits_for(ranks as u64)),
            forms,
            pieces: pieces(moves.machine(), options, &mut universes.classes),
            variants: variants
                .map(|variant| (variant.rule.span, variant.offset, variant.turn))
                .collect(),
            ..Self::of_board(moves.machine(), options)
        }
    }

    /// For kernels that make no move.
    pub(super) fn of_board(machine: &Machine, options: SearchOptions) -> Self {
        let board = machine.board();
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
        let model = machine.model();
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
            forms: Ok(Vec::new()),
            pieces: Vec::new(),
            rank_bits: None,
            variants: Vec::new(),
            map_offsets: machine.all_map_offsets(),
        }
    }
}

/// Puts the pieces into classes. Those of one shape whose symbols no clause tells apart are one class, and get
/// their symbols in the order of their shapes, so that boards which differ only in such symbols share kernels.
fn pieces(machine: &Machine, options: SearchOptions, classes: &mut Vec<Vec<usize>>) -> Vec<Piece> {
    let all = machine.pieces();
    classes.clear();
    if all.is_empty() {
        return Vec::new();
    }
    let named = analysis::named_pieces(machine.model())
        .filter(|_| !options.count && machine.shortcuts().allows(Shortcuts::PIECE_CLASSES));
    let is_named =
        |symbol: i64| symbol == 0 || named.as_ref().is_none_or(|named| named.contains(&symbol));
    let kind = |&piece: &usize| {
        (
            Some(all[piece].symbol).filter(|&symbol| is_named(symbol)),
            &all[piece].shape,
        )
    };
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(kind);
    let mut unnamed = all
        .iter()
        .map(|piece| piece.symbol)
        .filter(|&symbol| !is_named(symbol));
    let mut pieces = Vec::new();
    for members in order.chunk_by(|one, other| kind(one) == kind(other)) {
        let class = pieces.len();
        let (name, shape) = kind(&members[0]);
        pieces.extend(members.iter().map(|_| Piece {
            symbol: name.or_else(|| unnamed.next()).unwrap_or(0),
            shape: shape.to_vec(),
            class,
        }));
        if members
            .iter()
            .any(|&piece| all[piece].symbol != all[members[0]].symbol)
        {
            machine.shortcuts().note(Shortcuts::PIECE_CLASSES);
        }
        classes.push(members.to_vec());
    }
    pieces
}
