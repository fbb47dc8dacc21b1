//! Says what is wrong with a route that a text lists, by following it for as long as it is legal.

use super::clues::{Clues, Listing};
use super::replay::Target;
use super::walk::{Scope, Walk};
use crate::error::{counted, quoted};
use crate::moves::Moves;
use crate::report::place;

/// Of what follows a route in the rules' output, so many characters tell that the route is over.
const CLOSING_CHARACTERS: usize = 3;
/// Of an item that is not legal, so many characters are quoted if its end cannot be told.
const QUOTED_CHARACTERS: usize = 12;

pub fn reason(moves: &mut Moves, target: &Target) -> Option<String> {
    let text = target.text;
    let mut clues = Clues::find(moves, &target.facts, target.own, text).ok()?;
    // A wrong count or picture must not hide how far the listing is legal.
    clues.most_moves = None;
    clues.shown.picture = None;
    clues.shown.summaries.clear();
    clues.shown.whole_path = false;
    let listing = clues.listing.as_ref()?;
    let offset = text.offset_after(&listing.opening)?;
    let is_within_unit = |part: &str| text.units_of(&format!("x{part}x")).count() == 1;
    let is_one_unit = is_within_unit(&listing.joiner) && is_within_unit(&listing.specimen);
    let mut listed = text.squeezed_rest();
    if is_one_unit {
        listed = &listed[..text.end_of_unit(offset)];
    }
    let mut walk = Walk::new(&clues, target, listed, Scope::Unlimited);
    walk.start(moves, offset..=offset).ok()?;
    // The route that follows the most of the listing; among those, the cheapest that meets the goal.
    let mut farthest: Option<((usize, bool), usize)> = None;
    while let Some(index) = walk.next(moves).ok()? {
        let reach = (
            walk.progress(index).offset,
            target.ends_at(walk.position(index), moves).ok()?,
        );
        if farthest.is_none_or(|(best, _)| reach > best) {
            farthest = Some((reach, index));
        }
    }
    let Some(((offset, is_goal), index)) = farthest else {
        return Some("the route does not begin at a start".into());
    };
    let at = walk.position(index);
    let cell = place(at.cell, moves.board().size.depth > 1);
    let count: usize = walk
        .trail(index)
        .hops
        .iter()
        .map(|hop| 1 + hop.destructions.len())
        .sum();
    let rest = &listed[offset..];
    let closing: String = text
        .comparison
        .squeezed(&listing.closing)
        .chars()
        .take(CLOSING_CHARACTERS)
        .collect();
    let goes_on = !rest.is_empty() && (closing.is_empty() || !rest.starts_with(&closing));
    // Where the listing spans units, what follows a route at its goal may be the next answer.
    if goes_on && (is_one_unit && closing.is_empty() || !is_goal) {
        if !clues.shown.labels {
            return Some(format!("move {} is not legal from {cell}", count + 1));
        }
        let item = next_item(rest, listing, target, moves);
        return Some(format!(
            "move {}, {}, is not legal from {cell}",
            count + 1,
            quoted(&item)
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
        format!(
            "after {} the route ends at {cell}, where the goal is not met",
            counted(count, "move")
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

/// The item with which `rest`, a squeezed part of a listing, begins.
fn next_item(rest: &str, listing: &Listing, target: &Target, moves: &Moves) -> String {
    let comparison = target.text.comparison;
    let joiner = comparison.squeezed(&listing.joiner);
    let rest = rest.strip_prefix(&joiner).unwrap_or(rest);
    let labels = moves.variants().iter().map(|variant| &variant.label);
    let known = labels
        .filter(|label| !label.trim().is_empty() && rest.starts_with(&comparison.squeezed(label)));
    if let Some(label) = known.max_by_key(|label| label.len()) {
        return label.to_string();
    }
    let item = match rest.split_once(&joiner) {
        Some((item, _)) if !item.is_empty() => item,
        _ => rest,
    };
    item.chars().take(QUOTED_CHARACTERS).collect()
}
