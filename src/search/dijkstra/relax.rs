//! The inner loops of the general search: one move, from many nodes.
//!
//! Whether a move improves on a label is a coin toss, so nothing branches on it: each move is written to
//! a list of gains, which grows only if it did.

use super::labels::Labels;
use super::program::{Even, Quick};
use super::{Node, Reached};
use crate::moves::StateId;
use crate::search::layout::CellIndex;
use crate::table::row::{Ray, SAME};

#[derive(Clone, Copy, Default)]
pub struct Gain {
    pub reached: Reached,
    pub parent: Node,
}

impl Reached {
    #[inline]
    pub fn to(&self, cell: usize, next: StateId) -> Node {
        Node {
            state: if next == SAME { self.node.state } else { next },
            cell: CellIndex::new(cell),
        }
    }

    #[inline]
    pub fn near(&self, delta: isize) -> usize {
        self.node.cell.index().wrapping_add_signed(delta)
    }

    /// The cost of the route after a move. With `takes_max`, a route costs as much as its dearest move.
    #[inline]
    pub fn total(&self, cost: u64, takes_max: bool) -> u64 {
        if takes_max {
            self.cost.max(cost)
        } else {
            self.cost.wrapping_add(cost)
        }
    }

    /// Whether a rider that has paid this much need not go on from `cell`.
    #[inline]
    pub fn is_covered<L: Labels>(
        &self,
        labels: &L,
        cell: usize,
        paid: u64,
        takes_max: bool,
    ) -> bool {
        labels.cost(self.to(cell, SAME))
            <= (self.cost + if takes_max { 0 } else { paid }).min(L::CEILING)
    }
}

/// Makes a move from each node, up to the first for which it is slow. Says how many nodes that was, and
/// how many gains were written; `gains` needs room for one a node.
#[inline(never)]
pub fn leaps<L: Labels, const MAX: bool>(
    labels: &mut L,
    nodes: &[Reached],
    gains: &mut [Gain],
    aim: impl Fn(&Reached) -> (usize, Quick),
) -> (usize, usize) {
    let mut gained = 0;
    for (index, from) in nodes.iter().enumerate() {
        let (there, Quick { cost, next }) = aim(from);
        if cost == Quick::SLOW {
            return (index, gained);
        }
        // A blocked move has a negative cost, whose sign bit makes the total too great for any label.
        let reached = Reached {
            node: from.to(there, next),
            cost: from.total(cost as u64, MAX) | i64::from(cost >> 31) as u64,
        };
        gains[gained] = Gain {
            reached,
            parent: from.node,
        };
        gained += usize::from(labels.improve(reached.node, reached.cost));
    }
    (nodes.len(), gained)
}

/// Copies the nodes that pass a test to the front of `passing`, without a branch, and says how many they are.
#[inline(never)]
pub fn sift(nodes: &[Reached], passing: &mut [Reached], test: impl Fn(&Reached) -> bool) -> usize {
    let mut count = 0;
    for from in nodes {
        passing[count] = *from;
        count += usize::from(test(from));
    }
    count
}

pub struct Rides<'r> {
    pub ray: &'r Ray,
    pub delta: isize,
    pub kinds: &'r [u8],
    pub takes_max: bool,
}

impl Rides<'_> {
    /// The most landings that one ride can have.
    pub fn most_landings(&self) -> usize {
        (self.ray.most as usize).min(self.kinds.len() / self.delta.unsigned_abs())
    }

    /// Like `run`, for sums of costs, when no parents are kept. Says how many gains were written.
    #[inline(never)]
    pub fn run_even<L: Labels>(
        &self,
        even: &Even,
        labels: &mut L,
        nodes: &[Reached],
        gains: &mut [Gain],
    ) -> usize {
        let (delta, kinds, most, step_costs) =
            (self.delta, self.kinds, self.ray.most, &*even.step_costs);
        let mut gained = 0;
        for from in nodes {
            let (mut reached, mut cell) = (
                Reached {
                    node: from.to(0, even.next),
                    cost: from.cost + even.end_cost,
                },
                from.near(0),
            );
            for _ in 0..most {
                cell = cell.wrapping_add_signed(delta);
                let step @ 0.. = step_costs[usize::from(kinds[cell])] else {
                    break;
                };
                (reached.node.cell, reached.cost) =
                    (CellIndex::new(cell), reached.cost + step as u64);
                gains[gained].reached = reached;
                gained += usize::from(labels.improve(reached.node, reached.cost));
            }
        }
        gained
    }

    /// Rides from each node. Says how many gains were written, and gives a cost that is at least that
    /// of each landing, or `None` if there was none.
    #[inline(never)]
    pub fn run<L: Labels>(
        &self,
        labels: &mut L,
        nodes: &[Reached],
        gains: &mut [Gain],
    ) -> (usize, Option<u64>) {
        let Self {
            ray:
                Ray {
                    least,
                    most,
                    may_stop_early,
                    steps,
                    ..
                },
            delta,
            kinds,
            takes_max,
        } = *self;
        let (least, most, may_stop_early, steps) = (*least, *most, *may_stop_early, &**steps);
        let (mut gained, mut dearest) = (0, 0);
        for from in nodes {
            let (mut cell, mut paid) = (from.near(0), 0);
            for taken in 0..most {
                cell = cell.wrapping_add_signed(delta);
                let Some(step) = &steps[usize::from(kinds[cell])] else {
                    break;
                };
                paid += u64::from(step.cost);
                let is_covered = may_stop_early && from.is_covered(labels, cell, paid, takes_max);
                if let Some((cost, next)) = step.end.filter(|_| taken + 1 >= least) {
                    let reached = Reached {
                        node: from.to(cell, next),
                        cost: from.total(paid + u64::from(cost), takes_max),
                    };
                    gains[gained] = Gain {
                        reached,
                        parent: from.node,
                    };
                    gained += usize::from(labels.improve(reached.node, reached.cost));
                    // Or-ing is a maximum with no branch, too great by less than half. The 1 tells 0 from none.
                    dearest |= reached.cost + 1;
                }
                if is_covered {
                    break;
                }
            }
        }
        (gained, dearest.checked_sub(1))
    }
}
