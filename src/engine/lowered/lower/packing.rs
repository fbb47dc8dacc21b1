//! Where each field of a position lies. A *node* is one word:
//!
//! ```text
//! | budgets | number of the key, or the other fields | cell |
//! ```
//!
//! Fields that are too many for an array of labels go into a *key* of a few words instead. Keys are
//! numbered as they are met. If no move keeps the state, the cell goes into the key too.

use smallvec::SmallVec;

use super::constant::Constant;
use super::forms::{Form, Universes, bits_for};
use super::geometry::Geometry;
use crate::Cell;
use crate::lang::analysis::Budget;
use crate::semantics::eval::Frame;
use crate::semantics::eval::heap::Packed;
use crate::semantics::moves::{Moves, Position, StateId};

/// A key's number has this many bits, if the node has room.
const NUMBER_BITS: u32 = 30;
const SHORT_KEY_BITS: u32 = 20;
/// A node is a number that is not negative, and stays so when a field is added to it.
pub const NODE_BITS: u32 = 62;

pub type Key = SmallVec<[u64; 4]>;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Field {
    /// The word of the key that holds it, unless the node does.
    pub key_word: Option<usize>,
    pub shift: u32,
    pub bits: u32,
    /// Whether it holds a cell as its rank in the frame, which may be shorter than its index.
    pub is_rank: bool,
}

impl Field {
    pub fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits).unwrap_or(0)
    }

    #[inline]
    pub fn get(self, node: u64, key: &[u64]) -> u64 {
        self.key_word.map_or(node, |word| key[word]) >> self.shift & self.mask()
    }

    fn put(self, code: u64, node: &mut u64, key: &mut [u64]) {
        *self.key_word.map_or(node, |word| &mut key[word]) |= code << self.shift;
    }
}

/// Which fields go into a key.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Keyed {
    Nothing,
    /// All but the tiny ones.
    LargeStates,
    States,
    Everything,
}

#[derive(Clone, Debug)]
pub struct Packing {
    pub(super) forms: Vec<Form>,
    pub cell: Field,
    /// By state, and then by piece from the second.
    pub(super) fields: Vec<Vec<Field>>,
    pub key_words: usize,
    /// The bits of the key, if it is short enough to index `NUMBERS`, and the cell is not in it.
    pub short_key_bits: Option<u32>,
    /// Where the key's number begins in a node.
    pub number_shift: u32,
    /// The bits below these tell which label is a node's. The budgets lie above them.
    pub label_bits: u32,
    pub(super) budgets: Vec<Budget>,
    pub reserves: Reserves,
    /// By state, if some of its codes count as one: the code that stands for each.
    pub(super) merged: Vec<Option<Vec<i64>>>,
}

/// Turns the budgets of a node into its *reserve*: a field for each, which is greater where the budget is better.
/// The first field is 1 more, so that a reserve is never 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reserves {
    /// The fields of which more is better, and the others.
    pub masks: [u64; 2],
    pub base: u64,
    /// The spare bit above each field.
    pub guards: u64,
    pub greatest: u64,
}

impl Reserves {
    /// `budgets` are the bits of a node above its label's.
    #[inline]
    pub fn of(&self, budgets: u64) -> u64 {
        self.base + (budgets & self.masks[0]) - (budgets & self.masks[1])
    }

    /// Whether no field of `one` is less than that of `other`. A field that is less borrows its spare bit.
    #[inline]
    pub fn dominates(&self, one: u64, other: u64) -> bool {
        ((one | self.guards) - other) & self.guards == self.guards
    }
}

impl Packing {
    pub(super) fn for_survey(forms: &[Form], geometry: &Geometry) -> Self {
        Self::lay_out(forms, geometry, Keyed::Everything, &[], None)
    }

