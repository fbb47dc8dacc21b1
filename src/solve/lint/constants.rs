//! Faults in the parts of the rules that no input can change.

use super::Known;
use crate::base::error::Fault;
use crate::base::limits;
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{self, InputStep, Model, Move, Offsets, Repeat};
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::{NEVER, Packed};
use crate::semantics::moves::{self, Domain, Moves, payable};

/// Whether the lint can evaluate it. Aggregates are left to the search, where the time limit applies.
pub fn is_constant(expr: &Expr) -> bool {
    expr.uses.is_empty() && !has_aggregate(expr)
}

pub fn has_aggregate(expr: &Expr) -> bool {
    expr.nodes()
        .any(|node| matches!(node.op, Op::Aggregate(..)))
}

fn value(expr: &Expr, machine: &mut Machine) -> Result<Option<Packed>, Fault> {
    if !is_constant(expr) {
        return Ok(None);
    }
    Ok(Some(machine.value(expr)?))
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
        if count > limits::OFFSETS as u64 {
            return Err(moves::too_many_offsets(reach.span));
        }
        if total > limits::ALL_OFFSETS as u64 {
            return Err(moves::too_many_offsets_in_all(reach.span));
        }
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
    let mut at_least = |least: Packed, expr: &Expr, what: &str| match value(expr, machine)? {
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
        if let InputStep::Grid { sizes, .. } | InputStep::Fill { sizes, .. } = step {
            sizes
                .iter()
                .try_for_each(|size| at_least(1, size, "a board's size"))?;
        }
    }
    if let Some((width, _)) = &model.margin {
        at_least(0, width, "a margin")?;
    }
    if let Some(limit) = &model.query.limit {
        value(limit, machine)?;
    }
    Ok(())
}

pub fn check_first_values(moves: &mut Moves, known: Known) -> Result<(), Fault> {
    for (index, state) in moves.model().states.iter().enumerate() {
        match &moves.states().domains()[index] {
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
            _ if matches!(state.domain, model::Domain::Direction) && !known.directions => {
                continue;
            }
            _ => {}
        }
        let Some(first) = &state.first else { continue };
        if !is_constant(first) {
            continue;
        }
        let value = moves.constant(first)?;
        let domain = &moves.states().domains()[index];
        if !domain.admits(value, None, moves.machine()) {
            return Err(moves::bad_first_value(
                state,
                first.span,
                value,
                domain,
                moves.machine(),
            ));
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
    // A move that may take no step need not pass `when each`.
    let each = if least > Some(0) { &rule.each[..] } else { &[] };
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
