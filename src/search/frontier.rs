//! Expands nodes by their rows of the move table.
//!
//! Whether a move improves on a label is a coin toss, so nothing branches on it: each move is written to
//! a list of gains, which grows only if it did. The gains are queued afterwards.

use super::labels::Labels;
use super::layout::{BEYOND, Layout, Node, Source};
use super::program::{Jump, MOST_QUICK_COST, Op, Program, Quick};
use super::queue::Queue;
use crate::Cell;
use crate::error::Fault;
use crate::table::row::{Entry, Ray, SAME};
use crate::table::{Mover, Shortcuts, StateId, VariantId};

/// Landings that are the same in every state are kept for boards of up to this many cells × offsets.
const MOST_KEPT: usize = 1 << 22;
const UNKNOWN: (u32, i32) = (0, Quick::SLOW);
const STEPS_BETWEEN_CHECKS: usize = 1 << 18;

#[derive(Clone, Copy, Default)]
pub struct Gain {
    reached: Source,
    parent: Node,
}

pub struct Frontier<'s, L> {
    pub labels: L,
    pub layout: Layout,
    /// Whether a cost was too great for the labels.
    pub overflowed: bool,
    kinds: &'s [u8],
    takes_max: bool,
    gains: &'s mut Vec<Gain>,
    gained: usize,
    /// The cell and cost of each stateless move from each cell. Empty if that would not pay.
    kept: Vec<(u32, i32)>,
    variants: usize,
}

impl Source {
    #[inline]
    fn to(&self, cell: usize, next: StateId) -> Node {
        Node { state: if next == SAME { self.node.state } else { next }, cell: cell as u32 }
    }

    #[inline]
    fn near(&self, delta: isize) -> usize {
        (self.node.cell as usize).wrapping_add_signed(delta)
    }
}

struct Reached<'f, 's, L>(&'f Frontier<'s, L>, Source);

impl<L: Labels> Shortcuts for Reached<'_, '_, L> {
    const CHEAPEST_ONLY: bool = true;

    fn covers(&self, cell: Cell, paid: i64) -> bool {
        self.0.covers(self.1, self.0.layout.index(cell) as usize, paid as u64)
    }
}

impl<'s, L: Labels> Frontier<'s, L> {
    pub fn new(labels: L, layout: Layout, kinds: &'s [u8], gains: &'s mut Vec<Gain>, mover: &Mover) -> Self {
        let (takes_max, variants) = (mover.machine.model.minimize_max, mover.variants.len());
        Self { labels, layout, overflowed: false, kinds, takes_max, gains, gained: 0, kept: Vec::new(), variants }
    }

    pub fn bytes(&self, states: usize) -> usize {
        self.labels.bytes(states) + self.kinds.len() + size_of_val(&self.kept[..]) + size_of_val(&self.gains[..])
    }

    /// Queues the gains so far, in buckets that span `1 << shift` of cost.
    #[inline]
    pub fn flush(&mut self, queue: &mut Queue, shift: u32) {
        let gains = &self.gains[..std::mem::take(&mut self.gained)];
        gains.iter().for_each(|gain| queue.push(gain.reached.cost >> shift, gain.reached));
        if self.labels.keeps_parents() {
            gains.iter().for_each(|gain| self.labels.set_parent(gain.reached.node, gain.parent));
        }
    }

    #[inline(always)]
    fn total(&self, from: Source, cost: u64) -> u64 {
        if self.takes_max { from.cost.max(cost) } else { from.cost.wrapping_add(cost) }
    }

    /// `gained` stands in for the field of that name, so that it can stay in a register.
    #[inline(always)]
    fn relax(&mut self, reached: Source, parent: Node, gained: &mut usize) {
        if *gained >= self.gains.len() {
            self.make_room();
        }
        self.gains[*gained] = Gain { reached, parent };
        *gained += usize::from(self.labels.improve(reached.node, reached.cost));
    }

    #[cold]
    fn make_room(&mut self) {
        self.gains.resize(2 * self.gains.len() + 256, Gain::default());
    }

    pub fn offer(&mut self, node: Node, cost: u64, parent: Node) {
        self.overflowed |= cost > L::CEILING;
        let mut gained = self.gained;
        self.relax(Source { node, cost }, parent, &mut gained);
        self.gained = gained;
    }

    #[inline]
    fn covers(&self, from: Source, cell: usize, paid: u64) -> bool {
        self.labels.cost(from.to(cell, SAME)) <= (from.cost + if self.takes_max { 0 } else { paid }).min(L::CEILING)
    }

    /// The nodes must all be in the state that `program` is for.
    #[inline(never)]
    pub fn expand(&mut self, program: &Program, nodes: &[Source], mover: &mut Mover) -> Result<(), Fault> {
        let mut gained = self.gained;
        for &from in nodes {
            if !program.forced.is_empty() && self.aside(&mut gained, |this| this.force(&program.forced, from, mover))? {
                continue;
            }
            for mut op in &program.free {
                if let Op::ByHere(index, ops) = op {
                    let Some(own) = ops.get(usize::from(index[usize::from(self.kinds[from.near(0)])])) else {
                        continue;
                    };
                    op = own;
                }
                let (there, Quick { cost, next }) = match op {
                    Op::Jump(jump) => {
                        let (there, mut refused) = (from.near(jump.delta), false);
                        for (delta, kinds) in &jump.probes {
                            refused |= !kinds.has(self.kinds[from.near(*delta)]);
                        }
                        let quick = jump.quick[usize::from(self.kinds[there])];
                        (there, Quick { cost: quick.cost | -i32::from(refused), ..quick })
                    }
                    Op::Ask(variant) => {
                        let (there, cost) =
                            self.kept.get(from.near(0) * self.variants + variant).copied().unwrap_or(UNKNOWN);
                        (there as usize, Quick { cost, next: SAME })
                    }
                    Op::Ray(delta, ray) => {
                        self.ray(*delta, ray, from, &mut gained);
                        continue;
                    }
                    Op::Careful(jump) if !self.passes(jump, from) => continue,
                    _ => (0, Quick { cost: Quick::SLOW, next: SAME }),
                };
                if cost == Quick::SLOW {
                    self.aside(&mut gained, |this| this.act(op, from, mover, false))?;
                } else {
                    let cost = self.total(from, cost as u64) | i64::from(cost >> 31) as u64;
                    self.relax(Source { node: from.to(there, next), cost }, from.node, &mut gained);
                }
            }
        }
        self.gained = gained;
        Ok(())
    }

