//! Pairs the sources of `to any` with their targets, and has the landers make the moves.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Interruption;
use super::run::LoweredSearch;
use crate::engine::lowered::lower::{FORCED, KEYS, Link, Lowered, SOURCES, UNFORCED};
use crate::semantics::eval::heap::Interner;
use crate::semantics::moves::Moves;

/// About what an entry of `Offered::in_other_states` takes, with the room that the map keeps spare.
const BYTES_PER_ENTRY: usize = 96;

/// A source that has tried some targets.
#[derive(Clone, Copy, Default)]
struct Source {
    /// The number of the search, from 1.
    search: u32,
    cell: u32,
    /// Its node without the cell.
    state: u64,
    /// The cost of the route to it, with its fee.
    paid: u64,
    /// Its group, or one past the last.
    group: usize,
}

/// The cheapest source that has tried each group of each `AnyMove`. One more group stands for all but the source's own.
#[derive(Default)]
pub struct Offered {
    search: u32,
    /// By move and group, for the first state in which it was tried.
    in_first_state: Vec<Vec<Source>>,
    in_other_states: FxHashMap<(usize, usize, u64), Source>,
    /// The states, if a key holds the cell too.
    keys: Interner,
    /// By lander, the records that wait for it.
    pairs: Vec<Vec<u64>>,
}

impl Offered {
    pub fn clear(&mut self, lowered: &Lowered) {
        if lowered.any_moves.is_empty() {
            return;
        }
        if self.search == u32::MAX {
            *self = Self::default();
        }
        self.search += 1;
        self.in_first_state
            .resize(lowered.any_moves.len(), Vec::new());
        for (sources, any) in self.in_first_state.iter_mut().zip(&lowered.any_moves) {
            let groups = lowered.resources.targets[any.index].group_count();
            sources.resize(
                if any.is_shared { groups + 1 } else { 0 },
                Source::default(),
            );
        }
        self.in_other_states = FxHashMap::default();
        self.keys = Interner::default();
        self.pairs.resize(lowered.landers.len(), Vec::new());
        self.pairs.iter_mut().for_each(Vec::clear);
    }

    pub fn bytes(&self) -> usize {
        let first = self
            .in_first_state
            .iter()
            .map(|sources| size_of_val(&sources[..]));
        first.sum::<usize>() + self.in_other_states.len() * BYTES_PER_ENTRY + self.keys.bytes()
    }

    /// An earlier source that has tried the group at no greater cost. If there is none, this one is noted.
    #[inline]
    fn cheaper(&mut self, any: usize, group: usize, source: Source) -> Option<Source> {
        let mut known = &mut self.in_first_state[any][group];
        if known.search == source.search && known.state != source.state {
            known = self
                .in_other_states
                .entry((any, group, source.state))
                .or_default();
        }
        if known.search == source.search && known.paid <= source.paid {
            return Some(*known);
        }
        *known = source;
        None
    }
}

/// Where the records of the expander under way go.
#[derive(Clone, Copy)]
struct Batch {
    kernel: usize,
    /// With levels, the time at which its offers arrive.
    time: Option<u64>,
}

