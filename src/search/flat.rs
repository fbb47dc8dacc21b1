//! The dense engine's tuned loop, for one state and a cost that depends only on the cell entered.
//!
//! A cell is one byte: the cost of entering it, or 0 once it is claimed, and a bit for each probe that it
//! passes. The first move to touch a cell is then its cheapest, so no cost is stored or compared.

use std::sync::Arc;

use smallvec::SmallVec;

use super::layout::Layout;
use super::memory::{self, Buffer};
use crate::Cell;
use crate::cell::Offset;
use crate::check::alphabet::{Kinds, OUTSIDE};
use crate::error::Fault;
use crate::table::row::{Action, Entry, Leap};
use crate::table::{Automaton, Table};

const COST: u8 = 15;
const MOST_PROBE_KINDS: usize = 4;
/// From this many cells on, pushing without a branch wins.
const WIDE: usize = 16;
/// How far ahead in a wide frontier memory is fetched.
const AHEAD: usize = 16;
const CELLS_BETWEEN_CHECKS: u64 = 1 << 20;

pub struct Plan {
    codes: [u8; 256],
    /// Each move's offset, and its probes' offsets and bits.
    moves: Vec<(Offset, Vec<(Offset, u8)>)>,
}

impl Plan {
    pub fn new(automaton: &Automaton) -> Option<Self> {
        let mut states = automaton.states();
        let (_, row) = states.next().filter(|_| states.next().is_none())?;
        let leaps = row.free.iter().map(|action| if let Action::Leap(leap) = action { Some(leap) } else { None });
        let leaps: Vec<&Leap> =
            leaps.filter(|leap| leap.is_none_or(|leap| leap.offset != Offset::STAY)).collect::<Option<_>>()?;
        let entries = &leaps.first()?.entries;
        if !leaps.iter().all(|leap| Arc::ptr_eq(&leap.entries, entries)) {
            return None;
        }
        let mut codes = [0; 256];
        for (code, entry) in codes.iter_mut().zip(entries.iter()) {
            if let Entry::Go { cost, .. } = *entry {
                *code = u8::try_from(cost).ok().filter(|cost| (1..=COST).contains(cost))?;
            }
        }
        let probes = leaps.iter().flat_map(|leap| &leap.probes);
        let classes: indexmap::IndexSet<Kinds> = probes.map(|probe| probe.kinds).collect();
        if classes.len() > MOST_PROBE_KINDS || codes[usize::from(OUTSIDE)] != 0 {
            return None;
        }
        let bit = |kinds: &Kinds| (COST + 1) << classes.get_index_of(kinds).unwrap_or(0);
        classes.iter().for_each(|kinds| kinds.iter().for_each(|kind| codes[usize::from(kind)] |= bit(kinds)));
        let probes = |leap: &Leap| leap.probes.iter().map(|probe| (probe.offset, bit(&probe.kinds))).collect();
        Some(Self { codes, moves: leaps.iter().map(|leap| (leap.offset, probes(leap))).collect() })
    }
}

/// Where a search stands: at its starts, or wherever another engine left off.
#[derive(Default)]
pub struct Progress {
    pub settled: Vec<Cell>,
    /// Cells that are claimed, each with how much later than `cost` it is reached.
    pub waiting: SmallVec<[(Cell, u8); 2]>,
    pub cost: u64,
}

/// What is kept from case to case.
#[derive(Default)]
pub struct Flat {
    cells: Buffer,
    now: Vec<u32>,
    next: Vec<u32>,
    /// Cells that cost more than 1, by when they are reached.
    later: [Vec<u32>; COST as usize + 1],
    dear: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Jump<P> {
    delta: isize,
    probes: P,
}

impl Flat {
    /// The cost of reaching `goal`, if it is at most `limit`, and how many cells were expanded.
    pub fn search(
        &mut self,
        table: &Table,
        plan: &Plan,
        from: &Progress,
        goal: Cell,
        limit: u64,
        memory: u64,
    ) -> Result<(Option<u64>, u64), Fault> {
        if let Some(&(_, wait)) = from.waiting.iter().filter(|(cell, _)| *cell == goal).min_by_key(|(_, wait)| *wait) {
            return Ok((Some(from.cost + u64::from(wait)).filter(|&cost| cost <= limit), 0));
        }
        let layout = Layout::new(table);
        memory::check(table, layout.len, memory.min(u32::MAX.into()))?;
        self.cells.reserve::<u8>(layout.len)?;
        let cells = self.cells.items::<u8>(layout.len);
        layout.paint(&table.mover.machine, &plan.codes, cells);
        self.later.iter_mut().for_each(Vec::clear);
        for &cell in from.settled.iter().chain(from.waiting.iter().map(|(cell, _)| cell)) {
            assert!(table.mover.machine.frame.contains(cell));
            cells[layout.index(cell) as usize] &= !COST;
        }
        for &(cell, wait) in &from.waiting {
            self.later[(from.cost + u64::from(wait)) as usize % self.later.len()].push(layout.index(cell));
        }
        let sweep = Sweep {
            table,
            layout,
            goal: layout.index(goal) as usize,
            cost: from.cost,
            limit,
            waiting: from.waiting.len(),
        };
        // The loop is unrolled for the usual numbers of moves and probes.
        let probes = plan.moves.iter().map(|(_, probes)| probes.len()).max().unwrap_or(0);
        match (plan.moves.len(), probes) {
            (4, 0) => self.sweep(&sweep, &sweep.fixed::<4, 0>(plan)),
            (8, 0) => self.sweep(&sweep, &sweep.fixed::<8, 0>(plan)),
            (8, 1) => self.sweep(&sweep, &sweep.fixed::<8, 1>(plan)),
            _ => {
                let jump = |(offset, probes): &(Offset, Vec<(Offset, u8)>)| Jump {
                    delta: sweep.delta(*offset),
                    probes: probes
                        .iter()
                        .map(|&(offset, bit)| (sweep.delta(offset), bit))
                        .collect::<SmallVec<[_; 2]>>(),
                };
                self.sweep(&sweep, &plan.moves.iter().map(jump).collect::<SmallVec<[_; 8]>>())
            }
        }
    }

