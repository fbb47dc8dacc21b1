//! A table with nothing left to work out: every state that can be reached, and its whole row.

use std::sync::Arc;

use indexmap::IndexSet;

use super::row::{Action, Entry, Row};
use super::{Padding, Table};
use crate::analysis::Shape;
use crate::error::Fault;
use crate::model::alphabet::OUTSIDE;
use crate::model::expr::Uses;
use crate::moves::{Moves, StateId, VariantId};

/// The word engine has planes for each state.
const MOST_STATES: usize = 256;

#[derive(Debug)]
pub struct CompleteTable {
    /// By state. `None` for one that cannot be reached from the starts.
    pub rows: Vec<Option<Arc<Row>>>,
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
        if let Some(large) = (0..model.states.len()).find(|&state| !table.terms.knows(state)) {
            let name = &model.states[large].name;
            return Ok(Err(format!(
                "the state `{name}` has too many values to tabulate"
            )));
        }
        if model.has_forced_move() {
            return Ok(Err("a move is forced".into()));
        }
        let mut all = Self {
            rows: Vec::new(),

            least_cost: u64::MAX,
            greatest_cost: 0,
            padding: table.terms.padding,
        };
        let mut states: IndexSet<StateId> = starts.iter().copied().collect();
        let mut done = 0;
        while let Some(&state) = states.get_index(done) {
            done += 1;
            if done > MOST_STATES {
                return Ok(Err(format!(
                    "more than {MOST_STATES} states can be reached"
                )));
            }
            let row = table.row(moves, state)?;
            for line in row.lines() {
                if let Err(variant) = all.note_costs(line.action) {
                    return Ok(Err(why_untabulated(moves, variant, line.action)));
                }
                line.action.add_next_states(&mut states);
            }
            if all.rows.len() <= state.index() {
                all.rows.resize(state.index() + 1, None);
            }
            all.rows[state.index()] = Some(row);
        }
        all.least_cost = all.least_cost.min(all.greatest_cost);

        Ok(Ok(all))
    }

    /// Fails with the variant if the action is not fully tabulated.
    fn note_costs(&mut self, action: &Action) -> Result<(), VariantId> {
        match action {
            Action::Leap(leap) => {
                for entry in leap.entries.iter() {
                    match *entry {
                        Entry::Blocked => {}
                        Entry::Go { cost, next: _ } => self.note_range(cost.into(), cost.into()),
                        Entry::Guarded { .. } | Entry::Ask => return Err(leap.variant),
                    }
                }
            }
            Action::Ray(ray) => {
                let steps = || ray.steps.iter().flatten();
                let dearest_step = steps().map(|step| u64::from(step.cost)).max().unwrap_or(0);
                let dearest_ride = dearest_step.saturating_mul(ray.most as u64);
                for step in steps() {
                    if let Some((cost, _)) = step.end {
                        let cost = u64::from(cost);
                        self.note_range(
                            u64::from(step.cost) + cost,
                            dearest_ride.saturating_add(cost),
                        );
                    }
                }
            }
            Action::ByHere(_, actions) => actions
                .iter()
                .try_for_each(|action| self.note_costs(action))?,
            Action::General(variant) => return Err(*variant),
        }
        Ok(())
    }

    fn note_range(&mut self, least: u64, greatest: u64) {
        self.least_cost = self.least_cost.min(least);
        self.greatest_cost = self.greatest_cost.max(greatest);
    }

    pub fn states(&self) -> impl Iterator<Item = (StateId, &Row)> {
        let rows = self.rows.iter().enumerate();
        rows.filter_map(|(index, row)| Some((StateId::new(index), row.as_deref()?)))
    }
}

fn why_untabulated(moves: &Moves, variant: VariantId, action: &Action) -> String {
    let model = moves.model();
    let rule = moves.variant(variant).rule;
    let uses = Uses::of(rule.exprs().chain(model.tile_exprs()));
    let is_only_the_edge = match action {
        Action::Leap(leap) => (0..OUTSIDE).all(|kind| leap.entry(kind).is_settled()),
        Action::General(_) => matches!(Shape::of(rule), Shape::Ray(..)),
        Action::Ray(_) | Action::ByHere(..) => false,
    };
    let what = if uses.any(Uses::ELAPSED) {
        "depends on `elapsed`"
    } else if uses.any(Uses::MAPS) {
        "depends on a map"
    } else if is_only_the_edge && model.wraps() {
        "can cross the edge of a wrapping board"
    } else if is_only_the_edge && model.exits() {
        "can leave the board"
    } else {
        "needs more than the tiles near it: a position, a far cell, a slide, or the cell left"
    };
    format!("the move `{}` {what}", rule.name)
}
