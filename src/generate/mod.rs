//! Makes random inputs from the rules' `input` statement, and makes them smaller.
//!
//! Each is drafted to fit what the rules seem to want, and then read and solved like any other, so a
//! wrong guess costs another try and never gives an invalid input. Drafts are chosen by their costs
//! alone, which no engine can change.

mod cut;
mod draft;
mod drafter;
mod layout;
mod obstacle;
mod paint;
mod palette;
mod plan;
mod random;
mod scope;
mod settings;
mod shrink;
mod text;
mod trial;

use std::fmt;

use crate::{Error, Options, Rules};
use draft::{Draft, Item};
use drafter::{Drafter, Scale};
use layout::Layout;
use obstacle::Obstacle;
use palette::Palette;
use plan::Plan;
use random::Random;
use settings::Settings;
use trial::{Shelf, Trials};

const ATTEMPTS: i64 = 200;
/// Cells and values that may be drafted for one seed once a second draft has been tried.
const MOST_BYTES_DRAFTED: usize = 4 << 20;

/// Makes valid random inputs for one rule file.
///
/// ```
/// use gridrule::{Generator, Options, Rules};
///
/// let rules = Rules::load("knight")?;
/// let generator = Generator::new(&rules, &Options::new()).set("rows", "3")?.set("cols", "4..9")?;
/// let sample = generator.generate(7)?;
/// assert!(sample.input().starts_with("3 "));
/// assert_eq!(sample.input(), generator.generate(7)?.input());
/// # Ok::<(), gridrule::Error>(())
/// ```
pub struct Generator<'a> {
    rules: &'a Rules,
    options: Options,
    plan: Plan<'a>,
    palette: Palette<'a>,
    settings: Settings,
    layout: Layout<'a>,
}

/// A valid input, with its answers.
#[derive(Clone)]
pub struct Sample<'a> {
    rules: &'a Rules,
    draft: Draft<'a>,
    input: String,
    output: String,
    costs: Vec<Option<i64>>,
    /// Whether each start and goal that is given by position stands apart, on open ground.
    is_tidy: bool,
}

impl Sample<'_> {
    /// The input, which ends in a line break.
    pub fn input(&self) -> &str {
        &self.input
    }

    /// What solving it prints.
    pub fn output(&self) -> &str {
        &self.output
    }

    /// The cost of each answer, or `None` where there is no route.
    pub fn costs(&self) -> &[Option<i64>] {
        &self.costs
    }
}

impl fmt::Debug for Sample<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Sample")
            .field("input", &self.input)
            .field("output", &self.output)
            .finish_non_exhaustive()
    }
}

impl<'a> Generator<'a> {
    /// A generator of small inputs. `options` bound the search that solves each one.
    pub fn new(rules: &'a Rules, options: &Options) -> Self {
        let plan = Plan::new(rules.written());
        let palette = Palette::new(&plan);
        let settings = Settings::new(&plan);
        Self {
            rules,
            options: options.clone(),
            plan,
            palette,
            settings,
            layout: Layout::new(rules),
        }
    }

    /// Constrains a value that is read, a tile, `cases`, `records`, `height`, `width` or `depth`, as
    /// `--set NAME=RANGE` does: `3`, `2..8`, or for a tile also `10..30%`.
    pub fn set(mut self, name: &str, range: &str) -> Result<Self, Error> {
        self.settings
            .add(&self.plan, &self.palette, name, range)
            .map_err(|fault| Error::new(fault, None))?;
        Ok(self)
    }

    /// The input of this seed. The same rules, settings and seed give the same input on every machine.
    pub fn generate(&self, seed: u64) -> Result<Sample<'a>, Error> {
        self.generate_small(seed, 100)
    }

    /// Like [`generate`](Self::generate), but keeps sizes and numbers low: the more so, the further
    /// `growth` is below 100.
    pub fn generate_small(&self, seed: u64, growth: u8) -> Result<Sample<'a>, Error> {
        let mut random = Random::new(seed);
        let wish = random.one_of([
            Wish::Any,
            Wish::Any,
            Wish::Route,
            Wish::Route,
            Wish::Long,
            Wish::Long,
            Wish::Long,
            Wish::NoRoute,
            Wish::NoRoute,
        ]);
        let mut best = None::<Sample>;
        let mut obstacle = Obstacle::Misread;
        let mut valid = 0;
        let mut bytes = 0;
        let shelf = Shelf::new(ATTEMPTS as usize);
        let mut trials = Trials::new(self, &shelf);
        for attempt in 0..ATTEMPTS {
            let failures = attempt - valid;
            let scale = Scale {
                growth: (i64::from(growth) + failures * 2).min(100),
                stretch: 1 + (failures - 50).max(0) / 20,
            };
            let sample = Drafter::draft(self, &mut random, scale).and_then(|draft| {
                bytes += draft
                    .0
                    .iter()
                    .map(|item| {
                        if let Item::Board(_, size, _) = item {
                            size.cells()
                        } else {
                            1
                        }
                    })
                    .sum::<usize>();
                let text = text::write(&draft.0, self);
                trials.run(draft, text)
            });
            match sample {
                Ok(sample) => {
                    valid += 1;
                    best = best
                        .into_iter()
                        .chain([sample])
                        .max_by_key(|sample| (sample.is_tidy, wish.score(sample)));
                }
                Err(found) if found.is_final() => return Err(found.explain(self)),
                Err(found) => obstacle = found,
            }
            let is_enough = best
                .as_ref()
                .is_some_and(|best| valid >= 20 || best.is_tidy && wish.is_met(best, valid));
            if is_enough
                || attempt > 0 && bytes > MOST_BYTES_DRAFTED * if best.is_some() { 1 } else { 16 }
            {
                break;
            }
        }
        best.ok_or_else(|| obstacle.explain(self))
    }
}

/// What one seed looks for among its drafts.
#[derive(Clone, Copy)]
enum Wish {
    Any,
    Route,
    Long,
    NoRoute,
}

impl Wish {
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
            Self::Long => drafts >= 6 && self.score(best) > 0,
            Self::NoRoute => drafts >= 6 || self.score(best) >= 50,
        }
    }
}
