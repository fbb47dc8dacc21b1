//! Runs the steps of an `input` statement.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;

use super::cursor::Cursor;
use super::doubt::Sequel;
use super::grid::{Drawing, GridReader, too_many_cells};
use super::json;
use super::memory::Memory;
use super::row::RowReader;
use crate::board::{Board, Copies, Size};
use crate::error::Fault;
use crate::eval::{Datum, Machine};
use crate::limits;
use crate::meter::Clock;
use crate::model::expr::{Expr, Op};
use crate::model::{Count, Format, Model, Step, TileId, Token};
use crate::simd::KindTest;

pub struct Steps<'a> {
    pub cursor: Cursor<'a>,
    /// Holds the board and the values read so far.
    pub machine: Machine<'a>,
    pub drawing: Drawing,
    copies: Copies<'a>,
    /// Where each slot's value was last read.
    pub places: Vec<Range<usize>>,
    /// Whether the last thing read was a terminator, after which anything may stand.
    pub terminated: bool,
    pub memory: Memory,
    idle_rounds: u32,
    symbols: KindTest,
    level: Level,
    sequel: Sequel,
}

/// A `repeat` or `cases` under way.
pub struct Loop<'a> {
    count: &'a Count<Expr>,
    rounds_left: i64,
    round_start: Option<usize>,
}

/// Where the input gives the values that `expr` is made of.
pub fn origin(expr: &Expr, places: &[Range<usize>]) -> Option<Range<usize>> {
    let read = expr.nodes().filter_map(|node| {
        if let Op::Read(slot) = node.op {
            places.get(slot).cloned()
        } else {
            None
        }
    });
    read.filter(|place| !place.is_empty())
        .reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
}

impl<'a> Steps<'a> {
    pub fn new(model: &'a Model, text: &'a str) -> Self {
        Self {
            cursor: Cursor { text, at: 0 },
            machine: Machine::new(model, Clock::default()),
            drawing: Drawing::default(),
            copies: Copies::default(),
            places: vec![0..0; model.reads.len()],
            terminated: false,
            memory: Memory::default(),
            idle_rounds: 0,
            symbols: KindTest::new(model.characters.narrow),
            level: Level::new(),
            sequel: Sequel::of(&model.input),
        }
    }

    /// A fault of a value: in the input if it was read, or else in the rules.
    fn blame(&self, expr: &Expr, message: String) -> Fault {
        match origin(expr, &self.places) {
            Some(range) => Fault::in_input(range, message),
            None => Fault::at(expr.span, message),
        }
    }

