//! Makes a draft, step by step as the reader will read it.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::draft::{Draft, Item, check_cells, lengths, size_of};
use super::guide::{Change, Guide};
use super::paint::Painter;
use super::plan::{Measure, Part, Role, Rounds, Shape};
use super::scope::Scope;
use super::{Generator, Obstacle, Work, text};
use crate::Cell;
use crate::board::Size;
use crate::eval::Datum;
use crate::model::{Count, Token};

/// For one round, or one cell, before the whole draft is given up.
pub const TRIES: usize = 30;
/// Cells and values in one draft.
pub const MOST_ITEMS: usize = 1 << 25;
/// What a value or a round counts for, since it takes more memory than a cell.
const ITEM_WEIGHT: usize = 8;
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
}

impl Scale {
    pub const FULL: Self = Self {
        growth: 100,
        stretch: 1,
        sizes: Sizes::Usual,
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
    pub generator: &'g Generator<'a>,
    pub work: &'w mut Work<'g, 'a>,
    pub scale: Scale,
    pub scope: Scope<'a>,
    pub draft: Draft<'a>,
    /// The item of the board that is in force.
    pub board: Option<usize>,
    /// For each place, its cell and the slot that chose it.
    pub places: Vec<Option<(Cell, usize)>>,
    /// The cells of that board that a start, a goal or a record has.
    pub taken: IndexSet<Cell>,
    /// The side of the corner that is used, if the board is wide and not drawn.
    pub corner: usize,
    weight: usize,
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
        if self.weight > MOST_ITEMS {
            return Err(Obstacle::TooLarge);
        }
        Ok(self.work.clock.tick(weight)?)
    }

    fn push(&mut self, item: Item<'a>) -> Result<(), Obstacle> {
        let letters = match &item {
            Item::Value(_, Datum::List(letters)) => letters.len(),
            _ => 0,
        };
        self.draft.0.push(item);
        self.draft.replay(self.draft.0.len() - 1, &mut self.scope);
        self.weigh(ITEM_WEIGHT + letters)
    }

    fn truncate(&mut self, items: usize) {
        self.draft.0.truncate(items);
        self.guided.retain(|&index| index < items);
    }

