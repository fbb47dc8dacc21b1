//! Functions and aggregates.

use super::{Checked, Checker, Reported, Type};
use crate::error::{Fault, Span, counted};
use crate::model::Tiles;
use crate::model::expr::{Element, Expr, Fold, Op, Over, Uses};
use crate::syntax::ast::{self, Form, Name};

/// Each built-in function, with a call that shows its arguments.
const FUNCTIONS: [(&str, &str); 16] = [
    ("abs", "abs(n)"),
    ("min", "min(a, b)"),
    ("max", "max(a, b)"),
    ("left", "left(dir)"),
    ("right", "right(dir)"),
    ("size", "size(items)"),
    ("at", "at(1, 0)"),
    ("first", "first(TILES)"),
    ("all", "all(TILES)"),
    ("scan", "scan(cell, dir, TILES)"),
    ("box", "count(c in box(cell, rows, cols): ...)"),
    ("route", "route(\" \")"),
    ("picture", "picture(\"*\")"),
    ("distances", "distances(5)"),
    ("decimal", "decimal(cost, 3)"),
    ("pad", "pad(cost, 5)"),
];
const FOLDS: [(&str, Fold); 6] = [
    ("count", Fold::Count),
    ("any", Fold::Any),
    ("every", Fold::Every),
    ("sum", Fold::Sum),
    ("min", Fold::Min),
    ("max", Fold::Max),
];

impl<'t> Checker<'t> {
    pub(super) fn call(
        &mut self,
        function: &Name,
        written: &'t [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        use Type::{Cell, Integer, Offset, Text};
        let name = function.node.as_str();
        if let Some(binding) = self.declared.functions.get(name) {
            if binding.parameters.len() != written.len() {
                let parameters: Vec<&str> = binding
                    .parameters
                    .iter()
                    .map(|name| name.node.as_str())
                    .collect();
                let wanted = counted(binding.parameters.len(), "argument");
                return self.fail(
                    Fault::at(span, format!("`{name}` takes {wanted}"))
                        .label(format!("given {}", written.len()))
                        .help(format!(
                            "it is declared as `{name}({})`",
                            parameters.join(", ")
                        )),
                );
            }
            let arguments = self.infer_all(written)?;
            return self.expand(binding, arguments, span);
        }
        let (op, args, kind) = match (name, written) {
            ("abs", [_]) => (Op::Abs, self.expect_all(written, &[Integer])?, Integer),
            ("min", [_, _, ..]) => (Op::Min, self.expect_all(written, &[Integer])?, Integer),
            ("max", [_, _, ..]) => (Op::Max, self.expect_all(written, &[Integer])?, Integer),
            ("left", [_]) => (Op::Left, self.expect_all(written, &[Offset])?, Offset),
            ("right", [_]) => (Op::Right, self.expect_all(written, &[Offset])?, Offset),
            ("size", [items]) => {
                let owner = self.infer(items)?;
                (
                    Op::Size(self.items(&owner, items.span)?.0),
                    vec![owner],
                    Integer,
                )
            }
            ("at", [_, _] | [_, _, _]) => {
                self.permit(Uses::TURN, "`at`", function.span)?;
                let offset = self.pair(written, span)?;
                return Ok(self.near(offset));
            }
            ("first", [tiles]) => (Op::First(self.tiles_argument(tiles)?), Vec::new(), Cell),
            ("all", [tiles]) => (
                Op::All(self.tiles_argument(tiles)?),
                Vec::new(),
                Type::Set(Element::Cell),
            ),
            ("scan", [_, _, tiles]) => (
                Op::Scan(self.tiles_argument(tiles)?),
                self.expect_all(&written[..2], &[Cell, Offset])?,
                Cell,
            ),
            ("route", [_]) => (Op::Route, self.expect_all(written, &[Text])?, Text),
            ("picture", [_]) => (Op::Picture, self.expect_all(written, &[Text])?, Text),
            ("distances", [_]) => (Op::Distances, self.expect_all(written, &[Integer])?, Text),
            ("decimal", [_, _]) => (Op::Decimal, self.expect_all(written, &[Integer])?, Text),
            ("pad", [value, width]) => (
                Op::Pad,
                vec![self.shown(value)?, self.expect(width, &Integer)?],
                Text,
            ),
            _ => return Err(self.wrong_call(function, span)),
        };
        self.permit(op.uses(), &format!("`{name}`"), function.span)?;
        self.build(op, args, kind, span)
    }

