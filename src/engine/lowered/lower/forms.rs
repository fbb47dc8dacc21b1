//! How each state is written in bits.

use super::constant::Constant;
use super::geometry::Geometry;
use super::{GREATEST_NUMBER, Lowering, Obstacle};
use crate::Cell;
use crate::base::cell::Offset;
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{self, Model, State, TileId, Tiles};
use crate::semantics::moves::{Domain, Moves};

const MOST_MASK_BITS: u32 = 511;
const MOST_SLOTS: usize = 12;
/// A mask of more bits than this is rounded up, so that boards with about as many cells share it.
const EXACT_MASK_BITS: u32 = 20;
/// A set of numbers is one word that is not negative.
const MOST_NUMBERS: u64 = 62;
const MOST_LISTED: usize = 256;
const MOST_TINY_CHOICES: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// The number, less `low`.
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
            Self::Numbers { low: _, bits } => vec![*bits],
            // The bit past the last stands for every cell that is not in the universe.
            Self::Mask { bits, tiles: _ } => (0..=bits / 64)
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

/// By state, the cells that its mask has bits for, in reading order.
#[derive(Default)]
pub struct Universes(pub(super) Vec<Vec<Cell>>);

pub fn choose(moves: &mut Moves, universes: &mut Universes) -> Lowering<Vec<Form>> {
    let model = moves.model();
    universes.0.resize(model.states.len(), Vec::new());
    let mut forms = Vec::with_capacity(model.states.len());
    for (index, state) in model.states.iter().enumerate() {
        let too_large = || {
            let reason = format!("the state `{}` has too many values to pack", state.name);
            Obstacle::new(reason, state.span)
        };
        let form = match (&state.domain, &moves.states().domains()[index]) {
            (model::Domain::OneOf(names), _) => Some(Form::Names(names.clone())),
            (_, Domain::Range(range)) => span_of(range).map(|size| Form::Range {
                low: *range.start(),
                size,
            }),
            (_, Domain::Listed(_)) => directions(moves),
            (_, Domain::Cell) => Some(Form::Cell),
            (_, Domain::SetOfRange(range)) => match span_of(range) {
                Some(size) if size as u64 <= MOST_NUMBERS => Some(Form::Numbers {
                    low: *range.start(),
                    bits: size as u32,
                }),
                _ => None,
            },
            (_, Domain::SetOfCell) => set_of_cells(index, state, moves, &mut universes.0[index]),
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

/// How the `set`s change a set of cells. It only guides the choice of a form: a kernel fails if a
/// set outgrows the form that was chosen.
#[derive(Default)]
struct Changes<'a> {
    /// The tiles whose cells may be added.
    tiles: Tiles,
    constants: Vec<&'a Expr>,
    may_grow: bool,
}

impl<'a> Changes<'a> {
    fn of(index: usize, state: &'a State, model: &'a Model) -> Self {
        let open = Tiles::matching(&model.tiles, |tile| !tile.solid);
        let mut changes = Self::default();
        if let Some(first) = &state.first {
            changes.note(first, open, open);
        }
        for rule in &model.moves {
            for set in rule.sets.iter().filter(|set| set.state == index) {
                changes.note(&set.value, open, open);
            }
        }
        for (id, tile) in TileId::each(&model.tiles) {
            let only_this = Tiles {
                bits: id.bit(),
                ..Tiles::default()
            };
            for set in tile.sets.iter().filter(|set| set.state == index) {
                changes.note(&set.value, only_this, open);
            }
            if model.wreckage == Some(index) && model.is_remembered(id) {
                changes.tiles.bits |= only_this.bits;
                changes.may_grow = true;
            }
        }
        changes
    }

    /// `entered` holds the tiles that `there` may be.
    fn note(&mut self, value: &'a Expr, entered: Tiles, open: Tiles) {
        let mut growth = 0;
        for node in value.nodes().filter(|node| node.ty == value.ty) {
            if matches!(node.op, Op::Cached(_)) {
                self.constants.push(node);
            } else if node.op == Op::Union {
                self.may_grow = true;
            } else if matches!(node.op, Op::Remove(_)) {
                growth -= 1;
            } else if matches!(node.op, Op::Insert(_)) {
                growth += 1;
                self.tiles.bits |= if node.args[1].op == Op::There {
                    entered.bits
                } else {
                    open.bits
                };
            }
        }
        self.may_grow |= growth > 0 && !matches!(value.op, Op::Cached(_));
    }
}

fn set_of_cells(
    index: usize,
    state: &State,
    moves: &mut Moves,
    universe: &mut Vec<Cell>,
) -> Option<Form> {
    let changes = Changes::of(index, state, moves.model());
    universe.clear();
    let mut most_members = 0;
    for expr in &changes.constants {
        let set = Constant::of(expr, moves)?;
        most_members = most_members.max(set.items().len());
        universe.extend(set.cells().filter(|&cell| moves.frame().contains(cell)));
    }
    if changes.tiles.bits != 0 {
        let machine = moves.machine();
        let is_wanted = |&cell: &Cell| {
            let tile = machine.alphabet().tile(machine.kind_as_read(cell));
            tile.is_some_and(|tile| changes.tiles.has(tile))
        };
        universe.extend(
            machine
                .frame()
                .cells()
                .filter(is_wanted)
                .take(MOST_MASK_BITS as usize + 1),
        );
    }
    universe.sort_unstable();
    universe.dedup();
    let cells = u32::try_from(universe.len()).ok()?;
    let bits = if cells <= EXACT_MASK_BITS {
        cells
    } else {
        cells | 63
    };
    let fits_slots = !changes.may_grow && (1..=MOST_SLOTS).contains(&most_members);
    if fits_slots && bits >= 64 {
        Some(Form::Slots(most_members))
    } else if bits <= MOST_MASK_BITS {
        Some(Form::Mask {
            bits,
            tiles: changes.tiles,
        })
    } else {
        None
    }
}
