//! The parameters and tables that kernels read, and how each is made from a case.

mod bind;
mod by_cell;
mod distances;
mod fill;
mod findings;
mod maps;
mod parameters;
mod rays;
mod requests;
mod targets;

use super::constant::Written;
use super::geometry::{Geometry, Reach};
use super::outline::Identity;
use super::{FIXED_PARAMS, FIXED_TABLES};
use crate::base::cell::{Offset, Turn};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Kernel, ParamId, TableId, Term, Value, Width};
use crate::lang::model::{Finding, Tiles};
use crate::semantics::board::Version;
use crate::semantics::eval::{Arguments, Frame};
use crate::semantics::moves::VariantId;
pub use bind::{BoardChange, StateLayout, Unbound, unless_exhausted};
pub use by_cell::paint;
pub use findings::MULTIPLIER;
pub use maps::source_item;
pub use rays::{RAY_ENDS, RAY_GOES_ON};
pub use requests::Request;
pub use targets::TargetIndex;

#[derive(Clone, PartialEq)]
pub enum Parameter {
    BoardLength(usize),
    /// On a padded board of one word, a bit for each cell that no piece may cover.
    SolidCells,
    Number(Written),
    /// Its index.
    Cell(Written),
    Coordinate(Written, usize),
    Length(Written),
    /// One field of the mask of all that a state can hold and that this aggregate seeks.
    Sought {
        aggregate: Written,
        state: usize,
        field: usize,
    },
    /// One word of the mask of the board's cells that may change, and were read as one of these tiles.
    CellsAsRead {
        tiles: u128,
        state: usize,
        word: usize,
    },
    /// One field of a set, in the form of a state.
    SetField {
        set: Written,
        state: usize,
        field: usize,
    },
}

/// What a table holds. Unless it says otherwise, it has an item for each cell of the padded board.
#[derive(Clone, PartialEq)]
pub enum Content {
    Kinds,
    Symbols,
    /// Before any `value` clause.
    Values,
    /// Whether a `put` gave the cell its value.
    IsPut,
    Map(usize),
    /// Whether the cell is in this set.
    Membership(Written),
    /// The place of the cell's bit in a state's mask.
    Bits {
        state: usize,
        none: u32,
    },
    /// By the place of a bit, its cell.
    Members(usize),
    /// The code that the cell has, in the form of this state, while it is as it was read.
    FirstCodes(usize),
    /// The words of a constant list.
    Items(Written),
    /// How many cells a `scan` by steps of this much passes, from this one on.
    Scan(Tiles, i64),
    /// How many steps of this much a slide takes.
    Slide(VariantId, i64),
    /// 1 more than the steps to where the goal wants such a thing, or 0 on a dead cell.
    Distances(Tracked),
    /// The cell's rank in the frame. The last index, which stands for no cell, has the last rank of so many bits.
    Ranks(u32),
    /// By a rank of so many bits, its cell.
    RankedCells(u32),
    /// The values of a term that have been worked out, with this many items for each cell.
    Memo {
        term: Written,
        /// What the term sees of the move: its offset, its turn, and the way from `here` to `there`.
        copy: (Option<Offset>, Turn, Option<Offset>),
        items_per_cell: usize,
    },
    /// For each cell, this many values that it alone decides. `group` tells such tables apart.
    Parts {
        group: usize,
        count: usize,
    },
    /// 1 more than what this look-up in a named search gives, or 0 for `never`.
    Finding(Written),
    /// A hash table of the arguments that a named search has been asked for.
    Directory(Asked),
    /// A `Finding` for each entry of that directory, one after another.
    Pool(Asked),
}

/// A named search whose arguments change while a kernel runs.
#[derive(Clone, Copy, PartialEq)]
pub struct Asked {
    pub search: usize,
    pub finding: Finding,
    /// How many numbers its arguments are.
    pub numbers: usize,
}

/// Something that moves, and that the goal wants on certain cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tracked {
    /// The members of this state.
    Members(usize),
    /// The pieces of the class that begins with this one.
    Pieces(usize),
}

