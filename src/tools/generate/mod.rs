//! Makes random inputs from the rules' `input` statement, and makes them smaller.
//!
//! Each is drafted to fit what the rules seem to want, and then read and solved like any other, so a
//! wrong guess costs another try and never gives an invalid input. Drafts are chosen by their costs
//! alone, which no engine can change. What chance would seldom give is found by changing a draft a
//! little at a time: `repair` makes it keep the promises, and `climb` makes it hard.

mod choose;
mod climb;
mod cut;
mod draft;
mod drafter;
mod edit;
mod guide;
mod joined;
mod layout;
mod paint;
mod palette;
mod parts;
mod plan;
mod random;
mod rejection;
mod repair;
mod scope;
mod settings;
mod shrink;
mod text;
mod trial;
mod usage;

use std::fmt;

use crate::base::error::Fault;
use crate::base::meter::Clock;
use crate::lang::model::Format;
use crate::{Error, Options, Rules};
use choose::Preference;
pub use climb::Objective;
use climb::{Aim, ClimbBudget};
use draft::Draft;
use drafter::{Scale, Sizes};
use layout::LineLayout;
use palette::TilePalette;
use parts::{InputPart, LoopEnd, Measure};
use plan::InputPlan;
use random::Random;
use rejection::Rejection;
use settings::Settings;

