//! Which parts of an expression become functions: each `let`, each aggregate, and what is worked out only once.

use std::ptr;

use super::expr::bare;
use super::printer::{Context, Parameter, Phase, Printer};
use super::source::braced;
use super::value::Value;
use crate::lang::analysis::{self, Inputs};
use crate::lang::model::expr::{Expr, Fact, Op, Uses};
use crate::lang::model::{Goal, LetUses, Type};

/// Whether the top operation takes longer with a larger input.
fn is_costly(expr: &Expr) -> bool {
    match expr.op {
        Op::Aggregate(..)
        | Op::First(_)
        | Op::Fact(Fact::Routes | Fact::Reached)
        | Op::RoutesModulo => true,
        Op::Read(_)
        | Op::State(_)
        | Op::Cached(_)
        | Op::AtEnd
        | Op::If
        | Op::Index(_)
        | Op::Search(..)
        | Op::Bits
        | Op::Fact(Fact::Regions) => false,
        Op::EmptySet | Op::List if expr.args.is_empty() => false,
        _ => matches!(expr.ty, Type::Set(_) | Type::List(_)),
    }
}

impl<'a> Printer<'a> {
    pub fn argument(&self, expr: &Expr, context: &Context<'a>) -> Option<Value> {
        context
            .arguments
            .iter()
            .find(|(argument, _)| ptr::eq(*argument, expr))
            .map(|(_, value)| value.clone())
    }

    /// The variable or the call that stands for the expression, if it has one.
    pub fn outlined(&mut self, expr: &'a Expr, context: &Context<'a>) -> Option<Value> {
        if let Some(argument) = self.argument(expr, context) {
            return Some(argument);
        } else if context.open.is_some_and(|open| ptr::eq(open, expr))
            || matches!(expr.op, Op::Cached(_) | Op::Show(_) | Op::AtEnd)
        {
            return None;
        }
        let binding = self
            .file
            .model
            .lets
            .get(&expr.span)
            .filter(|_| context.open_let != Some(expr.span));
        let is_loop = |node: &Expr| matches!(node.op, Op::Aggregate(..));
        let is_kept = is_costly(expr) || binding.is_some() && expr.nodes().any(is_loop);
        let stamp = is_kept.then(|| self.stamp(expr, context)).flatten();
        if binding.is_none() && stamp.is_none() && !is_loop(expr) {
            return None;
        }

        let (mut inner, parameters) = match stamp {
            Some(_) => (
                Context {
                    locals: Vec::new(),
                    arguments: Vec::new(),
                    ..context.clone()
                },
                Vec::new(),
            ),
            None => self.context_of_function(expr, binding, context),
        };
        inner.open = Some(expr);
        inner.open_let = binding.map(|_| expr.span).or(inner.open_let);
        let (body, result) = if is_loop(expr) {
            self.aggregate(expr, &inner)
        } else {
            let value = self.operation(expr, &inner);
            (format!("return {};", value.text), value)
        };
        let name = binding.map_or_else(|| self.function_name(expr), |binding| binding.name.clone());
        Some(result.named(match stamp {
            Some(stamp) => self.define_once(&result, &name, stamp, &body),
            None => self.define(&result.declared_type(), &name, &parameters, &body),
        }))
    }

    /// Defines a function that runs `body` only when the counter `stamp` has changed, and gives the call to it.
    pub fn define_once(&mut self, result: &Value, name: &str, stamp: &str, body: &str) -> String {
        let head = format!("return once({stamp}, []() -> {}", result.declared_type());
        self.define(
            &result.borrowed_type(),
            name,
            &[],
            &format!("{});", braced(&head, body).trim_end()),
        )
    }

    fn function_name(&self, expr: &'a Expr) -> String {
        match (&expr.op, expr.as_aggregate()) {
            (_, Some(aggregate)) => format!(
                "{:?}_of_{}",
                aggregate.fold,
                self.variable_name(aggregate.slot, expr.args.last())
            )
            .to_lowercase(),
            (Op::All(tiles) | Op::Now(tiles), _) => format!("all_{}", self.tiles_name(tiles)),
            (Op::First(tiles), _) => format!("first_{}", self.tiles_name(tiles)),
            (Op::Fact(fact), _) => format!("the_{fact:?}").to_lowercase(),
            _ => "fixed".into(),
        }
    }

