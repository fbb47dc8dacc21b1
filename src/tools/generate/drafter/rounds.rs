//! How the drafter goes round a loop.

use super::{Coverage, Drafter, TRIES};
use crate::semantics::eval::Datum;
use crate::tools::generate::draft::DraftItem;
use crate::tools::generate::parts::{InputPart, LoopEnd, LoopSpec, Measure};
use crate::tools::generate::{Rejection, text};

/// A loop that ends with its line is usually inside another, so their rounds multiply.
const MOST_ROUNDS_ON_A_LINE: i64 = 4;

impl<'a> Drafter<'_, '_, 'a> {
    pub(super) fn rounds(
        &mut self,
        rounds: LoopSpec<'a>,
        body: &[InputPart<'a>],
    ) -> Result<(), Rejection> {
        let breaks_off = rounds.measure == Measure::Cases && self.coverage == Coverage::FirstCase;
        let mut fixed = None;
        let count = match (rounds.end, self.guide.rounds()) {
            _ if breaks_off => 1,
            (LoopEnd::Count(times), _) => self
                .stated(times)?
                .ok_or(Rejection::Unmet(rounds.measure.name().into()))?,
            (LoopEnd::Items(items), _) => fixed
                .insert(self.computer().items(items)?)
                .count()
                .try_into()
                .unwrap_or(i64::MAX),
            (_, Some(count)) => count as i64,
            (_, None) if rounds.measure == Measure::Cases && self.generator.draws_lone_grid() => 1,
            (LoopEnd::Line, None)
                if self.generator.settings.measures[rounds.measure as usize].is_none() =>
            {
                self.extent(rounds.measure).min(MOST_ROUNDS_ON_A_LINE)
            }
            (_, None) => self.extent(rounds.measure),
        };
        let markers = self.place_markers(rounds, count);
        let mut lists = vec![Vec::new(); rounds.lists.len()];
        self.push(DraftItem::Open(rounds))?;
        for index in 0..count {
            if let (LoopEnd::Items(items), Some(fixed)) = (rounds.end, &fixed) {
                self.computer().bind(items, fixed, index as u64)?;
            }
            let marked = markers.iter().filter(|(round, ..)| *round == index);
            self.markers
                .extend(marked.map(|(_, slot, marker)| (*slot, marker.clone())));
            self.try_round(rounds, body)?;
            for (_, slot, _) in &markers {
                self.markers.remove(slot);
            }
            if let Some(computer) = &self.computer {
                for (items, (slot, _)) in lists.iter_mut().zip(rounds.lists) {
                    items.push(computer.get(*slot).clone());
                }
            }
        }
        if let Some(computer) = &mut self.computer {
            for (items, (_, slot)) in lists.into_iter().zip(rounds.lists) {
                computer.set(*slot, Datum::List(items.into()));
            }
        }
        if breaks_off {
            return Ok(());
        }
        self.push(DraftItem::Close(rounds))
    }

    /// Gives each marker a different round of the loop. Returns the round, the slot and the marker.
    fn place_markers(&mut self, rounds: LoopSpec<'a>, count: i64) -> Vec<(i64, usize, Datum)> {
        let mut placed: Vec<(i64, usize, Datum)> = Vec::new();
        for &(slot, _) in rounds.lists {
            for marker in &self.generator.plan.values[slot].markers {
                let mut round = self.work.random.within(0..=count - 1);
                while placed.iter().any(|(taken, ..)| *taken == round) {
                    round += 1;
                }
                placed.push((round, slot, marker.clone()));
            }
        }
        placed
    }

    /// Drafts a round, and does so again if that fails.
    fn try_round(&mut self, rounds: LoopSpec<'a>, body: &[InputPart<'a>]) -> Result<(), Rejection> {
        let is_case = rounds.measure == Measure::Cases;
        let items = self.draft.0.len();
        let taken = self.taken.len();
        let board = self.board;
        let weight = self.weight;
        let checkpoint = self.checkpoint(is_case);
        let mut tries = 1;
        loop {
            let made = self.round(rounds, body);
            if made.is_err() || is_case {
                self.taken.truncate(taken);
                self.board = board;
                self.restore(checkpoint.as_ref());
            }
            match made {
                Err(rejection)
                    if tries < TRIES && !rejection.is_limit() && !self.work.is_exhausted() =>
                {
                    self.truncate(items)
                }
                made => return made,
            }
            self.weight = weight;
            tries += 1;
        }
    }

    fn round(&mut self, rounds: LoopSpec<'a>, body: &[InputPart<'a>]) -> Result<(), Rejection> {
        let first = self.draft.0.len();
        self.push(DraftItem::Round)?;
        match rounds.measure {
            Measure::Cases => self.level(body)?,
            _ => self.parts(body)?,
        }
        if let LoopEnd::Terminator(terminator) = rounds.end {
            let written = text::write(&self.draft.0[first..], self.generator);
            let mut words = written.split_whitespace();
            if terminator
                .split_whitespace()
                .all(|word| words.next() == Some(word))
            {
                return Err(Rejection::Terminator(terminator.into()));
            }
        }
        Ok(())
    }
}
