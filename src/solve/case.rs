//! The cases of an input, and the errors that point into both it and the rules.

use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Diagnostic, Error, Fault, Place};
use crate::base::meter::Clock;
use crate::engine::new_aggregate_runner;
use crate::input::{CaseText, InputText, Reader};
use crate::lang::model::Promise;
use crate::semantics::board::Board;
use crate::semantics::case_data::CaseData;
use crate::semantics::eval::Datum;
use crate::{Input, Options, Rules};

/// One board, with the values read for it.
#[derive(Clone)]
pub struct Case<'a> {
    pub(crate) data: CaseData<'a>,
    pub(crate) text: CaseText<'a>,
    pub(crate) rules: &'a Rules,
}

impl<'a> Case<'a> {
    /// A board and values that were not read from any input.
    pub(crate) fn without_text(rules: &'a Rules, board: Arc<Board<'a>>, reads: &[Datum]) -> Self {
        let data = CaseData {
            number: 1,
            board,
            reads: reads.into(),
            places: Default::default(),
        };
        Self {
            data,
            text: CaseText::none(),
            rules,
        }
    }

    /// Its place in the input, from 1.
    pub fn number(&self) -> usize {
        self.data.number
    }

    /// Always empty.
    #[deprecated(note = "an input that could mean two things is an error")]
    pub fn warnings(&self) -> &[Diagnostic] {
        &[]
    }

    /// The fault for a `require` that this case breaks. `plainly` says how, if the rules give no text.
    pub(crate) fn breaks(&self, promise: &Promise, plainly: &str) -> Fault {
        let number = self.number();
        let message = match &promise.text {
            Some(text) => format!("case {number} breaks a promise: {text}"),
            None => format!("case {number} breaks a promise: {plainly}"),
        };
        Fault::new(Place::Case, message)
            .label("this case")
            .help("the input breaks a promise of the rules; correct the one or the other")
            .broken_promise(promise.span)
    }

    pub(crate) fn error(&self, fault: Fault) -> Error {
        let first_line = self.text.first_line();
        let range = match fault.place.clone() {
            Place::Input(range) => range,
            Place::Cell(cell) => {
                let drawn = self.text.locate(cell, &self.data.board, self.rules.model());
                drawn.unwrap_or(first_line)
            }
            Place::Case => first_line,
            Place::Rules(_) | Place::Nowhere => {
                let note = Fault::plain(format!("while solving case {}", self.number()))
                    .label("this case");
                let excerpt = self.text.input.excerpt(first_line);
                return self.rules.error(fault).with_note(note, Some(excerpt));
            }
        };
        error_in_input(fault, self.text.input, range, self.rules)
    }
}

/// A broken promise also points at the rules.
fn error_in_input(fault: Fault, input: InputText, range: Range<usize>, rules: &Rules) -> Error {
    let promise = fault.promise;
    let error = Error::new(fault, Some(input.excerpt(range)));
    match promise {
        Some(span) => rules.with_note(error, Fault::at(span, "the promise").label("made here")),
        None => error,
    }
}

/// The cases of an input, read as they are asked for. It ends after the first error.
pub struct Cases<'a> {
    rules: &'a Rules,
    pub(crate) reader: Reader<'a>,
}

impl<'a> Cases<'a> {
    pub(crate) fn new(rules: &'a Rules, input: &'a Input) -> Self {
        Self {
            rules,
            reader: Reader::new(rules.model(), input).run_aggregates_with(new_aggregate_runner),
        }
    }

    /// Holds the reading to the time and memory that `options` allow. The time counts from now.
    #[must_use]
    pub fn within(self, options: &Options) -> Self {
        self.limited(Clock::start(options.timeout), options.max_memory)
    }

    pub(crate) fn limited(mut self, clock: Clock, max_memory: u64) -> Self {
        self.reader.limit(clock, max_memory);
        self
    }

    #[cold]
    fn error(&self, fault: Fault) -> Error {
        let input = self.reader.input;
        if let Place::Input(range) = fault.place.clone() {
            let binary = self.reader.binary_file_at(range.clone());
            return binary.unwrap_or_else(|| error_in_input(fault, input, range, self.rules));
        }
        let at = self.reader.position();
        let note = Fault::plain("while reading the input").label("up to here");
        self.rules
            .error(fault)
            .with_note(note, Some(input.excerpt(at..at)))
    }
}

impl<'a> Iterator for Cases<'a> {
    type Item = Result<Case<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.reader.advance().transpose()? {
            Ok(text) => Ok(Case {
                data: self.reader.data(),
                text,
                rules: self.rules,
            }),
            Err(fault) => Err(self.error(fault)),
        })
    }
}
