//! How each state is stored, changed, and made a digit of a position's key.

use super::arithmetic::arithmetic;
use super::expr::bare;
use super::library::Section;
use super::names::identifier;
use super::printer::{Context, Phase, Printer};
use super::source::{assigned, braced, mentions};
use super::value::{Precedence, Range, Value, joined, type_name};
use crate::base::cell::Offset;
use crate::base::limits;
use crate::lang::analysis::Budget;
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Assignment, Domain, Tiles, Type};

/// The helpers' `POOLED`.
const POOLED: f64 = (1 << 27) as f64;

/// A member of `State`.
#[derive(Clone)]
pub struct Field {
    pub name: String,
    form: Form,
    /// Of a number, or of each item.
    bounds: Option<[Value; 2]>,
}

#[derive(Clone, PartialEq)]
enum Form {
    Plain,
    Mask,
    /// The number of a list in this pool.
    Pooled(&'static str),
    /// One of the four compass steps, or `stay`.
    Compass,
    /// One of those that this call lists.
    Direction(String),
}

struct Digit {
    text: String,
    radix: String,
    /// What the radix is at most.
    most: f64,
}

fn one() -> Value {
    Value::new("1", &Type::Integer)
        .within(Range::exactly(1))
        .narrow(true)
}

/// `high - low`, without a `- 0`.
fn above(high: Value, low: &Value) -> Value {
    if low.range == Range::exactly(0) {
        high
    } else {
        arithmetic(&Op::Subtract, high, low.clone())
    }
}

impl<'a> Printer<'a> {
    pub fn has_state(&self) -> bool {
        !self.model.states.is_empty() || self.model.query.pieces.is_some()
    }

    pub fn lay_out_state(&mut self) {
        let mut members = String::new();
        for state in &self.model.states {
            let bounds = match state.domain.exprs()[..] {
                [low, high] => {
                    Some([low, high].map(|bound| self.finite(bound, &Context::new(Phase::Search))))
                }
                _ => None,
            };
            let fits_mask = bounds.as_ref().is_some_and(|[low, high]| {
                Range::new(low.range.low, high.range.high).is_within(Range::BITS)
            });
            let (form, ty) = match state.domain {
                Domain::SetOfRange(..) if fits_mask => (Form::Mask, "Mask".into()),
                Domain::SetOfRange(..) | Domain::ListOfRange(..) => {
                    (Form::Pooled("number_lists"), "ll".into())
                }
                Domain::SetOfCell | Domain::ListOfCell => (Form::Pooled("cell_lists"), "ll".into()),
                Domain::ChangedCells => (Form::Pooled("boards"), "ll".into()),
                Domain::Direction => (self.form_of_direction(), "Cell".into()),
                _ => (Form::Plain, type_name(&state.ty)),
            };
            let mut name = if form == Form::Pooled("boards") {
                "board_id".into()
            } else {
                identifier(&state.name)
            };
            while self.fields.iter().any(|field| field.name == name) {
                name.push('2');
            }
            members += &format!("{ty} {name};");
            if let Form::Pooled(pool) = form {
                self.filling.flag(pool, true);
                members += &format!("  // its number in `{pool}`");
            }
            members.push('\n');
            self.fields.push(Field { name, form, bounds });
        }
        if self.model.query.pieces.is_some() {
            members += "ll placement;  // its number in `placements`\n";
        }
        self.filling.text("FIELDS", members);
    }

    fn form_of_direction(&mut self) -> Form {
        let is_unit = |offset: &Offset| *offset == Offset::STAY || Offset::COMPASS.contains(offset);
        let has_only_units = |offsets| {
            self.fixed_offsets(offsets)
                .is_some_and(|all| all.keys().all(is_unit))
        };
        if !self.file.has_levels
            && self
                .model
                .moves
                .iter()
                .all(|rule| has_only_units(&rule.offsets))
        {
            return Form::Compass;
        }
        let mut body =
            "vector<Cell> result(UNITS.begin(), UNITS.end());\nresult.push_back(STAY);\n"
                .to_owned();
        for rule in &self.model.moves {
            body += &format!(
                "for (Cell dir : {}) result.push_back(dir);\n",
                self.dirs(&rule.name, &rule.offsets)
            );
        }
        let stamp = self.stamp_of_case(
            self.model
                .moves
                .iter()
                .flat_map(|rule| &rule.offsets)
                .map(|offsets| offsets.expr()),
        );
        Form::Direction(self.define_once(
            &Value::new("", &Type::List(Box::new(Type::Cell))),
            "directions",
            stamp,
            &(body + "return set_of(result);"),
        ))
    }

