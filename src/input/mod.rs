//! Turns the input text into cases, by the rules' `input` statement.

mod array;
mod case;
mod cursor;
mod digits;
mod doubt;
mod grid;
mod letter_case;
mod memory;
mod number;
#[cfg(feature = "playground")]
mod redraw;
mod rounds;
mod row;
mod step;
mod strict;
mod style;
mod table;
mod text;
mod value;

use std::sync::Arc;

use crate::board::Board;
use crate::error::{Error, Excerpt, Fault, Place};
use crate::eval::Datum;
use crate::meter::{Clock, Meter};
use crate::model::expr::Expr;
use crate::model::{Count, Format, Pattern, Step};
use crate::{Options, Rules};
pub use case::Case;
use case::Source;
use cursor::Cursor;
pub(crate) use memory::Memory;
pub(crate) use rounds::Fixed;
use rounds::Loop;
pub(crate) use step::Steps;
use strict::{Liberty, Strict};
pub use text::Input;

/// The cases of an input, read as they are asked for. It ends after the first error.
pub struct Cases<'a> {
    rules: &'a Rules,
    source: Source<'a>,
    steps: Steps<'a>,
    /// The `cases` loops that are open, outermost first.
    open: Vec<OpenLoop<'a>>,
    /// The slots of every variable.
    variables: Vec<usize>,
    /// The board is read by `grid among text`.
    is_among_text: bool,
    number: usize,
    started: bool,
}

/// A `cases` loop, with what each of its rounds starts from: a `put` or `set` inside lasts one round.
struct OpenLoop<'a> {
    rounds: Loop<'a>,
    body: &'a Pattern,
    /// The steps that follow the loop.
    after: &'a [Step],
    /// `None` if each round has a board of its own.
    board: Option<Arc<Board<'a>>>,
    variables: Vec<Datum>,
    memory: Memory,
}

impl<'a> Cases<'a> {
    pub(crate) fn new(rules: &'a Rules, input: &'a Input) -> Self {
        let model = rules.model();
        let mut steps = Steps::new(model, "");
        let fences = steps.style.fences(model);
        steps.cursor.text = input.text(fences);
        steps.file_starts = input.file_starts(fences);
        let mut variables = Vec::new();
        for step in model.input.steps() {
            if let Step::Set(variable, _) = step {
                variables.extend(variable.slots());
            }
        }
        variables.sort_unstable();
        variables.dedup();
        Self {
            rules,
            source: Source { input, fences },
            steps,
            open: Vec::new(),
            variables,
            is_among_text: matches!(model.input.format(), Some(Format::AmongText { .. })),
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
        *self.steps.machine.meter_mut() = Meter::new(clock, max_memory);
        self.steps.memory = Memory::new(max_memory);
        self
    }

    /// What the last case takes towards the memory limit.
    pub(crate) fn bytes_of_case(&self) -> usize {
        self.steps.memory.bytes()
    }

    /// Refuses any but the exact layout.
    pub(crate) fn strictly(mut self) -> Result<Self, Error> {
        let text = self.steps.cursor.text;
        if !self.source.input.is_just(text) {
            let fault = Fault::plain(
                "the input must be plain UTF-8, with no byte-order mark, code fence or end mark",
            );
            return Err(Error::new(
                fault.label("not the exact layout"),
                self.source.excerpt(0..0),
            ));
        }
        let mut liberties = Self::liberties_of_example(self.rules);
        if self.steps.model.input.format() == Some(Format::Json) {
            liberties.push(Liberty::Commas);
        }
        self.steps.strict = Some(Box::new(Strict::new(text, liberties)));
        Ok(self)
    }

    fn liberties_of_example(rules: &Rules) -> Vec<Liberty> {
        let Some(example) = rules.examples().next() else {
            return Vec::new();
        };
        let input = Input::new("the example", example.input);
        let mut cases = Cases::new(rules, &input);
        cases.steps.strict = Some(Box::new(Strict::for_example(cases.steps.cursor.text)));
        cases.by_ref().for_each(drop);
        cases
            .steps
            .strict
            .map(|strict| strict.liberties)
            .unwrap_or_default()
    }

    /// Runs steps until a case is complete, and gives where its own text begins.
    fn advance(&mut self) -> Result<Option<Cursor<'a>>, Fault> {
        self.steps.begin_case();
        let mut next = match std::mem::replace(&mut self.started, true) {
            false => Some(&self.steps.model.input),
            true => self.next_round()?,
        };
        while let Some(pattern) = next {
            let start = self.steps.cursor;
            self.steps.run(&pattern.before)?;
            let Some((count, body)) = pattern.cases.as_deref() else {
                // With a single case, leftover text may be what would have changed its answer.
                if self.open.is_empty() {
                    self.refuse_leftovers()?;
                }
                return Ok(Some(start));
            };
            self.open_loop(count, body, &pattern.after)?;
            next = self.next_round()?;
        }
        Ok(None)
    }

