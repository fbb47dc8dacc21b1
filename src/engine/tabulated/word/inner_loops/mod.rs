//! The vector loops of the word-parallel engine. All of its `unsafe` is in this folder.
//!
//! Invariant: every block in the list of active ones is a real block, never padding, because padding is
//! never marked as asleep, and only a block that is can join the list. A real block has blocks on all
//! sides, as has the spare one, and a `Tap` reaches less than one block, so every access stays inside
//! the plane that it is meant for. The blocks of a `Batch` are not trusted: each use checks them.
#![allow(unsafe_code)]

mod active;
mod layout;

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16};

use super::batch::Batch;
use super::planes::{Bits, PlaneLayout, SIDE};
pub use active::Active;
use active::{News, Waker};
pub use layout::{Delay, Pull, Rim};
use layout::{LaidOutTerm, Tap};

/// How many blocks are pulled side by side, to share the work of decoding each tap.
const LANES: usize = 4;

/// Where a pull puts the cells that it claims.
pub enum Sink<'s> {
    All,
    /// Those that are not set in this plane go to another batch.
    Split(usize, &'s mut Batch),
    /// Costlier cells go down a line of planes, one a level, and join the batch of the level before they are
    /// due. A block then has one entry a level, however many costs it holds.
    Delay(&'s Delay),
}

pub struct Planes<'p, S> {
    simd: S,
    words: &'p mut [u16],
    geometry: PlaneLayout,
}

impl<'p, S: Simd> Planes<'p, S> {
    pub fn new(simd: S, words: &'p mut [u16], geometry: PlaneLayout) -> Self {
        Self {
            simd,
            words,
            geometry,
        }
    }

    #[inline(always)]
    pub fn plane(&mut self, plane: usize) -> &mut [Bits] {
        self.words[plane * self.geometry.plane_len()..][..self.geometry.plane_len()]
            .as_chunks_mut()
            .0
    }

    /// Whether any bit of the batch is set in the plane, or with `clear`, not set there.
    #[inline(always)]
    pub fn overlaps(&mut self, batch: &Batch, plane: usize, clear: bool) -> bool {
        let simd = self.simd;
        let plane = self.plane(plane);
        let flip = u16x16::splat(simd, if clear { u16::MAX } else { 0 });
        let mut common = u16x16::splat(simd, 0);
        for (block, bits) in batch.iter() {
            common |= u16x16::load_array_ref(simd, bits)
                & (u16x16::load_array_ref(simd, &plane[block]) ^ flip);
        }
        occupied_bytes(common) != 0
    }

    /// Adds the part of `batch` that is set in the plane to `into`.
    #[inline(always)]
    pub fn select(&mut self, batch: &Batch, plane: usize, into: &mut Batch) {
        let simd = self.simd;
        let plane = self.plane(plane);
        let mut writer = Writer::new(into, batch.len());
        for (block, bits) in batch.iter() {
            let bits =
                u16x16::load_array_ref(simd, bits) & u16x16::load_array_ref(simd, &plane[block]);
            // SAFETY: there is room for the whole batch.
            unsafe { writer.add(block as u32, bits, occupied_bytes(bits) != 0) };
        }
    }

    /// Adds a batch to the reached cells. The blocks that its new cells can move into become the active ones, and get
    /// `marks`. Gives all the marks that they then have.
    #[inline(always)]
    pub fn release(
        &mut self,
        batch: &Batch,
        reached: usize,
        rim: Rim,
        active: &mut Active,
        marks: u8,
    ) -> u8 {
        assert!(active.geometry == self.geometry);
        let simd = self.simd;
        let across = self.geometry.across();
        // Only the blocks that have all eight neighbours in the plane, so that indexing checks for those too.
        let first = across + 1;
        let end = self.geometry.blocks() - first;
        let reached = &mut self.plane(reached)[first..end];
        let sides = u16x16::splat(simd, rim.sides);
        let mut waker = Waker {
            flags: active.flags.as_mut_ptr(),
            list: active.list.as_mut_ptr(),
            len: 0,
            rim,
            across,
        };
        // Waking lags a block behind, so that the next block's loads do not wait for its stores.
        let mut last = None;
        for (block, bits) in batch.iter() {
            let reached = &mut reached[block.wrapping_sub(first)];
            let before = u16x16::load_array_ref(simd, reached);
            let new = u16x16::load_array_ref(simd, bits) & !before;
            (before | new).store_array(reached);
            let news = News {
                block,
                rows: occupied_bytes(new),
                near_sides: occupied_bytes(new & sides),
            };
            if let Some(news) = last.replace(news) {
                // SAFETY: the block's neighbours are in the plane, as its index has shown.
                unsafe { waker.wake_round(news) };
            }
        }
        if let Some(news) = last {
            // SAFETY: as above.
            unsafe { waker.wake_round(news) };
        }
        active.len = waker.len;
        active.put_to_sleep(marks)
    }

