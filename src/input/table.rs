//! The cells of a number grid, as programs print them and spreadsheets save them.

use std::ops::Range;

use super::cursor::{CLOSERS, Cursor, is_blank, is_invisible};
use super::digits;
use super::number::{Decimal, leading_digits, too_large};
use super::row::{RowReader, with_other_cases};
use crate::base::error::{Fault, quoted};
use crate::lang::model::expr::Op;
use crate::lang::model::{Model, TileId};
use crate::semantics::board::Cells;

/// A row's first cell is shorter than this, so its first separator lies within so many bytes.
const FIRST_CELL: usize = 64;
/// How much of a row is searched for a number that was split, in bytes.
const ROW_HEAD: usize = 4096;
const SHAPE: &str = "a number grid has whole numbers, with spaces, commas or semicolons between";

/// How the numbers of one grid are written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notation {
    /// The power of ten by which decimals are scaled. Without one, numbers must be whole.
    pub places: Option<u8>,
    /// Semicolons separate the cells, and so a comma is a decimal mark.
    pub has_semicolons: bool,
    /// Some tile has digits in quotes for its only symbols.
    pub has_quoted_digits: bool,
}

impl Notation {
    pub fn has_quoted_digits(model: &Model) -> bool {
        (0..10).any(|digit| quoted_digit_tile(model, digit).is_some())
    }

    pub fn begins_with_semicolons(row: Cursor) -> bool {
        let head = row.rest().bytes().take(FIRST_CELL);
        head.take_while(|byte| !matches!(byte, b'\n' | b'\r'))
            .any(|byte| byte == b';')
    }

    pub fn mark(self) -> char {
        if self.has_semicolons { ';' } else { ',' }
    }

    #[inline]
    fn separates(self, symbol: char) -> bool {
        symbol == self.mark() || is_blank(symbol)
    }

    /// The texts of a row's cells, without their quotes.
    pub fn fields(self, line: &str) -> impl Iterator<Item = &str> {
        let fields = line.split(move |symbol| self.separates(symbol));
        fields
            .map(|field| field.trim_matches('"'))
            .filter(|field| !field.is_empty())
    }

    /// The error for a number that one kind of separator splits, in a row whose cells another kind
    /// separates: `1,5` between blanks, or `1 950` between tabs or marks.
    ///
    /// Such numbers leave a table rectangular only if each row has one, so its first row shows them.
    pub fn split_number(self, row: Cursor) -> Option<Fault> {
        let separates = |symbol: char| self.separates(symbol);
        let line = row.within(ROW_HEAD).line_text();
        // Most rows have one kind of separator, and no number that begins with a needless 0.
        let has = |test: fn(&u8) -> bool| usize::from(line.as_bytes().iter().any(test));
        let kinds = has(|&byte| byte == b' ')
            + has(|&byte| byte == b'\t')
            + has(|byte| b",;".contains(byte));
        let is_padded = |three: &[u8]| matches!(three, [b' ', b'0', b'0'..=b'9']);
        if kinds < 2 && line.is_ascii() && !line.as_bytes().windows(3).any(is_padded) {
            return None;
        }
        let (mut comma, mut space) = (None, None);
        let [mut has_blanks, mut has_marks, mut is_grouped] = [false; 3];
        let [mut has_spaces, mut has_other_spaces] = [false; 2];
        let mut rest = line.trim_start_matches(separates);
        while let Some(end) = rest.find(separates) {
            let (left, after) = (&rest[..end], rest[end..].trim_start_matches(separates));
            if after.is_empty() {
                break;
            }
            let gap = &rest[end..rest.len() - after.len()];
            let first = left.trim_start_matches(['-', '+']).as_bytes();
            let second = leading_digits(after.as_bytes());
            let start = row.at + line.len() - rest.len();
            let both = start..start + end + gap.len() + second.len();
            let joins = !first.is_empty() && leading_digits(first) == first && !second.is_empty();
            let is_mark = gap.contains([self.mark(), '\t']);
            let is_group = joins && first.len() <= 3 && first[0] != b'0' && second.len() == 3;
            if gap == "," {
                comma = comma.or(joins.then_some(both));
            } else if is_group && !is_mark && gap.chars().count() == 1 {
                let is_padded = first.len() < 3 && second[0] == b'0';
                is_grouped |= is_padded || gap == "\u{202f}";
                has_other_spaces |= gap != " ";
                space = space.or(Some(both));
            }
            has_blanks |= !gap.contains(',') || self.places.is_some() && gap != ",";
            has_spaces |= gap == " ";
            has_marks |= is_mark;
            rest = after;
        }
        let space = space.filter(|_| has_marks || is_grouped || has_spaces && has_other_spaces);
        Some(row.one_or_several(comma.filter(|_| has_blanks).or(space)?))
    }

