//! Runs the steps of an `input` statement.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::array;
use super::cursor::Cursor;
use super::grid::{self, AfterGrid, Drawing, GridReader, Sweep, too_many_cells};
use super::letter_case::LetterCase;
use super::row::RowReader;
use super::strict::Strict;
use super::style::Style;
use super::table::Notation;
use crate::base::error::{Fault, Place};
use crate::base::limits;
use crate::base::meter::{Account, Clock, Meter};
use crate::lang::model::alphabet::Alphabet;
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Format, InputStep, Layer, Model, Put, TileId, Variable};
use crate::semantics::board::{Board, Copies, Size};
use crate::semantics::case_data::origin;
use crate::semantics::eval::{Datum, Machine};

/// The sets and lists of earlier cases are freed once they exceed the memory limit divided by this.
/// Cases may share a long list, so freeing them after each would be slow.
const SHARE_OF_OLD_VALUES: u64 = 16;

/// A layer has no tiles, so it is read as a board of one tile that takes any character, or any number.
static LAYER_ALPHABETS: LazyLock<[(Alphabet, Sweep); 2]> = LazyLock::new(|| {
    [false, true].map(|numeric| {
        let mut alphabet = Alphabet::new(numeric);
        alphabet.other = Some(TileId::FIRST);
        alphabet.finish(1);
        let sweep = Sweep::of_layer(&alphabet);
        (alphabet, sweep)
    })
});

pub struct StepRunner<'a> {
    pub model: &'a Model,
    pub cursor: Cursor<'a>,
    /// Holds the board and the values read so far.
    pub machine: Machine<'a>,
    pub drawing: Drawing,
    /// Where each slot's value was last read.
    pub places: Vec<Range<usize>>,
    /// Whether the last thing read was a terminator, after which anything may stand.
    pub terminated: bool,
    pub style: Style,
    /// Where each file but the first begins.
    pub file_starts: Vec<usize>,
    /// Only while the exact layout is demanded.
    pub(super) strict: Option<Box<Strict<'a>>>,
    pub idle_rounds: u32,
    /// The rounds that have computed since the last case ended.
    pub computing_rounds: u64,
    has_read_grid: bool,
    has_quoted_digits: bool,
    copies: Copies<'a>,
    sweep: Sweep,
    after_grid: AfterGrid,
    /// Worked out for the first board that is not clean text.
    letter_case: Option<LetterCase>,
}

impl<'a> StepRunner<'a> {
    pub fn new(model: &'a Model, text: &'a str) -> Self {
        Self {
            model,
            cursor: Cursor { text, at: 0 },
            machine: Machine::new(model, Meter::new(Clock::default(), limits::DEFAULT_MEMORY)),
            drawing: Drawing::default(),
            places: vec![0..0; model.reads.len()],
            terminated: false,
            style: Style::of(model),
            file_starts: Vec::new(),
            strict: None,
            idle_rounds: 0,
            computing_rounds: 0,
            has_read_grid: false,
            has_quoted_digits: Notation::has_quoted_digits(model),
            copies: Copies::default(),
            sweep: Sweep::of_board(model),
            after_grid: AfterGrid::of(&model.input),
            letter_case: None,
        }
    }

    /// Frees what the cases before have used up.
    #[inline]
    pub fn begin_case(&mut self) {
        self.computing_rounds = 0;
        if self.machine.heap().bytes() as u64 > self.machine.meter().allowed() / SHARE_OF_OLD_VALUES
        {
            self.machine.clear_heap();
        }
    }

    /// Call it before the board grows to this size.
    pub fn charge_board(&mut self, bytes: usize) -> Result<(), Fault> {
        self.machine.meter_mut().set(Account::InputBoard, bytes);
        self.machine.meter().afford(0)
    }

    /// Call it before the lists grow by this many items.
    pub(super) fn charge_lists(&mut self, items: usize) -> Result<(), Fault> {
        let meter = self.machine.meter_mut();
        let more = items.saturating_mul(size_of::<Datum>());
        let bytes = meter.held(Account::InputLists).saturating_add(more);
        meter.set(Account::InputLists, bytes);
        meter.afford(0)
    }

    /// The bytes that are charged for the board, and for the lists.
    #[inline]
    pub fn charges(&self) -> [usize; 2] {
        [Account::InputBoard, Account::InputLists].map(|part| self.machine.meter().held(part))
    }

    #[inline]
    pub fn restore_charges(&mut self, [board, lists]: [usize; 2]) {
        self.machine.meter_mut().set(Account::InputBoard, board);
        self.machine.meter_mut().set(Account::InputLists, lists);
    }

    /// A fault of a value: in the input if it was read, or else in the rules.
    pub(super) fn blame(&self, expr: &Expr, message: String) -> Fault {
        match origin(expr, &self.places) {
            Some(range) => Fault::in_input(range, message),
            None => Fault::at(expr.span, message),
        }
    }

