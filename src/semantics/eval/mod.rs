//! Works out expressions, for the input, the moves and the output alike.
//!
//! The same code serves for tabulating: under an [`Assumption`] there is no real position, only a few
//! cells near `here` whose kinds are given, and whatever needs more than that is [`Stop::Unknown`].

mod aggregate;
mod cache;
mod cells;
mod collections;
mod compute;
mod datum;
mod findings;
mod format;
mod frame;
pub mod heap;
mod items;
mod maps;
mod pieces;
mod present;
mod put;
mod registers;
mod runner;
mod searches;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::meter::{Account, Meter};
use crate::base::shortcut::{ShortcutSwitches, Shortcuts};
use crate::lang::model::alphabet::{Alphabet, Kind};
use crate::lang::model::expr::{Element, Expr};
use crate::lang::model::{Finding, Model};
use crate::semantics::board::Board;
use crate::semantics::case_data::CaseData;
pub use datum::{Datum, SavedReads};
pub use findings::{Arguments, Regions};
pub use format::{Facts, Residues};
pub use frame::Frame;
use heap::{Heap, NEVER, Packed};
pub use items::Items;
pub use maps::UNMAPPED;
use pieces::Placement;
pub use present::CellContent;
use registers::Registers;
pub use runner::{AggregateRunner, Contributions, NewRunner};
pub use searches::{
    Findings, Found, FrameCosts, SearchEngine, SearchRunner, Searches, case_of_search,
};

/// Why an expression has no value.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Fault(Fault),
    /// It depends on more than is assumed. `needs` is the cell whose kind it asked for, if that is why.
    Unknown {
        needs: Option<Box<Offset>>,
    },
}

impl Stop {
    pub const UNKNOWN: Self = Self::Unknown { needs: None };

    pub fn needs(&self) -> Option<Offset> {
        match self {
            Self::Fault(_) => None,
            Self::Unknown { needs } => needs.as_deref().copied(),
        }
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// For callers that assume nothing, and so never meet an unknown.
impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fault(fault) => fault,
            Stop::Unknown { needs: _ } => Self::plain("a value was needed before it was known")
                .help("this is a fault in gridrule; please report it"),
        }
    }
}

/// All that is known while tabulating. `here` is then `(0, 0)`.
#[derive(Clone, Debug, Default)]
pub struct Assumption {
    /// A few cells, by their offsets from `here`, and their kinds.
    pub cells: SmallVec<[(Offset, Kind); 4]>,
    /// One bit for each state whose value is known.
    pub states: u128,
}

pub struct Machine<'a> {
    model: &'a Model,
    meter: Meter,
    shortcuts: ShortcutSwitches,

    // The case.
    board: Arc<Board<'a>>,
    alphabet: &'a Alphabet,
    frame: Frame,
    /// For each map, the steps to each cell of the frame.
    maps: Vec<maps::DistanceMap>,
    reads: Vec<Datum>,
    /// Empty in a named search's machine, except while that search runs.
    searches: Searches,
    /// False while rules are linted, when nothing has been read.
    has_input: bool,

    // What the expression is asked about.
    state: Vec<Packed>,
    present: present::PresentBoard,
    placement: Placement,
    registers: Registers,
    assumed: Option<Assumption>,
    /// Present only while an answer is being written.
    facts: Option<Facts>,

    // Working space.
    heap: Heap,
    /// `NEVER` marks what has not been interned yet.
    packed_reads: Vec<Packed>,
    cache: cache::Cache,
    /// The sets and lists that named searches have given.
    found: FxHashMap<(usize, Finding, Arguments), Packed>,
    locals: Vec<Packed>,
    runners: runner::Runners,
    open_aggregates: u32,
    items_visited: u64,
    item_limit: u64,
    /// Whether an entry of `cache` is being worked out under an assumption.
    is_caching: bool,
    /// A failure is not cached, so it must not be met at length for every entry of a table.
    has_failed_to_cache: bool,
}

impl<'a> Machine<'a> {
    pub fn new(model: &'a Model, meter: impl Into<Meter>) -> Self {
        Self {
            model,
            meter: meter.into(),
            shortcuts: ShortcutSwitches::default(),
            board: Arc::default(),
            alphabet: &model.characters,
            frame: Frame::default(),
            maps: Vec::new(),
            reads: model.reads.iter().map(Datum::unread).collect(),
            searches: Searches::default(),
            has_input: true,
            state: vec![0; model.states.len()],
            present: present::PresentBoard::default(),
            placement: Placement::default(),
            registers: Registers::default(),
            assumed: None,
            facts: None,
            heap: Heap::default(),
            packed_reads: vec![NEVER; model.reads.len()],
            cache: cache::Cache::new(model.cache_slots),
            found: FxHashMap::default(),
            locals: vec![0; model.local_slots],
            runners: runner::Runners::default(),
            open_aggregates: 0,
            items_visited: 0,
            item_limit: 0,
            is_caching: false,
            has_failed_to_cache: false,
        }
    }

