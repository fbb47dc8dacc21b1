//! Rules with several pieces.

use super::{Dice, Draft};

const CLAUSES: &[&str] = &[
    "when piece == 'A' or dir.row == 0",
    "when (there + dir).piece == 0",
    "when not there + east in pieces",
    "cost 1 + piece % 2 + here.row",
    "cost 1 + count(c in pieces: c.row == there.row)",
    "repeat until blocked",
    "repeat 1..",
    "wait until there.col * 2",
];
const MOVES: &[&str] = &[
    "move fall south { forced; when piece == 'Z' }",
    "move hop { to any floor; when there.row == here.row; cost 3 }",
    "move swoop { to any floor | exit; cost 2 + piece % 2 + abs(there.col - here.col) }",
    "state hops: 0..2 = 0\nmove leap { to any floor; cost 1 + hops; set hops = hops + 1 }",
    "move join { to any floor; when there + west in pieces; cost 2 }",
    "move late { to any floor; when elapsed > there.row; cost 2 }",
    "move near { to any floor; when there.col == count(c in pieces: c.row == here.row) }",
];
const GOALS: &[&str] = &[
    "goal on exit when piece == 'Z'",
    "goal on any edge when piece == 'A' and here.row > 0",
    "goal when first(exit).piece == 'A' and first(home) in pieces",
    "goal when every(c in pieces: c.col > 0)",
    "goal when every(c in pieces: c.piece == (if c.col == 0 then 'A' else 'Z'))",
    "goal when every(c in all(exit | home): c.piece != 0)",
    "goal when every(i in 0..1: (0, i).piece == 'A' + 25 * i) and first(exit).piece == 0",
    "goal when every(c in pieces: c.row == 0 and (c + east).piece != c.piece)",
    "goal each floor",
    "goal farthest",
];

pub fn crowds(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::new();
    draft.longest_side = 3;
    if dice.one_in(2) {
        draft.add_feature(dice, |declarations| !declarations.contains("destructible"));
    }
    draft.add(dice.usually("tile man \"AMZ\"", 8, &["tile man \"AMZ\" solid"]));
    draft.clauses.extend(CLAUSES);
    if dice.one_in(3) {
        draft.add(dice.pick(&[
            "move slide orthogonal",
            "move slide east, south, north { cost 2 + dir.row }",
        ]));
    } else {
        draft.add(&draft.moves(dice));
        draft.add(dice.maybe(3, MOVES));
    }
    draft.add(dice.pick(&["pieces on man", "pieces on man joined"]));
    draft.add(dice.pick(GOALS));
    draft.add(dice.maybe(5, &["board wrap rows, cols", "board wrap cols"]));
    // A board with a wide margin is too large for one word of bits. The limit keeps its positions few.
    if dice.one_in(5) {
        draft.add("board margin 3 floor\nlimit 3");
    } else {
        draft.add(dice.maybe(10, &["board margin 1 floor"]));
        draft.add(dice.maybe(6, &["limit 3", "minimize max"]));
    }
    let once = dice.pick(&["SEAZ", "SEAA", "SEAAZ", "SEZAZ", "SEAMZ"]);
    let input = draft.input(dice, once);
    (draft.text, input)
}
