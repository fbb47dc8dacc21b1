//! The parts that random rules are put together from.

/// A construct: its declarations, the symbols that it adds, and clauses that a move may then have.
pub struct Feature(
    pub &'static str,
    pub &'static str,
    pub &'static [&'static str],
);

pub const FEATURES: &[Feature] = &[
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
        "tile pier \"P\"\nmove sail { to any pier | exit; when here is home or there.col != here.col; cost if there.row == here.row then 1 else 2 + here.col + there.row }",
        "P",
        &[],
    ),
    Feature(
        "tile mast \"M\"\nmove signal { to any mast; when there.symbol != here.symbol; cost here.row + there.col + 1 }",
        "MM",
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
        &[
            "when used < 2",
            "set used = used + (if there.row == 1 then 1 else 0)",
        ],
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
    Feature(
        r#"tile stall "uv" { cost price[there.value] }"#,
        "uv",
        &["cost price[k]", "when there.cost <= max(p in price: p)"],
    ),
    Feature(
        r#"tile sign "jl" { when there.symbol in allowed }"#,
        "jl",
        &[
            "when there.symbol != allowed[0]",
            "when there is floor | exit or there.symbol in allowed",
        ],
    ),
    Feature(
        "state rank: 0..2 = 0\ntile badge \"56\" { set rank = if rank == 0 then there.value - 4 else rank }\ntile fare \"g\" { cost rank }",
        "56gg",
        &[
            "cost 1",
            "cost 1",
            "when there.cost != 1 or there is floor | exit",
        ],
    ),
    Feature(
        r#"tile ramp "r" { cost if dir == east then 5 else 1 }"#,
        "rrr",
        &[
            "when here.cost == 1; cost there.cost + here.row",
            "when here.cost < 2",
            "repeat 1..here.cost",
        ],
    ),
    Feature(
        "state pass: bool = false\ntile ticket \"T\" { set pass = true }\ntile barrier \"|\" { when pass }\ntile trap \"0\" { cost 6 / there.value }",
        "||0",
        &[],
    ),
    Feature(
        "state fuel: 0..2 = 2\ntile sand \"s\" { set fuel = fuel - 1 }\ntile jet \"J\"\nmove fly { when here is home | jet; to any jet }",
        "sJ",
        &[],
    ),
];

pub const OFFSETS: &[&str] = &[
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
pub const CLAUSES: &[&str] = &[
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
    "wait until 2 * there.row + k",
    "wait until if there is floor then 0 else 5",
    "cost 1 + (first(home) + west).col % 3",
    "when there != first(exit) + north",
];
pub const STARTS: &[&str] = &[
    "start on any home | exit when here.col > 0 cost here.row",
    "start on any floor | home when count(d in orthogonal: (here + d) is rock) == 1",
    "start at (0, 0) cost 2",
    "start on any edge",
];
pub const GOALS: &[&str] = &[
    "goal on any edge",
    "goal on outside",
    "goal on outside when here.row > 0",
    "goal at (height - 1, width - 1)",
    "goal each floor",
    "goal farthest",
    "goal farthest exit | floor",
    "goal when here.col == width - 1 and elapsed < 9",
];
pub const STATE_GOALS: &[(&str, &str)] = &[
    ("state todo", "goal when todo == {}"),
    ("state todo", "goal on home when size(todo) == 0"),
    ("state keys", "goal on exit when 0 in keys"),
    ("state typed", "goal when typed >= 2"),
    ("state typed", "goal on exit when typed > 0"),
    ("state lit", "goal when lit"),
    ("state load", "goal on exit when load == 2"),
    ("state lives", "goal on exit when lives >= 1"),
    ("state twin", "goal when here == twin"),
    ("state rank", "goal on any fare when here.cost == 2"),
    ("state rank", "goal when here.cost == 2"),
    ("state todo", "goal when size(todo) < 1"),
    ("state pose", "goal on exit when pose == high"),
];
