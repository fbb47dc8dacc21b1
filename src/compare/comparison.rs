//! How closely a text must match.

use super::Difference;
use super::text::Text;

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
    pub(super) tolerance: Option<f64>,
    pub(super) any_route: bool,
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
        Self {
            tolerance: tolerance.into(),
            ..self
        }
    }

    /// Where an answer shows its route, takes that of any legal route to a goal, not only of a cheapest one.
    pub fn any_route(self, any_route: bool) -> Self {
        Self { any_route, ..self }
    }

    /// Where `text` is not `expected`. This knows no rules, and so neither cases nor other routes.
    pub fn differences(&self, expected: &str, text: &str) -> Vec<Difference> {
        let mut text = Text::new(text, self);
        let expected = expected.trim_end();
        let mut differences = text.differences(expected);
        text.advance(text.units_of(expected).count());
        differences.extend(text.leftovers());
        differences
    }

    /// Whether a line or a word of the text may stand for this one of an answer.
    pub(super) fn accepts(&self, expected: &str, found: &str) -> bool {
        if expected == found {
            return true;
        }
        if !self.ignore_case && self.tolerance.is_none() {
            return false;
        }
        let mut found = found.split(char::is_whitespace);
        let mut expected = expected.split(char::is_whitespace);
        let words_agree =
            expected.all(|word| found.next().is_some_and(|own| self.accepts_word(word, own)));
        words_agree && found.next().is_none()
    }

    fn accepts_word(&self, expected: &str, found: &str) -> bool {
        if expected == found || self.ignore_case && self.folded(expected) == self.folded(found) {
            return true;
        }
        let (Some(tolerance), Some(right), Some(own)) =
            (self.tolerance, number(expected), number(found))
        else {
            return false;
        };
        // Large whole numbers that differ may be the same float.
        let error = match (expected.parse::<i128>(), found.parse::<i128>()) {
            (Ok(right), Ok(own)) => right.abs_diff(own) as f64,
            _ => (right - own).abs(),
        };
        error <= tolerance * right.abs().max(1.0) * (1.0 + ROUNDING)
    }

    /// In one letter case, if case is ignored.
    pub(super) fn folded(&self, text: &str) -> String {
        if self.ignore_case {
            text.chars().flat_map(char::to_lowercase).collect()
        } else {
            text.into()
        }
    }

    /// Folded, and without white space, since some of that is not compared.
    pub(super) fn squeezed(&self, text: &str) -> String {
        self.folded(text).split_whitespace().collect()
    }
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}
