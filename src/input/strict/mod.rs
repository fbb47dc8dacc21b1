//! Holds an input to its exact layout, as a judge's validator does.
//!
//! The reader takes whatever it can make sense of. This looks at the text that each step took, and
//! refuses all but the plainest way to write what was read.

mod table;

use super::cursor::is_blank;
use crate::base::error::{Fault, quoted};
use crate::lang::model::alphabet::as_char;
use crate::lang::model::{InputStep, Token};
use crate::semantics::board::Size;
use crate::semantics::eval::{Datum, Machine};

/// Layout that some problems have and most forbid. The rules' first example tells which.
#[derive(Clone, Copy, PartialEq)]
pub enum Allowance {
    Commas,
    EmptyLines,
    SpacedCells,
}

/// What may stand before the next thing that is read, because of the last one.
#[derive(Clone, Copy, PartialEq)]
enum AllowedGap<'a> {
    Nothing,
    /// Nothing, and the line must end.
    EndOfRow,
    /// An empty line, which ends a grid that has no size.
    EmptyLine,
    /// An empty line after the last level of a grid, even at the end of the input.
    EndOfLevel,
    /// Any lines, after a `grid among text`.
    Text,
    /// The white space with which a literal ends in the rules.
    Spaces(&'a str),
}

/// How a comma at the start of a gap is treated.
#[derive(Clone, Copy)]
enum Comma {
    Allowed,
    Allowance,
    /// The first character of what is read next.
    BeginsNext,
}

impl Comma {
    fn before(text: &str) -> Self {
        if text.starts_with(',') {
            Self::BeginsNext
        } else {
            Self::Allowance
        }
    }
}

pub struct Strict<'a> {
    text: &'a str,
    /// Up to where the text has been checked.
    at: usize,
    allowed_gap: AllowedGap<'a>,
    /// Those that are allowed. While the example is read, those that it has used so far.
    pub allowances: Vec<Allowance>,
    reads_example: bool,
}

impl<'a> Strict<'a> {
    pub fn new(text: &'a str, allowances: Vec<Allowance>) -> Self {
        Self {
            text,
            at: 0,
            allowed_gap: AllowedGap::Nothing,
            allowances,
            reads_example: false,
        }
    }

    /// Refuses nothing, but notes the allowances that the text needs.
    pub fn for_example(text: &'a str) -> Self {
        Self {
            reads_example: true,
            ..Self::new(text, Vec::new())
        }
    }

    /// Checks the text that a step has just taken, up to `end`.
    pub fn step(
        &mut self,
        step: &'a InputStep,
        end: usize,
        machine: &Machine,
    ) -> Result<(), Fault> {
        let checked = match step {
            InputStep::Literal(literal) => self.literal(literal),
            InputStep::Read(slot, token) => self.value(*token, &machine.reads()[*slot], end),
            InputStep::ReadWithin(slot, _) => {
                self.value(Token::Integer, &machine.reads()[*slot], end)
            }
            InputStep::SkipUntil(_) => {
                self.allowed_gap = AllowedGap::Nothing;
                self.at = end;
                Ok(())
            }
            InputStep::Grid { sizes, format, .. } => self.grid(
                sizes.len(),
                *format,
                machine.board(),
                machine.alphabet(),
                end,
            ),
            InputStep::Layer { layer, format, .. } => {
                let [depth, height, width] = layer.sizes.map(|slot| match machine.reads()[slot] {
                    Datum::Number(length) => length as usize,
                    Datum::List(_) => 0,
                });
                let cells = written(&machine.reads()[layer.cells]);
                self.table(
                    Size {
                        depth,
                        height,
                        width,
                    },
                    *format,
                    &cells,
                    false,
                )
            }
            InputStep::Fill { .. }
            | InputStep::Put { .. }
            | InputStep::Set(..)
            | InputStep::Repeat { .. }
            | InputStep::For { .. }
            | InputStep::If { .. } => return Ok(()),
        };
        self.conclude(checked, end)
    }

