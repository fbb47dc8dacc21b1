//! Jump point search between two cells of a uniform grid: one on which a step to any of four or eight neighbours
//! costs the same everywhere.

mod grid;
mod map;
mod search;

use super::{Arrival, Method, Outcome, Problem, Reason};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis;
use crate::lang::model::alphabet::{Kind, Kinds};
use crate::semantics::board::Version;
use crate::semantics::moves::{Hop, Landing, Moves, Place, Position, Trail, add_costs};
use grid::{Grid, WAYS};
use map::{Map, RIM};
use search::{Buffers, Search};

#[derive(Clone, Copy)]
pub struct JumpJob {
    start: Position,
    goal: Cell,
    /// Whether a diagonal step costs more than a straight one.
    pub has_dear_diagonals: bool,
}

/// What the moves were found to be, for one generation of `Moves` and one set of kinds.
struct Verdict {
    generation: u64,
    present: Kinds,
    /// The kind of the start that it was found for.
    start: Kind,
    grid: Result<Grid, Reason>,
}

/// It keeps its map from case to case, and patches it where the board has changed.
#[derive(Default)]
pub struct JumpEngine {
    board: Version,
    /// The kinds on that board, and perhaps some that are gone.
    present: Kinds,
    verdict: Option<Verdict>,
    /// Of that board and that verdict.
    map: Option<Map>,
    /// The map's `open_cells_per_turn`, before any edit.
    openness: Option<usize>,
    buffers: Buffers,
}

fn bytes_for(moves: &Moves) -> usize {
    let size = moves.board().size;
    (size.height + 2 * RIM)
        * (size.width + 2 * RIM)
        * (Map::BYTES_PER_CELL + Buffers::BYTES_PER_CELL)
}

impl JumpEngine {
    pub fn accept(&mut self, problem: &mut Problem) -> Result<JumpJob, Reason> {
        let (moves, request) = (&mut *problem.moves, problem.request);
        if let Some(reason) = analysis::why_not_plain_walk(moves.model()) {
            return Err(reason.into());
        } else if request.needs_all_routes() || request.distances {
            return Err("more than one route is asked for: a count, or other cells' costs".into());
        } else if moves.board().size.depth > 1 {
            return Err("the board has levels".into());
        }
        let (&[start], &Place::At(goal)) = (problem.starts, moves.goal_place()) else {
            return Err("there is not just one start and one goal".into());
        };
        if (bytes_for(moves) as u64) > moves.meter().allowed() / 2 {
            return Err("it would take too much of the memory limit".into());
        }
        self.follow_board(moves);
        let grid = self.grid(moves.board().kind(start.cell), moves)?;
        let is_taken = |way: usize| way.is_multiple_of(2) || grid.diagonal.is_some();
        if request.route && (0..8).any(|way| is_taken(way) && grid.variants[way].is_none()) {
            return Err("the tiles decide which move makes a step".into());
        }
        Ok(JumpJob {
            start,
            goal,
            has_dear_diagonals: grid
                .diagonal
                .is_some_and(|diagonal| diagonal.cost > grid.straight_cost),
        })
    }

    fn follow_board(&mut self, moves: &Moves) {
        let board = moves.board();
        if self.board.id == board.id {
            return;
        }
        let mut changed = Vec::new();
        if board.differences(&self.board, &mut changed)
            && moves.shortcuts().take(Shortcuts::PATCHED_TABLES)
        {
            let grid = self
                .verdict
                .as_ref()
                .and_then(|verdict| verdict.grid.as_ref().ok());
            for cell in changed {
                self.present.insert(board.kind(cell));
                if let (Some(map), Some(grid)) = (&mut self.map, grid) {
                    map.set(cell, grid.open.has(board.kind(cell)));
                }
            }
        } else {
            let mut is_present = [false; 256];
            board
                .rows()
                .flatten()
                .for_each(|&kind| is_present[usize::from(kind)] = true);
            self.present = (0..=Kind::MAX)
                .filter(|&kind| is_present[usize::from(kind)])
                .collect();
            (self.map, self.openness) = (None, None);
        }
        self.board.renew(board);
    }

