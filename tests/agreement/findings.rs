//! The reference's named searches and output: each finding straight from its definition.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::evaluate::{NEVER, Scope, Value};
use super::reference::{Position, Reference};
use super::world::World;
use crate::Cell;
use crate::lang::model::expr::{Expr, Fold, Op, Over};
use crate::lang::model::{Finding, Type};

const MOST_POSITIONS: usize = 1000;

/// A named search that has been run.
pub struct Searched<'a> {
    reference: Reference<'a>,
    costs: BTreeMap<Position, i64>,
}

impl<'a> World<'a> {
    pub fn ask(&self, search: usize, finding: Finding, mut arguments: Vec<Value>) -> Option<Value> {
        let cell = match arguments.pop_if(|_| finding.takes_cell()) {
            Some(Value::Point(cell)) => cell,
            _ => Cell::STAY,
        };
        let modulus = match arguments.pop_if(|_| finding == Finding::RoutesModulo) {
            Some(Value::Number(modulus)) => modulus,
            _ => NEVER,
        };
        let searched = self.searched(search, arguments)?;
        let Searched { reference, costs } = &*searched;
        let set = |cells: BTreeSet<Cell>| Value::Set(cells.into_iter().map(Value::Point).collect());
        let number = |number: Option<i64>| Value::Number(number.unwrap_or(NEVER));
        let found = match finding {
            Finding::Cost => number(reference.answers(costs)[0]),
            Finding::CostAt if !reference.world.squares.contains_key(&cell) => number(None),
            Finding::CostAt => number(Reference::cost_at(costs, cell)),
            Finding::Reached => Value::Number(reference.on_board(costs.keys()).len() as i64),
            Finding::Cells => set(reference.on_board(costs.keys())),
            Finding::Routes | Finding::RoutesModulo => Value::Number(
                reference.answers(costs)[0]
                    .map_or(Some(0), |cost| reference.routes(cost))
                    .map_or_else(|| self.fail(0), |routes| routes % modulus),
            ),
            Finding::Cheapest => set(reference.cheapest(reference.answers(costs)[0])?),
            Finding::Regions => Value::List(reference.regions()?.into_iter().map(set).collect()),
            Finding::RegionAt => {
                let index = reference
                    .regions()?
                    .iter()
                    .position(|region| region.contains(&cell));
                number(index.map(|index| index as i64))
            }
        };
        (!reference.world.has_failed.get()).then_some(found)
    }

    fn searched(&self, search: usize, arguments: Vec<Value>) -> Option<Rc<Searched<'a>>> {
        let mut all = self.searched.borrow_mut();
        let known = all
            .entry((search, arguments))
            .or_insert_with_key(|(_, arguments)| {
                let search = &self.case.rules.written().searches[search];
                let reference =
                    Reference::new(World::of_search(self.case, search, arguments), true);
                let costs = reference.costs(MOST_POSITIONS)?;
                Some(Rc::new(Searched { reference, costs }))
            });
        known.clone()
    }

    /// Fills in a template that says nothing of the file's own search.
    pub fn text(&self, template: &[Expr]) -> String {
        let piece = |piece| self.piece(piece, &Scope::default());
        template.iter().map(piece).collect()
    }

    fn piece(&self, expr: &Expr, scope: &Scope) -> String {
        let piece = |index: usize| self.piece(&expr.args[index], scope);
        let number = |index: usize| self.number(&expr.args[index], scope);
        match &expr.op {
            Op::Text(text) => text.clone(),
            Op::Show(kind) => self.show(self.value(&expr.args[0], scope), kind),
            Op::Concatenate => (0..expr.args.len()).map(piece).collect(),
            Op::If => piece(if number(0) == 1 { 1 } else { 2 }),
            Op::Pad => format!("{:>1$}", piece(0), number(1) as usize),
            &Op::Aggregate(Fold::Join, Over::Items(_), slot) => {
                let join = expr.as_aggregate().unwrap();
                let items = self.value(&expr.args[0], scope).items();
                let texts = items.into_iter().filter_map(|item| {
                    let mut inner = scope.clone();
                    inner.locals.insert(slot, item);
                    (self.hold(join.filter, &inner)).then(|| self.piece(join.body, &inner))
                });
                texts.collect::<Vec<_>>().join(&piece(1))
            }
            other => panic!("the reference cannot print {other:?}"),
        }
    }

    fn show(&self, value: Value, ty: &Type) -> String {
        let all = |value: Value| {
            let (_, item) = ty.items().unwrap();
            let shown: Vec<_> = value
                .items()
                .into_iter()
                .map(|value| self.show(value, &item))
                .collect();
            shown.join(", ")
        };
        match value {
            Value::Number(NEVER) => "never".into(),
            Value::Number(truth) if *ty == Type::Bool => (truth != 0).to_string(),
            Value::Number(number) => number.to_string(),
            Value::Point(cell) => cell.written(self.case.data.board.size.depth > 1),
            Value::List(_) => format!("[{}]", all(value)),
            Value::Set(_) => format!("{{{}}}", all(value)),
        }
    }
}

impl Reference<'_> {
    fn on_board<'p>(&self, positions: impl Iterator<Item = &'p Position>) -> BTreeSet<Cell> {
        let cells = positions.flat_map(Position::cells);
        cells
            .filter(|&cell| self.world.case.data.board.size.contains(cell))
            .collect()
    }

    /// Follows every route that costs no more than the answer, and then goes back from the goals.
    fn cheapest(&self, answer: Option<i64>) -> Option<BTreeSet<Cell>> {
        let Some(answer) = answer else {
            return Some(BTreeSet::new());
        };
        let mut sources: BTreeMap<(i64, Position), Vec<(i64, Position)>> = BTreeMap::new();
        let mut pending: Vec<_> = self
            .starts()
            .into_iter()
            .map(|start| (start, None))
            .collect();
        let mut ends = Vec::new();
        while let Some((stop, source)) = pending.pop() {
            let (cost, at) = stop.clone();
            if cost > answer {
                continue;
            }
            let is_new = !sources.contains_key(&stop);
            sources.entry(stop.clone()).or_default().extend(source);
            if sources.len() > MOST_POSITIONS {
                return None;
            } else if is_new && self.is_goal(&at, cost) {
                ends.push(stop);
            } else if is_new {
                for made in self.moves(&at, cost) {
                    pending.push(((self.total(cost, &made), made.to), Some(stop.clone())));
                }
            }
        }
        let mut on_routes = Vec::new();
        while let Some(stop) = ends.pop() {
            ends.extend(sources.remove(&stop).into_iter().flatten());
            on_routes.push(stop.1);
        }
        Some(self.on_board(on_routes.iter()))
    }

    fn regions(&self) -> Option<Vec<BTreeSet<Cell>>> {
        let starts = self.starts();
        let mut taken = BTreeSet::new();
        let mut regions = Vec::new();
        for on_one_cell in starts.chunk_by(|one, other| one.1.cell == other.1.cell) {
            if taken.contains(&on_one_cell[0].1.cell) {
                continue;
            }
            let costs = self.costs_from(on_one_cell.to_vec(), MOST_POSITIONS)?;
            let region = &self.on_board(costs.keys()) - &taken;
            taken.extend(&region);
            if !region.is_empty() {
                regions.push(region);
            }
        }
        Some(regions)
    }
}
