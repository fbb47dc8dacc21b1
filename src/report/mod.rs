//! Turns what the search found into answers, and into views of them.

mod route;
mod solution;

pub use route::{Route, Step, Value};
pub use solution::{Answer, Solution, Stats};
