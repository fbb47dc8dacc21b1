//! The position after some moves: its board, its legal and illegal moves, and how good it is.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::labels::{self, Played};
use super::{Deadline, Terminal, headless, paragraphs, payments, source_line, source_lines};
use crate::base::error::{Fault, abridged, counted, listed, quoted};
use crate::lang::model::Goal;
use crate::tools::view::{columns, last_frame};
use crate::{Answer, Case, Cell, Error, Move, Position, Puzzle, Refusal, Solution};

const MOST_MOVES_LISTED: usize = 200;

pub fn describe(
    case: &Case,
    text: &str,
    deadline: &Deadline,
    terminal: Terminal,
) -> Result<String, Error> {
    let rules = case.rules;
    if !rules.model().query.has_start {
        return Err(case.error(
            Fault::plain("these rules have no start, so no move can be played")
                .help("give them one, as in `start on home`"),
        ));
    }
    let mut puzzle = Puzzle::from_case(case).within(&deadline.options());
    let Some(played) = labels::play(&mut puzzle, text, deadline)? else {
        return rules.why(case, &deadline.options(), terminal);
    };
    let position = &played.position;
    let (legal, refusals) = (puzzle.moves(position)?, puzzle.refusals(position)?);
    let mut lines = vec![format!(
        "Case {}: cost {} after {}",
        case.number(),
        position.cost(),
        counted(played.moves, "move")
    )];
    if !played.rest.is_empty() {
        lines.extend(first_illegal(&played, &legal, &refusals));
    }
    if played.is_ambiguous && played.moves > 0 {
        lines.push("These labels also fit other moves. To choose one, say where it ends, as in `jump@2,1`.".into());
    }
    lines.extend(outlook(case, position, &mut puzzle, deadline)?);

    let place = |cell: Cell| cell.written(case.data.board.size.depth > 1);
    let has_piece = rules.model().query.has_piece;
    let limit = puzzle.cost_limit()?;
    let legal_row = |made: &Move| {
        let cost: i64 = made.payments.iter().map(|paid| paid.amount).sum();
        let remark = if made.after.cost() > limit {
            ", past the `limit`"
        } else {
            ""
        };
        let to = if has_piece {
            place(made.step.to)
        } else {
            String::new()
        };
        [
            abridged(&made.label),
            abridged(&made.step.action),
            to,
            cost.to_string(),
            payments::listed(&made.payments, rules) + remark,
        ]
    };
    let illegal_row = |refusal: &Refusal| {
        let to = refusal
            .to
            .filter(|_| has_piece)
            .map(place)
            .unwrap_or_default();
        [
            abridged(&refusal.label),
            abridged(&refusal.action),
            to,
            refusal.located(rules),
        ]
    };
    let to = if has_piece { "to" } else { "" };
    let legal_table = table(
        ["legal", "move", to, "cost", "paid"],
        &[3],
        legal.iter().map(legal_row),
        "No move is legal.",
    );
    let illegal_table = table(
        ["illegal", "move", to, "because"],
        &[],
        refusals.iter().map(illegal_row),
        "No move is illegal.",
    );
    let paid = legal
        .iter()
        .flat_map(|made| &made.payments)
        .flat_map(|paid| &paid.clause);
    let sources = source_lines(paid.chain(refusals.iter().flat_map(|refusal| &refusal.clause)));
    let board = headless(&last_frame(
        case,
        &played.route,
        terminal.width,
        terminal.color,
    ));
    Ok(paragraphs([
        lines,
        board,
        legal_table,
        illegal_table,
        sources,
    ]))
}

