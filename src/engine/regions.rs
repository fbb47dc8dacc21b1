//! Divides the board into regions: what each start reaches that no earlier one did.
//!
//! All the searches share their labels. Arriving sooner never hurts, so whatever lies beyond a
//! position that an earlier search reached as cheaply is already in a region.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::base::queue::Queue;
use crate::lang::analysis;
use crate::semantics::eval::Regions;
use crate::semantics::moves::{Exhaustive, Landing, Moves, Position, StateId};

/// About what a label takes in a hash table that is being doubled.
const HASHED_LABEL_BYTES: usize = 64;
const UNREACHED: i64 = -1;

struct Flood {
    regions: Regions,
    /// Whether the newest region has a cell.
    has_claimed: bool,
    /// Without a limit or a clause that looks at the time, every cost may as well be 0.
    costs_matter: bool,
    /// The least cost of each cell of the frame in the first state, which is often the only one.
    first_labels: Vec<i64>,
    other_labels: FxHashMap<(u32, StateId), i64>,
    queue: Queue<(u32, StateId)>,
    bucket: Vec<(u32, StateId)>,
    landings: Vec<Landing>,
}

pub fn regions(moves: &mut Moves) -> Result<Regions, Fault> {
    let model = moves.model();
    let size = moves.board().size;
    let frame_cells = moves.frame().size.cells();
    let regions = Regions::none(size, moves.meter_mut())?;
    moves
        .meter_mut()
        .charge(Account::Search, frame_cells * size_of::<i64>())?;
    let has_limit = moves.cost_limit() < i64::MAX;
    let costs_matter = has_limit || analysis::time_matters(model);
    let mut flood = Flood {
        regions,
        costs_matter,
        has_claimed: false,
        first_labels: vec![UNREACHED; frame_cells],
        other_labels: FxHashMap::default(),
        queue: Queue::default(),
        bucket: Vec::new(),
        landings: Vec::new(),
    };
    let starts = *moves.start_place();
    starts.try_for_each(&Arc::clone(moves.board()), |cell| {
        flood.spread_from(cell, moves)
    })?;
    moves.meter_mut().release(Account::Search);
    Ok(flood.regions)
}

impl Flood {
    fn spread_from(&mut self, cell: Cell, moves: &mut Moves) -> Result<(), Fault> {
        if self.regions.index(cell).is_some() {
            return Ok(());
        }
        self.queue.clear();
        moves.starts_on(cell, &mut 0, &mut |moves, start| {
            self.offer(start, moves);
            Ok(())
        })?;
        let mut bucket = std::mem::take(&mut self.bucket);
        while let Some(cost) = self.queue.take(&mut bucket) {
            for &(rank, state) in &bucket {
                let at = Position {
                    cell: moves.frame().cell(rank as usize),
                    state,
                    cost: cost as i64,
                };
                if *self.label(rank, state) == at.cost {
                    self.expand(at, moves)?;
                }
            }
        }
        self.bucket = bucket;
        self.regions.count += usize::from(std::mem::take(&mut self.has_claimed));
        Ok(())
    }

    fn expand(&mut self, from: Position, moves: &mut Moves) -> Result<(), Fault> {
        let mut landings = std::mem::take(&mut self.landings);
        moves.each(from, &Exhaustive, &mut landings)?;
        moves
            .meter()
            .afford((self.other_labels.len() + landings.len()) * HASHED_LABEL_BYTES)?;
        for landing in &landings {
            self.offer(moves.after(from, landing), moves);
        }
        self.landings = landings;
        Ok(())
    }

    fn offer(&mut self, at: Position, moves: &Moves) {
        if at.cost > moves.cost_limit() || !moves.frame().contains(at.cell) {
            return;
        }
        let cost = if self.costs_matter { at.cost } else { 0 };
        let rank = moves.frame().rank(at.cell) as u32;
        let label = self.label(rank, at.state);
        if *label == UNREACHED || cost < *label {
            *label = cost;
            self.queue.push(cost as u64, (rank, at.state));
            self.has_claimed |= self.regions.claim(at.cell);
        }
    }

    fn label(&mut self, rank: u32, state: StateId) -> &mut i64 {
        if state == StateId::FIRST {
            &mut self.first_labels[rank as usize]
        } else {
            self.other_labels.entry((rank, state)).or_insert(UNREACHED)
        }
    }
}
