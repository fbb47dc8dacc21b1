//! How an expression asks a named search: `s.cost`, `s[cell]` and `s.region[cell]`.

use super::finding::FINDINGS;
use super::{Checked, Checker, Reported};
use crate::base::error::{Fault, Span};
use crate::lang::model::Finding;
use crate::lang::model::expr::Expr;
use crate::lang::syntax::ast::{self, ExprForm, Name};

impl<'t> Checker<'t> {
    /// The search that `written` names or calls, if it is one.
    pub(super) fn search_in(&self, written: &'t ast::Expr) -> Option<&'t ast::Search> {
        let key = match &written.form {
            ExprForm::Call(name) => (&name.node[..], true),
            _ => (self.declared_name(written)?, false),
        };
        self.declared.searches.get(&key).copied()
    }

    pub(super) fn bare_search(&mut self, search: &ast::Search, span: Span) -> Reported {
        self.used.insert(search.name.span);
        let name = &search.name.node;
        let call = if search.parameters.is_empty() {
            ""
        } else {
            "(...)"
        };
        self.report(
            Fault::at(span, format!("the search `{name}` is not a value"))
                .label("ask for something that it finds")
                .help(format!(
                    "write `{name}{call}.cost`, `{name}{call}[cell]` or `{name}{call}.cells`"
                )),
        )
    }

    /// `s.cost` and the like.
    pub(super) fn search_field(
        &mut self,
        search: &'t ast::Search,
        owner: &'t ast::Expr,
        field: &Name,
        span: Span,
    ) -> Checked<Expr> {
        self.used.insert(search.name.span);
        match FINDINGS.iter().find(|(name, _)| *name == field.node) {
            Some((_, Finding::RegionAt)) => self.fail(
                Fault::at(span, "`.region` needs a cell")
                    .label("write `.region[cell]`")
                    .help(
                        "it is the index of that cell's region; `.regions` is the list of them all",
                    ),
            ),
            Some(&(_, finding)) => self.ask(search, owner, finding, None, span),
            None => {
                let help = "a search has `.cost`, `.reached`, `.routes`, `.cells`, `.cheapest`, `.regions`, `.region[cell]` and `[cell]`";
                let known = FINDINGS.map(|(name, _)| name);
                Err(self.unknown("field", &field.node, field.span, &known, help))
            }
        }
    }

    /// `s.routes(M)`.
    pub(super) fn routes_modulo_of(
        &mut self,
        search: &'t ast::Search,
        args: &'t [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        self.used.insert(search.name.span);
        self.ask(
            search,
            &args[0],
            Finding::RoutesModulo,
            Some(&args[1]),
            span,
        )
    }

    /// `s[cell]` or `s.region[cell]`, if `s` is a search.
    pub(super) fn search_at(&mut self, args: &'t [ast::Expr], span: Span) -> Option<Checked<Expr>> {
        let (owner, finding) = match &args[0].form {
            ExprForm::Field(field) if field.node == "region" => {
                (&args[0].args[0], Finding::RegionAt)
            }
            _ => (&args[0], Finding::CostAt),
        };
        let search = self.search_in(owner)?;
        self.used.insert(search.name.span);
        Some(self.ask(search, owner, finding, Some(&args[1]), span))
    }
}
