//! The ways in which `to any` can avoid trying every pair of cells.

use super::dead_cells::ignores_state;
use crate::lang::model::expr::{Collection, Element, Expr, Op, Uses};
use crate::lang::model::{Model, Move, Repeat, To};

/// The set in a first guard `there in SET`, if the state decides it. It then holds every possible target.
pub fn listed_targets(rule: &Move) -> Option<&Expr> {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        leading: _,
        cost: _,
        cost_each: _,
        sets: _,
        to: _,
        repeat: _,
        forced: _,
        wait: _,
        each,
        trailing,
        choices: _,
        block: _,
    } = rule;
    let guard = trailing.first()?;
    if !each.is_empty() || guard.op != Op::Contains(Collection::Set(Element::Cell)) {
        return None;
    }
    let set = &guard.args[0];
    let lists_targets =
        guard.args[1].op == Op::There && sees_only_source(set) && set.uses.intersects(Uses::STATE);
    lists_targets.then_some(set)
}

/// One of the alternatives into which `if` and `or` split a move. In it, the two ends meet only in
/// one comparison, and in the sum of what each adds to the cost.
#[derive(Clone, Default)]
pub struct Branch<'a> {
    pub source: Side<'a>,
    pub target: Side<'a>,
    pub link: Option<Link<'a>>,
}

/// The parts of a branch that look at one end of the move.
#[derive(Clone, Default)]
pub struct Side<'a> {
    /// Each with the value that it must have. Those of a target that an index cannot hold are left out.
    pub tests: Vec<(&'a Expr, bool)>,
    pub costs: Vec<&'a Expr>,
}

/// The two sides of an `==` or `!=` between the ends.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub source: &'a Expr,
    pub target: &'a Expr,
    pub is_equal: bool,
}

type Branches<'a> = Option<Vec<Branch<'a>>>;

/// Each branch lists the targets once more.
const MOST_BRANCHES: usize = 16;

/// `None` unless every source can share the landings of each branch.
pub fn branches<'a>(rule: &'a Move, model: &Model) -> Branches<'a> {
    let Move {
        name: _,
        span: _,
        labels: _,
        offsets: _,
        leading: _,
        forced: _,
        each,
        trailing,
        cost,
        cost_each,
        sets,
        to,
        repeat,
        wait,
        choices,
        block,
    } = rule;
    if wait.is_some() || !choices.is_empty() || !block.is_empty() || model.query.pieces.is_some() {
        return None;
    }
    match (to, repeat) {
        (To::Any(_), Repeat::Once) => {}
        (To::Offset | To::Cell(_), _) | (_, Repeat::Counted(_, _) | Repeat::Slide(_)) => {
            return None;
        }
    }
    let values = sets.iter().map(|set| &set.value);
    let mut on_arrival = each
        .iter()
        .chain(cost_each)
        .chain(values)
        .chain(model.tile_exprs());
    if listed_targets(rule).is_some() || !on_arrival.all(sees_only_target) {
        return None;
    }
    let mut all = vec![Branch::default()];
    for guard in trailing {
        all = both(&all, &where_it_is(true, guard)?)?;
    }
    if let Some(cost) = cost {
        all = both(&all, &paying(cost)?)?;
    }
    // Under `minimize max`, the cheapest source depends on what the target adds to its fee.
    let has_fee = all.iter().any(|branch| !branch.source.costs.is_empty());
    if has_fee && model.query.minimize_max {
        return None;
    }
    for branch in &mut all {
        let is_exact = |link: Link| is_fixed(link.target, model) && !link.target.ty.is_point();
        if !branch.link.is_none_or(is_exact) {
            return None;
        }
        branch
            .target
            .tests
            .retain(|(test, _)| is_fixed(test, model));
    }
    Some(all)
}

