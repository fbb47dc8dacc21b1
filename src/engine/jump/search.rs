//! Jump point search, after Harabor and Grastien.
//!
//! Of all the cheapest routes it follows only those that take their diagonal steps first. Such a route turns only
//! where a wall ends, so A* need queue no other cell. With four steps, the vertical ones take the diagonals' part.

use super::grid::{Grid, WAYS};
use super::map::{Map, RIM};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Meter;
use crate::base::pages::Pages;
use crate::base::queue::Queue;

/// The way of the start, which goes on in every way.
const ANY_WAY: u32 = 8;
/// After so many steps, a diagonal that leads away from the goal is queued, since it may never be needed.
const STEPS_BETWEEN_LOOKS: u64 = if cfg!(test) { 2 } else { 16 };
/// Where both kinds of step cost the same, a diagonal is made dearer by one part in this many, which is more than a
/// route has steps. The pruning then has no ties to break.
const TIE_SCALE: u64 = 1 << 29;

#[derive(Clone, Copy)]
struct Node {
    cost: u64,
    row: u32,
    col: u32,
    /// The way by which it was entered.
    way: u32,
}

/// What is kept from search to search.
#[derive(Default)]
pub struct Buffers {
    /// By index, the complement of the least cost, and so 0 where there is none.
    labels: Pages<u64>,
    parents: Pages<u32>,
    labelled: Vec<u32>,
    queue: Queue<Node>,
    bucket: Vec<Node>,
}

pub struct Search<'s> {
    map: &'s Map,
    buffers: &'s mut Buffers,
    /// The costs of a straight step and of a diagonal, as the search counts them.
    straight: u64,
    diagonal: u64,
    open_corners: Option<u8>,
    /// A bucket of the queue is two to this power wide.
    shift: u32,
    goal: (usize, usize),
    /// The goal's line and place, by straight way.
    goal_places: [(usize, usize); 4],
    /// The index of the node that is being expanded, and the estimate of a route through it.
    parent: u32,
    estimate: u64,
    pub expanded: u64,
}

impl Buffers {
    pub const BYTES_PER_CELL: usize = size_of::<u64>() + 2 * size_of::<u32>();
}

impl<'s> Search<'s> {
    pub fn new(
        map: &'s Map,
        grid: &Grid,
        goal: Cell,
        wants_route: bool,
        buffers: &'s mut Buffers,
    ) -> Result<Self, Fault> {
        for index in buffers.labelled.drain(..) {
            buffers.labels[index as usize] = 0;
        }
        buffers.labels.reuse(map.height * map.width)?;
        if wants_route {
            buffers.parents.reuse(map.height * map.width)?;
        }
        buffers.queue.clear();
        buffers.bucket.clear();
        let (straight, diagonal) = match (grid.straight_cost as u64, grid.diagonal) {
            (straight, None) => (straight, 2 * straight),
            (straight, Some(diagonal)) if diagonal.cost as u64 == straight => {
                (TIE_SCALE, TIE_SCALE + 1)
            }
            (straight, Some(diagonal)) => (straight, diagonal.cost as u64),
        };
        let goal = (goal.row as usize + RIM, goal.col as usize + RIM);
        Ok(Self {
            map,
            buffers,
            straight,
            diagonal,
            open_corners: grid.diagonal.map(|diagonal| diagonal.open_corners),
            shift: straight.ilog2().saturating_sub(1),
            goal,
            goal_places: [0, 2, 4, 6].map(|way| map.place(way, goal.0, goal.1)),
            parent: u32::MAX,
            estimate: 0,
            expanded: 0,
        })
    }

