//! The engines that find a cost alone from a complete move table.

pub mod flat;
pub mod query;
pub mod table;
pub mod word;
