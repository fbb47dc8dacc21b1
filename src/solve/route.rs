use std::collections::BTreeMap;
use std::sync::Arc;

use super::Value;
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::{Choice, To};
use crate::semantics::eval::{CellContent, Machine};
use crate::semantics::moves::{Hop, Moves, Position, StateId, Trail, Variant};

/// A way from a start to a goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The cell on which it begins: with `pieces`, that of the one that moves first.
    pub start: Cell,
    /// What `start ... cost` charges.
    pub start_cost: i64,
    /// Each state's name and first value, in the order declared.
    pub start_state: Vec<(Arc<str>, Value)>,
    /// Its moves, each after the actions that destroy a tile for it.
    pub steps: Vec<Step>,
    /// What `goal ... cost` adds to the total of the last step.
    pub goal_cost: i64,
    /// The cells and symbols that the `draw` statements name at its start.
    pub start_drawn: Vec<(Cell, char)>,
}

/// A cell, with what it has come to hold.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// It may lie in the margin.
    pub cell: Cell,
    /// The name of the tile.
    pub tile: String,
    /// As the input would write it. `None` for a tile that has no symbol.
    pub symbol: Option<String>,
    pub(crate) content: CellContent,
}

impl Change {
    pub(crate) fn new((cell, content): (Cell, CellContent), machine: &Machine) -> Self {
        let (model, is_numeric) = (machine.model(), machine.board().numeric);
        Self {
            cell,
            tile: model.tiles[content.tile].name.clone(),
            symbol: (content.symbol).map(|symbol| model.written(is_numeric, content.tile, symbol)),
            content,
        }
    }

    /// The cells in which the board of one state differs from that of an earlier one, in reading order.
    fn between(before: StateId, after: StateId, moves: &Moves) -> Vec<Self> {
        let Some(state) = moves.model().changed_cells else {
            return Vec::new();
        };
        let machine = moves.machine();
        let [before, after] = [before, after]
            .map(|id| BTreeMap::from_iter(machine.changed_cells(moves.states().values(id)[state])));
        let restored = before.keys().filter(|cell| !after.contains_key(cell));
        let restored = restored.filter_map(|&cell| Some((cell, machine.content_as_read(cell)?)));
        let changed = after
            .iter()
            .filter(|&(cell, content)| before.get(cell) != Some(content));
        let all = BTreeMap::from_iter(
            changed
                .map(|(&cell, &content)| (cell, content))
                .chain(restored),
        );
        all.into_iter()
            .map(|change| Self::new(change, machine))
            .collect()
    }
}

/// A move, or an action that destroys a tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The name of the move or of the action.
    pub action: Arc<str>,
    /// With `pieces`, the symbol of the one that moves.
    pub piece: Option<String>,
    /// Where the piece stands before it, or the cell of a `from any`.
    pub from: Cell,
    /// Where the move ends, or the tile destroyed. It is off the board under `goal on outside`.
    pub to: Cell,
    /// The move's `dir`.
    pub dir: Cell,
    /// Its own cost.
    pub cost: i64,
    /// The cost of the route so far.
    pub total: i64,
    /// Whether it destroys the tile at `to`, leaving the piece where it is.
    pub destroys: bool,
    /// Each state's name and value after it.
    pub state: Vec<(Arc<str>, Value)>,
    /// The name and the item of each `choose`.
    pub choices: Vec<(Arc<str>, Value)>,
    /// The cells that it leaves otherwise than it found them. A destroyed tile is among them only if it is remembered.
    pub changes: Vec<Change>,
    /// The cells and symbols that the `draw` statements name after it.
    pub drawn: Vec<(Cell, char)>,
    pub(crate) way: Way,
}

/// How a move gets from one cell to the other, for drawing it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    /// So many steps by one offset.
    Straight(Offset, i64),
    /// So many steps by a `to` clause.
    Computed(i64),
    /// By `to any`, or by a block that carries the piece.
    Warp,
    /// Under `start with board`, a move without `from any` has only a direction.
    Nowhere,
}

impl Route {
    /// What the whole of it costs.
    pub fn cost(&self) -> i64 {
        self.steps.last().map_or(self.start_cost, |step| step.total) + self.goal_cost
    }

    /// Its first cell, and the one on which each move ends.
    pub(crate) fn stops(&self) -> Vec<Cell> {
        let moves = self.steps.iter().filter(|step| !step.destroys);
        [self.start]
            .into_iter()
            .chain(moves.map(|step| step.to))
            .collect()
    }

