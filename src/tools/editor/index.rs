//! Every name in a tree, and which of them mean the same. Unlike the checker, it also covers what nothing uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, manual};
use crate::base::error::Span;
use crate::lang::syntax::Tree;
use crate::lang::syntax::ast::{
    Clause, Count, Domain, EachItem, Expr, ExprForm, Goal, Location, Name, Offsets, Put, ReadItem,
    RequireFor, Spanned, Statement, Step,
};

/// Where a name means one thing.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Scope {
    /// The file, with all that it extends. A declaration that replaces another is the same thing.
    Files,
    /// What has this span declares it: a parameter, a variable, or a named search.
    Local(Span),
    BuiltIn,
}

#[derive(Debug)]
pub struct Occurrence {
    pub name: String,
    pub span: Span,
    pub kind: Kind,
    pub scope: Scope,
    pub is_declaration: bool,
    /// Whether a `set` can change what it declares.
    pub is_variable: bool,
    /// The named search in which it stands.
    pub search: Option<Span>,
}

#[derive(Debug, Default)]
pub struct Index {
    /// In the order of the files and of their text.
    pub all: Vec<Occurrence>,
    locals: Vec<Name>,
    search: Option<Span>,
    in_input: bool,
    own_functions: FxHashSet<String>,
}

impl Occurrence {
    pub fn meaning(&self) -> (Kind, Scope, &str) {
        (self.kind, self.scope, &self.name)
    }
}

impl Index {
    pub fn new(tree: &Tree) -> Self {
        let mut index = Self::default();
        for statement in &tree.statements {
            if let Statement::Let(binding) = &statement.node
                && !binding.parameters.is_empty()
            {
                index.own_functions.insert(binding.name.node.clone());
            }
        }
        tree.statements
            .iter()
            .for_each(|statement| index.statement(statement));
        index.all.sort_by_key(|occurrence| occurrence.span);
        index.settle_scopes();
        index
    }

    /// The name that touches this place of the file itself.
    pub fn at(&self, offset: usize) -> Option<&Occurrence> {
        let touches = |span: Span| {
            span.file == 0 && (span.start as usize..=span.end as usize).contains(&offset)
        };
        self.all.iter().find(|occurrence| touches(occurrence.span))
    }

    pub fn like<'i>(&'i self, one: &'i Occurrence) -> impl Iterator<Item = &'i Occurrence> {
        self.all
            .iter()
            .filter(|other| other.meaning() == one.meaning())
    }

    /// The declaration that is in force there.
    pub fn declaration<'i>(&'i self, one: &'i Occurrence) -> Option<&'i Occurrence> {
        let all = self.like(one).filter(|other| other.is_declaration);
        all.min_by_key(|other| {
            (
                other.span != one.span,
                other.search != one.search,
                other.search.is_some(),
            )
        })
    }

