//! The loops of an input: `cases`, `repeat` and `for`.

use super::step::StepRunner;
use super::style::Style;
use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::model::expr::{Expr, Over};
use crate::lang::model::{Count, InputStep, Items};
use crate::semantics::eval::Datum;
use crate::semantics::eval::heap::Packed;

/// A `repeat` or `cases` under way.
pub struct Loop<'a> {
    count: &'a Count<Expr>,
    rounds_left: i64,
    round_start: Option<usize>,
    /// Its rounds count towards `COMPUTING_ROUNDS`, so they may read nothing.
    computes: bool,
    /// A round may begin with punctuation that is skipped elsewhere, so the input ends only where blanks remain.
    reads_filler: bool,
    /// Its body has a `grid among text`, so it ends when no row is left.
    pub ends_with_the_rows: bool,
}

/// What a `for` runs over, fixed before its first round.
pub enum ForItems {
    Values(Vec<Packed>),
    Range { first: i64, count: u64 },
    Box { corner: Cell, rows: u64, cols: u64 },
}

impl ForItems {
    pub fn count(&self) -> u64 {
        match self {
            Self::Values(values) => values.len() as u64,
            Self::Range { count, .. } => *count,
            Self::Box { rows, cols, .. } => rows.saturating_mul(*cols),
        }
    }
}

