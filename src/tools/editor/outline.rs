//! The statements of a file, as a table of contents.

use std::ops::Range;

use super::{Document, Kind};
use crate::lang::syntax::ast::{Spanned, Statement};

/// A statement in an outline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heading {
    /// The name that it declares, or else its first word.
    pub name: String,
    /// Its first word.
    pub keyword: String,
    /// What it declares, or [`Kind::Keyword`].
    pub kind: Kind,
    /// The whole statement.
    pub range: Range<usize>,
    /// That of `name`.
    pub name_range: Range<usize>,
    /// The statements of a named search.
    pub children: Vec<Heading>,
}

impl Document {
    /// Each statement of the file itself that has no syntax error.
    pub fn outline(&self) -> Vec<Heading> {
        self.headings(&self.tree.statements)
    }

    fn headings(&self, statements: &[Spanned<Statement>]) -> Vec<Heading> {
        let heading = |Spanned { node, span }: &Spanned<Statement>| {
            let keyword = self.word_at(span.range().start);
            let (name, kind) = match node {
                Statement::Tile(tile) => (tile.name.span.range(), Kind::Tile),
                Statement::Move(rule) => (rule.name.span.range(), Kind::Move),
                Statement::State(state) => (state.name.span.range(), Kind::Value),
                Statement::Map(map) => (map.name.span.range(), Kind::Value),
                Statement::Let(binding) if binding.parameters.is_empty() => {
                    (binding.name.span.range(), Kind::Value)
                }
                Statement::Let(binding) => (binding.name.span.range(), Kind::Function),
                Statement::Search(search) => (search.name.span.range(), Kind::Function),
                _ => (keyword.clone(), Kind::Keyword),
            };
            Heading {
                name: self.text()[name.clone()].into(),
                keyword: self.text()[keyword].into(),
                kind,
                range: span.range(),
                name_range: name,
                children: match node {
                    Statement::Search(search) => self.headings(&search.statements),
                    _ => Vec::new(),
                },
            }
        };
        statements
            .iter()
            .filter(|statement| statement.span.file == 0)
            .map(heading)
            .collect()
    }
}
