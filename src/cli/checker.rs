//! Judges an output as a judging system's checker does: by words, and beside the jury's answer.

use std::ffi::OsString;
use std::path::Path;

use gridrule::{Comparison, Difference, Input, Options, Rules};

use super::comparison::{self, Authority, Leniency};
use super::failure::{Failure, USAGE};
use super::files;
use super::protocol::Verdict;

pub struct Checker {
    comparison: Comparison,
    minds_spacing: bool,
}

impl Checker {
    pub fn for_testlib(leniency: Leniency) -> Self {
        Self {
            comparison: leniency.comparison().tokens(true),
            minds_spacing: false,
        }
    }

    /// `flags` are those of Kattis's default output validator.
    pub fn for_kattis(leniency: Leniency, flags: &[OsString]) -> Result<Self, Failure> {
        let (mut ignores_case, mut minds_spacing) = (true, false);
        let [mut absolute, mut relative] = [leniency.tolerance; 2];
        let mut words = flags.iter().map(|flag| flag.to_string_lossy());
        while let Some(flag) = words.next() {
            let mut bound = || match comparison::tolerance(&words.next().unwrap_or_default()) {
                Ok(bound) => Ok(Some(bound)),
                Err(problem) => Err(Failure::new(
                    USAGE,
                    format!("after `{flag}`: {problem}"),
                    None,
                )),
            };
            match &*flag {
                "case_sensitive" => ignores_case = leniency.ignore_case,
                "space_change_sensitive" => minds_spacing = true,
                "float_absolute_tolerance" => absolute = bound()?,
                "float_relative_tolerance" => relative = bound()?,
                "float_tolerance" => [absolute, relative] = [bound()?; 2],
                _ => {
                    let help = "the flags are `case_sensitive`, `space_change_sensitive`, and with a number \
                        `float_tolerance`, `float_absolute_tolerance` and `float_relative_tolerance`";
                    return Err(Failure::new(
                        USAGE,
                        format!("`{flag}` is no flag of Kattis's validator"),
                        Some(help),
                    ));
                }
            }
        }
        let comparison = leniency
            .comparison()
            .tokens(!minds_spacing)
            .ignore_case(ignores_case);
        Ok(Self {
            comparison: comparison.tolerances(absolute, relative),
            minds_spacing,
        })
    }

    /// The jury's files are checked first, so that none of their faults is blamed on the output.
    pub fn verdict(
        &self,
        [rules, input, answer]: [&Path; 3],
        output: Result<String, Failure>,
        options: &Options,
    ) -> Verdict {
        let judged = || -> Result<Verdict, Failure> {
            let (rules, input, answer) = (
                Rules::load(rules)?,
                Input::open(input)?,
                files::text(answer)?,
            );
            let judge = |text: &str| rules.judge(&input, text, &self.comparison, options);
            let of_jury = judge(&answer)?;
            if !of_jury.is_empty() {
                return Ok(Verdict::JuryFault(format!(
                    "the jury's answer is wrong: {}",
                    described(&of_jury)
                )));
            }
            let output = match output {
                Ok(output) => output,
                Err(failure) => return Ok(Verdict::Unreadable(failure.plain())),
            };
            let mut differences = self.comparison.differences(&answer, &output);
            if !differences.is_empty() && rules.shows_route() {
                differences = judge(&output)?;
            }
            Ok(match differences.is_empty() {
                true => self
                    .flaw(&answer, &output)
                    .map_or(Verdict::Right, Verdict::Wrong),
                false => Verdict::Wrong(described(&differences)),
            })
        };
        judged().unwrap_or_else(|failure| Verdict::JuryFault(failure.plain()))
    }

    /// What a `Comparison` lets pass, and a judging system does not.
    fn flaw(&self, answer: &str, output: &str) -> Option<String> {
        // They know the white space and the letter case of ASCII only.
        let lowered = answer.to_lowercase();
        let is_stand_in = |symbol: &char| {
            symbol.is_whitespace() || symbol.to_lowercase().all(|lower| lowered.contains(lower))
        };
        let foreign = std::collections::BTreeSet::from_iter(
            output.chars().filter(|symbol| !symbol.is_ascii()),
        );
        if let Some(symbol) = foreign
            .into_iter()
            .filter(|&symbol| !answer.contains(symbol))
            .find(is_stand_in)
        {
            return Some(format!(
                "the answer has no character U+{:04X}",
                u32::from(symbol)
            ));
        }
        (self.minds_spacing && !is_spaced_alike(answer, output))
            .then(|| "the white space is not that of the answer".into())
    }
}

fn is_spaced_alike(answer: &str, output: &str) -> bool {
    let mut gaps = [answer, output].map(|text| {
        Vec::from_iter(
            text.split(|symbol: char| !symbol.is_whitespace())
                .filter(|gap| !gap.is_empty()),
        )
    });
    // Another route may have more words on a line.
    if gaps[0].len() != gaps[1].len() {
        gaps.iter_mut()
            .for_each(|gaps| gaps.retain(|gap| gap.contains('\n')));
    }
    let ends = [answer, output].map(|text| {
        (
            &text[..text.len() - text.trim_start().len()],
            &text[text.trim_end().len()..],
        )
    });
    gaps[0] == gaps[1] && ends[0] == ends[1]
}

fn described(differences: &[Difference]) -> String {
    comparison::listed(differences, Authority::Answer).join("\n")
}
