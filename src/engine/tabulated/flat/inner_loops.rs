//! The inner loops of the flat engine. All of its `unsafe` is here.
//!
//! Invariant: every queued index lies in the layout's span, and each delta leads from there to an index
//! of the cells. This file checks that itself, whatever the layout and the plan are: `Jumps::new` checks
//! the deltas, and `Jumps::search` the first indices and that no cell outside the span has a cost. Only
//! a cell that has one is ever queued.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

use super::Progress;
use super::layout::Layout;
use super::plan::{COST, FIRST_CLASS, FlatPlan};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::shortcut::{ShortcutSwitches, Shortcuts};
use crate::engine::Method;
use crate::engine::tabulated::query::{CostFound, CostQuery};

/// Below this many cells a frontier is narrow. Once it has been for a while, as in a corridor, branches
/// are easy to predict and beat pushing without them.
const WIDE: usize = 16;
const LEVELS_BEFORE_BRANCHING: u64 = 24;
/// How far ahead in a frontier memory is fetched, on a board too large for the cache.
const AHEAD: usize = 16;
const LARGE: usize = 1 << 21;
const CELLS_BETWEEN_CHECKS: u64 = 1 << 18;
/// For each entry of a level: `now`, `next` and `costly`, each grown to twice the need.
const BYTES_PER_ENTRY: usize = 2 * (4 + 4 + 8);

/// The queue. A BFS level is the cells reached at one cost.
#[derive(Default)]
pub struct Lists {
    now: Vec<u32>,
    next: Vec<u32>,
    /// Cells that cost more than 1, by when they are reached.
    later: [Vec<u32>; COST as usize + 1],
    /// How many those are.
    waiting: usize,
    /// Such cells that this level has found, each as `index << 8 | cost`, until they are sorted into `later`.
    costly: Vec<u64>,
}

/// `N` moves that have the same probes.
#[derive(Clone, Copy)]
struct Jump<P, const N: usize = 1> {
    offsets: [isize; N],
    probes: P,
}

/// A move's probes: none, one of the first class, or any list.
trait Probes {
    /// A mask that keeps the cost if the probes pass, and else clears it. `from` must lie in the span.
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
        let missing = self.iter().fold(0, |missing, &(delta, bit)| {
            // SAFETY: by the module's invariant.
            missing | bit & !unsafe { *from.offset(delta) }
        });
        u8::from(missing == 0).wrapping_neg()
    }
}

/// A plan's moves as deltas of one layout.
pub struct Jumps {
    layout: Layout,
    set: JumpSet,
}

/// The loop is unrolled for the usual numbers of moves and probes. The last three are for unit costs.
enum JumpSet {
    Any(Vec<Jump<Vec<(isize, u8)>>>),
    FourOfAnyCost([Jump<()>; 4]),
    Four([Jump<()>; 4]),
    Eight([Jump<()>; 8]),
    /// Mirror images share a blocker that lies on an axis or a diagonal.
    EightProbed([Jump<isize, 2>; 4]),
}

impl JumpSet {
    fn shortcut(&self) -> Option<Shortcuts> {
        match self {
            Self::Any(_) => None,
            Self::FourOfAnyCost(_) => Some(Shortcuts::UNROLLED_FOUR_WEIGHTED),
            Self::Four(_) => Some(Shortcuts::UNROLLED_FOUR),
            Self::Eight(_) => Some(Shortcuts::UNROLLED_EIGHT),
            Self::EightProbed(_) => Some(Shortcuts::UNROLLED_EIGHT_PROBED),
        }
    }

    fn unrolled(jumps: &[Jump<Vec<(isize, u8)>>], is_unit: bool) -> Option<Self> {
        let plain = |index: usize| Jump {
            offsets: jumps[index].offsets,
            probes: (),
        };
        let are_plain = jumps.iter().all(|jump| jump.probes.is_empty());
        match (jumps.len(), is_unit) {
            (4, false) if are_plain => Some(Self::FourOfAnyCost(std::array::from_fn(plain))),
            (4, true) if are_plain => Some(Self::Four(std::array::from_fn(plain))),
            (8, true) if are_plain => Some(Self::Eight(std::array::from_fn(plain))),
            (8, true) => Self::in_pairs(jumps).map(Self::EightProbed),
            _ => None,
        }
    }

