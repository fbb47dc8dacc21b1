//! Works out expressions, for the input, the move table and the output alike.
//!
//! The same code serves for tabulating: under an [`Assumption`] there is no real position, only some
//! cells near `here` whose kinds are given, and whatever needs more than that fails.

mod aggregate;
mod cells;

pub mod heap;
mod text;

use std::sync::Arc;

use crate::Cell;
use crate::board::Board;
use crate::cell::{Offset, Turn};
use crate::error::Fault;
pub use crate::meter::Clock;
use crate::model::alphabet::Alphabet;
use crate::model::expr::{Axis, Collection, Expr, Op};
use crate::model::{Model, TileId};
pub use cells::{Assumption, Frame};
use heap::{Heap, NEVER, Word, rank};
pub use text::Facts;

/// A value read from the input. A text is a list of characters.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Number(i64),
    List(Arc<[Datum]>),
}

impl Datum {
    /// Like `==`, but quick on a long list that many cases share.
    pub fn same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::List(own), Self::List(other)) if Arc::ptr_eq(own, other))
            || self == other
    }
}

pub struct Machine<'a> {
    pub model: &'a Model,
    pub board: Arc<Board<'a>>,
    pub alphabet: &'a Alphabet,
    pub frame: Frame,
    /// For each map, the steps to each cell of the frame.
    pub maps: Vec<Vec<u32>>,
    pub heap: Heap,
    pub state: Vec<Word>,
    pub here: Cell,
    pub there: Cell,
    /// Where the step that entered `there` began.
    pub step_from: Cell,
    /// Whether a step has been aimed at `there`. Until then, `there` means nothing.
    pub is_stepping: bool,
    pub dir: Offset,
    pub turn: Turn,
    pub elapsed: i64,
    /// A cell that the move under way has destroyed, and what it is now.
    pub broken: Option<(Cell, TileId)>,
    pub assumed: Option<Assumption>,
    /// False while rules are reviewed, when nothing has been read.
    pub has_input: bool,
    pub facts: Facts,
    pub clock: Clock,
    reads: Vec<Datum>,
    /// `NEVER` marks what has not been worked out yet.
    interned_reads: Vec<Word>,
    cache: Vec<Word>,
    locals: Vec<Word>,
    open_aggregates: u32,
    items_visited: u64,
    item_limit: u64,
}

impl<'a> Machine<'a> {
    pub fn new(model: &'a Model, clock: Clock) -> Self {
        Self {
            model,
            board: Arc::default(),
            alphabet: &model.characters,
            frame: Frame::default(),
            maps: Vec::new(),
            heap: Heap::default(),
            state: vec![0; model.states.len()],
            here: Cell::STAY,
            there: Cell::STAY,
            step_from: Cell::STAY,
            is_stepping: false,
            dir: Offset::STAY,
            turn: Turn::default(),
            elapsed: 0,
            broken: None,
            assumed: None,
            has_input: true,
            facts: Facts::default(),
            clock,
            reads: vec![Datum::Number(0); model.reads.len()],
            interned_reads: vec![NEVER; model.reads.len()],
            cache: vec![NEVER; model.cache_slots],
            locals: vec![0; model.local_slots],
            open_aggregates: 0,
            items_visited: 0,
            item_limit: 0,
        }
    }

    pub fn reads(&self) -> &[Datum] {
        &self.reads
    }

    pub fn set_read(&mut self, slot: usize, datum: Datum) {
        self.reads[slot] = datum;
        self.interned_reads[slot] = NEVER;
    }

    pub fn set_board(&mut self, board: Arc<Board<'a>>) {
        self.alphabet = self.model.alphabet(board.numeric);
        self.frame = Frame::around(board.size);
        self.board = board;
    }

    /// Begins a case.
    pub fn load(&mut self, board: &Arc<Board<'a>>, reads: &[Datum]) -> Result<(), Fault> {
        for (slot, datum) in reads.iter().enumerate() {
            if !self.reads[slot].same(datum) {
                self.set_read(slot, datum.clone());
            }
        }
        self.cache.fill(NEVER);
        self.set_board(Arc::clone(board));
        self.add_margin()
    }

    /// Frees every interned value. Words from before mean nothing afterwards.
    pub fn clear_heap(&mut self) {
        self.heap = Heap::default();
        self.interned_reads.fill(NEVER);
        self.cache.fill(NEVER);
    }

    /// Stands on a cell, with no move under way.
    pub fn stand(&mut self, cell: Cell) {
        (self.here, self.there, self.step_from, self.dir) = (cell, cell, cell, Offset::STAY);
        self.is_stepping = false;
    }

    #[inline]
    pub fn test(&mut self, expr: &Expr) -> Result<bool, Fault> {
        Ok(self.word(expr)? != 0)
    }

