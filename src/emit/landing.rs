//! The end of a move: its cost, its changes, its label, and the offer.

use super::arithmetic::arithmetic;
use super::moves::{Attempt, Leaves, add_to, declare_cost, is_payable};
use super::printer::{Context, Printer};
use super::source::mentions;
use super::value::{Precedence, Range, Value};
use crate::lang::analysis;
use crate::lang::model::Type;
use crate::lang::model::expr::Op;

/// A sum of so many costs, none greater than this, cannot overflow before the memory runs out.
const SMALL_COSTS: Range = Range {
    low: i128::MIN,
    high: 1 << 31,
    may_be_never: true,
};

impl<'a> Printer<'a> {
    /// Ends a move of so many steps: its other guards, its cost, its `set`s and its block.
    pub fn landing(&mut self, attempt: &Attempt<'a>, steps: &str) -> String {
        let (rule, context) = (attempt.rule, &attempt.context);
        let (from, there) = (attempt.step_from(), context.there.as_str());
        let step = context.moving(from, from, there);
        let enters = attempt.leaves != Leaves::Never;
        let mut code = self.guards(&rule.trailing, attempt);
        let (payment, cost) = self.payment(attempt, &step);
        code += &payment;

        let mut changes = String::from_iter(
            rule.sets
                .iter()
                .map(|set| self.assignment(set, "next", attempt.fail, context)),
        );
        if let Some((call, may_fail)) = self
            .enter(&Context {
                state: "next".into(),
                ..step.clone()
            })
            .filter(|_| enters)
        {
            changes += &match (may_fail, attempt.has_left()) {
                (true, _) => attempt.fail_if(&attempt.on_entering(call.negated())),
                (false, None) => format!("{};\n", call.text),
                (false, Some(has_left)) => format!("if ({}) {};\n", has_left.text, call.text),
            };
        }
        let label = self
            .filling
            .has("labels")
            .then(|| self.label(attempt, &step));
        // A label names what is destroyed on the cell entered, from which a block may carry the piece away.
        let label = label.map(|label| match rule.carries() && mentions(&label, "there") {
            true => {
                changes += &format!("string known = {label};\n");
                "known".into()
            }
            false => label,
        });
        changes += &self.turn(attempt);
        if self.model.query.pieces.is_some() {
            changes += &format!("next.placement = placement_with({there});\n");
        }
        let state = if mentions(&changes, "next") {
            "next"
        } else {
            "s"
        };
        // Storing a set or a board takes long, and is in vain past the limit.
        let stores = !rule.block.is_empty()
            || changes.contains(".number(")
            || self.model.query.pieces.is_some();
        if stores && self.filling.has("limit") && !rule.forced && !self.model.query.minimize_max {
            let test = if cost.is_empty() {
                "elapsed >= cost_limit".into()
            } else {
                format!("cost_limit - elapsed < ({cost})")
            };
            code += &attempt.fail_if(&Value::test(test, Precedence::Comparison));
        }
        code += if state == "next" {
            "State next = s;\n"
        } else {
            ""
        };
        code += &changes;
        if self.counts_copies_once(rule) {
            let key = self.key_of_state(state);
            let (dir, turn) = (&context.dir, &context.turn);
            code += &format!(
                "if (first_copies.try_emplace({{{dir}, {there}, {key}, {steps}}}, {turn}).first->second != {turn}) {};\n",
                attempt.fail
            );
        }
        code + &self.offer(there, state, &cost, label.as_deref().unwrap_or_default())
    }

