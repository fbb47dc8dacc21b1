//! Makes the items of one table, from the case or from what its prelude has listed.

use super::super::constant::Flat;
use super::super::forms::Form;
use super::super::{FRESH, GOALS};
use super::{
    Content, Resources, Source, StateLayout, Unbound, by_cell, distances, findings, rays,
    unless_exhausted,
};
use crate::Cell;
use crate::engine::lowered::kernel::{Array, Memory};
use crate::lang::model::expr::Op;
use crate::semantics::eval::Machine;

impl Resources {
    pub(super) fn fill(
        &mut self,
        place: usize,
        table: &mut Array,
        machine: &mut Machine,
        states: StateLayout,
        memory: &Memory,
    ) -> Result<(), Unbound> {
        let (geometry, frame) = (self.geometry, *machine.frame());
        let entry = &mut self.tables[place];
        let width = entry.width;
        let length = geometry.length(&frame);
        let mut clear = |table: &mut Array| match entry.written.take() {
            Some(written) => written
                .iter()
                .for_each(|&index| table.set(index as usize, 0)),
            None => table.zeros(width, length),
        };
        match &entry.content {
            Content::Kinds => by_cell::kinds(table, &geometry, machine),
            Content::Symbols | Content::Values | Content::IsPut => {
                by_cell::details(table, width, &entry.content, &geometry, machine)
            }
            Content::Map(_) | Content::Memo { .. } => unreachable!("it is filled in place"),
            Content::Membership(set) => {
                clear(table);
                let (collection, _) = set.ty.items().ok_or(Unbound::Unfit)?;
                let members = machine.members(set, collection).map_err(unless_exhausted)?;
                let cells = members.iter().map(|&member| machine.heap().cell(member));
                let inside = cells.filter(|&cell| frame.contains(cell));
                let written = inside.map(|cell| geometry.index(cell) as u32);
                for &index in entry.written.insert(written.collect()).iter() {
                    table.set(index as usize, 1);
                }
            }
            Content::Bits { state, none } => {
                table.reshape(width, length);
                table.write(0, std::iter::repeat(i64::from(*none)));
                for (&cell, bit) in states.universes.cells[*state].iter().zip(0..) {
                    table.set(geometry.index(cell), bit);
                }
            }
            Content::Members(state) => {
                let cells = states.universes.cells[*state]
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(Cell::STAY));
                table.reshape(width, 64 * states.packing.fields[*state].len() + 1);
                table.write(0, cells.map(|cell| geometry.index(cell) as i64));
            }
            Content::FirstCodes(state) => {
                let Form::Board(board) = &states.packing.forms[*state] else {
                    unreachable!("the state holds the changed cells")
                };
                table.zeros(width, length);
                for cell in frame.cells() {
                    table.set(geometry.index(cell), board.first_code(cell, machine) as i64);
                }
            }
            Content::Ranks(bits) => {
                table.zeros(width, 1 << geometry.cell_bits);
                table.set((1 << geometry.cell_bits) - 1, (1 << bits) - 1);
                for (index, rank) in geometry.frame_rows(&frame).flatten().zip(0..) {
                    table.set(index, rank);
                }
            }
            Content::RankedCells(bits) => {
                let cells = geometry.frame_rows(&frame).flatten();
                let no_cell = std::iter::repeat(geometry.last_index());
                table.reshape(width, 1 << bits);
                table.write(0, cells.map(|index| index as i64).chain(no_cell));
            }
            Content::Items(list) => {
                let value = machine.constant(list).map_err(unless_exhausted)?;
                let words = Flat::new(value, &list.ty, machine).words;
                table.reshape(width, words.len());
                table.write(0, words.into_iter());
            }
            Content::Scan(tiles, delta) => {
                rays::scan(table, width, tiles, *delta, &geometry, machine)
            }
            Content::Slide(_, delta) => {
                rays::slide(table, width, length, *delta, memory.list(FRESH))
            }
            &Content::Parts { group: _, count } => {
                table.zeros(width, length * count);
                for record in memory.list(FRESH).chunks_exact(1 + count) {
                    table.write(
                        record[0] as usize * count,
                        record[1..].iter().map(|&part| part as i64),
                    );
                }
            }
            Content::Distances(_) => {
                distances::fill(table, length, memory.list(GOALS), memory.list(FRESH))
            }
            Content::Finding(look_up) => {
                let (&Op::Search(search, finding), Source::Search(_, arguments)) =
                    (&look_up.op, &entry.source)
                else {
                    return Err(Unbound::Unfit);
                };
                clear(table);
                let found = machine
                    .findings(search, arguments, finding)
                    .map_err(unless_exhausted)?;
                entry.written = findings::write(table, 0, (found, finding), &geometry, &frame)?;
            }
            Content::Directory(asked) => {
                asked.clear(table);
                entry.entries = 0;
            }
            // A kernel that has no use for the result still loads it.
            Content::Pool(_) => table.zeros(width, length),
        }
        Ok(())
    }
}
