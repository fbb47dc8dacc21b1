//! What searches have found, as values.

use smallvec::SmallVec;

use super::heap::{NEVER, Packed};
use super::searches::Found;
use super::{Machine, Stop};
use crate::Cell;
use crate::base::error::Fault;
use crate::lang::model::Finding;
use crate::lang::model::expr::{Element, Expr};
use crate::semantics::board::Size;

/// The numbers that a named search is given. A cell or an offset is three.
pub type Arguments = SmallVec<[i64; 6]>;

/// A division of some of the board's cells.
#[derive(Debug)]
pub struct Regions {
    pub size: Size,
    /// For each cell in reading order, 1 more than the index of its region, or 0.
    pub numbers: Vec<u32>,
    pub count: usize,
}

impl Regions {
    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        if !self.size.contains(cell) {
            return None;
        }
        (self.numbers[self.size.rank(cell)] as usize).checked_sub(1)
    }
}

impl Machine<'_> {
    /// Asks a named search, which runs unless it has already found this.
    pub(super) fn ask(
        &mut self,
        expr: &Expr,
        search: usize,
        finding: Finding,
    ) -> Result<Packed, Stop> {
        self.unless_assumed(())?;
        if !self.has_input {
            return Err(Stop::UNKNOWN);
        }
        let (given, cell) = expr
            .args
            .split_at(expr.args.len() - usize::from(finding.takes_cell()));
        let mut arguments = Arguments::new();
        for argument in given {
            if argument.ty.is_point() {
                let Cell { level, row, col } = self.point(argument)?;
                arguments.extend([level, row, col]);
            } else {
                arguments.push(self.value(argument)?);
            }
        }
        let cell = match cell.first() {
            Some(cell) => self.point(cell)?,
            None => Cell::STAY,
        };
        if expr.ty.is_number() {
            if let Some(Found::Number(number)) =
                self.searches.known(search, &arguments, finding, cell)
            {
                return Ok(number.unwrap_or(NEVER));
            }
            return self.find(expr, search, finding, &arguments, cell);
        }
        let key = (search, finding, arguments);
        if let Some(&value) = self.found.get(&key) {
            return Ok(value);
        }
        let value = self.find(expr, search, finding, &key.2, cell)?;
        self.found.insert(key, value);
        Ok(value)
    }

    fn find(
        &mut self,
        expr: &Expr,
        search: usize,
        finding: Finding,
        arguments: &Arguments,
        cell: Cell,
    ) -> Result<Packed, Stop> {
        let found = self
            .searches
            .ask(search, arguments, finding, cell, &mut self.meter);
        Ok(match found.map_err(|fault| fault.or_at(expr.span))? {
            Found::Number(number) => number.unwrap_or(NEVER),
            Found::Cells(cells) => self.set_of_cells(&cells)?,
            Found::Regions(regions) => self.list_of_regions(&regions)?,
        })
    }

    pub(super) fn set_of_cells(&mut self, cells: &[Cell]) -> Result<Packed, Fault> {
        self.charge_values(cells.len())?;
        let points = cells.iter().map(|&cell| self.heap.point(cell)).collect();
        Ok(self.heap.set(points, Element::Cell))
    }

    pub(super) fn list_of_regions(&mut self, regions: &Regions) -> Result<Packed, Fault> {
        // The sets, and a list for each while they are gathered.
        self.charge_values(regions.numbers.len() + 4 * regions.count)?;
        let mut members = vec![Vec::new(); regions.count];
        for cell in regions.size.iter() {
            if let Some(index) = regions.index(cell) {
                members[index].push(self.heap.point(cell));
            }
        }
        let sets: Vec<Packed> = members
            .into_iter()
            .map(|points| self.heap.set(points, Element::Cell))
            .collect();
        Ok(self.heap.list(&sets))
    }
}
