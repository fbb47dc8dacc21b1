//! Turns the input text into cases, by the rules' `input` statement.

mod cursor;
mod digits;
mod doubt;
mod grid;
mod json;
mod memory;
mod row;
mod step;
mod text;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::board::Board;
use crate::error::{Error, Excerpt, Fault, Place};
use crate::eval::Datum;
use crate::meter::Clock;
use crate::model::Pattern;
use crate::model::expr::Expr;
use crate::{Cell, Options, Rules};
use cursor::Cursor;
use grid::Drawing;
use memory::Memory;
use row::RowReader;
use step::{Loop, Steps};
pub use text::Input;

/// One board, with the values read for it.
#[derive(Clone)]
pub struct Case<'a> {
    number: usize,
    pub(crate) board: Arc<Board<'a>>,
    pub(crate) reads: SmallVec<[Datum; 2]>,
    pub(crate) rules: &'a Rules,
    places: SmallVec<[Range<usize>; 2]>,
    drawing: Drawing,
    name: &'a str,
    /// Where the case's own text begins.
    start: Cursor<'a>,
}

impl Case<'_> {
    /// Its place in the input, from 1.
    pub fn number(&self) -> usize {
        self.number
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

    fn locate(&self, cell: Cell) -> Option<Range<usize>> {
        let reader = RowReader::new(self.rules.model().alphabet(self.board.numeric));
        self.drawing
            .locate(cell, &self.board, self.start.text, reader)
    }

    pub(crate) fn error(&self, fault: Fault) -> Error {
        let in_input = |range| Some(Excerpt::new(self.name, self.start.text, range));
        let excerpt = match &fault.place {
            Place::Input(range) => in_input(range.clone()),
            Place::Cell(cell) => in_input(self.locate(*cell).unwrap_or(self.heading())),
            Place::Rules(_) | Place::Nowhere => {
                let note =
                    Fault::plain(format!("while solving case {}", self.number)).label("this case");
                return self
                    .rules
                    .error(fault)
                    .with_note(note, in_input(self.heading()));
            }
        };
        Error::new(fault, excerpt)
    }
}

/// The cases of an input, read as they are asked for. It ends after the first error.
pub struct Cases<'a> {
    rules: &'a Rules,
    name: &'a str,
    steps: Steps<'a>,
    /// The `cases` loops that are open, outermost first.
    open: Vec<Round<'a>>,
    number: usize,
    started: bool,
}

struct Round<'a> {
    rounds: Loop<'a>,
    body: &'a Pattern,
    /// The steps that follow the loop.
    after: &'a [crate::model::Step],
    /// The board as it was before the loop: a `put` inside lasts one round.
    board: Arc<Board<'a>>,
    memory: Memory,
}

impl<'a> Cases<'a> {
    pub(crate) fn new(rules: &'a Rules, input: &'a Input) -> Self {
        let steps = Steps::new(rules.model(), input.decode());
        Self {
            rules,
            name: input.name(),
            steps,
            open: Vec::new(),
            number: 0,
            started: false,
        }
    }

    /// Holds the reading to the time and memory that `options` allow. The time counts from now.
    #[must_use]
    pub fn within(self, options: &Options) -> Self {
        self.limited(Clock::start(options.timeout), options.max_memory)
    }

    pub(crate) fn limited(mut self, clock: Clock, max_memory: u64) -> Self {
        *self.steps.machine.meter_mut() = clock.into();
        self.steps.memory = Memory::new(max_memory);
        self
    }

    fn advance(&mut self) -> Result<Option<Case<'a>>, Fault> {
        let mut pattern =
            (!std::mem::replace(&mut self.started, true)).then(|| &self.rules.model().input);
        loop {
            if let Some(pattern) = pattern.take() {
                let start = self.steps.cursor;
                self.steps.run(&pattern.before)?;
                let Some((count, body)) = pattern.cases.as_deref() else {
                    // With a single case, leftover text may be what would have changed its answer.
                    return if self.open.is_empty() {
                        self.refuse_leftovers()
                    } else {
                        Ok(())
                    }
                    .map(|()| Some(self.case(start)));
                };
                let (rounds, board) = (
                    self.steps.begin(count)?,
                    Arc::clone(self.steps.machine.board()),
                );
                self.open.push(Round {
                    rounds,
                    body,
                    after: &pattern.after,
                    memory: self.steps.memory,
                    board,
                });
            }
            let Some(round) = self.open.last_mut() else {
                return Ok(None);
            };
            self.steps.memory = round.memory;
            if round.board.id != 0 {
                self.steps.restore_board(&round.board);
            }
            if self.steps.another_round(&mut round.rounds)? {
                pattern = Some(round.body);
                continue;
            }
            self.steps.run(round.after)?;
            self.open.pop();
            if self.open.is_empty() {
                self.refuse_leftovers()?;
            }
        }
    }

    fn refuse_leftovers(&mut self) -> Result<(), Fault> {
        let cursor = &mut self.steps.cursor;
        cursor.skip_trailing_commas();
        if self.steps.terminated || cursor.only_blanks_remain() {
            return Ok(());
        }
        if let Some(fault) = cursor.fraction() {
            return Err(fault);
        }
        cursor.skip_blanks();
        Err(Fault::in_input(cursor.line(), "text is left over after the last step of the input")
            .label("not read")
            .help("a size or count above may be too low, or an empty line may have ended the grid early; for several cases, use `cases`"))
    }

    fn case(&mut self, start: Cursor<'a>) -> Case<'a> {
        self.number += 1;
        let Steps {
            machine,
            places,
            drawing,
            ..
        } = &self.steps;
        Case {
            number: self.number,
            board: Arc::clone(machine.board()),
            reads: machine.reads().into(),
            rules: self.rules,
            places: places[..].into(),
            drawing: drawing.clone(),
            name: self.name,
            start,
        }
    }
}

impl<'a> Iterator for Cases<'a> {
    type Item = Result<Case<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let fault = match self.advance() {
            Ok(case) => return case.map(Ok),
            Err(fault) => fault,
        };
        self.open.clear();
        let Cursor { text, at } = self.steps.cursor;
        let excerpt = |range| Some(Excerpt::new(self.name, text, range));
        Some(Err(match fault.place.clone() {
            Place::Input(range) => Error::new(fault, excerpt(range)),
            _ => self.rules.error(fault).with_note(
                Fault::plain("while reading the input").label("up to here"),
                excerpt(at..at),
            ),
        }))
    }
}
