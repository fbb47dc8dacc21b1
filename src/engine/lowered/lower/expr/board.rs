//! What stands on a cell. Whatever its kind decides is tabulated on that kind.

use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::outline::Outline;
use super::super::tables::{Content, source_item};
use super::super::{FRESH, GREATEST_NUMBER, Lowering, TIME, decline};
use super::point::Index;
use super::{Number, Point};
use crate::engine::lowered::kernel::{Binary, Emit, Kernel, Label, Range, TableId, Value, Width};
use crate::lang::model::alphabet::{Alphabet, FIRST_WIDE, Kind, OUTSIDE};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{TileId, Tiles};
use crate::semantics::eval::CellContent;

const TOO_GREAT: &str = "the board holds `never`, or a number near the limit";

#[derive(Clone, Copy)]
pub struct Look {
    pub kind: Value,
    index: Value,
    /// Whether it is still the cell that was read, whose details the board holds.
    is_as_read: Value,
    /// Whether it holds the content of a code, and that code.
    coded: Option<(Value, Value)>,
}

fn usual_symbol(kind: Kind, alphabet: &Alphabet) -> Option<i64> {
    let tile = alphabet.tile(kind)?;
    if kind < FIRST_WIDE {
        Some(kind.into())
    } else {
        alphabet.first_symbol(tile)
    }
}

impl Content {
    /// What a table of symbols or values holds for a cell about which the board knows only the kind.
    pub fn usual(&self, kind: Kind, alphabet: &Alphabet) -> i64 {
        let symbol = usual_symbol(kind, alphabet);
        if *self == Self::Symbols {
            symbol.unwrap_or(0)
        } else {
            symbol.map_or(0, |symbol| alphabet.value_of_symbol(symbol))
        }
    }
}

impl Lowerer<'_, '_> {
    pub fn load(&mut self, content: Content, index: Value, range: Range) -> Value {
        let width = Width::holding(range.low, range.high);
        let table = self.resources.table(content, width);
        self.code.load(table, width, index, range)
    }

    pub fn kind_as_read(&mut self, index: Value) -> Value {
        let kind = self.load(Content::Kinds, index, Range::new(0, Kind::MAX.into()));
        self.code.enumerate(kind, &self.kinds)
    }

    pub fn by_kind(&mut self, kind: Value, function: impl Fn(Kind) -> i64) -> Value {
        let value = self.code.map(kind, |kind| function(kind as Kind));
        value.expect("a kind is a source")
    }

    /// Tests the tile of a kind, which is `None` outside.
    pub fn by_tile(&mut self, kind: Value, test: impl Fn(Option<TileId>) -> bool) -> Value {
        let alphabet = self.alphabet;
        self.by_kind(kind, |kind| test(alphabet.tile(kind)).into())
    }

    pub fn is_in_frame(&mut self, cell: Point) -> Value {
        match self.padded(cell) {
            Some(Index {
                value: _,
                reach: Reach::NONE,
            }) => Value::TRUE,
            Some(Index { value, reach: _ }) => {
                let kind = self.kind_as_read(value);
                self.by_kind(kind, |kind| (kind != OUTSIDE).into())
            }
            None => self.lies_within(cell, self.geometry().margin),
        }
    }

    pub fn look(&mut self, cell: Point) -> Look {
        let alphabet = self.alphabet;
        let index = self.safe_index(cell).value;
        let as_read = self.kind_as_read(index);
        let mut look = Look {
            kind: as_read,
            index,
            is_as_read: Value::TRUE,
            coded: None,
        };
        let replace = |this: &mut Self, look: &mut Look, test: Value, kind: Value| {
            let kind = this.code.select(test, kind, look.kind);
            look.kind = this.code.enumerate(kind, &this.kinds);
            look.is_as_read = this.code.and_not(look.is_as_read, test);
        };
        if self.present_board().is_some() {
            let code = self.code_at(cell);
            let kind = self.by_code(code.value, |content| content.kind(alphabet).into());
            replace(self, &mut look, code.is_coded, kind);
            look.coded = Some((code.is_coded, code.value));
        }
        if let Some((broken, tile)) = self.registers.broken {
            let is_broken = self.points_are_equal(cell, broken);
            let kind = self.code.constant(alphabet.plain_kind(tile).into());
            replace(self, &mut look, is_broken, kind);
            look.coded =
                (look.coded).map(|(is_coded, code)| (self.code.and_not(is_coded, is_broken), code));
        }
        look
    }

