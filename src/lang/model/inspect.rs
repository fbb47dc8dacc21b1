//! What can be told of an expression from its tree alone.

use super::expr::{Expr, Fold, Op, Over, Uses};
use super::{Model, Type};

/// A guess at how many items an aggregate has, where the rules do not say.
const LIKELY_ITEMS: u64 = 16;
/// A `scan` takes about as long as this many operators.
const WORK_OF_SCAN: u64 = 8;
/// No cell overflows if it is moved by an offset of at most this many rows and columns.
const SHORT_OFFSET: u64 = 1 << 20;

impl Expr {
    /// Whether two expressions differ only in their slots and their places in the file.
    pub fn is_same(&self, other: &Self) -> bool {
        is_same(self, other, &mut Vec::new())
    }

    /// If this guard is `not at(OFFSET) is solid`, that offset, which is turned along with the move.
    pub fn blocker(&self, model: &Model) -> Option<&Self> {
        let test = self
            .args
            .first()
            .filter(|test| self.op == Op::Not && test.op == Op::Is(model.solid))?;
        let cell = &test.args[0];
        let cell = if cell.op == Op::Wrap {
            &cell.args[0]
        } else {
            cell
        };
        cell.args.get(1).filter(|offset| {
            cell.op == Op::Shift && cell.args[0].op == Op::Here && offset.op == Op::Turned
        })
    }

    /// If this guard was written as a `blocker`, the cell that it tests.
    pub fn blocked_cell(&self, model: &Model) -> Option<&Self> {
        self.blocker(model)
            .filter(|offset| offset.span == self.span)?;
        Some(&self.args[0].args[0])
    }

    /// About how many operators are evaluated for it.
    pub fn work(&self) -> u64 {
        let of_args = || {
            self.args
                .iter()
                .map(Self::work)
                .fold(1, u64::saturating_add)
        };
        match self.op {
            Op::Cached(_) => 1,
            Op::Aggregate(_, over, _) => of_args().saturating_mul(self.likely_items(over)),
            Op::Scan(_) => of_args().saturating_add(WORK_OF_SCAN),
            _ => of_args(),
        }
    }

    fn likely_items(&self, over: Over) -> u64 {
        let first = match &self.args[0].op {
            Op::Cached(_) => &self.args[0].args[0],
            _ => &self.args[0],
        };
        match (over, &first.op, &self.args[1].op) {
            (Over::Items(_), Op::List, _) => first.args.len() as u64,
            (Over::Range, Op::Number(low), Op::Number(high)) => high.abs_diff(*low).max(1),
            _ => LIKELY_ITEMS,
        }
    }

    /// Whether it has a value on every board and in every position. False if that is not known.
    pub fn cannot_fail(&self) -> bool {
        let is_safe = match &self.op {
            Op::Number(_)
            | Op::Never
            | Op::Offset(_)
            | Op::Text(_)
            | Op::EmptySet
            | Op::Read(_)
            | Op::State(_)
            | Op::Local(_)
            | Op::Cached(_)
            | Op::Here
            | Op::There
            | Op::Dir
            | Op::Elapsed
            | Op::Piece
            | Op::PieceAt
            | Op::Pieces
            | Op::Extent(_)
            | Op::Min
            | Op::Max
            | Op::Not
            | Op::And
            | Op::Or
            | Op::If
            | Op::Equal
            | Op::NotEqual
            | Op::Less
            | Op::AtMost
            | Op::Wrap
            | Op::Turned
            | Op::Coordinate(_)
            | Op::DefaultValue
            | Op::Symbol
            | Op::Is(_)
            | Op::All(_)
            | Op::Now(_)
            | Op::MapAt(_)
            | Op::List
            | Op::Size(_)
            | Op::Contains(_) => true,
            Op::Add | Op::Subtract => {
                let is_small = |arg: &Self| match arg.op {
                    Op::Number(number) => number.unsigned_abs() <= SHORT_OFFSET,
                    Op::Coordinate(_) => matches!(arg.args[0].op, Op::Here | Op::There),
                    Op::Extent(_) => true,
                    _ => false,
                };
                self.args.iter().all(is_small)
            }
            Op::Shift | Op::Unshift => {
                let is_short = |offset: &Self| matches!(offset.op, Op::Offset(offset) if offset.level == 0 && offset.reach() <= SHORT_OFFSET);
                let offset = &self.args[1];
                matches!(self.args[0].op, Op::Here | Op::There)
                    && (is_short(offset) || offset.op == Op::Turned && is_short(&offset.args[0]))
            }
            _ => false,
        };
        is_safe && self.args.iter().all(Self::cannot_fail)
    }

