//! One row of the move table: what each move does in one state, by the kinds of the cells near it.

use std::sync::Arc;

use super::state::StateId;
use super::variant::VariantId;
use crate::cell::Offset;
use crate::model::alphabet::{Kind, Kinds};

/// As an entry's next state: the one that the move began in.
pub const SAME: StateId = StateId::MAX;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub forced: Vec<Action>,
    pub free: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Leap(Leap),
    Ray(Ray),
    /// Which of the actions applies, by the kind of `here`. An index past their end means none.
    ByHere(Box<[u8; 256]>, Vec<Action>),
    /// The mover runs its clauses.
    General(VariantId),
}

/// A single step by a fixed offset.
#[derive(Clone, Debug, PartialEq)]
pub struct Leap {
    pub variant: VariantId,
    pub offset: Offset,
    pub probes: Vec<Probe>,
    /// By the kind of `there`; or just one, for a move that stays.
    pub entries: Arc<[Entry]>,
}

/// A cell that must be of certain kinds.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Probe {
    pub offset: Offset,
    pub kinds: Kinds,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Entry {
    Blocked,
    Go {
        cost: u32,
        next: StateId,
    },
    /// Like `Go`, if guards that only the mover can check hold.
    Guarded {
        cost: u32,
        next: StateId,
    },
    /// Only the mover can tell.
    Ask,
}

/// A counted `repeat` in a straight line.
#[derive(Clone, Debug, PartialEq)]
pub struct Ray {
    pub variant: VariantId,
    pub offset: Offset,
    pub least: i64,
    pub most: i64,
    pub prunable: bool,
    /// By the kind of the cell entered. `None` where the step is not legal.
    pub steps: Box<[Option<RayStep>; 256]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayStep {
    pub cost: u32,
    /// The rest of the cost and the next state, if the move may end here.
    pub end: Option<(u32, StateId)>,
}

impl Leap {
    #[inline]
    pub fn entry(&self, kind: Kind) -> Entry {
        self.entries[usize::from(kind) & (self.entries.len() - 1)]
    }
}

impl Action {
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Leap(leap) => size_of_val(&leap.probes[..]),
                Self::Ray(ray) => size_of_val(&*ray.steps),
                Self::ByHere(index, actions) => {
                    index.len() + actions.iter().map(Self::bytes).sum::<usize>()
                }
                Self::General(_) => 0,
            }
    }
}