    pub fn run(&mut self, steps: &'a [InputStep]) -> Result<(), Fault> {
        for step in steps {
            match step {
                InputStep::Literal(literal) => self.literal(literal)?,
                InputStep::Read(slot, token) => self.read(*slot, *token)?,
                InputStep::ReadWithin(slot, bounds) => self.read_within(*slot, bounds)?,
                InputStep::SkipUntil(text) => self.skip_until(text)?,
                InputStep::Grid {
                    sizes,
                    format,
                    is_staggered,
                } => {
                    self.within_file(|steps| steps.grid(sizes, *format))?;
                    if *is_staggered {
                        grid::check_stagger(&self.drawing, self.cursor.text)?;
                    }
                }
                InputStep::Layer {
                    layer,
                    sizes,
                    format,
                } => self.within_file(|steps| steps.layer(layer, sizes, *format))?,
                InputStep::Fill { sizes, tile } => self.fill(sizes, *tile)?,
                InputStep::Put(put) => self.put(put)?,
                InputStep::Set(variable, value) => self.set(variable, value)?,
                InputStep::Repeat { count, body, lists } => self.repeat(count, body, lists)?,
                InputStep::For { items, body, lists } => self.for_each(items, body, lists)?,
                InputStep::If {
                    test,
                    then,
                    otherwise,
                } => {
                    let branch = if self.machine.test(test)? {
                        then
                    } else {
                        otherwise
                    };
                    self.run(branch)?;
                }
            }
            if let Some(strict) = &mut self.strict {
                strict.step(step, self.cursor.at, &self.machine)?;
            }
        }
        Ok(())
    }

