//! Expands nodes by their rows of the move table, a move at a time.
//!
//! Moves are made in the same order whether or not a row has been tabulated yet, so that a case always
//! gives the same route.

use super::labels::Labels;
use super::program::{Jump, MOST_QUICK_COST, Op, Program, Quick, Rider};
use super::relax::{self, Gain, Rides};
use super::{Node, Reached};
use crate::Cell;
use crate::error::Fault;
use crate::moves::{Landing, Moves, Position, Pruning, VariantId};
use crate::search::layout::{BEYOND, CellIndex, Layout};
use crate::search::queue::Queue;
use crate::shortcut::Shortcut;
use crate::table::row::{Entry, Leap, SAME};

/// Landings that are the same in every state are kept for boards of up to this many cells × offsets.
const MOST_KEPT: usize = 1 << 22;
const UNKNOWN: (CellIndex, i32) = (BEYOND, Quick::SLOW);
/// A move with more landings than this is charged for at once.
const MANY_LANDINGS: usize = 1 << 10;
/// The most that one takes: its gain, its place in the queue, and a hashed label.
const LANDING_BYTES: usize = 96;
/// A rider that can land on more cells than this gets room for its gains one ride at a time.
const MOST_LANDINGS_AT_ONCE: usize = 64;

/// Lists that are kept from case to case.
#[derive(Default)]
pub struct Lists {
    gains: Vec<Gain>,
    landings: Vec<Landing>,
    unforced: Vec<Reached>,
    sifted: [Vec<Reached>; 2],
}

pub struct Frontier<'s, L> {
    pub labels: L,
    pub layout: Layout,
    /// Whether a cost was too great for the labels.
    pub overflowed: bool,
    kinds: &'s [u8],
    takes_max: bool,
    lists: &'s mut Lists,
    gained: usize,
    /// The cell and cost of each stateless move from each cell. Empty if that would not pay.
    kept: Vec<(CellIndex, i32)>,
}

struct Covered<'f, 's, L>(&'f Frontier<'s, L>, Reached);

impl<L: Labels> Pruning for Covered<'_, '_, L> {
    const CHEAPEST_ONLY: bool = true;

    fn covers(&self, cell: Cell, paid: i64) -> bool {
        let Self(frontier, from) = self;
        from.is_covered(
            &frontier.labels,
            frontier.layout.index(cell).index(),
            paid as u64,
            frontier.takes_max,
        )
    }
}

impl Jump {
    #[inline]
    fn passes(&self, kinds: &[u8], from: &Reached) -> bool {
        self.probes
            .iter()
            .all(|(delta, wanted)| wanted.has(kinds[from.near(*delta)]))
    }

    #[inline]
    fn aim(&self, kinds: &[u8], from: &Reached) -> (usize, Quick) {
        (
            from.near(self.delta),
            self.quick[usize::from(kinds[from.near(self.delta)])],
        )
    }
}

/// `first` is where the move's landings begin in `kept`.
#[inline]
fn kept_aim(kept: &[(CellIndex, i32)], first: usize, from: &Reached) -> (usize, Quick) {
    let (there, cost) = kept.get(first + from.near(0)).copied().unwrap_or(UNKNOWN);
    (there.index(), Quick { cost, next: SAME })
}

impl<'s, L: Labels> Frontier<'s, L> {
    pub fn new(
        labels: L,
        layout: Layout,
        kinds: &'s [u8],
        lists: &'s mut Lists,
        takes_max: bool,
    ) -> Self {
        Self {
            labels,
            layout,
            overflowed: false,
            kinds,
            takes_max,
            lists,
            gained: 0,
            kept: Vec::new(),
        }
    }

    pub fn bytes(&self, states: usize) -> usize {
        self.labels.bytes(states)
            + self.kinds.len()
            + size_of_val(&self.kept[..])
            + size_of_val(&self.lists.gains[..])
    }

    /// Queues the gains so far, in buckets that span `1 << shift` of cost.
    #[inline]
    pub fn flush(&mut self, queue: &mut Queue<Reached>, shift: u32) {
        let gains = &self.lists.gains[..std::mem::take(&mut self.gained)];
        gains
            .iter()
            .for_each(|gain| queue.push(gain.reached.cost >> shift, gain.reached));
        if self.labels.keeps_parents() {
            gains
                .iter()
                .for_each(|gain| self.labels.set_parent(gain.reached.node, gain.parent));
        }
    }

