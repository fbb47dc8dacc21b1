//! Makes a draft, step by step as the reader will read it.

mod cases;
mod computer;
mod ranges;
mod rounds;
mod values;

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::Cell;
use crate::lang::model::expr::Expr;
use crate::lang::model::{Format, Layer, Token};
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;
use crate::semantics::eval::heap::NEVER;
use crate::tools::generate::draft::{Draft, DraftItem, check_cells, lengths, size_of};
use crate::tools::generate::guide::{Guide, ItemChange};
use crate::tools::generate::paint::Painter;
use crate::tools::generate::parts::{BoardSpec, InputPart, Measure};
use crate::tools::generate::plan::Role;
use crate::tools::generate::scope::DraftScope;
use crate::tools::generate::{Generator, Rejection, Work};
use computer::{Checkpoint, Computer};
pub use ranges::RangeBias;

/// Attempts at one round, or at finding one cell, before giving up.
const TRIES: usize = 30;
/// The limit on a draft's weight, in which a cell counts as 1.
pub const MOST_ITEMS: usize = 1 << 25;
/// The weight of a value or a round, which takes more memory than a cell.
const ITEM_WEIGHT: usize = 8;
/// The memory for one cell: in the draft, in its edited copies and in the text.
const BYTES_PER_WEIGHT: u64 = 32;
/// An input of up to this weight is quick, even for a program in a slow language.
const QUICK_WEIGHT: usize = 41_000;
/// This many cells of a `fill` weigh as much as one drawn cell.
const FILLED_PER_DRAWN: usize = 64;

/// How large a draft should be.
#[derive(Clone, Copy)]
pub struct Scale {
    /// How far into each range to go, in percent.
    pub growth: i64,
    /// Widens every range that is not set. It rises when small drafts keep failing.
    pub stretch: i64,
    pub sizes: Sizes,
    pub bias: RangeBias,
}

impl Scale {
    pub const FULL: Self = Self {
        growth: 100,
        stretch: 1,
        sizes: Sizes::Usual,
        bias: RangeBias::Usual,
    };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sizes {
    Usual,
    Largest,
}

/// How much of an input is drafted.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Whole,
    /// The draft ends after its first case, which the reader can still read.
    FirstCase,
}

pub struct Drafter<'w, 'g, 'a> {
    generator: &'g Generator<'a>,
    work: &'w mut Work<'g, 'a>,
    scale: Scale,
    scope: DraftScope<'a>,
    /// Only for an input that is computed.
    computer: Option<Computer<'a>>,
    draft: Draft<'a>,
    /// The index of the current board among the items.
    board: Option<usize>,
    /// By `Coordinate::place`: the cell that was chosen, and the slot whose value chose it.
    places: Vec<Option<(Cell, usize)>>,
    /// The cells of the current board that a start, a goal or a record already uses.
    taken: IndexSet<Cell>,
    /// On a wide `fill` board, coordinates stay in a corner square with this side.
    corner: usize,
    weight: usize,
    /// Whether a size came from high in its promised range. The draft must then stay within `QUICK_WEIGHT`.
    has_large_size: bool,
    /// By slot: the markers that the round under way is to read.
    markers: FxHashMap<usize, Datum>,
    coverage: Coverage,
    guide: Guide,
    /// The items whose values came from the guide.
    guided: Vec<usize>,
    /// Whether the current board was painted afresh, so that the guide's coordinates do not apply.
    is_new_board: bool,
    /// Whether each case is made to keep the promises as soon as it is drafted.
    repairs: bool,
    /// The items that the case under way shares with others: those before each open `cases`, and its opening.
    shared: Vec<Range<usize>>,
}

impl<'w, 'g, 'a> Drafter<'w, 'g, 'a> {
    pub fn draft(work: &'w mut Work<'g, 'a>, scale: Scale) -> Result<Draft<'a>, Rejection> {
        work.scale = scale;
        let mut drafter = Self::new(work, Guide::default(), Coverage::Whole);
        drafter.repairs = drafter.generator.has_promises();
        drafter.level(&drafter.generator.plan.parts)?;
        Ok(drafter.draft)
    }

    /// Drafts `old` again, with some of its items changed.
    pub fn redraft(
        work: &'w mut Work<'g, 'a>,
        old: &Draft<'a>,
        changes: &FxHashMap<usize, ItemChange>,
        coverage: Coverage,
    ) -> Result<Draft<'a>, Rejection> {
        let mut drafter = Self::new(work, Guide::new(old, changes), coverage);
        drafter.level(&drafter.generator.plan.parts)?;
        Ok(drafter.draft)
    }

