//! Steps, and `require`, as written. The checker says which steps may stand in the input, and which in a block.

use pest::iterators::Pair;

use super::ast::{Expr, Name, Spanned};
use super::{Parts, Rule, TreeBuilder};
use crate::base::error::Fault;

/// More decimal places would leave no room for the whole part in 64 bits.
const MOST_PLACES: i64 = 18;

pub type Block = Vec<Spanned<Step>>;

#[derive(Debug)]
pub enum Step {
    Read(Vec<ReadItem>),
    SkipUntil(String),
    Grid {
        sizes: Vec<Expr>,
        format: Format,
        is_staggered: bool,
    },
    Layer {
        name: Name,
        sizes: Vec<Expr>,
        format: Format,
    },
    Fill {
        sizes: Vec<Expr>,
        tile: Name,
    },
    Put(Box<Put>),
    Keep(Name, Expr),
    Set {
        name: Name,
        /// The place in a list that is set.
        index: Option<Expr>,
        value: Expr,
    },
    Repeat(Count<Expr>, Block),
    Cases(Count<Expr>, Block),
    For {
        items: EachItem,
        toward: Option<Expr>,
        is_together: bool,
        body: Block,
    },
    While(Expr, Block),
    Swap([Expr; 2]),
    Shift {
        cells: Expr,
        by: Expr,
        leaving: Name,
    },
    Fail(Option<String>),
    If {
        test: Expr,
        then: Block,
        otherwise: Block,
    },
}

/// The `x in ITEMS` of a `for` or a `choose`.
#[derive(Debug)]
pub struct EachItem {
    pub variable: Name,
    /// One expression, or the two ends of a range.
    pub items: Vec<Expr>,
}

#[derive(Debug)]
pub struct Put {
    pub tile: Name,
    pub cell: Expr,
    pub symbol: Option<Expr>,
    pub value: Option<Expr>,
}

impl Step {
    /// The steps that stand directly inside this one.
    pub fn inner(&self) -> impl Iterator<Item = &Spanned<Self>> {
        let blocks: [&[Spanned<Self>]; 2] = match self {
            Self::Repeat(_, body)
            | Self::Cases(_, body)
            | Self::While(_, body)
            | Self::For { body, .. } => [body, &[]],
            Self::If {
                then, otherwise, ..
            } => [then, otherwise],
            _ => [&[], &[]],
        };
        blocks.into_iter().flatten()
    }
}

