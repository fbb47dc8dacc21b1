use std::fmt;
use std::sync::Arc;

use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::To;
use crate::lang::model::Type;
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::Packed;
use crate::semantics::moves::{Moves, StateId, Trail};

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
}

/// A move, or an action that destroys a tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The name of the move or of the action.
    pub action: Arc<str>,
    /// With `pieces`, the symbol of the one that moves.
    pub piece: Option<String>,
    /// Where the piece stands before it.
    pub from: Cell,
    /// Where the move ends, or the tile destroyed. It is off the board under `goal on outside`.
    pub to: Cell,
    /// Its own cost.
    pub cost: i64,
    /// The cost of the route so far.
    pub total: i64,
    /// Whether it destroys the tile at `to`, leaving the piece where it is.
    pub destroys: bool,
    /// Each state's name and value after it.
    pub state: Vec<(Arc<str>, Value)>,
    pub(crate) way: Way,
}

/// How a move gets from one cell to the other, for drawing it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    /// So many steps by one offset.
    Straight(Offset, i64),
    /// So many steps by a `to` clause.
    Computed(i64),
    /// By `to any`.
    Warp,
}

/// The value of a state.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Of a range.
    Integer(i64),
    /// Of `bool`.
    Bool(bool),
    /// Of `one of`.
    Name(String),
    /// Of `direction`: how far it goes along each axis.
    Direction(Cell),
    /// Of `cell`.
    Cell(Cell),
    /// Of `set of`, in sorted order.
    Set(Vec<Value>),
}

impl Route {
    /// What the whole of it costs.
    pub fn cost(&self) -> i64 {
        self.steps.last().map_or(self.start_cost, |step| step.total)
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
        let Trail { start, hops } = trail;
        let model = moves.model();
        let declared = &model.states[..model.wreckage.unwrap_or(model.states.len())];
        let names: Vec<Arc<str>> = declared
            .iter()
            .map(|state| state.name.as_str().into())
            .collect();
        let values = |state: StateId| -> Vec<(Arc<str>, Value)> {
            let values = declared
                .iter()
                .zip(moves.states().values(state))
                .map(|(state, &word)| Value::new(word, &state.ty, moves.machine()));
            names.iter().cloned().zip(values).collect()
        };
        let mut at = *start;
        let mut steps = Vec::with_capacity(hops.len());
        for hop in hops {
            let mover = moves.mover(at.state, &hop.landing);
            let from = mover.map_or(at.cell, |mover| mover.from);
            let to = hop.landing.there;
            let mut paid = 0;
            let variant = moves.variant(hop.landing.variant);
            let way = match variant.rule.to {
                To::Offset => Way::Straight(variant.offset, hop.landing.steps),
                To::Cell(_) => Way::Computed(hop.landing.steps),
                To::Any(_) => Way::Warp,
            };
            for (action, cost) in &hop.destructions {
                paid += cost;
                let total = moves.total(at.cost, paid);
                steps.push(Step {
                    action: Arc::clone(action),
                    piece: None,
                    from,
                    to,
                    cost: *cost,
                    total,
                    destroys: true,
                    way,
                    state: values(at.state),
                });
            }
            at = moves.after(at, &hop.landing);
            let action = Arc::clone(&variant.rule.name);
            steps.push(Step {
                action,
                piece: mover.map(|mover| moves.name_of(mover)),
                from,
                to,
                cost: hop.landing.cost - paid,
                total: at.cost,
                destroys: false,
                way,
                state: values(at.state),
            });
        }
        Ok(Self {
            start: steps.first().map_or(start.cell, |step| step.from),
            start_cost: start.cost,
            start_state: values(start.state),
            steps,
        })
    }
}

/// What a step takes that shows this state.
pub(crate) fn step_bytes(moves: &Moves, state: StateId) -> usize {
    let model = moves.model();
    let declared = &model.states[..model.wreckage.unwrap_or(model.states.len())];
    let mut bytes = size_of::<Step>();
    for (state, &value) in declared.iter().zip(moves.states().values(state)) {
        bytes += size_of::<(Arc<str>, Value)>();
        if state.ty.items().is_some() {
            bytes += moves.machine().heap().size(value) * size_of::<Value>();
        }
    }
    bytes
}

impl Value {
    pub(crate) fn as_cell(&self) -> Option<Cell> {
        match *self {
            Self::Cell(cell) => Some(cell),
            _ => None,
        }
    }

    pub(crate) fn new(word: Packed, ty: &Type, machine: &Machine) -> Self {
        match (ty, ty.items()) {
            (_, Some((set, item))) => Self::Set(
                machine
                    .heap()
                    .members(word, set)
                    .iter()
                    .map(|&member| Self::new(member, &item, machine))
                    .collect(),
            ),
            (Type::Bool, _) => Self::Bool(word != 0),
            (Type::Name, _) => Self::Name(machine.model().names[word as usize].clone()),
            (Type::Offset, _) => Self::Direction(machine.heap().cell(word)),
            (Type::Cell, _) => Self::Cell(machine.heap().cell(word)),
            _ => Self::Integer(word),
        }
    }
}

/// As rules write it.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(out),
            Self::Bool(truth) => truth.fmt(out),
            Self::Name(name) => name.fmt(out),
            Self::Cell(cell) => cell.fmt(out),
            Self::Direction(offset) => {
                let units = Cell::COMPASS
                    .into_iter()
                    .chain([Cell::STAY, Cell::ABOVE, Cell::BELOW]);
                match units
                    .zip(["north", "east", "south", "west", "stay", "above", "below"])
                    .find(|(unit, _)| unit == offset)
                {
                    Some((_, name)) => name.fmt(out),
                    None => offset.fmt(out),
                }
            }
            Self::Set(members) => {
                write!(
                    out,
                    "{{{}}}",
                    members
                        .iter()
                        .map(Self::to_string)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
        }
    }
}
