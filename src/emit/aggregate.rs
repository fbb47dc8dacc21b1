//! Loops, and the bodies of the functions that aggregates become.

use super::expr::bare;
use super::printer::{Context, Printer};
use super::source::{controlled, maybe_unused, mentions};
use super::value::{Precedence, Range, Value, joined, type_name};
use crate::lang::model::expr::{Expr, Fold, Op, Over};
use crate::lang::model::{Aggregate, Items, Type};

/// A `for` over some items.
pub struct Loop<'a> {
    pub items: String,
    pub item: Value,
    /// That of its body.
    pub context: Context<'a>,
}

impl Loop<'_> {
    pub fn around(&self, body: &str) -> String {
        let unused = maybe_unused(mentions(body, &self.item.text));
        controlled(
            &format!(
                "for ({unused}{} {} : {})",
                self.item.borrowed_type(),
                self.item.text,
                self.items
            ),
            body,
        )
    }
}

impl<'a> Printer<'a> {
    /// The loop of a `for` or a `choose`.
    pub fn each_item(&mut self, items: &'a Items, context: &Context<'a>) -> Loop<'a> {
        let name = if items.name == "here" {
            "here".into()
        } else {
            self.local_name(&items.name, context)
        };
        self.looping(items.over, &items.args, (items.local, name), context)
    }

    fn looping(
        &mut self,
        over: Over,
        args: &'a [Expr],
        (slot, name): (usize, String),
        context: &Context<'a>,
    ) -> Loop<'a> {
        let (items, item) = match over {
            Over::Range => {
                let [first, last] = [0, 1].map(|end| self.finite(&args[end], context));
                (
                    format!("Range{{{}, {}}}", first.text, last.text),
                    Value::new(name, &Type::Integer).within(Range::new(
                        first.range.low,
                        last.range.high.max(first.range.low),
                    )),
                )
            }
            Over::Box => {
                let [rows, cols] = [1, 2].map(|side| self.finite(&args[side], context).text);
                (
                    format!("Box{{{}, {rows}, {cols}}}", self.code(&args[0], context)),
                    Value::new(name, &Type::Cell),
                )
            }
            Over::Items(_) => {
                let list = self.sequence(&args[0], context);
                // These refer to what may be gone, or may change, before the loop ends.
                let is_fleeting = matches!(
                    bare(&args[0]).op,
                    Op::Search(..) | Op::Index(_) | Op::If | Op::Local(_) | Op::AtEnd
                );
                let is_nested_loop = matches!(bare(&args[0]).op, Op::Local(_))
                    && self.model.block_steps().next().is_none();
                let items = if is_fleeting && !is_nested_loop {
                    format!("{}({})", type_name(&list.ty), list.text)
                } else {
                    list.text
                };
                (
                    items,
                    Value::new(
                        name,
                        &list.ty.items().map_or(Type::Integer, |(_, item)| item),
                    )
                    .within(list.range),
                )
            }
        };
        Loop {
            items,
            context: context.with_local(slot, item.clone()),
            item,
        }
    }

    /// What the rules call the variable of this slot, if one of these uses it.
    pub fn variable_name(&self, slot: usize, users: impl IntoIterator<Item = &'a Expr>) -> &'a str {
        let uses = users
            .into_iter()
            .flat_map(Expr::nodes)
            .filter(|node| node.op == Op::Local(slot));
        let is_name = |text: &&str| {
            !text.is_empty()
                && text
                    .chars()
                    .all(|symbol| symbol.is_alphanumeric() || symbol == '_')
        };
        uses.map(|node| self.file.rules.text(node.span))
            .find(is_name)
            .unwrap_or("x")
    }

    /// The statements that work it out and return it, and what is known of the result.
    pub fn aggregate(&mut self, expr: &'a Expr, context: &Context<'a>) -> (String, Value) {
        let Aggregate {
            fold,
            over,
            slot,
            filter,
            body,
        } = expr.as_aggregate().expect("it is an aggregate");
        let name = self.local_name(self.variable_name(slot, expr.args.last()), context);
        let mut each = self.looping(over, &expr.args, (slot, name), context);
        if expr.args[0].op == Op::Pieces && !matches!(fold, Fold::List | Fold::First | Fold::Join) {
            each.items = "Covered{}".into();
        }
        let inner = each.context.clone();
        let mut tests = Vec::from_iter(filter.map(|filter| self.truth(filter, true, &inner)));
        let value = match fold {
            Fold::Count | Fold::Any | Fold::Every | Fold::First | Fold::Bisect => {
                tests.push(self.truth(body, fold != Fold::Every, &inner));
                each.item.clone()
            }
            _ => self.value(body, &inner).unmasked(),
        };
        let (text, mut range) = (&value.text, value.range);
        let of_nothing = "die(\"an aggregate finds no item\");";
        let (before, step, after) = match fold {
            Fold::Bisect => return self.bisect(expr, &each, &tests[0], context),
            Fold::Any => (
                String::new(),
                "return true;".into(),
                "return false;".to_owned(),
            ),
            Fold::Every => (String::new(), "return false;".into(), "return true;".into()),
            Fold::First => (String::new(), format!("return {text};"), of_nothing.into()),
            Fold::Count => {
                range = Range::COUNT;
                (
                    "ll result = 0;\n".into(),
                    "result++;".into(),
                    "return result;".into(),
                )
            }
            Fold::Sum | Fold::Product => {
                range = Range::new(
                    if range.low >= 0 { 0 } else { Range::ANY.low },
                    Range::ANY.high,
                )
                .or_never(range.may_be_never);
                let (first, mark, helper) = if fold == Fold::Sum {
                    (0, "+", "add")
                } else {
                    (1, "*", "multiply")
                };
                let step = if range.may_be_never {
                    format!("result = {helper}(result, {text});")
                } else {
                    format!("result {mark}= {text};")
                };
                (
                    format!("ll result = {first};\n"),
                    step,
                    "return result;".into(),
                )
            }
            Fold::Min => (
                "ll result = NEVER;\nbool found = false;\n".into(),
                format!("result = min<ll>(result, {text}), found = true;"),
                format!("if (!found) {of_nothing}\nreturn result;"),
            ),
            Fold::Max => (
                "ll result = NOTHING;\n".into(),
                format!("result = max<ll>(result, {text});"),
                format!("if (result == NOTHING) {of_nothing}\nreturn result;"),
            ),
            Fold::List | Fold::Set => {
                let ty = if fold == Fold::List {
                    Type::List(Box::new(value.ty.clone()))
                } else {
                    expr.ty.clone()
                };
                let after = if fold == Fold::List {
                    "return result;"
                } else {
                    "return set_of(result);"
                };
                (
                    format!("{} result;\n", type_name(&ty)),
                    format!("result.push_back({text});"),
                    after.into(),
                )
            }
            Fold::Join => {
                let separator = self.code(&expr.args[expr.args.len() - 2], context);
                let step =
                    format!("if (found) result += {separator};\nfound = true;\nresult += {text};");
                (
                    "string result;\nbool found = false;\n".into(),
                    step,
                    "return result;".into(),
                )
            }
        };
        let step = if tests.is_empty() {
            step
        } else {
            controlled(&format!("if ({})", joined(tests, true).text), &step)
        };
        let ty = if fold == Fold::List {
            Type::List(Box::new(value.ty.clone()))
        } else {
            expr.ty.clone()
        };
        (
            format!("{before}{}{after}", each.around(&step)),
            Value::new("", &ty).within(range),
        )
    }

    fn bisect(
        &mut self,
        expr: &'a Expr,
        each: &Loop<'a>,
        test: &Value,
        context: &Context<'a>,
    ) -> (String, Value) {
        let [first, last] = [0, 1].map(|end| {
            self.finite(&expr.args[end], context)
                .operand(Precedence::Or)
        });
        let [low, high] = ["low", "high"].map(|name| self.local_name(name, &each.context));
        let (item, test) = (&each.item.text, &test.text);
        let body = format!(
            "ll result = NEVER;\nfor (ll {low} = {first}, {high} = {last}; {low} <= {high};) {{\n\
             ll {item} = {low} + ll((ull({high}) - {low}) / 2);\n\
             if ({test}) result = {item}, {high} = {item} - 1;\nelse {low} = {item} + 1;\n}}\nreturn result;"
        );
        (
            body,
            Value::new("", &expr.ty).within(each.item.range.or_never(true)),
        )
    }
}
