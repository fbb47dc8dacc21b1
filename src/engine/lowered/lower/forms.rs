//! How each state is written in bits.

use super::Lessons;
use super::board_form::BoardForm;
use super::constant::Constant;
use super::geometry::Geometry;
use super::{GREATEST_NUMBER, Lowering, Obstacle};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis;
use crate::lang::analysis::SetGrowth;
use crate::lang::model::expr::{Op, Uses};
use crate::lang::model::{self, Tiles};
use crate::semantics::moves::{Domain, Moves};

/// A set is a mask if that is this short, or if it has too many members for slots.
pub const SHORT_MASK_BITS: u32 = 511;
pub const MOST_MASK_BITS: u32 = 16_383;
/// A set that cannot grow has slots if it needs this few, unless its mask is one word.
const FEW_SLOTS: usize = 12;
pub const MOST_SLOTS: usize = 48;
/// How many members a set that grows gets room for at first, besides those that it starts with.
const SPARE_SLOTS: usize = 3;
/// A mask of more bits than this is rounded up, so that boards with about as many cells share it.
const EXACT_MASK_BITS: u32 = 20;
/// A list that grows gets room for at least this many items at first.
const FIRST_LIST_SLOTS: usize = 8;
const MOST_LIST_SLOTS: usize = 128;
/// The members of a set that is near the piece are at most this many rows and columns from it.
const NEAR: i64 = 3;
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
    /// A bit for each of these offsets from the piece, which are in reading order.
    Near(Vec<Offset>),
    /// Its length, and then a slot for each item, in that form. The slots past its end are 0.
    List {
        slots: usize,
        item: Box<Form>,
    },
    Board(Box<BoardForm>),
}

/// The bits of a mask over so many cells.
pub fn mask_bits(cells: usize) -> u32 {
    let cells = cells.min(MOST_MASK_BITS as usize + 1) as u32;
    if cells <= EXACT_MASK_BITS {
        cells
    } else {
        cells | 63
    }
}

/// The bits of each word of a mask. The bit past the last stands for everything that it cannot hold.
pub fn mask_fields(bits: u32) -> Vec<u32> {
    (0..=bits / 64)
        .map(|word| (bits - 64 * word).min(64))
        .collect()
}

/// The offsets that a set near the piece may hold, in reading order. `Lessons::near_offsets` has a bit for each.
pub fn near_offsets() -> impl Iterator<Item = Offset> {
    (-NEAR..=NEAR).flat_map(|row| (-NEAR..=NEAR).map(move |col| Offset::flat(row, col)))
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
            Self::Numbers { low: _, bits } | Self::Mask { bits, tiles: _ } => mask_fields(*bits),
            Self::Near(offsets) => vec![offsets.len() as u32],
            Self::List { slots, item } => [
                vec![bits_for(*slots as u64 + 1)],
                item.fields(geometry).repeat(*slots),
            ]
            .concat(),
            Self::Board(board) => board.fields(geometry),
            Self::Slots(slots) => vec![geometry.cell_bits; *slots],
        }
    }

    /// Whether few of its values are ever met.
    pub fn is_sparse(&self) -> bool {
        match self {
            Self::Numbers { .. }
            | Self::Mask { .. }
            | Self::Slots(_)
            | Self::List { .. }
            | Self::Board(_) => true,
            Self::Range { .. }
            | Self::Names(_)
            | Self::Directions(_)
            | Self::Cell
            | Self::Near(_) => false,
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
            | Self::Slots(_)
            | Self::Near(_)
            | Self::List { .. }
            | Self::Board(_) => return None,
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

pub fn choose(
    moves: &mut Moves,
    lessons: Lessons,
    universes: &mut Universes,
) -> Lowering<Vec<Form>> {
    let model = moves.model();
    universes.cells.resize(model.states.len(), Vec::new());
    let mut forms = Vec::with_capacity(model.states.len());
    for (index, state) in model.states.iter().enumerate() {
        let too_large = || {
            let reason = format!(
                "the state `{}` can hold too many different things",
                state.name
            );
            if model.changed_cells == Some(index) {
                return Obstacle::new("this changes many cells of a large board", state.span);
            }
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
            (_, Domain::SetOfCell)
                if !lessons.strays_from_piece
                    && analysis::may_stay_near(index, model)
                    && moves.shortcuts().take(Shortcuts::NEAR_SETS) =>
            {
                let offsets = near_offsets()
                    .enumerate()
                    .filter(|(bit, _)| lessons.near_offsets >> bit & 1 == 1);
                Some(Form::Near(offsets.map(|(_, offset)| offset).collect()))
            }
            (_, Domain::SetOfCell) => {
                set_of_cells(index, lessons.slot_doublings, moves).map(|(form, cells)| {
                    universes.set(index, cells);
                    form
                })
            }
            (_, Domain::ListOfCell) => list(index, Form::Cell, lessons, moves),
            (_, Domain::ListOfRange(range)) => {
                let low = *range.start();
                span_of(range)
                    .and_then(|size| list(index, Form::Range { low, size }, lessons, moves))
            }
            (_, Domain::ChangedCells) => {
                BoardForm::choose(lessons, moves.machine()).map(|(form, cells)| {
                    universes.set(index, cells);
                    Form::Board(Box::new(form))
                })
            }
        };
        forms.push(form.ok_or_else(too_large)?);
    }
    let pieces = moves.machine().pieces().len();
    forms.extend(std::iter::repeat_n(Form::Cell, pieces.saturating_sub(1)));
    Ok(forms)
}

impl Universes {
    fn set(&mut self, state: usize, cells: Vec<Cell>) {
        if self.cells[state] != cells {
            self.cells[state] = cells;
            self.version += 1;
        }
    }
}

fn list(index: usize, item: Form, lessons: Lessons, moves: &mut Moves) -> Option<Form> {
    let model = moves.model();
    let first = model.states[index].first.as_ref()?;
    let length = match first.op {
        Op::List => first.args.len(),
        _ if first.uses.intersects(Uses::HERE) => 0,
        _ => Constant::of(first, moves.machine_mut())?.items().len(),
    };
    let may_grow =
        (model.assignments()).any(|set| set.state == index && set.value.op != Op::Replace);
    let slots = if may_grow || length == 0 {
        (length + 1).next_multiple_of(FIRST_LIST_SLOTS)
    } else {
        length
    };
    let slots = slots << lessons.slot_doublings;
    (slots <= MOST_LIST_SLOTS).then(|| Form::List {
        slots,
        item: Box::new(item),
    })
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
    let bits = mask_bits(universe.len());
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
