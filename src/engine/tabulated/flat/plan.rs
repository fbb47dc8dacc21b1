//! A move table as a byte for each kind of cell, and a list of offsets.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::base::cell::Offset;
use crate::engine::tabulated::table::row::Effect;
use crate::engine::tabulated::table::{CompleteTable, Padding};
use crate::lang::model::alphabet::{Kinds, OUTSIDE};
use crate::semantics::board::simd::Codes;

/// The bits of a cell that hold the cost of entering it.
pub const COST: u8 = 0x0f;
/// Each bit above those says whether it is in one class of kinds that probes ask for.
pub const FIRST_CLASS: u8 = 0x80;
pub const MOST_CLASSES: usize = 4;

pub struct FlatPlan {
    pub codes: Codes,
    /// Whether every cell costs 1.
    pub is_unit: bool,
    pub leaps: Vec<FlatLeap>,
    pub padding: Padding,
}

pub struct FlatLeap {
    pub offset: Offset,
    pub probes: Vec<FlatProbe>,
}

/// A cell that must be in a class.
pub struct FlatProbe {
    pub offset: Offset,
    /// The class's bit.
    pub class: u8,
}

impl FlatPlan {
    /// `None` unless there is one state, and a move's cost is small and depends only on the cell entered.
    pub fn new(table: &CompleteTable) -> Option<Self> {
        let row = table
            .rows
            .values()
            .next()
            .filter(|_| table.rows.len() == 1)?;
        // With one state, staying put gains nothing.
        let leaps: Vec<_> = row
            .iter()
            .filter(|leap| leap.offset != Offset::STAY)
            .collect();
        let effects = &leaps.first()?.effects;
        if !leaps.iter().all(|leap| Arc::ptr_eq(&leap.effects, effects)) {
            return None;
        }
        let mut codes = [0; 256];
        for (code, effect) in codes.iter_mut().zip(effects.iter()) {
            match *effect {
                Effect::Blocked => {}
                Effect::Go { cost, next: _ } if (1..=COST.into()).contains(&cost) => {
                    *code = cost as u8
                }
                Effect::Go { .. } | Effect::Unknown => return None,
            }
        }
        let probes = leaps.iter().flat_map(|leap| &leap.probes);
        let classes: IndexSet<Kinds> = probes.map(|probe| probe.kinds).collect();
        if classes.len() > MOST_CLASSES || codes[usize::from(OUTSIDE)] != 0 {
            return None;
        }
        for (index, kinds) in classes.iter().enumerate() {
            for kind in kinds.iter() {
                codes[usize::from(kind)] |= FIRST_CLASS >> index;
            }
        }
        let mut plan = Self {
            codes: Codes::new(codes),
            is_unit: table.greatest_cost == 1,
            leaps: Vec::new(),
            padding: table.padding,
        };
        for leap in leaps {
            let mut probes = Vec::new();
            for probe in &leap.probes {
                let class = FIRST_CLASS >> classes.get_index_of(&probe.kinds)?;
                probes.push(FlatProbe {
                    offset: probe.offset,
                    class,
                });
            }
            plan.leaps.push(FlatLeap {
                offset: leap.offset,
                probes,
            });
        }
        Some(plan)
    }
}
