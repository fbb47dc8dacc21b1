//! How the board may change during play, and which tiles count as one there.

use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{BlockStep, Items, Model, Put, TileId, Tiles, To};

/// It only guides how a position holds the board, since a kernel notices a change that was not foreseen.
#[derive(Default)]
pub struct BoardChanges<'a> {
    /// The tiles whose cells are likely to change, and those that a `now` names.
    pub tiles: Tiles,
    pub puts: Vec<&'a Put>,
    /// What is left behind by a `shift` or by destruction.
    pub left_behind: Vec<TileId>,
    /// Whether contents go from one cell to another.
    pub moves_contents: bool,
    pub has_now: bool,
}

/// A cell, with the tiles that it has been found to be among.
type Known<'a> = (Op, Option<&'a Expr>, Tiles);

impl<'a> BoardChanges<'a> {
    pub fn of(model: &'a Model) -> Self {
        let mut changes = Self::default();
        for node in model.search_exprs().flat_map(Expr::nodes) {
            if let Op::Now(tiles) = node.op {
                changes.tiles.bits |= tiles.bits;
                changes.has_now = true;
            }
        }
        for tile in TileId::all(&model.tiles).filter(|&tile| model.is_remembered(tile)) {
            changes.tiles.bits |= tile.bit();
            changes.left_behind.push(model.rubble(tile));
        }
        let open = Tiles::matching(&model.tiles, |tile| !tile.solid);
        for rule in &model.moves {
            let mut known = Vec::new();
            rule.guards().for_each(|guard| learn(guard, &mut known));
            for choice in &rule.choices {
                let op = if choice.is_origin {
                    Op::Here
                } else {
                    Op::Local(choice.items.local)
                };
                known.extend(tiles_of(&choice.items).map(|tiles| (op, None, tiles)));
            }
            changes.note(&rule.block, open, &mut known);
        }
        changes
    }

    /// A cell of which nothing is known is taken to be one of `open`.
    fn note(&mut self, block: &'a [BlockStep], open: Tiles, known: &mut Vec<Known<'a>>) {
        for step in block {
            let tiles_at = |cell: &Expr| {
                let is_about = |(op, expr, _): &&Known| {
                    *op == cell.op && expr.is_none_or(|expr| expr.is_same(cell))
                };
                known
                    .iter()
                    .rfind(is_about)
                    .map_or(open, |(.., tiles)| *tiles)
                    .bits
            };
            let outer = known.len();
            match step {
                BlockStep::Put(put) => {
                    self.tiles.bits |= tiles_at(&put.cell);
                    self.puts.push(put);
                }
                BlockStep::Swap([one, other]) => {
                    self.tiles.bits |= tiles_at(one) | tiles_at(other);
                    self.moves_contents = true;
                }
                BlockStep::Shift { leaving, .. } => {
                    self.tiles.bits |= open.bits;
                    self.left_behind.push(*leaving);
                    self.moves_contents = true;
                }
                BlockStep::If { test, .. } | BlockStep::While { test, .. } => learn(test, known),
                BlockStep::For { items, .. } => {
                    known.extend(tiles_of(items).map(|tiles| (Op::Local(items.local), None, tiles)))
                }
                BlockStep::SetState(_)
                | BlockStep::Keep(..)
                | BlockStep::SetVariable(..)
                | BlockStep::Carry(_)
                | BlockStep::Fail(..) => {}
            }
            for inner in step.blocks() {
                self.note(inner, open, known);
                known.truncate(outer);
            }
        }
    }
}

fn learn<'a>(test: &'a Expr, known: &mut Vec<Known<'a>>) {
    match test.op {
        Op::And => test.args.iter().for_each(|part| learn(part, known)),
        Op::Is(tiles) => known.push((test.args[0].op.clone(), Some(&test.args[0]), tiles)),
        _ => {}
    }
}

fn tiles_of(items: &Items) -> Option<Tiles> {
    match items.args[0].op {
        Op::Now(tiles) => Some(tiles),
        _ => None,
    }
}

/// What a search can tell of a cell's content.
#[derive(Clone, Debug, PartialEq)]
pub struct Distinctions {
    /// By tile, the first that no clause tells from it.
    pub like: Vec<TileId>,
    pub sees_symbols: bool,
    pub sees_values: bool,
}

impl Distinctions {
    pub fn all(model: &Model) -> Self {
        Self {
            like: TileId::all(&model.tiles).collect(),
            sees_symbols: true,
            sees_values: true,
        }
    }

    pub fn of(model: &Model) -> Self {
        let (mut sees_symbols, mut sees_values) = (false, false);
        let mut groups = vec![model.solid];
        for node in model.search_exprs().flat_map(Expr::nodes) {
            match node.op {
                Op::Is(tiles) | Op::Scan(tiles) | Op::Now(tiles) => groups.push(tiles),
                Op::Symbol => sees_symbols = true,
                Op::Value | Op::DefaultValue => sees_values = true,
                // A tile's cost is a clause, and a tile that has any is like no other.
                Op::Cost | Op::Wrap => {}
                ref op if op.uses().intersects(Uses::CELLS) => return Self::all(model),
                _ => {}
            }
        }
        groups.extend(model.moves.iter().filter_map(|rule| match rule.to {
            To::Any(tiles) => Some(tiles),
            To::Offset | To::Cell(_) => None,
        }));
        let is_plain = |tile: TileId| model.tiles[tile].exprs().next().is_none();
        let are_alike = |one, other| {
            is_plain(one)
                && is_plain(other)
                && groups
                    .iter()
                    .all(|group| group.has(one) == group.has(other))
        };
        let like = |tile| {
            TileId::all(&model.tiles)
                .find(|&other| are_alike(tile, other))
                .unwrap_or(tile)
        };
        Self {
            like: TileId::all(&model.tiles).map(like).collect(),
            sees_symbols,
            sees_values,
        }
    }
}
