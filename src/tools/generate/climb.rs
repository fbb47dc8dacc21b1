//! Makes an input harder by local search: change it a little, and keep the change unless it does harm.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use web_time::Instant;

use super::draft::{Draft, DraftItem, cell_of};
use super::drafter::{Coverage, Drafter};
use super::guide::ItemChange;
use super::trial::{InputArena, Trials};
use super::{Generator, Rejection, Sample, Work, text};
use crate::base::meter::Clock;
use crate::lang::model::TileId;
use crate::semantics::board::Size;
use crate::{Answer, Cell, Engine, Solution};

/// The most inputs that share one solver. Later ones get a new solver each, which is slower.
const MOST_IN_ARENA: u64 = 60_000;
/// The fixed cost of trying an input, counted in expanded positions.
const TRIAL_OVERHEAD: u64 = 100;
/// Joined pieces change their shapes from one input to the next, so the moves are lowered anew, which takes as long
/// as expanding so many positions.
const LOWERING_OVERHEAD: u64 = 1_200;
/// Stands for a number of routes that is infinite, or too great to count.
const UNCOUNTABLE: i64 = i64::MAX;
/// How often a change is made on or beside the route, where it is likeliest to matter, in percent.
const NEAR_ROUTE: i64 = 60;
/// Where moves change the board, how often a change redraws a short line, in percent.
const LINES: i64 = 40;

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

/// A climb ends when any of these is used up. Only the playground limits its time, since elsewhere one seed must give
/// one input.
#[derive(Clone, Copy)]
pub struct ClimbBudget {
    rounds: u64,
    expanded: u64,
    bytes: u64,
    time: Duration,
}

impl ClimbBudget {
    /// Takes a few seconds.
    pub const USUAL: Self = Self {
        rounds: 25_000,
        expanded: 7_000_000,
        bytes: 100_000_000,
        time: Duration::MAX,
    };

    /// Short enough for a button in the playground.
    #[cfg(feature = "playground")]
    pub const SHORT: Self = Self {
        rounds: 6_000,
        expanded: 600_000,
        bytes: 5_000_000,
        time: Duration::from_secs(4),
    };

    /// For the playground's boards that need not be hard.
    #[cfg(feature = "playground")]
    pub const SHORTEST: Self = Self {
        rounds: 200,
        expanded: 60_000,
        bytes: 500_000,
        time: Duration::from_millis(500),
    };

    /// The most that is spent on making the cheapest route unique.
    const FOR_ONE_ROUTE: Self = Self {
        rounds: 2_000,
        expanded: 4_000_000,
        bytes: 20_000_000,
        time: Duration::MAX,
    };

    pub fn rounds(rounds: u64) -> Self {
        Self {
            rounds,
            expanded: u64::MAX,
            bytes: u64::MAX,
            time: Duration::MAX,
        }
    }

