//! The horse, the knight and the tank against small solvers that share nothing with gridrule.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::Hash;
use std::num::NonZeroUsize;

use gridrule::{Engine, Error, Input, Options, Rules};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Point = (i32, i32);

#[derive(Clone, Debug)]
struct Grid(Vec<Vec<char>>);

impl Grid {
    fn at(&self, (row, col): Point) -> Option<char> {
        self.0.get(row as usize)?.get(col as usize).copied()
    }

    fn find(&self, symbol: char) -> Point {
        let cells = (0..self.0.len() as i32)
            .flat_map(|row| (0..self.0[0].len() as i32).map(move |col| (row, col)));
        cells
            .into_iter()
            .find(|&cell| self.at(cell) == Some(symbol))
            .unwrap()
    }

    fn text(&self) -> String {
        let rows: String = self
            .0
            .iter()
            .map(|row| row.iter().collect::<String>() + "\n")
            .collect();
        format!("{} {}\n{rows}", self.0.len(), self.0[0].len())
    }
}

fn grids(side: usize, symbols: &'static str, ends: [char; 2]) -> impl Strategy<Value = Grid> {
    (1..=side, 2..=side).prop_flat_map(move |(rows, cols)| {
        let count = rows * cols;
        let cells = prop::collection::vec(
            prop::sample::select(symbols.chars().collect::<Vec<_>>()),
            count,
        );
        (cells, 0..count, 1..count).prop_map(move |(mut cells, start, further)| {
            (cells[start], cells[(start + further) % count]) = (ends[0], ends[1]);
            Grid(cells.chunks(cols).map(<[char]>::to_vec).collect())
        })
    })
}

fn fewest_turns<S: Clone + Eq + Hash>(
    start: S,
    is_goal: impl Fn(&S) -> bool,
    next: impl Fn(&S) -> Vec<S>,
) -> Option<i64> {
    let (mut seen, mut queue) = (HashSet::from([start.clone()]), VecDeque::from([(start, 0)]));
    while let Some((state, turns)) = queue.pop_front() {
        if is_goal(&state) {
            return Some(turns);
        }
        queue.extend(
            next(&state)
                .into_iter()
                .filter(|state| seen.insert(state.clone()))
                .map(|state| (state, turns + 1)),
        );
    }
    None
}

fn jumper(grid: &Grid, [start, goal]: [char; 2], has_legs: bool) -> Option<i64> {
    let is_open = |cell| grid.at(cell).is_some_and(|symbol| symbol != '#');
    let jumps = [
        (1, 2),
        (2, 1),
        (-1, 2),
        (-2, 1),
        (1, -2),
        (2, -1),
        (-1, -2),
        (-2, -1),
    ];
    fewest_turns(
        grid.find(start),
        |&cell| grid.at(cell) == Some(goal),
        |&(row, col)| {
            let legal = jumps
                .iter()
                .filter(|(down, right)| !has_legs || is_open((row + down / 2, col + right / 2)));
            legal
                .map(|(down, right)| (row + down, col + right))
                .filter(|&cell| is_open(cell))
                .collect()
        },
    )
}

/// Plays the literal game, remembering each brick that is gone.
fn tank(grid: &Grid) -> Option<i64> {
    fewest_turns(
        (grid.find('Y'), BTreeSet::new()),
        |(cell, _)| grid.at(*cell) == Some('T'),
        |((row, col), gone)| {
            let symbol = |cell| {
                if gone.contains(&cell) {
                    Some('E')
                } else {
                    grid.at(cell)
                }
            };
            let mut next = Vec::new();
            for (down, right) in [(0, 1), (1, 0), (0, -1), (-1, 0)] {
                let mut line = (1..).map(|steps| (row + down * steps, col + right * steps));
                if matches!(symbol((row + down, col + right)), Some('E' | 'Y' | 'T')) {
                    next.push(((row + down, col + right), gone.clone()));
                }
                let hit = line
                    .find(|&cell| matches!(symbol(cell), None | Some('S' | 'B')))
                    .unwrap();
                if symbol(hit) == Some('B') {
                    next.push(((*row, *col), gone.iter().copied().chain([hit]).collect()));
                }
            }
            next
        },
    )
}