    /// The tiles that a kind may be on the path, each with the test for it. `None` is outside.
    pub fn possible_tiles(&mut self, kind: Value) -> Vec<(Option<TileId>, Value)> {
        let kinds = self
            .code
            .possibilities(kind, self.path)
            .unwrap_or_else(|| self.kinds.to_vec());
        let mut tiles: Vec<_> = kinds
            .into_iter()
            .map(|kind| self.alphabet.tile(kind as Kind))
            .collect();
        tiles.sort_unstable();
        tiles.dedup();
        let tests = tiles
            .into_iter()
            .map(|tile| (tile, self.by_tile(kind, |found| found == tile)));
        tests.collect()
    }

    /// The clause of whichever tile the kind is, or `default` for a tile that has none.
    fn by_clause(
        &mut self,
        kind: Value,
        default: Number,
        mut clause: impl FnMut(&mut Self, TileId) -> Lowering<Option<Number>>,
    ) -> Lowering<Number> {
        let mut cases = Vec::new();
        let mut needs_default = false;
        for (tile, is_tile) in self.possible_tiles(kind) {
            let number = match tile {
                Some(tile) => self.under(is_tile, |this| clause(this, tile))?,
                None => None,
            };
            match number {
                Some(number) => cases.push((is_tile, number)),
                None => needs_default = true,
            }
        }
        let last = if needs_default { None } else { cases.pop() };
        let mut result = last.map_or(default, |(_, number)| number);
        for (is_tile, number) in cases {
            result = self.select_number(is_tile, number, result);
        }
        Ok(result)
    }

    pub fn is(&mut self, cell: Point, tiles: &Tiles) -> Value {
        let kind = self.look(cell).kind;
        self.kind_is(kind, cell, tiles)
    }

    pub fn kind_is(&mut self, kind: Value, cell: Point, tiles: &Tiles) -> Value {
        let is_tile = self.by_tile(kind, |tile| {
            tile.map_or(tiles.outside, |tile| tiles.has(tile))
        });
        if !tiles.edge {
            return is_tile;
        }
        let mut is_at_end = Value::FALSE;
        for axis in [1, 2] {
            let length = self.board_length(axis);
            let last = self.code.with(Binary::Subtract, length, 1);
            for end in [Value::ZERO, last] {
                let is_there = self.code.equal(cell.coordinates[axis], end);
                is_at_end = self.code.or(is_at_end, is_there);
            }
        }
        let is_on_board = self.lies_within(cell, [0; 3]);
        let is_edge = self.code.and(is_at_end, is_on_board);
        self.code.or(is_tile, is_edge)
    }

    /// A symbol or a value. It comes from the kind alone, unless the board holds numbers in `range`.
    fn detail(
        &mut self,
        look: Look,
        content: Content,
        range: Option<Range>,
        expr: &Expr,
    ) -> Lowering<Value> {
        let alphabet = self.alphabet;
        let mut usual = self.by_kind(look.kind, |kind| content.usual(kind, alphabet));
        let of_content = |held: CellContent| match content {
            Content::Symbols => held.symbol.unwrap_or(0),
            _ => held.default_value(alphabet),
        };
        if let (Some((is_coded, code)), Some((_, board))) = (look.coded, self.present_board()) {
            let unusual =
                board.contents.iter().flatten().filter(|&&held| {
                    of_content(held) != content.usual(held.kind(alphabet), alphabet)
                });
            match unusual.map(|&held| of_content(held).unsigned_abs()).max() {
                Some(magnitude) if magnitude > GREATEST_NUMBER as u64 => {
                    return decline(expr, TOO_GREAT);
                }
                Some(_) => {
                    let exact = self.by_code(code, of_content);
                    usual = self.code.select(is_coded, exact, usual);
                }
                None => {}
            }
        }
        let Some(range) = range else {
            return Ok(usual);
        };
        if range.magnitude() > GREATEST_NUMBER as u64 {
            return decline(expr, TOO_GREAT);
        }
        let all = self
            .kinds
            .iter()
            .map(|&kind| content.usual(kind as Kind, alphabet));
        let range = range.union(Range::of(all));
        let stored = self.load(content, look.index, range);
        Ok(self.code.select(look.is_as_read, stored, usual))
    }

    pub(super) fn symbol_of(&mut self, cell: Point, expr: &Expr) -> Lowering<Value> {
        let look = self.look(cell);
        self.detail(
            look,
            Content::Symbols,
            self.setting.kernel_key.symbols,
            expr,
        )
    }

