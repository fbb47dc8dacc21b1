//! The context in which clauses are lowered.
//!
//! Expressions become code without branches, which also works out terms that the rules would skip. So
//! `path` holds the condition under which the rules really get here. A check fails only on that path,
//! and every load has an index that is in range off the path too.

use std::rc::Rc;

use smallvec::SmallVec;

use super::expr::{Computed, Draft, Item, LookedUp, Point};
use super::forms::Form;
use super::geometry::{Geometry, Reach};
use super::kernel_key::KernelKey;
use super::outline::Questions;
use super::packing::Packing;
use super::tables::{Content, Request, Resources};
use super::{FRESH, GREATEST_NUMBER, Lowering, Obstacle, REQUEST};
use crate::base::cell::Turn;
use crate::base::error::Span;
use crate::base::limits;
use crate::engine::lowered::kernel::{
    Binary, Builder, Compiling, Kernel, LocalArray, Range, Value, Variable, Width,
};
use crate::lang::model::alphabet::{Alphabet, OUTSIDE};
use crate::lang::model::{Model, TileId};
use crate::semantics::eval::Machine;
use crate::semantics::moves::Variant;

/// Lowering gives up beyond this many values, which would take too long to build and to compile.
const MOST_VALUES: usize = 60_000;
/// The most values that one kernel looks up by one cell.
const MOST_PARTS: usize = 32;
/// The interpreter holds each local word once for each of its lanes.
const MOST_LOCAL_WORDS: usize = 1 << 14;
/// Each stage after this one recurses on the branches.
const MOST_OPEN_BRANCHES: usize = 200;
/// If a kernel is too large and the pieces cover more cells than this, the message blames the pieces.
const MANY_COVERED_CELLS: usize = 100;

pub struct Setting<'s> {
    pub kernel_key: &'s KernelKey,
    pub geometry: Geometry,
    pub packing: &'s Packing,
    pub compiling: Compiling,
    pub by_clauses: &'s ByClauses,
}

/// What cannot be lowered, and so is left to `Moves`.
#[derive(Default)]
pub struct ByClauses {
    /// The span of each such move, with how many of its leading guards can be lowered.
    pub moves: Vec<(Span, usize)>,
    /// Whether the goal's `when` is.
    pub goal: bool,
    /// Why the first of them cannot be lowered.
    pub obstacle: Option<Obstacle>,
}

/// The part of the rules that is being lowered.
#[derive(Clone, Copy)]
pub enum Part {
    /// A move, after so many of its leading guards.
    Move(Span, usize),
    Goal,
}

/// The aggregate whose body is the whole kernel. Whatever stands outside it is then a constant.
#[derive(Clone, Copy)]
pub struct Outermost {
    pub slot: usize,
    /// Counts the items of the aggregates in the body.
    pub inner_items: Variable,
}

/// The codes of one state's fields.
#[derive(Clone, PartialEq)]
pub struct StateCodes {
    pub fields: SmallVec<[Value; 4]>,
    /// How far off the frame a `cell` state may lie in code whose result is not used.
    pub reach: Reach,
}

/// What `here`, `there` and the rest mean at this point.
#[derive(Clone)]
pub struct Registers {
    pub here: Point,
    pub there: Point,
    /// Where the step that entered `there` began, if one has been taken.
    pub step_from: Option<Point>,
    pub dir: Point,
    pub turn: Turn,
    /// A cell that the move under way has destroyed, and what it is now.
    pub broken: Option<(Point, TileId)>,
    pub state: Vec<StateCodes>,
    /// The cell from which the sets near the piece that have been assigned are measured.
    pub anchors: SmallVec<[(usize, Point); 1]>,
    /// The board, once the move under way may change it.
    pub draft: Option<Draft>,
    /// In a block, where the piece that moves now stands, if there are several.
    pub moved_piece: Option<Point>,
    /// Whether all these are the evaluator's, and so constants.
    pub are_outside: bool,
}

impl Registers {
    /// Stands on a cell, with no move under way.
    pub fn stand(&mut self, cell: Point) {
        self.here = cell;
        self.there = cell;
        self.step_from = None;
        self.dir = Point::STAY;
        self.are_outside = false;
    }
}

/// The node that the kernel runs for.
#[derive(Clone)]
pub struct SourceNode {
    pub node: Value,
    /// With several pieces, that of the one that moves.
    pub cell: Point,
    pub state: Vec<StateCodes>,
    /// The cell of each piece, if there are several.
    pub pieces: Vec<Point>,
    /// The planes of its board, if each has several words.
    pub planes: Vec<LocalArray>,
}

