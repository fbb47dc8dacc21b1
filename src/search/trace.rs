//! Recovers the moves of a route. The search keeps only which node came before which.

use super::labels::Labels;
use super::layout::{BEYOND, Layout, Node};
use super::outcome::{Hop, Trail};
use crate::Cell;
use crate::error::Fault;
use crate::table::{Exhaustive, Mover, Start};

/// Every legal move from a position, or every one that lands on `only`.
pub fn moves(mover: &mut Mover, from: Start, only: Option<Cell>) -> Result<Vec<Hop>, Fault> {
    let mut hops: Vec<Hop> = Vec::new();
    for forced in [true, false] {
        let mut is_any_legal = false;
        for variant in 0..mover.variants.len() {
            if mover.variants[variant].rule.forced != forced {
                continue;
            }
            mover.take_state(from.state);
            mover.machine.elapsed = from.cost;
            mover.landings.clear();
            mover.destructions = Some(Vec::new());
            let made = mover.make(variant, from.cell, &Exhaustive(only.filter(|_| !forced)));
            let mut destructions = mover
                .destructions
                .take()
                .unwrap_or_default()
                .into_iter()
                .peekable();
            is_any_legal |= made?;
            for (index, &landing) in mover.landings.iter().enumerate() {
                let own = std::iter::from_fn(|| destructions.next_if(|(of, ..)| *of == index));
                let destructions = own.map(|(_, action, cost)| (action, cost)).collect();
                hops.extend(
                    only.is_none_or(|only| only == landing.there)
                        .then_some(Hop {
                            variant,
                            landing,
                            destructions,
                        }),
                );
            }
        }
        if is_any_legal {
            break;
        }
    }
    Ok(hops)
}

impl Hop {
    /// The position after it. A cost too great for 64 bits stops at the greatest.
    pub fn after(&self, from: Start, mover: &Mover) -> Start {
        let own = self.landing.cost;
        let cost = if mover.machine.model.query.minimize_max {
            from.cost.max(own)
        } else {
            from.cost.saturating_add(own)
        };
        Start {
            cell: self.landing.there,
            state: self.landing.state,
            cost,
        }
    }
}

pub fn follow_parents(
    mover: &mut Mover,
    labels: &impl Labels,
    layout: &Layout,
    end: Node,
) -> Result<Trail, Fault> {
    let mut nodes: Vec<Node> = std::iter::successors(Some(end), |&node| {
        Some(labels.parent(node)).filter(|&parent| parent != node)
    })
    .collect();
    nodes.reverse();
    let start = Start {
        cell: layout.cell(nodes[0].cell),
        state: nodes[0].state,
        cost: labels.cost(nodes[0]) as i64,
    };
    let (mut at, mut hops) = (start, Vec::with_capacity(nodes.len() - 1));
    for &node in &nodes[1..] {
        let mut found = None;
        for hop in moves(
            mover,
            at,
            (node.cell != BEYOND).then(|| layout.cell(node.cell)),
        )? {
            let next = hop.after(at, mover);
            let fits = next.state == node.state
                && next.cost as u64 == labels.cost(node)
                && layout.index_or_beyond(next.cell) == node.cell;
            if fits
                && (node.cell != BEYOND || mover.meets_goal(next.cell, next.state, next.cost)?)
            {
                found = Some((hop, next));
                break;
            }
        }
        let (hop, next) = found.ok_or_else(lost)?;
        hops.push(hop);
        at = next;
    }
    Ok(Trail { start, hops })
}

pub fn lost() -> Fault {
    Fault::plain("the route that was found could not be retraced")
        .help("this is a fault in gridrule; please report it")
}
