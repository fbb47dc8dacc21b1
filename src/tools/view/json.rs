//! An answer as one line of JSON.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::View;
use crate::Cell;
use crate::lang::model::Goal;
use crate::solve::{Route, Value};

pub fn line(view: &View) -> String {
    let answer = view.answer;
    let levels = view.has_levels();
    let mut fields = vec![("case", view.case.number().to_string())];
    if let Some(goal) = answer.goal() {
        fields.push(("goal", cell(goal, levels).to_string()));
    }
    fields.push(("cost", json!(answer.cost()).to_string()));
    if let Some(route) = answer.route().filter(|route| !route.start_state.is_empty()) {
        fields.push(("start_state", state(&route.start_state, levels)));
    }

    if !view.case.rules.seeks_route() {
        fields.push(("output", json!(answer.text()).to_string()));
    }
    // `goal farthest TILES` costs 0 on a board that has none of them.
    let has_nowhere_to_go =
        answer.cost() == Some(0) && matches!(view.case.rules.model().query.goal, Goal::Farthest(_));
    let route = match answer.route() {
        Some(route) => format!("[{}]", entries(route, levels).join(",")),
        None if has_nowhere_to_go => "[]".into(),
        None => "null".into(),
    };
    fields.push(("route", route));
    object(fields)
}

/// Joins values that are JSON already. `serde_json` would sort the keys, unless a feature were
/// switched on for every program that uses this library.
fn object<'k>(fields: impl IntoIterator<Item = (&'k str, String)>) -> String {
    let field = |(key, value)| format!("{}:{value}", Json::from(key));
    let fields: Vec<String> = fields.into_iter().map(field).collect();
    format!("{{{}}}", fields.join(","))
}

fn entries(route: &Route, levels: bool) -> Vec<String> {
    let entry =
        |action: &str, piece: Option<&str>, from, to, cost: i64, values: &[(Arc<str>, Value)]| {
            let mut fields = vec![("action", json!(action).to_string())];
            if let Some(piece) = piece {
                fields.push(("piece", json!(piece).to_string()));
            }
            fields.extend([
                ("from", cell(from, levels).to_string()),
                ("to", cell(to, levels).to_string()),
                ("cost", cost.to_string()),
            ]);
            if !values.is_empty() {
                fields.push(("state", state(values, levels)));
            }
            object(fields)
        };
    let mut entries = Vec::new();
    if route.start_cost != 0 {
        entries.push(entry(
            "start",
            None,
            route.start,
            route.start,
            route.start_cost,
            &route.start_state,
        ));
    }
    for step in &route.steps {
        entries.push(entry(
            &step.action,
            step.piece.as_deref(),
            step.from,
            step.to,
            step.cost,
            &step.state,
        ));
    }
    entries
}

fn cell(Cell { level, row, col }: Cell, levels: bool) -> Json {
    if levels || level != 0 {
        json!([level, row, col])
    } else {
        json!([row, col])
    }
}

fn state(values: &[(Arc<str>, Value)], levels: bool) -> String {
    object(
        values
            .iter()
            .map(|(name, own)| (&**name, value(own, levels).to_string())),
    )
}

fn value(own: &Value, levels: bool) -> Json {
    match own {
        Value::Integer(number) => json!(number),
        Value::Bool(truth) => json!(truth),
        Value::Name(name) => json!(name),
        Value::Direction(point) | Value::Cell(point) => cell(*point, levels),
        Value::Set(members) => members.iter().map(|member| value(member, levels)).collect(),
    }
}
