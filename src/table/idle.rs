//! What can be said about the moves before any input is read.

mod constant;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::row::{Action, Probe};
use super::state::Domain;
use super::{Key, Table};
use crate::board::Board;
use crate::error::{Fault, Span};
use crate::eval::Clock;
use crate::eval::heap::Word;
use crate::model::expr::{Expr, Op, Uses};
use crate::model::{self, Model, Move, To};

/// States are tried one by one only up to this many combinations.
const MOST_STATES_TRIED: u64 = 64;
const MOST_OFFSETS_TRIED: usize = 1024;
/// Expression nodes that looking for idle moves may work out, at worst.
const MOST_WORK: usize = 20_000_000;
/// The items that an aggregate visits while a row is made, at most.
const AGGREGATE_WORK: usize = 256;

/// Warnings about moves that can never be made, or the fault that no input could avoid.
pub fn review(model: &Model) -> Result<Vec<Fault>, Fault> {
    let mut alone = Model {
        moves: Vec::new(),
        examples: Vec::new(),
        ..model.clone()
    };
    // A range that depends on the input is taken to be a set of cells, of which nothing is assumed.
    for state in alone
        .states
        .iter_mut()
        .filter(|state| !state.domain.exprs().into_iter().all(constant::is_constant))
    {
        state.domain = model::Domain::SetOfCell;
    }
    let has_fixed_offsets = |rule: &&Move| {
        rule.offsets
            .iter()
            .all(|offsets| constant::is_constant(offsets.expr()))
    };
    alone.moves = model
        .moves
        .iter()
        .filter(has_fixed_offsets)
        .cloned()
        .collect();
    let is_direction = |state: &model::State| matches!(state.domain, model::Domain::Direction);
    let all_moves_known = alone.moves.len() == model.moves.len();
    let all_directions_known = all_moves_known || !model.states.iter().any(is_direction);

    let mut table = Table::new(&alone, Clock::default());
    let numeric = model.has_only_number_symbols();
    let mut board = Board::default();
    board.numeric = numeric;
    table.mover.machine.set_board(Arc::new(board));
    table.mover.machine.has_input = false;
    constant::count_offsets(model, &mut table.mover.machine)?;
    constant::check_numbers(model, &mut table.mover.machine)?;
    table.build(Key {
        board: None,
        numeric,
        wide: true,
        levels: true,
    })?;
    constant::check_first_values(&mut table.mover, all_directions_known)?;

    let mut idle = FxHashSet::default();
    for rule in &model.moves {
        if lands_nowhere(rule, model) || constant::is_ruled_out(rule, &mut table.mover.machine) {
            idle.insert(rule.span);
        }
    }
    if all_directions_known && !needs_input(Uses::of(model.tile_exprs())) {
        idle.extend(missing_from_every_row(&mut table, all_moves_known));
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
        .filter(|rule| idle.contains(&rule.span))
        .map(warn)
        .collect())
}

fn needs_input(uses: Uses) -> bool {
    uses.any(Uses::READS | Uses::BOARD)
}

/// Whether the move has to end on a tile that cannot be entered.
fn lands_nowhere(rule: &Move, model: &Model) -> bool {
    let To::Any(tiles) = &rule.to else {
        return false;
    };
    let mut landings = model
        .tiles
        .iter()
        .enumerate()
        .filter(|(id, _)| tiles.has(*id));
    let leaves = tiles.outside && model.exits();
    !tiles.edge && !leaves && landings.all(|(_, tile)| tile.solid && tile.destruction.is_none())
}

/// The moves that the table leaves out in every state. None, if finding them would take long.
fn missing_from_every_row(table: &mut Table, all_moves_known: bool) -> FxHashSet<Span> {
    let model = table.mover.machine.model;
    let fixed = model
        .moves
        .iter()
        .filter(|rule| !needs_input(Uses::of(rule.exprs())));
    let mut idle: FxHashSet<Span> = fixed.map(|rule| rule.span).collect();
    if table.mover.variants.len() > MOST_OFFSETS_TRIED {
        return FxHashSet::default();
    }
    table.terms.by_here = false;
    let work_of_row = work_of_row(table);
    for (tried, values) in states_to_try(table, all_moves_known).iter().enumerate() {
        if work_of_row.saturating_mul(tried + 1) > MOST_WORK {
            return FxHashSet::default();
        }
        let state = table.mover.states.id(values);
        let row = table.tabulated_row(state);
        for action in row.forced.iter().chain(&row.free) {
            let variant = match action {
                Action::Leap(leap) if contradict(&leap.probes) => continue,
                Action::Leap(leap) => leap.variant,
                Action::Ray(ray) => ray.variant,
                Action::General(variant) => *variant,
                Action::ByHere(..) => return FxHashSet::default(),
            };
            idle.remove(&table.mover.variants[variant].rule.span);
        }
        if idle.is_empty() {
            break;
        }
    }
    idle
}

/// Whether they ask for more than one cell can be at once.
fn contradict(probes: &[Probe]) -> bool {
    let same_cell = |own: &Probe, other: &Probe| own.offset == other.offset;
    probes.chunk_by(same_cell).any(|all| {
        !all[0]
            .kinds
            .iter()
            .any(|kind| all.iter().all(|probe| probe.kinds.has(kind)))
    })
}

fn work_of_row(table: &Table) -> usize {
    let model = table.mover.machine.model;
    let work = |expr: &Expr, of_cost: usize| {
        let nodes = expr
            .nodes()
            .map(|node| if node.op == Op::Cost { of_cost } else { 1 });
        let repeats = if constant::has_aggregate(expr) {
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
    let copies = table
        .mover
        .variants
        .chunk_by(|own, other| own.rule.span == other.rule.span);
    let of_moves = copies.map(|copies| of_move(copies[0].rule).saturating_mul(copies.len()));
    of_moves
        .fold(0, usize::saturating_add)
        .saturating_mul(table.terms.kinds.len())
}

/// Every combination of small states, if they are few; or else one, of which nothing is assumed.
/// A state that nothing sets keeps its first value.
fn states_to_try(table: &mut Table, all_moves_known: bool) -> Vec<Vec<Word>> {
    let (states, machine) = (&mut table.mover.states, &mut table.mover.machine);
    let model = machine.model;
    let sets = || model.assignments();
    if states.small_combinations > MOST_STATES_TRIED {
        states.small = 0;
    }
    let mut all = vec![Vec::new()];
    for (index, domain) in states.domains.iter().enumerate() {
        let first = model.states[index]
            .first
            .as_ref()
            .filter(|_| all_moves_known && sets().all(|set| set.state != index));
        let fixed = first.and_then(|first| constant::value(first, machine).ok().flatten());
        let values: Vec<Word> = match domain {
            _ if states.small >> index & 1 == 0 => vec![0],
            _ if fixed.is_some() => fixed.into_iter().collect(),
            Domain::Range(range) if !range.is_empty() => range.clone().collect(),
            Domain::Listed(values) => values.iter().copied().collect(),
            _ => {
                states.small &= !(1 << index);
                vec![0]
            }
        };
        all = all
            .iter()
            .flat_map(|before| {
                values
                    .iter()
                    .map(move |value| [&before[..], &[*value]].concat())
            })
            .collect();
    }
    all
}
