use std::collections::HashSet;
use std::fs;

use gridrule::{ErrorKind, Input, Options, Rules};

use crate::{generator, gridrule, rules};

const MAZE: &str = r##"
    tile floor "."
    tile wall "#" solid
    move step orthogonal
"##;
const CORNERS: &str = "start at (0, 0); goal at (height - 1, width - 1)";

/// Rules with forms of input that no bundled file has.
pub fn patterns() -> Vec<(&'static str, Rules)> {
    let maze = |input: &str, rest: &str| rules(&format!("input {{ {input} }}\n{MAZE}\n{rest}"));
    let ends = "start at (r1 - 1, c1 - 1); goal at (r2 - 1, c2 - 1)";
    vec![
        ("queries", maze("read n, m; grid n, m; read q; cases q { read r1, c1, r2, c2 }", ends)),
        ("nested", maze(r#"cases until "0" { read n; grid n, n; cases until "-1" { read r1, c1, r2, c2 } }"#, ends)),
        ("ends first", maze("read x, y, w, h; grid h, w", "start at (h - y, x - 1); goal at (0, 0)")),
        ("records", maze("read n, m, k; fill n, m with floor; repeat k { read r, c; put wall at (r, c) }", CORNERS)),
        ("shared size", maze("read n, t; cases t { grid 2 * n + 1, n + 3 }", CORNERS)),
        ("unsized", maze("cases until eof { grid }", CORNERS)),
        ("json", maze("grid of json; read most", &format!("{CORNERS}; limit most"))),
        ("lists", maze("grid; repeat 2 { read r, c }", "start at (r[0], c[0]); goal at (r[1], c[1])")),
        ("literals", maze(r#"read "size=", n, "(", r, ",", c, ")"; grid n, n"#, "start at (r, c); goal at (0, 0)")),
        (
            "squares",
            maze(
                "fill 8, 8 with floor; cases until eof { read from: word, file: char, rank }",
                "start at (from[1] - '1', from[0] - 'a'); goal at (rank - 1, file - 'a')",
            ),
        ),
        (
            "choices",
            maze(
                "read way, side: char, mode: word; grid",
                r#"move leap { when side == 'L' or mode == "fast"; to here + [north, east, south, west][way - 1] * 2 }
                   start at (0, 0); goal at (height - 1, width - 1)"#,
            ),
        ),
        (
            "typing",
            rules(
                "input { read n; grid n, n; read text: word }
                 state typed: 0..size(text) = 0
                 tile key other
                 move step orthogonal
                 move press { when typed < size(text) and here.symbol == text[typed]; set typed = typed + 1 }
                 start at (0, 0); goal when typed == size(text)",
            ),
        ),
        ("pair", rules(&format!("{MAZE}\ntile horse \"H\"\nstart at first(horse); goal at all(horse)[1]"))),
        ("spaces", rules(&format!("tile floor \" \"; tile wall \"墙\" solid; move step orthogonal; {CORNERS}"))),
    ]
}

#[test]
fn inputs_are_solved_as_their_samples_say_and_are_not_all_alike() {
    let bundled = Rules::bundled().map(|(name, text)| (name, rules(text)));
    for (name, rules) in bundled.chain(patterns()) {
        let generator = generator(&rules, "");
        let mut answers = HashSet::new();
        for seed in 0..30 {
            let sample = generator
                .generate(seed)
                .unwrap_or_else(|error| panic!("{name}, seed {seed}: {error}"));
            let differences = rules.compare(
                &Input::new(name, sample.input()),
                sample.output(),
                &Options::new(),
            );
            assert!(
                differences.unwrap().is_empty() && sample.input().ends_with('\n'),
                "{name}: {sample:?}"
            );
            if rules.seeks_route() {
                answers.extend(sample.costs().iter().map(|cost| format!("{cost:?}")));
            } else {
                answers.insert(sample.output().to_owned());
            }
        }
        assert!(answers.len() >= 4, "{name}: {answers:?}");
    }
}

#[test]
fn settings_hold() {
    let tank = Rules::load("tank").unwrap();
    let generator = generator(
        &tank,
        "cases=2 rows=10 cols=20 brick=25% steel=3..4 river=0",
    );
    for seed in 0..10 {
        let sample = generator.generate(seed).unwrap();
        let count = |part| sample.input().matches(part).count();
        assert_eq!(
            ["10 20\n", "B", "R", "Y", "T", "\n0 0\n"].map(count),
            [2, 100, 0, 2, 2, 1]
        );
        assert!((6..=8).contains(&count("S")));
    }
    let hiker = Rules::load("hiker").unwrap();
    let sample = crate::generator(&hiker, "height=2 width=3 ground.value=1000..2000")
        .generate(1)
        .unwrap();
    let numbers: Vec<i64> = sample
        .input()
        .split_whitespace()
        .map(|number| number.parse().unwrap())
        .collect();
    assert!(
        numbers.len() == 6 && numbers.iter().all(|number| (1000..=2000).contains(number)),
        "{numbers:?}"
    );
}

#[test]
fn lines_break_as_in_the_example_and_an_unused_width_is_true() {
    let input = r#"input { read "size", rows, cols, r, c, k; grid rows }; example "size\n1 2\n0,1\n5\n.." gives "1""#;
    let rules = rules(&format!("{input}\n{MAZE}\nstart at (r, c); goal at (0, 0)"));
    let sample = generator(&rules, "rows=1 cols=3 c=2 k=7 wall=0")
        .generate(1)
        .unwrap();
    assert_eq!(sample.input(), "size\n1 3\n0,2\n7\n...\n");
}

#[test]
fn no_round_begins_like_the_terminator() {
    let rules = rules(&format!(
        "input {{ cases until \"2\" {{ read n; grid n, n }} }}\n{MAZE}\n{CORNERS}"
    ));
    for seed in 0..20 {
        let sample = generator(&rules, "n=2..3 cases=5").generate(seed).unwrap();
        assert_eq!(
            (sample.costs().len(), sample.input().matches('2').count()),
            (5, 1)
        );
    }
}

#[test]
fn what_cannot_be_made_says_why_and_what_to_set() {
    let folder = tempfile::tempdir().unwrap();
    let failures = [
        (
            "tank --set rows=1 --set cols=1",
            1,
            "1×1 has no room for the 2 tiles",
            "`--set rows=2..4 --set cols=2..4`",
        ),
        (
            "tank --set you=2",
            1,
            "more than one start",
            "change `--set you=2`",
        ),
        (
            "tank --set rows=0",
            1,
            "height is less than 1",
            "`--set rows=1..8`",
        ),
        (
            "tank --set rows=100000 --set cols=100000",
            3,
            "more than the limit",
            "make it smaller",
        ),
        (
            "tank --set row=3",
            2,
            "nothing named `row`",
            "did you mean `rows`?",
        ),
        (
            "tank --set rows=8..2",
            2,
            "cannot be set to `8..2`",
            "a rising range",
        ),
        (
            "tank --set brick=120%",
            2,
            "cannot be set to `120%`",
            "from `0%` to `100%`",
        ),
    ];
    for (arguments, code, reason, help) in failures {
        let outcome = gridrule(folder.path(), &format!("generate {arguments}"), &[]);
        assert!(
            outcome.code == Some(code)
                && outcome.err.contains(reason)
                && outcome.err.contains(help),
            "{}",
            outcome.err
        );
    }
    let rules = rules(&format!(
        "input {{ read k; grid }}\nstate fuel: 0..k = 5000\n{MAZE}\n{CORNERS}"
    ));
    let error = generator(&rules, "").generate(1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(
        miette::Diagnostic::help(&error)
            .unwrap()
            .to_string()
            .contains("`--set k=...`")
    );
    assert!(
        generator(&rules, "k=5000")
            .generate(1)
            .unwrap()
            .input()
            .starts_with("5000\n")
    );
}

#[test]
fn pairs_are_written_and_nothing_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line| gridrule(folder.path(), line, &[]);
    let read = |name| fs::read_to_string(folder.path().join(name)).ok();
    assert_eq!(
        run("generate tank --seed 5 --count 3 --out data/secret").code,
        Some(0)
    );
    assert_eq!(
        read("data/secret/02.in"),
        Some(run("generate tank --seed 6").out)
    );
    assert!(run("test tank --data data").out.contains("ok   data"));
    assert_eq!(run("test tank --data data").code, Some(0));

    fs::write(folder.path().join("02.ans"), "mine").unwrap();
    assert!(
        run("generate tank --count 3 --out .")
            .err
            .contains("nothing was written")
    );
    assert_eq!((read("01.in"), read("02.ans")), (None, Some("mine".into())));
    assert!(
        run("generate tank --out 02.ans/below")
            .err
            .contains("cannot make")
    );
}
