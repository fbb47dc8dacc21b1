//! A function for each move, with its clauses in the order that the language reference gives.

use super::printer::{Context, Parameter, Printer};
use super::value::{Precedence, Value, joined};
use super::ways::is_turned;
use crate::base::cell::Offset;
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Move, Repeat, To};

/// Whether a step leaves its cell, and so enters a tile.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaves {
    Always,
    Sometimes,
    Never,
}

/// A move as far as it has been printed.
#[derive(Clone)]
pub struct Attempt<'a> {
    pub rule: &'a Move,
    pub context: Context<'a>,
    pub leaves: Leaves,
    /// The statement that gives it up.
    pub fail: &'static str,
}

impl Attempt<'_> {
    pub fn fail_if(&self, test: &Value) -> String {
        format!("if ({}) {};\n", test.text, self.fail)
    }

    pub fn step_from(&self) -> &str {
        self.context
            .step_from
            .as_ref()
            .unwrap_or(&self.context.here)
    }

    /// The test that the last step has left its cell. `None` if it always does.
    pub fn has_left(&self) -> Option<Value> {
        let text = format!("{} != {}", self.context.there, self.step_from());
        (self.leaves != Leaves::Always).then(|| Value::test(text, Precedence::Comparison))
    }

    /// A test that holds if the last step has left its cell and `test` holds.
    pub fn on_entering(&self, test: Value) -> Value {
        joined(self.has_left().into_iter().chain([test]).collect(), true)
    }
}

impl<'a> Printer<'a> {
    /// The statements that make every move from the position `here, s`.
    pub fn expansion(&mut self) -> String {
        let [mut forced, mut others] = [String::new(), String::new()];
        for rule in &self.model.moves {
            let body = self.move_body(rule);
            let here = Parameter::new("Cell", "here", "here");
            let parameters = Vec::from_iter(
                self.model
                    .query
                    .has_piece
                    .then_some(here)
                    .into_iter()
                    .chain([Parameter::new("const State&", "s", "s")]),
            );
            *(if rule.forced {
                &mut forced
            } else {
                &mut others
            }) += &(self.define("void", &rule.name, &parameters, &body) + ";\n");
        }
        let [forced, others] = [forced, others].map(|calls| match self.model.query.pieces.is_some() && !calls.is_empty() {
            true => format!("for (mover = 0; mover < len(pieces); mover++) {{\nCell here = pieces[mover].at;\n{calls}}}\n"),
            false => calls,
        });
        if forced.is_empty() || others.is_empty() {
            forced + &others
        } else {
            format!("legal_moves = 0;\n{forced}if (legal_moves > 0) continue;\n{others}")
        }
    }

    fn move_body(&mut self, rule: &'a Move) -> String {
        // No `..`: a new clause must be printed here, in `step` or in `landing`.
        let Move {
            name: _,
            span: _,
            labels: _,
            offsets: _,
            forced: _,
            each: _,
            trailing: _,
            cost: _,
            cost_each: _,
            wait: _,
            sets: _,
            block: _,
            leading,
            to,
            repeat,
            choices,
        } = rule;
        let ways = self.fixed_ways(rule);
        let mut context = self.context_of_move(rule);
        let has_cells = self.model.query.has_piece || rule.chooses_origin();
        if !has_cells {
            context = Context {
                here: "STAY".into(),
                there: "STAY".into(),
                ..context
            };
        }
        let mut loops = Vec::new();
        for choice in choices {
            loops.push(self.each_item(&choice.items, &context));
            context = loops[loops.len() - 1].context.clone();
        }
        let is_straight = matches!(to, To::Offset)
            && !self.model.wraps()
            && ways
                .as_ref()
                .is_some_and(|ways| ways.iter().all(|way| way.dir != Offset::STAY));
        let leaves = match to {
            _ if !has_cells || rule.stays() => Leaves::Never,
            To::Any(_) => Leaves::Always,
            _ if is_straight => Leaves::Always,
            _ => Leaves::Sometimes,
        };
        let is_in_loop = !loops.is_empty() || ways.is_none_or(|ways| ways.len() != 1);
        let attempt = Attempt {
            rule,
            context,
            leaves,
            fail: if is_in_loop { "continue" } else { "return" },
        };

        let mut body = self.guards(leading, &attempt);
        body += &match (to, repeat) {
            (To::Any(tiles), _) => self.jump_to_any(tiles, &attempt),
            (_, Repeat::Counted(least, most)) => self.ride(least, most.as_ref(), &attempt),
            (_, Repeat::Slide(test)) => self.slide(test.as_ref(), &attempt),
            (_, Repeat::Once) if leaves == Leaves::Never => {
                self.single_step(&attempt.context.here, &attempt)
            }
            (_, Repeat::Once) => {
                format!("Cell there = {};\n", self.next_cell("here", &attempt))
                    + &self.single_step("there", &attempt)
            }
        };
        let body = loops.iter().rfold(body, |body, each| each.around(&body));
        let clearing = if self.counts_copies_once(rule) {
            "first_copies.clear();\n"
        } else {
            ""
        };
        clearing.to_owned() + &self.for_each_way(rule, &body)
    }

