//! How the drafter has each case repaired as soon as it is drafted.

use rustc_hash::FxHashMap;

use super::{Drafter, Reach};
use crate::tools::generate::Obstacle;
use crate::tools::generate::draft::Draft;
use crate::tools::generate::guide::Guide;
use crate::tools::generate::parts::Part;

impl<'a> Drafter<'_, '_, 'a> {
    /// The whole input, or one round of a `cases`.
    pub(super) fn level(&mut self, parts: &[Part<'a>]) -> Result<(), Obstacle> {
        let first = self.draft.0.len();
        let inner = parts.iter().position(Part::is_cases);
        let head = &parts[..inner.unwrap_or(parts.len())];
        let checkpoint = self.checkpoint(true);
        let weight = self.weight;
        self.parts(head)?;
        let Some((Part::Loop(rounds, body), after)) =
            inner.and_then(|inner| parts[inner..].split_first())
        else {
            return self.repair_case(first);
        };
        if let Some(repaired) = self.repair_shared(first)? {
            self.truncate(first);
            self.restore(checkpoint.as_ref());
            self.weight = weight;
            self.guide = Guide::new(&repaired, &FxHashMap::default());
            let made = self.parts(head);
            self.guide = Guide::default();
            made?;
        }
        // The loop will open with two items of its own.
        self.shared.push(first..self.draft.0.len() + 2);
        let made = self.rounds(*rounds, body);
        self.shared.pop();
        made?;
        match self.reach {
            Reach::Whole => self.parts(after),
            Reach::FirstCase => Ok(()),
        }
    }

    /// The items from `first` on, after those that they share with other cases. Also says how many are shared.
    fn excerpt(&self, first: usize) -> (Draft<'a>, usize) {
        let mut items = Vec::new();
        for range in &self.shared {
            items.extend_from_slice(&self.draft.0[range.clone()]);
        }
        let shared = items.len();
        items.extend_from_slice(&self.draft.0[first..]);
        (Draft(items), shared)
    }

    fn repair_case(&mut self, first: usize) -> Result<(), Obstacle> {
        if !self.repairs || self.work.is_exhausted() {
            return Ok(());
        }
        let (excerpt, shared) = self.excerpt(first);
        let repaired = self.work.repair(excerpt, shared)?;
        self.truncate(first);
        self.draft.0.extend(repaired.0.into_iter().skip(shared));
        Ok(())
    }

    /// What many cases share can be changed only before any of them is drafted. So it is repaired
    /// together with a case that is drafted just for that.
    fn repair_shared(&mut self, first: usize) -> Result<Option<Draft<'a>>, Obstacle> {
        if !self.repairs || self.work.is_exhausted() || first == self.draft.0.len() {
            return Ok(None);
        }
        let (excerpt, shared) = self.excerpt(first);
        let repaired =
            Drafter::redraft(self.work, &excerpt, &FxHashMap::default(), Reach::FirstCase)
                .and_then(|with_case| self.work.repair(with_case, shared));
        match repaired {
            Ok(mut repaired) => Ok(Some(Draft(repaired.0.split_off(shared)))),
            Err(obstacle) if obstacle.is_limit() => Err(obstacle),
            // The fault may be that one case's own.
            Err(_) => Ok(None),
        }
    }
}
