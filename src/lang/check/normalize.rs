//! Rewrites expressions in a normal form, so that no analysis depends on how one is spelled.
//!
//! In the normal form:
//! - constants are folded, and stand on the right of `+`, `*`, `==`, `!=`, `min` and `max`;
//! - a constant that is added or subtracted is positive, and `<` with a constant is `<=`;
//! - `not` stands only before what has no opposite, and no guard is an `and`;
//! - a set is tested for emptiness as `s == {}`, and a list or a `now` as `size(s) == 0`;
//! - only `min`, `max`, `list`, `set` and `join` have a filter;
//! - a count that is only compared with 0 or with the number of items is `any` or `every`, and neither is negated;
//! - the size of `cells` is `reached`;
//! - an aggregate does not depend on its own variable, so one over the input alone is cached;
//! - no two aggregates have one slot.
//!
//! `clauses` adds the rewrites that need more than one expression. A rewrite drops only what cannot fail, and an
//! operation that may fail keeps its span.

use super::fold::folded;
use super::{cache, clauses};
use crate::lang::model::expr::{Collection, Element, Expr, Fact, Fold, Op, Over, Uses};
use crate::lang::model::{Finding, Model, Type};

/// The same rules in normal form. The input's steps are left as they are.
pub fn normalize(written: &Model) -> Model {
    let mut model = written.clone();

    for expr in model.exprs_mut() {
        clauses::simplify_values(expr, written);
        *expr = normal(expr.clone());
    }
    for guards in model.guard_lists_mut() {
        for guard in std::mem::take(guards) {
            guard.split_into(guards);
        }
    }
    clauses::normalize(&mut model);
    let mut is_taken = vec![false; model.local_slots];
    for expr in model.exprs_mut() {
        separate_slots(expr, &mut is_taken, &mut Vec::new());
    }
    model.local_slots = is_taken.len();
    cache::mark_all(&mut model);
    clauses::count_passing_starts(&mut model);
    for search in &mut model.searches {
        search.model = normalize(&search.model);
    }
    model
}

/// A function's argument is copied to each use, and the copies may be rewritten differently. An aggregate's
/// kernel is found by its slot, so each copy needs its own. `renamed` pairs old slots with new ones.
fn separate_slots(expr: &mut Expr, is_taken: &mut Vec<bool>, renamed: &mut Vec<(usize, usize)>) {
    let mut binding = None;
    match &mut expr.op {
        Op::Local(slot) => {
            let pair = renamed.iter().rfind(|(old, _)| old == slot);
            *slot = pair.map_or(*slot, |&(_, new)| new);
        }
        Op::Aggregate(_, _, slot) => {
            let old = *slot;
            if std::mem::replace(&mut is_taken[old], true) {
                *slot = is_taken.len();
                is_taken.push(true);
            }
            binding = Some((old, *slot));
        }
        _ => {}
    }
    let Some((body, others)) = expr.args.split_last_mut() else {
        return;
    };
    for arg in others {
        separate_slots(arg, is_taken, renamed);
    }
    let outer = renamed.len();
    renamed.extend(binding);
    separate_slots(body, is_taken, renamed);
    renamed.truncate(outer);
}

pub(super) fn normal(mut expr: Expr) -> Expr {
    if let Op::Cached(_) = expr.op {
        return normal(expr.args.remove(0));
    }
    let args = expr.args.into_iter().map(normal).collect();
    rewritten(Expr::new(expr.op, args, expr.ty, expr.span))
}

/// Normalizes a node whose arguments are normal.
fn rewritten(expr: Expr) -> Expr {
    if let Some(op) = folded(&expr) {
        return Expr::leaf(op, expr.ty, expr.span);
    }
    match expr.op {
        Op::Add => sum(constant_last(expr)),
        Op::Subtract => sum(expr),
        Op::Multiply => product(constant_last(expr)),
        Op::Min | Op::Max => constant_last(expr),
        Op::Equal | Op::NotEqual => equality(constant_last(expr)),
        Op::Less => strict_comparison(expr),
        Op::AtMost => comparison(expr),
        Op::Not => negation(expr),
        Op::And | Op::Or => connective(expr),
        Op::If => choice(expr),
        Op::Aggregate(..) => aggregate(expr),
        Op::Size(_) => size(expr),
        _ => expr,
    }
}

/// A normalized node with the type and the span of `old`.
fn instead(old: &Expr, op: Op, args: Vec<Expr>) -> Expr {
    rewritten(Expr::new(op, args, old.ty.clone(), old.span))
}

