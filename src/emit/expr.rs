//! Expressions of numbers, truth values and cells.

use super::arithmetic::{arithmetic, extreme, infix};
use super::file::is_point_variable;
use super::names::{capitalized, identifier};
use super::printer::{Context, Phase, Printer};
use super::source::character_literal;
use super::value::{Precedence, Range, Value, joined, type_name};
use crate::base::cell::Offset;
use crate::base::limits;
use crate::lang::model::expr::{Axis, Collection, Expr, Op};
use crate::lang::model::{Finding, Type};

/// No board has more cells.
const SIDE: Range = Range::new(0, limits::CELLS as i128);

pub fn offset_literal(offset: Offset) -> String {
    let units = Offset::COMPASS
        .into_iter()
        .chain([Offset::STAY, Offset::ABOVE, Offset::BELOW]);
    match units
        .zip(["NORTH", "EAST", "SOUTH", "WEST", "STAY", "ABOVE", "BELOW"])
        .find(|(unit, _)| *unit == offset)
    {
        Some((_, name)) => name.into(),
        None => format!("Cell{}", braces(offset)),
    }
}

pub fn braces(Offset { level, row, col }: Offset) -> String {
    if level == 0 {
        format!("{{{row}, {col}}}")
    } else {
        format!("{{{row}, {col}, {level}}}")
    }
}

/// Without what the checker wraps round it for the engines.
pub fn bare(expr: &Expr) -> &Expr {
    match expr.op {
        Op::Cached(_) | Op::NotNegative => bare(&expr.args[0]),
        _ => expr,
    }
}

impl<'a> Printer<'a> {
    pub fn value(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let value = match self.outlined(expr, context) {
            Some(call) => call,
            None => self.operation(expr, context),
        };
        self.converted(value, &expr.ty, expr)
    }

    /// A `{}` or a `[]` takes its type from its place.
    fn converted(&mut self, value: Value, ty: &Type, expr: &Expr) -> Value {
        if type_name(&value.ty) == type_name(ty) {
            return Value {
                ty: ty.clone(),
                ..value
            };
        } else if !matches!(value.ty, Type::EmptySet | Type::EmptyList) {
            self.file.refuse(
                expr.span,
                "a list of bare `[]` or `{}`",
                "show what they hold, as in `take([0], 0)`",
            );
        }
        Value::new(format!("{}{{}}", type_name(ty)), ty).within(Range::EMPTY)
    }

    pub fn value_as(&mut self, expr: &'a Expr, ty: &Type, context: &Context<'a>) -> Value {
        let value = self.value(expr, context);
        self.converted(value, ty, expr)
    }

    pub fn code(&mut self, expr: &'a Expr, context: &Context<'a>) -> String {
        self.value(expr, context).text
    }

    /// A number that has to be finite.
    pub fn finite(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let value = self.value(expr, context);
        match value.range.may_be_never {
            true => value
                .named(format!("finite_number({})", value.text))
                .within(Range {
                    may_be_never: false,
                    ..value.range
                }),
            false => value,
        }
    }

    /// Whether the test has this truth.
    pub fn truth(&mut self, test: &'a Expr, holds: bool, context: &Context<'a>) -> Value {
        let value = match self.outlined(test, context) {
            Some(call) => call,
            None => match self.logic(test, holds, context) {
                Some(value) => return value,
                None => self.operation(test, context),
            },
        };
        if holds { value } else { value.negated() }
    }

