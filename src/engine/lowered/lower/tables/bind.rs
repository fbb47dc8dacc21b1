//! Fills in the parameters and tables for one case.

use super::super::GREATEST_NUMBER;
use super::super::constant::Constant;
use super::super::forms::Universes;
use super::super::{FIXED_PARAMS, FIXED_TABLES, FRESH, GOALS, Geometry, LISTS, Packing};
use super::{Content, Parameter, Resources, by_cell, maps, param_id, rays, table_id};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::is_exhaustion;
use crate::engine::lowered::kernel::{Array, Failed, Kernel, Memory, Width};
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Op};
use crate::semantics::eval::heap::NEVER;
use crate::semantics::moves::Moves;

/// Why a case cannot be searched with these kernels after all.
pub enum Unbound {
    /// A value does not fit what the kernels take for granted, or a kernel failed.
    Unfit,
    MapIsTooLong,
    Fault(Fault),
}

impl From<Fault> for Unbound {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Failed> for Unbound {
    fn from(_: Failed) -> Self {
        Self::Unfit
    }
}

/// How the states are packed, which the tables and parameters about sets depend on.
#[derive(Clone, Copy)]
pub struct StateLayout<'s> {
    pub packing: &'s Packing,
    pub universes: &'s Universes,
}

impl<'a> Resources<'a> {
    pub fn skip_tables(&self) -> usize {
        self.skip_tables
    }

    /// About how much memory `bind` takes.
    pub fn table_bytes(&self, moves: &Moves) -> usize {
        let loaded = self.tables.iter().filter(|entry| entry.is_loaded);
        let by_cell = loaded
            .filter(|entry| !matches!(entry.content, Content::Members(_) | Content::Items(_)));
        self.geometry.length(moves.frame())
            * by_cell.map(|entry| entry.width.bytes()).sum::<usize>()
    }

    /// With `shares_maps`, `Moves` gets the maps too.
    pub fn bind(
        &mut self,
        moves: &mut Moves<'a>,
        states: StateLayout,
        memory: &mut Memory,
        shares_maps: bool,
    ) -> Result<(), Unbound> {
        memory.provide(
            FIXED_PARAMS + self.parameters.len(),
            FIXED_TABLES + self.tables.len(),
            LISTS,
        );
        self.set_parameters(moves, states, memory)?;
        for place in 0..self.tables.len() {
            let entry = &self.tables[place];
            if let (true, &Content::Map(map)) = (entry.is_loaded, &entry.content) {
                let table = (table_id(place), entry.width);
                let prelude = self
                    .preludes
                    .iter_mut()
                    .find(|(content, _)| *content == entry.content);
                let (_, kernel) = prelude.ok_or(Unbound::Unfit)?;
                maps::draw(map, table, kernel, &self.geometry, moves, memory)?;
                if shares_maps {
                    maps::share(map, table, &self.geometry, moves, memory)?;
                }
            } else if entry.is_loaded {
                let mut table = std::mem::take(memory.table_mut(table_id(place)));
                let filled = self.fill(place, &mut table, moves, states, memory);
                moves.meter_mut().tick(table.len())?;
                *memory.table_mut(table_id(place)) = table;
                filled?;
            }
        }
        Ok(())
    }

    pub(super) fn set_parameters(
        &self,
        moves: &mut Moves,
        states: StateLayout,
        memory: &mut Memory,
    ) -> Result<(), Unbound> {
        for (place, parameter) in self.parameters.iter().enumerate() {
            let value = self
                .value_of(parameter, moves, states)
                .ok_or(Unbound::Unfit)?;
            memory.set_param(param_id(place), value);
        }
        Ok(())
    }

    fn value_of(
        &self,
        parameter: &Parameter,
        moves: &mut Moves,
        states: StateLayout,
    ) -> Option<i64> {
        Some(match parameter {
            Parameter::BoardLength(axis) => {
                let size = moves.board().size;
                [size.depth, size.height, size.width][*axis] as i64
            }
            Parameter::Number(expr) => moves.constant(expr.0).ok()?,
            Parameter::Cell(expr) => {
                let cell = moves.constant(expr.0).ok()?;
                self.geometry.index(moves.machine().heap().cell(cell)) as i64
            }
            Parameter::Length(expr) => {
                let list = moves.constant(expr.0).ok()?;
                moves.machine().heap().size(list) as i64
            }
            Parameter::SetField { set, state, field } => {
                let set = Constant::of(set.0, moves)?;
                states
                    .packing
                    .codes(*state, &set, &self.geometry, states.universes, moves)?[*field]
                    as i64
            }
        })
    }