    fn new(work: &'w mut Work<'g, 'a>, guide: Guide, coverage: Coverage) -> Self {
        let generator = work.generator;
        Self {
            generator,
            scale: work.scale,
            scope: DraftScope::new(&generator.plan, &work.clock),
            computer: generator
                .plan
                .is_computed
                .then(|| Computer::new(&generator.plan, &work.clock, generator.max_memory())),
            has_large_size: false,
            markers: FxHashMap::default(),
            work,
            draft: Draft::default(),
            board: None,
            places: vec![None; generator.plan.places],
            taken: IndexSet::new(),
            corner: 0,
            weight: 0,
            coverage,
            guide,
            guided: Vec::new(),
            is_new_board: false,
            repairs: false,
            shared: Vec::new(),
        }
    }

    fn weigh(&mut self, weight: usize) -> Result<(), Rejection> {
        self.weight = self.weight.saturating_add(weight);
        if self.has_large_size && self.weight > QUICK_WEIGHT {
            return Err(Rejection::Slow);
        }
        if self.weight > MOST_ITEMS {
            return Err(Rejection::TooLarge);
        }
        if self.weight as u64 * BYTES_PER_WEIGHT > self.generator.options.max_memory {
            return Err(Rejection::out_of_memory("drafting it takes"));
        }
        Ok(self.work.clock.tick(weight)?)
    }

    fn push(&mut self, item: DraftItem<'a>) -> Result<(), Rejection> {
        let letters = match &item {
            DraftItem::Value(_, Datum::List(letters)) => letters.len(),
            _ => 0,
        };
        if let (DraftItem::Value(slot, datum), Some(computer)) = (&item, &mut self.computer)
            && !self.generator.plan.values[*slot].is_layer
        {
            computer.set(*slot, datum.clone());
        }
        self.draft.0.push(item);
        self.draft.replay(self.draft.0.len() - 1, &mut self.scope);
        self.weigh(ITEM_WEIGHT + letters)
    }

    /// The value of a size, a count, a bound or a test of the input.
    fn stated(&mut self, expr: &Expr) -> Result<Option<i64>, Rejection> {
        let Some(computer) = &mut self.computer else {
            return Ok(self.scope.number(expr));
        };
        let value = computer.value(expr)?;
        Ok((value != NEVER).then_some(value))
    }