    /// Checks the end of a loop `until "..."`, which the reader also takes the end of the input for.
    pub fn terminator(&mut self, terminator: &'a str, end: usize) -> Result<(), Fault> {
        let checked = if self.rest().chars().all(is_blank) {
            Err(refusal(
                self.at..self.at,
                format!("the input ends without its {}", quoted(terminator)),
            ))
        } else {
            self.literal(terminator)
        };
        self.conclude(checked, end)
    }

    /// Checks what follows the last step.
    pub fn finish(&mut self) -> Result<(), Fault> {
        if self.reads_example || self.text.is_empty() {
            return Ok(());
        }
        // A CR is refused even where free text is allowed.
        if let Some(at) = self.text.find('\r') {
            self.at = at;
            return Err(self.unexpected("a line break"));
        }
        if self.allowed_gap == AllowedGap::Text {
            self.at = self.text.strip_suffix('\n').unwrap_or(self.text).len();
        }
        if let AllowedGap::Spaces(spaces) = self.allowed_gap {
            self.take(spaces);
        }
        if !self.text[..self.at].ends_with('\n') {
            self.expect("\n")?;
        }
        if self.allowed_gap == AllowedGap::EndOfLevel {
            self.take("\n");
        }
        if self.rest().is_empty() {
            Ok(())
        } else {
            Err(self.unexpected("the end of the input after the last line"))
        }
    }

    /// Ignores a fault in the example. Extra text that a step took is left for the next `gap` to refuse.
    fn conclude(&mut self, checked: Result<(), Fault>, end: usize) -> Result<(), Fault> {
        if !self.reads_example {
            return checked;
        }
        if checked.is_err() {
            self.at = end;
        }
        Ok(())
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        if is_next {
            self.at += text.len();
        }
        is_next
    }

    /// Like `take`, but only with this allowance.
    fn take_if_allowed(&mut self, text: &str, allowance: Allowance) -> bool {
        let is_allowed = self.allowances.contains(&allowance);
        let is_taken = (is_allowed || self.reads_example) && self.take(text);
        if is_taken && !is_allowed {
            self.allowances.push(allowance);
        }
        is_taken
    }

    fn expect(&mut self, text: &str) -> Result<(), Fault> {
        for (index, symbol) in text.char_indices() {
            let wanted = &text[index..index + symbol.len_utf8()];
            if self.take(wanted) {
                continue;
            }
            let is_other_case = |found: char| found.to_lowercase().eq(symbol.to_lowercase());
            if self.rest().starts_with(is_other_case) {
                return Err(self.unexpected(&format!("{}, in its own letter case", quoted(wanted))));
            }
            return Err(self.unexpected(&name(symbol)));
        }
        Ok(())
    }

    fn unexpected(&self, wanted: &str) -> Fault {
        let next = self.rest().chars().next();
        let begins_line = self.at == 0 || self.text[..self.at].ends_with('\n');
        let found = match next {
            None => "the end of the input".into(),
            Some('\n') if begins_line => "an empty line".into(),
            Some(symbol) => name(symbol),
        };
        let range = self.at..self.at + next.map_or(0, char::len_utf8);
        refusal(range, format!("expected {wanted}, but found {found}"))
    }

    /// Takes what may stand between two values: one space or one line break, or nothing.
    fn gap(&mut self, comma: Comma) -> Result<(), Fault> {
        if self.at == 0 {
            return Ok(());
        }
        match self.allowed_gap {
            AllowedGap::Nothing => {}
            AllowedGap::Spaces(spaces) => {
                self.take(spaces);
            }
            AllowedGap::EndOfRow
            | AllowedGap::EmptyLine
            | AllowedGap::EndOfLevel
            | AllowedGap::Text => {
                self.expect("\n")?;
                self.empty_line();
                self.allowed_gap = AllowedGap::Nothing;
                return Ok(());
            }
        }
        match comma {
            Comma::Allowed => self.take(","),
            Comma::Allowance => self.take_if_allowed(",", Allowance::Commas),
            Comma::BeginsNext => false,
        };
        if self.take("\n") {
            self.empty_line();
        } else if !self.rest().starts_with(" \n") {
            self.take(" ");
        }
        self.allowed_gap = AllowedGap::Nothing;
        Ok(())
    }

