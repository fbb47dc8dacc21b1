//! Drafts cases, and repairs each one as soon as it is complete.

use rustc_hash::FxHashMap;

use super::{Coverage, Drafter};
use crate::tools::generate::Rejection;
use crate::tools::generate::draft::Draft;
use crate::tools::generate::guide::Guide;
use crate::tools::generate::parts::InputPart;

impl<'a> Drafter<'_, '_, 'a> {
    /// The whole input, or one round of a `cases`.
    pub(super) fn level(&mut self, parts: &[InputPart<'a>]) -> Result<(), Rejection> {
        let first = self.draft.0.len();
        let inner = parts.iter().position(InputPart::is_cases);
        let head = &parts[..inner.unwrap_or(parts.len())];
        let checkpoint = self.checkpoint(true);
        let weight = self.weight;
        self.parts(head)?;
        let Some((InputPart::Loop(rounds, body), after)) =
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
        // The 2 are the loop's `Open` and its first `Round`.
        self.shared.push(first..self.draft.0.len() + 2);
        let made = self.rounds(*rounds, body);
        self.shared.pop();
        made?;
        match self.coverage {
            Coverage::Whole => self.parts(after),
            Coverage::FirstCase => Ok(()),
        }
    }

    /// A draft of just the current case: the shared items, then those from `first` on. Also returns how
    /// many are shared.
    fn excerpt(&self, first: usize) -> (Draft<'a>, usize) {
        let mut items = Vec::new();
        for range in &self.shared {
            items.extend_from_slice(&self.draft.0[range.clone()]);
        }
        let shared = items.len();
        items.extend_from_slice(&self.draft.0[first..]);
        (Draft(items), shared)
    }

    fn repair_case(&mut self, first: usize) -> Result<(), Rejection> {
        if !self.repairs || self.work.is_exhausted() {
            return Ok(());
        }
        let (excerpt, shared) = self.excerpt(first);
        let repaired = self.work.repair(excerpt, shared)?;
        self.truncate(first);
        self.draft.0.extend(repaired.0.into_iter().skip(shared));
        Ok(())
    }

    /// Repairs the items that several cases share. They cannot change once a case is drafted, so they
    /// are repaired first, together with a throwaway case.
    fn repair_shared(&mut self, first: usize) -> Result<Option<Draft<'a>>, Rejection> {
        if !self.repairs || self.work.is_exhausted() || first == self.draft.0.len() {
            return Ok(None);
        }
        let (excerpt, shared) = self.excerpt(first);
        let no_changes = FxHashMap::default();
        let repaired = Drafter::redraft(self.work, &excerpt, &no_changes, Coverage::FirstCase)
            .and_then(|with_case| self.work.repair(with_case, shared));
        match repaired {
            Ok(mut repaired) => Ok(Some(Draft(repaired.0.split_off(shared)))),
            Err(rejection) if rejection.is_limit() => Err(rejection),
            // The throwaway case may be to blame, so the shared items stay as they are.
            Err(_) => Ok(None),
        }
    }
}
