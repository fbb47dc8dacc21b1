//! A lower bound for a route that must still enter each cell of a set: a spanning tree of those cells.

use crate::Cell;
use crate::model::expr::Element;
use crate::table::{Mover, StateId};

/// Longer legs count as this long, so that no sum of them overflows.
const LONGEST: u64 = 1 << 48;
const APART: u64 = u64::MAX;

pub struct Checklist {
    state: usize,
    /// The least cost between two stops, in either direction. It keeps the triangle inequality, so the
    /// bound never falls by more than a leg costs.
    between: Vec<Vec<u64>>,
}

impl Checklist {
    pub fn new(state: usize, legs: &[Vec<(u32, u64)>]) -> Self {
        let stops = 0..legs.len();
        let mut between = vec![vec![APART; legs.len()]; legs.len()];
        for (from, legs) in legs.iter().enumerate() {
            for &(to, cost) in legs {
                let least = between[from][to as usize].min(cost).min(LONGEST);
                (between[from][to as usize], between[to as usize][from]) = (least, least);
            }
            between[from][from] = 0;
        }
        for via in stops.clone() {
            for (from, to) in stops
                .clone()
                .flat_map(|from| stops.clone().map(move |to| (from, to)))
            {
                between[from][to] =
                    between[from][to].min(between[from][via].saturating_add(between[via][to]));
            }
        }
        Self { state, between }
    }

    /// For each stop, what a route that arrives there in this state must still cost; `u64::MAX` if it cannot finish.
    pub fn rests(&self, mover: &Mover, state: StateId, stops: &[Cell]) -> Vec<u64> {
        let heap = &mover.machine.heap;
        let members = heap.unsorted(mover.states.values(state)[self.state], Element::Cell);
        let left: Option<Vec<usize>> = members
            .iter()
            .map(|&point| stops.binary_search(&heap.cell(point)).ok())
            .collect();
        let Some(left) = left else {
            return vec![APART; stops.len()];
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
            .map(|(index, &stop)| (if index == 0 { 0 } else { APART }, stop))
            .collect();
        let mut total: u64 = 0;
        while let Some(nearest) = (0..outside.len()).min_by_key(|&index| outside[index].0) {
            let (cost, joined) = outside.swap_remove(nearest);
            total = total.saturating_add(cost);
            outside
                .iter_mut()
                .for_each(|(cost, stop)| *cost = self.between[joined][*stop].min(*cost));
        }
        total
    }
}
