//! What each place in the rules may depend on.

use super::route::ELAPSED_HELP;
use super::{Checked, Checker};
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Expr, Fact, Op, Uses};
use crate::lang::syntax::ast;

#[derive(Clone, Copy)]
pub struct Scope {
    pub allowed: Uses,
    /// Completes "cannot be used in ...".
    pub place: &'static str,
    /// Whether this is a `value` clause, in which `.value` means the default value.
    pub defines_value: bool,
}

/// What `here` means in the statement that is being checked.
#[derive(Clone, Copy, PartialEq)]
pub enum PieceView {
    Usual,
    /// Under `start with board`, there is no `here`, `there` or `at`.
    Absent,
    /// In `after`, it is where the piece has moved to.
    Moved,
}

impl Scope {
    /// What can be seen of a position, with no move under way.
    pub const OF_POSITION: Uses = Uses::HERE
        .union(Uses::STATE)
        .union(Uses::MAPS)
        .union(Uses::TILE_COST);

    pub fn input() -> Self {
        Self::new("the input", Uses::empty())
    }

    /// A place that may use the input, the board, locals and searches, and also `more`.
    pub fn new(place: &'static str, more: Uses) -> Self {
        let mut allowed = Uses::READS | Uses::BOARD | Uses::CELLS | Uses::LOCALS | Uses::SEARCHES;
        // Where the pieces stand is part of the state.
        allowed.set(Uses::PIECES, more.intersects(Uses::STATE));
        Self::only(place, allowed | more)
    }

    pub fn only(place: &'static str, allowed: Uses) -> Self {
        Self {
            allowed,
            place,
            defines_value: false,
        }
    }
}

impl Checker<'_> {
    /// Refuses a built-in name that the current place cannot see, or that the rules give no meaning.
    pub(super) fn permit_op(&mut self, op: &Op, name: &str, span: Span) -> Checked<()> {
        let what = format!("`{name}`");
        if op.uses().intersects(Uses::PIECES) {
            self.demand_pieces(&what, span)?;
        }
        if self.scope.allowed.intersects(Uses::OUTPUT) {
            self.demand_for_output(op, name, span)?;
        }
        self.permit(op.uses(), &what, span)
    }

    /// Refuses what the current place cannot see.
    pub(super) fn permit(&mut self, uses: Uses, what: &str, span: Span) -> Checked<()> {
        if self.reading && !self.has_board && uses.intersects(Uses::BOARD | Uses::CELLS) {
            return self.fail(
                Fault::at(span, format!("{what} is used before the board is read"))
                    .label("no board yet")
                    .help("put this step after `grid` or `fill`"),
            );
        }
        let refused = uses.difference(self.scope.allowed);
        let lacks_piece = self.piece_view == PieceView::Absent
            && uses.intersects(Uses::HERE | Uses::THERE | Uses::TURN);
        if refused.is_empty() && !lacks_piece {
            return Ok(());
        }
        self.fail(
            Fault::at(
                span,
                format!("{what} cannot be used in {}", self.scope.place),
            )
            .label("not available")
            .help(if lacks_piece {
                "`start with board` has no piece; only a move with `from any` begins on a cell"
            } else {
                self.why_refused(refused)
            }),
        )
    }

    fn why_refused(&self, refused: Uses) -> &'static str {
        let allowed = self.scope.allowed;
        if refused.intersects(Uses::ELAPSED) {
            ELAPSED_HELP
        } else if refused.intersects(Uses::OUTPUT) {
            "it exists only between the braces of `output` and `otherwise`"
        } else if refused.intersects(Uses::ROUTE) {
            "`otherwise` is printed when there is no route"
        } else if refused.intersects(Uses::STATE) {
            "the state exists in the clauses of moves, tiles, `start` and `goal`, and in the `output` for a route"
        } else if refused.intersects(Uses::TURN) {
            "it belongs to the clauses of a move; elsewhere, add an offset to a cell"
        } else if refused.intersects(Uses::THERE | Uses::DIR) && allowed.intersects(Uses::HERE) {
            "write `here` for this cell"
        } else if refused.intersects(Uses::HERE) && self.declared.pieces.is_some() {
            "no one piece is meant at that point; `pieces` and `CELL.piece` show them all"
        } else if refused.intersects(Uses::HERE | Uses::THERE | Uses::DIR) {
            "there is no move under way at that point"
        } else {
            "it is not known yet at that point"
        }
    }

    /// In the output, marks a value that is about the end of the route.
    pub(super) fn at_end(&self, value: Expr) -> Expr {
        let is_about_end = match value.op {
            Op::Here => !matches!(self.declared.goal, Some(ast::Goal::Each(_))),
            Op::State(_) | Op::PieceAt | Op::Pieces | Op::Now(_) | Op::Fact(Fact::Path) => true,
            _ => false,
        };
        if is_about_end && self.scope.allowed.intersects(Uses::OUTPUT) {
            value.through(Op::AtEnd)
        } else {
            value
        }
    }
}
