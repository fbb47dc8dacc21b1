//! Each move: its clauses, a diagram, and its lines of the table.

use indexmap::{IndexMap, IndexSet};

use super::diagram::{self, DiagramMark};
use super::{assignment, block, indented, outcome, quote};
use crate::Rules;
use crate::base::cell::{Offset, Turn};
use crate::base::error::{abridged, counted};

use super::outcome::TableContext;
use crate::base::error::Fault;
use crate::engine::tabulated::table::Table;
use crate::engine::tabulated::table::row::{Action, Row};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Model, Move, Repeat, To};
use crate::semantics::eval::Machine;
use crate::semantics::moves::{Moves, Position, StateId, offsets};
use crate::tools::view::columns;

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
    let table = TableContext {
        moves,
        scope: table.scope(),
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
        if rules.model().query.has_piece || rule.chooses_origin() {
            lines.extend(indented(tabulated(table, rule, &rows)));
        } else {
            let variants = table
                .moves
                .variants()
                .iter()
                .filter(|variant| std::ptr::eq(variant.rule, rule));
            let offsets: IndexSet<String> =
                variants.map(|variant| variant.offset.to_string()).collect();
            lines.push(format!(
                "  with `dir` as {}",
                outcome::some_of(offsets.into_iter().collect(), ", ")
            ));
        }
    }
    if moves.len() > MOST_MOVES {
        lines.push(format!(
            "and {}",
            counted(moves.len() - MOST_MOVES, "more move")
        ));
    }
    Ok(lines)
}

/// The table's rows for the states nearest the start. A row past `MOST_STATES` shows that some are left out.
fn first_rows(
    moves: &mut Moves,
    table: &mut Table,
    starts: &[Position],
) -> Result<Vec<(StateId, Row)>, Fault> {
    let mut states: IndexSet<StateId> = starts.iter().map(|start| start.state).collect();
    let mut rows: Vec<(StateId, Row)> = Vec::new();
    for index in 0.. {
        let Some(&state) = states.get_index(index) else {
            break;
        };
        let row = table.row(moves, state)?.clone();
        for action in &row {
            action.add_next_states(&mut states);
        }
        rows.push((state, row));
        if rows.len() > MOST_STATES {
            break;
        }
    }
    Ok(rows)
}

/// A move's clauses as written, in the order in which they apply.
pub fn clauses(rules: &Rules, model: &Model, rule: &Move) -> Vec<String> {
    // No `..`, so that a new clause does not compile until it is listed.
    let Move {
        name: _,
        span: _,
        offsets: _,
        labels: _,
        forced,
        leading,
        to,
        repeat,
        each,
        trailing,
        wait,
        cost,
        cost_each,
        sets,
        choices,
        block,
    } = rule;
    let clause = |word: &str, expr| format!("{word} {}", quote(rules, expr));
    let mut lines: Vec<String> = forced.then(|| "forced".into()).into_iter().collect();
    lines.extend(
        choices
            .iter()
            .map(|choice| block::choice(rules, model, choice)),
    );
    lines.extend(leading.iter().map(|guard| clause("when", guard)));
    lines.extend(match to {
        To::Offset => None,
        To::Cell(_) if !model.query.has_piece && !rule.chooses_origin() => None,
        To::Cell(cell) => Some(clause("to", cell)),
        To::Any(tiles) => Some(abridged(&format!(
            "to any {}",
            model.describe(tiles).trim_matches('`')
        ))),
    });
    lines.extend(match repeat {
        Repeat::Once => None,
        Repeat::Counted(least, None) => Some(clause("repeat", least) + ".."),
        Repeat::Counted(least, Some(most)) => {
            Some(clause("repeat", least) + ".." + &quote(rules, most))
        }
        Repeat::Slide(None) => Some("repeat until blocked".into()),
        Repeat::Slide(Some(test)) => Some(clause("repeat while", test)),
    });
    lines.extend(each.iter().map(|guard| match guard.blocked_cell(model) {
        Some(_) => clause("blocker", guard),
        None => clause("when each", guard),
    }));
    lines.extend(trailing.iter().map(|guard| clause("when", guard)));
    lines.extend(wait.iter().map(|time| clause("wait until", time)));
    lines.extend(cost.iter().map(|cost| clause("cost", cost)));
    lines.extend(cost_each.iter().map(|cost| clause("cost each", cost)));
    lines.extend(sets.iter().map(|set| assignment(rules, model, set)));
    // The parts of a guard that was split may all quote the whole of it.
    lines.dedup();
    if !block.is_empty() {
        lines.push("then".into());
        lines.extend(indented(block::steps(rules, model, block)));
    }
    lines
}