    fn computer(&mut self) -> &mut Computer<'a> {
        self.computer
            .as_mut()
            .expect("only an input that is computed has such a step")
    }

    fn checkpoint(&self, with_board: bool) -> Option<Checkpoint<'a>> {
        self.computer
            .as_ref()
            .map(|computer| computer.checkpoint(with_board))
    }

    fn restore(&mut self, checkpoint: Option<&Checkpoint<'a>>) {
        if let Some(checkpoint) = checkpoint {
            self.computer().restore(checkpoint);
        }
    }

    fn truncate(&mut self, items: usize) {
        self.draft.0.truncate(items);
        self.guided.retain(|&index| index < items);
    }

    fn parts(&mut self, parts: &[InputPart<'a>]) -> Result<(), Rejection> {
        let first = self.draft.0.len();
        for part in parts {
            match part {
                InputPart::Literal(text) => self.push(DraftItem::Literal(text))?,
                InputPart::SkipUntil(text) => self.push(DraftItem::SkippedTo(text))?,
                &InputPart::Read(slot, token) => self.read(slot, token)?,
                InputPart::Board(shape) => {
                    self.add_board(*shape)?;
                    self.choose_again(first)?;
                }
                InputPart::Layer(layer, sizes) => self.layer(layer, sizes)?,
                InputPart::Loop(rounds, body) => self.rounds(*rounds, body)?,
                InputPart::If(test, [then, otherwise]) => {
                    let holds = self.computer().value(test)? != 0;
                    self.parts(if holds { then } else { otherwise })?;
                }
                InputPart::Silent(steps) => self.computer().run(steps)?,
            }
        }
        Ok(())
    }

    fn read(&mut self, slot: usize, token: Token) -> Result<(), Rejection> {
        let value = &self.generator.plan.values[slot];
        let is_stale = self.is_new_board
            && !value.precedes_board
            && matches!(value.role, Role::Coordinates(_));
        let datum = match self.guide.value(slot) {
            Some(datum) if !is_stale && self.admits(slot, &datum)? => {
                self.guided.push(self.draft.0.len());
                datum
            }
            _ => match self.markers.get(&slot) {
                Some(marker) => marker.clone(),
                None => self.promised_value(slot, token)?,
            },
        };
        self.push(DraftItem::Value(slot, datum))
    }

    fn layer(&mut self, layer: &Layer, sizes: &[Expr]) -> Result<(), Rejection> {
        let size = self.computer().size(sizes)?;
        let token = self.generator.plan.values[layer.cells]
            .token
            .unwrap_or(Token::Integer);
        let mut cells = Vec::new();
        for rank in 0..size.cells() {
            if rank % size.width == 0 {
                self.push(DraftItem::LineBreak)?;
            }
            self.read(layer.cells, token)?;
            if let Some(&DraftItem::Value(_, Datum::Number(symbol))) = self.draft.0.last() {
                cells.push(symbol);
            }
        }
        self.push(DraftItem::LineBreak)?;
        Ok(self.computer().set_layer(layer, size, cells)?)
    }

    /// Draws again the coordinates and symbols that are read before the board, now that it is known.
    fn choose_again(&mut self, first: usize) -> Result<(), Rejection> {
        let plan = &self.generator.plan;
        if plan.board_follows_values() {
            return Ok(());
        }
        for index in first..self.draft.0.len() {
            if let DraftItem::Value(slot, _) = self.draft.0[index]
                && let value = &plan.values[slot]
                && let (Role::Coordinates(_) | Role::Symbols, Some(token)) =
                    (&value.role, value.token)
                && (self.is_new_board || self.guided.binary_search(&index).is_err())
            {
                self.draft.0[index] = DraftItem::Value(slot, self.promised_value(slot, token)?);
            }
            self.draft.replay(index, &mut self.scope);
            if let Some(computer) = &mut self.computer {
                let slots = match &self.draft.0[index] {
                    DraftItem::Value(slot, _) if !plan.values[*slot].is_layer => vec![*slot],
                    DraftItem::Close(rounds) => rounds
                        .lists
                        .iter()
                        .map(|&(_, list)| list)
                        .filter(|&list| plan.is_flat_list(list))
                        .collect(),
                    _ => Vec::new(),
                };
                for slot in slots {
                    computer.set(slot, self.scope.get(slot).clone());
                }
            }
        }
        Ok(())
    }

    /// Where the rules leave a side open, it is that of the guide's board, if there is one.
    fn size(&mut self, shape: BoardSpec<'a>, guided: Option<Size>) -> Result<Size, Rejection> {
        let mut sides = [1; 3];
        for ((side, expr), measure) in sides.iter_mut().zip(shape.sizes).zip(Measure::ALL) {
            let length = match (expr, guided) {
                (Some(expr), _) => self.stated(expr)?,
                (None, _) if measure == Measure::Depth => continue,
                (None, Some(size)) => Some(lengths(size)[measure as usize] as i64),
                (None, None) => Some(
                    self.promised_width(measure)
                        .unwrap_or_else(|| self.extent(measure)),
                ),
            };
            let length = length
                .filter(|&length| length > 0)
                .ok_or(Rejection::NoCells(measure))?;
            *side = usize::try_from(length).unwrap_or(usize::MAX);
        }
        let cells = sides.into_iter().fold(1, usize::saturating_mul);
        self.weigh(if shape.format.is_some() || self.has_large_size {
            cells
        } else {
            cells / FILLED_PER_DRAWN
        })?;
        Ok(size_of(sides))
    }

    fn add_board(&mut self, shape: BoardSpec<'a>) -> Result<(), Rejection> {
        let Generator {
            plan,
            palette,
            settings,
            ..
        } = self.generator;
        let guided = self.guide.board();
        let size = self.size(shape, guided.as_ref().map(|(size, _)| *size))?;
        self.scope.set_size(size);
        self.corner = self.work.random.within(3..=self.side()) as usize;
        let fixed = plan
            .ends
            .iter()
            .filter(|end| !plan.is_chosen(end))
            .filter_map(|end| self.scope.cell(end));
        let ends: Vec<Cell> = fixed.filter(|&cell| size.contains(cell)).collect();
        let kept = guided
            .filter(|(old, _)| *old == size)
            .and_then(|(_, cells)| cells);
        self.is_new_board = kept.is_none();
        let cells = match kept {
            Some(cells) => cells,
            None if shape.format.is_none() => Vec::new(),
            None if palette.drawable().next().is_none() => {
                return Err(Rejection::Unmet("grid".into()));
            }
            None => {
                let Work { random, clock, .. } = self.work;
                let mut cells = Painter {
                    palette,
                    settings,
                    random,
                    clock,
                    size,
                }
                .paint(&ends)?;
                if matches!(shape.format, Some(Format::AmongText { .. }))
                    && !self.generator.draws_lone_grid()
                {
                    self.work.wall_in(&mut cells, size);
                }
                self.work.join_pieces(&mut cells, size);
                check_cells(&cells, size, self.generator)?;
                cells
            }
        };
        if let Some(computer) = &mut self.computer {
            computer.set_board(shape, size, &cells, palette)?;
        }
        self.board = Some(self.draft.0.len());
        self.taken = ends.into_iter().collect();
        self.push(DraftItem::Board(shape, size, cells))
    }
}
