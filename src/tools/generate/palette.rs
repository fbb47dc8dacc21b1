//! The tiles that a board can be drawn with, and how many of each the rules want.

use std::ops::RangeInclusive;

use super::plan::{Plan, bare, locations};
use crate::lang::model::alphabet::{Alphabet, as_char};
use crate::lang::model::expr::{Element, Fold, Op, Over};
use crate::lang::model::{Domain, Format, Goal, Location, Model, TileId, Tiles};

/// Symbols of one tile that are used unless more are asked for.
const MOST_SYMBOLS: i64 = 100;

/// Tiles that are counted out, not scattered.
pub struct Quota {
    /// One bit for each.
    pub tiles: u128,
    /// Fewer make no sense.
    pub least: i64,
    pub usual: RangeInclusive<i64>,
    /// Whether there should be one for each thing that the state keeps track of, as targets are for crates.
    pub is_matched: bool,
    /// Whether they become pieces that move about, each of which multiplies the positions by the board's cells.
    pub roams: bool,
}

pub struct Palette<'a> {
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

impl<'a> Palette<'a> {
    pub fn new(plan: &Plan<'a>) -> Self {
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
        // The background cannot be rationed.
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

    pub fn plainest(&self, tiles: impl Iterator<Item = TileId>) -> Option<TileId> {
        tiles.min_by_key(|&id| {
            let is_needed = self
                .quotas
                .iter()
                .any(|quota| quota.has(id) && quota.least > 0);
            let is_exact = self
                .quotas
                .iter()
                .any(|quota| quota.has(id) && quota.usual == (1..=1));
            let looks_empty = !self.alphabet.numeric
                && [b'.', b' '].map(i64::from).contains(&self.symbols[id][0]);
            (
                is_exact,
                self.is_solid(id),
                self.is_counted(id) && !is_needed,
                !looks_empty,
                is_needed,
                !self.is_harmless(id),
            )
        })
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

    /// Whether a start or a goal that is given by position may stand on it. Problems seldom say what else would mean.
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
    pub fn has(&self, tile: TileId) -> bool {
        tile.is_in(self.tiles)
    }

    /// How many to place, unless a setting says.
    pub fn usual_on(&self, cells: usize) -> RangeInclusive<i64> {
        let most = match cells {
            _ if !self.roams => i64::MAX,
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
            .filter(|&own| alphabet.tile_of_symbol(own) == Some(tile));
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

fn quotas(plan: &Plan) -> Vec<Quota> {
    let model = plan.model;
    let mut quotas = Vec::new();
    // A tile that the input's own steps look for must be drawn, even if they put more of it.
    let mut put = plan.put;
    for node in plan.exprs[plan.ends.len()..plan.input_exprs]
        .iter()
        .flat_map(|expr| expr.nodes())
    {
        if let Op::First(tiles) | Op::All(tiles) = &node.op {
            put &= !tiles.bits;
        }
    }
    let mut add = |tiles: &Tiles, least: i64, usual: RangeInclusive<i64>| {
        // What a `put` places must not be drawn as well.
        let (least, usual) = if tiles.bits & put == 0 {
            (least, usual)
        } else {
            (0, 0..=0)
        };
        quotas.push(Quota {
            tiles: tiles.bits,
            least,
            usual,
            is_matched: false,
            roams: false,
        });
    };
    if let Some(pieces) = &model.query.pieces {
        add(&pieces.tiles, 1, 1..=4);
    }
    // Where a named search may begin on any of a kind, those are as likely to be terrain.
    let is_single = |location: &&Location| matches!(location, Location::On { any: false, .. });
    let of_searches = model
        .searches
        .iter()
        .flat_map(|search| locations(&search.model));
    for location in locations(model).chain(of_searches.filter(is_single)) {
        match location {
            Location::On { tiles, any: false } if !tiles.outside => add(tiles, 1, 1..=1),
            Location::On { tiles, .. } => add(tiles, 1, 1..=3),
            Location::At(_) => {}
        }
    }
    let asked_of_many = match &model.query.goal {
        Goal::Each(tiles) | Goal::Farthest(Some(tiles)) => Some(tiles),
        Goal::First { .. } | Goal::Farthest(None) => None,
    };
    if let Some(tiles) = asked_of_many {
        add(tiles, 1, 1..=8);
    }
    let is_tracked = |tiles: &Tiles| {
        let firsts = model.states.iter().flat_map(|state| &state.first);
        firsts
            .chain(model.query.goal.when())
            .any(|expr| expr.mentions(&Op::All(*tiles)))
    };
    for node in plan.exprs.iter().flat_map(|expr| expr.nodes()) {
        match (&node.op, &node.args[..]) {
            (Op::First(tiles), _) if asked_of_many == Some(tiles) => {}
            // These are looked at, but need not be remembered.
            (Op::All(tiles), _) if !is_tracked(tiles) => {}
            (Op::First(tiles), _) => add(tiles, 1, 1..=1),
            (Op::All(tiles), _) => add(tiles, 0, 1..=4),
            (Op::Index(_), [list, index]) => {
                if let (Op::All(tiles), &Op::Number(index @ 0..1000)) = (&bare(list).op, &index.op)
                {
                    add(tiles, index + 1, index + 1..=index + 1);
                }
            }
            _ => {}
        }
    }
    for map in &model.maps {
        if map.sources.bits & model.solid.bits == 0 {
            add(&map.sources, 0, 0..=4);
        }
    }
    // Each of these cells may double the positions to be searched.
    for (id, tile) in TileId::each(&model.tiles) {
        let marks_cells = tile
            .sets
            .iter()
            .any(|set| matches!(model.states[set.state].domain, Domain::SetOfCell));
        if marks_cells || model.is_remembered(id) {
            add(
                &Tiles {
                    bits: id.bit(),
                    ..Tiles::default()
                },
                0,
                0..=5,
            );
        }
    }
    let goal_nodes = || {
        model
            .query
            .goal
            .when()
            .into_iter()
            .flat_map(|when| when.nodes())
    };
    let is_matched =
        goal_nodes().any(|node| matches!(node.op, Op::Aggregate(Fold::Every, Over::Items(_), _)));
    for node in goal_nodes() {
        if let Op::Is(tiles) = &node.op
            && tiles.bits & (model.solid.bits | plan.put) == 0
        {
            quotas.push(Quota {
                tiles: tiles.bits,
                least: 0,
                usual: 1..=1 + i64::from(is_matched),
                is_matched,
                roams: false,
            });
        }
    }
    quotas.sort_by_key(|quota| {
        (
            quota.is_matched,
            quota.usual.start() != quota.usual.end(),
            quota.tiles.count_ones(),
            -quota.least,
        )
    });
    if model
        .movement_exprs()
        .any(|expr| expr.mentions(&Op::Insert(Element::Cell)))
    {
        let firsts = || {
            model
                .states
                .iter()
                .flat_map(|state| &state.first)
                .flat_map(|first| first.nodes())
        };
        for quota in &mut quotas {
            quota.roams =
                firsts().any(|node| matches!(node.op, Op::All(tiles) if tiles.bits == quota.tiles));
        }
    }
    for quota in &mut quotas {
        quota.roams |= model
            .query
            .pieces
            .is_some_and(|pieces| pieces.tiles.bits == quota.tiles);
    }
    let mut seen = Vec::new();
    quotas.retain(|quota| {
        seen.push(quota.tiles);
        !seen[..seen.len() - 1].contains(&quota.tiles)
    });
    quotas
}
