use std::sync::Arc;

use smallvec::SmallVec;

use super::Route;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::base::shortcut::Shortcuts;
use crate::engine::Arrival;
use crate::lang::model::expr::{Expr, Fact, Op};
use crate::lang::model::{Model, Type};
use crate::semantics::board::{CellCosts, Size};
use crate::semantics::eval::{Facts, Regions, Residues};
use crate::semantics::moves::Moves;
use crate::{Cell, Engine};

/// Room for most answers, so that their text need not grow.
const SHORT_ANSWER: usize = 24;

/// Everything found for one case.
#[derive(Clone, Debug)]
pub struct Solution {
    answers: SmallVec<[Answer; 1]>,
    distances: Option<Arc<CellCosts>>,
    regions: Option<Arc<Regions>>,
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
    residues: Residues,
    cheapest: Option<Arc<[Cell]>>,
    route: Option<Box<Route>>,
}

/// How a case was searched. The counts may change from one release to the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// The engine that began the search.
    pub engine: Engine,
    /// The loop that finished it, in words for people, such as "flat BFS".
    pub method: &'static str,
    /// Whether a scalar engine took over, as one does when the frontier is too thin for vectors.
    pub handed_over: bool,
    /// Combinations of the states' values in the move table.
    pub states: usize,
    /// Positions expanded by the engine that finished, and by named searches; for the word-parallel engine,
    /// blocks of 256 cells.
    pub expanded: u64,
    /// How many times a named search ran.
    pub named_searches: u64,
    pub(crate) shortcuts: Shortcuts,
}

impl Stats {
    /// The names of the shortcuts that were taken. It is for gridrule's benchmark, and may change.
    #[doc(hidden)]
    pub fn shortcuts(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.shortcuts.iter_names().map(|(name, _)| name)
    }
}

impl Solution {
    /// It has no answers yet.
    #[inline]
    pub(crate) fn new(
        size: Size,
        distances: Option<Arc<CellCosts>>,
        regions: Option<Arc<Regions>>,
        stats: Stats,
    ) -> Self {
        Self {
            answers: SmallVec::new(),
            distances,
            regions,
            size,
            stats,
        }
    }

    /// Writes an answer for each arrival.
    #[inline]
    pub(crate) fn add_answers(
        &mut self,
        moves: &mut Moves,
        case: usize,
        arrivals: &[Arrival],
        keeps_routes: bool,
    ) -> Result<(), Fault> {
        let mut facts = None;
        for arrival in arrivals {
            let answer = match Answer::plain(moves, case, arrival) {
                Some(answer) => answer,
                None => {
                    let facts = facts.get_or_insert_with(|| self.facts(moves.model(), case));
                    Answer::new(moves, facts.clone(), arrival, keeps_routes)?
                }
            };
            let meter = moves.meter_mut();
            meter.tick(answer.text.len())?;
            meter.charge_more(Account::Answers, size_of::<Answer>() + answer.text.len())?;
            self.answers.push(answer);
        }
        Ok(())
    }

    pub(crate) fn set_stats(&mut self, stats: Stats) {
        self.stats = stats;
    }

    /// What the output can see of the case as a whole.
    pub(crate) fn facts(&self, model: &Model, case: usize) -> Facts {
        let mut reached = 0;
        if let Some(distances) = &self.distances
            && (model.prints(&Op::Fact(Fact::Reached)) || model.prints(&Op::Fact(Fact::Cells)))
        {
            reached = distances.reached() as i64;
        }
        Facts {
            case: case as i64,
            reached,
            distances: self.distances.clone(),
            regions: self.regions.clone(),
            ..Facts::default()
        }
    }

    /// In the order in which they are printed.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// The least cost of a cell of the board, if it can be reached and
    /// [`Options::distances`](crate::Options::distances) was set.
    pub fn distance(&self, cell: Cell) -> Option<i64> {
        if !self.size.contains(cell) {
            return None;
        }
        self.distances.as_ref()?.get(self.size.rank(cell))
    }

    /// The route of the first answer.
    pub(crate) fn into_route(mut self) -> Option<Route> {
        Some(*self.answers.first_mut()?.route.take()?)
    }

