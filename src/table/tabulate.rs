//! Works out a row, by making each move under every assumption that it can tell apart.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::mover::{Landing, Mover};
use super::row::{Action, Entry, Leap, Probe, Ray, RayStep, Row, SAME};
use super::state::StateId;
use super::variant::{SHORT_RIDE, VariantId, forgets_origin};
use crate::cell::Offset;
use crate::error::Fault;
use crate::eval::Assumption;
use crate::model::alphabet::{Kind, Kinds, OUTSIDE};
use crate::model::expr::Expr;
use crate::model::{Move, Repeat, To};

/// What rows may take for granted about the boards that they are used on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Terms {
    /// The kinds that may occur, with `OUTSIDE`.
    pub kinds: Kinds,
    /// How far past the board the search pads it: rows and columns, then levels.
    pub pad: u64,
    pub level_pad: u64,
    /// Whether telling apart every pair of kinds is worth the time.
    pub by_here: bool,
}

impl Terms {
    pub fn reaches(&self, offset: Offset) -> bool {
        offset.reach() <= self.pad && offset.level.unsigned_abs() <= self.level_pad
    }
}

pub struct Tabulator<'t, 'a> {
    pub mover: &'t mut Mover<'a>,
    pub terms: Terms,
    /// Most rows have the same entries, which are stored once.
    pub shared: &'t mut FxHashSet<Arc<[Entry]>>,
}

/// The kind of `here` would settle more.
struct WantsHere;

