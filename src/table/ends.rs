//! Where one case's routes may start and end.

use smallvec::{SmallVec, smallvec};

use super::mover::Mover;
use super::state::{Domain, StateId};
use crate::board::Wanted;
use crate::cell::Offset;
use crate::error::{Fault, Place, listed};
use crate::eval::Assumption;
use crate::eval::heap::{NEVER, Word};
use crate::model::{self, Goal, Location, State, Tiles};
use crate::{Case, Cell, limits};

pub type Cells = SmallVec<[Cell; 1]>;

#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub cell: Cell,
    pub state: StateId,
    pub cost: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Ends {
    pub starts: SmallVec<[Start; 1]>,
    /// The cells that the goal names, in reading order. `None` if it names none, so that any may do.
    pub goals: Option<Cells>,
    pub limit: i64,
}

impl Mover<'_> {
    /// What to look for on the board to find the start, and the goal.
    pub(super) fn wanted(&self, with_wide: bool) -> [Wanted; 2] {
        let model = self.machine.model;
        let goal = model.query.goal.location();
        [Some(&model.query.start.location), goal].map(|location| match location {
            Some(Location::On { tiles, .. }) => {
                Wanted::new(tiles, self.machine.alphabet, with_wide)
            }
            _ => Wanted::default(),
        })
    }

    pub(super) fn ends(&mut self, case: &Case, wanted: &[Wanted; 2]) -> Result<Ends, Fault> {
        let model = self.machine.model;
        let mut starts = SmallVec::new();
        for cell in self.locate(&model.query.start.location, &wanted[0], "start", case)? {
            self.add_starts(cell, &mut starts)?;
        }
        let goals = match &model.query.goal {
            Goal::First {
                location: Some(location),
                ..
            } => Some(self.locate(location, &wanted[1], "goal", case)?),
            Goal::Each(tiles) | Goal::Farthest(Some(tiles)) => {
                Some(self.machine.board.all(tiles, self.machine.alphabet).into())
            }
            Goal::First { .. } | Goal::Farthest(None) => None,
        };
        let limit = model
            .query
            .limit
            .as_ref()
            .map(|limit| self.machine.word(limit))
            .transpose()?;
        Ok(Ends {
            starts,
            goals,
            limit: limit.filter(|&limit| limit != NEVER).unwrap_or(i64::MAX),
        })
    }

    fn locate(
        &mut self,
        location: &Location,
        wanted: &Wanted,
        what: &str,
        case: &Case,
    ) -> Result<Cells, Fault> {
        let machine = &mut self.machine;
        let (tiles, any) = match location {
            Location::On { tiles, any } => (
                tiles,
                *any || tiles.outside && what == "goal" && machine.model.exits(),
            ),
            Location::At(place) => {
                let cell = machine.point(place)?;
                if machine.frame.contains(cell) {
                    return Ok(smallvec![cell]);
                }
                let message = format!(
                    "the {what} {cell} is off the board, which is {}",
                    machine.board.size
                );
                let help = "cells are `(row, col)`, counted from 0; check for input that counts from 1, or gives x before y";
                return Err(Fault::new(case.origin(place), message)
                    .label("off the board")
                    .help(help));
            }
        };
        let mut cells = Cells::new();
        machine.board.find_among(wanted, |cell| {
            cells.push(cell);
            any || cells.len() < 2
        });
        if any || cells.len() == 1 {
            Ok(cells)
        } else {
            Err(self.not_exactly_one(tiles, &cells, what, case))
        }
    }

    fn not_exactly_one(&self, tiles: &Tiles, cells: &[Cell], what: &str, case: &Case) -> Fault {
        let name = self.machine.model.describe(tiles);
        let symbols = listed(self.machine.alphabet.describe(|tile| tiles.has(tile)), "or");
        let written = if symbols.is_empty() {
            String::new()
        } else {
            format!(", written {symbols}")
        };
        let fault = match cells {
            [first, second, ..] => {
                let message = format!(
                    "case {} has more than one {what}: {name} is at {first} and at {second}",
                    case.number()
                );
                Fault::new(Place::Cell(*second), message).label(format!("a second {what}"))
            }
            _ => Fault::new(
                Place::Input(case.heading()),
                format!("case {} has no {what}", case.number()),
            )
            .label("this case"),
        };
        fault.help(format!(
            "the board must have exactly one {name}{written}; `{what} on any` allows any number"
        ))
    }

    fn add_starts(&mut self, cell: Cell, starts: &mut SmallVec<[Start; 1]>) -> Result<(), Fault> {
        let model = self.machine.model;
        if model.states.is_empty()
            && model.query.start.when.is_none()
            && model.query.start.cost.is_none()
            && self.states.count() == 1
        {
            starts.push(Start {
                cell,
                state: 0,
                cost: 0,
            });
            return Ok(());
        }
        self.machine.stand(cell);
        let mut choices: Vec<Vec<Word>> = Vec::new();
        let mut combinations = 1_usize;
        for (index, state) in model.states.iter().enumerate() {
            choices.push(self.first_values(index, state)?);
            combinations = combinations.saturating_mul(choices[index].len());
            if combinations > 1 && combinations.saturating_add(starts.len()) > limits::FIRST_STATES
            {
                let message = format!(
                    "there are more ways to start than the limit of {}",
                    limits::FIRST_STATES
                );
                return Err(Fault::at(state.span, message)
                    .label("has too many first values")
                    .limit());
            }
        }
        for mut combination in 0..combinations {
            for (slot, values) in self.machine.state.iter_mut().zip(&choices) {
                *slot = values[combination % values.len()];
                combination /= values.len();
            }
            if self.holds(&model.query.start.when)?
                && let Some(cost) = model
                    .query
                    .start
                    .cost
                    .as_ref()
                    .map_or(Ok(Some(0)), |cost| self.amount(cost))?
            {
                starts.push(Start {
                    cell,
                    state: self.states.id(&self.machine.state),
                    cost,
                });
            }
        }
        Ok(())
    }

    fn first_values(&mut self, index: usize, state: &State) -> Result<Vec<Word>, Fault> {
        let (domain, machine) = (&self.states.domains[index], &mut self.machine);
        let Some(first) = &state.first else {
            let most = limits::FIRST_STATES + 1;
            return Ok(match (&state.domain, domain) {
                (model::Domain::OneOf(names), _) => names.clone(),
                (_, Domain::Range(range)) => range.clone().take(most).collect(),
                (_, Domain::Cell) => machine
                    .board
                    .size
                    .iter()
                    .take(most)
                    .map(|cell| machine.heap.point(cell))
                    .collect(),
                _ => Offset::COMPASS
                    .iter()
                    .map(|&unit| machine.heap.point(unit))
                    .collect(),
            });
        };
        let value = machine.word(first)?;
        if domain.admits(value, None, machine) {
            return Ok(vec![value]);
        }
        let mut shown = String::new();
        machine.show(value, &state.kind, &mut shown);
        let fault = Fault::at(
            first.span,
            format!("`{}` cannot start as {shown}", state.name),
        )
        .label("outside its range");
        Err(match domain {
            Domain::Range(range) | Domain::SetOfRange(range) => {
                fault.help(format!("its range is {}..{}", range.start(), range.end()))
            }
            _ => fault,
        })
    }

    /// Whether the goal's `when` holds in this state, if the state alone decides that.
    pub fn state_meets_goal(&mut self, state: StateId) -> Option<bool> {
        if self.machine.model.query.goal.when().is_none() {
            return Some(true);
        }
        self.machine.assumed = Some(Assumption {
            states: self.states.small,
            ..Assumption::default()
        });
        let meets = self.meets_goal(Cell::STAY, state, 0);
        self.machine.assumed = None;
        meets.ok()
    }

    /// Whether the goal's `when` holds. Its place is the caller's to check.
    #[inline]
    pub fn meets_goal(&mut self, cell: Cell, state: StateId, cost: i64) -> Result<bool, Fault> {
        let Some(when) = self.machine.model.query.goal.when() else {
            return Ok(true);
        };
        self.take_state(state);
        self.machine.stand(cell);
        self.machine.elapsed = cost;
        self.machine.test(when)
    }
}
