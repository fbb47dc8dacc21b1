//! Makes several drafts for one seed, and keeps the one that suits it best.

use super::drafter::{Drafter, RangeBias, Scale, Sizes};
use super::random::Random;
use super::trial::{InputArena, Trials};
use super::{Rejection, Sample, Work};

const ATTEMPTS: i64 = 200;
/// After this many valid drafts the best is taken, even if it misses the preference.
const MOST_VALID: i64 = 20;
/// How many drafts are compared in looking for a long route, or for no route.
const DRAFTS_COMPARED: i64 = 6;
/// After this many failed drafts, ranges that are not set begin to widen. They gain their original size
/// once for every `FAILURES_PER_STRETCH` further failures.
const FAILURES_BEFORE_STRETCH: i64 = 50;
const FAILURES_PER_STRETCH: i64 = 20;
/// Limits on the cells and values drafted for one seed: with a valid draft in hand, and without.
const MOST_DRAFTED: usize = 4 << 20;
const MOST_DRAFTED_IN_VAIN: usize = 64 << 20;

/// The kind of input that a seed prefers among its valid drafts.
#[derive(Clone, Copy)]
pub enum Preference {
    Any,
    Route,
    Long,
    NoRoute,
}

impl Preference {
    pub fn random(random: &mut Random, needs_route: bool) -> Self {
        use Preference::{Any, Long, NoRoute, Route};
        match random.one_of([Any, Any, Route, Route, Long, Long, Long, NoRoute, NoRoute]) {
            NoRoute if needs_route => Any,
            preference => preference,
        }
    }

    fn score(self, Sample { costs, .. }: &Sample) -> i64 {
        let share = |count: usize| (100 * count / costs.len().max(1)) as i64;
        match self {
            Self::Any => 0,
            Self::Route => share(costs.iter().flatten().filter(|&&cost| cost > 0).count()),
            Self::Long => costs.iter().flatten().max().copied().unwrap_or(-1),
            Self::NoRoute => share(costs.iter().filter(|cost| cost.is_none()).count()),
        }
    }

    fn is_met(self, best: &Sample, drafts: i64) -> bool {
        match self {
            Self::Any => true,
            Self::Route => self.score(best) >= 50,
            Self::Long => drafts >= DRAFTS_COMPARED && self.score(best) > 0,
            Self::NoRoute => drafts >= DRAFTS_COMPARED || self.score(best) >= 50,
        }
    }
}

impl<'a> Work<'_, 'a> {
    pub fn choose(
        &mut self,
        mut preference: Preference,
        growth: u8,
        sizes: Sizes,
    ) -> Result<Sample<'a>, Rejection> {
        let generator = self.generator;
        let plan = &generator.plan;
        // Comparing drafts is of no use without costs, and too slow where records put any number of pieces.
        let pieces = plan.model.query.pieces;
        let puts_pieces = pieces.is_some_and(|pieces| pieces.tiles.bits & plan.put != 0);
        if puts_pieces || !generator.rules.seeks_route() {
            preference = Preference::Any;
        }
        let arena = InputArena::new(ATTEMPTS as usize, generator);
        let mut trials = Trials::new(generator, &arena, generator.options.clone(), &self.clock);
        let rank = |sample: &Sample| (sample.has_clear_ends, preference.score(sample));
        let mut best: Option<Sample> = None;
        let mut rejection = Rejection::Misread;
        let mut valid = 0;
        let mut drafted = 0;
        let mut may_pass_over = true;
        let mut bias = match sizes {
            Sizes::Usual if plan.has_ranges() => RangeBias::random(&mut self.random),
            Sizes::Usual | Sizes::Largest => RangeBias::Usual,
        };
        for attempt in 0..ATTEMPTS {
            let failures = attempt - valid;
            let scale = Scale {
                growth: (i64::from(growth) + failures * 2).min(100),
                stretch: 1 + (failures - FAILURES_BEFORE_STRETCH).max(0) / FAILURES_PER_STRETCH,
                sizes,
                bias: bias.after(failures),
            };
            let sample = Drafter::draft(self, scale).and_then(|draft| {
                drafted += draft.weight();
                let sample = trials.run(draft)?;
                self.with_one_route(sample)
            });
            match sample {
                Ok(sample) => {
                    valid += 1;
                    if best.as_ref().is_none_or(|best| rank(&sample) >= rank(best)) {
                        best = Some(sample);
                    }
                }
                // The first draft that exceeds a limit is skipped, and later ones use smaller numbers.
                Err(found) if found.is_limit() && may_pass_over => {
                    self.clock.check()?;
                    may_pass_over = false;
                    bias = RangeBias::Small;
                    if best.is_some() {
                        break;
                    }
                    rejection = found;
                }
                // A second one ends the run, since each such draft is slow to fail.
                Err(found) if found.is_limit() => return Err(found),
                Err(found) => rejection = rejection.or_later(found),
            }
            let is_met = |best: &Sample| best.has_clear_ends && preference.is_met(best, valid);
            let (is_enough, most) = match &best {
                Some(best) => (valid >= MOST_VALID || is_met(best), MOST_DRAFTED),
                None => (false, MOST_DRAFTED_IN_VAIN),
            };
            if is_enough || attempt > 0 && drafted > most || self.is_exhausted() {
                break;
            }
        }
        best.ok_or(rejection)
    }
}
