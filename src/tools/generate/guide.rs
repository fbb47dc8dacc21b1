//! The choices of an earlier draft, for the drafter to make again.
//!
//! A value may be a size, a count or the test of an `if`, so changing it can change the shape of all
//! that follows. Drafting again with a guide keeps what still fits, and draws the rest afresh.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::draft::{Draft, DraftItem};
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;

/// How one item changes when its draft is made again.
#[derive(Clone)]
pub enum ItemChange {
    /// A value is drawn afresh.
    Redraw,
    Value(Datum),
    /// A board that no value measures gets another size, and is painted afresh.
    Size(Size),
    /// A loop that no value counts gets another number of rounds.
    Rounds(usize),
}

/// Each queue is in the order of the text. An empty guide leaves everything to chance.
#[derive(Default)]
pub struct Guide {
    /// By slot.
    values: FxHashMap<usize, VecDeque<Option<Datum>>>,
    boards: VecDeque<(Size, Option<Vec<i64>>)>,
    rounds: VecDeque<usize>,
}

impl Guide {
    /// `changes` are by the index of the item.
    pub fn new(draft: &Draft, changes: &FxHashMap<usize, ItemChange>) -> Self {
        let mut guide = Self::default();
        for (index, item) in draft.0.iter().enumerate() {
            match (item, changes.get(&index)) {
                (DraftItem::Value(slot, datum), change) => {
                    let datum = match change {
                        Some(ItemChange::Redraw) => None,
                        Some(ItemChange::Value(other)) => Some(other.clone()),
                        _ => Some(datum.clone()),
                    };
                    guide.values.entry(*slot).or_default().push_back(datum);
                }
                (DraftItem::Board(..), Some(&ItemChange::Size(size))) => {
                    guide.boards.push_back((size, None))
                }
                (DraftItem::Board(_, size, cells), _) => {
                    guide.boards.push_back((*size, Some(cells.clone())))
                }
                (DraftItem::Open(_), Some(&ItemChange::Rounds(count))) => {
                    guide.rounds.push_back(count)
                }
                (DraftItem::Open(_), _) => guide.rounds.push_back(draft.rounds(index).len()),
                _ => {}
            }
        }
        guide
    }

    pub fn value(&mut self, slot: usize) -> Option<Datum> {
        self.values.get_mut(&slot)?.pop_front()?
    }

    pub fn board(&mut self) -> Option<(Size, Option<Vec<i64>>)> {
        self.boards.pop_front()
    }

    pub fn rounds(&mut self) -> Option<usize> {
        self.rounds.pop_front()
    }
}
