//! How closely a text must match.

use super::Difference;
use super::text::{Boundary, Text};

/// Covers the rounding of an error that is exactly the tolerance, as of `1.1` against `1` within `0.1`.
const ROUNDING: f64 = 1e-9;

/// How closely an output must match the answers.
///
/// ```
/// use gridrule::Comparison;
///
/// assert_eq!(Comparison::new().differences("YES\n0.5", "Yes 0.50001")[0].line, 1);
/// let lenient = Comparison::new().tokens(true).ignore_case(true).tolerance(1e-4);
/// assert!(lenient.differences("YES\n0.5", "Yes 0.50001").is_empty());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub(super) tokens: bool,
    pub(super) ignore_case: bool,
    pub(super) tolerance: Option<Tolerance>,
    pub(super) any_route: bool,
}

/// A number is accepted if either error is small enough.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance {
    absolute: f64,
    relative: f64,
}

impl Comparison {
    /// Line by line and exactly, but for white space at the ends of lines and of the text.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compares words, however they are spaced and broken into lines.
    pub fn tokens(self, tokens: bool) -> Self {
        Self { tokens, ..self }
    }

    /// Takes any letter case.
    pub fn ignore_case(self, ignore_case: bool) -> Self {
        Self {
            ignore_case,
            ..self
        }
    }

    /// Takes a word that is a number if its absolute or its relative error is at most this.
    pub fn tolerance(self, tolerance: impl Into<Option<f64>>) -> Self {
        let tolerance = tolerance.into();
        self.tolerances(tolerance, tolerance)
    }

    /// Like [`tolerance`](Self::tolerance), with a bound of its own for each kind of error.
    pub fn tolerances(self, absolute: Option<f64>, relative: Option<f64>) -> Self {
        let tolerance = absolute.or(relative).map(|_| Tolerance {
            absolute: absolute.unwrap_or(0.0),
            relative: relative.unwrap_or(0.0),
        });
        Self { tolerance, ..self }
    }

    /// Where an answer shows its route, takes that of any legal route to a goal, not only of a cheapest one.
    pub fn any_route(self, any_route: bool) -> Self {
        Self { any_route, ..self }
    }

    /// Where `text` is not `expected`, up to [`Difference::MOST`] times. This knows no rules, and so
    /// neither cases nor other routes.
    pub fn differences(&self, expected: &str, text: &str) -> Vec<Difference> {
        let text = Text::new(text, self);
        let mut differences = Vec::new();
        let end = text.differences(Boundary::default(), expected.trim_end(), &mut differences);
        text.leftovers(end, &mut differences);
        differences
    }

    pub(super) fn ends_unit(&self, symbol: char) -> bool {
        symbol == '\n' || self.tokens && symbol.is_whitespace()
    }

    /// Whether words that differ can match. Lines are then compared word by word.
    pub(super) fn is_lenient(&self) -> bool {
        self.ignore_case || self.tolerance.is_some()
    }

    pub(super) fn is_same(&self, expected: char, found: char) -> bool {
        expected == found || self.ignore_case && expected.to_lowercase().eq(found.to_lowercase())
    }

    /// Whether a line or a word of the text may stand for this one of an answer.
    pub(super) fn accepts(&self, expected: &str, found: &str) -> bool {
        if expected == found {
            return true;
        }
        if !self.is_lenient() {
            return false;
        }
        let mut found = found.split(char::is_whitespace);
        let mut expected = expected.split(char::is_whitespace);
        let words_agree = expected.all(|word| {
            found
                .next()
                .is_some_and(|next| self.accepts_word(word, next))
        });
        words_agree && found.next().is_none()
    }

    pub(super) fn accepts_word(&self, expected: &str, found: &str) -> bool {
        let mut symbols = found.chars();
        let is_next = |symbol| {
            symbols
                .next()
                .is_some_and(|next| self.is_same(symbol, next))
        };
        if expected.chars().all(is_next) && symbols.next().is_none() {
            return true;
        }
        let Some(tolerance) = self.tolerance else {
            return false;
        };
        let (Some(right), Some(given)) = (number(expected), number(found)) else {
            return false;
        };
        // Large whole numbers that differ may be the same float.
        let error = match (expected.parse::<i128>(), found.parse::<i128>()) {
            (Ok(right), Ok(given)) => right.abs_diff(given) as f64,
            _ => (right - given).abs(),
        };
        error <= (tolerance.relative * right.abs()).max(tolerance.absolute) * (1.0 + ROUNDING)
    }

    /// A bound on the numbers for which `found` is accepted, if there is one.
    pub(super) fn most_accepted(&self, found: f64) -> Option<i64> {
        let [absolute, relative] = self
            .tolerance
            .map_or([0.0; 2], |bounds| [bounds.absolute, bounds.relative])
            .map(|bound| bound * (1.0 + ROUNDING));
        let most = (found.abs() + absolute) / (1.0 - relative) * (1.0 + ROUNDING);
        (relative < 1.0).then_some(most as i64)
    }
}

pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}
