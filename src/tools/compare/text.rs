//! The text that is judged, as the units that are compared: its lines, or its words.

use super::{Comparison, Difference};

#[derive(Clone, Copy)]
pub struct Text<'t> {
    pub comparison: &'t Comparison,
    /// Without the white space at its ends.
    pub all: &'t str,
}

/// Where a unit begins. The default is the first one.
#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Boundary {
    pub offset: usize,
    /// From 0. It goes on counting past the end of the text.
    line: usize,
}

/// White space within a line.
pub fn is_blank(symbol: char) -> bool {
    symbol.is_whitespace() && symbol != '\n'
}

impl<'t> Text<'t> {
    pub fn new(text: &'t str, comparison: &'t Comparison) -> Self {
        Self {
            comparison,
            all: text.trim(),
        }
    }

    /// The units of an answer that stands at `from`. Empty lines at the very start are not compared.
    fn units_of(self, from: Boundary, answer: &str) -> impl Iterator<Item = &str> {
        answer
            .split(move |symbol| self.comparison.ends_unit(symbol))
            .map(str::trim)
            .filter(move |unit| !self.comparison.tokens || !unit.is_empty())
            .skip_while(move |unit| from.offset == 0 && unit.is_empty())
    }

    /// The unit at a boundary, unless the text has ended, and the boundary after it.
    fn unit(self, at: Boundary) -> (Option<&'t str>, Boundary) {
        let rest = &self.all[at.offset..];
        let length = rest.find(|symbol| self.comparison.ends_unit(symbol));
        let (unit, gap) = rest.split_at(length.unwrap_or(rest.len()));
        let (after, lines) = if self.comparison.tokens {
            let after = gap.trim_start();
            (after, gap[..gap.len() - after.len()].matches('\n').count())
        } else {
            (gap.get(1..).unwrap_or("").trim_start_matches(is_blank), 1)
        };
        let next = Boundary {
            offset: self.all.len() - after.len(),
            line: at.line + lines,
        };
        ((!rest.is_empty()).then(|| unit.trim_end()), next)
    }

    /// Where the answer ends, if it stands at `from`.
    pub fn fit(self, from: Boundary, answer: &str) -> Option<Boundary> {
        self.units_of(from, answer).try_fold(from, |at, expected| {
            let (found, next) = self.unit(at);
            let is_same = self.comparison.accepts(expected, found.unwrap_or(""));
            is_same.then_some(next)
        })
    }

    /// Adds the units from `from` on that are not those of the answer, and gives the boundary after them.
    pub fn differences(self, from: Boundary, answer: &str, all: &mut Vec<Difference>) -> Boundary {
        self.units_of(from, answer).fold(from, |at, expected| {
            let (found, next) = self.unit(at);
            if !self.comparison.accepts(expected, found.unwrap_or("")) {
                add(all, at, Some(expected), found);
            }
            next
        })
    }

    /// Adds what stands after the last answer.
    pub fn leftovers(self, mut at: Boundary, all: &mut Vec<Difference>) {
        while all.len() < Difference::MOST
            && let (Some(found), next) = self.unit(at)
        {
            if !found.is_empty() {
                add(all, at, None, Some(found));
            }
            at = next;
        }
    }
}

fn add(all: &mut Vec<Difference>, at: Boundary, answer: Option<&str>, text: Option<&str>) {
    if all.len() < Difference::MOST {
        all.push(Difference {
            line: at.line + 1,
            case: None,
            answer: answer.map(Into::into),
            text: text.map(Into::into),
            any_route: false,
            lacks_route: false,
            reason: None,
        });
    }
}
