//! Rules that meet, or only just miss, the preconditions of dominance, of the index of targets, of the forms of
//! sets, of memos, and of what is left to `Moves`.

use super::{Dice, Draft};

const SPENDING: &[&str] = &[
    "set fuel = fuel - there.value",
    "set fuel = fuel - there.value + 1",
    "set fuel = fuel - price[0]; set tools = tools - abs(dir.row)",
    "set fuel = min(fuel - 1 + there.value, 6 + k); set tools = tools - there.value % 2",
    "set fuel = min(fuel + there.value - 2, 7)",
    "set fuel = if there.value == 3 then 6 else fuel - 1",
    "when fuel != 0; set fuel = max(fuel - there.value, 0)",
    "when fuel != 2; set fuel = fuel - 1",
    "when fuel > there.value; set worn = worn + there.value; set tools = tools - 1",
    "set worn = worn + there.value - 1; cost 1 + there.value",
    "set fuel = fuel - 1; cost fuel % 2 + 1",
    "set fuel = fuel / 2 + there.value; cost there.value % 2",
    "repeat 1..; set fuel = fuel - 1; set worn = worn + there.row",
    "repeat 1..; set tools = tools - 1; cost each there.value",
    "set fuel = fuel - here.col; set tools = tools - here.row; set worn = worn + 1; cost price[there.col % 3] * 3",
];
const BUDGET_GOALS: &[&str] = &[
    "goal on exit",
    "goal on exit",
    "goal on exit when fuel >= 2",
    "goal on exit when fuel == 0",
    "goal on exit when worn == 0 or tools == 3",
    "goal farthest",
];

fn budgets(draft: &mut Draft, dice: &mut Dice) {
    draft.add("state fuel: 0..6 + k = 6\nstate tools: 0..3 = 3\nstate worn: 0..4 = 0");
    for name in 0..1 + dice.below(2) {
        let offsets = dice.pick(&["orthogonal", "east, south, west", "diagonal"]);
        draft.add(&format!(
            "move m{name} {offsets} {{ {} }}",
            dice.pick(SPENDING)
        ));
    }
    draft.add(dice.pick(BUDGET_GOALS));
    draft.longest_side = 4;
}

const LINKS: &[&str] = &[
    "when there.value == here.value",
    "when there.value * 1000 == here.value * 1000 and here is digit",
    "when there.value != here.value",
    "when there.row == here.row or there.col == here.col",
    "when there.value == here.value + n",
    "when there.value + n == here.value",
    "when there == here + (1, 2)",
    "when there.value != 0 and 6 / there.value == here.col",
    "when abs(there.col - here.col) == 2",
    "when there.col > n and here.row > 0",
    "when elapsed < there.value",
    "",
];
const FEES: &[&str] = &[
    "",
    "",
    "cost 0",
    "cost here.value",
    "cost 3 - here.col % 3 + there.value",
    "cost if there.row == here.row then 1 else 4",
    "cost here.value * there.value",
    "cost far(here)[there]",
];

fn targets(draft: &mut Draft, dice: &mut Dice) {
    draft.add("state n: 0..2 = k\nsearch far(a) { start at a; goal at a; move walk orthogonal }");
    let change = dice.pick(&[
        "",
        "",
        "set n = n - 1",
        "set n = (n + there.col) % 3",
        "set n = here.col % 3",
    ]);
    let forced = dice.maybe(6, &["forced; when here is digit"]);
    let (link, fee) = (dice.pick(LINKS), dice.pick(FEES));
    draft.add(&format!(
        "move warp {{ {forced}; to any digit | exit; {link}; {fee}; {change} }}"
    ));
    draft.add(dice.pick(&["move step orthogonal", "move step east, south { cost 2 }"]));
    draft.add(dice.usually(
        "goal on exit",
        2,
        &["goal on any digit when n == 0", "goal farthest"],
    ));
}

const SET_CHANGES: &[&str] = &[
    "set a = a + there; when size(a) < 3",
    "when not there in a + b; set b = b + here - (here - dir)",
    "set a = if there is digit then a + b else a - b; set b = b - there",
    "when there in a - b or there is floor; set a = a - there",
    "set b = if there.value == 1 then a else b; set a = a - there",
    "when there in a + all(floor | exit); set a = a + here - there",
    "when there in a and not there + dir in a; set a = a + (there + dir) - there",
    "set seen = seen + (there.value * 23 + k); when size(seen) < 3",
    "when count(c in a: c.row == 0) < 2; set a = a - here",
    "when first(c in a + here: c.col >= 0).row <= there.row; set a = a - there",
];
const SET_GOALS: &[&str] = &[
    "goal on exit",
    "goal when a == b",
    "goal when count(c in a: c is digit) == 0",
    "goal when every(c in all(exit): c in a)",
    "goal on any digit when size(a + b) != 2 or 70 in seen",
    "goal when not any(c in a: c.col == 0) and here is floor",
];