    /// `None` unless the operator has an opposite.
    fn logic(&mut self, test: &'a Expr, holds: bool, context: &Context<'a>) -> Option<Value> {
        let args = &test.args;
        let marks = match &test.op {
            Op::Not => return Some(self.truth(&args[0], !holds, context)),
            Op::And | Op::Or => {
                let parts = args
                    .iter()
                    .map(|arg| self.truth(arg, holds, context))
                    .collect();
                return Some(joined(parts, holds == (test.op == Op::And)));
            }
            Op::Is(tiles) => {
                let cell = self.code(&args[0], context);
                return Some(self.is(&cell, tiles, holds, "board"));
            }
            Op::Equal | Op::NotEqual if args[0].ty.items().is_some() => {
                return Some(self.same_items(args, holds == (test.op == Op::Equal), context));
            }
            Op::Equal => [["!=", "=="]; 2],
            Op::NotEqual => [["==", "!="]; 2],
            Op::Less => [[">=", "<"], ["<=", ">"]],
            Op::AtMost => [[">", "<="], ["<", ">="]],
            _ => return None,
        };
        let mut sides =
            [&args[0], &args[1]].map(|arg| self.value(arg, context).operand(Precedence::Sum));
        // The checker turns `a > b` into `b < a`.
        let is_turned =
            matches!(args[0].op, Op::Number(_)) || test.span.start == args[1].span.start;
        if is_turned {
            sides.reverse();
        }
        Some(Value::test(
            sides.join(&format!(
                " {} ",
                marks[usize::from(is_turned)][usize::from(holds)]
            )),
            Precedence::Comparison,
        ))
    }