impl<'a> StepRunner<'a> {
    /// `body` is the steps with which each round begins.
    pub fn begin(&mut self, count: &'a Count<Expr>, body: &[InputStep]) -> Result<Loop<'a>, Fault> {
        let mut rounds_left = 0;
        match count {
            Count::Times(times) => {
                rounds_left = self.machine.integer(times)?;
                if rounds_left < 0 {
                    let fault = self.blame(times, format!("a count cannot be {rounds_left}"));
                    return Err(fault.label("negative").help("a count is 0 or more"));
                }
            }
            Count::UntilEndOfLine => self.cursor.skip_blanks(),
            Count::UntilEnd | Count::Until(_) => {}
        }
        Ok(Loop {
            count,
            rounds_left,
            round_start: None,
            computes: false,
            reads_filler: Style::may_read_filler(body),
            ends_with_the_rows: false,
        })
    }

    #[inline]
    pub fn another_round(&mut self, rounds: &mut Loop<'a>) -> Result<bool, Fault> {
        let last_start = rounds.round_start.replace(self.cursor.at);
        self.machine
            .meter_mut()
            .tick(1 + self.cursor.at - last_start.unwrap_or(self.cursor.at))?;
        let goes_on = match rounds.count {
            Count::Times(_) => {
                rounds.rounds_left -= 1;
                rounds.rounds_left >= 0
            }
            Count::UntilEndOfLine => {
                self.cursor.skip_trailing_commas();
                !self.cursor.line_is_blank()
            }
            Count::Until(terminator) if self.take_terminator(terminator, rounds.reads_filler) => {
                false
            }
            Count::Until(_) | Count::UntilEnd => {
                self.cursor.skip_trailing_commas();
                let is_last_grid =
                    rounds.ends_with_the_rows && last_start.is_some() && self.next_row()?.is_none();
                let is_at_end = match rounds.reads_filler {
                    true => self.cursor.only_blanks_remain(),
                    false => self.style.is_at_end(self.cursor),
                };
                !is_last_grid && !is_at_end
            }
        };
        if let (Some(strict), Count::Until(terminator), false) =
            (&mut self.strict, rounds.count, goes_on)
        {
            strict.terminator(terminator, self.cursor.at)?;
        }
        if last_start == rounds.round_start && !rounds.computes {
            self.count_idle_round(goes_on && !matches!(rounds.count, Count::Times(_)))?;
        }
        Ok(goes_on)
    }

    fn take_terminator(&mut self, terminator: &str, reads_filler: bool) -> bool {
        let mut ahead = self.cursor;
        let takes_semicolons = self.style.takes_semicolons() && !reads_filler;
        if takes_semicolons && !self.style.spells(',') {
            ahead.skip_empty_rows();
        }
        let is_found = ahead.take_terminator(terminator, takes_semicolons);
        if is_found {
            self.cursor = ahead;
            self.terminated = true;
        }
        is_found
    }

    #[cold]
    fn count_idle_round(&mut self, would_never_end: bool) -> Result<(), Fault> {
        let here = self.cursor.at..self.cursor.at;
        if would_never_end {
            let message = "a round of an input loop read nothing, so the loop would never end";
            return Err(Fault::in_input(here, message)
                .label("stuck here")
                .help("each round must take something from the input"));
        }
        self.idle_rounds += 1;
        if self.idle_rounds <= limits::IDLE_ROUNDS {
            return Ok(());
        }
        let limit = limits::IDLE_ROUNDS;
        Err(Fault::in_input(
            here,
            format!("input loops read nothing in more than the limit of {limit} rounds"),
        )
        .label("stuck here")
        .help("a count may be too high")
        .limit())
    }

    /// Counts the rounds of a loop before it begins, so that too many are refused at once.
    fn count_computing_rounds(&mut self, rounds: u64, span: Span) -> Result<(), Fault> {
        self.computing_rounds = self.computing_rounds.saturating_add(rounds);
        if self.computing_rounds <= limits::COMPUTING_ROUNDS {
            return Ok(());
        }
        let limit = limits::COMPUTING_ROUNDS;
        Err(Fault::at(
            span,
            format!("input loops compute for more than the limit of {limit} rounds in one case"),
        )
        .label(format!("{rounds} more rounds"))
        .help("a number that was read may be too high")
        .limit())
    }

    pub(super) fn repeat(
        &mut self,
        count: &'a Count<Expr>,
        body: &'a [InputStep],
        lists: &[(usize, usize)],
    ) -> Result<(), Fault> {
        let mut rounds = self.begin(count, body)?;
        let computes = |step: &InputStep| {
            matches!(
                step,
                InputStep::Set(..) | InputStep::For { .. } | InputStep::If { .. }
            )
        };
        if let Count::Times(times) = count
            && body.iter().any(computes)
            && !body.iter().any(InputStep::reads_text)
        {
            self.count_computing_rounds(rounds.rounds_left as u64, times.span)?;
            rounds.computes = true;
        }
        self.collect_rounds(body, lists, |steps| steps.another_round(&mut rounds))
    }

    pub(super) fn for_each(
        &mut self,
        items: &Items,
        body: &'a [InputStep],
        lists: &[(usize, usize)],
    ) -> Result<(), Fault> {
        let fixed = self.fix_items(items)?;
        self.count_computing_rounds(fixed.count(), items.span)?;
        let mut indices = 0..fixed.count();
        self.collect_rounds(body, lists, |steps| {
            let Some(index) = indices.next() else {
                return Ok(false);
            };
            steps.machine.meter_mut().tick(body.len() + 1)?;
            steps.bind_item(items, &fixed, index)?;
            Ok(true)
        })
    }

    /// Runs `body` for as long as `goes_on` says, and makes a list of each slot that is read in it.
    fn collect_rounds(
        &mut self,
        body: &'a [InputStep],
        lists: &[(usize, usize)],
        mut goes_on: impl FnMut(&mut Self) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let mut collected = vec![Vec::new(); lists.len()];
        while goes_on(self)? {
            self.run(body)?;
            self.charge_lists(lists.len())?;
            for (items, (slot, _)) in collected.iter_mut().zip(lists) {
                items.push(self.machine.reads()[*slot].clone());
            }
        }
        for (items, (_, slot)) in collected.into_iter().zip(lists) {
            self.machine.set_read(*slot, Datum::List(items.into()));
        }
        Ok(())
    }

    pub fn fix_items(&mut self, items: &Items) -> Result<ForItems, Fault> {
        let args = &items.args;
        Ok(match items.over {
            Over::Items(collection) => {
                ForItems::Values(self.machine.members(&args[0], collection)?.into_vec())
            }
            Over::Range => {
                let first = self.machine.integer(&args[0])?;
                let last = self.machine.integer(&args[1])?;
                let count = if first <= last {
                    last.abs_diff(first).saturating_add(1)
                } else {
                    0
                };
                ForItems::Range { first, count }
            }
            Over::Box => ForItems::Box {
                corner: self.machine.point(&args[0])?,
                rows: self.machine.integer(&args[1])?.max(0) as u64,
                cols: self.machine.integer(&args[2])?.max(0) as u64,
            },
        })
    }

    /// Gives the variable of a `for` the item of this round.
    pub fn bind_item(&mut self, items: &Items, fixed: &ForItems, index: u64) -> Result<(), Fault> {
        let item = match *fixed {
            ForItems::Values(ref values) => values[index as usize],
            ForItems::Range { first, .. } => first.wrapping_add_unsigned(index),
            ForItems::Box { corner, cols, .. } => {
                let offset = Cell::flat((index / cols) as i64, (index % cols) as i64);
                let Some(cell) = corner.plus(offset) else {
                    return Err(Fault::at(items.span, "the result does not fit in 64 bits")
                        .label("overflows"));
                };
                self.machine.pack(self.machine.wrap(cell))
            }
        };
        self.machine.set_local(items.local, item);
        Ok(())
    }
}