fn operands(expr: &mut Expr) -> [Expr; 2] {
    let args = std::mem::take(&mut expr.args);
    args.try_into().expect("a binary operation")
}

fn literal(expr: &Expr) -> Option<i64> {
    match expr.op {
        Op::Number(number) => Some(number),
        _ => None,
    }
}

fn constant_last(mut expr: Expr) -> Expr {
    expr.args.sort_by_key(|arg| match arg.op {
        Op::Number(_) | Op::Never | Op::Offset(_) | Op::EmptySet => 2,
        Op::Read(_) | Op::Extent(_) => 1,
        _ => 0,
    });
    expr
}

fn sum(mut expr: Expr) -> Expr {
    match literal(&expr.args[1]) {
        Some(0) => left_operand(expr),
        Some(negative @ ..0) => {
            expr.args[1].op = Op::Number(-negative);
            expr.op = match expr.op {
                Op::Add => Op::Subtract,
                _ => Op::Add,
            };
            expr
        }
        _ => expr,
    }
}

fn product(expr: Expr) -> Expr {
    match literal(&expr.args[1]) {
        Some(1) => left_operand(expr),
        _ => expr,
    }
}

fn left_operand(mut expr: Expr) -> Expr {
    Expr {
        ty: expr.ty,
        ..expr.args.swap_remove(0)
    }
}

fn size(mut expr: Expr) -> Expr {
    let op = match expr.args[0].op {
        Op::Search(search, Finding::Cells) => Op::Search(search, Finding::Reached),
        Op::Fact(Fact::Cells) => Op::Fact(Fact::Reached),
        _ => return expr,
    };
    Expr::new(op, expr.args.remove(0).args, expr.ty, expr.span)
}

/// A `count` that may stop at any item, since no later one can fail.
fn is_safe_count(expr: &Expr) -> bool {
    expr.as_aggregate()
        .is_some_and(|count| count.fold == Fold::Count && count.body.cannot_fail())
}

/// Whether any item of an aggregate gives its body this truth.
fn any_item_is(truth: bool, mut aggregate: Expr) -> Expr {
    if let Op::Aggregate(fold, ..) = &mut aggregate.op {
        *fold = Fold::Any;
    }
    aggregate.ty = Type::Bool;
    if !truth {
        negate_body(&mut aggregate);
    }
    aggregate
}

fn negate_body(aggregate: &mut Expr) {
    let body = aggregate.args.pop().map(|body| body.through(Op::Not));
    aggregate.args.extend(body.map(rewritten));
}

/// `count(...) != 0`, or `count(x in s: ...) != size(s)`, as an `any`.
fn differing_count(count: &Expr, other: &Expr) -> Option<Expr> {
    let is_size = matches!(count.op, Op::Aggregate(_, Over::Items(_), _))
        && matches!(other.op, Op::Size(_))
        && other.args[0].is_same(&count.args[0]);
    let is_zero = literal(other) == Some(0);
    (is_safe_count(count) && (is_zero || is_size)).then(|| any_item_is(is_zero, count.clone()))
}

fn equality(mut expr: Expr) -> Expr {
    let [left, right] = [&expr.args[0], &expr.args[1]];
    if let Some(differs) = differing_count(left, right).or_else(|| differing_count(right, left)) {
        return match expr.op {
            Op::Equal => instead(&expr, Op::Not, vec![differs]),
            _ => rewritten(differs),
        };
    }
    if matches!([&left.op, &right.op], [Op::Now(_), Op::EmptySet]) {
        let size = left
            .clone()
            .inside(Op::Size(Collection::Set(Element::Cell)), Type::Integer);
        return instead(
            &expr,
            expr.op.clone(),
            vec![size, Expr::number(0, right.span)],
        );
    }
    let Some(constant) = literal(&expr.args[1]) else {
        return expr;
    };
    let left = &expr.args[0];
    if left.ty == Type::Bool {
        let [test, _] = operands(&mut expr);
        if (expr.op == Op::Equal) == (constant == 1) {
            return test;
        }
        return instead(&expr, Op::Not, vec![test]);
    }
    if constant == 0
        && matches!(left.op, Op::Size(Collection::Set(_)))
        && !matches!(left.args[0].op, Op::Now(_))
    {
        let [mut size, zero] = operands(&mut expr);
        let set = size.args.remove(0);
        let empty = Expr::leaf(Op::EmptySet, set.ty.clone(), zero.span);
        return instead(&expr, expr.op.clone(), vec![set, empty]);
    }
    expr
}

