//! Keeps the kernels and tables of earlier cases.
//!
//! Kernels serve again while the `KernelKey` is the same, and so is each fact that lowering took from the case.
//! Their tables serve while the board is the same, and so is each value that a clause reads. If
//! `Board::differences` knows the changed cells, and each table is local to a cell, the tables are patched.

use std::collections::BTreeSet;

use crate::Cell;
use crate::base::error::Obstacle;
use crate::base::meter::Account;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Memory;
use crate::engine::lowered::lower::{
    self, Assumptions, KernelKey, Lowered, SearchOptions, StateLayout, Unbound, Universes,
};
use crate::lang::analysis::Inputs;
use crate::lang::model::Model;
use crate::semantics::board::Version;
use crate::semantics::eval::SavedReads;
use crate::semantics::moves::Moves;

use super::Interruption;
use super::labels::Touched;

const MOST_KEPT: usize = 32;

struct CachedKernels<'a> {
    kernel_key: KernelKey,
    assumptions: Assumptions<'a>,
    lowered: Result<Lowered<'a>, Obstacle>,
}

impl<'a> CachedKernels<'a> {
    fn fits(&self, kernel_key: &KernelKey, moves: &mut Moves<'a>) -> bool {
        self.kernel_key == *kernel_key && self.assumptions.hold_for(moves)
    }
}

/// All that kernels and tables depend on: the board, the options, and the values that the moves read.
struct BindingKey {
    board: Version,
    options: SearchOptions,
    reads: SavedReads,
}

pub struct Cache<'a> {
    /// The one in use comes last.
    entries: Vec<CachedKernels<'a>>,
    binding_key: BindingKey,
    is_selected: bool,
    is_bound: bool,
    /// The cells on which the bound tables are out of date.
    changed: Vec<Cell>,
    /// Counts the times that the tables were made.
    binding: u64,
    universes: Universes,
}

fn slots_read(model: &Model) -> BTreeSet<usize> {
    let states = model.states.iter();
    let domains = states.clone().flat_map(|state| state.domain.exprs());
    let sets = states
        .filter(|state| state.ty.items().is_some())
        .flat_map(|state| &state.first);
    let maps = model
        .maps
        .iter()
        .flat_map(|map| &map.offsets)
        .map(|offsets| offsets.expr());
    let margin = model.margin.iter().map(|(width, _)| width);
    let exprs = model
        .movement_exprs()
        .chain(model.query.goal.when())
        .chain(domains)
        .chain(sets)
        .chain(maps)
        .chain(margin);
    let inputs = Inputs::of(exprs);
    // A named search's model does not list the others, so any of them counts as reading everything.
    if inputs.searches.is_empty() {
        inputs.slots
    } else {
        (0..model.reads.len()).collect()
    }
}

impl<'a> Cache<'a> {
    pub fn new(model: &Model) -> Self {
        Self {
            entries: Vec::new(),
            binding_key: BindingKey {
                board: Version::default(),
                options: SearchOptions::default(),
                reads: SavedReads::new(slots_read(model)),
            },
            is_selected: false,
            is_bound: false,
            changed: Vec::new(),
            binding: 0,
            universes: Universes::default(),
        }
    }

    /// Whether the options and the values read are those of the last search. The board may differ.
    fn is_same_question(&self, moves: &Moves, options: SearchOptions) -> bool {
        self.is_selected
            && self.binding_key.options == options
            && self.binding_key.reads.matches(moves.machine().reads())
    }

