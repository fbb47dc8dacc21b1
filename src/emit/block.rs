//! The steps of `then` and `after`.

use super::moves::{Attempt, Leaves};
use super::printer::{Context, Printer};
use super::source::{assigned, controlled, maybe_unused, mentions};
use super::value::{Range, Value};
use crate::lang::model::expr::Expr;
use crate::lang::model::{BlockStep, Items, TileId, Tiles, all_steps};

impl<'a> Printer<'a> {
    /// Runs what a move does to the board, and its block, on the state `next`.
    pub fn turn(&mut self, attempt: &Attempt<'a>) -> String {
        let (rule, model) = (attempt.rule, self.model);
        let (inner, mut parameters) = Context {
            state: "next".into(),
            ..attempt.context.clone()
        }
        .inside_function();
        let mut body = String::new();
        for tile in TileId::all(&model.tiles)
            .filter(|&tile| model.is_remembered(tile) && attempt.leaves != Leaves::Never)
        {
            let is_standing = self.is(
                "there",
                &Tiles {
                    bits: tile.bit(),
                    ..Tiles::default()
                },
                true,
                "board",
            );
            let is_entered = Attempt {
                context: inner.clone(),
                ..attempt.clone()
            }
            .on_entering(is_standing);
            body += &format!(
                "if ({}) change(there, plain({}));\n",
                is_entered.text,
                self.file.tiles[model.rubble(tile)]
            );
        }
        body += &self.steps(
            &rule.block,
            Context {
                step_from: None,
                ..inner
            },
        );
        if body.is_empty() {
            return body;
        }
        for parameter in &mut parameters {
            match parameter.name.as_str() {
                "s" => parameter.ty = "State&".into(),
                "there" if rule.carries() => parameter.ty = "Cell&".into(),
                _ => {}
            }
        }
        let mut call = self.define(
            "bool",
            &format!("after_{}", rule.name),
            &parameters,
            &(body + "return true;"),
        );
        if model.changed_cells.is_some() {
            call = format!("keeps_board({call}, next)");
        }
        match model.query.pieces {
            Some(_) => format!(
                "place_mover({});\nbool is_legal = {call};\nplace_mover(here);\nif (!is_legal) {};\n",
                attempt.context.there, attempt.fail
            ),
            None => format!("if (!{call}) {};\n", attempt.fail),
        }
    }

    fn steps(&mut self, steps: &'a [BlockStep], mut context: Context<'a>) -> String {
        let Some((step, rest)) = steps.split_first() else {
            return String::new();
        };
        let BlockStep::Keep(slot, first) = step else {
            // A run of other steps is a loop, so that a long block takes no deep recursion.
            let count = steps
                .iter()
                .take_while(|step| !matches!(step, BlockStep::Keep(..)))
                .count();
            return String::from_iter(
                steps[..count]
                    .iter()
                    .map(|step| self.block_step(step, &context)),
            ) + &self.steps(&steps[count..], context);
        };
        let value = self.value(first, &context).unmasked();
        let name = self.local_name(
            self.variable_name(*slot, all_steps(rest).flat_map(BlockStep::exprs)),
            &context,
        );
        let is_set = all_steps(rest)
            .any(|step| matches!(step, BlockStep::SetVariable(own, _) if own == slot));
        let range = if is_set {
            Range::ANY.or_never(self.file.has_never)
        } else {
            value.range
        };
        context = context.with_local(*slot, Value::new(name.as_str(), &first.ty).within(range));
        let rest = self.steps(rest, context);
        let is_read = rest.lines().any(|line| {
            mentions(
                line.split_once(&format!("{name} = "))
                    .map_or(line, |(_, value)| value),
                &name,
            )
        });
        format!(
            "{}{} {name} = {};\n{rest}",
            maybe_unused(is_read),
            value.declared_type(),
            value.text
        )
    }

    fn block_step(&mut self, step: &'a BlockStep, context: &Context<'a>) -> String {
        match step {
            BlockStep::Keep(..) => unreachable!("`steps` prints it, with the steps that see it"),
            BlockStep::SetState(set) => self.assignment(set, "s", "return false", context),
            BlockStep::SetVariable(slot, value) => {
                let (_, variable) = context
                    .locals
                    .iter()
                    .rfind(|(own, _)| own == slot)
                    .expect("a variable is declared");
                assigned(
                    &variable.text,
                    &self.value_as(value, &variable.ty, context).unmasked().text,
                )
            }
            BlockStep::Carry(cell) => {
                let check = match self.model.query.pieces {
                    Some(_) => "if (!fits(there)) return false;\nplace_mover(there);\n",
                    None if self.model.exits() => "",
                    None => "if (!inside(there)) return false;\n",
                };
                let cell = self.code(cell, context);
                assigned("there", &self.wrapped(cell)) + check
            }
            BlockStep::Put(put) => format!(
                "change({}, {});\n",
                self.code(&put.cell, context),
                self.square(put, context)
            ),
            BlockStep::Swap([one, other]) => format!(
                "swap_cells({}, {});\n",
                self.code(one, context),
                self.code(other, context)
            ),
            BlockStep::Shift { cells, by, leaving } => {
                format!(
                    "if (!shift_cells({}, {}, {})) return false;\n",
                    self.code(cells, context),
                    self.code(by, context),
                    self.file.tiles[*leaving]
                )
            }
            BlockStep::If {
                test,
                then,
                otherwise,
            } => {
                let [then, otherwise] =
                    [then, otherwise].map(|steps| self.steps(steps, context.clone()));
                branches(&self.truth(test, true, context).text, &then, &otherwise)
            }
            BlockStep::For {
                items,
                toward,
                is_together,
                body,
            } => {
                let code = self.block_loop(items, toward.as_ref(), body, context);
                self.filling.flag(
                    "together",
                    *is_together && self.model.changed_cells.is_some(),
                );
                if *is_together && self.model.changed_cells.is_some() {
                    format!("open_loops++;\n{code}end_together();\n")
                } else {
                    code
                }
            }
            BlockStep::While { test, body } => controlled(
                &format!("while ({})", self.truth(test, true, context).text),
                &self.steps(body, context.clone()),
            ),
            BlockStep::Fail(..) => "return false;\n".into(),
        }
    }

    fn block_loop(
        &mut self,
        items: &'a Items,
        toward: Option<&'a Expr>,
        body: &'a [BlockStep],
        context: &Context<'a>,
    ) -> String {
        let mut each = self.each_item(items, context);
        if let Some(toward) = toward {
            each.items = format!(
                "farthest_first({}, {})",
                each.items,
                self.code(toward, context)
            );
        }
        each.around(&self.steps(body, each.context.clone()))
    }
}

pub fn branches(test: &str, then: &str, otherwise: &str) -> String {
    match otherwise.is_empty() {
        true => controlled(&format!("if ({test})"), then),
        false => format!("if ({test}) {{\n{then}}} else {{\n{otherwise}}}\n"),
    }
}
