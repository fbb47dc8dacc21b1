//! Expressions of sets and lists.

use super::expr::bare;
use super::names::identifier;
use super::printer::{Context, Printer};
use super::value::{Precedence, Range, Value, type_name};
use crate::base::cell::Offset;
use crate::lang::model::Type;
use crate::lang::model::expr::{Collection, Element, Expr, Op};

fn is_literal(expr: &Expr) -> bool {
    matches!(expr.op, Op::Number(_) | Op::Offset(_) | Op::Never)
}

fn item_type(ty: &Type) -> Type {
    ty.items().map_or(Type::Integer, |(_, item)| item)
}

impl<'a> Printer<'a> {
    /// A collection that is only looked through, so that a list which is written out can be an array.
    pub fn sequence(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let list = bare(expr);
        if let Some(text) = expr
            .nodes()
            .find(|node| matches!(&node.op, Op::Text(text) if !text.is_ascii()))
        {
            self.file.refuse(
                text.span,
                "the characters of a text beyond ASCII",
                "such a text can only be printed or compared",
            );
        }
        let item = item_type(&list.ty);
        if list.op != Op::List
            || list.args.is_empty()
            || item.items().is_some()
            || self.argument(expr, context).is_some()
        {
            return self.value(expr, context).unmasked();
        }
        let (items, range) = self.listed(list, context);
        let ty = format!("array<{}, {}>", type_name(&item), list.args.len());
        if !list.args.iter().all(is_literal) {
            return Value::new(format!("{ty}{items}"), &list.ty).within(range);
        }
        let is = |offsets: [Offset; 4]| {
            list.args
                .iter()
                .map(|arg| arg.op.clone())
                .eq(offsets.map(Op::Offset))
        };
        let name = match self.file.model.lets.get(&list.span) {
            _ if is(Offset::COMPASS) => "ORTHOGONAL".into(),
            _ if is(Offset::DIAGONALS) => "DIAGONAL".into(),
            Some(binding) => identifier(&binding.name),
            None => "ITEMS".into(),
        };
        Value::new(
            self.declare(name, |name| format!("constexpr {ty} {name}{items};")),
            &list.ty,
        )
        .within(range)
    }

    /// The items of a list that is written out, in braces.
    fn listed(&mut self, list: &'a Expr, context: &Context<'a>) -> (String, Range) {
        let items = Vec::from_iter(
            list.args
                .iter()
                .map(|arg| self.value_as(arg, &item_type(&list.ty), context).unmasked()),
        );
        let range = items
            .iter()
            .fold(Range::EMPTY, |range, item| range.or(item.range));
        (
            format!(
                "{{{}}}",
                Vec::from_iter(items.into_iter().map(|item| item.text)).join(", ")
            ),
            range,
        )
    }

    pub fn same_items(&mut self, args: &'a [Expr], are_same: bool, context: &Context<'a>) -> Value {
        let is_empty =
            |arg: &Expr| matches!(arg.op, Op::EmptySet | Op::List) && arg.args.is_empty();
        if let Some(empty) = args.iter().position(is_empty) {
            let other = self.value(&args[1 - empty], context);
            let is_empty = match other.is_mask {
                true => other.negated(),
                false => Value::test(
                    format!("{}.empty()", other.operand(Precedence::Atom)),
                    Precedence::Atom,
                ),
            };
            return if are_same {
                is_empty
            } else {
                is_empty.negated()
            };
        }
        let sides = self
            .alike([&args[0], &args[1]], &args[0].ty, context)
            .map(|side| side.operand(Precedence::Sum));
        Value::test(
            sides.join(if are_same { " == " } else { " != " }),
            Precedence::Comparison,
        )
    }

