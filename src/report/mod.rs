//! Turns what the search found into answers, and into views of them.

mod columns;
mod explain;
mod frames;
mod json;
mod picture;
mod route;
mod scene;
mod solution;
mod terminal;
mod turns;
mod view;

pub(crate) use route::step_bytes;
pub use route::{Route, Step, Value};
pub use solution::{Answer, Solution, Stats};
pub use view::View;
pub(crate) use view::place;