    /// The whole input, or one round of a `cases`.
    fn level(&mut self, parts: &[Part<'a>]) -> Result<(), Obstacle> {
        let first = self.draft.0.len();
        let inner = parts.iter().position(Part::is_cases);
        self.parts(&parts[..inner.unwrap_or(parts.len())])?;
        let Some((Part::Loop(rounds, body), after)) =
            inner.and_then(|inner| parts[inner..].split_first())
        else {
            return self.repair_case(first);
        };
        self.repair_shared(first)?;
        self.shared.push(first..self.draft.0.len() + 2);
        let made = self.rounds(*rounds, body);
        self.shared.pop();
        made?;
        match self.reach {
            Reach::Whole => self.parts(after),
            Reach::FirstCase => Ok(()),
        }
    }

    /// The items from `first` on, after those that they share with other cases. Also says how many are shared.
    fn excerpt(&self, first: usize) -> (Draft<'a>, usize) {
        let mut items = Vec::new();
        for range in &self.shared {
            items.extend_from_slice(&self.draft.0[range.clone()]);
        }
        let shared = items.len();
        items.extend_from_slice(&self.draft.0[first..]);
        (Draft(items), shared)
    }

    fn repair_case(&mut self, first: usize) -> Result<(), Obstacle> {
        if !self.repairs || self.work.is_exhausted() {
            return Ok(());
        }
        let (excerpt, shared) = self.excerpt(first);
        let repaired = self.work.repair(excerpt, shared)?;
        self.truncate(first);
        self.draft.0.extend(repaired.0.into_iter().skip(shared));
        Ok(())
    }

    /// What many cases share can be changed only before any of them is drafted. So it is repaired
    /// together with a case that is drafted just for that.
    fn repair_shared(&mut self, first: usize) -> Result<(), Obstacle> {
        if !self.repairs || self.work.is_exhausted() || first == self.draft.0.len() {
            return Ok(());
        }
        let (excerpt, shared) = self.excerpt(first);
        let repaired =
            Drafter::redraft(self.work, &excerpt, &FxHashMap::default(), Reach::FirstCase)
                .and_then(|with_case| self.work.repair(with_case, shared));
        let repaired = match repaired {
            Ok(repaired) => repaired,
            Err(obstacle) if obstacle.is_limit() => return Err(obstacle),
            // The fault may be that one case's own.
            Err(_) => return Ok(()),
        };
        self.truncate(first);
        for item in repaired
            .0
            .into_iter()
            .skip(shared)
            .take_while(|item| !item.opens_cases())
        {
            if let Item::Board(..) = item {
                self.board = Some(self.draft.0.len());
                self.taken.clear();
            }
            self.push(item)?;
        }
        Ok(())
    }

    fn parts(&mut self, parts: &[Part<'a>]) -> Result<(), Obstacle> {
        let first = self.draft.0.len();
        for part in parts {
            match part {
                Part::Literal(text) => self.push(Item::Literal(text))?,
                &Part::Read(slot, token) => self.read(slot, token)?,
                Part::Board(shape) => {
                    self.add_board(*shape)?;
                    self.choose_again(first);
                }
                Part::Loop(rounds, body) => self.rounds(*rounds, body)?,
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
            Some(datum) if !is_stale && self.generator.settings.admits(slot, &datum) => {
                self.guided.push(self.draft.0.len());
                datum
            }
            _ => self.value(slot, token),
        };
        self.push(Item::Value(slot, datum))
    }

    /// What is read before the board, but is about it, could only be guessed.
    fn choose_again(&mut self, first: usize) {
        for index in first..self.draft.0.len() {
            if let Item::Value(slot, _) = self.draft.0[index]
                && let value = &self.generator.plan.values[slot]
                && let (Role::Coordinates(_) | Role::Symbols, Some(token)) =
                    (&value.role, value.token)
                && (self.is_new_board || self.guided.binary_search(&index).is_err())
            {
                self.draft.0[index] = Item::Value(slot, self.value(slot, token));
            }
            self.draft.replay(index, &mut self.scope);
        }
    }

    fn rounds(&mut self, rounds: Rounds<'a>, body: &[Part<'a>]) -> Result<(), Obstacle> {
        let is_cases = rounds.measure == Measure::Cases;
        let breaks_off = is_cases && self.reach == Reach::FirstCase;
        let count = match (rounds.count, self.guide.rounds()) {
            _ if breaks_off => 1,
            (Count::Times(times), _) => self
                .scope
                .number(times)
                .ok_or(Obstacle::Unmet(rounds.measure.name().into()))?,
            (_, Some(count)) => count as i64,
            (_, None) => self.extent(rounds.measure),
        };
        self.push(Item::Open(rounds))?;
        for _ in 0..count {
            let items = self.draft.0.len();
            let taken = self.taken.len();
            let board = self.board;
            let weight = self.weight;
            for tries in 1.. {
                let made = self.round(rounds, body);
                if made.is_err() || is_cases {
                    self.taken.truncate(taken);
                    self.board = board;
                }
                match made {
                    Ok(()) => break,
                    Err(obstacle) if tries == TRIES || obstacle.is_limit() => return Err(obstacle),
                    Err(_) => self.truncate(items),
                }
                self.weight = weight;
            }
        }
        if breaks_off {
            return Ok(());
        }
        self.push(Item::Close(rounds))
    }

    fn round(&mut self, rounds: Rounds<'a>, body: &[Part<'a>]) -> Result<(), Obstacle> {
        let first = self.draft.0.len();
        self.push(Item::Round)?;
        match rounds.measure {
            Measure::Cases => self.level(body)?,
            _ => self.parts(body)?,
        }
        if let Count::Until(terminator) = rounds.count {
            let written = text::write(&self.draft.0[first..], self.generator);
            let mut words = written.split_whitespace();
            if terminator
                .split_whitespace()
                .all(|word| words.next() == Some(word))
            {
                return Err(Obstacle::Terminator(terminator.clone()));
            }
        }
        Ok(())
    }

    /// Where the rules leave a side open, it is that of the guide's board, if there is one.
    fn size(&mut self, shape: Shape<'a>, guided: Option<Size>) -> Result<Size, Obstacle> {
        let mut sides = [1; 3];
        for ((side, expr), measure) in sides.iter_mut().zip(shape.sizes).zip(Measure::ALL) {
            let length = match (expr, guided) {
                (Some(expr), _) => self.scope.number(expr),
                (None, _) if measure == Measure::Depth => continue,
                (None, Some(size)) => Some(lengths(size)[measure as usize] as i64),
                (None, None) => Some(self.extent(measure)),
            };
            let length = length
                .filter(|&length| length > 0)
                .ok_or(Obstacle::NoCells(measure))?;
            *side = usize::try_from(length).unwrap_or(usize::MAX);
        }
        let cells = sides.into_iter().fold(1, usize::saturating_mul);
        self.weigh(if shape.format.is_some() {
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
                let cells = Painter {
                    palette,
                    settings,
                    random,
                    clock,
                    size,
                }
                .paint(&ends)?;
                check_cells(&cells, self.generator)?;
                cells
            }
        };
        self.board = Some(self.draft.0.len());
        self.taken = ends.into_iter().collect();
        self.push(Item::Board(shape, size, cells))
    }
}
