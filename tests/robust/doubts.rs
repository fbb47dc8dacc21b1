//! Inputs that could be read in two ways are refused with their cause, and their ordinary neighbours are read.

use std::fmt::Write;

use gridrule::{Error, Generator, Input, Options, Rules, Solver};

use crate::copied::{BITS, GROUND, corners, maze};
use crate::{answers, explained, load, shown, solve};

const SIZE: &str = "output \"{height}x{width}\"\notherwise \"{height}x{width}\"\n";

fn sized_maze(statements: &str) -> Rules {
    maze(&format!("{SIZE}{statements}"))
}

fn table(step: &str) -> Rules {
    corners(step, &format!("{SIZE}{GROUND}"))
}

fn refusal(rules: &Rules, text: &str) -> String {
    let (answers, error) = solve(rules, text);
    explained(&error.unwrap_or_else(|| panic!("{text:?} gave {answers:?}")))
}

#[test]
fn each_refusal_says_how_to_state_what_is_meant() {
    let numbers = table("grid of numbers");
    let mut page = String::new();
    for (rules, text) in [
        (&maze(""), "S #.\n#. E\n"),
        (&maze("tile gap \" \""), "  ###\n  S #\n  ###\n  E #\n"),
        (&maze("tile gap \" \""), "#S\n## \n#E\n"),
        (&maze("tile rest other"), "S, #\n., E\n"),
        (&maze("tile rest other"), "abc\n```\nS.E\n```\n"),
        (&numbers, "1\t\t2\n3\t4\t\n"),
        (&numbers, "284\n317\n"),
        (&numbers, "0,1,2\n2,8,8\n"),
        (&numbers, "1 950;2 050\n1 990;2 010\n"),
        (&table("grid 2, 2 of numbers"), "1,2,3,\n4\n"),
        (&maze("input { grid among text }"), "#S#\n#E#\n#?#\n"),
        (&Rules::load("sokoban").unwrap(), "; 1\n@$.\n"),
        (&Rules::load("portals").unwrap(), "Sa#A.\na.#AE\n"),
    ] {
        writeln!(page, "{text:?}\n{}", refusal(rules, text)).unwrap();
    }
    insta::assert_snapshot!(page);
}

/// Each is refused with a message that holds `cause`.
fn refuses(rules: &Rules, cause: &str, texts: &[&str]) {
    for text in texts {
        let message = refusal(rules, text);
        assert!(message.contains(cause), "{text:?}\n{message}");
    }
}

fn reads(rules: &Rules, cases: &[(&str, &str)]) {
    for (text, answer) in cases {
        assert_eq!(answers(rules, *text), [*answer], "{text:?}");
    }
}

#[test]
fn blanks_between_characters() {
    let rules = sized_maze("");
    let as_cells = [
        "S\t\t\t#\n#\t\t\tE\n",
        "S   #\n# #\n#   E\n",
        "S   E\n",
        "S.. \n ..E\n",
        "S\t.\t\n\t.\tE\n",
    ];
    refuses(&rules, "look like cells", &as_cells);
    refuses(
        &maze("input { grid of json }"),
        "look like cells",
        &["['S# ', ' #E']"],
    );
    reads(
        &rules,
        &[
            ("S . #\n# . E\n", "2x3"),
            ("S #\n# E\n", "2x2"),
            ("S  .\n.  E\n", "2x2"),
            ("S\t.\t#\n#\t.\tE\n", "2x3"),
            ("  S.#  \n  #.E  \n", "2x3"),
            ("S #\n # E\n", "2x2"),
            ("S   .   .  \n  .   .   E\n", "2x3"),
            ("S. #\n#.E\n", "2x3"),
        ],
    );
    reads(
        &sized_maze("input { grid 2, 2 }"),
        &[("S  #\n#  E\n", "2x2")],
    );
}

#[test]
fn spaces_at_the_sides() {
    let rules = sized_maze("tile gap \" \"");
    refuses(&rules, "indent", &[" S\n #\n E\n"]);
    reads(
        &rules,
        &[
            ("    ###\n  ###S#\n  #E  #  \n  #####\n", "4x9"),
            ("  S  \n     \n   E \n", "3x5"),
        ],
    );
    reads(
        &sized_maze("input { grid 3, 2 }\ntile gap \" \""),
        &[(" S\n #\n E\n", "3x2")],
    );
    let placed = corners(
        "grid",
        &format!("{SIZE}tile gap \" \"\ntile wall \"#\" solid"),
    );
    refuses(&placed, "indent", &["     ##\n    # #\n    #  \n"]);
    refuses(&placed, "trailing", &["  #\n    \n#  \n"]);
    reads(&placed, &[(" #  \n    \n  # \n", "3x4")]);
}

