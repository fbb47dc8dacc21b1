//! Gives each expression its type.

use super::{Checked, Checker, Reported, Type};
use crate::base::cell::Offset;
use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::model::expr::{Axis, Collection, Expr, Op, Uses};
use crate::lang::syntax::ast::{self, ExprForm, Name};

/// A text counts as one term of the expansion limit for each so many bytes.
const TEXT_BYTES_PER_TERM: usize = 64;

impl<'t> Checker<'t> {
    pub(super) fn infer(&mut self, written: &'t ast::Expr) -> Checked<Expr> {
        self.grow(1, written.span)?;
        if self.depth >= limits::EXPRESSION_DEPTH {
            return self.fail(ast::Expr::too_deep(self.outermost(written.span)));
        }
        self.depth += 1;
        let typed = self.infer_form(written);
        self.depth -= 1;
        if let (Ok(typed), Some(word)) = (&typed, written.word()) {
            self.types.insert(word, typed.ty.clone());
        }
        typed
    }

    fn outermost(&self, span: Span) -> Span {
        self.expanding.first().map_or(span, |(_, used_at)| *used_at)
    }

    pub(super) fn grow(&mut self, nodes: usize, span: Span) -> Checked<()> {
        self.nodes += nodes;
        if self.nodes <= limits::EXPANSION {
            return Ok(());
        } else if self.faults.iter().any(|fault| fault.is_limit()) {
            return Err(Reported);
        }
        let message = format!(
            "with each `let` written out, the rules pass the expansion limit of {} terms",
            limits::EXPANSION
        );
        let fault = Fault::at(self.outermost(span), message).label("the limit is reached here");
        self.fail(
            fault
                .help("a `let` stands for its text, so one that uses another twice doubles in size")
                .limit(),
        )
    }

    pub(super) fn build(&mut self, op: Op, args: Vec<Expr>, ty: Type, span: Span) -> Checked<Expr> {
        let expr = Expr::new(op, args, ty, span);
        // Checking may add a node or two to each one written.
        if expr.depth > 2 * limits::EXPRESSION_DEPTH {
            return self.fail(ast::Expr::too_deep(self.outermost(span)));
        }
        Ok(expr)
    }

    pub(super) fn expect(&mut self, written: &'t ast::Expr, wanted: &Type) -> Checked<Expr> {
        let typed = self.infer(written)?;
        self.fit(typed, wanted, written.span)
    }

    /// Checks all of them before failing, so that each fault is reported.
    pub(super) fn expect_all(
        &mut self,
        written: &'t [ast::Expr],
        wanted: &[Type],
    ) -> Checked<Vec<Expr>> {
        let all: Vec<_> = written
            .iter()
            .zip(wanted.iter().cycle())
            .map(|(arg, ty)| self.expect(arg, ty))
            .collect();
        all.into_iter().collect()
    }

    pub(super) fn infer_all(&mut self, written: &'t [ast::Expr]) -> Checked<Vec<Expr>> {
        let all: Vec<_> = written.iter().map(|arg| self.infer(arg)).collect();
        all.into_iter().collect()
    }

    pub(super) fn fit(&mut self, expr: Expr, wanted: &Type, span: Span) -> Checked<Expr> {
        let mut fitted = match (&expr.ty, wanted) {
            (Type::Pair, Type::Cell) if matches!(expr.op, Op::Shift | Op::Unshift) => {
                self.wrapped(expr)
            }
            (Type::Pair, Type::Offset) if expr.op == Op::Wrap => expr.args[0].clone(),
            (Type::Offset, Type::Cell) if expr.op == Op::Scale && expr.args[0].ty == Type::Pair => {
                expr
            }
            (Type::Integer, Type::Character) => expr,
            (ty, _) if ty.join(wanted).as_ref() == Some(wanted) => expr,
            (ty, _) => return self.mismatch(&wanted.to_string(), ty, span),
        };
        fitted.ty = wanted.clone();
        Ok(fitted)
    }

