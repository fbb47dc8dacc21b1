//! The bundled files: how they are found, and the published forms that they read or refuse.

use std::fs;
use std::process::Command;

use gridrule::Rules;

use crate::{answers, explained, load, solve};

const MAP: &str = "type octile\nheight 2\nwidth 2\nmap\n";

#[test]
fn published_forms_are_read() {
    let scenario = |map: &str| format!("{MAP}{map}\nversion 1\n0 a.map 2 2 0 0 1 1 0\n");
    for (name, input, answer) in [
        (
            "thin-walls",
            "+-+-+-+\n| |   |\n+ + + +\n|   | |\n+-+-+-+",
            "5: DRURD",
        ),
        (
            "thin-walls",
            "+---+---+\n|   |   |\n+   +   +\n|       |\n+---+---+",
            "2: DR",
        ),
        (
            "thin-walls",
            "+--+-----+\n         |\n|  +--+  |\n|  |      \n+--+-----+",
            "3: RRD",
        ),
        ("hex", "S#.\n#.E", "-1"),
        ("hex", "   . . S\n    . . #\n   # E .", "2"),
        ("rush-hour", "XX.", "1"),
        ("eight-puzzle", "0 1\n3 2", "2: 1L 2U"),
        ("movingai", &scenario("WW\nWW"), "1.41421356"),
        ("movingai", &scenario("WW\n.W"), "2.00000000"),
        ("movingai", &scenario(".W\n.."), "2.00000000"),
        ("movingai", &scenario("W.\n.W"), "-1"),
        ("movingai", &scenario("WW\nW."), "-1"),
    ] {
        let rules = Rules::load(name).unwrap();
        assert_eq!(answers(&rules, input), [answer], "{name}: {input}");
    }
}

#[test]
fn forms_that_would_be_misread_are_refused() {
    let two_maps = format!("{MAP}..\n..\nversion 1\n0 a 2 2 0 0 1 1 0\n0 b 2 2 0 0 1 1 0\n");
    for (name, input, cause) in [
        ("rush-hour", "AA.B\n...B", "called X"),
        ("rush-hour", "X..\nX..", "along a row"),
        (
            "rush-hour",
            "..B.....B...XXB.....................",
            "line of its own",
        ),
        ("rush-hour", "OOOO\nXXOO", "one straight car"),
        ("rush-hour", "AA.AA\nXX...", "one straight car"),
        ("rush-hour", "XX.A", "two cells or more"),
        ("eight-puzzle", "1 2 3 4 0 5 7 8 6", "line of its own"),
        ("eight-puzzle", "1 2\n4 3", "has a gap"),
        ("eight-puzzle", "1 2\n0 2", "each number stands once"),
        ("eight-puzzle", "1 2\n0 5", "each number stands once"),
        ("thin-walls", "+--+---+\n|      |\n+--+---+", "equally wide"),
        (
            "thin-walls",
            "+--+\n|  |\n|  |\n|  |\n+--+",
            "one line high",
        ),
        (
            "hex",
            " . . S\n. . #\n # E .",
            "row 0 is indented more than row 1",
        ),
        (
            "hex",
            "S . .\n . . .\n  . . E",
            "row 2 is indented more than row 1",
        ),
        ("movingai", &two_maps, "`map_name` is promised to stay `a`"),
        ("ricochet", "R..\n..o", "target E"),
        ("meeting", "...", "a friend"),
    ] {
        let error = solve(&Rules::load(name).unwrap(), input).1.expect(input);
        assert!(error.to_string().contains(cause), "{}", explained(&error));
    }
}

#[test]
fn a_promise_goes_with_the_statement_that_it_is_for() {
    for (name, change, input, answer) in [
        ("rush-hour", "goal at (0, 1) when piece == 'R'", "RR.", "1"),
        ("rush-hour", "move slide orthogonal", "XXA\nXX.\n...", "2"),
        ("eight-puzzle", "goal at (1, 1)", "7 7\n0 0", "1: 7D"),
        ("hex", "input { grid }; let lean = east", " S .\n. E", "1"),
        (
            "movingai",
            "input { grid; read x1, y1, x2, y2 }",
            "..\n\n0 0 1 0",
            "1.00000000",
        ),
    ] {
        let rules = load(&format!("extends \"{name}\"; {change}"));
        assert_eq!(answers(&rules, input), [answer], "{name}: {change}");
    }
    let same_goal = load("extends \"rush-hour\"; move slide orthogonal");
    assert!(solve(&same_goal, "RR.").1.is_some());
}

/// What `solve RULES` says of a board, in a folder where `file` holds this text.
fn solve_beside(rules: &str, file: &str, text: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    fs::write(folder.path().join("child.rules"), "extends \"maze\"").unwrap();
    fs::write(folder.path().join("board"), "S.\n.E").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_gridrule"))
        .args(["solve", rules, "board"])
        .current_dir(&folder)
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn only_rules_hide_a_bundled_name() {
    for rules in ["maze", "child.rules"] {
        let beside = |file, text| solve_beside(rules, file, text);
        assert_eq!(beside("maze", b"\x7fELF\0\nlimit 1\n"), "2\n");
        assert_eq!(beside("maze", b"#!/bin/sh\nlet n=1\n"), "2\n");
        assert_eq!(beside("maze", b"S#\n.E\n"), "2\n");
        assert_eq!(beside("maze/main.cpp", b""), "2\n");
        assert_eq!(beside("maze", b"extends \"king\""), "1\n");
        assert!(beside("maze", b"extends \"king\"\nmvoe").contains("mvoe"));
    }
}

#[test]
fn a_missing_file_is_not_the_bundled_one() {
    let said = solve_beside("maze.rules", "mine/maze.rules", b"extends \"king\"");
    assert!(said.contains("no file called `maze.rules`"), "{said}");
    let copy = b"extends \"maze.rules\"";
    assert_eq!(solve_beside("copy.rules", "copy.rules", copy), "2\n");
}
