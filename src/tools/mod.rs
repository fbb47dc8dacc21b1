//! What is built on a solver: views of answers, explanations, generated inputs and verdicts.

pub mod compare;
mod explain;
pub mod generate;
pub mod view;
