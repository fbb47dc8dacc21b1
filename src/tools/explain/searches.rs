//! Named searches: what each changes, and what is asked of it.

use indexmap::IndexSet;

use super::{indented, moves, quote, tile_clauses};
use crate::Rules;
use crate::base::error::{abridged, listed};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Finding, Goal, Location, Model, NamedSearch, Tiles};

pub fn describe(rules: &Rules) -> Vec<String> {
    let mut lines = Vec::new();
    for search in &rules.written().searches {
        if !lines.is_empty() {
            lines.push(String::new());
        }
        lines.push(heading(search));
        lines.extend(indented(statements(rules, search)));
        let asked: IndexSet<&str> = search.asked.iter().map(|&finding| kept(finding)).collect();
        let asked = listed(asked.into_iter().map(String::from), "and");
        let times = if search.parameters.is_empty() {
            "each case"
        } else {
            "each list of arguments"
        };
        lines.push(format!(
            "  It runs when first needed, for {times}, and keeps {asked}."
        ));
    }
    lines
}

pub fn heading(search: &NamedSearch) -> String {
    let parameters: Vec<&str> = search
        .parameters
        .iter()
        .map(|(name, _)| name.as_str())
        .collect();
    if parameters.is_empty() {
        abridged(&format!("search {}", search.name))
    } else {
        abridged(&format!(
            "search {}({})",
            search.name,
            parameters.join(", ")
        ))
    }
}

/// The statements in force. Of the inherited moves, tiles and states, only the moves' names are given.
fn statements(rules: &Rules, search: &NamedSearch) -> Vec<String> {
    let model = &search.model;
    let mut lines = Vec::new();
    for put in &search.puts {
        let tile = abridged(&model.tiles[put.tile].name);
        lines.push(format!("put {tile} at {}", quote(rules, &put.cell)));
    }
    for state in model
        .declared_states()
        .iter()
        .filter(|state| search.span.contains(state.span))
    {
        lines.push(format!("state {}", abridged(&state.name)));
    }
    for tile in model
        .tiles
        .iter()
        .filter(|tile| search.span.contains(tile.span))
    {
        lines.push(format!(
            "tile {}  {}",
            abridged(&tile.name),
            abridged(&tile_clauses(rules, model, tile))
        ));
    }
    for rule in model.moves.iter().take(moves::MOST_MOVES) {
        if search.span.contains(rule.span) {
            lines.push(format!("move {}", abridged(&rule.name)));
            lines.extend(indented(moves::clauses(rules, model, rule)));
        } else {
            lines.push(format!("move {}, as in the file", abridged(&rule.name)));
        }
    }
    lines.extend(query(rules, model));
    lines
}

/// The start or the pieces, the goal, the limit and the measure, as rules write them.
pub fn query(rules: &Rules, model: &Model) -> Vec<String> {
    let query = &model.query;
    let names = |tiles: &Tiles| abridged(model.describe(tiles).trim_matches('`'));
    let place = |location: &Location| match location {
        Location::On { tiles, any: true } => format!(" on any {}", names(tiles)),
        Location::On { tiles, any: false } => format!(" on {}", names(tiles)),
        Location::At(cell) => format!(" at {}", quote(rules, cell)),
    };
    let clause = |word: &str, expr: &Option<Expr>| match expr {
        Some(expr) => format!(" {word} {}", quote(rules, expr)),
        None => String::new(),
    };
    let start = &query.start;
    let mut lines = vec![match query.pieces {
        Some(pieces) if pieces.joined => format!("pieces on {} joined", names(&pieces.tiles)),
        Some(pieces) => format!("pieces on {}", names(&pieces.tiles)),
        None if !query.has_start => "no start".into(),
        None => format!(
            "start{}{}{}",
            if query.has_piece {
                place(&start.location)
            } else {
                " with board".into()
            },
            clause("when", &start.when),
            clause("cost", &start.cost)
        ),
    }];
    lines.push(match &query.goal {
        _ if !query.has_goal => "no goal".into(),
        Goal::First {
            location,
            when,
            cost,
        } => {
            format!(
                "goal{}{}{}",
                location.as_ref().map(place).unwrap_or_default(),
                clause("when", when),
                clause("cost", cost)
            )
        }
        Goal::Each(tiles) => format!("goal each {}", names(tiles)),
        Goal::Farthest(Some(tiles)) => format!("goal farthest {}", names(tiles)),
        Goal::Farthest(None) => "goal farthest".into(),
    });
    lines.extend(
        query
            .estimate
            .iter()
            .map(|estimate| format!("estimate {}", quote(rules, estimate))),
    );
    if let Some(limit) = &query.limit {
        lines.push(format!("limit {}", quote(rules, limit)));
    }
    if query.minimize_max {
        lines.push("minimize max".into());
    }
    lines
}

fn kept(finding: Finding) -> &'static str {
    match finding {
        Finding::Cost => "its cost",
        Finding::CostAt | Finding::Reached | Finding::Cells => "the cost of every cell",
        Finding::Routes | Finding::RoutesModulo => "its number of routes",
        Finding::Cheapest => "the cells of its cheapest routes",
        Finding::Regions | Finding::RegionAt => "its regions",
    }
}