    pub fn operation(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let (args, ty) = (&expr.args[..], &expr.ty);
        let plain = |text: &str| Value::new(text, ty);
        let on_board = if self.model.margin.is_none() && !self.model.exits() {
            SIDE
        } else {
            Range::ANY
        };
        match &expr.op {
            &Op::Number(number) => self.number(number, expr),
            Op::Never => plain("NEVER").within(Range::EMPTY.or_never(true)),
            Op::Offset(offset) if *ty == Type::Offset => plain(&offset_literal(*offset)),
            Op::Offset(offset) => plain(&format!("Cell{}", braces(*offset))),
            Op::Read(slot) => self.reads[*slot].clone(),
            Op::State(state) => self.state_value(*state, &context.state),
            Op::Local(slot) => context
                .locals
                .iter()
                .rfind(|(own, _)| own == slot)
                .expect("a variable is declared")
                .1
                .clone(),
            Op::Cached(_) | Op::NotNegative | Op::AtEnd => self.value(&args[0], context),
            Op::Here => plain(&context.here).within(on_board),
            Op::There => plain(&context.there).within(on_board),
            Op::Dir => plain(&context.dir),
            Op::Elapsed => plain("elapsed").within(Range::new(0, Range::ANY.high)),
            Op::Piece => plain("pieces[mover].symbol").within(self.symbol_range()),
            Op::PieceAt => plain(&format!("piece_at({})", self.code(&args[0], context)))
                .within(self.symbol_range()),
            Op::Extent(Axis::Level) if !self.file.has_levels => self.number(1, expr),
            Op::Extent(axis) => plain(["depth", "height", "width"][*axis as usize]).within(SIDE),
            Op::Negate => {
                let (zero, value) = (self.number(0, expr), self.value(&args[0], context));
                let difference = arithmetic(&Op::Subtract, zero, value.clone());
                match value.range.may_be_never {
                    true => difference,
                    false => Value {
                        text: format!("-{}", value.operand(Precedence::Atom)),
                        precedence: Precedence::Unary,
                        ..difference
                    },
                }
            }
            Op::Abs => {
                let Value {
                    text,
                    range,
                    is_narrow,
                    ..
                } = self.value(&args[0], context);
                plain(&format!("abs({text})"))
                    .within(Range {
                        low: 0,
                        high: range.high.max(-range.low).max(0),
                        ..range
                    })
                    .narrow(is_narrow)
            }
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => arithmetic(
                &expr.op,
                self.value(&args[0], context),
                self.value(&args[1], context),
            ),
            Op::Min | Op::Max => extreme(
                expr.op == Op::Min,
                args.iter().map(|arg| self.value(arg, context)).collect(),
            ),
            Op::Not
            | Op::And
            | Op::Or
            | Op::Is(_)
            | Op::Equal
            | Op::NotEqual
            | Op::Less
            | Op::AtMost => self
                .logic(expr, true, context)
                .expect("it is an operator of logic"),
            Op::If => self
                .layer_item(expr, context)
                .unwrap_or_else(|| self.choice(expr, context)),
            Op::Point if is_point_variable(expr) => plain(&self.code(&args[0], context)),
            Op::Point => {
                let mut parts =
                    Vec::from_iter([1, 2].map(|axis| self.finite(&args[axis], context).text));
                parts.extend(
                    (args[0].op != Op::Number(0)).then(|| self.finite(&args[0], context).text),
                );
                plain(&format!("Cell{{{}}}", parts.join(", ")))
            }
            Op::Shift | Op::Unshift => {
                let mark = if expr.op == Op::Shift { "+" } else { "-" };
                infix(
                    &self.value(&args[0], context),
                    mark,
                    &self.value(&args[1], context),
                    Precedence::Sum,
                    ty,
                )
            }
            Op::Scale if args[1].op == Op::Number(-1) => plain(&format!(
                "-{}",
                self.value(&args[0], context).operand(Precedence::Atom)
            ))
            .binding(Precedence::Unary),
            Op::Scale => infix(
                &self.value(&args[0], context),
                "*",
                &self.finite(&args[1], context),
                Precedence::Product,
                ty,
            ),
            Op::Wrap => plain(&format!("wrap({})", self.code(&args[0], context))),
            Op::Left => plain(&format!("left({})", self.code(&args[0], context))),
            Op::Right => plain(&format!("right({})", self.code(&args[0], context))),
            Op::Turned if context.turn == "0" => self.value(&args[0], context),
            Op::Turned => plain(&format!(
                "turned({}, {})",
                self.code(&args[0], context),
                context.turn
            )),
            Op::Coordinate(Axis::Level) if !self.file.has_levels => self.number(0, expr),
            Op::Coordinate(axis) => {
                let point = self.value(&args[0], context);
                plain(&format!(
                    "{}.{}",
                    point.operand(Precedence::Atom),
                    ["l", "r", "c"][*axis as usize]
                ))
                .within(Range {
                    may_be_never: false,
                    ..point.range
                })
            }
            Op::Symbol => plain(&format!("symbol({})", self.code(&args[0], context)))
                .within(self.symbol_range()),
            Op::Value | Op::DefaultValue => self.cell_value(expr, context),
            Op::Cost => {
                let cell = self.value(&args[0], context);
                self.tile_cost(&cell, context)
            }
            Op::First(tiles) => plain(&format!(
                "item({}, 0)",
                self.cells_of(tiles, self.board_as_read(context))
            ))
            .within(SIDE),
            Op::All(tiles) => {
                plain(&self.cells_of(tiles, self.board_as_read(context))).within(SIDE)
            }
            Op::Now(_) if self.model.changed_cells.is_none() || context.phase == Phase::Input => {
                self.value(&args[0], context)
            }
            Op::Now(tiles) => plain(&self.cells_of(
                tiles,
                if context.phase == Phase::Output {
                    "board_of(last.s.board_id)"
                } else {
                    "board"
                },
            ))
            .within(SIDE),
            Op::Scan(tiles) => self.scan(tiles, expr, context),
            Op::MapAt(map) => self.map_at(*map, &args[0], context),
            Op::Search(search, finding) => self.finding(*search, *finding, expr, context),
            Op::Aggregate(..) | Op::Filter => unreachable!("an aggregate is a function of its own"),
            Op::EmptySet
            | Op::Pieces
            | Op::Group
            | Op::List
            | Op::Size(_)
            | Op::Contains(_)
            | Op::Index(_)
            | Op::Insert(_)
            | Op::Remove(_)
            | Op::Append
            | Op::Take
            | Op::Replace
            | Op::Union
            | Op::Difference
            | Op::Sorted(_)
            | Op::Bits => self.collection(expr, context),
            Op::Fact(_) | Op::RoutesModulo | Op::Route | Op::Picture | Op::Distances => {
                self.fact(expr, context)
            }
            Op::Text(_) | Op::Concatenate | Op::Show(_) | Op::Decimal | Op::Pad => {
                self.text(expr, context)
            }
        }
    }

    fn symbol_range(&self) -> Range {
        if self.file.is_numeric {
            Range::ANY
        } else {
            Range::new(0, 127)
        }
    }

