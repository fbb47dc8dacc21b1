//! The present board: the cells that differ from the board as read.
//!
//! They are the value of one state: a list, in reading order, of words that each hold a cell's rank in the frame
//! and the number of its content. A cell that is changed back leaves the list, so equal boards are equal values.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::heap::Packed;
use super::{Machine, Stop};
use crate::Cell;
use crate::base::error::Fault;
use crate::lang::model::alphabet::{Alphabet, FIRST_WIDE, Kind};
use crate::lang::model::expr::{Collection, Element, Expr};
use crate::lang::model::{TileId, Tiles};

/// A change holds the number of its content in this many low bits.
const CONTENT_BITS: u32 = 32;

/// What one cell holds.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct CellContent {
    pub tile: TileId,
    pub symbol: Option<i64>,
    /// A value that was put there.
    pub value: Option<i64>,
}

impl CellContent {
    /// A tile with its first symbol.
    pub fn plain(tile: TileId, alphabet: &Alphabet) -> Self {
        Self {
            tile,
            symbol: alphabet.first_symbol(tile),
            value: None,
        }
    }

    pub fn kind(self, alphabet: &Alphabet) -> Kind {
        let kind = Alphabet::kind(self.tile, self.symbol.filter(|_| self.value.is_none()));
        // A board of numbers may hold a character, whose code is another tile's number.
        match alphabet.tile(kind) == Some(self.tile) {
            true => kind,
            false => Alphabet::wide_kind(self.tile),
        }
    }

    /// Its `.value`, before any `value` clause.
    pub fn default_value(self, alphabet: &Alphabet) -> i64 {
        let of_symbol = self.symbol.map(|symbol| alphabet.value_of_symbol(symbol));
        self.value.or(of_symbol).unwrap_or(0)
    }
}

#[derive(Default)]
pub struct PresentBoard {
    contents: IndexSet<CellContent, FxBuildHasher>,
    /// The list of changes, once the move under way has made one.
    draft: Vec<Packed>,
    has_draft: bool,
    /// The list that clauses see inside a `together`.
    frozen: Option<Vec<Packed>>,
}

fn place_in(changes: &[Packed], rank: usize) -> Result<usize, usize> {
    changes.binary_search_by_key(&(rank as Packed), |change| change >> CONTENT_BITS)
}