/// Copies of a move that share an offset give one row.
fn table<const N: usize>(
    header: [&str; N],
    numeric: &[usize],
    rows: impl Iterator<Item = [String; N]>,
    if_empty: &str,
) -> Vec<String> {
    let rows = IndexSet::<_>::from_iter(rows);
    if rows.is_empty() {
        return vec![if_empty.into()];
    }
    let omitted = rows.len().saturating_sub(MOST_MOVES_LISTED);
    let shown = [header.map(String::from)]
        .into_iter()
        .chain(rows.into_iter().take(MOST_MOVES_LISTED));
    let mut lines = columns::table(&Vec::from_iter(shown), numeric);
    lines.extend((omitted > 0).then(|| format!("and {omitted} more")));
    lines
}

fn first_illegal(played: &Played, legal: &[Move], refusals: &[Refusal]) -> Vec<String> {
    let number = played.moves + 1;
    let named = refusals.iter().filter(|refusal| {
        !refusal.label.trim().is_empty()
            && labels::after_label(played.rest, &refusal.label, refusal.to).is_some()
    });
    // Of several with one label, the edge of the board is the least likely to be meant.
    let meant = named
        .rev()
        .max_by_key(|refusal| (refusal.label.len(), refusal.clause.is_some()));
    let Some(refusal) = meant else {
        let word = played.rest.split_whitespace().next().unwrap_or_default();
        let known = legal
            .iter()
            .map(|made| &made.label)
            .chain(refusals.iter().map(|refusal| &refusal.label));
        let known = BTreeSet::from_iter(known.map(|label| quoted(label)));
        return vec![format!(
            "Move {number} is illegal: no move from here fits {}. The labels are {}.",
            quoted(word),
            listed(known, "and")
        )];
    };
    let mut lines = vec![format!(
        "Move {number}, {}, is illegal: {}.",
        quoted(&refusal.label),
        refusal.reason
    )];
    lines.extend(
        refusal
            .clause
            .iter()
            .map(|clause| format!("    {}", source_line(clause))),
    );
    lines
}

/// Whether the goal is met, and how the best way on compares with the best of all.
fn outlook(
    case: &Case,
    position: &Position,
    puzzle: &mut Puzzle,
    deadline: &Deadline,
) -> Result<Vec<String>, Error> {
    let query = &case.rules.model().query;
    if !query.has_goal || !matches!(query.goal, Goal::First { .. }) {
        return Ok(Vec::new());
    }
    let mut lines = Vec::new();
    let ending = puzzle.cost_of_ending(position)?;
    let limit = puzzle.cost_limit()?;
    if position.cost() > limit {
        lines.push(format!("That is past the `limit` of {limit}."));
    } else if let Some(total) = ending {
        lines.push(format!("The goal is met here, at a cost of {total}."));
    } else if let Some((why, clause)) = puzzle.why_not_goal(position)? {
        lines.push(format!("The goal is not met: {why}."));
        lines.extend(clause.map(|clause| format!("    {}", source_line(&clause))));
    }
    let mut searcher = Puzzle::from_case(case).within(&deadline.options_for_aside());
    let cost = |solution: Solution| solution.answers().first().and_then(Answer::cost);
    let best = searcher.solve().map(cost);
    let onward = match ending {
        Some(total)
            if query.goal.cost().is_none() || !case.data.board.size.contains(position.cell()) =>
        {
            Ok(Some(total))
        }
        _ => searcher.solve_from(position).map(cost),
    };
    lines.push(match (best, onward) {
        (Ok(None), _) => "The case has no route at all.".into(),
        (Ok(Some(best)), Ok(Some(onward))) if onward <= best => {
            format!("These moves lie on a cheapest route, which costs {best}.")
        }
        (Ok(Some(best)), Ok(Some(onward))) => format!(
            "With these moves a route costs at least {onward}, and the cheapest costs {best}."
        ),
        (Ok(Some(best)), Ok(None)) => {
            format!("No route goes on from here. The cheapest from the start costs {best}.")
        }
        (Ok(Some(best)), Err(error)) => {
            format!("The cheapest route costs {best}. The best from here is unknown: {error}.")
        }
        (Err(error), _) => format!("The cheapest route is unknown: {error}."),
    });
    Ok(lines)
}