    /// Takes milliseconds for a small input, and at most about a second.
    pub fn brief(sample: &Sample) -> Self {
        const EXPANDED_PER_BYTE: u64 = 1_000;
        let expanded = EXPANDED_PER_BYTE * sample.input.len() as u64;
        Self {
            rounds: 300,
            expanded: expanded.min(Self::USUAL.expanded),
            bytes: 5_000_000,
            time: Duration::MAX,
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
    metrics: Metrics,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Metrics {
    routed: usize,
    cost: i128,
    moves: u64,
    /// Moves onto a cell that the route has left before.
    returns: u64,
    expanded: u64,
    /// Cheapest routes besides the first. They are counted only where one route is wanted.
    other_routes: i128,
}

impl Metrics {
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
        let merit = |metrics: &Self| match aim {
            // Uniqueness must not be reached by making the route trivially cheap.
            Aim::Most(Objective::Cost) | Aim::OneRoute => (metrics.routed, metrics.cost, 0),
            Aim::Most(Objective::Moves) => (metrics.routed, metrics.moves.into(), 0),
            Aim::Most(Objective::Expanded) => (metrics.routed, metrics.expanded.into(), 0),
            Aim::DoublingBack => (metrics.routed, metrics.returns.into(), metrics.cost),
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
    fn new(generator: &'s Generator<'a>, arena: &'s InputArena, clock: &Clock, aim: Aim) -> Self {
        // Which route is found, and how much is expanded, must not depend on the processor.
        let options = || generator.options.clone().engine(Engine::Sparse);
        let trials = |options| Trials::new(generator, arena, options, clock);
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
    fn rate(&mut self, draft: Draft<'a>, text: String) -> Result<Rated<'a>, Rejection> {
        let mut metrics = Metrics::default();
        let trials = if self.needs_routes {
            &mut self.with_routes
        } else {
            &mut self.plain
        };
        let sample = trials.run_text(draft, text, |solution| metrics.add(solution))?;
        if let Some(counting) = &mut self.counting {
            counting.read(&sample.input, |cases, solver| {
                for case in cases {
                    // The case has been solved, so only the counting can be at fault.
                    let counts = match solver.solve(&case?).map_err(Rejection::from) {
                        Ok(solution) => solution.answers().iter().map(Answer::routes).collect(),
                        Err(rejection) if rejection.is_limit() => return Err(rejection),
                        Err(_) => vec![UNCOUNTABLE],
                    };
                    metrics.other_routes += counts
                        .into_iter()
                        .map(|count| i128::from(count.max(1) - 1))
                        .sum::<i128>();
                }
                Ok(())
            })?;
        }
        Ok(Rated { sample, metrics })
    }

    /// The cells of each cheapest route, with the index of its board in the draft.
    fn trace(&mut self, sample: &Sample<'a>) -> Result<Vec<Trace>, Rejection> {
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
        effort: ClimbBudget,
    ) -> Result<Sample<'a>, Rejection> {
        Ok(self.best(sample, aim, effort)?.0.sample)
    }

    /// Changes a sample until it has one cheapest route for each answer, if that is wanted.
    pub fn with_one_route(&mut self, sample: Sample<'a>) -> Result<Sample<'a>, Rejection> {
        if !self.generator.wants_one_route {
            return Ok(sample);
        }
        let (best, expanded) = self.best(sample, Aim::OneRoute, ClimbBudget::FOR_ONE_ROUTE)?;
        if best.metrics.other_routes > 0 {
            self.expanded_in_vain += expanded;
            self.bytes_wasted +=
                best.sample.input.len() * ClimbBudget::FOR_ONE_ROUTE.rounds as usize;
            return Err(Rejection::SeveralRoutes);
        }
        Ok(best.sample)
    }

    pub fn is_unique_if_wanted(&mut self, sample: &Sample<'a>) -> bool {
        if !self.generator.wants_one_route {
            return true;
        }
        let rated = self.best(sample.clone(), Aim::OneRoute, ClimbBudget::rounds(0));
        rated.is_ok_and(|(rated, _)| rated.metrics.other_routes == 0)
    }

    /// Runs the local search. Returns the best input, and the work done in expanded positions.
    fn best(
        &mut self,
        sample: Sample<'a>,
        aim: Aim,
        mut effort: ClimbBudget,
    ) -> Result<(Rated<'a>, u64), Rejection> {
        let arena = InputArena::new(
            effort.rounds.saturating_mul(2).min(MOST_IN_ARENA) as usize,
            self.generator,
        );
        let mut rater = Rater::new(self.generator, &arena, &self.clock, aim);
        let mut best = rater.rate(sample.draft, sample.input)?;
        let mut traces = rater.trace(&best.sample)?;
        let mut expanded = best.metrics.expanded;
        let began = Instant::now();
        while effort.is_left()
            && began.elapsed() < effort.time
            && (aim != Aim::OneRoute || best.metrics.other_routes > 0)
        {
            self.clock.check()?;
            let Some(draft) = self.mutate(&best.sample.draft, &traces) else {
                effort.spend(best.sample.input.len(), 0);
                continue;
            };
            let text = text::write(&draft.0, self.generator);
            let bytes = text.len();
            expanded += best.metrics.expanded + TRIAL_OVERHEAD;
            let rated = match rater.rate(draft, text) {
                Ok(rated) => rated,
                Err(rejection) if rejection.is_limit() => {
                    // If it is memory that ran out, the input is as hard as it can be made.
                    self.clock.check()?;
                    expanded = expanded.max(effort.expanded);
                    break;
                }
                Err(_) => {
                    effort.spend(bytes, best.metrics.expanded);
                    continue;
                }
            };
            let is_joined = self
                .generator
                .plan
                .model
                .query
                .pieces
                .is_some_and(|pieces| pieces.joined);
            effort.spend(
                bytes,
                rated.metrics.expanded + u64::from(is_joined) * LOWERING_OVERHEAD,
            );
            if rated.metrics.is_as_good_as(&best.metrics, aim) {
                if !best.metrics.is_as_good_as(&rated.metrics, aim) {
                    traces = rater.trace(&rated.sample)?;
                }
                best = rated;
            }
        }
        Ok((best, expanded))
    }

    /// A copy with a few cells or one value changed. `None` if the random change failed or did nothing.
    fn mutate(&mut self, draft: &Draft<'a>, traces: &[Trace]) -> Option<Draft<'a>> {
        let plan = &self.generator.plan;
        let weight = |item: &DraftItem| match item {
            DraftItem::Value(slot, _) => usize::from(!plan.values[*slot].role.is_size()),
            DraftItem::Board(_, _, cells) => cells.len(),
            _ => 0,
        };
        let mut lot = self.random.below(draft.0.iter().map(weight).sum());
        let index = draft.0.iter().position(|item| {
            let is_drawn = lot < weight(item);
            lot = lot.saturating_sub(weight(item));
            is_drawn
        })?;
        let mut changed = draft.clone();
        let DraftItem::Board(_, size, cells) = &mut changed.0[index] else {
            let changes = FxHashMap::from_iter([(index, ItemChange::Redraw)]);
            return Drafter::redraft(self, draft, &changes, Coverage::Whole).ok();
        };
        let on_board: Vec<&Trace> = traces.iter().filter(|trace| trace.board == index).collect();
        let rank = match self.random.pick(&on_board) {
            Some(trace) if self.random.percent(NEAR_ROUTE) => {
                let stop = self.stop_of(&trace.stops);
                self.rank_near(*size, stop)
            }
            _ => self.random.below(cells.len()),
        };
        if !self.mutate_cells(cells, *size, rank) {
            return None;
        }
        self.refit(changed, Coverage::Whole).ok()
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
        let rigid = palette.model.query.pieces.filter(|pieces| pieces.joined);
        let is_rigid =
            |symbol: i64| rigid.is_some_and(|pieces| pieces.tiles.has(palette.tile(symbol)));
        let has_terrain =
            palette.scattered.len() > 1 || !palette.quotas.iter().all(|quota| quota.is_mobile);
        if rigid.is_some() && (is_rigid(cells[rank]) || !has_terrain || self.random.percent(50)) {
            return self.change_pieces(cells, size, rank);
        }
        if palette.model.blocks_change_board() && self.random.percent(LINES) {
            return self.redraw_line(cells, size, rank);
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

    /// A move changes several cells at once, so a board that is one move further from the goal differs in as many.
    fn redraw_line(&mut self, cells: &mut [i64], size: Size, rank: usize) -> bool {
        let palette = &self.generator.palette;
        let open: Vec<TileId> = palette
            .drawable()
            .filter(|&tile| !palette.is_solid(tile) && !palette.is_single(tile))
            .collect();
        let (step, length) = (
            self.random.one_of(Cell::COMPASS),
            self.random.one_of([2, 3, 3, 4]),
        );
        let line =
            std::iter::successors(Some(cell_of(size, rank)), |cell| cell.plus(step)).take(length);
        let before = cells.to_vec();
        for rank in line
            .filter(|&cell| size.contains(cell))
            .map(|cell| size.rank(cell))
        {
            if let (false, Some(&tile)) = (
                palette.is_single(palette.tile(cells[rank])),
                self.random.pick(&open),
            ) {
                cells[rank] = self.symbol_of(tile).unwrap_or(cells[rank]);
            }
        }
        self.restore_counts(cells, &FxHashSet::default());
        cells != before
    }
}
