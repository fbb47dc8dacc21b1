//! The kernel of the flat loop. All of its `unsafe` is here.
//!
//! Invariant: every queued index is a cell of the frame, because those are checked on the way in and
//! padding is never fresh; and every delta is within the padding. So each access stays inside the cells.

use super::flat::{Plan, Progress};
use super::layout::Layout;
use super::memory;
use crate::Cell;
use crate::cell::Offset;
use crate::error::Fault;
use crate::model::alphabet::OUTSIDE;
use crate::simd::Codes;
use crate::table::Table;

/// The bits of a cell that hold its cost. Those above say which probes it passes.
pub const COST: u8 = 15;
/// Below this many cells a frontier is narrow. Once it has been for a while, as in a corridor, branches
/// are easy to predict and beat pushing without them.
const WIDE: usize = 16;
const TURNS_BEFORE_BRANCHING: u64 = 24;
/// How far ahead in a frontier memory is fetched, on a board too large for the cache.
const AHEAD: usize = 16;
const LARGE: usize = 1 << 21;
const CELLS_BETWEEN_CHECKS: u64 = 1 << 18;

/// The cost of the goal, if it was reached, and how many cells were expanded.
type Swept = Result<(Option<u64>, u64), Fault>;

#[derive(Default)]
pub struct Lists {
    now: Vec<u32>,
    next: Vec<u32>,
    /// Cells that cost more than 1, by when they are reached.
    later: [Vec<u32>; COST as usize + 1],
    /// How many those are.
    waiting: usize,
    /// Those of this turn: an index, above a byte of cost.
    dear: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Jump<P> {
    offset: isize,
    probes: P,
}

/// A move's probes: none, one of the first class, or any list.
trait Probes {
    /// A mask that keeps the cost if the probes pass, and else clears it. `from` must be a cell of the frame.
    unsafe fn mask(&self, from: *const u8) -> u8;
}

impl Probes for () {
    #[inline(always)]
    unsafe fn mask(&self, _: *const u8) -> u8 {
        u8::MAX
    }
}

/// Only for cells that all cost 1.
impl Probes for isize {
    #[inline(always)]
    unsafe fn mask(&self, from: *const u8) -> u8 {
        // SAFETY: by the module's invariant.
        (unsafe { *from.offset(*self) }) >> 7
    }
}

impl Probes for Vec<(isize, u8)> {
    #[inline(always)]
    unsafe fn mask(&self, from: *const u8) -> u8 {
        // SAFETY: by the module's invariant.
        let missing = self.iter().fold(0, |missing, &(delta, bit)| {
            missing | bit & !unsafe { *from.offset(delta) }
        });
        u8::from(missing == 0).wrapping_neg()
    }
}

/// A plan's moves as deltas of one layout.
pub struct Jumps {
    pub layout: Layout,
    shape: Shape,
}

/// The loop is unrolled for the usual numbers of moves and probes. The last three are for unit costs.
enum Shape {
    Any(Vec<Jump<Vec<(isize, u8)>>>),
    FourOfAnyCost([Jump<()>; 4]),
    Four([Jump<()>; 4]),
    Eight([Jump<()>; 8]),
    EightProbed([Jump<isize>; 8]),
}

impl Jumps {
    pub fn new(plan: &Plan, table: &Table, layout: Layout) -> Self {
        let delta = |offset: Offset| {
            assert!(table.terms.reaches(offset));
            layout.delta(offset)
        };
        let place = |(offset, probes): &(Offset, Vec<(Offset, u8)>)| Jump {
            offset: delta(*offset),
            probes: probes
                .iter()
                .map(|&(offset, bit)| (delta(offset), bit))
                .collect(),
        };
        let jumps: Vec<Jump<Vec<(isize, u8)>>> = plan.moves.iter().map(place).collect();
        let plain = |index: usize| Jump {
            offset: jumps[index].offset,
            probes: (),
        };
        let are_plain = jumps.iter().all(|jump| jump.probes.is_empty());
        let shape = match (jumps.len(), plan.is_unit) {
            (4, false) if are_plain => Shape::FourOfAnyCost(std::array::from_fn(plain)),
            (4, true) if are_plain => Shape::Four(std::array::from_fn(plain)),
            (8, true) if are_plain => Shape::Eight(std::array::from_fn(plain)),
            (8, true)
                if jumps
                    .iter()
                    .all(|jump| matches!(jump.probes[..], [(_, 0x80)])) =>
            {
                Shape::EightProbed(std::array::from_fn(|index| Jump {
                    offset: jumps[index].offset,
                    probes: jumps[index].probes[0].0,
                }))
            }
            _ => Shape::Any(jumps),
        };
        Self { layout, shape }
    }
}

pub struct Sweep<'s, 'a> {
    table: &'s Table<'a>,
    layout: Layout,
    cells: &'s mut [u8],
    lists: &'s mut Lists,
    cost: u64,
    /// How many cells of `lists.now` are due.
    count: usize,
}

impl<'s, 'a> Sweep<'s, 'a> {
    #[inline]
    pub fn new(
        table: &'s Table<'a>,
        layout: Layout,
        codes: &Codes,
        cells: &'s mut [u8],
        lists: &'s mut Lists,
        from: &Progress,
    ) -> Self {
        assert!(cells.len() == layout.len && codes.by_kind[usize::from(OUTSIDE)] & COST == 0);
        layout.paint(
            &table.mover.machine,
            |kind| codes.by_kind[usize::from(kind)],
            |kinds, cells| codes.translate(kinds, cells),
            cells,
        );
        if std::mem::take(&mut lists.waiting) > 0 {
            lists.later.iter_mut().for_each(Vec::clear);
        }
        from.settled
            .iter()
            .for_each(|&cell| cells[layout.index(cell) as usize] &= !COST);
        grow(&mut lists.now, from.waiting.len() + AHEAD);
        let mut count = 0;
        for &(cell, wait) in &from.waiting {
            assert!(table.mover.machine.frame.contains(cell));
            let index = layout.index(cell);
            cells[index as usize] &= !COST;
            if wait == 0 {
                lists.now[count] = index;
                count += 1;
            } else {
                lists.postpone(index, from.cost + u64::from(wait));
            }
        }
        Self {
            table,
            layout,
            cells,
            lists,
            cost: from.cost,
            count,
        }
    }

