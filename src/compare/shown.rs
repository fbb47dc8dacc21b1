//! What the rules' output shows of a route.

use crate::model::Model;
use crate::model::expr::{Expr, Fact, Fold, Op, Over, Uses};

#[derive(Clone, Default)]
pub struct Shown<'a> {
    /// `route`.
    pub labels: bool,
    /// Where there are no labels, the first `join` over `path` that can be followed cell by cell.
    pub joined: Option<Joined<'a>>,
    pub picture: Option<&'a Expr>,
    /// The number of moves.
    pub moves: bool,
    /// The position in which it ends.
    pub end: bool,
    /// Values that are folded over `path`. Two routes that agree in one so far go on agreeing.
    pub summaries: Vec<&'a Expr>,
    /// Anything else about `path`, so that no two routes can be taken for one.
    pub whole_path: bool,
}

#[derive(Clone, Copy)]
pub enum Joined<'a> {
    /// `join(c in path: ...)`: each cell adds an item that depends on it alone.
    ByCell(&'a Expr),
    /// `join(i in 1..size(path) - 1: "{path[i - 1]} {path[i]}", ...)`: more cells only add to the text.
    ByIndex(&'a Expr),
}

impl<'a> Joined<'a> {
    fn of(expr: &'a Expr) -> Option<Self> {
        match (&expr.op, &expr.args[..]) {
            (Op::Aggregate(Fold::Join, ..), _) if is_folded_over_path(expr) => {
                Some(Self::ByCell(expr))
            }
            (&Op::Aggregate(Fold::Join, Over::Range, local), [first, last, separator, body]) => {
                let is_fixed = !Uses::of([first, separator]).intersects(Uses::ROUTE);
                let grows = is_size_of_path(without_constant(last));
                (is_fixed && grows && sees_only_near(body, local)).then_some(Self::ByIndex(expr))
            }
            _ => None,
        }
    }

    pub fn expr(self) -> &'a Expr {
        let (Self::ByCell(expr) | Self::ByIndex(expr)) = self;
        expr
    }
}

impl<'a> Shown<'a> {
    pub fn by(model: &'a Model) -> Self {
        let mut shown = Self {
            labels: model.prints(&Op::Route),
            end: model.prints_end(),
            ..Self::default()
        };
        for piece in &model.output {
            shown.study(piece, false);
        }
        shown
    }

    /// `is_repeated` inside an aggregate, whose variable `expr` may use.
    fn study(&mut self, expr: &'a Expr, is_repeated: bool) {
        match (&expr.op, &expr.args[..]) {
            (Op::Picture, _) => self.picture = self.picture.or(Some(expr)),
            (Op::Fact(Fact::Moves), _) => self.moves = true,
            _ if is_size_of_path(expr) => self.moves = true,
            (Op::Fact(Fact::Path), _) => self.whole_path = true,
            (Op::Index(_), [list, index])
                if is_path(list) && !is_repeated && bare(index).op == Op::Number(0) =>
            {
                self.summaries.push(expr)
            }
            (Op::Index(_), [list, index]) if is_path(list) && is_last_index(index) => {
                self.end = true
            }
            _ if !is_repeated
                && !self.labels
                && self.joined.is_none()
                && Joined::of(expr).is_some() =>
            {
                self.joined = Joined::of(expr)
            }
            _ if !is_repeated && is_folded_over_path(expr) => self.summaries.push(expr),
            (op, args) => {
                for arg in args {
                    self.study(arg, is_repeated || matches!(op, Op::Aggregate(..)));
                }
            }
        }
    }

    /// Whether it shows the way that is taken, so that a dearer one could be told for what it is.
    pub fn is_a_route(&self) -> bool {
        self.labels || self.joined.is_some() || self.picture.is_some() || self.moves
    }

    /// Whether it shows something that need not be a number, besides the way itself.
    pub fn has_details(&self) -> bool {
        self.end || self.whole_path || !self.summaries.is_empty()
    }

    pub fn is_anything(&self) -> bool {
        self.is_a_route() || self.has_details()
    }
}

fn bare(expr: &Expr) -> &Expr {
    match expr.op {
        Op::Cached(_) | Op::AtEnd => bare(&expr.args[0]),
        _ => expr,
    }
}

fn is_path(expr: &Expr) -> bool {
    bare(expr).op == Op::Fact(Fact::Path)
}

fn is_size_of_path(expr: &Expr) -> bool {
    matches!((&bare(expr).op, &bare(expr).args[..]), (Op::Size(_), [list]) if is_path(list))
}

/// `x`, of `x + 1` or `x - 1`.
fn without_constant(expr: &Expr) -> &Expr {
    match (&bare(expr).op, &bare(expr).args[..]) {
        (
            Op::Add | Op::Subtract,
            [
                left,
                Expr {
                    op: Op::Number(_), ..
                },
            ],
        ) => bare(left),
        _ => bare(expr),
    }
}

fn is_last_index(expr: &Expr) -> bool {
    match (&bare(expr).op, &bare(expr).args[..]) {
        (
            Op::Add,
            [
                size,
                Expr {
                    op: Op::Number(-1), ..
                },
            ],
        )
        | (
            Op::Subtract,
            [
                size,
                Expr {
                    op: Op::Number(1), ..
                },
            ],
        ) => is_size_of_path(size),
        _ => false,
    }
}

/// Whether it is an aggregate over `path` that sees no more of the route than each cell in turn.
fn is_folded_over_path(expr: &Expr) -> bool {
    match (&expr.op, &expr.args[..]) {
        (Op::Aggregate(_, Over::Items(_), _), [items, rest @ ..]) => {
            is_path(items) && !Uses::of(rest).intersects(Uses::ROUTE)
        }
        _ => false,
    }
}

/// Whether all that it sees of the route is `path[i]`, `path[i - 1]` and the like, where `i` is this local.
fn sees_only_near(expr: &Expr, local: usize) -> bool {
    match (&expr.op, &expr.args[..]) {
        (Op::Index(_), [list, index]) if is_path(list) => {
            without_constant(index).op == Op::Local(local)
        }
        (op, args) => {
            !op.uses().intersects(Uses::ROUTE) && args.iter().all(|arg| sees_only_near(arg, local))
        }
    }
}
