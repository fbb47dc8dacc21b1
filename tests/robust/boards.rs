//! What a board holds after it was read or changed, whichever way the reader went about it.

use std::num::NonZeroUsize;
use std::time::Duration;

use gridrule::{Error, ErrorKind, Input, Options, Rules, Solver};
use proptest::prelude::*;

use crate::{CORNERS, answers, load, solve};

/// Prints a sum to which each cell's place, tile and value all matter.
const CHECKSUM: &str = r#"
move step orthogonal
start at (0, 0)
goal at (0, 0)
let weight(c) = c.row * width + c.col + 1
output "{sum(c in all(low): weight(c) * c.value)} {sum(c in all(high): weight(c) * c.value)}"
"#;

fn checksum(cells: &[i64], is_low: impl Fn(i64) -> bool) -> String {
    let sum = |low: bool| -> i64 {
        let weighted = (1..).zip(cells).filter(|&(_, &cell)| is_low(cell) == low);
        weighted.map(|(weight, cell)| weight * cell).sum()
    };
    format!("{} {}", sum(true), sum(false))
}

fn tables() -> impl Strategy<Value = (usize, Vec<i64>)> {
    let bounds = prop::sample::select(vec![
        0_i64,
        1,
        127,
        255,
        1000,
        65_536,
        99_999_999,
        1 << 31,
        1 << 36,
    ]);
    let widths = prop_oneof![1..40_usize, 500..600_usize];
    (widths, 1..4_usize, bounds.clone(), bounds).prop_flat_map(|(width, height, below, above)| {
        let cells = prop::collection::vec(-below..=above, width * height);
        (Just(width), cells)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    /// The SIMD reader takes single separators, and leaves a blank before a comma to the row reader.
    #[test]
    fn numbers_of_any_size_after_any_separator((width, cells) in tables(), split in 0..300_i64) {
        let rules = load(&format!(
            "input {{ read r, c; grid r, c of numbers }}\ntile low other\ntile high {split}..{CHECKSUM}"
        ));
        for (separator, line_break) in [(" ", "\n"), ("\t", "\r\n"), (",", "\n"), (", ", ",\n"), (" ", " "), (";", "\n"), ("   ", "\n "), (" , ", "\n")] {
            let mut text = format!("{} {width}\n", cells.len() / width);
            for row in cells.chunks(width) {
                let row: Vec<String> = row.iter().map(i64::to_string).collect();
                text += &(row.join(separator) + line_break);
            }
            prop_assert_eq!(answers(&rules, text), [checksum(&cells, |cell| cell < split)]);
        }
    }
}

#[test]
fn a_fault_within_a_long_row_of_numbers_is_pointed_at() {
    let rules = load(&format!(
        "input {{ grid of numbers }}\ntile ground 0..4, 6..500, -1{CORNERS}"
    ));
    let side = "1 ".repeat(100);
    for odd in [
        "5",
        "501",
        "-2",
        "1.5",
        "1x",
        "-",
        "1-1",
        "99999999999999999999",
    ] {
        let error = solve(&rules, format!("{side}{odd} {side}\n")).1.expect(odd);
        assert!(
            crate::shown(&error).contains("test.txt:1:201"),
            "{odd}: {error}"
        );
    }
}

#[test]
fn a_put_lasts_one_round_on_a_board_that_is_used_again() {
    let rules = load(&format!(
        "input {{
           fill 70, 70 with low
           cases until eof {{
             read a, x; put high at (0, a) value x
             cases 3 {{ read b, y; put low at (1, b) value y }}
           }}
         }}
         tile low; tile high{CHECKSUM}"
    ));
    let mut text = String::new();
    let mut expected = Vec::new();
    for a in 0..20_i64 {
        let x = (a - 10).pow(7);
        text += &format!("{a} {x}\n");
        for b in a..a + 3 {
            let y = b.pow(4);
            text += &format!("{b} {y}\n");
            expected.push(format!("{} {}", (71 + b) * y, (a + 1) * x));
        }
    }
    assert_eq!(answers(&rules, &*text), expected);

    let input = Input::new("test.txt", text);
    let held: Vec<_> = rules.cases(&input).map(Result::unwrap).collect();
    let mut solver = Solver::new(&rules, &Options::new());
    for (case, expected) in held.iter().zip(&expected) {
        assert_eq!(solver.solve(case).unwrap().answers()[0].text(), expected);
    }

    let mut found = Vec::new();
    let options = Options::new().threads(NonZeroUsize::new(2));
    let solved = rules.solve_all(&input, &options, |_, solution| {
        found.push(solution.answers()[0].text().to_string());
        Ok::<_, Error>(())
    });
    assert!(solved.is_ok());
    assert_eq!(found, expected);
}

#[test]
fn a_file_may_be_rewritten_once_it_is_open() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.txt");
    std::fs::write(&path, format!("S{}E\n", ".".repeat(2 << 20))).unwrap();
    let input = Input::open(&path).unwrap();
    std::fs::write(&path, "").unwrap();
    let rules = Rules::load("maze").unwrap();
    assert!(rules.cases(&input).next().unwrap().is_ok());
}

#[test]
fn explaining_sees_the_clock() {
    let rules = Rules::load("knight").unwrap();
    let input = Input::new("test.txt", "2 3\nS..\n..D\n");
    let case = rules.cases(&input).next().unwrap().unwrap();
    let no_time = Options::new().timeout(Duration::ZERO);
    let error = rules.explain(Some(&case), &no_time).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn reading_sees_the_limits() {
    let stopped = |steps: &str, options: Options, text: String| {
        let rules = load(&format!(
            "input {{ {steps} }}\ntile floor \".\", 0{CORNERS}"
        ));
        let input = Input::new("test.txt", text);
        let error = rules
            .cases(&input)
            .within(&options)
            .find_map(Result::err)
            .expect(steps);
        assert_eq!(error.kind(), ErrorKind::Limit);
        error.to_string()
    };
    let no_time = || Options::new().timeout(Duration::ZERO);
    let no_memory = || Options::new().max_memory(100_000);
    let zeros = || "0 0\n".repeat(100_000);
    let records = "fill 1, 1 with floor; repeat until eof { read x }";
    for steps in [records, "grid of numbers", "grid 100000, 2 of numbers"] {
        assert!(stopped(steps, no_time(), zeros()).contains("--timeout"));
    }
    // The time runs out within the one row, before its fault is met.
    for (steps, cell) in [("grid", ". "), ("grid of numbers", "0.0 ")] {
        let row = cell.repeat(100_000) + "x";
        assert!(stopped(steps, no_time(), row).contains("--timeout"));
    }
    assert!(stopped(records, no_memory(), zeros()).contains("--max-memory"));
    for steps in [
        "fill 400, 400 with floor",
        "fill 200, 200 with floor; put floor at (0, 0) value -1",
    ] {
        assert!(stopped(steps, no_memory(), String::new()).contains("--max-memory"));
    }
}

#[test]
fn too_many_rounds_of_computing_are_refused_before_the_first() {
    for steps in ["for i in 1..n { }", "keep k = 0; repeat n { set k = 1 }"] {
        let rules = load(&format!(
            "input {{ read n; grid; {steps} }}\ntile floor \".\"{CORNERS}"
        ));
        let error = solve(&rules, "999999999999\n.").1.unwrap();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.to_string().contains("268435456 rounds"), "{error}");
    }
}
