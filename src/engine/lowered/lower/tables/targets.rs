//! The cells on which a `to any` may land, in groups that agree in one side of an `==` or `!=`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::super::{FRESH, Geometry};
use super::Unbound;
use crate::engine::lowered::kernel::{Kernel, Memory};
use crate::lang::model::Tiles;
use crate::semantics::eval::Machine;
use crate::semantics::moves::VariantId;

/// Links index the groups directly if that leaves at most this many groups for each target.
const MOST_GROUPS_PER_TARGET: usize = 4;
/// About what a target takes, with its record and its group.
const BYTES_PER_TARGET: usize = 48;

pub struct TargetIndex {
    /// The variant, and which of its branches.
    pub branch: (VariantId, usize),
    tiles: Tiles,
    /// Takes a cell. If that passes the guards that the board decides, it lists the cell and its link.
    pub kernel: Kernel,
    /// Their indices, group after group.
    pub cells: Vec<u32>,
    /// Where each group begins in `cells`, and where the last one ends.
    starts: Vec<u32>,
    groups: Groups,
}

/// How a link gives its group.
enum Groups {
    /// It is the link, less this.
    From(i64),
    Hashed(FxHashMap<i64, u32>),
    /// The kernel met a fault, which no real move need meet. So all the cells of the tiles are one group.
    Unknown,
}

impl TargetIndex {
    pub fn new(branch: (VariantId, usize), tiles: Tiles, kernel: Kernel) -> Self {
        Self {
            branch,
            tiles,
            kernel,
            cells: Vec::new(),
            starts: Vec::new(),
            groups: Groups::Unknown,
        }
    }

    pub fn has_links(&self) -> bool {
        !matches!(self.groups, Groups::Unknown)
    }

    pub fn group_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    #[inline]
    pub fn group_of(&self, link: i64) -> Option<usize> {
        match &self.groups {
            Groups::From(least) => {
                Some(link.wrapping_sub(*least) as usize).filter(|&group| group < self.group_count())
            }
            Groups::Hashed(groups) => groups.get(&link).map(|&group| group as usize),
            Groups::Unknown => None,
        }
    }

    /// Where a group lies in `cells`.
    #[inline]
    pub fn places(&self, group: usize) -> Range<usize> {
        self.starts[group] as usize..self.starts[group + 1] as usize
    }

    pub fn bytes(&self) -> usize {
        self.cells.len() * BYTES_PER_TARGET
    }

    pub(super) fn fill(
        &mut self,
        geometry: &Geometry,
        machine: &mut Machine,
        memory: &mut Memory,
    ) -> Result<(), Unbound> {
        memory.clear(FRESH);
        let board = std::sync::Arc::clone(machine.board());
        let mut batch = Vec::new();
        let mut listed = Ok(());
        let mut list = |batch: &mut Vec<u64>, machine: &mut Machine| {
            self.kernel.run(batch, memory, machine.meter())?;
            let work = batch
                .len()
                .saturating_mul(self.kernel.program().work as usize);
            batch.clear();
            machine.meter_mut().tick(work)?;
            machine
                .meter()
                .afford(memory.list(FRESH).len() / 2 * BYTES_PER_TARGET)?;
            Ok::<_, Unbound>(self.kernel.batch_size())
        };
        let mut batch_size = 1;
        board.find(&self.tiles, machine.alphabet(), |cell| {
            batch.push(geometry.index(cell) as u64);
            if batch.len() >= batch_size {
                listed = list(&mut batch, machine).map(|size| batch_size = size);
            }
            listed.is_ok()
        });
        match listed.and_then(|()| list(&mut batch, machine)) {
            Ok(_) => self.sort(memory.list(FRESH).as_chunks().0),
            Err(Unbound::Unfit) => {
                machine
                    .meter()
                    .afford(board.size.cells() * size_of::<u32>())?;
                self.groups = Groups::Unknown;
                self.cells.clear();
                board.find(&self.tiles, machine.alphabet(), |cell| {
                    self.cells.push(geometry.index(cell) as u32);
                    true
                });
            }
            Err(other) => return Err(other),
        }
        memory.clear(FRESH);
        Ok(())
    }

    /// A counting sort of pairs of a cell and its link.
    fn sort(&mut self, targets: &[[u64; 2]]) {
        let links = || targets.iter().map(|target| target[1] as i64);
        let least = links().min().unwrap_or(0);
        let spread = links().max().unwrap_or(0).abs_diff(least);
        let count = if spread < (MOST_GROUPS_PER_TARGET * targets.len()) as u64 {
            self.groups = Groups::From(least);
            spread as usize + 1
        } else {
            let mut groups = FxHashMap::default();
            for link in links() {
                let next = groups.len() as u32;
                groups.entry(link).or_insert(next);
            }
            let count = groups.len();
            self.groups = Groups::Hashed(groups);
            count
        };
        self.starts = vec![0; count + 1];
        let groups: Vec<usize> = links().filter_map(|link| self.group_of(link)).collect();
        for &group in &groups {
            self.starts[group] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.cells = vec![0; targets.len()];
        for (target, &group) in targets.iter().zip(&groups).rev() {
            self.starts[group] -= 1;
            self.cells[self.starts[group] as usize] = target[0] as u32;
        }
    }
}
