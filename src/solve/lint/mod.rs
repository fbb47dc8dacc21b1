//! What can be said about the rules before any input is read, by working out their constant parts.

mod constants;
mod never_legal;
mod no_effect;

use crate::base::error::{Fault, Place};
use crate::lang::model::{Domain, Model, Move};
use crate::semantics::eval::Machine;
use crate::semantics::moves::Moves;
use constants::is_constant;

/// Which parts of the rules no input can change.
#[derive(Clone, Copy)]
struct Known {
    moves: bool,
    /// Whether the values of a `direction` state are known. They include the offsets of every move.
    directions: bool,
}

/// Warnings about moves and costs that are of no use, or the fault that no input could avoid.
pub fn lint(model: &Model) -> Result<Vec<Fault>, Fault> {
    let mut warnings = lint_puzzle(model)?;
    for search in &model.searches {
        // A search may well have no use for a move that it inherits.
        let is_in_block = |warning: &Fault| matches!(warning.place, Place::Rules(span) if search.span.contains(span));
        warnings.extend(lint_puzzle(&search.model)?.into_iter().filter(is_in_block));
    }
    warnings.extend(no_effect::unpaid_costs(model));
    Ok(warnings)
}

fn lint_puzzle(model: &Model) -> Result<Vec<Fault>, Fault> {
    let mut machine = Machine::without_input(model);
    constants::count_offsets(model, &mut machine)?;
    constants::check_numbers(model, &mut machine)?;

    let fixed = fixed_part(model);
    let knows_moves = fixed.moves.len() == model.moves.len();
    let has_direction = model
        .states
        .iter()
        .any(|state| matches!(state.domain, Domain::Direction));
    let known = Known {
        moves: knows_moves,
        directions: knows_moves || !has_direction,
    };
    let mut moves = Moves::without_input(&fixed)?;
    constants::check_first_values(&mut moves, known)?;
    let mut warnings = never_legal::warnings(model, &mut machine, &mut moves, known)?;
    warnings.extend(no_effect::idle_moves(model));
    Ok(warnings)
}

/// The rules without the offsets and ranges that depend on the input.
fn fixed_part(model: &Model) -> Model {
    let has_fixed_offsets = |rule: &Move| {
        rule.offsets
            .iter()
            .all(|offsets| is_constant(offsets.expr()))
    };
    let mut fixed = model.clone();
    fixed.moves.retain(has_fixed_offsets);
    for state in &mut fixed.states {
        if !state.domain.exprs().into_iter().all(is_constant) {
            // The lint skips sets of cells, so this marks the state as unknown.
            state.domain = Domain::SetOfCell;
        }
    }
    fixed
}
