//! Random rule files, with inputs for them.

mod crowds;
mod dice;
mod errands;
mod expression;
mod features;
mod grids;
mod leapers;
mod mechanisms;
mod planned;
mod searches;
mod steps;
mod turns;

pub use crowds::crowds;
pub use dice::Dice;
pub use errands::errands;
use expression::Vocabulary;
use features::{CLAUSES, FEATURES, Feature, GOALS, OFFSETS, STARTS, STATE_GOALS};
pub use grids::grids;
pub use leapers::{leapers, tiny_boards};
pub use mechanisms::mechanisms;
pub use planned::planned;
pub use searches::searches;
pub use turns::turns;

const INPUT: &str = "input { cases until eof {
  read levels, rows, cols; grid levels, rows, cols
  read queries
  cases queries { read k, allowed: word; repeat 3 { read price } }
} }";

const TILES: &str = r##"
tile floor "."
tile rock "#" solid
tile home "S"
tile exit "E"
"##;

/// Rules being put together.
struct Draft {
    text: String,
    /// What the boards are drawn from.
    symbols: String,
    /// The clauses that the features so far let a move have.
    clauses: Vec<&'static str>,
    longest_side: usize,
}

impl Draft {
    fn new() -> Self {
        Self {
            text: format!("{INPUT}{TILES}"),
            symbols: "......#".into(),
            clauses: Vec::new(),
            longest_side: 5,
        }
    }

    fn with_features(dice: &mut Dice) -> Self {
        let mut draft = Self::new();
        for _ in 0..dice.below(4) {
            draft.add_feature(dice, |_| true);
        }
        draft
    }

    /// Picks a feature, and adds it if it is new and its declarations fit.
    fn add_feature(&mut self, dice: &mut Dice, fits: fn(&str) -> bool) {
        let Feature(declarations, symbols, clauses) = &FEATURES[dice.below(FEATURES.len())];
        if fits(declarations) && !self.text.contains(declarations) {
            self.add(declarations);
            self.symbols += symbols;
            self.clauses.extend(*clauses);
        }
    }

    fn add(&mut self, statement: &str) {
        self.text += statement;
        self.text.push('\n');
    }

    fn moves(&self, dice: &mut Dice) -> String {
        let mut moves = String::new();
        for name in 0..1 + dice.below(2) {
            let mut clauses = vec![dice.maybe(3, CLAUSES), dice.maybe(4, CLAUSES)];
            if !self.clauses.is_empty() {
                clauses.push(dice.maybe(2, &self.clauses));
            }
            let offsets = dice.pick(OFFSETS);
            moves += &format!("move m{name} {offsets} {{ {} }}\n", clauses.join("; "));
        }
        moves
    }

    fn goal(&self, dice: &mut Dice) -> &'static str {
        let of_states: Vec<&str> = STATE_GOALS
            .iter()
            .filter(|(needs, _)| self.text.contains(needs))
            .map(|(_, goal)| *goal)
            .collect();
        if of_states.is_empty() || dice.one_in(3) {
            dice.usually("goal on exit", 3, GOALS)
        } else {
            dice.pick(&of_states)
        }
    }

    fn add_query(&mut self, dice: &mut Dice) {
        self.add(dice.usually("start on home", 5, STARTS));
        self.add(self.goal(dice));
        self.add(dice.maybe(6, &["board wrap rows, cols", "board wrap cols"]));
        self.add(dice.maybe(12, &["board margin 1 floor"]));
        self.add(dice.maybe(10, &["limit 5", "limit k + 2"]));
        self.add(dice.maybe(12, &["minimize max"]));
    }

    /// A few small boards, with each of `once` on them once. A case often repeats the values, the
    /// board or the size of the one before, so that a solver is tempted to keep what it should not.
    fn input(&self, dice: &mut Dice, once: &str) -> String {
        let mut input = String::new();
        let mut values = String::new();
        let mut sizes = [0; 3];
        for board in 0..3 {
            if board == 0 || dice.one_in(2) {
                let levels = if dice.one_in(8) { 2 } else { 1 };
                sizes = [
                    levels,
                    1 + dice.below(self.longest_side),
                    2 + dice.below(self.longest_side),
                ];
            }
            let [levels, rows, cols] = sizes;
            let grid = dice.grid(levels * rows, cols, &self.symbols, once);
            let queries = if dice.one_in(3) { 2 } else { 1 };
            input += &format!("{levels} {rows} {cols}\n{grid}{queries}\n");
            for _ in 0..queries {
                if values.is_empty() || dice.one_in(2) {
                    let [k, a, b, c] = [3, 4, 4, 4].map(|bound| dice.below(bound));
                    values = format!("{k} {} {a} {b} {c}\n", dice.pick(&["j", "lj", "#.l"]));
                }
                input += &values;
            }
        }
        input
    }
}

/// Any constructs together.
pub fn mixture(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::with_features(dice);
    draft.add(&draft.moves(dice));
    draft.add_query(dice);
    let input = draft.input(dice, "SE");
    (draft.text, input)
}

/// Moves whose clauses are random expressions.
pub fn formulas(dice: &mut Dice) -> (String, String) {
    let mut draft = Draft::with_features(dice);
    draft.add("state n: 0..3 = k");
    let words = Vocabulary::of(&draft.text);
    for name in 0..1 + dice.below(2) {
        let mut clauses = Vec::new();
        if dice.one_in(2) {
            clauses.push(format!("when {}", words.test(dice, 3)));
        }
        if dice.one_in(2) {
            clauses.push(format!("cost {} % 4", words.number(dice, 3)));
        }
        if dice.one_in(3) {
            clauses.push(format!("set n = {}", words.number(dice, 2)));
        }
        let offsets = dice.pick(OFFSETS);
        draft.add(&format!(
            "move m{name} {offsets} {{ {} }}",
            clauses.join("; ")
        ));
    }
    draft.add_query(dice);
    let input = draft.input(dice, "SE");
    (draft.text, input)
}