#[test]
fn separators_that_other_would_take() {
    let rules = sized_maze("tile rest other");
    let tables = [
        "S;.;.\n#;#;E\n",
        "S,,#\n#,,E\n",
        "\"S\",\"#\"\n\".\",\"E\"\n",
        "| S | # |\n| . | E |\n",
        "+-+-+\n|S|E|\n+-+-+\n",
        "['S#',\n '.E'],\n",
    ];
    refuses(&rules, "could be a separator", &tables);
    refuses(&rules, "bars", &["| S | # |\n|---|---|\n| . | E |\n"]);
    reads(&rules, &[("S,.\n,.E\n", "2x3")]);
    reads(
        &sized_maze("tile comma \",\"\ntile rest other"),
        &[("S,#\n.,E\n", "2x3")],
    );
}

#[test]
fn numbers_that_a_separator_splits() {
    let texts = [
        "1,5\t2,25\n2,5\t1,75\n",
        "1,5 2\n3 4,5\n",
        "1\t2\n3,5\t4\n",
        "1 950\t2 150\n1 990\t2 110\n",
        "1 950,2 150\n1 990,2 110\n",
        "1 950 2 050\n1 990 2 010\n",
        "1\u{a0}950 2\u{a0}150\n1\u{a0}990 2\u{a0}110\n",
        "1\u{202f}950\n2\u{202f}150\n",
    ];
    for step in ["grid of numbers", "grid of decimals 2"] {
        refuses(&table(step), "one number or several", &texts);
    }
    let sized = table("cases until eof { grid 2, 2 of decimals 1 }");
    refuses(&sized, "one number or several", &texts[..7]);
    let values = table("fill 1, 1 with ground; repeat until eof { read x: decimal 1 }");
    refuses(&values, "one number or several", &["0,5 2,5\n"]);
    reads(&values, &[("0.5,2.5 1, 2\n", "1x1")]);
    reads(
        &table("grid of numbers"),
        &[
            ("1 950 2 150\n", "1x4"),
            ("120 050\n", "1x2"),
            ("1, 950,2\n", "1x3"),
            ("1;\t950; 2\n", "1x3"),
        ],
    );
    reads(&table("grid 1, 4 of numbers"), &[("1,5 2,5\n", "1x4")]);
}

#[test]
fn columns_headers_and_empty_cells() {
    let rules = table("grid of numbers");
    refuses(
        &rules,
        "rows of digits",
        &["31415\n92653\n", "01\n10\n", "123405678\n"],
    );
    refuses(
        &rules,
        "column numbers",
        &["0\t1\t2\n120\t135\t150\n", "1 2 3 4 5\n9 9 9 9 9\n"],
    );
    refuses(&rules, "empty", &["1\t\t5\n1\t9\n", "\t1\t2\n3\t4\t\n"]);
    reads(
        &rules,
        &[
            ("10\n25\n31\n", "3x1"),
            ("5\n120\n", "2x1"),
            ("120\n", "1x1"),
            ("0,1,2\n5,4,3\n8,6,7\n", "3x3"),
            ("0 1 2\n2 0 1\n", "2x3"),
            ("1,2,3,4\n5,6,7,7\n", "2x4"),
            ("1\t2\t\t\n3\t4\t\t\n", "2x2"),
        ],
    );
    reads(
        &corners("grid of numbers", "tile high 100..999"),
        &[("284\n317\n", "1")],
    );
    reads(&table("grid 2, 1 of numbers"), &[("284\n317\n", "2x1")]);
    reads(&table("grid 2, 3 of numbers"), &[("0,1,2\n2,8,8\n", "2x3")]);
}