impl LoweredSearch<'_> {
    /// Makes each `to any` that an expander has listed.
    #[inline(always)]
    pub(super) fn land_on_targets(
        &mut self,
        kernel: usize,
        time: Option<u64>,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        while !self.memory.list(SOURCES).is_empty() {
            self.pair_sources(Batch { kernel, time }, moves)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn pair_sources(&mut self, batch: Batch, moves: &mut Moves) -> Result<(), Interruption> {
        let sources: SmallVec<[u64; 32]> = self.memory.list(SOURCES).into();
        self.memory.clear(SOURCES);
        let sources = sources.as_chunks::<5>().0;
        for &source in sources {
            self.pair_source(source, batch, moves)?;
        }
        for lander in 0..self.lowered.landers.len() {
            self.run_lander(lander, batch, moves)?;
        }
        if !moves.model().has_forced_move() {
            return Ok(());
        }
        let mut done: FxHashSet<u64> = self.memory.list(FORCED).iter().copied().collect();
        self.memory.clear(FORCED);
        let words = if batch.time.is_some() { 1 } else { 2 };
        let is_forced = |source: &&[u64; 5]| self.lowered.any_moves[source[2] as usize].is_forced;
        let unforced = sources
            .iter()
            .filter(is_forced)
            .filter(|source| done.insert(source[0]));
        let records: Vec<u64> = unforced
            .flat_map(|source| &source[..words])
            .copied()
            .collect();
        self.memory.set_param(UNFORCED, 1);
        let expanded = self.expand(batch.kernel, &records, words, moves);
        self.memory.set_param(UNFORCED, 0);
        expanded
    }

    #[inline(always)]
    fn pair_source(
        &mut self,
        [node, cost, id, link, fee]: [u64; 5],
        batch: Batch,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let id = id as usize;
        let any = &self.lowered.any_moves[id];
        let (lander, index) = (any.lander, &self.lowered.resources.targets[any.index]);
        let (groups, group) = (index.group_count(), index.group_of(link as i64));
        if !index.has_links() || !any.is_shared {
            let places = match group {
                Some(group) => index.places(group),
                None if index.has_links() => return Ok(()),
                None => 0..index.cells.len(),
            };
            return self.pair_with(id, [node, cost], places, batch, moves);
        }
        let (link, keeps_state) = (any.link, any.keeps_state);
        let source = Source {
            search: self.scratch.offered.search,
            cell: self.cell_index(node) as u32,
            state: self.state_of(node),
            paid: cost + fee,
            group: group.unwrap_or(groups),
        };
        let mut tried = source.group..(source.group + 1).min(groups);
        // An earlier source could not land on its own cell.
        let land_on_cell_of = |search: &mut Self, earlier: Source| {
            if !keeps_state {
                search.scratch.offered.pairs[lander].extend([node, cost, earlier.cell.into()]);
            }
        };
        if link == Link::Unequal {
            tried = 0..groups;
            if let Some(earlier) = self.scratch.offered.cheaper(id, groups, source) {
                land_on_cell_of(self, earlier);
                tried = earlier.group..(earlier.group + 1).min(groups);
            }
            moves.meter_mut().tick(tried.len())?;
        }
        for group in tried.filter(|&group| link == Link::Equal || group != source.group) {
            match self.scratch.offered.cheaper(id, group, source) {
                Some(earlier) => land_on_cell_of(self, earlier),
                None => {
                    let index = &self.lowered.resources.targets[self.lowered.any_moves[id].index];
                    self.pair_with(id, [node, cost], index.places(group), batch, moves)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn state_of(&mut self, node: u64) -> u64 {
        let packing = &self.lowered.packing;
        let Some(word) = packing.cell.key_word else {
            return node & !packing.cell.mask();
        };
        let key = packing.key(node, self.memory.table(KEYS).items());
        let mut state: SmallVec<[i64; 8]> = bytemuck::cast_slice(key).into();
        state[word] &= !(packing.cell.mask() << packing.cell.shift) as i64;
        state.push(packing.without_number(node) as i64);
        self.scratch.offered.keys.intern(&state) as u64
    }

    /// `places` are in the cells of the move's index.
    #[inline]
    fn pair_with(
        &mut self,
        id: usize,
        [node, cost]: [u64; 2],
        mut places: std::ops::Range<usize>,
        batch: Batch,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let any = &self.lowered.any_moves[id];
        let (lander, index) = (any.lander, any.index);
        let batch_size = self.lowered.landers[lander].batch_size();
        while !places.is_empty() {
            let end = places.end.min(places.start + batch_size);
            let pairs = &mut self.scratch.offered.pairs[lander];
            for &target in &self.lowered.resources.targets[index].cells[places.start..end] {
                pairs.extend_from_slice(&[node, cost, target.into()]);
            }
            places.start = end;
            if pairs.len() >= 3 * batch_size {
                self.run_lander(lander, batch, moves)?;
            }
        }
        Ok(())
    }

    fn run_lander(
        &mut self,
        lander: usize,
        batch: Batch,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let mut pairs = std::mem::take(&mut self.scratch.offered.pairs[lander]);
        for pairs in pairs.chunks(3 * self.lowered.landers[lander].batch_size()) {
            let kernel = &mut self.lowered.landers[lander];
            (self.lowered.resources).run(kernel, pairs, self.memory, moves.machine_mut())?;
            let work = pairs.len().saturating_mul(kernel.program().work as usize);
            self.check_limits(work, pairs, 3, moves)?;
            self.offer_unlabelled(batch.time, moves)?;
        }
        pairs.clear();
        self.scratch.offered.pairs[lander] = pairs;
        Ok(())
    }
}