    pub fn selected(&self) -> Option<&Lowered<'a>> {
        self.entries
            .last()
            .filter(|_| self.is_bound)?
            .lowered
            .as_ref()
            .ok()
    }

    pub fn select(
        &mut self,
        moves: &mut Moves<'a>,
        options: SearchOptions,
    ) -> Result<&mut Lowered<'a>, Obstacle> {
        let is_same_question = self.is_same_question(moves, options);
        if !is_same_question || self.binding_key.board.id != moves.board().id {
            let kernel_key = KernelKey::of(moves, options, &mut self.universes);
            if !(is_same_question && self.note_changed_cells(&kernel_key, moves)) {
                self.find_or_lower(kernel_key, moves, options);
            }
            self.binding_key.board.renew(moves.board());
        }
        let entry = self.entries.last_mut().expect("one has been selected");
        entry.lowered.as_mut().map_err(|obstacle| obstacle.clone())
    }

    /// Says whether the kernels in use still serve, and their tables need only a patch.
    fn note_changed_cells(&mut self, kernel_key: &KernelKey, moves: &mut Moves<'a>) -> bool {
        self.selected()
            .is_some_and(|lowered| lowered.resources.can_patch())
            && moves
                .board()
                .differences(&self.binding_key.board, &mut self.changed)
            && self.changed.len() <= moves.board().size.cells()
            && self
                .entries
                .last()
                .is_some_and(|entry| entry.fits(kernel_key, moves))
            && moves.shortcuts().take(Shortcuts::PATCHED_TABLES)
    }

    fn find_or_lower(
        &mut self,
        kernel_key: KernelKey,
        moves: &mut Moves<'a>,
        options: SearchOptions,
    ) {
        self.changed.clear();
        let fits = |entry: &CachedKernels<'a>| entry.fits(&kernel_key, moves);
        let known = self.entries.iter().rposition(fits);
        match known.filter(|_| moves.shortcuts().take(Shortcuts::REUSED_KERNELS)) {
            Some(place) => self.entries[place..].rotate_left(1),
            None => {
                if self.entries.len() == MOST_KEPT {
                    self.entries.remove(0);
                }
                let (assumptions, lowered) = lower::lower(moves, &kernel_key);
                self.entries.push(CachedKernels {
                    kernel_key,
                    assumptions,
                    lowered,
                });
            }
        }
        self.is_selected = true;
        self.is_bound = false;
        self.binding_key.options = options;
        self.binding_key.reads.save(moves.machine().reads());
    }

    pub fn unbind(&mut self) {
        self.is_bound = false;
    }

    /// The kernels, with their tables filled in. The number changes whenever the tables are made afresh.
    pub fn bound(
        &mut self,
        moves: &mut Moves<'a>,
        options: SearchOptions,
        memory: &mut Memory,
        touched: &mut Touched,
    ) -> Result<(&mut Lowered<'a>, &Universes, u64), Interruption> {
        self.select(moves, options)
            .map_err(|_| Interruption::Unfit)?;
        let Some(CachedKernels {
            kernel_key: _,
            assumptions: _,
            lowered: Ok(lowered),
        }) = self.entries.last_mut()
        else {
            return Err(Interruption::Unfit);
        };
        let states = StateLayout {
            packing: &lowered.packing,
            universes: &self.universes,
        };
        if self.is_bound && !self.changed.is_empty() {
            self.is_bound = lowered
                .resources
                .patch(&self.changed, moves, states, memory)
                .is_ok();
            touched.note_changed_cells(&self.changed);
        }
        self.changed.clear();
        if !self.is_bound {
            let bytes = lowered.resources.table_bytes(moves);
            // A search that hashes may need far less than tables of the whole board.
            moves
                .meter_mut()
                .charge(Account::Search, bytes)
                .map_err(|_| Interruption::Unfit)?;
            lowered
                .resources
                .bind(moves, states, memory, options.route)
                .map_err(|unbound| match unbound {
                    Unbound::Unfit => Interruption::Unfit,
                    Unbound::MapIsTooLong => Interruption::Retry(SearchOptions {
                        has_long_maps: true,
                        ..options
                    }),
                    Unbound::Fault(fault) => Interruption::Fault(fault),
                })?;
            self.is_bound = true;
            self.binding += 1;
        }
        Ok((lowered, &self.universes, self.binding))
    }
}
