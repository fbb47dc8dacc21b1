//! The options that say how an output is compared, and the wording of what differs.

use std::time::Instant;

use gridrule::{Comparison, Difference, Options, printable};

use super::limits::Limits;

const DIFFERENCES_SHOWN: usize = 10;
const LONGEST_LINE: usize = 100;
/// The values of `--tolerance` that a hint may suggest.
const USUAL_TOLERANCES: [f64; 3] = [1e-9, 1e-6, 1e-4];

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Comparing")]
pub struct Leniency {
    /// Compare words, however they are spaced and broken into lines
    #[arg(long)]
    pub tokens: bool,
    /// Take any letter case
    #[arg(long)]
    pub ignore_case: bool,
    /// Take a number whose absolute or relative error is at most this, such as 1e-6
    #[arg(long, value_name = "X", value_parser = tolerance)]
    pub tolerance: Option<f64>,
    /// Take any legal route to a goal, not only a cheapest one
    #[arg(long)]
    pub any_route: bool,
}

pub fn tolerance(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(tolerance) if tolerance.is_finite() && tolerance >= 0.0 => Ok(tolerance),
        _ => Err("expected a number that is not negative, such as 1e-6"),
    }
}

impl Leniency {
    pub fn comparison(self) -> Comparison {
        Comparison::new()
            .tokens(self.tokens)
            .ignore_case(self.ignore_case)
            .tolerance(self.tolerance)
            .any_route(self.any_route)
    }

    /// Which routes an output may show.
    pub fn route_kind(self) -> &'static str {
        if self.any_route { "legal" } else { "cheapest" }
    }

    /// Suggests the fewest further options with which `judge` would find no difference.
    pub fn hint<D: IntoIterator<Item = Difference>, E>(
        self,
        limits: &Limits,
        began: Instant,
        judge: impl Fn(&Comparison, Options) -> Result<D, E>,
    ) -> Option<String> {
        let options = limits.options_for_hints(began);
        let accepts = |with: &Comparison| {
            judge(with, options()).is_ok_and(|all| all.into_iter().count() == 0)
        };
        let mut needed = Self {
            tokens: true,
            ignore_case: true,
            tolerance: self.tolerance.or(USUAL_TOLERANCES.last().copied()),
            any_route: true,
        };
        if !accepts(&needed.comparison()) {
            return None;
        }
        let try_instead = |needed: &mut Self, stricter: Self| {
            let is_enough = accepts(&stricter.comparison());
            if is_enough {
                *needed = stricter;
            }
            is_enough
        };
        let mut names: Vec<String> = Vec::new();
        let stricter = Self {
            any_route: false,
            ..needed
        };
        if !self.any_route && !try_instead(&mut needed, stricter) {
            names.push("--any-route".into());
        }
        let stricter = Self {
            tokens: false,
            ..needed
        };
        if !self.tokens && !try_instead(&mut needed, stricter) {
            names.push("--tokens".into());
        }
        let stricter = Self {
            ignore_case: false,
            ..needed
        };
        if !self.ignore_case && !try_instead(&mut needed, stricter) {
            names.push("--ignore-case".into());
        }
        if self.tolerance.is_none() {
            for tolerance in [None].into_iter().chain(USUAL_TOLERANCES.map(Some)) {
                let stricter = Self {
                    tolerance,
                    ..needed
                };
                if try_instead(&mut needed, stricter) {
                    break;
                }
            }
            names.extend(
                needed
                    .tolerance
                    .map(|tolerance| format!("--tolerance {tolerance:e}")),
            );
        }
        if names.is_empty() {
            return None;
        }
        Some(format!(
            "With `{}`, this would be accepted.",
            names.join(" ")
        ))
    }
}

/// Which side of a difference is reported as "expected".
#[derive(Clone, Copy)]
pub enum Authority {
    /// The rules' answer, when a program's output is judged.
    Answer,
    /// The given text, when the rules are tested.
    Text,
}

/// A line for each of the first few differences, and what is wrong with a route among them.
pub fn listed(differences: &[Difference], authority: Authority) -> Vec<String> {
    let mut lines = Vec::new();
    for difference in differences.iter().take(DIFFERENCES_SHOWN) {
        let mut sides = [&difference.answer, &difference.text].map(|side| quoted(side.as_deref()));
        if let Authority::Text = authority {
            sides.reverse();
        }
        let [expected, got] = sides;
        lines.push(format!(
            "line {}: expected {expected}, got {got}",
            difference.line
        ));
        lines.extend(difference.reason.clone());
    }
    if differences.len() > DIFFERENCES_SHOWN {
        let is_cut_short = differences.len() == Difference::MOST;
        lines.push(format!(
            "and {}{} more",
            if is_cut_short { "at least " } else { "" },
            differences.len() - DIFFERENCES_SHOWN
        ));
    }
    lines
}

/// One side of a difference.
pub fn quoted(line: Option<&str>) -> String {
    line.map_or("nothing".into(), |line| format!("`{}`", shortened(line)))
}

pub fn shortened(line: &str) -> String {
    let mut rest = line.chars();
    let kept = printable(&rest.by_ref().take(LONGEST_LINE).collect::<String>());
    if rest.next().is_some() {
        kept + "…"
    } else {
        kept
    }
}
