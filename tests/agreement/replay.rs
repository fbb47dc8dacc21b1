//! Checks a route, move by move, against the reference.

use std::collections::BTreeSet;

use super::evaluate::Value as Plain;
use super::reference::{Made, Position, Reference};
use super::world::World;
use crate::lang::model::Goal;
use crate::lang::model::{Model, TileId};
use crate::{Answer, Value};
use crate::{Cell, Change};

pub fn plain(value: &Value, names: &[String]) -> Plain {
    match value {
        Value::Integer(number) => Plain::Number(*number),
        Value::Bool(truth) => Plain::Number((*truth).into()),
        Value::Name(name) => {
            Plain::Number(names.iter().position(|known| known == name).unwrap() as i64)
        }
        Value::Cell(point) | Value::Direction(point) => Plain::Point(*point),
        Value::List(items) => Plain::List(items.iter().map(|item| plain(item, names)).collect()),
        Value::Set(members) => {
            Plain::Set(members.iter().map(|member| plain(member, names)).collect())
        }
    }
}

/// Cells with their tiles and symbols. They are compared only where blocks change them, since a destroyed tile may
/// not be remembered.
pub type Changes = Vec<(Cell, TileId, i64)>;

pub fn outline_of(changes: &[Change], model: &Model) -> Changes {
    let compared = changes.iter().filter(|_| model.blocks_change_board());
    compared
        .map(|Change { cell, content, .. }| (*cell, content.tile, content.symbol.unwrap_or(0)))
        .collect()
}

pub fn changes(before: &Position, after: &Position, world: &World) -> Changes {
    let square = |at: &Position, cell: &Cell| *at.changed.get(cell).unwrap_or(&world.squares[cell]);
    let cells = BTreeSet::from_iter(before.changed.keys().chain(after.changed.keys()));
    let differs = |cell: &&Cell| {
        world.model.blocks_change_board() && square(before, cell) != square(after, cell)
    };
    cells
        .iter()
        .copied()
        .filter(differs)
        .map(|cell| (*cell, square(after, cell).tile, square(after, cell).symbol))
        .collect()
}

/// Makes each move of the route in the reference, which must end on a goal at the answer's cost.
pub fn replay(reference: &Reference, answer: &Answer) -> Result<(), String> {
    let model = reference.world.model;
    let Some(route) = answer.route() else {
        let needs_none = answer.cost().is_none()
            || matches!(model.query.goal, Goal::Farthest(Some(_))) && answer.cost() == Some(0);
        return if needs_none {
            Ok(())
        } else {
            Err("there is a cost but no route".into())
        };
    };
    let state = |named: &[(_, Value)]| {
        named
            .iter()
            .map(|(_, value)| plain(value, &model.names))
            .collect::<Vec<_>>()
    };
    let is_start = |(cost, at): &(i64, Position)| {
        *cost == route.start_cost
            && (at.cells().contains(&route.start) || !model.query.has_piece)
            && at.state == state(&route.start_state)
    };
    let (mut cost, mut at) = reference
        .starts()
        .into_iter()
        .find(is_start)
        .ok_or("the route begins at no start")?;
    for turn in route.steps.split_inclusive(|step| !step.destroys) {
        let actions: Vec<_> = turn
            .iter()
            .map(|step| (step.action.to_string(), step.cost))
            .collect();
        let last = &turn[turn.len() - 1];
        let fits = |made: &Made| {
            made.actions == actions
                && made.ends == [last.from, last.to]
                && made.to.state == state(&last.state)
                && made.dir == last.dir
                && made.chosen == state(&last.choices)
                && changes(&at, &made.to, &reference.world) == outline_of(&last.changes, model)
        };
        let made = reference
            .moves(&at, cost)
            .into_iter()
            .find(fits)
            .ok_or(format!("{last:?} is illegal"))?;
        cost = reference.total(cost, &made);
        at = made.to;
        if cost != last.total {
            return Err(format!("{last:?} should come to {cost}"));
        }
    }
    let is_goal = if matches!(model.query.goal, Goal::First { .. }) {
        let total = reference.cost_of_ending(&at, cost);
        cost += route.goal_cost;
        total == Some(cost)
    } else {
        answer.goal().is_none_or(|goal| at.cells().contains(&goal))
    };
    if !is_goal || answer.cost() != Some(cost) {
        return Err("the route ends at no goal, or at another cost".into());
    }
    Ok(())
}