    /// Tells built-in names, and those that only one search knows, from those of the files.
    fn settle_scopes(&mut self) {
        let mut last_files: FxHashMap<(Kind, String), u32> = FxHashMap::default();
        let (mut outside, mut of_searches) = (FxHashSet::default(), FxHashSet::default());
        for one in self.all.iter().filter(|one| one.scope == Scope::Files) {
            let key = (one.kind, one.name.clone());
            match (one.search, one.is_declaration) {
                (Some(search), true) => _ = of_searches.insert((search, key)),
                (None, true) => _ = last_files.insert(key, one.span.file),
                (None, false) if manual::built_in(one.kind, &one.name).is_none() => {
                    outside.insert(key);
                }
                _ => {}
            }
        }
        for one in self.all.iter_mut().filter(|one| one.scope == Scope::Files) {
            let key = (one.kind, one.name.clone());
            let is_shared = outside.contains(&key) || last_files.contains_key(&key);
            // An inherited statement keeps a built-in value, but for the board's sizes.
            let is_size = matches!(&*one.name, "height" | "width" | "depth");
            let is_hidden = last_files
                .get(&key)
                .is_some_and(|&last| one.span.file <= last || is_size || one.kind != Kind::Value);
            match one.search {
                Some(search) if of_searches.contains(&(search, key)) => {
                    one.scope = if is_shared && one.kind != Kind::Move {
                        Scope::Files
                    } else {
                        Scope::Local(search)
                    };
                }
                _ if !is_hidden && manual::built_in(one.kind, &one.name).is_some() => {
                    one.scope = Scope::BuiltIn
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, name: &str, span: Span, kind: Kind, scope: Scope) -> &mut Occurrence {
        self.all.push(Occurrence {
            name: name.into(),
            span,
            kind,
            scope,
            is_declaration: false,
            is_variable: false,
            search: self.search,
        });
        self.all.last_mut().expect("it was just added")
    }

    fn declare(&mut self, name: &Name, kind: Kind) -> &mut Occurrence {
        let added = self.add(&name.node, name.span, kind, Scope::Files);
        added.is_declaration = true;
        added
    }

    fn declare_local(&mut self, name: &Name) -> &mut Occurrence {
        self.locals.push(name.clone());
        let added = self.declare(name, Kind::Value);
        added.scope = Scope::Local(name.span);
        added
    }

    fn value(&mut self, name: &str, span: Span) {
        let local = self.locals.iter().rfind(|local| local.node == name);
        let scope = local.map_or(Scope::Files, |local| Scope::Local(local.span));
        self.add(name, span, Kind::Value, scope);
    }

    fn tiles<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) {
        for name in names {
            self.add(&name.node, name.span, Kind::Tile, Scope::Files);
        }
    }

    /// The locals that `walk` declares end with it.
    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        walk(self);
        self.locals.truncate(outer);
    }

    fn statement(&mut self, statement: &Spanned<Statement>) {
        let callable = |parameters: &[Name]| {
            if parameters.is_empty() {
                Kind::Value
            } else {
                Kind::Function
            }
        };
        match &statement.node {
            Statement::Input(steps) => {
                self.in_input = true;
                self.steps(steps);
                self.in_input = false;
            }
            Statement::Require(require) => {
                self.exprs(&require.test);
                if let Some(RequireFor::Move(name)) = &require.subject {
                    self.add(&name.node, name.span, Kind::Move, Scope::Files);
                }
            }
            Statement::Tile(tile) => {
                // A search changes a tile of the file.
                let is_own = self.search.is_none();
                self.declare(&tile.name, Kind::Tile).is_declaration = is_own;
                self.clauses(&tile.clauses);
            }
            Statement::Move(rule) => {
                self.declare(&rule.name, Kind::Move);
                self.exprs(rule.offsets.iter().map(Offsets::expr));
                self.scoped(|index| index.clauses(&rule.clauses));
            }
            Statement::State(state) => {
                self.declare(&state.name, Kind::Value).is_variable = true;
                match &state.domain {
                    Domain::Range(low, high)
                    | Domain::SetOfRange(low, high)
                    | Domain::ListOfRange(low, high) => self.exprs([low, high]),
                    Domain::OneOf(names) => names
                        .iter()
                        .for_each(|name| _ = self.declare(name, Kind::Value)),
                    Domain::Bool
                    | Domain::Direction
                    | Domain::Cell
                    | Domain::SetOfCell
                    | Domain::ListOfCell => {}
                }
                self.exprs(&state.first);
            }
            Statement::Let(binding) => self.scoped(|index| {
                index.declare(&binding.name, callable(&binding.parameters));
                binding
                    .parameters
                    .iter()
                    .for_each(|name| _ = index.declare_local(name));
                index.expr(&binding.body);
            }),
            Statement::Map(map) => {
                self.declare(&map.name, Kind::Value);
                self.tiles(map.sources.iter().chain(map.through.iter().flatten()));
                self.exprs(map.offsets.iter().map(Offsets::expr));
            }
            Statement::Search(search) => {
                self.declare(&search.name, callable(&search.parameters));
                self.search = Some(search.span);
                search
                    .parameters
                    .iter()
                    .for_each(|name| _ = self.declare(name, Kind::Value));
                search
                    .statements
                    .iter()
                    .for_each(|inner| self.statement(inner));
                search.puts.iter().for_each(|put| self.put(put));
                self.search = None;
            }
            Statement::Start(start) => {
                self.location(start.location.as_ref());
                self.exprs(start.when.iter().chain(&start.cost));
            }
            Statement::Goal(Goal::First {
                location,
                when,
                cost,
            }) => {
                self.location(location.as_deref());
                self.exprs(when.iter().chain(cost.as_deref()));
            }
            Statement::Goal(Goal::Each(tiles)) => self.tiles(tiles),
            Statement::Goal(Goal::Farthest(tiles)) => self.tiles(tiles.iter().flatten()),
            Statement::Pieces(pieces) => self.tiles(&pieces.tiles),
            Statement::After(steps) => self.steps(steps),
            Statement::Estimate(expr) | Statement::Draw(expr, _) | Statement::Limit(expr) => {
                self.expr(expr)
            }
            Statement::Margin { width, tile } => {
                self.expr(width);
                self.tiles([tile]);
            }
            Statement::Output(pieces) | Statement::Otherwise(pieces) => self.exprs(pieces),
            Statement::Extends(_)
            | Statement::Minimize { .. }
            | Statement::Wrap { .. }
            | Statement::Example { .. } => {}
        }
    }

    fn location(&mut self, location: Option<&Location>) {
        match location {
            Some(Location::On { tiles, .. }) => self.tiles(tiles),
            Some(Location::At(cell)) => self.expr(cell),
            None => {}
        }
    }

    fn clauses(&mut self, clauses: &[Spanned<Clause>]) {
        // Every clause sees a choice, wherever it stands.
        for clause in clauses {
            if let Clause::Choose(each) = &clause.node {
                self.each_item(each);
            }
        }
        for clause in clauses {
            match &clause.node {
                Clause::When(expr)
                | Clause::WhenEach(expr)
                | Clause::Cost(expr)
                | Clause::CostEach(expr)
                | Clause::Value(expr)
                | Clause::To(expr)
                | Clause::Wait(expr) => self.expr(expr),
                Clause::Set(name, value) => {
                    self.add(&name.node, name.span, Kind::Value, Scope::Files);
                    self.expr(value);
                }
                Clause::Destructible { cost, into, .. } => {
                    self.expr(cost);
                    self.tiles([into]);
                }
                Clause::Blockers(exprs) | Clause::LabelTemplates(exprs) => self.exprs(exprs),
                Clause::ToAny(tiles) | Clause::FromAny(tiles) => self.tiles(tiles),
                Clause::Repeat(least, most) => self.exprs([least].into_iter().chain(most)),
                Clause::Slide(test) => self.exprs(test),
                Clause::Then(steps) => self.steps(steps),
                Clause::Choose(_) | Clause::Forced | Clause::Labels { .. } => {}
            }
        }
    }

    fn each_item(&mut self, each: &EachItem) {
        self.exprs(&each.items);
        self.declare_local(&each.variable);
    }

    fn steps(&mut self, steps: &[Spanned<Step>]) {
        self.scoped(|index| steps.iter().for_each(|step| index.step(&step.node)));
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Read(items) => {
                for item in items {
                    if let ReadItem::Bounded(_, bounds) = item {
                        self.exprs(&bounds[..]);
                    }
                    if let ReadItem::Value(name, _) | ReadItem::Bounded(name, _) = item {
                        self.declare(name, Kind::Value);
                    }
                }
            }
            Step::Grid { sizes, .. } => self.exprs(sizes),
            Step::Layer { name, sizes, .. } => {
                self.declare(name, Kind::Value);
                self.exprs(sizes);
            }
            Step::Fill { sizes, tile } => {
                self.exprs(sizes);
                self.tiles([tile]);
            }
            Step::Put(put) => self.put(put),
            Step::Keep(name, value) => {
                self.expr(value);
                match self.in_input {
                    true => self.declare(name, Kind::Value),
                    false => self.declare_local(name),
                }
                .is_variable = true;
            }
            Step::Set { name, index, value } => {
                self.value(&name.node, name.span);
                self.exprs(index.iter().chain([value]));
            }
            Step::Repeat(count, body) | Step::Cases(count, body) => {
                if let Count::Times(times) = count {
                    self.expr(times);
                }
                self.steps(body);
            }
            Step::For {
                items,
                toward,
                body,
                ..
            } => self.scoped(|index| {
                index.exprs(toward);
                index.each_item(items);
                index.steps(body);
            }),
            Step::While(test, body) => {
                self.expr(test);
                self.steps(body);
            }
            Step::Swap(cells) => self.exprs(cells),
            Step::Shift { cells, by, leaving } => {
                self.exprs([cells, by]);
                self.tiles([leaving]);
            }
            Step::If {
                test,
                then,
                otherwise,
            } => {
                self.expr(test);
                self.steps(then);
                self.steps(otherwise);
            }
            Step::SkipUntil(_) | Step::Fail(_) => {}
        }
    }

