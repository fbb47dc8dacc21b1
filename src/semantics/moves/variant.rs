//! Each move, once for each of its offsets.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::base::cell::{Offset, Turn};
use crate::base::error::{Fault, Span, counted};
use crate::base::limits;
use crate::lang::analysis;
use crate::semantics::eval::Machine;

const FAR_REACH: &str = "`repeat` and `to any` reach far without listing offsets";
use crate::lang::model::expr::{Expr, Uses};
use crate::lang::model::{Labels, Move, Offsets};

/// An index into `Moves::variants`.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct VariantId(u32);

impl VariantId {
    #[inline]
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Variant<'a> {
    pub rule: &'a Move,
    pub offset: Offset,
    pub turn: Turn,
    /// The first copy of the move that has this offset. Such copies count as one move.
    pub family: VariantId,
    pub label: Arc<str>,
    /// What stands in place of the label, once the choices are filled in.
    pub template: Option<&'a Expr>,
    /// A rider that may stop at a cell already reached as cheaply, since that cell rides on.
    pub may_stop_early: bool,
}

/// Each distinct offset, with the symmetries that give it.
pub fn offsets(
    written: &[Offsets<Expr>],
    machine: &mut Machine,
) -> Result<IndexMap<Offset, Vec<Turn>, FxBuildHasher>, Fault> {
    let mut all: IndexMap<Offset, Vec<Turn>, FxBuildHasher> = IndexMap::default();
    let mut count = 0;
    for offsets in written {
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
                    return Err(too_many_offsets(offsets.expr().span));
                }
                let square = (-reach..=reach)
                    .flat_map(|row| (-reach..=reach).map(move |col| Offset::flat(row, col)));
                square
                    .filter(|&offset| offset != Offset::STAY)
                    .for_each(|offset| add(offset, Turn::default()));
            }
        }
        if count > limits::OFFSETS {
            return Err(too_many_offsets(offsets.expr().span));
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
    let model = machine.model();
    let mut all = Vec::new();
    for rule in &model.moves {
        let offsets = offsets(&rule.offsets, machine)?;
        machine.meter_mut().tick(offsets.len())?;
        if rule.labels.len() > 1 && rule.labels.len() != offsets.len() {
            return Err(wrong_number_of_labels(rule, offsets.len()));
        }
        // Copies that share an offset differ only if a clause turns with them.
        let is_turned = Uses::of(rule.exprs()).intersects(Uses::TURN);
        let may_stop_early = analysis::rider_may_stop(rule, model);
        for (index, (&offset, turns)) in offsets.iter().enumerate() {
            let label = label(rule, index, offset);
            let template = match &rule.labels {
                Labels::Templates(all) => all.get(index).or(all.first()),
                Labels::Texts(_) => None,
            };
            let family = VariantId::new(all.len());
            let turns = if is_turned { &turns[..] } else { &turns[..1] };
            for &turn in turns {
                all.push(Variant {
                    rule,
                    offset,
                    turn,
                    family,
                    label: Arc::clone(&label),
                    template,
                    may_stop_early,
                });
            }
        }
        if all.len() > limits::ALL_OFFSETS {
            return Err(too_many_offsets_in_all(rule.span));
        }
    }
    Ok(all)
}

/// What `{route}` shows for the move's offset of this index.
pub fn label(rule: &Move, index: usize, offset: Offset) -> Arc<str> {
    if let Labels::Texts(texts) = &rule.labels
        && let Some(stated) = texts.get(index).or(texts.first())
    {
        return stated.as_str().into();
    }
    match Offset::COMPASS.iter().position(|&unit| unit == offset) {
        Some(unit) => ["U", "R", "D", "L"][unit].into(),
        None => Arc::clone(&rule.name),
    }
}

fn wrong_number_of_labels(rule: &Move, offsets: usize) -> Fault {
    let labels = counted(rule.labels.len(), "label");
    let offsets = counted(offsets, "offset");
    Fault::at(
        rule.span,
        format!("`{}` has {labels} for {offsets}", rule.name),
    )
    .label("this move")
    .help("give one label for all, or one for each offset, clockwise from north")
}

pub fn too_many_offsets(span: Span) -> Fault {
    let message = format!(
        "this gives more than the limit of {} offsets",
        limits::OFFSETS
    );
    over_offset_limit(span, message)
}

pub fn too_many_offsets_in_all(span: Span) -> Fault {
    let message = format!(
        "the moves together have more than the limit of {} offsets",
        limits::ALL_OFFSETS
    );
    over_offset_limit(span, message)
}

fn over_offset_limit(span: Span, message: String) -> Fault {
    Fault::at(span, message)
        .label("too many")
        .help(FAR_REACH)
        .limit()
}