    /// The statements that work out a move's cost, and what then stands for it.
    fn payment(&mut self, attempt: &Attempt<'a>, step: &Context<'a>) -> (String, String) {
        let (rule, context) = (attempt.rule, &attempt.context);
        if self.filling.has("bfs") {
            return Default::default();
        }
        let number = |text: &str, range| Value::new(text, &Type::Integer).within(range);
        let (mut code, mut parts) = (String::new(), Vec::new());
        if let Some(time) = &rule.wait {
            let time = self.value(time, context);
            code = format!("ll waited = {};\n", time.text);
            code += &if time.range.may_be_never {
                format!("if (waited == NEVER) {};\n", attempt.fail)
            } else {
                String::new()
            };
            parts.push(
                number(
                    "max(waited, elapsed) - elapsed",
                    Range::new(0, time.range.high),
                )
                .binding(Precedence::Sum),
            );
        }
        let own = match (&rule.cost, &rule.cost_each) {
            (Some(cost), _) => self.value(cost, context),
            (None, Some(_)) => number("0", Range::exactly(0)),
            _ if attempt.leaves == Leaves::Never => number("1", Range::exactly(1)),
            _ => match self.tile_cost(&Value::new(context.there.as_str(), &Type::Cell), context) {
                cost if cost.text == "1"
                    || attempt.leaves == Leaves::Always
                        && !(rule.repeats() && self.model.wraps()) =>
                {
                    cost
                }
                cost => cost
                    .named(format!(
                        "{} == {} ? 1 : {}",
                        context.there, context.here, cost.text
                    ))
                    .binding(Precedence::Choice)
                    .within(cost.range.or(Range::exactly(1))),
            },
        };
        parts.extend(
            rule.cost_each
                .as_ref()
                .map(|_| number("paid", Range::COUNT)),
        );
        if let Some(cost) = self
            .destruction_cost(step)
            .filter(|_| attempt.leaves != Leaves::Never && !rule.slides())
        {
            parts.push(match attempt.has_left() {
                None => cost,
                Some(has_left) => cost
                    .named(format!("{} ? {} : 0", has_left.text, cost.text))
                    .binding(Precedence::Choice),
            });
        }
        self.note_costs(parts.iter().chain([&own]));
        if parts.is_empty()
            && is_payable(&own)
            && (own.range.low == own.range.high
                || !analysis::changes_state(rule) && self.model.changed_cells.is_none())
        {
            return (code, own.text);
        }
        if is_payable(&own) && parts.iter().all(is_payable) && own.range.low == own.range.high {
            let sum = parts
                .into_iter()
                .fold(own, |sum, part| arithmetic(&Op::Add, sum, part));
            return (code + &format!("ll cost = {};\n", sum.text), "cost".into());
        }
        code += &declare_cost(&own, attempt.fail);
        (
            parts.iter().fold(code, |code, part| {
                code + &add_to("cost", part, attempt.fail)
            }),
            "cost".into(),
        )
    }

    pub fn note_costs<'v>(&mut self, costs: impl IntoIterator<Item = &'v Value>) {
        self.filling.flag(
            "large_costs",
            costs
                .into_iter()
                .any(|cost| !cost.range.is_within(SMALL_COSTS)),
        );
    }

    fn label(&mut self, attempt: &Attempt<'a>, step: &Context<'a>) -> String {
        let (rule, context) = (attempt.rule, &attempt.context);
        let mut parts = Vec::new();
        if let Some(actions) = self
            .destruction_label(step)
            .filter(|_| attempt.leaves != Leaves::Never)
        {
            parts.push(match attempt.has_left() {
                None => actions,
                Some(has_left) => format!("({} ? {actions} : \"\")", has_left.text),
            });
        }
        if self.model.query.pieces.is_some() {
            parts.push(self.shown(Value::new(
                "pieces[mover].symbol",
                if self.file.is_numeric {
                    &Type::Integer
                } else {
                    &Type::Character
                },
            )));
        } else if rule.chooses_origin() {
            parts.push(self.shown(Value::new("here", &Type::Cell)));
        }
        parts.push(
            self.way_label(
                rule,
                &Context {
                    there: context.here.clone(),
                    step_from: None,
                    ..context.clone()
                },
            )
            .text,
        );
        parts.join(" + ")
    }

    /// The call of `offer`, with those of its arguments that this search has.
    pub fn offer(&self, cell: &str, state: &str, cost: &str, label: &str) -> String {
        let cell = if self.model.query.has_piece {
            cell
        } else {
            "STAY"
        };
        let has = |flag| self.filling.has(flag);
        let arguments = [
            (cell, has("here")),
            (state, has("state")),
            (cost, !has("bfs")),
            (label, has("labels")),
        ];
        format!(
            "offer({});\n",
            Vec::from_iter(
                arguments
                    .into_iter()
                    .filter(|(_, is_taken)| *is_taken)
                    .map(|(text, _)| text)
            )
            .join(", ")
        )
    }
}