impl Machine<'_> {
    fn list_of_changes(&self, word: Packed) -> &[Packed] {
        if word == 0 {
            &[]
        } else {
            self.heap.items(word)
        }
    }

    fn changes_of_state(&self) -> Packed {
        self.model
            .changed_cells
            .map_or(0, |state| self.state[state])
    }

    /// Those that clauses see.
    pub(super) fn changes(&self) -> &[Packed] {
        match &self.present.frozen {
            Some(frozen) => frozen,
            None if self.present.has_draft => &self.present.draft,
            None => self.list_of_changes(self.changes_of_state()),
        }
    }

    fn unpack_change(&self, change: Packed) -> (Cell, CellContent) {
        let number = change & ((1 << CONTENT_BITS) - 1);
        (
            self.frame.cell((change >> CONTENT_BITS) as usize),
            self.present.contents[number as usize],
        )
    }

    /// The cells that a value of the state holds, in reading order.
    pub fn changed_cells(&self, word: Packed) -> impl Iterator<Item = (Cell, CellContent)> {
        self.list_of_changes(word)
            .iter()
            .map(|&change| self.unpack_change(change))
    }

    /// `None` if the cell is as it was read.
    #[inline]
    pub(super) fn changed_content(&self, cell: Cell) -> Option<CellContent> {
        let changes = self.changes();
        if changes.is_empty() || !self.frame.contains(cell) {
            return None;
        }
        let place = place_in(changes, self.frame.rank(cell)).ok()?;
        Some(self.unpack_change(changes[place]).1)
    }

    /// `None` off the frame.
    pub fn content_as_read(&self, cell: Cell) -> Option<CellContent> {
        let kind = self.kind_as_read(cell);
        let tile = self.alphabet.tile(kind)?;
        Some(match self.board.size.contains(cell) {
            true => CellContent {
                tile,
                symbol: self.board.symbol(cell, self.alphabet),
                value: self.board.put_value(cell).filter(|_| kind >= FIRST_WIDE),
            },
            false => CellContent::plain(tile, self.alphabet),
        })
    }

    /// `None` off the frame.
    pub fn content(&self, cell: Cell) -> Option<CellContent> {
        self.changed_content(cell)
            .or_else(|| self.content_as_read(cell))
    }

    /// Changes a cell of the frame. The state does not hold the change until `commit_changes`.
    pub fn change_cell(&mut self, cell: Cell, content: CellContent) -> Result<(), Fault> {
        if !std::mem::replace(&mut self.present.has_draft, true) {
            let mut draft = std::mem::take(&mut self.present.draft);
            draft.clear();
            draft.extend_from_slice(self.list_of_changes(self.changes_of_state()));
            self.present.draft = draft;
        }
        self.charge_values(self.present.draft.len() + 1)?;
        let rank = self.frame.rank(cell);
        let is_as_read = self.content_as_read(cell) == Some(content);
        let PresentBoard {
            contents, draft, ..
        } = &mut self.present;
        let change = (rank as Packed) << CONTENT_BITS | contents.insert_full(content).0 as Packed;
        match place_in(draft, rank) {
            Ok(place) if is_as_read => drop(draft.remove(place)),
            Ok(place) => draft[place] = change,
            Err(_) if is_as_read => {}
            Err(place) => draft.insert(place, change),
        }
        Ok(())
    }

    /// From now on, clauses do not see further changes. Says whether they did before.
    pub fn freeze_board(&mut self) -> bool {
        let was_live = self.present.frozen.is_none();
        self.present.frozen = Some(self.changes().to_vec());
        was_live
    }

    pub fn thaw_board(&mut self) {
        self.present.frozen = None;
    }

    pub fn commit_changes(&mut self) {
        if let (true, Some(state)) = (
            std::mem::take(&mut self.present.has_draft),
            self.model.changed_cells,
        ) {
            let draft = &self.present.draft;
            self.state[state] = if draft.is_empty() {
                0
            } else {
                self.heap.list(draft)
            };
        }
    }

    /// Clauses see no changed cell, until the machine takes another state.
    #[inline]
    pub fn see_board_as_read(&mut self) {
        if let Some(state) = self.model.changed_cells {
            self.state[state] = 0;
        }
    }

    pub fn discard_changes(&mut self) {
        self.present.has_draft = false;
        self.present.frozen = None;
    }

    /// The changed cells of the board that have become one of the tiles, and those that have ceased to be.
    fn differences(&self, tiles: &Tiles) -> impl Iterator<Item = (Cell, bool)> {
        // The output sees the board as read, but for its `now`.
        let of_end = self
            .facts
            .as_ref()
            .and_then(|facts| Some(facts.end.as_ref()?[self.model.changed_cells?]));
        let changes = of_end.map_or(self.changes(), |word| self.list_of_changes(word));
        changes.iter().filter_map(|&change| {
            let (cell, content) = self.unpack_change(change);
            let was_one = tiles.has(self.alphabet.tile(self.kind_as_read(cell))?);
            let is_edge = tiles.edge && self.board.size.is_edge(cell);
            let differs =
                was_one != tiles.has(content.tile) && !is_edge && self.board.size.contains(cell);
            differs.then_some((cell, !was_one))
        })
    }

    /// `all` is the argument of the `Op::Now`.
    pub(super) fn size_of_now(&mut self, tiles: &Tiles, all: &Expr) -> Result<Packed, Stop> {
        self.unless_assumed(())?;
        let all = self.value(all)?;
        self.meter.tick(self.changes().len())?;
        let more = self
            .differences(tiles)
            .map(|(_, is_new)| if is_new { 1 } else { -1 });
        Ok(self.heap.size(all) as Packed + more.sum::<Packed>())
    }

    /// In reading order.
    pub(super) fn members_of_now(
        &mut self,
        tiles: &Tiles,
        all: &Expr,
    ) -> Result<SmallVec<[Packed; 16]>, Stop> {
        self.unless_assumed(())?;
        let mut members = self.members(all, Collection::Set(Element::Cell))?;
        let differences: SmallVec<[(Cell, bool); 16]> = self.differences(tiles).collect();
        self.meter.tick(self.changes().len())?;
        let has_changed = |cell| {
            differences
                .binary_search_by_key(&cell, |&(cell, _)| cell)
                .is_ok()
        };
        members.retain(|member| !has_changed(self.heap.cell(*member)));
        let added = differences.iter().filter(|(_, is_new)| *is_new);
        members.extend(added.map(|&(cell, _)| self.heap.point(cell)));
        self.heap.sort(&mut members, Element::Cell);
        Ok(members)
    }
}
