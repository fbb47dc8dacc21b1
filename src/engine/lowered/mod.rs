//! The engine for most rules: `lower` writes the moves as a `kernel`, and `search` runs it.

pub mod kernel;
pub mod lower;
pub mod search;