impl<'a> Tabulator<'_, 'a> {
    pub fn row(&mut self, state: StateId) -> Row {
        let mut row = Row::default();
        self.mover.take_state(state);
        for variant in 0..self.mover.variants.len() {
            let Some(action) = self.action(variant) else {
                continue;
            };
            let actions = if self.mover.variants[variant].rule.forced {
                &mut row.forced
            } else {
                &mut row.free
            };
            // Mirror images of a move often come to the same thing.
            if actions.last() != Some(&action) {
                actions.push(action);
            }
        }
        self.mover.machine.assumed = None;
        row
    }

    fn action(&mut self, variant: VariantId) -> Option<Action> {
        if let Ok(action) = self.given_here(variant, None) {
            return action;
        }
        let (mut index, mut actions) = (Box::new([u8::MAX; 256]), Vec::new());
        for kind in self.terms.kinds.iter().filter(|&kind| kind != OUTSIDE) {
            let Ok(Some(action)) = self.given_here(variant, Some(kind)) else {
                continue;
            };
            let at = actions
                .iter()
                .position(|known| *known == action)
                .unwrap_or(actions.len());
            actions.extend((at == actions.len()).then_some(action));
            index[usize::from(kind)] = at as u8;
        }
        (!actions.is_empty()).then_some(Action::ByHere(index, actions))
    }

    /// Starts the move afresh, with these cells known.
    fn assume(&mut self, variant: VariantId, kinds: [Option<(Offset, Kind)>; 2]) -> &'a Move {
        let kinds = kinds.into_iter().flatten().collect();
        self.mover.machine.assumed = Some(Assumption {
            kinds,
            states: self.mover.states.small,
            wanted: None,
        });
        self.mover.doubts.clear();
        self.mover.landings.clear();
        self.mover.aim(variant, Offset::STAY)
    }

    fn wanted(&self) -> Option<Offset> {
        self.mover.machine.assumed.as_ref()?.wanted
    }

    /// `None` for a move that can never be made.
    fn given_here(
        &mut self,
        variant: VariantId,
        here: Option<Kind>,
    ) -> Result<Option<Action>, WantsHere> {
        let here = here.map(|kind| (Offset::STAY, kind));
        let may_ask = here.is_none() && self.terms.by_here;
        let rule = self.assume(variant, [here, None]);
        if self.mover.holds(&rule.leading) == Ok(false) {
            return Ok(None);
        }
        let general = Some(Action::General(variant));
        let offset = match (&rule.to, &rule.repeat) {
            (To::Offset, Repeat::Counted(least, most)) => {
                return Ok(self.ray(variant, least, most.as_ref()).unwrap_or(general));
            }
            (To::Any(_), _) | (_, Repeat::Counted(..) | Repeat::Slide(_)) => return Ok(general),
            _ => match self.mover.aim_step(rule, Offset::STAY) {
                Ok(offset) if self.terms.reaches(offset) => offset,
                Err(_) if may_ask && self.wanted() == Some(Offset::STAY) => return Err(WantsHere),
                _ => return Ok(general),
            },
        };
        let probed: Vec<(&Expr, Probe)> = rule
            .guards()
            .filter_map(|guard| Some((guard, self.probe(variant, guard, here, offset)?)))
            .collect();
        if probed.iter().any(|(_, probe)| probe.kinds.len() == 0) {
            return Ok(None);
        }
        let stays = offset == Offset::STAY;
        let mut entries = vec![Entry::Blocked; if stays { 1 } else { 256 }];
        for kind in if stays {
            Kinds::from_iter([0])
        } else {
            self.terms.kinds
        }
        .iter()
        {
            self.assume(variant, [here, (!stays).then_some((offset, kind))]);
            let made = match self.mover.holds(&rule.leading) {
                Ok(true) => self.mover.single_step(rule, Offset::STAY, offset),
                refused => refused.map(drop),
            };
            self.mover.doubts.retain(|(doubted, _)| {
                probed
                    .iter()
                    .all(|(guard, _)| !std::ptr::eq(*guard, *doubted))
            });
            let crosses = !stays && kind == OUTSIDE;
            let entry = self.entry(made, crosses);
            let mut wanted = self
                .mover
                .doubts
                .iter()
                .map(|(_, wanted)| *wanted)
                .chain([self.wanted()]);
            if may_ask
                && entry != Entry::Blocked
                && wanted.any(|wanted| wanted == Some(Offset::STAY))
            {
                return Err(WantsHere);
            }
            entries[usize::from(kind)] = entry;
        }
        if entries.iter().all(|&entry| entry == Entry::Blocked) {
            return Ok(None);
        }
        let mut probes: Vec<Probe> = probed
            .into_iter()
            .map(|(_, probe)| probe)
            .filter(|probe| probe.kinds != self.terms.kinds)
            .collect();
        probes.sort_unstable();
        probes.dedup();
        let entries = self
            .shared
            .get(&entries[..])
            .cloned()
            .unwrap_or_else(|| entries.into());
        self.shared.insert(Arc::clone(&entries));
        // A leap that needs no mover may stand for its mirror image too.
        let is_settled = entries
            .iter()
            .all(|entry| matches!(entry, Entry::Blocked | Entry::Go { .. }));
        let variant = if is_settled {
            self.mover.variants[variant].family
        } else {
            variant
        };
        Ok(Some(Action::Leap(Leap {
            variant,
            offset,
            probes,
            entries,
        })))
    }

    /// Reads the move just made. `crosses` says that it went over the board's edge.
    fn entry(&self, made: Result<(), Fault>, crosses: bool) -> Entry {
        let mover = &*self.mover;
        match (made, mover.landings.last()) {
            _ if crosses && mover.machine.model.wraps() => Entry::Ask,
            (Ok(()), None) => Entry::Blocked,
            (Ok(()), Some(&Landing { cost, state, .. }))
                if !crosses && (mover.states.all_small() || !mover.assigned) =>
            {
                let next = if state == mover.current { SAME } else { state };
                match u32::try_from(cost) {
                    Ok(cost) if mover.doubts.is_empty() => Entry::Go { cost, next },
                    Ok(cost) => Entry::Guarded { cost, next },
                    Err(_) => Entry::Ask,
                }
            }
            _ => Entry::Ask,
        }
    }

    /// A guard that looks at the kind of one cell, other than the one entered, and at nothing else.
    fn probe(
        &mut self,
        variant: VariantId,
        guard: &Expr,
        here: Option<(Offset, Kind)>,
        there: Offset,
    ) -> Option<Probe> {
        let test = |this: &mut Self, cell| {
            let rule = this.assume(variant, [here, cell]);
            this.mover.machine.is_stepping =
                !rule.leading.iter().any(|own| std::ptr::eq(own, guard));
            this.mover.machine.there = there;
            this.mover.machine.test(guard).ok()
        };
        let offset = if test(self, None).is_none() {
            self.wanted()?
        } else {
            return None;
        };
        let is_here = offset == Offset::STAY;
        if !is_here
            && (offset == there || !self.terms.reaches(offset) || self.mover.machine.model.wraps())
        {
            return None;
        }
        let mut kinds = Kinds::default();
        for kind in self.terms.kinds.iter() {
            if test(self, Some((offset, kind)))? {
                kinds.insert(kind);
            }
        }
        Some(Probe { offset, kinds })
    }

    /// `None` if it cannot be tabulated, and `Some(None)` if it can never be made.
    fn ray(
        &mut self,
        variant: VariantId,
        least: &Expr,
        most: Option<&Expr>,
    ) -> Option<Option<Action>> {
        let (rule, offset, prunable) = {
            let variant = &self.mover.variants[variant];
            (variant.rule, variant.offset, variant.prunable)
        };
        let (least, most) = self.mover.range(least, most).ok()?;
        if least > most {
            return Some(None);
        }
        let is_plain = self.mover.doubts.is_empty()
            && forgets_origin(rule)
            && !self.mover.machine.model.wraps();
        if !is_plain || least == 0 || offset == Offset::STAY || !self.terms.reaches(offset) {
            return None;
        }
        let mut steps = Box::new([None; 256]);
        for kind in self.terms.kinds.iter() {
            self.assume(variant, [None, Some((offset, kind))]);
            let Some((ground, cost)) = self.mover.step(rule, Offset::STAY, offset).ok()? else {
                continue;
            };
            let each_is_certain = self.mover.doubts.is_empty();
            let made = self.mover.finish(rule, Offset::STAY, ground, 0, 1);
            let end = match self.entry(made, kind == OUTSIDE) {
                Entry::Go { cost, next } => Some((cost, next)),
                Entry::Blocked if each_is_certain && kind != OUTSIDE => None,
                _ => return None,
            };
            steps[usize::from(kind)] = Some(RayStep {
                cost: u32::try_from(cost).ok()?,
                end,
            });
        }
        let can_end = steps.iter().flatten().any(|step| step.end.is_some());
        let variant = self.mover.variants[variant].family;
        Some(can_end.then_some(Action::Ray(Ray {
            variant,
            offset,
            least,
            most,
            prunable: prunable && most > SHORT_RIDE,
            steps,
        })))
    }
}
