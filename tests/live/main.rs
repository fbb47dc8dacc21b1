//! A live puzzle as a program uses it. `tests/agreement/live.rs` tests its answers on random rules.

use std::time::Duration;

use gridrule::{Cell, Error, ErrorKind, Input, Options, Puzzle, Rules, Symbol, View};
use miette::Diagnostic;

fn drawn(rules: &str, rows: &[&str]) -> Puzzle {
    let rules = Rules::load(rules).unwrap();
    let symbol = |cell: Cell| char::from(rows[cell.row as usize].as_bytes()[cell.col as usize]);
    Puzzle::new(&rules, &[rows.len(), rows[0].len()], symbol).unwrap()
}

fn parsed(text: &str) -> Rules {
    Rules::parse("test", text).unwrap()
}

fn cost(puzzle: &mut Puzzle, from: (i64, i64), to: (i64, i64)) -> Option<i64> {
    puzzle.route(from, to).unwrap().map(|route| route.cost())
}

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn what_does_not_fit_is_refused_and_changes_nothing() {
    let rules = Rules::load("maze").unwrap();
    let sized = |size: &[usize]| message(Puzzle::new(&rules, size, |_| '.'));
    assert_eq!(sized(&[0, 3]), "a board cannot have a size of 0");
    assert!(sized(&[3]).contains("`[rows, cols]`"));
    assert!(sized(&[usize::MAX, 9]).contains("more than the limit"));

    let mut maze = drawn("maze", &["..."]);
    assert_eq!(
        message(maze.set((0, 1), 'x')),
        "no tile has the character `x`, which is given for (0, 1)"
    );
    assert_eq!(
        message(maze.set((0, 1), 35)),
        "no tile has the number 35, which is given for (0, 1)"
    );
    assert_eq!(
        message(maze.set((0, 1), "wal")),
        "there is no tile called `wal`"
    );
    assert_eq!(
        message(maze.set((-1, 0), '#')),
        "(-1, 0) is off the board, which is 1×3"
    );
    assert_eq!(
        message(maze.route((0, 0), (i64::MIN, 3))),
        format!("({}, 3) is off the board, which is 1×3", i64::MIN)
    );
    assert_eq!(
        message(maze.give("k", 1)),
        "the rules' input has no value called `k`"
    );
    assert!(message(maze.solve()).contains("has no start"));
    assert_eq!(
        (maze.get((0, 1)), maze.get((0, 3))),
        (Some(Symbol::Character('.')), None)
    );
    assert_eq!(cost(&mut maze, (0, 0), (0, 2)), Some(2));
}

#[test]
fn limits_are_for_each_query_and_name_no_flag() {
    let rules = parsed(
        r#"tile floor "."; tile wall "X" solid; state steps: 0..1000000000000 = 0
        move step orthogonal { when steps != -here.col - 1; set steps = steps * 3 % 999999999989 + here.col + 1 }
        start at (0, 0); goal at (0, 1)"#,
    );
    let time = Duration::from_millis(500);
    for options in [
        Options::new().timeout(time),
        Options::new().max_memory(1 << 20),
    ] {
        let symbol = |cell: Cell| if cell.col == 3 { 'X' } else { '.' };
        let mut puzzle = Puzzle::new(&rules, &[3, 5], symbol)
            .unwrap()
            .within(&options);
        let error = puzzle.route((0, 0), (0, 4)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(
            !format!("{error} {}", error.help().unwrap()).contains("--"),
            "{error}"
        );
        assert_eq!(cost(&mut puzzle, (0, 0), (0, 1)), Some(1));
    }
}

#[test]
fn answers_stay_right_over_many_edits_between_kinds_of_query() {
    const SIDE: i64 = 70;
    let rules = parsed(
        "input { grid of numbers }; tile hill 1..; move step orthogonal { cost there.value }
        start at (0, 0); goal at (0, 1)",
    );
    let mut puzzle = Puzzle::new(&rules, &[SIDE as usize; 2], |_| 1).unwrap();
    let mut random = oorandom::Rand32::new(7);
    let mut below = |bound: i64| i64::from(random.rand_range(0..bound as u32));
    for (round, edits) in [1, 1, 2, 1500, 1, 0, 3, 1, 1, 1].into_iter().enumerate() {
        for _ in 0..edits {
            let height = 1 + below(if round < 5 { 9 } else { 300 });
            puzzle.set((below(3), below(SIDE)), height).unwrap();
        }
        if round % 3 == 2 {
            puzzle.set_with_value((0, 4), 5, below(900)).unwrap();
        }
        let found = cost(&mut puzzle, (0, 0), (0, 9));
        let mut fresh = Puzzle::from_case(&puzzle.case().unwrap());
        assert_eq!(found, cost(&mut fresh, (0, 0), (0, 9)), "round {round}");
        if round % 2 == 0 {
            assert_eq!(
                found,
                puzzle.distances((0, 0)).unwrap().get((0, 9)),
                "round {round}"
            );
        }
    }
}

#[test]
fn every_kind_of_value_can_be_given() {
    let rules = parsed(
        r#"input {
          read rows, cols, name: word; fill rows, cols with floor
          repeat 2 { read price }
          keep far = (0, 0)
          layer toll rows, cols of numbers
        }
        tile floor
        move step orthogonal { cost toll[there] + price[1] + size(name) }
        start at (0, 0); goal at far"#,
    );
    let mut puzzle = Puzzle::new(&rules, &[1, 3], |_| "floor").unwrap();
    assert_eq!(puzzle.get((0, 0)), Some(Symbol::Tile("floor")));
    assert_eq!(
        message(puzzle.give("price", 1)),
        "`price` must be a list (each item a number)"
    );
    assert!(message(puzzle.give("toll", vec![vec![1], vec![2, 3]])).contains("rows of one length"));
    puzzle.give("name", "ab").unwrap();
    puzzle.give("price", vec![0, 10]).unwrap();
    puzzle.give("toll", vec![vec![0, 100, 200]]).unwrap();
    assert_eq!(cost(&mut puzzle, (0, 0), (0, 2)), Some(324));
    assert_eq!(
        message(puzzle.solve()),
        "the rules use `far`, which has no value"
    );
    puzzle.give("far", Cell::from((0, 1))).unwrap();
    assert_eq!(puzzle.solve().unwrap().answers()[0].cost(), Some(112));
}

