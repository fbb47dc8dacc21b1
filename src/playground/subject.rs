//! The texts that a request is about.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{PageReply, json, problem, refusal};
use crate::{Case, Error, Input, Options, Rules};

/// The names that messages give to the two texts. A bundled file's name ends in `.rules`.
pub const RULES: &str = "rules";
pub const INPUT: &str = "input";

#[derive(Default, Deserialize)]
pub struct RequestSubject {
    pub rules: String,
    pub input: String,
    /// The case that is shown, from 0.
    pub case: usize,
    /// Which of its answers is shown, under `goal each`.
    pub answer: usize,
    seconds: u32,
    mebibytes: u32,
}

impl RequestSubject {
    pub fn options(&self) -> Options {
        Options::new()
            .timeout(Duration::from_secs(self.seconds.into()))
            .max_memory(u64::from(self.mebibytes) << 20)
    }

    pub fn shown_case<'a>(&self, rules: &'a Rules, input: &'a Input) -> Result<Case<'a>, Error> {
        for case in rules.cases(input).within(&self.options()) {
            let case = case?;
            if case.number() > self.case {
                return Ok(case);
            }
        }
        Err(refusal(format!("the input has no case {}", self.case + 1)))
    }

    /// What `work` makes of the rules, as JSON.
    pub fn reply<T: Serialize>(&self, work: impl FnOnce(&Rules) -> Result<T, Error>) -> String {
        self.reply_with(Rules::parse(RULES, &self.rules).and_then(|rules| work(&rules)))
    }

    pub fn reply_about_case<T: Serialize>(
        &self,
        work: impl FnOnce(&Case) -> Result<T, Error>,
    ) -> String {
        self.reply(|rules| work(&self.shown_case(rules, &Input::new(INPUT, self.input.as_str()))?))
    }

    pub fn reply_with<T: Serialize>(&self, result: Result<T, Error>) -> String {
        json(&match result {
            Ok(value) => PageReply::Value(value),
            Err(error) => PageReply::Problems(problem::of_error(self, &error)),
        })
    }
}
