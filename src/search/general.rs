//! The engines that run any table: the dense one and the sparse one, which differ in where they keep their labels.

use super::labels::{Arrays, Sparse};
use super::layout::Layout;
use super::memory::{self, Buffer};
use super::outcome::{Outcome, Request};
use super::run::{self, Scratch};
use crate::error::Fault;
use crate::table::{Automaton, Budget, Ends, Table, cost_overflow};

/// What is kept from case to case.
#[derive(Default)]
pub struct General {
    arrays: Arrays,
    scratch: Scratch,
    kinds: Buffer,
    /// What `kinds` holds.
    painted: Option<(u64, Layout)>,
    /// Whether the last case had costs that needed 64 bits.
    needs_wide_costs: bool,
}

pub struct Task<'t> {
    pub ends: &'t Ends,
    pub request: Request,
    pub automaton: Option<&'t Automaton>,
    pub budget: Option<Budget>,
    /// Answer for each goal cell, and go on from none of them.
    pub goals_absorb: bool,
}

impl General {
    /// The states that an array must have room for, if it fits in memory with costs of `bytes` each.
    pub fn array_states(table: &Table, request: &Request, bytes: u64) -> Option<usize> {
        let states = table
            .mover
            .states
            .bound(table.mover.machine.frame.size.cells());
        let nodes = states.saturating_mul(Layout::new(table).len as u64);
        let needed = nodes.saturating_mul(bytes + if request.route { 4 } else { 0 });
        // With one state, hashing could only take more.
        (nodes <= u32::MAX.into() && (needed <= request.memory / 4 * 3 || states == 1))
            .then_some(states as usize)
    }

    /// `None` if the costs grew too great for an array that fits.
    pub fn dense(&mut self, table: &mut Table, task: &Task) -> Result<Option<Outcome>, Fault> {
        let layout = self.paint(table, task)?;
        let Self {
            arrays,
            scratch,
            kinds,
            needs_wide_costs,
            ..
        } = self;
        let kinds = kinds.items(layout.len);
        if let Some(states) =
            Self::array_states(table, &task.request, 4).filter(|_| !*needs_wide_costs)
        {
            let labels = arrays.labels::<u32>(layout.len, states, task.request.route)?;
            if let Some(outcome) = run::search(labels, kinds, scratch, table, task)? {
                return Ok(Some(outcome));
            }
        }
        let Some(states) = Self::array_states(table, &task.request, 8) else {
            *needs_wide_costs = false;
            return Ok(None);
        };
        *needs_wide_costs = true;
        let labels = arrays.labels::<u64>(layout.len, states, task.request.route)?;
        run::search(labels, kinds, scratch, table, task)?
            .ok_or_else(cost_overflow)
            .map(Some)
    }

    pub fn sparse(&mut self, table: &mut Table, task: &Task) -> Result<Outcome, Fault> {
        let layout = self.paint(table, task)?;
        run::search(
            Sparse::new(task.request.route),
            self.kinds.items(layout.len),
            &mut self.scratch,
            table,
            task,
        )?
        .ok_or_else(cost_overflow)
    }

    fn paint(&mut self, table: &Table, task: &Task) -> Result<Layout, Fault> {
        let (layout, machine) = (Layout::new(table), &table.mover.machine);
        memory::check(table, layout.len, task.request.memory.min(u32::MAX.into()))?;
        if self.painted.take() != Some((machine.board.id, layout)) {
            self.kinds.reserve::<u8>(layout.len)?;
            layout.paint(
                machine,
                |kind| kind,
                |kinds, cells| cells.copy_from_slice(kinds),
                self.kinds.items(layout.len),
            );
        }
        self.painted = Some((machine.board.id, layout));
        Ok(layout)
    }
}
