//! Turns rule text into a tree with spans.

pub mod ast;
pub mod cursor;
mod expected;
mod expression;
mod files;
mod format;
mod input;
mod literal;
mod outline;
mod statement;
mod token;
mod wrapping;

use std::cell::Cell;

use pest::Parser;
use pest::iterators::Pair;
use rustc_hash::FxHashSet;

use crate::base::error::{Fault, Span};
use crate::base::limits;
use ast::{Name, Spanned, Statement};
pub use files::{BUNDLED, Source, canonical, parse_with_ancestors};
pub use format::format;
use grammar::{Grammar, Rule};
pub use literal::is_selector;
pub use wrapping::{inside_fence, without_end_mark};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/gridrule.pest"]
    #[grammar = "grammar/input.pest"]
    pub struct Grammar;
}

/// What could be parsed of a file and of those that it extends.
#[derive(Debug, Default)]
pub struct Tree {
    pub statements: Vec<Spanned<Statement>>,
    pub faults: Vec<Fault>,
    /// The words of whatever had to be skipped. Any of them may have been a declaration.
    pub skipped_words: FxHashSet<String>,
    /// Part of the text could not be looked at, so any name may have been declared.
    pub is_incomplete: bool,
    tokens: usize,
    bytes_retried: usize,
}

/// A block is parsed again without each faulty clause. This bounds the total, which would be quadratic.
const MOST_BYTES_RETRIED: usize = 1 << 18;

impl Tree {
    fn parse_file(&mut self, file: u32, text: &str) {
        let Some(mut outline) = outline::FileOutline::new(file, text, self) else {
            return;
        };
        for index in 0..outline.statements.len() {
            while self.faults.len() <= limits::ERRORS_SHOWN {
                let range = outline.statements[index].clone();
                let piece = &outline.cleaned[range.clone()];
                let builder = TreeBuilder {
                    file,
                    base: range.start,
                    prefixes: Cell::new(0),
                };
                let parsed = match Grammar::parse(Rule::statement, piece) {
                    Ok(mut pairs) => pairs.next().map(|pair| builder.statement(pair)),
                    Err(error) => {
                        let at = expected::place_of(&error);
                        self.faults.push(expected::fault(&builder, piece, &error));
                        self.bytes_retried += piece.len();
                        if self.bytes_retried <= MOST_BYTES_RETRIED
                            && outline.skip_clause(index, range.start + at, self)
                        {
                            continue;
                        }
                        None
                    }
                };
                match parsed {
                    Some(Ok(statement)) => self.statements.push(statement),
                    failed => {
                        self.faults.extend(failed.and_then(Result::err));
                        self.skip(&outline.cleaned[range]);
                    }
                }
                break;
            }
        }
    }

    fn abandon(&mut self, fault: Fault) {
        self.faults.push(fault);
        self.is_incomplete = true;
    }

    fn skip(&mut self, text: &str) {
        let words = text.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_');
        self.skipped_words.extend(words.map(String::from));
    }
}

/// The text of a file, less its examples and the white space before each.
pub fn without_examples(text: &str) -> String {
    let mut tree = Tree::default();
    tree.parse_file(0, text);
    let (mut kept, mut from) = (String::new(), 0);
    for statement in &tree.statements {
        if let Statement::Example { .. } = statement.node {
            let range = statement.span.range();
            kept += text[from..range.start].trim_end();
            from = range.end;
        }
    }
    kept + &text[from..]
}

/// Builds the tree of one statement, which begins at `base` in its file.
struct TreeBuilder {
    file: u32,
    base: usize,
    /// How many `not`s and minus signs the expressions being built have, to bound the recursion.
    prefixes: Cell<usize>,
}

impl TreeBuilder {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        let start = self.base + pair.as_span().start();
        Span::new(self.file, start..start + pair.as_str().trim_end().len())
    }

    fn name(&self, pair: Pair<Rule>) -> Name {
        Name {
            span: self.span(&pair),
            node: pair.as_str().into(),
        }
    }

    fn tile_names(&self, pair: Pair<Rule>) -> Vec<Name> {
        Parts::of(pair)
            .all(Rule::name)
            .map(|name| self.name(name))
            .collect()
    }
}

/// The children of a pair, taken out by rule.
struct Parts<'i>(std::collections::VecDeque<Pair<'i, Rule>>);

impl<'i> Parts<'i> {
    fn of(pair: Pair<'i, Rule>) -> Self {
        Self(pair.into_inner().collect())
    }

    fn has(&self, rule: Rule) -> bool {
        self.0.iter().any(|pair| pair.as_rule() == rule)
    }

    fn take(&mut self, rule: Rule) -> Option<Pair<'i, Rule>> {
        let index = self.0.iter().position(|pair| pair.as_rule() == rule)?;
        self.0.remove(index)
    }

    fn must(&mut self, rule: Rule) -> Pair<'i, Rule> {
        self.take(rule).expect("the grammar demands this part")
    }

    fn all(&self, rule: Rule) -> impl Iterator<Item = Pair<'i, Rule>> + '_ {
        self.0
            .iter()
            .filter(move |pair| pair.as_rule() == rule)
            .cloned()
    }
}
