//! Makes an input harder by local search: change it a little, and keep the change unless it does harm.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, Item, cell_of};
use super::drafter::{Drafter, Reach};
use super::guide::Change;
use super::trial::{Shelf, Trials};
use super::{Generator, Obstacle, Sample, Work, text};
use crate::base::meter::Clock;
use crate::semantics::board::Size;
use crate::{Answer, Cell, Engine, Solution};

/// Trials beyond these get a solver each, which is slower but holds no memory.
const MOST_SHELVED: u64 = 60_000;
/// What a trial costs besides its search, in positions that take as long to expand.
const TRIAL_OVERHEAD: u64 = 100;
/// What a number of routes counts for that is endless, or too great to count.
const COUNTLESS: i64 = i64::MAX;
/// How often a change is made on or beside the route, where it is likeliest to matter, in percent.
const NEAR_ROUTE: i64 = 60;

/// What [`Generator::maximize`](crate::Generator::maximize) makes great, summed over an input's answers.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Objective {
    /// The cost of the cheapest route.
    Cost,
    /// The number of its moves.
    Moves,
    /// The positions that [`Engine::Sparse`] expands.
    Expanded,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Most(Objective),
    /// The route comes back to a cell, and is long.
    DoublingBack,
    /// Each answer has one cheapest route.
    OneRoute,
}

/// A climb ends when any of these is used up. None of them is time, so that one seed gives one input.
#[derive(Clone, Copy)]
pub struct Effort {
    rounds: u64,
    expanded: u64,
    bytes: u64,
}

impl Effort {
    /// A few seconds' worth.
    pub const USUAL: Self = Self {
        rounds: 25_000,
        expanded: 7_000_000,
        bytes: 100_000_000,
    };

    /// For someone who is waiting at a button.
    #[cfg(feature = "playground")]
    pub const SHORT: Self = Self {
        rounds: 6_000,
        expanded: 600_000,
        bytes: 5_000_000,
    };

    /// To break the ties between routes. It stops as soon as they are broken.
    const FOR_ONE_ROUTE: Self = Self {
        rounds: 2_000,
        expanded: 4_000_000,
        bytes: 20_000_000,
    };

    pub fn rounds(rounds: u64) -> Self {
        Self {
            rounds,
            expanded: u64::MAX,
            bytes: u64::MAX,
        }
    }

    /// Milliseconds' worth for a small input, and at most about a second's.
    pub fn brief(sample: &Sample) -> Self {
        const EXPANDED_PER_BYTE: u64 = 1_000;
        let expanded = EXPANDED_PER_BYTE * sample.input.len() as u64;
        Self {
            rounds: 300,
            expanded: expanded.min(Self::USUAL.expanded),
            bytes: 5_000_000,
        }
    }

    fn spend(&mut self, bytes: usize, expanded: u64) {
        self.rounds = self.rounds.saturating_sub(1);
        self.bytes = self.bytes.saturating_sub(bytes as u64);
        self.expanded = self.expanded.saturating_sub(expanded);
    }

    fn is_left(&self) -> bool {
        self.rounds > 0 && self.expanded > 0 && self.bytes > 0
    }
}

/// An input, with what solving it showed. Each number is a sum over its answers.
struct Rated<'a> {
    sample: Sample<'a>,
    tally: Tally,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Tally {
    routed: usize,
    cost: i128,
    moves: u64,
    /// Moves onto a cell that the route has left before.
    returns: u64,
    expanded: u64,
    /// Cheapest routes besides the first. They are counted only where one route is wanted.
    other_routes: i128,
}

impl Tally {
    fn add(&mut self, solution: &Solution) {
        self.expanded += solution.stats().expanded;
        for answer in solution.answers() {
            self.routed += usize::from(answer.cost().is_some());
            self.cost += i128::from(answer.cost().unwrap_or(0));
            if let Some(route) = answer.route() {
                let mut stops = route.stops();
                self.moves += stops.len() as u64 - 1;
                stops.dedup();
                self.returns += (stops.len() - stops.iter().collect::<FxHashSet<_>>().len()) as u64;
            }
        }
    }

    fn is_as_good_as(&self, other: &Self, aim: Aim) -> bool {
        let merit = |tally: &Self| match aim {
            // A route must not get rid of its rivals by becoming trivial.
            Aim::Most(Objective::Cost) | Aim::OneRoute => (tally.routed, tally.cost, 0),
            Aim::Most(Objective::Moves) => (tally.routed, tally.moves.into(), 0),
            Aim::Most(Objective::Expanded) => (tally.routed, tally.expanded.into(), 0),
            Aim::DoublingBack => (tally.routed, tally.returns.into(), tally.cost),
        };
        merit(self) >= merit(other) && self.other_routes <= other.other_routes
    }
}

