//! Expressions of text.

use super::expr::bare;
use super::printer::{Context, Printer};
use super::source::string_literal;
use super::value::{Precedence, Range, Value};
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Op};

impl<'a> Printer<'a> {
    pub fn text(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let args = &expr.args;
        let text = match &expr.op {
            Op::Text(text) => {
                return Value::new(string_literal(text) + "s", &Type::Text)
                    .within(Range::new(0, 127));
            }
            Op::Show(ty) => {
                let value = self.value_as(&args[0], ty, context);
                self.shown(value.unmasked())
            }
            Op::Decimal => format!(
                "decimal_text({}, {})",
                self.code(&args[0], context),
                self.finite(&args[1], context).text
            ),
            Op::Pad => format!(
                "pad({}, {})",
                self.code(&args[0], context),
                self.finite(&args[1], context).text
            ),
            _ if args.is_empty() => "string()".into(),
            _ => {
                let parts = Vec::from_iter(
                    args.iter()
                        .map(|arg| self.value(arg, context).operand(Precedence::Sum)),
                );
                return Value::new(parts.join(" + "), &Type::Text).binding(Precedence::Sum);
            }
        };
        Value::new(text, &Type::Text)
    }

    /// A `string` for any value.
    pub fn shown(&mut self, value: Value) -> String {
        let text = &value.text;
        match &value.ty {
            Type::Integer if value.range.may_be_never => format!("number_text({text})"),
            Type::Integer => format!("to_string({text})"),
            Type::Character => format!("letter({text})"),
            Type::Bool => format!(
                "string({} ? \"true\" : \"false\")",
                value.operand(Precedence::Or)
            ),
            Type::Name => {
                let names =
                    Vec::from_iter(self.model.names.iter().map(|name| string_literal(name)))
                        .join(", ");
                format!(
                    "{}[{text}]",
                    self.declare("NAMES".into(), |name| format!(
                        "const string {name}[] = {{{names}}};"
                    ))
                )
            }
            Type::Cell if self.file.has_levels => format!("cell_text({text}, depth > 1)"),
            Type::Offset | Type::Pair if self.file.has_levels => {
                format!("cell_text({text}, false)")
            }
            Type::Cell | Type::Offset | Type::Pair => format!("cell_text({text})"),
            Type::Text => value.operand(Precedence::Atom),
            Type::List(_) | Type::EmptyList | Type::Set(_) | Type::EmptySet => {
                let item = Value::new(
                    "p",
                    &value.ty.items().map_or(Type::Integer, |(_, item)| item),
                )
                .within(value.range);
                let brackets = if value.ty.is_list() { "[]" } else { "{}" };
                format!(
                    "list_text(\"{brackets}\", {text}, []({} p) {{ return {}; }})",
                    item.borrowed_type(),
                    self.shown(item)
                )
            }
        }
    }

    /// The operands of `<<` that print a piece of a template.
    pub fn streamed(&mut self, piece: &'a Expr, context: &Context<'a>) -> Vec<String> {
        let piece = bare(piece);
        match &piece.op {
            Op::Text(text) if !text.contains('\0') => vec![string_literal(text)],
            Op::Concatenate => piece
                .args
                .iter()
                .flat_map(|part| self.streamed(part, context))
                .collect(),
            Op::Show(Type::Integer) => {
                let value = self.value(&piece.args[0], context);
                // A `char` would print as itself.
                let is_plain = !value.range.may_be_never && !value.is_narrow;
                vec![if is_plain {
                    value.operand(Precedence::Product)
                } else {
                    self.shown(Value {
                        ty: Type::Integer,
                        ..value
                    })
                }]
            }
            _ => vec![self.value(piece, context).operand(Precedence::Product)],
        }
    }
}
