//! Compares an answer with the text while the answer is still being written.

use super::comparison::number;
use super::text::{Boundary, Text, is_blank};

/// How far a prefix of an answer has matched the text. Prefixes with equal cursors have the same
/// continuations, and a whole answer matches exactly if [`Text::fit`] accepts it.
#[derive(Clone, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct MatchCursor {
    pub offset: usize,
    /// Where the word under way begins.
    word: usize,
    /// That word's length, if it is a number to which a tolerance applies, and else 0.
    number_length: usize,
    /// Whether nothing of the line or word under way has been written.
    begins_unit: bool,
    spelling: Spelling,
}

/// How the answer writes the word under way. Under a tolerance, a number can match only once it is whole.
#[derive(Clone, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Spelling {
    AsInText,
    Number(Box<str>),
    UnknownNumber,
}

fn is_in_numbers(symbol: char) -> bool {
    symbol.is_ascii_digit() || "+-.eE".contains(symbol)
}

impl MatchCursor {
    pub fn at(boundary: Boundary, text: Text) -> Self {
        Self::before_word(boundary.offset, true, text)
    }

    fn before_word(offset: usize, begins_unit: bool, text: Text) -> Self {
        let word = text
            .comparison
            .tolerance
            .and_then(|_| text.all[offset..].split(char::is_whitespace).next());
        Self {
            offset,
            word: offset,
            number_length: word
                .filter(|word| number(word).is_some())
                .map_or(0, str::len),
            begins_unit,
            spelling: Spelling::AsInText,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.spelling == Spelling::AsInText
    }

    pub fn is_in_unknown_number(&self) -> bool {
        self.spelling == Spelling::UnknownNumber
    }

    pub fn begins_word(&self) -> bool {
        self.offset == self.word && self.is_exact()
    }

    /// The text's word under way, if it is a number to which a tolerance applies.
    pub fn number<'t>(&self, text: Text<'t>) -> Option<&'t str> {
        Some(&text.all[self.word..][..self.number_length]).filter(|word| !word.is_empty())
    }

    /// After digits that are not known, if a tolerance lets them differ from the text's.
    pub fn after_unknown_digits(&self) -> Option<Self> {
        (self.number_length > 0).then_some(Self {
            offset: self.word,
            begins_unit: false,
            spelling: Spelling::UnknownNumber,
            ..*self
        })
    }

    /// After more of the answer, if the text goes on with that.
    pub fn after(&self, written: &str, text: Text) -> Option<Self> {
        written.chars().try_fold(self.clone(), |cursor, symbol| {
            cursor.after_symbol(symbol, text)
        })
    }

    pub fn after_symbol(mut self, symbol: char, text: Text) -> Option<Self> {
        if symbol.is_whitespace() {
            return self.after_space(symbol, text);
        }
        self.begins_unit = false;
        let found = text.all[self.offset..].chars().next();
        let so_far = match (&self.spelling, found) {
            (Spelling::AsInText, Some(found)) if text.comparison.is_same(symbol, found) => {
                self.offset += found.len_utf8();
                return Some(self);
            }
            _ if !is_in_numbers(symbol) => return None,
            (Spelling::UnknownNumber, _) => return Some(self),
            (Spelling::Number(so_far), _) => so_far,
            (Spelling::AsInText, _) if self.number_length > 0 => &text.all[self.word..self.offset],
            (Spelling::AsInText, _) => return None,
        };
        self.spelling = Spelling::Number(format!("{so_far}{symbol}").into());
        Some(self)
    }

    fn after_space(self, space: char, text: Text) -> Option<Self> {
        let comparison = text.comparison;
        if self.begins_unit && (comparison.tokens || space != '\n' || self.offset == 0) {
            return Some(self);
        }
        let rest = &text.all[self.end_of_word(text)?..];
        let before = |rest: &str, begins_unit| {
            Some(Self::before_word(
                text.all.len() - rest.len(),
                begins_unit,
                text,
            ))
        };
        if comparison.tokens {
            return before(rest.trim_start(), true);
        }
        let trimmed = rest.trim_start_matches(is_blank);
        match (trimmed.chars().next(), space) {
            (None, _) => before(trimmed, space == '\n'),
            (Some('\n'), '\n') => before(trimmed[1..].trim_start_matches(is_blank), true),
            (Some('\n'), _) => before(trimmed, false),
            (Some(_), '\n') => None,
            (Some(_), _) => {
                let is_same = |found| found == space || comparison.is_lenient() && is_blank(found);
                before(rest.strip_prefix(is_same)?, false)
            }
        }
    }

    /// Where the text's word ends, if the answer's may end here.
    fn end_of_word(&self, text: Text) -> Option<usize> {
        let next = text.all[self.offset..].chars().next();
        if self.begins_word() || self.is_exact() && next.is_none_or(char::is_whitespace) {
            return Some(self.offset);
        }
        let found = self.number(text)?;
        let written = match &self.spelling {
            Spelling::AsInText => &text.all[self.word..self.offset],
            Spelling::Number(written) => written,
            Spelling::UnknownNumber => found,
        };
        let is_accepted = text.comparison.accepts_word(written, found);
        is_accepted.then_some(self.word + found.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Comparison;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20_000))]
        #[test]
        fn a_cursor_takes_what_fits(
            answer in "[aA1.9 \t\n]{0,4}",
            text in "[aA1.9 \t\n]{0,5}",
            (tokens, ignore_case, is_tolerant) in any::<(bool, bool, bool)>(),
        ) {
            let comparison = Comparison::new()
                .tokens(tokens)
                .ignore_case(ignore_case)
                .tolerance(is_tolerant.then_some(0.9));
            let text = Text::new(&text, &comparison);
            let first = Boundary::default();
            let cursor = MatchCursor::at(first, text).after(&format!("{answer}\n"), text);
            prop_assert_eq!(
                cursor.map(|cursor| cursor.offset),
                text.fit(first, &answer).map(|end| end.offset)
            );
        }
    }
}
