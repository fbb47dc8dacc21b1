//! A table with nothing left to work out: every state that can be reached, and its whole row.

use std::sync::Arc;

use super::Table;
use super::row::{Action, Entry, Row, SAME};
use super::state::StateId;

const MOST_STATES: usize = 256;

#[derive(Debug)]
pub struct Automaton {
    /// By state. `None` for one that cannot be reached from the starts.
    pub rows: Vec<Option<Arc<Row>>>,
    pub least_cost: u64,
    pub greatest_cost: u64,
    /// The rows again, with each next state replaced by the first that has the same row.
    pub merged: Vec<Option<Arc<Row>>>,
}

impl Automaton {
    /// Fails with the reason, in words that follow "because".
    pub(super) fn close(table: &mut Table, starts: &[StateId]) -> Result<Self, String> {
        let model = table.mover.machine.model;
        let large = model
            .states
            .iter()
            .enumerate()
            .find(|(index, _)| table.mover.states.small >> index & 1 == 0);
        if let Some((_, state)) = large {
            return Err(format!(
                "the state `{}` has too many values to tabulate",
                state.name
            ));
        } else if model.has_forced_move() {
            return Err("a move is forced".into());
        }
        let mut all = Self {
            rows: Vec::new(),
            least_cost: u64::MAX,
            greatest_cost: 0,
            merged: Vec::new(),
        };
        let (mut pending, mut count) = (starts.to_vec(), 0);
        while let Some(state) = pending.pop() {
            if state == SAME || all.rows.get(state as usize).is_some_and(Option::is_some) {
                continue;
            }
            count += 1;
            if count > MOST_STATES {
                return Err(format!("more than {MOST_STATES} states can be reached"));
            }
            let row = table.tabulated_row(state);
            for action in &row.free {
                all.take_in(action, &mut pending).map_err(|variant| {
                    let name = &table.mover.variants[variant].rule.name;
                    let what = match () {
                        () if model.wraps() => "can cross the edge of a wrapping board",
                        () if model.exits() => "can leave the board",
                        () => "needs more than the tiles near it: a position, a far cell, a slide, or the cell left",
                    };
                    format!("the move `{name}` {what}")
                })?;
            }
            all.rows
                .resize(all.rows.len().max(state as usize + 1), None);
            all.rows[state as usize] = Some(row);
        }
        all.least_cost = all.least_cost.min(all.greatest_cost);
        all.merge();
        Ok(all)
    }

    /// Notes an action's costs and next states, or names the move if it is not fully tabulated.
    fn take_in(&mut self, action: &Action, next_states: &mut Vec<StateId>) -> Result<(), usize> {
        let mut note = |least: u64, greatest: u64, next: StateId| {
            (self.least_cost, self.greatest_cost) =
                (self.least_cost.min(least), self.greatest_cost.max(greatest));
            if next_states.last() != Some(&next) {
                next_states.push(next);
            }
        };
        match action {
            Action::Leap(leap) => leap.entries.iter().try_for_each(|entry| match *entry {
                Entry::Blocked => Ok(()),
                Entry::Go { cost, next } => {
                    note(cost.into(), cost.into(), next);
                    Ok(())
                }
                Entry::Guarded { .. } | Entry::Ask => Err(leap.variant),
            }),
            Action::Ray(ray) => {
                let dearest_step = ray
                    .steps
                    .iter()
                    .flatten()
                    .map(|step| u64::from(step.cost))
                    .max()
                    .unwrap_or(0);
                for (step, (cost, next)) in ray
                    .steps
                    .iter()
                    .flatten()
                    .filter_map(|step| Some((step, step.end?)))
                {
                    let greatest = dearest_step
                        .saturating_mul(ray.most as u64)
                        .saturating_add(cost.into());
                    note(u64::from(step.cost) + u64::from(cost), greatest, next);
                }
                Ok(())
            }
            Action::ByHere(_, actions) => actions
                .iter()
                .try_for_each(|action| self.take_in(action, next_states)),
            Action::General(variant) => Err(*variant),
        }
    }

    fn merge(&mut self) {
        let first_like = |row: &Option<Arc<Row>>| {
            self.rows.iter().position(|other| other == row).unwrap_or(0) as StateId
        };
        let firsts: Vec<StateId> = self.rows.iter().map(first_like).collect();
        if firsts
            .iter()
            .zip(0..)
            .zip(&self.rows)
            .all(|((&first, own), row)| first == own || row.is_none())
        {
            return self.merged.clone_from(&self.rows);
        }
        let rewrite = |row: &Arc<Row>| {
            let mut row = Row::clone(row);
            row.free
                .iter_mut()
                .for_each(|action| redirect(action, &firsts));
            Arc::new(row)
        };
        self.merged = self
            .rows
            .iter()
            .map(|row| row.as_ref().map(rewrite))
            .collect();
    }

    pub fn states(&self) -> impl Iterator<Item = (StateId, &Row)> {
        (0..)
            .zip(&self.rows)
            .filter_map(|(state, row)| Some((state, &**row.as_ref()?)))
    }
}

fn redirect(action: &mut Action, firsts: &[StateId]) {
    let to_first = |next: &mut StateId| *next = firsts.get(*next as usize).copied().unwrap_or(SAME);
    match action {
        Action::Leap(leap) => {
            for entry in Arc::make_mut(&mut leap.entries) {
                if let Entry::Go { next, .. } = entry {
                    to_first(next);
                }
            }
        }
        Action::Ray(ray) => ray
            .steps
            .iter_mut()
            .flatten()
            .filter_map(|step| step.end.as_mut())
            .for_each(|(_, next)| to_first(next)),
        Action::ByHere(_, actions) => actions
            .iter_mut()
            .for_each(|action| redirect(action, firsts)),
        Action::General(_) => {}
    }
}
