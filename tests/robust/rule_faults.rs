//! One mistake in a rule file gives one message, with its place, a label and a hint.

use std::fmt::Write;

use gridrule::Rules;

use crate::{CORNERS, MAZE, answers, explained, load};

/// Puts each mistake above a valid maze, and lists it with its message, for a snapshot.
fn messages(mistakes: &[&str]) -> String {
    let mut page = String::new();
    for mistake in mistakes {
        let error = Rules::parse("test.rules", &format!("{mistake}{MAZE}")).expect_err(mistake);
        let message = explained(&error);
        assert_eq!(error.diagnostics().len(), 1, "{message}");
        assert!(
            !message.contains("kw_") && !message.contains("EOI"),
            "{message}"
        );
        writeln!(page, "{mistake}\n{message}").unwrap();
    }
    page
}

#[test]
fn a_misspelt_direction_is_named() {
    for (mistake, meant) in [
        ("move jump orthogonl", "orthogonal"),
        ("move jump north, suoth", "south"),
        ("map near = distance from home by diagonals", "diagonal"),
    ] {
        let message = messages(&[mistake]);
        assert!(
            message.contains(&format!("did you mean `{meant}`?")),
            "{message}"
        );
    }
}

#[test]
fn words_in_the_wrong_place_say_where_they_belong() {
    insta::assert_snapshot!(messages(&[
        "move jump north { let price = 2 }",
        "after { let price = 2 }",
        "after { for i in 1..3 { break } }",
        "after { for i in 1..3 { continue } }",
        "put floor at (0, 0)",
        "move jump north { put floor at here }",
        "tile mud \"~\" { put floor at there }",
        "move jump knight",
    ]));
}

#[test]
fn punctuation() {
    insta::assert_snapshot!(messages(&[
        "tile mud “~”",
        "move jump （2，1）",
        "tile mud \"~\" { cost 3 ｝",
        "move jump north { when 1 ≤ 2 }",
        "tile mud \"~\u{fffd}\"",
        "tile mud \"~",
        "tile mud \"\\\"",
        "tile quote \"\"\"",
        "tile mud '~'",
        "tile mud ~",
        "tile mud \"\\d\"",
        "move jump north { label \"j }",
        "move jump (2, 1 symmetric",
        "move jump north {\n  cost 2",
        "move jump north\n{\n  cost 2\n}",
        "input\n{\n  grid\n}",
        "output \"{cost\"",
        "output \"cost}\"",
        "t\0i\0l\0e\0",
    ]));
}

#[test]
fn habits() {
    insta::assert_snapshot!(messages(&[
        "// a maze",
        "limit 5 // at most",
        "Tile mud \"~\"",
        "cost 2",
        "read rows, cols",
        "tile mud \"~\" { cost 1.5 }",
        "tile mud \"~\" { cost: 2 }",
        "tile mud = \"~\"",
        "move jump (2, 1) symetric",
        "move jump north { when here.row = 1 }",
        "move jump north { when true && false }",
        "move jump north { cost true ? 1 : 2 }",
        "move jump north {\n  when true\n    and false\n}",
        "move jump north {\n  when true or\n    false\n}",
        "state n: 0..3 = 0\nmove jump north { set n += 1 }",
        "limit if true\n  then 1\n  else 2",
        "state n = 0",
        "state in: bool = true",
        "input { read rows cols; grid rows, cols }",
        "limit if true then 1",
    ]));
}

#[test]
fn names_and_types() {
    insta::assert_snapshot!(messages(&[
        "move jump north { when there is wal }",
        "move jump north { cost hieght }",
        "move jump north { when wall }",
        "move jump north { when there.value }",
        "move jump north { when there.symbol == \".\" }",
        "move jump north { to 3 }",
        "move jump north { cost abs(1, 2) }",
        "let twice(n) = 2 * n\nlimit twice(1, 2)",
        "let loop = loop + 1\nlimit loop",
        "map d = distance from exit by orthogonal\nlimit d",
        "tile dot \".\"",
        "input { fill 3 with floor }",
        "extends \"tnak\"",
        "move jump north { when here.row + here.col + there.row + there.col + height + width + depth + here.value < lenght }",
    ]));
}

#[test]
fn faults_that_need_no_input() {
    insta::assert_snapshot!(messages(&[
        "move jump diagonal { label \"a\", \"b\" }",
        "state fuel: 0..3 = 4",
        "state fuel: 3..0 = any",
        "state keys: set of 0..3 = {} + 7",
        "tile mud \"~\" { cost 1 - 2 }",
        "move jump north { repeat -1..2 }",
        "input { grid 0, 3 }",
        "board margin -1 floor",
    ]));
}

#[test]
fn every_fault_in_one_run() {
    let text = "tile floor .\nmove step orthogonal {\n  cots 2\n  when there is lava\n  cost (1 +)\n}\n\
        start on floor\ngoal at 3\n";
    insta::assert_snapshot!(format!(
        "{text}{}",
        explained(&Rules::parse("test.rules", text).unwrap_err())
    ));
}

