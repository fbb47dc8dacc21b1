//! Makes several drafts for one seed, and keeps the one that suits it best.

use super::drafter::{Drafter, Reaching, Scale, Sizes};
use super::random::Random;
use super::trial::{Shelf, Trials};
use super::{Obstacle, Sample, Work};

const ATTEMPTS: i64 = 200;
/// Valid drafts after which the best is taken, whether or not it meets the wish.
const MOST_VALID: i64 = 20;
/// Drafts among which the longest route, or one without a route, is looked for.
const DRAFTS_COMPARED: i64 = 6;
/// After so many failures, ranges that are not set widen by their first size every `FAILURES_PER_STRETCH` more.
const FAILURES_BEFORE_STRETCH: i64 = 50;
const FAILURES_PER_STRETCH: i64 = 20;
/// Cells and values that may be drafted for one seed once there is a valid draft, and while there is none.
const MOST_DRAFTED: usize = 4 << 20;
const MOST_DRAFTED_IN_VAIN: usize = 64 << 20;

/// What one seed looks for among its drafts.
#[derive(Clone, Copy)]
pub enum Wish {
    Any,
    Route,
    Long,
    NoRoute,
}

impl Wish {
    pub fn random(random: &mut Random, needs_route: bool) -> Self {
        use Wish::{Any, Long, NoRoute, Route};
        match random.one_of([Any, Any, Route, Route, Long, Long, Long, NoRoute, NoRoute]) {
            NoRoute if needs_route => Any,
            wish => wish,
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
    pub fn choose(&mut self, wish: Wish, growth: u8, sizes: Sizes) -> Result<Sample<'a>, Obstacle> {
        let generator = self.generator;
        let plan = &generator.plan;
        // Comparing drafts is of no use without costs, and too slow where records put any number of pieces.
        let puts_pieces = plan
            .model
            .query
            .pieces
            .is_some_and(|pieces| pieces.tiles.bits & plan.put != 0);
        let wish = if puts_pieces || !generator.rules.seeks_route() {
            Wish::Any
        } else {
            wish
        };
        let shelf = Shelf::new(ATTEMPTS as usize, generator);
        let mut trials = Trials::new(generator, &shelf, generator.options.clone(), &self.clock);
        let rank = |sample: &Sample| (sample.is_tidy, wish.score(sample));
        let mut best: Option<Sample> = None;
        let mut obstacle = Obstacle::Misread;
        let mut valid = 0;
        let mut drafted = 0;
        let mut may_pass_over = true;
        let mut reaching = match sizes {
            Sizes::Usual if plan.has_ranges() => Reaching::random(&mut self.random),
            Sizes::Usual | Sizes::Largest => Reaching::Usual,
        };
        for attempt in 0..ATTEMPTS {
            let failures = attempt - valid;
            let scale = Scale {
                growth: (i64::from(growth) + failures * 2).min(100),
                stretch: 1 + (failures - FAILURES_BEFORE_STRETCH).max(0) / FAILURES_PER_STRETCH,
                sizes,
                reaching: reaching.after(failures),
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
                // Nobody asked for a draft that hard, so one of them is passed over.
                Err(found) if found.is_limit() && may_pass_over => {
                    self.clock.check()?;
                    may_pass_over = false;
                    reaching = Reaching::Timid;
                    if best.is_some() {
                        break;
                    }
                    obstacle = found;
                }
                // To go on trying would make a seed's input depend on the memory at hand.
                Err(found) if found.is_limit() => return Err(found),
                Err(found) => obstacle = obstacle.or_later(found),
            }
            let is_enough = match &best {
                Some(best) => valid >= MOST_VALID || best.is_tidy && wish.is_met(best, valid),
                None => false,
            };
            let most = if best.is_some() {
                MOST_DRAFTED
            } else {
                MOST_DRAFTED_IN_VAIN
            };
            if is_enough || attempt > 0 && drafted > most || self.is_exhausted() {
                break;
            }
        }
        best.ok_or(obstacle)
    }
}
