//! The effects of the move table, in words.

use indexmap::IndexMap;

use crate::base::error::abridged;
use crate::engine::tabulated::table::TableScope;
use crate::engine::tabulated::table::row::{Effect, Leap, Probe, SAME};
use crate::lang::model::TileId;
use crate::lang::model::alphabet::{FIRST_WIDE, Kind, Kinds, OUTSIDE};
use crate::semantics::moves::{Moves, StateId};
use crate::solve::Value;

const MOST_LISTED: usize = 10;
pub const UNTABULATED: &str = "by its clauses";

/// What is needed to name the states and the kinds of cell in a row of the move table.
#[derive(Clone, Copy)]
pub struct TableContext<'t> {
    pub moves: &'t Moves<'t>,
    pub scope: &'t TableScope,
}

/// The first few, and how many more there are.
pub fn some_of(mut items: Vec<String>, joiner: &str) -> String {
    if items.len() > MOST_LISTED {
        let more = items.drain(MOST_LISTED - 1..).count();
        items.push(format!("and {more} more"));
    }
    items.join(joiner)
}

/// Such as "fuel = 2", for the states that the table covers. With `before`, only the values that differ from it.
pub fn state(table: TableContext, state: StateId, before: Option<StateId>) -> String {
    let states = table.moves.states();
    let machine = table.moves.machine();
    let differs = |index: usize| {
        before.is_none_or(|before| states.values(before)[index] != states.values(state)[index])
    };
    let shown = machine
        .model()
        .states
        .iter()
        .enumerate()
        .filter(|&(index, _)| table.scope.knows(index) && differs(index));
    let values = shown.map(|(index, declared)| {
        format!(
            "{} = {}",
            declared.name,
            Value::new(states.values(state)[index], &declared.ty, machine)
        )
    });
    abridged(&some_of(values.collect(), ", "))
}

/// Names kinds of cell: by their tile if all its kinds are among them, and otherwise by their symbols.
pub fn kinds(table: TableContext, kinds: Kinds) -> String {
    let machine = table.moves.machine();
    let mut names = Vec::new();
    for (id, tile) in TileId::each(&machine.model().tiles) {
        let of_tile = || {
            table
                .scope
                .kinds
                .iter()
                .filter(move |&kind| machine.alphabet().tile(kind) == Some(id))
        };
        let symbol = |kind: Kind| match kind {
            ..FIRST_WIDE => format!("`{}`", machine.alphabet().written(kind.into())),
            _ => format!("other {}", tile.name),
        };
        if of_tile().any(|kind| !kinds.has(kind)) {
            names.extend(of_tile().filter(|&kind| kinds.has(kind)).map(symbol));
        } else if of_tile().next().is_some() {
            names.push(tile.name.clone());
        }
    }
    if kinds.has(OUTSIDE) {
        names.push("outside".into());
    }
    abridged(&some_of(names, ", "))
}

/// A probe's offset and, unless it refuses exactly the solid tiles, the tiles that it allows.
pub fn probe(table: TableContext, probe: &Probe) -> String {
    let machine = table.moves.machine();
    let solid = &machine.model().solid;
    let is_solid = |kind| {
        machine
            .alphabet()
            .tile(kind)
            .map_or(solid.outside, |tile| solid.has(tile))
    };
    if table
        .scope
        .kinds
        .iter()
        .all(|kind| probe.kinds.has(kind) != is_solid(kind))
    {
        probe.offset.to_string()
    } else {
        format!("{} unless {}", probe.offset, kinds(table, probe.kinds))
    }
}

fn then(table: TableContext, from: StateId, next: StateId) -> String {
    if next == SAME {
        String::new()
    } else {
        format!(", then {}", state(table, next, Some(from)))
    }
}

/// Groups the kinds that may be entered by what `describe` says before and after their names.
fn by_kind(table: TableContext, describe: impl Fn(Kind) -> Option<(String, String)>) -> String {
    let mut groups: IndexMap<(String, String), Kinds> = IndexMap::new();
    // On a wrapping board, what lies over the edge is a tile like any other.
    for kind in table
        .scope
        .kinds
        .iter()
        .filter(|&kind| kind != OUTSIDE || table.moves.model().exits())
    {
        if let Some(words) = describe(kind) {
            groups.entry(words).or_default().insert(kind);
        }
    }
    groups.sort_by(|(cost, _), _, (other, _), _| (cost.len(), cost).cmp(&(other.len(), other)));
    let group = |((cost, rest), entered): (&(String, String), &Kinds)| {
        format!("{cost} onto {}{rest}", kinds(table, *entered))
    };
    some_of(groups.iter().map(group).collect(), "; ")
}

pub fn leap(table: TableContext, from: StateId, leap: &Leap) -> String {
    let describe = |kind| match leap.effect(kind) {
        Effect::Blocked => None,
        Effect::Go { cost, next } => Some((cost.to_string(), then(table, from, next))),
        Effect::Unknown => Some((UNTABULATED.into(), String::new())),
    };
    match leap.effects.len() {
        1 => describe(0)
            .map(|(cost, rest)| cost + &rest)
            .unwrap_or_default(),
        _ => by_kind(table, describe),
    }
}
