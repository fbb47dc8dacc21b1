//! A draft: an input held as values, boards and loops, so that it can be edited and stay well formed.

use std::ops::Range;

use super::parts::{BoardSpec, LoopEnd, LoopSpec, Measure};
use super::plan::InputPlan;
use super::scope::DraftScope;
use super::{Generator, Rejection};
use crate::Cell;
use crate::base::meter::Clock;
use crate::lang::model::expr::Expr;
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;

#[derive(Clone)]
pub enum DraftItem<'a> {
    Literal(&'a str),
    /// The text of a `skip until`.
    SkippedTo(&'a str),
    Value(usize, Datum),
    /// The cells are symbols in reading order. A `fill` has none.
    Board(BoardSpec<'a>, Size, Vec<i64>),
    Open(LoopSpec<'a>),
    /// Begins a round of the innermost open loop.
    Round,
    Close(LoopSpec<'a>),
    /// Stands around each row of a layer.
    LineBreak,
}

impl DraftItem<'_> {
    pub fn size(&self) -> Option<Size> {
        match self {
            Self::Board(_, size, _) => Some(*size),
            _ => None,
        }
    }

    pub fn opens_cases(&self) -> bool {
        matches!(self, Self::Open(rounds) if rounds.measure == Measure::Cases)
    }
}

/// In the order of the text.
#[derive(Clone, Default)]
pub struct Draft<'a>(pub Vec<DraftItem<'a>>);

/// One axis of a board, or the rounds of a loop.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    pub item: usize,
    pub measure: Measure,
    pub length: usize,
    /// What the rules say that the length is.
    pub expr: Option<&'a Expr>,
}

pub fn lengths(size: Size) -> [usize; 3] {
    [size.depth, size.height, size.width]
}

pub fn size_of([depth, height, width]: [usize; 3]) -> Size {
    Size {
        depth,
        height,
        width,
    }
}

/// The cell of this rank in reading order.
pub fn cell_of(size: Size, rank: usize) -> Cell {
    let line = rank / size.width;
    Cell::new(
        (line / size.height) as i64,
        (line % size.height) as i64,
        (rank % size.width) as i64,
    )
}

impl<'a> Draft<'a> {
    /// A measure of its size: one for each cell of a board, and one for each other item.
    pub fn weight(&self) -> usize {
        self.0
            .iter()
            .map(|item| item.size().map_or(1, |size| size.cells()))
            .sum()
    }

    /// For each case, the index of its board among the items.
    pub fn boards_of_cases(&self) -> Vec<usize> {
        let mut boards = Vec::new();
        let mut board = 0;
        // For each open loop, whether its rounds are cases and how many have begun.
        let mut open: Vec<(bool, usize)> = Vec::new();
        for (index, item) in self.0.iter().enumerate() {
            let ends_round = matches!(item, DraftItem::Round | DraftItem::Close(_));
            if ends_round && matches!(open.last(), Some((true, 1..))) {
                boards.push(board);
            }
            match (item, open.last_mut()) {
                (DraftItem::Board(..), _) => board = index,
                (DraftItem::Open(rounds), _) => open.push((rounds.is_answered, 0)),
                (DraftItem::Round, Some((_, begun))) => *begun += 1,
                (DraftItem::Close(_), _) => drop(open.pop()),
                _ => {}
            }
        }
        if !self.0.iter().any(DraftItem::opens_cases) {
            boards.push(board);
        }
        boards
    }

    /// The items of each round of the loop that opens at `open`.
    pub fn rounds(&self, open: usize) -> Vec<Range<usize>> {
        let mut bounds = Vec::new();
        let mut depth = 0;
        for (index, item) in self.0.iter().enumerate().skip(open + 1) {
            match item {
                DraftItem::Open(_) => depth += 1,
                DraftItem::Close(_) if depth > 0 => depth -= 1,
                DraftItem::Round if depth == 0 => bounds.push(index),
                DraftItem::Close(_) => {
                    bounds.push(index);
                    break;
                }
                _ => {}
            }
        }
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    pub fn extents_at(&self, item: usize) -> Vec<Extent<'a>> {
        match &self.0[item] {
            DraftItem::Board(shape, size, _) => {
                let axes = Measure::ALL
                    .into_iter()
                    .zip(lengths(*size))
                    .zip(shape.sizes);
                axes.map(|((measure, length), expr)| Extent {
                    item,
                    measure,
                    length,
                    expr,
                })
                .collect()
            }
            DraftItem::Open(LoopSpec { end, measure, .. }) => {
                let expr = match end {
                    LoopEnd::Count(times) => Some(*times),
                    // A `for` has one round for each item, so its rounds cannot be cut directly.
                    LoopEnd::Items(_) => return Vec::new(),
                    LoopEnd::Input | LoopEnd::Line | LoopEnd::Terminator(_) => None,
                };
                vec![Extent {
                    item,
                    measure: *measure,
                    length: self.rounds(item).len(),
                    expr,
                }]
            }
            _ => Vec::new(),
        }
    }

    pub fn extents(&self) -> Vec<Extent<'a>> {
        (0..self.0.len())
            .flat_map(|item| self.extents_at(item))
            .collect()
    }

    /// Updates `scope` as reading this item would.
    pub fn replay(&self, item: usize, scope: &mut DraftScope) {
        match &self.0[item] {
            DraftItem::Value(slot, datum) => scope.set(*slot, datum.clone()),
            DraftItem::Board(_, size, _) => scope.set_size(*size),
            DraftItem::Close(LoopSpec { lists, .. }) if !lists.is_empty() => {
                let is_opening = |other: &DraftItem| matches!(other, DraftItem::Open(rounds) if std::ptr::eq(rounds.lists, *lists));
                let body = &self.0[self.0[..item].iter().rposition(is_opening).unwrap_or(0)..item];
                for &(slot, list) in *lists {
                    let items = body.iter().filter_map(|item| match item {
                        DraftItem::Value(read, datum) if *read == slot => Some(datum.clone()),
                        _ => None,
                    });
                    scope.set(list, Datum::List(items.collect()));
                }
            }
            _ => {}
        }
    }

    /// The cells of `start at` and `goal at` in its last case, where the values and the board's size tell them.
    pub fn ends(&self, plan: &InputPlan<'a>, clock: &Clock) -> Vec<Cell> {
        let mut scope = DraftScope::new(plan, clock);
        for item in 0..self.0.len() {
            self.replay(item, &mut scope);
        }
        plan.ends.iter().filter_map(|end| scope.cell(end)).collect()
    }

    /// Whether its sizes and counts agree with what it holds, and all of it with the settings.
    pub fn check(&self, generator: &Generator<'a>, clock: &Clock) -> Result<(), Rejection> {
        let Generator { plan, settings, .. } = generator;
        let mut scope = DraftScope::new(plan, clock);
        for (index, item) in self.0.iter().enumerate() {
            for extent in self.extents_at(index) {
                let (measure, length, expr) = (extent.measure, extent.length as i64, extent.expr);
                // A computed draft is redrafted after each edit, so its sizes always agree.
                let is_stated = plan.is_computed
                    || expr
                        .and_then(|expr| scope.number(expr))
                        .is_none_or(|stated| stated == length);
                if !is_stated
                    || settings.measures[measure as usize]
                        .as_ref()
                        .is_some_and(|range| !range.contains(&length))
                {
                    return Err(Rejection::Unmet(measure.name().into()));
                }
            }
            match item {
                DraftItem::Value(slot, datum) if !settings.admits(*slot, datum) => {
                    return Err(Rejection::Unmet(plan.model.reads[*slot].name.clone()));
                }
                DraftItem::Board(_, size, cells) if !cells.is_empty() => {
                    check_cells(cells, *size, generator)?
                }
                _ => {}
            }
            self.replay(index, &mut scope);
        }
        Ok(())
    }
}

/// Whether a board has as many of each tile as the settings and the quotas demand, and no joined piece in parts.
pub fn check_cells(cells: &[i64], size: Size, generator: &Generator) -> Result<(), Rejection> {
    let (palette, settings) = (&generator.palette, &generator.settings);
    let census = palette.census(cells);
    let is_miscounted = |&tile: &usize| {
        settings.tiles[tile]
            .as_ref()
            .is_some_and(|quantity| !quantity.on(cells.len()).contains(&census[tile]))
    };
    let mut quotas = palette
        .quotas
        .iter()
        .filter(|quota| quota.tiles & settings.counted_tiles() == 0);
    let missing = quotas
        .find(|quota| quota.count(&census) < quota.least)
        .map(|quota| quota.tiles.trailing_zeros());
    match (0..census.len())
        .find(is_miscounted)
        .or(missing.map(|tile| tile as usize))
        .or_else(|| Some(super::joined::scattered_piece(cells, size, palette)?.index()))
    {
        Some(tile) => Err(Rejection::Unmet(palette.model.tiles[tile].name.clone())),
        None => Ok(()),
    }
}