    /// Claims the fresh cells of each active block that one move reaches, and adds them to `touched`.
    #[inline(always)]
    pub fn pull(&mut self, pull: &Pull, active: &mut Active, touched: &mut Batch, sink: Sink) {
        let simd = self.simd;
        let geometry = self.geometry;
        let length = geometry.plane_len();
        let mut split = None;
        let mut delay = None;
        let mut last_plane = pull.last_plane;
        match sink {
            Sink::All => {}
            Sink::Split(plane, rest) => {
                split = Some((plane, Writer::new(rest, active.len + LANES)));
                last_plane = last_plane.max(plane);
            }
            Sink::Delay(line) => {
                delay = Some(line);
                last_plane = last_plane.max(line.last_plane);
            }
        }
        assert!(
            active.geometry == geometry
                && pull.geometry == geometry
                && (last_plane + 1) * length <= self.words.len()
        );
        // The last group is filled up with a block that has nothing fresh, and so adds nothing.
        active.list[active.len..][..LANES - 1].fill(geometry.spare_block() as u32);
        let groups = active.list[..active.len.next_multiple_of(LANES)]
            .as_chunks::<LANES>()
            .0;
        let mut writer = Writer::new(touched, active.len + LANES);
        let words = self.words.as_mut_ptr();
        let zero = u16x16::splat(simd, 0);
        let fresh = pull.fresh * length;
        let terms = &pull.terms[..];
        let strip = geometry.across() * SIDE;
        // A group is written only after the next one's loads, which would otherwise wait for its stores.
        let mut last = Group::new([0; LANES], [zero; LANES], [zero; LANES]);
        for &group in groups {
            // SAFETY: see the module's invariant; the planes were checked to exist above, and each batch
            // has room for one entry for each lane.
            unsafe {
                let mut blocks = [words; LANES];
                let mut new = [zero; LANES];
                for lane in 0..LANES {
                    blocks[lane] = words.add(group[lane] as usize * SIDE);
                    new[lane] = load(simd, blocks[lane].add(fresh));
                }
                let arrivals = arrivals(simd, terms, strip, blocks);
                for lane in 0..LANES {
                    *blocks[lane].add(fresh).cast::<Bits>() =
                        (new[lane] & !arrivals[lane]).to_array();
                    new[lane] &= arrivals[lane];
                }
                if let Some(delay) = delay {
                    // From the costliest stage down, each takes in its new cells and passes on what it held.
                    let mut due = [zero; LANES];
                    let mut any = [zero; LANES];
                    for &(stage, mask) in delay.stages.iter().rev() {
                        if let Some(mask) = mask {
                            for lane in 0..LANES {
                                due[lane] |=
                                    new[lane] & load(simd, blocks[lane].add(mask * length));
                            }
                        }
                        for lane in 0..LANES {
                            let waiting = blocks[lane].add(stage * length).cast::<Bits>();
                            any[lane] |= due[lane];
                            due[lane] =
                                u16x16::load_array(simd, waiting.replace(due[lane].to_array()));
                        }
                    }
                    if let Some(mask) = delay.cheapest {
                        for lane in 0..LANES {
                            due[lane] |= new[lane] & load(simd, blocks[lane].add(mask * length));
                        }
                    }
                    for lane in 0..LANES {
                        any[lane] |= due[lane];
                    }
                    writer.add_group(std::mem::replace(&mut last, Group::new(group, due, any)));
                    continue;
                }
                if let Some((plane, rest)) = &mut split {
                    let mut unusual = [zero; LANES];
                    for lane in 0..LANES {
                        unusual[lane] = new[lane] & !load(simd, blocks[lane].add(*plane * length));
                        new[lane] ^= unusual[lane];
                    }
                    if occupied_bytes(unusual.iter().fold(
                        zero,
                        #[inline(always)]
                        |all, &bits| all | bits,
                    )) != 0
                    {
                        rest.add_group(Group::new(group, unusual, unusual));
                    }
                }
                writer.add_group(std::mem::replace(&mut last, Group::new(group, new, new)));
            }
        }
        // SAFETY: there is room for one entry for each lane, and the first group that was added kept none.
        unsafe { writer.add_group(last) };
    }
}

