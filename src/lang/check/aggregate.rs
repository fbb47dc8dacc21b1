//! Aggregates.

use super::route::ELAPSED_HELP;
use super::{Checked, Checker, Type};
use crate::base::error::{Fault, Span, listed};
use crate::lang::model::Items;
use crate::lang::model::expr::{Expr, Fold, Op, Over, Uses};
use crate::lang::syntax::ast::{self, AggregateHead, ExprForm, Name};

pub const FOLDS: [(&str, Fold); 12] = [
    ("count", Fold::Count),
    ("any", Fold::Any),
    ("every", Fold::Every),
    ("sum", Fold::Sum),
    ("product", Fold::Product),
    ("min", Fold::Min),
    ("max", Fold::Max),
    ("list", Fold::List),
    ("set", Fold::Set),
    ("first", Fold::First),
    ("bisect", Fold::Bisect),
    ("join", Fold::Join),
];

/// A call that shows how an aggregate is written.
pub fn usage(name: &str) -> String {
    match name {
        "join" => r#"join(x in items: "{x}", ", ")"#.into(),
        "bisect" => "bisect(n in 0..100: ...)".into(),
        _ => format!("{name}(x in items: ...)"),
    }
}

impl<'t> Checker<'t> {
    /// What an aggregate or a `for` runs over, and the type of its items.
    pub(super) fn domain(&mut self, written: &'t [ast::Expr]) -> Checked<(Over, Vec<Expr>, Type)> {
        let [items] = written else {
            let ends = self.expect_all(written, &[Type::Integer])?;
            return Ok((Over::Range, ends, Type::Integer));
        };
        if matches!(&items.form, ExprForm::Call(name) if name.node == "box")
            && items.args.len() == 3
        {
            let args = self.expect_all(&items.args, &[Type::Cell, Type::Integer, Type::Integer])?;
            return Ok((Over::Box, args, Type::Cell));
        }
        let owner = self.infer(items)?;
        let (collection, item) = self.items(&owner, items.span)?;
        Ok((Over::Items(collection), vec![owner], item))
    }

    pub(super) fn new_local_slot(&mut self) -> usize {
        self.local_slots += 1;
        self.local_slots - 1
    }

    /// Gives its slot. It has no type if its declaration has a fault.
    pub(super) fn declare_local(&mut self, name: &'t Name, ty: Option<&Type>) -> usize {
        let slot = self.new_local_slot();
        let local = ty.map(|ty| Expr::leaf(Op::Local(slot), ty.clone(), name.span));
        self.locals.push((&name.node, local));
        slot
    }

    /// The `x in ITEMS` of a `for` or a `choose`. It declares `x`, even if it fails.
    pub(super) fn each_item(&mut self, written: &'t ast::EachItem) -> Checked<Items> {
        let ast::EachItem { variable, items } = written;
        self.refuse_constant(variable);
        let domain = self.domain(items);
        let local = self.declare_local(variable, domain.as_ref().ok().map(|(_, _, item)| item));
        let (over, args, item) = domain?;
        let span = items[0].span.to(items[items.len() - 1].span);
        Ok(Items {
            name: variable.node.clone(),
            over,
            args,
            local,
            item,
            span,
        })
    }

    pub(super) fn aggregate(
        &mut self,
        head: &'t AggregateHead,
        written: &'t [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let parts = head.parts(written);
        let fold = self.fold(head, parts.domain, span)?;
        self.refuse_constant(&head.variable);
        let (over, mut args, item) = self.domain(parts.domain)?;
        if let Some(separator) = parts.separator {
            args.push(self.expect(separator, &Type::Text)?);
        }

        let slot = self.declare_local(&head.variable, Some(&item));
        let filter = parts.filter.map(|test| self.expect(test, &Type::Bool));
        let body = match fold {
            Fold::Count | Fold::Any | Fold::Every | Fold::First | Fold::Bisect => {
                self.expect(parts.body, &Type::Bool)
            }
            Fold::Sum | Fold::Product | Fold::Min | Fold::Max => {
                self.expect(parts.body, &Type::Integer)
            }
            Fold::List | Fold::Set | Fold::Join => self.infer(parts.body),
        };
        self.locals.pop();

        let mut body = body?;
        let ty = match fold {
            Fold::Any | Fold::Every => Type::Bool,
            Fold::Count | Fold::Sum | Fold::Product | Fold::Min | Fold::Max | Fold::Bisect => {
                Type::Integer
            }
            Fold::List => Type::List(Box::new(body.ty.clone())),
            Fold::Set => {
                let ty = self.set_type(&body.ty, parts.body.span)?;
                if body.ty == Type::Pair {
                    body = self.fit(body, &Type::Cell, parts.body.span)?;
                }
                ty
            }
            Fold::First => item,
            Fold::Join => Type::Text,
        };
        if let Some(filter) = filter.transpose()? {
            self.refuse_elapsed([&filter], "a filter")?;
            let ty = body.ty.clone();
            body = Expr::new(Op::Filter, vec![filter, body], ty, span);
        }
        args.push(body);
        if !fold.is_monotonic() {
            self.refuse_elapsed(&args, &format!("`{}`", head.function.node))?;
        }
        self.build(Op::Aggregate(fold, over, slot), args, ty, span)
    }

    /// Looks the aggregate up, and checks that it has the filter, separator and range that it needs.
    fn fold(&mut self, head: &AggregateHead, domain: &[ast::Expr], span: Span) -> Checked<Fold> {
        let name = &head.function.node;
        let Some(&(_, fold)) = FOLDS.iter().find(|(known, _)| known == name) else {
            let known = FOLDS.map(|(name, _)| name);
            let all = listed(known.iter().map(|name| format!("`{name}`")), "and");
            let help = format!("the aggregates are {all}");
            return Err(self.unknown("aggregate", name, head.function.span, &known, &help));
        };
        let problem = match fold {
            Fold::Join if !head.has_separator => "needs a template and a separator",
            Fold::Join => {
                self.permit(Uses::OUTPUT, "`join`", head.function.span)?;
                return Ok(fold);
            }
            _ if head.has_separator => "takes no separator",
            Fold::Bisect if head.has_filter => "takes no filter",
            Fold::Bisect if domain.len() != 2 => "runs over a range only",
            _ => return Ok(fold),
        };
        self.fail(
            Fault::at(span, format!("`{name}` {problem}"))
                .label("wrong arguments")
                .help(format!("write `{}`", usage(name))),
        )
    }

    pub(super) fn refuse_elapsed<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        place: &str,
    ) -> Checked<()> {
        let timed = exprs
            .into_iter()
            .filter(|expr| expr.uses.intersects(Uses::ELAPSED));
        match timed
            .flat_map(Expr::nodes)
            .find(|node| node.op == Op::Elapsed)
        {
            None => Ok(()),
            Some(elapsed) => self.fail(
                Fault::at(elapsed.span, format!("`elapsed` cannot be used in {place}"))
                    .label("not available")
                    .help(ELAPSED_HELP),
            ),
        }
    }
}
