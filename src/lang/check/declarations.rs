//! The statements that are in force, once `extends` has been applied.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::built_in::Hidden;
use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::model::{Example, Tiles};
use crate::lang::syntax::Tree;
use crate::lang::syntax::ast::{self, Clause, Expr, Location, Name, Spanned, Statement};

#[derive(Clone, Default)]
pub struct Declarations<'t> {
    pub input: Option<(&'t [Spanned<ast::Step>], Span)>,
    pub tiles: IndexMap<&'t str, &'t ast::Tile>,
    pub moves: IndexMap<&'t str, &'t ast::Move>,
    pub states: IndexMap<&'t str, &'t ast::State>,
    pub maps: IndexMap<&'t str, &'t ast::Map>,
    pub constants: IndexMap<&'t str, &'t ast::Let>,
    pub functions: IndexMap<&'t str, &'t ast::Let>,
    /// Keyed by name and by whether it has parameters, since functions and values have separate namespaces.
    pub searches: IndexMap<(&'t str, bool), &'t ast::Search>,
    /// In a named search, what replaces the `solid` and the clauses of some tiles.
    changed_tiles: IndexMap<&'t str, &'t ast::Tile>,
    pub start: Option<&'t ast::Start>,
    pub pieces: Option<&'t ast::Pieces>,
    /// The span of the `start`, `goal` and `limit` in force.
    pub spans: FxHashMap<&'static str, Span>,
    pub goal: Option<&'t ast::Goal>,
    pub after: Option<&'t [Spanned<ast::Step>]>,
    pub estimate: Option<&'t Expr>,
    pub drawings: Vec<(&'t Expr, char)>,
    pub limit: Option<&'t Expr>,
    pub minimize_max: bool,
    pub wrap_rows: bool,
    pub wrap_cols: bool,
    pub margin: Option<(&'t Expr, &'t Name)>,
    pub output: Option<&'t [Expr]>,
    pub otherwise: Option<&'t [Expr]>,
    pub requires: Vec<(&'t ast::Require, Span)>,
    pub examples: Vec<Example>,
    pub hidden: Hidden<'t>,
    /// The file of the `extends` chain that states this puzzle: the first, or that of a named search.
    file: u32,
}

impl<'t> Declarations<'t> {
    pub fn gather(tree: &'t Tree, faults: &mut Vec<Fault>) -> Self {
        let mut statements: Vec<_> = tree.statements.iter().collect();
        statements.sort_by_key(|statement| std::cmp::Reverse(statement.span.file));
        let mut all = Self::default();
        for statement in &tree.statements {
            all.hidden.add_statement(statement);
        }
        all.add_all(statements, faults);
        all.check_limits(faults);
        all
    }

    /// The statements in force inside one of this file's named searches.
    pub fn within(&self, search: &'t ast::Search, faults: &mut Vec<Fault>) -> Self {
        let mut all = self.clone();
        if search
            .statements
            .iter()
            .any(|statement| matches!(statement.node, Statement::Move(_)))
        {
            all.moves.clear();
            all.after = None;
        }
        all.estimate = None;
        all.file = search.span.file;
        // A parameter hides any value of its name. A state is not removed, as an inherited `set` may still name it.
        for name in &search.parameters {
            all.constants.swap_remove(name.node.as_str());
            all.maps.shift_remove(name.node.as_str());
            all.searches.swap_remove(&(name.node.as_str(), false));
        }
        all.hidden.add_search(search);
        all.tiles.clear();
        all.add_all(&search.statements, faults);
        all.changed_tiles = std::mem::replace(&mut all.tiles, self.tiles.clone());
        for symbols in all
            .changed_tiles
            .values()
            .filter_map(|tile| tile.symbols.first())
        {
            faults.push(
                Fault::at(symbols.span, "a search cannot change a tile's symbols")
                    .label("remove these")
                    .help("the board is read once, for every search; `put` changes a cell"),
            );
        }
        faults.extend(repeated_parameter(search, &all));
        all.check_limits(faults);
        all
    }

    fn add_all(
        &mut self,
        statements: impl IntoIterator<Item = &'t Spanned<Statement>>,
        faults: &mut Vec<Fault>,
    ) {
        let mut files: FxHashMap<(&str, &str), u32> = FxHashMap::default();
        for Spanned { node, span } in statements {
            let Some((what, name)) = self.add(node, *span) else {
                continue;
            };
            if name.is_none() {
                self.spans.insert(what, *span);
            }
            let text = name.map_or("", |name| name.node.as_str());
            let is_repeated = files.insert((what, text), span.file) == Some(span.file);
            if !is_repeated || faults.len() > limits::ERRORS_SHOWN {
                continue;
            }
            faults.push(match name {
                Some(name) => declared_again(what, name),
                None if what == "start" && self.pieces.is_some() => {
                    Fault::at(*span, "there is already a `start` or `pieces` statement")
                        .label("a second one")
                        .help("`pieces` stands in place of `start`; remove one of them")
                }
                None => Fault::at(
                    *span,
                    format!(
                        "there is already {} `{what}` statement",
                        if what.starts_with(['a', 'e', 'i', 'o']) {
                            "an"
                        } else {
                            "a"
                        }
                    ),
                )
                .label("a second one")
                .help("a file has at most one; remove the other"),
            });
        }
    }

    fn check_limits(&self, faults: &mut Vec<Fault>) {
        let mut check = |names: Vec<&Name>, what: &str, limit: usize| {
            if let Some(name) = names.get(limit) {
                let message = format!("there are more {what} than the limit of {limit}");
                let fault = Fault::at(name.span, message).label("one too many");
                faults.push(fault.help("merge those that are alike").limit());
            }
        };
        let tiles = self.tiles.values().map(|tile| &tile.name);
        check(tiles.collect(), "tiles", limits::TILES);
        let states = self.states.values().map(|state| &state.name);
        check(states.collect(), "states", limits::STATES);
        let moves = self.moves.values().map(|rule| &rule.name);
        check(moves.collect(), "moves", limits::MOVES);
        let searches = self.searches.values().map(|search| &search.name);
        check(searches.collect(), "searches", limits::SEARCHES);
        let of_functions = self.functions.values().map(|binding| &binding.parameters);
        let of_searches = self.searches.values().map(|search| &search.parameters);
        let longest = of_functions.chain(of_searches).max_by_key(|all| all.len());
        let parameters = longest.into_iter().flatten();
        check(parameters.collect(), "parameters", limits::PARAMETERS);
        let mut read = Vec::new();
        super::input::add_names_read(self.input.map_or(&[][..], |(steps, _)| steps), &mut read);
        check(read, "names to read", limits::READS);
    }

    /// Puts a statement in force. Returns its sort and its name, unless a file may repeat it.
    fn add(
        &mut self,
        statement: &'t Statement,
        span: Span,
    ) -> Option<(&'static str, Option<&'t Name>)> {
        Some(match statement {
            Statement::Tile(tile) => ("tile", named(&mut self.tiles, &tile.name, tile)),
            Statement::Move(rule) => ("move", named(&mut self.moves, &rule.name, rule)),
            Statement::Let(binding) if !binding.parameters.is_empty() => {
                let name = &binding.name;
                self.searches.swap_remove(&(name.node.as_str(), true));
                ("function", named(&mut self.functions, name, binding))
            }
            Statement::Search(search) if !search.parameters.is_empty() => {
                self.functions.swap_remove(search.name.node.as_str());
                self.searches.insert((&search.name.node, true), search);
                ("function", Some(&search.name))
            }
            Statement::Search(search) => {
                self.forget_value(&search.name);
                self.searches.insert((&search.name.node, false), search);
                ("value", Some(&search.name))
            }
            Statement::Let(binding) => {
                self.forget_value(&binding.name);
                ("value", named(&mut self.constants, &binding.name, binding))
            }
            Statement::State(state) => {
                self.forget_value(&state.name);
                ("value", named(&mut self.states, &state.name, state))
            }
            Statement::Map(map) => {
                self.forget_value(&map.name);
                ("value", named(&mut self.maps, &map.name, map))
            }
            Statement::Input(steps) => ("input", single(&mut self.input, (steps, span))),
            Statement::Start(start) => {
                self.pieces = None;
                ("start", single(&mut self.start, start))
            }
            Statement::Pieces(pieces) => {
                self.start = None;
                ("start", single(&mut self.pieces, pieces))
            }
            Statement::Goal(goal) => ("goal", single(&mut self.goal, goal)),
            Statement::After(steps) => ("after", single(&mut self.after, steps)),
            // Other moves, or another goal, may break its promise.
            Statement::Estimate(_) if span.file > self.file => return None,
            Statement::Estimate(estimate) => ("estimate", single(&mut self.estimate, estimate)),
            Statement::Draw(cells, symbol) => {
                self.drawings.push((cells, *symbol));
                return None;
            }
            Statement::Limit(limit) => ("limit", single(&mut self.limit, limit)),
            Statement::Margin { width, tile } => {
                ("board margin", single(&mut self.margin, (width, tile)))
            }
            Statement::Output(pieces) => ("output", single(&mut self.output, pieces)),
            Statement::Otherwise(pieces) => ("otherwise", single(&mut self.otherwise, pieces)),
            Statement::Minimize { max } => {
                self.minimize_max = *max;
                ("minimize", None)
            }
            Statement::Wrap { rows, cols } => {
                self.wrap_rows |= rows;
                self.wrap_cols |= cols;
                return None;
            }
            Statement::Require(require) => {
                self.requires.push((require, span));
                return None;
            }
            Statement::Example { input, output } if span.file == 0 => {
                self.examples.push(Example {
                    input: input.clone(),
                    output: output.clone(),
                    span,
                });
                return None;
            }
            Statement::Example { .. } | Statement::Extends(_) => return None,
        })
    }

    /// `let`s, states, maps and searches share a namespace, so each replaces any of the others.
    fn forget_value(&mut self, name: &'t Name) {
        self.searches.swap_remove(&(name.node.as_str(), false));
        self.constants.swap_remove(name.node.as_str());
        self.states.swap_remove(name.node.as_str());
        self.maps.swap_remove(name.node.as_str());
    }

    pub fn has_start(&self) -> bool {
        self.start.is_some() || self.pieces.is_some()
    }

    /// False under `start with board`.
    pub fn has_piece(&self) -> bool {
        self.start.is_none_or(|start| start.location.is_some())
    }

    pub fn clauses_of_moves(&self) -> impl Iterator<Item = &'t Spanned<Clause>> {
        self.moves.values().flat_map(|rule| &rule.clauses)
    }

    pub fn waits(&self) -> bool {
        self.clauses_of_moves()
            .any(|clause| matches!(clause.node, Clause::Wait(_)))
    }

    /// The declaration that says whether a tile is solid, and gives its clauses.
    pub fn behaviour(&self, tile: &'t ast::Tile) -> &'t ast::Tile {
        self.changed_tiles
            .get(tile.name.node.as_str())
            .unwrap_or(&tile)
    }

    pub fn solid(&self) -> Tiles {
        let is_solid = |tile: &ast::Tile| {
            tile.solid
                || tile
                    .clauses
                    .iter()
                    .any(|clause| matches!(clause.node, Clause::Destructible { .. }))
        };
        let is_outside = |location: &Location| matches!(location, Location::On { tiles, .. } if tiles.iter().any(|name| name.node == "outside"));
        let exits = matches!(self.goal, Some(ast::Goal::First { location: Some(location), .. }) if is_outside(location));
        let bits = self
            .tiles
            .values()
            .enumerate()
            .map(|(id, tile)| u128::from(is_solid(self.behaviour(tile))) << id)
            .sum();
        Tiles {
            bits,
            edge: false,
            outside: !exits,
        }
    }
}

fn named<'t, T>(
    all: &mut IndexMap<&'t str, &'t T>,
    name: &'t Name,
    item: &'t T,
) -> Option<&'t Name> {
    all.insert(&name.node, item);
    Some(name)
}

fn single<'t, T>(slot: &mut Option<T>, item: T) -> Option<&'t Name> {
    *slot = Some(item);
    None
}

/// A parameter with the name of another, or of a value that the search itself declares.
fn repeated_parameter(search: &ast::Search, declared: &Declarations) -> Option<Fault> {
    let mut seen = rustc_hash::FxHashSet::default();
    let name = search.parameters.iter().find(|name| {
        let text = name.node.as_str();
        let state = declared.states.get(text);
        !seen.insert(text)
            || declared.constants.contains_key(text)
            || state.is_some_and(|state| search.span.contains(state.name.span))
    })?;
    Some(declared_again("value", name))
}

pub fn declared_again(what: &str, Name { node, span }: &Name) -> Fault {
    Fault::at(*span, format!("there is already a {what} called `{node}`"))
        .label("declared again")
        .help("give one of them another name")
}
