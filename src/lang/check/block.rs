//! The steps of `then` and `after`.

use super::movement::STEP;
use super::names::state_type;
use super::scope::{PieceView, Scope};
use super::{Checked, Checker, Reported};
use crate::base::error::Fault;
use crate::lang::model::expr::{Collection, Expr, Op};
use crate::lang::model::{Assignment, BlockStep, Put, Type};
use crate::lang::syntax::ast::{self, Name, Spanned, Step};

type WrittenSteps<'t> = &'t [Spanned<Step>];

impl<'t> Checker<'t> {
    pub(super) fn then_block(&mut self, steps: WrittenSteps<'t>) -> Vec<BlockStep> {
        self.block_steps(steps, Scope::new("`then`", STEP))
    }

    /// It is checked for each move, whose block it ends.
    pub(super) fn after_block(&mut self) -> Vec<BlockStep> {
        let Some(steps) = self.declared.after else {
            return Vec::new();
        };
        self.searches.enter(self.declared.spans["after"], || {
            "an `after` of its own".into()
        });
        let view = if self.declared.has_piece() {
            PieceView::Moved
        } else {
            PieceView::Absent
        };
        let outer = std::mem::replace(&mut self.piece_view, view);
        let block = self.block_steps(steps, Scope::new("`after`", Scope::OF_POSITION));
        self.piece_view = outer;
        block
    }

    fn block_steps(&mut self, steps: WrittenSteps<'t>, scope: Scope) -> Vec<BlockStep> {
        let outer = self.locals.len();
        let block = steps
            .iter()
            .filter_map(|step| self.block_step(step, scope).ok())
            .collect();
        self.locals.truncate(outer);
        block
    }

    fn block_step(&mut self, step: &'t Spanned<Step>, scope: Scope) -> Checked<BlockStep> {
        self.scope = scope;
        self.grow(1, step.span)?;
        Ok(match &step.node {
            Step::Keep(name, value) => self.keep_in_block(name, value)?,
            Step::Set { name, index, value } => self.set_in_block(name, index.as_ref(), value)?,
            Step::Put(put) => BlockStep::Put(self.put_in_block(put)?),
            Step::Swap(cells) => BlockStep::Swap(
                cells
                    .each_ref()
                    .map(|cell| self.clause(cell, &Type::Cell, scope)),
            ),
            Step::Shift { cells, by, leaving } => BlockStep::Shift {
                leaving: self.placed_tile(leaving),
                by: self.clause(by, &Type::Offset, scope),
                cells: self.cells(cells)?,
            },
            Step::If {
                test,
                then,
                otherwise,
            } => BlockStep::If {
                test: self.clause(test, &Type::Bool, scope),
                then: self.block_steps(then, scope),
                otherwise: self.block_steps(otherwise, scope),
            },
            Step::For {
                items,
                toward,
                is_together,
                body,
            } => {
                let toward = toward
                    .as_ref()
                    .map(|offset| self.clause(offset, &Type::Offset, scope));
                let items = self.each_item(items);
                let body = self.block_steps(body, scope);
                self.locals.pop();
                let items = items?;
                if toward.is_some() && !matches!(items.item, Type::Cell | Type::Pair) {
                    let fault = Fault::at(items.span, "`toward` can order only cells");
                    return self.fail(
                        fault
                            .label(format!("each item is {}", items.item))
                            .help("run over a set or a list of cells"),
                    );
                }
                BlockStep::For {
                    items,
                    toward,
                    is_together: *is_together,
                    body,
                }
            }
            Step::While(test, body) => BlockStep::While {
                test: self.clause(test, &Type::Bool, scope),
                body: self.block_steps(body, scope),
            },
            Step::Fail(text) => BlockStep::Fail(text.clone(), step.span),
            Step::Read(_)
            | Step::SkipUntil(_)
            | Step::Grid { .. }
            | Step::Layer { .. }
            | Step::Fill { .. }
            | Step::Repeat(..)
            | Step::Cases(..) => {
                let fault = Fault::at(
                    step.span,
                    format!("this step cannot stand in {}", scope.place),
                );
                return self.fail(
                    fault
                        .label("belongs to the input")
                        .help("a block reads nothing; it loops with `for` and `while`"),
                );
            }
        })
    }

