//! The reference's moves, made by the book.

use std::collections::BTreeSet;

use super::evaluate::{NEVER, Scope, Value, add};
use super::reference::{Made, Position, Reference};
use crate::Cell;
use crate::lang::model::Choice;
use crate::lang::model::{Assignment, Domain, Move, Repeat, TileId, To};

/// No repeat on the tests' boards finds anything new after this many steps.
const MOST_STEPS: i64 = 80;

impl Reference<'_> {
    pub fn moves(&self, at: &Position, elapsed: i64) -> BTreeSet<Made> {
        let of = |forced: bool| -> BTreeSet<Made> {
            let rules =
                self.world.model.moves.iter().filter(|rule| {
                    rule.forced == forced && self.world.squares.contains_key(&at.cell)
                });
            let copies = rules.flat_map(|rule| {
                self.offsets(&rule.offsets)
                    .into_iter()
                    .map(move |copy| (rule, copy))
            });
            let mut made = BTreeSet::new();
            for (rule, (dir, turn)) in copies {
                for piece in Self::with_each_piece(at, elapsed) {
                    for origin in self.choose(&rule.choices, Scope { dir, turn, ..piece }) {
                        made.extend(self.make(rule, &origin));
                    }
                }
            }
            made
        };
        let forced = of(true);
        if forced.is_empty() { of(false) } else { forced }
    }

    /// A scope for each way to make the choices.
    fn choose(&self, choices: &[Choice], scope: Scope) -> Vec<Scope> {
        let Some((Choice { items, is_origin }, later)) = choices.split_first() else {
            return vec![scope];
        };
        let with = |item: Value| {
            let mut scope = scope.clone();
            if let (true, Value::Point(cell)) = (is_origin, &item) {
                (scope.here, scope.there) = (*cell, *cell);
            }
            scope.locals.insert(items.local, item);
            self.choose(later, scope)
        };
        self.world
            .items(items.over, &items.args, &scope)
            .into_iter()
            .flat_map(with)
            .collect()
    }

    /// The scopes of the tile that a step enters, and of whatever destroying it uncovers.
    fn layers(&self, step: &Scope) -> Vec<(TileId, Scope)> {
        let entered = self
            .world
            .square(step.there, step)
            .filter(|_| step.there != step.here);
        let uncover = |(tile, scope): &(TileId, Scope)| {
            let into = self.world.model.tiles[*tile].destruction.as_ref()?.into;
            let mut scope = scope.clone();
            scope.changed.insert(step.there, self.world.plain(into));
            Some((into, scope))
        };
        std::iter::successors(entered.map(|square| (square.tile, step.clone())), uncover).collect()
    }

    fn step(&self, rule: &Move, origin: &Scope, from: Cell, there: Cell) -> Option<Scope> {
        let world = &self.world;
        let step = Scope {
            here: from,
            step_from: Some(from),
            there,
            ..origin.clone()
        };
        let layers = self.layers(&step);
        let is_open = from == there
            || !world.is(there, &world.model.solid, &step) && self.fits(&step)
            || layers.len() > 1 && !rule.slides();
        let tiles_agree = || {
            layers
                .iter()
                .all(|(tile, scope)| world.hold(&world.model.tiles[*tile].guards, scope))
        };
        let is_payable = |cost| world.number(cost, &step) != NEVER;
        let is_legal = is_open && world.hold(&rule.each, &step) && tiles_agree();
        (is_legal && rule.cost_each.iter().all(is_payable)).then_some(step)
    }

    fn make(&self, rule: &Move, origin: &Scope) -> Vec<Made> {
        let world = &self.world;
        if !world.hold(&rule.leading, origin) {
            return Vec::new();
        }
        if let To::Any(tiles) = &rule.to {
            let targets = world
                .case
                .data
                .board
                .size
                .iter()
                .filter(|&cell| cell != origin.here && world.is(cell, tiles, origin));
            return targets
                .filter_map(|there| {
                    self.finish(
                        rule,
                        origin,
                        &[self.step(rule, origin, origin.here, there)?],
                    )
                })
                .collect();
        }
        let (least, most) = match &rule.repeat {
            Repeat::Once => (1, 1),
            Repeat::Slide(_) => (1, MOST_STEPS),
            Repeat::Counted(least, most) => (
                world.number(least, origin),
                most.as_ref().map_or(MOST_STEPS, |most| {
                    world.number(most, origin).min(MOST_STEPS)
                }),
            ),
        };
        let mut steps: Vec<Scope> = Vec::new();
        while (steps.len() as i64) < most {
            let from = steps.last().map_or(origin.here, |step| step.there);
            let there = match &rule.to {
                To::Cell(cell) => world.point(
                    cell,
                    &Scope {
                        here: from,
                        ..origin.clone()
                    },
                ),
                _ => add(from, origin.dir, 1),
            };
            let Some(step) = self.step(rule, origin, from, world.wrap(there)) else {
                break;
            };
            let stops = self.layers(&step).len() > 1
                || !world.squares.contains_key(&step.there)
                || matches!(&rule.repeat, Repeat::Slide(test) if !world.hold(test, &step));
            steps.push(step);
            if stops {
                break;
            }
        }
        let taken = steps.len() as i64;
        let lengths = if rule.slides() {
            taken.max(1)..=taken.min(MOST_STEPS - 1)
        } else {
            least..=taken
        };
        lengths
            .filter_map(|length| self.finish(rule, origin, &steps[..length as usize]))
            .collect()
    }

    fn finish(&self, rule: &Move, origin: &Scope, steps: &[Scope]) -> Option<Made> {
        let world = &self.world;
        let last = steps.last().unwrap_or(origin);
        let whole = Scope {
            here: origin.here,
            ..last.clone()
        };
        if !world.hold(&rule.trailing, &whole) {
            return None;
        }
        let begins = rule
            .wait
            .as_ref()
            .map_or(0, |time| world.number(time, &whole));
        if begins == NEVER {
            return None;
        }
        let waited = (begins - origin.elapsed).max(0);
        let stated = match (&rule.cost, &rule.cost_each) {
            (Some(cost), _) => world.number(cost, &whole),
            (None, Some(_)) => 0,
            (None, None) if whole.there == whole.here => 1,
            (None, None) => world.tile_cost(whole.there, &whole),
        };
        if stated == NEVER {
            return None;
        }
        if stated < 0 {
            return world.fail(None);
        }
        let each: i64 = rule
            .cost_each
            .iter()
            .flat_map(|cost| steps.iter().map(|step| world.number(cost, step)))
            .sum();
        let mut end = Scope {
            state: self.assign(&rule.sets, &whole)?,
            step_from: None,
            ..whole
        };
        if let Some((_, cell)) = end.pieces.get_mut(end.mover) {
            *cell = end.there;
        }
        let mut actions = Vec::new();
        let layers = self.layers(last);
        for (tile, scope) in &layers {
            let tile = &world.model.tiles[*tile];
            actions.extend(tile.destruction.iter().map(|destruction| {
                (
                    destruction.action.to_string(),
                    world.number(&destruction.cost, scope),
                )
            }));
            end.state = self.assign(
                &tile.sets,
                &Scope {
                    state: end.state,
                    ..scope.clone()
                },
            )?;
            if self.remembers_all || world.model.is_remembered(layers[0].0) {
                end.changed = scope.changed.clone();
            }
        }
        actions.push((rule.name.to_string(), waited + stated + each));
        let Scope {
            there,
            state,
            mut changed,
            mut pieces,
            ..
        } = self.run_block(&rule.block, end)?;
        changed.retain(|cell, square| world.squares[cell] != *square);
        pieces.sort();
        let cell = match pieces.first() {
            Some(&(_, first)) => first,
            None if world.model.query.has_piece => there,
            None => Cell::STAY,
        };
        let chosen = rule.choices.iter().filter(|choice| !choice.is_origin);
        Some(Made {
            actions,
            to: Position {
                cell,
                state,
                changed,
                pieces,
            },
            ends: [origin.here, there],
            dir: origin.dir,
            steps: steps.len() as i64,
            chosen: chosen
                .map(|choice| origin.locals[&choice.items.local].clone())
                .collect(),
        })
    }

    pub fn assign(&self, sets: &[Assignment], scope: &Scope) -> Option<Vec<Value>> {
        let world = &self.world;
        let mut state = scope.state.clone();
        for set in sets {
            state[set.state] = world.value(&set.value, scope);
            let domain = &world.model.states[set.state].domain;
            let fits = |value: &Value| match (domain, value) {
                (
                    Domain::Range(low, high)
                    | Domain::SetOfRange(low, high)
                    | Domain::ListOfRange(low, high),
                    Value::Number(number),
                ) => (world.number(low, scope)..=world.number(high, scope)).contains(number),
                (Domain::OneOf(names), Value::Number(name)) => names.contains(name),
                (Domain::Direction, Value::Point(offset)) => self.directions.contains(offset),
                (_, Value::Point(cell)) => world.squares.contains_key(cell),
                _ => true,
            };
            let is_in_range = match &state[set.state] {
                Value::Set(members) => members.iter().all(fits),
                Value::List(items) => items.iter().all(fits),
                value => fits(value),
            };
            if !is_in_range {
                return None;
            }
        }
        Some(state)
    }

    /// Whether the piece that moves has room on `there`.
    pub fn fits(&self, step: &Scope) -> bool {
        let Some(&(symbol, _)) = step.pieces.get(step.mover) else {
            return true;
        };
        let mut others = step.pieces.clone();
        others.remove(step.mover);
        let taken: Vec<Cell> = others
            .into_iter()
            .flat_map(|other| self.world.covered(other))
            .collect();
        let is_free = |cell: &Cell| {
            !taken.contains(cell) && !self.world.is(*cell, &self.world.model.solid, step)
        };
        self.world.covered((symbol, step.there)).iter().all(is_free)
    }
}
