//! An answer as one line of JSON.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::{Route, Value, View};
use crate::Cell;
use crate::model::Goal;

pub fn line(view: &View) -> String {
    let (answer, levels) = (view.answer, view.has_levels());
    let mut object = json!({ "case": view.case.number() });
    if let Some(goal) = answer.goal() {
        object["goal"] = cell(goal, levels);
    }
    object["cost"] = answer.cost().into();
    if let Some(route) = answer.route().filter(|route| !route.start_state.is_empty()) {
        object["start_state"] = state(&route.start_state, levels);
    }
    // `goal farthest TILES` costs 0 on a board that has none of them.
    let has_nowhere_to_go =
        answer.cost() == Some(0) && matches!(view.case.rules.model().query.goal, Goal::Farthest(_));
    object["route"] = answer
        .route()
        .map(|route| entries(route, levels))
        .or(has_nowhere_to_go.then(Vec::new))
        .into();
    object.to_string()
}

fn entries(route: &Route, levels: bool) -> Vec<Json> {
    let entry = |action: &str, from, to, cost: i64, values: &[(Arc<str>, Value)]| {
        let mut entry = json!({ "action": action, "from": cell(from, levels), "to": cell(to, levels), "cost": cost });
        if !values.is_empty() {
            entry["state"] = state(values, levels);
        }
        entry
    };
    let start = (route.start_cost != 0).then(|| {
        entry(
            "start",
            route.start,
            route.start,
            route.start_cost,
            &route.start_state,
        )
    });
    let steps = route
        .steps
        .iter()
        .map(|step| entry(&step.action, step.from, step.to, step.cost, &step.state));
    start.into_iter().chain(steps).collect()
}

fn cell(Cell { level, row, col }: Cell, levels: bool) -> Json {
    if levels || level != 0 {
        json!([level, row, col])
    } else {
        json!([row, col])
    }
}

fn state(values: &[(Arc<str>, Value)], levels: bool) -> Json {
    values
        .iter()
        .map(|(name, own)| (name.to_string(), value(own, levels)))
        .collect()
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
