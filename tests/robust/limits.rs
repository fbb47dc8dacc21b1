//! Each stated limit is refused by name. Tests run on threads with 2 MiB of stack, as a library user's may.

use gridrule::{Error, ErrorKind, Rules};

use crate::{CORNERS, MAZE, answers, load, shown, solve};

#[path = "../../src/base/limits.rs"]
mod stated;

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

fn refused(statements: &str) -> Error {
    Rules::parse("test.rules", &format!("{statements}{MAZE}"))
        .map(drop)
        .unwrap_err()
}

#[track_caller]
fn assert_limit(error: &Error, words: &str) {
    let message = shown(error);
    assert!(
        error.kind() == ErrorKind::Limit && message.contains(words),
        "{message}"
    );
}

#[test]
fn loops_choices_and_lists_of_a_move() {
    for (statements, words) in [
        ("after { while true { } }", "limit of 1000000 rounds"),
        (
            "move pick { choose a in 1..1001; choose b in 1..1000; cost a + b }",
            "limit of 1000000 choices",
        ),
        (
            "state pile: list of 0..1 = [0]; after { for n in 1..14 { set pile = pile + pile } }",
            "limit of 10000 items",
        ),
    ] {
        let rules = load(&format!("{statements}{MAZE}"));
        assert_limit(&solve(&rules, "S.E").1.unwrap(), words);
    }
}

#[test]
fn sizes_of_rule_files() {
    assert_limit(&refused(&"#".repeat(1 << 20)), "limit of 1 MiB");
    assert_limit(&refused(&"\n".repeat(100_000)), "limit of 100000 words");
    assert_limit(
        &refused(&format!("let {} = 1", "a".repeat(201))),
        "limit of 200 characters",
    );
    assert_limit(
        &refused(&numbered(123, |n| format!("tile t{n}\n"))),
        "tiles than the limit of 126",
    );
    assert_limit(
        &refused(&numbered(65, |n| format!("state s{n}: bool = true\n"))),
        "states than the limit of 64",
    );
    assert_limit(
        &refused(&numbered(1000, |n| format!("move m{n}\n"))),
        "moves than the limit of 1000",
    );
    let names = |count| numbered(count, |n| format!(", a{n}"));
    assert_limit(
        &refused(&format!("let f(a{}) = 1", names(64))),
        "parameters than the limit of 64",
    );
    assert_limit(
        &refused(&format!("input {{ grid; read a{} }}", names(256))),
        "to read than the limit of 256",
    );
}

#[test]
fn nesting() {
    let deep = nested("(", "1", ")", 5000);
    for statements in [
        format!("limit {deep}"),
        format!("limit {}", nested("if true then 1 else ", "1", "", 5000)),
        format!("input {{ {} }}", nested("repeat 1 { ", "", "}", 5000)),
        format!("output \"{{{deep}}}\""),
        format!("output \"\"\"{{{deep}}}\"\"\""),
        format!("output \"{{size({{ }}) + {deep}}}\""),
        format!("output \"{{size(\"\"\"a\"\"\") + {deep}}}\""),
    ] {
        assert_limit(&refused(&statements), "nest deeper than the limit of 100");
    }
}

#[test]
fn expression_depth() {
    let lets = numbered(300, |n| format!("let a{} = a{n}\n", n + 1));
    for statements in [
        format!("limit 1{}", " + 1".repeat(2000)),
        format!("limit {}1", "-".repeat(2000)),
        format!(
            "limit {}",
            nested(&format!("{}(", "-".repeat(150)), "1", ")", 90)
        ),
        format!("let a0 = 1\n{lets}limit a300"),
    ] {
        assert_limit(&refused(&statements), "deeper than the limit of 200");
    }
}

/// Searches `s1` to `s{count}`, each of which asks the one before it.
fn chain_of_searches(count: usize) -> String {
    let link = |n| format!("search s{} {{ limit s{n}.cost }}\n", n + 1);
    format!(
        "search s1 {{ limit 9 }}\n{}",
        numbered(count - 1, |n| link(n + 1))
    )
}

