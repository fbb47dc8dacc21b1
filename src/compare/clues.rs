//! What a text gives away about the route behind it. Clues only narrow the search: a route is right
//! when its answer, written out in full, is the text.

use std::ops::RangeInclusive;
use std::slice;

use rustc_hash::FxHashSet;

use super::shown::{Joined, Shown};
use super::text::Text;
use crate::error::Fault;
use crate::eval::Facts;
use crate::model::Type;
use crate::model::expr::{Expr, Op};
use crate::moves::Moves;
use crate::{Answer, Cell};

/// Stands for a label, to show where an answer has its route.
const PROBE: &str = "\u{0}\u{ffff}";
/// By how much a number may be longer or shorter in another right answer.
const DIGITS: usize = 24;
/// The same for all else that stands before a listing and depends on the route, such as a state's name.
const DETAILS: usize = 256;

pub struct Clues<'a> {
    pub shown: Shown<'a>,
    pub listing: Option<Listing>,
    /// The cells on which a move before the last may end, if only a picture tells.
    pub marked: Option<FxHashSet<Cell>>,
    /// If the number of moves is shown: more than this cannot be.
    pub most_moves: Option<usize>,
}

/// The part of an answer that lists the route, item by item.
pub struct Listing {
    /// The solver's own answer before and after it.
    pub opening: String,
    pub closing: String,
    pub joiner: String,
    /// Items that it may hold, to tell whether those have spaces or line breaks.
    pub specimen: String,
    /// Where it may begin in the squeezed text.
    pub offsets: RangeInclusive<usize>,
}

impl<'a> Clues<'a> {
    /// `facts` are those of the solver's `own` answer.
    pub fn find(
        moves: &mut Moves<'a>,
        facts: &Facts,
        own: &Answer,
        text: &Text,
    ) -> Result<Self, Fault> {
        let shown = Shown::by(moves.model());
        let listing = match shown.joined {
            Some(joined) => Listing::of_cells(moves, facts, joined, &shown, text),
            None => Listing::of_labels(moves, facts, &shown, text),
        };
        let mut marked = None;
        if let (Some(picture), None) = (shown.picture, &listing) {
            let drawn = moves.format(slice::from_ref(picture), facts.clone())?;
            if let Some((before, _)) = own.text().split_once(&drawn) {
                let mark = moves.format(&picture.args[..1], facts.clone())?;
                marked = Some(marked_cells(moves, &mark, before, text));
            }
        }
        let mut most_moves = None;
        if shown.moves {
            let units = text.rest().take(text.units_of(own.text()).count());
            let numbers =
                units.flat_map(|unit| unit.split(|symbol: char| !symbol.is_ascii_digit()));
            let mut most = numbers
                .filter_map(|digits| digits.parse().ok())
                .fold(facts.stops.len(), usize::max);
            // Where a listing can be followed, only the moves that add nothing to it are left to be bounded.
            if listing.is_some() {
                most = most.max(text.squeezed_rest().len());
            }
            most_moves = Some(most.saturating_add(1));
        }
        Ok(Self {
            shown,
            listing,
            marked,
            most_moves,
        })
    }
}

impl Listing {
    fn of_labels(moves: &mut Moves, facts: &Facts, shown: &Shown, text: &Text) -> Option<Self> {
        let probe = Facts {
            labels: vec![PROBE.into(); 2],
            ..facts.clone()
        };
        let probed = moves.format(&moves.model().output, probe).ok()?;
        let mut parts = probed.split(PROBE).map(String::from);
        let [opening, joiner, closing] = [parts.next()?, parts.next()?, parts.next()?];
        let specimen = moves
            .variants()
            .iter()
            .map(|variant| &*variant.label)
            .collect();
        Some(Self {
            offsets: offsets(&opening, facts, shown, text),
            opening,
            closing,
            joiner,
            specimen,
        })
    }

    fn of_cells(
        moves: &mut Moves,
        facts: &Facts,
        joined: Joined,
        shown: &Shown,
        text: &Text,
    ) -> Option<Self> {
        let join = joined.expr();
        let probe: Vec<Expr> = moves
            .model()
            .output
            .iter()
            .map(|piece| probed(piece, join))
            .collect();
        let probed = moves.format(&probe, facts.clone()).ok()?;
        let (opening, closing) = probed.split_once(PROBE)?;
        let separator = &join.args[join.args.len() - 2];
        Some(Self {
            opening: opening.into(),
            closing: closing.into(),
            joiner: moves
                .format(slice::from_ref(separator), facts.clone())
                .ok()?,
            specimen: moves.format(slice::from_ref(join), facts.clone()).ok()?,
            offsets: offsets(opening, facts, shown, text),
        })
    }
}

/// A copy of `expr` with the probe in place of the node `join`.
fn probed(expr: &Expr, join: &Expr) -> Expr {
    if std::ptr::eq(expr, join) {
        return Expr::leaf(Op::Text(PROBE.into()), Type::Text, expr.span);
    }
    let args = expr.args.iter().map(|arg| probed(arg, join)).collect();
    Expr::new(expr.op.clone(), args, expr.kind.clone(), expr.span)
}

/// Where a listing may begin in the squeezed text, if the solver's own begins after `opening`.
fn offsets(opening: &str, facts: &Facts, shown: &Shown, text: &Text) -> RangeInclusive<usize> {
    let numbers = opening
        .split(|symbol: char| !symbol.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    let marks = shown.picture.map_or(0, |_| facts.stops.len());
    let mut slack = DIGITS * (numbers.count() + marks);
    if shown.has_details() {
        slack += DETAILS;
    }
    let offset = text.comparison.squeezed(opening).len();
    offset.saturating_sub(slack)..=offset + slack
}

/// Reads a picture that follows the text `before`.
fn marked_cells(moves: &Moves, mark: &str, before: &str, text: &Text) -> FxHashSet<Cell> {
    let board = moves.board();
    let alphabet = moves.machine().alphabet();
    let lines = text.lines_from(text.units_of(&format!("{before}x")).count() - 1);
    let lead = before.rsplit('\n').next().unwrap_or_default();
    let is_spaced = board.numeric || !alphabet.narrow.has(b' ');
    let mark = text.comparison.folded(mark);
    let mut marked = FxHashSet::default();
    for first in board.size.iter().filter(|cell| cell.col == 0) {
        let row = first.level as usize * (board.size.height + 1) + first.row as usize;
        let line = text
            .comparison
            .folded(lines.get(row).copied().unwrap_or_default());
        let mut rest = line.as_str();
        if row == 0 && !lead.is_empty() {
            rest = rest.get(lead.len()..).unwrap_or_default();
        } else if is_spaced {
            rest = rest.trim_start();
        }
        for col in 0..board.size.width as i64 {
            let cell = Cell { col, ..first };
            let symbol = board.written(cell, moves.model()).unwrap_or(" ".into());
            let after_mark = after_cell(rest, &mark, board.numeric);
            if after_mark.is_some() {
                marked.insert(cell);
            }
            rest = after_cell(rest, &text.comparison.folded(&symbol), board.numeric)
                .or(after_mark)
                .unwrap_or(rest);
        }
    }
    marked
}

/// The rest of a picture's row, if it begins with this cell.
fn after_cell<'r>(row: &'r str, cell: &str, is_numeric: bool) -> Option<&'r str> {
    // The end of a line may have lost its spaces.
    let after = if row.trim_end() == cell.trim_end() {
        ""
    } else {
        row.strip_prefix(cell)?
    };
    if is_numeric && !after.is_empty() {
        return after.strip_prefix(' ').map(str::trim_start);
    }
    Some(after)
}
