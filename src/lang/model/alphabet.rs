//! Which symbol belongs to which tile, and the byte that stands for it on a board.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{TileId, Tiles};

/// The byte that stands for a cell. Below 128 it is *narrow*: the symbol itself, so most input needs no translating.
/// From 128 it is *wide*: it names only the tile, and the board stores the symbol separately.
pub type Kind = u8;
pub const FIRST_WIDE: Kind = 128;
pub const OUTSIDE: Kind = 255;
const NO_TILE: u8 = u8::MAX;

/// A set of kinds, with one bit for each.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Kinds([u64; 4]);

impl Kinds {
    #[inline]
    pub fn has(&self, kind: Kind) -> bool {
        self.0[usize::from(kind >> 6)] >> (kind & 63) & 1 == 1
    }

    pub fn insert(&mut self, kind: Kind) {
        self.0[usize::from(kind >> 6)] |= 1 << (kind & 63);
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        (0..=Kind::MAX).filter(move |&kind| self.has(kind))
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The one kind in it, if there is exactly one.
    pub fn only(&self) -> Option<Kind> {
        let word = self
            .0
            .iter()
            .position(|&word| word != 0)
            .filter(|_| self.len() == 1)?;
        Some((word as u32 * 64 + self.0[word].trailing_zeros()) as Kind)
    }

    pub fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        let mut all = Self::default();
        kinds.into_iter().for_each(|kind| all.insert(kind));
        all
    }
}

/// Consecutive symbols of one tile.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub first: i64,
    pub last: i64,
    pub tile: TileId,
    /// The index of `first` among all the symbols of its tile.
    pub place: i64,
}

/// The symbols of character grids, or those of number grids.
#[derive(Clone, Debug)]
pub struct Alphabet {
    pub numeric: bool,
    claims: BTreeMap<i64, Claim>,
    pub other: Option<TileId>,
    tiles: [u8; 256],
    values: [i64; FIRST_WIDE as usize],
    first_symbols: Vec<Option<i64>>,
    narrow_by_tile: Vec<Kinds>,
    /// The kinds that are their own symbol.
    pub narrow: Kinds,
}

impl Alphabet {
    pub fn new(numeric: bool) -> Self {
        let (tiles, values) = ([NO_TILE; 256], [0; FIRST_WIDE as usize]);
        let (claims, first_symbols, narrow_by_tile, narrow) = Default::default();
        Self {
            numeric,
            claims,
            other: None,
            tiles,
            values,
            first_symbols,
            narrow_by_tile,
            narrow,
        }
    }

    /// Gives the symbols to their tile. If one is taken, returns it and the tile that has it.
    pub fn claim(&mut self, claim: Claim) -> Result<(), (i64, TileId)> {
        match self.claims.range(..=claim.last).next_back() {
            Some((_, taken)) if taken.last >= claim.first => {
                Err((taken.first.max(claim.first), taken.tile))
            }
            _ => {
                self.claims.insert(claim.first, claim);
                Ok(())
            }
        }
    }

    /// Fills the tables by kind, once every claim is made.
    pub fn finish(&mut self, tile_count: usize) {
        self.first_symbols = vec![None; tile_count];
        self.narrow_by_tile = vec![Kinds::default(); tile_count];
        for claim in self.claims.values().filter(|claim| claim.place == 0) {
            self.first_symbols[claim.tile] = Some(claim.first);
        }
        for kind in 0..FIRST_WIDE {
            if let Some(tile) = self.tile_of_symbol(kind.into()) {
                self.tiles[usize::from(kind)] = tile.index() as u8;
                self.values[usize::from(kind)] = self.value_of_symbol(kind.into());
                self.narrow.insert(kind);
                self.narrow_by_tile[tile].insert(kind);
            }
        }
        for tile in 0..tile_count {
            self.tiles[usize::from(FIRST_WIDE) + tile] = tile as u8;
        }
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims.values()
    }

    fn claim_of(&self, symbol: i64) -> Option<&Claim> {
        self.claims
            .range(..=symbol)
            .next_back()
            .map(|(_, claim)| claim)
            .filter(|claim| claim.last >= symbol)
    }

