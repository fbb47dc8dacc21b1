//! A lower bound for a route that must still enter each cell of a set: a spanning tree of those cells.

use super::Edge;
use crate::Cell;
use crate::lang::model::expr::Element;
use crate::semantics::moves::{Moves, StateId};

/// Longer walks count as this long, so that no sum of them overflows.
const LONGEST: u64 = 1 << 48;
pub const UNREACHABLE: u64 = u64::MAX;

pub struct SpanningTreeBound {
    state: usize,
    /// The least cost between two stops, in either direction. It keeps the triangle inequality, so the
    /// bound never falls by more than a walk costs.
    between: Vec<Vec<u64>>,
}

impl SpanningTreeBound {
    pub(super) fn new(state: usize, edges: &[Vec<Edge>]) -> Self {
        let count = edges.len();
        let mut between = vec![vec![UNREACHABLE; count]; count];
        for (from, edges) in edges.iter().enumerate() {
            for &Edge { to, cost } in edges {
                let least = between[from][to].min(cost).min(LONGEST);
                between[from][to] = least;
                between[to][from] = least;
            }
            between[from][from] = 0;
        }
        // Floyd and Warshall's method.
        for via in 0..count {
            for from in 0..count {
                for to in 0..count {
                    between[from][to] =
                        between[from][to].min(between[from][via].saturating_add(between[via][to]));
                }
            }
        }
        Self { state, between }
    }

    /// For each stop, what a route that arrives there in this state must still cost; `UNREACHABLE` if it cannot finish.
    pub fn rests(&self, moves: &Moves, state: StateId, stops: &[Cell]) -> Vec<u64> {
        let heap = moves.machine().heap();
        let members = heap.unsorted(moves.states().values(state)[self.state], Element::Cell);
        let left: Option<Vec<usize>> = members
            .iter()
            .map(|&point| stops.binary_search(&heap.cell(point)).ok())
            .collect();
        let Some(left) = left else {
            return vec![UNREACHABLE; stops.len()];
        };
        let tree = self.spanning_tree(&left);
        let nearest = |from: &Vec<u64>| left.iter().map(|&stop| from[stop]).min().unwrap_or(0);
        self.between
            .iter()
            .map(|from| nearest(from).saturating_add(tree))
            .collect()
    }

    /// Prim's method.
    fn spanning_tree(&self, stops: &[usize]) -> u64 {
        let mut outside: Vec<(u64, usize)> = stops
            .iter()
            .enumerate()
            .map(|(index, &stop)| (if index == 0 { 0 } else { UNREACHABLE }, stop))
            .collect();
        let mut total: u64 = 0;
        while let Some(nearest) = (0..outside.len()).min_by_key(|&index| outside[index].0) {
            let (cost, joined) = outside.swap_remove(nearest);
            total = total.saturating_add(cost);
            for (cost, stop) in &mut outside {
                *cost = self.between[joined][*stop].min(*cost);
            }
        }
        total
    }
}
