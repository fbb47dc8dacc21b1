//! Playing a live puzzle, one move at a time.

use std::sync::Arc;

use super::solvers::{PuzzleQuery, QueryData};
use super::{Move, Position, Puzzle};
use crate::base::error::{Error, Fault};
use crate::base::meter::Account;
use crate::semantics::board::Board;
use crate::semantics::moves::{Moves, Trail};
use crate::solve::reason;
use crate::{Cell, Clause, Payment, Refusal, Route, Rules, Solution};

impl Puzzle {
    /// Every position in which the rules let a route begin.
    pub fn starts(&mut self) -> Result<Vec<Position>, Error> {
        self.list_starts(PuzzleQuery::AsWritten, Cell::STAY)
    }

    /// The same, with this cell in the place of the rules' start.
    pub fn starts_at(&mut self, cell: impl Into<Cell>) -> Result<Vec<Position>, Error> {
        let cell = cell.into();
        self.check_end(cell)?;
        self.list_starts(PuzzleQuery::Route, cell)
    }

    fn list_starts(&mut self, query: PuzzleQuery, cell: Cell) -> Result<Vec<Position>, Error> {
        let data = QueryData {
            board: self.boards.current(),
            values: &self.values,
            ends: [cell, cell],
        };
        let starts = self.solvers.with(query, &data, |solver, case| {
            let moves = &mut solver.runner.moves;
            moves.load(&case.data)?;
            let mut all = Vec::new();
            for start in moves.list_starts()? {
                charge_position(start, moves)?;
                all.push(Position::unpacked(start, moves)?);
            }
            Ok(all)
        });
        starts.map_err(|fault| self.error(fault))
    }

    /// Every legal move. To make one, go on from its [`after`](Move::after).
    pub fn moves(&mut self, position: &Position) -> Result<Vec<Move>, Error> {
        self.play(|rules, moves| {
            let start = position.packed(moves)?;
            if !moves.frame().contains(start.cell) {
                return Ok(Vec::new());
            }
            let mut all = Vec::new();
            for (hop, paid) in moves.legal_with_payments(start)? {
                let label = moves.label(start.state, &hop);
                let after = moves.after(start, &hop.landing);
                charge_position(after, moves)?;
                let hops = vec![hop];
                let mut steps = Route::new(moves, &Trail { start, hops })?.steps;
                let step = steps.pop().expect("a hop ends in a move");
                all.push(Move {
                    destructions: steps,
                    label,
                    payments: paid
                        .iter()
                        .map(|paid| Payment::new(paid, &step.action, rules))
                        .collect(),
                    step,
                    after: Position::unpacked(after, moves)?,
                });
            }
            Ok(all)
        })
    }

    /// Every illegal move, with the reason. A move that repeats is listed at the step that is refused.
    pub fn refusals(&mut self, position: &Position) -> Result<Vec<Refusal>, Error> {
        self.play(|rules, moves| {
            let at = position.packed(moves)?;
            if !moves.frame().contains(at.cell) {
                return Ok(Vec::new());
            }
            let refused = moves.refused(at)?;
            Ok(refused
                .iter()
                .map(|refused| Refusal::new(refused, rules, moves))
                .collect())
        })
    }

    /// Why the goal's `when` or `cost` forbids ending here, if one does.
    pub(crate) fn why_not_goal(
        &mut self,
        position: &Position,
    ) -> Result<Option<(String, Option<Clause>)>, Error> {
        self.play(|rules, moves| {
            let at = position.packed(moves)?;
            let found = moves.why_not_goal(at, true)?;
            Ok(found.map(|found| {
                (
                    reason::describe(&found, rules, moves),
                    found.span.map(|span| rules.clause(span)),
                )
            }))
        })
    }

    /// The most that a route may cost.
    pub(crate) fn cost_limit(&mut self) -> Result<i64, Error> {
        self.play(|_, moves| Ok(moves.cost_limit()))
    }

    /// Whether a route may end here: the goal is met, within the rules' `limit`.
    pub fn is_goal(&mut self, position: &Position) -> Result<bool, Error> {
        Ok(self.cost_of_ending(position)?.is_some())
    }

    /// What a route that ends here costs in all, with the goal's `cost`. `None` unless it [`is_goal`](Self::is_goal).
    pub fn cost_of_ending(&mut self, position: &Position) -> Result<Option<i64>, Error> {
        self.play(|_, moves| {
            let at = position.packed(moves)?;
            let limit = moves.cost_limit();
            if !moves.model().query.has_goal || at.cost > limit {
                return Ok(None);
            }
            Ok(moves.cost_of_ending(at)?.filter(|&cost| cost <= limit))
        })
    }

    /// Like [`solve`](Self::solve), from this position. Its costs include the position's own.
    pub fn solve_from(&mut self, position: &Position) -> Result<Solution, Error> {
        // Remembering tiles can make a search exponentially larger.
        let (query, board) = if self.solvers.can_take_for_rubble {
            (PuzzleQuery::Onward, self.board_with_rubble(position))
        } else if position.changes().is_empty() {
            (PuzzleQuery::Onward, Arc::clone(self.boards.current()))
        } else {
            (PuzzleQuery::Play, Arc::clone(self.boards.current()))
        };
        let data = QueryData {
            board: &board,
            values: &self.values,
            ends: [Cell::STAY; 2],
        };
        let solved = self.solvers.with(query, &data, |solver, case| {
            solver.runner.moves.load(&case.data)?;
            let start = position.packed(&mut solver.runner.moves)?;
            if !solver.runner.moves.frame().contains(start.cell) {
                return Err(Fault::plain("no route goes on from off the board")
                    .help("a position that has left the board is a goal; see `is_goal`"));
            }
            solver.solve_from(case, start)
        });
        solved.map_err(|fault| self.error(fault))
    }

    fn board_with_rubble(&self, position: &Position) -> Arc<Board<'static>> {
        let mut board = Arc::clone(self.boards.current());
        let model = self.rules().model();
        let alphabet = model.alphabet(board.numeric);
        for &cell in position.destroyed() {
            if board.size.contains(cell)
                && let Some(tile) = alphabet.tile(board.kind(cell))
                && model.rubble(tile) != tile
            {
                Arc::make_mut(&mut board).put(cell, alphabet, model.rubble(tile), None);
            }
        }
        board
    }

    fn play<T>(
        &mut self,
        work: impl FnOnce(&Rules, &mut Moves) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let data = QueryData {
            board: self.boards.current(),
            values: &self.values,
            ends: [Cell::STAY; 2],
        };
        let result = self.solvers.with_moves(&data, |rules, moves| {
            moves.meter_mut().release(Account::Answers);
            work(rules, moves)
        });
        result.map_err(|fault| self.error(fault))
    }
}

fn charge_position(at: crate::semantics::moves::Position, moves: &mut Moves) -> Result<(), Fault> {
    let bytes = crate::solve::step_bytes(moves, at.state);
    moves.meter_mut().charge_more(Account::Answers, bytes)
}
