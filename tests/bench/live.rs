//! Routes on a live puzzle, beside the `pathfinding` crate's A*, with one cell changed before each query.
//!
//! `cargo run --release --example live-benchmark` prints a table, and fails if two costs differ.

use std::time::Instant;

use gridrule::{Error, Puzzle, Rules};
use oorandom::Rand32;
use pathfinding::prelude::{astar, bfs_reach};

const SIDE: i64 = 512;
const SHARE_OF_WALLS: f32 = 0.25;
const LARGEST_POCKET: usize = 50;
const REPEATS: usize = 5;

type Point = (i64, i64);

#[derive(Clone)]
struct Maze(Vec<bool>);

struct Query {
    /// The cell that changes first, and whether it becomes a wall.
    edit: (Point, bool),
    from: Point,
    to: Point,
}

impl Maze {
    fn is_open(&self, (row, col): Point) -> bool {
        let is_inside = (0..SIDE).contains(&row) && (0..SIDE).contains(&col);
        is_inside && !self.0[(row * SIDE + col) as usize]
    }

    fn set(&mut self, ((row, col), is_wall): (Point, bool)) {
        self.0[(row * SIDE + col) as usize] = is_wall;
    }

    fn neighbours(&self, (row, col): Point) -> impl Iterator<Item = Point> {
        let near = [
            (row - 1, col),
            (row, col + 1),
            (row + 1, col),
            (row, col - 1),
        ];
        near.into_iter().filter(|&cell| self.is_open(cell))
    }

    fn route(&self, from: Point, to: Point) -> Option<(Vec<Point>, i64)> {
        let steps = |&cell: &Point| self.neighbours(cell).map(|next| (next, 1));
        let bound = |&(row, col): &Point| (row - to.0).abs() + (col - to.1).abs();
        astar(&from, steps, bound, |&cell| cell == to)
    }

    /// Cells in small pockets are ruled out first, since a search toward one floods the maze.
    fn has_route(&self, from: Point, to: Point) -> bool {
        let is_shut_in = |cell| {
            bfs_reach(cell, |&cell| self.neighbours(cell))
                .nth(LARGEST_POCKET)
                .is_none()
        };
        !is_shut_in(from) && !is_shut_in(to) && self.route(from, to).is_some()
    }

    /// Queries that have routes, with goals up to `reach` rows and columns away in all.
    fn queries(&self, count: usize, reach: i64, random: &mut Rand32) -> Vec<Query> {
        let mut maze = self.clone();
        let mut below = |bound: i64| i64::from(random.rand_range(0..bound as u32));
        let mut queries = Vec::new();
        while queries.len() < count {
            let is_wall = below(100) < (SHARE_OF_WALLS * 100.0) as i64;
            let edit = ((below(SIDE), below(SIDE)), is_wall);
            maze.set(edit);
            loop {
                let from = (below(SIDE), below(SIDE));
                let (down, right) = (below(2 * reach + 1) - reach, below(2 * reach + 1) - reach);
                let to = (from.0 + down, from.1 + right);
                let fits =
                    down.abs() + right.abs() <= reach && maze.is_open(from) && maze.is_open(to);
                if fits && maze.has_route(from, to) {
                    queries.push(Query { edit, from, to });
                    break;
                }
            }
        }
        queries
    }
}

fn symbol(is_wall: bool) -> char {
    if is_wall { '#' } else { '.' }
}

/// The microseconds for each query, and the costs.
fn time(
    queries: &[Query],
    ask: impl FnMut(&Query) -> Result<Option<i64>, Error>,
) -> Result<(f64, Vec<Option<i64>>), Error> {
    let began = Instant::now();
    let costs = queries.iter().map(ask).collect::<Result<_, _>>()?;
    Ok((
        began.elapsed().as_secs_f64() * 1e6 / queries.len() as f64,
        costs,
    ))
}

fn main() -> Result<(), Error> {
    let rules = Rules::load("maze")?;
    let mut random = Rand32::new(1);
    let walls = (0..SIDE * SIDE).map(|_| random.rand_float() < SHARE_OF_WALLS);
    let maze = Maze(walls.collect());
    println!("| Goals | Queries | gridrule | `pathfinding` | Ratio |\n|---|---|---|---|---|");
    for (name, count, reach) in [("Within ten cells", 20_000, 10), ("Random", 300, 2 * SIDE)] {
        let queries = maze.queries(count, reach, &mut random);
        let mut best = [f64::INFINITY; 2];
        for _ in 0..REPEATS {
            let size = [SIDE as usize; 2];
            let mut puzzle = Puzzle::new(&rules, &size, |cell| {
                symbol(!maze.is_open((cell.row, cell.col)))
            })?;
            let (ours, our_costs) = time(&queries, |query| {
                puzzle.set(query.edit.0, symbol(query.edit.1))?;
                Ok(puzzle
                    .route(query.from, query.to)?
                    .map(|route| route.cost()))
            })?;
            let mut edited = maze.clone();
            let (peer, peer_costs) = time(&queries, |query| {
                edited.set(query.edit);
                Ok(edited.route(query.from, query.to).map(|(_, cost)| cost))
            })?;
            assert_eq!(our_costs, peer_costs);
            best = [best[0].min(ours), best[1].min(peer)];
        }
        let [ours, peer] = best;
        println!(
            "| {name} | {count} | {ours:.1} µs | {peer:.1} µs | {:.2}× |",
            peer / ours
        );
    }
    Ok(())
}