    pub fn begin(&mut self, count: &'a Count<Expr>) -> Result<Loop<'a>, Fault> {
        let mut rounds_left = 0;
        if let Count::Times(times) = count {
            rounds_left = self.machine.integer(times)?;
            if rounds_left < 0 {
                return Err(self
                    .blame(times, format!("a count cannot be {rounds_left}"))
                    .label("negative")
                    .help("a count is 0 or more"));
            }
        }
        Ok(Loop {
            count,
            rounds_left,
            round_start: None,
        })
    }

    pub fn another_round(&mut self, rounds: &mut Loop) -> Result<bool, Fault> {
        let began = rounds.round_start.unwrap_or(self.cursor.at);
        self.machine.meter_mut().tick(1 + self.cursor.at - began)?;
        let was_idle = rounds.round_start.replace(self.cursor.at) == Some(self.cursor.at);
        self.idle_rounds += u32::from(was_idle);
        let goes_on = match rounds.count {
            Count::Times(_) => {
                rounds.rounds_left -= 1;
                rounds.rounds_left >= 0
            }
            Count::Until(terminator) if self.cursor.take_terminator(terminator) => {
                self.terminated = true;
                false
            }
            _ => {
                self.cursor.skip_trailing_commas();
                !self.cursor.only_blanks_remain()
            }
        };
        let is_counted = matches!(rounds.count, Count::Times(_));
        let here = self.cursor.at..self.cursor.at;
        if goes_on && was_idle && !is_counted {
            let fault = Fault::in_input(
                here,
                "a round of an input loop read nothing, so the loop would never end",
            );
            return Err(fault
                .label("stuck here")
                .help("each round must take something from the input"));
        } else if self.idle_rounds > limits::IDLE_ROUNDS {
            let message = format!(
                "input loops read nothing in more than the limit of {} rounds",
                limits::IDLE_ROUNDS
            );
            return Err(Fault::in_input(here, message)
                .label("stuck here")
                .help("a count may be too high")
                .limit());
        }
        Ok(goes_on)
    }

    pub fn run(&mut self, steps: &'a [Step]) -> Result<(), Fault> {
        for step in steps {
            match step {
                Step::Literal(literal) if !self.cursor.take_literal(literal) => {
                    return Err(self.cursor.unexpected(&crate::error::quoted(literal)));
                }
                Step::Literal(_) => self.terminated = false,
                Step::Read(slot, token) => self.read(*slot, *token)?,
                Step::Grid { sizes, format } => self.grid(sizes, *format)?,
                Step::Fill { sizes, tile } => {
                    let model = self.machine.model();
                    let numeric = model.has_only_number_symbols();
                    let size = self.size(sizes)?;
                    self.memory.charge_board(size.cells())?;
                    self.machine.meter_mut().tick(size.cells())?;
                    let board = Board::filled(size, model.alphabet(numeric), *tile);
                    self.machine.set_board(Arc::new(board));
                }
                Step::Put { tile, cell, value } => self.put(*tile, cell, value.as_ref())?,
                Step::Repeat { count, body, lists } => {
                    let mut items = vec![Vec::new(); lists.len()];
                    let mut rounds = self.begin(count)?;
                    while self.another_round(&mut rounds)? {
                        self.run(body)?;
                        self.memory.charge_lists(lists.len() * size_of::<Datum>())?;
                        for (items, (slot, _)) in items.iter_mut().zip(lists) {
                            items.push(self.machine.reads()[*slot].clone());
                        }
                    }
                    for (items, (_, slot)) in items.into_iter().zip(lists) {
                        self.machine.set_read(*slot, Datum::List(items.into()));
                    }
                }
            }
        }
        Ok(())
    }

    fn read(&mut self, slot: usize, token: Token) -> Result<(), Fault> {
        let cursor = &mut self.cursor;
        if token != Token::Character && cursor.rest().starts_with(['.', '-', '+']) {
            cursor.fraction().map_or(Ok(()), Err)?;
        }
        if token == Token::Integer {
            cursor.skip_separator()
        } else {
            cursor.skip_blanks()
        }
        let start = cursor.at;
        let code = |symbol: char| Datum::Number(u32::from(symbol).into());
        let (datum, noun) = match token {
            Token::Integer => (cursor.integer()?.map(Datum::Number), "number"),
            Token::Character => {
                let symbol = cursor.rest().chars().next();
                cursor.at += symbol.map_or(0, char::len_utf8);
                (symbol.map(code), "character")
            }
            Token::Word => {
                cursor.at = cursor.word().end;
                self.memory
                    .charge_lists((cursor.at - start) * size_of::<Datum>())?;
                (
                    (cursor.at > start).then(|| {
                        Datum::List(cursor.text[start..cursor.at].chars().map(code).collect())
                    }),
                    "word",
                )
            }
        };
        let Some(datum) = datum else {
            return Err(cursor.unexpected(&format!(
                "the {noun} `{}`",
                self.machine.model().reads[slot].name
            )));
        };
        self.machine.set_read(slot, datum);
        self.places[slot] = start..cursor.at;
        self.terminated = false;
        Ok(())
    }

    fn length(&mut self, expr: &Expr) -> Result<usize, Fault> {
        match self.machine.integer(expr)? {
            length @ 1.. => Ok(usize::try_from(length).unwrap_or(usize::MAX)),
            0 => {
                let help = r#"a board needs at least one cell; if zeros end the input, write `cases until "0 0"`"#;
                Err(self
                    .blame(expr, "a board cannot have a size of 0".into())
                    .label("zero")
                    .help(help))
            }
            length => {
                let fault = self.blame(
                    expr,
                    format!("a board cannot have the negative size {length}"),
                );
                Err(fault
                    .label("negative")
                    .help("rows and columns are counted from 1 up"))
            }
        }
    }

    fn size(&mut self, sizes: &[Expr]) -> Result<Size, Fault> {
        let (levels, flat) = sizes.split_at(sizes.len() - 2);
        let depth = levels.first().map_or(Ok(1), |levels| self.length(levels))?;
        let size = Size {
            depth,
            height: self.length(&flat[0])?,
            width: self.length(&flat[1])?,
        };
        if size.height.saturating_mul(size.width).saturating_mul(depth) > limits::CELLS {
            let place = sizes
                .iter()
                .filter_map(|size| origin(size, &self.places))
                .reduce(|all, next| all.start..next.end);
            return Err(too_many_cells(
                place.unwrap_or(self.cursor.at..self.cursor.at),
                &size.to_string(),
            ));
        }
        Ok(size)
    }

    fn grid(&mut self, sizes: &[Expr], format: Format) -> Result<(), Fault> {
        let model = self.machine.model();
        let size = if sizes.len() >= 2 {
            Some(self.size(sizes)?)
        } else {
            None
        };
        let height = if let [rows] = sizes {
            Some(self.length(rows)?)
        } else {
            None
        };
        let rows = RowReader::new(model.alphabet(format == Format::Numbers));
        let mut reader = GridReader {
            cursor: &mut self.cursor,
            rows,
            symbols: &self.symbols,
            level: self.level,
            sequel: self.sequel,
            clock: self.machine.meter_mut().clock_mut(),
        };
        let (board, drawing) = match size {
            _ if format == Format::Json => (json::read(reader.cursor, model)?, Drawing::default()),
            Some(size) => reader.sized(size)?,
            None => reader.as_written(height)?,
        };
        self.machine.set_board(Arc::new(board));
        self.drawing = drawing;
        self.terminated = false;
        Ok(())
    }

    fn put(&mut self, tile: TileId, place: &Expr, value: Option<&Expr>) -> Result<(), Fault> {
        let cell = self.machine.point(place)?;
        let size = self.machine.board().size;
        if !size.contains(cell) {
            let fault = self.blame(
                place,
                format!("`put` at {cell} is off the board, which is {size}"),
            );
            return Err(fault
                .label("off the board")
                .help("cells are `(row, col)`, counted from 0"));
        }
        self.machine.stand(cell);
        let value = value.map(|value| self.machine.value(value)).transpose()?;
        let alphabet = self.machine.alphabet();
        let bytes = self.machine.board().bytes_after_put(None, value);
        self.memory.charge_board(bytes)?;
        if Arc::strong_count(self.machine.board()) > 1 {
            let own = self.copies.unshared(&self.machine.board(), alphabet);
            self.machine.set_board(Arc::new(own));
        }
        Arc::make_mut(self.machine.board_mut()).put(cell, alphabet, tile, value);
        Ok(())
    }

    /// Takes back the `put`s that were made since `board` was the board.
    pub fn restore_board(&mut self, board: &Arc<Board<'a>>) {
        if !Arc::ptr_eq(board, self.machine.board()) {
            self.copies.retire(self.machine.board());
            self.machine.set_board(Arc::clone(board));
        }
    }
}
