//! Turns the starts into offers.

use super::run::{LoweredSearch, NO_PARENT, Offer};
use super::{Interruption, Reached};
use crate::Cell;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::lower::{Content, LABELS, Tracked};
use crate::lang::model::expr::Element;
use crate::semantics::moves::{Moves, Position};

impl LoweredSearch<'_> {
    /// Visits each start that is within the limit.
    pub(super) fn each_start(
        &mut self,
        moves: &mut Moves,
        mut visit: impl FnMut(&mut Self, Offer) -> Result<(), Interruption>,
    ) -> Result<(), Interruption> {
        let are_alike = self
            .starts
            .is_sorted_by(|start, next| start.cost == next.cost);
        for &start in self.starts {
            if start.cost > moves.cost_limit() {
                continue;
            }
            moves.meter_mut().tick(1)?;
            self.note_words(size_of::<Offer>() / size_of::<u64>(), &[], 1, moves)?;
            let is_solid = |moves: &Moves| {
                let machine = moves.machine();
                let tile = machine.alphabet().tile(machine.kind_as_read(start.cell));
                tile.is_some_and(|tile| moves.model().solid.has(tile))
            };
            let node = self.node_of(start, moves)?;
            if self.plan().takes(Shortcuts::DEAD_CELLS) && is_solid(moves) {
                return Err(Interruption::Unfit);
            } else if self.plan().takes(Shortcuts::MARKED_WALLS) && is_solid(moves) {
                // It is opened for the start to claim, which must come before any move can.
                if !are_alike {
                    return Err(Interruption::Unfit);
                }
                self.memory.table_mut(LABELS).set(node as usize, 0);
                self.scratch.labels.give_up();
            }
            let Some(cost) = self
                .with_goal_distances(start, moves)
                .filter(|&cost| cost <= self.limit)
            else {
                continue;
            };
            self.admit_cost(cost)?;
            visit(
                self,
                Offer {
                    at: Reached { cost, node },
                    parent: NO_PARENT,
                },
            )?;
        }
        Ok(())
    }

    /// The cost of a start as A* counts it. `None` if something stands on a dead cell.
    fn with_goal_distances(&self, start: Position, moves: &Moves) -> Option<u64> {
        let mut cost = start.cost as u64;
        for (class, &tracked) in self.plan().measured.iter().enumerate() {
            let Some(table) = self.lowered.resources.loaded(&Content::Distances(tracked)) else {
                continue;
            };
            let cells: Vec<Cell> = match tracked {
                Tracked::Members(state) => {
                    let heap = moves.machine().heap();
                    let members =
                        heap.unsorted(moves.states().values(start.state)[state], Element::Cell);
                    members.iter().map(|&member| heap.cell(member)).collect()
                }
                Tracked::Pieces(_) => {
                    let all: Vec<Cell> = moves.piece_cells(start.state).collect();
                    self.universes.classes[class]
                        .iter()
                        .map(|&piece| all[piece])
                        .collect()
                }
            };
            for cell in cells {
                let raised = self
                    .memory
                    .table(table)
                    .get(self.lowered.geometry.index(cell))
                    .ok()?;
                cost += (raised as u64).checked_sub(1)? * self.plan().cost_of_step as u64;
            }
        }
        Some(cost)
    }
}
