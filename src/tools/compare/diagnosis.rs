//! Says what is wrong with a route that a text lists, by following it for as long as it is legal.

use super::cursor::MatchCursor;
use super::listing::CellItems;
use super::reading::TemplateMatch;
use super::replay::AnswerTarget;
use super::template::{Segment, Shown, Template};
use super::text::Text;
use super::walk::{RouteScope, RouteWalk};
use crate::base::error::{counted, quoted};
use crate::lang::model::expr::Op;
use crate::semantics::eval::Facts;
use crate::semantics::moves::{Moves, Position, Trail};
use crate::solve::reason;
use crate::tools::view::place;
use crate::{Cell, Refusal, Rules};

/// The end of a listing is recognised by this many characters of the output that follows it.
const CLOSING_CHARACTERS: usize = 3;
/// The most characters that are quoted of an illegal item.
const QUOTED_CHARACTERS: usize = 12;
/// A listing that fits more routes than this, besides one for each byte of the text, gets no reason.
const MOST_ROUTES: usize = 200_000;

pub fn reason(rules: &Rules, target: &AnswerTarget, moves: &mut Moves) -> Option<String> {
    let text = target.text;
    // A wrong cost, count or picture must not hide how far the listing is legal.
    let mut template = Template::new(moves.model(), true, text.comparison.tokens);
    template.shown = Shown::default();
    let cells = template.listing.as_ref()?.cells.as_ref();
    let reading = TemplateMatch::new(&template, target, moves).ok()?;
    if reading.listing_starts.is_empty() {
        return None;
    }
    let mut walk = RouteWalk::new(&template, &reading, target, RouteScope::Listed, moves).ok()?;
    // The route that follows the most of the listing; among those, the first that meets the goal.
    let mut farthest: Option<((usize, bool), _, _, _)> = None;
    while let Some((index, at, progress)) = walk.next().ok()? {
        if index > MOST_ROUTES + text.all.len() {
            return None;
        }
        let (start, cursor) = progress.listed?;
        let total = target.cost_of_ending(at, walk.moves).ok()?;
        let (is_goal, at) = (
            total.is_some(),
            Position {
                cost: total.unwrap_or(at.cost),
                ..at
            },
        );
        let reach = (cursor.offset.saturating_sub(start), is_goal);
        if farthest.as_ref().is_none_or(|(best, ..)| reach > *best) {
            farthest = Some((reach, index, at, cursor));
        }
    }
    let Some(((_, is_goal), index, at, cursor)) = farthest else {
        let message = "the route does not begin at a start";
        return (!reading.may_lack_listing).then(|| message.into());
    };
    let trail = walk.trail(index);
    let count: usize = trail
        .hops
        .iter()
        .map(|hop| 1 + hop.destructions.len())
        .sum();
    let joiner = walk.joiner;
    let cell = match moves.model().query.has_piece {
        true => place(at.cell, moves.board().size.depth > 1),
        false => "that board".into(),
    };
    let closing = closing(&template);
    let next = cursor
        .after(&joiner, text)
        .filter(|_| count > 0 || cells.is_some());
    let has_next_item = !joiner.is_empty()
        && next.as_ref().is_some_and(|next| {
            text.all[next.offset..].starts_with(|symbol: char| !symbol.is_whitespace())
        });
    // Where only white space closes a listing, what follows a route at its goal may be the rest of the output.
    let goes_on = cursor.after(&closing, text).is_none()
        || !is_goal && has_next_item && closing.trim().is_empty();
    if goes_on {
        let cursor = next.unwrap_or(cursor);
        let item = next_item(&cursor, &joiner, text, moves);
        if item.is_empty() {
            return None;
        }
        let mut refused = moves.refused(at).unwrap_or_default();
        refused.retain(|refused| match (cells, refused.to) {
            (None, _) => *refused.label == *item,
            (Some(cells), to) => {
                let listed = to.and_then(|to| listed_cell(cells, to, &trail, target, moves));
                listed.is_some_and(|listed| cursor.after(&listed, text).is_some())
            }
        });
        // Of several with that label, the edge of the board is the least likely to be meant.
        let meant = refused
            .iter()
            .min_by_key(|refused| refused.reason.span.is_none());
        let why =
            meant.map(|meant| format!(": {}", Refusal::new(meant, rules, moves).located(rules)));
        let name = if cells.is_some() {
            String::new()
        } else {
            format!(", {},", quoted(&item))
        };
        return Some(format!(
            "move {}{name} is not legal from {cell}{}",
            count + 1,
            why.unwrap_or_default()
        ));
    }
    let least = target.facts.cost;
    Some(if at.cost > moves.cost_limit() {
        format!(
            "the route costs {}, which is over the limit of {}",
            at.cost,
            moves.cost_limit()
        )
    } else if !is_goal {
        let found = moves.why_not_goal(at, true).ok().flatten();
        let why = found.map(|found| format!(": {}", reason::describe(&found, rules, moves)));
        format!(
            "after {} the route ends at {cell}, where the goal is not met{}",
            counted(count, "move"),
            why.unwrap_or_default()
        )
    } else if at.cost != least && !text.comparison.any_route {
        format!(
            "the route is legal, but it costs {}, and the cheapest costs {least}",
            at.cost
        )
    } else {
        format!(
            "the route is legal and costs {}, but the rest of the answer does not fit it",
            at.cost
        )
    })
}

/// What a listing of cells would show next, if the route went on to this one.
fn listed_cell(
    items: &CellItems,
    next: Cell,
    trail: &Trail,
    target: &AnswerTarget,
    moves: &mut Moves,
) -> Option<String> {
    let before = moves.positions(trail).into_iter().rev().map(|at| at.cell);
    let stops = [next]
        .into_iter()
        .chain(before)
        .take(items.window)
        .collect();
    let facts = Facts {
        stops,
        ..target.facts.clone()
    };
    items
        .item(trail.hops.len() + 1, facts, moves.machine_mut())
        .ok()?
}

/// The first characters that the output has after its listing, as far as they are spelled out.
fn closing(template: &Template) -> String {
    let pieces = template.pieces.iter();
    let mut rest = pieces.skip_while(|piece| !matches!(piece, Segment::Listing));
    match rest.nth(1) {
        None => "\n".into(),
        Some(Segment::Fixed(expr)) => match &expr.op {
            Op::Text(text) => text.chars().take(CLOSING_CHARACTERS).collect(),
            _ => String::new(),
        },
        Some(_) => String::new(),
    }
}

/// The item of a listing that begins at the cursor.
fn next_item(cursor: &MatchCursor, joiner: &str, text: Text, moves: &Moves) -> String {
    let labels = moves.variants().iter().map(|variant| &variant.label);
    let known =
        labels.filter(|label| !label.trim().is_empty() && cursor.after(label, text).is_some());
    if let Some(label) = known.max_by_key(|label| label.len()) {
        return label.to_string();
    }
    let rest = &text.all[cursor.offset..];
    let symbols = rest
        .chars()
        .take_while(|&symbol| !text.comparison.ends_unit(symbol));
    let rest: String = symbols.take(QUOTED_CHARACTERS).collect();
    match rest.split_once(joiner) {
        Some((item, _)) if !item.is_empty() => item.into(),
        _ => rest.trim_end().into(),
    }
}
