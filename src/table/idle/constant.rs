//! Faults in the parts of the rules that no input can change.

use crate::error::Fault;
use crate::eval::Machine;
use crate::eval::heap::{NEVER, Word};
use crate::limits;
use crate::model::expr::{Expr, Op, Uses};
use crate::model::{self, Model, Move, Offsets, Repeat, Step};
use crate::table::mover::{Mover, payable};
use crate::table::state::Domain;

/// Aggregates are left to the search, where the time limit applies.
pub fn is_constant(expr: &Expr) -> bool {
    expr.uses == Uses::NOTHING && !has_aggregate(expr)
}

pub fn has_aggregate(expr: &Expr) -> bool {
    expr.nodes()
        .any(|node| matches!(node.op, Op::Aggregate(..)))
}

pub fn value(expr: &Expr, machine: &mut Machine) -> Result<Option<Word>, Fault> {
    is_constant(expr).then(|| machine.word(expr)).transpose()
}

/// Counts the offsets as they are written, before any time is spent on listing them.
pub fn count_offsets(model: &Model, machine: &mut Machine) -> Result<(), Fault> {
    let mut total = 0;
    let of_moves = model.moves.iter().flat_map(|rule| &rule.offsets);
    for offsets in of_moves.chain(model.maps.iter().flat_map(|map| &map.offsets)) {
        let Offsets::Within(reach) = offsets else {
            continue;
        };
        let side = value(reach, machine)?
            .unwrap_or(0)
            .clamp(0, limits::OFFSETS as i64)
            .unsigned_abs()
            * 2
            + 1;
        let count = side * side - 1;
        total += count;
        let message = if count > limits::OFFSETS as u64 {
            format!(
                "this gives more than the limit of {} offsets",
                limits::OFFSETS
            )
        } else if total > limits::ALL_OFFSETS as u64 {
            format!(
                "the moves together have more than the limit of {} offsets",
                limits::ALL_OFFSETS
            )
        } else {
            continue;
        };
        let fault = Fault::at(reach.span, message).label("too many");
        return Err(fault
            .help("`repeat` and `to any` reach far without listing offsets")
            .limit());
    }
    Ok(())
}

pub fn check_numbers(model: &Model, machine: &mut Machine) -> Result<(), Fault> {
    let of_tiles = model.tiles.iter().flat_map(|tile| {
        tile.cost
            .iter()
            .chain(tile.destruction.iter().map(|it| &it.cost))
    });
    let of_moves = model
        .moves
        .iter()
        .flat_map(|rule| rule.cost.iter().chain(&rule.cost_each));
    for cost in of_tiles.chain(of_moves).chain(&model.query.start.cost) {
        if let Some(amount) = value(cost, machine)? {
            payable(amount, cost.span).map_err(|fault| fault.help("a cost is 0 or more"))?;
        }
    }
    let mut at_least = |least: Word, expr: &Expr, what: &str| match value(expr, machine)? {
        Some(number) if number < least && number != NEVER => {
            let fault =
                Fault::at(expr.span, format!("{what} cannot be {number}")).label("too small");
            Err(fault.help(format!("the least is {least}")))
        }
        _ => Ok(()),
    };
    for rule in &model.moves {
        if let Repeat::Counted(least, _) = &rule.repeat {
            at_least(0, least, "a number of steps")?;
        }
    }
    let patterns = std::iter::successors(Some(&model.input), |outer| {
        outer.cases.as_deref().map(|(_, inner)| inner)
    });
    for step in patterns.flat_map(|pattern| &pattern.before) {
        if let Step::Grid { sizes, .. } | Step::Fill { sizes, .. } = step {
            sizes
                .iter()
                .try_for_each(|size| at_least(1, size, "a board's size"))?;
        }
    }
    model
        .margin
        .iter()
        .try_for_each(|(width, _)| at_least(0, width, "a margin"))?;
    model
        .query
        .limit
        .iter()
        .try_for_each(|limit| value(limit, machine).map(drop))
}

pub fn check_first_values(mover: &mut Mover, all_directions_known: bool) -> Result<(), Fault> {
    let machine = &mut mover.machine;
    for (state, domain) in machine.model.states.iter().zip(&mover.states.domains) {
        match domain {
            Domain::Range(range) if range.is_empty() => {
                let fault = Fault::at(
                    state.span,
                    format!("the range of `{}` is empty", state.name),
                );
                return Err(fault
                    .label("has no values")
                    .help("a range runs from low to high"));
            }
            Domain::Cell | Domain::SetOfCell => continue,
            _ if matches!(state.domain, model::Domain::Direction) && !all_directions_known => {
                continue;
            }
            _ => {}
        }
        let Some(first) = &state.first else { continue };
        if let Some(word) =
            value(first, machine)?.filter(|&word| !domain.admits(word, None, machine))
        {
            let mut shown = String::new();
            machine.show(word, &state.kind, &mut shown);
            let fault = Fault::at(
                first.span,
                format!("`{}` cannot start as {shown}", state.name),
            );
            return Err(fault
                .label("outside its range")
                .help("a state's first value must be one that its type holds"));
        }
    }
    Ok(())
}

/// Whether a guard, the cost or the range of steps rules the move out, wherever it is tried.
pub fn is_ruled_out(rule: &Move, machine: &mut Machine) -> bool {
    let mut value = |expr: &Expr| value(expr, machine).ok().flatten();
    let (least, most) = match &rule.repeat {
        Repeat::Counted(least, most) => (value(least), most.as_ref().and_then(&mut value)),
        _ => (Some(1), None),
    };
    let each = rule.each.iter().filter(|_| least > Some(0));
    rule.leading
        .iter()
        .chain(&rule.trailing)
        .chain(each)
        .any(|guard| value(guard) == Some(0))
        || rule.cost.as_ref().and_then(&mut value) == Some(NEVER)
        || least
            .zip(most)
            .is_some_and(|(least, most)| most != NEVER && least > most)
}
