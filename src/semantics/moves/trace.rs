//! Why moves are illegal, and what legal ones pay. The clauses report this as they run, but only if it is asked for.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::route::Onto;
use super::seen::Seen;
use super::step::Walk;
use super::{Exhaustive, Hop, Landing, Moves, Position, Pruning, VariantId};
use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Move, TileId, To};
use crate::semantics::eval::Stop;
use crate::semantics::eval::heap::Packed;

#[derive(Clone, Debug)]
pub enum Cause {
    /// A `when` is false.
    Guard,
    /// This cell is solid. It has no tile if it is off the board.
    Blocker(Cell, Option<TileId>),
    Solid(TileId),
    /// A step, a `shift` or a carried piece would leave the board.
    OffBoard,
    /// One of several pieces would cover another, or a solid cell.
    NoRoom,
    /// A cost or a time is `never`.
    Never,
    OutOfRange {
        state: usize,
        value: String,
    },
    Fail(Option<String>),
    EndlessSlide,
    /// A `choose`, a `from any`, a `to any` or a `repeat` offers nothing to try.
    NoChoice,
    /// This forced move is legal.
    Forced(Arc<str>),
}

#[derive(Clone, Debug)]
pub struct Reason {
    pub cause: Cause,
    /// `None` if no statement is to blame, as for the edge of the board.
    pub span: Option<Span>,
    pub seen: Vec<Seen>,
    /// The value of `there` at that moment.
    there: Cell,
}

/// A move that was tried, and is illegal.
#[derive(Clone, Debug)]
pub struct Refused {
    pub variant: VariantId,
    /// As in `route`. It lacks the choices and the piece unless details are wanted.
    pub label: Arc<str>,
    pub from: Cell,
    /// `None` if it was refused before that was known, or goes nowhere.
    pub to: Option<Cell>,
    pub reason: Reason,
}

/// What a part of a move's cost is for.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Charge {
    Move,
    EachStep,
    Wait,
    /// For entering this tile.
    Tile(TileId),
    Destruction(Arc<str>),
}

#[derive(Clone, Debug)]
pub struct Paid {
    pub amount: i64,
    pub charge: Charge,
    /// `None` for the default cost of 1.
    pub span: Option<Span>,
}

/// A move with its offset, its first cell and its choices. Copies that share the offset count as one.
type Attempt = (VariantId, Cell, Vec<Packed>);

#[derive(Default)]
pub(super) struct Trace {
    /// Whether labels and the values that clauses saw are wanted.
    is_detailed: bool,
    /// Those of the attempt under way.
    reasons: Vec<Reason>,
    /// With whether the same copy has a landing too, as a rider may.
    refused: Vec<(Attempt, bool, Refused)>,
    legal: FxHashSet<Attempt>,
    /// For the landing under way, and for each that has been added.
    paying: Vec<Paid>,
    paid: Vec<Vec<Paid>>,
}

