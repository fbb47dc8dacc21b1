//! Expands one node by its row of the move table.

use super::labels::Labels;
use super::layout::{BEYOND, Layout, Node};
use super::queue::Queue;
use crate::Cell;
use crate::error::Fault;
use crate::table::row::{Action, Entry, Leap, Ray, Row, SAME};
use crate::table::{Mover, Shortcuts, StateId, VariantId};

/// Landings that are the same in every state are kept for boards of up to this many cells × offsets.
const MOST_KEPT: usize = 1 << 22;
const UNKNOWN: (u32, u32) = (0, 0);
const NO_LANDING: (u32, u32) = (0, 1);

pub struct Frontier<'s, L> {
    pub labels: L,
    pub queue: &'s mut Queue,
    pub layout: Layout,
    pub kinds: &'s [u8],
    /// A bucket spans `1 << shift` of cost. No move is cheaper, so each node in it is final.
    pub shift: u32,
    pub takes_max: bool,
    pub limit: u64,
    /// Whether a cost within the limit was too great to store.
    pub overflowed: bool,
    /// The cell and cost of each stateless move from each cell. `None` if that would not pay.
    pub kept: Option<Vec<(u32, u32)>>,
    /// A rough count of the moves tried since the limits were last checked.
    pub work: usize,
}

/// The node that is being expanded.
#[derive(Clone, Copy)]
pub struct Source {
    pub node: Node,
    pub cost: u64,
}

impl Source {
    #[inline]
    fn to(&self, cell: usize, next: StateId) -> Node {
        Node { state: if next == SAME { self.node.state } else { next }, cell: cell as u32 }
    }
}

struct Reached<'f, 's, L>(&'f Frontier<'s, L>, Source);

impl<L: Labels> Shortcuts for Reached<'_, '_, L> {
    const CHEAPEST_ONLY: bool = true;

    fn covers(&self, cell: Cell, paid: i64) -> bool {
        self.0.covers(self.1, self.0.layout.index(cell) as usize, paid as u64)
    }
}

