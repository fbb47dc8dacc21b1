//! Plays the moves that a text of labels names. A label may fit several moves, so every reading is followed.

use rustc_hash::FxHashMap;

use super::Deadline;
use crate::base::error::Fault;
use crate::base::meter::Clock;
use crate::{Cell, Error, Move, Position, Puzzle, Route};

const MOST_READINGS: usize = 200_000;

/// The moves that fit the most of a text.
pub struct Played<'t> {
    pub route: Route,
    pub moves: usize,
    pub position: Position,
    /// What is left of the text. It is empty unless its first move is illegal.
    pub rest: &'t str,
    /// Whether another reading of the same text ends in another position.
    pub is_ambiguous: bool,
}

struct Reading<'t> {
    position: Position,
    rest: &'t str,
    /// The reading that it continues, and the move by which.
    parent: Option<(usize, Move)>,
}

/// `None` if there is no start.
pub fn play<'t>(
    puzzle: &mut Puzzle,
    text: &'t str,
    deadline: &Deadline,
) -> Result<Option<Played<'t>>, Error> {
    let clock = Clock::start(deadline.left());
    let start = |position| Reading {
        position,
        rest: text,
        parent: None,
    };
    let mut readings = Vec::from_iter(puzzle.starts()?.into_iter().map(start));
    // Of the readings that reach one position with the same text left, only the cheapest is of use.
    let mut cheapest: FxHashMap<(usize, Position), usize> = FxHashMap::default();
    // The readings with the same number of moves, and those of them that have come farthest so far.
    let (mut level, mut farthest) = (0..readings.len(), (0..readings.len(), 0));
    let left = |readings: &[Reading]| {
        readings
            .iter()
            .map(|reading| unseparated(reading.rest).len())
            .min()
    };
    for moves in 0.. {
        if level.is_empty() {
            break;
        }
        if left(&readings[level.clone()]) < left(&readings[farthest.0.clone()]) {
            farthest = (level.clone(), moves);
        }
        // A label may itself look like a separator, so only white space surely ends the text.
        if readings[level.clone()]
            .iter()
            .any(|reading| reading.rest.trim().is_empty())
        {
            farthest = (level, moves);
            break;
        }
        for index in level.clone() {
            clock.check().map_err(|fault| Error::new(fault, None))?;
            for made in puzzle.moves(&readings[index].position)? {
                let Some(rest) = after_move(readings[index].rest, &made) else {
                    continue;
                };
                let key = (rest.len(), made.after.without_cost());
                let reading = Reading {
                    position: made.after.clone(),
                    rest,
                    parent: Some((index, made)),
                };
                match cheapest.get(&key) {
                    Some(&known) if readings[known].position.cost() <= reading.position.cost() => {}
                    Some(&known) if known >= level.end => readings[known] = reading,
                    _ => {
                        cheapest.insert(key, readings.len());
                        readings.push(reading);
                    }
                }
            }
            if readings.len() > MOST_READINGS {
                let fault = Fault::plain(format!(
                    "these moves can be read in more than the limit of {MOST_READINGS} ways"
                ));
                return Err(Error::new(
                    fault.help("say where each ends, as in `jump@2,1`").limit(),
                    None,
                ));
            }
        }
        level = level.end..readings.len();
    }
    let (level, moves) = farthest;
    let least = level
        .clone()
        .map(|index| readings[index].rest.trim().len())
        .min();
    let mut candidates = Vec::new();
    for index in level.filter(|&index| Some(readings[index].rest.trim().len()) == least) {
        let position = &readings[index].position;
        candidates.push((
            puzzle.cost_of_ending(position)?.unwrap_or(i64::MAX),
            position.cost(),
            index,
        ));
    }
    Ok(candidates.iter().min().map(|&(_, _, index)| Played {
        route: route_to(index, &readings),
        moves,
        position: readings[index].position.clone(),
        rest: unseparated(readings[index].rest),
        is_ambiguous: candidates.len() > 1,
    }))
}

fn route_to(mut index: usize, readings: &[Reading]) -> Route {
    let mut made = Vec::new();
    while let Some((parent, last)) = &readings[index].parent {
        made.push(last);
        index = *parent;
    }
    let mut route = readings[index].position.as_route();
    for Move {
        destructions, step, ..
    } in made.into_iter().rev()
    {
        route
            .steps
            .extend(destructions.iter().chain([step]).cloned());
    }
    route
}

/// Without what may stand between two labels.
fn unseparated(text: &str) -> &str {
    text.trim_start_matches(|symbol: char| symbol.is_whitespace() || ",;".contains(symbol))
        .trim_end()
}

/// What follows the move, if the text begins with it. The actions that destroy a tile for it may be left out.
fn after_move<'t>(mut text: &'t str, made: &Move) -> Option<&'t str> {
    for destruction in &made.destructions {
        text = after_label(text, &destruction.action, None).unwrap_or(text);
    }
    after_label(text, &made.label, Some(made.step.to))
}

/// What follows a label, and any `@row,col` after it. Its spaces need not be typed.
pub fn after_label<'t>(text: &'t str, label: &str, to: Option<Cell>) -> Option<&'t str> {
    let strip = |text: &'t str| {
        label
            .split_whitespace()
            .try_fold(text, |rest, word| rest.trim_start().strip_prefix(word))
    };
    // `route("-")` may join labels with any marks.
    let joiner = text.find(char::is_alphanumeric).unwrap_or(text.len());
    let mut starts = text[..joiner]
        .char_indices()
        .map(|(at, _)| at)
        .chain([joiner]);
    let rest = starts.find_map(|at| strip(&text[at..]))?;
    let Some(named) = rest
        .strip_prefix('@')
        .filter(|named| named.starts_with(|symbol: char| symbol == '-' || symbol.is_ascii_digit()))
    else {
        return Some(rest);
    };
    let Cell { level, row, col } = to?;
    let spellings = [format!("{level},{row},{col}"), format!("{row},{col}")];
    let rest = spellings.iter().find_map(|cell| named.strip_prefix(cell))?;
    (!rest.starts_with(|symbol: char| symbol.is_ascii_digit())).then_some(rest)
}
