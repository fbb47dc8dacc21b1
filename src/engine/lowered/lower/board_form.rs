//! How a position holds a board that changes.
//!
//! Each content that a move may leave on a cell has a *code*. On a small board, a position holds the code of every
//! cell that may change, in bit planes. On a large one, it holds a sorted list of the cells that have changed.

use indexmap::IndexMap;

use super::Lessons;
use super::forms::{MOST_MASK_BITS, MOST_SLOTS, SHORT_MASK_BITS, bits_for, mask_bits, mask_fields};
use super::geometry::Geometry;
use super::packing::Key;
use crate::Cell;
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis::{BoardChanges, Distinctions};
use crate::lang::model::alphabet::Alphabet;
use crate::lang::model::expr::Op;
use crate::lang::model::{Put, TileId};
use crate::semantics::eval::{CellContent, Machine};

const MOST_CODES: usize = 256;
/// A `now` is far quicker on planes, which are then chosen up to this many bits.
const SHORT_PLANES_WITH_NOW: u32 = 4095;
const FIRST_SLOTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct BoardForm {
    pub layout: Layout,
    /// By code. `None`, which can only be the first, stands for whatever else the cell was read as.
    pub contents: Vec<Option<CellContent>>,
    distinctions: Distinctions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// For each bit of a code, a mask of this many bits over the state's universe.
    Planes(u32),
    /// Each holds a cell's index above its code. They are in rising order, and those that are empty are all ones.
    Slots(usize),
}

/// Contents of one class count as one.
type Class = (TileId, Option<i64>, Option<(bool, i64)>);

fn class(content: CellContent, distinctions: &Distinctions, alphabet: &Alphabet) -> Class {
    let Distinctions {
        like,
        sees_symbols,
        sees_values,
    } = distinctions;
    let value = (content.value.is_some(), content.default_value(alphabet));
    (
        like[content.tile],
        sees_symbols.then(|| content.symbol.unwrap_or(0)),
        sees_values.then_some(value),
    )
}

/// What a `put` may leave. A kernel fails at any other symbol.
pub fn contents_of_put(put: &Put, alphabet: &Alphabet) -> Vec<CellContent> {
    let plain = CellContent::plain(put.tile, alphabet);
    let claims = alphabet.claims().filter(|claim| claim.tile == put.tile);
    let symbols: Vec<i64> = match put.symbol.as_ref().map(|symbol| &symbol.op) {
        None => return vec![plain],
        Some(&Op::Number(symbol)) => Vec::from_iter(
            Some(symbol).filter(|&symbol| alphabet.tile_of_symbol(symbol) == Some(put.tile)),
        ),
        Some(_) => claims
            .flat_map(|claim| claim.first..=claim.last)
            .take(MOST_CODES / 2)
            .collect(),
    };
    symbols
        .into_iter()
        .map(|symbol| CellContent {
            symbol: Some(symbol),
            ..plain
        })
        .collect()
}

impl BoardForm {
    /// Also gives the universe. `None` if there are too many contents, or too many changes on a large board.
    pub fn choose(lessons: Lessons, machine: &Machine) -> Option<(Self, Vec<Cell>)> {
        let (model, alphabet) = (machine.model(), machine.alphabet());
        let changes = BoardChanges::of(model);
        let distinctions = match machine.shortcuts().take(Shortcuts::MERGED_CONTENTS) {
            true => Distinctions::of(model),
            false => Distinctions::all(model),
        };
        let may_change = |&(_, content): &(Cell, CellContent)| {
            lessons.changes_any_cell || changes.tiles.has(content.tile)
        };
        let cells = || {
            let all = machine.frame().cells();
            all.filter_map(|cell| Some((cell, machine.content_as_read(cell)?)))
                .filter(may_change)
        };
        let left = changes
            .left_behind
            .iter()
            .map(|&tile| CellContent::plain(tile, alphabet));
        let put = changes
            .puts
            .iter()
            .flat_map(|put| contents_of_put(put, alphabet));
        let moved = changes.moves_contents.then(cells).into_iter().flatten();
        let mut classes = IndexMap::new();
        for content in left.chain(put).chain(moved.map(|(_, content)| content)) {
            classes
                .entry(class(content, &distinctions, alphabet))
                .or_insert(content);
            if classes.len() == MOST_CODES {
                return None;
            }
        }
        // Boards with the same contents share their kernels.
        classes.sort_unstable_keys();
        let universe: Vec<_> = cells().take(MOST_MASK_BITS as usize + 1).collect();
        let lacks_code = |&(_, content): &(Cell, _)| {
            !classes.contains_key(&class(content, &distinctions, alphabet))
        };
        let has_others = universe.iter().any(lacks_code) || classes.is_empty();
        let bits = mask_bits(universe.len());
        let all_bits = bits * bits_for((classes.len() + usize::from(has_others)) as u64).max(1);
        let slots = FIRST_SLOTS << lessons.slot_doublings;
        let is_short = all_bits
            <= if changes.has_now {
                SHORT_PLANES_WITH_NOW
            } else {
                SHORT_MASK_BITS
            };
        let (layout, universe) = match slots <= MOST_SLOTS {
            true if !is_short => (Layout::Slots(slots), Vec::new()),
            _ if all_bits <= MOST_MASK_BITS => (
                Layout::Planes(bits),
                universe.iter().map(|&(cell, _)| cell).collect(),
            ),
            _ => return None,
        };
        let others = (has_others || matches!(layout, Layout::Slots(_))).then_some(None);
        let contents = others
            .into_iter()
            .chain(classes.into_values().map(Some))
            .collect();
        Some((
            Self {
                layout,
                contents,
                distinctions,
            },
            universe,
        ))
    }

