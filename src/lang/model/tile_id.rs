use std::ops::{Index, IndexMut};

/// A tile's place among those that the rules declare. It indexes any list that has an item for each tile.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct TileId(usize);

impl TileId {
    pub const FIRST: Self = Self(0);

    pub fn new(index: usize) -> Self {
        Self(index)
    }

    pub fn index(self) -> usize {
        self.0
    }

    /// A set of tiles has a bit for each.
    #[inline]
    pub fn bit(self) -> u128 {
        1 << self.0
    }

    #[inline]
    pub fn is_in(self, set: u128) -> bool {
        set >> self.0 & 1 == 1
    }

    /// The ids of a list that has an item for each tile.
    pub fn all<T>(by_tile: &[T]) -> impl DoubleEndedIterator<Item = Self> + Clone + use<T> {
        (0..by_tile.len()).map(Self)
    }

    /// The items of such a list, with their ids.
    pub fn each<T>(by_tile: &[T]) -> impl DoubleEndedIterator<Item = (Self, &T)> + Clone {
        Self::all(by_tile).map(|id| (id, &by_tile[id.0]))
    }
}

impl<T> Index<TileId> for Vec<T> {
    type Output = T;

    #[inline]
    fn index(&self, tile: TileId) -> &T {
        &self[tile.0]
    }
}

impl<T> IndexMut<TileId> for Vec<T> {
    fn index_mut(&mut self, tile: TileId) -> &mut T {
        &mut self[tile.0]
    }
}