    #[inline]
    fn make_room(&mut self, more: usize) {
        if self.lists.gains.len() <= self.gained + more {
            self.lists.gains.resize(
                self.gained + more + self.lists.gains.len() / 2 + 1,
                Gain::default(),
            );
        }
    }

    #[inline]
    pub fn offer(&mut self, node: Node, cost: u64, parent: Node) {
        self.overflowed |= cost > L::CEILING;
        self.make_room(1);
        self.lists.gains[self.gained] = Gain {
            reached: Reached { node, cost },
            parent,
        };
        self.gained += usize::from(self.labels.improve(node, cost));
    }

    /// The nodes must all have the row that `program` is for.
    pub fn expand(
        &mut self,
        program: &Program,
        nodes: &[Reached],
        moves: &mut Moves,
    ) -> Result<(), Fault> {
        if program.forced.is_empty() {
            return program
                .free
                .iter()
                .try_for_each(|op| self.run(op, nodes, moves));
        }
        let mut unforced = std::mem::take(&mut self.lists.unforced);
        unforced.clear();
        for &from in nodes {
            if !program.forced.iter().try_fold(false, |any, op| {
                Ok::<_, Fault>(any | self.act(op, from, moves, true)?)
            })? {
                unforced.push(from);
            }
        }
        program
            .free
            .iter()
            .try_for_each(|op| self.run(op, &unforced, moves))?;
        self.lists.unforced = unforced;
        Ok(())
    }

