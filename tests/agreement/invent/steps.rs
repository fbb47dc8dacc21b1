//! Random blocks of steps. They may use the tiles `crate` and `gem`, and the states `n`, `body` and `tally`.

use super::Dice;

/// What a block can name.
#[derive(Clone)]
pub struct Names {
    pub cells: Vec<&'static str>,
    pub offset: &'static str,
    /// What is set to put the piece elsewhere, if there is a piece.
    pub piece: Option<&'static str>,
}

const COLLECTIONS: &[&str] = &[
    "now(crate)",
    "now(crate | gem)",
    "now(gem)",
    "body",
    "all(exit | gem)",
    "now(crate) + all(home)",
    "group(first(exit), now(crate | gem | exit))",
    "box((0, 0), 1, 2)",
    "set(e in now(gem | crate) when e.col > 0: e + west)",
];

impl Names {
    fn cell(&self, dice: &mut Dice) -> String {
        let cell = dice.pick(&self.cells);
        match dice.below(6) {
            0 | 1 => format!("({cell} + {})", self.offset),
            2 => format!("({cell} + {})", dice.pick(&["north", "east"])),
            _ => cell.into(),
        }
    }

    pub fn test(&self, dice: &mut Dice) -> String {
        let cell = self.cell(dice);
        match dice.below(12) {
            0..=2 => format!(
                "{cell} is {}",
                dice.pick(&["crate", "gem", "floor | home", "not solid | crate"])
            ),
            3 => format!("{cell}.symbol == 'a'"),
            4 => format!("{cell}.value + {cell}.cost > 1"),
            5 => format!(
                "{cell} {} {}",
                dice.pick(&["in", "not in"]),
                dice.pick(COLLECTIONS)
            ),
            6 => format!("size({}) > n", dice.pick(COLLECTIONS)),
            7 => format!(
                "any(e in {}: e + south is not floor)",
                dice.pick(COLLECTIONS)
            ),
            8 => format!("scan({cell}, east, crate | solid) is crate"),
            9 => format!(
                "now(gem) {} {}",
                dice.pick(&["==", "!="]),
                dice.pick(&["{}", "all(gem)", "{(0, 1), first(exit)}"])
            ),
            10 => "tally[n % 2] == 1".into(),
            _ => "n != 1".into(),
        }
    }

    pub fn block(&self, dice: &mut Dice, depth: usize) -> String {
        let steps = (0..1 + dice.below(2)).map(|_| self.step(dice, depth));
        format!("{{ {} }}", Vec::from_iter(steps).join("; "))
    }

    fn step(&self, dice: &mut Dice, depth: usize) -> String {
        let (cell, other, offset) = (self.cell(dice), self.cell(dice), self.offset);
        // Without its test, a step off the board is an error.
        let guarded = |dice: &mut Dice, step: String| match dice.one_in(12) {
            true => step,
            false => format!("if {cell} is not outside and {other} is not outside {{ {step} }}"),
        };
        match dice.below(if depth == 0 { 9 } else { 18 }) {
            0..=2 => {
                let tile = dice.pick(&["floor", "floor", "crate", "rock", "gem"]);
                let symbol = dice.maybe(2, &["symbol 'b'", "symbol 'a' + n % 2"]);
                let step = format!("put {tile} at {cell} {}", if tile == "gem" { symbol } else { "" });
                guarded(dice, step)
            }
            3 | 4 => guarded(dice, format!("swap {cell}, {other}")),
            5 => dice.pick(&["set n = (n + 1) % 3", "set n = n + 1", "set tally[n % 2] = 1 - tally[0]", "set tally = [tally[1], n]"]).into(),
            6 => format!("set body = take({}, 2)", dice.pick(&["[C] + body", "body + [C]", "list(e in body: e + south)", "sorted(body + [C])"]).replace('C', &cell)),
            7 => match self.piece {
                Some(piece) => format!("if {} {{ set {piece} = {cell} }}", self.test(dice)),
                None => format!("if {} {{ fail }}", self.test(dice)),
            },
            8 => format!("shift {} by {offset} leaving floor", dice.pick(COLLECTIONS)),
            9 | 10 => format!("if {} {}", self.test(dice), self.block(dice, depth - 1)),
            11 => format!("if {} {} else {}", self.test(dice), self.block(dice, depth - 1), if dice.one_in(3) { "{ fail \"no\" }".into() } else { self.block(dice, depth - 1) }),
            12..=14 => {
                let name = ["c", "d"][depth % 2];
                let inner = Self { cells: vec![name, name, self.cells[0]], ..self.clone() };
                let toward = format!("toward {offset}");
                let manner = [dice.maybe(2, &[&toward, "toward (1, -2)"]), dice.maybe(3, &["together"])].join(" ");
                format!("for {name} in {} {manner} {}", dice.pick(COLLECTIONS), inner.block(dice, depth - 1))
            }
            15 => {
                let name = ["p", "q"][depth % 2];
                let inner = Self { cells: vec![name], ..self.clone() };
                let body = inner.step(dice, depth - 1);
                format!("if true {{ keep {name} = {cell}; keep {name}s = 0; while {name} is not solid and {name}s < 3 {{ {body}; set {name} = {name} + east; set {name}s = {name}s + 1 }} }}")
            }
            16 => format!("if true {{ keep seen = {{{cell}}}; for e in now(crate | gem) {{ if e + west in seen or e + north in seen {{ set seen = seen + e }} }}; set n = size(seen) % 3 }}"),
            _ => "while any(e in now(crate): e + south is floor and e.row + 1 < height) and n == 0 { keep e = first(e in now(crate): e + south is floor and e.row + 1 < height); swap e, e + south; set n = e.col % 2 }".into(),
        }
    }
}
