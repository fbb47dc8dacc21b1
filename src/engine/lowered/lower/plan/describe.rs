//! A plan in words, for `explain`.

use super::super::packing::Packing;
use super::{Labels, LoweredPlan, QueueKind};
use crate::base::error::listed;
use crate::base::shortcut::Shortcuts;

/// What each shortcut of a plan does, in the order in which they are listed.
const SHORTCUTS: [(Shortcuts, &str); 19] = [
    (Shortcuts::A_STAR, "A* heads for the goal"),
    (Shortcuts::ESTIMATE, "A* follows the `estimate`"),
    (Shortcuts::DOMINANCE, "more of a budget dominates less"),
    (Shortcuts::DEAD_CELLS, "nothing is moved to a dead cell"),
    (
        Shortcuts::RIDER_STOP,
        "a rider stops at a cell already reached",
    ),
    (
        Shortcuts::RIDER_SKIP,
        "a rider skips the steps already taken",
    ),
    (Shortcuts::LISTED_TARGETS, "`to any` runs over a set"),
    (
        Shortcuts::INDEXED_TARGETS,
        "`to any` finds its targets in an index",
    ),
    (
        Shortcuts::SHARED_TARGETS,
        "only the cheapest source tries a group of targets",
    ),
    (
        Shortcuts::GOAL_DISTANCES,
        "A* brings everything nearer to where the goal wants it",
    ),
    (
        Shortcuts::MEMO,
        "a costly term is worked out once for each cell",
    ),
    (Shortcuts::LATE_LANDINGS, "a rare move waits for its time"),
    (Shortcuts::SLIDE_TABLE, "a slide is one look-up"),
    (
        Shortcuts::CELL_TABLE,
        "what one cell decides is one look-up",
    ),
    (Shortcuts::LAST_LEVEL, "no node at the limit is stored"),
    (Shortcuts::MERGED_CODES, "states that move alike are merged"),
    (
        Shortcuts::FIRST_OFFER_IS_FINAL,
        "the first offer to a node is final",
    ),
    (Shortcuts::MARKED_WALLS, "walls are marked as reached"),
    (
        Shortcuts::TAGGED_PARENTS,
        "a cell's label tells the step that entered it",
    ),
];

impl LoweredPlan {
    pub fn describe_queue(&self) -> String {
        match &self.queue {
            QueueKind::Levels(costs) => {
                let costs = listed(costs.iter().map(i64::to_string), "or");
                format!("breadth-first levels, for moves that cost {costs}")
            }
            QueueKind::Buckets { shift } => {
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
            Labels::Budgets(_) if packing.budgets.len() > 1 => "the best budgets",
            Labels::Budgets(_) => "the best budget",
        };
        let place =
            if packing.cell.key_word.is_some() || packing.cell.bits == 0 && packing.key_words > 0 {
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
