//! Fills in the parameters and tables for one case. A table is made again only if what it was made from has changed.

use smallvec::SmallVec;

use super::super::forms::Universes;
use super::super::outline::identity;
use super::super::{FIXED_PARAMS, FIXED_TABLES, FRESH, GOALS, Geometry, LISTS, Packing, REQUEST};
use super::{Content, Resources, Source, by_cell, maps, param_id, table_id};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::limits;
use crate::base::meter::is_exhaustion;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Failed, Kernel, Memory, ParamId, TableId, Width};
use crate::engine::lowered::lower::Setback;
use crate::lang::model::expr::{Expr, Op};
use crate::semantics::board::Version;
use crate::semantics::eval::{Arguments, Machine};

/// Why a case cannot be searched with these kernels after all.
pub enum Unbound {
    /// A value does not fit what the kernels take for granted, or a kernel failed.
    Unfit,
    Setback(Setback),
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

/// How the board differs from the one that the tables were last made for.
#[derive(Debug, PartialEq)]
pub enum BoardChange {
    /// In these cells at most.
    Cells(Vec<Cell>),
    Unknown,
}

/// What has changed since the tables were last made.
struct Changes {
    board: BoardChange,
    params: SmallVec<[ParamId; 8]>,
    tables: SmallVec<[TableId; 8]>,
}

impl Changes {
    fn affect_board(&self) -> bool {
        self.board != BoardChange::Cells(Vec::new())
    }

    fn affect(&self, prelude: &Kernel) -> bool {
        let program = prelude.program();
        self.affect_board()
            || program
                .params
                .iter()
                .any(|param| self.params.contains(param))
            || program
                .loads
                .iter()
                .any(|table| self.tables.contains(table))
    }
}

/// Gives a fault of the rules to the evaluator, which reports it only if it really meets it.
pub fn unless_exhausted(fault: impl Into<Fault>) -> Unbound {
    match fault.into() {
        fault if is_exhaustion(&fault) => Unbound::Fault(fault),
        _ => Unbound::Unfit,
    }
}

fn arguments_of(look_up: &Expr, machine: &mut Machine) -> Result<Arguments, Unbound> {
    let given = &look_up.args[..look_up.args.len() - 1];
    machine.arguments(given).map_err(unless_exhausted)
}

impl Content {
    fn source(&self, states: StateLayout, machine: &mut Machine) -> Result<Source, Unbound> {
        Ok(match self {
            Self::Membership(value) | Self::Items(value) => Source::Value(identity(value, machine)),
            Self::Bits { .. } | Self::Members(_) => Source::Universes(states.universes.version),
            Self::Finding(look_up) => {
                let Op::Search(search, _) = look_up.op else {
                    return Err(Unbound::Unfit);
                };
                Source::Search(
                    machine.searches().epoch(search),
                    arguments_of(look_up, machine)?,
                )
            }
            Self::Directory(asked) | Self::Pool(asked) => {
                Source::Search(machine.searches().epoch(asked.search), Arguments::new())
            }
            _ => Source::Nothing,
        })
    }
}

impl Resources {
    pub fn skip_tables(&self) -> usize {
        self.skip_tables
    }

    /// About how much memory `bind` takes.
    pub fn table_bytes(&self, machine: &Machine) -> usize {
        let loaded = self.tables.iter().filter(|entry| entry.is_loaded);
        let per_cell = loaded.map(|entry| match entry.content {
            Content::Members(_) | Content::Items(_) | Content::Directory(_) | Content::Pool(_) => 0,
            Content::Memo { items_per_cell, .. } => items_per_cell * entry.width.bytes(),
            _ => entry.width.bytes(),
        });
        let of_targets = self.targets.iter().map(|index| index.bytes());
        self.geometry.length(machine.frame()) * per_cell.sum::<usize>() + of_targets.sum::<usize>()
    }

    /// The memory is about to hold other tables.
    pub fn unbind(&mut self) {
        self.bound = None;
    }

