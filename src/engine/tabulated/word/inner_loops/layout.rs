//! Lays a plan's channels out for the planes of one board, so that the loops need only add offsets.

use super::super::plan::{Channel, Wave};
use super::super::planes::{Bits, PlaneLayout, SIDE};
use crate::base::cell::Offset;

/// Reads a plane as seen from some offset away: two neighbouring strips, shifted together.
#[derive(Clone, Copy)]
pub(super) struct Tap {
    pub(super) left_strip: isize,
    pub(super) right_shift: u32,
    /// Shifts the right strip left, as a factor, which can also clear it.
    pub(super) factor: Bits,
}

impl Tap {
    fn new(plane: usize, offset: Offset, geometry: &PlaneLayout) -> Self {
        assert!(offset.reach() < SIDE as u64);
        let (strip, shift) = (
            offset.col.div_euclid(SIDE as i64),
            offset.col.rem_euclid(SIDE as i64) as u32,
        );
        let left_strip = (plane * geometry.plane_len()) as isize
            + strip as isize * (geometry.across() * SIDE) as isize
            + offset.row as isize;
        Self {
            left_strip,
            right_shift: shift,
            factor: [(1_u32 << (16 - shift)) as u16; SIDE],
        }
    }
}

#[derive(Default)]
pub(super) struct Taps {
    /// Offsets within a column need no shift, only the distance to their rows.
    pub(super) upright: Vec<isize>,
    pub(super) shifted: Vec<Tap>,
}

impl Taps {
    fn add(&mut self, plane: usize, offset: Offset, geometry: &PlaneLayout) {
        let tap = Tap::new(plane, offset, geometry);
        if offset.col == 0 {
            self.upright.push(tap.left_strip);
        } else {
            self.shifted.push(tap);
        }
    }
}

/// A term of a channel, laid out for one geometry.
#[derive(Default)]
pub(super) struct LaidOutTerm {
    pub(super) sources: Taps,
    pub(super) probes: Taps,
}

/// A channel, laid out for one geometry.
pub struct Pull {
    pub(super) terms: Vec<LaidOutTerm>,
    pub(super) fresh: usize,
    pub(super) last_plane: usize,
    pub(super) geometry: PlaneLayout,
}

impl Pull {
    pub fn new(channel: &Channel, reached: usize, fresh: usize, geometry: PlaneLayout) -> Self {
        let mut terms = Vec::new();
        let mut last_plane = reached.max(fresh);
        for planned in &channel.terms {
            let mut term = LaidOutTerm::default();
            for &source in &planned.sources {
                term.sources.add(reached, source, &geometry);
            }
            for &(offset, plane) in &planned.probes {
                last_plane = last_plane.max(plane);
                term.probes.add(plane, offset, &geometry);
            }
            terms.push(term);
        }
        Self {
            terms,
            fresh,
            last_plane,
            geometry,
        }
    }
}

pub struct Delay {
    /// For each cost from 2 up, its plane of the line, and the plane of its cells if it has any.
    pub(super) stages: Vec<(usize, Option<usize>)>,
    /// The plane of the cells that cost 1.
    pub(super) cheapest: Option<usize>,
    pub(super) last_plane: usize,
}

impl Delay {
    /// `masks` has the plane of the cells of each cost, from 1 up. The line is one plane shorter, and begins at `line`.
    pub fn new(masks: &[Option<usize>], line: usize) -> Self {
        let last_mask = masks.iter().flatten().copied().max().unwrap_or(0);
        Self {
            stages: (line..).zip(masks[1..].iter().copied()).collect(),
            cheapest: masks[0],
            last_plane: last_mask.max((line + masks.len()).saturating_sub(2)),
        }
    }

    /// The planes of the line, from the one whose cells are due soonest.
    pub fn planes(&self) -> impl Iterator<Item = usize> {
        self.stages.iter().map(|&(plane, _)| plane)
    }
}

/// Which bits of a block lie within a move of each neighbour.
#[derive(Clone, Copy)]
pub struct Rim {
    /// The columns near the left side, in the low byte, and near the right.
    pub(super) sides: u16,
    /// As `occupied_bytes` numbers the rows.
    pub(super) top: u32,
    pub(super) bottom: u32,
    pub(super) has_diagonals: bool,
}

impl Rim {
    pub fn new(wave: &Wave) -> Self {
        let most = |part: fn(&Offset) -> i64| {
            wave.offsets.iter().map(part).max().unwrap_or(0).clamp(0, 8) as u32
        };
        Self {
            sides: !(u16::MAX << most(|offset| -offset.col))
                | !(u16::MAX >> most(|offset| offset.col)),
            top: !(u32::MAX << (2 * most(|offset| -offset.row))),
            bottom: !(u32::MAX >> (2 * most(|offset| offset.row))),
            has_diagonals: wave
                .offsets
                .iter()
                .any(|offset| offset.row != 0 && offset.col != 0),
        }
    }
}
