//! Judges a text against the answers to an input.

mod clues;
mod replay;

use crate::model::expr::{Fact, Op};
use crate::{Error, Input, Options, Rules, Solver};
use replay::Replay;

/// A line on which a text is not right.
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
    /// Whether this answer depends on the route, so that each cheapest one was tried in vain.
    pub any_route: bool,
}

/// The text that is judged, and how much of it has been.
struct Lines<'t> {
    lines: Vec<&'t str>,
    at: usize,
}

impl Lines<'_> {
    /// The lines of an answer that are compared: empty ones at the very start are not.
    fn of<'s>(&self, answer: &'s str) -> impl Iterator<Item = &'s str> + use<'s> {
        let is_first = self.at == 0;
        answer
            .split('\n')
            .map(str::trim)
            .skip_while(move |line| is_first && line.is_empty())
    }

    fn get(&self, offset: usize) -> Option<&str> {
        self.lines.get(self.at + offset).map(|line| line.trim())
    }

    /// How many lines the answer takes, if they come next.
    fn fit(&self, answer: &str) -> Option<usize> {
        self.of(answer).try_fold(0, |count, line| {
            (self.get(count).unwrap_or("") == line).then_some(count + 1)
        })
    }
}

impl Rules {
    /// Solves an input, and gives the lines of `text` that are not its answers.
    ///
    /// White space at the ends of lines and of the text is not compared. Where an answer shows its
    /// `route`, `moves` or `picture`, that of any cheapest route is right.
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
        let shows = |op: &Op| self.model().output.iter().any(|piece| piece.mentions(op));
        let shows_route = [Op::Route, Op::Picture, Op::Fact(Fact::Moves)]
            .iter()
            .any(shows);
        let mut lines = Lines {
            lines: text
                .trim_end()
                .lines()
                .skip_while(|line| line.trim().is_empty())
                .collect(),
            at: 0,
        };
        let mut differences = Vec::new();
        let mut replay = None;
        self.solve_all(input, options, |case, solution| {
            let mut solved = None;
            for (nth, answer) in solution.answers().iter().enumerate() {
                let any_route = shows_route && answer.cost().is_some();
                let mut taken = lines.fit(answer.text());
                if taken.is_none() && any_route {
                    let replay = replay.get_or_insert_with(|| {
                        let is_farthest =
                            matches!(self.model().query.goal, crate::model::Goal::Farthest(_));
                        Replay::new(
                            Solver::new(self, &options.clone().route(true).distances(is_farthest)),
                            &lines,
                        )
                    });
                    let solved = match &mut solved {
                        Some(solved) => solved,
                        None => solved.insert(replay.load(case)?),
                    };
                    taken = replay
                        .fit(solved, nth, &lines)
                        .map_err(|fault| case.error(fault))?;
                }
                for (offset, line) in lines
                    .of(answer.text())
                    .enumerate()
                    .filter(|_| taken.is_none())
                {
                    let text = lines.get(offset);
                    if text.unwrap_or("") != line {
                        let case = Some(case.number());
                        let answer = Some(line.into());
                        let text = text.map(Into::into);
                        differences.push(Difference {
                            line: lines.at + offset + 1,
                            case,
                            answer,
                            text,
                            any_route,
                        });
                    }
                }
                lines.at += taken.unwrap_or_else(|| lines.of(answer.text()).count());
            }
            Ok::<(), Error>(())
        })?;
        for (index, line) in lines
            .lines
            .iter()
            .enumerate()
            .skip(lines.at)
            .filter(|(_, line)| !line.trim().is_empty())
        {
            let text = Some(line.trim().into());
            differences.push(Difference {
                line: index + 1,
                case: None,
                answer: None,
                text,
                any_route: false,
            });
        }
        Ok(differences)
    }
}
