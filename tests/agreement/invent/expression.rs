//! Random expressions for a move's clauses, in many spellings. Some fail on some cells.

use super::Dice;

/// The sets of cells that the rules have, besides what all rules have.
pub struct Vocabulary {
    sets: Vec<&'static str>,
}

const NUMBERS: &[&str] = &[
    "0",
    "0",
    "1",
    "1",
    "2",
    "3",
    "-1",
    "-2",
    "k",
    "n",
    "n",
    "width",
    "dir.row",
    "price[k]",
    "size(allowed)",
    "size(bits(n) - bits(k))",
    "size(bits(n) + bits(k))",
    "sorted(list(p in price: p - n))[1]",
    "bisect(i in 0..4: i > n + k)",
    "first(p in 0..3: p >= n)",
    "sum(c in all(rock): c.value + 1)",
    "count(i in 0..n: i != here.col)",
];
const CELLS: &[&str] = &["here", "here", "there", "there", "first(home)", "at(0, 1)"];
const OFFSETS: &[&str] = &[
    "dir",
    "-dir",
    "west",
    "left(north)",
    "right(dir)",
    "east * 2",
    "dir * k",
];
const COMPARISONS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];
const TILES: &[&str] = &["floor", "rock", "solid", "edge", "home | exit"];

impl Vocabulary {
    pub fn of(rules: &str) -> Self {
        let mut sets = vec!["all(rock)"];
        for name in ["todo", "crates"] {
            if rules.contains(&format!("state {name}")) {
                sets.push(name);
            }
        }
        Self { sets }
    }

    pub fn number(&self, dice: &mut Dice, depth: usize) -> String {
        if depth == 0 || dice.one_in(4) {
            return dice.pick(NUMBERS).into();
        }
        let left = self.number(dice, depth - 1);
        let right = self.number(dice, depth - 1);
        match dice.below(16) {
            0..=4 => format!("({left} {} {right})", dice.pick(&["+", "+", "-", "*"])),
            5 => format!(
                "({left} {} {})",
                dice.pick(&["/", "%"]),
                dice.pick(&["2", "3", "-2", &right])
            ),
            6 => format!("{}({left}, {right})", dice.pick(&["min", "max"])),
            7 => format!("{}({left})", dice.pick(&["abs", "-"])),
            8 => format!(
                "(if {} then {left} else {right})",
                self.test(dice, depth - 1)
            ),
            9..=11 => format!(
                "{}.{}",
                cell(dice),
                dice.pick(&["row", "col", "value", "cost"])
            ),
            12 => format!("price[{left} % 3]"),
            13 => {
                let fold = dice.pick(&["sum", "min", "max", "product"]);
                let filter = dice.maybe(2, &["when p != n", "when p > 0"]);
                format!("{fold}(p in price {filter}: p + {left})")
            }
            14 => format!("size({})", dice.pick(&self.sets)),
            _ => format!("min({left}, never)"),
        }
    }

    pub fn test(&self, dice: &mut Dice, depth: usize) -> String {
        let deeper = depth.saturating_sub(1);
        let set = dice.pick(&self.sets);
        match dice.below(if depth == 0 { 7 } else { 14 }) {
            0..=2 => {
                let left = self.number(dice, deeper);
                let right = self.number(dice, deeper);
                format!("({left} {} {right})", dice.pick(COMPARISONS))
            }
            3 => format!("({} is {})", cell(dice), dice.pick(TILES)),
            4 => format!("({} in {set})", cell(dice)),
            5 => format!("(size({set}) {} {})", dice.pick(COMPARISONS), dice.below(2)),
            6 => dice
                .pick(&[
                    "true",
                    "false",
                    "(dir != west)",
                    "(there.symbol in allowed)",
                ])
                .into(),
            7 | 8 => format!("(not {})", self.test(dice, deeper)),
            9..=11 => {
                let left = self.test(dice, deeper);
                let right = self.test(dice, deeper);
                format!(
                    "({left} {} {right})",
                    dice.pick(&["and", "or", "or", "==", "!="])
                )
            }
            12 => {
                let [test, one, other] = [deeper, 0, 0].map(|depth| self.test(dice, depth));
                format!("(if {test} then {one} else {other})")
            }
            _ => {
                let body = dice.pick(&["true", "false", "c.row != there.row", "c.col < k"]);
                let filter = dice.maybe(3, &["when c.row == here.row"]);
                format!(
                    "{}(c in {set} {filter}: {body})",
                    dice.pick(&["any", "every"])
                )
            }
        }
    }
}

fn cell(dice: &mut Dice) -> String {
    let cell = dice.pick(CELLS);
    if dice.one_in(3) {
        format!("({cell} {} {})", dice.pick(&["+", "-"]), dice.pick(OFFSETS))
    } else {
        cell.into()
    }
}
