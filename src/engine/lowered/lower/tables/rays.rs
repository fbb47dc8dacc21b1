//! How many steps a straight line takes from each cell, worked out for all cells in one pass.

use super::super::Geometry;
use super::by_cell;
use crate::engine::lowered::kernel::{Array, Width, with_item_type};
use crate::lang::model::Tiles;
use crate::lang::model::alphabet::Kind;
use crate::semantics::eval::Machine;

/// What the step from a cell does. A cell from which there is none holds 0.
pub const RAY_ENDS: i64 = 1;
pub const RAY_GOES_ON: i64 = 2;

/// Replaces what each step does by the number of steps in all. The far end of each line comes first.
fn count_steps(table: &mut Array, delta: i64) {
    let length = table.len();
    with_item_type!(table.width(), Item => {
        let items = table.items_mut::<Item>();
        for place in 0..length {
            let index = if delta < 0 { place } else { length - 1 - place };
            let next = items.get(index.wrapping_add_signed(delta as isize));
            let steps = next.map_or(0, |next| next.wrapping_add(1));
            let goes_on = items[index] == RAY_GOES_ON as Item;
            items[index] = std::hint::select_unpredictable(goes_on, steps, items[index]);
        }
    });
}

/// `steps` holds a cell and what its step does, for each cell that has one.
pub fn slide(table: &mut Array, width: Width, length: usize, delta: i64, steps: &[u64]) {
    table.zeros(width, length);
    for step in steps.chunks_exact(2) {
        table.set(step[0] as usize, step[1] as i64);
    }
    count_steps(table, delta);
}

pub fn scan(
    table: &mut Array,
    width: Width,
    tiles: &Tiles,
    delta: i64,
    geometry: &Geometry,
    machine: &Machine,
) {
    let alphabet = machine.alphabet();
    let is_passed = |&kind: &Kind| alphabet.tile(kind).is_some_and(|tile| !tiles.has(tile));
    let passed: Vec<Kind> = (0..=Kind::MAX).filter(is_passed).collect();
    by_cell::paint(table, width, RAY_GOES_ON, &passed, geometry, machine);
    count_steps(table, delta);
}