    #[inline]
    pub fn word(&mut self, expr: &Expr) -> Result<Word, Fault> {
        match expr.op {
            Op::Number(number) => Ok(number),
            Op::State(index) if self.assumed.is_none() => Ok(self.state[index]),
            _ => self.compute(expr),
        }
    }

    /// A number that has to be finite.
    pub fn integer(&mut self, expr: &Expr) -> Result<i64, Fault> {
        match self.word(expr)? {
            NEVER => Err(
                Fault::at(expr.span, "this is `never`, where a number is needed").label("`never`"),
            ),
            number => Ok(number),
        }
    }

    fn compute(&mut self, expr: &Expr) -> Result<Word, Fault> {
        let args = &expr.args[..];
        Ok(match &expr.op {
            Op::Number(number) => *number,
            Op::Never => NEVER,
            Op::EmptySet => 0,
            Op::Read(_) if !self.has_input => return Err(cells::unknown()),
            Op::Read(slot) => self.read(*slot),
            Op::State(index) => self.state_word(*index)?,
            Op::Local(slot) => self.locals[*slot],
            Op::Cached(slot) => {
                if self.cache[*slot] == NEVER {
                    self.cache[*slot] = self.compute(&args[0])?;
                }
                self.cache[*slot]
            }
            Op::Elapsed => self.really(self.elapsed)?,
            Op::Extent(Axis::Level) => self.board.size.depth as Word,
            Op::Extent(Axis::Row) => self.board.size.height as Word,
            Op::Extent(Axis::Col) => self.board.size.width as Word,
            Op::Negate => self.word(&args[0])?.wrapping_neg(),
            Op::Abs => self.word(&args[0])?.wrapping_abs(),
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => {
                arithmetic(expr, self.word(&args[0])?, self.word(&args[1])?)?
            }
            Op::Min | Op::Max => {
                let mut best = self.word(&args[0])?;
                for arg in &args[1..] {
                    let next = self.word(arg)?;
                    best = if (rank(next) < rank(best)) == matches!(expr.op, Op::Min) {
                        next
                    } else {
                        best
                    };
                }
                best
            }
            Op::NotNegative => match self.word(&args[0])? {
                factor if factor >= 0 || factor == NEVER => factor,
                factor => {
                    return Err(Fault::at(
                        expr.span,
                        format!("`elapsed` cannot be scaled by {factor}"),
                    )
                    .label("negative"));
                }
            },
            Op::Not => Word::from(!self.test(&args[0])?),
            Op::And => Word::from(self.test(&args[0])? && self.test(&args[1])?),
            Op::Or => Word::from(self.test(&args[0])? || self.test(&args[1])?),
            Op::If => {
                let branch = self.branch(args)?;
                self.word(branch)?
            }
            Op::Equal => Word::from(self.word(&args[0])? == self.word(&args[1])?),
            Op::NotEqual => Word::from(self.word(&args[0])? != self.word(&args[1])?),
            Op::Less => Word::from(rank(self.word(&args[0])?) < rank(self.word(&args[1])?)),
            Op::AtMost => Word::from(rank(self.word(&args[0])?) <= rank(self.word(&args[1])?)),
            Op::Coordinate(Axis::Level) => self.point(&args[0])?.level,
            Op::Coordinate(Axis::Row) => self.point(&args[0])?.row,
            Op::Coordinate(Axis::Col) => self.point(&args[0])?.col,
            Op::Value | Op::DefaultValue | Op::Symbol | Op::Cost | Op::Is(_) | Op::MapAt(_) => {
                self.inspect(expr)?
            }
            Op::All(tiles) => self
                .heap
                .set_of_cells(&self.board.all(tiles, self.alphabet)),
            Op::List => {
                let items = args
                    .iter()
                    .map(|arg| self.word(arg))
                    .collect::<Result<smallvec::SmallVec<[Word; 8]>, _>>()?;
                self.heap.list(&items)
            }
            Op::Size(_) => {
                let owner = self.word(&args[0])?;
                self.heap.size(owner) as Word
            }
            Op::Contains(collection) => {
                let (owner, item) = (self.word(&args[0])?, self.word(&args[1])?);
                Word::from(match collection {
                    Collection::List => self.heap.items(owner).contains(&item),
                    Collection::Set(element) => self.heap.contains(owner, item, *element),
                })
            }
            Op::Index(collection) => self.index(expr, *collection)?,
            Op::Insert(element) => {
                let (set, item) = (self.word(&args[0])?, self.word(&args[1])?);
                self.heap.insert(set, item, *element)
            }
            Op::Remove(element) => {
                let (set, item) = (self.word(&args[0])?, self.word(&args[1])?);
                self.heap.remove(set, item, *element)
            }
            Op::Aggregate(fold, over, slot) => self.aggregate(expr, *fold, *over, *slot)?,
            Op::Fact(fact) => self.facts.number(*fact),
            Op::Text(_)
            | Op::Show(_)
            | Op::Route
            | Op::Picture
            | Op::Distances
            | Op::Decimal
            | Op::Pad => self.text_word(expr)?,
            Op::Offset(_)
            | Op::Here
            | Op::There
            | Op::Dir
            | Op::Point
            | Op::Shift
            | Op::Unshift
            | Op::Scale
            | Op::Wrap
            | Op::Left
            | Op::Right
            | Op::Turned
            | Op::First(_)
            | Op::Scan(_) => {
                let point = self.point(expr)?;
                self.heap.point(point)
            }
        })
    }