    pub fn state_value(&self, index: usize, state: &str) -> Value {
        let Field { name, form, bounds } = &self.fields[index];
        let text = match form {
            Form::Pooled(pool) => format!("{pool}[{state}.{name}]"),
            _ => format!("{state}.{name}"),
        };
        let range = bounds.as_ref().map_or(Range::ANY, |[low, high]| {
            Range::new(low.range.low, high.range.high)
        });
        Value::new(text, &self.model.states[index].ty)
            .within(range)
            .mask(*form == Form::Mask)
    }

    /// Sets a member of `target`, and does `fail` if the value is outside its range.
    pub fn assignment(
        &mut self,
        set: &'a Assignment,
        target: &str,
        fail: &str,
        context: &Context<'a>,
    ) -> String {
        self.store(set.state, &set.value, target, fail, context)
    }

    fn store(
        &mut self,
        index: usize,
        expr: &'a Expr,
        target: &str,
        fail: &str,
        context: &Context<'a>,
    ) -> String {
        let (state, Field { name, form, bounds }) =
            (&self.model.states[index], self.fields[index].clone());
        let (member, value) = (
            format!("{target}.{name}"),
            self.value_as(expr, &state.ty, context),
        );
        let test = |text: String| Value::test(text, Precedence::Comparison);
        let mut faults = Vec::new();
        match (&state.domain, &form, &bounds) {
            (Domain::Range(..), _, Some([low, high])) => {
                // A state that only moves one way cannot pass the other end.
                let step = expr.args.get(1).filter(|step| {
                    expr.args[0].op == Op::State(index) && matches!(step.op, Op::Number(0..))
                });
                let only = |op| step.is_some() && expr.op == op;
                faults.extend(
                    (value.range.low < low.range.high && !only(Op::Add))
                        .then(|| test(format!("{member} < {}", low.operand(Precedence::Sum)))),
                );
                let may_exceed = value.range.high > high.range.low || value.range.may_be_never;
                faults.extend(
                    (may_exceed && !only(Op::Subtract))
                        .then(|| test(format!("{member} > {}", high.operand(Precedence::Sum)))),
                );
            }
            (Domain::OneOf(names), ..) if !matches!(expr.op, Op::Number(number) if names.contains(&number)) =>
            {
                let names = Vec::from_iter(names.iter().map(|&name| self.name_constant(name)));
                faults.push(test(format!("!is_any({member}, {})", names.join(", "))));
            }
            (_, Form::Compass | Form::Direction(_), _) if expr.op == Op::Dir => {}
            (_, Form::Compass, _)
                if matches!(expr.op, Op::Left | Op::Right)
                    && expr.args[0].op == Op::State(index) => {}
            (_, Form::Compass, _) if matches!(expr.op, Op::Offset(offset) if offset == Offset::STAY || Offset::COMPASS.contains(&offset)) =>
                {}
            (_, Form::Compass, _) => faults.push(test(format!("compass({member}) > 4"))),
            (_, Form::Direction(all), _) => faults.push(test(format!("!has({all}, {member})"))),
            (Domain::Cell, ..) => faults.push(test(format!("!inside({member})"))),
            (_, Form::Mask, Some([low, high]))
                if value.is_mask
                    && value
                        .range
                        .is_within(Range::new(low.range.high, high.range.low)) => {}
            (_, Form::Mask, Some([low, high]))
                if value.is_mask
                    && low.range.low == low.range.high
                    && high.range.low == high.range.high =>
            {
                let allowed =
                    (low.range.low..=high.range.high).fold(0_u64, |mask, bit| mask | 1 << bit);
                faults.push(test(format!("{member} & ~Mask({allowed:#x})")));
            }
            (_, Form::Mask | Form::Pooled(_), _) => {
                let is_valid = bounds
                    .as_ref()
                    .map_or("all_inside(items)".into(), |[low, high]| {
                        format!("all_within(items, {}, {})", low.text, high.text)
                    });
                let stored = if let Form::Pooled(pool) = form {
                    format!("{pool}.number(items)")
                } else {
                    "mask_of(items)".into()
                };
                return format!(
                    "if (auto items = {}; {is_valid}) {member} = {stored};\nelse {fail};\n",
                    value.unmasked().text
                );
            }
            _ => {}
        }
        let check =
            (!faults.is_empty()).then(|| format!("if ({}) {fail};\n", joined(faults, false).text));
        assigned(&member, &value.text) + &check.unwrap_or_default()
    }

