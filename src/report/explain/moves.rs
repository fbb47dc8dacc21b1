//! Each move: its clauses, a diagram, and its lines of the table.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::diagram::{self, Mark};
use super::{assignment, indented, outcome, quote};
use crate::Rules;
use crate::cell::Offset;
use crate::error::{abridged, counted};

use super::outcome::Tabulated;
use crate::error::Fault;
use crate::model::expr::{Expr, Op};
use crate::model::{Model, Move, Repeat, To};
use crate::moves::{Moves, Position, StateId};
use crate::report::columns;
use crate::table::Table;
use crate::table::row::{Action, Line, Row};

pub const MOST_MOVES: usize = 40;
const MOST_STATES: usize = 4;
const MOST_LINES: usize = 24;
const LONGEST_REPEATED: usize = 60;

pub fn describe(
    rules: &Rules,
    moves: &mut Moves,
    table: &mut Table,
    starts: &[Position],
) -> Result<Vec<String>, Fault> {
    if starts.is_empty() {
        return Ok(vec![
            "This board has no start, so no move is ever made.".into(),
        ]);
    }
    let mut rows = first_rows(moves, table, starts)?;
    let table = Tabulated {
        moves,
        terms: table.terms(),
    };
    let mut lines = Vec::new();
    if rows.len() > MOST_STATES {
        rows.pop();
        lines.push(format!("Only the first {MOST_STATES} states are shown."));
    }
    let moves = &rules.model().moves;
    for rule in moves.iter().take(MOST_MOVES) {
        lines.extend([String::new(), format!("move {}", abridged(&rule.name))]);
        lines.extend(indented(clauses(rules, rules.model(), rule)));
        lines.extend(indented(tabulated(table, rule, &rows)));
    }
    if moves.len() > MOST_MOVES {
        lines.push(format!(
            "and {}",
            counted(moves.len() - MOST_MOVES, "more move")
        ));
    }
    Ok(lines)
}

/// The rows of the states nearest the start, with one more than are shown if there is.
fn first_rows(
    moves: &mut Moves,
    table: &mut Table,
    starts: &[Position],
) -> Result<Vec<(StateId, Arc<Row>)>, Fault> {
    let mut states: IndexSet<StateId> = starts.iter().map(|start| start.state).collect();
    let mut rows: Vec<(StateId, Arc<Row>)> = Vec::new();
    for index in 0.. {
        let Some(&state) = states.get_index(index) else {
            break;
        };
        let row = table.row(moves, state)?;
        // States that differ only in what is too large to tabulate share a row.
        if rows.iter().any(|(_, known)| Arc::ptr_eq(known, &row)) {
            continue;
        }
        for line in row.lines() {
            line.action.add_next_states(&mut states);
        }
        rows.push((state, row));
        if rows.len() > MOST_STATES {
            break;
        }
    }
    Ok(rows)
}

/// The offset of a guard that `blocker` stands for.
fn blocker<'e>(model: &Model, guard: &'e Expr) -> Option<&'e Expr> {
    let test = guard
        .args
        .first()
        .filter(|test| guard.op == Op::Not && test.op == Op::Is(model.solid))?;
    let cell = &test.args[0];
    let cell = if cell.op == Op::Wrap {
        &cell.args[0]
    } else {
        cell
    };
    cell.args.get(1).filter(|offset| {
        cell.op == Op::Shift && cell.args[0].op == Op::Here && offset.op == Op::Turned
    })
}

/// As written, in the order in which they apply.
pub fn clauses(rules: &Rules, model: &Model, rule: &Move) -> Vec<String> {
    let clause = |word: &str, expr| format!("{word} {}", quote(rules, expr));
    let mut lines: Vec<String> = rule.forced.then(|| "forced".into()).into_iter().collect();
    lines.extend(rule.leading.iter().map(|guard| clause("when", guard)));
    lines.extend(match &rule.to {
        To::Offset => None,
        To::Cell(cell) => Some(clause("to", cell)),
        To::Any(tiles) => Some(abridged(&format!(
            "to any {}",
            model.describe(tiles).trim_matches('`')
        ))),
    });
    lines.extend(match &rule.repeat {
        Repeat::Once => None,
        Repeat::Counted(least, None) => Some(clause("repeat", least) + ".."),
        Repeat::Counted(least, Some(most)) => {
            Some(clause("repeat", least) + ".." + &quote(rules, most))
        }
        Repeat::Slide(None) => Some("repeat until blocked".into()),
        Repeat::Slide(Some(test)) => Some(clause("repeat while", test)),
    });
    lines.extend(rule.each.iter().map(|guard| match blocker(model, guard) {
        Some(offset) if offset.span == guard.span => clause("blocker", offset),
        _ => clause("when each", guard),
    }));
    lines.extend(rule.trailing.iter().map(|guard| clause("when", guard)));
    lines.extend(rule.wait.iter().map(|time| clause("wait until", time)));
    lines.extend(rule.cost.iter().map(|cost| clause("cost", cost)));
    lines.extend(rule.cost_each.iter().map(|cost| clause("cost each", cost)));
    lines.extend(rule.sets.iter().map(|set| assignment(rules, model, set)));
    // The parts of a guard that was split may all quote the whole of it.
    lines.dedup();
    lines
}

