//! One case of an input, and the messages that point into it.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::grid::Drawing;
use super::step;
use super::text::{Fences, Input};
use crate::Rules;
use crate::board::Board;
use crate::error::{Diagnostic, Error, Excerpt, Fault, Place};
use crate::eval::Datum;
use crate::model::Promise;
use crate::model::expr::Expr;

/// An input, as some rules see it.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub input: &'a Input,
    pub fences: Fences,
}

impl Source<'_> {
    pub fn excerpt(self, range: Range<usize>) -> Option<Excerpt> {
        Some(self.input.excerpt(self.fences, range))
    }

    /// The error for a fault at this place of the input. A broken promise also points at the rules.
    pub fn error(self, fault: Fault, range: Range<usize>, rules: &Rules) -> Error {
        let promise = fault.promise;
        let error = Error::new(fault, self.excerpt(range));
        match promise {
            Some(span) => rules.with_note(error, Fault::at(span, "the promise").label("made here")),
            None => error,
        }
    }
}

/// One board, with the values read for it.
#[derive(Clone)]
pub struct Case<'a> {
    pub(super) number: usize,
    pub(crate) board: Arc<Board<'a>>,
    pub(crate) reads: SmallVec<[Datum; 2]>,
    pub(crate) rules: &'a Rules,
    pub(super) places: SmallVec<[Range<usize>; 2]>,
    pub(super) drawing: Drawing,
    pub(super) source: Source<'a>,
    /// Where the case's own text begins.
    pub(super) start: Cursor<'a>,
}

impl<'a> Case<'a> {
    /// A board and values that were not read from any input.
    pub(crate) fn without_text(rules: &'a Rules, board: Arc<Board<'a>>, reads: &[Datum]) -> Self {
        static NO_TEXT: LazyLock<Input> = LazyLock::new(|| Input::new("the board", ""));
        Self {
            number: 1,
            board,
            reads: reads.into(),
            rules,
            places: SmallVec::new(),
            drawing: Drawing::Nowhere,
            source: Source {
                input: &NO_TEXT,
                fences: Fences {
                    backticks: false,
                    tildes: false,
                },
            },
            start: Cursor { text: "", at: 0 },
        }
    }

    /// Its place in the input, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Always empty.
    #[deprecated(note = "an input that could mean two things is an error")]
    pub fn warnings(&self) -> &[Diagnostic] {
        &[]
    }

    /// Where the input gives the values that `expr` is made of, or else `expr` itself.
    pub(crate) fn origin(&self, expr: &Expr) -> Place {
        step::origin(expr, &self.places).map_or(Place::Rules(expr.span), Place::Input)
    }

    /// The first line of the case.
    pub(crate) fn heading(&self) -> Range<usize> {
        let mut cursor = self.start;
        cursor.skip_blanks();
        cursor.line()
    }

    /// The fault for a `require` that this case breaks. `plainly` says how, if the rules give no text.
    pub(crate) fn breaks(&self, promise: &Promise, plainly: &str) -> Fault {
        let number = self.number;
        let message = match &promise.text {
            Some(text) => format!("case {number} breaks a promise: {text}"),
            None => format!("case {number} breaks a promise: {plainly}"),
        };
        Fault::in_input(self.heading(), message)
            .label("this case")
            .help("the input breaks a promise of the rules; correct the one or the other")
            .broken_promise(promise.span)
    }

    pub(crate) fn error(&self, fault: Fault) -> Error {
        match fault.place.clone() {
            Place::Input(range) => self.source.error(fault, range, self.rules),
            Place::Cell(cell) => {
                let drawn =
                    self.drawing
                        .locate(cell, &self.board, self.start.text, self.rules.model());
                self.source
                    .error(fault, drawn.unwrap_or_else(|| self.heading()), self.rules)
            }
            Place::Rules(_) | Place::Nowhere => {
                let note =
                    Fault::plain(format!("while solving case {}", self.number)).label("this case");
                self.rules
                    .error(fault)
                    .with_note(note, self.source.excerpt(self.heading()))
            }
        }
    }
}
