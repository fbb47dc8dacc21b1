//! The rules' output, taken apart by what each piece shows of a route.

use super::listing::Listing;
use super::summary::Summary;
use crate::lang::model::expr::{Expr, Fact, Fold, Op, Uses};
use crate::lang::model::{Labels, Model, Move, Type};

pub enum Segment {
    /// The same for every route.
    Fixed(Expr),
    /// It depends on the route, and is not taken apart further.
    Varying(Expr),
    /// Where `Template::listing` stands.
    Listing,
    /// A `picture`, with the expression of its mark.
    Picture(Expr),
    /// The branches of an `if`.
    Either([Vec<Segment>; 2]),
    Padding,
}

impl Segment {
    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed(_))
    }
}

/// What is shown besides the listing. Routes that agree in all of it print the same.
#[derive(Default)]
pub struct Shown {
    pub cost: bool,
    pub moves: bool,
    pub picture: bool,
    pub first_cell: bool,
    pub summaries: Vec<Summary>,
    /// Any other use of `route` or of `path`, which may tell all routes apart.
    pub labels: bool,
    pub cells: bool,
}

pub struct Template {
    pub pieces: Vec<Segment>,
    pub listing: Option<Listing>,
    pub shown: Shown,
    /// Whether a costlier route is accepted. That needs an output that shows the route.
    pub takes_any_route: bool,
    /// Whether the answers of two routes can differ in their number of lines or words.
    pub varies_in_length: bool,
    /// Whether a cell's `.cost` depends on the state in which the route ends.
    costs_vary: bool,
    labels_break_lines: bool,
}

impl Template {
    /// With `any_route` the cost is taken to vary, where the output shows the way.
    pub fn new(model: &Model, any_route: bool, tokens: bool) -> Self {
        let mut output = model.output.clone();
        output.iter_mut().for_each(simplify);
        let breaks_line = |rule: &Move| match &rule.labels {
            Labels::Texts(texts) => texts.iter().any(|text| text.contains('\n')),
            Labels::Templates(_) => true,
        };
        let costs = model.tiles.iter().flat_map(|tile| &tile.cost);
        let mut template = Self {
            pieces: Vec::new(),
            listing: None,
            shown: Shown::default(),
            takes_any_route: any_route && output.iter().any(shows_way),
            varies_in_length: false,
            costs_vary: Uses::of(costs).intersects(Uses::STATE),
            labels_break_lines: model.moves.iter().any(breaks_line),
        };
        template.varies_in_length = output
            .iter()
            .any(|piece| template.may_vary_in_length(piece, tokens));
        // `route` is preferred as the listing, since a `join` over cells may leave some out.
        if let Some(labels) = output.iter().find(|piece| piece.op == Op::Route) {
            template.listing = Listing::of(labels, &template);
        }
        let mut has_listing = false;
        template.pieces = template.split(&output, &mut has_listing);
        template
    }

    /// Whether two acceptable routes may give it different values.
    pub fn varies(&self, expr: &Expr) -> bool {
        expr.nodes().any(|node| self.varies_by(&node.op))
    }

    pub fn varies_by(&self, op: &Op) -> bool {
        match op {
            Op::Fact(Fact::Cost) => self.takes_any_route,
            Op::Cost => self.costs_vary,
            op => op.uses().intersects(Uses::ROUTE),
        }
    }

    /// Whether it can print a line break.
    pub fn breaks_lines(&self, expr: &Expr) -> bool {
        expr.nodes().any(|node| match &node.op {
            Op::Text(text) => text.contains('\n'),
            Op::Number(code) => node.ty == Type::Character && *code == '\n' as i64,
            Op::Route => self.labels_break_lines,
            Op::Picture | Op::Distances => true,
            _ => false,
        })
    }

    fn may_vary_in_length(&self, piece: &Expr, tokens: bool) -> bool {
        match &piece.op {
            _ if !self.varies(piece) => false,
            Op::Show(Type::Integer | Type::Bool | Type::Name | Type::Cell) | Op::Decimal => false,
            _ if tokens => true,
            Op::Picture => self.breaks_lines(&piece.args[0]),
            _ => self.breaks_lines(piece),
        }
    }

