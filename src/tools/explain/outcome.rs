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

/// What gives the ids in a row their meaning.
#[derive(Clone, Copy)]
pub struct Tabulated<'t> {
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

/// The states that rows are made for; with `before`, only those that differ from it.
pub fn state(table: Tabulated, state: StateId, before: Option<StateId>) -> String {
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
    let values = shown.map(|(index, own)| {
        format!(
            "{} = {}",
            own.name,
            Value::new(states.values(state)[index], &own.ty, machine)
        )
    });
    abridged(&some_of(values.collect(), ", "))
}

/// By tile where that is exact, and otherwise by symbol.
pub fn kinds(table: Tabulated, kinds: Kinds) -> String {
    let machine = table.moves.machine();
    let mut names = Vec::new();
    for (id, tile) in TileId::each(&machine.model().tiles) {
        let own = || {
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
        if own().any(|kind| !kinds.has(kind)) {
            names.extend(own().filter(|&kind| kinds.has(kind)).map(symbol));
        } else if own().next().is_some() {
            names.push(tile.name.clone());
        }
    }
    if kinds.has(OUTSIDE) {
        names.push("outside".into());
    }
    abridged(&some_of(names, ", "))
}

/// A probe that refuses just what is solid is a plain blocker.
pub fn probe(table: Tabulated, probe: &Probe) -> String {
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

fn then(table: Tabulated, from: StateId, next: StateId) -> String {
    if next == SAME {
        String::new()
    } else {
        format!(", then {}", state(table, next, Some(from)))
    }
}

/// Groups the kinds that may be entered by what `describe` says before and after their names.
fn by_kind(table: Tabulated, describe: impl Fn(Kind) -> Option<(String, String)>) -> String {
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
    groups.sort_by(|(own, _), _, (other, _), _| (own.len(), own).cmp(&(other.len(), other)));
    let group = |((cost, rest), own): (&(String, String), &Kinds)| {
        format!("{cost} onto {}{rest}", kinds(table, *own))
    };
    some_of(groups.iter().map(group).collect(), "; ")
}

pub fn leap(table: Tabulated, from: StateId, leap: &Leap) -> String {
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
