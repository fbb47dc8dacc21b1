//! What a text gives away about the route behind it. Clues only narrow the search: a route is right
//! when its answer, written out in full, is the text.

use std::ops::RangeInclusive;
use std::slice;

use rustc_hash::FxHashSet;

use super::shown::Shown;
use super::text::Text;
use crate::error::Fault;
use crate::eval::Facts;
use crate::moves::Moves;
use crate::{Answer, Cell};

/// Stands for a label, to show where an answer has its route.
const PROBE: &str = "\u{0}\u{ffff}";
/// By how much a number may be longer or shorter in another right answer.
const DIGITS: usize = 24;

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
        let listing = Listing::of_labels(moves, facts, shown, text);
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
    fn of_labels(moves: &mut Moves, facts: &Facts, shown: Shown, text: &Text) -> Option<Self> {
        let probe = Facts {
            labels: vec![PROBE.into(); 2],
            ..facts.clone()
        };
        let probed = moves.format(&moves.model().output, probe).ok()?;
        let mut parts = probed.split(PROBE);
        let [opening, joiner, closing] = [parts.next()?, parts.next()?, parts.next()?];
        let marks = shown.picture.map_or(0, |_| facts.stops.len());
        Some(Self::new(opening, joiner, closing, marks, text))
    }

    /// `marks` is the number of cells that a picture before it may mark.
    fn new(opening: &str, joiner: &str, closing: &str, marks: usize, text: &Text) -> Self {
        let numbers = opening
            .split(|symbol: char| !symbol.is_ascii_digit())
            .filter(|digits| !digits.is_empty());
        let slack = DIGITS * (numbers.count() + marks);
        let offset = text.comparison.squeezed(opening).len();
        Self {
            opening: opening.into(),
            closing: closing.into(),
            joiner: joiner.into(),
            offsets: offset.saturating_sub(slack)..=offset + slack,
        }
    }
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
