//! How each state is written in bits.

use super::constant::Constant;
use super::geometry::Geometry;
use super::{GREATEST_NUMBER, Lowering, Obstacle};
use crate::Cell;
use crate::base::cell::Offset;
use crate::lang::analysis::SetGrowth;
use crate::lang::model::{self, Tiles};
use crate::semantics::moves::{Domain, Moves};

/// A set is a mask if that is this short, or if it has too many members for slots.
const SHORT_MASK_BITS: u32 = 511;
const MOST_MASK_BITS: u32 = 16_383;
/// A set that cannot grow has slots if it needs this few, unless its mask is one word.
const FEW_SLOTS: usize = 12;
const MOST_SLOTS: usize = 48;
/// How many members a set that grows gets room for at first, besides those that it starts with.
const SPARE_SLOTS: usize = 3;
/// A mask of more bits than this is rounded up, so that boards with about as many cells share it.
const EXACT_MASK_BITS: u32 = 20;
const MOST_LISTED: usize = 256;
const MOST_TINY_CHOICES: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// The number, less `low`. If the greatest comes from the input, `size` may be greater than the range.
    Range {
        low: i64,
        size: i64,
    },
    /// The place in this list.
    Names(Vec<i64>),
    Directions(Vec<Offset>),
    /// The cell's index.
    Cell,
    /// A bit for each number from `low`.
    Numbers {
        low: i64,
        bits: u32,
    },
    /// A bit for each cell of the state's universe, which holds every cell of `tiles`.
    Mask {
        bits: u32,
        tiles: Tiles,
    },
    /// The members' indices in rising order, and then all ones in each slot that is empty.
    Slots(usize),
}

pub fn bits_for(values: u64) -> u32 {
    values.max(1).next_power_of_two().ilog2()
}

impl Form {
    /// How many bits each of its fields has.
    pub fn fields(&self, geometry: &Geometry) -> Vec<u32> {
        match self {
            Self::Range { low: _, size } => vec![bits_for(*size as u64)],
            Self::Names(names) => vec![bits_for(names.len() as u64)],
            Self::Directions(offsets) => vec![bits_for(offsets.len() as u64)],
            Self::Cell => vec![geometry.cell_bits],
            // The bit past the last stands for everything that the set cannot hold.
            Self::Numbers { low: _, bits } | Self::Mask { bits, tiles: _ } => (0..=bits / 64)
                .map(|word| (bits - 64 * word).min(64))
                .collect(),
            Self::Slots(slots) => vec![geometry.cell_bits; *slots],
        }
    }

    pub fn is_set(&self) -> bool {
        match self {
            Self::Numbers { low: _, bits: _ }
            | Self::Mask { bits: _, tiles: _ }
            | Self::Slots(_) => true,
            Self::Range { low: _, size: _ } | Self::Names(_) | Self::Directions(_) | Self::Cell => {
                false
            }
        }
    }

    /// Whether it stays in the node beside the cell, when the other states go into a key.
    pub fn is_tiny(&self) -> bool {
        self.choices()
            .is_some_and(|choices| choices <= MOST_TINY_CHOICES)
    }

    /// How many values it has, if it is one small field with no gaps.
    pub fn choices(&self) -> Option<usize> {
        let choices = match self {
            Self::Range { low: _, size } => usize::try_from(*size).ok()?,
            Self::Names(names) => names.len(),
            Self::Directions(offsets) => offsets.len(),
            Self::Cell
            | Self::Numbers { low: _, bits: _ }
            | Self::Mask { bits: _, tiles: _ }
            | Self::Slots(_) => return None,
        };
        (choices <= MOST_LISTED).then_some(choices)
    }
}

/// What the forms of a case need, besides its `KernelKey`.
#[derive(Default)]
pub struct Universes {
    /// By state, the cells that its mask has bits for, in reading order.
    pub(super) cells: Vec<Vec<Cell>>,
    /// It changes with `cells`.
    pub(super) version: u64,
    /// The pieces of each class, as `Machine::pieces` numbers them.
    pub classes: Vec<Vec<usize>>,
}

