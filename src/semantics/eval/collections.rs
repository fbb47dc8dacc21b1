//! The operators on lists and sets.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::heap::NEVER;
use super::heap::Packed;
use super::{Machine, Stop};
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::lang::model::Tiles;
use crate::lang::model::expr::{Collection, Element, Expr, Op};

impl Machine<'_> {
    pub(super) fn combine_sets(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let left = self.value(&expr.args[0])?;
        let right = self.value(&expr.args[1])?;
        if left < 0 || right < 0 {
            self.charge_values(self.heap.size(left) + self.heap.size(right))?;
        }
        Ok(match expr.op {
            Op::Union => self.heap.union(left, right),
            _ => self.heap.difference(left, right),
        })
    }

    pub(super) fn sorted(&mut self, list: &Expr, element: Element) -> Result<Packed, Stop> {
        let mut items = self.members(list, Collection::List)?;
        self.charge_values(items.len())?;
        self.heap.sort(&mut items, element);
        Ok(self.heap.list(&items))
    }

    /// `bits(n)`. A set of small numbers is stored as a bit mask, so this is `n` itself.
    pub(super) fn bits(&mut self, number: &Expr) -> Result<Packed, Stop> {
        match self.integer(number)? {
            bits @ 0.. => Ok(bits),
            negative => Err(Fault::at(
                number.span,
                format!("`bits` needs 0 or more, but this is {negative}"),
            )
            .label("negative")
            .into()),
        }
    }

    /// The set of the cells of these tiles.
    pub(super) fn all(&mut self, tiles: &Tiles) -> Result<Packed, Stop> {
        let mut count = 0;
        self.board.find(tiles, self.alphabet, |_| {
            count += 1;
            true
        });
        self.meter.tick(self.board.size.cells())?;
        self.charge_values(count)?;
        let mut points = Vec::with_capacity(count);
        self.board.find(tiles, self.alphabet, |cell| {
            points.push(self.heap.point(cell));
            true
        });
        Ok(self.heap.set(points, Element::Cell))
    }

    pub(super) fn index(&mut self, expr: &Expr, collection: Collection) -> Result<Packed, Stop> {
        let owner = self.value(&expr.args[0])?;
        let index = self.integer(&expr.args[1])?;
        let place = usize::try_from(index).unwrap_or(usize::MAX);
        let item = match collection {
            Collection::List => self.heap.items(owner).get(place).copied(),
            Collection::Set(_) => {
                self.meter.tick(self.heap.size(owner))?;
                self.heap.members(owner, collection).get(place).copied()
            }
        };
        item.ok_or_else(|| index_fault(expr, index, self.heap.size(owner)))
    }

    /// A list that is written out, or made from another.
    pub(super) fn make_list(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let args = &expr.args[..];
        let mut items = match expr.op {
            Op::List => args
                .iter()
                .map(|arg| self.value(arg))
                .collect::<Result<SmallVec<_>, _>>()?,
            _ => self.members(&args[0], Collection::List)?,
        };
        match expr.op {
            Op::Append => items.extend(self.members(&args[1], Collection::List)?),
            Op::Take => match self.value(&args[1])? {
                NEVER => {}
                count => items.truncate(usize::try_from(count.max(0)).unwrap_or(usize::MAX)),
            },
            Op::Replace => {
                let (index, size) = (self.integer(&args[1])?, items.len());
                let item = usize::try_from(index)
                    .ok()
                    .and_then(|place| items.get_mut(place));
                *item.ok_or_else(|| index_fault(expr, index, size))? = self.value(&args[2])?;
            }
            _ => {}
        }
        Ok(self.pack_list(&items)?)
    }

    pub(super) fn group(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let first = self.point(&expr.args[0])?;
        let members = self.members(&expr.args[1], Collection::Set(Element::Cell))?;
        self.unless_assumed(())?;
        // A hash set of cells takes several times the room of their words.
        self.charge_values(4 * members.len())?;
        let mut left: FxHashSet<_> = members
            .iter()
            .map(|&member| self.heap.cell(member))
            .collect();
        let mut joined = Vec::from_iter(left.take(&first));
        let mut done = 0;
        while let Some(&cell) = joined.get(done) {
            let steps = Offset::COMPASS
                .into_iter()
                .chain([Offset::ABOVE, Offset::BELOW]);
            joined.extend(steps.filter_map(|step| left.take(&self.wrap(cell.plus(step)?))));
            done += 1;
        }
        Ok(self.set_of_cells(&joined)?)
    }
}

fn index_fault(expr: &Expr, index: i64, size: usize) -> Stop {
    Fault::at(expr.span, format!("the index {index} is out of range"))
        .label(format!("the size is {size}"))
        .help("indices count from 0; a `when` that comes first can keep a move away from here")
        .into()
}
