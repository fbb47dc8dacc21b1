//! Ambiguous input is refused with its cause and place, and gets no answer.

use std::fmt::Write;

use gridrule::Rules;

use crate::{CORNERS, MAZE, explained, load, solve};

const CASES: &str = "input { cases until eof { read rows, cols; grid rows, cols } }";

/// Lists each input with its error message, for a snapshot.
fn refusals(rules: &str, inputs: &[&str]) -> String {
    let (rules, mut page) = (load(rules), String::new());
    for input in inputs {
        let (answers, error) = solve(&rules, *input);
        let error = error.unwrap_or_else(|| panic!("{input:?} gave {answers:?}"));
        assert!(
            answers.is_empty(),
            "{input:?} gave {answers:?} before its error"
        );
        writeln!(page, "{input:?}\n{}", explained(&error)).unwrap();
    }
    page
}

#[test]
fn shapes() {
    insta::assert_snapshot!(refusals(
        &format!("{CASES}{MAZE}"),
        &[
            "2 3\nS..\n.E\n",
            "2 3\nS..\n..E.\n",
            "2 3\nS..\n..E?\n",
            "2 3\nS.\n..\n.E\n",
            "3 2\nS..\n..E\n",
            "3 1\nS.E\n",
            "2 2\nS..E\n....\n",
            "2 2\nS..E\n..\n",
            "3 3\nS..\n..E\n",
            "3 3\nS..\n..E\n1 2\nSE\n",
        ]
    ));
}

#[test]
fn headers() {
    insta::assert_snapshot!(refusals(
        &format!("{CASES}{MAZE}"),
        &[
            "Sample Input\n1 2\nSE\n",
            "-1 2\nSE\n",
            "0 0\n",
            "1.0 2\nSE\n",
            "2 2.0\nS.\n.E\n",
            "1e3 2\nSE\n",
            "1-2\nSE\n",
            "1;2\nSE\n",
            "1,000 2\nSE\n",
            "2 1,500\nSE\n",
            "99999999999999999999 2\nSE\n",
            "1\0 \x002\0\n\0",
            "1",
        ]
    ));
}

#[test]
fn cells() {
    insta::assert_snapshot!(refusals(
        &format!("{CASES}{MAZE}"),
        &[
            "1 2\n.E\n",
            "1 3\nSES\n",
            "1 2\nS.\n",
            "1 3\nS?E\n",
            "1 6\nS\x1b[2JE\n",
            "1 3\nS\u{202e}E\n"
        ]
    ));
}

#[test]
fn digit_grids() {
    let digits = |input: &str| format!("{input}\ntile digit \"0\"..\"9\"{CORNERS}");
    let sized = refusals(
        &digits(CASES),
        &["2 2 10\n12\n34\n", "2 2 12345\n", "2 2\n1234\n5678\n"],
    );
    insta::assert_snapshot!(
        sized + &refusals(&digits("input { read n; grid }"), &["2 10\n12\n34\n"])
    );
}

#[test]
fn number_grids() {
    let numbers = |input: &str| format!("{input}\ntile ground 0..5000{CORNERS}");
    let bare = refusals(
        &numbers("input { grid of numbers }"),
        &["1,,2\n3,4,\n", ",1\n2,\n", "1,200 3\n4,500 6\n", "1 2.5\n"],
    );
    let sized = numbers("input { cases until eof { read r, c; grid r, c of numbers } }");
    insta::assert_snapshot!(bare + &refusals(&sized, &["2 1 5\n1\n2\n", "2 2\n1 2\n3 4 9999\n"]));
}

#[test]
fn spaces_as_tiles() {
    let gaps = |input: &str| format!("{input}\ntile gap \" \"{MAZE}");
    let sized = refusals(
        &gaps(CASES),
        &["2 3\n\nS#E\n...\n", "2 3\nSE\n..\n..\n", "1 3\nS\tE\n"],
    );
    insta::assert_snapshot!(
        sized
            + &refusals(
                &gaps("input { cases until eof { grid } }"),
                &["S.E\n   \nS.E\n"]
            )
    );
}

#[test]
fn records_and_bare_grids() {
    let placed = "tile floor \".\"\nmove step orthogonal\nstart at (r, c)\ngoal at (0, 0)";
    let pages = [
        refusals(MAZE, &["S.\n.E\n\n..\n", "S..\n.E\n", ""]),
        refusals(
            &format!("input {{ grid 1, 2; read r, c }}\n{placed}"),
            &["..\n0 2\n", "..\n0 1.5\n"],
        ),
        refusals(
            &format!("input {{ read n, w: word; grid }}{MAZE}"),
            &["2.5\nSE\n"],
        ),
        refusals(
            &format!("input {{ read \"version 1\", n; grid }}{MAZE}"),
            &["version 10\nSE\n"],
        ),
        refusals(
            &format!("input {{ grid 1, 2; repeat until eof {{ repeat 0 {{ read n }} }} }}{MAZE}"),
            &["SE\n1\n"],
        ),
        refusals(
            &format!("input {{ grid of json }}{MAZE}"),
            &["[\"S.\", \"E\"]", "['SE]"],
        ),
    ];
    insta::assert_snapshot!(pages.concat());
}

#[test]
fn a_message_stays_short_on_a_long_row() {
    let row = format!(
        "1 200000\nS{}?{}E\n",
        ".".repeat(150_000),
        ".".repeat(49_997)
    );
    let message = explained(&solve(&load(&format!("{CASES}{MAZE}")), row).1.unwrap());
    assert!(
        message.contains("test.txt:2:150002") && message.chars().count() < 500,
        "{message}"
    );
}

#[test]
fn bytes_that_are_not_utf8() {
    let error = solve(&load(MAZE), *b"S\xdbE\n").1.unwrap();
    assert!(explained(&error).contains("save the file as UTF-8"));
}

#[test]
fn earlier_answers_outlive_a_fault() {
    let (answers, error) = solve(&Rules::load("tank").unwrap(), "1 3\nYBT\n2 2\nYE\n");
    assert_eq!(answers, ["3"]);
    assert_eq!(
        error.unwrap().to_string(),
        "the input ends where row 1 (of 0..1) should be"
    );
}
