//! Rules and inputs that between them use every construct that a view must cope with.

pub type Puzzle = (&'static str, &'static str);

pub const TANK: Puzzle = ("extends \"tank\"", "3 4\nYBEB\nEERE\nSSTE\n0 0\n");
pub const THREE_TANKS: Puzzle = (
    "extends \"tank\"",
    "1 2\nYT\n1 3\nYBT\n2 4\nYESE\nEBST\n0 0\n",
);

pub const MARKUP: Puzzle = (
    "tile less \"<\"; tile amp \"&\" solid; tile quote \"\\\"\"; tile odd \"\x1b\u{ffff}\"; tile end \">\"
     move step orthogonal; start on quote; goal on end",
    "\"<<&\n&\x1b\u{ffff}>\n",
);

/// The goal is a step away in the first case and never met in the second, and the state has no end.
pub const ENDLESS: Puzzle = (
    "input { cases until eof { read wanted; grid 1, 2 } }
     tile floor \".\"; state steps: 0..1000000000000 = 0
     move step orthogonal { set steps = steps + 1 }
     start at (0, 0); goal when steps == wanted",
    "1 ..\n-1 ..\n",
);

pub const ALL: [(&str, Puzzle); 13] = [
    ("tank", TANK),
    ("no_route", ("extends \"tank\"", "2 4\nYESE\nEBST\n")),
    ("leaper", ("extends \"knight\"", "3 5\nS...D\n.#...\n.....\n")),
    ("markup", MARKUP),
    (
        "levels",
        (
            "input { grid 2, 2, 2 }; tile floor \".\"; tile wall \"#\" solid
             state last: cell = here
             move step orthogonal, above, below { set last = here }
             start at (0, 0, 0); goal at (1, 1, 1)",
            "..\n##\n\n#.\n#.\n",
        ),
    ),
    (
        "margin",
        (
            "tile floor \".\"; tile wall \"#\" solid; tile verge; board margin 50 verge
             move step orthogonal; start at (0, 0); goal at (0, 2)",
            ".#.\n",
        ),
    ),
    (
        "wrapping_rider",
        (
            "tile floor \".\"; tile wall \"#\" solid; board wrap cols
             move ride orthogonal { repeat 1.. }; start at (0, 1); goal at (2, 3)",
            "..#..\n###.#\n###.#\n",
        ),
    ),
    (
        "numbers",
        (
            "input { grid of numbers }; tile hill 0..; minimize max
             move climb orthogonal { cost abs(there.value - here.value) }
             start at (0, 0) cost 2; goal at (1, 2)",
            "1 250 3\n4 10 12\n",
        ),
    ),
    (
        "wide_symbols",
        (
            "tile floor \".\"; tile tree \"🌲\" solid; tile rock \"岩\" solid; tile mark \"\u{301}\"
             move step orthogonal; start at (0, 0); goal on outside when here.col == 4",
            "..🌲岩\n岩...\n.\u{301}🌲.\n",
        ),
    ),
    (
        "no_symbols",
        (
            "input { read row; fill 3, 3 with floor; put rock at (row, 1); put pit at (0, 1) }
             tile floor; tile rock solid; tile pit solid
             move step orthogonal; start at (0, 0); goal farthest",
            "1\n",
        ),
    ),
    (
        "each",
        (
            "tile floor \".\"; tile wall \"#\" solid; tile post \"p\"
             move step orthogonal; start at (0, 0); goal each post",
            "p.p#p\n",
        ),
    ),
    (
        "state_and_portals",
        (
            "state keys: set of 0..1 = {}; state heading: direction = stay; state mood: one of calm, dizzy = calm
             tile floor \".\"; tile wall \"#\" solid; tile portal \"O\"
             tile key \"ab\" { set keys = keys + there.value }; tile door \"AB\" { when there.value in keys }
             move step orthogonal { when mood == calm; set heading = dir }
             move warp { when here is portal; to any portal; cost 0; set mood = dizzy }
             move rest { set mood = calm }
             start at (0, 1); goal at (0, 6)",
            "b.O#OB.\n",
        ),
    ),
    (
        "remembered",
        (
            "state bombs: 0..1 = 1; tile floor \".\"
             tile rock \"#\" { destructible by blast cost 3 into floor; set bombs = bombs - 1 }
             move step orthogonal; start at (0, 0); goal at (0, 2)",
            "..#\n",
        ),
    ),
];

/// A tank's board of this size, whose steel never closes a way.
pub fn field(rows: usize, cols: usize) -> String {
    let mut seed = 1_u32;
    let mut tile = |row, col| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        match (row, col) {
            (0, 0) => 'Y',
            _ if (row, col) == (rows - 1, cols - 1) => 'T',
            _ if row % 2 == 1 && col % 2 == 1 && seed >> 31 == 1 => 'S',
            _ => char::from(b"EEEB"[(seed >> 30) as usize]),
        }
    };
    let lines = (0..rows).map(|row| (0..cols).map(|col| tile(row, col)).collect::<String>() + "\n");
    format!("{rows} {cols}\n{}", lines.collect::<String>())
}