    pub(super) fn mismatch<T>(&mut self, wanted: &str, found: &Type, span: Span) -> Checked<T> {
        let fault = Fault::at(span, format!("expected {wanted}, but this is {found}"))
            .label(found.to_string());
        self.fail(match found {
            Type::Text if wanted.contains("number") || wanted.contains("character") => {
                fault.help("one character is written in single quotes, as in `'a'`")
            }
            Type::Cell if wanted.contains("number") => {
                fault.help("a cell has `.value`, `.cost`, `.row` and `.col`")
            }
            Type::Bool if wanted.contains("number") => fault.help("write `if ... then 1 else 0`"),
            Type::Integer if wanted.contains("true") => {
                fault.help("compare it with something, as in `x > 0`")
            }
            Type::Cell if wanted.contains("true") => fault.help("test it, as in `there is rock`"),
            Type::Integer if wanted.contains("cell") || wanted.contains("offset") => {
                fault.help("cells and offsets are written `(row, col)`")
            }
            _ if self.expanding.is_empty() => fault.help(format!("write {wanted} here")),
            _ => fault,
        })
    }

    pub(super) fn wrapped(&self, cell: Expr) -> Expr {
        if self.declared.wrap_rows || self.declared.wrap_cols {
            cell.through(Op::Wrap)
        } else {
            cell
        }
    }

    /// Brings values to the one type that they all fit.
    pub(super) fn unify(
        &mut self,
        values: Vec<Expr>,
        written: &[ast::Expr],
    ) -> Checked<(Vec<Expr>, Type)> {
        let mut common = values[0].ty.clone();
        for (value, written) in values.iter().zip(written) {
            let Some(joined) = common.join(&value.ty) else {
                return self.mismatch(&common.to_string(), &value.ty, written.span);
            };
            common = joined;
        }
        let fitted = values
            .into_iter()
            .zip(written)
            .map(|(value, written)| self.fit(value, &common, written.span));
        Ok((fitted.collect::<Checked<_>>()?, common))
    }

    /// Checking recurses through this, so it only dispatches, and its stack frame stays small.
    fn infer_form(&mut self, written: &'t ast::Expr) -> Checked<Expr> {
        let args = &written.args[..];
        let span = written.span;
        match &written.form {
            ExprForm::Name(name) => self.value(name, span),
            ExprForm::Call(function) => self.call(function, args, span),
            ExprForm::Aggregate(head) => self.aggregate(head, args, span),
            ExprForm::Binary(operator) => self.binary(*operator, args, span),
            ExprForm::Negate => self.negate(&args[0], span),
            ExprForm::Field(field) => self.field(args, field, span),
            ExprForm::Index => self.index(args, span),
            ExprForm::Group if args.len() == 1 => self.infer(&args[0]),
            ExprForm::Group => self.pair(args, span),
            ExprForm::Union(_) => Err(self.report(union_as_value(span))),
            ExprForm::Number(number) => Ok(Expr::number(*number, span)),
            ExprForm::Character(symbol) => Ok(Expr::leaf(
                Op::Number(u32::from(*symbol).into()),
                Type::Character,
                span,
            )),
            ExprForm::Text(text) => self.text(text, span),
            ExprForm::Set => self.set_literal(args, span),
            ExprForm::Template => self.concatenation(args, span),
            ExprForm::Not => self.not(args, span),
            ExprForm::List => self.list(args, span),
            ExprForm::Is(names) => self.is(names, args, span),
            ExprForm::If => self.condition(args, span),
        }
    }

    fn text(&mut self, text: &str, span: Span) -> Checked<Expr> {
        self.grow(text.len() / TEXT_BYTES_PER_TERM, span)?;
        Ok(Expr::leaf(Op::Text(text.into()), Type::Text, span))
    }

    fn concatenation(&mut self, written: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        let pieces: Vec<_> = written.iter().map(|piece| self.shown(piece)).collect();
        let pieces = pieces.into_iter().collect::<Checked<_>>()?;
        self.build(Op::Concatenate, pieces, Type::Text, span)
    }

    fn not(&mut self, written: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        let test = self.expect_all(written, &[Type::Bool])?;
        self.build(Op::Not, test, Type::Bool, span)
    }

    fn is(&mut self, names: &[Name], written: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        let tiles = self.union(names);
        self.permit(Uses::CELLS, "`is`", span)?;
        let cell = self.expect_all(written, &[Type::Cell])?;
        self.build(Op::Is(tiles), cell, Type::Bool, span)
    }

    fn condition(&mut self, written: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        let test = self.expect(&written[0], &Type::Bool);
        let branches = self.infer_all(&written[1..])?;
        let (mut parts, ty) = self.unify(branches, &written[1..])?;
        parts.insert(0, test?);
        self.build(Op::If, parts, ty, span)
    }

