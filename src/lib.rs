//! Describe a grid puzzle in a short `.rules` file, and get its cheapest route.
//!
//! Load [`Rules`], read the [`Case`]s of an [`Input`], and give each to a [`Solver`]:
//!
//! ```
//! use gridrule::{Input, Options, Rules, Solver};
//!
//! let rules = Rules::load("tank")?;
//! let input = Input::new("sample", "3 4\nYBEB\nEERE\nSSTE\n0 0\n");
//! let mut solver = Solver::new(&rules, &Options::new().route(true));
//! for case in rules.cases(&input) {
//!     let solution = solver.solve(&case?)?;
//!     let answer = &solution.answers()[0];
//!     assert_eq!(answer.cost(), Some(8));
//!     assert_eq!(answer.route().unwrap().steps[0].action.as_ref(), "shoot");
//! }
//! # Ok::<(), gridrule::Error>(())
//! ```
//!
//! [`Rules::solve_all`] does the same on every core. A [`View`] shows an answer as a list of turns,
//! a board for a terminal, a picture or JSON. An [`Error`] is a [`miette::Diagnostic`] that
//! points into the rule file or the input.
//!
//! A [`Puzzle`] needs no text: it holds a board that a program can edit, search and play.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![deny(unsafe_code)]

mod base;
mod emit;
mod engine;
mod input;
mod lang;
#[cfg(feature = "playground")]
mod playground;
mod semantics;
mod solve;
mod tools;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

pub use base::cell::Cell;
pub use base::error::{Diagnostic, Error, ErrorKind, printable};
pub use engine::Engine;
pub use input::Input;
pub use solve::live::{Distances, InputValue, Move, Position, Puzzle, Symbol};
pub use solve::reason::{Clause, Payment, Refusal};
pub use solve::rules::{Example, Rules};
pub use solve::{
    Answer, Case, Cases, Change, Options, Route, Solution, Solver, Stats, Step, Value,
};
pub use tools::compare::{Comparison, Difference};
pub use tools::editor;
pub use tools::generate::{Generator, Objective, Sample};
pub use tools::view::View;
pub use tools::why::Terminal;
