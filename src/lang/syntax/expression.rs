//! Expressions, and the templates that hold them.

use std::sync::LazyLock;

use pest::Parser;
use pest::iterators::Pair;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::ast::{AggregateHead, Expr, ExprForm, Name, Operator};
use super::{Grammar, Parts, Rule, TreeBuilder, expected, literal};
use crate::base::error::{Fault, Span};
use crate::base::limits;

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infix = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(infix(Rule::kw_or))
        .op(infix(Rule::kw_and))
        .op(Op::prefix(Rule::kw_not))
        .op(infix(Rule::compare) | infix(Rule::kw_in) | infix(Rule::not_in) | Op::postfix(Rule::is))
        .op(infix(Rule::additive))
        .op(infix(Rule::multiplicative))
        .op(Op::prefix(Rule::negate))
        .op(Op::postfix(Rule::field) | Op::postfix(Rule::index))
});

impl Expr {
    pub fn too_deep(span: Span) -> Fault {
        let limit = limits::EXPRESSION_DEPTH;
        Fault::at(
            span,
            format!("this expression is deeper than the limit of {limit} operations"),
        )
        .label("too deep")
        .help("for a long chain, use an aggregate over a list, as in `sum(x in [1, 2, 3]: x)`")
        .limit()
    }

    pub(super) fn new(form: ExprForm, args: Vec<Self>, span: Span) -> Result<Self, Fault> {
        let depth = 1 + args.iter().map(|arg| arg.depth).max().unwrap_or(0);
        if depth > limits::EXPRESSION_DEPTH {
            return Err(Self::too_deep(span));
        }
        Ok(Self {
            form,
            args,
            span,
            depth,
        })
    }

    /// The span of its name, if it is a name, a call or a field.
    pub fn word(&self) -> Option<Span> {
        match &self.form {
            ExprForm::Name(_) => Some(self.span),
            ExprForm::Call(name) | ExprForm::Field(name) => Some(name.span),
            ExprForm::Aggregate(head) => Some(head.function.span),
            _ => None,
        }
    }

    fn negated_if(self, is_negated: bool) -> Result<Self, Fault> {
        let span = self.span;
        match is_negated {
            true => Self::new(ExprForm::Not, vec![self], span),
            false => Ok(self),
        }
    }

    fn unchained(self, next: Span) -> Result<Self, Fault> {
        match self.form {
            ExprForm::Binary(operator) if operator.compares() => {}
            // Only `is not` and `not in` can stand before a comparison without brackets.
            ExprForm::Is(_) | ExprForm::Not => {}
            _ => return Ok(self),
        }
        Err(Fault::at(next, "comparisons do not chain")
            .label("a second comparison")
            .help("join them with `and`, as in `a < b and b < c`"))
    }
}

impl Operator {
    fn written(text: &str) -> Self {
        match text {
            "or" => Self::Or,
            "and" => Self::And,
            "in" => Self::In,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            _ => Self::Remainder,
        }
    }

    fn compares(self) -> bool {
        use Operator::*;
        matches!(
            self,
            In | Equal | NotEqual | Less | AtMost | Greater | AtLeast
        )
    }
}

impl TreeBuilder {
    pub(super) fn expression(&self, pair: Pair<Rule>) -> Result<Expr, Fault> {
        // The Pratt parser recurses once for each prefix, before any node exists to be measured.
        let prefixes = pair
            .clone()
            .into_inner()
            .filter(|part| matches!(part.as_rule(), Rule::kw_not | Rule::negate));
        let outer = self.prefixes.get();
        let all = outer + prefixes.count();
        if all > limits::EXPRESSION_DEPTH {
            return Err(Expr::too_deep(self.span(&pair)));
        }
        self.prefixes.set(all);
        let expr = self.by_precedence(pair);
        self.prefixes.set(outer);
        expr
    }

    fn by_precedence(&self, pair: Pair<Rule>) -> Result<Expr, Fault> {
        PRECEDENCE
            .map_primary(|primary| self.primary(primary))
            .map_prefix(|prefix, operand| {
                let operand = operand?;
                let span = self.span(&prefix).to(operand.span);
                let form = if prefix.as_rule() == Rule::negate {
                    ExprForm::Negate
                } else {
                    ExprForm::Not
                };
                Expr::new(form, vec![operand], span)
            })
            .map_postfix(|operand, postfix| self.postfix(operand?, postfix))
            .map_infix(|left, infix, right| {
                let mut left = left?;
                let right = right?;
                let is_negated = infix.as_rule() == Rule::not_in;
                let operator = Operator::written(if is_negated { "in" } else { infix.as_str() });
                if operator.compares() {
                    left = left.unchained(self.span(&infix))?;
                }
                let span = left.span.to(right.span);
                Expr::new(ExprForm::Binary(operator), vec![left, right], span)?
                    .negated_if(is_negated)
            })
            .parse(pair.into_inner())
    }

    pub(super) fn expressions(&self, parts: &Parts) -> Result<Vec<Expr>, Fault> {
        parts
            .all(Rule::expression)
            .map(|pair| self.expression(pair))
            .collect()
    }

