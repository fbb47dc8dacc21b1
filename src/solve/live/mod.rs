//! A puzzle that is kept, edited, and asked again and again.

mod boards;
mod position;
mod solvers;
mod symbol;
mod values;
mod variants;
mod walk;

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Error, Fault, Place};
use crate::semantics::board::Board;
use crate::{Case, Cell, Options, Route, Rules, Solution};
use boards::Boards;
pub use position::{Move, Position};
use solvers::{PuzzleQuery, Solvers};
pub use symbol::Symbol;
pub use values::InputValue;
use values::Values;

/// A board with its rules, which can be edited, searched and played. It borrows nothing, and is `Send`.
///
/// ```
/// use gridrule::{Puzzle, Rules};
///
/// let mut maze = Puzzle::new(&Rules::load("maze")?, &[3, 5], |_| '.')?;
/// assert_eq!(maze.route((0, 0), (0, 4))?.unwrap().cost(), 4);
/// maze.set((0, 2), '#')?;
/// assert_eq!(maze.route((0, 0), (0, 4))?.unwrap().cost(), 6);
/// # Ok::<(), gridrule::Error>(())
/// ```
pub struct Puzzle {
    boards: Boards,
    values: Values,
    solvers: Solvers,
}

/// The least cost of each cell, from one of them.
#[derive(Clone, Debug)]
pub struct Distances(Solution);

impl Distances {
    /// `None` if the cell cannot be reached, or is not on the board.
    pub fn get(&self, cell: impl Into<Cell>) -> Option<i64> {
        self.0.distance(cell.into())
    }
}

impl Puzzle {
    /// A board whose `size` is `[rows, cols]` or `[levels, rows, cols]`, with what `symbol` gives for
    /// each cell. The rules' `input` is not run, but the names in its `grid` or `fill` get the size.
    pub fn new<'s, S: Into<Symbol<'s>>>(
        rules: &Rules,
        size: &[usize],
        mut symbol: impl FnMut(Cell) -> S,
    ) -> Result<Self, Error> {
        let board = symbol::board(rules.model(), size, |cell| symbol(cell).into());
        let board = board.map_err(|fault| rules.error(fault))?;
        let values = Values::of_size(rules.model(), board.size);
        Ok(Self::of_parts(rules, &board, values))
    }

    /// The board and the values of a case that was read from text.
    pub fn from_case(case: &Case) -> Self {
        Self::of_parts(case.rules, &case.data.board, Values::of_case(case))
    }

    fn of_parts(rules: &Rules, board: &Board, values: Values) -> Self {
        Self {
            boards: Boards::new(board),
            values,
            solvers: Solvers::new(rules, &Options::new()),
        }
    }

    /// Holds each query to the time and the memory that `options` allow. No other option applies.
    #[must_use]
    pub fn within(mut self, options: &Options) -> Self {
        self.solvers = Solvers::new(self.rules(), options);
        self
    }

