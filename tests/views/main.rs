//! The views of an answer, `explain`, and the small commands around them.

mod changes;
mod commands;
mod explain;
mod faults;
mod frames;
mod grammar;
mod json;
mod picture;
mod puzzles;
mod scratch;
mod terminal;
