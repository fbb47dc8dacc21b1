//! Each `map`: the steps from the nearest of some tiles to every cell.

use std::collections::VecDeque;

use super::variant::offsets;
use crate::Cell;
use crate::error::Fault;
use crate::eval::Machine;
use crate::model::Map;

pub fn steps(map: &Map, machine: &mut Machine) -> Result<Vec<u32>, Fault> {
    let offsets = offsets(&map.offsets, machine)?;
    let (frame, size) = (machine.frame, machine.board.size);
    let is_open = |cell: Cell| {
        let Some(tile) = machine.alphabet.tile(machine.kind_as_read(cell)) else {
            return false;
        };
        match &map.through {
            Some(tiles) => tiles.has(tile) || tiles.edge && size.is_edge(cell),
            None => !machine.model.solid.has(tile),
        }
    };
    let mut steps = vec![u32::MAX; frame.size.cells()];
    let mut queue = VecDeque::from(machine.board.all(&map.sources, machine.alphabet));
    queue
        .iter()
        .for_each(|&source| steps[frame.rank(source)] = 0);
    let mut work = 0;
    while let Some(cell) = queue.pop_front() {
        work += offsets.len();
        if work > 1 << 20 {
            work = 0;
            machine.clock.check()?;
        }
        let next_steps = steps[frame.rank(cell)] + 1;
        for next in offsets
            .keys()
            .filter_map(|&offset| cell.plus(offset))
            .map(|next| machine.wrap(next))
        {
            if frame.contains(next) && steps[frame.rank(next)] == u32::MAX && is_open(next) {
                steps[frame.rank(next)] = next_steps;
                queue.push_back(next);
            }
        }
    }
    Ok(steps)
}
