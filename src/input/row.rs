//! The cells on one line of a grid.

use std::ops::Range;

use super::cursor::{Cursor, NOT_TEXT, is_blank};
use super::digits;
use crate::board::Cells;
use crate::error::{Fault, listed, quoted};
use crate::model::alphabet::Alphabet;

#[derive(Clone, Copy)]
pub struct RowReader<'a> {
    pub alphabet: &'a Alphabet,
    /// `" "` is a tile, so rows are taken as they stand.
    pub keeps_spaces: bool,
}

impl<'a> RowReader<'a> {
    pub fn new(alphabet: &'a Alphabet) -> Self {
        Self {
            alphabet,
            keeps_spaces: !alphabet.numeric && alphabet.narrow.has(b' '),
        }
    }

    /// Reads up to `most` cells, and stops at the end of the line. Says how many it read.
    pub fn read(
        &self,
        cursor: &mut Cursor,
        most: usize,
        cells: &mut Cells,
    ) -> Result<usize, Fault> {
        let before = cells.len();
        while cells.len() - before < most {
            match cursor.text.as_bytes().get(cursor.at) {
                None | Some(b'\n' | b'\r') => break,
                Some(&byte) if !self.alphabet.numeric && self.alphabet.narrow.has(byte) => {
                    cells.push_narrow(byte);
                    cursor.at += 1;
                }
                Some(b' ') => cursor.at += 1,
                Some(_) if self.alphabet.numeric => {
                    self.number(cursor, cells)?;
                    let count = cells.len() - before;
                    if count == 1 && most > digits::NUMBERS_WORTH_A_RUN {
                        digits::read_run(cursor, most - 1, self.alphabet, cells);
                    }
                }
                Some(_) => self.character(cursor, cells)?,
            }
        }
        Ok(cells.len() - before)
    }

    fn character(&self, cursor: &mut Cursor, cells: &mut Cells) -> Result<(), Fault> {
        let symbol = cursor.rest().chars().next().unwrap_or_default();
        let range = cursor.at..cursor.at + symbol.len_utf8();
        cursor.at = range.end;
        // A variation selector only asks for the emoji form of the symbol before it.
        let is_invisible = matches!(symbol, '\u{200b}' | '\u{feff}' | '\u{fe0f}');
        if self.push_character(symbol, cells)
            || is_invisible
            || is_blank(symbol) && !self.keeps_spaces
        {
            return Ok(());
        }
        if is_blank(symbol) && symbol != '\t' {
            cells.push_narrow(b' ');
            return Ok(());
        }
        Err(self.unknown(
            range,
            &cursor.text[cursor.at - symbol.len_utf8()..cursor.at],
        ))
    }

    /// Takes a letter that no tile claims as its other case.
    pub fn push_character(&self, symbol: char, cells: &mut Cells) -> bool {
        let (lower, upper) = (symbol.to_lowercase(), symbol.to_uppercase());
        let other_cases = lower
            .clone()
            .filter(|_| lower.len() == 1)
            .chain(upper.clone().filter(|_| upper.len() == 1));
        std::iter::once(symbol)
            .chain(other_cases)
            .any(|symbol| self.push(u32::from(symbol).into(), cells))
    }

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

    fn number(&self, cursor: &mut Cursor, cells: &mut Cells) -> Result<(), Fault> {
        let is_separator = |symbol: char| is_blank(symbol) || symbol == ',';
        if let Some(separator) = cursor
            .rest()
            .chars()
            .next()
            .filter(|&symbol| is_separator(symbol))
        {
            cursor.at += separator.len_utf8();
            return Ok(());
        }
        let start = *cursor;
        let before = cursor.text[..cursor.at]
            .trim_end_matches([' ', '\t'])
            .strip_suffix(',');
        if let Some(before) = before.map(|before| before.trim_end_matches([' ', '\t']))
            && (before.is_empty() || before.ends_with([',', '\n', '\r']))
        {
            let fault = Fault::in_input(before.len()..cursor.at, "a cell of this row is empty")
                .label("no number");
            return Err(fault.help("every cell of a number grid needs a number"));
        }
        match cursor
            .integer()?
            .filter(|_| cursor.rest().chars().next().is_none_or(is_separator))
        {
            Some(number) if self.push(number, cells) => Ok(()),
            Some(number) => Err(self.unknown(start.at..cursor.at, &number.to_string())),
            None => Err(start
                .unexpected("a whole number")
                .help("a number grid has integers, with spaces or commas between")),
        }
    }

    pub fn unknown(&self, range: Range<usize>, symbol: &str) -> Fault {
        let known = format!(
            "the known symbols are {}",
            listed(self.alphabet.describe(|_| true), "and")
        );
        let fault = Fault::in_input(range, format!("unknown symbol {}", quoted(symbol)))
            .label("no tile has this symbol");
        fault.help(match symbol {
            "\u{fffd}" => format!("these bytes are not UTF-8, so save the file as UTF-8; {known}"),
            "\0" => NOT_TEXT.into(),
            "\t" => format!(r#"`" "` is a tile, so write a tab as spaces; {known}"#),
            _ => known,
        })
    }

    /// How many cells the rest of the line seems to hold, known or not.
    pub fn count(&self, cursor: Cursor) -> usize {
        let line = cursor.text[cursor.line()].trim_end_matches(is_blank);
        match self.alphabet.numeric {
            true => line
                .split(|symbol| is_blank(symbol) || symbol == ',')
                .filter(|word| !word.is_empty())
                .count(),
            false => line
                .chars()
                .filter(|&symbol| self.keeps_spaces || !is_blank(symbol))
                .count(),
        }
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