    /// `has_listing` once the listing has its place among the pieces.
    fn split(&mut self, exprs: &[Expr], has_listing: &mut bool) -> Vec<Segment> {
        let mut pieces = Vec::new();
        for expr in exprs {
            let args = &expr.args[..];
            match &expr.op {
                _ if !self.varies(expr) => pieces.push(Segment::Fixed(expr.clone())),
                Op::Concatenate => pieces.extend(self.split(args, has_listing)),
                Op::If => {
                    self.note_shown(&args[0], false);
                    let branches = [1, 2].map(|arg| self.split(&args[arg..=arg], has_listing));
                    pieces.push(Segment::Either(branches));
                }
                Op::Pad => {
                    self.note_shown(&args[1], false);
                    pieces.push(Segment::Padding);
                    pieces.extend(self.split(&args[..1], has_listing));
                    pieces.push(Segment::Padding);
                }
                Op::Picture if !self.varies(&args[0]) => {
                    self.note_shown(expr, false);
                    pieces.push(Segment::Picture(args[0].clone()));
                }
                op if !*has_listing
                    && (self.listing.is_none() || *op == Op::Route)
                    && let Some(listing) = Listing::of(expr, self) =>
                {
                    *has_listing = true;
                    self.listing = Some(listing);
                    let text = |text: &str| {
                        Segment::Fixed(Expr::leaf(Op::Text(text.into()), Type::Text, expr.span))
                    };
                    match op {
                        Op::Show(_) => pieces.extend([text("["), Segment::Listing, text("]")]),
                        _ => pieces.push(Segment::Listing),
                    }
                }
                _ => {
                    self.note_shown(expr, false);
                    pieces.push(Segment::Varying(expr.clone()));
                }
            }
        }
        pieces
    }

    /// Notes what `expr` shows. `is_repeated` inside an aggregate, whose variable it may use.
    fn note_shown(&mut self, expr: &Expr, is_repeated: bool) {
        if !is_repeated && let Some(summary) = Summary::of(expr, self) {
            return self.shown.summaries.push(summary);
        }
        let shown = &mut self.shown;
        match (&expr.op, &expr.args[..]) {
            (Op::Index(_), [list, index]) if is_path(list) => match with_constant(index) {
                (index, 0) if index.op == Op::Number(0) => return shown.first_cell = true,
                // The last cell, like the state there, is part of a route's position.
                (index, 0) if index.op == Op::Fact(Fact::Moves) => return,
                _ => {}
            },
            (Op::Fact(Fact::Cost), _) => shown.cost = self.takes_any_route,
            (Op::Fact(Fact::Moves), _) => shown.moves = true,
            (Op::Fact(Fact::Path), _) => shown.cells = true,
            (Op::Route, _) => shown.labels = true,
            (Op::Picture, _) => shown.picture = true,
            _ => {}
        }
        for arg in &expr.args {
            self.note_shown(arg, is_repeated || matches!(expr.op, Op::Aggregate(..)));
        }
    }
}

/// Unwraps `path`, and writes its size as `moves + 1`, so that each has one form to look for.
fn simplify(expr: &mut Expr) {
    expr.args.iter_mut().for_each(simplify);
    match (&expr.op, &expr.args[..]) {
        (Op::Cached(_), _) if expr.uses.intersects(Uses::ROUTE) => *expr = expr.args.remove(0),
        (Op::AtEnd, [list]) if is_path(list) => *expr = expr.args.remove(0),
        (Op::Size(_), [list]) if is_path(list) => {
            let moves = Expr::leaf(Op::Fact(Fact::Moves), Type::Integer, expr.span);
            let terms = vec![moves, Expr::number(1, expr.span)];
            *expr = Expr::new(Op::Add, terms, Type::Integer, expr.span);
        }
        _ => {}
    }
}

/// Whether it shows enough of the route to tell a costlier one from the cheapest.
fn shows_way(expr: &Expr) -> bool {
    match &expr.op {
        Op::Route | Op::Picture | Op::Fact(Fact::Moves) => true,
        Op::Aggregate(Fold::Join, ..) | Op::Show(Type::List(_)) if expr.nodes().any(is_path) => {
            true
        }
        Op::Index(_) if is_path(&expr.args[0]) => false,
        _ => expr.args.iter().any(shows_way),
    }
}

pub fn is_path(expr: &Expr) -> bool {
    expr.op == Op::Fact(Fact::Path)
}

/// Splits off a constant: `x + 3 - 1` gives `x` and 2.
pub fn with_constant(expr: &Expr) -> (&Expr, i64) {
    if let (Op::Add | Op::Subtract, [left, right]) = (&expr.op, &expr.args[..])
        && let Op::Number(number) = right.op
        && let Ok(number) = i32::try_from(number)
    {
        let (rest, constant) = with_constant(left);
        let sign = if expr.op == Op::Add { 1 } else { -1 };
        return (rest, constant + sign * i64::from(number));
    }
    (expr, 0)
}

/// The test of an aggregate's `when`, if it has one, and its value for an item that passes.
pub fn filter_and_body(aggregate: &Expr) -> (Option<Expr>, Expr) {
    let last = &aggregate.args[aggregate.args.len() - 1];
    match (&last.op, &last.args[..]) {
        (Op::Filter, [filter, body]) => (Some(filter.clone()), body.clone()),
        _ => (None, last.clone()),
    }
}