    fn postfix(&self, operand: Expr, pair: Pair<Rule>) -> Result<Expr, Fault> {
        let rule = pair.as_rule();
        let postfix_span = self.span(&pair);
        let span = operand.span.to(postfix_span);
        let mut parts = Parts::of(pair);
        match rule {
            Rule::field => Expr::new(
                ExprForm::Field(self.name(parts.must(Rule::name))),
                [operand]
                    .into_iter()
                    .chain(self.optional(&mut parts)?)
                    .collect(),
                span,
            ),
            Rule::index => Expr::new(
                ExprForm::Index,
                vec![operand, self.expression(parts.must(Rule::expression))?],
                span,
            ),
            _ => Expr::new(
                ExprForm::Is(self.tile_names(parts.must(Rule::tiles))),
                vec![operand.unchained(postfix_span)?],
                span,
            )?
            .negated_if(parts.has(Rule::kw_not)),
        }
    }

    pub(super) fn primary(&self, pair: Pair<Rule>) -> Result<Expr, Fault> {
        let span = self.span(&pair);
        let leaf = |form| Expr::new(form, Vec::new(), span);
        let form = match pair.as_rule() {
            Rule::number => return leaf(ExprForm::Number(self.number(pair)?)),
            Rule::character => return leaf(ExprForm::Character(self.character(pair)?)),
            Rule::text | Rule::long_text => return leaf(ExprForm::Text(self.text(pair)?)),
            Rule::tiles => return leaf(ExprForm::Union(self.tile_names(pair))),
            Rule::expression => return self.expression(pair),
            Rule::call => return self.call(Parts::of(pair), span),
            Rule::members => ExprForm::Set,
            Rule::list => ExprForm::List,
            Rule::condition => ExprForm::If,
            _ => ExprForm::Group,
        };
        Expr::new(form, self.expressions(&Parts::of(pair))?, span)
    }

    fn call(&self, mut parts: Parts, span: Span) -> Result<Expr, Fault> {
        let function = self.name(
            parts
                .take(Rule::kw_any)
                .unwrap_or_else(|| parts.must(Rule::name)),
        );
        let aggregate = parts.take(Rule::aggregate);
        let written = parts
            .0
            .into_iter()
            .filter(|pair| matches!(pair.as_rule(), Rule::expression | Rule::tiles));
        let mut args = written
            .map(|pair| self.primary(pair))
            .collect::<Result<Vec<_>, _>>()?;
        let Some(aggregate) = aggregate else {
            let form = if args.is_empty() {
                ExprForm::Name(function.node)
            } else {
                ExprForm::Call(function)
            };
            return Expr::new(form, args, span);
        };
        // `x in items` was parsed as an ordinary argument: trying both readings would take exponential time.
        let mut head = args.remove(0);
        let variable = match (
            &head.form,
            head.args.first().map(|first| (&first.form, first.span)),
        ) {
            (ExprForm::Binary(Operator::In), Some((ExprForm::Name(name), span))) => Name {
                node: name.clone(),
                span,
            },
            _ => {
                return Err(Fault::at(head.span, "an aggregate begins with `NAME in`")
                    .label("expected a name, `in`, and what it runs over")
                    .help("for example, `any(d in orthogonal: here + d is rock)`"));
            }
        };
        let mut args = head.args.split_off(1);
        let mut head = AggregateHead {
            function,
            variable,
            has_filter: false,
            has_separator: false,
        };
        for part in aggregate.into_inner() {
            match part.as_rule() {
                Rule::expression => args.push(self.expression(part)?),
                Rule::filter => {
                    head.has_filter = true;
                    args.extend(self.expressions(&Parts::of(part))?);
                }
                Rule::template => {
                    head.has_separator = true;
                    let span = self.span(&part);
                    args.push(Expr::new(ExprForm::Template, self.template(part)?, span)?);
                }
                _ => {}
            }
        }
        Expr::new(ExprForm::Aggregate(head), args, span)
    }

    pub(super) fn character(&self, pair: Pair<Rule>) -> Result<char, Fault> {
        Ok(self.text(pair)?.chars().next().unwrap_or_default())
    }

    /// Parses a text again. The grammar cannot tell which labels are templates.
    pub(super) fn text_as_template(&self, text: &Pair<Rule>) -> Result<Expr, Fault> {
        let inner = Self {
            file: self.file,
            base: self.base + text.as_span().start(),
            prefixes: Default::default(),
        };
        let mut pairs = Grammar::parse(Rule::template, text.as_str())
            .map_err(|error| expected::fault(&inner, text.as_str(), &error))?;
        let pieces = inner.template(pairs.next().expect("it has matched"))?;
        Expr::new(ExprForm::Template, pieces, self.span(text))
    }

    /// The texts and holes of an `output`, an `otherwise` or a `join`, in order.
    pub(super) fn template(&self, pair: Pair<Rule>) -> Result<Vec<Expr>, Fault> {
        let whole = pair.as_span();
        let indentation = literal::indentation(whole.as_str().trim_end_matches('"'));
        let mut pieces = Vec::new();
        for part in pair.into_inner() {
            let span = self.span(&part);
            let text = match part.as_rule() {
                Rule::piece => literal::unescape(part.as_str(), span)?,
                Rule::long_piece => {
                    let opens = part.as_span().start() == whole.start() + 3;
                    let closes = part.as_span().end() == whole.end() - 3;
                    literal::trim_block(
                        &literal::unindent(part.as_str(), indentation),
                        opens,
                        closes,
                    )
                    .into()
                }
                _ => {
                    pieces.extend(self.expressions(&Parts::of(part))?);
                    continue;
                }
            };
            pieces.push(Expr::new(ExprForm::Text(text), Vec::new(), span)?);
        }
        Ok(pieces)
    }
}
