//! A move table as operations on bit planes.

use indexmap::{IndexMap, IndexSet};

use crate::base::cell::Offset;
use crate::engine::tabulated::table::CompleteTable;
use crate::engine::tabulated::table::row::{Effect, Leap, SAME};
use crate::lang::model::alphabet::{Kinds, OUTSIDE};
use crate::semantics::board::simd::KindTest;
use crate::semantics::moves::StateId;

/// A move may reach only the blocks next to its own, and each half of a row wakes one side.
const MOST_REACH: u64 = 8;
/// Each unit of cost takes a batch in every ring.
const MOST_COST: u64 = 15;
/// Each unit of cost in a delay line takes a plane.
const MOST_DELAY: u64 = 9;
/// Each takes a pass over the cells touched.
const MOST_EFFECTS: usize = 16;

/// The number of a plane. Those of `WordPlan::masks` come first, in its order.
pub type Plane = usize;

#[derive(Debug)]
pub struct WordPlan {
    /// The sets of kinds that need a plane.
    pub masks: Vec<(Kinds, KindTest)>,
    pub waves: Vec<Wave>,
    /// The one wave run backwards, if searching from both ends is possible.
    pub reverse: Option<Wave>,
    pub least_cost: u64,
    pub greatest_cost: u64,
}

/// The search within one state.
#[derive(Debug)]
pub struct Wave {
    pub state: StateId,
    pub channels: Vec<Channel>,
    pub offsets: Vec<Offset>,
}

/// Moves whose effect depends on the cell entered in the same way. The first to touch a cell claims it.
#[derive(Debug)]
pub struct Channel {
    pub enterable: Plane,
    pub terms: Vec<ChannelTerm>,
    pub effects: Vec<ChannelEffect>,
}

/// A cell is touched if any of `sources` is reached and all of `probes` pass. Both are seen from that cell.
#[derive(Debug)]
pub struct ChannelTerm {
    pub sources: Vec<Offset>,
    pub probes: Vec<(Offset, Plane)>,
}

/// What entering some cells costs, and the wave in which they are then reached.
#[derive(Clone, Copy, Debug)]
pub struct ChannelEffect {
    pub cells: Plane,
    pub cost: u64,
    pub wave: usize,
}

impl Wave {
    /// The costliest cost, if the wave keeps to its own state and has a few costs, all of them small.
    pub fn delay(&self, wave: usize) -> Option<u64> {
        let [Channel { effects, .. }] = &self.channels[..] else {
            return None;
        };
        let fits =
            |effect: &ChannelEffect| effect.wave == wave && (1..=MOST_DELAY).contains(&effect.cost);
        if effects.len() < 2 || !effects.iter().all(fits) {
            return None;
        }
        effects.iter().map(|effect| effect.cost).max()
    }
}

impl WordPlan {
    /// Fails with the reason, in words that follow "because".
    pub fn new(table: &CompleteTable) -> Result<Self, String> {
        if table.greatest_cost > MOST_COST {
            return Err(format!("a move can cost more than {MOST_COST}"));
        }
        let states: IndexSet<StateId> = table.rows.keys().copied().collect();
        let mut builder = PlanBuilder {
            masks: IndexSet::new(),
            states,
        };
        let mut waves = Vec::new();
        let mut reverse = None;
        for (&state, row) in &table.rows {
            let leaps: Vec<&Leap> = row.iter().collect();
            let wave = builder.wave(state, &leaps, false)?;
            let is_plain =
                wave.channels.len() == 1 && leaps.iter().all(|leap| leap.offset != Offset::STAY);
            if builder.states.len() == 1 && is_plain && table.least_cost > 0 {
                reverse = Some(builder.wave(state, &leaps, true)?);
            }
            waves.push(wave);
        }
        let masks = builder
            .masks
            .into_iter()
            .map(|kinds| (kinds, KindTest::new(kinds)))
            .collect();
        Ok(Self {
            masks,
            waves,
            reverse,
            least_cost: table.least_cost,
            greatest_cost: table.greatest_cost,
        })
    }
}

struct PlanBuilder {
    masks: IndexSet<Kinds>,
    states: IndexSet<StateId>,
}

impl PlanBuilder {
    fn wave(&mut self, state: StateId, leaps: &[&Leap], backwards: bool) -> Result<Wave, String> {
        let mut alike: IndexMap<*const Effect, Vec<&Leap>> = IndexMap::new();
        for leap in leaps {
            alike.entry(leap.effects.as_ptr()).or_default().push(leap);
        }
        let channels = alike
            .values()
            .map(|leaps| self.channel(state, leaps, backwards))
            .collect::<Result<_, _>>()?;
        let offsets = leaps
            .iter()
            .map(|leap| {
                if backwards {
                    leap.offset.reversed()
                } else {
                    leap.offset
                }
            })
            .collect();
        Ok(Wave {
            state,
            channels,
            offsets,
        })
    }

    fn channel(
        &mut self,
        state: StateId,
        leaps: &[&Leap],
        backwards: bool,
    ) -> Result<Channel, String> {
        let mut effects: IndexMap<(u32, StateId), Kinds> = IndexMap::new();
        for kind in 0..OUTSIDE {
            if let Effect::Go { cost, next } = leaps[0].effect(kind) {
                effects
                    .entry((cost, if next == SAME { state } else { next }))
                    .or_default()
                    .insert(kind);
            }
        }
        if effects.len() > MOST_EFFECTS {
            return Err(format!(
                "a move has more than {MOST_EFFECTS} different effects"
            ));
        }
        let mut terms: IndexMap<Vec<(Offset, Plane)>, Vec<Offset>> = IndexMap::new();
        for leap in leaps {
            // Forwards, a cell looks back at where the move began; backwards, the move begins on it.
            let origin = if backwards {
                Offset::STAY
            } else {
                leap.offset.reversed()
            };
            let seen = |offset| {
                origin.plus(offset).filter(|seen: &Offset| {
                    seen.reach() <= MOST_REACH && leap.offset.reach() <= MOST_REACH
                })
            };
            let too_far = || format!("a move reaches further than {MOST_REACH} cells");
            let probes = leap
                .probes
                .iter()
                .map(|probe| Some((seen(probe.offset)?, self.masks.insert_full(probe.kinds).0)));
            let probes = probes.collect::<Option<_>>().ok_or_else(too_far)?;
            terms.entry(probes).or_default().push(
                seen(if backwards { leap.offset } else { Offset::STAY }).ok_or_else(too_far)?,
            );
        }
        let enterable = self
            .masks
            .insert_full(
                effects
                    .values()
                    .fold(Kinds::default(), |all, kinds| all.or(*kinds)),
            )
            .0;
        let effect = |((cost, next), kinds): ((u32, StateId), Kinds)| ChannelEffect {
            cells: self.masks.insert_full(kinds).0,
            cost: cost.into(),
            wave: self.states.get_index_of(&next).unwrap_or(0),
        };
        // The usual effect, as far as the table can tell, comes first.
        effects.sort_by_key(|&(cost, next), _| (next != state, cost));
        let effects = effects.into_iter().map(effect).collect();
        Ok(Channel {
            enterable,
            terms: terms
                .into_iter()
                .map(|(probes, sources)| ChannelTerm { sources, probes })
                .collect(),
            effects,
        })
    }
}
