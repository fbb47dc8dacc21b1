use gridrule::{Input, Options};

use crate::{MAZE, folder_with, gridrule, rules};

/// Each `sloppy` text is valid, but is refused strictly with a message that has the given words.
#[track_caller]
fn check(rest: &str, exact: &[&str], sloppy: &[(&str, &str)]) {
    let rules = rules(&format!("{MAZE}\n{rest}"));
    let strictly =
        |text: &str| rules.validate_strictly(&Input::new("input", text), &Options::new());
    for text in exact {
        strictly(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    }
    for (text, words) in sloppy {
        let valid = rules.validate(&Input::new("input", *text), &Options::new());
        valid.unwrap_or_else(|error| panic!("{text:?}: {error}"));
        let message = strictly(text).expect_err(text).to_string();
        assert!(message.contains(words), "{text:?}: {message}");
    }
}

#[test]
fn only_the_plainest_layout_is_exact() {
    check(
        r#"input { cases until "0 0" { read rows, cols; grid rows, cols } }"#,
        &["2 2\nS.\n#E\n1 2\nSE\n0 0\n", "0 0\n"],
        &[
            ("1  2\nSE\n0 0\n", "space"),
            (" 1 2\nSE\n0 0\n", "space"),
            ("1 2 \nSE\n0 0\n", "space"),
            ("1 2\nSE \n0 0\n", "space"),
            ("1 2\nS E\n0 0\n", "space"),
            ("1 2\nSE\n0  0\n", "space"),
            ("1 2\nSE\n0 0 \n", "space"),
            ("1\t2\nSE\n0 0\n", "tab"),
            ("1,2\nSE\n0 0\n", "comma"),
            ("1 2\r\nSE\r\n0 0\r\n", "LF"),
            ("1 2\nSE\n0 0", "line break"),
            ("1 2 SE\n0 0\n", "line break"),
            ("2 2\nS.#E\n0 0\n", "line break"),
            ("1 2\n\nSE\n0 0\n", "empty line"),
            ("1 2\nSE\n0 0\n\n", "empty line"),
            ("1 2\nsE\n0 0\n", "letter case"),
            ("01 2\nSE\n0 0\n", "`01`"),
            ("+1 2\nSE\n0 0\n", "`+1`"),
            ("1 2\nSE\n", "`0 0`"),
            ("1 2\nSE\n0 0\nmore\n", "after"),
            ("\u{feff}1 2\nSE\n0 0\n", "byte-order mark"),
        ],
    );
}

#[test]
fn the_format_and_the_example_say_what_else_is_exact() {
    check(
        "input { cases until eof { grid } }",
        &["SE\n\nS.E\n"],
        &[("SE\n\n\nS.E\n", "empty line")],
    );
    check(
        "input { grid 2, 1, 2 }",
        &["SE\n..\n", "SE\n\n..\n", "SE\n\n..\n\n"],
        &[],
    );
    check(
        r#"input { read "Size:", n; grid 1, n }"#,
        &["Size: 2\nSE\n"],
        &[("size: 2\nSE\n", "letter case")],
    );
    check(
        r#"input { read rows, cols; grid rows, cols }; example "1,2\n\nS E" gives "1""#,
        &["1,3\n\nS . E\n", "1 2\nSE\n"],
        &[("1,3\nS  . E\n", "space")],
    );
    check(
        "input { grid 1, 2; layer toll 1, 2 of numbers; read rate: decimal 2 }",
        &["SE\n10 -3\n1.5\n"],
        &[("SE\n10  3\n1.5\n", "space"), ("SE\n10 03\n1.5\n", "`03`")],
    );
    check(
        "input { grid of json }",
        &["[\"SE\"]\n", "[[\"S\", \"E\"]]\n"],
        &[("[\"sE\"]\n", "JSON")],
    );
    check(
        "input { grid among text }",
        &["Level  one\n\n#SE\nby me\n"],
        &[("Level\n#sE\n", "letter case")],
    );
}

#[test]
fn each_input_is_checked_for_its_format_and_its_promises() {
    let rules = format!(
        "input {{ read n: 2..3; grid 1, n }}\n{MAZE}\nrequire route\nrequire (0, 0) is home else \"home comes first\""
    );
    let folder = folder_with(&[
        ("a.rules", &rules),
        ("good", "2\nSE\n"),
        ("long", "4\nS..E\n"),
        ("shut", "3\nS#E\n"),
        ("turned", "2\nES\n"),
        ("twice", "3\nSSE\n"),
    ]);
    let validate =
        |inputs: &str| gridrule(folder.path(), &format!("validate a.rules {inputs}"), &[]);
    validate("good --strict").assert(0, &["good: ok"]);
    validate("long shut turned twice absent good").assert(
        1,
        &[
            "2..3",
            "no route",
            "home comes first",
            "more than one start",
            "cannot read",
            "good: ok",
        ],
    );
}
