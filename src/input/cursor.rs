//! Words, numbers and lines of the input.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::error::{Fault, quoted};
use crate::lang::syntax::is_selector;

pub fn is_blank(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, '\u{200b}' | '\u{feff}')
}

/// Takes no room in a row: a selector, or a space of no width.
pub fn is_invisible(symbol: char) -> bool {
    is_selector(symbol) || matches!(symbol, '\u{200b}' | '\u{feff}')
}

pub const CLOSERS: [char; 3] = [']', ')', '}'];

pub const NOT_TEXT: &str = "save the file as UTF-8; UTF-16 needs a byte-order mark";

pub const FENCE: &str =
    "a code fence is ignored only round a whole file; remove it, or the text outside it";

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    fn next_byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    pub fn skip_blanks(&mut self) {
        if let [b' ' | b'\n', b'!'..=b'~', ..] | [b'!'..=b'~', ..] = self.text.as_bytes()[self.at..]
        {
            self.at += usize::from(self.text.as_bytes()[self.at] <= b' ');
            return;
        }
        self.skip_while(is_blank);
    }

    /// Blanks, with at most one comma among them.
    pub fn skip_separator(&mut self) {
        self.skip_trailing_commas();
        self.skip_blanks();
        if self.rest().starts_with(',') {
            self.at += 1;
            self.skip_blanks();
        }
    }

    /// The commas that spreadsheets leave after the last number of a line.
    #[inline]
    pub fn skip_trailing_commas(&mut self) {
        if self.rest().starts_with(',') && self.follows_digit() {
            let after = self.rest().trim_start_matches([',', ' ', '\t']);
            if after.is_empty() || after.starts_with(['\n', '\r']) {
                self.at = self.text.len() - after.len();
            }
        }
    }

    pub fn follows_digit(&self) -> bool {
        self.text.as_bytes()[..self.at]
            .last()
            .is_some_and(u8::is_ascii_digit)
    }

    /// Ends the text with the file that the cursor is in. `file_starts` are those of all but the first.
    #[inline]
    pub fn end_with_file(&mut self, file_starts: &[usize]) {
        if let Some(&end) = file_starts.get(file_starts.partition_point(|&start| start <= self.at))
        {
            self.text = &self.text[..end];
        }
    }

    pub fn only_blanks_remain(&self) -> bool {
        self.rest().chars().all(is_blank)
    }

    /// Whether something other than blanks stands before the cursor on its line.
    #[inline]
    pub fn is_mid_line(&self) -> bool {
        if self.text.as_bytes()[..self.at].last() == Some(&b'\n') {
            return false;
        }
        let before = self.text[..self.at].chars().rev();
        before
            .take_while(|symbol| !matches!(symbol, '\n' | '\r'))
            .any(|symbol| !is_blank(symbol))
    }

    /// Up to the next line break.
    pub fn line(&self) -> Range<usize> {
        let rest = self.rest().as_bytes();
        self.at..self.at + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    #[inline]
    pub fn line_is_blank(&self) -> bool {
        match self.next_byte() {
            None | Some(b'\n' | b'\r') => return true,
            Some(b'!'..=b'~') => return false,
            Some(_) => {}
        }
        self.rest()
            .chars()
            .take_while(|symbol| !matches!(symbol, '\n' | '\r'))
            .all(is_blank)
    }

    #[inline]
    pub fn next_line(&mut self) {
        if self.next_byte() == Some(b'\n') {
            self.at += 1;
            return;
        }
        self.at = self.line().end;
        // CR CR LF results from writing CRLF to a file in text mode on Windows.
        self.at += ["\r\r\n", "\r\n", "\n", "\r"]
            .iter()
            .find(|end| self.rest().starts_with(**end))
            .map_or(0, |end| end.len());
    }

    /// The same place, in a text that ends after at most so many more bytes.
    pub fn within(self, bytes: usize) -> Self {
        let mut end = self.text.len().min(self.at + bytes);
        while !self.text.is_char_boundary(end) {
            end -= 1;
        }
        Self {
            text: &self.text[..end],
            ..self
        }
    }

    /// The text up to the next line break.
    pub fn line_text(&self) -> &'a str {
        &self.text[self.line()]
    }

    /// Moves past the characters that pass the test.
    #[inline]
    pub fn skip_while(&mut self, test: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.rest().trim_start_matches(test).len();
    }

    /// Moves past `mark`, if it comes next.
    #[inline]
    pub fn take(&mut self, mark: char) -> bool {
        let is_next = self.rest().starts_with(mark);
        if is_next {
            self.at += mark.len_utf8();
        }
        is_next
    }

    /// Moves to the end of the line, if it holds nothing more than the empty cells of a spreadsheet.
    pub fn skip_empty_cells(&mut self) -> bool {
        let mut ahead = *self;
        loop {
            ahead.skip_while(|symbol| matches!(symbol, ',' | ';' | ' ' | '\t'));
            if !ahead.rest().starts_with("\"\"") {
                break;
            }
            ahead.at += 2;
        }
        let is_empty = ahead.line_is_blank();
        if is_empty {
            *self = ahead;
        }
        is_empty
    }

    /// Like `skip_blanks`, and past rows of empty cells too.
    #[inline]
    pub fn skip_empty_rows(&mut self) {
        self.skip_blanks();
        while matches!(self.next_byte(), Some(b',' | b';' | b'"')) && self.skip_empty_cells() {
            self.skip_blanks();
        }
    }

    /// Moves past the next `text`, in which a line break stands for one of the input's kind.
    pub fn skip_past(&mut self, text: &str) -> bool {
        let mut wanted = Cow::Borrowed(text);
        if text.contains('\n') {
            let mut next = *self;
            next.next_line();
            let line_break = &self.text[self.line().end..next.at];
            if !line_break.is_empty() {
                wanted = text.replace('\n', line_break).into();
            }
        }
        let found = memchr::memmem::find(self.rest().as_bytes(), wanted.as_bytes());
        if let Some(start) = found {
            self.at += start + wanted.len();
        }
        found.is_some()
    }

    /// Up to the next blank.
    pub fn word(&self) -> Range<usize> {
        self.at..self.at + self.rest().find(is_blank).unwrap_or(self.rest().len())
    }

    /// Takes the words of `literal`, in any spacing and letter case. It stops at the first that is missing.
    pub fn take_literal(&mut self, literal: &str) -> bool {
        let is_digit = |symbol: char| symbol.is_ascii_digit();
        for word in literal.split_whitespace() {
            self.skip_blanks();
            let Some((found, after)) = self.rest().split_at_checked(word.len()) else {
                return false;
            };
            let number_goes_on = word.ends_with(is_digit) && after.starts_with(is_digit);
            if !found.eq_ignore_ascii_case(word) || number_goes_on {
                return false;
            }
            self.at += word.len();
        }
        true
    }

    /// Takes the words of `terminator` if they all come next, each of them whole. In another letter case
    /// they could be a record, so then they must be the last thing in the input.
    pub fn take_terminator(&mut self, terminator: &str, takes_semicolons: bool) -> bool {
        let ends_word =
            |next: char| is_blank(next) || next == ',' || takes_semicolons && next == ';';
        let mut ahead = *self;
        let mut is_exact = true;
        for word in terminator.split_whitespace() {
            if word.starts_with(',') {
                ahead.skip_blanks();
            } else {
                if takes_semicolons {
                    ahead.take(';');
                }
                ahead.skip_separator();
            }
            let Some((found, rest)) = ahead.rest().split_at_checked(word.len()) else {
                return false;
            };
            let is_whole = word.ends_with(CLOSERS) || rest.chars().next().is_none_or(ends_word);
            if !found.eq_ignore_ascii_case(word) || !is_whole {
                return false;
            }
            is_exact &= found == word;
            ahead.at += word.len();
        }
        let is_found = is_exact || ahead.only_blanks_remain();
        if is_found {
            *self = ahead;
        }
        is_found
    }

    /// The error for finding something other than `wanted` here.
    pub fn unexpected(&self, wanted: &str) -> Fault {
        if self.only_blanks_remain() {
            return Fault::in_input(
                self.at..self.at,
                format!("the input ends where {wanted} should be"),
            )
            .label("ends here")
            .help("the file may have been cut off, or a count in it may be too high");
        }
        if let Some(fault) = self.fraction() {
            return fault;
        }
        let word = self.word();
        let fault = Fault::in_input(
            word.clone(),
            format!("expected {wanted}, but found {}", quoted(&self.text[word])),
        );
        let is_first = self.text[..self.at].chars().all(is_blank);
        let has_zero_byte = self.rest().chars().take(2).any(|symbol| symbol == '\0');
        let help = if has_zero_byte {
            NOT_TEXT
        } else if self.rest().starts_with(';') {
            "numbers are separated by spaces or commas"
        } else if self.rest().starts_with("```") {
            FENCE
        } else if is_first {
            "if this is a title line, remove it: the input must begin with what the rules read first"
        } else {
            "what comes before may have more rows or values than the rules read"
        };
        fault.label(format!("expected {wanted}")).help(help)
    }
}
