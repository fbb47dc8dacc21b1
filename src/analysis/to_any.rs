//! The two ways in which `to any` can avoid trying every pair of cells.

use crate::model::expr::{Collection, Element, Expr, Op, Uses};
use crate::model::{Model, Move, Repeat, To};

/// The set in a first guard `there in SET`, which then holds every possible target.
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
        each,
        trailing,
    } = rule;
    let guard = trailing.first()?;
    if !each.is_empty() || guard.op != Op::Contains(Collection::Set(Element::Cell)) {
        return None;
    }
    let set = &guard.args[0];
    let lists_targets = guard.args[1].op == Op::There && sees_only_source(set);
    lists_targets.then_some(set)
}

/// A move's clauses, sorted by the end of the move that they look at.
#[derive(Default)]
pub struct SplitClauses<'a> {
    pub source_guards: Vec<&'a Expr>,
    pub target_guards: Vec<&'a Expr>,
    pub link: Option<Link<'a>>,
    /// The move's `cost`, if it looks at the source.
    pub source_cost: Option<&'a Expr>,
}

/// The two sides of an `==` between the ends.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub source: &'a Expr,
    pub target: &'a Expr,
}

impl<'a> SplitClauses<'a> {
    /// `None` unless the landings depend on where the move began only through one `==` and a fee.
    pub fn new(rule: &'a Move, model: &Model) -> Option<Self> {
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
        } = rule;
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
        let mut split = Self::default();
        if let Some(cost) = cost
            && !sees_only_target(cost)
        {
            if !sees_only_source(cost) || model.query.minimize_max {
                return None;
            }
            split.source_cost = Some(cost);
        }
        for guard in trailing {
            if sees_only_target(guard) {
                split.target_guards.push(guard);
            } else if sees_only_source(guard) {
                split.source_guards.push(guard);
            } else if guard.op == Op::Equal && split.link.is_none() {
                split.link = Some(Link::new(&guard.args[0], &guard.args[1])?);
            } else {
                return None;
            }
        }
        Some(split)
    }
}

impl<'a> Link<'a> {
    fn new(left: &'a Expr, right: &'a Expr) -> Option<Self> {
        [(left, right), (right, left)]
            .into_iter()
            .map(|(source, target)| Self { source, target })
            .find(|link| sees_only_source(link.source) && sees_only_target(link.target))
    }
}

fn sees_only_target(expr: &Expr) -> bool {
    !expr.uses.any(Uses::HERE | Uses::ELAPSED)
}

/// `.cost` looks at the step under way, and so at its target.
fn sees_only_source(expr: &Expr) -> bool {
    !expr.uses.any(Uses::THERE | Uses::TILE_COST)
}