    fn empty_line(&mut self) {
        match self.allowed_gap {
            AllowedGap::EmptyLine | AllowedGap::EndOfLevel | AllowedGap::Text => self.take("\n"),
            AllowedGap::Nothing | AllowedGap::EndOfRow | AllowedGap::Spaces(_) => {
                self.take_if_allowed("\n", Allowance::EmptyLines)
            }
        };
    }

    fn literal(&mut self, literal: &'a str) -> Result<(), Fault> {
        let words = literal.trim();
        self.gap(Comma::before(words))?;
        self.take(&literal[..literal.len() - literal.trim_start().len()]);
        if !self.take(words) {
            for (index, word) in words.split_whitespace().enumerate() {
                if index > 0 {
                    self.gap(Comma::before(word))?;
                }
                self.expect(word)?;
            }
        }
        self.allowed_gap = AllowedGap::Spaces(&literal[literal.trim_end().len()..]);
        Ok(())
    }

    fn value(&mut self, token: Token, datum: &Datum, end: usize) -> Result<(), Fault> {
        let text = match token {
            Token::Integer | Token::Decimal(_) => {
                self.gap(Comma::Allowance)?;
                return self.number(end, token == Token::Integer);
            }
            Token::Character | Token::Word | Token::SameWord | Token::Letters | Token::Line => {
                written(datum)
            }
        };
        self.gap(if token == Token::Letters {
            Comma::Allowed
        } else {
            Comma::before(&text)
        })?;
        self.expect(&text)
    }

    /// Takes a number that ends at `end`.
    fn number(&mut self, end: usize, is_whole: bool) -> Result<(), Fault> {
        if !self
            .rest()
            .starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '+' | '.'))
        {
            return Err(self.unexpected("a number"));
        }
        let number = &self.text[self.at..end.max(self.at)];
        if !is_plain_number(number, is_whole) {
            let message = format!(
                "the number {} is not written in its plainest form",
                quoted(number)
            );
            return Err(refusal(self.at..end, message));
        }
        self.at = end;
        Ok(())
    }
}

fn refusal(range: std::ops::Range<usize>, message: String) -> Fault {
    Fault::in_input(range, message)
        .label("not the exact layout")
        .help("the exact layout has single spaces, LF after every line, and no empty lines or commas but as in the rules' first example")
}

fn name(symbol: char) -> String {
    match symbol {
        ' ' => "a space".into(),
        '\t' => "a tab".into(),
        '\n' => "a line break".into(),
        '\r' => "a CR, where lines must end in LF alone".into(),
        ',' => "a comma".into(),
        _ if is_blank(symbol) || symbol.is_control() => {
            format!("the invisible U+{:04X}", u32::from(symbol))
        }
        _ => quoted(&symbol.to_string()),
    }
}

/// A character, or a list of them.
fn written(datum: &Datum) -> String {
    match datum {
        Datum::Number(code) => as_char(*code).into_iter().collect(),
        Datum::List(items) => items.iter().map(written).collect(),
    }
}

/// Digits with no leading zero, perhaps after a minus and before a fraction.
fn is_plain_number(number: &str, is_whole: bool) -> bool {
    let are_digits =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = number.strip_prefix('-').unwrap_or(number);
    let (whole, fraction) = match unsigned.split_once('.') {
        Some(_) if is_whole => return false,
        Some(parts) => parts,
        None => (unsigned, "0"),
    };
    are_digits(whole)
        && are_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
        && number != "-0"
}