    /// Whether plain integers mean just themselves, which is all that `digits::read_run` knows.
    pub fn is_plain(self) -> bool {
        self.places.is_none() && !self.has_quoted_digits
    }
}

/// The tile that has this digit in quotes, unless a tile has it as a number or that tile has other numbers.
fn quoted_digit_tile(model: &Model, digit: i64) -> Option<TileId> {
    let tile = model.characters.claimant(i64::from(b'0') + digit)?;
    let is_free =
        model.numbers.claimant(digit).is_none() && model.numbers.first_symbol(tile).is_none();
    is_free.then_some(tile)
}

impl RowReader<'_> {
    pub(super) fn read_numbers(
        &self,
        cursor: &mut Cursor,
        most: usize,
        cells: &mut Cells,
        mut tick: impl FnMut() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let before = cells.len();
        // A comma after the first number needs a closer look, so a run is also tried after that.
        let run = |cursor: &mut Cursor, cells: &mut Cells| {
            let count = cells.len() - before;
            if count <= 1 && self.notation.is_plain() {
                digits::read_run(cursor, most - count, self, cells);
            }
        };
        run(cursor, cells);
        while cells.len() - before < most {
            tick()?;
            match cursor.rest().chars().next() {
                None | Some('\n' | '\r') => break,
                Some(symbol) if self.notation.separates(symbol) => cursor.at += symbol.len_utf8(),
                Some('"') if cursor.rest().starts_with("\"\"") => cursor.at += 2,
                Some(_) => {
                    self.refuse_empty_cell(*cursor)?;
                    self.table_cell(cursor, cells)?;
                    run(cursor, cells);
                }
            }
        }
        Ok(())
    }

    /// Refuses a cell that follows two separators, or one at the start of its line.
    #[inline]
    fn refuse_empty_cell(&self, cell: Cursor) -> Result<(), Fault> {
        let mark = self.notation.mark();
        let before = cell.text[..cell.at].trim_end_matches([' ', '\t']);
        let Some(before) = before.strip_suffix(mark) else {
            return Ok(());
        };
        let before = before.trim_end_matches([' ', '\t']);
        let before = before.strip_suffix("\"\"").unwrap_or(before);
        if !before.is_empty() && !before.ends_with([mark, '\n', '\r']) {
            return Ok(());
        }
        Err(
            Fault::in_input(before.len()..cell.at, "a cell of this row is empty")
                .label("no number")
                .help("every cell of a number grid needs a number"),
        )
    }

    fn table_cell(&self, cursor: &mut Cursor, cells: &mut Cells) -> Result<(), Fault> {
        let start = *cursor;
        let is_quoted = cursor.take('"');
        let Notation {
            places,
            has_semicolons,
            ..
        } = self.notation;
        let decimal = Decimal::parse(cursor.rest(), has_semicolons);
        let first = cursor.rest().chars().next();
        cursor.at += match &decimal {
            Some(decimal) => decimal.length,
            None => first.map_or(0, char::len_utf8),
        };
        cursor.skip_while(is_invisible);
        let is_closed = !is_quoted || cursor.take('"');
        let is_last = |next: char| self.notation.separates(next) || CLOSERS.contains(&next);
        if !is_closed || !cursor.rest().chars().next().is_none_or(is_last) {
            return Err(self.not_a_number(start));
        }
        let range = start.at..cursor.at;
        let Some(decimal) = decimal else {
            return match first.is_some_and(|letter| self.push_letter(letter, cells)) {
                true => Ok(()),
                false => Err(self.not_a_number(start)),
            };
        };
        if has_semicolons {
            refuse_grouping_point(&decimal, start.text, &range)?;
        } else {
            cursor.refuse_inner_comma(range.clone(), false)?;
        }
        if places.is_none() && !decimal.is_whole() {
            return Err(self.not_a_number(start));
        }
        let number = decimal
            .scaled(places.unwrap_or(0))
            .ok_or_else(|| too_large(range.clone()))?;
        if self.push_number(number, cells) {
            return Ok(());
        }
        Err(self.unknown_number(start, range, number))
    }

    /// Says whether a tile has this number.
    #[inline]
    pub fn push_number(&self, number: i64, cells: &mut Cells) -> bool {
        if self.notation.has_quoted_digits
            && (0..10).contains(&number)
            && let Some(tile) = self
                .letters
                .and_then(|model| quoted_digit_tile(model, number))
        {
            cells.push_foreign(self.alphabet, tile, number, None);
            return true;
        }
        self.push(number, cells)
    }

    /// Says whether a tile names this character. `other` does not, or it would take a row of labels.
    pub fn push_letter(&self, letter: char, cells: &mut Cells) -> bool {
        let Some(model) = self.letters else {
            return false;
        };
        let claim = |symbol| Some((symbol, model.characters.claimant(symbol)?));
        let Some((symbol, tile)) = with_other_cases(letter).find_map(claim) else {
            return false;
        };
        if let Some(number) = self.alphabet.first_symbol(tile) {
            return self.push(number, cells);
        }
        // On a board of numbers a cell's default value is its symbol, but a letter's is its place in its tile.
        let place = model.characters.value_of_symbol(symbol);
        match &model.tiles[tile].value {
            None => cells.push_foreign(self.alphabet, tile, symbol, Some(place)),
            Some(clause) if clause.mentions(&Op::DefaultValue) => {
                cells.push_foreign(self.alphabet, tile, place, None)
            }
            Some(_) => cells.push_foreign(self.alphabet, tile, symbol, None),
        }
        true
    }

    #[cold]
    fn not_a_number(&self, cell: Cursor) -> Fault {
        let mut end = cell;
        if end.take('"') {
            end.skip_while(|symbol| !matches!(symbol, '"' | '\n' | '\r'));
        }
        end.skip_while(|symbol| !self.notation.separates(symbol));
        let text = &cell.text[cell.at..end.at];
        let unquoted = text.trim_matches('"');
        let is_decimal =
            Decimal::parse(unquoted, true).is_some_and(|decimal| decimal.length == unquoted.len());
        let help = if self.notation.has_semicolons && text.contains(',') {
            "beside semicolons, a comma is a decimal mark; `grid of decimals 2` reads fractions"
                .into()
        } else if is_decimal && text.contains(',') {
            "this comma could mark decimals or thousands; write a point for decimals, and nothing for thousands".into()
        } else if is_decimal {
            "`grid of decimals 2` reads fractions, times 100".into()
        } else if unquoted.starts_with('[') {
            "an array is read by `grid of json`".into()
        } else if unquoted.starts_with(char::is_alphabetic) {
            format!(
                "if this is a header or a label, remove it; {}",
                self.known_symbols()
            )
        } else {
            SHAPE.into()
        };
        let wanted = if self.notation.places.is_some() {
            "a number"
        } else {
            "a whole number"
        };
        Fault::in_input(cell.at..end.at, format!("{} is not {wanted}", quoted(text)))
            .label(format!("expected {wanted}"))
            .help(help)
    }

    #[cold]
    fn unknown_number(&self, cell: Cursor, range: Range<usize>, number: i64) -> Fault {
        let fault = self.unknown(range.clone(), &number.to_string());
        let text = &cell.text[range];
        if let Some(places) = self.notation.places {
            return fault.help(format!(
                "this is {text} times 10 to the {places}; {}",
                self.known_symbols()
            ));
        }
        let is_known_digit =
            |byte: u8| byte.is_ascii_digit() && self.alphabet.narrow.has(byte - b'0');
        if cell.line_text().trim_end() == text
            && !cell.is_mid_line()
            && text.bytes().all(is_known_digit)
        {
            return fault.help(UNSPACED_DIGITS);
        }
        fault
    }
}

pub const UNSPACED_DIGITS: &str = r#"if each digit is a cell, separate them with spaces, or read them with `grid` and a tile such as `"0".."9"`"#;

/// Where a comma marks decimals, `1.000` is a thousand. Elsewhere it is 1.
fn refuse_grouping_point(decimal: &Decimal, text: &str, range: &Range<usize>) -> Result<(), Fault> {
    let written = text[range.clone()].trim_matches('"');
    let is_grouped = decimal.fraction.len() == 3
        && written
            .trim_start_matches(['-', '+'])
            .split_once('.')
            .is_some_and(|(first, rest)| {
                (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.len() == 3
            });
    if !is_grouped {
        return Ok(());
    }
    Err(Fault::in_input(
        range.clone(),
        format!(
            "the point in {} could mark decimals or thousands",
            quoted(written)
        ),
    )
    .label("a thousands separator?")
    .help("beside semicolons, write a comma for decimals, and nothing for thousands"))
}
