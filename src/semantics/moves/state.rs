//! The values that states may take, and a number for each combination met.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::variant::Variant;
use crate::base::cell::Offset;
use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::model;
use crate::lang::model::expr::Element;
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::{Interner, Packed};

/// How many of the newest combinations are looked at to tell which state grew.
const SAMPLE: usize = 1 << 16;

/// A combination of the states' values. They are numbered from 0, as they are met.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct StateId(u32);

impl StateId {
    /// The only one of rules that have no state.
    pub const FIRST: Self = Self(0);
    /// Not the number of any combination.
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub enum Domain {
    Range(RangeInclusive<Packed>),
    Listed(FxHashSet<Packed>),
    Cell,
    SetOfRange(RangeInclusive<Packed>),
    SetOfCell,
    ListOfRange(RangeInclusive<Packed>),
    ListOfCell,
    ChangedCells,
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
            model::Domain::ListOfRange(low, high) => {
                Self::ListOfRange(machine.integer(low)?..=machine.integer(high)?)
            }
            model::Domain::ListOfCell => Self::ListOfCell,
            model::Domain::ChangedCells => Self::ChangedCells,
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
                Self::Listed(offsets.map(|offset| machine.pack(offset)).collect())
            }
        })
    }

    /// How many values it has, saturating.
    pub fn size(&self, cells: usize) -> u64 {
        let length = |range: &RangeInclusive<Packed>| {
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
            Self::SetOfCell | Self::ListOfRange(_) | Self::ListOfCell | Self::ChangedCells => {
                u64::MAX
            }
        }
    }

    /// `before` is a value known to be in it, which often saves looking at each member of a set.
    #[inline]
    pub fn admits(&self, value: Packed, before: Option<Packed>, machine: &Machine) -> bool {
        let on_board = |point| machine.frame().contains(machine.heap().cell(point));
        // Of two bit masks, only the members that are new need a look.
        let added = match before {
            Some(before) if before >= 0 && value >= 0 => value & !before,
            _ => value,
        };
        match self {
            Self::Range(range) => range.contains(&value),
            Self::Listed(values) => values.contains(&value),
            Self::Cell => on_board(value),
            Self::ListOfRange(range) => machine
                .heap()
                .items(value)
                .iter()
                .all(|item| range.contains(item)),
            Self::ListOfCell => machine.heap().items(value).iter().copied().all(on_board),
            Self::ChangedCells => true,
            _ if added == 0 => true,
            Self::SetOfRange(range) => machine
                .heap()
                .unsorted(added, Element::Number)
                .iter()
                .all(|member| range.contains(member)),
            Self::SetOfCell => machine
                .heap()
                .unsorted(added, Element::Cell)
                .into_iter()
                .all(on_board),
        }
    }
}

/// For the value of a state that is a list. `span` is that of the value.
pub(super) fn check_length(
    state: &model::State,
    list: Packed,
    span: Span,
    machine: &Machine,
) -> Result<(), Fault> {
    if machine.heap().size(list) <= limits::LIST_ITEMS {
        return Ok(());
    }
    let message = format!(
        "`{}` has more than the limit of {} items",
        state.name,
        limits::LIST_ITEMS
    );
    Err(Fault::at(span, message)
        .label("too long")
        .help("keep it short with `take`")
        .limit())
}

#[derive(Default)]
pub struct States {
    domains: Vec<Domain>,
    /// How many combinations there can be on a board of any size, saturating.
    combinations: u64,
    /// Whether the cells of pieces follow the declared states.
    has_pieces: bool,
    values: Interner,
}

impl States {
    pub(super) fn new(variants: &[Variant], machine: &mut Machine) -> Result<Self, Fault> {
        let mut states = Self {
            has_pieces: machine.model().query.pieces.is_some(),
            ..Self::default()
        };
        for state in &machine.model().states {
            states
                .domains
                .push(Domain::new(&state.domain, variants, machine)?);
        }
        states.combinations = states.bound(usize::MAX);
        if states.domains.is_empty() && !states.has_pieces {
            states.id(&[]);
        }
        Ok(states)
    }

    /// One for each state of the model.
    pub fn domains(&self) -> &[Domain] {
        &self.domains
    }

    pub(super) fn combinations(&self) -> u64 {
        self.combinations
    }

    /// How many combinations there can be on a frame of so many cells, saturating.
    pub fn bound(&self, cells: usize) -> u64 {
        if self.has_pieces {
            return u64::MAX;
        }
        let sizes = self.domains.iter().map(|domain| domain.size(cells).max(1));
        sizes.fold(1, u64::saturating_mul)
    }

    #[inline]
    pub(super) fn id(&mut self, values: &[Packed]) -> StateId {
        StateId::new(self.values.intern(values))
    }

    #[inline]
    pub fn values(&self, state: StateId) -> &[Packed] {
        self.values.get(state.index())
    }

    /// How many combinations have been met.
    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.values.bytes()
    }

    /// The state with the most values among the combinations met last, and how many it has there.
    pub fn most_varied(&self) -> Option<(usize, usize)> {
        let sample = self.count().saturating_sub(SAMPLE)..self.count();
        let variety = |index: usize| {
            sample
                .clone()
                .map(|id| self.values.get(id)[index])
                .collect::<FxHashSet<_>>()
                .len()
        };
        let fields = self.values.get(sample.clone().next_back()?).len();
        (0..fields)
            .map(|index| (index, variety(index)))
            .max_by_key(|&(_, variety)| variety)
    }
}
