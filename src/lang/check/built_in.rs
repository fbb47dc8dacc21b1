//! The built-in values, and where a declaration hides one.
//!
//! A declaration hides a built-in value only from text that was written with it in view. An inherited statement
//! keeps the built-in meaning, and so do defaults and `blocker`, which are built without looking up a name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::scope::PieceView;
use super::{Checked, Checker, Type};
use crate::base::cell::Offset;
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Axis, Element, Expr, Fact, Op};
use crate::lang::syntax::ast::{self, Domain, Name, Spanned, Statement};

static VALUES: LazyLock<[(&str, Op, Type); 32]> = LazyLock::new(|| {
    let cells = || Type::Set(Element::Cell);
    let list = |item| Type::List(Box::new(item));
    [
        ("height", Op::Extent(Axis::Row), Type::Integer),
        ("width", Op::Extent(Axis::Col), Type::Integer),
        ("depth", Op::Extent(Axis::Level), Type::Integer),
        ("true", Op::Number(1), Type::Bool),
        ("false", Op::Number(0), Type::Bool),
        ("never", Op::Never, Type::Integer),
        ("here", Op::Here, Type::Cell),
        ("there", Op::There, Type::Cell),
        ("dir", Op::Dir, Type::Offset),
        ("elapsed", Op::Elapsed, Type::Integer),
        ("north", Op::Offset(Offset::COMPASS[0]), Type::Offset),
        ("east", Op::Offset(Offset::COMPASS[1]), Type::Offset),
        ("south", Op::Offset(Offset::COMPASS[2]), Type::Offset),
        ("west", Op::Offset(Offset::COMPASS[3]), Type::Offset),
        ("above", Op::Offset(Offset::ABOVE), Type::Offset),
        ("below", Op::Offset(Offset::BELOW), Type::Offset),
        ("stay", Op::Offset(Offset::STAY), Type::Offset),
        ("case", Op::Fact(Fact::Case), Type::Integer),
        ("cost", Op::Fact(Fact::Cost), Type::Integer),
        ("moves", Op::Fact(Fact::Moves), Type::Integer),
        ("routes", Op::Fact(Fact::Routes), Type::Integer),
        ("reached", Op::Fact(Fact::Reached), Type::Integer),
        ("route", Op::Route, Type::Text),
        ("distances", Op::Distances, Type::Text),
        ("orthogonal", Op::List, list(Type::Offset)),
        ("diagonal", Op::List, list(Type::Offset)),
        ("cells", Op::Fact(Fact::Cells), cells()),
        ("cheapest", Op::Fact(Fact::Cheapest), cells()),
        ("path", Op::Fact(Fact::Path), list(Type::Cell)),
        ("regions", Op::Fact(Fact::Regions), list(cells())),
        ("piece", Op::Piece, Type::Character),
        ("pieces", Op::Pieces, cells()),
    ]
});

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    VALUES.iter().map(|(name, ..)| *name)
}

fn find(name: &str) -> Option<&'static (&'static str, Op, Type)> {
    VALUES.iter().find(|(known, ..)| *known == name)
}

/// The built-in names that the rules declare.
#[derive(Clone, Default)]
pub struct Hidden<'t> {
    /// The last file of the `extends` chain that declares each. It is hidden there, and in the files before.
    by_file: FxHashMap<&'t str, u32>,
    /// Those that the current named search declares, each with the span of that search.
    by_search: FxHashMap<&'t str, Span>,
}

impl<'t> Hidden<'t> {
    pub fn add_statement(&mut self, statement: &'t Spanned<Statement>) {
        let declared = values_declared(statement).into_iter();
        for name in declared.filter_map(|name| scoped_name(&name.node)) {
            let file = self.by_file.entry(name).or_default();
            *file = statement.span.file.max(*file);
        }
    }

    pub fn add_search(&mut self, search: &'t ast::Search) {
        let declared = search.statements.iter().flat_map(values_declared);
        let names = declared.chain(&search.parameters);
        let names = names.filter_map(|name| scoped_name(&name.node));
        self.by_search.extend(names.map(|name| (name, search.span)));
    }

    /// Whether a declaration of `name` is in view of the text at `span`.
    fn hides(&self, name: &str, span: Span) -> bool {
        self.by_file
            .get(name)
            .is_some_and(|&last| span.file <= last)
            || self.by_search.get(name).is_some_and(|it| it.contains(span))
    }

    /// Whether `name`, written at `span`, means a built-in value whatever else is declared.
    pub fn is_built_in(&self, name: &str, span: Span) -> bool {
        scoped_name(name).is_some() && !self.hides(name, span)
    }
}

/// The board's sizes are left out. They count as values that were read, which a declaration replaces everywhere.
fn scoped_name(name: &str) -> Option<&'static str> {
    let (name, op, _) = find(name)?;
    (!matches!(op, Op::Extent(_))).then_some(name)
}

fn values_declared(statement: &Spanned<Statement>) -> Vec<&Name> {
    let mut names = Vec::new();
    match &statement.node {
        Statement::Input(steps) => super::input::add_names_read(steps, &mut names),
        Statement::Let(binding) if binding.parameters.is_empty() => names.push(&binding.name),
        Statement::Search(search) if search.parameters.is_empty() => names.push(&search.name),
        Statement::Map(map) => names.push(&map.name),
        Statement::State(state) => {
            names.push(&state.name);
            if let Domain::OneOf(choices) = &state.domain {
                names.extend(choices);
            }
        }
        _ => {}
    }
    names
}

impl Checker<'_> {
    /// Constants cannot be hidden: a move's offsets spell `north` as a keyword, which must mean the same.
    pub(super) fn refuse_constant(&mut self, Name { node, span }: &Name) {
        if find(node).is_some_and(|(_, op, _)| op.uses().is_empty()) {
            let message = format!("`{node}` is a built-in constant, and cannot be redeclared");
            let fault = Fault::at(*span, message).label("built in");
            self.report(fault.help("choose another name"));
        }
    }

    pub(super) fn built_in_value(&mut self, name: &str, span: Span) -> Checked<Expr> {
        // Text that meant a name from an `input` since replaced must not fall back on the built-in value.
        let input = self.declared.input;
        let is_lost = input.is_some_and(|(_, input)| input.file < span.file)
            && self.declared.hidden.hides(name, span);
        let Some((_, op, mut ty)) = find(name).filter(|_| !is_lost).cloned() else {
            return Err(self.unknown_value(name, span));
        };
        let offsets = match name {
            "orthogonal" => &Offset::COMPASS[..],
            "diagonal" => &Offset::DIAGONALS,
            _ => &[],
        };
        let item = |&offset| Expr::leaf(Op::Offset(offset), Type::Offset, span);
        if op == Op::Piece {
            ty = self.symbol_type();
        }
        self.permit_op(&op, name, span)?;
        let op = if op == Op::Here && self.piece_view == PieceView::Moved {
            Op::There
        } else {
            op
        };
        Ok(self.at_end(Expr::new(op, offsets.iter().map(item).collect(), ty, span)))
    }
}