    /// Whether the tables in memory are for this board.
    pub fn is_bound_to(&self, machine: &Machine) -> bool {
        (self.bound.as_ref()).is_some_and(|(board, _)| board.id == machine.board().id)
    }

    /// With `shares_maps`, the machine gets the maps too.
    pub fn bind(
        &mut self,
        machine: &mut Machine,
        states: StateLayout,
        memory: &mut Memory,
        shares_maps: bool,
    ) -> Result<BoardChange, Unbound> {
        // If this fails half way, nothing is known of the memory.
        let earlier = self
            .bound
            .take()
            .filter(|(_, frame)| frame == machine.frame());
        let is_afresh = earlier.is_none();
        if is_afresh {
            memory.provide(
                FIXED_PARAMS + self.parameters.len(),
                FIXED_TABLES + self.tables.len(),
                LISTS,
            );
            memory
                .table_mut(REQUEST)
                .zeros(Width::I64, 1 + 3 * limits::PARAMETERS);
        }
        let mut changes = Changes {
            board: board_change(earlier.as_ref().map(|(board, _)| board), machine),
            params: SmallVec::new(),
            tables: SmallVec::new(),
        };
        for (parameter, id) in self.parameters.iter().zip((0..).map(param_id)) {
            let value = parameter
                .value(&self.geometry, states, machine)
                .ok_or(Unbound::Unfit)?;
            if value != memory.param(id) {
                memory.set_param(id, value);
                changes.params.push(id);
            }
        }
        // A memo may depend on any other table.
        let is_memo = |content: &Content| matches!(content, Content::Memo { .. });
        for wants_memos in [false, true] {
            for place in 0..self.tables.len() {
                let entry = &mut self.tables[place];
                if !entry.is_loaded || is_memo(&entry.content) != wants_memos {
                    continue;
                }
                let source = entry.content.source(states, machine)?;
                let has_new_source = is_afresh || entry.source != source;
                entry.source = source;
                if is_afresh {
                    entry.written = None;
                }
                if has_new_source || !self.catch_up(place, &changes, machine, memory) {
                    self.remake(place, machine, states, memory, shares_maps)?;
                    changes.tables.push(table_id(place));
                }
            }
        }
        for index in &mut self.targets {
            if changes.affect(&index.kernel) {
                index.fill(&self.geometry, machine, memory)?;
            }
        }
        let mut board = earlier.map(|(board, _)| board).unwrap_or_default();
        if changes.affect_board() || board.id != machine.board().id {
            board.renew(machine.board());
        }
        self.bound = Some((board, *machine.frame()));
        Ok(changes.board)
    }

    /// Says whether a table whose source is the same is up to date, after patching it if that is possible.
    fn catch_up(
        &self,
        place: usize,
        changes: &Changes,
        machine: &Machine,
        memory: &mut Memory,
    ) -> bool {
        let content = &self.tables[place].content;
        match content {
            Content::Kinds | Content::Symbols | Content::Values | Content::IsPut => {
                let BoardChange::Cells(cells) = &changes.board else {
                    return false;
                };
                let table = memory.table_mut(table_id(place));
                for &cell in cells {
                    table.set(
                        self.geometry.index(cell),
                        by_cell::item(content, cell, machine),
                    );
                }
                true
            }
            Content::Membership(_)
            | Content::Items(_)
            | Content::Bits { .. }
            | Content::Members(_)
            | Content::Ranks(_)
            | Content::RankedCells(_)
            | Content::Finding(_)
            | Content::Directory(_)
            | Content::Pool(_) => true,
            Content::Map(_) | Content::Scan(_, _) | Content::FirstCodes(_) => {
                !changes.affect_board()
            }
            Content::Slide(_, _) | Content::Distances(_) | Content::Parts { .. } => {
                let mut preludes = self.preludes.iter();
                !preludes.any(|(known, prelude)| known == content && changes.affect(prelude))
            }
            Content::Memo { .. } => {
                !changes.affect_board() && changes.params.is_empty() && changes.tables.is_empty()
            }
        }
    }

