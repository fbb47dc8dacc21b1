//! The `read` and `skip until` steps.

use std::ops::Range;

use super::array::quoted_text;
use super::cursor::{Cursor, is_blank};
use super::step::StepRunner;
use super::style::LONGEST_LABEL;
use crate::base::error::{Fault, quoted};
use crate::lang::model::{Bounds, Token};
use crate::lang::syntax::is_selector;
use crate::semantics::eval::Datum;
use crate::semantics::eval::heap::NEVER;

fn code(symbol: char) -> Datum {
    Datum::Number(u32::from(symbol).into())
}

impl<'a> StepRunner<'a> {
    pub(super) fn literal(&mut self, literal: &str) -> Result<(), Fault> {
        let mut start = self.cursor;
        if !self.cursor.take_literal(literal) {
            self.style.skip_to_value(&mut start);
            if !start.take_literal(literal) {
                return Err(self.cursor.unexpected(&quoted(literal)));
            }
            self.cursor = start;
        }
        self.terminated = false;
        Ok(())
    }

    pub(super) fn skip_until(&mut self, text: &str) -> Result<(), Fault> {
        if self.cursor.skip_past(text) {
            self.terminated = false;
            return Ok(());
        }
        self.cursor.skip_blanks();
        Err(Fault::in_input(
            self.cursor.line(),
            format!("the text {} is not found", quoted(text)),
        )
        .label("looked for from here on")
        .help("`skip until` matches its text exactly, in spacing and letter case"))
    }

    #[inline]
    pub(super) fn read(&mut self, slot: usize, token: Token) -> Result<(), Fault> {
        let (datum, place) = if token == Token::Integer
            && let Some((number, place)) = self.cursor.plain_integer()
        {
            (Datum::Number(number), place)
        } else {
            self.value(slot, token)?
        };
        self.machine.set_read(slot, datum);
        self.places[slot] = place;
        self.terminated = false;
        Ok(())
    }

    pub(super) fn read_within(&mut self, slot: usize, bounds: &Bounds) -> Result<(), Fault> {
        self.read(slot, Token::Integer)?;
        let least = self.machine.integer(&bounds.least)?;
        let most = self.machine.value(&bounds.most)?;
        let Datum::Number(number) = self.machine.reads()[slot] else {
            unreachable!("an integer was read");
        };
        if number >= least && (most == NEVER || number <= most) {
            return Ok(());
        }
        let range = match most {
            NEVER => format!("at least {least}"),
            _ if most == least => most.to_string(),
            _ => format!("from {least} to {most}"),
        };
        let name = &self.model.reads[slot].name;
        let message = format!("`{name}` is {number}, but it is promised to be {range}");
        Err(Fault::in_input(self.places[slot].clone(), message)
            .label("out of range")
            .help("the input breaks a promise of the rules; correct the one or the other")
            .broken_promise(bounds.span))
    }

    fn value(&mut self, slot: usize, token: Token) -> Result<(Datum, Range<usize>), Fault> {
        let is_any_text = matches!(token, Token::Character | Token::Line);
        if !is_any_text && self.cursor.rest().starts_with(['.', '-', '+']) {
            self.cursor.fraction().map_or(Ok(()), Err)?;
        }
        let (found, noun) = match token {
            Token::Integer => (self.number(slot, Cursor::integer)?, "number"),
            Token::Decimal(places) => (
                self.number(slot, |cursor| cursor.decimal(places))?,
                "number",
            ),
            Token::Character => (self.character(slot)?, "character"),
            Token::Word => (self.text(slot, token)?, "word"),
            Token::SameWord => (self.same_word(slot)?, "word"),
            Token::Letters => (self.text(slot, token)?, "letters"),
            Token::Line => (self.text(slot, token)?, "line"),
        };
        let name = &self.model.reads[slot].name;
        found.ok_or_else(|| self.cursor.unexpected(&format!("the {noun} `{name}`")))
    }

    fn same_word(&mut self, slot: usize) -> Result<Option<(Datum, Range<usize>)>, Fault> {
        let found = self.text(slot, Token::Word)?;
        let before = &self.cursor.text[self.places[slot].clone()];
        match &found {
            Some((word, place)) if !before.is_empty() && *word != self.machine.reads()[slot] => {
                let name = &self.model.reads[slot].name;
                let message = format!("`{name}` is promised to stay {}", quoted(before));
                Err(Fault::in_input(place.clone(), message)
                    .label("another word")
                    .help("the input breaks a promise of the rules; correct the one or the other"))
            }
            _ => Ok(found),
        }
    }

