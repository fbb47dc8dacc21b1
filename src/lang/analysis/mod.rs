//! The preconditions of the shortcuts, as pure functions of the rules.
//!
//! They fail closed. Each takes a `Move` or a `Tile` apart in full, with no `..`, so that a new clause
//! does not compile until it has been judged. Expressions are judged by their `Uses` and `Trend`, which
//! list every operator, or are compared with one normal form and otherwise declined.

mod budget;
mod changes;
pub mod dead_cells;
mod destruction;
mod inputs;
mod moves;
mod pieces;
mod search;
mod sets;
mod to_any;
mod waypoints;

pub use budget::Budget;
pub use changes::{BoardChanges, Distinctions};
pub use destruction::reason_to_remember;
pub use inputs::Inputs;
pub use moves::*;
pub use pieces::{Demand, demand, joined_pieces_stay_clear, named_pieces, pieces_have_places};
pub use search::*;
pub use sets::{SetGrowth, may_stay_near};
pub use to_any::{Branch, Link, branches, conjunct_branch, listed_targets};
pub use waypoints::WaypointRules;