/// A branch that every landing lies in, from the guards that see only one end, and one `==`. It has no costs.
pub fn conjunct_branch<'a>(rule: &'a Move, model: &Model) -> Branch<'a> {
    let mut branch = Branch::default();
    for guard in &rule.trailing {
        if sees_only_source(guard) {
            branch.source.tests.push((guard, true));
        } else if is_fixed(guard, model) {
            branch.target.tests.push((guard, true));
        } else if guard.op == Op::Equal && branch.link.is_none() {
            let link = Link::new(&guard.args[0], &guard.args[1], true);
            branch.link = link.filter(|link| is_fixed(link.target, model));
        }
    }
    branch
}

/// Whether the target and the board decide it, so that it can go into an index.
fn is_fixed(expr: &Expr, model: &Model) -> bool {
    sees_only_target(expr)
        && ignores_state(expr)
        && expr.ty.items().is_none()
        && (super::board_is_fixed(model) || !expr.uses.intersects(Uses::CELLS))
}

/// The branches in which a test has this value.
fn where_it_is(value: bool, test: &Expr) -> Branches<'_> {
    let mut branch = Branch::default();
    let args = &test.args;
    if sees_only_target(test) {
        branch.target.tests.push((test, value));
    } else if sees_only_source(test) {
        branch.source.tests.push((test, value));
    } else if test.op == Op::Equal || test.op == Op::NotEqual {
        branch.link = Some(Link::new(
            &args[0],
            &args[1],
            value == (test.op == Op::Equal),
        )?);
    } else if test.op == Op::Not {
        return where_it_is(!value, &args[0]);
    } else if test.op == Op::And || test.op == Op::Or {
        // The value of the left side that settles the whole.
        let settling = test.op == Op::Or;
        let mut all = both(
            &where_it_is(!settling, &args[0])?,
            &where_it_is(value, &args[1])?,
        )?;
        if value == settling {
            all.extend(where_it_is(settling, &args[0])?);
        }
        return Some(all);
    } else {
        return None;
    }
    Some(vec![branch])
}

/// The branches of a cost.
fn paying(cost: &Expr) -> Branches<'_> {
    let mut branch = Branch::default();
    let args = &cost.args;
    if sees_only_target(cost) {
        branch.target.costs.push(cost);
    } else if sees_only_source(cost) {
        branch.source.costs.push(cost);
    } else if cost.op == Op::Add {
        return both(&paying(&args[0])?, &paying(&args[1])?);
    } else if cost.op == Op::If {
        let mut all = both(&where_it_is(true, &args[0])?, &paying(&args[1])?)?;
        all.extend(both(&where_it_is(false, &args[0])?, &paying(&args[2])?)?);
        return Some(all);
    } else {
        return None;
    }
    Some(vec![branch])
}

/// Each branch of the first joined with each of the second.
fn both<'a>(firsts: &[Branch<'a>], seconds: &[Branch<'a>]) -> Branches<'a> {
    if firsts.len() * seconds.len() > MOST_BRANCHES {
        return None;
    }
    let mut all = Vec::new();
    for first in firsts {
        for second in seconds {
            if first.link.is_some() && second.link.is_some() {
                return None;
            }
            all.push(Branch {
                source: first.source.and(&second.source),
                target: first.target.and(&second.target),
                link: first.link.or(second.link),
            });
        }
    }
    Some(all)
}

impl Side<'_> {
    fn and(&self, other: &Self) -> Self {
        Self {
            tests: [&self.tests[..], &other.tests].concat(),
            costs: [&self.costs[..], &other.costs].concat(),
        }
    }
}

impl<'a> Link<'a> {
    fn new(left: &'a Expr, right: &'a Expr, is_equal: bool) -> Option<Self> {
        [(left, right), (right, left)]
            .into_iter()
            .map(|(source, target)| Self {
                source,
                target,
                is_equal,
            })
            .find(|link| sees_only_source(link.source) && sees_only_target(link.target))
    }
}

fn sees_only_target(expr: &Expr) -> bool {
    !expr.uses.intersects(Uses::HERE | Uses::ELAPSED)
}

/// `.cost` looks at the step under way, and so at its target.
fn sees_only_source(expr: &Expr) -> bool {
    !expr.uses.intersects(Uses::THERE | Uses::TILE_COST)
}
