//! The `state` and `map` statements.

use indexmap::IndexSet;

use super::Checker;
use super::names::state_type;
use super::scope::Scope;
use crate::base::error::Fault;
use crate::lang::model::expr::Uses;
use crate::lang::model::{Domain, Map, State, Type};
use crate::lang::syntax::ast;

impl<'t> Checker<'t> {
    pub(super) fn state(&mut self, written: &'t ast::State) -> State {
        self.searches.enter(written.name.span, || {
            format!("its own `state {}`", written.name.node)
        });
        let allowed = Uses::READS | Uses::BOARD | Uses::LOCALS | Uses::SEARCHES;
        let scope = Scope::only("a state's range", allowed);
        let mut bound = |bound| self.clause(bound, &Type::Integer, scope);
        let domain = match &written.domain {
            ast::Domain::Range(low, high) => Domain::Range(bound(low), bound(high)),
            ast::Domain::SetOfRange(low, high) => Domain::SetOfRange(bound(low), bound(high)),
            ast::Domain::ListOfRange(low, high) => Domain::ListOfRange(bound(low), bound(high)),
            ast::Domain::ListOfCell => Domain::ListOfCell,
            ast::Domain::Bool => Domain::Bool,
            ast::Domain::Direction => Domain::Direction,
            ast::Domain::Cell => Domain::Cell,
            ast::Domain::SetOfCell => Domain::SetOfCell,
            ast::Domain::OneOf(names) => {
                let numbers = names
                    .iter()
                    .filter_map(|name| self.names.get_index_of(name.node.as_str()));
                let distinct: IndexSet<_> = numbers.map(|number| number as i64).collect();
                Domain::OneOf(Vec::from_iter(distinct))
            }
        };
        let ty = state_type(&written.domain);
        if written.first.is_none() && matches!(ty, Type::Set(_)) {
            let fault = Fault::at(written.name.span, "a set cannot start as `any`").label("a set");
            self.report(fault.help("start it as `{}`, or as `all(TILES)`"));
        } else if written.first.is_none() && ty.is_list() {
            let fault =
                Fault::at(written.name.span, "a list cannot start as `any`").label("a list");
            self.report(fault.help("start it as `[]`, or give its items"));
        }
        let scope = match self.declared.pieces {
            Some(_) => Scope::new("a state's first value, with `pieces`", Uses::MAPS),
            None => Scope::new("a state's first value", Uses::HERE | Uses::MAPS),
        };
        let first = written
            .first
            .as_ref()
            .map(|first| self.clause(first, &ty, scope));
        State {
            name: written.name.node.as_str().into(),
            span: written.name.span,
            domain,
            ty,
            first,
        }
    }

    pub(super) fn map(&mut self, written: &'t ast::Map) -> Map {
        Map {
            name: written.name.node.clone(),
            sources: self.union(&written.sources),
            offsets: self.offsets(&written.offsets, Uses::empty()),
            through: written.through.as_ref().map(|names| self.union(names)),
        }
    }
}
