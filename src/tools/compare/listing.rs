//! The part of an output that lists the route, so that each move adds its items at the end.

use std::slice;

use super::template::{Template, filter_and_body, is_path, with_constant};
use crate::base::error::Fault;
use crate::lang::model::Type;
use crate::lang::model::expr::{Collection, Expr, Fact, Fold, Op, Over};
use crate::semantics::eval::{Facts, Machine};

pub struct Listing {
    pub joiner: Expr,
    /// `None` for the labels of `route`.
    pub cells: Option<CellItems>,
    pub breaks_lines: bool,
}

/// How each cell of `path` is listed.
pub struct CellItems {
    /// In `filter` and `item`, `path` means the last `window` cells so far, the latest first.
    filter: Option<Expr>,
    item: Expr,
    pub window: usize,
    variable: ItemBinding,
}

enum ItemBinding {
    None,
    /// The slot of `c`, in `join(c in path: ...)`.
    Cell(usize),
    /// The slot of `i`, in `join(i in first..moves + ahead: ...)`.
    Index {
        slot: usize,
        first: i64,
        ahead: i64,
    },
}

impl Listing {
    pub fn of(expr: &Expr, template: &Template) -> Option<Self> {
        let text = |text: &str| Expr::leaf(Op::Text(text.into()), Type::Text, expr.span);
        let (joiner, cells) = match (&expr.op, &expr.args[..]) {
            (Op::Route, []) => (text(""), None),
            (Op::Route, [joiner]) => (joiner.clone(), None),
            (Op::Aggregate(Fold::Join, ..), [.., joiner, _]) => {
                (joiner.clone(), Some(CellItems::of(expr, template)?))
            }
            (Op::Show(Type::List(kind)), [list]) => {
                let mut cells = CellItems::of(list, template)?;
                cells.item = cells.item.inside(Op::Show(*kind.clone()), Type::Text);
                (text(", "), Some(cells))
            }
            _ => return None,
        };
        (!template.varies(&joiner)).then(|| Self {
            joiner,
            cells,
            breaks_lines: template.breaks_lines(expr),
        })
    }
}

impl CellItems {
    fn of(list: &Expr, template: &Template) -> Option<Self> {
        if is_path(list) {
            let args = vec![list.clone(), Expr::number(0, list.span)];
            return Some(Self {
                filter: None,
                item: Expr::new(Op::Index(Collection::List), args, Type::Cell, list.span),
                window: 1,
                variable: ItemBinding::None,
            });
        }
        let Op::Aggregate(Fold::Join | Fold::List, over, slot) = list.op else {
            return None;
        };
        let variable = match (over, &list.args[..]) {
            (Over::Items(_), [items, ..]) if is_path(items) => ItemBinding::Cell(slot),
            (Over::Range, [first, last, ..]) => match (&first.op, with_constant(last)) {
                (&Op::Number(first), (last, ahead))
                    if last.op == Op::Fact(Fact::Moves) && first >= ahead =>
                {
                    ItemBinding::Index { slot, first, ahead }
                }
                _ => return None,
            },
            _ => return None,
        };
        let (mut filter, mut item) = filter_and_body(list);
        let mut window = 1;
        for part in filter.iter_mut().chain([&mut item]) {
            window = window.max(narrow_to_window(part, &variable, template)?);
        }
        Some(Self {
            filter,
            item,
            window,
            variable,
        })
    }

    /// Whether an item depends on the number of moves before it.
    pub fn is_by_index(&self) -> bool {
        matches!(self.variable, ItemBinding::Index { .. })
    }

    /// The item that the latest cell adds after so many moves, if any. `facts` have the window as their stops.
    pub fn item(
        &self,
        moves: usize,
        facts: Facts,
        machine: &mut Machine,
    ) -> Result<Option<String>, Fault> {
        match self.variable {
            ItemBinding::None => {}
            ItemBinding::Cell(slot) => {
                let cell = machine.pack(facts.stops[0]);
                machine.set_local(slot, cell);
            }
            ItemBinding::Index { first, ahead, .. } if moves as i64 + ahead < first => {
                return Ok(None);
            }
            ItemBinding::Index { slot, ahead, .. } => machine.set_local(slot, moves as i64 + ahead),
        }
        machine.begin_answer(facts)?;
        let passes = self
            .filter
            .as_ref()
            .map_or(Ok(true), |test| machine.test(test));
        if passes == Ok(true) {
            return machine.finish_answer(slice::from_ref(&self.item)).map(Some);
        }
        machine.finish_answer(&[])?;
        Ok(passes.map(|_| None)?)
    }
}

/// Turns each `path[i - 1]` and the like into an index of the window, and gives the window's size.
/// `None` if `expr` sees more of the route than that.
fn narrow_to_window(expr: &mut Expr, variable: &ItemBinding, template: &Template) -> Option<usize> {
    if !template.varies(expr) {
        return Some(0);
    }
    match (&expr.op, &mut expr.args[..], variable) {
        (Op::Index(_), [list, index], &ItemBinding::Index { slot, ahead, .. }) if is_path(list) => {
            let (counter, offset) = with_constant(index);
            let back = usize::try_from(-(ahead + offset)).ok();
            let back = back.filter(|_| counter.op == Op::Local(slot))?;
            *index = Expr::number(back as i64, index.span);
            Some(back + 1)
        }
        (op, _, _) if template.varies_by(op) => None,
        (_, args, _) => args.iter_mut().try_fold(0, |window, arg| {
            Some(narrow_to_window(arg, variable, template)?.max(window))
        }),
    }
}
