//! The steps of an `input`, as written.

use pest::iterators::Pair;

use super::ast::{Expr, Name, Spanned};
use super::{Builder, Parts, Rule};
use crate::error::Fault;

#[derive(Debug)]
pub enum Step {
    Read(Vec<Item>),
    Grid {
        sizes: Vec<Expr>,
        format: Format,
    },
    Fill {
        sizes: Vec<Expr>,
        tile: Name,
    },
    Put {
        tile: Name,
        cell: Expr,
        value: Option<Expr>,
    },
    Repeat(Count<Expr>, Vec<Spanned<Step>>),
    Cases(Count<Expr>, Vec<Spanned<Step>>),
}

#[derive(Debug)]
pub enum Item {
    Literal(Name),
    Value(Name, Token),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Token {
    Integer,
    Word,
    Character,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Format {
    Characters,
    Numbers,
    Json,
}

#[derive(Clone, Debug)]
pub enum Count<E> {
    Times(E),
    UntilEnd,
    Until(String),
}

impl Builder {
    pub(super) fn steps(&self, owner: &mut Parts) -> Result<Vec<Spanned<Step>>, Fault> {
        let mut steps = Vec::new();
        for pair in owner.must(Rule::steps).into_inner() {
            let (rule, span) = (pair.as_rule(), self.span(&pair));
            let parts = &mut Parts::of(pair);
            let node = match rule {
                Rule::read => Step::Read(
                    parts
                        .all(Rule::item)
                        .map(|item| self.item(item))
                        .collect::<Result<_, _>>()?,
                ),
                Rule::grid => {
                    let format = match (parts.has(Rule::kw_numbers), parts.has(Rule::kw_json)) {
                        (true, _) => Format::Numbers,
                        (_, true) => Format::Json,
                        _ => Format::Characters,
                    };
                    Step::Grid {
                        sizes: self.expressions(parts)?,
                        format,
                    }
                }
                Rule::fill => Step::Fill {
                    sizes: self.expressions(parts)?,
                    tile: self.next_name(parts),
                },
                Rule::put => Step::Put {
                    tile: self.next_name(parts),
                    cell: self.next(parts)?,
                    value: self.optional(parts)?,
                },
                Rule::records => Step::Repeat(self.count(parts)?, self.steps(parts)?),
                Rule::cases => Step::Cases(self.count(parts)?, self.steps(parts)?),
                _ => continue,
            };
            steps.push(Spanned { node, span });
        }
        Ok(steps)
    }

    fn item(&self, pair: Pair<Rule>) -> Result<Item, Fault> {
        let parts = &mut Parts::of(pair);
        if let Some(text) = parts.take(Rule::text) {
            return Ok(Item::Literal(self.spanned_text(text)?));
        }
        let token = match (parts.has(Rule::kw_word), parts.has(Rule::kw_char)) {
            (true, _) => Token::Word,
            (_, true) => Token::Character,
            _ => Token::Integer,
        };
        Ok(Item::Value(self.next_name(parts), token))
    }

    fn count(&self, parts: &mut Parts) -> Result<Count<Expr>, Fault> {
        let Some(text) = parts.take(Rule::text) else {
            return Ok(self.optional(parts)?.map_or(Count::UntilEnd, Count::Times));
        };
        let words = self.spanned_text(text)?;
        if words.node.trim().is_empty() {
            return Err(
                Fault::at(words.span, "a terminator needs at least one word")
                    .label("empty")
                    .help("write `until eof`"),
            );
        }
        Ok(Count::Until(words.node))
    }
}
