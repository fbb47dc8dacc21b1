//! Rules whose state matters on a few cells only, which the waypoint engine takes.

use super::{Dice, Draft};

/// Declarations, the symbols that they add, and a goal that they allow.
const ERRANDS: &[(&str, &str, &str)] = &[
    (
        "state keys: set of 0..1 = {}\ntile key \"ab\" { set keys = keys + there.value }\ntile door \"CD\" { when there.value in keys }",
        "aCD",
        "goal on exit when 0 in keys",
    ),
    (
        "state todo: set of cell = all(coin)\ntile coin \"c\" { set todo = todo - there }",
        "cc",
        "goal when size(todo) < 1",
    ),
    (
        "state typed: 0..2 = 0\ntile letter \"yz\"\nmove press { when here is letter and here.value == typed % 2; set typed = 1 + typed }",
        "yz",
        "goal when typed >= 2",
    ),
    (
        "state pass: bool = false\ntile barrier \"|\" { when pass }\ntile trap \"0\" { cost 6 / there.value }",
        "|||||0",
        "goal on exit",
    ),
];

const EXTRAS: &[(&str, &str)] = &[
    ("", ""),
    (
        "tile jet \"J\"\nmove fly { when here is home | jet; to any jet }",
        "J",
    ),
    ("tile stall \"uv\" { cost price[there.value] }", "uv"),
    ("board wrap cols", ""),
];

pub fn errands(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::new();
    let (declarations, symbols, goal) = dice.pick(ERRANDS);
    let (extra, more_symbols) = dice.pick(EXTRAS);
    draft.symbols += symbols;
    draft.symbols += more_symbols;
    draft.add(declarations);
    draft.add(extra);
    draft.add(dice.usually(
        "move step orthogonal",
        3,
        &["move step east, south", "move step within 1"],
    ));
    draft.add("start on home");
    draft.add(dice.usually(goal, 3, &["goal on exit"]));
    let input = draft.input(dice, "SE");
    (draft.text, input)
}