/// Solves the drafts of one climb.
struct Rater<'s, 'a> {
    plain: Trials<'s, 'a>,
    with_routes: Trials<'s, 'a>,
    counting: Option<Trials<'s, 'a>>,
    needs_routes: bool,
}

impl<'s, 'a> Rater<'s, 'a> {
    fn new(generator: &'s Generator<'a>, shelf: &'s Shelf, clock: &Clock, aim: Aim) -> Self {
        // Which route is found, and how much is expanded, must not depend on the processor.
        let options = || generator.options.clone().engine(Engine::Sparse);
        let trials = |options| Trials::new(generator, shelf, options, clock);
        Self {
            plain: trials(options()),
            with_routes: trials(options().route(true)),
            counting: generator
                .wants_one_route
                .then(|| trials(options().count_routes())),
            needs_routes: matches!(aim, Aim::DoublingBack | Aim::Most(Objective::Moves)),
        }
    }

    /// `text` is the draft written out.
    fn rate(&mut self, draft: Draft<'a>, text: String) -> Result<Rated<'a>, Obstacle> {
        let mut tally = Tally::default();
        let trials = if self.needs_routes {
            &mut self.with_routes
        } else {
            &mut self.plain
        };
        let sample = trials.run_text(draft, text, |solution| tally.add(solution))?;
        if let Some(counting) = &mut self.counting {
            counting.read(&sample.input, |cases, solver| {
                for case in cases {
                    // The case has been solved, so only the counting can be at fault.
                    let counts = match solver.solve(&case?).map_err(Obstacle::from) {
                        Ok(solution) => solution.answers().iter().map(Answer::routes).collect(),
                        Err(obstacle) if obstacle.is_limit() => return Err(obstacle),
                        Err(_) => vec![COUNTLESS],
                    };
                    tally.other_routes += counts
                        .into_iter()
                        .map(|count| i128::from(count.max(1) - 1))
                        .sum::<i128>();
                }
                Ok(())
            })?;
        }
        Ok(Rated { sample, tally })
    }

    /// The stops of each route, with the item of its board.
    fn trace(&mut self, sample: &Sample<'a>) -> Result<Vec<Trace>, Obstacle> {
        let boards = sample.draft.boards_of_cases();
        self.with_routes.read(&sample.input, |cases, solver| {
            let mut traces = Vec::new();
            for (case, &board) in cases.zip(&boards) {
                let solution = solver.solve(&case?)?;
                let routes = solution.answers().iter().filter_map(Answer::route);
                traces.extend(routes.map(|route| Trace {
                    board,
                    stops: route.stops(),
                }));
            }
            Ok(traces)
        })
    }
}

struct Trace {
    board: usize,
    stops: Vec<Cell>,
}

impl<'a> Work<'_, 'a> {
    pub fn climb(
        &mut self,
        sample: Sample<'a>,
        aim: Aim,
        effort: Effort,
    ) -> Result<Sample<'a>, Obstacle> {
        Ok(self.best(sample, aim, effort)?.0.sample)
    }

    /// Changes a sample until it has one cheapest route for each answer, if that is wanted.
    pub fn with_one_route(&mut self, sample: Sample<'a>) -> Result<Sample<'a>, Obstacle> {
        if !self.generator.wants_one_route {
            return Ok(sample);
        }
        let (best, expanded) = self.best(sample, Aim::OneRoute, Effort::FOR_ONE_ROUTE)?;
        if best.tally.other_routes > 0 {
            self.expanded_in_vain += expanded;
            self.bytes_wasted += best.sample.input.len() * Effort::FOR_ONE_ROUTE.rounds as usize;
            return Err(Obstacle::SeveralRoutes);
        }
        Ok(best.sample)
    }

    pub fn is_unique_if_wanted(&mut self, sample: &Sample<'a>) -> bool {
        if !self.generator.wants_one_route {
            return true;
        }
        let rated = self.best(sample.clone(), Aim::OneRoute, Effort::rounds(0));
        rated.is_ok_and(|(rated, _)| rated.tally.other_routes == 0)
    }

    /// Also gives the work that it took, in positions expanded.
    fn best(
        &mut self,
        sample: Sample<'a>,
        aim: Aim,
        mut effort: Effort,
    ) -> Result<(Rated<'a>, u64), Obstacle> {
        let shelf = Shelf::new(
            effort.rounds.saturating_mul(2).min(MOST_SHELVED) as usize,
            self.generator,
        );
        let mut rater = Rater::new(self.generator, &shelf, &self.clock, aim);
        let mut best = rater.rate(sample.draft, sample.input)?;
        let mut traces = rater.trace(&best.sample)?;
        let mut expanded = best.tally.expanded;
        while effort.is_left() && (aim != Aim::OneRoute || best.tally.other_routes > 0) {
            self.clock.check()?;
            let Some(draft) = self.mutate(&best.sample.draft, &traces) else {
                effort.spend(best.sample.input.len(), 0);
                continue;
            };
            let text = text::write(&draft.0, self.generator);
            let bytes = text.len();
            expanded += best.tally.expanded + TRIAL_OVERHEAD;
            let rated = match rater.rate(draft, text) {
                Ok(rated) => rated,
                Err(obstacle) if obstacle.is_limit() => {
                    // If it is memory that ran out, the input is as hard as it can be made.
                    self.clock.check()?;
                    expanded = expanded.max(effort.expanded);
                    break;
                }
                Err(_) => {
                    effort.spend(bytes, best.tally.expanded);
                    continue;
                }
            };
            effort.spend(bytes, rated.tally.expanded);
            if rated.tally.is_as_good_as(&best.tally, aim) {
                if !best.tally.is_as_good_as(&rated.tally, aim) {
                    traces = rater.trace(&rated.sample)?;
                }
                best = rated;
            }
        }
        Ok((best, expanded))
    }

    /// A draft that differs in a few cells or in one value, if chance gives one.
    fn mutate(&mut self, draft: &Draft<'a>, traces: &[Trace]) -> Option<Draft<'a>> {
        let plan = &self.generator.plan;
        let weight = |item: &Item| match item {
            Item::Value(slot, _) => usize::from(!plan.values[*slot].role.is_size()),
            Item::Board(_, _, cells) => cells.len(),
            _ => 0,
        };
        let mut lot = self.random.below(draft.0.iter().map(weight).sum());
        let index = draft.0.iter().position(|item| {
            let is_drawn = lot < weight(item);
            lot = lot.saturating_sub(weight(item));
            is_drawn
        })?;
        let mut changed = draft.clone();
        let Item::Board(_, size, cells) = &mut changed.0[index] else {
            return Drafter::redraft(
                self,
                draft,
                &FxHashMap::from_iter([(index, Change::Redraw)]),
                Reach::Whole,
            )
            .ok();
        };
        let own: Vec<&Trace> = traces.iter().filter(|trace| trace.board == index).collect();
        let rank = match self.random.pick(&own) {
            Some(trace) if self.random.percent(NEAR_ROUTE) => {
                let stop = self.stop_of(&trace.stops);
                self.rank_near(*size, stop)
            }
            _ => self.random.below(cells.len()),
        };
        if !self.mutate_cells(cells, *size, rank) {
            return None;
        }
        self.refit(changed, Reach::Whole).ok()
    }

    /// Any stop, but often one near an end, where a few walls are enough to close the route in.
    fn stop_of(&mut self, stops: &[Cell]) -> Cell {
        stops[match self.random.below(3) {
            0 => self.random.early(stops.len()),
            1 => stops.len() - 1 - self.random.early(stops.len()),
            _ => self.random.below(stops.len()),
        }]
    }

    /// Changes the cell of this rank, and perhaps a few that lead on from it. Says whether any differs.
    fn mutate_cells(&mut self, cells: &mut [i64], size: Size, mut rank: usize) -> bool {
        let palette = &self.generator.palette;
        let rigid = self
            .generator
            .plan
            .model
            .query
            .pieces
            .filter(|pieces| pieces.joined);
        let is_rigid =
            |symbol: i64| rigid.is_some_and(|pieces| pieces.tiles.has(palette.tile(symbol)));
        if is_rigid(cells[rank]) {
            return self.move_piece(cells, size, cells[rank]);
        }
        let mut differs = false;
        for _ in 0..self.random.one_of([1, 1, 1, 2, 2, 3]) {
            let old = cells[rank];
            if is_rigid(old) {
                break;
            }
            let next = self.rank_near(size, cell_of(size, rank));
            if palette.is_counted(palette.tile(old)) || self.random.percent(25) {
                let other = if self.random.percent(70) {
                    next
                } else {
                    self.random.below(cells.len())
                };
                if !is_rigid(cells[other]) {
                    cells.swap(rank, other);
                }
            } else {
                cells[rank] = self.scattered_symbol().unwrap_or(old);
            }
            differs |= cells[rank] != old;
            rank = next;
        }
        differs
    }
}
