//! What a text gives away about the route behind it. Clues only narrow the search: a route is right
//! when its answer, written out in full, is the text.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::Lines;
use crate::error::Fault;
use crate::eval::{Facts, Machine};
use crate::model::expr::{Fact, Op};
use crate::moves::Moves;
use crate::{Answer, Cell};

/// Stands for the route, to show where an answer has it.
const PROBE: &str = "\u{0}\u{ffff}";
/// The digits of a number that another route may change.
const DIGITS: usize = 20;

#[derive(Default)]
pub struct Clues {
    pub labels: Option<Labels>,
    /// The cells on which a move before the last may end, if only a picture tells.
    pub marked: Option<FxHashSet<Cell>>,
    pub shows_picture: bool,
    /// If the number of moves is shown: more than this cannot be.
    pub most_moves: Option<usize>,
}

/// White space is left out of all this, since some of it is not compared.
pub struct Labels {
    /// How many bytes of the answer may come before the first label.
    pub offsets: RangeInclusive<usize>,
    pub joiner: String,
}

pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Clues {
    pub fn find(
        source: &mut Moves,
        mut facts: Facts,
        own: &Answer,
        lines: &Lines,
    ) -> Result<Self, Fault> {
        let output = &source.model().output;
        let node = |op: Op| {
            output
                .iter()
                .flat_map(|piece| piece.nodes())
                .find(move |node| node.op == op)
        };
        let (picture, shows_moves) = (node(Op::Picture), node(Op::Fact(Fact::Moves)).is_some());
        let moves = own
            .route()
            .into_iter()
            .flat_map(|route| &route.steps)
            .filter(|step| !step.destroys);
        let first = own.route().map_or(Cell::STAY, |route| route.start);
        facts.stops = [first]
            .into_iter()
            .chain(moves.map(|step| step.to))
            .collect();
        facts.cost = own.cost().unwrap_or(0);
        facts.routes = own.routes();
        facts.labels = vec![PROBE.into(); 2];
        facts.target = own.goal();
        let probed = source.format(output, facts.clone()).unwrap_or_default();

        let stops = facts.stops.len();
        let labels = probed.split_once(PROBE).and_then(|(before, rest)| {
            let slack = DIGITS * (usize::from(shows_moves) + picture.map_or(0, |_| stops));
            let offset = squeezed(before).len();
            Some(Labels {
                offsets: offset.saturating_sub(slack)..=offset + slack,
                joiner: squeezed(rest.split_once(PROBE)?.0),
            })
        });
        let mut marked = None;
        if let (Some(picture), None) = (picture, &labels)
            && let Some((before, _)) = own
                .text()
                .split_once(&source.format(std::slice::from_ref(picture), facts.clone())?)
        {
            let mark = source.format(&picture.args, facts)?;
            marked = Some(marked_cells(source.machine(), &mark, before, lines));
        }
        // Where the labels can be followed, only moves with an empty one are left to be bounded.
        let numbers = (0..own.text().lines().count()).filter_map(|offset| lines.get(offset));
        let numbers = numbers.flat_map(|line| line.split(|symbol: char| !symbol.is_ascii_digit()));
        let most = numbers
            .filter_map(|digits| digits.parse().ok())
            .fold(stops, usize::max)
            .saturating_add(1);
        let most = if labels.is_some() {
            most.max(lines.lines.len())
        } else {
            most
        };
        Ok(Self {
            labels,
            marked,
            shows_picture: picture.is_some(),
            most_moves: shows_moves.then_some(most),
        })
    }
}

/// Reads a picture that follows the text `before`.
fn marked_cells(machine: &Machine, mark: &str, before: &str, lines: &Lines) -> FxHashSet<Cell> {
    let (board, alphabet) = (machine.board(), machine.alphabet());
    let first_line = lines.at + lines.of(&format!("{before}x")).count() - 1;
    let lead = before.rsplit('\n').next().unwrap_or_default();
    let is_spaced = board.numeric || !alphabet.narrow.has(b' ');
    let (mut marked, mut rest) = (FxHashSet::default(), "");
    for cell in board.size.iter() {
        if cell.col == 0 {
            let row = cell.level as usize * (board.size.height + 1) + cell.row as usize;
            rest = lines
                .lines
                .get(first_line + row)
                .copied()
                .unwrap_or_default();
            rest = if row == 0 {
                rest.get(lead.len()..).unwrap_or_default()
            } else {
                rest
            };
            rest = if is_spaced && (row != 0 || lead.is_empty()) {
                rest.trim_start()
            } else {
                rest
            };
        }
        let symbol = board.written(cell, machine.model()).unwrap_or(" ".into());
        let is_next = |text: &str| {
            let after = rest.strip_prefix(text).or(rest
                .strip_prefix(text.trim_end())
                .filter(|after| after.trim().is_empty()));
            after.filter(|after| !board.numeric || after.is_empty() || after.starts_with(' '))
        };
        if is_next(mark).is_some() {
            marked.insert(cell);
        }
        rest = is_next(&symbol).or(is_next(mark)).unwrap_or(rest);
        rest = if board.numeric {
            rest.strip_prefix(' ').unwrap_or(rest)
        } else {
            rest
        };
    }
    marked
}