    /// The cell at an offset from `here`, turned along with the move.
    pub(super) fn near(&self, offset: Expr) -> Expr {
        let span = offset.span;
        self.wrapped(Expr::new(
            Op::Shift,
            vec![
                Expr::leaf(Op::Here, Type::Cell, span),
                offset.inside(Op::Turned, Type::Offset),
            ],
            Type::Cell,
            span,
        ))
    }

    /// Any value, as text.
    pub(super) fn shown(&mut self, written: &'t ast::Expr) -> Checked<Expr> {
        let expr = self.infer(written)?;
        let kind = expr.kind.clone();
        Ok(if kind == Type::Text {
            expr
        } else {
            expr.inside(Op::Show(kind), Type::Text)
        })
    }

    fn wrong_call(&mut self, function: &Name, span: Span) -> Reported {
        let name = function.node.as_str();
        let usage = match FUNCTIONS.iter().find(|(known, _)| *known == name) {
            Some((_, usage)) => (*usage).into(),
            None if FOLDS.iter().any(|(known, _)| *known == name) => {
                format!("{name}(x in items: ...)")
            }
            None if self.is_past_reporting(name, function.span) => return Reported,
            None => {
                let mut known: Vec<&str> = self.declared.functions.keys().copied().collect();
                known.extend(FUNCTIONS.map(|(known, _)| known));
                known.extend(FOLDS.map(|(known, _)| known));
                return self.unknown(
                    "function",
                    name,
                    function.span,
                    &known,
                    "declare one with `let name(a, b) = ...`",
                );
            }
        };
        self.report(
            Fault::at(span, format!("`{name}` is not called like this"))
                .label("wrong arguments")
                .help(format!("write `{usage}`")),
        )
    }

    fn tiles_argument(&mut self, written: &ast::Expr) -> Checked<Tiles> {
        match &written.form {
            Form::Union(names) => Ok(self.union(names)),
            Form::Name(name) => Ok(self.union(&[Name {
                node: name.clone(),
                span: written.span,
            }])),
            _ => self.fail(
                Fault::at(written.span, "expected the names of tiles")
                    .label("not a tile")
                    .help("name tiles without quotes, as in `rock | river`"),
            ),
        }
    }

    /// What an aggregate or a `for` runs over, and the type of its items.
    pub(super) fn domain(&mut self, written: &'t [ast::Expr]) -> Checked<(Over, Vec<Expr>, Type)> {
        Ok(match written {
            [
                ast::Expr {
                    form: Form::Call(name),
                    args,
                    ..
                },
            ] if name.node == "box" && args.len() == 3 => (
                Over::Box,
                self.expect_all(args, &[Type::Cell, Type::Integer, Type::Integer])?,
                Type::Cell,
            ),
            [items] => {
                let owner = self.infer(items)?;
                let (collection, item) = self.items(&owner, items.span)?;
                (Over::Items(collection), vec![owner], item)
            }
            _ => (
                Over::Range,
                self.expect_all(written, &[Type::Integer])?,
                Type::Integer,
            ),
        })
    }

    pub(super) fn aggregate(
        &mut self,
        function: &Name,
        variable: &'t Name,
        written: &'t [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let Some(&(_, fold)) = FOLDS.iter().find(|(name, _)| *name == function.node) else {
            let help = "the aggregates are `count`, `any`, `every`, `sum`, `min` and `max`";
            return Err(self.unknown(
                "aggregate",
                &function.node,
                function.span,
                &FOLDS.map(|(name, _)| name),
                help,
            ));
        };
        self.refuse_built_in(variable);
        let (domain, body) = written.split_at(written.len() - 1);
        let (over, mut args, item) = self.domain(domain)?;
        let (body_type, kind) = match fold {
            Fold::Count => (Type::Bool, Type::Integer),
            Fold::Any | Fold::Every => (Type::Bool, Type::Bool),
            Fold::Sum | Fold::Min | Fold::Max => (Type::Integer, Type::Integer),
        };
        let slot = self.local_slots;
        self.local_slots += 1;
        self.locals.push((
            &variable.node,
            Expr::leaf(Op::Local(slot), item, variable.span),
        ));
        let body = self.expect(&body[0], &body_type);
        self.locals.pop();
        args.push(body?);
        self.build(Op::Aggregate(fold, over, slot), args, kind, span)
    }
}