    /// What stands on a cell, or `None` off the board.
    pub fn get(&self, cell: impl Into<Cell>) -> Option<Symbol<'_>> {
        Symbol::of_cell(cell.into(), self.boards.current(), self.rules().model())
    }

    /// Changes a cell.
    pub fn set<'s>(
        &mut self,
        cell: impl Into<Cell>,
        symbol: impl Into<Symbol<'s>>,
    ) -> Result<(), Error> {
        self.put(cell.into(), symbol.into(), None)
    }

    /// Changes a cell, and gives it a `.value` of its own, as `put ... value` does.
    pub fn set_with_value<'s>(
        &mut self,
        cell: impl Into<Cell>,
        symbol: impl Into<Symbol<'s>>,
        value: i64,
    ) -> Result<(), Error> {
        values::check_number(value).map_err(|fault| self.error(fault))?;
        self.put(cell.into(), symbol.into(), Some(value))
    }

    fn put(&mut self, cell: Cell, symbol: Symbol, value: Option<i64>) -> Result<(), Error> {
        self.check_on_board(cell)?;
        let model = self.solvers.rules().model();
        let alphabet = model.alphabet(self.boards.current().numeric);
        let found = symbol.look_up(cell, model, alphabet);
        let (tile, symbol) = found.map_err(|fault| self.error(fault))?;
        self.boards
            .current_mut(alphabet)
            .put_symbol(cell, alphabet, tile, symbol, value);
        self.solvers.note_change();
        Ok(())
    }

    /// Gives what the rules' `input` would read into a name, or keep in it.
    pub fn give(&mut self, name: &str, value: impl Into<InputValue>) -> Result<(), Error> {
        self.solvers.note_change();
        let model = self.solvers.rules().model();
        let given = self.values.give(model, name, &value.into());
        given.map_err(|fault| self.error(fault))
    }

    /// The answers that the board would get as an input, from the rules' start to their goal, with routes.
    pub fn solve(&mut self) -> Result<Solution, Error> {
        self.ask(PuzzleQuery::AsWritten, Cell::STAY, Cell::STAY)
    }

    /// A cheapest route between two cells of the board, which take the place of the rules' start and goal.
    ///
    /// The start's `when` and `cost` and the `limit` still apply. The goal's `when` does not.
    pub fn route(
        &mut self,
        from: impl Into<Cell>,
        to: impl Into<Cell>,
    ) -> Result<Option<Route>, Error> {
        let (from, to) = (from.into(), to.into());
        self.check_end(from)?;
        self.check_end(to)?;
        Ok(self.ask(PuzzleQuery::Route, from, to)?.into_route())
    }

    /// The cost of a [`route`](Self::route) from this cell to each of the board.
    pub fn distances(&mut self, from: impl Into<Cell>) -> Result<Distances, Error> {
        let from = from.into();
        self.check_end(from)?;
        self.ask(PuzzleQuery::Distances, from, from).map(Distances)
    }

    /// The board as it is now, for a [`View`](crate::View) of an answer from [`solve`](Self::solve).
    pub fn case(&self) -> Result<Case<'_>, Error> {
        let checked = self
            .solvers
            .check_values(PuzzleQuery::AsWritten, &self.values);
        checked.map_err(|fault| self.error(fault))?;
        let board = Arc::clone(self.boards.current());
        Ok(Case::without_text(self.rules(), board, self.values.reads()))
    }

    fn ask(&mut self, query: PuzzleQuery, from: Cell, to: Cell) -> Result<Solution, Error> {
        let data = solvers::QueryData {
            board: self.boards.current(),
            values: &self.values,
            ends: [from, to],
        };
        let solved = self
            .solvers
            .with(query, &data, |solver, case| solver.try_solve(case));
        solved.map_err(|fault| self.error(fault))
    }

    fn rules(&self) -> &Rules {
        self.solvers.rules()
    }

    fn check_on_board(&self, cell: Cell) -> Result<(), Error> {
        let size = self.boards.current().size;
        if size.contains(cell) {
            return Ok(());
        }
        let fault = Fault::plain(format!("{cell} is off the board, which is {size}"));
        Err(self.error(fault.help("cells are `(row, col)`, counted from 0")))
    }

    /// Checks a cell that is given in place of the start or the goal.
    fn check_end(&self, cell: Cell) -> Result<(), Error> {
        let query = &self.rules().model().query;
        if !query.has_one_piece() {
            let statement = if query.has_piece {
                "pieces"
            } else {
                "start with board"
            };
            let fault = Fault::plain(format!(
                "rules with `{statement}` have no one cell to start from"
            ));
            return Err(self.error(fault.help("use `solve`, `starts` or `solve_from`")));
        }
        self.check_on_board(cell)
    }

    /// Words a fault for a caller who has no input text and no command line.
    fn error(&self, fault: Fault) -> Error {
        let fault = fault.without_flag();
        match fault.promise {
            Some(promise) if !matches!(fault.place, Place::Rules(_)) => self
                .rules()
                .with_note(Error::new(fault, None), Fault::at(promise, "the promise")),
            _ => self.rules().error(fault),
        }
    }
}

impl fmt::Debug for Puzzle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Puzzle")
            .field("rules", &self.rules().name())
            .field("size", &self.boards.current().size)
            .finish_non_exhaustive()
    }
}
