//! Holds a run to its limits on time and memory.

mod clock;

pub use clock::Clock;