    fn open_loop(
        &mut self,
        count: &'a Count<Expr>,
        body: &'a Pattern,
        after: &'a [Step],
    ) -> Result<(), Fault> {
        let steps = &mut self.steps;
        let is_board = |step: &&Step| matches!(step, Step::Grid { .. } | Step::Fill { .. });
        let has_own_board = body.steps().iter().any(is_board);
        let mut rounds = steps.begin(count, &body.before)?;
        rounds.ends_with_the_rows = has_own_board && self.is_among_text;
        let reads = steps.machine.reads();
        self.open.push(OpenLoop {
            rounds,
            body,
            after,
            board: (!has_own_board).then(|| Arc::clone(steps.machine.board())),
            variables: self
                .variables
                .iter()
                .map(|&slot| reads[slot].clone())
                .collect(),
            memory: steps.memory,
        });
        Ok(())
    }

    /// The body of the innermost loop that has a round left. The loops inside it are finished.
    fn next_round(&mut self) -> Result<Option<&'a Pattern>, Fault> {
        while let Some(open) = self.open.last_mut() {
            self.steps.memory = open.memory;
            if let Some(board) = &open.board {
                self.steps.restore_board(board);
            }
            for (&slot, datum) in self.variables.iter().zip(&open.variables) {
                self.steps.machine.set_read(slot, datum.clone());
            }
            if self.steps.another_round(&mut open.rounds)? {
                return Ok(Some(open.body));
            }
            self.steps.run(open.after)?;
            self.open.pop();
            if self.open.is_empty() {
                self.refuse_leftovers()?;
            }
        }
        Ok(None)
    }

    fn refuse_leftovers(&mut self) -> Result<(), Fault> {
        if let Some(strict) = &mut self.steps.strict {
            strict.finish()?;
        }
        self.steps.cursor.skip_trailing_commas();
        let mut leftover = self.steps.cursor;
        if self.steps.terminated {
            // Anything may follow a terminator, but only in its own file.
            leftover.end_with_file(&self.steps.file_starts);
            leftover = Cursor {
                at: leftover.text.len(),
                ..self.steps.cursor
            };
        }
        if self.steps.style.is_at_end(leftover) {
            return Ok(());
        }
        if self.is_among_text && !self.steps.terminated {
            let Some(row) = self.steps.next_row()? else {
                return Ok(());
            };
            leftover = row;
        } else if let Some(fault) = leftover.fraction() {
            return Err(fault);
        }
        self.steps.style.skip_filler(&mut leftover);
        let read = self.steps.cursor.at;
        let is_next_file = |start: &usize| (read..=leftover.at).contains(start);
        let help = if self.steps.file_starts.iter().any(is_next_file) {
            match self.steps.terminated {
                true => {
                    "the terminator in an earlier file ends the input; remove it, or give each file a run of its own"
                }
                false => {
                    "the rules read nothing after the file before this one; give each file a run of its own, or use `cases until eof`"
                }
            }
        } else if leftover.rest().starts_with("```") {
            cursor::FENCE
        } else if self.steps.model.input.format() == Some(Format::Json) {
            "only the values that the rules read may follow an array, so remove the rest; for several cases, use `cases`"
        } else {
            "a size or count above may be too low, or an empty line may have ended the grid early; for several cases, use `cases`"
        };
        Err(Fault::in_input(
            leftover.line(),
            "text is left over after the last step of the input",
        )
        .label("not read")
        .help(help))
    }

    fn case(&mut self, start: Cursor<'a>) -> Case<'a> {
        self.number += 1;
        Case {
            number: self.number,
            board: Arc::clone(self.steps.machine.board()),
            reads: self.steps.machine.reads().into(),
            rules: self.rules,
            places: self.steps.places[..].into(),
            drawing: self.steps.drawing.clone(),
            source: self.source,
            start,
        }
    }

    #[cold]
    fn error(&mut self, fault: Fault) -> Error {
        let Source { input, fences } = self.source;
        if let Place::Input(range) = fault.place.clone() {
            let (name, file, _) = input.file_at(fences, range.clone());
            if let Some(binary) = text::binary_file(file) {
                return Error::new(binary, Some(Excerpt::new(name, file, 0..0)));
            }
            self.source.error(fault, range, self.rules)
        } else {
            let at = self.steps.cursor.at;
            let note = Fault::plain("while reading the input").label("up to here");
            self.rules
                .error(fault)
                .with_note(note, self.source.excerpt(at..at))
        }
    }
}

impl<'a> Iterator for Cases<'a> {
    type Item = Result<Case<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.advance() {
            Ok(start) => Some(Ok(self.case(start?))),
            Err(fault) => {
                self.open.clear();
                Some(Err(self.error(fault)))
            }
        }
    }
}