    /// Whether it uses the variable of an aggregate around it, among those that `is_wanted`.
    pub fn uses_variable(&self, is_wanted: &dyn Fn(usize) -> bool) -> bool {
        match self.op {
            _ if !self.uses.intersects(Uses::LOCALS) => false,
            Op::Local(slot) => is_wanted(slot),
            Op::Aggregate(_, _, bound) => {
                let is_free = |slot| slot != bound && is_wanted(slot);
                self.args.iter().any(|arg| arg.uses_variable(&is_free))
            }
            _ => self.args.iter().any(|arg| arg.uses_variable(is_wanted)),
        }
    }

    /// For an expression that gives text.
    pub fn as_text_piece(&self) -> TextPiece<'_> {
        match (&self.op, &self.args[..]) {
            (Op::Concatenate, parts) => TextPiece::Parts(parts),
            (Op::If, [test, yes, no]) => TextPiece::Choice(test, [no, yes]),
            (Op::Pad, [text, _]) => TextPiece::Padded(text),
            (Op::Show(ty), [value]) if ty.is_number() || *ty == Type::Bool => {
                TextPiece::Number(value)
            }
            (Op::Decimal, [value, _]) => TextPiece::Number(value),
            _ => TextPiece::Other,
        }
    }

    pub fn as_aggregate(&self) -> Option<Aggregate<'_>> {
        let (&Op::Aggregate(fold, over, slot), Some(last)) = (&self.op, self.args.last()) else {
            return None;
        };
        let (filter, body) = match last.op {
            Op::Filter => (Some(&last.args[0]), &last.args[1]),
            _ => (None, last),
        };
        Some(Aggregate {
            fold,
            over,
            slot,
            filter,
            body,
        })
    }
}

/// Where the numbers and tests of a template stand. A kernel lists their values in the order in which they are written.
pub enum TextPiece<'e> {
    Parts(&'e [Expr]),
    /// A test, and the text for each of its truths.
    Choice(&'e Expr, [&'e Expr; 2]),
    Padded(&'e Expr),
    /// It writes this number or truth.
    Number(&'e Expr),
    Other,
}

/// An `Op::Aggregate`, taken apart.
#[derive(Clone, Copy)]
pub struct Aggregate<'e> {
    pub fold: Fold,
    pub over: Over,
    /// The slot of its variable.
    pub slot: usize,
    pub filter: Option<&'e Expr>,
    pub body: &'e Expr,
}

impl Aggregate<'_> {
    /// If its body is a test, the truth of the items that it looks for.
    pub fn sought(&self) -> Option<bool> {
        match self.fold {
            Fold::Count | Fold::Any | Fold::First | Fold::Bisect => Some(true),
            Fold::Every => Some(false),
            Fold::Sum
            | Fold::Product
            | Fold::Min
            | Fold::Max
            | Fold::List
            | Fold::Set
            | Fold::Join => None,
        }
    }
}

/// `bound` pairs the variables of the aggregates around them.
fn is_same(one: &Expr, other: &Expr, bound: &mut Vec<(usize, usize)>) -> bool {
    let mut binds = None;
    let has_same_op = match (&one.op, &other.op) {
        (&Op::Local(ours), &Op::Local(theirs)) => {
            let innermost = bound
                .iter()
                .rfind(|pair| pair.0 == ours || pair.1 == theirs);
            innermost.map_or(ours == theirs, |&pair| pair == (ours, theirs))
        }
        (Op::Cached(_), Op::Cached(_)) => true,
        (&Op::Aggregate(fold, over, ours), &Op::Aggregate(their_fold, their_over, theirs)) => {
            binds = Some((ours, theirs));
            fold == their_fold && over == their_over
        }
        (ours, theirs) => ours == theirs,
    };
    let outer = bound.len();
    let is_same = has_same_op
        && one.args.len() == other.args.len()
        && (std::iter::zip(&one.args, &other.args).enumerate()).all(|(place, (ours, theirs))| {
            // Only an aggregate's body, which comes last, sees its variable.
            bound.extend(binds.filter(|_| place + 1 == one.args.len()));
            is_same(ours, theirs, bound)
        });
    bound.truncate(outer);
    is_same
}
