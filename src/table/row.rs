//! One row of the move table: what each move does in one state, by the kinds of the cells near it.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::cell::Offset;
use crate::model::alphabet::{Kind, Kinds};
use crate::moves::{StateId, VariantId};

/// As an entry's next state: the one that the move began in.
pub const SAME: StateId = StateId::NONE;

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
    /// `Moves` runs its clauses.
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
    /// Like `Go`, if guards that only `Moves` can check hold.
    Guarded {
        cost: u32,
        next: StateId,
    },
    /// Only `Moves` can tell.
    Ask,
}

/// A counted `repeat` in a straight line.
#[derive(Clone, Debug, PartialEq)]
pub struct Ray {
    pub variant: VariantId,
    pub offset: Offset,
    pub least: i64,
    pub most: i64,
    /// Whether it stops at a cell that was already reached as cheaply.
    pub may_stop_early: bool,
    /// By the kind of the cell entered. `None` where the step is not legal.
    pub steps: Box<[Option<RayStep>; 256]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayStep {
    pub cost: u32,
    /// The rest of the cost and the next state, if the move may end here.
    pub end: Option<(u32, StateId)>,
}

impl Row {
    pub(super) fn actions_mut(&mut self, forced: bool) -> &mut Vec<Action> {
        if forced {
            &mut self.forced
        } else {
            &mut self.free
        }
    }

    /// Every action, with each `ByHere` taken apart.
    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut lines = Vec::new();
        for action in self.forced.iter().chain(&self.free) {
            let Action::ByHere(index, actions) = action else {
                lines.push(Line { action, here: None });
                continue;
            };
            for (at, action) in actions.iter().enumerate() {
                let here =
                    (0..=Kind::MAX).filter(|&kind| usize::from(index[usize::from(kind)]) == at);
                lines.push(Line {
                    action,
                    here: Some(here.collect()),
                });
            }
        }
        lines
    }
}

/// An action other than `ByHere`, and the kinds of `here` that it is for if it is not for all.
#[derive(Clone, Copy)]
pub struct Line<'r> {
    pub action: &'r Action,
    pub here: Option<Kinds>,
}

impl Leap {
    /// Whether no entry needs `Moves`.
    pub fn is_settled(&self) -> bool {
        self.entries.iter().all(|entry| entry.is_settled())
    }

    #[inline]
    pub fn entry(&self, kind: Kind) -> Entry {
        // The length is 256 or 1, so the mask keeps the kind or makes it 0.
        self.entries[usize::from(kind) & (self.entries.len() - 1)]
    }
}

impl Entry {
    pub fn is_settled(self) -> bool {
        match self {
            Self::Blocked | Self::Go { .. } => true,
            Self::Guarded { .. } | Self::Ask => false,
        }
    }
}

impl Action {
    /// `None` for a `ByHere`, whose actions have their own.
    pub fn variant(&self) -> Option<VariantId> {
        match self {
            Self::Leap(leap) => Some(leap.variant),
            Self::Ray(ray) => Some(ray.variant),
            Self::General(variant) => Some(*variant),
            Self::ByHere(..) => None,
        }
    }

    /// Adds the other states that it is known to lead to.
    pub fn add_next_states(&self, states: &mut IndexSet<StateId>) {
        let mut add = |next: StateId| {
            if next != SAME {
                states.insert(next);
            }
        };
        match self {
            Self::Leap(leap) => {
                for entry in leap.entries.iter() {
                    if let Entry::Go { next, .. } | Entry::Guarded { next, .. } = *entry {
                        add(next);
                    }
                }
            }
            Self::Ray(ray) => {
                for (_, next) in ray.steps.iter().flatten().filter_map(|step| step.end) {
                    add(next);
                }
            }
            Self::ByHere(_, actions) => {
                for action in actions {
                    action.add_next_states(states);
                }
            }
            Self::General(_) => {}
        }
    }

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