fn costs(rules: &Rules, text: &str, options: &Options) -> Vec<Option<i64>> {
    let (input, mut costs) = (Input::new("input", text), Vec::new());
    let solved = rules.solve_all(&input, options, |_, solution| {
        costs.push(solution.answers()[0].cost());
        Ok::<(), Error>(())
    });
    solved.map(|()| costs).unwrap()
}

fn check(name: &str, grids: &[Grid], solver: impl Fn(&Grid) -> Option<i64>) {
    let (rules, text) = (
        Rules::load(name).unwrap(),
        grids.iter().map(Grid::text).collect::<String>(),
    );
    let expected: Vec<_> = grids.iter().map(solver).collect();
    for engine in [
        None,
        Some(Engine::Word),
        Some(Engine::Portable),
        Some(Engine::Dense),
        Some(Engine::Sparse),
    ] {
        assert_eq!(
            costs(&rules, &text, &Options::new().engine(engine)),
            expected,
            "{engine:?}\n{text}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn horse_agrees(grids in prop::collection::vec(grids(40, "...#", ['s', 'e']), 3)) {
        check("horse", &grids, |grid| jumper(grid, ['s', 'e'], true));
    }

    #[test]
    fn knight_agrees(grid in grids(40, "..##", ['S', 'D'])) {
        check("knight", &[grid], |grid| jumper(grid, ['S', 'D'], false));
    }

    #[test]
    fn tank_agrees_with_the_literal_game(grids in prop::collection::vec(grids(5, "EEEBBSR", ['Y', 'T']), 3)) {
        check("tank", &grids, tank);
    }

    #[test]
    fn tank_agrees_with_its_literal_rules(grid in grids(5, "EEEBBSR", ['Y', 'T'])) {
        let literal = Rules::parse("literal tank", include_str!("literal-tank.rules")).unwrap();
        let [literal, bundled] = [literal, Rules::load("tank").unwrap()].map(|rules| costs(&rules, &grid.text(), &Options::new()));
        prop_assert_eq!(literal, bundled);
    }
}

#[test]
fn answers_keep_their_order_on_any_number_of_threads() {
    let widths = || (0..3000).map(|case| case * 7 % 90);
    let text: String = widths()
        .map(|width| format!("1 {}\nY{}T\n", width + 2, "B".repeat(width)))
        .collect();
    let expected: Vec<_> = widths().map(|width| Some(2 * width as i64 + 1)).collect();
    for threads in [1, 2, 7] {
        assert_eq!(
            costs(
                &Rules::load("tank").unwrap(),
                &text,
                &Options::new().threads(NonZeroUsize::new(threads))
            ),
            expected
        );
    }
}

#[test]
fn a_winding_corridor_is_handed_over_to_the_scalar_loop() {
    let side = 101;
    let row = |row: usize| match row % 4 {
        1 => "S".repeat(side - 1) + "B",
        3 => "E".to_string() + &"S".repeat(side - 1),
        _ => "E".repeat(side),
    };
    let mut grid = Grid(
        (0..side)
            .map(|index| row(index).chars().collect())
            .collect(),
    );
    (grid.0[0][0], grid.0[side - 1][side - 1]) = ('Y', 'T');
    let (rules, input) = (
        Rules::load("tank").unwrap(),
        Input::new("input", grid.text()),
    );
    let case = rules.cases(&input).next().unwrap().unwrap();
    let solution = gridrule::Solver::new(&rules, &Options::new())
        .solve(&case)
        .unwrap();
    // 51 rows across, 100 steps down, and 25 bricks to shoot.
    assert_eq!(solution.answers()[0].cost(), Some(51 * 100 + 100 + 25));
    assert_eq!(
        (solution.stats().engine, solution.stats().handed_over),
        (Engine::Word, true)
    );
}
