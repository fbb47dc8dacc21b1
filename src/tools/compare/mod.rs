//! Judges a text against the answers to an input.
//!
//! A text that differs from the solver's answer may show another route. The output's `template` is then
//! matched with the text (`reading`), and the routes that this allows are made move by move (`walk`). The text
//! is right once one of them, written out in full, is the text. It is wrong only when none is left to try.

mod comparison;
mod cursor;
mod diagnosis;
mod judge;
mod listing;
mod reading;
mod replay;
mod summary;
mod template;
mod text;
mod walk;

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::error::Fault;
use crate::{Error, Input, Options, Rules};
pub use comparison::Comparison;
use template::{Segment, Template};
use text::Text;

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
    /// Whether this answer depends on the route, so that every acceptable route was tried.
    pub any_route: bool,
    /// Whether this answer, or one before it, has no route.
    pub lacks_route: bool,
    /// What is wrong with the route that the text shows, such as its first illegal move. It stands
    /// with the last difference of an answer, and is safe to print.
    pub reason: Option<String>,
}

impl Difference {
    /// No more than so many are listed for one text.
    pub const MOST: usize = 1000;
}

impl Rules {
    /// Solves an input, and gives the lines of `text` that are not its answers, up to [`Difference::MOST`].
    ///
    /// White space at the ends of lines and of the text is not compared. Where an answer shows its
    /// `route`, `moves`, `picture` or `path`, that of any cheapest route is right. If too many routes
    /// would have to be tried to tell, that is an error of [`ErrorKind::Limit`](crate::ErrorKind::Limit).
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
        judge::differences(self, input, Text::new(text, comparison), options)
    }

    /// Whether the output depends on which route is taken, so that several texts may be right.
    pub fn shows_route(&self) -> bool {
        let template = Template::new(self.model(), false, false);
        self.seeks_route() && !template.pieces.iter().all(Segment::is_fixed)
    }
}

/// Stands for a value that is too large to keep for each route. With 128 bits, no two are expected to collide.
type Fingerprint = u128;

fn fingerprint(value: impl Hash) -> Fingerprint {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    let low = hasher.finish();
    hasher.write_u8(1);
    Fingerprint::from(hasher.finish()) << 64 | Fingerprint::from(low)
}

/// `None` for a fault of the output, which rules out one route and says nothing of the others.
fn unless_faulty<T>(result: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match result {
        Err(fault) if fault.is_limit() => Err(fault),
        result => Ok(result.ok()),
    }
}
