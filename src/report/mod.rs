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

#[cfg(feature = "playground")]
pub(crate) use frames::{Caption, Timeline, tiles_beneath};
pub(crate) use route::step_bytes;
pub use route::{Route, Step, Value};
#[cfg(feature = "playground")]
pub(crate) use scene::Scene;
pub use solution::{Answer, Solution, Stats};
pub use view::View;
pub(crate) use view::place;
