//! Follows the parents back from a node, and has `Moves` name the move between each two.

use super::run::{LoweredSearch, NO_PARENT};
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::lower::{KEYS, LABELS, Lowered, LoweredPlan, Parents};
use crate::lang::analysis;
use crate::semantics::moves::{Exhaustive, Hop, Landing, Moves, Position, Trail, lost};

/// A route of up to this many nodes is listed without growing the list.
const SHORT_ROUTE: usize = 32;

impl LoweredSearch<'_> {
    /// The nodes of the route to `end`, last first.
    fn ancestors(&mut self, end: u64, moves: &mut Moves) -> Result<Vec<u64>, Fault> {
        let mut nodes = Vec::with_capacity(SHORT_ROUTE);
        nodes.push(end);
        let mut node = end;
        if self.plan().parents == Parents::Tags {
            let tags = self.memory.table(LABELS).items::<u8>();
            while let Some(step) = tags[node as usize].checked_sub(LoweredPlan::FIRST_TAG) {
                node = node.wrapping_add_signed(-self.lowered.tagged_steps[usize::from(step)]);
                nodes.push(node);
            }
            return Ok(nodes);
        }
        let scratch = &mut *self.scratch;
        self.routes_traced += 1;
        if self.routes_traced == 2 {
            moves
                .meter_mut()
                .charge_more(Account::Search, 2 * size_of_val(&scratch.log[..]))?;
            scratch.log_index.extend(
                scratch
                    .log
                    .iter()
                    .enumerate()
                    .map(|(place, entry)| (entry[0], place)),
            );
        }
        // A node's last entry is its cheapest, and comes after that of its parent.
        let mut earlier = &scratch.log[..];
        loop {
            let place = match scratch.log_index.get(&node) {
                Some(&place) => place,
                None => earlier
                    .iter()
                    .rposition(|entry| entry[0] == node)
                    .ok_or_else(lost)?,
            };
            earlier = &scratch.log[..place];
            node = scratch.log[place][1];
            if node == NO_PARENT {
                return Ok(nodes);
            }
            nodes.push(node);
        }
    }

    fn is_node_of(&self, node: u64, at: Position, moves: &Moves) -> bool {
        let Lowered {
            geometry, packing, ..
        } = &*self.lowered;
        let keys = self.memory.table(KEYS).items();
        let encoded = packing.encode(at, geometry, self.universes, moves);
        encoded.is_some_and(|(unnumbered, key)| {
            unnumbered == packing.without_number(node) && key[..] == *packing.key(node, keys)
        })
    }

    /// A cheapest route to a node. Between two nodes it takes the first of the cheapest moves.
    pub fn trail_to(&mut self, end: u64, moves: &mut Moves) -> Result<Trail, Fault> {
        let mut nodes = self.ancestors(end, moves)?.into_iter().rev();
        let first = nodes.next().ok_or_else(lost)?;
        let cell = self.cell_of(first);
        // With several pieces, a start's cell may be another piece's than the node's.
        let is_on_cell = |start: &&Position| start.cell == cell || moves.has_pieces();
        let before = |start: &Position| start.cell < cell && !moves.has_pieces();
        let later = &self.starts[self.starts.partition_point(before)..];
        let on_cell = later.iter().take_while(is_on_cell);
        let start = *on_cell
            .filter(|&&start| self.is_node_of(first, start, moves))
            .min_by_key(|start| start.cost)
            .ok_or_else(lost)?;
        let mut trail = Trail {
            start,
            hops: Vec::with_capacity(nodes.len()),
        };
        let mut at = start;
        let only_leaps = analysis::moves_only_by_offsets(moves.model())
            && moves.shortcuts().take(Shortcuts::RETRACED_BY_OFFSET);
        let is_uniform = only_leaps && analysis::has_unit_costs_and_no_state(moves.model());
        let mut landings = Vec::new();
        for node in nodes {
            let hop = if is_uniform && let Some(hop) = self.only_leap_to(node, at, moves) {
                Some(hop)
            } else if only_leaps {
                self.leap_to(node, at, moves, &mut landings)?
            } else {
                self.hop_to(node, at, moves)?
            };
            let hop = hop.ok_or_else(lost)?;
            at = moves.after(at, &hop.landing);
            moves.add_hop(&mut trail, hop)?;
        }
        Ok(trail)
    }

    fn hop_to(&self, node: u64, at: Position, moves: &mut Moves) -> Result<Option<Hop>, Fault> {
        let cell = self.cell_of(node);
        let hops = moves.legal_toward(at, cell)?.into_iter();
        let fitting =
            hops.filter(|hop| self.is_node_of(node, moves.after(at, &hop.landing), moves));
        Ok(fitting.min_by_key(|hop| hop.landing.cost))
    }

    /// The same where moves go only by their offsets, so that only the variants with one offset need be tried.
    fn leap_to(
        &self,
        node: u64,
        at: Position,
        moves: &mut Moves,
        landings: &mut Vec<Landing>,
    ) -> Result<Option<Hop>, Fault> {
        let cell = self.cell_of(node);
        let offset = cell.zip(at.cell, i64::checked_sub);
        let mut best: Option<Landing> = None;
        for variant in moves.variant_ids() {
            if Some(moves.variant(variant).offset) != offset {
                continue;
            }
            moves.make(variant, at, &Exhaustive, landings)?;
            for landing in landings.iter() {
                let is_cheaper = best.is_none_or(|best| landing.cost < best.cost);
                if is_cheaper && self.is_node_of(node, moves.after(at, landing), moves) {
                    best = Some(*landing);
                }
            }
        }
        Ok(best.map(Hop::plain))
    }

    /// Where there is no state and all moves cost 1, a variant that alone has the offset is the one that the search made.
    fn only_leap_to(&self, node: u64, at: Position, moves: &Moves) -> Option<Hop> {
        let there = self.cell_of(node);
        let offset = there.zip(at.cell, i64::checked_sub)?;
        let mut fitting = moves
            .variant_ids()
            .filter(|&variant| moves.variant(variant).offset == offset);
        let landing = Landing {
            variant: fitting.next()?,
            there,
            state: at.state,
            cost: 1,
            steps: 1,
        };
        fitting.next().is_none().then_some(Hop::plain(landing))
    }
}
