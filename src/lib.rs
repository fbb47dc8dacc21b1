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

mod analysis;
mod bfs;
mod board;
mod case_data;
mod cell;
mod check;
mod compare;
mod error;
mod eval;
mod generate;
mod input;
mod kernel;
mod limits;
mod lint;
mod live;
mod lower;
mod meter;
mod model;
mod moves;
mod pages;
#[cfg(feature = "playground")]
mod playground;
mod queue;
mod report;
mod rules;
mod search;
mod shortcut;
mod simd;
mod solve;
mod syntax;
mod table;
mod validate;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

pub use cell::Cell;
pub use compare::{Comparison, Difference};
pub use error::{Diagnostic, Error, ErrorKind, printable};
pub use generate::{Generator, Objective, Sample};
pub use input::Input;
pub use live::{Distances, InputValue, Move, Position, Puzzle, Symbol};
pub use report::{Answer, Route, Solution, Stats, Step, Value, View};
pub use rules::{Example, Rules};
pub use search::Engine;
pub use solve::{Case, Cases, Options, Solver};