    pub(crate) fn has_distances(&self) -> bool {
        self.distances.is_some()
    }

    /// How it was searched.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}

fn template<'a>(model: &'a Model, arrival: &Arrival) -> &'a [Expr] {
    if arrival.cost.is_some() || !model.query.is_complete() {
        &model.output
    } else {
        &model.otherwise
    }
}

impl Answer {
    fn with_text(text: String, arrival: &Arrival, route: Option<Box<Route>>) -> Self {
        Self {
            text,
            cost: arrival.cost,
            goal: arrival.target,
            routes: arrival.routes,
            residues: arrival.residues.clone(),
            cheapest: arrival.cheapest.clone(),
            route,
        }
    }

    /// An answer with no route, whose template holds only text, the cost and the case's number. Readying
    /// the evaluator for that would take as long as searching a tiny board.
    #[inline]
    fn plain(moves: &Moves, case: usize, arrival: &Arrival) -> Option<Self> {
        if arrival.trail.is_some() {
            return None;
        }
        let mut text = String::with_capacity(SHORT_ANSWER);
        let mut digits = itoa::Buffer::new();
        for piece in template(moves.model(), arrival) {
            text.push_str(
                match (&piece.op, piece.args.first().map(|shown| &shown.op)) {
                    (Op::Text(text), _) => text,
                    (Op::Show(Type::Integer), Some(Op::Fact(Fact::Cost))) => {
                        digits.format(arrival.cost?)
                    }
                    (Op::Show(Type::Integer), Some(Op::Fact(Fact::Case))) => digits.format(case),
                    _ => return None,
                },
            );
        }
        let is_allowed = moves.shortcuts().take(Shortcuts::PLAIN_ANSWER);
        is_allowed.then(|| Self::with_text(text, arrival, None))
    }

    /// Fills in the rules' template. `facts` are those of the case as a whole.
    pub(crate) fn new(
        moves: &mut Moves,
        mut facts: Facts,
        arrival: &Arrival,
        keeps_route: bool,
    ) -> Result<Self, Fault> {
        facts.target = arrival.target;
        facts.cost = arrival.cost.unwrap_or(0);
        facts.routes = arrival.routes;
        facts.residues.clone_from(&arrival.residues);
        facts.cheapest.clone_from(&arrival.cheapest);
        let template = template(moves.model(), arrival);
        if let Some(trail) = arrival.trail.as_ref().filter(|_| !template.is_empty()) {
            facts.stops.push(trail.start.cell);
            let mut state = trail.start.state;
            for hop in &trail.hops {
                let destructions = hop.destructions.iter().map(|(action, _)| action);
                facts.labels.extend(destructions.cloned());
                facts.labels.push(moves.label(state, hop));
                facts.stops.push(hop.landing.there);
                state = hop.landing.state;
            }
            if moves.model().prints_end() {
                facts.end = Some(moves.states().values(state).to_vec());
            }
        }
        let route = match &arrival.trail {
            Some(trail) if keeps_route => Some(Box::new(Route::new(moves, trail)?)),
            _ => None,
        };
        let text = moves.format(template, facts)?;
        Ok(Self::with_text(text, arrival, route))
    }

    /// Stands for an answer that is not to be shown.
    pub(crate) fn blank() -> Self {
        Self {
            text: String::new(),
            cost: None,
            goal: None,
            routes: 0,
            residues: None,
            cheapest: None,
            route: None,
        }
    }

    /// What the rules' `output` or `otherwise` prints, without the line break that follows it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// `None` if there is no route, or if the rules lack a start or a goal.
    pub fn cost(&self) -> Option<i64> {
        self.cost
    }

    /// The number of cheapest routes, if they were counted.
    pub(crate) fn routes(&self) -> i64 {
        self.routes
    }

    pub(crate) fn residues(&self) -> Residues {
        self.residues.clone()
    }

    /// The cells on any cheapest route, if they were asked for.
    pub(crate) fn cheapest(&self) -> Option<Arc<[Cell]>> {
        self.cheapest.clone()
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
