//! The values that states may take, and a number for each combination met.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::variant::Variant;
use crate::cell::Offset;
use crate::error::Fault;
use crate::eval::Machine;
use crate::eval::heap::{Interner, Word};
use crate::model;
use crate::model::expr::Element;

pub type StateId = u32;

/// Rows of the move table are made for at most this many combinations of small states.
const MOST_ROWS: u64 = 1 << 14;

#[derive(Debug)]
pub enum Domain {
    Range(RangeInclusive<Word>),
    Listed(FxHashSet<Word>),
    Cell,
    SetOfRange(RangeInclusive<Word>),
    SetOfCell,
}

impl Domain {
    fn new(
        written: &model::Domain,
        variants: &[Variant],
        machine: &mut Machine,
    ) -> Result<Self, Fault> {
        Ok(match written {
            model::Domain::Range(low, high) => {
                Self::Range(machine.integer(low)?..=machine.integer(high)?)
            }
            model::Domain::SetOfRange(low, high) => {
                Self::SetOfRange(machine.integer(low)?..=machine.integer(high)?)
            }
            model::Domain::Bool => Self::Range(0..=1),
            model::Domain::OneOf(names) => Self::Listed(names.iter().copied().collect()),
            model::Domain::Cell => Self::Cell,
            model::Domain::SetOfCell => Self::SetOfCell,
            model::Domain::Direction => {
                let units =
                    Offset::COMPASS
                        .into_iter()
                        .chain([Offset::STAY, Offset::ABOVE, Offset::BELOW]);
                let offsets = units.chain(variants.iter().map(|variant| variant.offset));
                Self::Listed(offsets.map(|offset| machine.heap.point(offset)).collect())
            }
        })
    }

    /// How many values it has, saturating.
    fn size(&self, cells: usize) -> u64 {
        let length = |range: &RangeInclusive<Word>| {
            if range.is_empty() {
                0
            } else {
                range.end().abs_diff(*range.start()).saturating_add(1)
            }
        };
        match self {
            Self::Range(range) => length(range),
            Self::Listed(values) => values.len() as u64,
            Self::Cell => cells as u64,
            Self::SetOfRange(range) => 2_u64.saturating_pow(length(range).min(64) as u32),
            Self::SetOfCell => u64::MAX,
        }
    }

    /// `before` is a value known to be in it, which often saves looking at each member of a set.
    #[inline]
    pub fn admits(&self, value: Word, before: Option<Word>, machine: &Machine) -> bool {
        let on_board = |point| machine.frame.contains(machine.heap.cell(point));
        let added = match before {
            Some(before) if before >= 0 && value >= 0 => value & !before,
            _ => value,
        };
        match self {
            Self::Range(range) => range.contains(&value),
            Self::Listed(values) => values.contains(&value),
            Self::Cell => on_board(value),
            _ if added == 0 => true,
            Self::SetOfRange(range) => machine
                .heap
                .unsorted(added, Element::Number)
                .iter()
                .all(|member| range.contains(member)),
            Self::SetOfCell => machine
                .heap
                .unsorted(added, Element::Cell)
                .into_iter()
                .all(on_board),
        }
    }
}

#[derive(Default)]
pub struct States {
    pub domains: Vec<Domain>,
    /// One bit for each state that is small enough to be worked into the table's rows.
    pub small: u128,
    pub small_combinations: u64,
    values: Interner,
    small_values: Interner,
}

impl States {
    pub fn new(variants: &[Variant], machine: &mut Machine) -> Result<Self, Fault> {
        let written = &machine.model.states;
        let domains = written
            .iter()
            .map(|state| Domain::new(&state.domain, variants, machine))
            .collect::<Result<Vec<_>, _>>()?;
        let mut sizes: Vec<(u64, usize)> = domains
            .iter()
            .map(|domain| domain.size(usize::MAX))
            .zip(0..)
            .collect();
        sizes.sort_unstable();
        let (mut small, mut small_combinations) = (0, 1_u64);
        for (size, index) in sizes {
            if small_combinations.saturating_mul(size) <= MOST_ROWS {
                small_combinations *= size.max(1);
                small |= 1 << index;
            }
        }
        Ok(Self {
            domains,
            small,
            small_combinations,
            ..Self::default()
        })
    }

    #[inline]
    pub fn all_small(&self) -> bool {
        self.small == (1 << self.domains.len()) - 1
    }

    /// How many combinations there can be, saturating.
    pub fn bound(&self, cells: usize) -> u64 {
        self.domains.iter().fold(1, |bound: u64, domain| {
            bound.saturating_mul(domain.size(cells).max(1))
        })
    }

    #[inline]
    pub fn id(&mut self, values: &[Word]) -> StateId {
        self.values.intern(values) as StateId
    }

    #[inline]
    pub fn values(&self, state: StateId) -> &[Word] {
        self.values.get(state as usize)
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// States that agree in all that is small share a row.
    pub fn row(&mut self, state: StateId) -> usize {
        let values = self.values(state).iter().enumerate();
        let small: SmallVec<[Word; 8]> = values
            .filter(|(index, _)| self.small >> index & 1 == 1)
            .map(|(_, &value)| value)
            .collect();
        self.small_values.intern(&small)
    }

    pub fn bytes(&self) -> usize {
        self.values.bytes() + self.small_values.bytes()
    }

    /// The state with the most values among the combinations met last, and how many it has there.
    pub fn most_varied(&self) -> Option<(usize, usize)> {
        let sample = self.count().saturating_sub(1 << 16)..self.count();
        let variety = |index: usize| {
            sample
                .clone()
                .map(|id| self.values.get(id)[index])
                .collect::<FxHashSet<_>>()
                .len()
        };
        (0..self.domains.len())
            .map(|index| (index, variety(index)))
            .max_by_key(|&(_, variety)| variety)
    }
}