/// What a table was made from, besides the board.
#[derive(Clone, Default, PartialEq)]
enum Source {
    #[default]
    Nothing,
    Value(Option<Identity>),
    /// The version of the `Universes`.
    Universes(u64),
    /// A named search's epoch, and its arguments.
    Search(u64, Arguments),
}

struct TableSpec {
    content: Content,
    width: Width,
    is_loaded: bool,
    source: Source,
    /// The items that are not 0, if they are known and few.
    written: Option<Vec<u32>>,
    /// How many entries a directory has.
    entries: usize,
}

pub struct Resources {
    geometry: Geometry,
    parameters: Vec<Parameter>,
    /// A table comes after those that its prelude reads.
    tables: Vec<TableSpec>,
    preludes: Vec<(Content, Kernel)>,
    pub targets: Vec<TargetIndex>,
    skip_tables: usize,
    /// The board and the frame of the tables in memory, if they are these.
    bound: Option<(Version, Frame)>,
    /// The padding round the board with which no load of a nearby cell needs a bounds test.
    pub wanted_padding: Reach,
    /// Those that the kernels have taken on their own.
    pub shortcuts: Shortcuts,
}

fn table_id(place: usize) -> TableId {
    TableId((FIXED_TABLES + place) as u32)
}

fn param_id(place: usize) -> ParamId {
    ParamId((FIXED_PARAMS + place) as u32)
}

impl Resources {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            parameters: Vec::new(),
            tables: Vec::new(),
            preludes: Vec::new(),
            targets: Vec::new(),
            skip_tables: 0,
            bound: None,
            wanted_padding: Reach::NONE,
            shortcuts: Shortcuts::empty(),
        }
    }

    pub fn parameter(&mut self, parameter: Parameter) -> ParamId {
        let known = self.parameters.iter().position(|known| *known == parameter);
        param_id(known.unwrap_or_else(|| {
            self.parameters.push(parameter);
            self.parameters.len() - 1
        }))
    }

    pub fn table(&mut self, content: Content, width: Width) -> TableId {
        let known = self
            .tables
            .iter()
            .position(|known| known.content == content && known.width == width);
        table_id(known.unwrap_or_else(|| {
            self.tables.push(TableSpec {
                content,
                width,
                is_loaded: false,
                source: Source::Nothing,
                written: None,
                entries: 0,
            });
            self.tables.len() - 1
        }))
    }

    /// The table with this content, if a kernel loads from it.
    pub fn loaded(&self, content: &Content) -> Option<TableId> {
        let is_it = |known: &TableSpec| known.is_loaded && known.content == *content;
        self.tables.iter().position(is_it).map(table_id)
    }

    /// Whether a kernel may stop to have a named search run.
    pub fn has_directory(&self) -> bool {
        let mut tables = self.tables.iter();
        tables.any(|entry| matches!(entry.content, Content::Directory(_)))
    }

    pub fn has_prelude(&self, content: &Content) -> bool {
        self.preludes.iter().any(|(known, _)| known == content)
    }

    /// Adds a prelude: a kernel that runs before the search, and from whose records a table is made.
    pub fn add_prelude(&mut self, content: Content, kernel: Kernel) {
        if !self.has_prelude(&content) {
            self.preludes.push((content, kernel));
        }
    }

    pub fn preludes(&self) -> usize {
        self.preludes.len()
    }

    /// Whether a term has one value throughout a search, given its operands.
    pub fn is_fixed(&self, term: &Term<Value>) -> bool {
        match term {
            Term::Param(param) => param.0 as usize >= FIXED_PARAMS,
            Term::Load(table, _, _) => {
                (table.0 as usize)
                    .checked_sub(FIXED_TABLES)
                    .is_some_and(|place| {
                        let content = &self.tables[place].content;
                        !matches!(
                            content,
                            Content::Memo { .. } | Content::Directory(_) | Content::Pool(_)
                        )
                    })
            }
            Term::Input(_) | Term::Read(_) | Term::Item(..) => false,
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
        for index in &self.targets {
            loaded.extend(&index.kernel.program().loads);
        }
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