    /// `None` unless each jump has one probe, which one other shares.
    fn in_pairs(jumps: &[Jump<Vec<(isize, u8)>>]) -> Option<[Jump<isize, 2>; 4]> {
        let mut by_probe: BTreeMap<isize, Vec<isize>> = BTreeMap::new();
        for jump in jumps {
            let [(probe, FIRST_CLASS)] = jump.probes[..] else {
                return None;
            };
            by_probe.entry(probe).or_default().extend(jump.offsets);
        }
        let mut pairs = Vec::new();
        for (probes, offsets) in by_probe {
            let offsets = offsets.try_into().ok()?;
            pairs.push(Jump { offsets, probes });
        }
        pairs.try_into().ok()
    }
}

impl Jumps {
    pub fn new(plan: &FlatPlan, layout: Layout, shortcuts: &ShortcutSwitches) -> Self {
        let span = layout.span();
        assert!(span.end <= layout.len() && u32::try_from(layout.len()).is_ok());
        let within_cells = -(span.start as isize)..=(layout.len() - span.end) as isize;
        let delta = |offset: Offset| {
            let delta = layout.delta(offset);
            assert!(within_cells.contains(&delta));
            delta
        };
        let mut jumps = Vec::new();
        for leap in &plan.leaps {
            let probes = leap
                .probes
                .iter()
                .map(|probe| (delta(probe.offset), probe.class));
            jumps.push(Jump {
                offsets: [delta(leap.offset)],
                probes: probes.collect(),
            });
        }
        let set = match JumpSet::unrolled(&jumps, plan.is_unit) {
            Some(set)
                if set
                    .shortcut()
                    .is_some_and(|shortcut| shortcuts.allows(shortcut)) =>
            {
                set
            }
            _ => JumpSet::Any(jumps),
        };
        Self { layout, set }
    }

    pub fn is_for(&self, layout: &Layout) -> bool {
        self.layout == *layout
    }

    /// Searches cells that have been painted with the plan's codes.
    #[inline]
    pub fn search(
        &self,
        cells: &mut [u8],
        lists: &mut Lists,
        from: &Progress,
        goal: Cell,
        query: &CostQuery,
    ) -> Result<CostFound, Fault> {
        let layout = self.layout;
        let span = layout.span();
        let all_bits = |cells: &[u8]| cells.iter().fold(0, |all, code| all | code);
        assert!(cells.len() == layout.len());
        assert!((all_bits(&cells[..span.start]) | all_bits(&cells[span.end..])) & COST == 0);
        if std::mem::take(&mut lists.waiting) > 0 {
            lists.later.iter_mut().for_each(Vec::clear);
        }
        for patch in &from.settled {
            patch.for_each(|cell| cells[layout.index(cell)] &= !COST);
        }
        grow(&mut lists.now, from.waiting.len() + AHEAD);
        let mut count = 0;
        for &(cell, wait) in &from.waiting {
            let index = layout.index(cell);
            assert!(span.contains(&index));
            cells[index] &= !COST;
            if wait == 0 {
                lists.now[count] = index as u32;
                count += 1;
            } else {
                lists.postpone(index as u32, from.cost + u64::from(wait));
            }
        }
        if let Some(shortcut) = self.set.shortcut() {
            query.shortcuts.note(shortcut);
        }
        let goal = layout.index(goal);
        let search = FlatSearch {
            query,
            cells,
            lists,
            goal,
            cost: from.cost,
            count,
        };
        match &self.set {
            JumpSet::Any(jumps) => search.run::<_, _, false>(&jumps[..]),
            JumpSet::FourOfAnyCost(jumps) => search.run::<_, _, false>(jumps),
            JumpSet::Four(jumps) => search.run::<_, _, true>(jumps),
            JumpSet::Eight(jumps) => search.run::<_, _, true>(jumps),
            JumpSet::EightProbed(jumps) => search.run::<_, _, true>(jumps),
        }
    }
}

struct FlatSearch<'s> {
    query: &'s CostQuery<'s>,
    cells: &'s mut [u8],
    lists: &'s mut Lists,
    goal: usize,
    cost: u64,
    /// How many cells of `lists.now` are due.
    count: usize,
}

