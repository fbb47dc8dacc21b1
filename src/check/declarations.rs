//! The statements that are in force, once `extends` has been applied.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::error::{Fault, Span};
use crate::limits;
use crate::model::{Example, Tiles};
use crate::syntax::Tree;
use crate::syntax::ast::{self, Clause, Expr, Location, Name, Spanned, Statement};

#[derive(Default)]
pub struct Declarations<'t> {
    pub input: Option<(&'t [Spanned<ast::Step>], Span)>,
    pub tiles: IndexMap<&'t str, &'t ast::Tile>,
    pub moves: IndexMap<&'t str, &'t ast::Move>,
    pub states: IndexMap<&'t str, &'t ast::State>,
    pub maps: IndexMap<&'t str, &'t ast::Map>,
    pub constants: IndexMap<&'t str, &'t ast::Let>,
    pub functions: IndexMap<&'t str, &'t ast::Let>,
    pub start: Option<&'t ast::Start>,
    pub goal: Option<&'t ast::Goal>,
    pub limit: Option<&'t Expr>,
    pub minimize_max: bool,
    pub wrap_rows: bool,
    pub wrap_cols: bool,
    pub margin: Option<(&'t Expr, &'t Name)>,
    pub output: Option<&'t [Expr]>,
    pub otherwise: Option<&'t [Expr]>,
    pub requires: Vec<(&'t ast::Require, Span)>,
    pub examples: Vec<Example>,
}

impl<'t> Declarations<'t> {
    pub fn gather(tree: &'t Tree, faults: &mut Vec<Fault>) -> Self {
        let mut statements: Vec<_> = tree.statements.iter().collect();
        statements.sort_by_key(|statement| std::cmp::Reverse(statement.span.file));
        let mut all = Self::default();
        let mut files: FxHashMap<(&str, &str), u32> = FxHashMap::default();
        for Spanned { node, span } in statements {
            let Some((what, name)) = all.add(node, *span) else {
                continue;
            };
            let text = name.map_or("", |name| name.node.as_str());
            if files.insert((what, text), span.file) == Some(span.file)
                && faults.len() <= limits::ERRORS_SHOWN
            {
                faults.push(match name {
                    Some(name) => Fault::at(
                        name.span,
                        format!("there is already a {what} called `{text}`"),
                    )
                    .label("declared again")
                    .help("give one of them another name"),
                    None => Fault::at(*span, format!("there is already a `{what}` statement"))
                        .label("a second one")
                        .help("a file has at most one; remove the other"),
                });
            }
        }
        let too_many = |name: &Name, what: &str, limit: usize| {
            Fault::at(
                name.span,
                format!("there are more {what} than the limit of {limit}"),
            )
            .label("one too many")
            .help("merge those that are alike")
            .limit()
        };
        faults.extend(
            all.tiles
                .get_index(limits::TILES)
                .map(|(_, tile)| too_many(&tile.name, "tiles", limits::TILES)),
        );
        faults.extend(
            all.states
                .get_index(limits::STATES)
                .map(|(_, state)| too_many(&state.name, "states", limits::STATES)),
        );
        faults.extend(
            all.moves
                .get_index(limits::MOVES)
                .map(|(_, rule)| too_many(&rule.name, "moves", limits::MOVES)),
        );
        let parameter = all
            .functions
            .values()
            .find_map(|binding| binding.parameters.get(limits::PARAMETERS));
        faults.extend(parameter.map(|name| too_many(name, "parameters", limits::PARAMETERS)));
        let mut read = Vec::new();
        super::input::add_names_read(all.input.map_or(&[][..], |(steps, _)| steps), &mut read);
        faults.extend(
            read.get(limits::READS)
                .map(|name| too_many(name, "names to read", limits::READS)),
        );
        all
    }

    /// Puts a statement in force, and says what it must be the only one of in its file.
    fn add(
        &mut self,
        statement: &'t Statement,
        span: Span,
    ) -> Option<(&'static str, Option<&'t Name>)> {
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
        Some(match statement {
            Statement::Tile(tile) => ("tile", named(&mut self.tiles, &tile.name, tile)),
            Statement::Move(rule) => ("move", named(&mut self.moves, &rule.name, rule)),
            Statement::Let(binding) if !binding.parameters.is_empty() => (
                "function",
                named(&mut self.functions, &binding.name, binding),
            ),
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
            Statement::Start(start) => ("start", single(&mut self.start, start)),
            Statement::Goal(goal) => ("goal", single(&mut self.goal, goal)),
            Statement::Limit(limit) => ("limit", single(&mut self.limit, limit)),
            Statement::Margin { width, tile } => {
                ("board margin", single(&mut self.margin, (width, tile)))
            }
            Statement::Output(pieces) => ("output", single(&mut self.output, pieces)),
            Statement::Otherwise(pieces) => ("otherwise", single(&mut self.otherwise, pieces)),
            Statement::MinimizeMax => {
                self.minimize_max = true;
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

    /// `let`s, states and maps share a namespace, so each replaces any of the others.
    fn forget_value(&mut self, name: &Name) {
        self.constants.swap_remove(name.node.as_str());
        self.states.swap_remove(name.node.as_str());
        self.maps.swap_remove(name.node.as_str());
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
            .map(|(id, tile)| u128::from(is_solid(tile)) << id)
            .sum();
        Tiles {
            bits,
            edge: false,
            outside: !exits,
        }
    }
}
