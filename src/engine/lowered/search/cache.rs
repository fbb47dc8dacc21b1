//! Keeps the kernels and tables of earlier cases.
//!
//! Kernels serve again while the `KernelKey` is the same, and each fact that lowering took from the case holds.
//! `Resources::bind` makes again only the tables that are out of date.

use std::collections::BTreeSet;

use crate::base::error::Obstacle;
use crate::base::meter::Account;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Memory;
use crate::engine::lowered::lower::{
    self, Assumptions, BoardChange, History, KernelKey, Lowered, SearchOptions, StateLayout,
    Unbound, Universes,
};
use crate::lang::analysis::Inputs;
use crate::semantics::eval::{Machine, SavedReads};
use crate::semantics::moves::Moves;

const MOST_KEPT: usize = 32;
/// Once kernels have expanded this many nodes, making new ones for each value of a constant takes little beside it.
const NODES_THAT_REPAY_LOWERING: u64 = 1 << 20;

struct CachedKernels {
    kernel_key: KernelKey,
    assumptions: Assumptions,
    lowered: Result<Lowered, Obstacle>,
}

/// All that kernels and tables depend on: the board, the options, and the values that the moves read.
struct Question {
    board: u64,
    options: SearchOptions,
    reads: SavedReads,
}

#[derive(Default)]
pub struct Cache {
    /// The one in use comes last.
    entries: Vec<CachedKernels>,
    /// What that one was selected for.
    question: Option<Question>,
    /// Whether its tables are up to date for that.
    is_bound: bool,
    history: History,
    /// Since kernels were last made.
    pub nodes_expanded: u64,
    universes: Universes,
}

fn slots_read(machine: &Machine) -> BTreeSet<usize> {
    let model = machine.model();
    let states = model.states.iter();
    let domains = states.clone().flat_map(|state| state.domain.exprs());
    let sets = states
        .filter(|state| state.ty.items().is_some())
        .flat_map(|state| &state.first);
    let exprs = model
        .search_exprs()
        .chain(domains)
        .chain(sets)
        .chain(model.board_exprs());
    Inputs::of(exprs).through(machine.searches().declared())
}

impl Cache {
    pub fn selected(&self) -> Option<&Lowered> {
        self.entries
            .last()
            .filter(|_| self.is_bound)?
            .lowered
            .as_ref()
            .ok()
    }

    pub fn select(
        &mut self,
        moves: &mut Moves,
        options: SearchOptions,
    ) -> Result<&mut Lowered, Obstacle> {
        let machine = moves.machine();
        let question = self.question.get_or_insert_with(|| Question {
            board: u64::MAX,
            options,
            reads: SavedReads::new(slots_read(machine)),
        });
        if (question.board, question.options) != (machine.board().id, options)
            || !question.reads.matches(machine.reads())
        {
            (question.board, question.options) = (machine.board().id, options);
            question.reads.save(machine.reads());
            self.is_bound = false;
            self.find_or_lower(moves, options);
        }
        let entry = self.entries.last_mut().expect("one has been selected");
        entry.lowered.as_mut().map_err(|obstacle| obstacle.clone())
    }

    fn find_or_lower(&mut self, moves: &mut Moves, options: SearchOptions) {
        let kernel_key = KernelKey::of(moves, options, &mut self.universes);
        // Which route is found may depend on the kernels, and must not depend on the cases before.
        let is_strict = options.route;
        let known = self.entries.iter_mut().rposition(|entry| {
            entry.kernel_key == kernel_key
                && entry.assumptions.hold_for(is_strict, moves.machine_mut())
        });
        let known = known.filter(|_| moves.shortcuts().take(Shortcuts::REUSED_KERNELS));
        if known.is_none_or(|place| place + 1 < self.entries.len()) {
            self.unbind();
        }
        if let Some(place) = known {
            return self.entries[place..].rotate_left(1);
        }
        if std::mem::take(&mut self.nodes_expanded) >= NODES_THAT_REPAY_LOWERING || is_strict {
            self.history = History::default();
        }
        if self.entries.len() == MOST_KEPT {
            self.entries.remove(0);
        }
        let (assumptions, lowered) = lower::lower(moves, &kernel_key, &mut self.history);
        self.entries.push(CachedKernels {
            kernel_key,
            assumptions,
            lowered,
        });
    }

    /// The memory no longer holds the tables.
    pub fn unbind(&mut self) {
        self.is_bound = false;
        if let Some(Ok(lowered)) = self.entries.last_mut().map(|entry| &mut entry.lowered) {
            lowered.resources.unbind();
        }
    }

    /// The kernels, with their tables filled in, and how the board differs from that of their last search.
    pub fn bound(
        &mut self,
        moves: &mut Moves,
        options: SearchOptions,
        memory: &mut Memory,
    ) -> Result<(&mut Lowered, &Universes, BoardChange), Unbound> {
        self.select(moves, options).map_err(|_| Unbound::Unfit)?;
        let Some(Ok(lowered)) = self.entries.last_mut().map(|entry| &mut entry.lowered) else {
            return Err(Unbound::Unfit);
        };
        let mut change = BoardChange::Cells(Vec::new());
        if !self.is_bound {
            let machine = moves.machine_mut();
            let bytes = lowered.resources.table_bytes(machine);
            // A search that hashes may need far less than tables of the whole board.
            let charged = machine.meter_mut().charge(Account::Search, bytes);
            charged.map_err(|_| Unbound::Unfit)?;
            let states = StateLayout {
                packing: &lowered.packing,
                universes: &self.universes,
            };
            change = lowered
                .resources
                .bind(machine, states, memory, options.route)?;
            self.is_bound = true;
        }
        Ok((lowered, &self.universes, change))
    }
}
