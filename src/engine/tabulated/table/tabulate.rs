//! Works out a row, by making each move under every assumption that it can tell apart.
//!
//! Whatever is unknown under the assumption, or at fault, is left to `Moves`. So a fault is reported
//! only if a real move meets it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::TableScope;
use super::row::{Action, Effect, Leap, Probe, Row, SAME};
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::analysis;
use crate::lang::model::alphabet::{Kinds, OUTSIDE};
use crate::lang::model::expr::Expr;
use crate::semantics::moves::{Given, Moves, StateId, Trial};

/// Most leaps have the same effects, which are stored once.
pub type SharedEffects = FxHashSet<Arc<[Effect]>>;

struct Tabulator<'t, 'a> {
    moves: &'t mut Moves<'a>,
    scope: TableScope,
    shared: &'t mut SharedEffects,
}

/// The row of a state.
pub fn tabulate(
    moves: &mut Moves,
    scope: TableScope,
    shared: &mut SharedEffects,
    state: StateId,
) -> Result<Row, Fault> {
    let mut row = Vec::new();
    for variant in moves.variant_ids() {
        moves.meter().check_time()?;
        let given = Given {
            variant,
            state,
            known_states: scope.states,
            cell: None,
        };
        let shared_before = shared.len();
        let Some(action) = (Tabulator {
            moves,
            scope,
            shared,
        })
        .action(given) else {
            continue;
        };
        let effect_bytes = (shared.len() - shared_before) * size_of::<[Effect; 256]>();
        moves
            .meter_mut()
            .charge_more(Account::Table, size_of::<Action>() + effect_bytes)?;
        // Mirror images of a move often come to the same thing.
        if row.last() != Some(&action) {
            row.push(action);
        }
    }
    Ok(row)
}

impl Tabulator<'_, '_> {
    /// `None` for a move that can never be made.
    fn action(&mut self, given: Given) -> Option<Action> {
        if self.moves.fails_leading_guards(given) {
            return None;
        }
        if analysis::is_single_step(self.moves.variant(given.variant).rule)
            && let Ok(offset) = self.moves.assumed_offset(given)
            && self.scope.padding.covers(offset)
        {
            return self.leap(given, offset).map(Action::Leap);
        }
        Some(Action::Untabulated(given.variant))
    }

    fn leap(&mut self, given: Given, offset: Offset) -> Option<Leap> {
        let mut probed: Vec<&Expr> = Vec::new();
        let mut probes = Vec::new();
        for guard in self.moves.variant(given.variant).rule.guards() {
            let Some(probe) = self.probe(given, guard, offset) else {
                continue;
            };
            if probe.kinds.len() == 0 {
                return None;
            }
            probed.push(guard);
            if probe.kinds != self.scope.kinds {
                probes.push(probe);
            }
        }
        probes.sort_unstable();
        probes.dedup();

        // A move that stays enters no cell, and has a single effect.
        let stays = offset == Offset::STAY;
        let kinds = if stays {
            Kinds::from_iter([0])
        } else {
            self.scope.kinds
        };
        let mut effects = vec![Effect::Blocked; if stays { 1 } else { 256 }];
        for kind in kinds.iter() {
            let assumed = if stays {
                given
            } else {
                given.with(offset, kind)
            };
            let mut trial = self.moves.assumed_step(assumed, offset);
            let is_probed = |guard: &Expr| probed.iter().any(|known| std::ptr::eq(*known, guard));
            trial.undecided.retain(|guard| !is_probed(guard));
            effects[usize::from(kind)] = self.effect(given, &trial, !stays && kind == OUTSIDE);
        }
        if effects.iter().all(|&effect| effect == Effect::Blocked) {
            return None;
        }
        let mut leap = Leap {
            variant: given.variant,
            offset,
            probes,
            effects: self.share(effects),
        };
        // A leap that needs no clauses may stand for its mirror image too.
        if leap.is_fully_known() {
            leap.variant = self.moves.variant(given.variant).family;
        }
        Some(leap)
    }

    fn share(&mut self, effects: Vec<Effect>) -> Arc<[Effect]> {
        if let Some(known) = self.shared.get(&effects[..]) {
            return Arc::clone(known);
        }
        let effects: Arc<[Effect]> = effects.into();
        self.shared.insert(Arc::clone(&effects));
        effects
    }

    /// `crosses` says that the step went over the board's edge.
    fn effect(&self, given: Given, trial: &Trial, crosses: bool) -> Effect {
        if crosses && self.moves.model().wraps() {
            return Effect::Unknown;
        }
        let landing = match &trial.landing {
            Ok(Some(landing)) => landing,
            Ok(None) => return Effect::Blocked,
            Err(_) => return Effect::Unknown,
        };
        // After a `set`, the next state also depends on the values that are not assumed.
        let is_next_state_known = self.scope.knows_every_state || !trial.assigns;
        let next = if landing.state == given.state {
            SAME
        } else {
            landing.state
        };
        match u32::try_from(landing.cost) {
            Ok(cost) if !crosses && is_next_state_known && trial.undecided.is_empty() => {
                Effect::Go { cost, next }
            }
            Ok(_) | Err(_) => Effect::Unknown,
        }
    }

    /// A guard that looks at the kind of one cell, other than the one entered, and at nothing else.
    fn probe(&mut self, given: Given, guard: &Expr, there: Offset) -> Option<Probe> {
        let offset = self
            .moves
            .assumed_guard(given, guard, there)
            .err()?
            .needs()?;
        let is_in_padding = self.scope.padding.covers(offset) && !self.moves.model().wraps();
        if offset != Offset::STAY && (offset == there || !is_in_padding) {
            return None;
        }
        let mut kinds = Kinds::default();
        for kind in self.scope.kinds.iter() {
            if self
                .moves
                .assumed_guard(given.with(offset, kind), guard, there)
                .ok()?
            {
                kinds.insert(kind);
            }
        }
        Some(Probe { offset, kinds })
    }
}