pub struct Lowerer<'l, 'a> {
    pub code: Builder,
    pub model: &'a Model,
    pub alphabet: &'a Alphabet,
    pub machine: &'l mut Machine<'a>,
    pub variants: &'l [Variant<'a>],
    pub setting: &'l Setting<'l>,
    pub facts: &'l mut Questions,
    pub resources: &'l mut Resources,
    /// Every kind that the padded board may hold, in rising order.
    pub kinds: Rc<[i64]>,

    pub source: SourceNode,
    /// The piece that moves.
    pub mover: usize,
    pub elapsed: Value,
    pub registers: Registers,
    pub locals: Vec<Option<Item>>,
    pub path: Value,
    /// The tests of the branches that are open, innermost last.
    pub branches: Vec<Value>,
    /// A condition that is known to hold here, because the loop would have ended otherwise.
    pub tested: Value,
    /// Whether numbers from the input are written into the kernel, as those that decide a cost must be.
    pub wants_exact: bool,
    /// How many items an aggregate may still visit for each item of those round it.
    pub items_allowed: i64,
    /// A clause at which the rules may meet a fault.
    pub possible_fault: Option<Span>,
    pub part: Option<Part>,
    pub outermost: Option<Outermost>,
    /// The aggregates whose values are at hand.
    pub computed: Vec<Computed>,
    /// The cells of a draft whose codes are at hand.
    pub looked_up: Vec<LookedUp>,
    /// Whether the kernel runs ahead of the search, where it can make no request and needs no memo.
    pub is_prelude: bool,
    pub is_in_memo: bool,
    /// Any cell that is looked at is taken to hold a piece with this symbol.
    pub assumed_piece: Option<Value>,
}