    fn branch<'e>(&mut self, args: &'e [Expr]) -> Result<&'e Expr, Fault> {
        Ok(&args[if self.test(&args[0])? { 1 } else { 2 }])
    }

    /// A cell or an offset.
    #[inline]
    pub fn point(&mut self, expr: &Expr) -> Result<Cell, Fault> {
        match expr.op {
            Op::Here => self.really(self.here),
            Op::There => self.really(self.there),
            Op::Dir => Ok(self.dir),
            _ => self.compute_point(expr),
        }
    }

    fn compute_point(&mut self, expr: &Expr) -> Result<Cell, Fault> {
        let args = &expr.args[..];
        let point = match &expr.op {
            Op::Offset(offset) => Some(*offset),
            Op::Point => Some(Cell::new(
                self.integer(&args[0])?,
                self.integer(&args[1])?,
                self.integer(&args[2])?,
            )),
            Op::Shift => self.point(&args[0])?.plus(self.point(&args[1])?),
            Op::Unshift => self.point(&args[0])?.plus(self.point(&args[1])?.reversed()),
            Op::Scale => {
                let (offset, factor) = (self.point(&args[0])?, self.integer(&args[1])?);
                offset.zip(Cell::new(factor, factor, factor), i64::checked_mul)
            }
            Op::Wrap => {
                let cell = self.point(&args[0])?;
                Some(self.wrap_value(cell)?)
            }
            Op::Left => Some(Turn::LEFT.apply(self.point(&args[0])?)),
            Op::Right => Some(Turn::RIGHT.apply(self.point(&args[0])?)),
            Op::Turned => Some(self.point(&args[0]).map(|offset| self.turn.apply(offset))?),
            Op::First(tiles) => Some(self.first(tiles, expr)?),
            Op::Scan(tiles) => Some(self.scan(tiles, expr)?),
            _ => Some(self.word(expr).map(|word| self.heap.cell(word))?),
        };
        point.ok_or_else(|| overflow(expr))
    }

    fn read(&mut self, slot: usize) -> Word {
        fn intern(datum: &Datum, heap: &mut Heap) -> Word {
            match datum {
                Datum::Number(number) => *number,
                Datum::List(items) => {
                    let items: Vec<Word> = items.iter().map(|item| intern(item, heap)).collect();
                    heap.list(&items)
                }
            }
        }
        if self.interned_reads[slot] == NEVER {
            self.interned_reads[slot] = intern(&self.reads[slot], &mut self.heap);
        }
        self.interned_reads[slot]
    }

    fn index(&mut self, expr: &Expr, collection: Collection) -> Result<Word, Fault> {
        let (owner, index) = (self.word(&expr.args[0])?, self.integer(&expr.args[1])?);
        let item = match collection {
            Collection::List => self.heap.items(owner).get(index as usize).copied(),
            Collection::Set(_) => self
                .heap
                .members(owner, collection)
                .get(index as usize)
                .copied(),
        };
        item.ok_or_else(|| {
            Fault::at(expr.span, format!("the index {index} is out of range"))
                .label(format!("the size is {}", self.heap.size(owner)))
                .help("indices count from 0; a `when` that comes first can keep a move away from here")
        })
    }
}

fn overflow(expr: &Expr) -> Fault {
    Fault::at(expr.span, "the result does not fit in 64 bits").label("overflows")
}

#[inline]
fn arithmetic(expr: &Expr, left: Word, right: Word) -> Result<Word, Fault> {
    if left == NEVER || right == NEVER {
        return Ok(NEVER);
    }
    let result = match expr.op {
        Op::Add => left.checked_add(right),
        Op::Subtract => left.checked_sub(right),
        Op::Multiply => left.checked_mul(right),
        _ if right == 0 => {
            return Err(Fault::at(expr.span, "division by zero").label("the right side is 0"));
        }
        _ => {
            let rounded_up = left % right != 0 && (left < 0) != (right < 0);
            let quotient = left / right - Word::from(rounded_up);
            Some(if matches!(expr.op, Op::Divide) {
                quotient
            } else {
                left.wrapping_sub(quotient.wrapping_mul(right))
            })
        }
    };
    result
        .filter(|&result| result != NEVER)
        .ok_or_else(|| overflow(expr))
}