    /// Cells in the key are ranks of so many bits, if that makes it shorter.
    pub(super) fn new(
        forms: &[Form],
        geometry: &Geometry,
        keyed: Keyed,
        budgets: &[Budget],
        rank_bits: Option<u32>,
    ) -> Self {
        let [by_index, by_rank] =
            [None, rank_bits].map(|bits| Self::lay_out(forms, geometry, keyed, budgets, bits));
        std::cmp::min_by_key(by_index, by_rank, |packing| packing.key_words)
    }

    fn lay_out(
        forms: &[Form],
        geometry: &Geometry,
        keyed: Keyed,
        budgets: &[Budget],
        rank_bits: Option<u32>,
    ) -> Self {
        let mut node_bits = 0;
        let mut key_bits: Vec<u32> = Vec::new();
        let mut place = |bits: u32, is_in_key: bool| {
            if bits == 0 {
                return Field::default();
            }
            let mut key_word = None;
            if is_in_key {
                let roomy = key_bits.iter().position(|used| used + bits <= 64);
                key_bits.resize(key_bits.len() + usize::from(roomy.is_none()), 0);
                key_word = Some(roomy.unwrap_or(key_bits.len() - 1));
            }
            let used = key_word.map_or(&mut node_bits, |word| &mut key_bits[word]);
            *used += bits;
            Field {
                key_word,
                shift: *used - bits,
                bits,
                is_rank: false,
            }
        };
        let cell = place(geometry.cell_bits, keyed == Keyed::Everything);
        let mut fields = Vec::new();
        for (state, form) in forms.iter().enumerate() {
            let is_in_key = match keyed {
                Keyed::Nothing => false,
                Keyed::LargeStates => !form.is_tiny(),
                Keyed::States | Keyed::Everything => true,
            };
            let rank_bits =
                rank_bits.filter(|_| is_in_key && matches!(form, Form::Cell | Form::Slots(_)));
            let mut of_state = Vec::new();
            if budgets.iter().all(|budget| budget.state != state) {
                for bits in form.fields(geometry) {
                    of_state.push(Field {
                        is_rank: rank_bits.is_some(),
                        ..place(rank_bits.unwrap_or(bits), is_in_key)
                    });
                }
            }
            fields.push(of_state);
        }
        let mut reserves = Reserves {
            base: 1,
            greatest: 1,
            ..Reserves::default()
        };
        let mut shift = 0;
        for (place, budget) in budgets.iter().enumerate() {
            let Form::Range { low: _, size } = forms[budget.state] else {
                unreachable!("a budget has a range");
            };
            let field = Field {
                shift,
                bits: bits_for(size as u64),
                ..Field::default()
            };
            let greatest = (size as u64 - 1) << shift;
            reserves.masks[usize::from(!budget.more_is_better)] |= field.mask() << shift;
            reserves.base += if budget.more_is_better { 0 } else { greatest };
            reserves.greatest += greatest;
            shift += field.bits + u32::from(place == 0);
            reserves.guards |= 1 << shift;
            shift += 1;
            fields[budget.state].push(field);
        }
        let room = NODE_BITS.saturating_sub(node_bits + shift);
        let label_bits = node_bits
            + if key_bits.is_empty() {
                0
            } else {
                NUMBER_BITS.min(room)
            };
        for budget in budgets {
            fields[budget.state][0].shift += label_bits;
        }
        Self {
            forms: forms.to_vec(),
            cell,
            fields,
            key_words: key_bits.len(),
            short_key_bits: match key_bits[..] {
                [bits] if bits <= SHORT_KEY_BITS && cell.key_word.is_none() => Some(bits),
                _ => None,
            },
            number_shift: node_bits,
            label_bits,
            budgets: budgets.to_vec(),
            reserves,
            merged: vec![None; forms.len()],
        }
    }

    pub fn node_bits(&self) -> u32 {
        self.label_bits + (u64::BITS - self.reserves.guards.leading_zeros())
    }

    #[inline]
    pub fn has_several_budgets(&self) -> bool {
        self.budgets.len() > 1
    }

