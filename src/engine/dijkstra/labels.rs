//! The least known cost of each node, and the node before it.

use rustc_hash::FxHashMap;

use super::HashedNode;

#[derive(Clone, Copy)]
struct Label {
    cost: u64,
    parent: HashedNode,
}

#[derive(Default)]
pub struct HashedLabels(FxHashMap<HashedNode, Label>);

impl HashedLabels {
    /// `u64::MAX` for a node that has not been reached.
    #[inline]
    pub fn cost(&self, node: HashedNode) -> u64 {
        self.0.get(&node).map_or(u64::MAX, |label| label.cost)
    }

    /// A start is its own parent.
    pub fn parent(&self, node: HashedNode) -> HashedNode {
        self.0[&node].parent
    }

    /// Stores the cost if it is less than the one known, and says whether it was.
    #[inline]
    pub fn improve(&mut self, node: HashedNode, cost: u64, parent: HashedNode) -> bool {
        let label = self.0.entry(node).or_insert(Label {
            cost: u64::MAX,
            parent,
        });
        let is_better = cost < label.cost;
        if is_better {
            *label = Label { cost, parent };
        }
        is_better
    }

    /// The most that they take while so many more are added.
    pub fn bytes_with(&self, more: usize) -> usize {
        let capacity = self.0.capacity();
        let wanted = self.0.len() + more;
        // A full table is copied into one of at least twice the size.
        let slots = if wanted > capacity {
            capacity + 2 * wanted
        } else {
            capacity
        };
        // It has a control byte for each slot, and keeps one in eight empty.
        slots * (size_of::<(HashedNode, Label)>() + 1) * 8 / 7
    }
}
