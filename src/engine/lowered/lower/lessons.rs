//! Why a search has to start again, and what it does otherwise then.

use super::SearchOptions;
use crate::engine::lowered::kernel::Width;

/// What a search that had to start again has shown.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Lessons {
    /// Costs have outgrown this width.
    pub outgrown: Option<Width>,
    /// A map or a named search has outgrown this width.
    pub outgrown_by_table: Option<Width>,
    /// How many times a set, a list or the changed cells have outgrown their slots.
    pub slot_doublings: u8,
    /// A cell has changed that was not expected to.
    pub changes_any_cell: bool,
    /// A bit for each offset from the piece at which a set has held a cell.
    pub near_offsets: u64,
    /// A set has held a cell that is not near the piece.
    pub strays_from_piece: bool,
    /// So many nodes were hashed that an array is quicker.
    pub needs_array: bool,
    /// More of a budget has turned out to hurt.
    pub lacks_dominance: bool,
}

/// Why the kernels or the labels that were chosen do not serve.
#[derive(Clone, Copy)]
pub enum Setback {
    /// Costs have outgrown labels of this width.
    NarrowLabels(Width),
    /// A map or a named search has found more than an item of its table holds.
    NarrowTables,
    FewSlots,
    UnexpectedChange,
    /// A set holds a cell at the offset with this bit, or else far from the piece.
    NewOffset(Option<u8>),
    BudgetHurts,
    /// So many nodes are hashed that an array is quicker.
    ManyKeys,
    /// Rows of labels stay nearly empty.
    EmptyRows,
}

impl Setback {
    pub fn amend(self, options: &mut SearchOptions) {
        let table_width = options.table_width();
        let lessons = &mut options.lessons;
        match self {
            Self::NarrowLabels(width) => lessons.outgrown = Some(width),
            Self::NarrowTables => lessons.outgrown_by_table = Some(table_width),
            Self::FewSlots => lessons.slot_doublings += 1,
            Self::UnexpectedChange => lessons.changes_any_cell = true,
            Self::NewOffset(Some(bit)) => lessons.near_offsets |= 1 << bit,
            Self::NewOffset(None) => lessons.strays_from_piece = true,
            Self::BudgetHurts => lessons.lacks_dominance = true,
            Self::ManyKeys => lessons.needs_array = true,
            Self::EmptyRows => options.is_sparse = true,
        }
    }
}
