//! The `grid of json` step: an array as JSON, Python, JavaScript, C or numpy write it.

mod context;
mod walk;

use std::borrow::Cow;
use std::ops::Range;

use super::ambiguity;
use super::cursor::{Cursor, is_blank, is_invisible};
use super::digits;
use super::grid::too_many_cells;
use super::number::Decimal;
use super::row::RowReader;
use super::table::Notation;
use crate::base::error::{Fault, counted, quoted};
use crate::base::limits;
use crate::base::meter::Clock;
use crate::lang::model::Model;
use crate::semantics::board::{Board, Cells, Size};
pub use context::find_array;
pub use walk::{ArrayToken, Walker, quoted_text};

const SHAPE: &str = r#"a grid is an array of strings, or of arrays of integers or characters, as in `["S.", ".E"]`"#;

pub fn read<'a>(
    cursor: &mut Cursor<'a>,
    model: &'a Model,
    notation: Notation,
    clock: &mut Clock,
) -> Result<Board<'a>, Fault> {
    let opening = find_array(cursor)?;
    let start = cursor.at - 1;
    let mut walker = Walker::new(*cursor, opening.closer);
    let rows = RowReader {
        notation,
        ..RowReader::new(model, holds_numbers(walker, model, clock)?)
    };
    let mut builder = ArrayBuilder {
        rows,
        cells: Cells::default(),
        height: 0,
        width: None,
        quoted_rows: Vec::new(),
    };
    if rows.keeps_spaces {
        builder.width = Some(widest_row(walker, clock)?);
    }
    builder.read(&mut walker, clock)?;
    *cursor = walker.cursor;
    let size = Size {
        depth: 1,
        height: builder.height,
        width: builder.width.unwrap_or(0),
    };
    if size.cells() == 0 {
        return Err(Fault::in_input(start..cursor.at, "this grid has no cells")
            .label("empty")
            .help(SHAPE));
    }
    context::close_calls(cursor, opening.calls)?;
    let board = builder.cells.into_board(size, rows.alphabet.numeric);
    if builder.quoted_rows.len() == size.height
        && !rows.keeps_spaces
        && let Some(fault) = ambiguity::skipped_blanks(&board, &builder.quoted_rows, model)
    {
        return Err(fault);
    }
    Ok(board)
}

/// The whole number that a text in quotes is.
fn number_in(text: &str) -> Option<i64> {
    let decimal = Decimal::parse(text, false)?;
    if decimal.length < text.len() || !decimal.is_whole() {
        return None;
    }
    decimal.scaled(0)
}

/// Whether the board is one of numbers. A digit is the same symbol in quotes and out of them, so that
/// depends on how the tiles write their digits.
fn holds_numbers(mut walker: Walker, model: &Model, clock: &mut Clock) -> Result<bool, Fault> {
    let is_character = |digit: char| model.characters.claimant(u32::from(digit).into()).is_some();
    let has_number_tiles = model.numbers.claims().next().is_some();
    let other_takes_numbers = model.numbers.other.is_some() && !('0'..='9').any(is_character);
    if !has_number_tiles && !other_takes_numbers {
        return Ok(false);
    }
    let is_number_digit =
        |symbol: char| has_number_tiles && symbol.is_ascii_digit() && !is_character(symbol);
    while let Some((piece, range)) = walker.next()? {
        clock.tick(range.len())?;
        let is_number = match piece {
            ArrayToken::Number(_) => true,
            ArrayToken::Symbol(text) if text.len() > 1 && number_in(&text).is_some() => true,
            ArrayToken::Symbol(text) | ArrayToken::Row(text) => text.contains(is_number_digit),
            ArrayToken::RowEnd => false,
        };
        if is_number {
            return Ok(true);
        }
    }
    Ok(false)
}

fn widest_row(mut walker: Walker, clock: &mut Clock) -> Result<usize, Fault> {
    let start = walker.cursor.at;
    let (mut height, mut widest, mut count) = (0_usize, 0, 0);
    while let Some((piece, range)) = walker.next()? {
        clock.tick(range.len())?;
        match piece {
            ArrayToken::Number(_) | ArrayToken::Symbol(_) => {
                count += 1;
                continue;
            }
            ArrayToken::Row(text) => {
                count = text.chars().filter(|&symbol| !is_invisible(symbol)).count()
            }
            ArrayToken::RowEnd => {}
        }
        widest = widest.max(std::mem::take(&mut count));
        height += 1;
    }
    if height.saturating_mul(widest) > limits::CELLS {
        return Err(too_many_cells(
            start..walker.cursor.at,
            &format!("{height}×{widest}"),
        ));
    }
    Ok(widest)
}

struct ArrayBuilder<'a> {
    rows: RowReader<'a>,
    cells: Cells,
    /// The rows that are complete.
    height: usize,
    width: Option<usize>,
    /// The rows of characters that stand in quotes, each as a text that ends with it.
    quoted_rows: Vec<Cursor<'a>>,
}