    fn number(&mut self, number: i64, expr: &Expr) -> Value {
        if number == i64::MAX {
            self.file.refuse(
                expr.span,
                "the greatest integer",
                "the program keeps it for `never`, so write that, or a lesser number",
            );
        }
        let text = match expr.ty {
            Type::Bool => (number != 0).to_string(),
            Type::Name => self.name_constant(number),
            Type::Character if number > 127 => {
                self.file.refuse(
                    expr.span,
                    "a character beyond ASCII",
                    "write it as a text, if it is only to be printed",
                );
                String::new()
            }
            Type::Character => character_literal(number),
            // A longer literal would be a `long`, which `min` does not take for an `ll`.
            _ => {
                number.to_string()
                    + if i32::try_from(number).is_ok() {
                        ""
                    } else {
                        "LL"
                    }
            }
        };
        let precedence = if number < 0 {
            Precedence::Unary
        } else {
            Precedence::Atom
        };
        Value::new(text, &expr.ty)
            .binding(precedence)
            .within(Range::exactly(number))
            .narrow(i32::try_from(number).is_ok())
    }

    /// The constant for a name of a `one of`.
    pub fn name_constant(&mut self, number: i64) -> String {
        let name = identifier(&capitalized(&self.model.names[number as usize]));
        self.declare(name, |name| format!("constexpr ll {name} = {number};"))
    }

    fn choice(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let test = self
            .truth(&expr.args[0], true, context)
            .operand(Precedence::Or);
        let [yes, no] = self.alike([&expr.args[1], &expr.args[2]], &expr.ty, context);
        let text = format!("{test} ? {} : {}", yes.operand(Precedence::Or), no.text);
        yes.named(text)
            .binding(Precedence::Choice)
            .within(yes.range.or(no.range))
            .narrow(yes.is_narrow && no.is_narrow)
    }

    /// Two values of one C++ type.
    pub fn alike(&mut self, exprs: [&'a Expr; 2], ty: &Type, context: &Context<'a>) -> [Value; 2] {
        let values = exprs.map(|expr| self.value_as(expr, ty, context));
        if values[0].is_mask == values[1].is_mask {
            values
        } else {
            values.map(Value::unmasked)
        }
    }

    /// The checker writes a look into a layer out as a test of the cell, and an index.
    fn layer_item(&mut self, expr: &'a Expr, context: &Context<'a>) -> Option<Value> {
        let item = Some(bare(&expr.args[1]))
            .filter(|item| item.op == Op::Index(Collection::List) && item.span == expr.span)?;
        let cell = &bare(&bare(&item.args[1]).args[1]).args[0];
        let layer = self.code(&item.args[0], context);
        Some(Value::new(
            format!("{layer}[{}]", self.code(cell, context)),
            &expr.ty,
        ))
    }

    fn finding(
        &mut self,
        search: usize,
        finding: Finding,
        expr: &'a Expr,
        context: &Context<'a>,
    ) -> Value {
        let mut arguments = Vec::from_iter(expr.args.iter().map(|arg| self.code(arg, context)));
        let cell = arguments
            .pop_if(|_| finding.takes_cell())
            .unwrap_or_default();
        let found = format!(
            "{}({})",
            self.file.searches[search][0],
            arguments.join(", ")
        );
        let cost = Range::new(0, Range::ANY.high);
        let (text, range) = match finding {
            Finding::Cost => (format!("{found}->cost"), cost.or_never(true)),
            Finding::CostAt => (
                format!("look_up({found}->costs, {cell})"),
                cost.or_never(true),
            ),
            Finding::RegionAt => (
                format!("look_up({found}->region, {cell})"),
                SIDE.or_never(true),
            ),
            Finding::Reached => (format!("len({found}->cells)"), SIDE),
            Finding::Routes | Finding::RoutesModulo => (format!("{found}->routes"), cost),
            Finding::Cells => (format!("{found}->cells"), SIDE),
            Finding::Cheapest => (format!("{found}->cheapest"), SIDE),
            Finding::Regions => (format!("{found}->regions"), SIDE),
        };
        Value::new(text, &expr.ty).within(range)
    }
}
