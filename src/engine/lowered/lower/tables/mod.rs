//! The parameters and tables that kernels read, and how each is made from a case.

mod bind;
mod by_cell;
mod maps;
mod patch;
mod rays;

use super::geometry::{Geometry, Reach};
use super::{FIXED_PARAMS, FIXED_TABLES};
use crate::engine::lowered::kernel::{Kernel, ParamId, TableId, Term, Value, Width};
use crate::lang::model::Tiles;
use crate::lang::model::expr::Expr;
use crate::semantics::moves::VariantId;
pub use bind::{StateLayout, Unbound};
pub use by_cell::paint;
pub use maps::source_item;
pub use rays::{RAY_ENDS, RAY_GOES_ON};

/// An expression at one place in the rules.
#[derive(Clone, Copy)]
pub struct Written<'a>(&'a Expr);

impl<'a> From<&'a Expr> for Written<'a> {
    fn from(expr: &'a Expr) -> Self {
        Self(expr)
    }
}

impl PartialEq for Written<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

#[derive(Clone, PartialEq)]
pub enum Parameter<'a> {
    BoardLength(usize),
    Number(Written<'a>),
    /// Its index.
    Cell(Written<'a>),
    Length(Written<'a>),
    /// One field of a set, in the form of a state.
    SetField {
        set: Written<'a>,
        state: usize,
        field: usize,
    },
}

/// What a table holds. Unless it says otherwise, it has an item for each cell of the padded board.
#[derive(Clone, PartialEq)]
pub enum Content<'a> {
    Kinds,
    Symbols,
    /// Before any `value` clause.
    Values,
    /// Whether a `put` gave the cell its value.
    IsPut,
    Map(usize),
    /// Whether the cell is in this set.
    Membership(Written<'a>),
    /// The place of the cell's bit in a state's mask.
    Bits {
        state: usize,
        none: u32,
    },
    /// By the place of a bit, its cell.
    Members(usize),
    /// The words of a constant list.
    Items(Written<'a>),
    /// How many steps of this much `scan` takes.
    Scan(Tiles, i64),
    /// How many steps of this much a slide takes.
    Slide(VariantId, i64),
    /// Whether the cell is live for the members of a state.
    Live(usize),
    /// For each cell, this many values that it alone decides. `group` tells such tables apart.
    Parts {
        group: usize,
        count: usize,
    },
    /// What this look-up in a named search gives, with -1 for `never`.
    Finding(Written<'a>),
}

struct TableSpec<'a> {
    content: Content<'a>,
    width: Width,
    is_loaded: bool,
}

pub struct Resources<'a> {
    geometry: Geometry,
    parameters: Vec<Parameter<'a>>,
    /// A table comes after those that its prelude reads.
    tables: Vec<TableSpec<'a>>,
    preludes: Vec<(Content<'a>, Kernel)>,
    skip_tables: usize,
    /// The padding round the board with which no load of a nearby cell needs a bounds test.
    pub wanted_padding: Reach,
}

fn table_id(place: usize) -> TableId {
    TableId((FIXED_TABLES + place) as u32)
}

fn param_id(place: usize) -> ParamId {
    ParamId((FIXED_PARAMS + place) as u32)
}

impl<'a> Resources<'a> {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            parameters: Vec::new(),
            tables: Vec::new(),
            preludes: Vec::new(),
            skip_tables: 0,
            wanted_padding: Reach::NONE,
        }
    }

    pub fn parameter(&mut self, parameter: Parameter<'a>) -> ParamId {
        let known = self.parameters.iter().position(|known| *known == parameter);
        param_id(known.unwrap_or_else(|| {
            self.parameters.push(parameter);
            self.parameters.len() - 1
        }))
    }

    pub fn table(&mut self, content: Content<'a>, width: Width) -> TableId {
        let known = self
            .tables
            .iter()
            .position(|known| known.content == content && known.width == width);
        table_id(known.unwrap_or_else(|| {
            self.tables.push(TableSpec {
                content,
                width,
                is_loaded: false,
            });
            self.tables.len() - 1
        }))
    }

    pub fn has_prelude(&self, content: &Content) -> bool {
        self.preludes.iter().any(|(known, _)| known == content)
    }

    /// Adds a prelude: a kernel that runs before the search, and from whose records a table is made.
    pub fn add_prelude(&mut self, content: Content<'a>, kernel: Kernel) {
        if !self.has_prelude(&content) {
            self.preludes.push((content, kernel));
        }
    }

    pub fn preludes(&self) -> usize {
        self.preludes.len()
    }

    /// Whether a term has one value throughout a search, given its operands.
    pub fn is_fixed(term: &Term<Value>) -> bool {
        match term {
            Term::Param(param) => param.0 as usize >= FIXED_PARAMS,
            Term::Load(table, _, _) => table.0 as usize >= FIXED_TABLES,
            Term::Input(_) | Term::Read(_) => false,
            Term::Constant(_)
            | Term::Unary(_, _)
            | Term::Binary(_, _, _)
            | Term::Select(_, _, _)
            | Term::LookUp(_, _) => true,
        }
    }

    pub fn add_skip_table(&mut self) -> usize {
        self.skip_tables += 1;
        self.skip_tables - 1
    }

    /// Many tables are asked for by terms that turn out to be unused. Those are never made.
    pub fn keep_only_what_is_loaded<'k>(&mut self, kernels: impl Iterator<Item = &'k Kernel>) {
        let mut loaded: Vec<TableId> = kernels
            .flat_map(|kernel| &kernel.program().loads)
            .copied()
            .collect();
        for (place, entry) in self.tables.iter_mut().enumerate().rev() {
            entry.is_loaded = loaded.contains(&table_id(place));
            if let Some((_, prelude)) = self
                .preludes
                .iter()
                .find(|(known, _)| entry.is_loaded && *known == entry.content)
            {
                loaded.extend(&prelude.program().loads);
            }
        }
    }
}