    /// The tile that names this symbol. `other` names none.
    pub fn claimant(&self, symbol: i64) -> Option<TileId> {
        self.claim_of(symbol).map(|claim| claim.tile)
    }

    /// The tile that names the symbol, or else the `other` tile, which takes any number or visible character.
    pub fn tile_of_symbol(&self, symbol: i64) -> Option<TileId> {
        let is_visible = || {
            as_char(symbol).is_some_and(|symbol| {
                !symbol.is_whitespace() && !symbol.is_control() && symbol != '\u{fffd}'
            })
        };
        self.claimant(symbol)
            .or_else(|| self.other.filter(|_| self.numeric || is_visible()))
    }

    /// The tile of a whole range of numbers, if one claim or `other` takes them all.
    pub fn tile_of_numbers(&self, numbers: &RangeInclusive<i64>) -> Option<TileId> {
        match self.claims.range(..=numbers.end()).next_back() {
            Some((_, claim)) if claim.last >= *numbers.start() => {
                let takes_all = claim.first <= *numbers.start() && claim.last >= *numbers.end();
                takes_all.then_some(claim.tile)
            }
            _ => self.other,
        }
    }

    /// The default `.value`: the number, the digit, or the index among the symbols of its tile.
    pub fn value_of_symbol(&self, symbol: i64) -> i64 {
        match symbol {
            _ if self.numeric => symbol,
            0x30..=0x39 => symbol - 0x30,
            _ => self
                .claim_of(symbol)
                .map_or(0, |claim| claim.place + (symbol - claim.first)),
        }
    }

    /// The tile of a kind. `None` for `OUTSIDE`.
    #[inline]
    pub fn tile(&self, kind: Kind) -> Option<TileId> {
        Some(self.tiles[usize::from(kind)])
            .filter(|&tile| tile != NO_TILE)
            .map(|tile| TileId::new(tile.into()))
    }

    #[inline]
    pub fn narrow_value(&self, kind: Kind) -> i64 {
        self.values[usize::from(kind % FIRST_WIDE)]
    }

    pub fn first_symbol(&self, tile: TileId) -> Option<i64> {
        self.first_symbols[tile]
    }

    pub fn wide_kind(tile: TileId) -> Kind {
        FIRST_WIDE + tile.index() as Kind
    }

    pub fn kind(tile: TileId, symbol: Option<i64>) -> Kind {
        let narrow = symbol
            .and_then(|symbol| Kind::try_from(symbol).ok())
            .filter(|&kind| kind < FIRST_WIDE);
        narrow.unwrap_or(Self::wide_kind(tile))
    }

    /// The kind of a cell that is filled in, put or left behind.
    pub fn plain_kind(&self, tile: TileId) -> Kind {
        Self::kind(tile, self.first_symbol(tile))
    }

    pub fn kinds_of(&self, tiles: &Tiles, with_wide: bool) -> Kinds {
        let wide = if with_wide { tiles.bits } else { 0 };
        let mut kinds = Kinds([0, 0, wide as u64, (wide >> 64) as u64]);
        for (_, narrow) in TileId::each(&self.narrow_by_tile).filter(|(tile, _)| tiles.has(*tile)) {
            kinds = kinds.or(*narrow);
        }
        kinds
    }

    pub fn written(&self, symbol: i64) -> String {
        if self.numeric {
            symbol.to_string()
        } else {
            as_char(symbol).map(String::from).unwrap_or_default()
        }
    }

    /// Such as "`a`..`f`", for each claim that `wanted` accepts.
    pub fn describe(&self, wanted: impl Fn(TileId) -> bool) -> Vec<String> {
        let describe = |claim: &Claim| match claim.last {
            i64::MAX => format!("`{}`..", self.written(claim.first)),
            last if last == claim.first => format!("`{}`", self.written(last)),
            last => format!("`{}`..`{}`", self.written(claim.first), self.written(last)),
        };
        let other = self
            .other
            .filter(|&tile| wanted(tile))
            .map(|_| "any other".into());
        self.claims()
            .filter(|claim| wanted(claim.tile))
            .map(describe)
            .chain(other)
            .collect()
    }
}

pub fn as_char(symbol: i64) -> Option<char> {
    char::from_u32(u32::try_from(symbol).ok()?)
}