/// One diagram, then a table for each group of states in which the move does the same.
fn tabulated(table: Tabulated, rule: &Move, rows: &[(StateId, Arc<Row>)]) -> Vec<String> {
    let mut groups: IndexMap<Vec<String>, Vec<String>> = IndexMap::new();
    let mut drawing = Vec::new();
    for (state, row) in rows {
        let is_own = |Line { action, .. }: &Line| {
            action
                .variant()
                .is_some_and(|id| std::ptr::eq(table.moves.variant(id).rule, rule))
        };
        let own: Vec<Line> = row.lines().into_iter().filter(is_own).collect();
        let mut text = listing(table, *state, &own);
        if drawing.is_empty() {
            drawing = draw(table, &own);
        }
        if own.len() > MOST_LINES {
            text.push(format!(
                "and {}",
                counted(own.len() - MOST_LINES, "more offset")
            ));
        }
        groups
            .entry(text)
            .or_default()
            .push(outcome::state(table, *state, None));
    }
    let is_alike = groups.len() == 1;
    for (text, states) in groups {
        if is_alike {
            drawing.extend(text);
        } else {
            drawing.push(format!("with {}:", states.join(", or ")));
            drawing.extend(indented(text));
        }
    }
    drawing
}

fn listing(table: Tabulated, state: StateId, own: &[Line]) -> Vec<String> {
    if own.is_empty() {
        return vec!["it cannot be made".into()];
    }
    let from = if own.iter().any(|line| line.here.is_some()) {
        "from"
    } else {
        ""
    };
    let mut rows = vec![[from, "offset", "blockers", "cost"].map(String::from)];
    let mut last_cost = String::new();
    for &Line { action, here } in own.iter().take(MOST_LINES) {
        let (offset, cost) = match action {
            Action::Leap(leap) => (leap.offset.to_string(), outcome::leap(table, state, leap)),
            Action::Ray(ray) => {
                let most = if ray.most == i64::MAX {
                    String::new()
                } else {
                    ray.most.to_string()
                };
                (
                    format!("{} × {}..{most}", ray.offset, ray.least),
                    outcome::ray(table, state, ray),
                )
            }
            _ => (
                written_offset(table, action).map_or("varies".into(), |own| own.to_string()),
                outcome::UNTABULATED.into(),
            ),
        };
        let blockers: Vec<String> = blockers(table, action).into_values().collect();
        let blockers = if blockers.is_empty() {
            "none".into()
        } else {
            outcome::some_of(blockers, "; ")
        };
        let (bulk, rest) = cost.split_at(cost.find(outcome::AT_THE_END).unwrap_or(cost.len()));
        let shown = if bulk.len() > LONGEST_REPEATED && bulk == last_cost {
            format!("as above{rest}")
        } else {
            cost.clone()
        };
        let here = here
            .map(|kinds| outcome::kinds(table, kinds))
            .unwrap_or_default();
        rows.push([here, offset, blockers, shown]);
        bulk.clone_into(&mut last_cost);
    }
    rows.dedup();
    columns::table(&rows, &[])
}

fn written_offset(table: Tabulated, action: &Action) -> Option<Offset> {
    let own = table.moves.variant(action.variant()?);
    matches!(own.rule.to, To::Offset).then_some(own.offset)
}

/// Those that the table holds, and those that it leaves to the search.
fn blockers(table: Tabulated, action: &Action) -> IndexMap<Offset, String> {
    let mut all = IndexMap::new();
    if let Action::Leap(leap) = action {
        all.extend(
            leap.probes
                .iter()
                .map(|probe| (probe.offset, outcome::probe(table, probe))),
        );
        if leap.is_settled() {
            return all;
        }
    }
    let Some(own) = action.variant().map(|id| table.moves.variant(id)) else {
        return all;
    };
    for written in own
        .rule
        .each
        .iter()
        .filter_map(|guard| blocker(table.moves.model(), guard))
    {
        if let Op::Offset(offset) = written.args[0].op {
            let offset = own.turn.apply(offset);
            all.entry(offset).or_insert_with(|| offset.to_string());
        }
    }
    all
}

fn draw(table: Tabulated, own: &[Line]) -> Vec<String> {
    let mut marks = Vec::new();
    let mut is_cut = false;
    for &Line { action, .. } in own {
        marks.extend(
            blockers(table, action)
                .into_keys()
                .map(|offset| (offset, Mark::Blocker)),
        );
        let repeats = action
            .variant()
            .is_some_and(|id| table.moves.variant(id).rule.repeats());
        match action {
            Action::Leap(leap) => marks.push((leap.offset, Mark::Landing)),
            Action::Ray(ray) => {
                let before = marks.len();
                marks.extend(diagram::ray(ray.offset, ray.least, ray.most));
                is_cut |= ((marks.len() - before) as i64) < ray.most;
            }
            _ => {
                let most = if repeats { i64::MAX } else { 1 };
                marks.extend(
                    written_offset(table, action)
                        .into_iter()
                        .flat_map(|offset| diagram::ray(offset, 1, most)),
                );
                is_cut |= repeats;
            }
        }
    }
    diagram::draw(&marks, is_cut)
}
