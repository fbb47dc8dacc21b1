//! Visits the positions that can be reached, and counts what refuses the moves from them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::base::meter::Account;
use crate::semantics::moves::{Cause, Landing, Moves, Position, Refused, StateId};

/// A generous guess at what a position or a refused step takes in its tables.
const ENTRY_BYTES: usize = 160;

/// A move's name, and what refuses it.
#[derive(Clone, Eq, Hash, PartialEq)]
pub struct Blame {
    pub action: Arc<str>,
    pub span: Option<Span>,
    pub cause: Discriminant<Cause>,
    /// False for a solid tile, the edge and another piece, which a route meets all the time.
    pub is_clause: bool,
}

/// The two ends of a refused step, and the first position in which it was refused.
pub type Steps = IndexMap<(Cell, Option<Cell>), Position, FxBuildHasher>;

#[derive(Default)]
pub struct Survey {
    pub positions: usize,
    pub has_start: bool,
    /// Whether positions were left out, for being too many.
    pub is_partial: bool,
    /// The least cost of each cell that a piece can stand on.
    pub reached: FxHashMap<Cell, i64>,
    /// The combinations of values that the states have there.
    pub states: FxHashSet<StateId>,
    /// The names of the moves that are legal somewhere.
    pub legal: FxHashSet<Arc<str>>,
    pub refused: IndexMap<Blame, Steps, FxBuildHasher>,
    /// The positions in which the goal's `when` or `cost` forbids ending: how many, and the last of those that
    /// pass most of the `when`.
    pub denied_goals: Option<(usize, Span, Position)>,
    steps: usize,
}

impl Blame {
    pub fn of(refused: &Refused, moves: &Moves) -> Self {
        let reason = &refused.reason;
        Self {
            action: Arc::clone(&moves.variant(refused.variant).rule.name),
            span: reason.span,
            cause: discriminant(&reason.cause),
            is_clause: reason.span.is_some() && !matches!(reason.cause, Cause::Solid(_)),
        }
    }
}

impl Survey {
    /// Dijkstra's search, over `most` positions besides one for each cell.
    pub fn of(moves: &mut Moves, most: usize) -> Result<Self, Fault> {
        let most = most + moves.frame().size.cells().min(20 * most);
        let mut survey = Self::default();
        let mut least: FxHashMap<(Cell, StateId), i64> = FxHashMap::default();
        let mut queue = BinaryHeap::new();
        let mut arrivals = moves.list_starts()?.to_vec();
        survey.has_start = !arrivals.is_empty();
        let mut landings = Vec::new();
        loop {
            for Position { cell, state, cost } in arrivals.drain(..) {
                if cost <= moves.cost_limit()
                    && least.get(&(cell, state)).is_none_or(|&known| cost < known)
                {
                    least.insert((cell, state), cost);
                    queue.push(Reverse((cost, cell, state)));
                }
            }
            let Some(Reverse((cost, cell, state))) = queue.pop() else {
                return Ok(survey);
            };
            if least[&(cell, state)] < cost {
                continue;
            }
            if survey.positions == most {
                survey.is_partial = true;
                return Ok(survey);
            }
            moves
                .meter_mut()
                .charge(Account::Search, (least.len() + survey.steps) * ENTRY_BYTES)?;
            let at = Position { cell, state, cost };
            survey.visit(at, moves, &mut landings)?;
            arrivals.extend(landings.iter().map(|landing| moves.after(at, landing)));
        }
    }

    /// Leaves the legal moves in `landings`.
    fn visit(
        &mut self,
        at: Position,
        moves: &mut Moves,
        landings: &mut Vec<Landing>,
    ) -> Result<(), Fault> {
        self.positions += 1;
        self.states.insert(at.state);
        if let Some(span) = moves
            .why_not_goal(at, false)?
            .and_then(|reason| reason.span)
        {
            let (count, latest, sample) = self.denied_goals.get_or_insert((0, span, at));
            *count += 1;
            if span >= *latest {
                (*latest, *sample) = (span, at);
            }
        }
        landings.clear();
        if !moves.frame().contains(at.cell) {
            return Ok(());
        }
        for cell in moves.piece_cells(at.state).chain([at.cell]) {
            self.reached.entry(cell).or_insert(at.cost);
        }
        let has_one_piece = moves.model().query.has_one_piece();
        for refused in moves.each_refusing(at, false, landings)? {
            let blame = Blame::of(&refused, moves);
            // Such a step is no loss: another move makes it, or it leads into a wall in any case.
            let is_made = has_one_piece
                && landings
                    .iter()
                    .any(|landing| Some(landing.there) == refused.to);
            if is_made || blame.is_clause && refused.to.is_some_and(|to| is_wall(to, moves)) {
                continue;
            }
            let steps = self.refused.entry(blame).or_default();
            self.steps += usize::from(!steps.contains_key(&(refused.from, refused.to)));
            steps.entry((refused.from, refused.to)).or_insert(at);
        }
        for landing in landings.iter() {
            let name = &moves.variant(landing.variant).rule.name;
            if !self.legal.contains(name) {
                self.legal.insert(Arc::clone(name));
            }
        }
        Ok(())
    }
}

/// Whether no move could ever end on this cell.
pub fn is_wall(cell: Cell, moves: &Moves) -> bool {
    let model = moves.model();
    match moves.machine().content_as_read(cell) {
        Some(content) => {
            model.tiles[content.tile].solid && model.tiles[content.tile].destruction.is_none()
        }
        None => !model.exits(),
    }
}
