//! What is known of the word at a place.

use std::ops::Range;

use super::index::{Occurrence, Scope};
use super::{Document, Kind, manual};
use crate::base::error::Span;
use crate::lang::syntax::cursor;
use crate::tools::explain::diagram_of_move;

/// A longer line is cut.
const LONGEST_LINE: usize = 200;

/// What is known of a word.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hover {
    /// The word.
    pub range: Range<usize>,
    /// The line that declares it, or the form in which it is written.
    pub form: String,
    /// Its type, such as "a cell", if it is a value that something uses.
    pub value: Option<String>,
    /// What the manual says of it, or of its sort of declaration, in Markdown.
    pub manual: Option<&'static str>,
    /// For a move, the lines of a diagram of its offsets.
    pub diagram: Vec<String>,
}

impl Document {
    /// `None` for a comment, a text, a number, a mark, or a name that nothing declares.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let range = self.word_at(offset);
        let word = &self.text()[range.clone()];
        let Some(one) = self.index.at(offset) else {
            let is_keyword = cursor::expectation(&self.text()[..range.start])
                .keywords
                .iter()
                .any(|keyword| keyword == word);
            let line = self.line_of(Span::new(0, range.clone()));
            let entry = manual::keyword(word, line)
                .or(manual::built_in(Kind::Value, word))
                .filter(|_| is_keyword)?;
            return Some(Hover {
                range,
                form: entry.form.into(),
                value: None,
                manual: Some(entry.meaning),
                diagram: Vec::new(),
            });
        };
        let (form, entry) = match self.index.declaration(one) {
            Some(declaration) => {
                let line = self.line_of(declaration.span);
                let start = self.line_start(declaration.span);
                let before = &self.sources[declaration.span.file as usize].text
                    [start..declaration.span.range().start];
                let last = before
                    .trim_end()
                    .rsplit(|symbol: char| !symbol.is_alphabetic())
                    .next();
                let clause = before.rsplit([';', '{']).next().unwrap_or_default();
                let declarer = if clause.trim_start().starts_with("read ") {
                    Some("read")
                } else {
                    last
                };
                (line, declarer.and_then(|word| manual::keyword(word, "")))
            }
            None => manual::built_in(one.kind, &one.name).map(|entry| (entry.form, Some(entry)))?,
        };
        Some(Hover {
            range: one.span.range(),
            form: form.into(),
            value: self.type_of(one),
            manual: entry.map(|entry| entry.meaning),
            diagram: self.diagram(one).unwrap_or_default(),
        })
    }

    fn type_of(&self, one: &Occurrence) -> Option<String> {
        let others = self.index.like(one).filter(|_| one.scope != Scope::BuiltIn);
        let known = [one]
            .into_iter()
            .chain(others)
            .find_map(|same| self.types.get(&same.span));
        known.map(ToString::to_string)
    }

    fn diagram(&self, one: &Occurrence) -> Option<Vec<String>> {
        let (model, declared) = (
            self.rules.as_ref().ok()?.model(),
            self.index.declaration(one)?.span,
        );
        let mut models = [model]
            .into_iter()
            .chain(model.searches.iter().map(|search| &search.model));
        models.find_map(|model| {
            diagram_of_move(
                model,
                model.moves.iter().find(|rule| rule.span == declared)?,
            )
        })
    }

    fn line_start(&self, span: Span) -> usize {
        let before = &self.sources[span.file as usize].text[..span.range().start];
        before.rfind(['\n', '\r']).map_or(0, |at| at + 1)
    }

    /// The line on which `span` begins, without its indentation.
    pub(super) fn line_of(&self, span: Span) -> &str {
        let rest = self.sources[span.file as usize].text[self.line_start(span)..].trim_start();
        let end = rest
            .char_indices()
            .take(LONGEST_LINE)
            .take_while(|(_, symbol)| !"\r\n".contains(*symbol))
            .last();
        rest[..end.map_or(0, |(at, last)| at + last.len_utf8())].trim_end()
    }
}