impl Moves<'_> {
    pub fn legal_with_payments(&mut self, from: Position) -> Result<Vec<(Hop, Vec<Paid>)>, Fault> {
        self.hops_with_payments(from, &Exhaustive)
    }

    fn hops_with_payments(
        &mut self,
        from: Position,
        pruning: &impl Pruning,
    ) -> Result<Vec<(Hop, Vec<Paid>)>, Fault> {
        let (hops, trace) = self.tracing(false, |moves| moves.hops(from, pruning))?;
        Ok(hops.into_iter().zip(trace.paid).collect())
    }

    /// What a move of a route paid.
    pub fn payments(&mut self, from: Position, landing: &Landing) -> Result<Vec<Paid>, Fault> {
        let all = match self.model().query.has_one_piece() {
            true => self.hops_with_payments(from, &Onto(landing.there))?,
            false => self.legal_with_payments(from)?,
        };
        let found = all.into_iter().find(|(hop, _)| hop.landing == *landing);
        Ok(found.ok_or_else(super::lost)?.1)
    }

    /// Every illegal move from a position, with all that can be said of it.
    pub fn refused(&mut self, from: Position) -> Result<Vec<Refused>, Fault> {
        self.each_refusing(from, true, &mut Vec::new())
    }

    /// Like `each`, and lists the illegal moves too. Labels and values take far longer than the rest.
    pub fn each_refusing(
        &mut self,
        from: Position,
        is_detailed: bool,
        landings: &mut Vec<Landing>,
    ) -> Result<Vec<Refused>, Fault> {
        let ((), trace) =
            self.tracing(is_detailed, |moves| moves.each(from, &Exhaustive, landings))?;
        Ok(self.refusals(trace, from, landings.first()))
    }

    /// Why the goal's `when` or `cost` forbids ending here, if one does.
    pub fn why_not_goal(
        &mut self,
        at: Position,
        is_detailed: bool,
    ) -> Result<Option<Reason>, Fault> {
        let (cost, trace) = self.tracing(is_detailed, |moves| moves.cost_of_ending(at))?;
        Ok(trace.reasons.into_iter().next().filter(|_| cost.is_none()))
    }

    /// Why the start's `when` or `cost` rules out the first start that one does.
    pub fn why_not_start(&mut self) -> Result<Option<Reason>, Fault> {
        let ((), trace) = self.tracing(true, |moves| moves.starts(|_, _| Ok(())))?;
        Ok(trace.reasons.into_iter().next())
    }

    fn tracing<T>(
        &mut self,
        is_detailed: bool,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<(T, Trace), Fault> {
        self.trace = Some(Box::new(Trace {
            is_detailed,
            ..Trace::default()
        }));
        let result = work(self);
        Ok((result?, *self.trace.take().expect("it was put there")))
    }

    /// `legal` is any legal move from there.
    fn refusals(&self, trace: Trace, from: Position, legal: Option<&Landing>) -> Vec<Refused> {
        let (mut all, mut listed) = (Vec::new(), FxHashSet::default());
        for (attempt, has_landed, refused) in trace.refused {
            let has_legal_copy = !has_landed && trace.legal.contains(&attempt);
            if !has_legal_copy && listed.insert((attempt, refused.to)) {
                all.push(refused);
            }
        }
        let Some(forced) = legal
            .map(|landing| self.variant(landing.variant).rule)
            .filter(|rule| rule.forced)
        else {
            return all;
        };
        for id in self.variant_ids() {
            let variant = self.variant(id);
            if !variant.rule.forced && variant.family == id {
                let cause = Cause::Forced(Arc::clone(&forced.name));
                all.push(Refused {
                    variant: id,
                    label: Arc::clone(&variant.label),
                    from: from.cell,
                    to: self
                        .target(id, from.cell, from.cell)
                        .filter(|_| self.model().query.has_one_piece()),
                    reason: Reason {
                        cause,
                        span: Some(forced.span),
                        seen: Vec::new(),
                        there: from.cell,
                    },
                });
            }
        }
        all
    }

    /// Where a move was going, when a clause saw this `there`.
    fn target(&self, variant: VariantId, from: Cell, there: Cell) -> Option<Cell> {
        let variant = self.variant(variant);
        let is_by_offset =
            matches!(variant.rule.to, To::Offset) && (there == from || !variant.rule.repeats());
        let to = if is_by_offset {
            self.machine.wrap(from.plus(variant.offset)?)
        } else {
            there
        };
        (to != from).then_some(to)
    }

    #[inline]
    pub(super) fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// Notes why the move under way is illegal.
    #[inline]
    pub(super) fn refuse(
        &mut self,
        span: impl Into<Option<Span>>,
        cause: impl FnOnce(&Self) -> Cause,
    ) {
        if self.is_tracing() {
            self.add_reason(cause(self), span.into(), Vec::new());
        }
    }

    #[cold]
    fn add_reason(&mut self, cause: Cause, span: Option<Span>, seen: Vec<Seen>) {
        let there = self.machine.there();
        let reasons = self.trace.as_mut().map(|trace| &mut trace.reasons);
        reasons.expect("it is tracing").push(Reason {
            cause,
            span,
            seen,
            there,
        });
    }

    /// Notes a guard that is false, or a cost or a time that is `never`.
    #[cold]
    pub(super) fn refuse_by(&mut self, clause: &Expr, cause: Cause) -> Result<(), Stop> {
        if let Some(cell) = clause.blocked_cell(self.model()) {
            let cell = self.machine.point(cell)?;
            let tile = self.machine.tile(cell)?;
            self.add_reason(Cause::Blocker(cell, tile), Some(clause.span), Vec::new());
            return Ok(());
        }
        let part = super::seen::false_part(clause, &mut self.machine)?;
        let seen = self.seen_by(part)?;
        self.add_reason(cause, Some(part.span), seen);
        Ok(())
    }

    /// Empty unless the values are wanted.
    #[inline]
    pub(super) fn seen_by(&mut self, expr: &Expr) -> Result<Vec<Seen>, Stop> {
        match &self.trace {
            Some(trace) if trace.is_detailed => super::seen::values(expr, &mut self.machine),
            _ => Ok(Vec::new()),
        }
    }

    /// Gives the last reason these values, unless it has its own.
    pub(super) fn add_seen(&mut self, seen: Vec<Seen>) {
        let last = self
            .trace
            .as_mut()
            .and_then(|trace| trace.reasons.last_mut());
        if let Some(reason) = last.filter(|reason| reason.seen.is_empty()) {
            reason.seen = seen;
        }
    }

    /// The step at which a slide stops makes nothing illegal.
    pub(super) fn forget_reasons(&mut self) {
        if let Some(trace) = &mut self.trace {
            trace.reasons.clear();
        }
    }

    /// Gives the reasons so far to the move that has just been tried.
    #[cold]
    pub(super) fn end_attempt(
        &mut self,
        variant: VariantId,
        from: Cell,
        has_landed: bool,
    ) -> Result<(), Stop> {
        let trace = self.trace.as_mut().expect("it is tracing");
        let (is_detailed, mut reasons) = (trace.is_detailed, std::mem::take(&mut trace.reasons));
        let rule = self.variant(variant).rule;
        if reasons.is_empty() && !has_landed {
            reasons.push(Reason {
                cause: Cause::NoChoice,
                span: Some(rule.span),
                seen: Vec::new(),
                there: from,
            });
        }
        let is_chosen = reasons
            .iter()
            .all(|reason| !matches!(reason.cause, Cause::NoChoice));
        let mut label = Arc::clone(&self.variant(variant).label);
        // A label's template may be at fault just where a guard refuses the move.
        if is_detailed
            && is_chosen
            && let Ok(filled) = self.filled_label(variant, from)
        {
            label = filled;
        }
        if is_detailed && self.has_pieces() {
            label = (self
                .machine
                .alphabet()
                .written(self.machine.moving_symbol()?)
                + &label)
                .into();
        }
        let attempt = (self.variant(variant).family, from, self.chosen(rule));
        for reason in reasons {
            let to = self.target(variant, from, reason.there);
            let refused = Refused {
                variant,
                label: Arc::clone(&label),
                from,
                to,
                reason,
            };
            self.trace.as_mut().expect("it is tracing").refused.push((
                attempt.clone(),
                has_landed,
                refused,
            ));
        }
        let trace = self.trace.as_mut().expect("it is tracing");
        trace.legal.extend(has_landed.then_some(attempt));
        let bytes = size_of_val(&trace.refused[..]) + trace.legal.len() * size_of::<Attempt>();
        Ok(self.meter().afford(2 * bytes)?)
    }

    /// Notes what a move pays before any destruction.
    #[cold]
    pub(super) fn note_costs(
        &mut self,
        rule: &Move,
        walk: &Walk,
        waited: i64,
        cost: i64,
    ) -> Result<(), Stop> {
        let by = |clause: &Option<Expr>, charge, amount| {
            Some(Paid {
                amount,
                charge,
                span: Some(clause.as_ref()?.span),
            })
        };
        let stated = [
            by(&rule.wait, Charge::Wait, waited),
            by(&rule.cost_each, Charge::EachStep, walk.paid),
            by(&rule.cost, Charge::Move, cost),
        ];
        let mut all = Vec::from_iter(stated.into_iter().flatten());
        if rule.cost.is_none() && rule.cost_each.is_none() {
            let (model, there) = (self.model(), walk.last.there);
            let entered = self.machine.tile(there)?.filter(|_| there != walk.origin);
            let entered = entered.map(|tile| model.rubble(tile));
            all.push(Paid {
                amount: cost,
                charge: entered.map_or(Charge::Move, Charge::Tile),
                span: entered.and_then(|tile| Some(model.tiles[tile].cost.as_ref()?.span)),
            });
        }
        self.trace.as_mut().expect("it is tracing").paying = all;
        Ok(())
    }

    #[inline]
    pub(super) fn note_payment(&mut self, paid: impl FnOnce() -> Paid) {
        if let Some(trace) = &mut self.trace {
            trace.paying.push(paid());
        }
    }

    #[inline]
    pub(super) fn note_landing(&mut self) {
        if let Some(trace) = &mut self.trace {
            trace.paid.push(std::mem::take(&mut trace.paying));
        }
    }
}
