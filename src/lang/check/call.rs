//! Functions.

use super::aggregate::{FOLDS, usage};
use super::{Checked, Checker, Reported, Type};
use crate::base::error::{Fault, Span, counted};
use crate::lang::model::Tiles;
use crate::lang::model::expr::{Element, Expr, Op, Over, Uses};
use crate::lang::syntax::ast::{self, ExprForm, Name};

/// Each built-in function, with a call that shows its arguments.
pub const FUNCTIONS: [(&str, &str); 22] = [
    ("abs", "abs(n)"),
    ("min", "min(a, b)"),
    ("max", "max(a, b)"),
    ("left", "left(dir)"),
    ("right", "right(dir)"),
    ("size", "size(items)"),
    ("sorted", "sorted([3, 1, 2])"),
    ("bits", "bits(n)"),
    ("at", "at(1, 0)"),
    ("first", "first(TILES)"),
    ("all", "all(TILES)"),
    ("scan", "scan(cell, dir, TILES)"),
    ("now", "now(TILES)"),
    ("group", "group(cell, cells)"),
    ("take", "take(items, n)"),
    ("routes", "routes(1000000007)"),
    ("box", "box(cell, rows, cols)"),
    ("route", "route(\" \")"),
    ("picture", "picture(\"*\")"),
    ("distances", "distances(5)"),
    ("decimal", "decimal(cost, 3)"),
    ("pad", "pad(cost, 5)"),
];
impl<'t> Checker<'t> {
    pub(super) fn call(
        &mut self,
        function: &Name,
        written: &'t [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let name = function.node.as_str();
        if let Some(binding) = self.declared.functions.get(name) {
            self.count_arguments(&binding.name, &binding.parameters, written.len(), span)?;
            let arguments = self.infer_all(written)?;
            return self.expand(binding, arguments, span);
        }
        if let Some(search) = self.declared.searches.get(&(name, true)) {
            return Err(self.bare_search(search, span));
        }
        self.built_in_call(function, written, span)
    }

    fn built_in_call(
        &mut self,
        function: &Name,
        written: &'t [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        use Type::{Cell, Integer, Offset, Text};
        let name = function.node.as_str();
        let (op, args, ty) = match (name, written) {
            ("bits", [_]) => (
                Op::Bits,
                self.expect_all(written, &[Integer])?,
                Type::Set(Element::Number),
            ),
            ("sorted", [list]) => return self.sorted(list, span),
            ("take", [list, count]) => return self.take(list, count, span),
            ("now", [tiles]) => {
                let tiles = self.tiles_argument(tiles)?;
                return self.now(tiles, span);
            }
            ("box", [_, _, _]) => {
                self.permit(Uses::BOARD, "`box`", function.span)?;
                let args = self.expect_all(written, &[Cell, Integer, Integer])?;
                return self.set_of_items(Over::Box, args, Cell, span);
            }
            ("group", [_, _]) => {
                let cells = Type::Set(Element::Cell);
                (
                    Op::Group,
                    self.expect_all(written, &[Cell, cells.clone()])?,
                    cells,
                )
            }
            ("routes", [modulus]) => (Op::RoutesModulo, vec![self.modulus(modulus)?], Integer),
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
        self.permit_op(&op, name, function.span)?;
        self.build(op, args, ty, span)
    }

    pub(super) fn count_arguments(
        &mut self,
        name: &Name,
        parameters: &[Name],
        given: usize,
        span: Span,
    ) -> Checked<()> {
        if parameters.len() == given {
            return Ok(());
        }
        let name = &name.node;
        let wanted = counted(parameters.len(), "argument");
        let parameters: Vec<&str> = parameters.iter().map(|name| name.node.as_str()).collect();
        self.fail(
            Fault::at(span, format!("`{name}` takes {wanted}"))
                .label(format!("given {given}"))
                .help(format!(
                    "it is declared as `{name}({})`",
                    parameters.join(", ")
                )),
        )
    }

    /// Routes are counted before the output is filled in, so the case alone must decide the modulus.
    fn modulus(&mut self, written: &'t ast::Expr) -> Checked<Expr> {
        let modulus = self.expect(written, &Type::Integer)?;
        if modulus.uses_variable(&|_| true) || !modulus.uses.is_subset(Uses::OF_CASE | Uses::LOCALS)
        {
            let fault = Fault::at(
                written.span,
                "the modulus of `routes` must follow from the input",
            );
            return self.fail(
                fault
                    .label("not known before the search")
                    .help("a named search takes any, as in `s.routes(m)`"),
            );
        }
        Ok(modulus)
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
        let ty = expr.ty.clone();
        Ok(if ty == Type::Text {
            expr
        } else {
            expr.inside(Op::Show(ty), Type::Text)
        })
    }

    fn wrong_call(&mut self, function: &Name, span: Span) -> Reported {
        let name = function.node.as_str();
        let usage = match FUNCTIONS.iter().find(|(known, _)| *known == name) {
            Some((_, usage)) => (*usage).into(),
            None if FOLDS.iter().any(|(known, _)| *known == name) => usage(name),
            None if self.is_past_reporting(name, function.span) => return Reported,
            None => {
                let mut known: Vec<&str> = self.declared.functions.keys().copied().collect();
                known.extend(
                    self.declared
                        .searches
                        .keys()
                        .filter(|(_, is_function)| *is_function)
                        .map(|(name, _)| *name),
                );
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
            ExprForm::Union(names) => Ok(self.union(names)),
            ExprForm::Name(name) => Ok(self.union(&[Name {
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
}
