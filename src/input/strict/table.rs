//! The exact layout of grids and layers.

use super::{Allowance, AllowedGap, Comma, Strict, refusal};
use crate::base::error::Fault;
use crate::input::cursor::is_blank;
use crate::lang::model::Format;
use crate::lang::model::alphabet::{Alphabet, as_char};
use crate::semantics::board::{Board, Size};

impl Strict<'_> {
    /// `sizes` is how many the rules give.
    pub(super) fn grid(
        &mut self,
        sizes: usize,
        format: Format,
        board: &Board,
        alphabet: &Alphabet,
        end: usize,
    ) -> Result<(), Fault> {
        let mut cells = String::new();
        if !board.numeric {
            cells.extend(
                board
                    .size
                    .iter()
                    .filter_map(|cell| as_char(board.symbol(cell, alphabet)?)),
            );
        }
        if format == Format::Json {
            return self.json(&cells, end);
        }
        let is_among_text = matches!(format, Format::AmongText { .. });
        if is_among_text {
            let taken = self.text[..end].trim_end_matches(['\r', '\n']);
            let above = taken.rmatch_indices('\n').nth(board.size.height - 1);
            self.at = above.map_or(0, |(at, _)| at + 1);
            self.allowed_gap = AllowedGap::Nothing;
        }
        let may_be_ragged = sizes < 2 && alphabet.narrow.has(b' ');
        self.table(board.size, format, &cells, may_be_ragged)?;
        self.allowed_gap = match sizes {
            _ if is_among_text => AllowedGap::Text,
            0 => AllowedGap::EmptyLine,
            3 => AllowedGap::EndOfLevel,
            _ => AllowedGap::EndOfRow,
        };
        Ok(())
    }

    /// `cells` are the characters in reading order, unless the format has numbers.
    pub(super) fn table(
        &mut self,
        size: Size,
        format: Format,
        cells: &str,
        may_be_ragged: bool,
    ) -> Result<(), Fault> {
        if let AllowedGap::Spaces(spaces) = self.allowed_gap {
            self.take(spaces);
        }
        if self.at > 0 && !self.text[..self.at].ends_with('\n') {
            self.expect("\n")?;
            self.empty_line();
        }
        let mut cells = cells.chars();
        for line in 0..size.depth * size.height {
            if line > 0 {
                self.expect("\n")?;
            }
            if line > 0 && line % size.height == 0 {
                self.take("\n");
            }
            if format.is_numeric() {
                self.row_of_numbers(size.width, format == Format::Numbers)?;
            } else {
                self.row(
                    &cells.by_ref().take(size.width).collect::<String>(),
                    may_be_ragged,
                )?;
            }
        }
        self.allowed_gap = if size.depth > 1 {
            AllowedGap::EndOfLevel
        } else {
            AllowedGap::EndOfRow
        };
        Ok(())
    }

    fn row(&mut self, row: &str, may_be_ragged: bool) -> Result<(), Fault> {
        if self.take(row) {
            return Ok(());
        }
        if may_be_ragged {
            self.expect(row.trim_end_matches(' '))?;
            while self.take(" ") {}
            return Ok(());
        }
        for (index, symbol) in row.char_indices() {
            if index > 0 && symbol != ' ' {
                self.take_if_allowed(" ", Allowance::SpacedCells);
            }
            self.expect(&row[index..index + symbol.len_utf8()])?;
        }
        Ok(())
    }

    fn row_of_numbers(&mut self, width: usize, is_whole: bool) -> Result<(), Fault> {
        for col in 0..width {
            if col > 0 && self.take_if_allowed(",", Allowance::Commas) {
                self.take(" ");
            } else if col > 0 {
                self.expect(" ")?;
            }
            let length = self
                .rest()
                .find(|symbol| is_blank(symbol) || matches!(symbol, ',' | ';'));
            let cell = &self.rest()[..length.unwrap_or(self.rest().len())];
            // A start or a goal may be a letter among the numbers.
            if cell.parse::<char>().is_ok() {
                self.take(cell);
            } else {
                self.number(self.at + cell.len(), is_whole)?;
            }
        }
        Ok(())
    }

    /// `cells` are the board's characters, if it has any. JSON may be spaced in any way.
    fn json(&mut self, cells: &str, end: usize) -> Result<(), Fault> {
        self.gap(Comma::Allowance)?;
        let range = self.at..end.max(self.at);
        let rows: Option<Vec<serde_json::Value>> =
            serde_json::from_str(&self.text[range.clone()]).ok();
        if self.rest().starts_with(is_blank) {
            return Err(self.unexpected("`[`"));
        }
        let Some(rows) = rows else {
            return Err(refusal(range, "this grid is not plain JSON".into()));
        };
        let items = rows.iter().flat_map(|row| {
            row.as_array()
                .map_or(std::slice::from_ref(row), Vec::as_slice)
        });
        let text: String = items.filter_map(|item| item.as_str()).collect();
        if !cells.is_empty() && text != cells {
            let message = "this JSON grid must spell each cell, in its symbol's own letter case";
            return Err(refusal(range, message.into()));
        }
        self.at = end;
        Ok(())
    }
}
