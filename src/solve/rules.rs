use std::path::Path;
use std::sync::Arc;

use miette::Severity;

use crate::base::error::{Diagnostic, Error, Excerpt, Fault, Obstacle, Place, Span, abridged};
use crate::base::limits;
use crate::engine::AnalysedModel;
use crate::lang::check::{self, TypesOfNames};
use crate::lang::model::{self, Model};
use crate::lang::syntax::{self, BUNDLED, Source, Tree};
use crate::solve::lint::lint;
use crate::{Cases, Clause, Input};

/// Rule text is cut after this many characters.
const LONGEST_QUOTE: usize = 100;

/// A checked rule file.
#[derive(Debug)]
pub struct Rules {
    sources: Vec<Source>,
    written: Model,
    analysed: Arc<AnalysedModel>,
    warnings: Vec<Diagnostic>,
}

/// An `example` of a rule file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Example<'a> {
    /// The text to solve.
    pub input: &'a str,
    /// What solving it should print.
    pub output: &'a str,
    /// The line of the file on which it begins, from 1.
    pub line: usize,
}

impl Rules {
    /// Loads the file at this path, or the bundled file of this name, such as `"maze"`. A file
    /// called `maze` comes first if it holds rules, and `"maze.rules"` is always a path.
    pub fn load(path_or_name: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path_or_name.as_ref();
        Self::compile(
            Source::find(Some(path), &path.to_string_lossy(), Place::Nowhere)
                .map_err(|fault| Error::new(fault, None))?,
        )
    }

