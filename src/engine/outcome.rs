//! What a search is asked for, and what it gives back.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::Method;
use crate::Cell;
use crate::lang::model::Model;
use crate::lang::model::expr::Expr;
use crate::semantics::board::CellCosts;
use crate::semantics::eval::Residues;
use crate::semantics::moves::Trail;

#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub route: bool,
    /// How many cheapest routes there are.
    pub count: bool,
    /// They are counted modulo this.
    pub modulus: Option<i64>,
    /// Every cell's least cost.
    pub distances: bool,
    /// Whether `distances` are those of the frame, margin and all, and not only of the board.
    pub margin: bool,
    /// The cells on any cheapest route.
    pub cheapest: bool,
    /// The board is searched again and again, so that a search should look at little of it.
    pub is_repeated: bool,
}

impl Request {
    /// Whether every cheapest route matters, so that none may be left out for another.
    pub fn needs_all_routes(self) -> bool {
        self.count || self.cheapest
    }

    /// The rules' estimate, unless more is wanted than one cheapest route.
    pub fn estimate(self, model: &Model) -> Option<&Expr> {
        model
            .query
            .estimate
            .as_ref()
            .filter(|_| !self.needs_all_routes() && !self.distances)
    }

    #[inline]
    pub fn is_only_cost(self) -> bool {
        let Self {
            route,
            count,
            distances,
            cheapest,
            modulus: _,
            margin: _,
            is_repeated: _,
        } = self;
        !route && !count && !distances && !cheapest
    }
}

pub struct Outcome {
    /// One for each answer.
    pub arrivals: SmallVec<[Arrival; 1]>,
    pub distances: Option<Arc<CellCosts>>,
    /// Nodes for a scalar engine, and blocks for the word-parallel one.
    pub expanded: u64,
    /// The loop that finished the search.
    pub method: Method,
    /// Whether that is another engine's than the one that began it.
    pub handed_over: bool,
}

impl Outcome {
    pub fn costing(cost: Option<i64>, expanded: u64, method: Method) -> Self {
        Self {
            arrivals: smallvec![Arrival::costing(cost)],
            distances: None,
            expanded,
            method,
            handed_over: false,
        }
    }

    pub fn handed_over(self) -> Self {
        Self {
            handed_over: true,
            ..self
        }
    }
}

pub struct Arrival {
    /// The cell that this answer is for, under `goal each`.
    pub target: Option<Cell>,
    pub cost: Option<i64>,
    /// Boxed, so that an outcome with no route is quick to move.
    pub trail: Option<Box<Trail>>,
    pub routes: i64,
    pub residues: Residues,
    /// The cells of the board on any cheapest route, in reading order.
    pub cheapest: Option<Arc<[Cell]>>,
}

impl Arrival {
    pub fn costing(cost: Option<i64>) -> Self {
        Self {
            target: None,
            cost,
            trail: None,
            routes: 0,
            residues: None,
            cheapest: None,
        }
    }
}
