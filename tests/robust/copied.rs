//! Grids as they come out of source code, spreadsheets and chat messages.

use std::fmt::Write;

use gridrule::{Input, Rules};
use proptest::prelude::*;

use crate::{CORNERS, MAZE, answers, explained, load, shown, solve};

/// Each way to write a table of digits: what stands round it, round each row, round each cell, and between cells.
type Form = (
    [&'static str; 2],
    [&'static str; 2],
    [&'static str; 2],
    &'static str,
);

const NONE: [&str; 2] = ["", ""];
const LINE: [&str; 2] = ["", "\n"];

const TABLES: &[Form] = &[
    (NONE, LINE, NONE, " "),
    (NONE, LINE, NONE, "\t"),
    (NONE, ["", "\r\n"], NONE, ";"),
    (NONE, ["", ";;\r\n"], ["", ",0"], ";"),
    (NONE, ["", ",\"\"\n"], ["\"", "\""], ","),
    (NONE, LINE, ["\"", "\""], ";"),
    (NONE, LINE, ["", ".0"], ","),
    (NONE, LINE, ["", ".000000000000000000e+00"], " "),
    ([",,\n", ",,\n,,\n"], LINE, NONE, ","),
    (["\u{feff};\n", ";;\n"], LINE, NONE, ";"),
    (["```csv\n", "```\n"], LINE, NONE, ","),
];

const ARRAYS: &[Form] = &[
    (["[", "]"], ["[", "],"], NONE, ","),
    (["[", "]"], ["[", "]\n "], NONE, " "),
    (["[", "]"], ["[", "]\n "], ["", "."], " "),
    (["[", "]"], ["[", "],\u{a0}"], ["\"", "\""], ",\u{a0}"),
    (
        ["maze = [\n", "]\n"],
        ["  [", "],  # a row\n"],
        ["'", "'"],
        ", ",
    ),
    (["grid: list[list[int]] = (", ")"], ["(", ",),"], NONE, ", "),
    (
        ["const level = [\n", "];\n"],
        ["  [", ",], // a row\n"],
        NONE,
        ", ",
    ),
    (
        ["int map[9][40] = {\n", "};\n"],
        ["  {", "}, /* a row */\n"],
        NONE,
        ", ",
    ),
    (["const char *map[] = {", "};"], ["\"", "\",\n"], NONE, ""),
    (["vector<vector<int>> g{", "};"], ["{", "},"], NONE, ","),
    (
        ["np.array([", "], dtype=np.dtype('i4'))"],
        ["[", "],\n"],
        NONE,
        ", ",
    ),
    (["Example 1:\nInput: grid = [", "]"], ["[", "],"], NONE, ","),
    (["{\"grid\": [", "]}"], ["[", "],"], NONE, ","),
    (["```python\nrows = [", "]\n```"], ["'", "',"], NONE, ""),
    (["[", "]"], ["[", "],"], ["‘", "’"], ","),
    (["`[", "]`"], ["[  # a row\n", "],"], NONE, ",  # a cell\n"),
];

const PICTURES: &[Form] = &[
    (NONE, LINE, NONE, ""),
    (NONE, LINE, NONE, " "),
    (NONE, LINE, ["", "\u{fe0f}\u{20e3}"], ""),
    (["```\n", "```"], LINE, NONE, ""),
    (["~~~text\r\n", "  ~~~\r\n"], ["  ", "\r\n"], NONE, ""),
];

fn written(board: &[Vec<u8>], (whole, row_ends, cell_ends, between): Form) -> String {
    let mut text = String::from(whole[0]);
    for row in board {
        let cell = |digit| format!("{}{digit}{}", cell_ends[0], cell_ends[1]);
        let cells: Vec<String> = row.iter().map(cell).collect();
        write!(
            text,
            "{}{}{}",
            row_ends[0],
            cells.join(between),
            row_ends[1]
        )
        .unwrap();
    }
    text + whole[1]
}

fn boards() -> impl Strategy<Value = Vec<Vec<u8>>> {
    use prop::collection::vec;
    (2..40_usize).prop_flat_map(|width| vec(vec(0..10_u8, width), 1..9))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(16) })]

    #[test]
    fn one_board_in_every_form_has_one_answer(board in boards()) {
        let rules = |step: &str, ground: &str, wall: &str| load(&format!(
            "input {{ {step} }}\ntile ground {ground} {{ cost there.value }}\ntile wall {wall} solid{CORNERS}
             output \"{{cost}} {{sum(c in all(ground): c.value * (c.row * 100 + c.col))}}\"
             otherwise \"{{size(all(wall))}} of {{height}} by {{width}}\""
        ));
        let characters = |step| rules(step, r#""0".."8""#, r#""9""#);
        let numbers = |step| rules(step, "0..8", "9");
        let expected = answers(&characters("grid"), written(&board, PICTURES[0]));
        let all = [
            (characters("grid"), PICTURES),
            (numbers("grid of numbers"), TABLES),
            (numbers(&format!("grid {}, {} of numbers", board.len(), board[0].len())), TABLES),
            (rules("grid of numbers", "0..8", r#""9""#), TABLES),
            (numbers("grid of json"), ARRAYS),
            (characters("grid of json"), ARRAYS),
        ];
        for (rules, forms) in all {
            for &form in forms {
                let text = written(&board, form);
                prop_assert_eq!(&answers(&rules, &*text), &expected, "{}", text);
            }
        }
    }
}

pub fn corners(steps: &str, tiles: &str) -> Rules {
    load(&format!("input {{ {steps} }}\n{tiles}{CORNERS}"))
}

pub const BITS: &str = "tile open 0\ntile wall 1 solid";
pub const GROUND: &str = "tile ground 0.. { cost there.value }";

#[test]
fn values_with_their_names() {
    let steps = "cases until eof { grid of json; read k, r, c, w: word }";
    let rules = corners(
        steps,
        &format!("{BITS}\noutput \"{{cost}} {{k}} {{r}} {{c}} {{w}}\""),
    );
    for text in [
        "[[0,0]] -2 3 4 ab",
        r#"Input: grid = [[0,0]], k = -2, start = [3,4], word = "ab""#,
        "grid =\n[[0,0]]\nk =\n-2\nstart =\n[3,4]\nword =\n\"ab\"",
        "int g[1][2] = {{0,0}};\nint k = -2; // bombs\nconst int r = 3, c = 4;\nstring w = \"ab\";",
        r#"{"grid": [[0, 0]], "k": -2, "start": [3, 4], "word": "ab"}"#,
        "solve([[0,0]], -2, (3, 4), w='ab')",
    ] {
        assert_eq!(
            answers(&rules, format!("{text}\n{text}\n")),
            ["1 -2 3 4 ab"; 2],
            "{text}"
        );
    }
}

#[test]
fn text_that_the_rules_spell_out_is_theirs() {
    let steps = r#"read "```", "grid = f("; grid of json; read ")", ", k =", k, ";", "```""#;
    let rules = corners(steps, &format!("{BITS}\noutput \"{{k}}\""));
    assert_eq!(answers(&rules, "```\ngrid = f([[0]]), k = 2;\n```"), ["2"]);
    let ticks = corners("grid", "tile floor \"`~\"");
    assert_eq!(answers(&ticks, "```\n~~~\n```\n"), ["4"]);
    assert_eq!(
        answers(&corners("grid", "tile floor other"), "~~~\n...\n~~~\n"),
        ["4"]
    );
}

#[test]
fn bracketed_records_with_commas_between() {
    let steps = r#"read n; fill n, n with open; read "["; repeat until "]" { read "[", r, c, "]"; put wall at (r, c) }"#;
    let rules = corners(steps, BITS);
    for text in [
        "2\n[[0,1] [1,0]]",
        "2\n[[0,1],[1,0]]",
        "n = 2, walls = [[0, 1], [1, 0],];",
    ] {
        assert_eq!(answers(&rules, text), ["-1"], "{text}");
    }
    assert_eq!(answers(&rules, "n = 2, walls = []"), ["2"]);
}

#[test]
fn a_header_from_a_spreadsheet() {
    let rules = corners(
        r#"cases until "0 0" { read r, c; grid r, c of numbers }"#,
        GROUND,
    );
    for text in [
        "2;2;\n1;2\n3;4\n;;\n1;1\n5\n0;0\n",
        "\"2\",\"2\"\n1,2\n,\n3,4\n,\n1,1\n5,\n,\n0,0\n",
    ] {
        assert_eq!(answers(&rules, text), ["6", "0"], "{text}");
    }
}

#[test]
fn letters_among_numbers() {
    let tiles = r#"
        tile ground 0..
        tile home "S"
        tile toll "abc"
        tile costly "X" { value 50 }
        tile scaled "pq" { value there.value * 7 }
        move step orthogonal { cost there.value }
        start on home
        goal at (0, width - 1)
        output "{cost} {(0, 2).symbol == 'c'}"
    "#;
    for (step, text) in [
        ("grid of numbers", "S,300,c,X,q"),
        ("grid of numbers", "\"s\";300;\"C\";x;q"),
        ("grid of json", "[['S', 300, 'c', 'X', 'q']]"),
        ("grid of json", "[[S, 300, c, X, q]]"),
        ("grid of json", "['S 300 c X q']"),
    ] {
        assert_eq!(
            answers(&load(&format!("input {{ {step} }}{tiles}")), text),
            ["359 true"],
            "{text}"
        );
    }
}

#[test]
fn a_variation_selector_belongs_to_its_symbol() {
    for selector in ["", "\u{fe0f}"] {
        let tiles = format!(
            "tile floor \"⬜{selector}\" {{ when there.symbol == '⬜{selector}' }}\ntile wall \"⬛{selector}\" solid"
        );
        for steps in ["grid", "grid 2, 2", "read c: char; grid"] {
            let lead = if steps.starts_with("read") {
                "⬜\u{fe0f}\n"
            } else {
                ""
            };
            let text = format!("{lead}⬜\u{fe0f}⬛\n⬜⬜\u{fe0f}\n");
            assert_eq!(answers(&corners(steps, &tiles), text), ["2"], "{steps}");
        }
    }
    assert_eq!(
        answers(
            &corners("grid", "tile any_symbol other"),
            "⬜\u{fe0f}⬜\u{fe0f}\n"
        ),
        ["1"]
    );
}

#[test]
fn a_rule_file_in_a_code_fence() {
    assert_eq!(
        answers(&load(&format!("```rules{MAZE}```\n")), "```S.\n.E```"),
        ["2"]
    );
    let error = Rules::parse("test.rules", &format!("```\nlimt 3{MAZE}```")).unwrap_err();
    assert!(
        shown(&error).contains("test.rules:2:1"),
        "{}",
        shown(&error)
    );
}

#[test]
fn several_files_are_one_text_with_their_own_lines() {
    let rules = corners(
        "grid 1, 2; cases until eof { read n: 1..5 }",
        "tile floor \".\"",
    );
    let file = |name: &str, text: &str| Input::new(name, text);
    let input = file("map", "```\n..\n```")
        .followed_by(file("empty", ""))
        .and_then(|input| input.followed_by(file("one", "\u{feff}1\r\n2")))
        .and_then(|input| input.followed_by(file("two", "```\n3\n 9\n```")))
        .unwrap();
    let mut cases: Vec<_> = rules.cases(&input).collect();
    let error = cases.pop().unwrap().err().unwrap();
    assert_eq!(cases.len(), 3);
    assert!(shown(&error).contains("two:3:2"), "{}", shown(&error));
}

pub fn maze(statements: &str) -> Rules {
    load(&format!("{statements}{MAZE}"))
}

#[test]
fn refusals_name_their_cause() {
    let array = corners("grid of json", BITS);
    let numbers = corners("grid of numbers", GROUND);
    let bits = corners("grid of numbers", BITS);
    let mut page = String::new();
    for (rules, text) in [
        (&maze(""), "#####\n#S E#\n#####\n"),
        (&maze("input { grid 2, 3 }"), "S E\n###\n"),
        (&maze("input { grid 2, 2 }\ntile gap \" \""), "  SE\n  ##\n"),
        (&maze(""), "S,.\n.,E\n"),
        (&maze(""), "```\nS.E\n"),
        (&maze(""), "\u{fffd}PNG\r\n\x1a\n\0\0\0\rIHDR"),
        (&numbers, "1,5;2,5\n"),
        (&numbers, "1.000;2\n"),
        (&numbers, "\"1,000\",2\n"),
        (&numbers, "1;;2\n"),
        (&numbers, ",0,1,2\n0,5,5,5\n"),
        (&numbers, "A,B\n1,2\n"),
        (&bits, "0010\n0100\n"),
        (&bits, "0,1,2\n0,0,0\n"),
        (&corners("grid 2, 3 of numbers", GROUND), "284\n317\n"),
        (
            &maze("input { grid of json }"),
            r#"[["S", " "], [" ", "E"]]"#,
        ),
        (&maze("input { grid of json }"), r#"["S.E", ". ."]"#),
        (&array, "[[0, 1], [0]]"),
        (&array, "[[0,, 1]]"),
        (&array, "[[0, 0.5]]"),
        (&array, "[[0 0 ... 0 0]]"),
        (&array, "[[[0]]]"),
        (&array, "[0, 1]"),
        (&array, "[['0', '1]]"),
        (&array, "[[0, 1]"),
        (&array, "k = 2, grid = [[0]]"),
        (&array, "0 1\n1 0\n"),
        (
            &corners("grid of json; read m, k", BITS),
            "grid = [[0]], k = 2, m = 3",
        ),
    ] {
        let (answers, error) = solve(rules, text);
        let error = error.unwrap_or_else(|| panic!("{text:?} gave {answers:?}"));
        writeln!(page, "{text:?}\n{}", explained(&error)).unwrap();
    }
    insta::assert_snapshot!(page);
}

#[test]
fn what_a_loop_can_read_is_no_filler() {
    let walls = corners(
        r#"read "[", n, "]"; cases until eof { grid }"#,
        "tile floor \"#\"",
    );
    assert_eq!(answers(&walls, "[1]\n##\n\n###\n"), ["1", "2"]);
    let tiles = format!("{BITS}\noutput \"{{size(marks)}}\"");
    for (steps, text) in [
        ("grid of json", "[[0]] ; ) #"),
        ("grid 1, 1 of numbers", "0\n; ; ;"),
    ] {
        let rules = corners(
            &format!("{steps}; repeat until eof {{ read marks: char }}"),
            &tiles,
        );
        assert_eq!(answers(&rules, text), ["3"], "{steps}");
    }
}

#[test]
fn bundled_formats_as_published() {
    let sokoban = Rules::load("sokoban").unwrap();
    assert_eq!(answers(&sokoban, "@$.\n---\n"), ["1 moves: R"]);
    let collection =
        "; 1\r\n\r\n#####\r\n#@$.#\r\n#####\r\nTitle: a\r\n\r\n; 2\r\n#.$@#\r\nThe end";
    assert_eq!(answers(&sokoban, collection), ["1 moves: R", "1 moves: L"]);

    let movingai = Rules::load("movingai").unwrap();
    let pond = |scenarios: &str| {
        format!("type octile\nheight 2\nwidth 2\nmap\nWW\n..\nversion 1\n{scenarios}")
    };
    let within_into_and_out_of = pond("0 p 2 2 0 0 1 0 1\n0 p 2 2 0 1 0 0 1\n0 p 2 2 0 0 0 1 1\n");
    assert_eq!(
        answers(&movingai, within_into_and_out_of),
        ["1.00000000", "-1", "-1"]
    );
    let error = solve(&movingai, pond("0 p 3 2 0 0 1 0 1\n")).1.unwrap();
    assert_eq!(
        error.to_string(),
        "`map_cols` is 3, but it is promised to be 2"
    );
}

#[test]
fn a_binary_file_among_several_is_named() {
    let rules = corners("grid 1, 1; read w: word, n", "tile floor \".\"");
    let image = Input::new("image", *b"\xff\0\0");
    let input = Input::new("map", ".").followed_by(image).unwrap();
    let error = rules.cases(&input).find_map(Result::err).unwrap();
    assert!(shown(&error).contains("image:1:1"), "{}", shown(&error));
    assert!(error.to_string().contains("binary"));
}
