//! Rules whose moves change the board, choose, or head for a goal by an estimate.

use super::steps::Names;
use super::{Dice, Draft};

const DECLARATIONS: &str = r#"tile crate "X"
tile gem "ab"
state n: 0..2 = 0
state body: list of cell = []
state tally: list of 0..1 = [0, 1]"#;

const EXTRAS: &[(&str, &str)] = &[
    (
        r#"tile brick "B" { destructible by dig cost k into floor }"#,
        "B",
    ),
    (r#"tile mud "m" { cost 2 + n }"#, "m"),
    (r#"tile tree "🌲é" { when n != 1 }"#, "🌲é"),
];

const CLAUSES: &[&str] = &[
    "repeat until blocked",
    "repeat 1..2",
    "blocker (1, 0), (0, 1)",
    "forced; when here is gem",
    "choose i in 0..1; cost 1 + i; set n = i",
    "choose c in now(crate); when c.row == there.row",
    "choose a in [0, 2]; choose b in a..2; set n = b; cost 1 + a",
    "cost there.value + size(body)",
    "wait until size(now(gem))",
];

const BOARD_GOALS: &[&str] = &[
    "goal when now(gem) == {}",
    "goal when now(crate) != all(crate) and n == 1",
    "goal when first(exit) is crate",
    "goal when size(now(floor)) > size(all(floor))",
    "goal when size(body) == 2 and tally[0] == 1",
    "goal when true cost 3 * size(now(gem)) + size(now(crate))",
];

const PIECE_GOALS: &[&str] = &[
    "goal on exit",
    "goal on exit",
    "goal on exit when now(gem) != all(gem)",
    "goal on any floor | exit cost if here is exit then n else 6 - here.col % 3",
    "goal on exit cost if n == 0 then never else 2 - n",
    "goal on outside",
    "goal each floor",
];

fn with_piece(draft: &mut Draft, dice: &mut Dice) {
    let then = Names {
        cells: vec!["there", "there", "here", "at(0, 1)"],
        offset: "dir",
        piece: Some("there"),
    };
    let course = dice.usually(
        "orthogonal {",
        3,
        &[
            "east, south, stay {",
            "(1, 1) rotated {",
            "{ to any gem | exit;",
        ],
    );
    let guard = if dice.one_in(4) {
        format!("when {}", then.test(dice))
    } else {
        String::new()
    };
    let block = if dice.one_in(5) {
        String::new()
    } else {
        format!("then {}", then.block(dice, 2))
    };
    draft.add(&format!(
        "move m {course} {}; {guard}; {block} }}",
        dice.maybe(2, CLAUSES)
    ));
    draft.add(dice.maybe(3, &["move walk east, south"]));
    if dice.one_in(3) {
        let after = Names {
            cells: vec!["here"],
            offset: "south",
            piece: Some("here"),
        };
        draft.add(&format!("after {}", after.block(dice, 2)));
    }
    let has_pieces = dice.one_in(6) && !draft.text.contains("brick");
    draft.add(if has_pieces {
        "pieces on home | exit"
    } else {
        "start on home"
    });
    let goals = if dice.one_in(3) {
        BOARD_GOALS
    } else {
        &PIECE_GOALS[..if has_pieces { 5 } else { PIECE_GOALS.len() }]
    };
    draft.add(dice.pick(goals));
}

fn without_piece(draft: &mut Draft, dice: &mut Dice) {
    if dice.one_in(2) {
        let names = Names {
            cells: vec!["here", "there"],
            offset: "dir",
            piece: None,
        };
        let (offsets, tiles) = (
            dice.pick(&["", "orthogonal", "(0, 2) rotated"]),
            dice.pick(&["crate", "gem | crate", "rock | exit"]),
        );
        let clause = dice.maybe(3, CLAUSES);
        draft.add(&format!(
            "move m {offsets} {{ from any {tiles}; {clause}; then {} }}",
            names.block(dice, 1)
        ));
    } else {
        let names = Names {
            cells: vec!["first(exit)", "first(home)"],
            offset: "dir",
            piece: None,
        };
        let clause = dice.maybe(3, &["choose i in 0..1; set n = i", "cost 1 + n"]);
        draft.add(&format!(
            "move m orthogonal {{ {clause}; then {} }}",
            names.block(dice, 2)
        ));
    }
    draft.add(dice.usually("start with board", 5, &["start with board cost k"]));
    draft.add(dice.pick(BOARD_GOALS));
}

/// None is too high, though some fall by more than a move costs.
const ESTIMATES: &[&str] = &[
    "estimate away",
    "estimate if here.col % 2 == 0 then away else -1",
    "estimate max(away, size(now(gem)))",
    "estimate if first(exit) is solid then never else size(now(gem)) * (here.row % 2)",
];

fn with_estimate(draft: &mut Draft, dice: &mut Dice) {
    draft.add("let away = abs(here.row - first(exit).row) + abs(here.col - first(exit).col)");
    let cost = dice.pick(&[
        "cost 1",
        "cost 1 + there.col % 3",
        "choose i in 0..1; cost 1 + 2 * i + n; set n = 1 - i",
    ]);
    draft.add(&format!(
        "move m orthogonal {{ {cost}; then {{ if there is gem {{ put floor at there }} }} }}"
    ));
    draft.add("start on home");
    draft.add(&format!(
        "goal on exit when now(gem) == {{}} {}",
        dice.maybe(3, &["cost 3 * n"])
    ));
    draft.add(dice.pick(ESTIMATES));
}

fn with_near_set(draft: &mut Draft, dice: &mut Dice) {
    let reach = dice.pick(&["1", "2", "5"]);
    let offsets = dice.pick(&["east, south", "orthogonal"]);
    draft.add(&format!(
        "state paid: set of cell = {{}}
         move m {offsets} {{
           choose d in [north, east]
           cost 1 + sum(c in {{there, there + d}} - paid: c.value)
           set paid = set(c in paid + {{there, there + d}} when c is gem | crate and abs(c.row - there.row) + abs(c.col - there.col) <= {reach}: c)
         }}
         start on home
         goal on exit"
    ));
}

pub fn turns(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::new();
    draft.add(DECLARATIONS);
    draft.symbols += "XXab";
    draft.longest_side = 3;
    if dice.one_in(3) {
        let (tile, symbols) = dice.pick(EXTRAS);
        draft.add(tile);
        draft.symbols += symbols;
    }
    let kinds = [
        with_piece,
        with_piece,
        with_piece,
        with_piece,
        without_piece,
        without_piece,
        with_estimate,
        with_near_set,
    ];
    dice.pick(&kinds)(&mut draft, dice);
    if !draft.text.contains("estimate") {
        // With a wide margin, a position lists the changed cells. The limit keeps the positions few.
        let boards = [
            "limit 4\nboard wrap cols",
            "limit 3\nboard margin 1 floor",
            "limit 3\nboard margin 26 floor",
            "limit 2\nboard margin 26 floor",
        ];
        draft.add(dice.usually("limit 5", 2, &boards));
    }
    let has_plain_goal = !draft
        .text
        .lines()
        .any(|line| line.starts_with("goal") && (line.contains("cost") || line.contains("each")));
    if has_plain_goal && dice.one_in(4) {
        let counts = "\"{same.routes(3)} {same.cost}\"";
        draft.add(&format!(
            "search same {{ }}\noutput {counts}\notherwise {counts}"
        ));
    }
    let input = draft.input(dice, "SE");
    (draft.text, input)
}