    #[inline(never)]
    fn sweep<P: AsRef<[(isize, u8)]>>(
        &mut self,
        sweep: &Sweep,
        jumps: &impl AsRef<[Jump<P>]>,
    ) -> Result<(Option<u64>, u64), Fault> {
        let jumps = jumps.as_ref();
        let Self { cells, now, next, later, dear } = self;
        let cells = cells.items::<u8>(sweep.layout.len);
        let goal_cost = u64::from(cells[sweep.goal] & COST);
        let (mut now, mut next) = (now, next);
        let (mut cost, mut waiting, mut count) = (sweep.cost, sweep.waiting, 0);
        let (mut expanded, mut next_check) = (0, CELLS_BETWEEN_CHECKS);
        let is_large = cells.len() > 1 << 21;
        while goal_cost > 0 && cost + goal_cost <= sweep.limit {
            if waiting > 0 {
                let due = &mut later[cost as usize % later.len()];
                grow(now, count + due.len() + AHEAD);
                now[count..][..due.len()].copy_from_slice(due);
                (count, waiting) = (count + due.len(), waiting - due.len());
                due.clear();
            } else if count == 0 {
                break;
            }
            let room = count * jumps.len() + 1 + AHEAD;
            grow(next, room);
            let mut tail = 0;
            // SAFETY: every queued index is a cell of the frame, since padding is never fresh, and each
            // delta is within the padding (`Sweep::delta`), so all accesses stay inside `cells`. Each
            // jump adds at most one entry to `next` and `dear`, for which `room` has been made.
            unsafe {
                let (board, queue) = (cells.as_mut_ptr(), next.as_mut_ptr());
                let passes = |from: *mut u8, jump: &Jump<P>| {
                    jump.probes
                        .as_ref()
                        .iter()
                        .fold(true, |all, &(delta, bit)| all & (*from.offset(delta) & bit == bit))
                };
                if count < WIDE {
                    for &cell in now.get_unchecked(..count) {
                        let from = board.add(cell as usize);
                        for jump in jumps {
                            let code = *from.offset(jump.delta);
                            if code & COST == 0 || !passes(from, jump) {
                                continue;
                            }
                            *from.offset(jump.delta) = code & !COST;
                            let there = cell.wrapping_add(jump.delta as u32);
                            if code & COST == 1 {
                                *queue.add(tail) = there;
                                tail += 1;
                            } else {
                                later[(cost as usize + usize::from(code & COST)) % later.len()].push(there);
                                waiting += 1;
                            }
                        }
                    }
                } else {
                    grow(dear, room);
                    let mut dear_tail = 0;
                    for index in 0..count {
                        if is_large {
                            let ahead = board.wrapping_add(now[index + AHEAD] as usize);
                            jumps.iter().step_by(2).for_each(|jump| super::prefetch(ahead.wrapping_offset(jump.delta)));
                        }
                        let cell = now[index];
                        let from = board.add(cell as usize);
                        for jump in jumps {
                            let code = *from.offset(jump.delta);
                            let own = code & (COST * u8::from(passes(from, jump)));
                            *from.offset(jump.delta) = code ^ own;
                            let there = cell.wrapping_add(jump.delta as u32);
                            *queue.add(tail) = there;
                            tail += usize::from(own == 1);
                            *dear.get_unchecked_mut(dear_tail) = u64::from(there) << 8 | u64::from(own);
                            dear_tail += usize::from(own > 1);
                        }
                    }
                    for &entry in &dear[..dear_tail] {
                        later[(cost + entry % 256) as usize % later.len()].push((entry >> 8) as u32);
                    }
                    waiting += dear_tail;
                }
            }
            expanded += count as u64;
            if cells[sweep.goal] & COST == 0 {
                return Ok((Some(cost + goal_cost), expanded));
            } else if expanded >= next_check {
                next_check += CELLS_BETWEEN_CHECKS;
                memory::check(sweep.table, 0, u64::MAX)?;
            }
            (now, next, count, cost) = (next, now, tail, cost + 1);
        }
        Ok((None, expanded))
    }
}

#[inline]
fn grow<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
    if list.len() < length {
        list.resize(2 * length, T::default());
    }
}

struct Sweep<'s, 'a> {
    table: &'s Table<'a>,
    layout: Layout,
    goal: usize,
    cost: u64,
    limit: u64,
    waiting: usize,
}

impl Sweep<'_, '_> {
    fn delta(&self, offset: Offset) -> isize {
        assert!(self.table.terms.reaches(offset));
        self.layout.delta(offset)
    }

    /// A move with fewer probes is filled up with ones that always pass.
    fn fixed<const MOVES: usize, const PROBES: usize>(&self, plan: &Plan) -> [Jump<[(isize, u8); PROBES]>; MOVES] {
        std::array::from_fn(|index| {
            let (offset, probes) = &plan.moves[index];
            let probe = |probe: usize| probes.get(probe).map_or((0, 0), |&(offset, bit)| (self.delta(offset), bit));
            Jump { delta: self.delta(*offset), probes: std::array::from_fn(probe) }
        })
    }
}