    /// Gives the states of `s` their first values, and runs `body` for each combination.
    pub fn with_first_values(&mut self, mut body: String, context: &Context<'a>) -> String {
        let mut fixed = "State s{};\n".to_owned();
        for (index, state) in self.model.declared_states().iter().enumerate() {
            let Field { name, bounds, .. } = self.fields[index].clone();
            let items = match (&state.first, &state.domain, bounds) {
                (Some(first), ..) if matches!(bare(first).op, Op::EmptySet) => continue,
                (Some(first), ..) => {
                    fixed += &self.store(
                        index,
                        first,
                        "s",
                        "die(\"a state begins outside its range\")",
                        context,
                    );
                    continue;
                }
                (_, _, Some([low, high])) => format!("Range{{{}, {}}}", low.text, high.text),
                (_, Domain::OneOf(names), _) => format!(
                    "{{{}}}",
                    Vec::from_iter(names.iter().map(|&name| self.name_constant(name))).join(", ")
                ),
                (_, Domain::Bool, _) => "{false, true}".into(),
                (_, Domain::Cell, _) => {
                    self.cells_of(&Tiles::matching(&self.model.tiles, |_| true), "board")
                }
                _ => "{NORTH, EAST, SOUTH, WEST}".into(),
            };
            body = format!("for (auto p : {items}) {{\ns.{name} = p;\n{body}}}\n");
        }
        fixed + &body
    }

    fn digit(&self, index: usize) -> Digit {
        let Field { name, form, bounds } = &self.fields[index];
        let member = format!("s.{name}");
        let fixed = |text: String, radix: u64| Digit {
            text,
            radix: radix.to_string(),
            most: radix as f64,
        };
        match (form, &self.model.states[index].domain, bounds) {
            (Form::Pooled(_), ..) => Digit {
                text: member,
                radix: "POOLED".into(),
                most: POOLED,
            },
            (Form::Mask, _, Some([_, high])) => {
                fixed(format!("ll({member})"), 2 << high.range.high.max(0))
            }
            (Form::Compass, ..) => fixed(format!("compass({member})"), 5),
            (Form::Direction(all), ..) => Digit {
                text: format!("index_of({all}, {member})"),
                radix: format!("len({all})"),
                most: limits::ALL_OFFSETS as f64 + 7.0,
            },
            (_, Domain::Cell, _) => Digit {
                text: format!("id({member})"),
                radix: "area()".into(),
                most: limits::CELLS as f64,
            },
            (_, Domain::Bool, _) => fixed(member, 2),
            (_, _, Some([low, high])) => {
                let radix = arithmetic(&Op::Add, above(high.clone(), low), one());
                let text = above(self.state_value(index, "s"), low).operand(Precedence::Sum);
                match radix.range {
                    Range {
                        low: least @ 1..,
                        high: most,
                        ..
                    } if least == most => fixed(text, most as u64),
                    range => Digit {
                        text,
                        radix: radix.operand(Precedence::Atom),
                        most: range.high.max(1) as f64,
                    },
                }
            }
            _ => fixed(member, self.model.names.len() as u64),
        }
    }

