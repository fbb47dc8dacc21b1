//! What the rules mean on one case: where routes start, which moves are legal, and what is a goal.
//!
//! This is the definition, and it words every fault. The move table is made by running it, and lowering is a
//! second reading that is tested against it. A search or a tool can be written against [`Moves`] alone:
//!
//! ```text
//! moves.load(case)?;
//! moves.starts(|start| ...)?;
//! moves.each(position, &Exhaustive, &mut landings)?;
//! let next = moves.after(position, &landings[0]);
//! moves.is_goal(next)?;
//! ```
//!
//! With `pieces`, the cells of the pieces follow the declared states in each combination, sorted where their
//! symbols agree. A position's cell is then the first piece's, and a landing's that of the piece that moved.
//! `each`, `after` and `is_goal` hide this. A wait is part of a landing's cost.

mod assume;
mod block;
mod cache_key;
mod choices;
mod ends;
mod goal;
mod land;
mod maps;
mod pieces;
mod repeat;
mod route;
mod seen;
mod state;
mod step;
mod to_any;
mod trace;
mod variant;

use std::sync::Arc;

use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::{Account, Meter};
use crate::base::shortcut::{ShortcutSwitches, Shortcuts};
use crate::lang::model::expr::{Element, Expr};
use crate::lang::model::{Model, Put};
use crate::semantics::board::{Board, Copies};
use crate::semantics::case_data::CaseData;
use crate::semantics::eval::heap::Packed;
use crate::semantics::eval::{CellContent, Facts, Frame, Machine, Searches};
pub use assume::{Given, Trial};
use cache_key::CacheKey;
pub use ends::{Place, Starts, bad_first_value};
pub use route::{Hop, Trail, lost};
pub use state::{Domain, StateId, States};
pub use step::{add_costs, cost_overflow, payable};
use to_any::Targets;
pub use trace::{Cause, Charge, Paid, Reason, Refused};
pub use variant::{Variant, VariantId, label, offsets, too_many_offsets, too_many_offsets_in_all};

/// States are kept from case to case only if there can be no more combinations than this.
const MOST_STATES_KEPT: u64 = 1 << 14;

/// A cell and a state, with the cost of a route to them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub cell: Cell,
    pub state: StateId,
    pub cost: i64,
}

/// One way in which a move can end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landing {
    pub variant: VariantId,
    /// Where the block, or else the last step, leaves the piece. Off the frame only under `goal on outside`.
    pub there: Cell,
    pub state: StateId,
    /// Of this move alone.
    pub cost: i64,
    /// How many steps a repeating move took.
    pub steps: i64,
}

/// What a search can tell about the landings that it has no use for.
pub trait Pruning {
    /// Whether this cell, in the state that the move began in, is known to cost no more than a rider
    /// that has paid this much for its steps.
    fn covers(&self, _cell: Cell, _paid: i64) -> bool {
        false
    }

    /// The only cell on which a landing is of interest. Others may still be listed.
    fn only(&self) -> Option<Cell> {
        None
    }
}

/// Asks for every landing.
pub struct Exhaustive;

impl Pruning for Exhaustive {}

pub struct Moves<'a> {
    machine: Machine<'a>,

    // These last for as long as `cache_key` holds.
    cache_key: CacheKey,
    variants: Vec<Variant<'a>>,
    states: States,

    /// The boards that a named search's `put`s have made.
    copies: Copies<'a>,

    // These belong to the case.
    /// The board that the maps are for, if they depend on nothing else.
    mapped_board: Option<u64>,
    ends: ends::Ends,
    targets: Targets,

    // These belong to the move under way.
    /// The state that it began in.
    current: StateId,
    landings: Vec<Landing>,
    /// The longest list of landings that has been charged for.
    landings_charged: usize,
    /// Whether the last landing ran a `set`.
    assigned: bool,
    /// Collected only for the hops of a route.
    notes: Option<Vec<Hop>>,
    /// Collected only for someone who asks why.
    trace: Option<Box<trace::Trace>>,
    /// Collected only under an assumption.
    undecided: Vec<&'a Expr>,
}

impl<'a> Moves<'a> {
    pub fn new(model: &'a Model, meter: impl Into<Meter>, off: Shortcuts) -> Self {
        Self::around(Machine::new(model, meter).without(off))
    }

    /// The moves of rules whose offsets and ranges are constant, for use under assumptions only.
    pub fn without_input(model: &'a Model) -> Result<Self, Fault> {
        let mut moves = Self::around(Machine::without_input(model));
        moves.build()?;
        Ok(moves)
    }

