//! Words, numbers and lines of the input.

use std::ops::Range;

use crate::error::{Fault, quoted};

pub fn is_blank(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, '\u{200b}' | '\u{feff}')
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn skip_blanks(&mut self) {
        self.at = self.text.len() - self.rest().trim_start_matches(is_blank).len();
    }

    /// Blanks, with at most one comma among them.
    pub fn skip_separator(&mut self) {
        self.skip_blanks();
        if self.rest().starts_with(',') {
            self.at += 1;
            self.skip_blanks();
        }
    }

    pub fn only_blanks_remain(&self) -> bool {
        self.rest().chars().all(is_blank)
    }

    /// Whether something other than blanks stands before the cursor on its line.
    pub fn is_mid_line(&self) -> bool {
        let before = self.text[..self.at].chars().rev();
        before.take_while(|symbol| !matches!(symbol, '\n' | '\r')).any(|symbol| !is_blank(symbol))
    }

    /// Up to the next line break.
    pub fn line(&self) -> Range<usize> {
        let rest = self.rest().as_bytes();
        self.at..self.at + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    pub fn line_is_blank(&self) -> bool {
        self.rest().chars().take_while(|symbol| !matches!(symbol, '\n' | '\r')).all(is_blank)
    }

    pub fn next_line(&mut self) {
        self.at = self.line().end;
        self.at += ["\r\n", "\n", "\r"].iter().find(|end| self.rest().starts_with(**end)).map_or(0, |end| end.len());
    }

    /// Up to the next blank.
    pub fn word(&self) -> Range<usize> {
        self.at..self.at + self.rest().find(is_blank).unwrap_or(self.rest().len())
    }

    /// Reads an integer that begins right here.
    #[inline]
    pub fn integer(&mut self) -> Result<Option<i64>, Fault> {
        let bytes = self.rest().as_bytes();
        let sign = usize::from(matches!(bytes.first(), Some(b'-' | b'+')));
        let length = sign + bytes[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if length == sign {
            return Ok(None);
        }
        let range = self.at..self.at + length;
        let Some(number) = self.text[range.clone()].parse().ok().filter(|&number| number != i64::MIN) else {
            return Err(Fault::in_input(range, "this number does not fit in 64 bits").label("too large"));
        };
        self.at = range.end;
        Ok(Some(number))
    }

    /// Takes the words of `literal`, in any spacing and letter case.
    pub fn take_literal(&mut self, literal: &str) -> bool {
        literal.split_whitespace().all(|word| {
            self.skip_blanks();
            let matches = self.rest().get(..word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word));
            self.at += if matches { word.len() } else { 0 };
            matches
        })
    }

    /// Takes the words of `terminator` if they all come next, each of them whole.
    pub fn take_terminator(&mut self, terminator: &str) -> bool {
        let mut ahead = *self;
        let found = terminator.split_whitespace().all(|word| {
            ahead.skip_blanks();
            let Some(rest) = ahead.rest().strip_prefix(word) else { return false };
            ahead.at += word.len() + usize::from(rest.starts_with(','));
            rest.chars().next().is_none_or(|next| is_blank(next) || next == ',')
        });
        if found {
            *self = ahead;
        }
        found
    }

    /// The error for finding something other than `wanted` here.
    pub fn unexpected(&self, wanted: &str) -> Fault {
        if self.only_blanks_remain() {
            return Fault::in_input(self.at..self.at, format!("the input ends where {wanted} should be"))
                .label("ends here")
                .help("the file may have been cut off, or a count in it may be too high");
        }
        let word = self.word();
        let fault = Fault::in_input(word.clone(), format!("expected {wanted}, but found {}", quoted(&self.text[word])));
        let is_first = self.text[..self.at].chars().all(is_blank);
        fault.label(format!("expected {wanted}")).help(match is_first {
            true => "if this is a title line, remove it: the input must begin with what the rules read first",
            false => "what comes before may have more rows or values than the rules read",
        })
    }
}