/// One diagram, then a table for each group of states in which the move does the same.
fn tabulated(table: TableContext, rule: &Move, rows: &[(StateId, Row)]) -> Vec<String> {
    let mut groups: IndexMap<Vec<String>, Vec<String>> = IndexMap::new();
    let mut drawing = Vec::new();
    for (state, row) in rows {
        let is_of_rule =
            |action: &&Action| std::ptr::eq(table.moves.variant(action.variant()).rule, rule);
        let actions: Vec<&Action> = row.iter().filter(is_of_rule).collect();
        let mut text = listing(table, *state, &actions);
        if drawing.is_empty() {
            drawing = draw(table, rule, &actions);
        }
        if actions.len() > MOST_LINES {
            text.push(format!(
                "and {}",
                counted(actions.len() - MOST_LINES, "more offset")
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

fn listing(table: TableContext, state: StateId, actions: &[&Action]) -> Vec<String> {
    if actions.is_empty() {
        return vec!["it cannot be made".into()];
    }
    let mut rows = vec![["offset", "blockers", "cost"].map(String::from)];
    let mut last_cost = String::new();
    for action in actions.iter().take(MOST_LINES) {
        let cost = match action {
            Action::Leap(leap) => outcome::leap(table, state, leap),
            Action::Untabulated(_) => outcome::UNTABULATED.into(),
        };
        let offset = offset_of(table, action).map_or("varies".into(), |offset| offset.to_string());
        let blockers: Vec<String> = blockers(table, action).into_values().collect();
        let blockers = if blockers.is_empty() {
            "none".into()
        } else {
            outcome::some_of(blockers, "; ")
        };
        let is_repeated = cost.len() > LONGEST_REPEATED && cost == last_cost;
        let shown = if is_repeated { "as above" } else { &cost };
        rows.push([offset, blockers, shown.into()]);
        last_cost = cost;
    }
    rows.dedup();
    columns::table(&rows, &[])
}

/// The offset of one step, if it is the same from every cell.
fn offset_of(table: TableContext, action: &Action) -> Option<Offset> {
    let variant = table.moves.variant(action.variant());
    match action {
        Action::Leap(leap) => Some(leap.offset),
        Action::Untabulated(_) => matches!(variant.rule.to, To::Offset).then_some(variant.offset),
    }
}

/// An action's blockers with their descriptions, whether the table holds them or leaves them to the search.
fn blockers(table: TableContext, action: &Action) -> IndexMap<Offset, String> {
    let mut all = IndexMap::new();
    if let Action::Leap(leap) = action {
        all.extend(
            leap.probes
                .iter()
                .map(|probe| (probe.offset, outcome::probe(table, probe))),
        );
        if leap.is_fully_known() {
            return all;
        }
    }
    let variant = table.moves.variant(action.variant());
    for offset in written_blockers(table.moves.model(), variant.rule, variant.turn) {
        all.entry(offset).or_insert_with(|| offset.to_string());
    }
    all
}

fn draw(table: TableContext, rule: &Move, actions: &[&Action]) -> Vec<String> {
    let copy = |action: &&Action| {
        (
            offset_of(table, action),
            blockers(table, action).into_keys().collect(),
        )
    };
    draw_copies(rule, actions.iter().map(copy))
}

/// A diagram that needs no case. `None` if the move's offsets do, or do not say where it lands.
pub fn diagram_of_move(model: &Model, rule: &Move) -> Option<Vec<String>> {
    let offsets = offsets(&rule.offsets, &mut Machine::without_input(model))
        .ok()
        .filter(|_| matches!(rule.to, To::Offset))?;
    let copy = |(offset, turns): (Offset, Vec<Turn>)| {
        (
            Some(offset),
            turns
                .into_iter()
                .flat_map(|turn| written_blockers(model, rule, turn))
                .collect(),
        )
    };
    Some(draw_copies(rule, offsets.into_iter().map(copy)))
}

fn written_blockers(model: &Model, rule: &Move, turn: Turn) -> impl Iterator<Item = Offset> {
    rule.each
        .iter()
        .filter_map(move |guard| match guard.blocker(model)?.args[0].op {
            Op::Offset(offset) => Some(turn.apply(offset)),
            _ => None,
        })
}

/// Each copy of the move has its offset, if that is fixed, and its blockers.
fn draw_copies(
    rule: &Move,
    copies: impl Iterator<Item = (Option<Offset>, Vec<Offset>)>,
) -> Vec<String> {
    let literal = |bound: &Expr| match bound.op {
        Op::Number(steps) => Some(steps.max(1)),
        _ => None,
    };
    let (least, most) = match &rule.repeat {
        Repeat::Once => (Some(1), Some(1)),
        Repeat::Counted(least, most) => (literal(least), most.as_ref().and_then(literal)),
        Repeat::Slide(_) => (None, None),
    };
    let (least, most) = (least.unwrap_or(1), most.unwrap_or(i64::MAX));
    let mut marks = Vec::new();
    let mut is_cut = false;
    for (offset, blockers) in copies {
        marks.extend(
            blockers
                .into_iter()
                .map(|offset| (offset, DiagramMark::Blocker)),
        );
        match offset {
            Some(offset) if rule.repeats() => {
                let before = marks.len();
                marks.extend(diagram::ray(offset, least, most));
                is_cut |= ((marks.len() - before) as i64) < most;
            }
            offset => marks.extend(offset.map(|offset| (offset, DiagramMark::Landing))),
        }
    }
    diagram::draw(&marks, is_cut)
}