impl<'l, 'a> Lowerer<'l, 'a> {
    pub fn new(
        machine: &'l mut Machine<'a>,
        variants: &'l [Variant<'a>],
        setting: &'l Setting<'l>,
        facts: &'l mut Questions,
        resources: &'l mut Resources,
    ) -> Self {
        let model = machine.model();
        let alphabet = model.alphabet(setting.kernel_key.is_numeric);
        let mut kinds = alphabet.narrow;
        kinds.insert(OUTSIDE);
        for tile in TileId::all(&model.tiles) {
            kinds.insert(alphabet.plain_kind(tile));
            if setting.kernel_key.has_wide_kinds || model.blocks_change_board() {
                kinds.insert(Alphabet::wide_kind(tile));
            }
        }
        let nowhere = Point::STAY;
        Self {
            code: Builder::new(),
            model,
            alphabet,
            machine,
            variants,
            setting,
            facts,
            resources,
            kinds: kinds.iter().map(i64::from).collect(),
            source: SourceNode {
                node: Value::ZERO,
                cell: nowhere,
                state: Vec::new(),
                pieces: Vec::new(),
                planes: Vec::new(),
            },
            mover: 0,
            elapsed: Value::ZERO,
            registers: Registers {
                here: nowhere,
                there: nowhere,
                step_from: None,
                dir: nowhere,
                turn: Turn::default(),
                broken: None,
                state: Vec::new(),
                anchors: SmallVec::new(),
                draft: None,
                moved_piece: None,
                are_outside: false,
            },
            locals: vec![None; model.local_slots],
            path: Value::TRUE,
            branches: Vec::new(),
            tested: Value::TRUE,
            wants_exact: false,
            items_allowed: limits::AGGREGATE_ITEMS as i64,
            possible_fault: None,
            part: None,
            outermost: None,
            computed: Vec::new(),
            looked_up: Vec::new(),
            is_prelude: false,
            is_in_memo: false,
            assumed_piece: None,
        }
    }

    pub fn geometry(&self) -> &'l Geometry {
        &self.setting.geometry
    }

    pub fn packing(&self) -> &'l Packing {
        self.setting.packing
    }

    pub fn finish(self, inputs: usize) -> Kernel {
        Kernel::new(self.code.finish(inputs), self.setting.compiling)
    }

    /// Like `finish`, but whatever one cell of the source decides becomes a look-up by that cell.
    pub fn finish_with_cell_tables(mut self, inputs: usize) -> Kernel {
        let states = self.packing().forms.iter().zip(&self.source.state);
        let cell_states = states
            .filter(|(form, _)| **form == Form::Cell)
            .map(|(_, codes)| codes.fields[0]);
        let cells: Vec<Value> = self
            .source
            .cell
            .index
            .map(|index| index.value)
            .into_iter()
            .chain(cell_states)
            .collect();
        let decided = |&cell: &Value| {
            (
                cell,
                self.code
                    .parts_decided_by(cell, |term| self.resources.is_fixed(term)),
            )
        };
        let groups: Vec<_> = cells.iter().map(decided).collect();
        for (cell, mut parts) in groups {
            parts.truncate(MOST_PARTS);
            let Some(range) = parts
                .iter()
                .map(|&part| self.code.range(part))
                .reduce(Range::union)
            else {
                continue;
            };
            let program = self.code.program_of_parts(cell, &parts, FRESH);
            let content = Content::Parts {
                group: self.resources.preludes(),
                count: parts.len(),
            };
            self.resources.add_prelude(
                content.clone(),
                Kernel::new(program, self.setting.compiling),
            );
            let width = Width::holding(range.low, range.high);
            let table = self.resources.table(content, width);
            let first = self.code.with(Binary::Multiply, cell, parts.len() as i64);
            let indices: Vec<Value> = (0..parts.len())
                .map(|place| self.code.with(Binary::Add, first, place as i64))
                .collect();
            for (part, index) in parts.into_iter().zip(indices) {
                self.code.replace_by_load(part, index, table, width);
            }
        }
        self.finish(inputs)
    }

    pub fn is_within_budget(&self) -> Lowering<()> {
        if self.code.value_count() > MOST_VALUES
            || self.code.local_words() > MOST_LOCAL_WORDS
            || self.branches.len() > MOST_OPEN_BRANCHES
        {
            let pieces = self.setting.kernel_key.pieces.iter();
            if pieces.map(|piece| piece.shape.len()).sum::<usize>() > MANY_COVERED_CELLS {
                return Err(Obstacle::new("the pieces cover too many cells", None));
            }
            let obstacle = Obstacle::new("the moves have too many offsets and terms", None);
            return Err(obstacle.advice("`repeat` and `to any` reach far without listing offsets"));
        }
        Ok(())
    }

    pub const COSTS: Range = Range::new(0, GREATEST_NUMBER / 2);

    /// What follows runs only where `test` holds.
    pub fn require(&mut self, test: Value) {
        self.path = self.code.and(self.path, test);
    }

    /// Like `require`, but with a real branch, which stays open until the scope ends.
    pub fn branch(&mut self, test: Value) {
        self.require(test);
        let test = self.undecided(test);
        self.code.open_if();
        self.branches.push(test);
    }

    /// The parts of a condition that no open branch has tested yet.
    pub fn undecided(&mut self, truth: Value) -> Value {
        let mut truth = self.code.assuming(truth, self.tested);
        for branch in 0..self.branches.len() {
            truth = self.code.assuming(truth, self.branches[branch]);
        }
        truth
    }

    /// Whatever `lower` requires holds only inside it.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowering<T>) -> Lowering<T> {
        let path = self.path;
        let tested = self.tested;
        let open = self.branches.len();
        let result = lower(self);
        for test in self.branches.drain(open..).rev() {
            self.code.close_if(test);
        }
        self.computed.retain(|computed| computed.branches <= open);
        self.looked_up.retain(|cell| cell.branches <= open);
        self.path = path;
        self.tested = tested;
        result
    }

    /// Lowers what the rules run only where `test` holds.
    pub fn under<T>(
        &mut self,
        test: Value,
        lower: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<T> {
        self.scoped(|this| {
            this.require(test);
            lower(this)
        })
    }

    /// Whatever `lower` does to the registers holds only inside it.
    pub fn with_registers<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<T> {
        let saved = self.registers.clone();
        let result = lower(self);
        self.registers = saved;
        result
    }

    pub fn exactly<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowering<T>) -> Lowering<T> {
        let before = std::mem::replace(&mut self.wants_exact, true);
        let result = lower(self);
        self.wants_exact = before;
        result
    }

    /// Fails the batch unless `test` holds, and notes that the rules may meet a fault here.
    pub fn fault_unless(&mut self, test: Value, span: Span) {
        if self.code.check(self.path, test) {
            self.possible_fault.get_or_insert(span);
        }
    }

    /// Fails the batch unless `test` holds, where a value may outgrow the form that was chosen for it.
    pub fn give_up_unless(&mut self, test: Value) {
        self.code.check(self.path, test);
    }

    /// Stops the batch with a request, unless `test` holds.
    pub fn request_unless(&mut self, test: Value, request: Request, arguments: &[Value]) {
        let when = self.code.and_not(self.path, test);
        let word = self.code.constant(request.word());
        self.code
            .suspend(when, REQUEST, &[&[word], arguments].concat());
    }

    /// Another lowerer, for a kernel of its own.
    pub fn sibling(&mut self) -> Lowerer<'_, 'a> {
        Lowerer::new(
            self.machine,
            self.variants,
            self.setting,
            self.facts,
            self.resources,
        )
    }
}