    pub(crate) fn new(moves: &mut Moves, trail: &Trail) -> Result<Self, Fault> {
        for hop in &trail.hops {
            let bytes = (1 + hop.destructions.len()) * step_bytes(moves, hop.landing.state);
            moves.meter_mut().tick(bytes / size_of::<Value>())?;
            moves.meter_mut().charge_more(Account::Answers, bytes)?;
        }
        let positions = moves.positions(trail);
        let (start, last) = (trail.start, positions[trail.hops.len()]);
        let mut route = Self {
            start: start.cell,
            start_cost: start.cost,
            start_state: state_values(start.state, moves),
            steps: Vec::with_capacity(trail.hops.len()),
            goal_cost: 0,
            start_drawn: moves.drawn(start)?,
        };
        for (hop, &at) in trail.hops.iter().zip(&positions) {
            route.add_steps(hop, at, moves)?;
        }
        route.start = route.steps.first().map_or(start.cell, |step| step.from);
        if moves.model().query.goal.cost().is_some() {
            route.goal_cost = moves
                .cost_of_ending(last)?
                .map_or(0, |total| total - last.cost);
        }
        Ok(route)
    }

    fn add_steps(&mut self, hop: &Hop, at: Position, moves: &mut Moves) -> Result<(), Fault> {
        let (landing, details) = (&hop.landing, hop.details.as_deref());
        let (mover, after) = (moves.mover(at.state, landing), moves.after(at, landing));
        let Variant { rule, offset, .. } = *moves.variant(landing.variant);
        let from = details.map_or(mover.map_or(at.cell, |mover| mover.from), |details| {
            details.origin
        });
        let entered = details.map_or(landing.there, |details| details.entered);
        let way = match rule.to {
            _ if !moves.model().query.has_piece && !rule.chooses_origin() => Way::Nowhere,
            _ if entered != landing.there => Way::Warp,
            To::Offset => Way::Straight(offset, landing.steps),
            To::Cell(_) => Way::Computed(landing.steps),
            To::Any(_) => Way::Warp,
        };
        let mut paid = 0;
        for (action, cost) in &hop.destructions {
            paid += cost;
            self.steps.push(Step {
                action: Arc::clone(action),
                piece: None,
                from,
                to: entered,
                dir: offset,
                cost: *cost,
                total: moves.total(at.cost, paid),
                destroys: true,
                way,
                state: state_values(at.state, moves),
                choices: Vec::new(),
                changes: Vec::new(),
                drawn: moves.drawn(at)?,
            });
        }
        let chosen = rule
            .choices
            .iter()
            .zip(details.iter().flat_map(|details| &details.chosen));
        let choices =
            chosen
                .filter(|(choice, _)| !choice.is_origin)
                .map(|(Choice { items, .. }, &item)| {
                    (
                        items.name.as_str().into(),
                        Value::new(item, &items.item, moves.machine()),
                    )
                });
        let step = Step {
            action: Arc::clone(&rule.name),
            piece: mover.map(|mover| moves.name_of(mover)),
            from,
            to: landing.there,
            dir: offset,
            cost: landing.cost - paid,
            total: after.cost,
            destroys: false,
            way,
            state: state_values(after.state, moves),
            choices: choices.collect(),
            changes: Change::between(at.state, after.state, moves),
            drawn: moves.drawn(after)?,
        };
        let bytes = size_of_val(&step.changes[..]) + size_of_val(&step.drawn[..]);
        self.steps.push(step);
        moves.meter_mut().charge_more(Account::Answers, bytes)
    }
}

/// Each declared state's name and value.
pub(crate) fn state_values(state: StateId, moves: &Moves) -> Vec<(Arc<str>, Value)> {
    let states = moves
        .model()
        .declared_states()
        .iter()
        .zip(moves.states().values(state));
    states
        .map(|(state, &word)| {
            (
                Arc::clone(&state.name),
                Value::new(word, &state.ty, moves.machine()),
            )
        })
        .collect()
}

/// What a step takes that shows this state.
pub(crate) fn step_bytes(moves: &Moves, state: StateId) -> usize {
    let model = moves.model();
    let declared = model.declared_states();
    let mut bytes = size_of::<Step>();
    for (state, &value) in declared.iter().zip(moves.states().values(state)) {
        bytes += size_of::<(Arc<str>, Value)>();
        if state.ty.items().is_some() {
            bytes += moves.machine().heap().size(value) * size_of::<Value>();
        }
    }
    bytes
}
