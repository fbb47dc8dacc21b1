//! Random rule files, with inputs for them.

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Dice(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &seed.to_le_bytes().repeat(4),
        ))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn maybe<'a>(&mut self, odds: usize, options: &[&'a str]) -> &'a str {
        if self.one_in(odds) {
            self.pick(options)
        } else {
            ""
        }
    }

    /// Rows drawn from `symbols`, with each of `once` on a cell of its own.
    fn grid(&mut self, rows: usize, cols: usize, symbols: &str, once: &str) -> String {
        let symbols: Vec<char> = symbols.chars().collect();
        let mut cells: Vec<char> = (0..rows * cols).map(|_| self.pick(&symbols)).collect();
        let mut free: Vec<usize> = (0..cells.len()).collect();
        for symbol in once.chars().take(cells.len()) {
            cells[free.swap_remove(self.below(free.len()))] = symbol;
        }
        cells
            .chunks(cols)
            .map(|row| row.iter().collect::<String>() + "\n")
            .collect()
    }
}

const TILES: &str = r##"
tile floor "."
tile rock "#" solid
tile home "S"
tile exit "E"
"##;

/// A construct: its declarations, the symbols that it adds, and clauses that a move may then have.
struct Feature(&'static str, &'static str, &'static [&'static str]);

const FEATURES: &[Feature] = &[
    Feature(
        "state load: 0..2 = 0\ntile depot \"d\"\nmove take { when here is depot; cost load; set load = load + 1 }\nmove give { when here is home and here.col > 0; set load = 0 }",
        "d",
        &[],
    ),
    Feature(
        "state typed: 0..3 = 0\ntile letter \"yz\"\nmove press { when here is letter and here.value == typed % 2; set typed = typed + 1 }",
        "yz",
        &[],
    ),
    Feature(
        r#"tile mud "m" { cost 3 }"#,
        "mm",
        &["when not here is mud", "cost there.cost + here.cost"],
    ),
    Feature(r#"tile toll "t" { cost k }"#, "t", &["cost k + 1"]),
    Feature(r#"tile dear "$" { cost 3000000000 }"#, "$$", &[]),
    Feature(
        r#"tile digit "1".."4" { cost there.value }"#,
        "1234",
        &[
            "when there.value <= here.value + 2",
            "cost max(0, there.value - here.value)",
            "to here + dir * max(1, here.value)",
        ],
    ),
    Feature(
        r#"tile tree "🌲é" { value there.value + there.col; cost there.value % 3 + 1 }"#,
        "🌲é",
        &["cost there.value % 2 + 1"],
    ),
    Feature(
        r#"tile brick "B" { destructible by shoot cost 1 into floor }"#,
        "B",
        &["when not at(0, 1) is brick"],
    ),
    Feature(
        "tile wall \"W\" { destructible by crack cost 2 into cracked }\ntile cracked { destructible by dig cost k into dust }\ntile dust { cost 2 }",
        "W",
        &[],
    ),
    Feature(
        "state bombs: 0..2 = 1\ntile safe \"X\" { destructible by blast cost 0 into floor; set bombs = bombs - 1 }",
        "X",
        &[],
    ),
    Feature(
        r#"tile gate "<^" { when dir == [west, north][there.value] }"#,
        "<^",
        &[],
    ),
    Feature(
        "tile belt \">v\"\nmove ride { forced; when here is belt; to here + [east, south][here.value]; cost k }",
        ">v",
        &[],
    ),
    Feature(
        "move fall south { forced; when here.col % 3 == 0 }",
        "",
        &[],
    ),
    Feature("tile ice \"i\"", "iii", &["repeat while there is ice"]),
    Feature(
        "tile portal \"pq\"\nmove warp { when here is portal; to any portal; when there.symbol == here.symbol; cost k }",
        "pq",
        &[],
    ),
    Feature(
        "tile pad \"o\"\nmove beam { to any pad | exit; when there.row != 1; cost 3 + here.col }",
        "o",
        &[],
    ),
    Feature(
        "tile hole \"h\"\nmove drop { forced; when here is hole; to any hole | home }",
        "h",
        &[],
    ),
    Feature(
        "move blink { to any floor; when abs(there.row - here.row) + abs(there.col - here.col) == 3; cost 4 }",
        "",
        &[],
    ),
    Feature(
        "state keys: set of 0..1 = {}\ntile key \"ab\" { set keys = keys + there.value }\ntile door \"CD\" { when there.value in keys }",
        "abCD",
        &["cost 1 + size(keys)"],
    ),
    Feature(
        "state lit: bool = false\ntile switch \"!\" { set lit = not lit }\ntile lamp \"L\" { when lit; cost 2 }",
        "!L",
        &["when lit or dir != north"],
    ),
    Feature(
        "state lives: 0..k + 1 = k\ntile flame \"f\" { set lives = lives - 1 }",
        "ff",
        &["when lives > 0", "when lives != 1", "set lives = lives - 1"],
    ),
    Feature(
        "state used: 0..2 = 0\ntile thorn \"x\" { set used = used + 1 }\ntile well \"w\" { set used = 0 }",
        "xxw",
        &["when used < 2"],
    ),
    Feature(
        "state heading: direction = any\nmove turn { set heading = left(heading); cost 2 }",
        "",
        &[
            "when dir == heading",
            "when dir != -heading; set heading = dir",
            "to here + heading",
        ],
    ),
    Feature(
        "state pose: one of low, high = low",
        "",
        &["set pose = if pose == low then high else low; cost if pose == low then 1 else 3"],
    ),
    Feature(
        "state twin: cell = first(exit)",
        "",
        &["set twin = twin - dir", "when there != twin"],
    ),
    Feature(
        "state todo: set of cell = all(coin)\ntile coin \"c\" { cost if there in todo then 2 else 1; set todo = todo - there }",
        "c",
        &[],
    ),
    Feature(
        "state crates: set of cell = all(crate)\ntile crate \"K\"\nmove push orthogonal { when there in crates and not there + dir is solid; set crates = crates - there + (there + dir) }\nmove hop { to any floor | crate; when there in crates; cost 5 }",
        "K",
        &["when each not there in crates"],
    ),
    Feature(
        "tile fire \"F\"\nmap heat = distance from fire by orthogonal",
        "F",
        &["when elapsed < heat[there] + 2", "cost heat[there]"],
    ),
    Feature(
        "let seen(c) = any(d in orthogonal: scan(c, d, solid | eye) is eye)\ntile eye \"e\" solid",
        "e",
        &[
            "when not seen(there)",
            "when count(c in box(there, 2, 2): c is rock) < 2",
        ],
    ),
];

const OFFSETS: &[&str] = &[
    "orthogonal",
    "orthogonal",
    "orthogonal",
    "orthogonal, diagonal",
    "(2, 1) symmetric",
    "(1, 2) rotated",
    "within 1",
    "east, south, (-1, -1)",
    "orthogonal, above, below",
    "orthogonal, stay",
    "(k, 1) symmetric",
];
const CLAUSES: &[&str] = &[
    "blocker (1, 0)",
    "blocker (1, 0), (0, 1)",
    "when at(0, 1) is rock | outside or dir.row == 0",
    "when each not there is edge or here is edge",
    "cost 2",
    "cost 0",
    "cost if dir.row == 0 then 2 else 5",
    "cost each there.cost",
    "cost each 1",
    "cost 300",
    "repeat 1..",
    "repeat 1..k + 1",
    "repeat 1..5",
    "repeat 2..3",
    "repeat 0..2",
    "repeat 1..; cost 1",
    "repeat until blocked",
    "when (there.row + there.col) % 4 != 3",
    "when elapsed <= 6",
];
const STARTS: &[&str] = &[
    "start on any home | exit when here.col > 0 cost here.row",
    "start at (0, 0) cost 2",
    "start on any edge",
];
const GOALS: &[&str] = &[
    "goal on any edge",
    "goal on outside",
    "goal on outside when here.row > 0",
    "goal at (height - 1, width - 1)",
    "goal each floor",
    "goal farthest",
    "goal farthest exit | floor",
    "goal when here.col == width - 1 and elapsed < 9",
];
const STATE_GOALS: &[(&str, &str)] = &[
    ("state todo", "goal when todo == {}"),
    ("state todo", "goal on home when size(todo) == 0"),
    ("state keys", "goal on exit when 0 in keys"),
    ("state typed", "goal when typed >= 2"),
    ("state typed", "goal on exit when typed > 0"),
    ("state lit", "goal when lit"),
    ("state load", "goal on exit when load == 2"),
    ("state lives", "goal on exit when lives >= 1"),
    ("state twin", "goal when here == twin"),
    ("state pose", "goal on exit when pose == high"),
];

/// Any constructs together, on a few small boards.
pub fn mixture(dice: &mut Dice) -> (String, String) {
    let mut rules = format!(
        "input {{ cases until eof {{ read k, levels, rows, cols; grid levels, rows, cols }} }}{TILES}"
    );
    let (mut symbols, mut own_clauses) = (String::from("......#"), Vec::new());
    for _ in 0..dice.below(4) {
        let Feature(declarations, more, clauses) = &FEATURES[dice.below(FEATURES.len())];
        if !rules.contains(declarations) {
            rules += &format!("{declarations}\n");
            symbols += more;
            own_clauses.extend(*clauses);
        }
    }
    for name in 0..1 + dice.below(2) {
        let mut clauses = vec![dice.maybe(3, CLAUSES), dice.maybe(4, CLAUSES)];
        clauses.extend((!own_clauses.is_empty()).then(|| dice.maybe(2, &own_clauses)));
        rules += &format!(
            "move m{name} {} {{ {} }}\n",
            dice.pick(OFFSETS),
            clauses.join("; ")
        );
    }
    let state_goals: Vec<&str> = STATE_GOALS
        .iter()
        .filter(|(needs, _)| rules.contains(needs))
        .map(|(_, goal)| *goal)
        .collect();
    let goal = if state_goals.is_empty() || dice.one_in(3) {
        dice.maybe(3, GOALS)
    } else {
        dice.pick(&state_goals)
    };
    for statement in [
        Some(dice.maybe(5, STARTS))
            .filter(|start| !start.is_empty())
            .unwrap_or("start on home"),
        if goal.is_empty() {
            "goal on exit"
        } else {
            goal
        },
        dice.maybe(8, &["board wrap rows, cols", "board wrap cols"]),
        dice.maybe(12, &["board margin 1 floor"]),
        dice.maybe(10, &["limit 5", "limit k + 2"]),
        dice.maybe(12, &["minimize max"]),
    ] {
        rules += &format!("{statement}\n");
    }
    let mut input = String::new();
    for _ in 0..3 {
        let (levels, rows, cols) = (
            if dice.one_in(8) { 2 } else { 1 },
            1 + dice.below(5),
            2 + dice.below(5),
        );
        input += &format!(
            "{} {levels} {rows} {cols}\n{}",
            dice.below(3),
            dice.grid(levels * rows, cols, &symbols, "SE")
        );
    }
    (rules, input)
}

/// Rules for the word-parallel engine, on a run of boards of one size that fit in a word.
pub fn pocket_boards(dice: &mut Dice) -> (String, String) {
    let (rules, _) = leapers(dice);
    let (rows, cols) = (1 + dice.below(10), 2 + dice.below(11));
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