    #[inline]
    pub fn search(&mut self, jumps: &Jumps, goal: Cell, limit: u64) -> Swept {
        assert!(jumps.layout == self.layout);
        match &jumps.shape {
            Shape::Any(jumps) => self.run::<_, false>(&jumps[..], goal, limit),
            Shape::FourOfAnyCost(jumps) => self.run::<_, false>(jumps, goal, limit),
            Shape::Four(jumps) => self.run::<_, true>(jumps, goal, limit),
            Shape::Eight(jumps) => self.run::<_, true>(jumps, goal, limit),
            Shape::EightProbed(jumps) => self.run::<_, true>(jumps, goal, limit),
        }
    }

    /// With `UNIT`, every cell must cost 1.
    #[inline(never)]
    fn run<P: Probes, const UNIT: bool>(
        &mut self,
        all_jumps: &(impl AsRef<[Jump<P>]> + ?Sized),
        goal: Cell,
        limit: u64,
    ) -> Swept {
        let (jumps, goal) = (all_jumps.as_ref(), self.layout.index(goal) as usize);
        let goal_cost = u64::from(self.cells[goal] & COST);
        let (lists, board, is_large) = (
            &mut *self.lists,
            self.cells.as_mut_ptr(),
            self.layout.len > LARGE,
        );
        let (mut cost, mut count, mut expanded, mut next_check) =
            (self.cost, self.count, 0, CELLS_BETWEEN_CHECKS);
        // SAFETY: `goal` was just indexed with a bounds check.
        let is_goal_claimed = || unsafe { *board.add(goal) & COST == 0 };
        while goal_cost > 0 && cost + goal_cost <= limit && count + lists.waiting > 0 {
            count = lists.take_due(count, cost);
            let room = count.max(WIDE) * jumps.len() + 1 + AHEAD;
            grow(&mut lists.now, room);
            grow(&mut lists.next, room);
            grow(&mut lists.dear, if UNIT { 0 } else { room });
            let (mut now, mut next, dear) = (
                lists.now.as_mut_ptr(),
                lists.next.as_mut_ptr(),
                lists.dear.as_mut_ptr(),
            );
            let (mut dears, branches) = (0, count < WIDE && cost >= TURNS_BEFORE_BRANCHING);
            let last = if branches {
                (cost + CELLS_BETWEEN_CHECKS).min(limit - goal_cost)
            } else {
                cost
            };
            // Narrow turns follow one another here, for as long as no dear cell needs attention.
            let last = if lists.waiting > 0 { cost } else { last };
            loop {
                if branches && count == 1 {
                    // SAFETY: by the module's invariant; `now` holds one cell.
                    let steps = unsafe { follow(board, &mut *now, all_jumps, goal, last - cost) };
                    (cost, expanded) = (cost + steps, expanded + steps);
                }
                let mut tail = 0;
                // SAFETY: by the module's invariant. Each jump adds at most one entry to `next` and to
                // `dear`, and `room` covers this turn and any narrow one.
                unsafe {
                    if branches {
                        for index in 0..count {
                            let cell = *now.add(index);
                            let from = board.add(cell as usize);
                            for jump in jumps {
                                let code = *from.offset(jump.offset);
                                let own = code & jump.probes.mask(from) & COST;
                                if own != 0 {
                                    *from.offset(jump.offset) = code ^ own;
                                    let there = cell.wrapping_add(jump.offset as u32);
                                    // A corridor mostly goes straight on.
                                    prefetch(from.wrapping_offset(4 * jump.offset));
                                    if UNIT || own == 1 {
                                        *next.add(tail) = there;
                                        tail += 1;
                                    } else {
                                        *dear.add(dears) = u64::from(there) << 8 | u64::from(own);
                                        dears += 1;
                                    }
                                }
                            }
                        }
                    } else {
                        for index in 0..count {
                            if is_large {
                                let ahead = board.wrapping_add(*now.add(index + AHEAD) as usize);
                                prefetch(ahead.wrapping_offset(jumps[0].offset));
                                prefetch(ahead.wrapping_offset(jumps[jumps.len() / 2].offset));
                            }
                            let cell = *now.add(index);
                            let from = board.add(cell as usize);
                            for jump in jumps {
                                let code = *from.offset(jump.offset);
                                let own = code & jump.probes.mask(from) & COST;
                                *from.offset(jump.offset) = code ^ own;
                                let there = cell.wrapping_add(jump.offset as u32);
                                *next.add(tail) = there;
                                tail += if UNIT {
                                    usize::from(own & 1)
                                } else {
                                    usize::from(own == 1)
                                };
                                if !UNIT {
                                    *dear.add(dears) = u64::from(there) << 8 | u64::from(own);
                                    dears += usize::from(own > 1);
                                }
                            }
                        }
                    }
                }
                expanded += count as u64;
                if is_goal_claimed() {
                    return Ok((Some(cost + goal_cost), expanded));
                }
                (now, next, count, cost) = (next, now, tail, cost + 1);
                if cost > last || dears > 0 || !(1..WIDE).contains(&count) {
                    break;
                }
            }
            if now != lists.now.as_mut_ptr() {
                std::mem::swap(&mut lists.now, &mut lists.next);
            }
            for index in 0..dears {
                let entry = lists.dear[index];
                lists.postpone((entry >> 8) as u32, cost - 1 + entry % 256);
            }
            if expanded >= next_check {
                next_check = expanded + CELLS_BETWEEN_CHECKS;
                memory::check(self.table, 0, u64::MAX)?;
            }
        }
        Ok((None, expanded))
    }
}

/// Walks from a lone cell for as long as there is just one way on and it costs 1, short of the goal and
/// for at most `most` steps. Says how many it took. `cell` must be a cell of the frame.
#[inline(never)]
unsafe fn follow<P: Probes>(
    board: *mut u8,
    cell: &mut u32,
    jumps: impl AsRef<[Jump<P>]>,
    goal: usize,
    most: u64,
) -> u64 {
    let (mut at, mut steps) = (*cell as usize, 0);
    while steps < most {
        let (mut costs, mut delta) = (0, 0);
        for jump in jumps.as_ref() {
            // SAFETY: by the module's invariant.
            let own = isize::from(
                unsafe { *board.add(at).offset(jump.offset) & jump.probes.mask(board.add(at)) }
                    & COST,
            );
            (costs, delta) = (costs + own, delta + own * jump.offset);
        }
        if costs != 1 || at.wrapping_add_signed(delta) == goal {
            break;
        }
        (at, steps) = (at.wrapping_add_signed(delta), steps + 1);
        // SAFETY: this is the one cell that was found fresh.
        unsafe { *board.add(at) -= 1 };
        prefetch(board.wrapping_add(at).wrapping_offset(3 * delta));
    }
    *cell = at as u32;
    steps
}

impl Lists {
    #[inline]
    fn postpone(&mut self, cell: u32, due: u64) {
        self.later[due as usize % self.later.len()].push(cell);
        self.waiting += 1;
    }

    /// Adds the dear cells that are due to the first `count` of `now`, and says how many there are then.
    #[inline]
    fn take_due(&mut self, count: usize, cost: u64) -> usize {
        if self.waiting == 0 {
            return count;
        }
        let due = &mut self.later[cost as usize % self.later.len()];
        let total = count + due.len();
        grow(&mut self.now, total);
        self.waiting -= due.len();
        self.now[count..total]
            .iter_mut()
            .zip(due.drain(..))
            .for_each(|(slot, cell)| *slot = cell);
        total
    }
}

#[inline]
fn grow<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
    if list.len() < length {
        list.resize(2 * length, T::default());
    }
}

#[inline(always)]
fn prefetch(#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))] address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, and cannot fault on any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}