    fn remake(
        &mut self,
        place: usize,
        machine: &mut Machine,
        states: StateLayout,
        memory: &mut Memory,
        shares_maps: bool,
    ) -> Result<(), Unbound> {
        let entry = &self.tables[place];
        let mut preludes = self.preludes.iter_mut();
        let prelude = preludes.find(|(content, _)| *content == entry.content);
        if let Content::Map(map) = entry.content {
            let table = (table_id(place), entry.width);
            let (_, kernel) = prelude.ok_or(Unbound::Unfit)?;
            maps::draw(map, table, kernel, &self.geometry, machine, memory)?;
            if shares_maps {
                maps::share(map, table, &self.geometry, machine, memory)?;
            }
            return Ok(());
        } else if let Content::Memo { items_per_cell, .. } = entry.content {
            let length = self.geometry.length(machine.frame()) * items_per_cell;
            memory.table_mut(table_id(place)).zeros(entry.width, length);
            machine.meter_mut().tick(length)?;
            let filled = prelude
                .map(|(_, kernel)| run_on_each_cell(kernel, &self.geometry, machine, memory));
            // If the term is at fault on some cell, the search fills in what it needs of the rest.
            return match filled {
                Some(Err(Unbound::Fault(fault))) => Err(fault.into()),
                _ => Ok(()),
            };
        }
        let has_run = prelude.map_or(Ok(()), |(_, kernel)| {
            run_on_each_cell(kernel, &self.geometry, machine, memory)
        });
        let mut table = std::mem::take(memory.table_mut(table_id(place)));
        let filled = match (has_run, &entry.content) {
            (Ok(()), _) => self.fill(place, &mut table, machine, states, memory),
            // A clause is at fault on some cell, which no move need reach. So every cell counts as wanted.
            (Err(Unbound::Unfit), Content::Distances(_)) => {
                table.reshape(entry.width, self.geometry.length(machine.frame()));
                table.write(0, std::iter::repeat(1));
                Ok(())
            }
            (failed, _) => failed,
        };
        let work = self.tables[place]
            .written
            .as_ref()
            .map_or(table.len(), Vec::len);
        *memory.table_mut(table_id(place)) = table;
        machine.meter_mut().tick(work)?;
        filled
    }
}

fn board_change(earlier: Option<&Version>, machine: &Machine) -> BoardChange {
    let board = machine.board();
    let mut cells = Vec::new();
    let is_known = earlier.is_some_and(|earlier| {
        earlier.id == board.id
            || board.differences(earlier, &mut cells)
                && cells.len() <= board.size.cells()
                && machine.shortcuts().take(Shortcuts::PATCHED_TABLES)
    });
    if is_known {
        BoardChange::Cells(cells)
    } else {
        BoardChange::Unknown
    }
}

fn run_on_each_cell(
    kernel: &mut Kernel,
    geometry: &Geometry,
    machine: &mut Machine,
    memory: &mut Memory,
) -> Result<(), Unbound> {
    memory.clear(FRESH);
    memory.clear(GOALS);
    let (frame, batch_size) = (*machine.frame(), kernel.batch_size());
    let rows = geometry.frame_rows(&frame);
    let mut parts = rows
        .flat_map(|row| {
            let firsts = row.clone().step_by(batch_size);
            firsts.map(move |first| first as u64..row.end.min(first + batch_size) as u64)
        })
        .peekable();
    let mut batch = Vec::new();
    loop {
        batch.clear();
        while let Some(part) =
            parts.next_if(|part| batch.len() + (part.end - part.start) as usize <= batch_size)
        {
            batch.extend(part);
        }
        if batch.is_empty() {
            return Ok(());
        }
        kernel.run(&batch, memory, machine.meter())?;
        machine
            .meter_mut()
            .tick(batch.len().saturating_mul(kernel.program().work as usize))?;
        machine
            .meter()
            .afford(2 * size_of_val(memory.list(FRESH)))?;
    }
}
