//! What is built on a solver: views of answers, explanations, generated inputs, verdicts and help for editors.

pub mod compare;
pub mod editor;
mod explain;
pub mod generate;
pub mod view;
pub mod why;