    /// The bits of a key's number.
    pub fn number_bits(&self) -> u32 {
        self.label_bits - self.number_shift
    }

    #[inline]
    pub fn reserve(&self, node: u64) -> u64 {
        self.reserves.of(node >> self.label_bits)
    }

    /// How many labels there are on a padded board of so many cells, if there is no key.
    pub fn array_length(&self, cells: usize) -> usize {
        (1 << self.label_bits) - (1 << self.cell.bits) + cells
    }

    /// Whether a kernel labels only the nodes whose states are those of their parents.
    pub fn hashes_every_change(&self) -> bool {
        self.key_words > 0
            && self.number_shift == self.cell.bits
            && self.short_key_bits.is_none()
            && self.budgets.is_empty()
    }

    pub fn without_number(&self, node: u64) -> u64 {
        node - ((self.label(node) >> self.number_shift << self.number_shift) as u64)
    }

    /// The state with the most values among these nodes, and how many it has.
    pub fn most_varied(&self, nodes: &[u64], keys: &[u64]) -> Option<(usize, usize)> {
        let variety = |fields: &Vec<Field>| {
            let codes = |&node: &u64| {
                fields
                    .iter()
                    .map(|field| field.get(node, self.key(node, keys)))
                    .collect()
            };
            nodes
                .iter()
                .map(codes)
                .collect::<rustc_hash::FxHashSet<Key>>()
                .len()
        };
        self.fields
            .iter()
            .map(variety)
            .enumerate()
            .max_by_key(|&(_, variety)| variety)
    }

    /// The index of a node's label.
    #[inline]
    pub fn label(&self, node: u64) -> usize {
        (node & ((1 << self.label_bits) - 1)) as usize
    }

