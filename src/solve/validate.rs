//! Checks an input without answering it.

use crate::base::meter::Clock;
use crate::{Cases, Error, Input, Options, Rules, Solver};

impl Rules {
    /// Checks that an input has these rules' format, that each case has its start and its goal, and
    /// that it keeps every promise. A case is searched only where a promise needs that.
    ///
    /// ```
    /// use gridrule::{Input, Options, Rules};
    ///
    /// let rules = Rules::load("tank")?;
    /// let sloppy = Input::new("sloppy", "1  2\r\nyt");
    /// assert!(rules.validate(&sloppy, &Options::new()).is_ok());
    /// assert!(rules.validate_strictly(&sloppy, &Options::new()).is_err());
    /// # Ok::<(), gridrule::Error>(())
    /// ```
    pub fn validate(&self, input: &Input, options: &Options) -> Result<(), Error> {
        self.validate_cases(self.cases(input), options)
    }

    /// Like [`validate`](Self::validate), but also demands the exact layout: single spaces, LF, a final
    /// line break, and the symbols' own letter case.
    pub fn validate_strictly(&self, input: &Input, options: &Options) -> Result<(), Error> {
        let mut cases = self.cases(input);
        cases.reader.demand_exact_layout()?;
        self.validate_cases(cases, options)
    }

    fn validate_cases<'a>(&'a self, cases: Cases<'a>, options: &Options) -> Result<(), Error> {
        let clock = Clock::start(options.timeout);
        let mut solver = Solver::with_clock(self, options, clock.clone());
        for case in cases.limited(clock, options.max_memory) {
            let case = case?;
            if self.model().promises.route.is_some() {
                solver.solve(&case)?;
            } else {
                solver.check(&case)?;
            }
        }
        Ok(())
    }
}
