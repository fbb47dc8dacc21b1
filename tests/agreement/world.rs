//! The reference's view of a case: its squares, maps and values.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evaluate::{Scope, Value, add};
use super::findings::Searched;
use crate::lang::model::{Model, NamedSearch, TileId, Tiles};
use crate::semantics::eval::Datum;
use crate::{Case, Cell};

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Square {
    pub tile: TileId,
    pub symbol: i64,
    pub value: i64,
    pub put_value: Option<i64>,
}

type Searches<'a> = BTreeMap<(usize, Vec<Value>), Option<Rc<Searched<'a>>>>;

pub struct World<'a> {
    pub model: &'a Model,
    pub case: &'a Case<'a>,
    /// The case's, and then a search's arguments.
    pub reads: Vec<Value>,
    /// The margin too.
    pub squares: FxHashMap<Cell, Square>,
    pub maps: Vec<BTreeMap<Cell, i64>>,
    /// Whether something was worked out that is an error. Nothing found after that means anything.
    pub has_failed: std::cell::Cell<bool>,
    /// By the search and its arguments. `None` for one that is too large.
    pub searched: RefCell<Searches<'a>>,
    /// With joined pieces, the offsets that each symbol's covers.
    pub shapes: BTreeMap<i64, Vec<Cell>>,
}

impl<'a> World<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        Self::with(case, case.rules.written(), Vec::new())
    }

    pub fn of_search(case: &'a Case<'a>, search: &'a NamedSearch, arguments: &[Value]) -> Self {
        let numbers = arguments.iter().flat_map(|argument| match argument {
            Value::Point(cell) => [cell.level, cell.row, cell.col].map(Value::Number).to_vec(),
            other => vec![other.clone()],
        });
        let mut world = Self::with(case, &search.model, numbers.collect());
        for put in &search.puts {
            let here = world.point(&put.cell, &Scope::default());
            let scope = Scope {
                here,
                ..Scope::default()
            };
            let put_value = put.value.as_ref().map(|value| world.number(value, &scope));
            world.squares.insert(
                here,
                Square {
                    put_value,
                    ..world.plain(put.tile)
                },
            );
        }
        world
    }

    /// The cells that a piece covers from its own.
    pub fn covered(&self, (symbol, cell): (i64, Cell)) -> Vec<Cell> {
        let shape = self
            .shapes
            .get(&symbol)
            .map_or(&[Cell::STAY][..], |shape| shape);
        shape
            .iter()
            .map(|&offset| self.wrap(add(cell, offset, 1)))
            .collect()
    }

    fn with(case: &'a Case<'a>, model: &'a Model, arguments: Vec<Value>) -> Self {
        let board = &case.data.board;
        let alphabet = model.alphabet(board.numeric);
        let mut world = World {
            model,
            case,
            squares: FxHashMap::default(),
            maps: Vec::new(),
            has_failed: false.into(),
            reads: case.data.reads.iter().map(read).chain(arguments).collect(),
            searched: RefCell::default(),
            shapes: BTreeMap::new(),
        };
        if let Some((width, tile)) = &model.margin {
            let width = world.number(width, &Scope::default());
            let rows = if model.wrap_rows { 0 } else { width };
            let cols = if model.wrap_cols { 0 } else { width };
            for cell in board.size.iter() {
                for (row, col) in
                    (-rows..=rows).flat_map(|row| (-cols..=cols).map(move |col| (row, col)))
                {
                    world
                        .squares
                        .insert(add(cell, Cell::flat(row, col), 1), world.plain(*tile));
                }
            }
        }
        for cell in board.size.iter() {
            let tile = alphabet.tile(board.kind(cell)).unwrap();
            let symbol = board.symbol(cell, alphabet);
            let value = symbol.map_or(0, |symbol| alphabet.value_of_symbol(symbol));
            world.squares.insert(
                cell,
                Square {
                    tile,
                    symbol: symbol.unwrap_or(0),
                    value,
                    put_value: board.put_value(cell),
                },
            );
        }
        world
    }

    pub fn plain(&self, tile: TileId) -> Square {
        let alphabet = self.model.alphabet(self.case.data.board.numeric);
        let symbol = alphabet.first_symbol(tile);
        Square {
            tile,
            symbol: symbol.unwrap_or(0),
            value: symbol.map_or(0, |symbol| alphabet.value_of_symbol(symbol)),
            put_value: None,
        }
    }

    pub fn square(&self, cell: Cell, scope: &Scope) -> Option<Square> {
        scope
            .changed
            .get(&cell)
            .or_else(|| self.squares.get(&cell))
            .copied()
    }

    pub fn is(&self, cell: Cell, tiles: &Tiles, scope: &Scope) -> bool {
        self.square(cell, scope)
            .map_or(tiles.outside, |square| tiles.has(square.tile))
            || tiles.edge && self.case.data.board.size.is_edge(cell)
    }

    pub fn all(&self, tiles: &Tiles) -> Vec<Cell> {
        self.case
            .data
            .board
            .size
            .iter()
            .filter(|&cell| self.is(cell, tiles, &Scope::default()))
            .collect()
    }

    pub fn wrap(&self, Cell { level, row, col }: Cell) -> Cell {
        let size = self.case.data.board.size;
        let wrap = |at: i64, length: usize, wraps: bool| {
            if wraps {
                at.rem_euclid(length as i64)
            } else {
                at
            }
        };
        Cell::new(
            level,
            wrap(row, size.height, self.model.wrap_rows),
            wrap(col, size.width, self.model.wrap_cols),
        )
    }

    pub fn tile_cost(&self, cell: Cell, scope: &Scope) -> i64 {
        let Some(square) = self.square(cell, scope) else {
            return 1;
        };
        let mut inner = match scope.step_from {
            Some(here) if cell == scope.there => Scope {
                here,
                ..scope.clone()
            },
            _ => Scope {
                here: cell,
                there: cell,
                step_from: None,
                dir: Cell::STAY,
                ..scope.clone()
            },
        };
        let rubble = self.model.rubble(square.tile);
        if rubble != square.tile {
            inner.changed.insert(cell, self.plain(rubble));
        }
        self.model.tiles[rubble]
            .cost
            .as_ref()
            .map_or(1, |cost| self.number(cost, &inner))
    }

    /// Notes an error, and gives a value to go on with.
    pub fn fail<T>(&self, stand_in: T) -> T {
        self.has_failed.set(true);
        stand_in
    }
}

fn read(datum: &Datum) -> Value {
    match datum {
        Datum::Number(number) => Value::Number(*number),
        Datum::List(items) => Value::List(items.iter().map(read).collect()),
    }
}
