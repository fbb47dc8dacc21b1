//! Turns typed rules and a case's values into the move table.
//!
//! A row is worked out once its state has been met often enough to pay for it, and is kept for as long
//! as the values that it depends on stay the same.

mod automaton;
mod dominance;
mod ends;
mod hub;
mod idle;
mod legs;
mod maps;
mod mover;
mod repeat;
pub mod row;
mod state;
mod tabulate;
mod variant;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::Case;
use crate::board::Wanted;
use crate::error::Fault;
use crate::eval::{Clock, Datum, Machine};
use crate::model::Model;
use crate::model::alphabet::{Alphabet, FIRST_WIDE, OUTSIDE};
use crate::model::expr::{Expr, Op, Uses};
pub use automaton::Automaton;
pub use dominance::Budget;
pub use ends::{Ends, Start};
pub use idle::review;
pub use legs::{Legs, least_cost};
pub use mover::{Exhaustive, Landing, Mover, Shortcuts, add_costs, cost_overflow};
use row::{Action, Entry, Row};
pub use state::StateId;
use state::States;
use tabulate::{Tabulator, Terms};
pub use variant::VariantId;

const MOST_ROW_BYTES: usize = 64 << 20;
/// Values left over from earlier cases are dropped, with the table, once they take this much.
const MOST_STALE_BYTES: usize = 1 << 20;
/// The most assumptions tried in telling apart every pair of kinds.
const MOST_PAIRS: u64 = 1 << 21;
const MANY_KINDS: usize = 32;
const MOST_QUICK_VISITS: u64 = 64;
/// Leaps that reach further are left to the mover.
const MOST_PAD: u64 = 15;

/// The whole table, or why it cannot be worked out ahead.
type Closed = Result<Arc<Automaton>, String>;

/// What a table was built from.
#[derive(PartialEq)]
struct Key {
    board: Option<u64>,
    numeric: bool,
    wide: bool,
    levels: bool,
}

pub struct Table<'a> {
    pub mover: Mover<'a>,
    pub rows: Rows,
    pub terms: Terms,
    key: Option<Key>,
    /// The slots of the values read that the moves depend on, with their values.
    inputs: Vec<(usize, Datum)>,
    needs_board: bool,
    /// Whether rows are made only for the kinds that the board has.
    takes_census: bool,
    wanted: [Wanted; 2],
    mapped_board: Option<u64>,
    closed: Option<(SmallVec<[StateId; 4]>, Closed)>,
    heap_when_built: usize,
    /// How many visits to a state cost about as much as working out its row.
    patience: usize,
}

#[derive(Default)]
pub struct Rows {
    /// Leaves everything to the mover.
    pub general: Arc<Row>,
    /// By row: how often it has been asked for, and the row once it is made.
    slots: Vec<(usize, Option<Arc<Row>>)>,
    shared: FxHashSet<Arc<[Entry]>>,
    action_bytes: usize,
}

impl Rows {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<&Arc<Row>> {
        self.slots[slot].1.as_ref()
    }

    fn bytes(&self) -> usize {
        // The search keeps a copy of each row, laid out for the board.
        2 * (self.action_bytes + 256 * size_of::<Entry>() * self.shared.len())
    }
}

impl<'a> Table<'a> {
    pub fn new(model: &'a Model, clock: Clock) -> Self {
        let exprs = || {
            model
                .movement_exprs()
                .chain(model.states.iter().flat_map(|state| state.domain.exprs()))
        };
        let slot = |node: &Expr| {
            if let Op::Read(slot) = node.op {
                Some(slot)
            } else {
                None
            }
        };
        let takes_census = model.input.cases.is_none()
            && model.characters.narrow.or(model.numbers.narrow).len() > MANY_KINDS;
        let slots: indexmap::IndexSet<usize> =
            exprs().flat_map(Expr::nodes).filter_map(slot).collect();
        Self {
            mover: Mover::new(Machine::new(model, clock)),
            rows: Rows::default(),
            terms: Terms::default(),
            key: None,
            inputs: slots
                .into_iter()
                .map(|slot| (slot, Datum::Number(0)))
                .collect(),
            needs_board: Uses::of(exprs()).any(Uses::BOARD) || takes_census,
            takes_census,
            wanted: Default::default(),
            mapped_board: None,
            closed: None,
            heap_when_built: 0,
            patience: 0,
        }
    }