    fn around(machine: Machine<'a>) -> Self {
        let model = machine.model();
        Self {
            machine,
            cache_key: CacheKey::new(model),
            variants: Vec::new(),
            states: States::default(),
            copies: Copies::default(),
            mapped_board: None,
            ends: ends::Ends::default(),
            targets: Targets::default(),
            current: StateId::FIRST,
            landings: Vec::new(),
            landings_charged: 0,
            assigned: false,
            notes: None,
            trace: None,
            undecided: Vec::new(),
        }
    }

    /// Begins a case. The ids of states and variants from before stay valid only if `generation` does not change.
    pub fn load(&mut self, case: &CaseData<'a>) -> Result<(), Fault> {
        self.load_without_ends(case)?;
        self.locate_ends(case)
    }

    /// Begins a case that is not going to be searched, and so need not have a start or a goal.
    pub fn load_without_ends(&mut self, case: &CaseData<'a>) -> Result<(), Fault> {
        self.shortcuts().forget_taken();
        if !self.model().searches.is_empty() {
            self.machine.begin_searches(case);
        }
        self.targets.clear();
        self.landings_charged = 0;
        for account in [
            Account::Targets,
            Account::Starts,
            Account::Landings,
            Account::Search,
            Account::Answers,
        ] {
            self.meter_mut().release(account);
        }
        self.machine.load(&case.board, &case.reads)?;
        let is_stale = self.cache_key.has_stale_values(&self.machine);
        let is_reused = !is_stale
            && self.cache_key.holds_for(&self.machine)
            && self.states.combinations() <= MOST_STATES_KEPT
            && self.shortcuts().take(Shortcuts::REUSED_TABLE);
        if !is_reused {
            // The queries on one board share its sets and lists.
            if is_stale || !self.cache_key.has_same_board(&self.machine) {
                self.machine.clear_heap();
                self.cache_key.note_cleared_heap();
            }
            self.build()?;
        }
        if let Some(pieces) = self.model().query.pieces {
            self.machine.find_pieces(pieces)?;
        }
        self.begin_maps()
    }

