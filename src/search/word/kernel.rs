//! The vector loops of the word-parallel engine. All of its `unsafe` is here.
//!
//! Invariant: every block in the list of active ones is a real block, never padding, because padding is
//! never marked as asleep, and only a block that is can join the list. A real block has blocks on all
//! sides, as has the spare one, and a `Tap` reaches less than one block, so every access stays inside
//! the plane that it is meant for. The blocks of a `Batch` are not trusted: each use checks them.
#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16};

use super::batch::Batch;
use super::plan::{Channel, Wave};
use super::planes::{Bits, Geometry, SIDE};
use crate::cell::Offset;

/// How many blocks are pulled side by side, to share the work of decoding each tap.
const LANES: usize = 4;

/// Reads a plane as seen from some offset away: two neighbouring strips, shifted together.
#[derive(Clone, Copy)]
struct Tap {
    left_strip: isize,
    right_shift: u32,
    /// Shifts the right strip left, as a factor, which can also clear it.
    factor: Bits,
}

impl Tap {
    fn new(plane: usize, offset: Offset, geometry: &Geometry) -> Self {
        assert!(offset.reach() < SIDE as u64);
        let (strip, shift) = (
            offset.col.div_euclid(SIDE as i64),
            offset.col.rem_euclid(SIDE as i64) as u32,
        );
        let left_strip = (plane * geometry.plane_len()) as isize
            + strip as isize * (geometry.across() * SIDE) as isize
            + offset.row as isize;
        Self {
            left_strip,
            right_shift: shift,
            factor: [(1_u32 << (16 - shift)) as u16; SIDE],
        }
    }
}

/// A channel's terms, laid out for one geometry.
pub struct Pull {
    taps: Vec<Tap>,
    /// How many of `taps` each term has: sources in the same column, other sources, and probes.
    terms: Vec<[usize; 3]>,
    fresh: usize,
    last_plane: usize,
    geometry: Geometry,
}

impl Pull {
    pub fn new(channel: &Channel, reached: usize, fresh: usize, geometry: Geometry) -> Self {
        let mut pull = Self {
            taps: Vec::new(),
            terms: Vec::new(),
            fresh,
            last_plane: reached.max(fresh),
            geometry,
        };
        for term in &channel.terms {
            let mut sources = term.sources.clone();
            sources.sort_by_key(|source| source.col != 0);
            let upright = sources.partition_point(|source| source.col == 0);
            pull.terms
                .push([upright, sources.len() - upright, term.probes.len()]);
            for (offset, plane) in sources
                .into_iter()
                .map(|offset| (offset, reached))
                .chain(term.probes.iter().copied())
            {
                pull.last_plane = pull.last_plane.max(plane);
                pull.taps.push(Tap::new(plane, offset, &geometry));
            }
        }
        pull
    }
}