    /// Whether another case may need another table.
    pub fn depends_on_input(&self) -> bool {
        self.needs_board || !self.inputs.is_empty()
    }

    /// Whether working the whole table out takes more than a moment.
    pub fn is_laborious(&self) -> bool {
        self.patience as u64 * self.mover.states.small_combinations > MOST_QUICK_VISITS
    }

    /// Begins a case, with the table of the last one if that still holds.
    pub fn load(&mut self, case: &Case<'a>) -> Result<Ends, Fault> {
        self.mover.hubs.clear();
        let machine = &mut self.mover.machine;
        machine.load(&case.board, &case.reads)?;
        let key = Key {
            board: self.needs_board.then_some(case.board.id),
            numeric: case.board.numeric,
            wide: case.board.has_wide_kinds
                || (FIRST_WIDE..OUTSIDE).contains(&machine.frame.margin_kind),
            levels: case.board.size.depth > 1,
        };
        let still_holds = self.key.as_ref() == Some(&key)
            && self
                .inputs
                .iter()
                .all(|(slot, datum)| datum.same(&case.reads[*slot]))
            && machine.heap.bytes() <= 2 * self.heap_when_built + MOST_STALE_BYTES
            && self.mover.states.all_small();
        if !still_holds {
            self.inputs
                .iter_mut()
                .for_each(|(slot, datum)| datum.clone_from(&case.reads[*slot]));
            self.build(key)?;
        }
        self.draw_maps()?;
        let ends = self.mover.ends(case, &self.wanted)?;
        if !still_holds {
            self.heap_when_built = self.mover.machine.heap.bytes();
        }
        Ok(ends)
    }

    fn build(&mut self, key: Key) -> Result<(), Fault> {
        (self.key, self.closed) = (None, None);
        let is_reused = !self.depends_on_input();
        let mover = &mut self.mover;
        let model = mover.machine.model;
        mover.machine.clear_heap();
        mover.variants = variant::variants(&mut mover.machine)?;
        mover.states = States::new(&mover.variants, &mut mover.machine)?;

        let wide = (0..model.tiles.len())
            .filter(|_| key.wide)
            .map(Alphabet::wide_kind);
        let mut kinds = mover.machine.alphabet.narrow.or(wide.collect());
        if self.takes_census && key.board.is_some() {
            let census = mover.machine.board.census();
            kinds = kinds
                .iter()
                .filter(|&kind| {
                    census[usize::from(kind)] > 0 || kind == mover.machine.frame.margin_kind
                })
                .collect();
        }
        kinds.insert(OUTSIDE);
        let pairs = (kinds.len() * kinds.len()) as u64;
        let by_here = pairs * mover.variants.len() as u64 * mover.states.small_combinations
            <= MOST_PAIRS
            && (is_reused || pairs <= 4 * mover.machine.frame.size.cells() as u64);
        // Blockers and probes mostly lie within two cells of a landing.
        let reach = mover
            .variants
            .iter()
            .map(|variant| variant.offset.reach())
            .filter(|&reach| reach <= MOST_PAD)
            .max();
        let pad = (reach.unwrap_or(0) + 2).clamp(3, MOST_PAD);
        self.terms = Terms {
            kinds,
            pad,
            level_pad: key.levels.into(),
            by_here,
        };

        let is_about_here =
            |node: &Expr| matches!(node.op, Op::Value | Op::Symbol) && node.args[0].op == Op::Here;
        let tries_pairs = by_here
            && model
                .movement_exprs()
                .flat_map(Expr::nodes)
                .any(is_about_here);
        self.patience = if tries_pairs {
            pairs as usize
        } else {
            kinds.len()
        } / 2;

        let mut general = Row::default();
        for (id, variant) in mover.variants.iter().enumerate() {
            if variant.rule.forced {
                &mut general.forced
            } else {
                &mut general.free
            }
            .push(Action::General(id));
        }
        self.rows = Rows {
            general: Arc::new(general),
            ..Rows::default()
        };
        self.wanted = mover.wanted(key.wide);
        self.key = Some(key);
        Ok(())
    }

