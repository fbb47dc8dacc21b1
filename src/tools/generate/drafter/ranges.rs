//! How the drafter draws a number whose range is promised.

use super::{Drafter, Sizes};
use crate::lang::model::Token;
use crate::semantics::eval::Datum;
use crate::tools::generate::Rejection;
use crate::tools::generate::parts::Measure;
use crate::tools::generate::plan::Role;
use crate::tools::generate::random::Random;
use crate::tools::generate::settings::{Allowed, Interval};

/// A side that is taken from the middle of its range, or that is to be as large as may be, is at most this.
const LARGE_SIDE: i64 = 100;
/// Below this growth no size is taken from far up its range, so that small inputs come first.
const LEAST_GROWTH_FOR_LARGE: i64 = 30;

/// Which part of their promised ranges the numbers of one seed come from.
#[derive(Clone, Copy, PartialEq)]
pub enum RangeBias {
    /// The small numbers that would be drawn without a range.
    Small,
    /// Like `Small`, but a number that is not a size sometimes comes from anywhere in its range.
    Usual,
    Lowest,
    Highest,
    /// Each is at one end or the other, or between.
    Mixed,
}

impl RangeBias {
    pub fn random(random: &mut Random) -> Self {
        use RangeBias::{Highest, Lowest, Mixed, Usual};
        random.one_of([
            Usual, Usual, Usual, Usual, Mixed, Mixed, Mixed, Lowest, Highest,
        ])
    }

    /// Falls back after failed drafts, since extreme values may allow no valid input, or no quick one.
    pub fn after(self, failures: i64) -> Self {
        match (self, failures) {
            (_, 100..) => Self::Small,
            (Self::Lowest | Self::Highest, 5..) => Self::Mixed,
            _ => self,
        }
    }
}

impl Drafter<'_, '_, '_> {
    /// The range that is promised for a slot, if it has one. It may be empty.
    fn promised_range(&mut self, slot: usize) -> Result<Option<Interval>, Rejection> {
        let Some(bounds) = self.generator.plan.values[slot].bounds else {
            return Ok(None);
        };
        let least = self
            .stated(&bounds.least)?
            .ok_or(Rejection::OutOfRange(slot))?;
        // `never` is no bound.
        let most = self.stated(&bounds.most)?.unwrap_or(i64::MAX);
        Ok(Some(least..=most))
    }

    /// Whether both the settings and the promises allow this value.
    pub fn admits(&mut self, slot: usize, datum: &Datum) -> Result<bool, Rejection> {
        let is_promised = self
            .promised_range(slot)?
            .is_none_or(|range| Allowed::Range(range).admits(datum));
        Ok(is_promised && self.generator.settings.admits(slot, datum))
    }

    /// The width of a `grid rows`, if a value with a range states it.
    pub fn promised_width(&self, measure: Measure) -> Option<i64> {
        let values = &self.generator.plan.values;
        let slot = values
            .iter()
            .position(|value| matches!(value.role, Role::Width) && value.bounds.is_some())?;
        match self.scope.get(slot) {
            &Datum::Number(width) if measure == Measure::Width => Some(width),
            _ => None,
        }
    }

    pub fn promised_value(&mut self, slot: usize, token: Token) -> Result<Datum, Rejection> {
        let generator = self.generator;
        let set = generator.settings.values[slot].as_ref();
        let Some(promised) = self.promised_range(slot)? else {
            return Ok(self.value(slot, token, set));
        };
        let role = &generator.plan.values[slot].role;
        let measure = match role {
            Role::Extent(_, measure) => Some(*measure),
            Role::Width => Some(Measure::Width),
            _ => None,
        };
        let is_measured =
            measure.is_some_and(|measure| generator.settings.measures[measure as usize].is_some());
        let allowed = match set {
            Some(set) => set.within(&promised),
            None if promised.is_empty() => None,
            None if is_measured => Some(Allowed::Range(promised)),
            None => return Ok(Datum::Number(self.number_within(slot, &promised, measure))),
        };
        Ok(self.value(
            slot,
            token,
            Some(&allowed.ok_or(Rejection::OutOfRange(slot))?),
        ))
    }

    /// `measure` is what the number is the size of, if anything.
    fn number_within(&mut self, slot: usize, range: &Interval, measure: Option<Measure>) -> i64 {
        let (least, most) = range.clone().into_inner();
        let near_least = least..=most.min(least.saturating_add(self.side() - 1));
        let usual = match self.value(slot, Token::Integer, None) {
            Datum::Number(number) if range.contains(&number) => number,
            _ => self.work.random.within(near_least.clone()),
        };
        let is_placed = matches!(self.generator.plan.values[slot].role, Role::Coordinates(_));
        let is_side = matches!(measure, Some(Measure::Height | Measure::Width));
        let random = &mut self.work.random;
        let number = match self.scale.bias {
            RangeBias::Small => usual,
            // Any cell of the board is a likely choice already.
            _ if is_placed && random.percent(90) => usual,
            _ if self.scale.sizes == Sizes::Largest && is_side => most.min(LARGE_SIDE).max(least),
            RangeBias::Lowest => least,
            RangeBias::Highest => most,
            RangeBias::Usual if measure.is_some() || random.percent(70) => usual,
            RangeBias::Usual => self.grown(range),
            RangeBias::Mixed => {
                let high = if measure.is_some() {
                    most.min(least.saturating_add(LARGE_SIDE))
                } else {
                    most
                };
                let between = random.within(least..=high);
                random.one_of([least, least, most, most, usual, between])
            }
        };
        if most == i64::MAX && number > *near_least.end() {
            return usual;
        }
        if measure.is_none() || number <= usual.max(*near_least.end()) {
            return number;
        }
        // Each mobile piece multiplies the positions by the board's cells.
        let quotas = &self.generator.palette.quotas;
        let has_mobile = quotas.iter().any(|quota| quota.is_mobile)
            || self.generator.plan.model.blocks_change_board();
        // No quota limits the tiles that a named search keeps a set of, and each may double its positions.
        let searches = &self.generator.plan.model.searches;
        let keeps_sets = searches
            .iter()
            .flat_map(|search| &search.model.states)
            .any(|state| state.ty.is_set());
        if self.scale.growth < LEAST_GROWTH_FOR_LARGE || is_side && (has_mobile || keeps_sets) {
            return usual;
        }
        self.has_large_size = true;
        number
    }
}