    /// Like `expand` for one node. Where few share a row, branches cost less than setting up each move's loop.
    #[inline]
    pub fn expand_one(
        &mut self,
        program: &Program,
        from: Reached,
        moves: &mut Moves,
    ) -> Result<(), Fault> {
        if !program.forced.is_empty() {
            return self.expand(program, &[from], moves);
        }
        for op in &program.free {
            let (there, Quick { cost, next }) = match op {
                Op::Jump(jump) | Op::Stay(jump) if !jump.passes(self.kinds, &from) => continue,
                Op::Jump(jump) => jump.aim(self.kinds, &from),
                Op::Ask(variant) => {
                    kept_aim(&self.kept, variant.index() * self.layout.len(), &from)
                }
                _ => (
                    0,
                    Quick {
                        cost: Quick::SLOW,
                        next: SAME,
                    },
                ),
            };
            if cost >= 0 {
                let (node, total) = (
                    from.to(there, next),
                    from.total(cost as u64, self.takes_max),
                );
                if total < self.labels.cost(node) {
                    self.offer(node, total, from.node);
                }
            } else if cost == Quick::SLOW {
                self.act(op, from, moves, false)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn run(&mut self, op: &Op, nodes: &[Reached], moves: &mut Moves) -> Result<(), Fault> {
        let kinds = self.kinds;
        match op {
            Op::Jump(jump) => {
                let [mut hopeful, mut passing] = std::mem::take(&mut self.lists.sifted);
                [&mut hopeful, &mut passing]
                    .into_iter()
                    .for_each(|list| list.resize(list.len().max(nodes.len()), Reached::default()));
                let (labels, delta, mut nodes) = (&self.labels, jump.delta, nodes);
                // Most moves lead somewhere that is already as cheap, which one look at its label shows.
                if let Some((least, next)) =
                    jump.bound.filter(|_| !self.takes_max && nodes.len() > 2)
                {
                    let count = relax::sift(nodes, &mut hopeful, move |from| {
                        labels.cost(from.to(from.near(delta), next)) > from.cost + least
                    });
                    nodes = &hopeful[..count];
                }
                if !jump.probes.is_empty() {
                    let count = relax::sift(nodes, &mut passing, |from| {
                        jump.probes.iter().fold(true, |all, (delta, wanted)| {
                            all & wanted.has(kinds[from.near(*delta)])
                        })
                    });
                    nodes = &passing[..count];
                }
                self.leaps(op, nodes, moves, |_, from| jump.aim(kinds, from))?;
                self.lists.sifted = [hopeful, passing];
                Ok(())
            }
            Op::Stay(jump) => {
                let quick = match jump.leap.entry(0) {
                    Entry::Go {
                        cost: cost @ ..=MOST_QUICK_COST,
                        next,
                    } => Quick {
                        cost: cost as i32,
                        next,
                    },
                    _ => Quick {
                        cost: Quick::SLOW,
                        next: SAME,
                    },
                };
                self.sifted_leaps(
                    op,
                    nodes,
                    moves,
                    |_, _, from| jump.passes(kinds, from),
                    |_, from| (from.near(0), quick),
                )
            }
            Op::ByHere(index, ops) => self.leaps(op, nodes, moves, |_, from| {
                match ops.get(usize::from(index[usize::from(kinds[from.near(0)])])) {
                    Some(Op::Jump(jump)) if jump.probes.is_empty() => jump.aim(kinds, from),
                    own => (
                        from.near(0),
                        Quick {
                            cost: if own.is_some() {
                                Quick::SLOW
                            } else {
                                Quick::BLOCKED
                            },
                            next: SAME,
                        },
                    ),
                }
            }),
            Op::Ask(variant) if moves.variant(*variant).is_stateless && !self.kept.is_empty() => {
                let (first, takes_max) = (variant.index() * self.layout.len(), self.takes_max);
                let may_gain = move |labels: &L, kept: &[(CellIndex, i32)], from: &Reached| {
                    let (there, Quick { cost, .. }) = kept_aim(kept, first, from);
                    (cost == Quick::SLOW)
                        | (labels.cost(from.to(there, SAME)) > from.total(cost as u64, takes_max))
                };
                self.sifted_leaps(op, nodes, moves, may_gain, |kept, from| {
                    kept_aim(kept, first, from)
                })
            }
            Op::Ask(variant) => nodes
                .iter()
                .try_for_each(|&from| self.ask(*variant, from, moves).map(drop)),
            Op::Ray(rider) => self.ride(rider, nodes, moves, false).map(drop),
        }
    }

    #[inline]
    fn sifted_leaps(
        &mut self,
        op: &Op,
        nodes: &[Reached],
        moves: &mut Moves,
        test: impl Fn(&L, &[(CellIndex, i32)], &Reached) -> bool,
        aim: impl Fn(&[(CellIndex, i32)], &Reached) -> (usize, Quick),
    ) -> Result<(), Fault> {
        let mut passing = std::mem::take(&mut self.lists.sifted[0]);
        passing.resize(passing.len().max(nodes.len()), Reached::default());
        let (labels, kept) = (&self.labels, &self.kept[..]);
        let count = relax::sift(nodes, &mut passing, move |from| test(labels, kept, from));
        self.leaps(op, &passing[..count], moves, aim)?;
        self.lists.sifted[0] = passing;
        Ok(())
    }

    #[inline]
    fn leaps(
        &mut self,
        op: &Op,
        mut nodes: &[Reached],
        moves: &mut Moves,
        aim: impl Fn(&[(CellIndex, i32)], &Reached) -> (usize, Quick),
    ) -> Result<(), Fault> {
        loop {
            self.make_room(nodes.len());
            let (gains, kept) = (&mut self.lists.gains[self.gained..], &self.kept[..]);
            let (done, gained) = match self.takes_max {
                true => {
                    relax::leaps::<L, true>(&mut self.labels, nodes, gains, |from| aim(kept, from))
                }
                false => {
                    relax::leaps::<L, false>(&mut self.labels, nodes, gains, |from| aim(kept, from))
                }
            };
            self.gained += gained;
            let Some((&slow, rest)) = nodes[done..].split_first() else {
                return Ok(());
            };
            self.act(op, slow, moves, false)?;
            nodes = rest;
        }
    }

    /// Says whether any ride is legal, though unless `must_know` it may not trouble to find out.
    fn ride(
        &mut self,
        Rider { delta, ray, even }: &Rider,
        nodes: &[Reached],
        moves: &mut Moves,
        must_know: bool,
    ) -> Result<bool, Fault> {
        if ray.may_stop_early {
            moves.shortcuts().note(Shortcut::RiderStop);
        }
        let even = even
            .as_ref()
            .filter(|_| !must_know && !self.takes_max && !self.labels.keeps_parents());
        let rides = Rides {
            ray,
            delta: *delta,
            kinds: self.kinds,
            takes_max: self.takes_max,
        };
        let most = if ray.most as usize <= MOST_LANDINGS_AT_ONCE {
            ray.most as usize
        } else {
            rides.most_landings()
        };
        let mut is_legal = false;
        for nodes in nodes.chunks(if most <= MOST_LANDINGS_AT_ONCE {
            usize::MAX
        } else {
            1
        }) {
            moves.meter_mut().tick(most * nodes.len())?;
            if self.lists.gains.len() <= self.gained + most {
                moves
                    .meter()
                    .afford((self.gained + most) * size_of::<Gain>())?;
            }
            self.make_room(most * nodes.len());
            let gains = &mut self.lists.gains[self.gained..];
            let (gained, dearest) = match even {
                Some(even) => (rides.run_even(even, &mut self.labels, nodes, gains), None),
                None => rides.run(&mut self.labels, nodes, gains),
            };
            self.gained += gained;
            self.overflowed |= dearest > Some(L::CEILING - 1) && L::CEILING < i64::MAX as u64;
            is_legal |= dearest.is_some();
        }
        Ok(is_legal)
    }

    /// Makes one move from one node. Says whether it is legal, though unless `must_know` it may not
    /// trouble to find out.
    #[inline(never)]
    fn act(
        &mut self,
        op: &Op,
        from: Reached,
        moves: &mut Moves,
        must_know: bool,
    ) -> Result<bool, Fault> {
        let jump = match op {
            Op::Jump(jump) | Op::Stay(jump) => jump,
            Op::Ask(variant) => return self.ask(*variant, from, moves),
            Op::Ray(rider) => return self.ride(rider, &[from], moves, must_know),
            Op::ByHere(index, ops) => {
                let own = ops.get(usize::from(index[usize::from(self.kinds[from.near(0)])]));
                return own.map_or(Ok(false), |op| self.act(op, from, moves, must_know));
            }
        };
        let (there, total) = (from.near(jump.delta), |cost: u32| {
            from.total(cost.into(), self.takes_max)
        });
        match if jump.passes(self.kinds, &from) {
            jump.leap.entry(self.kinds[there])
        } else {
            Entry::Blocked
        } {
            Entry::Blocked => Ok(false),
            Entry::Go { cost, next } => {
                self.offer(from.to(there, next), total(cost), from.node);
                Ok(true)
            }
            Entry::Guarded { cost, next }
                if !must_know
                    && self.labels.cost(from.to(there, next)) <= total(cost).min(L::CEILING) =>
            {
                Ok(false)
            }
            entry => {
                let (
                    Leap {
                        variant, offset, ..
                    },
                    kind,
                ) = (&jump.leap, self.kinds[there]);
                match (
                    moves.guards_allow(*variant, from.position(&self.layout), *offset, kind),
                    entry,
                ) {
                    (Some(false), _) => Ok(false),
                    (Some(true), Entry::Guarded { cost, next }) => {
                        self.offer(from.to(there, next), total(cost), from.node);
                        Ok(true)
                    }
                    _ => self.ask(*variant, from, moves),
                }
            }
        }
    }

    fn ask(&mut self, variant: VariantId, from: Reached, moves: &mut Moves) -> Result<bool, Fault> {
        let mut landings = std::mem::take(&mut self.lists.landings);
        let is_legal = moves.make(
            variant,
            from.position(&self.layout),
            &Covered(self, from),
            &mut landings,
        )?;
        if landings.len() > MANY_LANDINGS {
            moves
                .meter()
                .afford((self.gained + landings.len()) * LANDING_BYTES)?;
        }
        for landing in &landings {
            let cell = self.layout.index_or_beyond(landing.there);
            let total = from.total(landing.cost as u64, self.takes_max);
            let at = Position {
                cell: landing.there,
                state: landing.state,
                cost: total.min(i64::MAX as u64) as i64,
            };
            // Nothing lies past the edge, so a landing there matters only as the goal.
            if cell != BEYOND || moves.meets_goal(at)? {
                self.offer(
                    Node {
                        state: landing.state,
                        cell,
                    },
                    total,
                    from.node,
                );
            }
        }
        let slots = self.layout.len() * moves.variants().len();
        if moves.variant(variant).is_stateless
            && moves.states().count() > 1
            && slots <= MOST_KEPT
            && moves.shortcuts().take(Shortcut::KeptLandings)
        {
            self.kept.resize(slots, UNKNOWN);
            self.kept[variant.index() * self.layout.len() + from.near(0)] = match landings.first() {
                None => (from.node.cell, Quick::BLOCKED),
                Some(landing) if landing.cost > MOST_QUICK_COST.into() => UNKNOWN,
                Some(landing) => (self.layout.index(landing.there), landing.cost as i32),
            };
        }
        self.lists.landings = landings;
        Ok(is_legal)
    }
}
