//! The benchmark's puzzles as a user of the `pathfinding` crate would solve them: `peer PUZZLE < input`.

use std::io::{self, BufWriter, Write};

use pathfinding::prelude::{bfs, dijkstra};

type Point = (i32, i32);

const STEPS: [Point; 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
const JUMPS: [Point; 8] = [
    (-2, -1),
    (-2, 1),
    (2, -1),
    (2, 1),
    (-1, -2),
    (1, -2),
    (-1, 2),
    (1, 2),
];

struct Grid<'a>(Vec<&'a [u8]>);

impl Grid<'_> {
    fn at(&self, (row, col): Point) -> Option<u8> {
        self.0.get(row as usize)?.get(col as usize).copied()
    }

    fn find(&self, symbol: u8) -> Option<Point> {
        (0..).zip(&self.0).find_map(|(row, cells)| {
            Some((row, cells.iter().position(|&cell| cell == symbol)? as i32))
        })
    }

    fn jumper(&self, start: u8, goal: u8, has_legs: bool) -> Option<usize> {
        let is_open = |cell: Point| self.at(cell).is_some_and(|symbol| symbol != b'#');
        let jumps = |&(row, col): &Point| {
            let legal = JUMPS.iter().filter(move |(down, right)| {
                !has_legs || is_open((row + down / 2, col + right / 2))
            });
            legal
                .map(move |(down, right)| (row + down, col + right))
                .filter(|&cell| is_open(cell))
        };
        Some(
            bfs(&self.find(start)?, jumps, |&cell| {
                self.at(cell) == Some(goal)
            })?
            .len()
                - 1,
        )
    }

    fn tank(&self) -> Option<usize> {
        let steps = |&(row, col): &Point| {
            STEPS
                .iter()
                .map(move |(down, right)| (row + down, col + right))
                .filter_map(|cell| match self.at(cell)? {
                    b'S' | b'R' => None,
                    symbol => Some((cell, 1 + usize::from(symbol == b'B'))),
                })
        };
        Some(
            dijkstra(&self.find(b'Y')?, steps, |&cell| {
                self.at(cell) == Some(b'T')
            })?
            .1,
        )
    }

    fn keys(&self) -> Option<usize> {
        let steps = |&((row, col), held): &(Point, u8)| {
            STEPS
                .iter()
                .map(move |(down, right)| (row + down, col + right))
                .filter_map(move |cell| match self.at(cell)? {
                    b'#' => None,
                    door @ b'A'..=b'F' => (held >> (door - b'A') & 1 == 1).then_some((cell, held)),
                    key @ b'a'..=b'f' => Some((cell, held | 1 << (key - b'a'))),
                    _ => Some((cell, held)),
                })
        };
        Some(
            bfs(&(self.find(b'@')?, 0), steps, |&(cell, _)| {
                self.at(cell) == Some(b'$')
            })?
            .len()
                - 1,
        )
    }

    /// A state is a cell and the axis of the last run, with 2 for none yet.
    fn crucible(&self) -> Option<usize> {
        let runs = |&((row, col), last): &(Point, usize)| {
            STEPS
                .iter()
                .enumerate()
                .filter(move |(index, _)| index % 2 != last)
                .flat_map(move |(index, (down, right))| {
                    (1..=3).scan(0, move |cost, length| {
                        let cell = (row + down * length, col + right * length);
                        *cost += usize::from(self.at(cell)? - b'0');
                        Some(((cell, index % 2), *cost))
                    })
                })
        };
        let goal = (self.0.len() as i32 - 1, self.0[0].len() as i32 - 1);
        Some(dijkstra(&((0, 0), 2), runs, |&(cell, _)| cell == goal)?.1)
    }
}

fn main() -> io::Result<()> {
    let (puzzle, text) = (
        std::env::args().nth(1).unwrap_or_default(),
        io::read_to_string(io::stdin())?,
    );
    let mut out = BufWriter::new(io::stdout().lock());
    let mut print = |cost: Option<usize>| writeln!(out, "{}", cost.map_or(-1, |cost| cost as i64));
    let mut lines = text.lines();
    if puzzle == "crucible" {
        return print(Grid(lines.map(str::as_bytes).collect()).crucible());
    }
    while let Some(rows @ 1..) = lines
        .next()
        .and_then(|header| header.split(' ').next()?.parse().ok())
    {
        let grid = Grid(lines.by_ref().take(rows).map(str::as_bytes).collect());
        print(match puzzle.as_str() {
            "horse" => grid.jumper(b's', b'e', true),
            "knight" => grid.jumper(b'S', b'D', false),
            "tank" => grid.tank(),
            _ => grid.keys(),
        })?;
    }
    Ok(())
}