    /// A machine for which every value from the input is unknown.
    pub fn without_input(model: &'a Model) -> Self {
        Self {
            has_input: false,
            alphabet: model.alphabet(model.has_only_number_symbols()),
            ..Self::new(model, crate::base::meter::Clock::default())
        }
    }

    /// Switches these shortcuts off.
    pub fn without(self, off: Shortcuts) -> Self {
        Self {
            shortcuts: ShortcutSwitches::without(off),
            ..self
        }
    }

    pub fn shortcuts(&self) -> &ShortcutSwitches {
        &self.shortcuts
    }

    pub fn begin_searches(&mut self, case: &CaseData<'a>) {
        self.searches.begin(case, &self.shortcuts);
    }

    pub fn model(&self) -> &'a Model {
        self.model
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    pub fn meter_mut(&mut self) -> &mut Meter {
        &mut self.meter
    }

    pub fn board(&self) -> &Arc<Board<'a>> {
        &self.board
    }

    pub fn alphabet(&self) -> &'a Alphabet {
        self.alphabet
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    pub fn searches(&self) -> &Searches {
        &self.searches
    }

    pub fn searches_mut(&mut self) -> &mut Searches {
        &mut self.searches
    }

    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    pub fn reads(&self) -> &[Datum] {
        &self.reads
    }

    #[inline]
    pub fn set_read(&mut self, slot: usize, datum: Datum) {
        self.packed_reads[slot] = match datum {
            Datum::Number(number) if self.has_input => number,
            Datum::Number(_) | Datum::List(_) => NEVER,
        };
        self.reads[slot] = datum;
        self.note_changes(cache::of_slot(slot));
    }

    pub fn set_board(&mut self, board: Arc<Board<'a>>) {
        if board.id != self.board.id {
            self.note_changes(cache::CELLS | cache::SIZE);
        }
        self.alphabet = self.model.alphabet(board.numeric);
        self.frame = Frame::around(board.size);
        self.board = board;
    }

    /// For changing the cells of a board that is being read. Its size must stay.
    pub fn board_mut(&mut self) -> &mut Arc<Board<'a>> {
        self.note_changes(cache::CELLS);
        &mut self.board
    }

    /// Begins a case.
    pub fn load(&mut self, board: &Arc<Board<'a>>, reads: &[Datum]) -> Result<(), Fault> {
        for (slot, datum) in reads.iter().enumerate() {
            if !self.reads[slot].same(datum) {
                self.set_read(slot, datum.clone());
            }
        }
        self.note_changes(cache::CASE);
        self.see_board_as_read();
        self.has_failed_to_cache = false;
        self.set_board(Arc::clone(board));
        if self.cache.values.iter().any(Option::is_some)
            && !self.shortcuts.take(Shortcuts::KEPT_VALUES)
        {
            self.cache.values.fill(None);
        }
        if let Some((width, tile)) = &self.model.margin {
            self.frame = self.frame_with_margin(width, *tile)?;
        }
        Ok(())
    }

    #[inline]
    fn note_changes(&mut self, changes: cache::Changes) {
        self.cache.note(changes);
        self.forget_found_sets();
    }

    #[inline]
    fn forget_found_sets(&mut self) {
        if !self.found.is_empty() {
            self.found.clear();
        }
    }

    /// Frees every interned value. Packed values from before mean nothing afterwards.
    pub fn clear_heap(&mut self) {
        self.heap.clear();
        self.present = present::PresentBoard::default();
        self.meter.release(Account::Values);
        self.packed_reads.fill(NEVER);
        self.cache.values.fill(None);
        self.forget_found_sets();
    }

    /// The value of an expression, where nothing is assumed.
    pub fn constant(&mut self, expr: &Expr) -> Result<Packed, Fault> {
        Ok(self.value(expr)?)
    }

    /// A cell or an offset as a value.
    #[inline]
    pub fn pack(&mut self, point: Cell) -> Packed {
        self.heap.point(point)
    }

    /// The set of these packed members, which may repeat.
    pub fn pack_set(&mut self, members: Vec<Packed>, element: Element) -> Result<Packed, Fault> {
        self.charge_values(members.len())?;
        Ok(self.heap.set(members, element))
    }

    pub fn pack_list(&mut self, items: &[Packed]) -> Result<Packed, Fault> {
        self.charge_values(items.len())?;
        Ok(self.heap.list(items))
    }

    /// Makes room on the heap for a list or a set of so many items.
    fn charge_values(&mut self, items: usize) -> Result<(), Fault> {
        self.meter.tick(items)?;
        // It is built in a buffer, and then copied.
        let bytes = 2 * items * size_of::<Packed>()
            + self.found.capacity() * size_of::<(usize, Finding, Arguments, Packed)>();
        self.meter
            .charge(Account::Values, self.heap.bytes() + bytes)
    }

    /// Makes room for a changed copy of a set. One that is a bit mask needs none.
    #[inline]
    fn charge_copy(&mut self, set: Packed) -> Result<(), Fault> {
        if set >= 0 {
            return Ok(());
        }
        self.charge_values(self.heap.size(set) + 1)
    }
}
