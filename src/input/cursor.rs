//! Words, numbers and lines of the input.

use std::ops::Range;

use crate::error::{Fault, quoted};

pub fn is_blank(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, '\u{200b}' | '\u{feff}')
}

pub const NOT_TEXT: &str = "save the file as UTF-8; UTF-16 needs a byte-order mark";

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
    pub fn skip_blanks(&mut self) {
        if let [b' ' | b'\n', b'!'..=b'~', ..] | [b'!'..=b'~', ..] = self.text.as_bytes()[self.at..]
        {
            self.at += usize::from(self.text.as_bytes()[self.at] <= b' ');
            return;
        }
        self.at = self.text.len() - self.rest().trim_start_matches(is_blank).len();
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

    pub fn only_blanks_remain(&self) -> bool {
        self.rest().chars().all(is_blank)
    }

    /// Whether something other than blanks stands before the cursor on its line.
    pub fn is_mid_line(&self) -> bool {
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

    pub fn line_is_blank(&self) -> bool {
        self.rest()
            .chars()
            .take_while(|symbol| !matches!(symbol, '\n' | '\r'))
            .all(is_blank)
    }

    pub fn next_line(&mut self) {
        self.at = self.line().end;
        // The first comes of writing CRLF to a file that adds its own CR.
        self.at += ["\r\r\n", "\r\n", "\n", "\r"]
            .iter()
            .find(|end| self.rest().starts_with(**end))
            .map_or(0, |end| end.len());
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
        let length = sign
            + bytes[sign..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count();
        if length == sign {
            return Ok(None);
        }
        let range = self.at..self.at + length;
        let Some(number) = self.text[range.clone()]
            .parse()
            .ok()
            .filter(|&number| number != i64::MIN)
        else {
            let fault =
                Fault::in_input(range, "this number does not fit in 64 bits").label("too large");
            return Err(fault
                .help("if it is several numbers, or a row of digits, separate them with spaces"));
        };
        if bytes.get(length) == Some(&b',') {
            self.refuse_thousands(range.clone())?;
        }
        self.at = range.end;
        Ok(Some(number))
    }

    /// Refuses `1,000` where the comma is plainly not what separates the numbers of its line.
    fn refuse_thousands(&self, number: Range<usize>) -> Result<(), Fault> {
        let (before, digits) = (
            &self.text[..number.start],
            self.text[number.clone()].trim_start_matches(['-', '+']),
        );
        if before.ends_with(',') || digits.len() > 3 || digits.starts_with('0') {
            return Ok(());
        }
        let is_digit = |symbol: char| symbol.is_ascii_digit();
        let rest = &self.text[number.end..];
        let after = rest.trim_start_matches(|symbol| is_digit(symbol) || symbol == ',');
        let joined = &rest[..rest.len() - after.len()];
        let groups = || joined.split(',').skip(1);
        let is_spaced = before.trim_end_matches([' ', '\t']).ends_with(is_digit)
            || after.trim_start_matches([' ', '\t']).starts_with(is_digit);
        let is_grouped = !joined.is_empty() && groups().all(|group| group.len() == 3);
        if !is_grouped || !is_spaced && !groups().any(|group| group.starts_with('0')) {
            return Ok(());
        }
        let whole = number.start..number.end + joined.len();
        Err(Fault::in_input(
            whole.clone(),
            format!(
                "{} could be one number or several",
                quoted(&self.text[whole])
            ),
        )
        .label("a thousands separator?")
        .help("write one number without commas, and several with a space after each comma"))
    }

    /// The error for a number that ends here but is written as if it went on, as in `2.5`, `1e3` or `3-4`.
    pub fn fraction(&self) -> Option<Fault> {
        let goes_on = matches!(
            self.rest().as_bytes(),
            [
                b'.' | b'e' | b'E' | b'_' | b'\'' | b'-' | b'+',
                b'0'..=b'9',
                ..
            ]
        );
        (goes_on && self.follows_digit()).then(|| {
            let start = self.text[..self.at].trim_end_matches(|symbol: char| symbol.is_ascii_digit()).len();
            let whole = start..self.word().end;
            Fault::in_input(whole.clone(), format!("{} is not a whole number", quoted(&self.text[whole])))
                .label("expected digits only")
                .help("numbers are integers, with spaces or commas between them; `name: word` reads anything else")
        })
    }

    /// Takes the words of `literal`, in any spacing and letter case.
    pub fn take_literal(&mut self, literal: &str) -> bool {
        literal.split_whitespace().all(|word| {
            self.skip_blanks();
            let is_digit = |symbol: char| symbol.is_ascii_digit();
            let matches = self
                .rest()
                .split_at_checked(word.len())
                .is_some_and(|(found, after)| {
                    found.eq_ignore_ascii_case(word)
                        && !(word.ends_with(is_digit) && after.starts_with(is_digit))
                });
            self.at += if matches { word.len() } else { 0 };
            matches
        })
    }

    /// Takes the words of `terminator` if they all come next, each of them whole. In another letter case
    /// they could be a record, so then they must be the last thing in the input.
    pub fn take_terminator(&mut self, terminator: &str) -> bool {
        let (mut ahead, mut is_exact) = (*self, true);
        let matches = terminator.split_whitespace().all(|word| {
            if word.starts_with(',') {
                ahead.skip_blanks()
            } else {
                ahead.skip_separator()
            }
            let Some((found, rest)) = ahead.rest().split_at_checked(word.len()) else {
                return false;
            };
            is_exact &= found == word;
            ahead.at += word.len();
            found.eq_ignore_ascii_case(word)
                && rest
                    .chars()
                    .next()
                    .is_none_or(|next| is_blank(next) || next == ',')
        });
        let found = matches && (is_exact || ahead.only_blanks_remain());
        if found {
            *self = ahead;
        }
        found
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
        fault.label(format!("expected {wanted}")).help(match is_first {
            _ if has_zero_byte => NOT_TEXT,
            _ if self.rest().starts_with(';') => "numbers are separated by spaces or commas",
            true => "if this is a title line, remove it: the input must begin with what the rules read first",
            false => "what comes before may have more rows or values than the rules read",
        })
    }
}