    pub fn collection(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let (args, ty) = (&expr.args[..], &expr.ty);
        let call = |name: &str, args: &[&Value]| {
            Value::new(
                format!(
                    "{name}({})",
                    Vec::from_iter(args.iter().map(|arg| arg.text.as_str())).join(", ")
                ),
                ty,
            )
        };
        match &expr.op {
            Op::EmptySet if *ty != Type::Set(Element::Cell) => {
                Value::new("Mask(0)", ty).within(Range::EMPTY).mask(true)
            }
            Op::EmptySet | Op::List => {
                let (items, range) = self.listed(expr, context);
                Value::new(type_name(ty) + &items, ty).within(range)
            }
            Op::Pieces => Value::new("covered()", ty),
            Op::Bits => call("Mask", &[&self.finite(&args[0], context)])
                .within(Range::new(0, 62))
                .mask(true),
            Op::Group => call(
                "group_of",
                &[
                    &self.value(&args[0], context),
                    &self.value(&args[1], context),
                ],
            ),
            Op::Size(collection) => {
                let owner = if *collection == Collection::List {
                    self.sequence(&args[0], context)
                } else {
                    self.value(&args[0], context)
                };
                call(if owner.is_mask { "count_bits" } else { "len" }, &[&owner])
                    .within(Range::COUNT)
            }
            Op::Contains(_) if args[0].op == Op::Pieces => {
                let cell = self.value(&args[1], context);
                call("is_covered", &[&cell])
            }
            Op::Contains(Collection::List) => {
                let list = match args[0].ty {
                    Type::List(ref item) if item.items().is_some() => self.value(&args[0], context),
                    _ => self.sequence(&args[0], context),
                };
                call(
                    "contains",
                    &[
                        &list,
                        &self
                            .value_as(&args[1], &item_type(&list.ty), context)
                            .unmasked(),
                    ],
                )
            }
            Op::Contains(Collection::Set(_)) => {
                let set = self.value(&args[0], context);
                call(
                    if set.is_mask { "has_bit" } else { "has" },
                    &[&set, &self.value(&args[1], context)],
                )
            }
            Op::Index(_) => {
                let list = self.sequence(&args[0], context);
                let item =
                    call("item", &[&list, &self.value(&args[1], context)]).within(list.range);
                Value {
                    ty: item_type(&list.ty),
                    ..item
                }
                .narrow(list.ty == Type::Text)
            }
            Op::Insert(_) => {
                let (set, item) = (
                    self.value_as(&args[0], ty, context),
                    self.value(&args[1], context),
                );
                let range = set.range.or(item.range);
                match set.is_mask && item.range.is_within(Range::BITS) {
                    true => call("with_bit", &[&set, &item]).within(range).mask(true),
                    false => call("with", &[&set.unmasked(), &item]).within(range),
                }
            }
            Op::Remove(_) => {
                let (set, item) = (
                    self.value_as(&args[0], ty, context),
                    self.value(&args[1], context),
                );
                call(
                    if set.is_mask {
                        "without_bit"
                    } else {
                        "without"
                    },
                    &[&set, &item],
                )
                .within(set.range)
                .mask(set.is_mask)
            }
            Op::Union | Op::Difference => {
                let [left, right] = self.alike([&args[0], &args[1]], ty, context);
                let (mark, name, range) = if expr.op == Op::Union {
                    (" | ", "united", left.range.or(right.range))
                } else {
                    (" & ~", "difference", left.range)
                };
                match left.is_mask {
                    true => left
                        .named(format!(
                            "({})",
                            [&left, &right]
                                .map(|side| side.operand(Precedence::Atom))
                                .join(mark)
                        ))
                        .within(range),
                    false => call(name, &[&left, &right]).within(range),
                }
            }
            Op::Append | Op::Replace => {
                let list = self.value_as(&args[0], ty, context);
                let (name, rest) = match expr.op {
                    Op::Append => ("appended", vec![self.value_as(&args[1], ty, context)]),
                    _ => (
                        "replaced",
                        vec![
                            self.value(&args[1], context),
                            self.value_as(&args[2], &item_type(ty), context).unmasked(),
                        ],
                    ),
                };
                call(name, &Vec::from_iter([&list].into_iter().chain(&rest)))
                    .within(list.range.or(rest[rest.len() - 1].range))
            }
            _ => {
                let list = if *ty == Type::Text {
                    self.sequence(&args[0], context)
                } else {
                    self.value_as(&args[0], ty, context)
                };
                match args.get(1) {
                    Some(count) => call("take", &[&list, &self.value(count, context)]),
                    None => call("sorted", &[&list]),
                }
                .within(list.range)
            }
        }
    }
}