fn strict_comparison(mut expr: Expr) -> Expr {
    match [literal(&expr.args[0]), literal(&expr.args[1])] {
        [Some(low), _] if low < i64::MAX => expr.args[0].op = Op::Number(low + 1),
        [_, Some(high)] if high > -i64::MAX => expr.args[1].op = Op::Number(high - 1),
        _ => return expr,
    }
    expr.op = Op::AtMost;
    comparison(expr)
}

fn comparison(mut expr: Expr) -> Expr {
    let is_size = |arg: &Expr| matches!(arg.op, Op::Size(_)) || is_safe_count(arg);
    let (op, size) = match [literal(&expr.args[0]), literal(&expr.args[1])] {
        [_, Some(0)] if is_size(&expr.args[0]) => (Op::Equal, expr.args.swap_remove(0)),
        [Some(1), _] if is_size(&expr.args[1]) => (Op::NotEqual, expr.args.swap_remove(1)),
        _ => return expr,
    };
    instead(&expr, op, vec![size, Expr::number(0, expr.span)])
}

fn negation(mut expr: Expr) -> Expr {
    let opposite = match expr.args[0].op {
        Op::Not => return expr.args.remove(0).args.remove(0),
        Op::Equal => Op::NotEqual,
        Op::NotEqual => Op::Equal,
        Op::Less => Op::AtMost,
        Op::AtMost => Op::Less,
        Op::And => Op::Or,
        Op::Or => Op::And,
        Op::Aggregate(fold @ (Fold::Any | Fold::Every), over, slot) => {
            let mut aggregate = expr.args.remove(0);
            negate_body(&mut aggregate);
            let fold = if fold == Fold::Any {
                Fold::Every
            } else {
                Fold::Any
            };
            return instead(&expr, Op::Aggregate(fold, over, slot), aggregate.args);
        }
        _ => return expr,
    };
    let [left, right] = operands(&mut expr.args[0]);
    let args = match opposite {
        Op::Less | Op::AtMost => vec![right, left],
        Op::And | Op::Or => vec![
            instead(&expr, Op::Not, vec![left]),
            instead(&expr, Op::Not, vec![right]),
        ],
        _ => vec![left, right],
    };
    instead(&expr, opposite, args)
}

fn connective(mut expr: Expr) -> Expr {
    let neutral = i64::from(expr.op == Op::And);
    let [left, right] = [&expr.args[0], &expr.args[1]];
    match [literal(left), literal(right)] {
        [Some(truth), _] if truth == neutral => return expr.args.swap_remove(1),
        [Some(truth), _] => return Expr::leaf(Op::Number(truth), expr.ty, expr.span),
        [_, Some(truth)] if truth == neutral => return left_operand(expr),
        _ => {}
    }
    if let (Op::Or, Op::Is(one), Op::Is(other)) = (&expr.op, &left.op, &right.op)
        && matches!(left.args[0].op, Op::Here | Op::There)
        && left.args[0].op == right.args[0].op
    {
        return instead(&expr, Op::Is(one.union(other)), left.args.clone());
    }
    expr
}

fn choice(mut expr: Expr) -> Expr {
    if let Some(truth) = literal(&expr.args[0]) {
        let taken = if truth == 1 { 1 } else { 2 };
        return expr.args.swap_remove(taken);
    }
    if expr.args[0].op == Op::Not {
        expr.args[0] = expr.args[0].args.remove(0);
        expr.args.swap(1, 2);
    }
    if expr.ty != Type::Bool {
        return expr;
    }
    match [literal(&expr.args[1]), literal(&expr.args[2])] {
        [Some(1), Some(0)] => left_operand(expr),
        [Some(0), Some(1)] => instead(&expr, Op::Not, expr.args[..1].to_vec()),
        _ => expr,
    }
}

/// Merges a filter into the body, if the aggregate has a neutral value for the items that are skipped.
fn without_filter(fold: Fold, mut filter: Expr) -> Expr {
    let neutral = match fold {
        Fold::Count | Fold::Any | Fold::First => {
            return instead(&filter, Op::And, filter.args.clone());
        }
        Fold::Every => {
            let [test, body] = operands(&mut filter);
            let skipped = instead(&filter, Op::Not, vec![test]);
            return instead(&filter, Op::Or, vec![skipped, body]);
        }
        Fold::Sum => 0,
        Fold::Product => 1,
        Fold::Min | Fold::Max | Fold::List | Fold::Set | Fold::Bisect | Fold::Join => {
            return filter;
        }
    };
    let [test, body] = operands(&mut filter);
    instead(
        &filter,
        Op::If,
        vec![test, body, Expr::number(neutral, filter.span)],
    )
}

