//! The `require` statement.

use super::{Checker, Scope, Type};
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Expr, Fact, Op, Uses};
use crate::lang::model::{Promise, Promises};
use crate::lang::syntax::ast::RequireFor;

impl Checker<'_> {
    pub(super) fn promises(&mut self) -> Promises {
        let mut promises = Promises::default();
        for &(require, span) in &self.declared.requires {
            if let Some(subject) = &require.subject
                && self.is_replaced(subject, span)
            {
                continue;
            }
            let promise = Promise {
                span,
                text: require.text.clone(),
            };
            let Some(written) = &require.test else {
                promises.route = Some(promise);
                continue;
            };
            let scope = Scope::new("`require`", Uses::MAPS | Uses::OUTPUT | Uses::ROUTE);
            let test = self.clause(written, &Type::Bool, scope);
            self.refuse_results(&test);
            promises.tests.push((test, promise));
        }
        promises
    }

    /// Whether a file that extends the one with the `require` has replaced the statement that it is for.
    fn is_replaced(&mut self, subject: &RequireFor, require: Span) -> bool {
        let declared = self.declared;
        let in_force = match subject {
            RequireFor::Goal => declared.spans.get("goal").copied(),
            RequireFor::Move(name) => {
                let rule = declared.moves.get(name.node.as_str());
                if rule.is_none() {
                    let known: Vec<&str> = declared.moves.keys().copied().collect();
                    let help = "name the move that needs this promise";
                    self.unknown("move", &name.node, name.span, &known, help);
                }
                rule.map(|rule| rule.name.span)
            }
        };
        in_force.is_some_and(|statement| statement.file < require.file)
    }

    /// Refuses the names of the output, other than `case`.
    fn refuse_results(&mut self, test: &Expr) {
        let is_result = |node: &&Expr| {
            node.op.uses().intersects(Uses::OUTPUT) && node.op != Op::Fact(Fact::Case)
        };
        if let Some(result) = test.nodes().find(is_result) {
            self.report(
                Fault::at(
                    result.span,
                    "`require` cannot see what the file's own search finds or prints",
                )
                .label("not available")
                .help("a promise is about the input; write `require route`, or ask a named search"),
            );
        }
    }
}
