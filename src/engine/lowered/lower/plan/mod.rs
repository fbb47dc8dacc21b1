//! How a case is searched: the queue, the labels and the shortcuts.

mod bound;
mod describe;
mod planner;
mod pruning;
mod storage;

use super::{Obstacle, Tracked};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Width;
use crate::lang::model::{Model, TileId};
use crate::semantics::moves::VariantId;
pub use bound::LowerBound;
pub use planner::choose;

#[derive(Clone, Debug, PartialEq)]
pub enum QueueKind {
    /// Breadth-first levels, with these costs of moves. The first offer to a node is final.
    Levels(Vec<i64>),
    /// Dial's buckets, each `1 << shift` of cost wide, and a heap for far costs.
    Buckets { shift: u32 },
}

impl QueueKind {
    pub(super) fn kernel_costs(&self) -> Vec<Option<i64>> {
        match self {
            Self::Levels(costs) => costs.iter().copied().map(Some).collect(),
            Self::Buckets { shift: _ } => vec![None],
        }
    }
}

/// What is kept for each node. Zero is always "not reached".
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Labels {
    Bytes,
    Bits,
    /// A byte that tells the level under way from the one before, and a count of routes.
    Tallies,
    /// The greatest number of that width, less the cost.
    Costs(Width),
    /// The same, with a count of routes.
    CountedCosts(Width),
    /// The best reserve of any arrival: see `Reserves`. With several budgets, the search keeps any others that are as good.
    Budgets(Width),
}

impl Labels {
    /// With the count, if there is one.
    pub fn bits(self) -> u64 {
        let bits = |width: Width| 8 * width.bytes() as u64;
        match self {
            Self::Bits => 1,
            Self::Bytes => 8,
            Self::Tallies => 8 + 64,
            Self::Costs(width) | Self::Budgets(width) => bits(width),
            Self::CountedCosts(width) => bits(width) + 64,
        }
    }
}

/// How a route is remembered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parents {
    None,
    /// A cell's byte says which step entered it.
    Tags,
    /// Each node that passes is logged with its parent.
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goals {
    /// The answers are read off the costs of all cells.
    EveryCell,
    /// One cell, in any state.
    OneCell,
    /// One cell, where a kernel has more to test.
    OneCellIf,
    /// A kernel tests every node.
    Tested,
}

pub struct LoweredPlan {
    pub queue: QueueKind,
    pub labels: Labels,
    pub parents: Parents,
    pub goals: Goals,
    /// Whether the search goes on past the goal.
    pub is_exhaustive: bool,
    /// Whether the goal looks only at the key, so that only a move which changes the key can reach it.
    pub goal_needs_new_key: bool,
    /// The least and the greatest cost of one move.
    pub least_cost: i64,
    pub greatest_cost: i64,
    /// The least cost of a move that can lead from a node that is no goal to one that is.
    pub least_useful_cost: i64,
    /// The width of the items in any table that holds costs.
    pub cost_width: Width,
    pub bound: Option<LowerBound>,
    /// What A* counts the distances of, and the least that one step of them costs.
    pub measured: Vec<Tracked>,
    pub cost_of_step: i64,
    /// The variants whose landings go to `LATE`.
    pub late: Vec<VariantId>,
    /// Whether the search leaves the labels of budgets, and a kernel only reads them.
    pub search_keeps_reserves: bool,
    /// Whether `Moves` has to test the goal's `when`.
    pub has_goal_by_clauses: bool,
    /// If the nodes are hashed though an array could hold their labels, the bytes of that array.
    pub array_bytes: Option<u64>,
    pub shortcuts: Shortcuts,
    /// What rules out a faster plan.
    pub hindrance: Option<Obstacle>,
}

impl LoweredPlan {
    /// The byte of a start, of a wall, and of any cell if no route is wanted.
    pub const START_TAG: u8 = 1;
    pub const FIRST_TAG: u8 = 2;

    pub fn takes(&self, shortcut: Shortcuts) -> bool {
        self.shortcuts.contains(shortcut)
    }

    pub fn has_parent_in_record(&self) -> bool {
        self.parents == Parents::Log || matches!(self.labels, Labels::CountedCosts(_))
    }

    /// The length of a `FRESH` record.
    pub fn record_words(&self) -> usize {
        let has_cost = matches!(self.queue, QueueKind::Buckets { shift: _ });
        1 + usize::from(has_cost) + usize::from(self.has_parent_in_record())
    }

    /// Whether no move can enter a cell of this tile, or outside.
    pub fn is_wall(model: &Model, tile: Option<TileId>) -> bool {
        match tile {
            Some(tile) => model.solid.has(tile) && model.tiles[tile].destruction.is_none(),
            None => !model.exits(),
        }
    }
}
