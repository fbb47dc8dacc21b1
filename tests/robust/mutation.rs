//! Mutated files never panic or hang, and a re-spelt input keeps its answer.

use std::time::Duration;

use gridrule::{Input, Options, Rules, Solver};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{CORNERS, answers, formats, load, render, shown};

const FRAGMENTS: &[&str] = &[
    "",
    " ",
    "\n",
    "\r",
    "\t",
    "\0",
    "\x1b",
    "\u{a0}",
    "é",
    "🙂",
    "“",
    "\"",
    "\"\"\"",
    "'",
    "\\",
    "#",
    ",",
    ";",
    ".",
    "..",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "-",
    "0",
    "1",
    "99",
    "9223372036854775807",
    " never ",
    " here ",
    " if ",
    " any ",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Where to edit, how many characters to remove, and what to put there.
type Edit = (Index, usize, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((any::<Index>(), 0..4_usize, select(FRAGMENTS)), 1..4)
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let mut symbols: Vec<char> = text.chars().collect();
    for (place, removed, fragment) in edits {
        let start = place.index(symbols.len() + 1);
        symbols.splice(start..symbols.len().min(start + removed), fragment.chars());
    }
    symbols.into_iter().collect()
}

/// Each case gets an answer, or an error that can be drawn.
fn exercise(rules: &Rules, text: &str) {
    let input = Input::new("test.txt", text);
    let mut solver = Solver::new(
        rules,
        &Options::new()
            .max_memory(1 << 22)
            .timeout(Some(Duration::from_secs(1))),
    );
    for case in rules.cases(&input).take(20) {
        if let Err(error) = case.and_then(|case| solver.solve(&case)) {
            assert!(!shown(&error).is_empty());
        }
    }
}

#[test]
fn each_format_reads_its_sample() {
    for format in formats::ALL {
        assert!(!answers(&format.load(), format.sample).is_empty());
    }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn mutated_inputs(format in any::<Index>(), edits in edits()) {
        let format = format.get(formats::ALL);
        exercise(&format.load(), &edited(format.sample, &edits));
    }

    #[test]
    fn mutated_rules(file in any::<Index>(), edits in edits()) {
        let bundled = Rules::bundled().map(|(_, text)| (text, ""));
        let files: Vec<_> = bundled.chain(formats::ALL.iter().map(|format| (format.rules, format.sample))).collect();
        let (text, sample) = file.get(&files);
        match Rules::parse("test.rules", &edited(text, &edits)) {
            Ok(rules) => {
                prop_assert!(rules.warnings().iter().all(|warning| render::checked(warning).contains("test.rules")
                    || text.contains("extends")));
                exercise(&rules, rules.examples().next().map_or(sample, |example| example.input));
            }
            Err(error) => prop_assert!(!shown(&error).contains("kw_")),
        }
    }

    #[test]
    fn a_respelt_input_keeps_its_answers(
        boards in prop::collection::vec((1..5_usize, 1..5_usize, prop::collection::vec(select(&["a", "b", "#", "é"][..]), 16)), 1..4),
        line_end in select(&["\n", "\r\n", "\r", " \n", "\n\n", "\n\t", "\u{a0}\r\n", " "][..]),
        between_sizes in select(&[" ", ",", ", ", "\t", "\u{a0}", "\n"][..]),
        between_cells in select(&["", " ", "\t", "\u{a0}"][..]),
        ending in select(&["", "0 0", "0  0\n", "0 0\nnotes", "\x1a"][..]),
        upper in any::<bool>(),
    ) {
        let tiles = "tile low \"a\"\ntile high \"bé\" { cost 3 }\ntile wall \"#\" solid";
        let rules = load(&format!("input {{ cases until \"0 0\" {{ read r, c; grid r, c }} }}\n{tiles}{CORNERS}"));
        let spell = |line_end: &str, between_sizes: &str, between_cells: &str| -> String {
            let board = |(rows, cols, cells): &(usize, usize, Vec<&str>)| {
                let lines: Vec<_> = cells.chunks(*cols).take(*rows).map(|row| row.join(between_cells)).collect();
                format!("{rows}{between_sizes}{cols}{line_end}{}{line_end}", lines.join(line_end))
            };
            boards.iter().map(board).collect()
        };
        let respelt = spell(line_end, between_sizes, between_cells) + ending;
        let respelt = if upper { respelt.to_uppercase() } else { respelt };
        prop_assert_eq!(answers(&rules, respelt), answers(&rules, spell("\n", " ", "")));
    }
}