/// The limit, for one seed, on the bytes of text that failed repairs have tried.
const MOST_BYTES_WASTED: usize = 64 << 20;
/// The limit, for one seed, on the positions expanded in failing to make a route unique.
const MOST_EXPANDED_IN_VAIN: u64 = 8_000_000;
/// The memory limit when there are no settings, which is ample for the small default boards.
const MEMORY_UNASKED: u64 = 256 << 20;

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
    plan: InputPlan<'a>,
    palette: TilePalette<'a>,
    settings: Settings,
    layout: LineLayout<'a>,
    wants_routes: bool,
    wants_one_route: bool,
    maximized: Option<(Objective, ClimbBudget)>,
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
    has_clear_ends: bool,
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

    /// Whether some answer has no route, in rules that look for one.
    pub fn lacks_route(&self) -> bool {
        self.rules.seeks_route() && self.costs.contains(&None)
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
    /// A generator of small inputs. `options` bound the work of making each one.
    pub fn new(rules: &'a Rules, options: &Options) -> Self {
        let plan = InputPlan::new(rules.written());
        let palette = TilePalette::new(&plan);
        let settings = Settings::new(&plan);
        Self {
            rules,
            options: options.clone(),
            plan,
            palette,
            settings,
            layout: LineLayout::new(rules),
            wants_routes: rules.model().promises.route.is_some(),
            wants_one_route: false,
            maximized: None,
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

    /// Makes only inputs in which each answer has a route, as `require route` in the rules does.
    pub fn require_route(mut self) -> Self {
        self.wants_routes = self.rules.seeks_route();
        self
    }

    /// Makes only inputs in which each answer has exactly one cheapest route. It is an error if the
    /// routes of these rules cannot be counted.
    pub fn unique(mut self) -> Result<Self, Error> {
        self.need_route("`--unique`")?;
        if self.plan.model.query.minimize_max || self.plan.model.waits() {
            let fault = Fault::plain(
                "`--unique` cannot count routes under `minimize max`, or where a move waits",
            );
            return Err(Error::new(fault, None));
        }
        self.wants_one_route = true;
        Ok(self.require_route())
    }

    /// Improves each input by local search, for `effort` rounds or else for a fixed amount of
    /// work. It is an error if the rules look for no route.
    pub fn maximize(mut self, objective: Objective, effort: Option<u64>) -> Result<Self, Error> {
        self.need_route("`--maximize`")?;
        let budget = effort.map_or(ClimbBudget::USUAL, ClimbBudget::rounds);
        self.maximized = Some((objective, budget));
        Ok(self)
    }

    /// Prefers a costly route. If `is_hard`, works on that, but for less long than [`maximize`](Self::maximize) does.
    #[cfg(feature = "playground")]
    pub(crate) fn costly(mut self, is_hard: bool) -> Self {
        let effort = match is_hard {
            true => ClimbBudget::SHORT,
            false if self.needs_climb() => ClimbBudget::SHORTEST,
            false => ClimbBudget::rounds(0),
        };
        self.maximized = self
            .rules
            .seeks_route()
            .then_some((Objective::Cost, effort));
        self
    }

    /// Whether chance seldom gives a route of more than a move or two.
    fn needs_climb(&self) -> bool {
        let model = self.plan.model;
        self.rules.seeks_route()
            && (model.blocks_change_board()
                || model.query.pieces.is_some_and(|pieces| pieces.joined))
    }

    /// The memory limit for reading or solving one draft.
    fn max_memory(&self) -> u64 {
        if self.settings.given.is_empty() {
            self.options.max_memory.min(MEMORY_UNASKED)
        } else {
            self.options.max_memory
        }
    }

    /// Whether cases may need repair: for a `require`, or to have a route.
    fn has_promises(&self) -> bool {
        self.wants_routes || !self.plan.model.promises.tests.is_empty()
    }

    /// Whether a `grid alone or among text` can be the whole input, and so needs no walls to be known by.
    fn draws_lone_grid(&self) -> bool {
        let is_only_a_grid = |parts: &[InputPart]| {
            parts
                .iter()
                .all(|part| matches!(part, InputPart::Board(_) | InputPart::Silent(_)))
        };
        let is_alone = match &self.plan.parts[..] {
            [InputPart::Loop(rounds, body)] if matches!(rounds.end, LoopEnd::Input) => {
                is_only_a_grid(body) && self.settings.measures[Measure::Cases as usize].is_none()
            }
            parts => is_only_a_grid(parts),
        };
        is_alone && self.plan.shape.format == Some(Format::AmongText { or_alone: true })
    }

    fn need_route(&self, option: &str) -> Result<(), Error> {
        if self.rules.seeks_route() {
            return Ok(());
        }
        let message = format!("{option} needs rules with a `start` and a `goal`");
        Err(Error::new(Fault::plain(message), None))
    }

    /// The input of this seed. The same rules, settings and seed give the same input on every machine.
    pub fn generate(&self, seed: u64) -> Result<Sample<'a>, Error> {
        self.generate_small(seed, 100)
    }

    /// Like [`generate`](Self::generate), but keeps sizes and numbers low: the more so, the further
    /// `growth` is below 100.
    pub fn generate_small(&self, seed: u64, growth: u8) -> Result<Sample<'a>, Error> {
        self.make(seed, |work| match self.maximized {
            Some((objective, effort)) => {
                let sample = work.choose(Preference::Long, growth, Sizes::Largest)?;
                work.climb(sample, Aim::Most(objective), effort)
            }
            None => {
                let preference = Preference::random(&mut work.random, self.wants_routes);
                let sample = work.choose(preference, growth, Sizes::Usual)?;
                if matches!(preference, Preference::Long) && self.needs_climb() {
                    let effort = ClimbBudget::brief(&sample);
                    return work.climb(sample, Aim::Most(Objective::Cost), effort);
                }
                Ok(sample)
            }
        })
    }

    /// Like [`generate_small`](Self::generate_small), but then spends a moment on making the cheapest
    /// route long, and making it double back. A program that forgets part of the state is wrong only there.
    pub fn generate_hard(&self, seed: u64, growth: u8) -> Result<Sample<'a>, Error> {
        if !self.rules.seeks_route() {
            return self.generate_small(seed, growth);
        }
        self.make(seed, |work| {
            if let Preference::NoRoute = Preference::random(&mut work.random, self.wants_routes) {
                // Inputs without a route test a program too.
                return work.choose(Preference::NoRoute, growth, Sizes::Usual);
            }
            let sample = work.choose(Preference::Long, growth, Sizes::Usual)?;
            let effort = ClimbBudget::brief(&sample);
            work.climb(sample, Aim::DoublingBack, effort)
        })
    }

    fn make(
        &self,
        seed: u64,
        make: impl FnOnce(&mut Work<'_, 'a>) -> Result<Sample<'a>, Rejection>,
    ) -> Result<Sample<'a>, Error> {
        let mut work = Work::new(self, seed, Clock::start(self.options.timeout));
        make(&mut work).map_err(|rejection| {
            // Once time has run out, a draft can seem to fail for any reason.
            let late = work.clock.check().err().map(Rejection::from);
            late.filter(|_| !rejection.is_limit())
                .unwrap_or(rejection)
                .explain(self)
        })
    }
}

/// The state of generating one input.
struct Work<'g, 'a> {
    generator: &'g Generator<'a>,
    random: Random,
    clock: Clock,
    /// The scale of the latest draft, which redrafting uses again.
    scale: Scale,
    /// The bytes tried in failed repairs. Unlike time, this is the same on every machine.
    bytes_wasted: usize,
    /// The positions expanded in failed attempts to make a route unique.
    expanded_in_vain: u64,
}

impl<'g, 'a> Work<'g, 'a> {
    fn new(generator: &'g Generator<'a>, seed: u64, clock: Clock) -> Self {
        Self {
            generator,
            random: Random::new(seed),
            clock,
            scale: Scale::FULL,
            bytes_wasted: 0,
            expanded_in_vain: 0,
        }
    }

    fn is_exhausted(&self) -> bool {
        self.bytes_wasted > MOST_BYTES_WASTED || self.expanded_in_vain > MOST_EXPANDED_IN_VAIN
    }
}
