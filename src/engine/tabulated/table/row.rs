//! One row of the move table: what each move does in one state, by the kinds of the cells near it.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::base::cell::Offset;
use crate::lang::model::alphabet::{Kind, Kinds};
use crate::semantics::moves::{StateId, VariantId};

/// As an effect's next state: the one that the move began in.
pub const SAME: StateId = StateId::NONE;

/// An action for each variant that can be made.
pub type Row = Vec<Action>;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Leap(Leap),
    /// Only its clauses can tell what the variant does.
    Untabulated(VariantId),
}

/// A single step by a fixed offset.
#[derive(Clone, Debug, PartialEq)]
pub struct Leap {
    pub variant: VariantId,
    pub offset: Offset,
    pub probes: Vec<Probe>,
    /// By the kind of `there`; or just one, for a move that stays.
    pub effects: Arc<[Effect]>,
}

/// A cell that must be of certain kinds.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Probe {
    pub offset: Offset,
    pub kinds: Kinds,
}

/// What a leap does on entering one kind of cell.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Effect {
    Blocked,
    Go {
        cost: u32,
        next: StateId,
    },
    /// Only the clauses can tell.
    Unknown,
}

impl Leap {
    pub fn is_fully_known(&self) -> bool {
        !self.effects.contains(&Effect::Unknown)
    }

    #[inline]
    pub fn effect(&self, kind: Kind) -> Effect {
        // The length is 256 or 1, so the mask keeps the kind or makes it 0.
        self.effects[usize::from(kind) & (self.effects.len() - 1)]
    }
}

impl Action {
    pub fn variant(&self) -> VariantId {
        match self {
            Self::Leap(leap) => leap.variant,
            Self::Untabulated(variant) => *variant,
        }
    }

    /// Adds the other states that it is known to lead to.
    pub fn add_next_states(&self, states: &mut IndexSet<StateId>) {
        let Self::Leap(leap) = self else { return };
        states.extend(leap.effects.iter().filter_map(|effect| match *effect {
            Effect::Go { cost: _, next } if next != SAME => Some(next),
            _ => None,
        }));
    }
}