#[test]
fn named_searches() {
    assert_limit(
        &refused(&chain_of_searches(stated::SEARCHES + 1)),
        "searches than the limit of 100",
    );
    let deepest = stated::SEARCH_NESTING;
    let rules = load(&format!(
        "{}output \"{{s{deepest}.cost}}\"{MAZE}",
        chain_of_searches(deepest)
    ));
    assert_eq!(answers(&rules, "S.E"), ["2"]);
    for output in [
        format!("{{s{}.cost}}", deepest + 1),
        format!("{{s5.cost}} {{s{}.cost}}", deepest + 1),
    ] {
        let statements = format!("{}output \"{output}\"", chain_of_searches(deepest + 1));
        assert_limit(&refused(&statements), "more deeply than the limit of 8");
    }
}

#[test]
fn expressions_just_within_the_limits_are_worked_out() {
    for cost in [
        nested("abs(", "198", ")", 98),
        format!("1{}", " + 1".repeat(197)),
    ] {
        let rules = load(&format!("tile mud \"~\" {{ cost {cost} }}{MAZE}"));
        assert_eq!(answers(&rules, "S~E"), ["199"]);
    }
}

/// A parser that backtracks carelessly takes quadratic or exponential time on each of these.
#[test]
fn hostile_faults_are_plain_errors() {
    for statements in [
        format!("limit {}", nested("(1, ", "?", ")", 90)),
        format!(
            "limit {}",
            nested("if true then 1 else 1 + (", "?", ")", 45)
        ),
        format!("limit {}", nested("if true then 1 else a[", "?", "]", 45)),
        "\\\"".repeat(10_000),
        format!("output \"{}", "'{'".repeat(50) + &"a ".repeat(5000)),
    ] {
        let error = refused(&statements);
        assert_eq!(
            (error.kind(), error.diagnostics().len()),
            (ErrorKind::Invalid, 1),
            "{}",
            shown(&error)
        );
    }
    assert_eq!(refused(&"?\n".repeat(1000)).diagnostics().len(), 50);
}

#[test]
fn let_expansion() {
    let lets = numbered(60, |n| format!("let a{} = a{n} + a{n}\n", n + 1));
    assert_limit(
        &refused(&format!("let a0 = 1\n{lets}limit a60")),
        "expansion limit of 200000",
    );
}

#[test]
fn extends_depth_and_cycles() {
    let folder = tempfile::tempdir().unwrap();
    let path = |number: usize| folder.path().join(format!("{number}.rules"));
    for number in 1..=17 {
        std::fs::write(path(number), format!("extends \"{}.rules\"", number - 1)).unwrap();
    }
    std::fs::write(path(0), MAZE).unwrap();
    assert_eq!(answers(&Rules::load(path(16)).unwrap(), "SE"), ["1"]);
    assert_limit(&Rules::load(path(17)).unwrap_err(), "limit of 16 files");
    std::fs::write(path(0), "extends \"2.rules\"").unwrap();
    assert_eq!(
        Rules::load(path(2)).unwrap_err().to_string(),
        "`2.rules` extends itself"
    );
}

#[test]
fn offsets() {
    assert_limit(&refused("move far within 128"), "limit of 65536 offsets");
    assert_limit(
        &refused("map far = distance from exit by within 9999999999"),
        "limit of 65536 offsets",
    );
    assert_limit(
        &refused(&format!("move far north{}", ", within 127".repeat(500))),
        "limit of 262144 offsets",
    );
}

