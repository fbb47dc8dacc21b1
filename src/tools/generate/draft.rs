//! An input that is still values, boards and rounds, so that it can be changed and stay well formed.

use std::ops::Range;

use super::parts::{End, Measure, Rounds, Shape};
use super::plan::Plan;
use super::scope::Scope;
use super::{Generator, Obstacle};
use crate::Cell;
use crate::base::meter::Clock;
use crate::lang::model::expr::Expr;
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;

#[derive(Clone)]
pub enum Item<'a> {
    Literal(&'a str),
    /// The text of a `skip until`.
    SkippedTo(&'a str),
    Value(usize, Datum),
    /// The cells are symbols in reading order. A `fill` has none.
    Board(Shape<'a>, Size, Vec<i64>),
    Open(Rounds<'a>),
    /// Begins a round of the innermost open loop.
    Round,
    Close(Rounds<'a>),
    /// Stands around each row of a layer.
    LineBreak,
}

impl Item<'_> {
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
pub struct Draft<'a>(pub Vec<Item<'a>>);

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
    /// The cells of its boards, and one for anything else.
    pub fn weight(&self) -> usize {
        self.0
            .iter()
            .map(|item| item.size().map_or(1, |size| size.cells()))
            .sum()
    }

    /// For each case, the item of its board.
    pub fn boards_of_cases(&self) -> Vec<usize> {
        let mut boards = Vec::new();
        let mut board = 0;
        // For each open loop, whether its rounds are cases and how many have begun.
        let mut open: Vec<(bool, usize)> = Vec::new();
        for (index, item) in self.0.iter().enumerate() {
            let ends_round = matches!(item, Item::Round | Item::Close(_));
            if ends_round && matches!(open.last(), Some((true, 1..))) {
                boards.push(board);
            }
            match (item, open.last_mut()) {
                (Item::Board(..), _) => board = index,
                (Item::Open(rounds), _) => open.push((rounds.is_answered, 0)),
                (Item::Round, Some((_, begun))) => *begun += 1,
                (Item::Close(_), _) => drop(open.pop()),
                _ => {}
            }
        }
        if !self.0.iter().any(Item::opens_cases) {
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
                Item::Open(_) => depth += 1,
                Item::Close(_) if depth > 0 => depth -= 1,
                Item::Round if depth == 0 => bounds.push(index),
                Item::Close(_) => {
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
            Item::Board(shape, size, _) => {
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
            Item::Open(Rounds { end, measure, .. }) => {
                let expr = match end {
                    End::Count(times) => Some(*times),
                    // Its rounds change only with what it runs over.
                    End::Items(_) => return Vec::new(),
                    End::Input | End::Line | End::Terminator(_) => None,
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

    /// Tells `scope` what reading this item would.
    pub fn replay(&self, item: usize, scope: &mut Scope) {
        match &self.0[item] {
            Item::Value(slot, datum) => scope.set(*slot, datum.clone()),
            Item::Board(_, size, _) => scope.set_size(*size),
            Item::Close(Rounds { lists, .. }) if !lists.is_empty() => {
                let is_own = |own: &Item| matches!(own, Item::Open(rounds) if std::ptr::eq(rounds.lists, *lists));
                let body = &self.0[self.0[..item].iter().rposition(is_own).unwrap_or(0)..item];
                for &(slot, list) in *lists {
                    let items = body.iter().filter_map(|item| match item {
                        Item::Value(own, datum) if *own == slot => Some(datum.clone()),
                        _ => None,
                    });
                    scope.set(list, Datum::List(items.collect()));
                }
            }
            _ => {}
        }
    }

    /// The cells of `start at` and `goal at` in its last case, where the values and the board's size tell them.
    pub fn ends(&self, plan: &Plan<'a>, clock: &Clock) -> Vec<Cell> {
        let mut scope = Scope::new(plan, clock);
        for item in 0..self.0.len() {
            self.replay(item, &mut scope);
        }
        plan.ends.iter().filter_map(|end| scope.cell(end)).collect()
    }

    /// Whether its sizes and counts agree with what it holds, and all of it with the settings.
    pub fn check(&self, generator: &Generator<'a>, clock: &Clock) -> Result<(), Obstacle> {
        let Generator { plan, settings, .. } = generator;
        let mut scope = Scope::new(plan, clock);
        for (index, item) in self.0.iter().enumerate() {
            for Extent {
                measure,
                length,
                expr,
                ..
            } in self.extents_at(index)
            {
                let length = length as i64;
                // A draft that is computed is only ever changed by drafting it again.
                let is_stated = plan.is_computed
                    || expr
                        .and_then(|expr| scope.number(expr))
                        .is_none_or(|stated| stated == length);
                if !is_stated
                    || settings.measures[measure as usize]
                        .as_ref()
                        .is_some_and(|own| !own.contains(&length))
                {
                    return Err(Obstacle::Unmet(measure.name().into()));
                }
            }
            match item {
                Item::Value(slot, datum) if !settings.admits(*slot, datum) => {
                    return Err(Obstacle::Unmet(plan.model.reads[*slot].name.clone()));
                }
                Item::Board(_, _, cells) if !cells.is_empty() => check_cells(cells, generator)?,
                _ => {}
            }
            self.replay(index, &mut scope);
        }
        Ok(())
    }
}

pub fn check_cells(
    cells: &[i64],
    Generator {
        palette, settings, ..
    }: &Generator,
) -> Result<(), Obstacle> {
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
    {
        Some(tile) => Err(Obstacle::Unmet(palette.model.tiles[tile].name.clone())),
        None => Ok(()),
    }
}
