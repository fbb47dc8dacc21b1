//! What searches have found, as values.

use smallvec::SmallVec;

use super::heap::{NEVER, Packed};
use super::searches::{Findings, Found};
use super::{Machine, Stop};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::{Account, Meter};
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
    pub fn none(size: Size, meter: &mut Meter) -> Result<Self, Fault> {
        meter.charge_more(Account::Answers, size.cells() * size_of::<u32>())?;
        Ok(Self {
            size,
            numbers: vec![0; size.cells()],
            count: 0,
        })
    }

    /// Adds the cell to the region after the last, if it is on the board and in none. Says whether it did.
    #[inline]
    pub fn claim(&mut self, cell: Cell) -> bool {
        let is_free = self.size.contains(cell) && self.index(cell).is_none();
        if is_free {
            self.numbers[self.size.rank(cell)] = self.count as u32 + 1;
        }
        is_free
    }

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
        let arguments = self.arguments(given)?;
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

    pub fn arguments(&mut self, given: &[Expr]) -> Result<Arguments, Stop> {
        let mut arguments = Arguments::new();
        for argument in given {
            if argument.ty.is_point() {
                let Cell { level, row, col } = self.point(argument)?;
                arguments.extend([level, row, col]);
            } else {
                arguments.push(self.value(argument)?);
            }
        }
        Ok(arguments)
    }

    /// All that a named search has found for these arguments, once it has found this much.
    pub fn findings(
        &mut self,
        search: usize,
        arguments: &Arguments,
        finding: Finding,
    ) -> Result<&Findings, Fault> {
        (self.searches).findings(search, arguments, finding, &mut self.meter)
    }

    /// The members of `s.cells`, without making the set.
    pub(super) fn cells_reached(
        &mut self,
        expr: &Expr,
        search: usize,
    ) -> Result<SmallVec<[Packed; 16]>, Stop> {
        self.unless_assumed(())?;
        if !self.has_input {
            return Err(Stop::UNKNOWN);
        }
        let arguments = self.arguments(&expr.args)?;
        let found = (self.searches).findings(search, &arguments, Finding::Cells, &mut self.meter);
        let found = found.map_err(|fault| fault.or_at(expr.span))?;
        let mut points = Vec::new();
        if let Some(costs) = &found.distances {
            self.meter.afford(costs.reached * size_of::<Packed>())?;
            points.reserve(costs.reached);
            costs.for_each_cell(|cell| points.push(self.heap.point(cell)));
        }
        Ok(points.into())
    }

    fn find(
        &mut self,
        expr: &Expr,
        search: usize,
        finding: Finding,
        arguments: &Arguments,
        cell: Cell,
    ) -> Result<Packed, Stop> {
        let found = self.findings(search, arguments, finding);
        let found = found.map_err(|fault| fault.or_at(expr.span))?;
        Ok(match found.get(finding, cell).ok_or(Stop::UNKNOWN)? {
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
