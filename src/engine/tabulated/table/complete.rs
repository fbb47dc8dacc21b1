//! A table with nothing left to work out: every state that can be reached, and its whole row.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::row::{Action, Effect, Leap};
use super::{Padding, Table};
use crate::base::error::Fault;
use crate::lang::model::alphabet::OUTSIDE;
use crate::lang::model::expr::Uses;
use crate::semantics::moves::{Moves, StateId};

/// The word engine has planes for each state.
const MOST_STATES: usize = 256;

#[derive(Debug)]
pub struct CompleteTable {
    /// The leaps of each state that can be reached from the starts. None has an unknown effect.
    pub rows: BTreeMap<StateId, Vec<Leap>>,
    pub least_cost: u64,
    pub greatest_cost: u64,
    pub padding: Padding,
}

impl CompleteTable {
    /// The inner error is why there is none, in words that follow "because".
    pub(super) fn new(
        table: &mut Table,
        moves: &mut Moves,
        starts: &[StateId],
    ) -> Result<Result<Self, String>, Fault> {
        let model = moves.model();
        if let Some(large) = (0..model.states.len()).find(|&state| !table.scope.knows(state)) {
            let name = &model.states[large].name;
            return Ok(Err(format!(
                "the state `{name}` has too many values to tabulate"
            )));
        }
        if model.has_forced_move() {
            return Ok(Err("a move is forced".into()));
        }
        let mut rows = BTreeMap::new();
        let mut states: IndexSet<StateId> = starts.iter().copied().collect();
        while let Some(&state) = states.get_index(rows.len()) {
            if rows.len() == MOST_STATES {
                return Ok(Err(format!(
                    "more than {MOST_STATES} states can be reached"
                )));
            }
            let mut leaps = Vec::new();
            for action in table.row(moves, state)? {
                match action {
                    Action::Leap(leap) if leap.is_fully_known() => leaps.push(leap.clone()),
                    _ => return Ok(Err(why_untabulated(moves, action))),
                }
                action.add_next_states(&mut states);
            }
            rows.insert(state, leaps);
        }
        let effects = rows.values().flatten().flat_map(|leap| leap.effects.iter());
        let costs = effects.filter_map(|effect| match *effect {
            Effect::Go { cost, next: _ } => Some(u64::from(cost)),
            Effect::Blocked | Effect::Unknown => None,
        });
        Ok(Ok(Self {
            least_cost: costs.clone().min().unwrap_or(0),
            greatest_cost: costs.max().unwrap_or(0),
            rows,
            padding: table.scope.padding,
        }))
    }
}

fn why_untabulated(moves: &Moves, action: &Action) -> String {
    let model = moves.model();
    let rule = moves.variant(action.variant()).rule;
    let uses = Uses::of(rule.exprs().chain(model.tile_exprs()));
    let is_only_the_edge = matches!(action, Action::Leap(leap)
        if (0..OUTSIDE).all(|kind| leap.effect(kind) != Effect::Unknown));
    let what = if rule.repeats() {
        "repeats"
    } else if uses.intersects(Uses::ELAPSED) {
        "depends on `elapsed`"
    } else if uses.intersects(Uses::MAPS) {
        "depends on a map"
    } else if is_only_the_edge && model.wraps() {
        "can cross the edge of a wrapping board"
    } else if is_only_the_edge && model.exits() {
        "can leave the board"
    } else {
        "needs more than the tiles near it: a position, a far cell, or the cell left"
    };
    format!("the move `{}` {what}", rule.name)
}
