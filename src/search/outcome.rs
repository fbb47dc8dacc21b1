//! What a search is asked for, and what it gives back.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::Cell;
use crate::table::{Landing, Start, VariantId};

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub route: bool,
    /// How many cheapest routes there are.
    pub count: bool,
    /// Every cell's least cost.
    pub distances: bool,
    pub memory: u64,
}

pub struct Outcome {
    /// One for each answer.
    pub arrivals: SmallVec<[Arrival; 1]>,
    /// In reading order, with -1 where there is none.
    pub distances: Option<Arc<[i64]>>,
    /// Nodes for a scalar engine, and blocks for the word-parallel one.
    pub expanded: u64,
    /// Whether the word-parallel engine left the rest to the scalar loop.
    pub handed_over: bool,
}

impl Outcome {
    pub fn costing(cost: Option<i64>, expanded: u64) -> Self {
        Self {
            arrivals: smallvec![Arrival::costing(cost)],
            distances: None,
            expanded,
            handed_over: false,
        }
    }
}

pub struct Arrival {
    /// The cell that this answer is for, under `goal each`.
    pub target: Option<Cell>,
    pub cost: Option<i64>,
    pub trail: Option<Trail>,
    pub routes: i64,
}

impl Arrival {
    pub fn costing(cost: Option<i64>) -> Self {
        Self {
            target: None,
            cost,
            trail: None,
            routes: 0,
        }
    }
}

/// A route, in the numbers of the table that it was found with.
#[derive(Clone, Debug)]
pub struct Trail {
    pub start: Start,
    pub hops: Vec<Hop>,
}

#[derive(Clone, Debug)]
pub struct Hop {
    pub variant: VariantId,
    pub landing: Landing,
    /// The actions that destroy the tile landed on, with their share of the landing's cost.
    pub destructions: Vec<(Arc<str>, i64)>,
}
