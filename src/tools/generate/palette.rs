//! The tiles that a board can be drawn with, and how many of each the rules want.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::plan::{InputPlan, bare, locations};
use crate::lang::model::alphabet::{Alphabet, as_char};
use crate::lang::model::expr::{Element, Fold, Op, Over};
use crate::lang::model::{Domain, Format, Goal, Location, Model, TileId, Tiles};

/// The most symbols of one range that are used, unless a setting gives the range.
const MOST_SYMBOLS: i64 = 100;

/// How many cells a set of tiles should have. Tiles without a quota are scattered at random.
pub struct Quota {
    /// One bit for each.
    pub tiles: u128,
    /// With fewer, the rules cannot work.
    pub least: i64,
    pub usual: RangeInclusive<i64>,
    /// Whether there should be one for each thing that the state keeps track of, as targets are for crates.
    pub is_matched: bool,
    /// Whether they become pieces that move about, each of which multiplies the positions by the board's cells.
    pub is_mobile: bool,
}

pub struct TilePalette<'a> {
    pub model: &'a Model,
    pub alphabet: &'a Alphabet,
    /// By tile. Empty for one that cannot be drawn.
    pub symbols: Vec<Vec<i64>>,
    /// The strictest first.
    pub quotas: Vec<Quota>,
    /// The background.
    pub plain: TileId,
    /// The tiles that can be drawn, and that no quota counts.
    pub scattered: Vec<TileId>,
}

impl<'a> TilePalette<'a> {
    pub fn new(plan: &InputPlan<'a>) -> Self {
        let model = plan.model;
        let has_only_numbers = model.has_only_number_symbols();
        let format = plan.shape.format;
        let alphabet = model.alphabet(
            format.is_some_and(Format::is_numeric)
                || format == Some(Format::Json) && has_only_numbers,
        );
        let symbols = |tile| {
            if format.is_some() {
                symbols(alphabet, tile, &plan.named_symbols)
            } else {
                Vec::new()
            }
        };
        let symbols = TileId::all(&model.tiles).map(symbols).collect();
        let mut palette = Self {
            model,
            alphabet,
            symbols,
            quotas: quotas(plan),
            plain: TileId::FIRST,
            scattered: Vec::new(),
        };
        palette.plain = palette
            .plainest(palette.drawable())
            .unwrap_or(TileId::FIRST);
        let drawable: u128 = palette.drawable().map(TileId::bit).sum();
        // The background fills whatever is left, so it can have no quota.
        palette
            .quotas
            .retain(|quota| quota.tiles & drawable != 0 && !quota.has(palette.plain));
        palette.scattered = palette
            .drawable()
            .filter(|&tile| !palette.is_counted(tile))
            .collect();
        palette
    }

    pub fn drawable(&self) -> impl Iterator<Item = TileId> {
        TileId::all(&self.symbols).filter(|&tile| !self.symbols[tile].is_empty())
    }

    /// The tile that is best suited to be the background.
    pub fn plainest(&self, tiles: impl Iterator<Item = TileId>) -> Option<TileId> {
        tiles.min_by_key(|&id| {
            let quotas = || self.quotas.iter().filter(|quota| quota.has(id));
            let is_needed = quotas().any(|quota| quota.least > 0);
            let looks_empty = !self.alphabet.numeric
                && [b'.', b' '].map(i64::from).contains(&self.symbols[id][0]);
            (
                self.is_single(id),
                self.is_solid(id),
                self.is_counted(id) && !is_needed,
                !looks_empty,
                is_needed,
                !self.is_harmless(id),
            )
        })
    }

    /// Whether the board has just one such cell, as it has one start.
    pub fn is_single(&self, tile: TileId) -> bool {
        self.quotas
            .iter()
            .any(|quota| quota.has(tile) && quota.usual == (1..=1))
    }

    pub fn is_counted(&self, tile: TileId) -> bool {
        self.quotas.iter().any(|quota| quota.has(tile))
    }

    pub fn is_solid(&self, tile: TileId) -> bool {
        self.model.solid.has(tile) || self.model.tiles[tile].destruction.is_some()
    }

    fn is_harmless(&self, id: TileId) -> bool {
        let tile = &self.model.tiles[id];
        !self.is_solid(id) && tile.guards.is_empty() && tile.sets.is_empty()
    }

    /// Whether a start or a goal that is given by position may stand on it. Problems seldom define what
    /// a start on a wall or a key means.
    pub fn is_ground(&self, tile: TileId) -> bool {
        tile == self.plain || self.is_harmless(tile)
    }

