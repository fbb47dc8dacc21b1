//! What a state that is a set of cells may come to hold.
//!
//! It only guides the choice of the set's form, since a kernel fails if a set outgrows its form.

use crate::lang::model::expr::{Element, Expr, Op, Uses};
use crate::lang::model::{Assignment, Model, TileId, Tiles, Type};

/// It covers the state and those that are ever combined with it, so that they all get one form.
#[derive(Default)]
pub struct SetGrowth<'a> {
    /// The tiles whose cells may be added.
    pub tiles: Tiles,
    pub constants: Vec<&'a Expr>,
    pub may_grow: bool,
}

/// The sets that an expression is made of, itself included.
fn sets_in<'a>(expr: &'a Expr, all: &mut Vec<&'a Expr>) {
    if expr.ty == Type::Set(Element::Cell) {
        all.push(expr);
        if matches!(
            expr.op,
            Op::Insert(_) | Op::Remove(_) | Op::Union | Op::Difference | Op::If
        ) {
            expr.args.iter().for_each(|arg| sets_in(arg, all));
        }
    }
}

/// Lists the sets that must have one form: the two sides of a comparison, and the parts of a set that is made.
fn combinations<'a>(expr: &'a Expr, all: &mut Vec<Vec<&'a Expr>>) {
    let mut sets = Vec::new();
    match expr.op {
        // Each part is asked on its own.
        Op::Contains(_) | Op::Cached(_) => {}
        _ if expr.ty.is_set() => {}
        _ => expr.args.iter().for_each(|arg| sets_in(arg, &mut sets)),
    }
    if sets.len() > 1 {
        all.push(sets);
    }
    expr.args.iter().for_each(|arg| combinations(arg, all));
}

fn state_of(set: &Expr) -> Option<usize> {
    match set.op {
        Op::State(state) => Some(state),
        _ => None,
    }
}

impl<'a> SetGrowth<'a> {
    pub fn of(state: usize, model: &'a Model) -> Self {
        let mut combined = Vec::new();
        for expr in model.search_exprs() {
            combinations(expr, &mut combined);
        }
        let mut links: Vec<Vec<usize>> = (combined.iter())
            .map(|sets| sets.iter().filter_map(|set| state_of(set)).collect())
            .collect();
        links.extend(model.assignments().map(|set| {
            let mut sets = Vec::new();
            sets_in(&set.value, &mut sets);
            sets.into_iter()
                .filter_map(state_of)
                .chain([set.state])
                .collect()
        }));
        let mut group = vec![state];
        while let Some(place) = links
            .iter()
            .position(|link| link.iter().any(|state| group.contains(state)))
        {
            group.extend(links.swap_remove(place));
        }
        group.sort_unstable();
        group.dedup();

        let mut growth = Self::default();
        let is_in_group = |set: &&Expr| state_of(set).is_some_and(|state| group.contains(&state));
        for sets in combined.iter().filter(|sets| sets.iter().any(is_in_group)) {
            growth
                .constants
                .extend(sets.iter().filter(|set| matches!(set.op, Op::Cached(_))));
        }
        for &state in &group {
            growth.note_changes(state, model);
        }
        growth
    }

    fn note_changes(&mut self, state: usize, model: &'a Model) {
        let open = Tiles::matching(&model.tiles, |tile| !tile.solid);
        if let Some(first) = &model.states[state].first {
            self.note(first, open, open);
        }
        for rule in &model.moves {
            for set in rule.assignments().filter(|set| set.state == state) {
                self.note(&set.value, open, open);
            }
        }
        for (id, tile) in TileId::each(&model.tiles) {
            let only_this = Tiles {
                bits: id.bit(),
                ..Tiles::default()
            };
            for set in tile.sets.iter().filter(|set| set.state == state) {
                self.note(&set.value, only_this, open);
            }
        }
    }

    /// `entered` holds the tiles that `there` may be.
    fn note(&mut self, value: &'a Expr, entered: Tiles, open: Tiles) {
        let mut sets = Vec::new();
        sets_in(value, &mut sets);
        let mut growth = 0;
        for set in sets {
            match set.op {
                Op::Cached(_) => self.constants.push(set),
                Op::Union => self.may_grow = true,
                Op::Remove(_) => growth -= 1,
                Op::Insert(_) => {
                    growth += 1;
                    let tiles = if set.args[1].op == Op::There {
                        entered
                    } else {
                        open
                    };
                    self.tiles.bits |= tiles.bits;
                }
                Op::State(_) | Op::EmptySet | Op::Difference | Op::If => {}
                Op::Now(tiles) => {
                    self.tiles.bits |= tiles.bits | open.bits;
                    self.may_grow = true;
                }
                _ => {
                    self.tiles.bits = u128::MAX;
                    self.may_grow = true;
                }
            }
        }
        self.may_grow |= growth > 0;
    }
}

/// Whether a set of cells begins empty, and each move keeps only those members that pass a test against the piece's
/// cell. They are then likely to stay near it.
pub fn may_stay_near(state: usize, model: &Model) -> bool {
    let is_filtered = |set: &Assignment| {
        let filter = set
            .value
            .as_aggregate()
            .and_then(|aggregate| aggregate.filter);
        set.state == state && Uses::of(filter).intersects(Uses::HERE | Uses::THERE)
    };
    let sets = model.assignments().filter(|set| set.state == state).count();
    let first = model.states[state].first.as_ref();
    model.query.has_one_piece()
        && first.is_some_and(|first| first.op == Op::EmptySet)
        && sets > 0
        && sets
            == model
                .moves
                .iter()
                .filter(|rule| rule.sets.iter().any(is_filtered))
                .count()
}
