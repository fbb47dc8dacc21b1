//! Rules that meet, or only just miss, the preconditions of the lowered search's shortcuts.

use super::{Dice, Draft};

const PUSHES: &[&str] = &[
    "move walk orthogonal { when not there in crates }
move push orthogonal {
  when there in crates and not there + dir in crates and not (there + dir) is solid
  set crates = crates - there + (there + dir)
}",
    "move walk orthogonal { when not there in crates }
move push orthogonal { when there in crates; set crates = crates - there + (there + dir); cost 2 }",
    "move walk orthogonal { when not there in crates }
move pull orthogonal { when here - dir in crates and not there in crates; set crates = crates - (here - dir) + here }",
    "move pick { to any floor | exit | home | crate; when there in crates; cost 0 }
move slide orthogonal { when here in crates; repeat until blocked; when each not there in crates; set crates = crates - here + there }",
];
const CRATE_GOALS: &[&str] = &[
    "goal when every(c in crates: c is exit | home)",
    "goal when every(c in crates: c.row == 0) and here is floor",
    "goal when crates == all(exit)",
    "goal when first(exit) in crates",
    "goal when every(c in all(exit): c in crates)",
    "goal when count(c in crates: c is exit | floor) == size(crates)",
];
const RIDES: &[&str] = &[
    "move ride orthogonal { repeat 1..here.value * 5 }",
    "move ride east, west { repeat 0..here.value * 5; cost 1 + there.value % 2 }",
    "move ride orthogonal { when here.value != 3; repeat 1..; when there.value != 2 }",
    "move ride east, south { repeat 2..here.value * 5 }",
    "move ride orthogonal { repeat 1..; cost each there.value; cost 2 }",
];
const TOLLS: &[&str] = &[
    "move step orthogonal { cost there.value }",
    "move step orthogonal, diagonal { cost there.value * 4000 }",
    "move step orthogonal { cost there.value + here.value }",
    "move step orthogonal, stay { cost there.value * there.value }",
];
const SLIDES: &[&str] = &[
    "move slide orthogonal { repeat until blocked; set n = (n + there.col) % 70 }",
    "move slide orthogonal, diagonal { repeat while there.value != 3; set n = (n + 1) % 3 }",
    "move step orthogonal { when scan(there, dir, solid).col != n % 4; set n = (n + here.value) % 70 }",
    "move step orthogonal { to if (here + dir) is solid then here - dir else here + dir; set n = (n + there.row) % 70 }",
];
/// The moves tell few values of `last` apart, so that only the goal may keep them from being merged.
const TURNS: &[&str] = &[
    "move step orthogonal { cost 1; set last = dir }",
    "move step orthogonal { cost if last.row == 0 then 1 else 2; set last = dir }",
    "move step orthogonal { when last.row * dir.row + last.col * dir.col == 0; cost 1; set last = dir }",
];
const TURN_GOALS: &[&str] = &[
    "goal on any ramp when here.cost == 2",
    "goal when here.cost == 2 and here.row > 0",
    "goal on exit when last == west",
    "goal on exit",
];

pub fn planned(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::new();
    let mut once = "SE";
    if dice.one_in(8) {
        draft.add("state last: direction = east");
        draft.add("tile ramp \"r\" { cost if last == west then 2 else 1 }");
        draft.symbols += "rr";
        draft.add(dice.pick(TURNS));
        draft.add(dice.pick(TURN_GOALS));
    } else if dice.one_in(3) {
        draft.add("tile crate \"X\"\nstate crates: set of cell = all(crate)");
        // A wide margin makes the set a list, and its states too many for an array.
        draft.add(dice.maybe(2, &["board margin 3 floor\nlimit 3"]));
        draft.add(dice.pick(PUSHES));
        draft.add(dice.pick(CRATE_GOALS));
        draft.longest_side = 4;
        once = dice.pick(&["SEX", "SEEXX", "SEXX"]);
    } else {
        draft.add("tile digit \"0\"..\"9\"");
        draft.symbols += "01233579";
        let moves = dice.pick(&[RIDES, TOLLS, SLIDES]);
        if moves == SLIDES {
            draft.add("state n: 0..69 = k");
            draft.longest_side = 3;
        }
        draft.add(dice.pick(moves));
        draft.add("goal on any exit");
        draft.add(dice.maybe(6, &["minimize max", "limit 4", "board wrap cols"]));
    }
    draft.add("start on home");
    let input = draft.input(dice, once);
    (draft.text, input)
}
