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
use crate::tools::generate::draft::{Draft, Item, check_cells, lengths, size_of};
use crate::tools::generate::guide::{Change, Guide};
use crate::tools::generate::paint::Painter;
use crate::tools::generate::parts::{Measure, Part, Shape};
use crate::tools::generate::plan::Role;
use crate::tools::generate::scope::Scope;
use crate::tools::generate::{Generator, Obstacle, Work};
use computer::{Checkpoint, Computer};
pub use ranges::Reaching;

/// For one round, or one cell, before the whole draft is given up.
const TRIES: usize = 30;
/// Cells and values in one draft.
pub const MOST_ITEMS: usize = 1 << 25;
/// What a value or a round counts for, since it takes more memory than a cell.
const ITEM_WEIGHT: usize = 8;
/// What a cell takes in a draft, in the copies that are kept and changed, and in the text.
const BYTES_PER_WEIGHT: u64 = 32;
/// An input of up to this weight is quick, even for a program in a slow language.
const QUICK_WEIGHT: usize = 41_000;
/// So many cells of a `fill` count for one that is drawn.
const FILLED_PER_DRAWN: usize = 64;

/// How large a draft should be.
#[derive(Clone, Copy)]
pub struct Scale {
    /// How far into each range to go, in percent.
    pub growth: i64,
    /// Widens every range that is not set. It rises when small drafts keep failing.
    pub stretch: i64,
    pub sizes: Sizes,
    pub reaching: Reaching,
}

impl Scale {
    pub const FULL: Self = Self {
        growth: 100,
        stretch: 1,
        sizes: Sizes::Usual,
        reaching: Reaching::Usual,
    };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sizes {
    Usual,
    Largest,
}

/// How much of an input is drafted.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Whole,
    /// It breaks off there, which does not keep the reader from reading that case.
    FirstCase,
}

pub struct Drafter<'w, 'g, 'a> {
    generator: &'g Generator<'a>,
    work: &'w mut Work<'g, 'a>,
    scale: Scale,
    scope: Scope<'a>,
    /// Only for an input that is computed.
    computer: Option<Computer<'a>>,
    draft: Draft<'a>,
    /// The item of the board that is in force.
    board: Option<usize>,
    /// For each place, its cell and the slot that chose it.
    places: Vec<Option<(Cell, usize)>>,
    /// The cells of that board that a start, a goal or a record has.
    taken: IndexSet<Cell>,
    /// The side of the corner that is used, if the board is wide and not drawn.
    corner: usize,
    weight: usize,
    /// Whether some size was taken from far up its promised range, which is done only while the input stays quick.
    is_bold: bool,
    /// By slot: the markers that the round under way is to read.
    markers: FxHashMap<usize, Datum>,
    reach: Reach,
    guide: Guide,
    /// The items whose values came from the guide.
    guided: Vec<usize>,
    /// Whether the board in force is not the guide's, so that the guide's coordinates are of no use.
    is_new_board: bool,
    /// Whether each case is made to keep the promises as soon as it is drafted.
    repairs: bool,
    /// The items that the case under way shares with others: those before each open `cases`, and its opening.
    shared: Vec<Range<usize>>,
}

impl<'w, 'g, 'a> Drafter<'w, 'g, 'a> {
    pub fn draft(work: &'w mut Work<'g, 'a>, scale: Scale) -> Result<Draft<'a>, Obstacle> {
        work.scale = scale;
        let mut drafter = Self::new(work, Guide::default(), Reach::Whole);
        drafter.repairs = drafter.generator.has_promises();
        drafter.level(&drafter.generator.plan.parts)?;
        Ok(drafter.draft)
    }

    /// Drafts `old` again, with some of its items changed.
    pub fn redraft(
        work: &'w mut Work<'g, 'a>,
        old: &Draft<'a>,
        changes: &FxHashMap<usize, Change>,
        reach: Reach,
    ) -> Result<Draft<'a>, Obstacle> {
        let mut drafter = Self::new(work, Guide::new(old, changes), reach);
        drafter.level(&drafter.generator.plan.parts)?;
        Ok(drafter.draft)
    }

    fn new(work: &'w mut Work<'g, 'a>, guide: Guide, reach: Reach) -> Self {
        let generator = work.generator;
        Self {
            generator,
            scale: work.scale,
            scope: Scope::new(&generator.plan, &work.clock),
            computer: generator
                .plan
                .is_computed
                .then(|| Computer::new(&generator.plan, &work.clock, generator.max_memory())),
            is_bold: false,
            markers: FxHashMap::default(),
            work,
            draft: Draft::default(),
            board: None,
            places: vec![None; generator.plan.places],
            taken: IndexSet::new(),
            corner: 0,
            weight: 0,
            reach,
            guide,
            guided: Vec::new(),
            is_new_board: false,
            repairs: false,
            shared: Vec::new(),
        }
    }

