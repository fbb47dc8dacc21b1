//! Statements, with their steps and clauses.

use pest::iterators::Pair;

use super::ast::{
    Clause, Domain, Expr, ExprForm, Goal, Let, Location, Map, Move, Name, Offsets, Pieces, Search,
    Spanned, Start, State, Statement, Symbols, Tile, TileNames,
};
use super::{Parts, Rule, TreeBuilder};
use crate::base::error::{Fault, Span};

impl TreeBuilder {
    pub(super) fn statement(&self, pair: Pair<Rule>) -> Result<Spanned<Statement>, Fault> {
        let rule = pair.as_rule();
        let span = self.span(&pair);
        let parts = &mut Parts::of(pair);
        let node = match rule {
            Rule::extends => Statement::Extends(self.spanned_text(parts.must(Rule::text))?),
            Rule::input => Statement::Input(self.steps(parts)?),
            Rule::require => Statement::Require(self.require(parts)?),
            Rule::tile => Statement::Tile(Tile {
                name: self.next_name(parts),
                symbols: parts
                    .all(Rule::symbols)
                    .map(|pair| self.symbols(pair))
                    .collect::<Result<_, _>>()?,
                solid: parts.has(Rule::kw_solid),
                clauses: self.clauses(parts)?,
            }),
            Rule::movement => Statement::Move(Move {
                name: self.next_name(parts),
                offsets: self.offsets(parts)?,
                clauses: self.clauses(parts)?,
            }),
            Rule::state => Statement::State(State {
                name: self.next_name(parts),
                domain: self.domain(&mut Parts::of(parts.must(Rule::domain)))?,
                first: self.optional(parts)?,
            }),
            Rule::binding => Statement::Let(Let {
                name: self.next_name(parts),
                parameters: parts.all(Rule::name).map(|name| self.name(name)).collect(),
                body: self.next(parts)?,
            }),
            Rule::map => Statement::Map(Map {
                name: self.next_name(parts),
                sources: self.tile_names(parts.must(Rule::tiles)),
                offsets: self.offsets(parts)?,
                through: self.optional_tiles(parts),
            }),
            Rule::start => Statement::Start(Start {
                location: parts
                    .take(Rule::place)
                    .map(|place| self.location(place))
                    .transpose()?,
                when: self.when(parts)?,
                cost: self.optional(parts)?,
            }),
            Rule::goal => Statement::Goal(self.goal(parts)?),
            Rule::after => Statement::After(self.steps(parts)?),
            Rule::estimate => Statement::Estimate(self.next(parts)?),
            Rule::draw => Statement::Draw(
                self.next(parts)?,
                self.character(parts.must(Rule::character))?,
            ),
            Rule::limit => Statement::Limit(self.next(parts)?),
            Rule::minimize => Statement::Minimize {
                max: parts.has(Rule::kw_max),
            },
            Rule::search => Statement::Search(self.search(parts, span)?),
            Rule::pieces => Statement::Pieces(Pieces {
                tiles: self.tile_names(parts.must(Rule::tiles)),
                joined: parts.has(Rule::kw_joined),
                span,
            }),
            Rule::board if parts.has(Rule::kw_wrap) => Statement::Wrap {
                rows: parts.has(Rule::kw_rows),
                cols: parts.has(Rule::kw_cols),
            },
            Rule::board => Statement::Margin {
                width: self.next(parts)?,
                tile: self.next_name(parts),
            },
            Rule::output => Statement::Output(self.template(parts.0[1].clone())?),
            Rule::otherwise => Statement::Otherwise(self.template(parts.0[1].clone())?),
            Rule::example => Statement::Example {
                input: self.text(parts.0[1].clone())?,
                output: self.text(parts.0[3].clone())?,
            },
            _ => unreachable!("{rule:?} is no statement"),
        };
        Ok(Spanned { node, span })
    }

    fn search(&self, parts: &mut Parts, span: Span) -> Result<Search, Fault> {
        let mut search = Search {
            name: self.next_name(parts),
            parameters: parts.all(Rule::name).map(|name| self.name(name)).collect(),
            statements: Vec::new(),
            puts: Vec::new(),
            span,
        };
        let block = parts
            .0
            .drain(..)
            .skip_while(|pair| pair.as_rule() != Rule::open_curly);
        for pair in block {
            match pair.as_rule() {
                Rule::open_curly | Rule::end | Rule::close_curly => {}
                Rule::put => search.puts.push(self.put(&mut Parts::of(pair))?),
                _ => search.statements.push(self.statement(pair)?),
            }
        }
        Ok(search)
    }

