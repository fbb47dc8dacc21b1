//! The reference's `then` and `after`, step by step.

use std::collections::BTreeMap;

use super::evaluate::{Scope, Value, add};
use super::reference::Reference;
use super::world::Square;
use crate::Cell;
use crate::lang::model::expr::Expr;
use crate::lang::model::{BlockStep, Put};

/// No `while` of the tests that ends at all takes more rounds.
const MOST_ROUNDS: usize = 300;

struct Run<'r, 'a> {
    reference: &'r Reference<'a>,
    scope: Scope,
    /// Inside a `together`, the board that is being made. Expressions see that of the scope.
    next: Option<BTreeMap<Cell, Square>>,
}

impl Reference<'_> {
    /// `None` if the block makes the move illegal.
    pub fn run_block(&self, block: &[BlockStep], scope: Scope) -> Option<Scope> {
        let mut run = Run {
            reference: self,
            scope,
            next: None,
        };
        run.steps(block)?;
        Some(run.scope)
    }
}

impl Run<'_, '_> {
    fn steps(&mut self, steps: &[BlockStep]) -> Option<()> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &BlockStep) -> Option<()> {
        let world = &self.reference.world;
        match step {
            BlockStep::SetState(set) => {
                self.scope.state = self
                    .reference
                    .assign(std::slice::from_ref(set), &self.scope)?
            }
            BlockStep::Keep(slot, value) | BlockStep::SetVariable(slot, value) => {
                let value = world.value(value, &self.scope);
                self.scope.locals.insert(*slot, value);
            }
            BlockStep::Carry(cell) => {
                let scope = &mut self.scope;
                scope.there = world.wrap(world.point(cell, scope));
                if let Some((_, cell)) = scope.pieces.get_mut(scope.mover) {
                    *cell = scope.there;
                }
                let is_inside = world.squares.contains_key(&scope.there);
                return (self.reference.fits(scope) && (is_inside || world.model.exits()))
                    .then_some(());
            }
            BlockStep::Put(put) => self.put(put)?,
            BlockStep::Swap([one, other]) => {
                let [(one, first), (other, second)] = [self.lift(one)?, self.lift(other)?];
                self.change(one, second);
                self.change(other, first);
            }
            BlockStep::Shift { cells, by, leaving } => {
                let by = world.point(by, &self.scope);
                let cells = world
                    .value(cells, &self.scope)
                    .items()
                    .into_iter()
                    .map(cell_of);
                let lifted: Vec<_> = cells
                    .map(|cell| self.lift_cell(cell))
                    .collect::<Option<_>>()?;
                lifted
                    .iter()
                    .for_each(|&(cell, _)| self.change(cell, world.plain(*leaving)));
                for (cell, square) in lifted {
                    let target = Some(world.wrap(add(cell, by, 1)));
                    self.change(
                        target.filter(|cell| world.squares.contains_key(cell))?,
                        square,
                    );
                }
            }
            BlockStep::If {
                test,
                then,
                otherwise,
            } => self.steps(if world.hold([test], &self.scope) {
                then
            } else {
                otherwise
            })?,
            BlockStep::For {
                items,
                toward,
                is_together,
                body,
            } => {
                let mut all = world.items(items.over, &items.args, &self.scope);
                if let Some(toward) = toward {
                    let way = world.point(toward, &self.scope);
                    let depth = |cell: Cell| {
                        -(cell.level * way.level + cell.row * way.row + cell.col * way.col)
                    };
                    all.sort_by_key(|item| (depth(cell_of(item.clone())), item.clone()));
                }
                let is_outermost = *is_together && self.next.is_none();
                if is_outermost {
                    self.next = Some(self.scope.changed.clone());
                }
                for item in all {
                    self.scope.locals.insert(items.local, item);
                    self.steps(body)?;
                }
                if is_outermost {
                    self.scope.changed = self.next.take()?;
                }
            }
            BlockStep::While { test, body } => {
                for _ in 0..MOST_ROUNDS {
                    if !world.hold([test], &self.scope) {
                        return Some(());
                    }
                    self.steps(body)?;
                }
                return world.fail(None);
            }
            BlockStep::Fail(..) => return None,
        }
        Some(())
    }

    fn put(&mut self, put: &Put) -> Option<()> {
        let world = &self.reference.world;
        let (cell, _) = self.lift(&put.cell)?;
        let mut square = world.plain(put.tile);
        if let Some(symbol) = &put.symbol {
            let alphabet = world.model.alphabet(world.case.data.board.numeric);
            square.symbol = world.number(symbol, &self.scope);
            square.value = alphabet.value_of_symbol(square.symbol);
            if alphabet.tile_of_symbol(square.symbol) != Some(put.tile) {
                return world.fail(None);
            }
        }
        self.change(cell, square);
        Some(())
    }

    fn lift(&self, cell: &Expr) -> Option<(Cell, Square)> {
        self.lift_cell(self.reference.world.point(cell, &self.scope))
    }

    /// It is an error off the board.
    fn lift_cell(&self, cell: Cell) -> Option<(Cell, Square)> {
        let world = &self.reference.world;
        Some((
            cell,
            world
                .square(cell, &self.scope)
                .or_else(|| world.fail(None))?,
        ))
    }

    fn change(&mut self, cell: Cell, square: Square) {
        self.next
            .as_mut()
            .unwrap_or(&mut self.scope.changed)
            .insert(cell, square);
    }
}

fn cell_of(item: Value) -> Cell {
    let Value::Point(cell) = item else {
        panic!("not a cell")
    };
    cell
}
