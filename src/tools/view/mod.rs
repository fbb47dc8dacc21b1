//! Shows an answer as a list of turns, a board for a terminal, a picture or JSON.

mod answer;
pub(super) mod columns;
mod frames;
mod json;
mod picture;
mod scene;
mod terminal;
mod travel;
mod turns;

pub use answer::View;
pub(crate) use answer::place;
pub(crate) use frames::last_frame;
#[cfg(feature = "playground")]
pub(crate) use frames::{Caption, Timeline, tiles_beneath, tiles_in};
#[cfg(feature = "playground")]
pub(crate) use scene::Scene;
pub(crate) use terminal::board_with_marks;
#[cfg(feature = "playground")]
pub(crate) use turns::deed;
