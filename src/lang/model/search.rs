//! Named searches.

use super::{Model, Put, Variable};
use crate::base::error::Span;

/// The file's puzzle with some statements changed.
#[derive(Clone, Debug)]
pub struct NamedSearch {
    pub name: String,
    pub span: Span,
    /// The variables that receive the arguments. Their slots follow the file's in `model.reads`.
    pub parameters: Vec<(String, Variable)>,
    pub puts: Vec<Put>,
    /// The file's slots that it reads, itself or through other searches.
    pub inputs: Vec<usize>,
    /// What the rules ask of it.
    pub asked: Vec<Finding>,
    /// It has no input, promises, output or searches: its `Op::Search`es index the file's list.
    pub model: Model,
}

/// What can be asked of a named search.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Finding {
    Cost,
    /// `s[cell]`.
    CostAt,
    Reached,
    Routes,
    /// `s.routes(M)`. `M` follows the search's own arguments.
    RoutesModulo,
    Cells,
    Cheapest,
    Regions,
    /// `s.region[cell]`.
    RegionAt,
}

impl Finding {
    /// Whether a cell follows the search's own arguments.
    pub fn takes_cell(self) -> bool {
        matches!(self, Self::CostAt | Self::RegionAt)
    }
}
