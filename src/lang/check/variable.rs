//! Variables and layers: the names that an `input` declares besides those that it reads.

use super::declarations::declared_again;
use super::{Checked, Checker, Reported, Scope, Type};
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Axis, Collection, Expr, Op, Uses};
use crate::lang::model::{Format, InputStep, Layer, Slot, Variable};
use crate::lang::syntax::ast::{self, Name};

#[derive(Clone)]
pub enum KeptName {
    Variable(Variable, Type),
    Layer(TypedLayer),
    /// Its declaration has a fault, so its uses need no message.
    Faulty,
}

#[derive(Clone)]
pub struct TypedLayer {
    layer: Layer,
    item: Type,
    has_levels: bool,
}

impl<'t> Checker<'t> {
    pub(super) fn new_slot(&mut self, name: &str, ty: Type) -> usize {
        self.reads.push(Slot {
            name: name.into(),
            ty,
        });
        self.reads.len() - 1
    }

    pub(super) fn new_variable(&mut self, name: &Name, ty: &Type) -> Variable {
        if ty.is_point() {
            Variable::Point([(); 3].map(|()| self.new_slot(&name.node, Type::Integer)))
        } else {
            Variable::Number(self.new_slot(&name.node, ty.clone()))
        }
    }

    /// Refuses a name that a variable, a layer or a `for` already has. With `or_read`, also one that was read.
    pub(super) fn refuse_in_use(&mut self, name: &Name, or_read: bool) {
        self.refuse_taken(name);
        let text = name.node.as_str();
        let is_in_use = self.kept.contains_key(text)
            || self.locals.iter().any(|(local, _)| *local == text)
            || or_read && self.visible_reads.contains_key(text);
        if is_in_use {
            let help = "give one of them another name; `set` changes a variable";
            self.report(declared_again("value", name).help(help));
        }
    }

    pub(super) fn keep(&mut self, name: &'t Name, written: &'t ast::Expr) -> Checked<InputStep> {
        self.scope = Scope::input();
        let value = self.infer(written);
        self.refuse_in_use(name, true);
        self.kept.insert(&name.node, KeptName::Faulty);
        let value = value?;
        let ty = &value.ty;
        if !ty.fits_variable() {
            return self.fail(
                Fault::at(written.span, format!("a variable cannot hold {ty}"))
                    .label(ty.to_string())
                    .help("it holds a number, a character, a truth value, a cell or an offset; `let` names anything else"),
            );
        }
        let variable = self.new_variable(name, ty);
        let kept = KeptName::Variable(variable, value.ty.clone());
        self.kept.insert(&name.node, kept);
        Ok(InputStep::Set(variable, value))
    }

    pub(super) fn set_variable(
        &mut self,
        name: &Name,
        written: &'t ast::Expr,
    ) -> Checked<InputStep> {
        let (variable, ty) = match self.kept.get(name.node.as_str()).cloned() {
            Some(KeptName::Variable(variable, ty)) => (variable, ty),
            Some(KeptName::Faulty) => return Err(Reported),
            Some(KeptName::Layer(_)) | None => {
                let is_variable = |kept: &KeptName| matches!(kept, KeptName::Variable(..));
                let variables = self.kept.iter().filter(|(_, kept)| is_variable(kept));
                let known: Vec<&str> = variables.map(|(name, _)| *name).collect();
                let help =
                    "in the input, `set` changes what `keep` declared, up to the end of its block";
                return Err(self.unknown("variable", &name.node, name.span, &known, help));
            }
        };
        self.scope = Scope::input();
        Ok(InputStep::Set(variable, self.new_value(&ty, written)?))
    }

    /// The value of a `set`, for a variable of this type.
    pub(super) fn new_value(&mut self, ty: &Type, written: &'t ast::Expr) -> Checked<Expr> {
        let value = self.infer(written)?;
        // A variable that began as a bare pair takes a cell and an offset alike.
        if *ty == Type::Pair && value.ty.is_point() {
            return Ok(value);
        }
        self.fit(value, ty, written.span)
    }