    fn keep_in_block(&mut self, name: &'t Name, written: &'t ast::Expr) -> Checked<BlockStep> {
        let value = self.infer(written);
        self.refuse_in_use(name, true);
        let slot = self.declare_local(name, value.as_ref().ok().map(|value| &value.ty));
        self.variables.insert(name.span);
        let value = value?;
        if matches!(value.ty, Type::EmptySet | Type::EmptyList) {
            let fault = Fault::at(
                written.span,
                "a variable cannot begin as a bare `{}` or `[]`",
            );
            return self.fail(
                fault
                    .label("has no type")
                    .help("show what it holds, as in `{here} - here` or `take([0], 0)`"),
            );
        }
        Ok(BlockStep::Keep(slot, value))
    }

    fn put_in_block(&mut self, put: &'t ast::Put) -> Checked<Put> {
        let scope = self.scope;
        let checked = Put {
            tile: self.placed_tile(&put.tile),
            cell: self.clause(&put.cell, &Type::Cell, scope),
            symbol: put
                .symbol
                .as_ref()
                .map(|symbol| self.clause(symbol, &Type::Integer, scope)),
            value: None,
        };
        let Some(value) = &put.value else {
            return Ok(checked);
        };
        let fault = Fault::at(value.span, "in a block, `put` takes no `value`");
        self.fail(
            fault
                .label("remove this")
                .help("give the tile a range of symbols, and choose one with `symbol`"),
        )
    }

    fn set_in_block(
        &mut self,
        name: &'t Name,
        index: Option<&'t ast::Expr>,
        written: &'t ast::Expr,
    ) -> Checked<BlockStep> {
        let target = self.target(name)?;
        let value = match index {
            Some(index) => self.with_item_replaced(target.clone(), index, written)?,
            None => self.new_value(&target.ty, written)?,
        };
        Ok(match target.op {
            Op::State(state) => BlockStep::SetState(Assignment { state, value }),
            Op::Local(slot) => BlockStep::SetVariable(slot, value),
            _ => BlockStep::Carry(value),
        })
    }

    /// What a `set` names: a variable, a state, or the piece's cell.
    fn target(&mut self, name: &'t Name) -> Checked<Expr> {
        let (text, span) = (name.node.as_str(), name.span);
        if let Some((_, local)) = self.locals.iter().rfind(|(local, _)| *local == text) {
            let local = local.clone().ok_or(Reported)?;
            if !self.variables.contains(&local.span) {
                return self.cannot_be_set(name, "it takes each item in turn; copy it with `keep`");
            }
            return Ok(Expr { span, ..local });
        }
        if matches!(text, "here" | "there") && self.declared.hidden.is_built_in(text, span) {
            if !self.declared.has_piece() {
                return self.cannot_be_set(
                    name,
                    "`start with board` has no piece to move; change cells with `put` and `swap`",
                );
            }
            let cell = self.value(text, span)?;
            return match cell.op {
                Op::There => Ok(cell),
                _ => self.cannot_be_set(
                    name,
                    "in `then`, `here` is where the move began; `set there` moves the piece",
                ),
            };
        }
        let states = &self.declared.states;
        if let Some((state, _, written)) = states.get_full(text) {
            return Ok(Expr::leaf(
                Op::State(state),
                state_type(&written.domain),
                span,
            ));
        }
        let known: Vec<&str> = states
            .keys()
            .copied()
            .chain(self.locals.iter().map(|(local, _)| *local))
            .collect();
        let help = "a block can set a `state`, or a variable that it has declared with `keep`";
        Err(self.unknown("state or variable", text, span, &known, help))
    }

    fn cannot_be_set<T>(&mut self, name: &Name, help: &str) -> Checked<T> {
        let fault = Fault::at(name.span, format!("`{}` cannot be set", name.node));
        self.fail(fault.label("read only").help(help))
    }

    fn with_item_replaced(
        &mut self,
        list: Expr,
        index: &'t ast::Expr,
        written: &'t ast::Expr,
    ) -> Checked<Expr> {
        let span = list.span.to(index.span);
        let Some((Collection::List, item)) = list.ty.items().filter(|_| list.ty.is_list()) else {
            return self.mismatch("a list", &list.ty, list.span);
        };
        let ty = list.ty.clone();
        let args = vec![
            list,
            self.expect(index, &Type::Integer)?,
            self.new_value(&item, written)?,
        ];
        self.build(Op::Replace, args, ty, span)
    }
}
