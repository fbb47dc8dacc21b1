//! An answer as one line of JSON. Keys are written in the order of the structs' fields.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::View;
use crate::Cell;
use crate::Change;
use crate::lang::model::Goal;
use crate::solve::Way;
use crate::solve::{Route, Value};

#[derive(Serialize)]
struct JsonAnswer<'a> {
    case: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<Json>,
    cost: Option<i64>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    start_state: IndexMap<&'a str, Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal_cost: Option<i64>,
    route: Option<Vec<JsonStep<'a>>>,
}

#[derive(Default, Serialize)]
struct JsonStep<'a> {
    action: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    piece: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dir: Option<Json>,
    cost: i64,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    state: IndexMap<&'a str, Json>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    choices: IndexMap<&'a str, Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<JsonChange<'a>>,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    cell: Json,
    tile: &'a str,
    symbol: Option<&'a str>,
}

pub fn line(view: &View) -> String {
    let (answer, rules, levels) = (view.answer, view.case.rules, view.has_levels());
    // `goal farthest TILES` costs 0 on a board that has none of them.
    let has_nowhere_to_go =
        answer.cost() == Some(0) && matches!(rules.model().query.goal, Goal::Farthest(_));
    let route = answer.route();
    let line = JsonAnswer {
        case: view.case.number(),
        goal: answer.goal().map(|goal| cell(goal, levels)),
        cost: answer.cost(),
        start_state: state(route.map_or(&[], |route| &route.start_state), levels),
        output: (!rules.seeks_route()).then(|| answer.text()),
        goal_cost: rules
            .model()
            .query
            .goal
            .cost()
            .and(route)
            .map(|route| route.goal_cost),
        route: (route.map(|route| steps(route, view))).or(has_nowhere_to_go.then(Vec::new)),
    };
    serde_json::to_string(&line).expect("every key is a string")
}

fn steps<'r>(route: &'r Route, view: &View) -> Vec<JsonStep<'r>> {
    let (model, levels) = (view.case.rules.model(), view.has_levels());
    let first_cell = model.query.has_piece.then(|| cell(route.start, levels));
    let start = (route.start_cost != 0).then(|| JsonStep {
        action: "start",
        from: first_cell.clone(),
        to: first_cell,
        cost: route.start_cost,
        state: state(&route.start_state, levels),
        ..JsonStep::default()
    });
    let change = |change: &'r Change| JsonChange {
        cell: cell(change.cell, levels),
        tile: &change.tile,
        symbol: change.symbol.as_deref(),
    };
    let steps = route.steps.iter().map(|step| {
        let has_cells = step.way != Way::Nowhere;
        JsonStep {
            action: &step.action,
            piece: step.piece.as_deref(),
            from: has_cells.then(|| cell(step.from, levels)),
            to: has_cells.then(|| cell(step.to, levels)),
            dir: (!has_cells).then(|| cell(step.dir, levels)),
            cost: step.cost,
            state: state(&step.state, levels),
            choices: state(&step.choices, levels),
            changes: step.changes.iter().map(change).collect(),
        }
    });
    start.into_iter().chain(steps).collect()
}

fn cell(Cell { level, row, col }: Cell, levels: bool) -> Json {
    if levels || level != 0 {
        json!([level, row, col])
    } else {
        json!([row, col])
    }
}

fn state(values: &[(Arc<str>, Value)], levels: bool) -> IndexMap<&str, Json> {
    let entries = values.iter();
    entries
        .map(|(name, value)| (&**name, json_of(value, levels)))
        .collect()
}

fn json_of(value: &Value, levels: bool) -> Json {
    match value {
        Value::Integer(number) => json!(number),
        Value::Bool(truth) => json!(truth),
        Value::Name(name) => json!(name),
        Value::Direction(point) | Value::Cell(point) => cell(*point, levels),
        Value::Set(members) | Value::List(members) => {
            members.iter().map(|item| json_of(item, levels)).collect()
        }
    }
}
