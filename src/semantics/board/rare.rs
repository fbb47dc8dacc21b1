//! Where the cells of a few rare kinds lie, so that finding them takes no pass over the board.

use crate::lang::model::alphabet::{Kind, Kinds};

/// Every cell of some kinds, on a board that has not changed since they were listed.
#[derive(Clone, Debug)]
pub struct RareCells {
    pub kinds: Kinds,
    /// Indices into the board's bytes, in reading order.
    pub indices: Vec<usize>,
}

impl RareCells {
    /// The indices of the cells of one kind, if it is among those listed. `bytes` are the board's.
    pub(super) fn of(&self, kind: Kind, bytes: &[Kind]) -> Option<impl Iterator<Item = usize>> {
        if !self.kinds.has(kind) {
            return None;
        }
        let indices = self.indices.iter().copied();
        Some(indices.filter(move |&index| bytes[index] == kind))
    }
}