impl FlatSearch<'_> {
    /// With `UNIT`, every cell must cost 1.
    #[inline(never)]
    fn run<P: Probes, const N: usize, const UNIT: bool>(
        self,
        all_jumps: &(impl AsRef<[Jump<P, N>]> + ?Sized),
    ) -> Result<CostFound, Fault> {
        let Self {
            query,
            cells,
            lists,
            goal,
            mut cost,
            mut count,
        } = self;
        let jumps = all_jumps.as_ref();
        let limit = query.limit;
        let goal_cost = u64::from(cells[goal] & COST);
        let board_bytes = cells.len();
        let is_large = board_bytes > LARGE;
        let board = cells.as_mut_ptr();
        let mut expanded = 0;
        let mut next_check = CELLS_BETWEEN_CHECKS;
        let found = |cost, expanded| {
            Ok(CostFound {
                cost,
                expanded,
                method: Method::Flat,
            })
        };
        // SAFETY: `goal` was just indexed with a bounds check.
        let is_goal_claimed = || unsafe { *board.add(goal) & COST == 0 };
        while goal_cost > 0 && cost + goal_cost <= limit && count + lists.waiting > 0 {
            count = lists.take_due(count, cost);
            let room = count.max(WIDE) * jumps.len() * N + 1 + AHEAD;
            if lists.next.len() < room {
                query.meter.afford(board_bytes + room * BYTES_PER_ENTRY)?;
            }
            grow(&mut lists.now, room);
            grow(&mut lists.next, room);
            grow(&mut lists.costly, if UNIT { 0 } else { room });
            let mut now = lists.now.as_mut_ptr();
            let mut next = lists.next.as_mut_ptr();
            let costly = lists.costly.as_mut_ptr();
            let mut costly_count = 0;
            let branches = count < WIDE && cost >= LEVELS_BEFORE_BRANCHING;
            // Narrow levels follow one another in the inner loop, for as long as no costly cell needs attention.
            let last = if branches && lists.waiting == 0 {
                (cost + CELLS_BETWEEN_CHECKS).min(limit - goal_cost)
            } else {
                cost
            };

            loop {
                if branches && count == 1 {
                    // SAFETY: by the module's invariant; `now` holds one cell.
                    let steps = unsafe { follow(board, &mut *now, all_jumps, goal, last - cost) };
                    cost += steps;
                    expanded += steps;
                }
                let mut level = LevelOutput {
                    next,
                    next_count: 0,
                    costly,
                    costly_count,
                };
                // SAFETY: by the module's invariant. Each offset adds at most one entry to `next` and to
                // `costly`, and `room` covers this level and any narrow one.
                unsafe {
                    if branches {
                        expand_with_branches::<P, N, UNIT>(board, now, count, jumps, &mut level);
                    } else {
                        expand_without_branches::<P, N, UNIT>(
                            board, now, count, jumps, is_large, &mut level,
                        );
                    }
                }
                costly_count = level.costly_count;
                expanded += count as u64;
                if is_goal_claimed() {
                    return found(Some(cost + goal_cost), expanded);
                }
                std::mem::swap(&mut now, &mut next);
                count = level.next_count;
                cost += 1;
                if cost > last || costly_count > 0 || !(1..WIDE).contains(&count) {
                    break;
                }
            }
            if now != lists.now.as_mut_ptr() {
                std::mem::swap(&mut lists.now, &mut lists.next);
            }
            for index in 0..costly_count {
                let entry = lists.costly[index];
                lists.postpone((entry >> 8) as u32, cost - 1 + entry % 256);
            }
            if expanded >= next_check {
                next_check = expanded + CELLS_BETWEEN_CHECKS;
                query.meter.note_expanded(expanded);
                query.meter.check_time()?;
            }
        }
        found(None, expanded)
    }
}

/// Where one BFS level puts the cells that it claims, and how many each list holds.
struct LevelOutput {
    /// The cells that cost 1.
    next: *mut u32,
    next_count: usize,
    /// The others, each as `index << 8 | cost`.
    costly: *mut u64,
    costly_count: usize,
}

