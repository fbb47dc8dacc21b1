//! Works out a row, by making each move under every assumption that it can tell apart.
//!
//! Whatever is unknown under the assumption, or at fault, is left to `Moves`. So a fault is reported
//! only if a real move meets it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Terms;
use super::row::{Action, Entry, Leap, Probe, Ray, RayStep, Row, SAME};
use crate::analysis::{Shape, forgets_origin};
use crate::cell::Offset;
use crate::error::Fault;
use crate::eval::Stop;
use crate::meter::Account;
use crate::model::alphabet::{Kinds, OUTSIDE};
use crate::model::expr::Expr;
use crate::moves::{Given, Moves, SHORT_RIDE, StateId, Trial, Undecided};
use crate::shortcut::Shortcut;

/// Most leaps have the same entries, which are stored once.
pub type SharedEntries = FxHashSet<Arc<[Entry]>>;

/// What one variant comes to under one assumption about `here`.
enum Verdict {
    Never,
    Tabulated(Action),
    /// It is left to `Moves`.
    General,
    /// The kind of `here` would settle more.
    NeedsHere,
}

struct Tabulator<'t, 'a> {
    moves: &'t mut Moves<'a>,
    terms: Terms,
    shared: &'t mut SharedEntries,
}

/// The row of a state.
pub fn tabulate(
    moves: &mut Moves,
    terms: Terms,
    shared: &mut SharedEntries,
    state: StateId,
) -> Result<Row, Fault> {
    let mut row = Row::default();

    for variant in moves.variant_ids() {
        moves.meter().check_time()?;
        let given = Given {
            variant,
            state,
            known_states: terms.states,
            here: None,
            other: None,
        };
        let shared_before = shared.len();
        let Some(action) = (Tabulator {
            moves,
            terms,
            shared,
        })
        .action(given) else {
            continue;
        };
        let entry_bytes = (shared.len() - shared_before) * size_of::<[Entry; 256]>();
        let bytes = action.bytes() + entry_bytes;
        moves.meter_mut().charge_more(Account::Table, bytes)?;

        let actions = row.actions_mut(moves.variant(variant).rule.forced);
        // Mirror images of a move often come to the same thing.
        if actions.last() != Some(&action) {
            actions.push(action);
        }
    }
    Ok(row)
}

