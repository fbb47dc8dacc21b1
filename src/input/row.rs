//! The cells on one line of a grid.

use std::ops::Range;

use super::cursor::{Cursor, FENCE, NOT_TEXT, is_blank, is_invisible};
use super::table::Notation;
use crate::base::error::{Fault, listed, quoted};
use crate::base::meter::Clock;
use crate::lang::model::Model;
use crate::lang::model::alphabet::Alphabet;
use crate::semantics::board::Cells;

pub const BLANK_TILE: &str = r#"spaces and tabs between cells are skipped; if a space is a cell, give it a tile, as in `tile floor " "`"#;

#[derive(Clone, Copy)]
pub struct RowReader<'a> {
    pub alphabet: &'a Alphabet,
    /// `" "` is a tile, so rows are taken as they stand.
    pub keeps_spaces: bool,
    pub notation: Notation,
    /// The rules whose characters may stand among numbers.
    pub letters: Option<&'a Model>,
}

/// A character, and then the letters that it is in the other case.
pub fn with_other_cases(symbol: char) -> impl Iterator<Item = i64> {
    let lower = symbol
        .to_lowercase()
        .filter(move |_| symbol.to_lowercase().len() == 1);
    let upper = symbol
        .to_uppercase()
        .filter(move |_| symbol.to_uppercase().len() == 1);
    let all = std::iter::once(symbol).chain(lower).chain(upper);
    all.map(|symbol| u32::from(symbol).into())
}

impl<'a> RowReader<'a> {
    pub fn new(model: &'a Model, numeric: bool) -> Self {
        Self {
            letters: numeric.then_some(model),
            ..Self::of_alphabet(model.alphabet(numeric))
        }
    }

    pub fn of_alphabet(alphabet: &'a Alphabet) -> Self {
        Self {
            alphabet,
            keeps_spaces: !alphabet.numeric && alphabet.narrow.has(b' '),
            notation: Notation::default(),
            letters: None,
        }
    }

    /// Reads up to `most` cells, and stops at the end of the line. Says how many it read.
    pub fn read(
        &self,
        cursor: &mut Cursor,
        most: usize,
        cells: &mut Cells,
    ) -> Result<usize, Fault> {
        self.read_ticking(cursor, most, cells, || Ok(()))
    }

    /// Like `read`, but gives up once the time has run out. One row can be the whole input.
    pub fn read_in_time(
        &self,
        cursor: &mut Cursor,
        most: usize,
        cells: &mut Cells,
        clock: &mut Clock,
    ) -> Result<usize, Fault> {
        self.read_ticking(cursor, most, cells, || clock.tick(1))
    }

    fn read_ticking(
        &self,
        cursor: &mut Cursor,
        most: usize,
        cells: &mut Cells,
        tick: impl FnMut() -> Result<(), Fault>,
    ) -> Result<usize, Fault> {
        let before = cells.len();
        if self.alphabet.numeric {
            self.read_numbers(cursor, most, cells, tick)?;
        } else {
            self.read_characters(cursor, most, cells, tick)?;
        }
        Ok(cells.len() - before)
    }

    fn read_characters(
        &self,
        cursor: &mut Cursor,
        most: usize,
        cells: &mut Cells,
        mut tick: impl FnMut() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let before = cells.len();
        while cells.len() - before < most {
            tick()?;
            match cursor.text.as_bytes().get(cursor.at) {
                None | Some(b'\n' | b'\r') => break,
                Some(&byte) if self.alphabet.narrow.has(byte) => {
                    cells.push_narrow(byte);
                    cursor.at += 1;
                }
                Some(b' ') => cursor.at += 1,
                Some(_) => {
                    let symbol = cursor.rest().chars().next().unwrap_or_default();
                    let range = cursor.at..cursor.at + symbol.len_utf8();
                    if !self.take_character(symbol, cells) {
                        return Err(self.unknown(range, &symbol.to_string()));
                    }
                    cursor.at = range.end;
                }
            }
        }
        cursor.skip_while(is_invisible);
        Ok(())
    }

    /// Adds the character's cell, or passes over one that is no cell. Says whether it did either.
    pub fn take_character(&self, symbol: char, cells: &mut Cells) -> bool {
        if is_invisible(symbol) || with_other_cases(symbol).any(|symbol| self.push(symbol, cells)) {
            return true;
        }
        if !self.keeps_spaces {
            return is_blank(symbol);
        }
        // How many cells a tab stands for depends on the editor.
        let is_space = is_blank(symbol) && symbol != '\t';
        if is_space {
            cells.push_narrow(b' ');
        }
        is_space
    }

    /// Says whether a tile has this symbol.
    #[inline]
    pub fn push(&self, symbol: i64, cells: &mut Cells) -> bool {
        match u8::try_from(symbol) {
            Ok(kind) if self.alphabet.narrow.has(kind) => cells.push_narrow(kind),
            _ => match self.alphabet.tile_of_symbol(symbol) {
                Some(tile) => cells.push(self.alphabet, tile, symbol),
                None => return false,
            },
        }
        true
    }

    /// Fills a row of `count` cells up with spaces.
    pub fn pad(&self, count: usize, width: usize, cells: &mut Cells) {
        for _ in count..width {
            cells.push_narrow(b' ');
        }
    }

    pub fn known_symbols(&self) -> String {
        let mut known = self.alphabet.describe(|_| true);
        if let Some(model) = self.letters {
            known.extend(
                model
                    .characters
                    .describe(|tile| Some(tile) != self.alphabet.other),
            );
        }
        format!("the known symbols are {}", listed(known, "and"))
    }

    #[cold]
    pub fn unknown(&self, range: Range<usize>, symbol: &str) -> Fault {
        let known = self.known_symbols();
        let fault = Fault::in_input(range, format!("unknown symbol {}", quoted(symbol)))
            .label("no tile has this symbol");
        fault.help(match symbol {
            "\u{fffd}" => format!("these bytes are not UTF-8, so save the file as UTF-8; {known}"),
            "\0" => NOT_TEXT.into(),
            "\t" => format!(r#"`" "` is a tile, so write a tab as spaces; {known}"#),
            " " => {
                format!(r#"if a space is a cell, give it a tile, as in `tile floor " "`; {known}"#)
            }
            "`" => format!("{FENCE}; {known}"),
            "," | ";" | "|" => format!(
                "characters need no commas, semicolons or bars between them, so remove those; {known}"
            ),
            "[" | "{" => format!("an array is read by `grid of json`; {known}"),
            _ => known,
        })
    }

    /// How many cells the rest of the line seems to hold, known or not.
    pub fn count(&self, cursor: Cursor) -> usize {
        let line = cursor.line_text().trim_end_matches(is_blank);
        if self.alphabet.numeric {
            return self.notation.fields(line).count();
        }
        let is_cell =
            |&symbol: &char| !is_invisible(symbol) && (self.keeps_spaces || !is_blank(symbol));
        line.chars().filter(is_cell).count()
    }

    /// Like `count`, but quick on a line that holds many cases.
    pub fn has_more_than(&self, mut cursor: Cursor, cells: usize) -> bool {
        self.read(&mut cursor, cells, &mut Cells::default())
            .is_err()
            || self.cell_follows(cursor)
    }

    /// Whether the next thing on this line is a cell.
    pub fn cell_follows(&self, mut cursor: Cursor) -> bool {
        !cursor.line_is_blank() && self.read(&mut cursor, 1, &mut Cells::default()) == Ok(1)
    }
}