/// Claims the cells that the first `count` of `now` touch. The lists must have room for an entry for each offset.
#[inline(always)]
unsafe fn expand_with_branches<P: Probes, const N: usize, const UNIT: bool>(
    board: *mut u8,
    now: *const u32,
    count: usize,
    jumps: &[Jump<P, N>],
    level: &mut LevelOutput,
) {
    // SAFETY: by the module's invariant, and the caller's promise of room.
    unsafe {
        for index in 0..count {
            let cell = *now.add(index);
            let from = board.add(cell as usize);
            for jump in jumps {
                let mask = jump.probes.mask(from) & if UNIT { 1 } else { COST };
                for offset in jump.offsets {
                    let code = *from.offset(offset);
                    let cost = code & mask;
                    if cost == 0 {
                        continue;
                    }
                    *from.offset(offset) = code ^ cost;
                    let there = cell.wrapping_add(offset as u32);
                    // A corridor mostly goes straight on.
                    prefetch(from.wrapping_offset(4 * offset));
                    if UNIT || cost == 1 {
                        *level.next.add(level.next_count) = there;
                        level.next_count += 1;
                    } else {
                        *level.costly.add(level.costly_count) =
                            u64::from(there) << 8 | u64::from(cost);
                        level.costly_count += 1;
                    }
                }
            }
        }
    }
}

/// The same, for a wide frontier. `now` must have room for `AHEAD` more entries, and the lists for one more.
#[inline(always)]
unsafe fn expand_without_branches<P: Probes, const N: usize, const UNIT: bool>(
    board: *mut u8,
    now: *const u32,
    count: usize,
    jumps: &[Jump<P, N>],
    prefetches: bool,
    level: &mut LevelOutput,
) {
    // SAFETY: by the module's invariant, and the caller's promise of room.
    unsafe {
        for index in 0..count {
            if prefetches {
                let ahead = board.wrapping_add(*now.add(index + AHEAD) as usize);
                prefetch(ahead.wrapping_offset(jumps[0].offsets[0]));
                prefetch(ahead.wrapping_offset(jumps[jumps.len() / 2].offsets[0]));
            }
            let cell = *now.add(index);
            let from = board.add(cell as usize);
            for jump in jumps {
                let mask = jump.probes.mask(from) & if UNIT { 1 } else { COST };
                for offset in jump.offsets {
                    let code = *from.offset(offset);
                    let cost = code & mask;
                    *from.offset(offset) = code ^ cost;
                    let there = cell.wrapping_add(offset as u32);
                    // Always written, and kept only if the count moves on: no branch to mispredict.
                    *level.next.add(level.next_count) = there;
                    level.next_count +=
                        usize::from(if UNIT { cost & 1 } else { u8::from(cost == 1) });
                    if !UNIT {
                        *level.costly.add(level.costly_count) =
                            u64::from(there) << 8 | u64::from(cost);
                        level.costly_count += usize::from(cost > 1);
                    }
                }
            }
        }
    }
}

/// Walks from a lone cell for as long as there is just one way on and it costs 1, short of the goal and
/// for at most `most` steps. Says how many it took. `cell` must lie in the span.
#[inline(never)]
unsafe fn follow<P: Probes, const N: usize>(
    board: *mut u8,
    cell: &mut u32,
    jumps: impl AsRef<[Jump<P, N>]>,
    goal: usize,
    most: u64,
) -> u64 {
    let mut at = board.wrapping_add(*cell as usize);
    let goal = board.wrapping_add(goal);
    let mut steps = 0;
    while steps < most {
        // If the costs add up to 1, only one jump is open.
        let mut costs = 0;
        let mut next = at;
        for jump in jumps.as_ref() {
            for offset in jump.offsets {
                // SAFETY: by the module's invariant.
                let cost = unsafe { *at.offset(offset) & jump.probes.mask(at) } & COST;
                costs += usize::from(cost);
                next = select_unpredictable(cost != 0, at.wrapping_offset(offset), next);
            }
        }
        if costs != 1 || next == goal {
            break;
        }
        let delta = next.addr().wrapping_sub(at.addr());
        at = next;
        steps += 1;
        // SAFETY: this is the one cell that was found fresh.
        unsafe { *at -= 1 };
        prefetch(at.wrapping_add(delta.wrapping_mul(3)));
    }
    *cell = (at.addr() - board.addr()) as u32;
    steps
}

impl Lists {
    #[inline]
    fn postpone(&mut self, cell: u32, due: u64) {
        self.later[due as usize % self.later.len()].push(cell);
        self.waiting += 1;
    }

    /// Adds the costly cells that are due to the first `count` of `now`, and says how many there are then.
    #[inline]
    fn take_due(&mut self, count: usize, cost: u64) -> usize {
        if self.waiting == 0 {
            return count;
        }
        let due = &mut self.later[cost as usize % self.later.len()];
        let total = count + due.len();
        grow(&mut self.now, total);
        self.waiting -= due.len();
        self.now[count..total].copy_from_slice(due);
        due.clear();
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