    fn number(
        &mut self,
        slot: usize,
        parse: impl Fn(&mut Cursor<'a>) -> Result<Option<i64>, Fault>,
    ) -> Result<Option<(Datum, Range<usize>)>, Fault> {
        if self.style.takes_semicolons() {
            self.cursor.skip_empty_rows();
            self.cursor.take(';');
        }
        self.cursor.skip_separator();
        let mut ahead = self.cursor;
        let name = self.style.skip_to_value(&mut ahead);
        let is_quoted = (self.style.is_table || name.is_some()) && ahead.take('"');
        let start = ahead.at;
        let Some(number) = parse(&mut ahead)? else {
            return Ok(None);
        };
        let place = start..ahead.at;
        if is_quoted && !ahead.take('"') {
            return Ok(None);
        }
        self.refuse_other_name(name, slot)?;
        self.cursor = ahead;
        Ok(Some((Datum::Number(number), place)))
    }

    /// Refuses a value that is given with the name of another that the rules read.
    fn refuse_other_name(&self, given: Option<Range<usize>>, slot: usize) -> Result<(), Fault> {
        let Some(place) = given else {
            return Ok(());
        };
        let given = &self.cursor.text[place.clone()];
        let wanted = &self.model.reads[slot].name;
        if given == wanted || self.model.reads.iter().all(|other| other.name != given) {
            return Ok(());
        }
        Err(Fault::in_input(
            place,
            format!("expected `{wanted}`, but found the value of `{given}`"),
        )
        .label("another value's name")
        .help("values are read in order, whatever their names; put them in the order of the rules"))
    }

    /// Reads a value such as `word = "abc"`, if one comes next. Gives what stands between the quotes.
    fn named_text(&mut self, slot: usize) -> Result<Option<(String, Range<usize>)>, Fault> {
        if !self.style.is_source_code || self.style.spells('"') || self.style.spells('\'') {
            return Ok(None);
        }
        self.cursor.skip_blanks();
        let mut label = self.cursor.within(LONGEST_LABEL);
        let name = self.style.skip_to_value(&mut label);
        let start = label.at;
        let mut ahead = Cursor {
            at: start,
            ..self.cursor
        };
        if name.is_none() {
            return Ok(None);
        }
        let Ok(Some(text)) = quoted_text(&mut ahead) else {
            return Ok(None);
        };
        self.refuse_other_name(name, slot)?;
        self.cursor = ahead;
        Ok(Some((text.into(), start..ahead.at)))
    }

    fn character(&mut self, slot: usize) -> Result<Option<(Datum, Range<usize>)>, Fault> {
        if let Some((text, place)) = self.named_text(slot)? {
            let symbol = text.replace(is_selector, "").parse().ok();
            if symbol.is_none() {
                self.cursor.at = place.start;
            }
            return Ok(symbol.map(|symbol| (code(symbol), place)));
        }
        self.cursor.skip_blanks();
        let start = self.cursor.at;
        let Some(symbol) = self.cursor.rest().chars().next() else {
            return Ok(None);
        };
        self.cursor.at += symbol.len_utf8();
        self.cursor.skip_while(is_selector);
        Ok(Some((code(symbol), start..self.cursor.at)))
    }

    fn text(&mut self, slot: usize, token: Token) -> Result<Option<(Datum, Range<usize>)>, Fault> {
        if token == Token::Word
            && let Some((text, place)) = self.named_text(slot)?
        {
            return Ok(Some((self.list_of(&text)?, place)));
        }
        let cursor = &mut self.cursor;
        cursor.skip_blanks();
        if token == Token::Letters && cursor.take(',') {
            cursor.skip_blanks();
        }
        let start = cursor.at;
        match token {
            Token::Letters => cursor.skip_while(|symbol| symbol.is_ascii_alphabetic()),
            Token::Line => cursor.at += cursor.line_text().trim_end_matches(is_blank).len(),
            _ => cursor.at = cursor.word().end,
        }
        let place = start..cursor.at;
        if place.is_empty() {
            return Ok(None);
        }
        let text = &cursor.text[place.clone()];
        Ok(Some((self.list_of(text)?, place)))
    }

    fn list_of(&mut self, text: &str) -> Result<Datum, Fault> {
        self.charge_lists(text.len())?;
        Ok(Datum::List(text.chars().map(code).collect()))
    }
}
