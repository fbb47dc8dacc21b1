//! Values as text, for `output` and `otherwise`.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::heap::{NEVER, Packed};
use super::items::Supplied;
use super::{Machine, Regions, Stop};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::limits;
use crate::lang::model::alphabet::as_char;
use crate::lang::model::expr::{Expr, Fact, Fold, Op};
use crate::lang::model::{TextPiece, Type};
use crate::semantics::board::CellCosts;

/// The most bytes in a written number, with a space after it.
const NUMBER_BYTES: usize = 21;
/// So many cells of the widest padding take a megabyte.
const CELLS_BETWEEN_CHECKS: usize = 1024;

const ROWS_BETWEEN_CHECKS: usize = 64;

/// Each modulus of a `routes(M)`, with the number of cheapest routes modulo that. `None` if there is no route.
pub type Residues = Option<Arc<[(i64, i64)]>>;

/// What the search found, as far as the output asks for it.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub case: i64,
    /// Under `goal each`, the cell that the answer is for.
    pub target: Option<Cell>,
    pub cost: i64,
    pub routes: i64,
    pub residues: Residues,
    pub reached: i64,
    /// Each move's label, after those of the actions that destroy a tile for it.
    pub labels: Vec<Arc<str>>,
    /// The route's first cell, then the cell on which each move ends.
    pub stops: Vec<Cell>,
    pub distances: Option<Arc<CellCosts>>,
    /// The values of the state in which the route ends, if the output looks at them.
    pub end: Option<Vec<Packed>>,
    pub cheapest: Option<Arc<[Cell]>>,
    pub regions: Option<Arc<Regions>>,
}