    /// Checks rule text. `name` is for messages. Such text can extend only bundled files.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::compile(Source::from_text(name, text))
    }

    /// The name and text of each bundled file, in alphabetical order.
    pub fn bundled() -> impl Iterator<Item = (&'static str, &'static str)> {
        BUNDLED.iter().copied()
    }

    fn compile(source: Source) -> Result<Self, Error> {
        let (tree, sources) = syntax::parse_with_ancestors(source, &|_| None);
        Self::of_tree(&tree, sources, &mut TypesOfNames::default())
    }

    pub(crate) fn of_tree(
        tree: &Tree,
        sources: Vec<Source>,
        types: &mut TypesOfNames,
    ) -> Result<Self, Error> {
        let reviewed = check::check(tree, types).and_then(|(model, mut warnings)| {
            warnings.extend(lint(&model).map_err(|fault| vec![fault])?);
            Ok((model, warnings))
        });
        match reviewed {
            Ok((written, warnings)) => {
                let warnings = in_order(warnings).map(|fault| {
                    let excerpt = excerpt(&sources, &fault);
                    Diagnostic::new(fault, excerpt, Severity::Warning)
                });
                let warnings = warnings.collect();
                Ok(Self::of_model(written, sources, warnings))
            }
            Err(faults) => Err(error_of(faults, &sources)),
        }
    }

    /// These rules, with a change to what was written.
    pub(crate) fn variant(&self, change: fn(&mut Model)) -> Self {
        let mut written = self.written.clone();
        change(&mut written);
        Self::of_model(written, self.sources.clone(), self.warnings.clone())
    }

    fn of_model(written: Model, sources: Vec<Source>, warnings: Vec<Diagnostic>) -> Self {
        Self {
            analysed: Arc::new(AnalysedModel::new(check::normalize(&written))),
            sources,
            written,
            warnings,
        }
    }

    /// The name of the file, for messages.
    pub fn name(&self) -> &str {
        &self.sources[0].name
    }

    /// What is legal in these rules but surely not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The file's own examples; those of the files that it extends are not inherited.
    pub fn examples(&self) -> impl Iterator<Item = Example<'_>> {
        self.model().examples.iter().map(
            |model::Example {
                 input,
                 output,
                 span,
             }| {
                let before = &self.sources[0].text.as_bytes()[..span.range().start];
                Example {
                    input,
                    output,
                    line: 1 + memchr::memchr_iter(b'\n', before).count(),
                }
            },
        )
    }

    /// Reads an input by these rules, one case at a time.
    pub fn cases<'a>(&'a self, input: &'a Input) -> Cases<'a> {
        Cases::new(self, input)
    }

    /// The rules with each expression as it is spelled, from which the generator takes its hints.
    pub(crate) fn written(&self) -> &Model {
        &self.written
    }

    /// The rules in normal form.
    pub(crate) fn model(&self) -> &Model {
        &self.analysed.model
    }

    /// Whether the file has a search of its own, whose answers have a route or lack one.
    pub fn seeks_route(&self) -> bool {
        self.model().query.is_complete()
    }

    /// Whether the file, or a named search of it, has an `estimate`.
    pub fn has_estimate(&self) -> bool {
        let named = self.model().searches.iter().map(|search| &search.model);
        named
            .chain([self.model()])
            .any(|model| model.query.estimate.is_some())
    }

    /// The line on which `span` begins, from 1.
    pub(crate) fn line(&self, span: Span) -> usize {
        let before = Span {
            start: 0,
            end: span.start,
            ..span
        };
        1 + memchr::memchr_iter(b'\n', self.text(before).as_bytes()).count()
    }

    pub(crate) fn clause(&self, span: Span) -> Clause {
        let Source { name, text, .. } = &self.sources[span.file as usize];
        let (before, after) = text.split_at(span.range().start);
        let start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let end = before.len() + after.find(['\n', '\r']).unwrap_or(after.len());
        Clause {
            file: name.clone(),
            line: self.line(span),
            range: span.range(),
            source: abridged(text[start..end].replace('\t', " ").trim()),
        }
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.sources
            .get(span.file as usize)
            .and_then(|source| source.text.get(span.range()))
            .unwrap_or_default()
    }

    /// The file, and then those that it extends.
    pub(crate) fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub(crate) fn analysed(&self) -> &Arc<AnalysedModel> {
        &self.analysed
    }

    /// The rule text at `span` on one line, cut short if it is long.
    pub(crate) fn quote(&self, span: Span) -> String {
        let text = Vec::from_iter(self.text(span).lines().map(str::trim)).join(" ");
        let cut = text.char_indices().nth(LONGEST_QUOTE);
        abridged(&cut.map_or(text.clone(), |(at, _)| format!("{}…", &text[..at])))
    }

    /// In words that follow "ruled out".
    pub(crate) fn describe_obstacle(&self, obstacle: &Obstacle) -> String {
        let mut reason = abridged(&obstacle.reason);
        if let Some(advice) = obstacle.advice {
            reason = format!("{reason} ({advice})");
        }
        match obstacle.span {
            Some(span) => format!(
                "by `{}` on line {}, because {reason}",
                self.quote(span),
                self.line(span)
            ),
            None => format!("because {reason}"),
        }
    }

    /// Adds a note that points at these rules.
    pub(crate) fn with_note(&self, error: Error, note: Fault) -> Error {
        let excerpt = excerpt(&self.sources, &note);
        error.with_note(note, excerpt)
    }

    pub(crate) fn error(&self, mut fault: Fault) -> Error {
        if let (Some(help), Some(obstacle)) = (&fault.help, &fault.hindrance) {
            let help = format!(
                "{help}; a faster search is ruled out {}",
                self.describe_obstacle(obstacle)
            );
            fault = fault.help(help);
        }
        located(&self.sources, fault)
    }
}

pub(crate) fn error_of(faults: Vec<Fault>, sources: &[Source]) -> Error {
    let all = in_order(faults)
        .map(|fault| located(sources, fault))
        .reduce(Error::and);
    all.unwrap_or_else(|| Error::new(Fault::plain("these rules are not valid"), None))
}

fn in_order(mut faults: Vec<Fault>) -> impl Iterator<Item = Fault> {
    faults.sort_by_key(|fault| {
        if let Place::Rules(span) = fault.place {
            Some(span)
        } else {
            None
        }
    });
    faults.into_iter().take(limits::ERRORS_SHOWN)
}

fn excerpt(sources: &[Source], fault: &Fault) -> Option<Excerpt> {
    let Place::Rules(span) = fault.place else {
        return None;
    };
    sources
        .get(span.file as usize)
        .map(|source| Excerpt::new(&source.name, &source.text, span.range()))
}

fn located(sources: &[Source], fault: Fault) -> Error {
    let excerpt = excerpt(sources, &fault);
    Error::new(fault, excerpt)
}
