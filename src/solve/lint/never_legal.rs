//! Finds the moves that can never be made.

use rustc_hash::FxHashSet;

use super::{Known, constants};
use crate::base::error::{Fault, Span};
use crate::engine::tabulated::table::row::{Action, Probe};
use crate::engine::tabulated::table::{SharedEffects, TableScope, tabulate};
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Model, Move, TileId, To};
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::Packed;
use crate::semantics::moves::{Domain, Moves};

/// States are tried one by one only up to this many combinations.
const MOST_STATES_TRIED: u64 = 64;
const MOST_OFFSETS_TRIED: usize = 1024;
/// The most expression nodes that the lint may evaluate.
const MOST_WORK: usize = 20_000_000;
/// The items that an aggregate visits while a row is made, at most.
const AGGREGATE_WORK: usize = 256;

/// `moves` are those of the part of `model` that no input can change.
pub fn warnings(
    model: &Model,
    machine: &mut Machine,
    moves: &mut Moves,
    known: Known,
) -> Result<Vec<Fault>, Fault> {
    let mut never = FxHashSet::default();
    if known.directions && !needs_input(Uses::of(model.tile_exprs())) {
        never = missing_from_every_row(moves, known)?;
    }
    for rule in &model.moves {
        if lands_nowhere(rule, model) || constants::is_ruled_out(rule, machine) {
            never.insert(rule.span);
        }
    }
    let warn = |rule: &Move| {
        let warning = Fault::at(
            rule.span,
            format!("the move `{}` can never be made", rule.name),
        )
        .label("never legal");
        warning.help("its offsets, guards and `set`s rule it out on every tile and in every state")
    };
    Ok(model
        .moves
        .iter()
        .filter(|rule| never.contains(&rule.span))
        .map(warn)
        .collect())
}

fn needs_input(uses: Uses) -> bool {
    uses.intersects(Uses::READS | Uses::BOARD)
}

/// Whether the move has to end on a tile that cannot be entered.
fn lands_nowhere(rule: &Move, model: &Model) -> bool {
    let To::Any(tiles) = &rule.to else {
        return false;
    };
    let mut landings = TileId::each(&model.tiles).filter(|(id, _)| tiles.has(*id));
    let leaves = tiles.outside && model.exits();
    !tiles.edge && !leaves && landings.all(|(_, tile)| tile.solid && tile.destruction.is_none())
}

/// The moves that the table leaves out in every state. None, if finding them would take long.
fn missing_from_every_row(moves: &mut Moves, known: Known) -> Result<FxHashSet<Span>, Fault> {
    if moves.variants().len() > MOST_OFFSETS_TRIED {
        return Ok(FxHashSet::default());
    }
    let rules = moves.model().moves.iter();
    let fixed = rules.filter(|rule| !needs_input(Uses::of(rule.exprs())));
    let mut never: FxHashSet<Span> = fixed.map(|rule| rule.span).collect();
    let mut scope = TableScope::new(moves, true, true);
    let mut shared = SharedEffects::default();
    let work_of_row = work_of_row(moves).saturating_mul(scope.kinds.len());
    for (tried, values) in states_to_try(moves, &mut scope, known).iter().enumerate() {
        if work_of_row.saturating_mul(tried + 1) > MOST_WORK {
            return Ok(FxHashSet::default());
        }
        let state = moves.state_id(values)?;
        for action in tabulate(moves, scope, &mut shared, state)? {
            if !matches!(&action, Action::Leap(leap) if contradict(&leap.probes)) {
                never.remove(&moves.variant(action.variant()).rule.span);
            }
        }
        if never.is_empty() {
            break;
        }
    }
    Ok(never)
}

/// Whether the probes of some one cell accept no kind in common.
fn contradict(probes: &[Probe]) -> bool {
    let same_cell = |one: &Probe, other: &Probe| one.offset == other.offset;
    probes.chunk_by(same_cell).any(|all| {
        !all[0]
            .kinds
            .iter()
            .any(|kind| all.iter().all(|probe| probe.kinds.has(kind)))
    })
}

/// The most expression nodes that a row can take, for each kind of cell.
fn work_of_row(moves: &Moves) -> usize {
    let model = moves.model();
    let work = |expr: &Expr, of_cost: usize| {
        let nodes = expr
            .nodes()
            .map(|node| if node.op == Op::Cost { of_cost } else { 1 });
        let repeats = if constants::has_aggregate(expr) {
            AGGREGATE_WORK
        } else {
            1
        };
        nodes.fold(0, usize::saturating_add).saturating_mul(repeats)
    };
    let costs = model.tiles.iter().flat_map(|tile| tile.amounts());
    let of_cost = costs.map(|cost| work(cost, 1)).max().unwrap_or(1);
    let of_tiles = model
        .tile_exprs()
        .map(|expr| work(expr, of_cost))
        .fold(1, usize::saturating_add);
    let of_move = |rule: &Move| {
        rule.exprs()
            .map(|expr| work(expr, of_cost))
            .fold(of_tiles, usize::saturating_add)
    };
    let copies = moves
        .variants()
        .chunk_by(|one, other| one.rule.span == other.rule.span);
    let of_moves = copies.map(|copies| of_move(copies[0].rule).saturating_mul(copies.len()));
    of_moves.fold(0, usize::saturating_add)
}

/// Every combination of the states' values, if there are few. Any other state is marked unknown in `scope`.
/// A state that nothing sets keeps its first value.
fn states_to_try(moves: &mut Moves, scope: &mut TableScope, known: Known) -> Vec<Vec<Packed>> {
    let model = moves.model();
    let mut all = vec![Vec::new()];
    for (index, state) in model.states.iter().enumerate() {
        let is_fixed = known.moves && model.assignments().all(|set| set.state != index);
        let first = match &state.first {
            Some(first) if is_fixed && constants::is_constant(first) => moves.constant(first).ok(),
            _ => None,
        };
        let is_tried = scope.knows(index) && scope.combinations <= MOST_STATES_TRIED;
        let values: Vec<Packed> = match (&moves.states().domains()[index], first) {
            (_, Some(first)) if is_tried => vec![first],
            (Domain::Range(range), _) if is_tried && !range.is_empty() => range.clone().collect(),
            (Domain::Listed(values), _) if is_tried => values.iter().copied().collect(),
            _ => {
                scope.forget(index);
                vec![0]
            }
        };
        let with_each = |before: &Vec<Packed>| -> Vec<_> {
            values
                .iter()
                .map(|&value| [&before[..], &[value]].concat())
                .collect()
        };
        all = all.iter().flat_map(with_each).collect();
    }
    all
}