    fn put(&mut self, put: &Put) {
        self.tiles([&put.tile]);
        self.exprs([&put.cell].into_iter().chain(&put.symbol).chain(&put.value));
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        let mut args = &expr.args[..];
        match &expr.form {
            ExprForm::Name(name) => self.value(name, expr.span),
            ExprForm::Union(tiles) | ExprForm::Is(tiles) => self.tiles(tiles),
            ExprForm::Field(name) => {
                _ = self.add(&name.node, name.span, Kind::Field, Scope::BuiltIn)
            }
            ExprForm::Call(function) => {
                self.add(&function.node, function.span, Kind::Function, Scope::Files);
                let takes_tiles = matches!(&*function.node, "first" | "all" | "now" | "scan")
                    && !self.own_functions.contains(&function.node);
                if let [
                    others @ ..,
                    Expr {
                        form: ExprForm::Name(tile),
                        span,
                        ..
                    },
                ] = args
                    && takes_tiles
                {
                    self.add(tile, *span, Kind::Tile, Scope::Files);
                    args = others;
                }
            }
            ExprForm::Aggregate(head) => {
                let parts = head.parts(args);
                self.add(
                    &head.function.node,
                    head.function.span,
                    Kind::Function,
                    Scope::BuiltIn,
                );
                self.exprs(parts.domain.iter().chain(parts.separator));
                return self.scoped(|index| {
                    index.declare_local(&head.variable);
                    index.exprs(parts.filter.into_iter().chain([parts.body]));
                });
            }
            ExprForm::Number(_)
            | ExprForm::Character(_)
            | ExprForm::Text(_)
            | ExprForm::Set
            | ExprForm::Template
            | ExprForm::Group
            | ExprForm::List
            | ExprForm::Negate
            | ExprForm::Not
            | ExprForm::Binary(_)
            | ExprForm::If
            | ExprForm::Index => {}
        }
        self.exprs(args);
    }
}