    fn draw_maps(&mut self) -> Result<(), Fault> {
        let machine = &mut self.mover.machine;
        let model = machine.model;
        if model.maps.is_empty() || self.mapped_board == Some(machine.board.id) {
            return Ok(());
        }
        machine.maps = model
            .maps
            .iter()
            .map(|map| maps::steps(map, machine))
            .collect::<Result<_, _>>()?;
        let offsets = model
            .maps
            .iter()
            .flat_map(|map| &map.offsets)
            .map(|offsets| offsets.expr());
        let varies =
            Uses::of(offsets.chain(model.margin.iter().map(|(width, _)| width))).any(Uses::READS);
        self.mapped_board = (!varies).then_some(machine.board.id);
        Ok(())
    }

    /// Begins a search of the case last loaded.
    pub fn begin_search(&mut self) {
        self.mover.hubs.clear();
    }

    #[inline(always)]
    fn slot(&mut self, state: StateId) -> usize {
        let states = &mut self.mover.states;
        let slot = if states.all_small() {
            state as usize
        } else if states.small == 0 {
            0
        } else {
            states.row(state)
        };
        if slot >= self.rows.slots.len() {
            self.rows.slots.resize(slot + 1, (0, None));
        }
        slot
    }

    /// Where in `rows` to find this state's row.
    #[inline(always)]
    pub fn visit(&mut self, state: StateId, times: usize) -> usize {
        let slot = self.slot(state);
        if let (visits, None) = &mut self.rows.slots[slot] {
            *visits += times;
            if *visits >= self.patience && self.rows.bytes() < MOST_ROW_BYTES {
                self.tabulated_row(state);
            }
        }
        slot
    }

    #[cold]
    pub fn tabulated_row(&mut self, state: StateId) -> Arc<Row> {
        let slot = self.slot(state);
        let Rows {
            slots,
            shared,
            action_bytes,
            ..
        } = &mut self.rows;
        Arc::clone(slots[slot].1.get_or_insert_with(|| {
            let row = Tabulator {
                mover: &mut self.mover,
                terms: self.terms,
                shared,
            }
            .row(state);
            *action_bytes += row
                .forced
                .iter()
                .chain(&row.free)
                .map(Action::bytes)
                .sum::<usize>();
            Arc::new(row)
        }))
    }

    /// The whole table, or the reason why it cannot be worked out ahead.
    pub fn automaton(&mut self, starts: &[Start]) -> Result<&Arc<Automaton>, &str> {
        let is_known = |(known, _): &(SmallVec<_>, _)| matches!((&known[..], starts), ([state], [start]) if *state == start.state);
        if !self.closed.as_ref().is_some_and(is_known) {
            let mut states: SmallVec<[StateId; 4]> =
                starts.iter().map(|start| start.state).collect();
            states.sort_unstable();
            states.dedup();
            if self
                .closed
                .as_ref()
                .is_none_or(|(known, _)| *known != states)
            {
                self.closed = Some((
                    states.clone(),
                    Automaton::close(self, &states).map(Arc::new),
                ));
            }
        }
        self.closed.as_ref().map_or(Err(""), |(_, closed)| {
            closed.as_ref().map_err(String::as_str)
        })
    }

    pub fn bytes(&self) -> usize {
        let Mover {
            machine,
            states,
            hubs,
            ..
        } = &self.mover;
        let maps: usize = machine.maps.iter().map(|map| size_of_val(&map[..])).sum();
        self.rows.bytes() + machine.heap.bytes() + states.bytes() + hubs.bytes() + maps
    }
}
