//! Judges a text against the answers to an input.

mod clues;
mod comparison;
mod diagnosis;
mod replay;
mod shown;
mod text;
mod walk;

use crate::meter::Clock;
use crate::{Case, Error, Input, Options, Rules, Solution};
pub use comparison::Comparison;
use replay::Replay;
use shown::Shown;
use text::Text;

/// Saying what is wrong with a route takes another search, and nobody reads more than the first few reasons.
const MOST_REASONS: usize = 10;

/// A line on which a text is not right or, where [`tokens`](Comparison::tokens) are compared, a word.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// From 1, not counting empty lines at the start of the text.
    pub line: usize,
    /// The number of the case whose answer stands there, or `None` after the last answer.
    pub case: Option<usize>,
    /// The line as the rules print it, or `None` after the last answer.
    pub answer: Option<String>,
    /// The line of the text, or `None` after its end.
    pub text: Option<String>,
    /// Whether this answer depends on the route, so that each one that would do was tried in vain.
    pub any_route: bool,
    /// Whether this answer, or one before it, has no route.
    pub lacks_route: bool,
    /// What is wrong with the route that the text shows, such as its first illegal move. It stands
    /// with the last difference of an answer, and is safe to print.
    pub reason: Option<String>,
}

impl Rules {
    /// Solves an input, and gives the lines of `text` that are not its answers.
    ///
    /// White space at the ends of lines and of the text is not compared. Where an answer shows its
    /// `route`, `moves`, `picture` or `path`, that of any cheapest route is right.
    ///
    /// ```
    /// use gridrule::{Input, Options, Rules};
    ///
    /// let rules = Rules::parse("maze", r#"
    ///     tile floor "."
    ///     move step orthogonal
    ///     start at (0, 0)
    ///     goal at (1, 1)
    ///     output "{route}"
    /// "#)?;
    /// let differences = |text| rules.compare(&Input::new("square", "..\n.."), text, &Options::new());
    /// assert!(differences("RD")?.is_empty() && differences("DR")?.is_empty());
    /// assert_eq!(differences("RLRD")?[0].line, 1);
    /// # Ok::<(), gridrule::Error>(())
    /// ```
    pub fn compare(
        &self,
        input: &Input,
        text: &str,
        options: &Options,
    ) -> Result<Vec<Difference>, Error> {
        self.judge(input, text, &Comparison::new(), options)
    }

    /// Like [`compare`](Self::compare), but as leniently as `comparison` says.
    pub fn judge(
        &self,
        input: &Input,
        text: &str,
        comparison: &Comparison,
        options: &Options,
    ) -> Result<Vec<Difference>, Error> {
        let mut judge = Judge {
            rules: self,
            options,
            clock: Clock::start(options.timeout),
            shows_route: self.shows_route(),
            text: Text::new(text, comparison),
            replay: None,
            lacks_route: false,
            reasons_left: MOST_REASONS,
            differences: Vec::new(),
        };
        self.solve_all(input, options, |case, solution| judge.case(case, &solution))?;
        judge.differences.extend(judge.text.leftovers());
        Ok(judge.differences)
    }

    /// Whether the output depends on which route is taken, so that several texts may be right.
    pub fn shows_route(&self) -> bool {
        self.seeks_route() && Shown::by(self.model()).is_anything()
    }
}

struct Judge<'a> {
    rules: &'a Rules,
    options: &'a Options,
    clock: Clock,
    shows_route: bool,
    text: Text<'a>,
    /// Made when the text first shows another route than the solver's.
    replay: Option<Replay<'a>>,
    lacks_route: bool,
    reasons_left: usize,
    differences: Vec<Difference>,
}

impl<'a> Judge<'a> {
    fn case(&mut self, case: &Case<'a>, solution: &Solution) -> Result<(), Error> {
        let mut solved = None;
        for (nth, answer) in solution.answers().iter().enumerate() {
            self.lacks_route |= self.rules.seeks_route() && answer.cost().is_none();
            let any_route = self.shows_route && answer.cost().is_some();
            let mut taken = self.text.fit(answer.text());
            let mut reason = None;
            // A longer route may begin with the cheapest one, and go on in the next line or word.
            if any_route && (taken.is_none() || self.text.comparison.any_route) {
                let replay = self.replay.get_or_insert_with(|| {
                    Replay::new(self.rules, self.options, self.clock.clone())
                });
                let solved = match &mut solved {
                    Some(solved) => solved,
                    None => solved.insert(replay.load(case)?),
                };
                taken = replay
                    .fit(solved, nth, &self.text, taken)
                    .map_err(|fault| case.error(fault))?;
                if taken.is_none() && self.reasons_left > 0 {
                    self.reasons_left -= 1;
                    reason = replay.diagnose(solved, nth, &self.text);
                }
            }
            if taken.is_none() {
                for difference in self.text.differences(answer.text()) {
                    self.differences.push(Difference {
                        case: Some(case.number()),
                        any_route,
                        lacks_route: self.lacks_route,
                        ..difference
                    });
                }
                if let Some(last) = self.differences.last_mut() {
                    last.reason = reason;
                }
            }
            self.text
                .advance(taken.unwrap_or_else(|| self.text.units_of(answer.text()).count()));
        }
        Ok(())
    }
}