    /// The parts of a `let` that came from its arguments become parameters, as do the variables that the rest uses.
    fn context_of_function(
        &mut self,
        expr: &'a Expr,
        binding: Option<&'a LetUses>,
        outer: &Context<'a>,
    ) -> (Context<'a>, Vec<Parameter>) {
        let (mut passed, mut needed) = (
            Vec::new(),
            Context {
                locals: Vec::new(),
                arguments: Vec::new(),
                ..outer.clone()
            },
        );
        let mut pending = Vec::from_iter(expr.args.iter().rev());
        let is_inner = |slot| outer.locals.iter().all(|(own, _)| *own != slot);
        while let Some(node) = pending.pop() {
            let parameter = binding.and_then(|binding| {
                binding
                    .parameters
                    .iter()
                    .find(|(_, spans)| spans.contains(&node.span))
            });
            if let Some((name, _)) =
                parameter.filter(|_| self.is_harmless(node) && !node.uses_variable(&is_inner))
            {
                passed.push((node, name));
            } else if let Some(value) = self.argument(node, outer) {
                needed.arguments.push((node, value));
            } else {
                needed.locals.extend(
                    outer
                        .locals
                        .iter()
                        .rfind(|(slot, _)| node.op == Op::Local(*slot))
                        .cloned(),
                );
                pending.extend(node.args.iter().rev());
            }
        }
        let (mut inner, others) = needed.inside_function();
        if outer.phase == Phase::Output {
            // The end of the route is in view everywhere.
            inner = Context {
                locals: inner.locals,
                arguments: inner.arguments,
                ..outer.clone()
            };
        }
        let mut parameters: Vec<Parameter> = Vec::new();
        for (node, name) in passed {
            let argument = self.value(node, outer);
            let same = parameters.iter().find(|parameter| {
                parameter.argument == argument.text && parameter.name.trim_end_matches('_') == name
            });
            let name = same.map(|same| same.name.clone()).unwrap_or_else(|| {
                let name = self.local_name(name, &inner);
                parameters.push(Parameter::new(
                    &argument.borrowed_type(),
                    &name,
                    &argument.text,
                ));
                name
            });
            inner.arguments.push((node, argument.named(name)));
        }
        let place = |parameter: &Parameter| {
            binding.and_then(|binding| {
                binding
                    .parameters
                    .iter()
                    .position(|(name, _)| name == parameter.name.trim_end_matches('_'))
            })
        };
        parameters.sort_by_key(place);
        for other in others {
            if parameters.iter().all(|known| known.name != other.name) {
                parameters.push(other);
            }
        }
        (inner, parameters)
    }

    /// Whether it can be worked out ahead of its use: it is quick, and has a value wherever it stands.
    pub fn is_harmless(&self, expr: &Expr) -> bool {
        expr.nodes().all(|node| match node.op {
            Op::Divide | Op::Remainder => matches!(bare(&node.args[1]).op, Op::Number(1..)),
            Op::Value => self.model.tiles.iter().all(|tile| tile.value.is_none()),
            Op::Point | Op::Scale => {
                !self.file.has_never
                    || node.args.iter().all(|arg| {
                        arg.ty.is_point() || matches!(arg.op, Op::Number(_) | Op::Coordinate(_))
                    })
            }
            Op::Add
            | Op::Subtract
            | Op::Multiply
            | Op::Negate
            | Op::Abs
            | Op::Shift
            | Op::Unshift
            | Op::Left
            | Op::Right
            | Op::Insert(_)
            | Op::Remove(_)
            | Op::Union
            | Op::Difference => true,
            Op::Fact(Fact::Regions | Fact::Cells | Fact::Case) => true,
            _ => Expr::leaf(node.op.clone(), node.ty.clone(), node.span).cannot_fail(),
        })
    }

    /// The counter that changes whenever the expression may, unless it changes during a search.
    fn stamp(&self, expr: &Expr, context: &Context) -> Option<&'static str> {
        if context.phase == Phase::Input || expr.uses_variable(&|_| true) {
            return None;
        }
        let mut fixed =
            Uses::READS | Uses::BOARD | Uses::MAPS | Uses::SEARCHES | Uses::LOCALS | Uses::OUTPUT;
        fixed.set(Uses::CELLS, self.has_fixed_board());
        let is_of_answer = |node: &Expr| {
            matches!(
                node.op,
                Op::Fact(Fact::Routes | Fact::Cheapest) | Op::RoutesModulo
            )
        };
        match context.phase {
            _ if expr.uses.is_subset(fixed) && !expr.nodes().any(is_of_answer) => {
                Some(self.stamp_of_case([expr]))
            }
            // A tile's clause is printed once for every cell that the output may ask about.
            Phase::Output if context.entered.is_none() => {
                Some(if matches!(self.model.query.goal, Goal::Each(_)) {
                    "answer_number"
                } else {
                    "case_number"
                })
            }
            _ => None,
        }
    }

    pub fn has_fixed_board(&self) -> bool {
        analysis::board_is_fixed(self.model)
            && self
                .model
                .tiles
                .iter()
                .all(|tile| tile.destruction.is_none())
    }

    /// For what depends on these expressions and the board, but on no position.
    pub fn stamp_of_case<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> &'static str {
        let mut exprs = Vec::from_iter(exprs);
        let looks_deeper = exprs
            .iter()
            .flat_map(|expr| expr.nodes())
            .any(|node| matches!(node.op, Op::Value | Op::MapAt(_)));
        let is_of_output = Uses::of(exprs.iter().copied()).intersects(Uses::OUTPUT);
        let of_board = self
            .model
            .board_exprs()
            .filter(|_| looks_deeper)
            .chain(self.model.margin.iter().map(|(width, _)| width));
        let slots = Inputs::of(exprs.drain(..).map(|expr| expr as &Expr).chain(of_board))
            .through(&self.file.model.searches);
        if self.search.is_some_and(|search| !search.puts.is_empty())
            || slots
                .last()
                .is_some_and(|&slot| slot >= self.file.reads.len())
        {
            "run_number"
        } else if self
            .file
            .own_slots
            .as_ref()
            .is_some_and(|own| own.is_disjoint(&slots))
            && !is_of_output
        {
            "board_number"
        } else {
            "case_number"
        }
    }
}