    /// The key of a node, out of all the keys.
    #[inline]
    pub fn key<'k>(&self, node: u64, keys: &'k [u64]) -> &'k [u64] {
        let number = self.label(node) >> self.number_shift;
        &keys[number * self.key_words..][..self.key_words]
    }

    #[inline]
    pub fn cell_index(&self, node: u64, keys: &[u64]) -> usize {
        match self.cell.key_word {
            None => (node & self.cell.mask()) as usize,
            Some(_) => self.cell.get(node, self.key(node, keys)) as usize,
        }
    }

    /// The codes of a state's fields, or `None` if the value does not fit the form.
    pub(super) fn codes(
        &self,
        state: usize,
        value: &Constant,
        geometry: &Geometry,
        universes: &Universes,
        frame: &Frame,
    ) -> Option<Key> {
        let index = |cell: Cell| frame.contains(cell).then(|| geometry.index(cell) as u64);
        let mut codes = Key::from_elem(0, self.fields[state].len());
        match (&self.forms[state], value) {
            (Form::Range { low, size: _ }, Constant::Number(number)) => {
                codes[0] = (number - low) as u64
            }
            (Form::Names(names), Constant::Number(name)) => {
                codes[0] = names.iter().position(|known| known == name)? as u64
            }
            (Form::Directions(all), Constant::Point(offset)) => {
                codes[0] = all.iter().position(|known| known == offset)? as u64
            }
            (Form::Cell, Constant::Point(cell)) => codes[0] = index(*cell)?,
            (Form::Numbers { low, bits }, set) => {
                for item in set.items() {
                    let Constant::Number(number) = item else {
                        return None;
                    };
                    let bit = u32::try_from(number.checked_sub(*low)?).ok()?;
                    *codes.get_mut(bit as usize / 64)? |= (bit < *bits).then(|| 1 << (bit % 64))?;
                }
            }
            (Form::Mask { bits: _, tiles: _ }, set) => {
                for cell in set.cells() {
                    let bit = universes.cells[state].binary_search(&cell).ok()?;
                    codes[bit / 64] |= 1 << (bit % 64);
                }
            }
            (Form::Slots(_), set) => {
                codes.fill((1 << geometry.cell_bits) - 1);
                for (slot, cell) in set.cells().enumerate() {
                    *codes.get_mut(slot)? = index(cell)?;
                }
            }
            (
                Form::Range { low: _, size: _ } | Form::Names(_) | Form::Directions(_) | Form::Cell,
                _,
            ) => return None,
        }
        if let Some(merged) = &self.merged[state] {
            codes[0] = merged[codes[0] as usize] as u64;
        }
        Some(codes)
    }

    /// The node, with 0 as its key's number, and the key. `None` if a state does not fit its form.
    #[inline]
    pub fn encode(
        &self,
        at: Position,
        geometry: &Geometry,
        universes: &Universes,
        moves: &Moves,
    ) -> Option<(u64, Key)> {
        let mut node = 0;
        let mut key = Key::from_elem(0, self.key_words);
        let (frame, declared) = (moves.frame(), &moves.model().states);
        let values = moves.states().values(at.state);
        let mut pieces: SmallVec<[Cell; 16]> = SmallVec::new();
        for class in &universes.classes {
            let first = pieces.len();
            pieces.extend(
                class
                    .iter()
                    .map(|piece| frame.cell(values[declared.len() + piece] as usize)),
            );
            pieces[first..].sort_unstable();
        }
        let cell = pieces.first().copied().unwrap_or(at.cell);
        self.cell
            .put(geometry.index(cell) as u64, &mut node, &mut key);
        for (state, fields) in self.fields.iter().enumerate() {
            let value = match declared.get(state) {
                Some(declared) => {
                    Constant::unpack(values[state], &declared.ty, moves.machine().heap())
                }
                // The first piece has no field of its own.
                None => Constant::Point(pieces[state - declared.len() + 1]),
            };
            let codes = self.codes(state, &value, geometry, universes, frame)?;
            for (field, code) in fields.iter().zip(codes) {
                let code = match code {
                    _ if !field.is_rank => code,
                    _ if code == self.cell.mask() => field.mask(),
                    index => frame.rank(geometry.cell(index as usize)) as u64,
                };
                field.put(code, &mut node, &mut key);
            }
        }
        Some((node, key))
    }

    pub fn decode_state(
        &self,
        node: u64,
        key: &[u64],
        geometry: &Geometry,
        universes: &Universes,
        moves: &mut Moves,
    ) -> Result<StateId, crate::base::error::Fault> {
        let mut values: SmallVec<[Packed; 4]> = SmallVec::new();
        for (state, fields) in self.fields.iter().enumerate() {
            let frame = moves.frame();
            let code = |field: &Field| match field.get(node, key) as usize {
                code if !field.is_rank => code as u64,
                rank if rank < frame.size.cells() => geometry.index(frame.cell(rank)) as u64,
                _ => self.cell.mask(),
            };
            let codes: Key = fields.iter().map(code).collect();
            let is_set = |bit: &usize| codes[bit / 64] >> (bit % 64) & 1 == 1;
            values.push(match &self.forms[state] {
                Form::Range { low, size: _ } => low + codes[0] as i64,
                Form::Names(names) => names[codes[0] as usize],
                Form::Directions(all) => moves.pack_point(all[codes[0] as usize]),
                Form::Cell => moves.pack_point(geometry.cell(codes[0] as usize)),
                Form::Numbers { low, bits } => {
                    let members = (0..*bits as usize)
                        .filter(is_set)
                        .map(|bit| low + bit as i64);
                    moves.pack_numbers(members)?
                }
                Form::Mask { bits: _, tiles: _ } => {
                    let universe = &universes.cells[state];
                    moves.pack_cells((0..universe.len()).filter(is_set).map(|bit| universe[bit]))?
                }
                Form::Slots(_) => {
                    let members = codes.iter().filter(|&&code| code != self.cell.mask());
                    moves.pack_cells(members.map(|&code| geometry.cell(code as usize)))?
                }
            });
        }
        moves.state_id(&values)
    }
}