    pub fn code_bits(&self) -> u32 {
        bits_for(self.contents.len() as u64).max(1)
    }

    /// Plane after plane.
    pub fn fields(&self, geometry: &Geometry) -> Vec<u32> {
        match self.layout {
            Layout::Planes(bits) => mask_fields(bits).repeat(self.code_bits() as usize),
            Layout::Slots(slots) => vec![geometry.cell_bits + self.code_bits(); slots],
        }
    }

    pub fn empty_slot(&self, geometry: &Geometry) -> i64 {
        (1 << (geometry.cell_bits + self.code_bits())) - 1
    }

    pub fn code_of(&self, content: CellContent, alphabet: &Alphabet) -> Option<u64> {
        let class = |content| class(content, &self.distinctions, alphabet);
        let wanted = Some(class(content));
        self.contents
            .iter()
            .position(|known| known.map(class) == wanted)
            .map(|code| code as u64)
    }

    /// The code of a cell that has not changed.
    pub fn first_code(&self, cell: Cell, machine: &Machine) -> u64 {
        let content = machine.content_as_read(cell);
        content
            .and_then(|content| self.code_of(content, machine.alphabet()))
            .unwrap_or(0)
    }

    /// The fields for these changes, which are in reading order. `None` if they do not fit.
    pub fn encode(
        &self,
        changes: impl Iterator<Item = (Cell, CellContent)>,
        universe: &[Cell],
        geometry: &Geometry,
        machine: &Machine,
    ) -> Option<Key> {
        let codes =
            changes.map(|(cell, content)| Some((cell, self.code_of(content, machine.alphabet())?)));
        let mut codes: Vec<(Cell, u64)> = codes.collect::<Option<_>>()?;
        codes.retain(|&(cell, code)| code != self.first_code(cell, machine));
        let mut fields = Key::from_elem(0, self.fields(geometry).len());
        if let Layout::Slots(_) = self.layout {
            fields.fill(self.empty_slot(geometry) as u64);
            for (slot, (cell, code)) in codes.into_iter().enumerate() {
                *fields.get_mut(slot)? = (geometry.index(cell) as u64) << self.code_bits() | code;
            }
            return Some(fields);
        }
        let words = fields.len() / self.code_bits() as usize;
        let mut codes = codes.into_iter().peekable();
        for (bit, &cell) in universe.iter().enumerate() {
            let changed = codes.next_if(|&(changed, _)| changed == cell);
            let code = changed.map_or_else(|| self.first_code(cell, machine), |(_, code)| code);
            for (plane, masks) in fields.chunks_mut(words).enumerate() {
                masks[bit / 64] |= (code >> plane & 1) << (bit % 64);
            }
        }
        codes.next().is_none().then_some(fields)
    }

    /// The changes that fields stand for. Each content is one of its class.
    pub fn decode(
        &self,
        fields: &[u64],
        universe: &[Cell],
        geometry: &Geometry,
        machine: &Machine,
    ) -> Vec<(Cell, CellContent)> {
        let bits = self.code_bits();
        let codes: Vec<(Cell, u64)> = match self.layout {
            Layout::Slots(_) => {
                let slots = fields
                    .iter()
                    .filter(|&&slot| slot != self.empty_slot(geometry) as u64);
                slots
                    .map(|slot| {
                        (
                            geometry.cell((slot >> bits) as usize),
                            slot & ((1 << bits) - 1),
                        )
                    })
                    .collect()
            }
            Layout::Planes(_) => {
                let planes = || fields.chunks(fields.len() / bits as usize).rev();
                let code = |bit: usize| {
                    planes().fold(0, |code, masks| {
                        code << 1 | masks[bit / 64] >> (bit % 64) & 1
                    })
                };
                universe
                    .iter()
                    .enumerate()
                    .map(|(bit, &cell)| (cell, code(bit)))
                    .collect()
            }
        };
        let changed = codes
            .into_iter()
            .filter(|&(cell, code)| code != self.first_code(cell, machine));
        changed
            .filter_map(|(cell, code)| Some((cell, self.contents[code as usize]?)))
            .collect()
    }
}
