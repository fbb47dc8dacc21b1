//! Symbols that can never appear in a grid of the input's format.

use super::Checker;
use crate::base::error::Fault;
use crate::lang::model::{Format, Model, TileId};
use crate::lang::syntax::ast::Symbols;

/// What sets the cells of a number grid apart.
const SEPARATORS: &str = " \t,;\"";

impl Checker<'_> {
    pub(super) fn refuse_unreadable_symbols(&mut self, model: &Model) {
        let Some(format) = model.input.format() else {
            return;
        };
        let declared = self.declared;
        for (id, tile) in (0..).map(TileId::new).zip(declared.tiles.values()) {
            let grid = Grid {
                model,
                format,
                tile: id,
            };
            let is_on_no_board = !self.used.contains(&tile.name.span)
                && (tile.symbols.iter()).all(|symbols| grid.obstacle(&symbols.node).is_some());
            for symbols in &tile.symbols {
                if let Some(help) = grid.obstacle(&symbols.node)
                    && (is_on_no_board || grid.gives_to_another_tile(&symbols.node))
                {
                    let message = format!(
                        "the grid can never hold the tile `{}` in this form",
                        tile.name.node
                    );
                    let fault = Fault::at(symbols.span, message);
                    self.report(fault.label("never matches").help(help));
                }
            }
        }
    }
}

/// How the symbols of one tile are read.
struct Grid<'m> {
    model: &'m Model,
    format: Format,
    tile: TileId,
}

impl Grid<'_> {
    /// Why no cell is read as these symbols, and what to write.
    fn obstacle(&self, symbols: &Symbols) -> Option<String> {
        let is_text = matches!(self.format, Format::Characters | Format::AmongText { .. });
        if is_text {
            return matches!(symbols, Symbols::Numbers(..)).then(|| r#"the grid is read as characters, so write digits in quotes, as in `"1"`; or read it with `grid of numbers`"#.into());
        }
        if let Some(number) = self.quoted_number(symbols) {
            return Some(format!(
                "each character in quotes is a symbol; for the number {number}, write an integer without quotes; for its characters, give each its own quotes"
            ));
        }
        let characters = ascii_characters(symbols).filter(|_| self.format.is_numeric())?;
        let is_unread = |&symbol: &char| SEPARATORS.contains(symbol) || self.loses_digit(symbol);
        characters.iter().all(is_unread).then(|| {
            if characters.iter().any(char::is_ascii_digit) {
                "the grid is read as numbers, so write them without quotes, and give each to one tile; `decimals 2` reads 1 as 100".into()
            } else {
                "in a grid of numbers, blanks, commas, semicolons and quotes only set the cells apart".into()
            }
        })
    }

    /// Whether a cell that is written with these symbols is read as another tile, and not refused.
    fn gives_to_another_tile(&self, symbols: &Symbols) -> bool {
        let Model {
            characters,
            numbers,
            ..
        } = self.model;
        let is_another = |tile: Option<TileId>| tile.is_some_and(|tile| tile != self.tile);
        if let &Symbols::Numbers(first, last) = symbols {
            let mut digits = first.max(0)..=last.min(9);
            return digits
                .any(|digit| is_another(characters.tile_of_symbol(digit + i64::from(b'0'))));
        }
        let mut digits = (ascii_characters(symbols).into_iter().flatten())
            .filter_map(|symbol| symbol.to_digit(10));
        self.quoted_number(symbols).is_some()
            || digits.any(|digit| is_another(numbers.tile_of_symbol(digit.into())))
    }

    /// A text such as `"-1"` or `"0.5"`. `"12"` may be two digits, unless the grid can hold twelve too.
    fn quoted_number<'s>(&self, symbols: &'s Symbols) -> Option<&'s str> {
        let Symbols::Each(text) = symbols else {
            return None;
        };
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let is_number = if is_digits(text) {
            let tile = |number| self.model.numbers.tile_of_symbol(number);
            !text.starts_with('0') && text.parse().is_ok_and(|n| n > 9 && tile(n).is_some())
        } else {
            let unsigned = text.strip_prefix('-').unwrap_or(text);
            unsigned.splitn(2, '.').all(is_digits)
        };
        is_number.then_some(text)
    }

    /// Whether this is a digit in quotes that its number does not match.
    fn loses_digit(&self, symbol: char) -> bool {
        let numbers = &self.model.numbers;
        symbol.to_digit(10).is_some_and(|digit| {
            numbers.claimant(digit.into()).is_some()
                || numbers.first_symbol(self.tile).is_some()
                || digit > 0 && matches!(self.format, Format::Decimals(1..))
        })
    }
}

/// The characters of a text or a range, if all are ASCII.
fn ascii_characters(symbols: &Symbols) -> Option<Vec<char>> {
    match symbols {
        Symbols::Each(text) if text.is_ascii() => Some(text.chars().collect()),
        &Symbols::Characters(first, last) if last.is_ascii() => Some((first..=last).collect()),
        _ => None,
    }
}
