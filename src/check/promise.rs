//! The `require` statement.

use super::{Checker, Scope, Type};
use crate::error::Fault;
use crate::model::expr::{Expr, Fact, Op, Uses};
use crate::model::{Promise, Promises};

impl Checker<'_> {
    pub(super) fn promises(&mut self) -> Promises {
        let mut promises = Promises::default();
        for &(require, span) in &self.declared.requires {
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

    /// Of what only the output sees, a promise sees just the number of the case.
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