    /// Steps out of the quick path.
    #[inline(always)]
    fn aside<T>(&mut self, gained: &mut usize, run: impl FnOnce(&mut Self) -> T) -> T {
        self.gained = *gained;
        let result = run(self);
        *gained = self.gained;
        result
    }

    #[inline(always)]
    fn passes(&self, jump: &Jump, from: Source) -> bool {
        jump.probes.iter().all(|(delta, kinds)| kinds.has(self.kinds[from.near(*delta)]))
    }

    #[inline(never)]
    fn force(&mut self, ops: &[Op], from: Source, mover: &mut Mover) -> Result<bool, Fault> {
        ops.iter().try_fold(false, |any, op| Ok(any | self.act(op, from, mover, true)?))
    }

    /// Says whether the move is legal, though unless `must_know` it may not trouble to find out.
    #[inline(never)]
    fn act(&mut self, op: &Op, from: Source, mover: &mut Mover, must_know: bool) -> Result<bool, Fault> {
        let jump = match op {
            Op::Jump(jump) | Op::Careful(jump) => jump,
            Op::Ask(variant) => return self.ask(*variant, from, mover),
            Op::Ray(delta, ray) => {
                let mut gained = self.gained;
                let is_legal = self.ray(*delta, ray, from, &mut gained);
                self.gained = gained;
                return Ok(is_legal);
            }
            Op::ByHere(index, ops) => {
                let own = ops.get(usize::from(index[usize::from(self.kinds[from.near(0)])]));
                return own.map_or(Ok(false), |op| self.act(op, from, mover, must_know));
            }
        };
        let there = from.near(jump.delta);
        match if self.passes(jump, from) { jump.leap.entry(self.kinds[there]) } else { Entry::Blocked } {
            Entry::Blocked => Ok(false),
            Entry::Go { cost, next } => {
                self.offer(from.to(there, next), self.total(from, cost.into()), from.node);
                Ok(true)
            }
            Entry::Guarded { cost, next }
                if !must_know
                    && self.labels.cost(from.to(there, next)) <= self.total(from, cost.into()).min(L::CEILING) =>
            {
                Ok(false)
            }
            _ => self.ask(jump.leap.variant, from, mover),
        }
    }

    #[inline(always)]
    fn ray(&mut self, delta: isize, ray: &Ray, from: Source, gained: &mut usize) -> bool {
        let (mut cell, mut paid, mut dearest, mut is_legal) = (from.near(0), 0, 0, false);
        for taken in 0..ray.most {
            cell = cell.wrapping_add_signed(delta);
            let Some(step) = &ray.steps[usize::from(self.kinds[cell])] else { break };
            paid += u64::from(step.cost);
            let is_covered = ray.prunable && self.covers(from, cell, paid);
            if let Some((cost, next)) = step.end.filter(|_| taken + 1 >= ray.least) {
                let cost = self.total(from, paid + u64::from(cost));
                self.relax(Source { node: from.to(cell, next), cost }, from.node, gained);
                (dearest, is_legal) = (dearest | cost, true);
            }
            if is_covered {
                break;
            }
        }
        self.overflowed |= dearest > L::CEILING && L::CEILING < i64::MAX as u64;
        is_legal
    }

    fn ask(&mut self, variant: VariantId, from: Source, mover: &mut Mover) -> Result<bool, Fault> {
        mover.take_state(from.node.state);
        mover.machine.elapsed = from.cost as i64;
        mover.landings.clear();
        let is_legal = mover.make(variant, self.layout.cell(from.node.cell), &Reached(self, from))?;
        if mover.steps_tried > STEPS_BETWEEN_CHECKS {
            mover.steps_tried = 0;
            mover.machine.clock.check()?;
        }
        for index in 0..mover.landings.len() {
            let landing = mover.landings[index];
            let (cell, total) = (self.layout.index_or_beyond(landing.there), self.total(from, landing.cost as u64));
            // Nothing lies past the edge, so a landing there matters only as the goal.
            if cell != BEYOND || mover.meets_goal(landing.there, landing.state, total.min(i64::MAX as u64) as i64)? {
                self.offer(Node { state: landing.state, cell }, total, from.node);
            }
        }
        if mover.variants[variant].stateless && mover.states.count() > 1 && self.layout.len * self.variants <= MOST_KEPT
        {
            self.kept.resize(self.layout.len * self.variants, UNKNOWN);
            self.kept[from.near(0) * self.variants + variant] = match mover.landings.first() {
                None => (from.node.cell, Quick::BLOCKED),
                Some(landing) if landing.cost > MOST_QUICK_COST.into() => UNKNOWN,
                Some(landing) => (self.layout.index(landing.there), landing.cost as i32),
            };
        }
        Ok(is_legal)
    }
}