impl Machine<'_> {
    /// Fills in a template, which sees these facts and the board as it was read.
    pub fn format(&mut self, template: &[Expr], facts: Facts) -> Result<String, Fault> {
        self.begin_answer(facts)?;
        self.finish_answer(template)
    }

    /// From now until `finish_answer`, expressions are worked out as the output does.
    #[inline]
    pub fn begin_answer(&mut self, facts: Facts) -> Result<(), Fault> {
        self.cache.values[self.model.first_answer_slot..].fill(None);
        match &facts.end {
            Some(end) => self.state.copy_from_slice(end),
            None => {
                self.state.fill(0);
                self.reset_pieces()?;
            }
        }
        self.show_pieces()?;
        self.see_board_as_read();
        self.stand(
            facts
                .target
                .or(facts.stops.last().copied())
                .unwrap_or_default(),
        );
        self.facts = Some(facts);
        Ok(())
    }

    #[inline]
    pub fn finish_answer(&mut self, template: &[Expr]) -> Result<String, Fault> {
        let mut text = String::new();
        let written = template
            .iter()
            .try_for_each(|piece| self.write(piece, &mut text));
        self.facts = None;
        written?;
        Ok(text)
    }

    pub(super) fn facts(&self) -> Result<&Facts, Stop> {
        self.facts.as_ref().ok_or(Stop::UNKNOWN)
    }

    pub(super) fn fact(&mut self, fact: Fact) -> Result<Packed, Stop> {
        let facts = self.facts()?;
        Ok(match fact {
            Fact::Case => facts.case,
            Fact::Cost => facts.cost,
            // No route is traced where its cost is its number of moves.
            Fact::Moves if facts.stops.is_empty() => facts.cost.max(0),
            Fact::Moves => facts.stops.len() as Packed - 1,
            Fact::Routes => facts.routes,
            Fact::Reached => facts.reached,
            Fact::Cells => {
                let distances = facts.distances.clone().ok_or(Stop::UNKNOWN)?;
                self.meter
                    .afford(facts.reached as usize * size_of::<Cell>())?;
                let mut reached = Vec::new();
                distances.for_each_reached(self.board.size, |cell| reached.push(cell));
                self.set_of_cells(&reached)?
            }
            Fact::Cheapest => {
                let cells = facts.cheapest.clone().unwrap_or_default();
                self.set_of_cells(&cells)?
            }
            Fact::Regions => {
                let regions = facts.regions.clone().ok_or(Stop::UNKNOWN)?;
                self.list_of_regions(&regions)?
            }
            Fact::Path => {
                let stops = facts.stops.clone();
                self.charge_values(stops.len())?;
                let points: Vec<Packed> = stops
                    .into_iter()
                    .map(|cell| self.heap.point(cell))
                    .collect();
                self.heap.list(&points)
            }
        })
    }

    pub(super) fn routes_modulo(&mut self, modulus: &Expr) -> Result<Packed, Stop> {
        let value = self.value(modulus)?;
        check_modulus(value).map_err(|fault| fault.or_at(modulus.span))?;
        let mut residues = self.facts()?.residues.iter().flat_map(|all| all.iter());
        Ok(residues
            .find(|(known, _)| *known == value)
            .map_or(0, |&(_, count)| count))
    }

    pub(super) fn at_end(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        if self.facts()?.stops.is_empty() {
            let fault = Fault::at(
                expr.span,
                "no route ends anywhere, as `goal farthest` has no cell",
            )
            .label("is about the end of the route")
            .help("test `size(all(TILES)) > 0` first");
            return Err(fault.into());
        }
        self.value(&expr.args[0])
    }

    /// Makes room for `count` more items of text, of up to `bytes` each.
    fn charge_text(&mut self, out: &str, count: usize, bytes: usize) -> Result<(), Fault> {
        self.meter.tick(count)?;
        self.meter
            .afford(count.saturating_mul(bytes).saturating_add(out.len()))
    }

    /// Makes room for a collection as text, with all that it holds. `items` counts those met so far.
    fn charge_shown(
        &mut self,
        out: &str,
        value: Packed,
        ty: &Type,
        items: &mut usize,
    ) -> Result<(), Fault> {
        let Some((collection, item)) = ty.items() else {
            return Ok(());
        };
        *items += self.heap.size(value);
        self.meter.tick(self.heap.size(value))?;
        self.meter
            .afford(items.saturating_mul(NUMBER_BYTES).saturating_add(out.len()))?;
        if item.items().is_some() {
            for member in self.heap.members(value, collection) {
                self.charge_shown(out, member, &item, items)?;
            }
        }
        Ok(())
    }

    pub(super) fn text_value(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let text = self.text(expr)?;
        self.charge_values(text.len())?;
        let codes: Vec<Packed> = text
            .chars()
            .map(|symbol| u32::from(symbol).into())
            .collect();
        Ok(self.heap.list(&codes))
    }

    pub fn text(&mut self, expr: &Expr) -> Result<String, Stop> {
        let mut text = String::new();
        self.write(expr, &mut text)?;
        Ok(text)
    }

    /// Appends an expression whose type is text.
    fn write(&mut self, expr: &Expr, out: &mut String) -> Result<(), Stop> {
        self.write_with(expr, &mut None, out)
    }

    #[inline]
    fn supplied_or(&mut self, expr: &Expr, supplied: &mut Supplied) -> Result<Packed, Stop> {
        match supplied {
            Some(values) => values.next().copied().ok_or(Stop::UNKNOWN),
            None => self.value(expr),
        }
    }

    fn write_with(
        &mut self,
        expr: &Expr,
        supplied: &mut Supplied,
        out: &mut String,
    ) -> Result<(), Stop> {
        let args = &expr.args[..];
        match &expr.op {
            Op::Text(text) => out.push_str(text),
            Op::If => {
                let holds = self.supplied_or(&args[0], supplied)? != 0;
                self.write_with(&args[if holds { 1 } else { 2 }], supplied, out)?;
            }
            Op::Concatenate => {
                for piece in args {
                    self.write_with(piece, supplied, out)?;
                }
            }
            Op::Aggregate(Fold::Join, ..) => {
                let separator = self.text(&args[args.len() - 2])?;
                let mut is_first = true;
                self.for_each_text(expr, |machine, body, supplied| {
                    machine.charge_text(out, 1, separator.len())?;
                    if !std::mem::take(&mut is_first) {
                        out.push_str(&separator);
                    }
                    machine.write_with(body, supplied, out)
                })?;
            }
            Op::Show(kind) if matches!(expr.as_text_piece(), TextPiece::Number(_)) => {
                let value = self.supplied_or(&args[0], supplied)?;
                self.show(value, kind, out);
            }
            Op::Show(kind) => {
                let value = self.value(&args[0])?;
                self.charge_shown(out, value, kind, &mut 0)?;
                self.show(value, kind, out);
            }
            Op::Route => {
                let joiner = match args.first() {
                    Some(joiner) => self.text(joiner)?,
                    None => String::new(),
                };
                let labels = &self.facts()?.labels;
                let longest = labels.iter().map(|label| label.len()).max().unwrap_or(0);
                self.charge_text(out, labels.len(), longest + joiner.len())?;
                out.push_str(&self.facts()?.labels.join(&joiner));
            }
            Op::Picture => {
                let mark = self.text(&args[0])?;
                self.charge_text(out, self.facts()?.stops.len(), mark.len())?;
                self.picture(&mark, out)?;
            }
            Op::Distances if args.is_empty() => self.write_distances(out)?,
            Op::Distances => {
                let width = self.width(&args[0])?;
                let distances = self.facts()?.distances.as_ref();
                self.write_grid(false, out, |cell, out| {
                    let distance = distances.and_then(|all| all.get(self.board.size.rank(cell)));
                    pad(
                        itoa::Buffer::new().format(distance.unwrap_or(-1)),
                        width,
                        out,
                    );
                })?;
            }
            Op::Decimal => match (self.supplied_or(&args[0], supplied)?, self.width(&args[1])?) {
                (_, ..0) => {
                    return Err(Fault::at(
                        args[1].span,
                        "`decimal` cannot print fewer than 0 places",
                    )
                    .label("negative")
                    .into());
                }
                (NEVER, _) => out.push_str("never"),
                (number, places) => decimal(number, places as usize, out),
            },
            Op::Pad => {
                let mut text = String::new();
                self.write_with(&args[0], supplied, &mut text)?;
                pad(&text, self.width(&args[1])?, out);
            }
            _ => {
                let word = self.value(expr)?;
                self.show(word, &Type::Text, out);
            }
        }
        Ok(())
    }

    fn width(&mut self, expr: &Expr) -> Result<i64, Stop> {
        let width = self.integer(expr)?;
        if width.unsigned_abs() > limits::FORMAT_WIDTH {
            let message = format!(
                "a width of {width} is over the limit of {}",
                limits::FORMAT_WIDTH
            );
            return Err(Fault::at(expr.span, message)
                .label("too wide")
                .limit()
                .into());
        }
        Ok(width)
    }

    pub fn show(&self, word: Packed, ty: &Type, out: &mut String) {
        match ty {
            Type::Integer | Type::Character if word == NEVER => out.push_str("never"),
            Type::Integer => out.push_str(itoa::Buffer::new().format(word)),
            Type::Character => out.extend(as_char(word).filter(|_| word != 0)),
            Type::Bool => out.push_str(if word == 0 { "false" } else { "true" }),
            Type::Name => out.push_str(&self.model.names[word as usize]),
            Type::Cell => out.push_str(&self.heap.cell(word).written(self.board.size.depth > 1)),
            Type::Offset | Type::Pair => out.push_str(&self.heap.cell(word).written(false)),
            Type::Text => out.extend(
                self.heap
                    .items(word)
                    .iter()
                    .filter_map(|&code| as_char(code)),
            ),
            Type::List(_) | Type::EmptyList | Type::Set(_) | Type::EmptySet => {
                let Some((collection, item)) = ty.items() else {
                    return;
                };
                let (open, close) = if ty.is_list() { ('[', ']') } else { ('{', '}') };
                out.push(open);
                for (index, member) in self.heap.members(word, collection).into_iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    self.show(member, &item, out);
                }
                out.push(close);
            }
        }
    }

    fn write_distances(&self, out: &mut String) -> Result<(), Stop> {
        let size = self.board.size;
        let distances = self.facts()?.distances.as_ref().ok_or(Stop::UNKNOWN)?;
        let mut digits = itoa::Buffer::new();
        let mut room = [0; CELLS_BETWEEN_CHECKS];
        for line in 0..size.depth * size.height {
            if line > 0 {
                out.push_str(if line % size.height == 0 {
                    "\n\n"
                } else {
                    "\n"
                });
            }
            for (index, col) in (0..size.width).step_by(CELLS_BETWEEN_CHECKS).enumerate() {
                let part = &mut room[..CELLS_BETWEEN_CHECKS.min(size.width - col)];
                distances.copy_to(line * size.width + col, part);
                if (line + index) % ROWS_BETWEEN_CHECKS == 0 {
                    self.meter.check_time()?;
                }
                self.meter.afford(out.len())?;
                for &distance in &*part {
                    out.push_str(digits.format(distance));
                    out.push(' ');
                }
            }
            out.pop();
        }
        Ok(())
    }

    fn picture(&self, mark: &str, out: &mut String) -> Result<(), Stop> {
        let stops = &self.facts()?.stops;
        let is_end = |cell: &&Cell| Some(*cell) == stops.first() || Some(*cell) == stops.last();
        let marked: FxHashSet<Cell> = stops.iter().filter(|cell| !is_end(cell)).copied().collect();
        self.write_grid(self.board.numeric, out, |cell, out| {
            match self.board.written(cell, self.model) {
                _ if marked.contains(&cell) => out.push_str(mark),
                Some(text) => out.push_str(&text),
                None => out.push(' '),
            }
        })
    }

    fn write_grid(
        &self,
        spaced: bool,
        out: &mut String,
        mut write: impl FnMut(Cell, &mut String),
    ) -> Result<(), Stop> {
        for (index, cell) in self.board.size.iter().enumerate() {
            if index % CELLS_BETWEEN_CHECKS == CELLS_BETWEEN_CHECKS - 1 {
                self.meter.check_time()?;
                self.meter.afford(out.len())?;
            }

            out.push_str(match cell {
                Cell {
                    level: 0,
                    row: 0,
                    col: 0,
                } => "",
                Cell { row: 0, col: 0, .. } => "\n\n",
                Cell { col: 0, .. } => "\n",
                _ if spaced => " ",
                _ => "",
            });
            write(cell, out);
        }
        Ok(())
    }
}

pub(super) fn check_modulus(modulus: i64) -> Result<(), Fault> {
    match modulus {
        1.. => Ok(()),
        _ => Err(
            Fault::plain("the modulus of `routes` must be a number of 1 or more")
                .label("not a modulus"),
        ),
    }
}

fn pad(text: &str, width: i64, out: &mut String) {
    let spaces = std::iter::repeat_n(
        ' ',
        (width.unsigned_abs() as usize).saturating_sub(text.chars().count()),
    );
    if width < 0 {
        out.extend(text.chars().chain(spaces))
    } else {
        out.extend(spaces.chain(text.chars()))
    }
}

fn decimal(number: i64, places: usize, out: &mut String) {
    let digits = format!("{:0width$}", number.unsigned_abs(), width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    out.extend([
        if number < 0 { "-" } else { "" },
        whole,
        if places > 0 { "." } else { "" },
        fraction,
    ]);
}
