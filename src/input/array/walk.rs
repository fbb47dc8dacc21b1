//! The rows and cells of an array literal, one at a time.

use std::borrow::Cow;
use std::ops::Range;

use super::SHAPE;
use crate::base::error::{Fault, quoted};
use crate::input::cursor::{Cursor, is_blank, is_invisible};
use crate::input::number::{Decimal, too_large};
use crate::input::style::skip_comment;

/// In bytes, for one inside a row. Each `#` of a long row must not look to the end of it.
const LONGEST_COMMENT: usize = 200;

pub enum ArrayToken<'a> {
    Number(i64),
    /// A cell that is in quotes, or is one bare character.
    Symbol(Cow<'a, str>),
    /// The end of a row of cells.
    RowEnd,
    /// A whole row in quotes.
    Row(Cow<'a, str>),
}

#[derive(Clone, Copy)]
pub struct Walker<'a> {
    pub cursor: Cursor<'a>,
    array_closer: char,
    /// The open row: where it began, and what closes it.
    row: Option<(usize, char)>,
    /// Whether the innermost bracket holds an item yet, so that a comma may come.
    follows_item: bool,
}

pub fn closer_of(opener: char) -> Option<char> {
    match opener {
        '[' => Some(']'),
        '{' => Some('}'),
        '(' => Some(')'),
        _ => None,
    }
}

/// Word processors and chat programs curl quotes.
fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

/// Reads a text in quotes, if one begins here.
pub fn quoted_text<'a>(cursor: &mut Cursor<'a>) -> Result<Option<Cow<'a, str>>, Fault> {
    let mut symbols = cursor.rest().char_indices();
    let Some((opening, closing)) = symbols
        .next()
        .and_then(|(_, first)| Some((first, closing_quote(first)?)))
    else {
        return Ok(None);
    };
    while let Some((end, symbol)) = symbols.next() {
        match symbol {
            '\n' | '\r' => break,
            '\\' => drop(symbols.next()),
            _ if symbol == closing => {
                let start = cursor.at;
                let body = &cursor.rest()[opening.len_utf8()..end];
                cursor.at += end + closing.len_utf8();
                return match unescaped(body) {
                    Some(text) => Ok(Some(text)),
                    None => Err(Fault::in_input(
                        start..cursor.at,
                        "this text has an escape that is not known",
                    )
                    .label("after a `\\`")
                    .help(r"the escapes are those of JSON, and `\'`")),
                };
            }
            _ => {}
        }
    }
    Err(Fault::in_input(cursor.line(), "this quote is never closed")
        .label("ends with its line")
        .help(r"a backslash in quotes is written `\\`"))
}

fn unescaped(body: &str) -> Option<Cow<'_, str>> {
    if !body.contains('\\') {
        return Some(body.into());
    }
    let mut json = String::from('"');
    let mut symbols = body.chars();
    while let Some(symbol) = symbols.next() {
        match symbol {
            '\\' => match symbols.next()? {
                '\'' => json.push('\''),
                escaped => json.extend(['\\', escaped]),
            },
            '"' => json.push_str("\\\""),
            _ => json.push(symbol),
        }
    }
    json.push('"');
    serde_json::from_str::<String>(&json).ok().map(Cow::Owned)
}

/// Moves past blanks and comments. In a row that `row_closer` closes on the same line, `#` is a cell.
#[inline]
pub fn skip_space(cursor: &mut Cursor, row_closer: Option<char>) {
    loop {
        cursor.skip_blanks();
        let rest = cursor.rest();
        let is_cell = |closer: char| {
            let near = cursor.within(LONGEST_COMMENT);
            let line = near.line_text();
            rest.starts_with("#,") || line.contains(closer) || line.len() == near.rest().len()
        };
        if rest.starts_with('#') && row_closer.is_some_and(is_cell) || !skip_comment(cursor) {
            return;
        }
    }
}

impl<'a> Walker<'a> {
    /// The cursor must stand just after the array's opening bracket.
    pub fn new(cursor: Cursor<'a>, array_closer: char) -> Self {
        Self {
            cursor,
            array_closer,
            row: None,
            follows_item: false,
        }
    }

    /// The next piece and its place, or `None` once the array is closed.
    #[inline]
    pub fn next(&mut self) -> Result<Option<(ArrayToken<'a>, Range<usize>)>, Fault> {
        loop {
            let row_closer = self.row.map(|(_, closer)| closer);
            skip_space(&mut self.cursor, row_closer);
            if self.follows_item && self.cursor.take(',') {
                skip_space(&mut self.cursor, row_closer);
            }
            self.follows_item = true;
            let start = self.cursor.at;
            if let Some((row_start, closer)) = self.row {
                if self.cursor.take(closer) {
                    self.row = None;
                    return Ok(Some((ArrayToken::RowEnd, row_start..self.cursor.at)));
                }
                let cell = self.cell(closer)?;
                return Ok(Some((cell, start..self.cursor.at)));
            }
            if self.cursor.take(self.array_closer) {
                return Ok(None);
            } else if let Some(text) = quoted_text(&mut self.cursor)? {
                return Ok(Some((ArrayToken::Row(text), start..self.cursor.at)));
            }
            let Some(closer) = self.cursor.rest().chars().next().and_then(closer_of) else {
                return Err(self.unexpected(&format!("a row or `{}`", self.array_closer)));
            };
            self.cursor.at += 1;
            self.row = Some((start, closer));
            self.follows_item = false;
        }
    }

    #[inline]
    fn cell(&mut self, closer: char) -> Result<ArrayToken<'a>, Fault> {
        let rest = self.cursor.rest();
        let ends_cell = |next: char| next == ',' || next == closer || is_blank(next);
        if let Some(decimal) = Decimal::parse(rest, false)
            && rest[decimal.length..].starts_with(ends_cell)
        {
            let range = self.cursor.at..self.cursor.at + decimal.length;
            if !decimal.is_whole() {
                let message = format!("{} is not a whole number", quoted(&rest[..decimal.length]));
                return Err(Fault::in_input(range, message)
                    .label("expected a whole number")
                    .help(SHAPE));
            }
            self.cursor.at = range.end;
            return decimal
                .scaled(0)
                .map(ArrayToken::Number)
                .ok_or_else(|| too_large(range));
        }
        if let Some(text) = quoted_text(&mut self.cursor)? {
            return Ok(ArrayToken::Symbol(text));
        }
        let word = &rest[..rest.find(ends_cell).unwrap_or(0)];
        let is_bare_symbol = word.chars().filter(|&symbol| !is_invisible(symbol)).count() == 1
            && !word.starts_with(['[', ']', '{', '}', '(', ')']);
        let piece = match word {
            "true" | "True" => ArrayToken::Number(1),
            "false" | "False" => ArrayToken::Number(0),
            _ if is_bare_symbol => ArrayToken::Symbol(word.into()),
            _ => return Err(self.unexpected(&format!("a cell or `{closer}`"))),
        };
        self.cursor.at += word.len();
        Ok(piece)
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Fault {
        let fault = self.cursor.unexpected(wanted);
        if self.cursor.rest().starts_with("...") {
            fault.help(
                "numpy leaves out the middle of a large array; print `array.tolist()` instead",
            )
        } else if self.cursor.only_blanks_remain() {
            fault
        } else {
            fault.help(SHAPE)
        }
    }
}