fn sets(draft: &mut Draft, dice: &mut Dice) {
    draft.add("state a: set of cell = all(home | exit)\nstate b: set of cell = all(exit)\nstate seen: set of 0..70 = {}");
    draft.add(&format!(
        "move change orthogonal {{ {} }}",
        dice.pick(SET_CHANGES)
    ));
    draft.add(dice.maybe(2, &["move walk east, south"]));
    draft.add(dice.pick(SET_GOALS));
    // A wide margin gives a set too many cells for a mask.
    draft.add(dice.maybe(
        2,
        &[
            "board margin 3 floor\nlimit 3",
            "board margin 12 floor\nlimit 4",
        ],
    ));
    draft.longest_side = 3;
}

const TERMS: &[&str] = &[
    "move step orthogonal { when not any(d in orthogonal: scan(there, d, rock | digit).value == n + 1); set n = (n + 1) % 3 }",
    "move step orthogonal { cost sum(c in box(there, 2, 3): c.value - k + 2); set n = here.col % 3 }",
    "move step orthogonal { cost min(c in box(here, 2, 2) when c is digit | floor | home | exit: c.value + dir.row + 1) }",
    "move step orthogonal, diagonal { when count(c in box(there, 3, 2): c.row + here.col > n) != 4; set n = there.row % 3 }",
    "move step orthogonal { cost sorted([here.value, there.value, n])[1] }",
    "move step orthogonal { when here.col != 3 - k; when size(list(i in 0..here.value: i)) != 2 }\nmove hop diagonal",
    "move step orthogonal\nmove buy { when here == first(exit); cost 7 * here.col + 31 * n * k; set n = (n + 1) % 3 }",
    "move step orthogonal { cost 0; set n = there.value % 3 }\nmove fly { when here == (0, 1); to first(exit); cost price[n] * price[0] }",
    "let fee(m) = if m > 0 then m + 2 else 1\nmove step orthogonal { cost fee(count(i in 0..n: i < here.col)); set n = there.row % 3 }",
    "move step orthogonal { cost sum(d in [dir, left(dir)]: scan(here, d, rock | digit).col + 1 + n * there.value); set n = (n + 1) % 3 }",
    "move step orthogonal { when any(d in orthogonal: 7 / (scan(there, d, rock).value + there.col - 3) < n); set n = here.row % 3 }",
    "move jump orthogonal, diagonal { to scan(here, dir, outside) - dir * (1 + n); set n = (n + 1) % 3 }",
    "move step orthogonal { when [here.value, n] != list(i in 0..there.value: i) }",
    "move jump orthogonal { repeat here.value + 1..here.value + 1 }",
    "move slide orthogonal { to here + dir * (first(i in 1..9: (here + dir * i) is solid) - 1) }",
    "move step orthogonal { when bisect(i in 0..9: i * i > there.value + n) < 3; cost product(i in 0..there.value: i % 2 + 1) }",
];
const TERM_GOALS: &[&str] = &[
    "goal on exit when n == 2",
    "goal on any digit when list(i in 0..n: i) == [0, here.value]",
    "goal on any digit when sorted([n, here.value])[0] == 1",
];

fn terms(draft: &mut Draft, dice: &mut Dice) {
    draft.add("state n: 0..2 = 0");
    draft.add(dice.pick(TERMS));
    draft.add(dice.usually("goal on exit", 2, TERM_GOALS));
    if dice.one_in(3) {
        draft.text = draft.text.replace("\"#\" solid", "\"#\"");
    }
}

pub fn mechanisms(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::new();
    draft.add("tile digit \"0\"..\"3\"\nstart on home");
    draft.symbols += "011233";
    dice.pick(&[budgets, targets, sets, terms])(&mut draft, dice);
    if !draft.text.contains("margin") {
        draft.add(dice.maybe(
            5,
            &[
                "minimize max",
                "limit 4",
                "board wrap cols",
                "board margin 1 floor",
            ],
        ));
    }
    // An output is compared only in rules that ask a named search.
    let has_cheapest = ["far(a)", "minimize", "farthest"]
        .iter()
        .all(|word| !draft.text.contains(word));
    if has_cheapest && dice.one_in(4) {
        draft.add("search same { }\noutput \"{same.cheapest}\"\notherwise \"{same.cheapest}\"");
    } else if draft.text.contains("far(here)") {
        draft.add("output \"{k}\"\notherwise \"{k}\"");
    }
    let input = draft.input(dice, "SE");
    (draft.text, input)
}
