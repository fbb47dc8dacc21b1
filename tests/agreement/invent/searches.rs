//! Rules with named searches, in their moves and in their output.

use super::{Dice, Draft};

/// What a search with the parameters `(n, a)` may change.
const CHANGES: &[&[&str]] = &[
    &[
        "start at a",
        "start at a cost n",
        "start on any floor when here.col == n",
        "start on exit",
    ],
    &[
        "goal at a",
        "goal on any home | exit when here != a",
        "goal on outside",
    ],
    &[
        "move walk orthogonal",
        "move leap (n, 1) symmetric",
        "move walk east, south; move hop diagonal { cost sorted([n, there.col])[0] }",
        "move late east, south { wait until n * there.col }",
    ],
    &[
        "tile rock { cost n + price[0] }",
        "tile floor { when there != a }",
        "tile exit solid",
    ],
    &[
        "put rock at a",
        "put floor at a value n",
        "put floor at first(home); put home at a",
    ],
    &["limit n + 2", "limit never"],
    &["state left: 0..n = n; tile home { set left = left - 1 }"],
];
const QUESTIONS: &[&str] = &[
    "{list(c in all(floor): s(k, c).cost)}",
    "{list(i in 0..2: s(i, first(exit)).reached)}",
    "{list(c in all(edge): s(1, first(home))[c + north])}",
    "{s(k, first(home)).cells} {s(k, first(home)).cost}",
    "{s(1, first(exit)).cheapest}",
    "{sum(c in all(floor): min(i in 0..2: plain(i)[c]) + count(e in all(edge): s(1, e).reached > c.col))}",
    "{list(a in all(floor): sum(b in s(k, a).cells: s(k, a)[b] * b.col + a.row + size(s(0, a).cells)))}",
    "{sum(r in plain(k).regions: count(c in r: not c + east in r))} {first(i in 0..9: i * i >= price[0])}",
    "{join(c in all(floor | rock) when c.col != 1: \"{pad(plain(k)[c], 3)}{c}{c is rock}\", \",\")}",
    "{s(2, first(home)).regions}",
    "{plain(k).regions}",
    "{list(c in all(floor | rock): s(k, first(exit)).region[c])}",
    "{sum(c in all(floor | rock): count(d in box(c + north, 3, 2): plain(k)[d] < plain(k)[c] + c.col))}",
    "{if any(c in all(edge): plain(1)[c] > k) then max(c in all(edge): plain(1)[c]) else min(i in 0..k: i * (i - 3))}",
    "{sum(c in all(edge) when c + east is floor: plain(0)[c + (1, 2)])} {every(p in price: p < 2 + k)}",
    "{count(c in plain(k).cells: any(d in orthogonal: not c + d in plain(k).cells))} {sum(p in price when p > 0: k / p)}",
];
/// Moves of the file's own that ask the search `plain`.
const ASKERS: &[&str] = &[
    "move near orthogonal { when plain(k)[there] <= plain(k)[here] }",
    "move fly { to any floor; cost plain(here.col)[there] }",
    "move call orthogonal { cost plain(there.row).reached % 3; when there in plain(k).cells }",
    "move stride (0, min(plain(1).reached, 3)) rotated",
];

pub fn searches(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::new();
    draft.longest_side = 4;
    if dice.one_in(2) {
        draft.add_feature(dice, |_| true);
    }
    draft.add(&draft.moves(dice));
    draft.add("start on home\ngoal on exit");
    draft.add(dice.maybe(6, &["board wrap cols", "board margin 1 floor"]));
    draft.add(dice.maybe(3, ASKERS));
    draft.add("search plain(m) { start on exit; move walk orthogonal { cost 1 + m } }");
    let changes: Vec<&str> = CHANGES
        .iter()
        .map(|options| dice.maybe(3, options))
        .collect();
    draft.add(&format!("search s(n, a) {{ {} }}", changes.join("; ")));
    let question = dice.pick(QUESTIONS);
    draft.add(&format!("output \"{question}\"\notherwise \"{question}\""));
    let input = draft.input(dice, "SE");
    (draft.text, input)
}
