//! The start, the goal, and what is printed about the route between them.

use super::{Checked, Checker, Scope, Type};
use crate::error::{Fault, Span};
use crate::model::expr::{Expr, Fact, Op, Trend, Uses};
use crate::model::{Goal, Location, Start};
use crate::syntax::ast;

pub const ELAPSED_HELP: &str = "`elapsed` belongs on the lesser side of a comparison, in a plain `when`; \
    to cap the cost write `limit`, and to wait for something keep a clock in a `state`";

impl<'t> Checker<'t> {
    /// A `when`. The search keeps only the soonest arrival, so arriving sooner must never fail one.
    pub(super) fn guard(&mut self, written: &'t ast::Expr, scope: Scope) -> Expr {
        let guard = self.clause(written, &Type::Bool, scope);
        if matches!(guard.trend(&Op::Elapsed), Trend::Rising | Trend::Mixed) {
            let fault = Fault::at(
                written.span,
                "with this use of `elapsed`, arriving sooner could hurt",
            );
            self.report(fault.label("may hold later but not now").help(ELAPSED_HELP));
        }
        guard
    }

    fn location(&mut self, written: &'t ast::Location, place: &'static str) -> Location {
        match written {
            ast::Location::On { tiles, any } => Location::On {
                tiles: self.union(tiles),
                any: *any,
            },
            ast::Location::At(cell) => {
                Location::At(self.clause(cell, &Type::Cell, Scope::new(place, Uses::MAPS)))
            }
        }
    }

    pub(super) fn start(&mut self) -> Checked<Start> {
        let Some(start) = self.declared.start else {
            return Err(self.missing(
                "a start",
                "for example, `start on home` or `start at (0, 0)`",
            ));
        };
        let scope = Scope::new(
            "`start`",
            Uses::HERE | Uses::STATE | Uses::MAPS | Uses::TILE_COST,
        );
        Ok(Start {
            location: self.location(&start.location, "`start at`"),
            when: start.when.as_ref().map(|test| self.guard(test, scope)),
            cost: start
                .cost
                .as_ref()
                .map(|cost| self.clause(cost, &Type::Integer, scope)),
        })
    }

    pub(super) fn goal(&mut self) -> Checked<Goal> {
        let scope = Scope::new(
            "`goal`",
            Uses::HERE | Uses::STATE | Uses::MAPS | Uses::TILE_COST | Uses::ELAPSED,
        );
        Ok(match self.declared.goal {
            None => {
                return Err(self.missing(
                    "a goal",
                    "for example, `goal on exit` or `goal at (height - 1, width - 1)`",
                ));
            }
            Some(ast::Goal::Each(names)) => Goal::Each(self.union(names)),
            Some(ast::Goal::Farthest(names)) => {
                Goal::Farthest(names.as_ref().map(|names| self.union(names)))
            }
            Some(ast::Goal::First { location, when }) => Goal::First {
                location: location
                    .as_ref()
                    .map(|location| self.location(location, "`goal at`")),
                when: when.as_ref().map(|test| self.guard(test, scope)),
            },
        })
    }

    /// The pieces of `output` and of `otherwise`, each of them text.
    pub(super) fn templates(&mut self) -> (Vec<Expr>, Vec<Expr>) {
        let declared = self.declared;
        let here = if matches!(declared.goal, Some(ast::Goal::Each(_))) {
            Uses::HERE
        } else {
            Uses::NOTHING
        };
        let sees = Uses::OUTPUT | Uses::MAPS | Uses::TILE_COST | here;
        let cost = Expr::leaf(Op::Fact(Fact::Cost), Type::Integer, Span::default())
            .inside(Op::Show(Type::Integer), Type::Text);
        let output = self.template(
            declared.output,
            cost,
            Scope::new("`output`", sees | Uses::ROUTE),
        );
        let none = Expr::leaf(Op::Text("-1".into()), Type::Text, Span::default());
        (
            output,
            self.template(declared.otherwise, none, Scope::new("`otherwise`", sees)),
        )
    }

    fn template(
        &mut self,
        written: Option<&'t [ast::Expr]>,
        default: Expr,
        scope: Scope,
    ) -> Vec<Expr> {
        let Some(written) = written else {
            return vec![default];
        };
        self.scope = scope;
        let pieces: Vec<Expr> = written
            .iter()
            .filter_map(|piece| self.shown(piece).ok())
            .collect();
        let count = pieces
            .iter()
            .flat_map(Expr::nodes)
            .find(|node| node.op == Op::Fact(Fact::Routes));
        if let Some(count) = count.filter(|_| self.declared.minimize_max) {
            let fault = Fault::at(
                count.span,
                "`routes` cannot be counted under `minimize max`",
            )
            .label("has no count");
            self.report(fault.help(
                "going round in circles costs nothing there, so there would be no end of routes",
            ));
        }
        pieces
    }
}