/// What was pulled into the blocks of a group.
struct Group<S: Simd> {
    blocks: [u32; LANES],
    bits: [u16x16<S>; LANES],
    is_kept: [bool; LANES],
}

impl<S: Simd> Group<S> {
    /// A block is kept only if its `evidence` has any bits.
    #[inline(always)]
    fn new(blocks: [u32; LANES], bits: [u16x16<S>; LANES], evidence: [u16x16<S>; LANES]) -> Self {
        let mut is_kept = [false; LANES];
        for lane in 0..LANES {
            is_kept[lane] = occupied_bytes(evidence[lane]) != 0;
        }
        Self {
            blocks,
            bits,
            is_kept,
        }
    }
}

/// Adds to a batch, with the length kept in a register until it is dropped.
struct Writer<'b> {
    blocks: *mut u32,
    bits: *mut Bits,
    at: usize,
    len: &'b mut usize,
}

impl<'b> Writer<'b> {
    #[inline(always)]
    fn new(batch: &'b mut Batch, room: usize) -> Self {
        let (blocks, bits, len) = batch.with_room(room);
        assert!(*len + room <= blocks.len().min(bits.len()));
        Self {
            blocks: blocks.as_mut_ptr(),
            bits: bits.as_mut_ptr(),
            at: *len,
            len,
        }
    }

    /// There must be room for one more entry, whether or not this one is kept.
    #[inline(always)]
    unsafe fn add<S: Simd>(&mut self, block: u32, bits: u16x16<S>, is_kept: bool) {
        // SAFETY: `at` is within the room made, by this function's contract.
        unsafe {
            *self.blocks.add(self.at) = block;
            *self.bits.add(self.at) = bits.to_array();
        }
        self.at += usize::from(is_kept);
    }

    /// The contract is that of `add`, for each lane.
    #[inline(always)]
    unsafe fn add_group<S: Simd>(&mut self, group: Group<S>) {
        for lane in 0..LANES {
            // SAFETY: by this function's contract.
            unsafe { self.add(group.blocks[lane], group.bits[lane], group.is_kept[lane]) };
        }
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        *self.len = self.at;
    }
}

/// Two bits a row: whether its left half has any cell, then its right half.
#[inline(always)]
fn occupied_bytes<S: Simd>(bits: u16x16<S>) -> u32 {
    let bytes: u8x32<S> = bits.bitcast();
    !(bytes.simd_eq(0).to_bitmask() as u32)
}

/// `rows` must point at 16 rows of a plane.
#[inline(always)]
unsafe fn load<S: Simd>(simd: S, rows: *const u16) -> u16x16<S> {
    // SAFETY: by this function's contract.
    u16x16::load_array_ref(simd, unsafe { &*rows.cast::<Bits>() })
}

/// The cells of each block that one move from a reached cell touches. The contract is that of `read`.
#[inline(always)]
unsafe fn arrivals<S: Simd>(
    simd: S,
    terms: &[LaidOutTerm],
    strip: usize,
    blocks: [*mut u16; LANES],
) -> [u16x16<S>; LANES] {
    let zero = u16x16::splat(simd, 0);
    let mut arrivals = [zero; LANES];
    for LaidOutTerm { sources, probes } in terms {
        let mut term = [zero; LANES];
        // SAFETY: by this function's contract and the module's invariant.
        unsafe {
            for &rows in &sources.upright {
                for lane in 0..LANES {
                    term[lane] |= load(simd, blocks[lane].offset(rows));
                }
            }
            for tap in &sources.shifted {
                for lane in 0..LANES {
                    term[lane] |= read(simd, blocks[lane], tap, strip);
                }
            }
            for &rows in &probes.upright {
                for lane in 0..LANES {
                    term[lane] &= load(simd, blocks[lane].offset(rows));
                }
            }
            for tap in &probes.shifted {
                for lane in 0..LANES {
                    term[lane] &= read(simd, blocks[lane], tap, strip);
                }
            }
        }
        for lane in 0..LANES {
            arrivals[lane] |= term[lane];
        }
    }
    arrivals
}

/// `block` must point at a real block of the first plane, and the tap's plane must exist.
#[inline(always)]
unsafe fn read<S: Simd>(simd: S, block: *const u16, tap: &Tap, strip: usize) -> u16x16<S> {
    // SAFETY: by this function's contract and the module's invariant.
    let (left, right) = unsafe {
        (
            load(simd, block.offset(tap.left_strip)),
            load(simd, block.offset(tap.left_strip).add(strip)),
        )
    };
    (left >> tap.right_shift) | (right * u16x16::load_array_ref(simd, &tap.factor))
}