    pub(super) fn next(&self, parts: &mut Parts) -> Result<Expr, Fault> {
        self.expression(parts.must(Rule::expression))
    }

    pub(super) fn optional(&self, parts: &mut Parts) -> Result<Option<Expr>, Fault> {
        parts
            .take(Rule::expression)
            .map(|pair| self.expression(pair))
            .transpose()
    }

    fn when(&self, parts: &mut Parts) -> Result<Option<Expr>, Fault> {
        let has_when = parts.has(Rule::kw_when);
        has_when.then(|| self.next(parts)).transpose()
    }

    pub(super) fn next_name(&self, parts: &mut Parts) -> Name {
        self.name(parts.must(Rule::name))
    }

    fn optional_tiles(&self, parts: &mut Parts) -> Option<TileNames> {
        parts.take(Rule::tiles).map(|pair| self.tile_names(pair))
    }

    pub(super) fn spanned_text(&self, pair: Pair<Rule>) -> Result<Name, Fault> {
        Ok(Name {
            span: self.span(&pair),
            node: self.text(pair)?,
        })
    }

    fn symbols(&self, pair: Pair<Rule>) -> Result<Spanned<Symbols>, Fault> {
        let span = self.span(&pair);
        let parts = Parts::of(pair);
        let texts = parts
            .all(Rule::text)
            .map(|text| self.symbols_of(text))
            .collect::<Result<Vec<_>, _>>()?;
        let numbers = parts
            .all(Rule::signed)
            .map(|number| self.number(number))
            .collect::<Result<Vec<_>, _>>()?;
        let node = match (&texts[..], &numbers[..]) {
            ([each], _) => Symbols::Each(each.clone()),
            ([first, last], _) => match (first.parse(), last.parse()) {
                (Ok(first), Ok(last)) => Symbols::Characters(first, last),
                _ => {
                    return Err(
                        Fault::at(span, "each end of a range of symbols is one character")
                            .label("not a range")
                            .help(r#"for example, `"a".."z"`"#),
                    );
                }
            },
            (_, &[first]) => Symbols::Numbers(
                first,
                if parts.has(Rule::dots) {
                    i64::MAX
                } else {
                    first
                },
            ),
            (_, &[first, last]) => Symbols::Numbers(first, last),
            _ => Symbols::Other,
        };
        Ok(Spanned { node, span })
    }

    fn offsets(&self, owner: &Parts) -> Result<Vec<Offsets<Expr>>, Fault> {
        owner
            .all(Rule::offset)
            .map(|pair| self.offset(&mut Parts::of(pair)))
            .collect()
    }

    fn offset(&self, parts: &mut Parts) -> Result<Offsets<Expr>, Fault> {
        let first = parts.0[0].clone();
        let span = self.span(&first);
        let leaf = |form| Expr::new(form, Vec::new(), span);
        let down = |col| {
            Expr::new(
                ExprForm::Group,
                vec![leaf(ExprForm::Number(1))?, leaf(ExprForm::Number(col))?],
                span,
            )
        };
        let turns = match (parts.has(Rule::kw_rotated), parts.has(Rule::kw_symmetric)) {
            (true, _) => 4,
            (_, true) => 8,
            _ => 1,
        };
        Ok(match first.as_rule() {
            Rule::kw_within => Offsets::Within(self.next(parts)?),
            Rule::kw_orthogonal => Offsets::Turned(down(0)?, 8),
            Rule::kw_diagonal => Offsets::Turned(down(1)?, 8),
            Rule::pair => Offsets::Turned(self.primary(first)?, turns),
            _ => Offsets::Turned(leaf(ExprForm::Name(first.as_str().into()))?, turns),
        })
    }

    fn clauses(&self, owner: &Parts) -> Result<Vec<Spanned<Clause>>, Fault> {
        let mut clauses = Vec::new();
        let block = owner
            .0
            .iter()
            .skip_while(|pair| pair.as_rule() != Rule::open_curly);
        for pair in block.cloned() {
            let rule = pair.as_rule();
            let span = self.span(&pair);
            let parts = &mut Parts::of(pair);
            let each = parts.has(Rule::kw_each);
            let node = match rule {
                Rule::when if each => Clause::WhenEach(self.next(parts)?),
                Rule::when => Clause::When(self.next(parts)?),
                Rule::cost if each => Clause::CostEach(self.next(parts)?),
                Rule::cost => Clause::Cost(self.next(parts)?),
                Rule::set => Clause::Set(self.next_name(parts), self.next(parts)?),
                Rule::value => Clause::Value(self.next(parts)?),
                Rule::destructible => Clause::Destructible {
                    action: self.next_name(parts),
                    cost: self.next(parts)?,
                    into: self.next_name(parts),
                },
                Rule::blocker => Clause::Blockers(
                    parts
                        .all(Rule::pair)
                        .map(|pair| self.primary(pair))
                        .collect::<Result<_, _>>()?,
                ),
                Rule::to => match self.optional_tiles(parts) {
                    Some(tiles) => Clause::ToAny(tiles),
                    None => Clause::To(self.next(parts)?),
                },
                Rule::repeat if parts.has(Rule::dots) => {
                    Clause::Repeat(self.next(parts)?, self.optional(parts)?)
                }
                Rule::repeat => Clause::Slide(self.optional(parts)?),
                Rule::kw_forced => Clause::Forced,
                Rule::wait => Clause::Wait(self.next(parts)?),
                Rule::from => Clause::FromAny(self.tile_names(parts.must(Rule::tiles))),
                Rule::choose => Clause::Choose(self.each_item(parts)?),
                Rule::then => Clause::Then(self.steps(parts)?),
                Rule::label
                    if owner.has(Rule::choose)
                        && parts.all(Rule::text).any(|text| has_hole(text.as_str())) =>
                {
                    let templates = parts
                        .all(Rule::text)
                        .map(|text| self.text_as_template(&text));
                    Clause::LabelTemplates(templates.collect::<Result<_, _>>()?)
                }
                Rule::label => Clause::Labels {
                    texts: parts
                        .all(Rule::text)
                        .map(|text| self.text(text))
                        .collect::<Result<_, _>>()?,
                    with_braces: parts
                        .all(Rule::text)
                        .find(|text| has_hole(text.as_str()))
                        .map(|text| self.span(&text)),
                },
                Rule::open_curly | Rule::end | Rule::close_curly => continue,
                _ => unreachable!("{rule:?} is no clause"),
            };
            clauses.push(Spanned { node, span });
        }
        Ok(clauses)
    }

    fn domain(&self, parts: &mut Parts) -> Result<Domain, Fault> {
        Ok(match parts.0[0].as_rule() {
            Rule::kw_one => {
                Domain::OneOf(parts.all(Rule::name).map(|name| self.name(name)).collect())
            }
            Rule::kw_set if parts.has(Rule::kw_cell) => Domain::SetOfCell,
            Rule::kw_set => Domain::SetOfRange(self.next(parts)?, self.next(parts)?),
            Rule::kw_list if parts.has(Rule::kw_cell) => Domain::ListOfCell,
            Rule::kw_list => Domain::ListOfRange(self.next(parts)?, self.next(parts)?),
            Rule::kw_bool => Domain::Bool,
            Rule::kw_direction => Domain::Direction,
            Rule::kw_cell => Domain::Cell,
            _ => Domain::Range(self.next(parts)?, self.next(parts)?),
        })
    }

    fn location(&self, pair: Pair<Rule>) -> Result<Location, Fault> {
        let parts = &mut Parts::of(pair);
        Ok(match self.optional_tiles(parts) {
            Some(tiles) => Location::On {
                tiles,
                any: parts.has(Rule::kw_any),
            },
            None => Location::At(self.next(parts)?),
        })
    }

    fn goal(&self, parts: &mut Parts) -> Result<Goal, Fault> {
        Ok(match self.optional_tiles(parts) {
            tiles if parts.has(Rule::kw_farthest) => Goal::Farthest(tiles),
            Some(tiles) => Goal::Each(tiles),
            None => Goal::First {
                location: parts
                    .take(Rule::place)
                    .map(|pair| self.location(pair).map(Box::new))
                    .transpose()?,
                when: self.when(parts)?,
                cost: self.optional(parts)?.map(Box::new),
            },
        })
    }
}

/// Whether a text, as written, has a pair of braces that are not escaped.
fn has_hole(written: &str) -> bool {
    let plain = written.replace(r"\\", "").replace(r"\{", "");
    plain
        .split_once('{')
        .is_some_and(|(_, rest)| rest.contains('}'))
}