    /// The case's board, changed by a named search's `put`s.
    pub fn board_after(
        &mut self,
        puts: &[Put],
        case: &CaseData<'a>,
    ) -> Result<Arc<Board<'a>>, Fault> {
        self.machine.load(&case.board, &case.reads)?;
        for put in puts {
            let change = self.machine.change_of(put, |expr| case.origin(expr))?;
            let bytes = self.board().bytes_after_put(change.symbol, change.value);
            self.meter_mut().charge(Account::Board, bytes)?;
            self.machine.apply(change, &mut self.copies);
        }
        self.copies.retire(self.machine.board());
        Ok(Arc::clone(self.board()))
    }

    pub fn searches_mut(&mut self) -> &mut Searches {
        self.machine.searches_mut()
    }

    fn build(&mut self) -> Result<(), Fault> {
        self.cache_key.is_built = false;
        self.meter_mut().release(Account::States);
        self.meter_mut().release(Account::Table);
        self.variants = variant::variants(&mut self.machine)?;
        self.states = States::new(&self.variants, &mut self.machine)?;
        self.ends = ends::Ends::default();
        self.cache_key.renew(&self.machine);
        Ok(())
    }

    /// Changes whenever the variants or the numbers of states do. It is the key of whatever caches them.
    pub fn generation(&self) -> u64 {
        self.cache_key.generation
    }

    /// Whether another case may have other moves.
    pub fn depends_on_input(&self) -> bool {
        self.cache_key.depends_on_input()
    }

    /// Replaces `landings` with those of every legal move. While a forced move is legal, only forced moves are.
    pub fn each(
        &mut self,
        from: Position,
        pruning: &impl Pruning,
        landings: &mut Vec<Landing>,
    ) -> Result<(), Fault> {
        self.listing(from, landings, |moves| {
            let mut is_forced = false;
            if moves.model().has_forced_move() {
                is_forced = moves.make_from(true, from.cell, pruning)?;
            }
            if !is_forced {
                moves.make_from(false, from.cell, pruning)?;
            }
            Ok(())
        })
    }

    /// Replaces `landings` with those of one variant, whether or not another is forced. Says whether
    /// it is legal, which it may be though every landing was pruned.
    #[inline]
    pub fn make(
        &mut self,
        variant: VariantId,
        from: Position,
        pruning: &impl Pruning,
        landings: &mut Vec<Landing>,
    ) -> Result<bool, Fault> {
        self.listing(from, landings, |moves| {
            Ok(moves.make_variant(variant, from.cell, pruning)?)
        })
    }

    #[inline]
    fn make_from(
        &mut self,
        forced: bool,
        here: Cell,
        pruning: &impl Pruning,
    ) -> Result<bool, Fault> {
        if self.has_pieces() {
            self.make_with_pieces(forced)
        } else {
            self.make_all(forced, here, pruning)
        }
    }

    /// Makes every forced variant, or every other one. Says whether any is legal.
    fn make_all<P: Pruning>(
        &mut self,
        forced: bool,
        here: Cell,
        pruning: &P,
    ) -> Result<bool, Fault> {
        let mut is_any_legal = false;
        for variant in self.variant_ids() {
            if self.variant(variant).rule.forced != forced {
                continue;
            }
            // A forced move rules out the others wherever it lands, and a block may carry the piece anywhere.
            is_any_legal |=
                if pruning.only().is_some() && (forced || self.variant(variant).rule.carries()) {
                    self.make_variant(variant, here, &Exhaustive)?
                } else {
                    self.make_variant(variant, here, pruning)?
                };
        }
        Ok(is_any_legal)
    }

    /// Runs `make` from a position, with the caller's list to land in.
    #[inline]
    fn listing<T>(
        &mut self,
        from: Position,
        landings: &mut Vec<Landing>,
        make: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.take_state(from.state);
        self.machine.set_elapsed(from.cost);
        landings.clear();
        std::mem::swap(&mut self.landings, landings);
        let result = make(self);
        std::mem::swap(&mut self.landings, landings);
        result
    }

    /// The cost of a route after a move of this cost. One too great for 64 bits stops at the greatest.
    #[inline]
    pub fn total(&self, before: i64, cost: i64) -> i64 {
        if self.model().query.minimize_max {
            before.max(cost)
        } else {
            before.saturating_add(cost)
        }
    }

    #[inline]
    pub fn after(&self, from: Position, landing: &Landing) -> Position {
        Position {
            cell: self.cell_after(landing),
            state: landing.state,
            cost: self.total(from.cost, landing.cost),
        }
    }

    pub fn variants(&self) -> &[Variant<'a>] {
        &self.variants
    }

    pub fn variant_ids(&self) -> impl Iterator<Item = VariantId> + use<> {
        (0..self.variants.len()).map(VariantId::new)
    }

    #[inline]
    pub fn variant(&self, id: VariantId) -> &Variant<'a> {
        &self.variants[id.index()]
    }

    pub fn states(&self) -> &States {
        &self.states
    }

    /// The number of a combination of values: one for each state of the model, then the rank of each piece's cell.
    pub fn state_id(&mut self, values: &[Packed]) -> Result<StateId, Fault> {
        self.machine.state_mut().copy_from_slice(values);
        self.intern_state()
    }

    /// A cell or an offset as a value.
    pub fn pack_point(&mut self, point: Cell) -> Packed {
        self.machine.pack(point)
    }

    /// A set of numbers as a value.
    pub fn pack_numbers(&mut self, numbers: impl Iterator<Item = i64>) -> Result<Packed, Fault> {
        self.machine.pack_set(numbers.collect(), Element::Number)
    }

    /// A set of cells as a value.
    pub fn pack_cells(&mut self, cells: impl Iterator<Item = Cell>) -> Result<Packed, Fault> {
        let points = cells.map(|cell| self.machine.pack(cell)).collect();
        self.machine.pack_set(points, Element::Cell)
    }

    /// A list as a value.
    pub fn pack_list(&mut self, items: &[Packed]) -> Result<Packed, Fault> {
        self.machine.pack_list(items)
    }

    /// A board that differs from the one read in these cells of the frame, as a value.
    pub fn pack_changes(
        &mut self,
        changes: impl Iterator<Item = (Cell, CellContent)>,
    ) -> Result<Packed, Fault> {
        let state = self.model().changed_cells.expect("the board changes");
        self.machine.see_board_as_read();
        let changed = changes
            .into_iter()
            .try_for_each(|(cell, content)| self.machine.change_cell(cell, content));
        self.machine.commit_changes();
        changed.map(|()| self.machine.state()[state])
    }

    /// Fills in a template of the output.
    pub fn format(&mut self, template: &[Expr], facts: Facts) -> Result<String, Fault> {
        self.machine.format(template, facts)
    }

    /// For looking at the case, and at the values of sets.
    pub fn machine(&self) -> &Machine<'a> {
        &self.machine
    }

    pub fn machine_mut(&mut self) -> &mut Machine<'a> {
        &mut self.machine
    }

    pub fn model(&self) -> &'a Model {
        self.machine.model()
    }

    pub fn board(&self) -> &Arc<Board<'a>> {
        self.machine.board()
    }

    pub fn frame(&self) -> &Frame {
        self.machine.frame()
    }

    pub fn meter(&self) -> &Meter {
        self.machine.meter()
    }

    pub fn meter_mut(&mut self) -> &mut Meter {
        self.machine.meter_mut()
    }

    pub fn shortcuts(&self) -> &ShortcutSwitches {
        self.machine.shortcuts()
    }

    /// The value of an expression that is the same throughout the case.
    pub fn constant(&mut self, expr: &Expr) -> Result<Packed, Fault> {
        self.machine.constant(expr)
    }
}
