//! All that the word and flat engines see of a case, besides their plan.

use crate::base::error::Fault;
use crate::base::meter::Meter;
use crate::base::shortcut::ShortcutSwitches;
use crate::engine::{Method, Outcome, Problem};
use crate::lang::model::{Goal, Query};
use crate::semantics::board::Board;
use crate::semantics::eval::Frame;
use crate::semantics::moves::{Place, Position, add_costs};

/// Asks for the least cost from any start to any goal. Costs count from that of the starts.
pub struct CostQuery<'q> {
    pub board: &'q Board<'q>,
    pub frame: &'q Frame,
    /// They all cost the same, and there is at least one.
    pub starts: &'q [Position],
    pub goal: &'q Place,
    pub limit: u64,
    pub meter: &'q Meter,
    pub shortcuts: &'q ShortcutSwitches,
}

pub struct CostFound {
    pub cost: Option<u64>,
    pub expanded: u64,
    pub method: Method,
}

impl<'q> CostQuery<'q> {
    /// Fails with the reason if the problem asks for more than this.
    #[inline]
    pub fn fits(problem: &Problem) -> Result<(), &'static str> {
        let Query {
            start: _,
            limit: _,
            has_start: _,
            has_goal: _,
            start_span: _,
            goal_span: _,
            estimate: _,
            has_piece,
            pieces,
            goal,
            minimize_max,
        } = &problem.moves.model().query;
        let has_one_answer = match goal {
            Goal::First {
                location: _,
                when: _,
                cost: _,
            } => true,
            Goal::Each(_) | Goal::Farthest(_) => false,
        };
        let starts = problem.starts;
        if !problem.request.is_only_cost() || !has_one_answer {
            Err("more than one cost is asked for: a route, a count, or other cells' costs")
        } else if goal.cost().is_some() {
            Err("the goal has a cost")
        } else if pieces.is_some() || !has_piece {
            Err("there is not just one piece")
        } else if *minimize_max {
            Err("the rules have `minimize max`")
        } else if starts.iter().any(|start| start.cost != starts[0].cost) {
            Err("the starts differ in cost")
        } else {
            Ok(())
        }
    }

    /// For a problem that `fits`. `None` if no start is within the limit.
    #[inline]
    pub fn new(problem: &'q Problem) -> Option<Self> {
        let moves = &*problem.moves;
        let base = problem.starts.first()?.cost;
        let limit = match moves.cost_limit() {
            // With no limit, a cost that overflows is an error rather than no route.
            i64::MAX => i64::MAX,
            limit if limit < base => return None,
            limit => limit - base,
        };
        Some(Self {
            board: moves.board(),
            frame: moves.frame(),
            starts: problem.starts,
            goal: moves.goal_place(),
            limit: limit as u64,
            meter: moves.meter(),
            shortcuts: moves.shortcuts(),
        })
    }

    #[inline]
    pub fn outcome(&self, found: CostFound) -> Result<Outcome, Fault> {
        let cost = match found.cost {
            Some(cost) => Some(add_costs(self.starts[0].cost, cost as i64)?),
            None => None,
        };
        Ok(Outcome::costing(cost, found.expanded, found.method))
    }
}
