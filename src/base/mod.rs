//! What every layer needs, and what knows nothing of rules.

pub mod cell;
pub mod error;
pub mod limits;
pub mod meter;
pub mod pages;
pub mod queue;
pub mod shortcut;
