//! Which values of the input some expressions depend on. Whatever is kept from case to case is keyed by this.

use std::collections::BTreeSet;

use crate::lang::model::NamedSearch;
use crate::lang::model::expr::{Expr, Op, Uses};

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Indices into `Model::reads`.
    pub slots: BTreeSet<usize>,
    /// The named searches that are asked. What they read is not in `slots` until `through` adds it.
    pub searches: BTreeSet<usize>,
    /// Whether the board as a whole is looked at: its size, or where its tiles are.
    pub reads_board: bool,
}

impl Inputs {
    pub fn of<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Self {
        let mut inputs = Self::default();
        for expr in exprs {
            inputs.reads_board |= expr.uses.intersects(Uses::BOARD);
            for node in expr.nodes() {
                if let Op::Read(slot) = node.op {
                    inputs.slots.insert(slot);
                } else if let Op::Search(search, _) = node.op {
                    inputs.searches.insert(search);
                }
            }
        }
        inputs
    }

    /// The slots, with those that the named searches read. `searches` is the file's list.
    pub fn through(mut self, searches: &[NamedSearch]) -> BTreeSet<usize> {
        self.slots.extend(
            self.searches
                .iter()
                .flat_map(|&search| &searches[search].inputs),
        );
        self.slots
    }
}
