//! Values read from the input.

use std::sync::Arc;

use crate::lang::model::Slot;

/// A text is a list of characters.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Number(i64),
    List(Arc<[Datum]>),
}

impl Datum {
    /// What a slot holds before anything is read into it.
    pub fn unread(slot: &Slot) -> Self {
        if slot.ty.items().is_some() {
            Self::List(Arc::new([]))
        } else {
            Self::Number(0)
        }
    }

    /// Like `==`, but quick on a long list that many cases share.
    pub fn same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::List(left), Self::List(right)) if Arc::ptr_eq(left, right))
            || self == other
    }
}

/// The values that some slots had when something was built from them.
pub struct SavedReads(Vec<(usize, Datum)>);

impl SavedReads {
    pub fn new(slots: impl IntoIterator<Item = usize>) -> Self {
        Self(
            slots
                .into_iter()
                .map(|slot| (slot, Datum::Number(0)))
                .collect(),
        )
    }

    #[inline]
    pub fn matches(&self, reads: &[Datum]) -> bool {
        self.0.iter().all(|(slot, saved)| saved.same(&reads[*slot]))
    }

    pub fn save(&mut self, reads: &[Datum]) {
        for (slot, saved) in &mut self.0 {
            saved.clone_from(&reads[*slot]);
        }
    }
}