impl<'a> ArrayBuilder<'a> {
    fn read(&mut self, walker: &mut Walker<'a>, clock: &mut Clock) -> Result<(), Fault> {
        let takes_runs = self.rows.alphabet.numeric && self.rows.notation.is_plain();
        while let Some((piece, range)) = walker.next()? {
            clock.tick(range.len())?;
            match piece {
                ArrayToken::Number(number) => {
                    self.number(number, range)?;
                    if takes_runs && self.cells_in_row() == 1 {
                        digits::read_run(
                            &mut walker.cursor,
                            usize::MAX,
                            &self.rows,
                            &mut self.cells,
                        );
                    }
                }
                ArrayToken::Symbol(text) => self.symbol(&text, range)?,
                ArrayToken::RowEnd => self.end_row(range)?,
                ArrayToken::Row(text) => {
                    self.quoted_row(text, walker.cursor.text, range.clone(), clock)?;
                    self.end_row(range)?;
                }
            }
        }
        Ok(())
    }

    fn cells_in_row(&self) -> usize {
        self.cells.len() - self.height * self.width.unwrap_or(0)
    }

    #[inline]
    fn number(&mut self, number: i64, range: Range<usize>) -> Result<(), Fault> {
        let is_known = if self.rows.alphabet.numeric {
            self.rows.push_number(number, &mut self.cells)
        } else {
            (0..10).contains(&number) && self.rows.push(i64::from(b'0') + number, &mut self.cells)
        };
        if is_known {
            Ok(())
        } else {
            Err(self.rows.unknown(range, &number.to_string()))
        }
    }

    fn symbol(&mut self, text: &str, range: Range<usize>) -> Result<(), Fault> {
        if let Some(number) = number_in(text) {
            return self.number(number, range);
        }
        let mut symbols = text.chars().filter(|&symbol| !is_invisible(symbol));
        let (Some(symbol), None) = (symbols.next(), symbols.next()) else {
            let message = format!(
                "row {} holds {}, which is not one symbol",
                self.height,
                quoted(text)
            );
            return Err(Fault::in_input(range, message)
                .label("not a cell")
                .help(SHAPE));
        };
        self.character(symbol, range)
    }

    /// Adds one cell. A blank that no tile has is refused, since leaving it out would shift the row.
    fn character(&mut self, symbol: char, range: Range<usize>) -> Result<(), Fault> {
        let before = self.cells.len();
        if !self.rows.alphabet.numeric {
            self.rows.take_character(symbol, &mut self.cells);
        } else if let Some(digit) = symbol.to_digit(10) {
            self.rows.push_number(digit.into(), &mut self.cells);
        } else {
            self.rows.push_letter(symbol, &mut self.cells);
        }
        if self.cells.len() > before {
            return Ok(());
        }
        let shown = if is_blank(symbol) && symbol != '\t' {
            ' '
        } else {
            symbol
        };
        Err(self.rows.unknown(range, &shown.to_string()))
    }

    fn quoted_row(
        &mut self,
        row: Cow<str>,
        input: &'a str,
        range: Range<usize>,
        clock: &mut Clock,
    ) -> Result<(), Fault> {
        let numeric = self.rows.alphabet.numeric;
        if let Cow::Borrowed(row) = row {
            let quote_length = (range.len() - row.len()) / 2;
            let mut inside = Cursor {
                text: &input[..range.end - quote_length],
                at: range.start + quote_length,
            };
            if !numeric {
                self.quoted_rows.push(inside);
            }
            if !numeric || self.has_separators(row) {
                self.rows
                    .read_in_time(&mut inside, usize::MAX, &mut self.cells, clock)?;
                return Ok(());
            }
        }
        for symbol in row.chars().filter(|&symbol| !is_invisible(symbol)) {
            clock.tick(1)?;
            if numeric || self.rows.keeps_spaces || symbol != ' ' {
                self.character(symbol, range.clone())?;
            }
        }
        Ok(())
    }

    /// Whether a row of numbers in quotes has anything between them. If not, each digit is a cell.
    fn has_separators(&self, row: &str) -> bool {
        let is_tile = |mark: char| {
            let claimant = |model: &Model| model.characters.claimant(u32::from(mark).into());
            self.rows.letters.and_then(claimant).is_some()
        };
        [' ', ',']
            .into_iter()
            .any(|mark| row.contains(mark) && !is_tile(mark))
    }

    fn end_row(&mut self, range: Range<usize>) -> Result<(), Fault> {
        let count = self.cells_in_row();
        let width = *self.width.get_or_insert(count);
        self.height += 1;
        if self.rows.keeps_spaces {
            self.rows.pad(count, width, &mut self.cells);
        } else if count != width {
            let message = format!(
                "row {} has {}, but row 0 has {width}",
                self.height - 1,
                counted(count, "cell")
            );
            let rows = self.quoted_rows.iter().map(Cursor::rest);
            let help = match ambiguity::is_evenly_spaced(rows) {
                true => "every row must be as long as the first",
                false => super::row::BLANK_TILE,
            };
            return Err(Fault::in_input(range, message).label("this row").help(help));
        }
        if self.cells.len() > limits::CELLS {
            return Err(too_many_cells(range, "this many rows"));
        }
        Ok(())
    }
}
