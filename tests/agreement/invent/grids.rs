//! Uniform grids in many spellings, and grids that are not quite uniform, with many queries on each board.

use super::Dice;

const STRAIGHT: &[&str] = &[
    "move step orthogonal { cost 10 }",
    "move along east, west { cost 10 }\nmove across north, south { cost 10 }",
    "move step orthogonal { cost 10; when (there is water) == (here is water) }",
];
const DIAGONAL: &[&str] = &[
    "",
    "move slant diagonal { cost 14 }",
    "move slant diagonal { cost 10 }",
    "move slant diagonal { cost 15; blocker (1, 0) }",
    "move slant diagonal { cost 10; blocker (1, 0) }",
    "move slant diagonal { cost 19; blocker (1, 0), (0, 1) }",
    "move slant diagonal { cost 10; when not at(1, 0) is solid and not at(0, 1) is solid }",
    "move slant diagonal { cost 11; when at(1, 0) is floor or at(0, 1) is floor }",
];
const NEAR_MISSES: &[&str] = &[
    "move slant diagonal { cost 20 }",
    "move slant diagonal { cost 9 }",
    "move slant (1, 1), (-1, -1) { cost 14 }",
    "move slant diagonal { cost 14; when at(1, 0) is solid }",
    "move slant (1, 1) rotated { cost 14; blocker (1, 0) }",
    "move swim orthogonal { cost 5; when there is water }",
    "move drift east { cost 3; when here.row == 1 }",
];

pub fn grids(dice: &mut Dice) -> (String, String) {
    let rules = [
        "input { cases until eof { read rows, cols; grid rows, cols; cases 6 { read a, b, c, d } } }",
        "tile floor \".\"\ntile rock \"#\" solid\ntile water \"w\"",
        dice.pick(STRAIGHT),
        if dice.one_in(6) {
            dice.pick(NEAR_MISSES)
        } else {
            dice.pick(DIAGONAL)
        },
        dice.usually("start at (a, b)", 6, &["start at (a, b) cost c"]),
        "goal at (c, d)",
        dice.maybe(6, &["limit 60"]),
    ];
    let mut input = String::new();
    for _ in 0..2 {
        // A long side spans more than one word of a plane.
        let [rows, cols] = dice.pick(&[[9, 10], [7, 6], [12, 12], [3, 66], [61, 3]]);
        let symbols = dice.pick(&["...............#", "......#", "...#", "..#", "......#w"]);
        input += &format!("{rows} {cols}\n{}", dice.grid(rows, cols, symbols, ""));
        for _ in 0..6 {
            let [a, b, c, d] = [rows, cols, rows, cols].map(|side| dice.below(side));
            input += &format!("{a} {b} {c} {d}\n");
        }
    }
    (rules.join("\n") + "\n", input)
}