#[test]
fn a_destroyed_tile_stays_destroyed_for_the_player() {
    let mut tank = drawn("tank", &["TEYB"]);
    let mut position = tank.starts().unwrap().remove(0);
    for (col, cost) in [(3, 2), (2, 3), (3, 4)] {
        let mut moves = tank.moves(&position).unwrap().into_iter();
        position = moves.find(|legal| legal.step.to.col == col).unwrap().after;
        assert_eq!(position.cost(), cost);
    }
    assert_eq!(position.destroyed(), [Cell::from((0, 3))]);
    assert_eq!(tank.get((0, 3)), Some(Symbol::Character('B')));
    tank.set((0, 1), 'B').unwrap();
    assert_eq!(
        tank.solve_from(&position).unwrap().answers()[0].cost(),
        Some(8)
    );
}

#[test]
fn a_route_between_cells_does_not_leave_the_board() {
    let mut fire = drawn("fire", &["S....#F"]);
    assert_eq!(cost(&mut fire, (0, 0), (0, 4)), Some(4));
    let start = fire.starts_at((0, 2)).unwrap().remove(0);
    let outside = fire.moves(&start).unwrap().remove(0).after;
    assert!(fire.is_goal(&outside).unwrap() && fire.moves(&outside).unwrap().is_empty());
    assert!(message(fire.solve_from(&outside)).contains("off the board"));
}

#[test]
fn a_position_of_another_puzzle_is_refused() {
    let mut puzzles = [
        drawn("sokoban", &["@$."]),
        drawn("maze", &["....S", "....E"]),
        drawn("rush-hour", &["XX."]),
    ];
    let starts = puzzles
        .each_mut()
        .map(|puzzle| puzzle.starts().unwrap().remove(0));
    for (index, puzzle) in puzzles.iter_mut().enumerate() {
        for (owner, start) in starts.iter().enumerate() {
            assert_eq!(puzzle.moves(start).is_ok(), owner == index);
        }
    }
    assert!(message(puzzles[2].route((0, 0), (0, 1))).contains("`pieces`"));
}

#[test]
fn a_case_from_text_can_be_edited_and_shown() {
    let mut puzzle = {
        let rules = Rules::load("tank").unwrap();
        let input = Input::new("input", "2 3\nYST\nESE\n");
        Puzzle::from_case(&rules.cases(&input).next().unwrap().unwrap())
    };
    puzzle.set((1, 1), "brick").unwrap();
    let solution = puzzle.solve().unwrap();
    let board = View::new(&puzzle.case().unwrap(), &solution.answers()[0]).board(80, false);
    assert!(board.contains("[1]{3}[4]"), "{board}");
}

#[test]
fn a_position_holds_the_cells_that_play_has_changed() {
    let mut lights = drawn("lights-out", &["oo."]);
    let start = lights.starts().unwrap().remove(0);
    let presses = lights.moves(&start).unwrap();
    let changed = |press: usize| {
        let changes = presses[press].after.changes().iter();
        Vec::from_iter(changes.map(|change| (change.cell.col, &change.tile[..])))
    };
    assert_eq!(changed(0), [(0, "off"), (1, "off")]);
    assert_eq!(changed(2), [(1, "off"), (2, "on")]);
    assert_eq!(lights.cost_of_ending(&presses[0].after).unwrap(), Some(1));
    assert_eq!(lights.cost_of_ending(&presses[2].after).unwrap(), None);
    let back = lights.moves(&presses[2].after).unwrap().remove(2).after;
    assert!(back.changes().is_empty());
    assert!(message(lights.route((0, 0), (0, 1))).contains("`start with board`"));
}

#[test]
fn a_piece_on_which_a_wall_is_put_cannot_keep_covering_it() {
    let rules = parsed(
        "tile floor \".\"; tile wall \"#\" solid; tile hull \"r\"
        pieces on hull joined; move sail east; goal at (0, 9)",
    );
    let symbol = |cell: Cell| {
        if cell.row < 2 && cell.col < 3 {
            'r'
        } else {
            '.'
        }
    };
    let mut sea = Puzzle::new(&rules, &[12, 12], symbol).unwrap();
    let mut position = sea.starts().unwrap().remove(0);
    for _ in 0..3 {
        position = sea.moves(&position).unwrap().remove(0).after;
    }
    for (wall, cost) in [((1, 3), Some(9)), ((1, 5), None)] {
        sea.set(wall, '#').unwrap();
        assert_eq!(sea.solve_from(&position).unwrap().answers()[0].cost(), cost);
    }
}