    fn set(&mut self, variable: &Variable, value: &Expr) -> Result<(), Fault> {
        match *variable {
            Variable::Number(slot) => {
                let number = self.machine.value(value)?;
                self.machine.set_read(slot, Datum::Number(number));
            }
            Variable::Point(slots) => {
                let point = self.machine.point(value)?;
                for (slot, number) in slots.into_iter().zip([point.level, point.row, point.col]) {
                    self.machine.set_read(slot, Datum::Number(number));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn length(&mut self, expr: &Expr) -> Result<usize, Fault> {
        // A size is nearly always a number that was just read, and a batch of tiny boards has many.
        if let Op::Read(slot) = expr.op
            && let Datum::Number(length @ 1..) = self.machine.reads()[slot]
        {
            return Ok(usize::try_from(length).unwrap_or(usize::MAX));
        }
        match self.machine.integer(expr)? {
            length @ 1.. => Ok(usize::try_from(length).unwrap_or(usize::MAX)),
            length => Err(self.not_a_length(expr, length)),
        }
    }

    #[cold]
    fn not_a_length(&self, expr: &Expr, length: i64) -> Fault {
        if length == 0 {
            let help = r#"a board needs at least one cell; if zeros end the input, write `cases until "0 0"`"#;
            return self
                .blame(expr, "a board cannot have a size of 0".into())
                .label("zero")
                .help(help);
        }
        self.blame(
            expr,
            format!("a board cannot have the negative size {length}"),
        )
        .label("negative")
        .help("rows and columns are counted from 1 up")
    }

    #[inline]
    pub fn size(&mut self, sizes: &[Expr]) -> Result<Size, Fault> {
        let (levels, flat) = sizes.split_at(sizes.len() - 2);
        let size = Size {
            depth: levels.first().map_or(Ok(1), |levels| self.length(levels))?,
            height: self.length(&flat[0])?,
            width: self.length(&flat[1])?,
        };
        if size
            .height
            .saturating_mul(size.width)
            .saturating_mul(size.depth)
            <= limits::CELLS
        {
            return Ok(size);
        }
        let places = sizes.iter().filter_map(|size| origin(size, &self.places));
        let place = places.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end));
        Err(too_many_cells(
            place.unwrap_or(self.cursor.at..self.cursor.at),
            &size.to_string(),
        ))
    }

    /// The size of a table that the text must hold.
    #[inline]
    fn size_of_text(&mut self, sizes: &[Expr]) -> Result<Size, Fault> {
        self.size(sizes).map_err(|fault| {
            if !fault.is_limit() || fault.place == Place::Nowhere || self.cursor.rest().len() > limits::CELLS {
                return fault;
            }
            fault.help("the input is too short for such a board; the numbers of its header may have run together")
        })
    }

    fn fill(&mut self, sizes: &[Expr], tile: TileId) -> Result<(), Fault> {
        let size = self.size(sizes)?;
        self.charge_board(size.cells())?;
        self.machine.meter_mut().tick(size.cells())?;
        let alphabet = self.model.alphabet(self.model.has_only_number_symbols());
        self.machine
            .set_board(Arc::new(Board::filled(size, alphabet, tile)));
        Ok(())
    }

    #[inline]
    fn grid_reader(&mut self, mut rows: RowReader<'a>, format: Format) -> GridReader<'_, 'a> {
        self.terminated = false;
        if let Format::Decimals(places) = format {
            rows.notation.places = Some(places);
        }
        GridReader {
            cursor: &mut self.cursor,
            model: self.model,
            rows,
            sweep: &self.sweep,
            after_grid: self.after_grid,
            takes_semicolons: self.style.takes_semicolons(),
            clock: self.machine.meter_mut().clock_mut(),
            file_starts: &self.file_starts,
        }
    }

    /// Runs a step that cuts the cursor's text off at the end of the current file, and then restores the text.
    #[inline]
    fn within_file(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let whole = self.cursor.text;
        let result = step(self);
        let file = std::mem::replace(&mut self.cursor.text, whole);
        result.map_err(|fault| match &fault.place {
            Place::Input(place) if place.start == file.len() && file.len() < whole.len() => {
                let end = file.trim_end().len();
                Fault::in_input(end..end, "this file ends before its grid is complete")
                    .label("ends here")
                    .help("a grid cannot run on into the next file; if it is meant to, join the files into one")
            }
            _ => fault,
        })
    }

    fn grid(&mut self, sizes: &[Expr], format: Format) -> Result<(), Fault> {
        let mut rows = RowReader::new(self.model, format.is_numeric());
        rows.notation.has_quoted_digits = self.has_quoted_digits;
        let is_first = !std::mem::replace(&mut self.has_read_grid, true);
        let (board, drawing) = match (format, sizes) {
            (Format::Json, _) => {
                let drawing = Drawing::Array(self.cursor.at);
                let reader = self.grid_reader(rows, format);
                let board = array::read(reader.cursor, reader.model, rows.notation, reader.clock)?;
                (board, drawing)
            }
            (Format::AmongText { or_alone }, _) => self
                .grid_reader(rows, format)
                .among_text(or_alone && is_first)?,
            (_, []) => self.grid_reader(rows, format).as_written(None)?,
            (_, [height]) => {
                let height = self.length(height)?;
                self.grid_reader(rows, format).as_written(Some(height))?
            }
            _ => {
                let size = self.size_of_text(sizes)?;
                self.grid_reader(rows, format).sized(size)?
            }
        };
        if !matches!(drawing, Drawing::InPlace(_)) {
            let letter_case = self
                .letter_case
                .get_or_insert_with(|| LetterCase::of(self.model));
            letter_case.refuse_mixed(&drawing, self.cursor, self.model)?;
        }
        self.machine.set_board(Arc::new(board));
        self.drawing = drawing;
        Ok(())
    }

    /// The next line that `grid among text` would take for a row.
    pub(super) fn next_row(&mut self) -> Result<Option<Cursor<'a>>, Fault> {
        let clock = self.machine.meter_mut().clock_mut();
        Ok(grid::next_row(self.cursor, self.model, clock)?.map(|(_, row)| row))
    }

    fn layer(&mut self, layer: &Layer, sizes: &[Expr], format: Format) -> Result<(), Fault> {
        let size = self.size_of_text(sizes)?;
        let (alphabet, sweep) = &LAYER_ALPHABETS[usize::from(format.is_numeric())];
        let mut reader = self.grid_reader(RowReader::of_alphabet(alphabet), format);
        reader.sweep = sweep;
        let (board, _) = reader.sized(size)?;
        let symbols = size
            .iter()
            .map(|cell| board.symbol(cell, alphabet).unwrap_or(0));
        self.set_layer(layer, size, symbols)
    }

    /// `symbols` has one for each cell, in reading order.
    pub fn set_layer(
        &mut self,
        layer: &Layer,
        size: Size,
        symbols: impl Iterator<Item = i64>,
    ) -> Result<(), Fault> {
        self.charge_lists(size.cells())?;
        self.machine.set_read(
            layer.cells,
            Datum::List(symbols.map(Datum::Number).collect()),
        );
        for (slot, length) in layer
            .sizes
            .into_iter()
            .zip([size.depth, size.height, size.width])
        {
            self.machine.set_read(slot, Datum::Number(length as i64));
        }
        Ok(())
    }

    fn put(&mut self, put: &Put) -> Result<(), Fault> {
        let place =
            |expr: &Expr| origin(expr, &self.places).map_or(Place::Rules(expr.span), Place::Input);
        let change = self.machine.change_of(put, place)?;
        self.charge_board(
            self.machine
                .board()
                .bytes_after_put(change.symbol, change.value),
        )?;
        self.machine.apply(change, &mut self.copies);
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