#[test]
fn an_empty_file_is_told_what_it_needs() {
    let error = Rules::parse("test.rules", "").unwrap_err();
    let message = explained(&error);
    assert!(
        ["a tile", "a move", "a start", "a goal"]
            .iter()
            .all(|what| message.contains(what)),
        "{message}"
    );
}

#[test]
fn what_the_language_lacks_leads_to_what_it_has() {
    for (statement, advice) in [
        ("start on each home", "search from(a)"),
        ("maximize cost", "goal farthest"),
        ("move hop { from any floor }", "choose c in now(TILES)"),
        ("move rest { when elapsed >= 5 }", "wait until"),
        ("search s { }; limit s.cost", "give it a `limit` of its own"),
        (
            r#"output "{join(n in 1..2: n, ",")}""#,
            "takes a template in quotes",
        ),
    ] {
        let error = gridrule::Rules::parse("test.rules", &format!("{statement}{}", crate::MAZE))
            .unwrap_err();
        let words: Vec<_> = crate::shown(&error)
            .split_whitespace()
            .map(String::from)
            .collect();
        assert!(words.join(" ").contains(advice), "{}", crate::shown(&error));
    }
}

#[test]
fn clauses_and_symbols_that_could_not_work() {
    insta::assert_snapshot!(messages(&[
        r#"tile brick "B" { cost 5; destructible by dig cost 2 into floor }"#,
        "tile pit 1",
        r#"require true for move stpe"#,
    ]));
    for symbol in ["🧍🏽", "🧑\u{200d}🚀", "🇫🇷", "e\u{301}"] {
        let error = Rules::parse("test.rules", &format!("tile odd \"x{symbol}\"{MAZE}"));
        assert!(error.unwrap_err().to_string().contains("emoji"), "{symbol}");
    }
    let single = load(&format!("tile odd \"❤\u{fe0f}1\u{fe0f}\u{20e3}é\"{MAZE}"));
    assert_eq!(answers(&single, "S❤\u{fe0f}1éE"), ["4"]);
}

#[test]
fn symbols_that_the_grid_cannot_hold() {
    let text = |input: &str, open: &str, wall: &str| {
        format!("input {{ {input} }}; tile open {open}; tile wall {wall} solid{CORNERS}")
    };
    for (input, open, wall) in [
        ("grid", "other", "1"),
        ("grid", "other", r##""#", 1"##),
        ("grid; put wall at (0, 0)", "other", "1"),
        ("grid of numbers", "other", r#""-1""#),
        ("grid of numbers", "0..", r#""250""#),
        ("grid of numbers", "0..", r#""1""#),
        ("grid of numbers", "0..", r#""7".."9""#),
        ("grid of numbers", "other", r#""1", 5"#),
        ("grid of numbers", "0", r#"",""#),
        ("grid of decimals 1", "other", r#""0.5""#),
        ("grid of decimals 1", "other", r#""1""#),
        ("grid of json", "other", r#""-1""#),
    ] {
        let text = text(input, open, wall);
        let error = Rules::parse("test.rules", &text).expect_err(&text);
        assert!(explained(&error).contains("never hold the tile `wall`"));
    }
    for (input, open, wall, board) in [
        ("grid", "other", r#""1", 1"#, "010"),
        ("grid", r#"".""#, r##""#", 1"##, ".#."),
        ("grid; put wall at (0, 1)", r#"".""#, "1", "..."),
        ("grid of numbers", "other", r#""1""#, "0 1 0"),
        ("grid of numbers", "0", r#""12""#, "0 2 0"),
        ("grid of numbers", "0..", r#""-""#, "0 - 0"),
        ("grid of json", "other", "-1", "[[0, -1, 0]]"),
    ] {
        let text = text(input, open, wall);
        assert_eq!(answers(&load(&text), board), ["-1"], "{text}");
    }
}

#[test]
fn a_name_lost_with_a_replaced_input_does_not_become_the_built_in_value() {
    let folder = tempfile::tempdir().unwrap();
    let parent = "input { read cost; grid }\ntile floor \".\"\nmove step east\n\
                  start at (0, 0)\ngoal at (0, 1)\noutput \"{cost}\"";
    std::fs::write(folder.path().join("parent.rules"), parent).unwrap();
    let load = |statements: &str| {
        let path = folder.path().join("child.rules");
        std::fs::write(&path, format!("extends \"parent.rules\"\n{statements}")).unwrap();
        gridrule::Rules::load(&path)
    };
    let error = load("input { grid }").unwrap_err();
    assert_eq!(error.to_string(), "there is no value called `cost`");
    for (statements, answer) in [("let cost = 7", "7"), ("output \"{cost}\"", "1")] {
        let rules = load(&format!("input {{ grid }}\n{statements}")).unwrap();
        assert_eq!(crate::answers(&rules, ".."), [answer]);
    }
}