    pub(super) fn value_of(&mut self, cell: Point, expr: &Expr) -> Lowering<Number> {
        let shape = self.setting.kernel_key;
        let look = self.look(cell);
        let of_symbols = match shape.symbols {
            Some(range) if shape.is_numeric => Some(range),
            // A character's value is its place in a list that holds each character once.
            Some(_) => Some(Range::new(0, char::MAX as i64)),
            None => None,
        };
        let range = of_symbols
            .into_iter()
            .chain(shape.put_values)
            .reduce(Range::union);
        let default = Number::finite(self.detail(look, Content::Values, range, expr)?);
        if expr.op == Op::DefaultValue || self.model.tiles.iter().all(|tile| tile.value.is_none()) {
            return Ok(default);
        }
        let mut is_put = Value::FALSE;
        if shape.put_values.is_some() {
            is_put = self.load(Content::IsPut, look.index, Range::TRUTH);
            is_put = self.code.and(is_put, look.is_as_read);
            if let Some((is_coded, code)) = look.coded {
                let has_value = self.by_code(code, |content| content.value.is_some().into());
                is_put = self.code.select(is_coded, has_value, is_put);
            }
        }
        let is_plain = self.code.not(is_put);
        let this = self.under(is_plain, |this| {
            this.by_clause(look.kind, default, |this, tile| {
                let Some(clause) = &this.model.tiles[tile].value else {
                    return Ok(None);
                };
                this.with_registers(|this| {
                    this.registers.there = cell;
                    this.registers.are_outside = false;
                    this.number(clause).map(Some)
                })
            })
        })?;
        Ok(self.select_number(is_put, default, this))
    }

    /// What entering costs: by the step under way for `there`, and as if from itself for any other cell.
    pub fn tile_cost(&mut self, cell: Point) -> Lowering<Number> {
        let kind = self.look(cell).kind;
        let model = self.model;
        self.by_clause(kind, Number::finite(Value::ONE), |this, tile| {
            let rubble = model.rubble(tile);
            let Some(clause) = &model.tiles[rubble].cost else {
                return Ok(None);
            };
            this.with_registers(|this| {
                let registers = this.registers.clone();
                this.registers.stand(cell);
                if let Some(from) = registers.step_from {
                    let is_entered = this.points_are_equal(cell, registers.there);
                    this.registers.here = this.select_point(is_entered, from, cell);
                    this.registers.dir = this.select_point(is_entered, registers.dir, Point::STAY);
                }
                if rubble != tile {
                    this.registers.broken = Some((cell, rubble));
                }
                this.number(clause).map(Some)
            })
        })
    }

    pub(super) fn map_at(&mut self, map: usize, cell: Point, expr: &Expr) -> Lowering<Number> {
        let width = match self.setting.kernel_key.options.table_width() {
            Width::I64 => Width::U32,
            narrow => narrow,
        };
        let content = Content::Map(map);
        let table = self.resources.table(content.clone(), width);
        if !self.resources.has_prelude(&content) {
            let kernel = self.prelude().steps_of_map(map, table, width, expr)?;
            self.resources.add_prelude(content, kernel);
        }
        let index = self.safe_index(cell).value;
        let item = self
            .code
            .load(table, width, index, Range::new(0, width.greatest()));
        let source = self.code.constant(source_item(width));
        let value = self.code.subtract(source, item);
        let is_mapped = self.code.binary(Binary::Below, value, source);
        Ok(Number {
            value,
            is_never: self.code.not(is_mapped),
        })
    }

    fn steps_of_map(
        mut self,
        map: usize,
        table: TableId,
        width: Width,
        expr: &Expr,
    ) -> Lowering<Kernel> {
        let value = self.code.param(TIME, Range::new(0, width.greatest()));
        for offset in self.machine.map_offsets(map).to_vec() {
            self.is_within_budget()?;
            let Some(offset) = self.offset(offset) else {
                return decline(expr, "this map's steps go too far");
            };
            let next = self.shift(self.source.cell, offset);
            let next = self.wrap(next);
            let index = self.safe_index(next).value;
            let label = Some(Label::Raise {
                table,
                width,
                index,
                value,
            });
            self.code.emit(Emit {
                when: Value::TRUE,
                label,
                list: FRESH,
                record: vec![index],
            });
        }
        Ok(self.finish(1))
    }

    /// Whether a constant set or list of cells holds a cell, by one look-up. `None` for any other collection.
    pub(super) fn constant_contains(
        &mut self,
        owner: &Expr,
        cell: Point,
    ) -> Lowering<Option<Value>> {
        if !self.is_constant(owner) || owner.op == Op::List {
            return Ok(None);
        }
        let Outline::Stored {
            words: _,
            longest: _,
            has_cell_outside: false,
        } = self.outline(owner)?
        else {
            return Ok(None);
        };
        let index = self.safe_index(cell).value;
        let content = Content::Membership(self.facts.written(owner));
        Ok(Some(self.load(content, index, Range::TRUTH)))
    }
}