    pub fn tile(&self, symbol: i64) -> TileId {
        self.alphabet.tile_of_symbol(symbol).unwrap_or(self.plain)
    }

    /// How many cells there are of each tile.
    pub fn census(&self, cells: &[i64]) -> Vec<i64> {
        let mut counts = vec![0; self.symbols.len()];
        cells
            .iter()
            .for_each(|&symbol| counts[self.tile(symbol)] += 1);
        counts
    }
}

impl Quota {
    fn new(tiles: u128, least: i64, usual: RangeInclusive<i64>) -> Self {
        Self {
            tiles,
            least,
            usual,
            is_matched: false,
            is_mobile: false,
        }
    }

    pub fn has(&self, tile: TileId) -> bool {
        tile.is_in(self.tiles)
    }

    /// How many to place, unless a setting says.
    pub fn usual_on(&self, cells: usize) -> RangeInclusive<i64> {
        let most = match cells {
            _ if !self.is_mobile => i64::MAX,
            ..=20 => 4,
            21..=40 => 3,
            41..=150 => 2,
            _ => 1,
        };
        *self.usual.start()..=most.min(*self.usual.end())
    }

    pub fn count(&self, census: &[i64]) -> i64 {
        TileId::each(census)
            .filter(|&(tile, _)| self.has(tile))
            .map(|(_, count)| count)
            .sum()
    }
}

fn symbols(alphabet: &Alphabet, tile: TileId, named: &[i64]) -> Vec<i64> {
    let mut claims: Vec<_> = alphabet
        .claims()
        .filter(|claim| claim.tile == tile)
        .collect();
    claims.sort_by_key(|claim| claim.place);
    let mut symbols = Vec::new();
    for claim in claims {
        let first = claim.first.max(claim.last.min(0).saturating_sub(9));
        symbols.extend(first..=claim.last.min(first.saturating_add(MOST_SYMBOLS - 1)));
    }
    if alphabet.other == Some(tile) {
        let usual = if alphabet.numeric {
            0..MOST_SYMBOLS
        } else {
            i64::from(b'A')..i64::from(b'z') + 1
        };
        let usual =
            usual.filter(|&symbol| alphabet.numeric || (symbol as u8).is_ascii_alphabetic());
        let unclaimed = named
            .iter()
            .copied()
            .chain(usual)
            .filter(|&symbol| alphabet.tile_of_symbol(symbol) == Some(tile));
        symbols.extend(unclaimed.take(MOST_SYMBOLS as usize));
    }
    if !alphabet.numeric {
        symbols.retain(|&symbol| as_char(symbol).is_some_and(|symbol| !symbol.is_control()));
        // Many programs read a row as a word.
        if symbols.len() > 1 {
            symbols.retain(|&symbol| symbol != i64::from(b' '));
        }
    }
    symbols
}

/// At most one for each set of tiles, the strictest first.
fn quotas(plan: &InputPlan) -> Vec<Quota> {
    let mut quotas = quotas_of_ends(plan.model);
    quotas.extend(quotas_of_lookups(plan));
    quotas.extend(quotas_of_maps_and_state(plan.model));
    // What a `put` places is not drawn as well, unless the input's steps look for it on the board.
    let mut put = plan.put;
    let input_exprs = &plan.exprs[plan.ends.len()..plan.input_exprs];
    for node in input_exprs.iter().flat_map(|expr| expr.nodes()) {
        if let Op::First(tiles) | Op::All(tiles) = &node.op {
            put &= !tiles.bits;
        }
    }
    for quota in quotas.iter_mut().filter(|quota| quota.tiles & put != 0) {
        *quota = Quota::new(quota.tiles, 0, 0..=0);
    }
    quotas.extend(quotas_of_goal_test(plan));
    quotas.sort_by_key(|quota| {
        (
            quota.is_matched,
            quota.usual.start() != quota.usual.end(),
            quota.tiles.count_ones(),
            -quota.least,
        )
    });
    let mut seen = FxHashSet::default();
    quotas.retain(|quota| seen.insert(quota.tiles));
    for quota in &mut quotas {
        quota.is_mobile = are_mobile(quota.tiles, plan.model);
    }
    quotas
}

