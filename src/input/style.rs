//! What may stand between the values of an input, besides blanks. It follows from the steps.
//!
//! A step tries the exact text first, so what the rules spell out with `read "..."` is never skipped.

use std::ops::Range;

use super::cursor::{Cursor, is_blank};
use super::text::Fences;
use crate::lang::model::{Count, Format, InputStep, Model, Token};

/// In bytes. Each word of a long line is tried as the start of a label, which must not take long.
pub const LONGEST_LABEL: usize = 200;
const BRACKETS: [char; 6] = ['[', ']', '(', ')', '{', '}'];

#[derive(Clone, Copy)]
pub struct Style {
    /// The input is written as a program or a problem page writes its arguments.
    pub is_source_code: bool,
    /// Its one grid is an array, so a line that begins with `#` is no row.
    has_comments: bool,
    /// The input may have been saved by a spreadsheet.
    pub is_table: bool,
    /// The ASCII characters of the rules' own texts and terminators, one bit each.
    spelled: u128,
}

impl Style {
    pub fn of(model: &Model) -> Self {
        let mut texts = Vec::new();
        let mut formats = Vec::new();
        for step in model.input.steps() {
            match step {
                InputStep::Literal(text) | InputStep::SkipUntil(text) => texts.push(text),
                InputStep::Grid { format, .. } | InputStep::Layer { format, .. } => {
                    formats.push(*format)
                }
                _ => {}
            }
        }
        for count in model.input.counts() {
            if let Count::Until(terminator) = count {
                texts.push(terminator);
            }
        }
        let bytes = texts.iter().flat_map(|text| text.bytes());
        let has_brackets = texts.iter().any(|text| text.contains(BRACKETS));
        Self {
            is_source_code: has_brackets || formats.contains(&Format::Json),
            has_comments: formats == [Format::Json],
            is_table: formats.iter().any(|format| format.is_numeric()),
            spelled: bytes
                .filter(u8::is_ascii)
                .fold(0, |all, byte| all | 1 << byte),
        }
    }

    pub fn spells(&self, mark: char) -> bool {
        mark.is_ascii() && self.spelled >> u32::from(mark) & 1 == 1
    }

    pub fn takes_semicolons(&self) -> bool {
        self.is_table && !self.spells(';')
    }

    pub fn fences(&self, model: &Model) -> Fences {
        let is_free = |mark: char| {
            !self.spells(mark) && model.characters.claimant(u32::from(mark).into()).is_none()
        };
        Fences {
            backticks: is_free('`'),
            // Rows of `~` are often water, which a tile of `other` symbols may stand for.
            tildes: is_free('~') && model.characters.other.is_none(),
        }
    }

    /// Moves past blanks, a spreadsheet's empty cells, and the punctuation and comments of source code.
    pub fn skip_filler(&self, cursor: &mut Cursor) {
        if self.is_table {
            cursor.skip_empty_rows();
        }
        cursor.skip_blanks();
        if !self.is_source_code {
            return;
        }
        let is_filler = |symbol: char| {
            is_blank(symbol)
                || matches!(symbol, ',' | ';')
                || (BRACKETS.contains(&symbol) || symbol == '`') && !self.spells(symbol)
        };
        cursor.skip_while(is_filler);
        while self.has_comments && skip_comment(cursor) {
            cursor.skip_while(is_filler);
        }
    }

    /// Whether the first of these steps to read anything could take filler for its own text.
    pub fn may_read_filler(steps: &[InputStep]) -> bool {
        match steps.iter().find(|step| step.reads_text()) {
            Some(
                InputStep::Read(_, Token::Integer | Token::Decimal(_) | Token::Letters)
                | InputStep::ReadWithin(..),
            ) => false,
            Some(InputStep::Grid { format, .. } | InputStep::Layer { format, .. }) => {
                !format.is_numeric() && *format != Format::Json
            }
            // Brackets that a literal spells out are never filler, so they are not listed.
            Some(InputStep::Literal(text)) => {
                text.trim_start().starts_with([',', ';', '"', '#', '/'])
            }
            Some(InputStep::Repeat { body, .. } | InputStep::For { body, .. }) => {
                Self::may_read_filler(body)
            }
            _ => true,
        }
    }

    pub fn is_at_end(&self, mut cursor: Cursor) -> bool {
        self.skip_filler(&mut cursor);
        cursor.rest().is_empty()
    }

    /// Moves past filler and labels such as `Input:` and `int k =`. Gives the value's own name, if it has one.
    pub fn skip_to_value(&self, cursor: &mut Cursor) -> Option<Range<usize>> {
        self.skip_filler(cursor);
        let mut name = None;
        while self.is_source_code
            && let Some(last_word) = take_label(cursor)
        {
            name = Some(last_word);
            self.skip_filler(cursor);
        }
        name
    }
}

/// Moves past a comment of Python, JavaScript or C, if one begins here.
pub fn skip_comment(cursor: &mut Cursor) -> bool {
    let rest = cursor.rest();
    if rest.starts_with('#') || rest.starts_with("//") {
        cursor.at = cursor.line().end;
        return true;
    }
    rest.starts_with("/*") && cursor.skip_past("*/")
}

/// Moves past words, perhaps in quotes, that end in `=` or `:`. Gives the last of them.
fn take_label(cursor: &mut Cursor) -> Option<Range<usize>> {
    let is_in_word = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
    let is_space = |symbol: char| is_blank(symbol) && !matches!(symbol, '\n' | '\r');
    let mut ahead = cursor.within(LONGEST_LABEL);
    let quote = ['"', '\''].into_iter().find(|&quote| ahead.take(quote));
    if !ahead
        .rest()
        .starts_with(|first: char| first.is_alphabetic() || first == '_')
    {
        return None;
    }
    ahead.skip_while(|symbol| is_in_word(symbol) || is_space(symbol));
    let words = ahead.text[..ahead.at].trim_end_matches(is_space);
    let last_word = words.trim_end_matches(is_in_word).len()..words.len();
    if quote.is_some_and(|quote| !ahead.take(quote)) {
        return None;
    }
    ahead.skip_while(is_space);
    let has_colon = ahead.take(':') || ahead.take('：');
    if !ahead.take('=') && !has_colon {
        return None;
    }
    cursor.at = ahead.at;
    Some(last_word)
}
