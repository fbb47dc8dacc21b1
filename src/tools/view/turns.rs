//! The route, turn by turn.

use std::sync::Arc;

use indexmap::IndexMap;

use super::terminal;
use super::{View, columns};
use crate::base::error::abridged;
use crate::solve::Value;
use crate::solve::Way;
use crate::{Cell, Change, Step};

/// A change to a larger set is shown as the members added and removed, and more changed cells are only counted.
const MOST_MEMBERS_SHOWN: usize = 6;

pub fn list(view: &View) -> String {
    let heading = view.heading() + "\n";
    let Some(route) = view.answer.route() else {
        return heading;
    };
    let query = &view.case.rules.model().query;
    let changes_board = view.case.rules.model().blocks_change_board();
    let state = match () {
        () if changes_board => "changes",
        () if route.start_state.is_empty() => "",
        () => "state",
    };
    let has_cells = query.has_piece || route.steps.iter().any(|step| step.way != Way::Nowhere);
    let [from, to] = if has_cells { ["from", "to"] } else { ["", ""] };
    let total = if query.minimize_max { "max" } else { "total" };
    let mut rows = vec![["turn", "action", from, to, "cost", total, state].map(String::from)];
    let cost = route.start_cost.to_string();
    let state = changes(view, &[], &route.start_state);
    rows.push([
        String::new(),
        "start".into(),
        String::new(),
        if query.has_piece {
            view.place(route.start)
        } else {
            String::new()
        },
        cost.clone(),
        cost,
        state,
    ]);
    let mut before = &route.start_state;
    for (step, turn) in route.steps.iter().zip(1_usize..) {
        let [from, to] = [step.from, step.to].map(|cell| match step.way {
            Way::Nowhere => String::new(),
            _ => view.place(cell),
        });
        let mut changed = vec![changes(view, before, &step.state)];
        changed.extend(changes_board.then(|| changed_cells(view, &step.changes)));
        changed.retain(|part| !part.is_empty());
        rows.push([
            turn.to_string(),
            match &step.piece {
                Some(piece) => abridged(&format!("{piece} {}", action(view, step))),
                None => action(view, step),
            },
            from,
            to,
            step.cost.to_string(),
            step.total.to_string(),
            changed.join("; "),
        ]);
        before = &step.state;
    }
    if route.goal_cost != 0 {
        let (cost, total) = (route.goal_cost.to_string(), route.cost().to_string());
        rows.push(["", "goal", "", "", &cost, &total, ""].map(String::from));
    }
    heading + &columns::table(&rows, &[0, 4, 5]).join("\n") + "\n"
}

/// The name of a move with what it chose, such as "shift k = 2".
pub fn deed(view: &View, step: &Step) -> String {
    let choices = step
        .choices
        .iter()
        .map(|(name, item)| format!(" {name} = {}", written(view, item)));
    abridged(&format!(
        "{}{}",
        step.action,
        Vec::from_iter(choices).join(",")
    ))
}

/// The same, with an arrow for a move that has a direction and no cells.
pub fn action(view: &View, step: &Step) -> String {
    match (step.way, step.dir) {
        (Way::Nowhere, dir) if dir.reach() > 1 || dir.level != 0 => {
            format!("{} {dir}", deed(view, step))
        }
        (Way::Nowhere, dir) if dir != Cell::STAY => {
            format!("{} {}", deed(view, step), terminal::arrow(dir))
        }
        _ => deed(view, step),
    }
}

/// Such as "hole at (2, 3), (2, 4); peg at (2, 5)".
fn changed_cells(view: &View, changes: &[Change]) -> String {
    if changes.len() > MOST_MEMBERS_SHOWN {
        return format!("{} cells change", changes.len());
    }
    let mut by_tile: IndexMap<&str, Vec<String>> = IndexMap::new();
    for change in changes {
        by_tile
            .entry(&change.tile)
            .or_default()
            .push(change.cell.written(view.has_levels()));
    }
    let each = by_tile
        .iter()
        .map(|(tile, cells)| format!("{} at {}", abridged(tile), cells.join(", ")));
    Vec::from_iter(each).join("; ")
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
    let all =
        |items: &[Value]| Vec::from_iter(items.iter().map(|item| written(view, item))).join(", ");
    match value {
        Value::Cell(cell) => cell.written(view.has_levels()),
        Value::Set(members) => format!("{{{}}}", all(members)),
        Value::List(items) => format!("[{}]", all(items)),
        _ => value.to_string(),
    }
}
