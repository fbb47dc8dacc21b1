//! Rows of the move table, laid out for one board so that a move is an addition and a lookup.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::alphabet::Kinds;
use crate::moves::{StateId, VariantId};
use crate::search::layout::Layout;
use crate::table::Table;
use crate::table::row::{Action, Entry, Leap, Ray, Row};

/// The dearest leap that the branch-free path takes.
pub const MOST_QUICK_COST: u32 = 1 << 30;

/// An entry in a form that needs no branch: a blocked move just costs more than any label.
#[derive(Clone, Copy)]
pub struct Quick {
    pub cost: i32,
    pub next: StateId,
}

impl Quick {
    pub const BLOCKED: i32 = -1;
    /// The entry itself has to be looked at.
    pub const SLOW: i32 = -2;
}

/// By the kind of the cell entered.
type QuickEntries = Arc<[Quick; 256]>;

pub struct Jump {
    pub delta: isize,
    pub probes: Box<[(isize, Kinds)]>,
    pub quick: QuickEntries,
    pub leap: Leap,
    /// The least cost and the next state, if every entry has them and they all lead to that state.
    pub bound: Option<(u64, StateId)>,
}

pub struct Rider {
    pub delta: isize,
    pub ray: Ray,
    pub even: Option<Even>,
}

/// A short ride that may end after any step, always in the same way.
pub struct Even {
    /// By the kind of the cell entered; negative where it is blocked.
    pub step_costs: Box<[i32; 256]>,
    pub end_cost: u64,
    pub next: StateId,
}

impl Rider {
    fn new(ray: &Ray, layout: &Layout) -> Self {
        let steps = || ray.steps.iter().flatten();
        let end = steps()
            .next()
            .and_then(|step| step.end)
            .filter(|&end| steps().all(|step| step.end == Some(end)));
        let even = end.filter(|&(end_cost, _)| {
            let dearest = steps()
                .map(|step| u64::from(step.cost))
                .max()
                .unwrap_or(0)
                .saturating_mul(ray.most as u64);
            ray.least == 1
                && !ray.may_stop_early
                && dearest.saturating_add(end_cost.into()) <= MOST_QUICK_COST.into()
        });
        let step_costs = || {
            Box::new(
                ray.steps
                    .map(|step| step.map_or(Quick::BLOCKED, |step| step.cost as i32)),
            )
        };
        let even = even.map(|(end_cost, next)| Even {
            step_costs: step_costs(),
            end_cost: end_cost.into(),
            next,
        });
        Self {
            delta: layout.delta(ray.offset),
            ray: ray.clone(),
            even,
        }
    }
}

#[repr(u8)]
pub enum Op {
    Jump(Jump),
    /// A leap that stays in its cell. Most are seldom legal, and better off with branches.
    Stay(Jump),
    Ray(Rider),
    Ask(VariantId),
    ByHere(Box<[u8; 256]>, Vec<Op>),
}

#[derive(Default)]
pub struct Program {
    pub forced: Vec<Op>,
    pub free: Vec<Op>,
}

/// The programs of one table.
#[derive(Default)]
pub struct Programs {
    /// The table's row of general moves, which stands for the table, and the layout's strides.
    made_for: Option<(Arc<Row>, [isize; 2])>,
    general: Program,
    /// By row or, for a complete table, by state.
    made: Vec<Option<(Arc<Row>, Program)>>,
    /// By the address of the entries.
    packed: FxHashMap<usize, Packed>,
}

#[derive(Clone)]
struct Packed {
    /// Kept so that the address stays theirs.
    _entries: Arc<[Entry]>,
    quick: QuickEntries,
    bound: Option<(u64, StateId)>,
}

impl Programs {
    pub fn begin(&mut self, table: &Table, layout: &Layout) {
        let (general, strides) = (table.general_row(), layout.strides());
        let is_same_table = self
            .made_for
            .as_ref()
            .is_some_and(|(row, _)| Arc::ptr_eq(row, general));
        if !is_same_table {
            self.packed.clear();
            self.general = self.compile(general, layout);
        }
        if self
            .made_for
            .replace((Arc::clone(general), strides))
            .is_none_or(|(_, old)| old != strides)
            || !is_same_table
        {
            self.made.clear();
        }
    }

    /// With no row, every move is left to the moves.
    #[inline]
    pub fn get(&mut self, slot: usize, row: Option<&Arc<Row>>, layout: &Layout) -> &Program {
        let Some(row) = row else { return &self.general };
        if !matches!(self.made.get(slot), Some(Some((known, _))) if Arc::ptr_eq(known, row)) {
            self.make(slot, row, layout);
        }
        self.made[slot]
            .as_ref()
            .map_or(&self.general, |(_, program)| program)
    }

    #[cold]
    fn make(&mut self, slot: usize, row: &Arc<Row>, layout: &Layout) {
        self.made
            .resize_with(self.made.len().max(slot + 1), || None);
        self.made[slot] = Some((Arc::clone(row), self.compile(row, layout)));
    }

    fn compile(&mut self, row: &Row, layout: &Layout) -> Program {
        Program {
            forced: self.ops(&row.forced, layout),
            free: self.ops(&row.free, layout),
        }
    }

    fn ops(&mut self, actions: &[Action], layout: &Layout) -> Vec<Op> {
        let op = |action: &Action| match action {
            Action::General(variant) => Op::Ask(*variant),
            Action::Ray(ray) => Op::Ray(Rider::new(ray, layout)),
            Action::ByHere(index, actions) => Op::ByHere(index.clone(), self.ops(actions, layout)),
            Action::Leap(leap) => {
                let probes = leap
                    .probes
                    .iter()
                    .map(|probe| (layout.delta(probe.offset), probe.kinds))
                    .collect();
                let Packed { quick, bound, .. } = self.pack(leap).clone();
                let jump = Jump {
                    delta: layout.delta(leap.offset),
                    probes,
                    quick,
                    bound,
                    leap: leap.clone(),
                };
                if leap.entries.len() == 1 {
                    Op::Stay(jump)
                } else {
                    Op::Jump(jump)
                }
            }
        };
        actions.iter().map(op).collect()
    }

    fn pack(&mut self, leap: &Leap) -> &Packed {
        // A move that stays has one entry, and never takes the quick path.
        let address = if leap.entries.len() == 1 {
            0
        } else {
            leap.entries.as_ptr().addr()
        };
        let pack = |kind: usize| match leap.entry(kind as u8) {
            Entry::Blocked => Quick {
                cost: Quick::BLOCKED,
                next: StateId::FIRST,
            },
            Entry::Go {
                cost: cost @ ..=MOST_QUICK_COST,
                next,
            } => Quick {
                cost: cost as i32,
                next,
            },
            _ => Quick {
                cost: Quick::SLOW,
                next: StateId::FIRST,
            },
        };
        self.packed.entry(address).or_insert_with(|| Packed {
            _entries: Arc::clone(&leap.entries),
            quick: Arc::new(std::array::from_fn(pack)),
            bound: bound(&leap.entries),
        })
    }
}

fn bound(entries: &[Entry]) -> Option<(u64, StateId)> {
    let mut bound: Option<(u64, StateId)> = None;
    for entry in entries {
        match *entry {
            Entry::Blocked => {}
            Entry::Go { cost, next } | Entry::Guarded { cost, next }
                if cost <= MOST_QUICK_COST && bound.is_none_or(|(_, state)| state == next) =>
            {
                bound = Some((
                    bound.map_or(u64::MAX, |(least, _)| least).min(cost.into()),
                    next,
                ));
            }
            _ => return None,
        }
    }
    bound
}
