//! Tiles and their symbols.

use super::names::GROUPS;
use super::{Checker, Scope, Type};
use crate::base::error::{Fault, Span};
use crate::lang::model::alphabet::{Alphabet, Claim};
use crate::lang::model::expr::Uses;
use crate::lang::model::{Destruction, Tile, TileId};
use crate::lang::syntax::ast::{self, Clause, Spanned, Symbols};

impl<'t> Checker<'t> {
    /// The alphabet of character grids, and that of number grids.
    pub(super) fn alphabets(&mut self) -> [Alphabet; 2] {
        let mut alphabets = [Alphabet::new(false), Alphabet::new(true)];
        let declared = self.declared;
        for (id, tile) in (0..).map(TileId::new).zip(declared.tiles.values()) {
            let mut places = [0_i64; 2];
            for Spanned { node, span } in &tile.symbols {
                let code = |symbol: char| i64::from(u32::from(symbol));
                let (numeric, runs): (bool, Vec<(i64, i64)>) = match node {
                    Symbols::Each(text) => (
                        false,
                        text.chars()
                            .map(|symbol| (code(symbol), code(symbol)))
                            .collect(),
                    ),
                    Symbols::Characters(first, last) => (false, vec![(code(*first), code(*last))]),
                    Symbols::Numbers(first, last) => (true, vec![(*first, *last)]),
                    Symbols::Other => {
                        if let Some(owner) = alphabets[0].other {
                            self.claimed_twice("other", owner, *span);
                        }
                        alphabets
                            .iter_mut()
                            .for_each(|alphabet| alphabet.other = Some(id));
                        continue;
                    }
                };
                if runs.is_empty() || runs[0].0 > runs[0].1 {
                    self.report(
                        Fault::at(*span, "this names no symbol")
                            .label("empty")
                            .help("a range runs from low to high"),
                    );
                    continue;
                }
                let alphabet = &mut alphabets[usize::from(numeric)];
                let place = &mut places[usize::from(numeric)];
                for (first, last) in runs {
                    if !numeric
                        && [10, 13]
                            .iter()
                            .any(|line_break| (first..=last).contains(line_break))
                    {
                        self.report(
                            Fault::at(*span, "a line break cannot be a symbol")
                                .label("it ends a row")
                                .help("leave it out"),
                        );
                        break;
                    } else if let Err((symbol, owner)) = alphabet.claim(Claim {
                        first,
                        last,
                        tile: id,
                        place: *place,
                    }) {
                        self.claimed_twice(&alphabet.written(symbol), owner, *span);
                        break;
                    }
                    *place = place
                        .saturating_add(last.saturating_sub(first))
                        .saturating_add(1);
                }
            }
        }
        alphabets
            .iter_mut()
            .for_each(|alphabet| alphabet.finish(declared.tiles.len()));
        alphabets
    }

    fn claimed_twice(&mut self, symbol: &str, owner: TileId, span: Span) {
        let owner = &self.declared.tiles[owner.index()].name.node;
        let fault = Fault::at(
            span,
            format!("the symbol `{symbol}` already belongs to the tile `{owner}`"),
        );
        self.report(
            fault
                .label("claimed again")
                .help("a symbol belongs to one tile"),
        );
    }

    pub(super) fn tiles(&mut self) -> Vec<Tile> {
        let declared = self.declared;
        let sooner_can_hurt = declared
            .clauses_of_moves()
            .any(|clause| matches!(clause.node, Clause::Forced | Clause::Slide(_)));
        declared
            .tiles
            .values()
            .map(|tile| self.tile_rules(declared.behaviour(tile), sooner_can_hurt))
            .collect()
    }

    fn tile_rules(&mut self, written: &'t ast::Tile, sooner_can_hurt: bool) -> Tile {
        let name = &written.name;
        self.searches
            .enter(name.span, || format!("its own `tile {}`", name.node));
        self.refuse_group_name(name);
        let step = Uses::HERE | Uses::THERE | Uses::DIR | Uses::STATE | Uses::MAPS;
        let mut tile = Tile {
            name: name.node.clone(),
            span: name.span,
            solid: written.solid,
            guards: Vec::new(),
            cost: None,
            sets: Vec::new(),
            value: None,
            destruction: None,
        };
        for Spanned { node, span } in &written.clauses {
            match node {
                Clause::When(test) => {
                    let scope = if sooner_can_hurt {
                        Scope::new(
                            "a tile, in rules with a forced or sliding move",
                            step | Uses::TILE_COST,
                        )
                    } else {
                        Scope::new("a tile", step | Uses::TILE_COST | Uses::ELAPSED)
                    };
                    self.guard(test, scope).split_into(&mut tile.guards);
                }
                Clause::Cost(cost) => {
                    let cost = self.integer(cost, "a tile's `cost`", step);
                    self.once(&mut tile.cost, cost, "cost", *span);
                }
                Clause::Set(state, value) => self.assignment(state, value, step, &mut tile.sets),
                Clause::Value(value) => {
                    let scope = Scope {
                        defines_value: true,
                        ..Scope::new("a tile's `value`", Uses::THERE)
                    };
                    let value = self.clause(value, &Type::Integer, scope);
                    self.once(&mut tile.value, value, "value", *span);
                }
                Clause::Destructible { action, cost, into } => {
                    let cost = self.integer(cost, "a tile's `cost`", step);
                    let destruction = Destruction {
                        action: action.node.as_str().into(),
                        cost,
                        into: self.placed_tile(into),
                        remembered: None,
                    };
                    self.once(&mut tile.destruction, destruction, "destructible", *span);
                }
                _ => {
                    let fault = Fault::at(*span, "a tile's clauses cannot have `each`")
                        .label("belongs to a move");
                    self.report(
                        fault
                            .help("a tile's `when` is already checked at each step that enters it"),
                    );
                }
            }
        }
        if let (Some(cost), Some(_)) = (&tile.cost, &tile.destruction) {
            self.report(
                Fault::at(cost.span, "a destructible tile's own `cost` is never paid")
                    .label("remove this clause")
                    .help("a move pays for the destruction, then for the tile that is left; add this amount to the `cost` after `destructible by`"),
            );
        }
        tile
    }

    fn refuse_group_name(&mut self, Spanned { node, span }: &ast::Name) {
        if GROUPS.contains(&node.as_str()) {
            let fault = Fault::at(*span, format!("`{node}` is a built-in group of tiles"));
            self.report(fault.label("built in").help("choose another name"));
        }
    }

    pub(super) fn once<T>(&mut self, slot: &mut Option<T>, value: T, clause: &str, span: Span) {
        if slot.replace(value).is_some() {
            let fault = Fault::at(span, format!("there is already a `{clause}` clause"));
            self.report(fault.label("a second one").help("keep one of them"));
        }
    }
}