    pub(super) fn layer(&mut self, name: &'t Name, sizes: Vec<Expr>, format: Format) -> InputStep {
        self.refuse_in_use(name, true);
        let item = match format.is_numeric() {
            true => Type::Integer,
            false => Type::Character,
        };
        let layer = Layer {
            cells: self.new_slot(&name.node, Type::List(Box::new(item.clone()))),
            sizes: [(); 3].map(|()| self.new_slot(&name.node, Type::Integer)),
        };
        let has_levels = sizes.len() == 3;
        let typed = TypedLayer {
            layer,
            item,
            has_levels,
        };
        self.kept.insert(&name.node, KeptName::Layer(typed));
        InputStep::Layer {
            layer,
            sizes,
            format,
        }
    }

    /// The value of a variable.
    pub(super) fn kept_value(&mut self, kept: KeptName, name: &str, span: Span) -> Checked<Expr> {
        self.permit(Uses::READS, &format!("`{name}`"), span)?;
        match kept {
            KeptName::Variable(Variable::Number(slot), ty) => {
                Ok(Expr::leaf(Op::Read(slot), ty, span))
            }
            KeptName::Variable(Variable::Point(slots), ty) => {
                self.grow(slots.len(), span)?;
                let parts = slots.map(|slot| Expr::leaf(Op::Read(slot), Type::Integer, span));
                self.build(Op::Point, parts.into(), ty, span)
            }
            KeptName::Layer(_) => self.fail(
                Fault::at(span, format!("the layer `{name}` needs a cell"))
                    .label(format!("write `{name}[there]`"))
                    .help("a layer holds a number or a character for each cell"),
            ),
            KeptName::Faulty => Err(Reported),
        }
    }

    /// `NAME[cell]`, if that is the name of a layer.
    pub(super) fn layer_at(&mut self, args: &'t [ast::Expr], span: Span) -> Option<Checked<Expr>> {
        let name = self.declared_name(&args[0])?;
        let KeptName::Layer(layer) = self.kept.get(name)?.clone() else {
            return None;
        };
        Some(self.expect(&args[1], &Type::Cell).and_then(|cell| {
            let whole = look_up(layer, &cell, span);
            self.grow(whole.nodes().count(), span)?;
            self.build(whole.op, whole.args, whole.ty, span)
        }))
    }
}

/// The layer's item at the cell's rank if the cell is within the layer, and else 0.
fn look_up(typed: TypedLayer, cell: &Expr, span: Span) -> Expr {
    let (layer, item) = (typed.layer, typed.item);
    let number = |op, left, right| Expr::new(op, vec![left, right], Type::Integer, span);
    let test = |op, left, right| Expr::new(op, vec![left, right], Type::Bool, span);
    let read = |slot| Expr::leaf(Op::Read(slot), Type::Integer, span);
    let along = |axis| cell.clone().inside(Op::Coordinate(axis), Type::Integer);
    let zero = || Expr::number(0, span);
    let within = |axis, size| {
        let from_start = test(Op::AtMost, zero(), along(axis));
        test(Op::And, from_start, test(Op::Less, along(axis), read(size)))
    };
    let extend = |rank, axis, size| {
        let scaled = number(Op::Multiply, rank, read(size));
        number(Op::Add, scaled, along(axis))
    };

    let [depth, height, width] = layer.sizes;
    let (on_a_level, line) = if typed.has_levels {
        let line = extend(along(Axis::Level), Axis::Row, height);
        (within(Axis::Level, depth), line)
    } else {
        (
            test(Op::Equal, along(Axis::Level), zero()),
            along(Axis::Row),
        )
    };
    let in_plane = test(Op::And, within(Axis::Row, height), within(Axis::Col, width));
    let cells = Expr::leaf(
        Op::Read(layer.cells),
        Type::List(Box::new(item.clone())),
        span,
    );
    let index = vec![cells, extend(line, Axis::Col, width)];
    let args = vec![
        test(Op::And, on_a_level, in_plane),
        Expr::new(Op::Index(Collection::List), index, item.clone(), span),
        Expr::leaf(Op::Number(0), item.clone(), span),
    ];
    Expr::new(Op::If, args, item, span)
}
