//! Makes the labels ready for a search.

use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Memory, Width};
use crate::engine::lowered::lower::{
    self, BoardChange, COUNTS, LABELS, Labels, Lowered, LoweredPlan,
};
use crate::lang::model::alphabet::{Kind, OUTSIDE};
use crate::semantics::moves::Moves;

/// Clearing one label costs about as much as clearing this many bytes in a row.
const BYTES_PER_LABEL_CLEARED: usize = 128;

/// The width and the number of items that hold this many labels.
pub fn shape(labels: Labels, nodes: usize) -> (Width, usize) {
    match labels {
        Labels::Bits => (Width::I64, nodes.div_ceil(64)),
        Labels::Bytes | Labels::Tallies => (Width::U8, nodes),
        Labels::Costs(width) | Labels::CountedCosts(width) | Labels::Budgets(width) => {
            (width, nodes)
        }
    }
}

pub fn has_counts(labels: Labels) -> bool {
    matches!(labels, Labels::Tallies | Labels::CountedCosts(_))
}

/// Remembers which labels a short search has left, so that the next need not clear them all.
#[derive(Default)]
pub struct Touched {
    nodes: Vec<u64>,
    /// How many more may be noted. At 0 the list is incomplete.
    room: usize,
    /// Whether the search has ended, so that the list holds every node that it labelled.
    is_finished: bool,
    layout: Option<Layout>,
    /// The bytes of the labels' memory that are 0, but for those nodes. It may be more than the labels take.
    clean: usize,
}

/// How the labels of a search lie in their array.
#[derive(Clone, Copy, PartialEq)]
struct Layout {
    labels: Labels,
    label_bits: u32,
    has_walls: bool,
}

impl Touched {
    /// `records` are of `words` words, and each begins with its node.
    #[inline]
    pub fn note(&mut self, records: &[u64], words: usize) {
        if self.room > 0 {
            self.room = self.room.saturating_sub(records.len());
            self.nodes.extend(records.iter().step_by(words));
        }
    }

    pub fn give_up(&mut self) {
        self.room = 0;
    }

    pub fn finish(&mut self) {
        self.is_finished = self.room > 0;
    }

    /// Says whether it could.
    fn clear_by_list(&mut self, memory: &mut Memory, moves: &Moves) -> bool {
        let Some(layout) = self
            .layout
            .filter(|_| std::mem::take(&mut self.is_finished))
        else {
            return false;
        };
        if !moves.shortcuts().take(Shortcuts::CLEARED_BY_LIST) {
            return false;
        }
        let indices = || {
            self.nodes
                .iter()
                .map(|&node| (node & ((1 << layout.label_bits) - 1)) as usize)
        };
        let shift = if layout.labels == Labels::Bits { 6 } else { 0 };
        (memory.table_mut(LABELS)).zero_at(indices().map(|index| index >> shift));
        if has_counts(layout.labels) {
            memory.table_mut(COUNTS).zero_at(indices());
        }
        true
    }

    /// `change` is how the board differs from that of these kernels' last search, if that was the last of all.
    pub fn clear(
        &mut self,
        lowered: &Lowered,
        nodes: usize,
        change: &BoardChange,
        memory: &mut Memory,
        moves: &Moves,
    ) {
        let layout = Layout {
            labels: lowered.plan.labels,
            label_bits: lowered.packing.label_bits,
            has_walls: lowered.plan.takes(Shortcuts::MARKED_WALLS),
        };
        let (width, length) = shape(layout.labels, nodes);
        let is_cleared = self.clear_by_list(memory, moves);
        let earlier = self.layout.take().filter(|_| is_cleared);
        let counts = memory.table_mut(COUNTS);
        let clean_counts = earlier.map_or(0, |_| counts.bytes());
        counts.zeros_past(
            clean_counts,
            Width::I64,
            if has_counts(layout.labels) { nodes } else { 0 },
        );
        let table = memory.table_mut(LABELS);
        if !layout.has_walls {
            self.clean = earlier.map_or(0, |_| self.clean);
            table.zeros_past(self.clean, width, length);
            self.clean = self.clean.max(table.bytes());
        } else if let (true, BoardChange::Cells(cells)) = (earlier == Some(layout), change) {
            for &cell in cells {
                let tile = moves.machine().alphabet().tile(moves.board().kind(cell));
                let is_wall = LoweredPlan::is_wall(moves.model(), tile);
                table.set(
                    lowered.geometry.index(cell),
                    if is_wall { wall_mark(width) } else { 0 },
                );
            }
        } else {
            self.clean = 0;
            lower::paint(
                table,
                width,
                wall_mark(width),
                &walls(moves),
                &lowered.geometry,
                moves.machine(),
            );
        }
        self.nodes.clear();
        self.room = length * width.bytes() / BYTES_PER_LABEL_CLEARED + 1;
        // With keys, the array grows as it is used.
        self.layout = (lowered.packing.key_words == 0).then_some(layout);
    }
}

/// A label that no offer can better.
fn wall_mark(width: Width) -> i64 {
    if width == Width::U8 {
        LoweredPlan::START_TAG.into()
    } else {
        width.greatest()
    }
}

fn walls(moves: &Moves) -> Vec<Kind> {
    let (model, alphabet) = (moves.model(), moves.machine().alphabet());
    let mut kinds = alphabet.kinds_of(&model.solid, true);
    kinds.insert(OUTSIDE);
    kinds
        .iter()
        .filter(|&kind| LoweredPlan::is_wall(model, alphabet.tile(kind)))
        .collect()
}
