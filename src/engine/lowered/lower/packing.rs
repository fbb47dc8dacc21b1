//! Where each field of a position lies. A *node* is one word:
//!
//! ```text
//! | budgets | number of the key, or the other fields | cell |
//! ```
//!
//! Fields that are too many for an array of labels go into a *key* of a few words instead. Keys are
//! numbered as they are met. If no move keeps the state, the cell goes into the key too.

use smallvec::SmallVec;

use super::forms::{Form, bits_for};
use super::geometry::Geometry;
use crate::Cell;
use crate::lang::analysis::Budget;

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

    pub(super) fn put(self, code: u64, node: &mut u64, key: &mut [u64]) {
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
        Self::lay_out(
            forms,
            geometry,
            geometry.cell_bits,
            Keyed::Everything,
            &[],
            None,
        )
    }

    /// Cells in the key are ranks of so many bits, if that makes it shorter. With no piece, `cell_bits` is 0.
    pub(super) fn new(
        forms: &[Form],
        geometry: &Geometry,
        cell_bits: u32,
        keyed: Keyed,
        budgets: &[Budget],
        rank_bits: Option<u32>,
    ) -> Self {
        let [by_index, by_rank] = [None, rank_bits]
            .map(|bits| Self::lay_out(forms, geometry, cell_bits, keyed, budgets, bits));
        std::cmp::min_by_key(by_index, by_rank, |packing| packing.key_words)
    }

    fn lay_out(
        forms: &[Form],
        geometry: &Geometry,
        cell_bits: u32,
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
        let cell = place(cell_bits, keyed == Keyed::Everything);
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

    /// With no piece, it is the board's first cell.
    pub fn cell_of(&self, node: u64, key: &[u64], geometry: &Geometry) -> Cell {
        match self.cell.bits {
            0 => Cell::STAY,
            _ => geometry.cell(self.cell.get(node, key) as usize),
        }
    }

    #[inline]
    pub fn cell_index(&self, node: u64, keys: &[u64]) -> usize {
        match self.cell.key_word {
            None => (node & self.cell.mask()) as usize,
            Some(_) => self.cell.get(node, self.key(node, keys)) as usize,
        }
    }
}