impl<L: Labels> Frontier<'_, L> {
    pub fn keeps_landings(mover: &Mover, layout: &Layout) -> bool {
        !mover.machine.model.states.is_empty() && layout.len * mover.variants.len() <= MOST_KEPT
    }

    #[inline]
    fn total(&self, from: Source, cost: u64) -> u64 {
        if self.takes_max { from.cost.max(cost) } else { from.cost + cost }
    }

    #[inline]
    pub fn offer(&mut self, node: Node, total: u64, parent: Node) {
        let known = self.labels.cost(node);
        if total < known && total <= self.limit.min(L::CEILING) {
            self.labels.set(node, total, parent);
            if total >> self.shift != known >> self.shift || known > L::CEILING {
                self.queue.push(total >> self.shift, node);
            }
        } else if total > L::CEILING {
            self.overflowed |= known > L::CEILING && (total <= self.limit || self.limit == i64::MAX as u64);
        }
    }

    #[inline]
    fn covers(&self, from: Source, cell: usize, paid: u64) -> bool {
        let known = self.labels.cost(from.to(cell, SAME));
        known <= (from.cost + if self.takes_max { 0 } else { paid }).min(L::CEILING)
    }

    #[inline]
    pub fn expand(&mut self, row: &Row, from: Source, mover: &mut Mover) -> Result<(), Fault> {
        self.work += row.free.len() + 1;
        let mut is_forced = false;
        for action in &row.forced {
            is_forced |= self.act_forced(action, from, mover)?;
        }
        if !is_forced {
            for action in &row.free {
                self.act::<false>(action, from, mover)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn act_forced(&mut self, action: &Action, from: Source, mover: &mut Mover) -> Result<bool, Fault> {
        self.act::<true>(action, from, mover)
    }

    /// Says whether the move is legal, though unless `FORCED` it may not trouble to find out.
    #[inline(always)]
    fn act<const FORCED: bool>(&mut self, mut action: &Action, from: Source, mover: &mut Mover) -> Result<bool, Fault> {
        loop {
            return match action {
                Action::Leap(leap) => self.leap::<FORCED>(leap, from, mover),
                Action::Ray(ray) => Ok(self.ray(ray, from)),
                Action::General(variant) => self.kept_or_asked(*variant, from, mover),
                Action::ByHere(index, actions) => {
                    let kind = self.kinds[from.node.cell as usize];
                    let Some(own) = actions.get(usize::from(index[usize::from(kind)])) else { return Ok(false) };
                    action = own;
                    continue;
                }
            };
        }
    }

    #[inline(always)]
    fn leap<const FORCED: bool>(&mut self, leap: &Leap, from: Source, mover: &mut Mover) -> Result<bool, Fault> {
        let near = |offset| (from.node.cell as usize).wrapping_add_signed(self.layout.delta(offset));
        let there = near(leap.offset);
        let entry = leap.entry(self.kinds[there]);
        if entry == Entry::Blocked || !leap.probes.iter().all(|probe| probe.kinds.has(self.kinds[near(probe.offset)])) {
            return Ok(false);
        }
        match entry {
            Entry::Go { cost, next } => {
                self.offer(from.to(there, next), self.total(from, cost.into()), from.node);
                Ok(true)
            }
            Entry::Guarded { cost, next }
                if !FORCED
                    && self.labels.cost(from.to(there, next)) <= self.total(from, cost.into()).min(L::CEILING) =>
            {
                Ok(false)
            }
            _ => self.kept_or_asked(leap.variant, from, mover),
        }
    }

    #[inline(always)]
    fn ray(&mut self, ray: &Ray, from: Source) -> bool {
        let delta = self.layout.delta(ray.offset);
        let (mut cell, mut paid, mut taken, mut is_legal) = (from.node.cell as usize, 0, 0, false);
        while taken < ray.most {
            cell = cell.wrapping_add_signed(delta);
            let Some(step) = ray.steps[usize::from(self.kinds[cell])] else { break };
            (paid, taken) = (paid + u64::from(step.cost), taken + 1);
            let is_covered = ray.prunable && self.covers(from, cell, paid);
            if let Some((cost, next)) = step.end.filter(|_| taken >= ray.least) {
                self.offer(from.to(cell, next), self.total(from, paid + u64::from(cost)), from.node);
                is_legal = true;
            }
            if is_covered {
                break;
            }
        }
        self.work += taken as usize;
        is_legal
    }

    #[inline(always)]
    fn kept_or_asked(&mut self, variant: VariantId, from: Source, mover: &mut Mover) -> Result<bool, Fault> {
        let slot = from.node.cell as usize * mover.variants.len() + variant;
        match self.kept.as_ref().and_then(|kept| kept.get(slot).copied()).unwrap_or(UNKNOWN) {
            UNKNOWN => self.ask(variant, slot, from, mover),
            NO_LANDING => Ok(false),
            (cell, cost) => {
                self.offer(from.to(cell as usize, SAME), self.total(from, cost.into()), from.node);
                Ok(true)
            }
        }
    }

    #[inline(never)]
    fn ask(&mut self, variant: VariantId, slot: usize, from: Source, mover: &mut Mover) -> Result<bool, Fault> {
        mover.take_state(from.node.state);
        mover.machine.elapsed = from.cost as i64;
        mover.landings.clear();
        let is_legal = mover.make(variant, self.layout.cell(from.node.cell), &Reached(self, from))?;
        self.work += 8 + std::mem::take(&mut mover.steps_tried);
        for index in 0..mover.landings.len() {
            let landing = mover.landings[index];
            let (cell, total) = (self.layout.index_or_beyond(landing.there), self.total(from, landing.cost as u64));
            // Nothing lies past the edge, so a landing there matters only as the goal.
            if cell != BEYOND || mover.meets_goal(landing.there, landing.state, total.min(i64::MAX as u64) as i64)? {
                self.offer(Node { state: landing.state, cell }, total, from.node);
            }
        }
        if let Some(kept) = self.kept.as_mut().filter(|_| mover.variants[variant].stateless) {
            kept.resize(self.layout.len * mover.variants.len(), UNKNOWN);
            kept[slot] = mover.landings.first().map_or(NO_LANDING, |landing| {
                u32::try_from(landing.cost).map_or(UNKNOWN, |cost| (self.layout.index(landing.there), cost))
            });
        }
        Ok(is_legal)
    }
}