#[derive(Debug)]
pub enum ReadItem {
    Literal(Name),
    Value(Name, Token),
    /// An integer, with the least and the greatest that it may be.
    Bounded(Name, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Token {
    Integer,
    /// A number that is scaled by this power of ten.
    Decimal(u8),
    Character,
    Word,
    /// A word that is promised to be the same each time that it is read.
    SameWord,
    Letters,
    Line,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Format {
    Characters,
    Numbers,
    /// Numbers that are scaled by this power of ten.
    Decimals(u8),
    Json,
    /// Characters, between lines of other text.
    AmongText {
        /// An input that is just one grid is read as `grid` reads it.
        or_alone: bool,
    },
}

impl Format {
    /// Whether its cells are always numbers. Those of `Json` may be numbers or characters.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Numbers | Self::Decimals(_))
    }
}

#[derive(Clone, Debug)]
pub enum Count<E> {
    Times(E),
    UntilEnd,
    UntilEndOfLine,
    Until(String),
}

#[derive(Debug)]
pub struct Require {
    /// `None` for `require route`.
    pub test: Option<Expr>,
    pub text: Option<String>,
    pub subject: Option<RequireFor>,
}

/// The statement that a `require` is for. A file that replaces it does not inherit the `require`.
#[derive(Debug)]
pub enum RequireFor {
    Goal,
    Move(Name),
}

impl TreeBuilder {
    pub(super) fn steps(&self, owner: &mut Parts) -> Result<Block, Fault> {
        let is_step = |pair: &Pair<Rule>| {
            !matches!(
                pair.as_rule(),
                Rule::open_curly | Rule::close_curly | Rule::end
            )
        };
        let pairs = owner.must(Rule::steps).into_inner().filter(is_step);
        pairs.map(|pair| self.step(pair)).collect()
    }

    fn step(&self, pair: Pair<Rule>) -> Result<Spanned<Step>, Fault> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let parts = &mut Parts::of(pair);
        let node = match rule {
            Rule::read => Step::Read(
                parts
                    .all(Rule::item)
                    .map(|item| self.item(item))
                    .collect::<Result<_, _>>()?,
            ),
            Rule::skip => {
                let text = self.spanned_text(parts.must(Rule::text))?;
                if text.node.is_empty() {
                    return Err(
                        Fault::at(text.span, "`skip until` needs a text to look for")
                            .label("empty")
                            .help(r#"for example, `skip until "Map:"`"#),
                    );
                }
                Step::SkipUntil(text.node)
            }
            Rule::grid => Step::Grid {
                sizes: self.expressions(parts)?,
                format: self.format(parts)?,
                is_staggered: parts.has(Rule::kw_staggered),
            },
            Rule::layer => Step::Layer {
                name: self.next_name(parts),
                sizes: self.expressions(parts)?,
                format: self.format(parts)?,
            },
            Rule::fill => Step::Fill {
                sizes: self.expressions(parts)?,
                tile: self.next_name(parts),
            },
            Rule::put => Step::Put(Box::new(self.put(parts)?)),
            Rule::keep => Step::Keep(self.next_name(parts), self.next(parts)?),
            Rule::assign => Step::Set {
                name: self.next_name(parts),
                index: parts
                    .take(Rule::index)
                    .map(|index| self.next(&mut Parts::of(index)))
                    .transpose()?,
                value: self.next(parts)?,
            },
            Rule::swap => Step::Swap([self.next(parts)?, self.next(parts)?]),
            Rule::shift => Step::Shift {
                cells: self.next(parts)?,
                by: self.next(parts)?,
                leaving: self.next_name(parts),
            },
            Rule::looping => Step::While(self.next(parts)?, self.steps(parts)?),
            Rule::fail => Step::Fail(
                parts
                    .take(Rule::text)
                    .map(|text| self.text(text))
                    .transpose()?,
            ),
            Rule::records => Step::Repeat(self.count(parts)?, self.steps(parts)?),
            Rule::cases => Step::Cases(self.count(parts)?, self.steps(parts)?),
            Rule::for_each => Step::For {
                items: self.each_item(parts)?,
                toward: self.optional(parts)?,
                is_together: parts.has(Rule::kw_together),
                body: self.steps(parts)?,
            },
            Rule::branch => Step::If {
                test: self.next(parts)?,
                then: self.steps(parts)?,
                otherwise: match parts.take(Rule::branch) {
                    Some(branch) => vec![self.step(branch)?],
                    None if parts.has(Rule::steps) => self.steps(parts)?,
                    None => Vec::new(),
                },
            },
            _ => unreachable!("{rule:?} is in the grammar's steps, but is not built"),
        };
        Ok(Spanned { node, span })
    }

    pub(super) fn each_item(&self, owner: &mut Parts) -> Result<EachItem, Fault> {
        let parts = &mut Parts::of(owner.must(Rule::each_item));
        Ok(EachItem {
            variable: self.next_name(parts),
            items: self.expressions(parts)?,
        })
    }

    fn format(&self, parts: &mut Parts) -> Result<Format, Fault> {
        Ok(if parts.has(Rule::kw_numbers) {
            Format::Numbers
        } else if parts.has(Rule::kw_decimals) {
            Format::Decimals(self.places(parts)?)
        } else if parts.has(Rule::kw_json) {
            Format::Json
        } else if parts.has(Rule::kw_among) {
            Format::AmongText {
                or_alone: parts.has(Rule::kw_alone),
            }
        } else {
            Format::Characters
        })
    }

    fn places(&self, parts: &mut Parts) -> Result<u8, Fault> {
        let pair = parts.must(Rule::number);
        let span = self.span(&pair);
        match self.number(pair)? {
            places @ ..=MOST_PLACES => Ok(places as u8),
            _ => Err(
                Fault::at(span, format!("a decimal has at most {MOST_PLACES} places"))
                    .label("too many")
                    .help("the number is scaled to an integer, which has 64 bits"),
            ),
        }
    }

    pub(super) fn put(&self, parts: &mut Parts) -> Result<Put, Fault> {
        Ok(Put {
            tile: self.next_name(parts),
            cell: self.next(parts)?,
            symbol: if parts.has(Rule::kw_symbol) {
                Some(self.next(parts)?)
            } else {
                None
            },
            value: self.optional(parts)?,
        })
    }

    fn item(&self, pair: Pair<Rule>) -> Result<ReadItem, Fault> {
        let parts = &mut Parts::of(pair);
        if let Some(text) = parts.take(Rule::text) {
            return Ok(ReadItem::Literal(self.spanned_text(text)?));
        }
        let name = self.next_name(parts);
        parts.take(Rule::colon);
        let token = match parts.0.front().map(Pair::as_rule) {
            None => Token::Integer,
            Some(Rule::kw_decimal) => Token::Decimal(self.places(parts)?),
            Some(Rule::kw_char) => Token::Character,
            Some(Rule::kw_word) => Token::Word,
            Some(Rule::kw_same) => Token::SameWord,
            Some(Rule::kw_letters) => Token::Letters,
            Some(Rule::kw_line) => Token::Line,
            Some(Rule::name) => return Err(unknown_token(&self.next_name(parts))),
            Some(_) => {
                let bounds = [self.next(parts)?, self.next(parts)?];
                return Ok(ReadItem::Bounded(name, Box::new(bounds)));
            }
        };
        Ok(ReadItem::Value(name, token))
    }

    fn count(&self, parts: &mut Parts) -> Result<Count<Expr>, Fault> {
        if parts.has(Rule::kw_eol) {
            return Ok(Count::UntilEndOfLine);
        }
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

    pub(super) fn require(&self, parts: &mut Parts) -> Result<Require, Fault> {
        let text = parts.take(Rule::text).map(|text| self.text(text));
        Ok(Require {
            test: self.optional(parts)?,
            text: text.transpose()?,
            subject: match parts.take(Rule::name) {
                Some(name) => Some(RequireFor::Move(self.name(name))),
                None => parts.has(Rule::kw_goal).then_some(RequireFor::Goal),
            },
        })
    }
}

fn unknown_token(name: &Name) -> Fault {
    Fault::at(name.span, format!("`{}` is not a way to read", name.node))
        .label("not understood")
        .help("after `:` stands `word`, `char`, `letters`, `line`, `decimal 2` or a range such as `1..100`; an integer needs none")
        .suggest(&name.node, ["word", "char", "letters", "line"])
}