#[test]
fn limits_that_the_input_reaches() {
    let cases = [
        (
            "input { read r, c; grid r, c }",
            "4000000000 4000000000\nSE",
            "limit of 268435456 cells",
        ),
        (
            "input { read n; fill n, n, n with floor }",
            "1000",
            "limit of 268435456 cells",
        ),
        (
            "input { read n; grid }\nboard margin n floor",
            "99999 SE",
            "limit of 268435456 cells",
        ),
        (
            "input { read n; grid }\nmove far within n",
            "128 SE",
            "limit of 65536 offsets",
        ),
        (
            "input { read n; grid; repeat n { } }",
            "999999999999 SE",
            "limit of 1000000 rounds",
        ),
        (
            "input { read n; grid }\nlimit sum(i in 0..n: i)",
            "9999999999 SE",
            "limit of 1000000000 items",
        ),
        (
            "input { read n; grid }\nstate s: 0..n = any",
            "99999999 SE",
            "limit of 1048576",
        ),
        (
            "input { read n; grid }\nmove wait { repeat n..n }",
            "99999999 S.E",
            "limit of 1000000 steps",
        ),
        (
            "input { read n; grid }\noutput \"{pad(cost, n)}\"",
            "1001 SE",
            "limit of 1000",
        ),
    ];
    for (statements, input, words) in cases {
        let error = solve(&load(&format!("{statements}{MAZE}")), input)
            .1
            .expect(statements);
        assert!(shown(&error).contains(words), "{}", shown(&error));
    }
}

#[test]
fn a_huge_input_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert_limit(
        &gridrule::Input::open(file.path()).unwrap_err(),
        "limit of 1 GiB",
    );
}

#[test]
fn costs_never_wrap() {
    let rules = load(&format!(
        "input {{ read k; grid }}\ntile floor \".\" {{ cost k }}{CORNERS}"
    ));
    assert_eq!(answers(&rules, "4000000000\n...."), ["12000000000"]);
    assert_eq!(
        answers(&rules, "4611686018427387903\n..."),
        ["9223372036854775806"]
    );
    let (found, error) = solve(&rules, "4611686018427387904\n....");
    assert!(found.is_empty() && error.unwrap().to_string().contains("64 bits"));
}

#[test]
fn route_counts_never_wrap() {
    let rules = load(&format!(
        "input {{ read n; fill n, n with floor }}\ntile floor\noutput \"{{routes}}\"{CORNERS}"
    ));
    // 66 choose 33 fits in 63 bits, and 68 choose 34 does not.
    assert_eq!(answers(&rules, "34"), ["7219428434016265740"]);
    let (found, error) = solve(&rules, "35");
    assert!(found.is_empty() && error.unwrap().to_string().contains("64 bits"));
}

#[test]
fn the_manual_states_every_limit() {
    use stated::*;
    let grouped = |number: u64| {
        let digits = number.to_string();
        let groups: Vec<_> = digits
            .as_bytes()
            .rchunks(3)
            .rev()
            .map(String::from_utf8_lossy)
            .collect();
        groups.join(",")
    };
    let counts = [
        TOKENS,
        WORD_LENGTH,
        NESTING,
        EXPRESSION_DEPTH,
        EXPANSION,
        EXTENDS_DEPTH,
        TILES,
        STATES,
        MOVES,
        PARAMETERS,
        SEARCHES,
        SEARCH_NESTING,
        READS,
        OFFSETS,
        ALL_OFFSETS,
        ERRORS_SHOWN,
        CELLS,
        FIRST_STATES,
        LIST_ITEMS,
    ];
    let others = [
        AGGREGATE_ITEMS,
        IDLE_ROUNDS.into(),
        COMPUTING_ROUNDS,
        LOOPING_STEPS.unsigned_abs(),
        FORMAT_WIDTH,
        BLOCK_ROUNDS,
        CHOICES,
    ];
    let mut expected = vec![
        format!("{} MiB", RULE_FILE_BYTES >> 20),
        format!("{} GiB", INPUT_BYTES >> 30),
    ];
    expected.extend(
        counts
            .map(|count| count as u64)
            .into_iter()
            .chain(others)
            .map(grouped),
    );

    let page = include_str!("../../docs/limits.md");
    let table = page
        .split_once("| Limit | Most |")
        .unwrap()
        .1
        .lines()
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let mut listed: Vec<&str> = table
        .filter_map(|row| row.split('|').nth(2))
        .map(str::trim)
        .collect();
    listed.sort_unstable();
    expected.sort_unstable();
    assert_eq!(listed, expected);
    assert!(page.contains(&format!("The default is `{}G`", DEFAULT_MEMORY >> 30)));
}