/// Where a pull puts the cells that it claims.
pub enum Sink<'s> {
    All,
    /// Those that are not set in this plane go to another batch.
    Split(usize, &'s mut Batch),
    /// Dearer cells go down a line of planes, one a level, and join the batch of the level before they are
    /// due. A block then has one entry a level, however many costs it holds.
    Delay(&'s Delay),
}

#[derive(Clone)]
pub struct Delay {
    /// The plane of the cells of each cost, from 1 up.
    pub masks: Vec<Option<usize>>,
    /// The first of the line's planes, which are one fewer than the costs.
    pub line: usize,
}

/// Which bits of a block lie within a move of each neighbour.
#[derive(Clone, Copy)]
pub struct Rim {
    /// The columns near the left side, in the low byte, and near the right.
    sides: u16,
    /// As `occupied_bytes` numbers the rows.
    top: u32,
    bottom: u32,
    has_diagonals: bool,
}

impl Rim {
    pub fn new(wave: &Wave) -> Self {
        let most = |part: fn(&Offset) -> i64| {
            wave.offsets.iter().map(part).max().unwrap_or(0).clamp(0, 8) as u32
        };
        Self {
            sides: !(u16::MAX << most(|offset| -offset.col))
                | !(u16::MAX >> most(|offset| offset.col)),
            top: !(u32::MAX << (2 * most(|offset| -offset.row))),
            bottom: !(u32::MAX >> (2 * most(|offset| offset.row))),
            has_diagonals: wave
                .offsets
                .iter()
                .any(|offset| offset.row != 0 && offset.col != 0),
        }
    }
}

/// The blocks that may have something new to pull.
#[derive(Default)]
pub struct Active {
    /// By block: 1 if it is real and not in the list, else 0. A number, so that waking it needs no branch.
    asleep: Vec<u32>,
    list: Vec<u32>,
    len: usize,
    geometry: Geometry,
}

impl Active {
    pub fn reset(&mut self, geometry: Geometry) {
        self.sleep();
        if self.geometry != geometry {
            self.asleep = vec![0; geometry.blocks()];
            for strip in geometry.real_blocks() {
                self.asleep[strip].fill(1);
            }
            self.list = vec![0; geometry.blocks() + LANES];
            self.geometry = geometry;
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Sets a bit for each active block, and gives all the bits that they then have.
    #[inline]
    pub fn visit(&self, marks: &mut [u8], bit: u8) -> u8 {
        self.list[..self.len].iter().fold(0, |all, &block| {
            marks[block as usize] |= bit;
            all | marks[block as usize]
        })
    }

    #[inline]
    pub fn sleep(&mut self) {
        for &block in &self.list[..self.len] {
            self.asleep[block as usize] = 1;
        }
        self.len = 0;
    }
}

pub struct Planes<'p, S> {
    simd: S,
    words: &'p mut [u16],
    geometry: Geometry,
}

impl<'p, S: Simd> Planes<'p, S> {
    pub fn new(simd: S, words: &'p mut [u16], geometry: Geometry) -> Self {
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
            unsafe { writer.add(block as u32, bits, bits) };
        }
    }

    /// Marks a batch as reached, and wakes the blocks that its new cells can move into.
    #[inline(always)]
    pub fn release(&mut self, batch: &Batch, reached: usize, rim: Rim, active: &mut Active) {
        assert!(active.geometry == self.geometry);
        let simd = self.simd;
        let across = self.geometry.across();
        // Only the blocks that have all eight neighbours in the plane, so that indexing checks for those too.
        let first = across + 1;
        let end = self.geometry.blocks() - first;
        let reached = &mut self.plane(reached)[first..end];
        let sides = u16x16::splat(simd, rim.sides);
        let asleep = active.asleep.as_mut_ptr();
        let list = active.list.as_mut_ptr();
        let mut len = active.len;
        for (block, bits) in batch.iter() {
            let reached = &mut reached[block.wrapping_sub(first)];
            let before = u16x16::load_array_ref(simd, reached);
            let new = u16x16::load_array_ref(simd, bits) & !before;
            (before | new).store_array(reached);
            let rows = occupied_bytes(new);
            let near_sides = occupied_bytes(new & sides);
            // Even bits are the left halves of rows, and odd ones the right.
            let (left, right) = (near_sides & 0x5555_5555, near_sides & 0xaaaa_aaaa);
            // SAFETY: the block's neighbours are in the plane, as its index has shown, and the list has room for every block.
            let mut wake = |block: usize, bits: u32| unsafe {
                let wakes = *asleep.add(block) & u32::from(bits != 0);
                *list.add(len) = block as u32;
                *asleep.add(block) ^= wakes;
                len += wakes as usize;
            };
            wake(block, 1);
            wake(block - 1, rows & rim.top);
            wake(block + 1, rows & rim.bottom);
            wake(block - across, left);
            wake(block + across, right);
            if rim.has_diagonals {
                wake(block - across - 1, left & rim.top);
                wake(block - across + 1, left & rim.bottom);
                wake(block + across - 1, right & rim.top);
                wake(block + across + 1, right & rim.bottom);
            }
        }
        active.len = len;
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
                last_plane = line.masks.iter().flatten().fold(
                    last_plane.max(line.line + line.masks.len() - 2),
                    |last, &mask| last.max(mask),
                );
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
        for group in groups {
            // SAFETY: see the module's invariant; the planes were checked to exist above, and each batch
            // has room for one entry for each lane.
            unsafe {
                let mut blocks = [words; LANES];
                let mut new = [zero; LANES];
                for lane in 0..LANES {
                    blocks[lane] = words.add(group[lane] as usize * SIDE);
                    new[lane] = load(simd, blocks[lane].add(pull.fresh * length));
                }
                let arrivals = arrivals(simd, pull, blocks);
                for lane in 0..LANES {
                    *blocks[lane].add(pull.fresh * length).cast::<Bits>() =
                        (new[lane] & !arrivals[lane]).to_array();
                    new[lane] &= arrivals[lane];
                }
                if let Some(Delay { masks, line }) = delay {
                    // From the dearest stage down, each takes in its new cells and passes on what it held.
                    let mut due = [zero; LANES];
                    let mut any = [zero; LANES];
                    for (stage, mask) in masks.iter().enumerate().rev() {
                        if let Some(mask) = *mask {
                            for lane in 0..LANES {
                                due[lane] |=
                                    new[lane] & load(simd, blocks[lane].add(mask * length));
                            }
                        }
                        if stage == 0 {
                            break;
                        }
                        for lane in 0..LANES {
                            let waiting =
                                blocks[lane].add((line + stage - 1) * length).cast::<Bits>();
                            any[lane] |= due[lane];
                            due[lane] =
                                u16x16::load_array(simd, waiting.replace(due[lane].to_array()));
                        }
                    }
                    for lane in 0..LANES {
                        writer.add(group[lane], due[lane], any[lane] | due[lane]);
                    }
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
                        for lane in 0..LANES {
                            rest.add(group[lane], unusual[lane], unusual[lane]);
                        }
                    }
                }
                for lane in 0..LANES {
                    writer.add(group[lane], new[lane], new[lane]);
                }
            }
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

    /// Keeps the block only if `evidence` has any bits. It may be called as many times as there is room for.
    #[inline(always)]
    unsafe fn add<S: Simd>(&mut self, block: u32, bits: u16x16<S>, evidence: u16x16<S>) {
        // SAFETY: `at` is within the room made, by this function's contract.
        unsafe {
            *self.blocks.add(self.at) = block;
            *self.bits.add(self.at) = bits.to_array();
        }
        self.at += usize::from(occupied_bytes(evidence) != 0);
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
unsafe fn arrivals<S: Simd>(simd: S, pull: &Pull, blocks: [*mut u16; LANES]) -> [u16x16<S>; LANES] {
    let strip = pull.geometry.across() * SIDE;
    let zero = u16x16::splat(simd, 0);
    let mut arrivals = [zero; LANES];
    let mut taps = pull.taps.iter();
    for &[upright, sources, probes] in &pull.terms {
        let mut term = [zero; LANES];
        // SAFETY: by this function's contract and the module's invariant.
        unsafe {
            for tap in taps.by_ref().take(upright) {
                for lane in 0..LANES {
                    term[lane] |= load(simd, blocks[lane].offset(tap.left_strip));
                }
            }
            for tap in taps.by_ref().take(sources) {
                for lane in 0..LANES {
                    term[lane] |= read(simd, blocks[lane], tap, strip);
                }
            }
            for tap in taps.by_ref().take(probes) {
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
