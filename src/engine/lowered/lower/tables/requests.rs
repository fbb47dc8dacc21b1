//! What a kernel may stop for. It leaves a request in the table `REQUEST`, and its batch fails.

use super::super::{FIXED_TABLES, GREATEST_NUMBER, REQUEST};
use super::bind::unless_exhausted;
use super::{Asked, Content, Resources, Unbound, findings, table_id};
use crate::Cell;
use crate::engine::lowered::kernel::{Kernel, Memory, TableId};
use crate::engine::lowered::lower::Setback;
use crate::semantics::eval::{Arguments, Found, Machine};

/// After a request, the rest of a batch runs so many records at a time, since each further request repeats them.
const RECORDS_AT_A_TIME: usize = 8;
/// A pool may take one part in this many of the memory limit. Past that, it is emptied.
const SHARE_OF_MEMORY: u64 = 4;

#[derive(Clone, Copy)]
pub enum Request {
    /// A set, a list or the changed cells are more than their slots.
    MoreSlots,
    /// A budget has passed the end of its range at which more is better, so that more of it may hurt.
    NoDominance,
    /// A cell changes that was not expected to.
    AnyChange,
    /// A set is to hold a cell at the offset whose bit follows. That is -1 if the cell is not near the piece.
    NearOffset,
    /// This directory lacks the arguments that follow.
    Search(TableId),
}

impl Request {
    /// The first word of the request. 0 is none, and those up to 4 are the ids of tables that are no directories.
    pub fn word(self) -> i64 {
        match self {
            Self::MoreSlots => 1,
            Self::NoDominance => 2,
            Self::AnyChange => 3,
            Self::NearOffset => 4,
            Self::Search(directory) => directory.0.into(),
        }
    }
}

impl Resources {
    /// Runs a kernel, and the named searches that it asks for.
    #[inline]
    pub fn run(
        &mut self,
        kernel: &mut Kernel,
        batch: &[u64],
        memory: &mut Memory,
        machine: &mut Machine,
    ) -> Result<(), Unbound> {
        match kernel.run(batch, memory, machine.meter()) {
            Ok(()) => Ok(()),
            Err(_) => self.run_again(kernel, batch, memory, machine),
        }
    }

    #[cold]
    fn run_again(
        &mut self,
        kernel: &mut Kernel,
        batch: &[u64],
        memory: &mut Memory,
        machine: &mut Machine,
    ) -> Result<(), Unbound> {
        self.serve(memory, machine)?;
        for records in batch.chunks(RECORDS_AT_A_TIME * kernel.program().inputs) {
            let mut has_emptied_pool = false;
            while kernel.run(records, memory, machine.meter()).is_err() {
                // These few records may need more than a pool holds.
                if self.serve(memory, machine)? && std::mem::replace(&mut has_emptied_pool, true) {
                    return Err(Unbound::Unfit);
                }
            }
        }
        Ok(())
    }

    /// Deals with the request of a batch that has failed. Says whether a pool had to be emptied.
    pub fn serve(&mut self, memory: &mut Memory, machine: &mut Machine) -> Result<bool, Unbound> {
        let request = memory.table_mut(REQUEST).items_mut::<i64>();
        let word = std::mem::take(&mut request[0]);
        let setbacks = [
            (Request::MoreSlots, Setback::FewSlots),
            (Request::NoDominance, Setback::BudgetHurts),
            (Request::AnyChange, Setback::UnexpectedChange),
            (
                Request::NearOffset,
                Setback::NewOffset(request[1].try_into().ok()),
            ),
        ];
        if let Some(&(_, setback)) = setbacks.iter().find(|(request, _)| request.word() == word) {
            return Err(Unbound::Setback(setback));
        }
        let place = (word as usize)
            .checked_sub(FIXED_TABLES)
            .ok_or(Unbound::Unfit)?;
        let Content::Directory(asked) = self.tables[place].content else {
            return Err(Unbound::Unfit);
        };
        let arguments = Arguments::from_slice(&request[1..][..asked.numbers]);
        self.add_entry(place, asked, &arguments, memory, machine)
    }

    fn add_entry(
        &mut self,
        place: usize,
        asked: Asked,
        arguments: &Arguments,
        memory: &mut Memory,
        machine: &mut Machine,
    ) -> Result<bool, Unbound> {
        let frame = *machine.frame();
        let length = self.geometry.length(&frame);
        let pool = self.loaded(&Content::Pool(asked));
        let held = memory.table(table_id(place)).bytes()
            + pool.map_or(0, |pool| memory.table(pool).bytes());
        let is_full = held as u64 > machine.meter().allowed() / SHARE_OF_MEMORY;
        if is_full {
            asked.clear(memory.table_mut(table_id(place)));
            self.tables[place].entries = 0;
        }
        let entries = self.tables[place].entries;
        let findings = machine.findings(asked.search, arguments, asked.finding);
        let findings = findings.map_err(unless_exhausted)?;
        let item = match (pool, findings.get(asked.finding, Cell::STAY)) {
            (Some(pool), _) => {
                let pool = memory.table_mut(pool);
                pool.reshape(pool.width(), entries * length);
                pool.grow((entries + 1) * length);
                findings::write(
                    pool,
                    entries * length,
                    (findings, asked.finding),
                    &self.geometry,
                    &frame,
                )?;
                (entries * length) as i64
            }
            (None, Some(Found::Number(None))) => 0,
            (None, Some(Found::Number(Some(number @ ..GREATEST_NUMBER)))) => number + 1,
            (None, _) => return Err(Unbound::Unfit),
        };
        let entry = [&[item + 1], &arguments[..]].concat();
        asked.insert(memory.table_mut(table_id(place)), entries, &entry);
        self.tables[place].entries += 1;
        machine.meter_mut().tick(length)?;
        Ok(is_full)
    }
}
