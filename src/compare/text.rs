//! The text that is judged, as the units that are compared: its lines, or its words.

use std::cell::OnceCell;

use super::{Comparison, Difference};

pub struct Text<'t> {
    pub comparison: &'t Comparison,
    /// Without the empty ones at the start and the end.
    lines: Vec<&'t str>,
    units: Vec<Unit<'t>>,
    /// How many units have been judged.
    at: usize,
    squeezed: OnceCell<Squeezed>,
}

struct Unit<'t> {
    /// An index of `lines`.
    line: usize,
    text: &'t str,
}

/// The whole text without white space, and where each unit begins in it.
struct Squeezed {
    text: String,
    starts: Vec<usize>,
}

impl<'t> Text<'t> {
    pub fn new(text: &'t str, comparison: &'t Comparison) -> Self {
        let lines: Vec<&str> = text
            .trim_end()
            .lines()
            .skip_while(|line| line.trim().is_empty())
            .collect();
        let mut units = Vec::with_capacity(lines.len());
        for (line, text) in lines.iter().enumerate() {
            if comparison.tokens {
                units.extend(text.split_whitespace().map(|text| Unit { line, text }));
            } else {
                units.push(Unit {
                    line,
                    text: text.trim(),
                });
            }
        }
        Self {
            comparison,
            lines,
            units,
            at: 0,
            squeezed: OnceCell::new(),
        }
    }

    /// The units of an answer that comes next. Empty lines at the very start are not compared.
    pub fn units_of<'s>(&self, answer: &'s str) -> impl Iterator<Item = &'s str> + use<'s> {
        let is_first = self.at == 0;
        let by_words = self.comparison.tokens;
        answer
            .split(move |symbol: char| symbol == '\n' || by_words && symbol.is_whitespace())
            .map(str::trim)
            .filter(move |unit| !by_words || !unit.is_empty())
            .skip_while(move |unit| is_first && unit.is_empty())
    }

    /// The units that have not been judged.
    pub fn rest(&self) -> impl Iterator<Item = &'t str> {
        self.units
            .get(self.at..)
            .unwrap_or_default()
            .iter()
            .map(|unit| unit.text)
    }

    pub fn advance(&mut self, units: usize) {
        self.at += units;
    }

    fn get(&self, offset: usize) -> Option<&'t str> {
        self.units.get(self.at + offset).map(|unit| unit.text)
    }

    /// An index of `lines`, which may lie past their end.
    fn line_of(&self, offset: usize) -> usize {
        match self.units.get(self.at + offset) {
            Some(unit) => unit.line,
            None if self.comparison.tokens => self.lines.len().saturating_sub(1),
            None => self.at + offset,
        }
    }

    /// The lines as they stand, from the one of this unit on.
    pub fn lines_from(&self, offset: usize) -> &[&'t str] {
        self.lines.get(self.line_of(offset)..).unwrap_or_default()
    }

    fn accepts(&self, offset: usize, unit: &str) -> bool {
        self.comparison
            .accepts(unit, self.get(offset).unwrap_or(""))
    }

    /// How many units the answer takes, if they come next.
    pub fn fit(&self, answer: &str) -> Option<usize> {
        let mut count = 0;
        for unit in self.units_of(answer) {
            if !self.accepts(count, unit) {
                return None;
            }
            count += 1;
        }
        Some(count)
    }

    /// Where the next units are not those of the answer.
    pub fn differences(&self, answer: &str) -> Vec<Difference> {
        let units = self.units_of(answer).enumerate();
        let wrong = units.filter(|&(offset, unit)| !self.accepts(offset, unit));
        wrong
            .map(|(offset, unit)| self.difference(offset, Some(unit)))
            .collect()
    }

    /// What stands after the last answer.
    pub fn leftovers(&self) -> impl Iterator<Item = Difference> {
        let left = self.rest().enumerate().filter(|(_, unit)| !unit.is_empty());
        left.map(|(offset, _)| self.difference(offset, None))
    }

    fn difference(&self, offset: usize, answer: Option<&str>) -> Difference {
        Difference {
            line: self.line_of(offset) + 1,
            case: None,
            answer: answer.map(Into::into),
            text: self.get(offset).map(Into::into),
            any_route: false,
            lacks_route: false,
            reason: None,
        }
    }

    fn squeezed(&self) -> (&Squeezed, usize) {
        let whole = self.squeezed.get_or_init(|| {
            let mut whole = Squeezed {
                text: String::new(),
                starts: Vec::new(),
            };
            for unit in &self.units {
                whole.starts.push(whole.text.len());
                whole.text += &self.comparison.squeezed(unit.text);
            }
            whole
        });
        (
            whole,
            whole
                .starts
                .get(self.at)
                .copied()
                .unwrap_or(whole.text.len()),
        )
    }

    /// What has not been judged, squeezed.
    pub fn squeezed_rest(&self) -> &str {
        let (whole, start) = self.squeezed();
        &whole.text[start..]
    }

    /// Where the unit ends that holds this offset of `squeezed_rest`.
    pub fn end_of_unit(&self, offset: usize) -> usize {
        let (whole, start) = self.squeezed();
        let next = whole.starts.partition_point(|&own| own <= start + offset);
        whole.starts.get(next).copied().unwrap_or(whole.text.len()) - start
    }

    /// The offset in `squeezed_rest` after `opening`, if the rest begins like it but for its numbers.
    pub fn offset_after(&self, opening: &str) -> Option<usize> {
        let is_numeric = |symbol: char| symbol.is_ascii_digit() || symbol == '.';
        let begins_number = |text: &str| text.starts_with(|symbol: char| symbol.is_ascii_digit());
        let mut words = self.rest().flat_map(str::split_whitespace);
        let mut word = String::new();
        let mut offset = 0;
        let opening = self.comparison.folded(opening);
        let mut wanted = opening.trim();
        while let Some(symbol) = wanted.chars().next() {
            if word.is_empty() {
                word = self.comparison.folded(words.next()?);
            }
            let rest = if begins_number(wanted) && begins_number(&word) {
                wanted = wanted.trim_start_matches(is_numeric);
                word.trim_start_matches(is_numeric)
            } else {
                wanted = &wanted[symbol.len_utf8()..];
                word.strip_prefix(symbol)?
            };
            offset += word.len() - rest.len();
            word = rest.into();
            wanted = wanted.trim_start();
        }
        Some(offset)
    }
}
