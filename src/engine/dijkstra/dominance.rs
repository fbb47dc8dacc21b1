//! Drops an arrival if the same place was reached at no more cost with more of a budget left.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{HashedNode, Settled};
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis::Budget;
use crate::semantics::eval::heap::{Interner, Packed};
use crate::semantics::moves::{Moves, StateId};

/// The most that any arrival so far had left, and its cost.
type Best = (Packed, u64);
const NO_ARRIVAL: Best = (Packed::MIN, 0);
/// Dominance is tried on this many arrivals. After that it goes on only while it drops one in `LOOKS_PER_DROP`.
const TRIAL: u64 = 1 << 21;
const LOOKS_PER_DROP: u64 = 8;

#[derive(Default)]
pub struct Dominance {
    /// Where the budget is the only state.
    by_cell: Vec<Best>,
    /// Otherwise: by the cell and the rest of the state.
    by_node: FxHashMap<HashedNode, Best>,
    rests: Interner,
    dropped: u64,
}

impl Dominance {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.by_cell[..]) + 32 * self.by_node.capacity() + self.rests.bytes()
    }

    /// Whether enough of the arrivals so far were dropped to be worth looking at each.
    pub fn pays(&self, arrivals: u64) -> bool {
        arrivals < TRIAL + LOOKS_PER_DROP * self.dropped
    }

    /// Notes an arrival, with so much of the budget left, and says whether an earlier one was better.
    #[inline]
    pub fn dominates(&mut self, at: Settled, left: Packed, budget: Budget, moves: &Moves) -> bool {
        let best = match self.by_cell.get_mut(at.node.cell as usize) {
            Some(best) => best,
            None => self.find(at.node.cell, moves.states().values(at.node.state), budget),
        };
        if left < best.0 {
            let is_dominated = at.cost >= best.1;
            if is_dominated {
                self.dropped += 1;
                moves.shortcuts().note(Shortcuts::DOMINANCE);
            }
            return is_dominated;
        }
        *best = (left, if left == best.0 { best.1 } else { at.cost });
        false
    }

    #[inline(never)]
    fn find(&mut self, cell: u32, values: &[Packed], budget: Budget) -> &mut Best {
        if values.len() == 1 {
            self.by_cell.resize(cell as usize + 1, NO_ARRIVAL);
            return &mut self.by_cell[cell as usize];
        }
        let mut rest: SmallVec<[Packed; 8]> = SmallVec::from_slice(values);
        rest[budget.state] = 0;
        self.by_node
            .entry(HashedNode {
                state: StateId::new(self.rests.intern(&rest)),
                cell,
            })
            .or_insert(NO_ARRIVAL)
    }
}