/// For the pieces, the starts and the goals.
fn quotas_of_ends(model: &Model) -> Vec<Quota> {
    let pieces = model.query.pieces.iter();
    let mut quotas = Vec::from_iter(pieces.map(|pieces| Quota::new(pieces.tiles.bits, 1, 1..=4)));
    // The tiles of a named search's `on any` are as likely to be terrain, so they get no quota.
    let is_single = |location: &&Location| matches!(location, Location::On { any: false, .. });
    let searches = model.searches.iter();
    let of_searches = searches.flat_map(|search| locations(&search.model));
    for location in locations(model).chain(of_searches.filter(is_single)) {
        if let Location::On { tiles, any } = location {
            let most = if *any || tiles.outside { 3 } else { 1 };
            quotas.push(Quota::new(tiles.bits, 1, 1..=most));
        }
    }
    quotas.extend(many_goals(model).map(|tiles| Quota::new(tiles.bits, 1, 1..=8)));
    quotas
}

/// The tiles of `goal each` or `goal farthest`.
fn many_goals(model: &Model) -> Option<&Tiles> {
    match &model.query.goal {
        Goal::Each(tiles) | Goal::Farthest(Some(tiles)) => Some(tiles),
        Goal::First { .. } | Goal::Farthest(None) => None,
    }
}

/// For `first(...)`, for `all(...)[n]`, and for an `all(...)` in a state's first value or the goal's test.
fn quotas_of_lookups(plan: &InputPlan) -> impl Iterator<Item = Quota> {
    let model = plan.model;
    let is_tracked = |all: &Op| {
        let firsts = model.states.iter().flat_map(|state| &state.first);
        firsts
            .chain(model.query.goal.when())
            .any(|expr| expr.mentions(all))
    };
    let nodes = plan.exprs.iter().flat_map(|expr| expr.nodes());
    nodes.filter_map(move |node| match (&node.op, &node.args[..]) {
        (Op::First(tiles), _) if many_goals(model) != Some(tiles) => {
            Some(Quota::new(tiles.bits, 1, 1..=1))
        }
        (Op::All(tiles), _) if is_tracked(&node.op) => Some(Quota::new(tiles.bits, 0, 1..=4)),
        (Op::Index(_), [list, index]) => match (&bare(list).op, &index.op) {
            (Op::All(tiles), &Op::Number(index @ 0..1000)) => {
                Some(Quota::new(tiles.bits, index + 1, index + 1..=index + 1))
            }
            _ => None,
        },
        _ => None,
    })
}

/// For the sources of maps, and for remembered tiles, each of which may double the positions to be searched.
fn quotas_of_maps_and_state(model: &Model) -> Vec<Quota> {
    let sources = model.maps.iter().map(|map| map.sources.bits);
    let open_sources = sources.filter(|tiles| tiles & model.solid.bits == 0);
    let mut quotas = Vec::from_iter(open_sources.map(|tiles| Quota::new(tiles, 0, 0..=4)));
    for (id, tile) in TileId::each(&model.tiles) {
        let mut domains = tile.sets.iter().map(|set| &model.states[set.state].domain);
        if domains.any(|domain| matches!(domain, Domain::SetOfCell)) || model.is_remembered(id) {
            quotas.push(Quota::new(id.bit(), 0, 0..=5));
        }
    }
    quotas
}

/// For the open tiles that the goal's `when` names with `is`.
fn quotas_of_goal_test(plan: &InputPlan) -> impl Iterator<Item = Quota> {
    let when = plan.model.query.goal.when();
    let nodes = move || when.into_iter().flat_map(|when| when.nodes());
    let is_matched =
        nodes().any(|node| matches!(node.op, Op::Aggregate(Fold::Every, Over::Items(_), _)));
    nodes().filter_map(move |node| match &node.op {
        Op::Is(tiles) if tiles.bits & (plan.model.solid.bits | plan.put) == 0 => Some(Quota {
            is_matched,
            ..Quota::new(tiles.bits, 0, 1..=1 + i64::from(is_matched))
        }),
        _ => None,
    })
}

/// Whether these tiles are the pieces, or begin a set of cells while moves add cells to some set.
fn are_mobile(bits: u128, model: &Model) -> bool {
    let firsts = model.states.iter().flat_map(|state| &state.first);
    let mut nodes = firsts.flat_map(|first| first.nodes());
    let mut movement = model.movement_exprs();
    (model.query.pieces).is_some_and(|pieces| pieces.tiles.bits == bits)
        || nodes.any(|node| matches!(node.op, Op::All(tiles) if tiles.bits == bits))
            && movement.any(|expr| expr.mentions(&Op::Insert(Element::Cell)))
}
