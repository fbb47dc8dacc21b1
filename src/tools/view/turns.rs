//! The route, turn by turn.

use std::sync::Arc;

use super::{View, columns};
use crate::base::error::abridged;
use crate::solve::Value;

/// A change to a larger set is shown as the members added and removed.
const MOST_MEMBERS_SHOWN: usize = 6;

pub fn list(view: &View) -> String {
    let heading = view.heading() + "\n";
    let Some(route) = view.answer.route() else {
        return heading;
    };
    let state = if route.start_state.is_empty() {
        ""
    } else {
        "state"
    };
    let total = if view.case.rules.model().query.minimize_max {
        "max"
    } else {
        "total"
    };
    let mut rows = vec![["turn", "action", "from", "to", "cost", total, state].map(String::from)];
    let cost = route.start_cost.to_string();
    let state = changes(view, &[], &route.start_state);
    rows.push([
        String::new(),
        "start".into(),
        String::new(),
        view.place(route.start),
        cost.clone(),
        cost,
        state,
    ]);
    let mut before = &route.start_state;
    for (step, turn) in route.steps.iter().zip(1_usize..) {
        rows.push([
            turn.to_string(),
            match &step.piece {
                Some(piece) => abridged(&format!("{piece} {}", step.action)),
                None => abridged(&step.action),
            },
            view.place(step.from),
            view.place(step.to),
            step.cost.to_string(),
            step.total.to_string(),
            changes(view, before, &step.state),
        ]);
        before = &step.state;
    }
    heading + &columns::table(&rows, &[0, 4, 5]).join("\n") + "\n"
}

fn changes(view: &View, before: &[(Arc<str>, Value)], after: &[(Arc<str>, Value)]) -> String {
    let change = |(index, (name, new)): (usize, &(Arc<str>, Value))| match (before.get(index), new)
    {
        (Some((_, old)), _) if old == new => None,
        (Some((_, Value::Set(old))), Value::Set(new)) if new.len() > MOST_MEMBERS_SHOWN => {
            let only_in = |set: &[Value], other: &[Value], sign: char| -> String {
                let members = set.iter().filter(|member| !other.contains(member));
                members
                    .map(|member| format!(" {sign} {}", written(view, member)))
                    .collect()
            };
            Some(format!(
                "{name}{}{}",
                only_in(old, new, '-'),
                only_in(new, old, '+')
            ))
        }
        _ => Some(format!("{name} = {}", written(view, new))),
    };
    after
        .iter()
        .enumerate()
        .filter_map(change)
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn written(view: &View, value: &Value) -> String {
    match value {
        Value::Cell(cell) => cell.written(view.has_levels()),
        Value::Set(members) => {
            format!(
                "{{{}}}",
                members
                    .iter()
                    .map(|member| written(view, member))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        _ => value.to_string(),
    }
}
