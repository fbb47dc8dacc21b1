//! What the rules' output shows of a route.

use crate::model::Model;
use crate::model::expr::{Expr, Fact, Op};

#[derive(Clone, Copy, Default)]
pub struct Shown<'a> {
    /// `route`.
    pub labels: bool,
    pub picture: Option<&'a Expr>,
    /// The number of moves.
    pub moves: bool,
}

impl<'a> Shown<'a> {
    pub fn by(model: &'a Model) -> Self {
        let mut shown = Self::default();
        for piece in &model.output {
            shown.study(piece);
        }
        shown
    }

    fn study(&mut self, expr: &'a Expr) {
        match expr.op {
            Op::Route => self.labels = true,
            Op::Picture => self.picture = self.picture.or(Some(expr)),
            Op::Fact(Fact::Moves) => self.moves = true,
            _ => {}
        }
        for arg in &expr.args {
            self.study(arg);
        }
    }

    pub fn is_anything(&self) -> bool {
        self.labels || self.picture.is_some() || self.moves
    }
}
