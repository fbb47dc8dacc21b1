//! What named searches have found, as tables.
//!
//! Where the arguments change while a kernel runs, it looks them up in a *directory*: a hash table with linear
//! probing. Its first word is the shift of the hash. Each entry is a word that is 0 if it is free, and the arguments.
//! That word is 1 more than the item that a `Content::Finding` would hold or, for a look-up by cell, than the
//! place in the *pool* at which that table begins.

use super::super::{GREATEST_NUMBER, Geometry};
use super::{Asked, Unbound};
use crate::engine::lowered::kernel::{Array, Width, with_item_type};
use crate::engine::lowered::lower::Setback;
use crate::lang::model::Finding;
use crate::semantics::board::CellCosts;
use crate::semantics::eval::{Findings, Frame};

/// The golden ratio, which spreads the bits of a key over the top of its hash.
pub const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const FIRST_SLOTS: usize = 64;

/// Writes a look-up by cell into items that are 0, from `base` on. Gives the items written, if they are few.
pub fn write(
    table: &mut Array,
    base: usize,
    (findings, finding): (&Findings, Finding),
    geometry: &Geometry,
    frame: &Frame,
) -> Result<Option<Vec<u32>>, Unbound> {
    let greatest = table.width().greatest().min(GREATEST_NUMBER);
    let fits = |item: i64| match item {
        _ if (0..=greatest).contains(&item) => Ok(()),
        _ if greatest == GREATEST_NUMBER => Err(Unbound::Unfit),
        _ => Err(Unbound::Setback(Setback::NarrowTables)),
    };
    if finding == Finding::RegionAt {
        let regions = findings.regions.as_ref().ok_or(Unbound::Unfit)?;
        fits(regions.count as i64)?;
        let rows = regions.numbers.chunks(regions.size.width);
        for (first, row) in geometry.board_rows(regions.size).zip(rows) {
            table.write(base + first, row.iter().map(|&number| number.into()));
        }
        return Ok(None);
    }
    let found = findings
        .distances
        .as_ref()
        .filter(|found| found.frame == *frame);
    match &*found.ok_or(Unbound::Unfit)?.costs {
        CellCosts::Dense(raised) => {
            fits(*raised.bounds().start().min(&0))?;
            fits(*raised.bounds().end().max(&0))?;
            with_item_type!(table.width(), Item => {
                let items = &mut table.items_mut::<Item>()[base..];
                for (line, row) in geometry.frame_rows(frame).enumerate() {
                    raised.map_into(line * frame.size.width, &mut items[row], |item| item as Item);
                }
            });
            Ok(None)
        }
        CellCosts::Sparse(costs) => {
            let mut written = Vec::with_capacity(costs.len());
            for &(rank, cost) in costs {
                fits(cost.wrapping_add(1))?;
                let index = geometry.index(frame.cell(rank as usize));
                table.set(base + index, cost + 1);
                written.push(index as u32);
            }
            Ok(Some(written))
        }
    }
}

impl Asked {
    pub(super) fn clear(self, directory: &mut Array) {
        self.make_empty(directory, FIRST_SLOTS);
    }

    fn make_empty(self, directory: &mut Array, slots: usize) {
        directory.zeros(Width::I64, 1 + slots * (1 + self.numbers));
        directory.set(0, (u64::BITS - slots.ilog2()).into());
    }

    /// Adds an entry to a directory that has so many.
    pub(super) fn insert(self, directory: &mut Array, entries: usize, entry: &[i64]) {
        let slots = directory.len() / entry.len();
        // A quarter full, nearly every look-up ends at its first slot.
        if 4 * entries >= slots {
            let old = directory.items::<i64>()[1..].to_vec();
            self.make_empty(directory, 2 * slots);
            for entry in old.chunks_exact(entry.len()).filter(|entry| entry[0] != 0) {
                place(directory.items_mut(), entry);
            }
        }
        place(directory.items_mut(), entry);
    }
}

fn place(directory: &mut [i64], entry: &[i64]) {
    let mix = |hash: u64, &number: &i64| (hash ^ number as u64).wrapping_mul(MULTIPLIER);
    let hash = entry[1..].iter().fold(0, mix);
    let mut slot = (hash >> directory[0]) as usize;
    let slots = &mut directory[1..];
    while slots[slot * entry.len()] != 0 {
        slot = (slot + 1) % (slots.len() / entry.len());
    }
    slots[slot * entry.len()..][..entry.len()].copy_from_slice(entry);
}
