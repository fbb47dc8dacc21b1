//! The rule language: from a file's text to a typed model, and what can be proven about that model.

pub mod analysis;
pub mod check;
pub mod model;
pub mod syntax;
