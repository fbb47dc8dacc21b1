//! A plan in words, for `explain`.

use super::super::packing::Packing;
use super::{Labels, Plan, Queue};
use crate::error::listed;
use crate::shortcut::Shortcut;

/// What each shortcut of a plan does, in the order in which they are listed.
const SHORTCUTS: [(Shortcut, &str); 13] = [
    (Shortcut::AStar, "A* heads for the goal"),
    (Shortcut::Dominance, "more of a budget dominates less"),
    (Shortcut::DeadCells, "nothing is moved to a dead cell"),
    (
        Shortcut::RiderStop,
        "a rider stops at a cell already reached",
    ),
    (Shortcut::RiderSkip, "a rider skips the steps already taken"),
    (Shortcut::ListedTargets, "`to any` runs over a set"),
    (Shortcut::SlideTable, "a slide is one look-up"),
    (Shortcut::CellTable, "what one cell decides is one look-up"),
    (Shortcut::LastLevel, "no node at the limit is stored"),
    (Shortcut::MergedCodes, "states that move alike are merged"),
    (
        Shortcut::FirstOfferIsFinal,
        "the first offer to a node is final",
    ),
    (Shortcut::MarkedWalls, "walls are marked as reached"),
    (
        Shortcut::TaggedParents,
        "a cell's label tells the step that entered it",
    ),
];

impl Plan {
    pub fn describe_queue(&self) -> String {
        match &self.queue {
            Queue::Levels(costs) => {
                let costs = listed(costs.iter().map(i64::to_string), "or");
                format!("breadth-first levels, for moves that cost {costs}")
            }
            Queue::Buckets { shift } => {
                format!("buckets {} wide, and a heap for far costs", 1_u64 << shift)
            }
        }
    }

    pub fn describe_labels(&self, packing: &Packing) -> String {
        let label = match self.labels {
            Labels::Bytes => "a byte",
            Labels::Bits => "a bit",
            Labels::Tallies => "a count of routes",
            Labels::Costs(_) => "a cost",
            Labels::CountedCosts(_) => "a cost and a count of routes",
            Labels::Budgets {
                width: _,
                more_is_better: _,
                size: _,
            } => "the best budget",
        };
        let place = if packing.cell.key_word.is_some() {
            "for each position met, by hashing"
        } else if packing.key_words > 0 {
            "for each cell, in each state met, by hashing the state"
        } else if packing.label_bits > packing.cell.bits {
            "for each cell in each state, in an array"
        } else {
            "for each cell, in an array"
        };
        format!("{label} {place}")
    }

    pub fn describe_shortcuts(&self) -> Vec<&'static str> {
        let taken = SHORTCUTS
            .into_iter()
            .filter(|&(shortcut, _)| self.takes(shortcut));
        taken.map(|(_, words)| words).collect()
    }
}