    fn grid(&mut self, start: Kind, moves: &mut Moves) -> Result<&Grid, Reason> {
        let holds = |verdict: &Verdict| {
            (verdict.generation, verdict.present) == (moves.generation(), self.present)
                && (verdict.start == start
                    || verdict.grid.as_ref().is_ok_and(|grid| grid.open.has(start)))
        };
        let verdict = match self.verdict.take() {
            Some(verdict) if holds(&verdict) => verdict,
            earlier => {
                let grid = Grid::of(moves, self.present, start);
                // A query from inside a wall must not cost the map of all the others.
                let is_about_board =
                    |earlier: &Verdict| earlier.grid.is_ok() && earlier.present == self.present;
                if let (Err(reason), true) = (&grid, earlier.as_ref().is_some_and(is_about_board)) {
                    self.verdict = earlier;
                    return Err(reason.clone());
                }
                if earlier.is_none_or(|earlier| earlier.grid != grid) {
                    (self.map, self.openness) = (None, None);
                }
                Verdict {
                    generation: moves.generation(),
                    present: self.present,
                    start,
                    grid,
                }
            }
        };
        self.verdict
            .insert(verdict)
            .grid
            .as_ref()
            .map_err(Clone::clone)
    }

    /// For a case that has been accepted: whether the board has at least so many open cells for each at which a
    /// jump stops. If not, the map is dropped, so that edits need not patch it.
    pub fn is_open_enough(&mut self, fewest: usize, moves: &Moves) -> bool {
        let measure = || {
            Self::mapped(&mut self.map, &self.verdict, moves)
                .0
                .open_cells_per_turn()
        };
        let is_open = *self.openness.get_or_insert_with(measure) >= fewest;
        self.map.take_if(|_| !is_open);
        is_open
    }

    fn mapped<'e>(
        map: &'e mut Option<Map>,
        verdict: &'e Option<Verdict>,
        moves: &Moves,
    ) -> (&'e Map, &'e Grid) {
        let grid = verdict
            .as_ref()
            .and_then(|verdict| verdict.grid.as_ref().ok());
        let grid = grid.expect("a case has been accepted");
        (
            map.get_or_insert_with(|| Map::new(moves.board(), grid)),
            grid,
        )
    }

    pub fn run(&mut self, job: &JumpJob, problem: &mut Problem) -> Result<Outcome, Fault> {
        let (moves, JumpJob { start, goal, .. }) = (&mut *problem.moves, *job);
        let bytes = bytes_for(moves);
        moves.meter_mut().charge(Account::Search, bytes)?;
        let (map, grid) = Self::mapped(&mut self.map, &self.verdict, moves);
        let limit = match moves.cost_limit() {
            // With no limit, a cost that overflows is an error rather than no route.
            i64::MAX => i64::MAX,
            limit => limit.saturating_sub(start.cost),
        };
        if limit < 0 || !grid.open.has(moves.board().kind(goal)) {
            return Ok(Outcome::costing(None, 0, Method::JumpPoints));
        }
        let mut search = Search::new(map, grid, goal, problem.request.route, &mut self.buffers)?;
        let cost = search.run(start.cell, grid, limit as u64, moves.meter_mut())?;
        let cost = cost.map(|cost| add_costs(start.cost, cost)).transpose()?;
        let mut outcome = Outcome::costing(cost, search.expanded, Method::JumpPoints);
        if cost.is_some() && problem.request.route {
            outcome.arrivals[0] = Arrival {
                trail: Some(Box::new(trail(start, &search.ways(), grid, moves)?)),
                ..Arrival::costing(cost)
            };
        }
        Ok(outcome)
    }
}

fn trail(start: Position, ways: &[usize], grid: &Grid, moves: &mut Moves) -> Result<Trail, Fault> {
    let mut trail = Trail {
        start,
        hops: Vec::with_capacity(ways.len()),
    };
    let mut there = start.cell;
    for &way in ways {
        there = Cell::flat(there.row + WAYS[way].row, there.col + WAYS[way].col);
        let diagonal = grid.diagonal.filter(|_| way % 2 == 1);
        let landing = Landing {
            variant: grid.variants[way].expect("a route is accepted only with variants"),
            there,
            state: start.state,
            cost: diagonal.map_or(grid.straight_cost, |diagonal| diagonal.cost),
            steps: 1,
        };
        moves.add_hop(&mut trail, Hop::plain(landing))?;
    }
    Ok(trail)
}
