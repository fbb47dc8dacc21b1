//! Explains an answer by the clauses that led to it.

mod labels;
pub mod no_route;
mod obstacles;
mod payments;
mod position;
mod survey;

use std::time::Duration;

use web_time::Instant;

use crate::base::error::{Fault, abridged};
use crate::{Case, Clause, Error, Options, Rules, Solver};

/// How [`Rules::why`] draws a board.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    /// In columns.
    pub width: usize,
    /// Whether it takes ANSI colours.
    pub color: bool,
}

impl Rules {
    /// Says, for people, what stops every route of a case or, if it has one, what each move pays and to which clause.
    /// Under `goal each`, that is for the first goal with no route, or else the first. The wording may change.
    ///
    /// ```
    /// use gridrule::{Input, Options, Rules, Terminal};
    ///
    /// let (rules, input) = (Rules::load("keys")?, Input::new("locked", "SAE"));
    /// let case = rules.cases(&input).next().unwrap()?;
    /// let text = rules.why(&case, &Options::new(), Terminal { width: 80, color: false })?;
    /// assert!(text.contains("`there.value in keys` is false"));
    /// # Ok::<(), gridrule::Error>(())
    /// ```
    pub fn why(&self, case: &Case, options: &Options, terminal: Terminal) -> Result<String, Error> {
        let explain = || {
            if !self.seeks_route() {
                return Err(Fault::plain(
                    "these rules ask for no route, so there is none to explain",
                )
                .help("give them a `start` and a `goal`"));
            }
            let deadline = Deadline::new(options);
            let mut solver = Solver::new(self, options);
            let mut arrivals = solver.arrivals(case)?.arrivals;
            if arrivals.is_empty() {
                return Ok(format!(
                    "Case {} has no answer, since `goal each` names no cell of its board.\n",
                    case.number()
                ));
            }
            let first_lost = arrivals.iter().position(|arrival| arrival.cost.is_none());
            let arrival = arrivals.swap_remove(first_lost.unwrap_or(0));
            match arrival.cost {
                Some(_) => payments::describe(case, &arrival, &mut solver.runner.moves),
                None => {
                    drop(solver);
                    let obstacles =
                        no_route::find(case, arrival.target, &deadline, no_route::MOST_POSITIONS)?;
                    Ok(obstacles.text(case, terminal))
                }
            }
        };
        explain().map_err(|fault| case.error(fault))
    }

    /// Plays `moves`, which are labels as `{route}` prints them, up to the first that is illegal. Then draws the
    /// position, lists its legal and illegal moves, and compares its cost with the best. The wording may change.
    ///
    /// A label that fits several moves may be followed by the cell on which it ends, as in `jump@2,1`.
    pub fn why_after(
        &self,
        case: &Case,
        moves: &str,
        options: &Options,
        terminal: Terminal,
    ) -> Result<String, Error> {
        position::describe(case, moves, &Deadline::new(options), terminal)
    }
}

/// One time limit for several searches.
pub struct Deadline<'o> {
    options: &'o Options,
    began: Instant,
}

impl<'o> Deadline<'o> {
    pub fn new(options: &'o Options) -> Self {
        Self {
            options,
            began: Instant::now(),
        }
    }

    fn left(&self) -> Option<Duration> {
        let left = self.options.timeout?.saturating_sub(self.began.elapsed());
        Some(Duration::from_millis(left.as_millis() as u64))
    }

    fn options(&self) -> Options {
        self.options.clone().timeout(self.left())
    }

    /// For a search that the explanation can do without, and that may be endless.
    fn options_for_aside(&self) -> Options {
        const PATIENCE: Duration = Duration::from_secs(5);
        self.options
            .clone()
            .timeout(self.left().map_or(PATIENCE, |left| left / 2))
    }
}

/// Such as "maze.rules:3 │ move step orthogonal".
fn source_line(clause: &Clause) -> String {
    format!(
        "{}:{} │ {}",
        abridged(&clause.file),
        clause.line,
        clause.source
    )
}

/// Each distinct line once, in the order of the files.
fn source_lines<'c>(clauses: impl IntoIterator<Item = &'c Clause>) -> Vec<String> {
    let mut clauses = Vec::from_iter(clauses);
    clauses.sort_by_key(|clause| (&clause.file, clause.line));
    clauses.dedup_by_key(|clause| (&clause.file, clause.line));
    clauses.into_iter().map(source_line).collect()
}

/// Paragraphs that are not empty, with an empty line between them.
fn paragraphs(all: impl IntoIterator<Item = Vec<String>>) -> String {
    let filled = all.into_iter().filter(|lines| !lines.is_empty());
    Vec::from_iter(filled.map(|lines| lines.join("\n") + "\n")).join("\n")
}

/// A view's lines, without its heading.
fn headless(view: &str) -> Vec<String> {
    view.trim_end().lines().skip(1).map(String::from).collect()
}
