//! Draws a `map` by breadth-first levels, with the table itself as the labels.
//!
//! An item is 0 where no step has come, the greatest of its width where none may, and else one less
//! than that, less the steps.

use std::sync::Arc;

use super::super::{FRESH, Geometry, TIME};
use super::{Unbound, by_cell};
use crate::engine::lowered::kernel::{
    Kernel, List, Memory, TableId, Width, widened, with_item_type,
};
use crate::engine::lowered::lower::Setback;
use crate::lang::model::alphabet::Kind;
use crate::semantics::eval::{Machine, UNMAPPED};

/// What a source holds. A cell with this many steps or more is `never`.
pub fn source_item(width: Width) -> i64 {
    width.greatest() - 1
}

pub fn draw(
    map: usize,
    (id, width): (TableId, Width),
    kernel: &mut Kernel,
    geometry: &Geometry,
    machine: &mut Machine,
    memory: &mut Memory,
) -> Result<(), Unbound> {
    let rules = &machine.model().maps[map];
    let (board, alphabet) = (Arc::clone(machine.board()), machine.alphabet());
    let is_open = |kind: Kind| match (alphabet.tile(kind), &rules.through) {
        (None, _) => false,
        (Some(tile), Some(tiles)) => tiles.has(tile),
        (Some(tile), None) => !machine.model().solid.has(tile),
    };
    let closed: Vec<Kind> = (0..=Kind::MAX).filter(|&kind| !is_open(kind)).collect();
    let table = memory.table_mut(id);
    by_cell::paint(table, width, width.greatest(), &closed, geometry, machine);
    if rules.through.is_some_and(|tiles| tiles.edge) {
        for cell in board.size.iter().filter(|&cell| board.size.is_edge(cell)) {
            table.set(geometry.index(cell), 0);
        }
    }
    memory.clear(FRESH);
    let mut has_room = Ok(());
    board.find(&rules.sources, alphabet, |cell| {
        memory
            .table_mut(id)
            .set(geometry.index(cell), source_item(width));
        memory.push(FRESH, &[geometry.index(cell) as u64]);
        has_room = machine.meter().afford(2 * size_of_val(memory.list(FRESH)));
        has_room.is_ok()
    });
    has_room?;
    let mut level = List::default();
    for item in (1..source_item(width)).rev() {
        memory.swap(FRESH, &mut level);
        if level.words().is_empty() {
            return Ok(());
        }
        memory.set_param(TIME, item);
        for batch in level.words().chunks(kernel.batch_size()) {
            kernel.run(batch, memory, machine.meter())?;
            machine
                .meter_mut()
                .tick(batch.len() * kernel.program().size)?;
            machine
                .meter()
                .afford(size_of_val(level.words()) + size_of_val(memory.list(FRESH)))?;
        }
    }
    Err(Unbound::Setback(Setback::NarrowTables))
}

/// Gives the evaluator the map too, so that it need not draw its own.
pub fn share(
    map: usize,
    (id, width): (TableId, Width),
    geometry: &Geometry,
    machine: &mut Machine,
    memory: &Memory,
) -> Result<(), Unbound> {
    let frame = *machine.frame();
    let steps = |item: i64| match item {
        item if item == 0 || item == width.greatest() => UNMAPPED,
        item => (source_item(width) - item) as u32,
    };
    machine.draw_map(map, |_| {
        let mut all = Vec::with_capacity(frame.size.cells());
        with_item_type!(width, Item => for row in geometry.frame_rows(&frame) {
            all.extend(memory.table(id).items::<Item>()[row].iter().map(|&item| steps(widened(item))));
        });
        Ok(all)
    })?;
    Ok(())
}