    fn fill(
        &mut self,
        place: usize,
        table: &mut Array,
        moves: &mut Moves,
        states: StateLayout,
        memory: &mut Memory,
    ) -> Result<(), Unbound> {
        let geometry = self.geometry;
        let entry = &self.tables[place];
        let width = entry.width;
        let length = geometry.length(moves.frame());
        let prelude = self
            .preludes
            .iter_mut()
            .find(|(content, _)| *content == entry.content);
        let prelude = prelude.map(|(_, kernel)| run_on_each_cell(kernel, &geometry, moves, memory));
        match &entry.content {
            Content::Kinds => by_cell::kinds(table, &geometry, moves),
            Content::Symbols | Content::Values | Content::IsPut => {
                by_cell::details(table, width, &entry.content, &geometry, moves)
            }
            Content::Map(_) => unreachable!("a map is drawn in place"),
            Content::Membership(set) => {
                table.zeros(width, length);
                let set = Constant::of(set.0, moves).ok_or(Unbound::Unfit)?;
                for cell in set.cells().filter(|&cell| moves.frame().contains(cell)) {
                    table.set(geometry.index(cell), 1);
                }
            }
            Content::Bits { state, none } => {
                table.reshape(width, length);
                table.write(0, std::iter::repeat(i64::from(*none)));
                for (&cell, bit) in states.universes.0[*state].iter().zip(0..) {
                    table.set(geometry.index(cell), bit);
                }
            }
            Content::Members(state) => {
                let cells = states.universes.0[*state]
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(Cell::STAY));
                table.reshape(width, 64 * states.packing.fields[*state].len() + 1);
                table.write(0, cells.map(|cell| geometry.index(cell) as i64));
            }
            Content::Items(list) => {
                let words = Constant::of(list.0, moves).ok_or(Unbound::Unfit)?.flatten();
                table.reshape(width, words.len());
                table.write(0, words.into_iter());
            }
            Content::Scan(tiles, delta) => {
                rays::scan(table, width, tiles, *delta, &geometry, moves)
            }
            Content::Slide(_, delta) => {
                prelude.transpose()?;
                rays::slide(table, width, length, *delta, memory.list(FRESH));
            }
            &Content::Parts { group: _, count } => {
                prelude.transpose()?;
                table.zeros(width, length * count);
                for record in memory.list(FRESH).chunks_exact(1 + count) {
                    table.write(
                        record[0] as usize * count,
                        record[1..].iter().map(|&part| part as i64),
                    );
                }
            }
            Content::Finding(look_up) => findings(table, look_up.0, &geometry, moves)?,
            Content::Live(_) => match prelude {
                Some(Ok(())) => live_cells(table, length, memory.list(GOALS), memory.list(FRESH)),
                Some(Err(Unbound::Fault(fault))) => return Err(fault.into()),
                // A clause is at fault on some cell, which no move need reach.
                Some(Err(Unbound::Unfit | Unbound::MapIsTooLong)) | None => {
                    table.reshape(width, length);
                    table.items_mut::<u8>().fill(1);
                }
            },
        }
        Ok(())
    }
}

fn run_on_each_cell(
    kernel: &mut Kernel,
    geometry: &Geometry,
    moves: &mut Moves,
    memory: &mut Memory,
) -> Result<(), Unbound> {
    memory.clear(FRESH);
    memory.clear(GOALS);
    let mut cells = geometry
        .frame_rows(moves.frame())
        .flatten()
        .map(|index| index as u64);
    let mut batch = Vec::new();
    loop {
        batch.clear();
        batch.extend(cells.by_ref().take(kernel.batch_size()));
        if batch.is_empty() {
            return Ok(());
        }
        kernel.run(&batch, memory, moves.meter())?;
        moves
            .meter_mut()
            .tick(batch.len().saturating_mul(kernel.program().work as usize))?;
        moves.meter().afford(2 * size_of_val(memory.list(FRESH)))?;
    }
}

/// Searches back from the wanted cells, over pairs of a cell and one that it leads to.
fn live_cells(table: &mut Array, length: usize, wanted: &[u64], changes: &[u64]) {
    table.zeros(Width::U8, length);
    let is_live = table.items_mut::<u8>();
    let mut changes: Vec<(u64, u64)> = changes
        .chunks_exact(2)
        .map(|pair| (pair[1], pair[0]))
        .collect();
    changes.sort_unstable();
    let mut pending = wanted.to_vec();
    while let Some(cell) = pending.pop() {
        if std::mem::replace(&mut is_live[cell as usize], 1) == 0 {
            let later = &changes[changes.partition_point(|&(to, _)| to < cell)..];
            pending.extend(
                later
                    .iter()
                    .take_while(|&&(to, _)| to == cell)
                    .map(|&(_, from)| from),
            );
        }
    }
}

fn findings(
    table: &mut Array,
    look_up: &Expr,
    geometry: &Geometry,
    moves: &mut Moves,
) -> Result<(), Unbound> {
    let mut args = look_up.args.clone();
    args.pop();
    args.push(Expr::leaf(Op::Here, Type::Cell, look_up.span));
    let at_here = Expr::new(look_up.op.clone(), args, look_up.ty.clone(), look_up.span);
    table.reshape(Width::I64, geometry.length(moves.frame()));
    table.items_mut::<i64>().fill(-1);
    for cell in moves.frame().cells() {
        moves.machine_mut().stand(cell);
        match moves.constant(&at_here) {
            Ok(NEVER) => {}
            Ok(found) if found <= GREATEST_NUMBER => table.set(geometry.index(cell), found),
            Err(fault) if is_exhaustion(&fault) => return Err(fault.into()),
            Ok(_) | Err(_) => return Err(Unbound::Unfit),
        }
    }
    Ok(())
}