#[test]
fn a_table_in_brackets_or_wrapped_anywhere() {
    let bracketed = corners(r#"read "["; grid 2, 3 of numbers; read "]""#, BITS);
    reads(
        &bracketed,
        &[("[0, 0, 1, 1, 0, 0]", "3"), ("[0, 0, 1,\n 1, 0, 0]\n", "3")],
    );
    refuses(&bracketed, "`]`", &["[0, 0, 1, 1, 0]"]);
    let steps = "fill 2, 3 with open; for c in all(open) { read n; if n == 1 { put wall at c } }";
    reads(&corners(steps, BITS), &[("0,0,1,1,\n0,0\n", "3")]);
}

#[test]
fn letters_in_both_cases() {
    let letters = |step: &str, statements: &str| {
        corners(
            step,
            &format!("tile plant \"A\"..\"C\", \"É\"\ntile road \"R\"\n{statements}"),
        )
    };
    let by_value = "output \"{sum(c in all(plant): c.value)}\"";
    refuses(
        &letters("grid", by_value),
        "both cases",
        &["Aa\n", "AB\ncB\n", "Éé\n"],
    );
    refuses(
        &letters("grid of json", by_value),
        "both cases",
        &["['Ab']", "[[A, b]]"],
    );
    refuses(
        &letters("grid", "output \"{(0, 0).symbol}\""),
        "both cases",
        &["Rr\n"],
    );
    reads(&letters("grid", by_value), &[("bcRr\n", "3")]);
    reads(
        &letters("grid of json", by_value),
        &[("abc = ['BC'] # a", "3")],
    );
    reads(&letters("grid", ""), &[("AaRr\n", "3")]);
    reads(&Rules::load("horse").unwrap(), &[("2 3\ns..\n..E\n", "1")]);
}

#[test]
fn levels_among_text() {
    let rules = load("extends \"sokoban\"\noutput \"{height} {cost}\"");
    let mistyped = [
        "One\n\n5#|#@$.#|5#\n\nTwo\n#####\n#@$.#\n#####\n",
        "#####\n#@$.#\n#####\n\n2-3#|#@$ .#|\n",
        "6#\n#.$@-#\n6#\n",
        "#####\n#pb.#\n#####\n",
        "######\n#@$. #\n# b  #\n######\n",
        "######\n#@$. #\n#    #  ; the cellar\n######\n",
        "; 1\n\t#####\n\t#@$.#\n\t#####\n",
    ];
    refuses(&rules, "looks like a row", &mistyped);
    reads(
        &rules,
        &[
            ("; 1\n######\n# $@.#\n*    *\n******\n", "4 6"),
            ("; 1\n******\n*    *\n# $@.#\n######\n", "4 6"),
            ("; 1\n  --###\n  ### #\n  #@$.#\n  #####\n", "4 1"),
            ("; 1\n#####\n*@$.*\n#####\n", "3 1"),
            ("; 1\n*****\n*@$.*\n#####\n", "3 1"),
            (
                "## Level 1 ##\n...\n#####\n#@$.#\n#####\n***\n#2\nTitle: #1\n",
                "3 1",
            ),
        ],
    );
}

/// The answers to files named `a`, `b` and so on, or the first error.
fn several(rules: &Rules, texts: &[&str]) -> Result<Vec<String>, Error> {
    let files = ('a'..)
        .zip(texts)
        .map(|(name, text)| Input::new(name, *text));
    let input = files
        .reduce(|all, file| all.followed_by(file).unwrap())
        .unwrap();
    let mut solver = Solver::new(rules, &Options::new());
    let answer = |case| Ok(solver.solve(&case?)?.answers()[0].text().to_string());
    rules
        .cases(&input)
        .map::<Result<_, Error>, _>(answer)
        .collect()
}

#[test]
fn a_grid_ends_with_its_file() {
    let boards = ["4,6\n9,5", "5,2\n"];
    let each = table("cases until eof { grid of numbers }");
    assert_eq!(several(&each, &boards).unwrap(), ["2x2", "1x2"]);
    let header = table("read r, c; grid r, c of numbers");
    assert_eq!(
        several(&header, &["2 2\n", "", boards[0]]).unwrap(),
        ["2x2"]
    );
    let sokoban = Rules::load("sokoban").unwrap();
    let levels = ["@$.", "#@$.#\n", "#.$@#\nThe end"];
    assert_eq!(
        several(&sokoban, &levels).unwrap(),
        ["1 moves: R", "1 moves: R", "1 moves: L"]
    );

    let tank = Rules::load("tank").unwrap();
    assert_eq!(
        several(&tank, &["1 2\nYT\n", "1 3\nYET\n0 0\nnotes", "\n"]).unwrap(),
        ["1", "2"]
    );
    for (rules, texts, place, cause) in [
        (
            &table("grid of numbers"),
            boards,
            "b:1:1",
            "nothing after the file",
        ),
        (
            &table("grid 3, 2 of numbers"),
            boards,
            "a:2:4",
            "run on into the next file",
        ),
        (
            &table("grid 3 of numbers"),
            boards,
            "a:2:4",
            "run on into the next file",
        ),
        (
            &tank,
            ["1 2\nYT\n0 0\n", "\n1 2\nYT\n0 0\n"],
            "b:2:1",
            "terminator",
        ),
    ] {
        let message = shown(&several(rules, &texts).unwrap_err());
        assert!(
            message.contains(place) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn an_image_that_begins_with_text() {
    let image = *b"P5\n2 2\n255\n\xcd\xcd\xfe\xfe";
    let error = solve(&table("grid of numbers"), image).1.unwrap();
    assert!(error.to_string().contains("image"), "{error}");
}

#[test]
fn generated_inputs_are_read() {
    let spaces = "tile gap \" \"\ntile wall \"#\" solid";
    for (rules, settings) in [
        (
            corners("grid of numbers", "tile ground 0..2"),
            &[("width", "3..4")][..],
        ),
        (
            corners("grid of numbers", "tile ground 0..9999"),
            &[("width", "1")],
        ),
        (corners("grid", spaces), &[]),
    ] {
        let mut generator = Generator::new(&rules, &Options::new());
        for (name, range) in settings {
            generator = generator.set(name, range).unwrap();
        }
        for seed in 0..20 {
            let sample = generator.generate(seed).unwrap();
            assert_eq!(
                answers(&rules, sample.input()),
                [sample.output().trim_end()]
            );
        }
    }
}
