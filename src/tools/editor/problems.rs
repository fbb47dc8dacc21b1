//! What is wrong with a file, placed in its own text.

use std::ops::Range;

use miette::{Diagnostic as _, Severity};

use super::Document;
use crate::base::error::{abridged, quoted};
use crate::lang::syntax::ast::Statement;
use crate::{Diagnostic, ErrorKind, Input, Options};

/// An error, a warning or a remark.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// For a fault in a file that this one extends, the name after `extends`.
    pub range: Range<usize>,
    /// How bad it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Some bytes, and a text to write in their place, if one probably mends it.
    pub fix: Option<(Range<usize>, String)>,
}

impl Document {
    /// What `gridrule check` reports.
    pub fn problems(&self) -> Vec<Problem> {
        let diagnostics = match &self.rules {
            Ok(rules) => rules.warnings(),
            Err(error) => error.diagnostics(),
        };
        diagnostics
            .iter()
            .map(|diagnostic| self.problem(diagnostic))
            .collect()
    }

    fn problem(&self, diagnostic: &Diagnostic) -> Problem {
        let mut problem = Problem {
            range: diagnostic.range().unwrap_or(0..0),
            severity: diagnostic.severity().unwrap_or_default(),
            message: diagnostic.to_string(),
            help: diagnostic.help().map(|help| help.to_string()),
            fix: diagnostic.fix().map(|(range, text)| (range, text.into())),
        };
        if let Some(file) = diagnostic
            .file()
            .filter(|&file| file != abridged(&self.sources[0].name))
        {
            let parent = self
                .tree
                .statements
                .iter()
                .find_map(|statement| match &statement.node {
                    Statement::Extends(name) => Some(name.span.range()),
                    _ => None,
                });
            problem.range = parent.unwrap_or(0..0);
            problem.message = format!("in `{file}`: {}", problem.message);
            problem.fix = None;
        }
        problem
    }

    /// Runs each example under the limits of `options`, as it is asked for. `None` stands for one that passes.
    pub fn check_examples<'d>(
        &'d self,
        options: &'d Options,
    ) -> impl Iterator<Item = Option<Problem>> + 'd {
        let examples = self.rules.iter().flat_map(|rules| {
            rules
                .model()
                .examples
                .iter()
                .map(move |example| (rules, example))
        });
        examples.map(move |(rules, example)| {
            let input = Input::new("the example", example.input.as_str());
            let (severity, message, help) = match rules.compare(&input, &example.output, options) {
                Ok(differences) => {
                    let first = differences.first()?;
                    let [printed, expected] = [&first.answer, &first.text].map(|line| line.as_deref().map_or("nothing".into(), quoted));
                    let message = format!("this example fails: on line {} of its output, the rules print {printed}, and it expects {expected}", first.line);
                    (Severity::Error, message, Some("`gridrule why` explains the answer".into()))
                }
                Err(error) if error.kind() == ErrorKind::Limit => {
                    (Severity::Advice, "this example takes too long to be checked as you type".into(), Some("`gridrule test` runs it".into()))
                }
                Err(error) => (Severity::Error, format!("this example fails: {error}"), error.help().map(|help| help.to_string())),
            };
            Some(Problem { range: self.word_at(example.span.range().start), severity, message, help, fix: None })
        })
    }
}
