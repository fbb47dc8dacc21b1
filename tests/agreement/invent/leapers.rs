//! Rules that can be tabulated in full, for the engines that need that.

use super::{Dice, TILES};

/// Rules for the word-parallel engine, on a run of boards of one size that fit in a word.
pub fn tiny_boards(dice: &mut Dice) -> (String, String) {
    let (rules, _) = leapers(dice);
    let rows = 1 + dice.below(10);
    let cols = 2 + dice.below(11);
    (
        rules,
        (0..14)
            .map(|_| format!("{rows} {cols}\n{}", dice.grid(rows, cols, "....#", "SE")))
            .collect(),
    )
}

/// What the word-parallel engine takes, on boards whose sizes straddle its block edges.
pub fn leapers(dice: &mut Dice) -> (String, String) {
    let mut rules =
        format!("input {{ cases until eof {{ read rows, cols; grid rows, cols }} }}{TILES}");
    let mut symbols = dice
        .pick(&["............#", ".....#", "...#", ".....###"])
        .to_string();
    let mut goals = vec![
        "goal on exit",
        "goal on exit",
        "goal on exit",
        "goal on any exit | home when elapsed < 0",
        "goal on any edge",
    ];
    let extras = [
        (r#"tile mud "m" { cost 2 }"#, "mm"),
        (r#"tile swamp "é" { cost 5 }"#, "é"),
        (r#"tile cliff "^" { cost 14 }"#, "^"),
        (r#"tile slope "0" { cost 0 }"#, "0"),
        (r#"tile digit "1".."9" { cost there.value }"#, "139"),
    ];
    for (tile, more) in extras
        .into_iter()
        .filter(|_| dice.one_in(4))
        .collect::<Vec<_>>()
    {
        rules += &format!("{tile}\n");
        symbols += more;
    }
    let has_keys = dice.one_in(4);
    if has_keys {
        rules += "state keys: set of 0..1 = {}\ntile key \"ab\" { set keys = keys + there.value }\ntile door \"AB\" { when there.value in keys }\n";
        symbols += "AB";
        goals.extend(["goal when size(keys) == 2", "goal on exit when 1 in keys"]);
    }
    for name in 0..1 + dice.below(3) / 2 {
        let wild = format!(
            "({}, {}) {}",
            dice.below(9),
            dice.below(9),
            dice.pick(&["symmetric", "rotated", ""])
        );
        let offsets = dice.pick(&[
            "orthogonal",
            "orthogonal",
            "within 1",
            "(2, 1) symmetric",
            "(3, 2) symmetric",
            "east, south, north",
            &wild,
        ]);
        let guard = dice.maybe(
            2,
            &[
                "blocker (1, 0)",
                "blocker (1, 0), (2, 1)",
                "blocker (1, 0), (0, 1)",
                "when not at(0, 1) is rock",
                "when not here is exit",
            ],
        );
        rules += &format!(
            "move m{name} {offsets} {{ {guard}; {} }}\n",
            dice.maybe(5, &["cost 3", "cost there.cost + 1"])
        );
    }
    let start = dice.pick(&[
        "start on home",
        "start on home",
        "start on home cost 7",
        "start on any home | rock when here.row == 0",
    ]);
    rules += &format!(
        "{start}\n{}\n{}\n",
        dice.pick(&goals),
        dice.maybe(6, &["limit 20", "limit 45"])
    );
    let mut input = String::new();
    for _ in 0..2 {
        let sides = [2, 15, 16, 17, 31, 32, 33, 49];
        let is_corridor = dice.one_in(3);
        let (rows, cols) = if is_corridor {
            (2 + dice.below(3), 1020 + dice.below(10))
        } else {
            (dice.pick(&sides), dice.pick(&sides))
        };
        let symbols = if is_corridor {
            symbols.replace(['#', 'A', 'B'], ".")
        } else {
            symbols.clone()
        };
        input += &format!(
            "{rows} {cols}\n{}",
            dice.grid(rows, cols, &symbols, if has_keys { "SEab" } else { "SE" })
        );
    }
    (rules, input)
}