    /// Defines `key`, which numbers the positions and leaves the budgets out. Gives the statement that prepares it.
    pub fn define_key(&mut self, budgets: &[Budget]) -> String {
        let has_here = self.filling.has("here");
        let mut digits = Vec::from_iter(has_here.then(|| Digit {
            text: "id(here)".into(),
            radix: "area()".into(),
            most: limits::CELLS as f64,
        }));
        digits.extend(
            (0..self.fields.len())
                .filter(|&index| budgets.iter().all(|budget| budget.state != index))
                .map(|index| self.digit(index)),
        );
        digits.extend(self.model.query.pieces.map(|_| Digit {
            text: "s.placement".into(),
            radix: "POOLED".into(),
            most: POOLED,
        }));
        // A pool numbers from 0 upward, so the keys are dense if its digit is the highest.
        digits.sort_by_key(|digit| digit.radix == "POOLED");
        let listed = |part: fn(&Digit) -> &str| Vec::from_iter(digits.iter().map(part));
        let mut preparation = String::new();
        let (key, count) = if digits.iter().map(|digit| digit.most).product::<f64>() < 9e18 {
            let nested = |rest: Option<String>, digit: &Digit| {
                Some(rest.map_or(digit.text.clone(), |rest| {
                    let rest = if rest.contains(' ') {
                        format!("({rest})")
                    } else {
                        rest
                    };
                    format!("{} + ll({}) * {rest}", digit.text, digit.radix)
                }))
            };
            let key = digits
                .iter()
                .rev()
                .fold(None, nested)
                .unwrap_or("0".into())
                .replace("ll(area())", "area()")
                .replace("ll(POOLED)", "POOLED");
            (
                key,
                Vec::from_iter(["1.0"].into_iter().chain(listed(|digit| &digit.radix))).join(" * "),
            )
        } else {
            self.sections.push(Section::new(
                "digits",
                format!("Keys<{}> digits;", digits.len()),
            ));
            preparation = format!(
                "digits.reset({{{}}});\n",
                listed(|digit| &digit.radix).join(", ")
            );
            (
                format!("digits.of({{{}}})", listed(|digit| &digit.text).join(", ")),
                "digits.count".into(),
            )
        };
        let state = if mentions(&key, "s") {
            "const State& s"
        } else {
            "const State&"
        };
        let parameters = if has_here {
            format!("Cell here, {state}")
        } else {
            state.into()
        };
        self.sections.push(Section::new(
            "key",
            braced(
                &format!("inline ull key({parameters})"),
                &format!("return {key};"),
            ),
        ));
        self.filling.text(
            "KEY",
            if !self.has_state() {
                "id(here)"
            } else if has_here {
                "key(here, s)"
            } else {
                "key(s)"
            },
        );
        self.filling.text("KEYS", count);

        preparation
    }

    /// The call that numbers a state, whatever the cell.
    pub fn key_of_state(&self, state: &str) -> String {
        match (self.has_state(), self.filling.has("here")) {
            (false, _) => "0".into(),
            (true, true) => format!("key(STAY, {state})"),
            (true, false) => format!("key({state})"),
        }
    }

    /// Tells the template how much is left of each budget. That counts from 1, since a label of 0 means no arrival.
    pub fn fill_in_budgets(&mut self, budgets: &[Budget]) {
        let left = |budget: &Budget| {
            let [low, high] = self.fields[budget.state]
                .bounds
                .clone()
                .expect("a budget has a range");
            let value = self.state_value(budget.state, "s");
            arithmetic(
                &Op::Add,
                if budget.more_is_better {
                    above(value, &low)
                } else {
                    above(high, &value)
                },
                one(),
            )
            .text
        };
        let all = Vec::from_iter(budgets.iter().map(left)).join(", ");
        self.filling.text("LEFT", all);
        self.filling.text("BUDGET_COUNT", budgets.len().to_string());
    }
}