    pub(super) fn pair(&mut self, written: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        let mut parts = self.expect_all(written, &[Type::Integer])?;
        if parts.len() == 2 {
            parts.insert(0, Expr::number(0, span));
        }
        match [&parts[0].op, &parts[1].op, &parts[2].op] {
            [&Op::Number(level), &Op::Number(row), &Op::Number(col)] => {
                let offset = Op::Offset(Offset::new(level, row, col));
                Ok(Expr::leaf(offset, Type::Pair, span))
            }
            _ => self.build(Op::Point, parts, Type::Pair, span),
        }
    }

    /// Only a search's `.routes` has a second argument.
    fn field(&mut self, args: &'t [ast::Expr], field: &Name, span: Span) -> Checked<Expr> {
        let (owner, argument) = (&args[0], args.get(1));
        match (self.search_in(owner), argument) {
            (Some(search), None) => return self.search_field(search, owner, field, span),
            (Some(search), Some(_)) if field.node == "routes" => {
                return self.routes_modulo_of(search, args, span);
            }
            (_, Some(argument)) => {
                let fault = Fault::at(
                    argument.span,
                    format!("`.{}` takes no argument", field.node),
                );
                return self.fail(
                    fault
                        .label("remove this")
                        .help("only a search's `.routes(M)` takes one"),
                );
            }
            (None, None) => {}
        }
        let typed = self.infer(owner)?;
        let (op, ty) = match field.node.as_str() {
            "level" => (Op::Coordinate(Axis::Level), Type::Integer),
            "row" => (Op::Coordinate(Axis::Row), Type::Integer),
            "col" => (Op::Coordinate(Axis::Col), Type::Integer),
            "value" if self.scope.defines_value => (Op::DefaultValue, Type::Integer),
            "value" => (Op::Value, Type::Integer),
            "symbol" => (Op::Symbol, self.symbol_type()),
            "piece" => (Op::PieceAt, self.symbol_type()),
            "cost" => (Op::Cost, Type::Integer),
            name => {
                let known = ["row", "col", "level", "value", "symbol", "cost", "piece"];
                let help = "a cell has `.row`, `.col`, `.level`, `.value`, `.symbol` and `.cost`";
                return Err(self.unknown("field", name, field.span, &known, help));
            }
        };
        self.permit_op(&op, &format!(".{}", field.node), field.span)?;
        let owner = match op {
            Op::Coordinate(_) if typed.ty.is_point() => typed,
            _ => self.fit(typed, &Type::Cell, owner.span)?,
        };
        if op == Op::DefaultValue && owner.op != Op::There {
            self.warn(
                Fault::at(
                    span,
                    "in a `value` clause, another cell's `.value` is its default",
                )
                .label("no `value` clause is run for this")
                .help("to build one cell's value on another's, `put` the values in the input"),
            );
        }
        let value = self.build(op, vec![owner], ty, span)?;
        Ok(self.at_end(value))
    }

    pub(super) fn symbol_type(&self) -> Type {
        if self.symbols_are_numbers {
            Type::Integer
        } else {
            Type::Character
        }
    }

    fn index(&mut self, args: &'t [ast::Expr], span: Span) -> Checked<Expr> {
        if let Some(name) = self.declared_name(&args[0])
            && let Some((index, _, map)) = self.declared.maps.get_full(name)
        {
            self.used.insert(map.name.span);
            self.permit(Uses::MAPS, &format!("the map `{name}`"), args[0].span)?;
            let cell = self.expect(&args[1], &Type::Cell)?;
            return self.build(Op::MapAt(index), vec![cell], Type::Integer, span);
        }
        if let Some(finding) = self.search_at(args, span) {
            return finding;
        }
        if let Some(look_up) = self.layer_at(args, span) {
            return look_up;
        }
        let owner = self.infer(&args[0]);
        let index = self.expect(&args[1], &Type::Integer);
        let owner = owner?;
        let (collection, item) = self.items(&owner, args[0].span)?;
        self.build(Op::Index(collection), vec![owner, index?], item, span)
    }

    pub(super) fn items(&mut self, owner: &Expr, span: Span) -> Checked<(Collection, Type)> {
        owner.ty.items().map_or_else(
            || self.mismatch("a set, a list or a text", &owner.ty, span),
            Ok,
        )
    }
}

fn union_as_value(span: Span) -> Fault {
    Fault::at(span, "a union of tiles is not a value")
        .label("tiles")
        .help("tiles may follow `is`, and are arguments of `first`, `all`, `now` and `scan`")
}
