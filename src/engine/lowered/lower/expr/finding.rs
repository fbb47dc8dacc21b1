//! Look-ups in what named searches have found. `tables::findings` describes the tables.

use super::super::lowerer::Lowerer;
use super::super::tables::{Asked, Content, MULTIPLIER, Request};
use super::super::{GREATEST_NUMBER, Lowering, Obstacle};
use super::{Item, Number};
use crate::engine::lowered::kernel::{Binary, Range, Value, Width};
use crate::lang::model::Finding;
use crate::lang::model::expr::Expr;

/// Few look-ups in a directory try more slots than this.
const LIKELY_PROBES: u64 = 2;

impl Lowerer<'_, '_> {
    pub(super) fn finding(
        &mut self,
        expr: &Expr,
        search: usize,
        finding: Finding,
    ) -> Lowering<Number> {
        let (given, cell) = expr
            .args
            .split_at(expr.args.len() - usize::from(finding.takes_cell()));
        let items = Range::new(
            0,
            self.setting
                .kernel_key
                .options
                .table_width()
                .greatest()
                .min(GREATEST_NUMBER),
        );
        let item = if let (true, [cell]) = (given.iter().all(|arg| self.is_constant(arg)), cell) {
            let cell = self.point(cell)?;
            let index = self.safe_index(cell).value;
            let content = Content::Finding(self.facts.written(expr));
            self.load(content, index, items)
        } else {
            self.can_ask(expr, given)?;
            let arguments = self.arguments(given)?;
            let numbers = arguments.len();
            let asked = Asked {
                search,
                finding,
                numbers,
            };
            let cell = cell.first().map(|cell| self.point(cell)).transpose()?;
            let entry = self.entry_of(asked, &arguments);
            match cell {
                Some(cell) => {
                    let index = self.safe_index(cell).value;
                    let index = self.code.add(entry, index);
                    self.load(Content::Pool(asked), index, items)
                }
                None => entry,
            }
        };
        let value = self.code.with(Binary::Subtract, item, 1);
        Ok(Number {
            value: self.code.with(Binary::Max, value, 0),
            is_never: self.code.equal(item, Value::ZERO),
        })
    }

    fn can_ask(&self, expr: &Expr, given: &[Expr]) -> Lowering<()> {
        let refusal = |reason| Obstacle::new(reason, expr.span);
        let outermost = self.outermost.map(|outermost| outermost.slot);
        let is_of_item = |arg: &Expr| arg.uses_variable(&|slot| Some(slot) == outermost);
        if !expr.ty.is_number() {
            let obstacle = refusal("this makes a set from a named search in each move");
            Err(obstacle.advice("`s[cell] != never` tells whether a search reaches a cell"))
        } else if given.iter().any(is_of_item) {
            Err(refusal(
                "each item runs a search, beside which the rest takes no time",
            ))
        } else if self.is_prelude || self.setting.kernel_key.options.count {
            // A batch that is run again would count some routes twice.
            Err(refusal(
                "routes are counted, and this search's arguments change",
            ))
        } else {
            Ok(())
        }
    }

    fn arguments(&mut self, given: &[Expr]) -> Lowering<Vec<Value>> {
        let mut numbers = Vec::new();
        for argument in given {
            match self.item(argument)? {
                Item::Number(number) => numbers.push(self.packed(number)),
                Item::Point(point) => numbers.extend(point.coordinates),
                Item::List(_) => unreachable!("no parameter is a list"),
            }
        }
        Ok(numbers)
    }

    /// What the directory holds for these arguments, less 1. It is 0 off the path, if they are not there.
    fn entry_of(&mut self, asked: Asked, arguments: &[Value]) -> Value {
        let directory = self.resources.table(Content::Directory(asked), Width::I64);
        let word =
            |this: &mut Self, index| this.code.load(directory, Width::I64, index, Range::ANY);
        let shift = word(self, Value::ZERO);
        let hash = arguments.iter().fold(Value::ZERO, |hash, &number| {
            let mixed = self.code.binary(Binary::Xor, hash, number);
            self.code.with(Binary::Multiply, mixed, MULTIPLIER as i64)
        });
        let ones = self.code.constant(-1);
        let last_slot = self.code.binary(Binary::ShiftRight, ones, shift);
        let first_slot = self.code.binary(Binary::ShiftRight, hash, shift);
        let next_slot = self.code.variable(first_slot, Range::ANY);
        let found = self
            .code
            .variable(Value::ZERO, Range::new(0, GREATEST_NUMBER));
        self.code.open_loop();
        let slot = self.code.read(next_slot);
        let start = self
            .code
            .with(Binary::Multiply, slot, 1 + arguments.len() as i64);
        let index = self.code.add(start, Value::ONE);
        let entry = word(self, index);
        self.code.assign(found, entry);
        let mut differences = Value::ZERO;
        for (&argument, place) in arguments.iter().zip(2..) {
            let index = self.code.with(Binary::Add, start, place);
            let held = word(self, index);
            let difference = self.code.binary(Binary::Xor, held, argument);
            differences = self.code.binary(Binary::Or, differences, difference);
        }
        for word in [differences, entry] {
            let goes_on = self.code.binary(Binary::NotEqual, word, Value::ZERO);
            self.code.keep_on_while(goes_on);
        }
        let after = self.code.add(slot, Value::ONE);
        let after = self.code.binary(Binary::And, after, last_slot);
        self.code.assign(next_slot, after);
        self.code.close_loop(LIKELY_PROBES);
        let found = self.code.read(found);
        let is_there = self.code.binary(Binary::NotEqual, found, Value::ZERO);
        self.request_unless(is_there, Request::Search(directory), arguments);
        // The search may meet a fault.
        self.possible_fault
            .get_or_insert(self.machine.searches().declared()[asked.search].span);
        let entry = self.code.with(Binary::Subtract, found, 1);
        self.code.with(Binary::Max, entry, 0)
    }
}