    /// The least cost of the goal, if it is at most `limit`. Both ends must be open.
    pub fn run(
        &mut self,
        start: Cell,
        grid: &Grid,
        limit: u64,
        meter: &mut Meter,
    ) -> Result<Option<i64>, Fault> {
        let unit = self.straight;
        let real = |cost: u64| match grid.diagonal {
            Some(diagonal) if diagonal.cost == grid.straight_cost => {
                cost / unit * diagonal.cost as u64
            }
            _ => cost,
        };
        self.offer(
            start.row as usize + RIM,
            start.col as usize + RIM,
            0,
            ANY_WAY as usize,
        );
        let goal = self.goal.0 * self.map.width + self.goal.1;
        let mut bucket = std::mem::take(&mut self.buffers.bucket);
        // A bucket is not sorted, so a node may be reached more cheaply after it has been expanded.
        while let Some(key) = self.buffers.queue.take(&mut bucket) {
            self.estimate = key << self.shift;
            if real(self.estimate) > limit {
                break;
            }
            while let Some(node) = bucket.pop() {
                if self.estimate >= !self.buffers.labels[goal] {
                    break;
                }
                self.expand(node);
                self.buffers.queue.take_more(&mut bucket);
                meter.tick(self.map.height.min(self.map.width))?;
            }
            if self.estimate >= !self.buffers.labels[goal] {
                break;
            }
        }
        self.buffers.bucket = bucket;
        let cost = Some(self.buffers.labels[goal]).filter(|&label| label != 0);
        Ok(cost
            .map(|label| real(!label))
            .filter(|&cost| cost <= limit)
            .map(|cost| cost as i64))
    }

    #[inline(always)]
    fn estimate(&self, row: usize, col: usize, cost: u64) -> u64 {
        let (rows, cols) = (
            row.abs_diff(self.goal.0) as u64,
            col.abs_diff(self.goal.1) as u64,
        );
        cost + rows.min(cols) * self.diagonal + rows.abs_diff(cols) * self.straight
    }

    #[inline(always)]
    fn offer(&mut self, row: usize, col: usize, cost: u64, way: usize) {
        let index = row * self.map.width + col;
        let key = self.estimate(row, col, cost) >> self.shift;
        let buffers = &mut *self.buffers;
        let label = &mut buffers.labels[index];
        if *label >= !cost {
            return;
        } else if std::mem::replace(label, !cost) == 0 {
            buffers.labelled.push(index as u32);
        }
        if let Some(parent) = buffers.parents.get_mut(index) {
            *parent = self.parent;
        }
        let (row, col, way) = (row as u32, col as u32, way as u32);
        buffers.queue.push(
            key,
            Node {
                cost,
                row,
                col,
                way,
            },
        );
    }

    #[inline(always)]
    fn expand(&mut self, node: Node) {
        let (map, cost) = (self.map, node.cost);
        let (row, col, way) = (node.row as usize, node.col as usize, node.way as usize);
        let index = row * map.width + col;
        if self.buffers.labels[index] != !cost {
            return;
        }
        self.expanded += 1;
        self.parent = index as u32;
        let turned = |eighths: usize| (way + eighths) % 8;
        let is_open = |eighths: usize| map.is_open(index, map.steps[turned(eighths)]);
        // The ways in which to go on, as bits.
        let mut ways: u32 = 1 << way;
        match self.open_corners {
            None if node.way == ANY_WAY => ways = 0b0101_0101,
            _ if node.way == ANY_WAY => ways = 0b1111_1111,
            None if way % 4 == 0 => ways |= 1 << 2 | 1 << 6,
            Some(open_corners) if way % 2 == 1 => {
                ways |= 1 << turned(1) | 1 << turned(7);
                for [side, behind] in [[2, 3], [6, 5]] {
                    ways |= u32::from(open_corners < 2 && is_open(side) && !is_open(behind))
                        << turned(side);
                }
            }
            Some(0 | 1) => {
                for [slant, side] in [[1, 2], [7, 6]] {
                    ways |= u32::from(is_open(slant) & !is_open(side)) << turned(slant);
                }
            }
            has_diagonals => {
                for [slant, side, behind] in [[1, 2, 3], [7, 6, 5]] {
                    let turns =
                        1 << turned(side) | u32::from(has_diagonals.is_some()) << turned(slant);
                    ways |= if is_open(side) & !is_open(behind) {
                        turns
                    } else {
                        0
                    };
                }
            }
        }
        while ways != 0 {
            match (ways.trailing_zeros(), self.open_corners) {
                (0, None) => self.sweep::<0, 2, 6>(row, col, cost),
                (4, None) => self.sweep::<4, 2, 6>(row, col, cost),
                (0, _) => self.jump::<0>(row, col, cost),
                (1, _) => self.sweep::<1, 0, 2>(row, col, cost),
                (2, _) => self.jump::<2>(row, col, cost),
                (3, _) => self.sweep::<3, 2, 4>(row, col, cost),
                (4, _) => self.jump::<4>(row, col, cost),
                (5, _) => self.sweep::<5, 4, 6>(row, col, cost),
                (6, _) => self.jump::<6>(row, col, cost),
                _ => self.sweep::<7, 6, 0>(row, col, cost),
            }
            ways &= ways - 1;
        }
    }

