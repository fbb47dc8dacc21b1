//! What each move of a route pays, and to which clause.

use indexmap::IndexMap;

use super::{paragraphs, source_line};
use crate::base::error::{Fault, Span, abridged, counted};
use crate::engine::Arrival;
use crate::semantics::moves::{Moves, Paid};
use crate::tools::view::{columns, place};
use crate::{Case, Clause, Payment, Rules};

/// Of a longer route, the rest of the moves count only in the totals.
const MOST_MOVES_LISTED: usize = 500;

pub fn describe(case: &Case, arrival: &Arrival, moves: &mut Moves) -> Result<String, Fault> {
    let (rules, query) = (case.rules, &moves.model().query);
    let has_levels = case.data.board.size.depth > 1;
    let target = arrival
        .target
        .map(|cell| format!(", to {}", place(cell, has_levels)));
    let cost = arrival.cost.unwrap_or(0);
    let heading = format!(
        "Case {}{}: cost {cost}",
        case.number(),
        target.unwrap_or_default()
    );
    let Some(trail) = &arrival.trail else {
        return Ok(heading + ", since `goal farthest` names no cell\n");
    };
    let positions = moves.positions(trail);
    let total = if query.minimize_max { "max" } else { "total" };
    let mut rows = vec![
        [
            "move",
            "label",
            if query.has_piece { "to" } else { "" },
            "cost",
            total,
            "paid",
        ]
        .map(String::from),
    ];
    let mut totals = Totals::default();
    let add_end = |name: &str,
                   amount: i64,
                   span: Span,
                   total: i64,
                   totals: &mut Totals,
                   rows: &mut Vec<_>| {
        let paid = [Payment {
            amount,
            purpose: format!("the {name}"),
            clause: Some(rules.clause(span)),
        }];
        totals.add(&paid);
        rows.push(
            [
                "",
                name,
                "",
                &amount.to_string(),
                &total.to_string(),
                &listed(&paid, rules),
            ]
            .map(String::from),
        );
    };
    if let Some(clause) = &query.start.cost {
        add_end(
            "start",
            trail.start.cost,
            clause.span,
            trail.start.cost,
            &mut totals,
            &mut rows,
        );
    }
    // Finding a clause's line takes as long as the file is, so each is worded once.
    let mut worded: IndexMap<_, Payment> = IndexMap::new();
    for (index, hop) in trail.hops.iter().enumerate() {
        let (at, landing) = (positions[index], &hop.landing);
        let action = &moves.variant(landing.variant).rule.name;
        let word = |paid: Paid| {
            let key = (paid.charge.clone(), paid.span, action);
            let known = worded
                .entry(key)
                .or_insert_with(|| Payment::new(&paid, action, rules));
            Payment {
                amount: paid.amount,
                ..known.clone()
            }
        };
        let paid = Vec::from_iter(moves.payments(at, landing)?.into_iter().map(word));
        totals.add(&paid);
        if index < MOST_MOVES_LISTED {
            rows.push([
                (index + 1).to_string(),
                abridged(&moves.label(at.state, hop)),
                if query.has_piece {
                    landing.there.written(has_levels)
                } else {
                    String::new()
                },
                landing.cost.to_string(),
                positions[index + 1].cost.to_string(),
                listed(&paid, rules),
            ]);
        }
    }
    if let Some(clause) = query.goal.cost() {
        let last = positions[trail.hops.len()].cost;
        let amount = if query.minimize_max && cost > last {
            cost
        } else {
            cost - last
        };
        add_end("goal", amount, clause.span, cost, &mut totals, &mut rows);
    }
    let mut lines = vec![format!(
        "{heading} in {}",
        counted(trail.hops.len(), "move")
    )];
    if rows.len() == 1 {
        lines.push("The start is a goal already.".into());
        lines.extend(
            query
                .goal_span
                .map(|span| format!("    {}", source_line(&rules.clause(span)))),
        );
        return Ok(paragraphs([lines]));
    }
    lines.extend(totals.lines(query.minimize_max));
    let mut table = columns::table(&rows, &[0, 3, 4]);
    if trail.hops.len() > MOST_MOVES_LISTED {
        table.push(format!(
            "and {}",
            counted(trail.hops.len() - MOST_MOVES_LISTED, "more move")
        ));
    }
    Ok(paragraphs([lines, table]))
}

/// Such as "1 for `shoot` (line 9) + 1 for entering `empty` (default)".
pub fn listed(payments: &[Payment], rules: &Rules) -> String {
    let one = |paid: &Payment| {
        let source = paid
            .clause
            .as_ref()
            .map_or("default".into(), |clause| clause.place(rules));
        format!("{} for {} ({source})", paid.amount, paid.purpose)
    };
    Vec::from_iter(payments.iter().map(one)).join(" + ")
}

/// For each purpose and clause: how often it is paid, the sum, and the most.
#[derive(Default)]
struct Totals(IndexMap<(String, Option<Clause>), (usize, i128, i64)>);

impl Totals {
    fn add(&mut self, payments: &[Payment]) {
        for paid in payments {
            let (times, sum, most) = self
                .0
                .entry((paid.purpose.clone(), paid.clause.clone()))
                .or_default();
            *times += 1;
            *sum += i128::from(paid.amount);
            *most = paid.amount.max(*most);
        }
    }

    fn lines(mut self, takes_max: bool) -> Vec<String> {
        self.0
            .sort_by_cached_key(|(_, clause), (_, sum, _)| (clause.is_none(), -*sum));
        let mut lines = Vec::new();
        for ((purpose, clause), (times, sum, most)) in self.0 {
            let amount = if takes_max {
                format!("Up to {most}")
            } else {
                sum.to_string()
            };
            let source = if clause.is_none() { ", by default" } else { "" };
            lines.push(format!(
                "{amount} is paid for {purpose}, {}{source}.",
                if times == 1 {
                    "once".into()
                } else {
                    format!("in {times} moves")
                }
            ));
            lines.extend(clause.map(|clause| format!("    {}", source_line(&clause))));
        }
        lines
    }
}
