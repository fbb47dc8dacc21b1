//! Puts into words why a move is illegal, and what a legal one pays.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::error::{Span, abridged, listed};
use crate::lang::model::TileId;
use crate::semantics::moves::{Cause, Charge, Domain, Moves, Paid, Reason, Refused};
use crate::{Cell, Rules};

/// A place in a rule file.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Clause {
    /// As messages name it. It may be a file that the rules extend.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// The bytes of that file.
    pub range: Range<usize>,
    /// The whole line, without its indentation, and safe to print.
    pub source: String,
}

/// An illegal move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// The name of the move.
    pub action: Arc<str>,
    /// What `{route}` would print for it.
    pub label: Arc<str>,
    /// Where it begins. It means nothing for a move with neither a piece nor a `from any`.
    pub from: Cell,
    /// The cell that it would enter, if that is known by the time that it is refused.
    pub to: Option<Cell>,
    /// The move's `dir`.
    pub dir: Cell,
    /// What refuses it, with the values that decided, for people. It is safe to print.
    pub reason: String,
    /// `None` if the board refuses it, as at its edge.
    pub clause: Option<Clause>,
}

/// A part of a move's cost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Payment {
    /// How much.
    pub amount: i64,
    /// What it is for, for people. It is safe to print.
    pub purpose: String,
    /// `None` for the default cost of 1.
    pub clause: Option<Clause>,
}

impl Refusal {
    pub(crate) fn new(refused: &Refused, rules: &Rules, moves: &Moves) -> Self {
        let variant = moves.variant(refused.variant);
        Self {
            action: Arc::clone(&variant.rule.name),
            label: Arc::clone(&refused.label),
            from: refused.from,
            to: refused.to,
            dir: variant.offset,
            reason: describe(&refused.reason, rules, moves),
            clause: refused.reason.span.map(|span| rules.clause(span)),
        }
    }

    /// The reason, with its line.
    pub(crate) fn located(&self, rules: &Rules) -> String {
        match &self.clause {
            Some(clause) => format!("{} ({})", self.reason, clause.place(rules)),
            None => self.reason.clone(),
        }
    }
}

impl Clause {
    /// Such as "line 3", with the file if it is one that `rules` extend.
    pub(crate) fn place(&self, rules: &Rules) -> String {
        match self.file == rules.name() {
            true => format!("line {}", self.line),
            false => format!("line {} of {}", self.line, abridged(&self.file)),
        }
    }
}

impl Payment {
    pub(crate) fn new(paid: &Paid, action: &str, rules: &Rules) -> Self {
        let purpose = match &paid.charge {
            Charge::Move => format!("`{action}`"),
            Charge::EachStep => format!("the steps of `{action}`"),
            Charge::Wait => "waiting".into(),
            Charge::Tile(tile) => format!("entering `{}`", rules.model().tiles[*tile].name),
            Charge::Destruction(action) => format!("`{action}`"),
        };
        Self {
            amount: paid.amount,
            purpose: abridged(&purpose),
            clause: paid.span.map(|span| rules.clause(span)),
        }
    }
}

/// A clause that completes "because ...".
pub(crate) fn describe(reason: &Reason, rules: &Rules, moves: &Moves) -> String {
    let model = moves.model();
    let quote = |span: Span| rules.quote(span);
    let clause = reason.span.map(quote).unwrap_or_default();
    let tile = |tile: Option<TileId>| {
        tile.map_or("off the board".into(), |tile| {
            format!("`{}`", model.tiles[tile].name)
        })
    };
    let cause = match &reason.cause {
        Cause::Guard => format!("`{clause}` is false"),
        Cause::Blocker(cell, found) => format!(
            "the blocker `{clause}` is the cell {cell}, which is {}",
            tile(*found)
        ),
        Cause::Solid(solid) => format!("{} is solid", tile(Some(*solid))),
        Cause::OffBoard if clause.is_empty() => "it would leave the board".into(),
        Cause::OffBoard => format!("`{clause}` would leave the board"),
        Cause::NoRoom => "another piece or a solid cell is in the way".into(),
        Cause::Never if clause == "never" => "it costs `never`".into(),
        Cause::Never => format!("`{clause}` is `never`"),
        Cause::OutOfRange { state, value } => {
            let range = match &moves.states().domains()[*state] {
                Domain::Range(range) | Domain::SetOfRange(range) | Domain::ListOfRange(range) => {
                    format!("its range {}..{}", range.start(), range.end())
                }
                Domain::Listed(_) => "its type".into(),
                Domain::Cell | Domain::SetOfCell | Domain::ListOfCell | Domain::ChangedCells => {
                    "the board".into()
                }
            };
            format!(
                "`{}` would become {value}, which is outside {range}",
                model.states[*state].name
            )
        }
        Cause::Fail(Some(text)) => text.clone(),
        Cause::Fail(None) => "it comes to a `fail`".into(),
        Cause::EndlessSlide => "it would slide for ever".into(),
        Cause::NoChoice => format!("`{clause}` has nothing to choose from"),
        Cause::Forced(name) => {
            format!("the forced move `{name}` is legal, and rules out the others")
        }
    };
    // A name may stand in the clause several times.
    let mut values: IndexMap<String, String> = IndexMap::new();
    for seen in &reason.seen {
        let value = match seen.tile {
            Some(found) => format!("is {} at {}", tile(found), seen.value),
            None => format!("= {}", seen.value),
        };
        let name = quote(seen.span);
        if name != clause && (seen.tile.is_some() || !values.contains_key(&name)) {
            values.insert(name, value);
        }
    }
    let values = values.iter().map(|(name, value)| format!("{name} {value}"));
    abridged(&match listed(values, "and") {
        values if values.is_empty() => cause,
        values => format!("{cause}, where {values}"),
    })
}