fn aggregate(mut expr: Expr) -> Expr {
    if let Op::Aggregate(fold, ..) = expr.op
        && let Some(filter) = expr.args.pop_if(|body| body.op == Op::Filter)
    {
        expr.args.push(without_filter(fold, filter));
    }
    if let (Op::Aggregate(fold, Over::Items(collection), _), [items, body]) =
        (&expr.op, &expr.args[..])
    {
        let size = || items.clone().inside(Op::Size(*collection), Type::Integer);
        let size_and_zero = || vec![size(), Expr::number(0, expr.span)];
        match (fold, literal(body)) {
            (Fold::Count | Fold::Sum, Some(1)) => {
                return instead(&expr, Op::Size(*collection), vec![items.clone()]);
            }
            (Fold::Any, Some(1)) => return instead(&expr, Op::NotEqual, size_and_zero()),
            (Fold::Every, Some(0)) => return instead(&expr, Op::Equal, size_and_zero()),
            _ => {}
        }
    }
    if !expr.uses_variable(&|_| true) {
        expr.uses = expr.uses.difference(Uses::LOCALS);
    }
    expr
}

#[cfg(test)]
mod tests {
    use crate::Rules;
    use crate::lang::model::expr::{Expr, Op};

    fn rules(test: &str) -> Rules {
        let text = format!(
            "input {{ read k; repeat k {{ read w }}; grid }}
            state b: 0..9 = 0; state s: set of cell = {{}}; state lit: bool = false
            tile floor \".\"; tile mud \"m\"
            move step orthogonal {{ when {test} }}
            start at (0, 0); goal at (0, 1)"
        );
        Rules::parse("test", &text).unwrap()
    }

    fn form(test: &str) -> Vec<Vec<Op>> {
        let ops = |guard: &Expr| guard.nodes().map(|node| node.op.clone()).collect();
        rules(test).model().moves[0].guards().map(ops).collect()
    }

    #[test]
    fn spellings_of_one_meaning_have_one_form() {
        let meanings: &[&[&str]] = &[
            &[
                "s == {}",
                "{} == s",
                "size(s) == 0",
                "size(s) < 1",
                "0 >= size(s)",
                "not size(s) > 0",
                "not any(c in s: true)",
                "every(c in s: false)",
                "count(c in s: true) == 2 - 2",
            ],
            &["s != {}", "size(s) >= 1", "not (size(s) < 1)"],
            &["b + 1 <= k", "1 + b <= k", "b - -1 <= k", "not b + 1 > k"],
            &["b + k < 3", "2 >= k + b", "1 * (b + k) + 0 < 7 / 2"],
            &["lit", "lit == true", "not not lit", "lit or 1 > 2"],
            &["not lit", "lit != true", "if lit then false else true"],
            &["lit and b != 1", "not (not lit or b == 1)"],
            &["there is floor | mud", "there is mud or there is floor"],
            &["dir == south", "-north == dir", "dir == right(east)"],
        ];
        for spellings in meanings {
            for spelling in *spellings {
                assert_eq!(form(spelling), form(spellings[0]), "{spelling}");
            }
        }
    }

    #[test]
    fn what_may_fail_is_kept() {
        assert!(form("b == 1 / 0")[0].contains(&Op::Divide));
        assert!(form("w[b] == 0 or true")[0].contains(&Op::Or));
        assert!(form("b < 9223372036854775807 + 1")[0].contains(&Op::Add));
    }

    #[test]
    fn only_an_aggregate_over_the_input_alone_is_cached() {
        let is_cached = |test| {
            let ops = form(test).concat();
            ops.windows(2)
                .any(|two| matches!(two, [Op::Cached(_), Op::Aggregate(..)]))
        };
        assert!(is_cached("b < max(x in w: x)"));
        assert!(is_cached("any(c in s: c.row < max(x in w: x))"));
        assert!(!is_cached("any(c in s: any(x in w: x == c.row))"));
        assert!(!is_cached("any(x in w: x == b)"));
    }
}
