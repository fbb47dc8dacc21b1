use std::sync::Arc;

use smallvec::SmallVec;

use super::Route;
use crate::board::Size;
use crate::error::Fault;
use crate::model::expr::{Fact, Op};
use crate::search::{Arrival, Outcome};
use crate::table::Mover;
use crate::{Cell, Engine};

/// Everything found for one case.
#[derive(Clone, Debug)]
pub struct Solution {
    answers: SmallVec<[Answer; 1]>,
    distances: Option<Arc<[i64]>>,
    size: Size,
    stats: Stats,
}

/// One least cost. A case has one answer, or under `goal each` one for every such cell.
#[derive(Clone, Debug)]
pub struct Answer {
    text: String,
    cost: Option<i64>,
    goal: Option<Cell>,
    routes: i64,
    route: Option<Box<Route>>,
}

/// How a case was searched. The counts may change from one release to the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// The engine that began the search.
    pub engine: Engine,
    /// Whether the frontier was too thin for vectors, so that a scalar engine took over.
    pub handed_over: bool,
    /// Combinations of the states' values in the move table.
    pub states: usize,
    /// Positions expanded by the engine that finished; for the word-parallel one, blocks of 256 cells.
    pub expanded: u64,
}

impl Solution {
    pub(crate) fn new(
        mover: &mut Mover,
        case: usize,
        outcome: Outcome,
        stats: Stats,
        keeps_routes: bool,
    ) -> Result<Self, Fault> {
        let Outcome {
            arrivals,
            distances,
            ..
        } = outcome;
        let machine = &mut mover.machine;
        machine.facts.case = case as i64;
        machine.facts.distances.clone_from(&distances);
        if let Some(distances) = distances
            .as_ref()
            .filter(|_| machine.model.prints(&Op::Fact(Fact::Reached)))
        {
            machine.facts.reached =
                distances.iter().filter(|&&distance| distance >= 0).count() as i64;
        }
        let size = machine.board.size;
        let mut answers = SmallVec::new();
        for arrival in &arrivals {
            answers.push(Answer::new(mover, arrival, keeps_routes)?);
        }
        Ok(Self {
            answers,
            distances,
            size,
            stats,
        })
    }

    /// In the order in which they are printed.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// The least cost of a cell of the board, if it can be reached and
    /// [`Options::distances`](crate::Options::distances) was set.
    pub fn distance(&self, cell: Cell) -> Option<i64> {
        let distances = self
            .distances
            .as_ref()
            .filter(|_| self.size.contains(cell))?;
        Some(distances[self.size.rank(cell)]).filter(|&distance| distance >= 0)
    }

    pub(crate) fn has_distances(&self) -> bool {
        self.distances.is_some()
    }

    /// How it was searched.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}

impl Answer {
    /// Fills in the rules' template. The machine's facts about the case as a whole must be set.
    pub(crate) fn new(
        mover: &mut Mover,
        arrival: &Arrival,
        keeps_route: bool,
    ) -> Result<Self, Fault> {
        let Mover {
            machine, variants, ..
        } = mover;
        let facts = &mut machine.facts;
        (facts.cost, facts.routes) = (arrival.cost.unwrap_or(0), arrival.routes);
        facts.labels.clear();
        facts.stops.clear();
        facts.stops.push(
            arrival
                .trail
                .as_ref()
                .map_or(Cell::STAY, |trail| trail.start.cell),
        );
        for hop in arrival.trail.iter().flat_map(|trail| &trail.hops) {
            let destructions = hop.destructions.iter().map(|(action, _)| action);
            facts
                .labels
                .extend(destructions.chain([&variants[hop.variant].label]).cloned());
            facts.stops.push(hop.landing.there);
        }
        // The output sees the board as it was read.
        machine.state.fill(0);
        machine.stand(arrival.target.unwrap_or_default());
        let mut text = String::new();
        for piece in if arrival.cost.is_some() {
            &machine.model.output
        } else {
            &machine.model.otherwise
        } {
            machine.write(piece, &mut text)?;
        }
        let route = arrival
            .trail
            .as_ref()
            .filter(|_| keeps_route)
            .map(|trail| Box::new(Route::new(mover, trail)));
        Ok(Self {
            text,
            cost: arrival.cost,
            goal: arrival.target,
            routes: arrival.routes,
            route,
        })
    }

    /// What the rules' `output` or `otherwise` prints, without the line break that follows it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// `None` if there is no route.
    pub fn cost(&self) -> Option<i64> {
        self.cost
    }

    /// The number of cheapest routes, if they were counted.
    pub(crate) fn routes(&self) -> i64 {
        self.routes
    }

    /// The cell that this answer is for, under `goal each`.
    pub fn goal(&self) -> Option<Cell> {
        self.goal
    }

    /// One cheapest route, if there is any and [`Options::route`](crate::Options::route) was set.
    pub fn route(&self) -> Option<&Route> {
        self.route.as_deref()
    }
}
