//! A contestant's program, which the tests compile on its own: `contestant PUZZLE [BUG]`.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::io::Read;

type Position = (i32, i32, u32);

const STEPS: [(i32, i32); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];
const JUMPS: [(i32, i32); 8] = [(2, 1), (2, -1), (-2, 1), (-2, -1), (1, 2), (-1, 2), (1, -2), (-1, -2)];

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let (puzzle, bug) = (arguments[1].as_str(), arguments.get(2).map_or("", String::as_str));
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let (mut words, mut seen) = (text.split_whitespace(), HashSet::new());
    if puzzle == "keys" {
        return println!("{}", solve(puzzle, bug, &words.collect::<Vec<_>>(), &mut seen));
    }
    while let Some(rows @ 1..) = words.next().map(|rows| rows.parse::<usize>().unwrap()) {
        let grid: Vec<&str> = words.by_ref().skip(1).take(rows).collect();
        if bug != "stale" {
            seen.clear();
        }
        println!("{}", solve(puzzle, bug, &grid, &mut seen));
    }
}

fn solve(puzzle: &str, bug: &str, grid: &[&str], seen: &mut HashSet<Position>) -> i32 {
    let at = |row: i32, col: i32| grid.get(row as usize)?.as_bytes().get(col as usize).copied();
    let (start, goal, walls): (_, _, &[u8]) = match puzzle {
        "horse" => ('s', b'e', b"#"),
        "tank" => ('Y', b'T', if bug == "swims" { b"S" } else { b"SR" }),
        _ => ('S', b'E', b"#"),
    };
    let row = grid.iter().position(|row| row.contains(start)).unwrap();
    let mut queue = BinaryHeap::from([Reverse((0, (row as i32, grid[row].find(start).unwrap() as i32, 0)))]);
    while let Some(Reverse((cost, (row, col, keys)))) = queue.pop() {
        if !seen.insert((row, col, if bug == "forgetful" { 0 } else { keys })) {
            continue;
        } else if at(row, col) == Some(goal) {
            return cost;
        }
        for &(down, right) in if puzzle == "horse" { &JUMPS[..] } else { &STEPS[..] } {
            let Some(symbol) = at(row + down, col + right).filter(|symbol| !walls.contains(symbol)) else { continue };
            let (mut price, mut keys) = (1, keys);
            match (puzzle, symbol) {
                ("horse", _) if bug != "legless" && at(row + down / 2, col + right / 2) == Some(b'#') => continue,
                ("tank", b'B') if bug == "crashes" => panic!("a brick"),
                ("tank", b'B') if bug == "hangs" => loop {
                    std::thread::park();
                },
                ("tank", b'B') if !bug.ends_with("cheap") => price = 2,
                ("keys", b'a'..=b'd') => keys |= if bug == "skeleton" { 15 } else { 1 << (symbol - b'a') },
                ("keys", b'A'..=b'D') if keys >> (symbol - b'A') & 1 == 0 => continue,
                _ => {}
            }
            queue.push(Reverse((cost + price, (row + down, col + right, keys))));
        }
    }
    assert!(!bug.starts_with("trusting"), "there is always a route");
    -1
}