    /// Offers the next cell of a straight line that is the goal, or beside which a wall ends.
    #[inline(always)]
    fn jump<const WAY: usize>(&mut self, row: usize, col: usize, cost: u64) {
        let (line, place) = self.map.place(WAY, row, col);
        let mut steps = self.map.steps_to_stop(WAY, (line, place));
        let (goal_line, goal_place) = self.goal_places[WAY / 2];
        if line == goal_line && goal_place > place {
            steps = steps.min(goal_place - place);
        }
        let (row, col) = moved(row, col, WAY, steps);
        if self.map.is_open(row * self.map.width + col, 0) {
            self.offer(row, col, cost + steps as u64 * self.straight, WAY);
        }
    }

    /// Goes along a diagonal, or a column if there are none, and jumps in two ways from each cell.
    fn sweep<const WAY: usize, const ONE: usize, const OTHER: usize>(
        &mut self,
        mut row: usize,
        mut col: usize,
        mut cost: u64,
    ) {
        let map = self.map;
        let [ahead, one, other] = [WAY, ONE, OTHER].map(|way| map.steps[way]);
        let open_corners = self.open_corners.unwrap_or(0);
        let cuts_corners = WAY % 2 == 1 && open_corners < 2;
        let mut index = row * map.width + col;
        for steps in 1_u64.. {
            let corners = u8::from(map.is_open(index, one)) + u8::from(map.is_open(index, other));
            if !(map.is_open(index, ahead) & (corners >= open_corners)) {
                return;
            }
            index = index.wrapping_add_signed(ahead);
            (row, col) = moved(row, col, WAY, 1);
            cost += if WAY % 2 == 1 {
                self.diagonal
            } else {
                self.straight
            };
            let rounds_wall = |past: isize, by: isize| {
                !map.is_open(index, -past) && map.is_open(index, by - past)
            };
            let leads_away = || {
                self.estimate(row, col, cost) > self.estimate + STEPS_BETWEEN_LOOKS * self.straight
            };
            if (row, col) == self.goal
                || cuts_corners && (rounds_wall(one, other) || rounds_wall(other, one))
                || steps % STEPS_BETWEEN_LOOKS == 0 && leads_away()
            {
                return self.offer(row, col, cost, WAY);
            }
            self.jump::<ONE>(row, col, cost);
            self.jump::<OTHER>(row, col, cost);
        }
    }

    /// The way of each step from the start to the goal, which must have been reached.
    pub fn ways(&self) -> Vec<usize> {
        let width = self.map.width;
        let mut ways = Vec::new();
        let mut index = self.goal.0 * width + self.goal.1;
        while self.buffers.parents[index] != u32::MAX {
            let parent = self.buffers.parents[index] as usize;
            let [rows, cols] = [
                (index / width, parent / width),
                (index % width, parent % width),
            ]
            .map(|(to, from)| to as i64 - from as i64);
            // Between two nodes a route sweeps, and then jumps.
            let (swept, sweep) = match self.open_corners {
                Some(_) => (
                    rows.abs().min(cols.abs()),
                    Cell::flat(rows.signum(), cols.signum()),
                ),
                None => (rows.abs(), Cell::flat(rows.signum(), 0)),
            };
            let rest = Cell::flat(rows - swept * sweep.row, cols - swept * sweep.col);
            for (step, count) in [
                (
                    Cell::flat(rest.row.signum(), rest.col.signum()),
                    rest.reach(),
                ),
                (sweep, swept as u64),
            ] {
                let way = WAYS.iter().position(|&way| way == step);
                ways.extend(way.into_iter().cycle().take(count as usize));
            }
            index = parent;
        }
        ways.reverse();
        ways
    }
}

#[inline(always)]
fn moved(row: usize, col: usize, way: usize, steps: usize) -> (usize, usize) {
    let by = |along: i64| along as isize * steps as isize;
    (
        row.wrapping_add_signed(by(WAYS[way].row)),
        col.wrapping_add_signed(by(WAYS[way].col)),
    )
}