    fn weigh(&mut self, weight: usize) -> Result<(), Obstacle> {
        self.weight = self.weight.saturating_add(weight);
        if self.is_bold && self.weight > QUICK_WEIGHT {
            return Err(Obstacle::Slow);
        }
        if self.weight > MOST_ITEMS {
            return Err(Obstacle::TooLarge);
        }
        if self.weight as u64 * BYTES_PER_WEIGHT > self.generator.options.max_memory {
            return Err(Obstacle::out_of_memory("drafting it takes"));
        }
        Ok(self.work.clock.tick(weight)?)
    }

    fn push(&mut self, item: Item<'a>) -> Result<(), Obstacle> {
        let letters = match &item {
            Item::Value(_, Datum::List(letters)) => letters.len(),
            _ => 0,
        };
        if let (Item::Value(slot, datum), Some(computer)) = (&item, &mut self.computer)
            && !self.generator.plan.values[*slot].is_layer
        {
            computer.set(*slot, datum.clone());
        }
        self.draft.0.push(item);
        self.draft.replay(self.draft.0.len() - 1, &mut self.scope);
        self.weigh(ITEM_WEIGHT + letters)
    }

    /// The value of a size, a count, a bound or a test of the input.
    fn stated(&mut self, expr: &Expr) -> Result<Option<i64>, Obstacle> {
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

    fn parts(&mut self, parts: &[Part<'a>]) -> Result<(), Obstacle> {
        let first = self.draft.0.len();
        for part in parts {
            match part {
                Part::Literal(text) => self.push(Item::Literal(text))?,
                Part::SkipUntil(text) => self.push(Item::SkippedTo(text))?,
                &Part::Read(slot, token) => self.read(slot, token)?,
                Part::Board(shape) => {
                    self.add_board(*shape)?;
                    self.choose_again(first)?;
                }
                Part::Layer(layer, sizes) => self.layer(layer, sizes)?,
                Part::Loop(rounds, body) => self.rounds(*rounds, body)?,
                Part::If(test, [then, otherwise]) => {
                    let holds = self.computer().value(test)? != 0;
                    self.parts(if holds { then } else { otherwise })?;
                }
                Part::Silent(steps) => self.computer().run(steps)?,
            }
        }
        Ok(())
    }

    fn read(&mut self, slot: usize, token: Token) -> Result<(), Obstacle> {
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
        self.push(Item::Value(slot, datum))
    }

    fn layer(&mut self, layer: &Layer, sizes: &[Expr]) -> Result<(), Obstacle> {
        let size = self.computer().size(sizes)?;
        let token = self.generator.plan.values[layer.cells]
            .token
            .unwrap_or(Token::Integer);
        let mut cells = Vec::new();
        for rank in 0..size.cells() {
            if rank % size.width == 0 {
                self.push(Item::LineBreak)?;
            }
            self.read(layer.cells, token)?;
            if let Some(&Item::Value(_, Datum::Number(symbol))) = self.draft.0.last() {
                cells.push(symbol);
            }
        }
        self.push(Item::LineBreak)?;
        Ok(self.computer().set_layer(layer, size, cells)?)
    }

    /// What is read before the board, but is about it, could only be guessed.
    fn choose_again(&mut self, first: usize) -> Result<(), Obstacle> {
        let plan = &self.generator.plan;
        if plan.board_follows_values() {
            return Ok(());
        }
        for index in first..self.draft.0.len() {
            if let Item::Value(slot, _) = self.draft.0[index]
                && let value = &plan.values[slot]
                && let (Role::Coordinates(_) | Role::Symbols, Some(token)) =
                    (&value.role, value.token)
                && (self.is_new_board || self.guided.binary_search(&index).is_err())
            {
                self.draft.0[index] = Item::Value(slot, self.promised_value(slot, token)?);
            }
            self.draft.replay(index, &mut self.scope);
            if let Some(computer) = &mut self.computer {
                let slots = match &self.draft.0[index] {
                    Item::Value(slot, _) if !plan.values[*slot].is_layer => vec![*slot],
                    Item::Close(rounds) => rounds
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
    fn size(&mut self, shape: Shape<'a>, guided: Option<Size>) -> Result<Size, Obstacle> {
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
                .ok_or(Obstacle::NoCells(measure))?;
            *side = usize::try_from(length).unwrap_or(usize::MAX);
        }
        let cells = sides.into_iter().fold(1, usize::saturating_mul);
        self.weigh(if shape.format.is_some() || self.is_bold {
            cells
        } else {
            cells / FILLED_PER_DRAWN
        })?;
        Ok(size_of(sides))
    }

    fn add_board(&mut self, shape: Shape<'a>) -> Result<(), Obstacle> {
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
            .filter(|(own, _)| *own == size)
            .and_then(|(_, cells)| cells);
        self.is_new_board = kept.is_none();
        let cells = match kept {
            Some(cells) => cells,
            None if shape.format.is_none() => Vec::new(),
            None if palette.drawable().next().is_none() => {
                return Err(Obstacle::Unmet("grid".into()));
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
                check_cells(&cells, self.generator)?;
                cells
            }
        };
        if let Some(computer) = &mut self.computer {
            computer.set_board(shape, size, &cells, palette)?;
        }
        self.board = Some(self.draft.0.len());
        self.taken = ends.into_iter().collect();
        self.push(Item::Board(shape, size, cells))
    }
}