/// A set gets twice the slots for each of `doublings`.
pub fn choose(moves: &mut Moves, doublings: u8, universes: &mut Universes) -> Lowering<Vec<Form>> {
    let model = moves.model();
    universes.cells.resize(model.states.len(), Vec::new());
    let mut forms = Vec::with_capacity(model.states.len());
    for (index, state) in model.states.iter().enumerate() {
        let too_large = || {
            let reason = format!(
                "the state `{}` can hold too many different things",
                state.name
            );
            Obstacle::new(reason, state.span)
                .advice("give it a smaller range, or keep fewer cells in it")
        };
        let form = match (&state.domain, &moves.states().domains()[index]) {
            (model::Domain::OneOf(names), _) => Some(Form::Names(names.clone())),
            (written, Domain::Range(range)) => span_of(range).map(|size| Form::Range {
                low: *range.start(),
                size: match written {
                    model::Domain::Range(_, high) if !high.uses.is_empty() => {
                        1 << bits_for(size as u64)
                    }
                    _ => size,
                },
            }),
            (_, Domain::Listed(_)) => directions(moves),
            (_, Domain::Cell) => Some(Form::Cell),
            (_, Domain::SetOfRange(range)) => match span_of(range) {
                Some(size) if size <= MOST_MASK_BITS.into() => Some(Form::Numbers {
                    low: *range.start(),
                    bits: size as u32,
                }),
                _ => None,
            },
            (_, Domain::SetOfCell) => set_of_cells(index, doublings, moves).map(|(form, cells)| {
                if universes.cells[index] != cells {
                    universes.cells[index] = cells;
                    universes.version += 1;
                }
                form
            }),
        };
        forms.push(form.ok_or_else(too_large)?);
    }
    let pieces = moves.machine().pieces().len();
    forms.extend(std::iter::repeat_n(Form::Cell, pieces.saturating_sub(1)));
    Ok(forms)
}

fn span_of(range: &std::ops::RangeInclusive<i64>) -> Option<i64> {
    let is_modest = |end: &i64| end.unsigned_abs() < GREATEST_NUMBER as u64 / 2;
    let fits = !range.is_empty() && is_modest(range.start()) && is_modest(range.end());
    fits.then(|| range.end() - range.start() + 1)
}

fn directions(moves: &Moves) -> Option<Form> {
    let units = Offset::COMPASS
        .into_iter()
        .chain([Offset::STAY, Offset::ABOVE, Offset::BELOW]);
    let offsets = units.chain(moves.variants().iter().map(|variant| variant.offset));
    let offsets: indexmap::IndexSet<Offset> = offsets.collect();
    let is_modest = offsets
        .iter()
        .all(|offset| offset.reach().max(offset.level.unsigned_abs()) < 1 << 20);
    (offsets.len() <= MOST_LISTED && is_modest)
        .then(|| Form::Directions(offsets.into_iter().collect()))
}

/// Also gives the universe.
fn set_of_cells(index: usize, doublings: u8, moves: &mut Moves) -> Option<(Form, Vec<Cell>)> {
    let growth = SetGrowth::of(index, moves.model());
    let machine = moves.machine_mut();
    let mut universe = Vec::new();
    let mut most_members = 0;
    for expr in &growth.constants {
        let set = Constant::of(expr, machine)?;
        most_members = most_members.max(set.items().len());
        universe.extend(set.cells().filter(|&cell| machine.frame().contains(cell)));
    }
    if growth.tiles.bits != 0 {
        let is_wanted = |&cell: &Cell| {
            let tile = machine.alphabet().tile(machine.kind_as_read(cell));
            tile.is_some_and(|tile| growth.tiles.has(tile))
        };
        let cells = machine.frame().cells().filter(is_wanted);
        universe.extend(cells.take(MOST_MASK_BITS as usize + 1));
    }
    universe.sort_unstable();
    universe.dedup();
    let cells = u32::try_from(universe.len()).ok()?;
    let bits = if cells <= EXACT_MASK_BITS {
        cells
    } else {
        cells | 63
    };
    let spare = if growth.may_grow { SPARE_SLOTS } else { 0 };
    let slots = (most_members + spare).max(1) << doublings;
    let has_slots = match bits {
        ..64 => false,
        64..=SHORT_MASK_BITS => !growth.may_grow && slots <= FEW_SLOTS,
        _ => slots <= MOST_SLOTS,
    };
    let tiles = growth.tiles;
    if has_slots {
        Some((Form::Slots(slots), Vec::new()))
    } else {
        (bits <= MOST_MASK_BITS).then_some((Form::Mask { bits, tiles }, universe))
    }
}
