//! Each move, once for each of its offsets.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::cell::{Offset, Turn};
use crate::error::{Fault, counted};
use crate::eval::Machine;
use crate::limits;
use crate::model::expr::{Expr, Uses};
use crate::model::{Model, Move, Offsets, Repeat, To};

pub type VariantId = usize;

/// Looking at the cells passed costs more than it saves on a ride this short.
pub const SHORT_RIDE: i64 = 4;

#[derive(Clone, Debug)]
pub struct Variant<'a> {
    pub rule: &'a Move,
    pub offset: Offset,
    pub turn: Turn,
    /// Copies of a move that share an offset share this, and count as one move.
    pub family: usize,
    pub label: Arc<str>,
    /// A rider that may stop at a cell already reached as cheaply, since that cell rides on.
    pub prunable: bool,
    /// It has at most one landing, which is the same in every state and changes none.
    pub stateless: bool,
}

/// Each distinct offset, with the symmetries that give it.
pub fn offsets(
    written: &[Offsets<Expr>],
    machine: &mut Machine,
) -> Result<IndexMap<Offset, Vec<Turn>, FxBuildHasher>, Fault> {
    let mut all: IndexMap<Offset, Vec<Turn>, FxBuildHasher> = IndexMap::default();
    let mut count = 0;
    for offsets in written {
        let too_many = || {
            let message = format!(
                "this move has more than the limit of {} offsets",
                limits::OFFSETS
            );
            Fault::at(offsets.expr().span, message)
                .label("too many")
                .help("`repeat` and `to any` reach far without listing offsets")
                .limit()
        };
        let mut add = |offset, turn| {
            count += 1;
            let turns = all.entry(offset).or_default();
            if !turns.contains(&turn) {
                turns.push(turn);
            }
        };
        match offsets {
            Offsets::Turned(offset, turns) => {
                let offset = machine.point(offset)?;
                Turn::first(*turns).for_each(|turn| add(turn.apply(offset), turn));
            }
            Offsets::Within(reach) => {
                let reach = machine.integer(reach)?.max(0);
                if reach > limits::OFFSETS.isqrt() as i64 / 2 {
                    return Err(too_many());
                }
                let square = (-reach..=reach)
                    .flat_map(|row| (-reach..=reach).map(move |col| Offset::flat(row, col)));
                square
                    .filter(|&offset| offset != Offset::STAY)
                    .for_each(|offset| add(offset, Turn::default()));
            }
        }
        if count > limits::OFFSETS {
            return Err(too_many());
        }
    }
    // Angles are never negative, so their bits sort as they do.
    all.sort_by_cached_key(|&offset, _| {
        (clockwise(offset).abs().to_bits(), offset.reach(), offset)
    });
    Ok(all)
}

/// The angle from north. Offsets that have none come last.
fn clockwise(offset: Offset) -> f64 {
    let reach = offset.reach() as f64;
    let angle = (offset.col as f64 / reach)
        .atan2(-offset.row as f64 / reach)
        .rem_euclid(std::f64::consts::TAU);
    if offset.reach() == 0 {
        f64::INFINITY
    } else {
        angle
    }
}

pub fn variants<'a>(machine: &mut Machine<'a>) -> Result<Vec<Variant<'a>>, Fault> {
    let model = machine.model;
    let mut all = Vec::new();
    for rule in &model.moves {
        let offsets = offsets(&rule.offsets, machine)?;
        if rule.labels.len() > 1 && rule.labels.len() != offsets.len() {
            let (labels, offsets) = (
                counted(rule.labels.len(), "label"),
                counted(offsets.len(), "offset"),
            );
            let fault = Fault::at(
                rule.span,
                format!("`{}` has {labels} for {offsets}", rule.name),
            )
            .label("this move");
            return Err(
                fault.help("give one label for all, or one for each offset, clockwise from north")
            );
        }
        let copies = if Uses::of(rule.exprs()).any(Uses::TURN) {
            usize::MAX
        } else {
            1
        };
        let (prunable, stateless) = (is_prunable(rule, model), is_stateless(rule, model));
        for (index, (&offset, turns)) in offsets.iter().enumerate() {
            let compass = Offset::COMPASS
                .iter()
                .position(|&unit| unit == offset)
                .map(|unit| ["U", "R", "D", "L"][unit]);
            let own = rule
                .labels
                .get(index)
                .or(rule.labels.first())
                .map(String::as_str);
            let label = own
                .or(compass)
                .map_or_else(|| Arc::clone(&rule.name), Arc::from);
            let family = all.len();
            let copy = |&turn: &Turn| Variant {
                rule,
                offset,
                turn,
                family,
                label: Arc::clone(&label),
                prunable,
                stateless,
            };
            all.extend(turns.iter().take(copies).map(copy));
        }
        if all.len() > limits::ALL_OFFSETS {
            let message = format!(
                "the moves together have more than the limit of {} offsets",
                limits::ALL_OFFSETS
            );
            return Err(Fault::at(rule.span, message).label("too many").limit());
        }
    }
    Ok(all)
}

/// Whether nothing about the move as a whole depends on where it began.
pub fn forgets_origin(rule: &Move) -> bool {
    let whole = rule
        .trailing
        .iter()
        .chain(&rule.cost)
        .chain(rule.sets.iter().map(|set| &set.value));
    !Uses::of(whole).any(Uses::HERE)
}

fn is_prunable(rule: &Move, model: &Model) -> bool {
    let Repeat::Counted(least, most) = &rule.repeat else {
        return false;
    };
    let is_simple =
        matches!(least.op, crate::model::expr::Op::Number(0 | 1)) && matches!(rule.to, To::Offset);
    let depends_on_start =
        Uses::of(rule.leading.iter().chain(most)).any(Uses::HERE | Uses::TILE_COST);
    // A lap of a wrapping board ends where it began and costs 1, which riding on would not.
    let laps_differ = model.wraps()
        && rule.cost.is_none()
        && rule.cost_each.is_none()
        && model.tiles.iter().any(|tile| tile.cost.is_some());
    let reads_clock = Uses::of(rule.guards().chain(model.tile_exprs())).any(Uses::ELAPSED);
    is_simple
        && forgets_origin(rule)
        && !depends_on_start
        && !laps_differ
        && !reads_clock
        && !model.has_forced_move()
}

fn is_stateless(rule: &Move, model: &Model) -> bool {
    let lands_once = !matches!(rule.repeat, Repeat::Counted(..)) && !matches!(rule.to, To::Any(_));
    let changes = !rule.sets.is_empty()
        || model.tiles.iter().any(|tile| !tile.sets.is_empty())
        || model.wreckage.is_some();
    lands_once
        && !changes
        && !model.exits()
        && !Uses::of(rule.exprs().chain(model.tile_exprs())).any(Uses::STATE | Uses::ELAPSED)
}
