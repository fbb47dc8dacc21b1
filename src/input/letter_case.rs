//! A letter that no tile names is read as its other case. This refuses a board on which that could merge two symbols.

use std::borrow::Cow;

use fearless_simd::Level;

use super::array::{ArrayToken, Walker, find_array};
use super::cursor::Cursor;
use super::grid::Drawing;
use super::row::with_other_cases;
use crate::base::error::Fault;
use crate::lang::model::alphabet::{FIRST_WIDE, as_char};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{InputStep, Model, TileId, Tiles};
use crate::semantics::board::simd::KindTest;

pub struct LetterCase {
    /// The tiles with letters whose symbols the rules tell apart.
    tiles: Tiles,
    /// The ASCII letters that are read as their other case.
    unclaimed: KindTest,
}

/// The tile that names a letter, and whether it names only the other case.
fn claim(letter: char, model: &Model) -> Option<(TileId, bool)> {
    let mut cases = with_other_cases(letter).enumerate();
    cases.find_map(|(index, symbol)| Some((model.characters.tile_of_symbol(symbol)?, index > 0)))
}

/// Whether any expression of the rules has one of these operators.
fn mentions(model: &Model, ops: &[Op]) -> bool {
    let has = |expr: &Expr| expr.nodes().any(|node| ops.contains(&node.op));
    let in_step = |step: &InputStep| match step {
        InputStep::Put(put) => put.exprs().any(has),
        InputStep::Set(_, expr) | InputStep::If { test: expr, .. } => has(expr),
        InputStep::For { items, .. } => items.args.iter().any(has),
        _ => false,
    };
    model.clone().exprs_mut().into_iter().any(|expr| has(expr))
        || model.input.steps().into_iter().any(in_step)
        || model
            .searches
            .iter()
            .any(|search| mentions(&search.model, ops))
}

impl LetterCase {
    pub fn of(model: &Model) -> Self {
        let (mut with_letters, mut with_several) = (0, 0);
        for claim in model.characters.claims() {
            let mut symbols = (claim.first..=claim.last).filter_map(as_char);
            if symbols.any(char::is_alphabetic) {
                if claim.first < claim.last || claim.tile.is_in(with_letters) {
                    with_several |= claim.tile.bit();
                }
                with_letters |= claim.tile.bit();
            }
        }
        let mut tiles = model
            .query
            .pieces
            .map(|pieces| pieces.tiles)
            .unwrap_or_default();
        tiles.bits &= with_letters;
        if with_letters != 0 && mentions(model, &[Op::Symbol]) {
            tiles.bits = with_letters;
        } else if with_several != 0 && mentions(model, &[Op::Value, Op::DefaultValue]) {
            tiles.bits |= with_several;
        }
        let is_unclaimed = |&byte: &u8| {
            tiles.bits != 0
                && byte.is_ascii_alphabetic()
                && matches!(claim(byte.into(), model), Some((_, true)))
        };
        let unclaimed = KindTest::new((0..FIRST_WIDE).filter(is_unclaimed).collect());
        Self { tiles, unclaimed }
    }

    /// Refuses a tile that is drawn both with letters that it names and with letters in the other case.
    /// `end` stands just after the board.
    #[inline]
    pub fn refuse_mixed(&self, drawing: &Drawing, end: Cursor, model: &Model) -> Result<(), Fault> {
        let at = match drawing {
            Drawing::Rows(starts, _) if self.tiles.bits != 0 => starts[0],
            Drawing::Array(at) if self.tiles.bits != 0 => *at,
            _ => return Ok(()),
        };
        let mut board = Cursor {
            text: &end.text[..end.at],
            at,
        };
        if board.rest().is_ascii()
            && self.unclaimed.count(Level::new(), board.rest().as_bytes()) == 0
        {
            return Ok(());
        }
        // For each tile, the first letter that it names, and the first that it does not.
        let mut firsts = vec![[None; 2]; model.tiles.len()];
        let mut scan = |start: usize, text: Cow<str>| {
            for (offset, letter) in text
                .char_indices()
                .filter(|(_, symbol)| symbol.is_alphabetic())
            {
                let Some((tile, is_other_case)) =
                    claim(letter, model).filter(|(tile, _)| self.tiles.has(*tile))
                else {
                    continue;
                };
                // Escapes shift the offsets of an array's text.
                let at = if matches!(text, Cow::Borrowed(_)) {
                    start + offset
                } else {
                    start
                };
                firsts[tile][usize::from(is_other_case)].get_or_insert((at, letter));
                if let [Some((_, named)), Some((at, unnamed))] = firsts[tile] {
                    return Err(both_cases(at, named, unnamed, &model.tiles[tile].name));
                }
            }
            Ok(())
        };
        if matches!(drawing, Drawing::Rows(..)) {
            return scan(at, board.rest().into());
        }
        let closer = find_array(&mut board)?.closer;
        let mut walker = Walker::new(board, closer);
        while let Some((piece, range)) = walker.next()? {
            if let ArrayToken::Symbol(text) | ArrayToken::Row(text) = piece {
                let quote = board.text[range.clone()].find(&*text).unwrap_or(0);
                scan(range.start + quote, text)?;
            }
        }
        Ok(())
    }
}

#[cold]
fn both_cases(at: usize, named: char, unnamed: char, tile: &str) -> Fault {
    let message = format!(
        "this board has letters in both cases, `{named}` and `{unnamed}`, but no tile has `{unnamed}`"
    );
    Fault::in_input(at..at, message)
        .label(format!("a `{tile}`, or something else?"))
        .help(format!("the rules tell the symbols of `{tile}` apart, so write them all in one case, or name `{unnamed}` in a tile"))
}
