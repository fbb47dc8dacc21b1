//! Holds each case to the rules' `require` statements.

use super::Solver;
use crate::base::error::Fault;
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Op};
use crate::semantics::eval::Facts;
use crate::{Case, Solution};

impl Solver<'_> {
    /// The case must be loaded.
    pub(super) fn check_promises(&mut self, case: &Case) -> Result<(), Fault> {
        for (test, promise) in &self.rules.model().promises.tests {
            if self.checks_promises && !self.holds(test, case)? {
                return Err(case.breaks(promise, "a `require` does not hold"));
            }
        }
        Ok(())
    }

    /// A promise sees the case as the output does, so it is worked out as a piece of that.
    fn holds(&mut self, test: &Expr, case: &Case) -> Result<bool, Fault> {
        let shown = test.clone().inside(Op::Show(Type::Bool), Type::Text);
        let facts = Facts {
            case: case.number() as i64,
            ..Facts::default()
        };
        Ok(self.runner.moves.format(&[shown], facts)? == "true")
    }

    pub(super) fn check_promised_route(
        &self,
        case: &Case,
        solution: &Solution,
    ) -> Result<(), Fault> {
        let lacks_route = || {
            solution
                .answers()
                .iter()
                .any(|answer| answer.cost().is_none())
        };
        match &self.rules.model().promises.route {
            Some(promise) if self.checks_promises && lacks_route() => {
                Err(case.breaks(promise, "it has no route"))
            }
            _ => Ok(()),
        }
    }
}
