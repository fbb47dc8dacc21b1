//! Each `map`: the steps from the nearest of some tiles to every cell.

use std::collections::VecDeque;

use super::Moves;
use super::variant::offsets;
use crate::Cell;
use crate::error::Fault;
use crate::eval::{Machine, UNMAPPED};
use crate::meter::Account;
use crate::model::Map;
use crate::model::expr::Uses;
use crate::shortcut::Shortcut;

impl Moves<'_> {
    pub(super) fn draw_maps(&mut self) -> Result<(), Fault> {
        let model = self.model();
        let board = self.board().id;
        if model.maps.is_empty()
            || self.mapped_board == Some(board) && self.shortcuts.take(Shortcut::ReusedMaps)
        {
            return Ok(());
        }
        self.mapped_board = None;
        self.machine.set_maps(Vec::new());
        let bytes = model.maps.len() * self.frame().size.cells() * size_of::<u32>();
        self.meter_mut().charge(Account::Maps, bytes)?;
        let maps = model.maps.iter().map(|map| steps(map, &mut self.machine));
        let maps = maps.collect::<Result<_, _>>()?;
        self.machine.set_maps(maps);

        let offsets = model
            .maps
            .iter()
            .flat_map(|map| &map.offsets)
            .map(|offsets| offsets.expr());
        let margin = model.margin.iter().map(|(width, _)| width);
        if !Uses::of(offsets.chain(margin)).any(Uses::READS) {
            self.mapped_board = Some(board);
        }
        Ok(())
    }
}

/// A breadth-first search from all the sources at once.
fn steps(map: &Map, machine: &mut Machine) -> Result<Vec<u32>, Fault> {
    let offsets = offsets(&map.offsets, machine)?;
    let frame = *machine.frame();
    let mut steps = vec![UNMAPPED; frame.size.cells()];
    let mut sources = 0;
    machine
        .board()
        .find(&map.sources, machine.alphabet(), |cell| {
            steps[frame.rank(cell)] = 0;
            sources += 1;
            true
        });
    machine.meter().afford(sources * size_of::<Cell>())?;
    let mut queue = VecDeque::from(machine.board().all(&map.sources, machine.alphabet()));
    while let Some(cell) = queue.pop_front() {
        machine.meter_mut().tick(offsets.len())?;
        machine
            .meter()
            .afford((queue.len() + offsets.len()) * size_of::<Cell>())?;
        let next_steps = steps[frame.rank(cell)] + 1;
        for next in offsets.keys().filter_map(|&offset| cell.plus(offset)) {
            let next = machine.wrap(next);
            if frame.contains(next)
                && steps[frame.rank(next)] == UNMAPPED
                && is_open(map, next, machine)
            {
                steps[frame.rank(next)] = next_steps;
                queue.push_back(next);
            }
        }
    }
    Ok(steps)
}

fn is_open(map: &Map, cell: Cell, machine: &Machine) -> bool {
    let Some(tile) = machine.alphabet().tile(machine.kind_as_read(cell)) else {
        return false;
    };
    match &map.through {
        Some(tiles) => tiles.has(tile) || tiles.edge && machine.board().size.is_edge(cell),
        None => !machine.model().solid.has(tile),
    }
}
