//! The part of the normal form that takes more than one expression to see. In it:
//!
//! - `.value` is `Op::DefaultValue` unless some tile has a `value` clause;
//! - in a guard or the goal, a state is compared with an end of its range by `<=`;
//! - a guard that does not look at `there` is a leading one, unless a fault could tell the difference;
//! - a member of a set is moved as `s - a + b`, if the guards show that `a` and `b` differ.

use super::normalize::normal;
use crate::lang::analysis;
use crate::lang::model::expr::{Collection, Element, Expr, Fold, Op, Over, Uses};
use crate::lang::model::{Domain, Goal, Location, Model, Move, Repeat, State, To, Type};

/// Replaces `.value` by the simpler `Op::DefaultValue`, if that means the same in these rules. `Expr::uses` may then be too wide.
pub fn simplify_values(expr: &mut Expr, model: &Model) {
    if expr.op == Op::Value && model.tiles.iter().all(|tile| tile.value.is_none()) {
        expr.op = Op::DefaultValue;
    }
    for arg in &mut expr.args {
        simplify_values(arg, model);
    }
}

/// Each expression must be in normal form already.
pub fn normalize(model: &mut Model) {
    let states = model.states.clone();
    for guard in model.guard_lists_mut().flatten() {
        compare_with_ends(guard, &states);
    }
    if let Goal::First {
        when: Some(when), ..
    } = &mut model.query.goal
    {
        compare_with_ends(when, &states);
    }
    let mut tile_guards = model.tiles.iter().flat_map(|tile| &tile.guards);
    let tiles_cannot_fail = tile_guards.all(Expr::cannot_fail);
    for rule in &mut model.moves {
        if tiles_cannot_fail {
            advance_guards(rule);
        }
        remove_before_inserting(rule);
    }
}

/// Precondition: the cell and the case alone decide the start's `when`, and no state's first value reads the cell.
pub fn count_passing_starts(model: &mut Model) {
    let start = &mut model.query.start;
    let (Location::On { tiles, any: true }, Some(when)) = (&start.location, &start.when) else {
        return;
    };
    let slot = model.local_slots;
    let test = with_local_for_here(when, slot);
    let allowed = Uses::OF_CASE | Uses::LOCALS;
    let firsts = Uses::of(model.states.iter().flat_map(|state| &state.first));
    if test.uses.is_subset(allowed) && firsts.is_subset(allowed) {
        let cells = Expr::leaf(Op::All(*tiles), Type::Set(Element::Cell), when.span);
        let count = Op::Aggregate(
            Fold::Count,
            Over::Items(Collection::Set(Element::Cell)),
            slot,
        );
        start.passing = Some(Expr::new(
            count,
            vec![cells, test],
            Type::Integer,
            when.span,
        ));
        model.local_slots += 1;
    }
}

fn with_local_for_here(expr: &Expr, slot: usize) -> Expr {
    let op = match expr.op {
        _ if !expr.uses.intersects(Uses::HERE) => return expr.clone(),
        Op::Here => Op::Local(slot),
        _ => expr.op.clone(),
    };
    let args = expr.args.iter().map(|arg| with_local_for_here(arg, slot));
    Expr::new(op, args.collect(), expr.ty.clone(), expr.span)
}

/// `fuel == 0` hides that less fuel is the same or worse, which `fuel <= 0` shows.
fn compare_with_ends(test: &mut Expr, states: &[State]) {
    if matches!(test.op, Op::And | Op::Or) {
        for part in &mut test.args {
            compare_with_ends(part, states);
        }
    }
    if !matches!(test.op, Op::Equal | Op::NotEqual) {
        return;
    }
    let [left, right] = [&test.args[0], &test.args[1]];
    let as_order = |state: &Expr, end: &Expr| {
        let Op::State(index) = state.op else {
            return None;
        };
        let Domain::Range(low, high) = &states[index].domain else {
            return None;
        };
        let sides = [state.clone(), end.clone()];
        if end.is_same(high) {
            Some(sides.into_iter().rev().collect())
        } else {
            end.is_same(low).then(|| sides.into())
        }
    };
    if let Some(sides) = as_order(left, right).or_else(|| as_order(right, left)) {
        let is_at_end = Expr::new(Op::AtMost, sides, Type::Bool, test.span);
        *test = match test.op {
            Op::Equal => is_at_end,
            _ => normal(is_at_end.through(Op::Not)),
        };
    }
}

fn advance_guards(rule: &mut Move) {
    // `course` would also list the cost and the wait, which come after every guard.
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        forced: _,
        cost: _,
        wait: _,
        sets: _,
        leading,
        each,
        trailing,
        cost_each,
        to,
        repeat,
        choices: _,
        block: _,
    } = rule;
    let is_single = matches!((to, repeat), (To::Offset | To::Any(_), Repeat::Once));
    if !is_single || cost_each.is_some() || !each.iter().all(Expr::cannot_fail) {
        return;
    }
    let safe = trailing.iter().take_while(|guard| guard.cannot_fail());
    let safe = safe.count();
    leading.extend(trailing.extract_if(..safe, |guard| {
        !guard.uses.intersects(Uses::THERE | Uses::TILE_COST)
    }));
}

fn remove_before_inserting(rule: &mut Move) {
    for index in 0..rule.sets.len() {
        let removal = &rule.sets[index].value;
        let (Op::Remove(element), [insertion, from]) = (&removal.op, &removal.args[..]) else {
            continue;
        };
        let (Op::Insert(_), [set, to]) = (&insertion.op, &insertion.args[..]) else {
            continue;
        };
        if analysis::guards_tell_apart(rule, set, from, to) {
            let change = |op, set, item: &Expr, span| {
                Expr::new(op, vec![set, item.clone()], removal.ty.clone(), span)
            };
            let removed = change(Op::Remove(*element), set.clone(), from, removal.span);
            rule.sets[index].value = change(Op::Insert(*element), removed, to, removal.span);
        }
    }
}
