//! Turns the input text into cases, by the rules' `input` statement.

mod ambiguity;
mod array;
mod case;
mod cursor;
mod digits;
mod grid;
mod letter_case;
mod number;
#[cfg(feature = "playground")]
mod redraw;
#[cfg(feature = "playground")]
mod resize;
mod rounds;
mod row;
mod step;
mod strict;
mod style;
mod table;
mod text;
mod value;

use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Error, Excerpt, Fault};
use crate::base::meter::{Clock, Meter};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Count, Format, InputStep, Model, Pattern};
use crate::semantics::board::Board;
use crate::semantics::case_data::CaseData;
use crate::semantics::eval::{Datum, NewRunner};
pub use case::{CaseText, InputText};
use cursor::Cursor;
pub(crate) use rounds::ForItems;
use rounds::Loop;
pub(crate) use step::StepRunner;
use strict::{Allowance, Strict};
pub use text::Input;

/// Reads an input one case at a time.
pub struct Reader<'a> {
    pub input: InputText<'a>,
    steps: StepRunner<'a>,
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
    after: &'a [InputStep],
    /// `None` if each round has a board of its own.
    board: Option<Arc<Board<'a>>>,
    variables: Vec<Datum>,
    charges: [usize; 2],
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model, input: &'a Input) -> Self {
        let mut steps = StepRunner::new(model, "");
        let fences = steps.style.fences(model);
        steps.cursor.text = input.text(fences);
        steps.file_starts = input.file_starts(fences);
        let mut variables = Vec::new();
        for step in model.input.steps() {
            if let InputStep::Set(variable, _) = step {
                variables.extend(variable.slots());
            }
        }
        variables.sort_unstable();
        variables.dedup();
        Self {
            input: InputText { input, fences },
            steps,
            open: Vec::new(),
            variables,
            is_among_text: matches!(model.input.format(), Some(Format::AmongText { .. })),
            number: 0,
            started: false,
        }
    }

    pub fn run_aggregates_with(mut self, new: NewRunner) -> Self {
        self.steps.machine.run_aggregates_with(new);
        self
    }

    pub fn limit(&mut self, clock: Clock, max_memory: u64) {
        *self.steps.machine.meter_mut() = Meter::new(clock, max_memory);
    }

    /// What the last case takes towards the memory limit.
    pub(crate) fn bytes_of_case(&self) -> usize {
        self.steps.charges().iter().sum()
    }

    /// Refuses any but the exact layout.
    pub fn demand_exact_layout(&mut self) -> Result<(), Error> {
        let text = self.steps.cursor.text;
        if !self.input.input.is_just(text) {
            let fault = Fault::plain(
                "the input must be plain UTF-8, with no byte-order mark, code fence or end mark",
            );
            return Err(Error::new(
                fault.label("not the exact layout"),
                Some(self.input.excerpt(0..0)),
            ));
        }
        let mut allowances = Self::allowances_of_example(self.steps.model);
        if self.steps.model.input.format() == Some(Format::Json) {
            allowances.push(Allowance::Commas);
        }
        self.steps.strict = Some(Box::new(Strict::new(text, allowances)));
        Ok(())
    }

    fn allowances_of_example(model: &Model) -> Vec<Allowance> {
        let Some(example) = model.examples.first() else {
            return Vec::new();
        };
        let input = Input::new("the example", example.input.as_str());
        let mut cases = Reader::new(model, &input);
        cases.steps.strict = Some(Box::new(Strict::for_example(cases.steps.cursor.text)));
        while let Ok(Some(_)) = cases.advance() {}
        cases
            .steps
            .strict
            .map(|strict| strict.allowances)
            .unwrap_or_default()
    }

    /// Reads the next case, which `data` then returns. After a fault there are no more cases.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<CaseText<'a>>, Fault> {
        let start = self.run_steps().inspect_err(|_| self.open.clear())?;
        self.number += usize::from(start.is_some());
        Ok(start.map(|start| CaseText {
            input: self.input,
            drawing: self.steps.drawing.clone(),
            start,
        }))
    }

    /// Runs steps until a case is complete, and gives where its own text begins.
    fn run_steps(&mut self) -> Result<Option<Cursor<'a>>, Fault> {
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
        after: &'a [InputStep],
    ) -> Result<(), Fault> {
        let steps = &mut self.steps;
        let is_board =
            |step: &&InputStep| matches!(step, InputStep::Grid { .. } | InputStep::Fill { .. });
        let reads_board = body.steps().iter().any(is_board);
        let mut rounds = steps.begin(count, &body.before)?;
        rounds.ends_with_the_rows = reads_board && self.is_among_text;
        let reads = steps.machine.reads();
        self.open.push(OpenLoop {
            rounds,
            body,
            after,
            board: (!reads_board).then(|| Arc::clone(steps.machine.board())),
            variables: self
                .variables
                .iter()
                .map(|&slot| reads[slot].clone())
                .collect(),
            charges: steps.charges(),
        });
        Ok(())
    }

    /// The body of the innermost loop that has a round left. The loops inside it are finished.
    fn next_round(&mut self) -> Result<Option<&'a Pattern>, Fault> {
        while let Some(open) = self.open.last_mut() {
            self.steps.restore_charges(open.charges);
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

    /// The board and the values of the last case.
    #[inline]
    pub fn data(&self) -> CaseData<'a> {
        CaseData {
            number: self.number,
            board: Arc::clone(self.steps.machine.board()),
            reads: self.steps.machine.reads().into(),
            places: self.steps.places[..].into(),
        }
    }

    /// How many bytes of the text have been read.
    pub fn position(&self) -> usize {
        self.steps.cursor.at
    }

    /// The error for the file in which this range begins, if it is no text at all.
    pub fn binary_file_at(&self, range: Range<usize>) -> Option<Error> {
        let (name, file, _) = self.input.input.file_at(self.input.fences, range);
        Some(Error::new(
            text::binary_file(file)?,
            Some(Excerpt::new(name, file, 0..0)),
        ))
    }
}
