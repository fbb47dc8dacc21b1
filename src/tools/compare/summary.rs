//! An aggregate over `path`, worked out one cell at a time.

use super::template::{Template, filter_and_body, is_path};
use super::{Fingerprint, fingerprint, unless_faulty};
use crate::Cell;
use crate::base::error::Fault;
use crate::lang::model::expr::{Expr, Fold, Op, Over};
use crate::semantics::eval::heap::{NEVER, Packed, rank};
use crate::semantics::eval::{Facts, Machine, Stop};

pub struct Summary {
    fold: Fold,
    slot: usize,
    filter: Option<Expr>,
    body: Expr,
}

/// The aggregate over the cells so far. Routes with equal values stay equal if they go on alike.
#[derive(Clone, Copy, Default, Hash)]
pub enum Partial {
    #[default]
    Empty,
    Value(Packed),
    Sequence(Fingerprint),
    /// The aggregate cannot be worked out, whatever follows.
    Faulty,
}

impl Summary {
    /// `None` unless `expr` is an aggregate over `path` whose terms each depend on one cell only.
    pub fn of(expr: &Expr, template: &Template) -> Option<Self> {
        let (&Op::Aggregate(fold, Over::Items(_), slot), [items, rest @ ..]) =
            (&expr.op, &expr.args[..])
        else {
            return None;
        };
        if !is_path(items) || rest.iter().any(|arg| template.varies(arg)) {
            return None;
        }
        let (filter, body) = filter_and_body(expr);
        Some(Self {
            fold,
            slot,
            filter,
            body,
        })
    }

    pub fn add(
        &self,
        so_far: Partial,
        cell: Cell,
        facts: &Facts,
        machine: &mut Machine,
    ) -> Result<Partial, Fault> {
        use Partial::{Empty, Faulty, Sequence, Value};
        // These three stop at the first cell that decides them.
        if let (Faulty, _) | (Value(_), Fold::Any | Fold::Every | Fold::First) = (so_far, self.fold)
        {
            return Ok(so_far);
        }
        let cell = machine.pack(cell);
        machine.set_local(self.slot, cell);
        machine.begin_answer(facts.clone())?;
        let term = self.term(machine).map_err(Fault::from);
        machine.finish_answer(&[])?;
        let term = match unless_faulty(term)? {
            Some(Some(term)) => term,
            Some(None) => return Ok(so_far),
            None => return Ok(Faulty),
        };
        Ok(match (self.fold, so_far) {
            (Fold::List | Fold::Join | Fold::Bisect, _) => Sequence(fingerprint((so_far, term))),
            (Fold::Any | Fold::First, _) if term == 0 => Empty,
            (Fold::Every, _) if term != 0 => Empty,
            (Fold::First, _) => Value(cell),
            (Fold::Min, Value(least)) if rank(least) < rank(term) => so_far,
            (Fold::Max, Value(most)) if rank(most) > rank(term) => so_far,
            (Fold::Count | Fold::Sum | Fold::Product, Value(total)) => match self.fold {
                _ if total == NEVER || term == NEVER => Value(NEVER),
                Fold::Product => total.checked_mul(term).map_or(Faulty, Value),
                _ => total.checked_add(term).map_or(Faulty, Value),
            },
            _ => Value(term),
        })
    }

    fn term(&self, machine: &mut Machine) -> Result<Option<Packed>, Stop> {
        match &self.filter {
            Some(filter) if !machine.test(filter)? => Ok(None),
            _ => machine.value(&self.body).map(Some),
        }
    }
}