impl<'a> Tabulator<'_, 'a> {
    /// `None` for a move that can never be made.
    fn action(&mut self, given: Given) -> Option<Action> {
        let verdict = self.verdict(given);
        if !matches!(verdict, Verdict::NeedsHere) {
            return verdict.action(given);
        }
        let mut index = Box::new([u8::MAX; 256]);
        let mut actions = Vec::new();
        for kind in self.terms.kinds.iter().filter(|&kind| kind != OUTSIDE) {
            let Some(action) = self
                .verdict(Given {
                    here: Some(kind),
                    ..given
                })
                .action(given)
            else {
                continue;
            };
            let known = actions.iter().position(|known| *known == action);
            index[usize::from(kind)] = known.unwrap_or(actions.len()) as u8;
            if known.is_none() {
                actions.push(action);
            }
        }
        (!actions.is_empty()).then_some(Action::ByHere(index, actions))
    }

    fn verdict(&mut self, given: Given) -> Verdict {
        let leading = self.moves.assumed_leading(given);
        if leading == Some(false) {
            return Verdict::Never;
        }
        match Shape::of(self.moves.variant(given.variant).rule) {
            Shape::Leap => self.leap(given),
            Shape::Ray(least, most) => self.ray(given, least, most, leading.is_some()),
            Shape::Other => Verdict::General,
        }
    }

    /// Whether to try again for each kind of `here`, if a clause asked for this cell.
    fn asks_for_here(&self, given: Given, needs: Option<Offset>) -> bool {
        needs == Some(Offset::STAY) && given.here.is_none() && self.terms.by_here
    }

    fn leap(&mut self, given: Given) -> Verdict {
        let offset = match self.moves.assumed_offset(given) {
            Ok(offset) if self.terms.padding.covers(offset) => offset,
            Err(stop) if self.asks_for_here(given, stop.needs()) => return Verdict::NeedsHere,
            Ok(_) | Err(_) => return Verdict::General,
        };
        let mut probed: Vec<&Expr> = Vec::new();
        let mut probes = Vec::new();
        for guard in self.moves.variant(given.variant).rule.guards() {
            let Some(probe) = self.probe(given, guard, offset) else {
                continue;
            };
            if probe.kinds.len() == 0 {
                return Verdict::Never;
            }
            probed.push(guard);
            if probe.kinds != self.terms.kinds {
                probes.push(probe);
            }
        }
        probes.sort_unstable();
        probes.dedup();

        // A move that stays enters no cell, and has a single entry.
        let stays = offset == Offset::STAY;
        let kinds = if stays {
            Kinds::from_iter([0])
        } else {
            self.terms.kinds
        };
        let mut entries = vec![Entry::Blocked; if stays { 1 } else { 256 }];
        for kind in kinds.iter() {
            let assumed = if stays {
                given
            } else {
                given.with(offset, kind)
            };
            let mut trial = self.moves.assumed_step(assumed, offset);
            let is_probed =
                |own: &Undecided| probed.iter().any(|guard| std::ptr::eq(*guard, own.guard));
            trial.undecided.retain(|own| !is_probed(own));
            let entry = self.entry(given, &trial, !stays && kind == OUTSIDE);
            let of_guards = trial.undecided.iter().map(|own| own.needs);
            let mut needs = of_guards.chain(trial.landing.as_ref().err().map(Stop::needs));
            if entry != Entry::Blocked && needs.any(|needs| self.asks_for_here(given, needs)) {
                return Verdict::NeedsHere;
            }
            entries[usize::from(kind)] = entry;
        }
        if entries.iter().all(|&entry| entry == Entry::Blocked) {
            return Verdict::Never;
        }
        let mut leap = Leap {
            variant: given.variant,
            offset,
            probes,
            entries: self.share(entries),
        };
        // A leap that needs no clauses may stand for its mirror image too.
        if leap.is_settled() {
            leap.variant = self.moves.variant(given.variant).family;
        }
        Verdict::Tabulated(Action::Leap(leap))
    }

    fn share(&mut self, entries: Vec<Entry>) -> Arc<[Entry]> {
        if let Some(known) = self.shared.get(&entries[..]) {
            return Arc::clone(known);
        }
        let entries: Arc<[Entry]> = entries.into();
        self.shared.insert(Arc::clone(&entries));
        entries
    }

    /// `crosses` says that the step went over the board's edge.
    fn entry(&self, given: Given, trial: &Trial, crosses: bool) -> Entry {
        if crosses && self.moves.model().wraps() {
            return Entry::Ask;
        }
        let landing = match &trial.landing {
            Ok(Some(landing)) => landing,
            Ok(None) => return Entry::Blocked,
            Err(_) => return Entry::Ask,
        };
        // A row that several states share cannot name the one that follows.
        let is_next_state_known = self.terms.knows_every_state || !trial.assigns;
        let next = if landing.state == given.state {
            SAME
        } else {
            landing.state
        };
        match u32::try_from(landing.cost) {
            Ok(_) if crosses || !is_next_state_known => Entry::Ask,
            Ok(cost) if trial.undecided.is_empty() => Entry::Go { cost, next },
            Ok(cost) => Entry::Guarded { cost, next },
            Err(_) => Entry::Ask,
        }
    }

    /// A guard that looks at the kind of one cell, other than the one entered, and at nothing else.
    fn probe(&mut self, given: Given, guard: &Expr, there: Offset) -> Option<Probe> {
        let offset = self
            .moves
            .assumed_guard(given, guard, there)
            .err()?
            .needs()?;
        let is_in_padding = self.terms.padding.covers(offset) && !self.moves.model().wraps();
        if offset != Offset::STAY && (offset == there || !is_in_padding) {
            return None;
        }
        let mut kinds = Kinds::default();
        for kind in self.terms.kinds.iter() {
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

    fn ray(
        &mut self,
        given: Given,
        least: &Expr,
        most: Option<&Expr>,
        is_leading_decided: bool,
    ) -> Verdict {
        let Ok(range) = self.moves.assumed_range(given, least, most) else {
            return Verdict::General;
        };
        if range.is_empty() {
            return Verdict::Never;
        }
        let (least, most) = range.into_inner();
        let variant = self.moves.variant(given.variant).clone();
        let offset = variant.offset;
        let is_plain =
            is_leading_decided && forgets_origin(variant.rule) && !self.moves.model().wraps();
        if !is_plain || least == 0 || offset == Offset::STAY || !self.terms.padding.covers(offset) {
            return Verdict::General;
        }
        let mut steps = Box::new([None; 256]);
        for kind in self.terms.kinds.iter() {
            let trial = self.moves.assumed_step(given.with(offset, kind), offset);
            if trial.step_cost.is_none() && trial.landing.is_ok() {
                continue;
            }
            let Some(step) = self.ray_step(given, &trial, kind == OUTSIDE) else {
                return Verdict::General;
            };
            steps[usize::from(kind)] = Some(step);
        }
        if steps.iter().flatten().all(|step| step.end.is_none()) {
            return Verdict::Never;
        }
        let may_stop_early = variant.may_stop_early
            && most > SHORT_RIDE
            && self.moves.shortcuts().allows(Shortcut::RiderStop);
        Verdict::Tabulated(Action::Ray(Ray {
            variant: variant.family,
            offset,
            least,
            most,
            may_stop_early,
            steps,
        }))
    }

    /// `None` if the step needs `Moves`.
    fn ray_step(&self, given: Given, trial: &Trial, crosses: bool) -> Option<RayStep> {
        let cost = u32::try_from(trial.step_cost?).ok()?;
        let end = match self.entry(given, trial, crosses) {
            Entry::Go { cost: whole, next } => Some((whole - cost, next)),
            Entry::Blocked if trial.is_step_decided && !crosses => None,
            Entry::Blocked | Entry::Guarded { .. } | Entry::Ask => return None,
        };
        Some(RayStep { cost, end })
    }
}

impl Verdict {
    fn action(self, given: Given) -> Option<Action> {
        match self {
            Self::Never => None,
            Self::Tabulated(action) => Some(action),
            Self::General | Self::NeedsHere => Some(Action::General(given.variant)),
        }
    }
}
