//! The values that decided a clause. Only the parts that the clause ran are worked out again.

use crate::base::error::{Span, counted};
use crate::lang::model::expr::{Expr, Fold, Op, Uses};
use crate::lang::model::{TileId, Type};
use crate::semantics::eval::{Machine, Stop};

const MOST_VALUES: usize = 6;
/// Of a larger set or list, only the size is given.
const MOST_ITEMS: usize = 8;

/// A part of a clause, with its value.
#[derive(Clone, Debug)]
pub struct Seen {
    pub span: Span,
    pub value: String,
    /// For a cell whose tile was tested: that tile, or `None` if the cell is off the board.
    pub tile: Option<Option<TileId>>,
}

/// Of the parts that `and` joins, the first that is false.
pub fn false_part<'e>(mut test: &'e Expr, machine: &mut Machine) -> Result<&'e Expr, Stop> {
    while test.op == Op::And {
        test = &test.args[usize::from(machine.test(&test.args[0])?)];
    }
    Ok(test)
}

pub fn values(expr: &Expr, machine: &mut Machine) -> Result<Vec<Seen>, Stop> {
    let mut collector = Collector {
        machine,
        seen: Vec::new(),
    };
    collector.visit(expr)?;
    Ok(collector.seen)
}

struct Collector<'c, 'a> {
    machine: &'c mut Machine<'a>,
    seen: Vec<Seen>,
}

impl Collector<'_, '_> {
    fn visit(&mut self, expr: &Expr) -> Result<(), Stop> {
        if self.seen.len() >= MOST_VALUES {
            return Ok(());
        }
        let args = &expr.args[..];
        match expr.op {
            Op::And | Op::Or => {
                let decisive = expr.op == Op::Or;
                if self.machine.test(&args[0])? == decisive {
                    return self.visit(&args[0]);
                }
                if self.machine.test(&args[1])? != decisive {
                    self.visit(&args[0])?;
                }
                self.visit(&args[1])
            }
            Op::If => {
                self.visit(&args[0])?;
                let holds = self.machine.test(&args[0])?;
                self.visit(&args[if holds { 1 } else { 2 }])
            }
            Op::Aggregate(fold @ (Fold::Any | Fold::Every), ..) => {
                self.visit_witness(expr, fold == Fold::Any)
            }
            Op::Aggregate(..) | Op::Now(_) | Op::All(_) => Ok(()),
            Op::Is(_) => {
                let cell = self.machine.point(&args[0])?;
                let tile = self.machine.tile(cell)?;
                self.add(&args[0], Some(tile))
            }
            Op::State(_)
            | Op::Read(_)
            | Op::Local(_)
            | Op::Elapsed
            | Op::MapAt(_)
            | Op::Search(..)
            | Op::Value
            | Op::DefaultValue
            | Op::Symbol => self.add(expr, None),
            Op::Equal | Op::NotEqual | Op::Less | Op::AtMost | Op::Contains(_) => {
                for arg in args.iter().filter(|arg| arg.ty != Type::Bool) {
                    self.add(arg, None)?;
                }
                args.iter().try_for_each(|arg| self.visit(arg))
            }
            // Parts that share the span of the whole were not written by the user.
            _ if expr.ty != Type::Bool && args.iter().all(|arg| arg.span == expr.span) => Ok(()),
            _ => args.iter().try_for_each(|arg| self.visit(arg)),
        }
    }

    /// Shows the first item whose test has this truth, which is the one that decides.
    fn visit_witness(&mut self, aggregate: &Expr, truth: bool) -> Result<(), Stop> {
        let (Op::Aggregate(_, over, slot), [domain @ .., body]) =
            (&aggregate.op, &aggregate.args[..])
        else {
            return Ok(());
        };
        let (items, count) = self.machine.items(*over, domain)?;
        for index in 0..count {
            self.machine.meter_mut().tick(1)?;
            let item = self.machine.nth_item(&items, index, aggregate.span)?;
            self.machine.set_local(*slot, item);
            if self.machine.test(body)? == truth {
                return self.visit(body);
            }
        }
        Ok(())
    }

    fn add(&mut self, expr: &Expr, tile: Option<Option<TileId>>) -> Result<(), Stop> {
        // The normal form tests `now(TILES) == {}` by its size.
        let expr = match (&expr.op, &expr.args[..]) {
            (Op::Size(_), [items]) if items.span == expr.span => items,
            _ => expr,
        };
        let is_literal = expr.uses == Uses::empty();
        if is_literal && tile.is_none()
            || self.seen.len() >= MOST_VALUES
            || self.seen.iter().any(|seen| seen.span == expr.span)
        {
            return Ok(());
        }
        let value = self.machine.value(expr)?;
        self.seen.push(Seen {
            span: expr.span,
            value: written(value, &expr.ty, self.machine),
            tile,
        });
        Ok(())
    }
}

/// As rules write it.
pub fn written(value: i64, ty: &Type, machine: &Machine) -> String {
    let mut text = String::new();
    if ty.items().is_some() && machine.heap().size(value) > MOST_ITEMS {
        return counted(machine.heap().size(value), "item");
    }
    machine.show(value, ty, &mut text);
    match ty {
        Type::Character if value == 0 => "0".into(),
        Type::Character => format!("'{text}'"),
        Type::Text => format!("\"{text}\""),
        _ => text,
    }
}