    pub fn counts_copies_once(&self, rule: &Move) -> bool {
        self.filling.has("graph") && is_turned(rule)
    }

    pub fn guards(&mut self, guards: &'a [Expr], attempt: &Attempt<'a>) -> String {
        guards
            .iter()
            .map(|guard| attempt.fail_if(&self.truth(guard, false, &attempt.context)))
            .collect()
    }

    /// Where a step from this cell lands.
    pub fn next_cell(&mut self, from: &str, attempt: &Attempt<'a>) -> String {
        let cell = match &attempt.rule.to {
            To::Cell(cell) => self.code(
                cell,
                &Context {
                    here: from.into(),
                    step_from: None,
                    ..attempt.context.clone()
                },
            ),
            To::Offset | To::Any(_) => format!("{from} + {}", attempt.context.dir),
        };
        if cell.starts_with("wrap(")
            && matches!(&attempt.rule.to, To::Cell(cell) if cell.op == Op::Wrap)
        {
            cell
        } else {
            self.wrapped(cell)
        }
    }

    pub fn single_step(&mut self, there: &str, attempt: &Attempt<'a>) -> String {
        let here = &attempt.context.here;
        let attempt = Attempt {
            context: attempt.context.moving(here, here, there),
            ..attempt.clone()
        };
        let paid = if attempt.rule.cost_each.is_some() {
            "ll paid = 0;\n"
        } else {
            ""
        };
        format!(
            "{paid}{}{}",
            self.step(&attempt),
            self.landing(&attempt, "1")
        )
    }

    /// Gives up unless the step of the context is legal, and adds its `cost each` to `paid`.
    pub fn step(&mut self, attempt: &Attempt<'a>) -> String {
        let (rule, model, context) = (attempt.rule, self.model, &attempt.context);
        let mut code = String::new();
        if attempt.leaves != Leaves::Never {
            let blocking = if rule.slides() {
                model.solid
            } else {
                self.indestructible()
            };
            let is_blocked = match model.query.pieces {
                Some(_) => Value::test(format!("!fits({})", context.there), Precedence::Not),
                None => self.is(&context.there, &blocking, true, "board"),
            };
            code += &attempt.fail_if(&attempt.on_entering(is_blocked));
        }
        code += &self.guards(&rule.each, attempt);
        if let Some(may_enter) = self
            .may_enter(context)
            .filter(|_| attempt.leaves != Leaves::Never)
        {
            code += &attempt.fail_if(&attempt.on_entering(may_enter.negated()));
        }
        if let Some(cost) = &rule.cost_each {
            self.filling.flag("large_costs", true);
            let cost = self.value(cost, context);
            code += &add_to("paid", &cost, attempt.fail);
        }
        code
    }
}

pub fn is_payable(cost: &Value) -> bool {
    cost.range.low >= 0 && !cost.range.may_be_never
}

/// Declares the variable `cost`, and does `fail` if it is `never`.
pub fn declare_cost(cost: &Value, fail: &str) -> String {
    let declaration = format!("ll cost = {};\n", cost.text);
    match is_payable(cost) {
        true => declaration,
        false => format!("{declaration}if (!payable(cost)) {fail};\n"),
    }
}

pub fn add_to(sum: &str, cost: &Value, fail: &str) -> String {
    match is_payable(cost) {
        true => format!("{sum} += {};\n", cost.text),
        false => format!(
            "if (ll result = {}; payable(result)) {sum} += result;\nelse {fail};\n",
            cost.text
        ),
    }
}
