//! `judge`, and the options that it shares with `stress` and `test`.

use crate::{MAZE, Outcome, folder_with, gridrule};

const RING: &str = "S..\n.#.\n..E\n";

fn judge(rest: &str, input: &str, output: &str, options: &str) -> Outcome {
    let rules = format!("{MAZE}\n{rest}");
    let folder = folder_with(&[("a.rules", &rules), ("a.in", input), ("a.out", output)]);
    gridrule(
        folder.path(),
        &format!("judge a.rules a.in a.out {options}"),
        &[],
    )
}

#[test]
fn a_difference_that_options_accept_names_the_fewest_of_them() {
    let rest = r#"output "YES {decimal(cost * 1111111, 6)}\n{route}""#;
    for (output, options) in [
        ("YES\n4.444444 DDRR", "--tokens"),
        ("Yes 4.444444\nddrr", "--ignore-case"),
        ("YES 4.44444444\nDDRR", "--tolerance 1e-6"),
        ("YES 4.4444\nRRDD", "--tolerance 1e-4"),
        ("YES 6.666666\nRLDDRR", "--any-route"),
        (
            "yes  6.6666666667 dudDRR",
            "--any-route --tokens --ignore-case --tolerance 1e-6",
        ),
    ] {
        judge(rest, RING, output, "").assert(1, &[&format!("With `{options}`")]);
        judge(rest, RING, output, options).assert(0, &["Right answer"]);
    }
    for output in [
        "YES 4.5\nDDRR",
        "YES nan\nDDRR",
        "YES 4.444444\nDDRR 1",
        "YES 4.444444\nD D R R",
        "",
    ] {
        let outcome = judge(rest, RING, output, "");
        assert!(
            outcome.code == Some(1) && !outcome.out.contains("With"),
            "{}",
            outcome.out
        );
    }
}

#[test]
fn a_tolerance_is_absolute_or_relative() {
    for (right, given, code) in [
        ("0.000", "0.01", 0),
        ("0.000", "-0.011", 1),
        ("1000", "1010", 0),
        ("1000", "1.011e3", 1),
        ("1000", "inf", 1),
    ] {
        judge(
            &format!("output \"{right}\""),
            RING,
            given,
            "--tolerance 0.01",
        )
        .assert(code, &[]);
    }
    judge(
        "output \"9007199254740993\"",
        RING,
        "9007199254740992",
        "--tolerance 0",
    )
    .assert(1, &[]);
    judge("", RING, "4", "--tolerance=-1").assert(2, &["not negative"]);
}

#[test]
fn what_is_wrong_with_a_route_is_named() {
    let rest = r#"input { cases until eof { grid } }; output "{cost}\n{route}"; limit 6"#;
    for (output, reason) in [
        ("4\nRDRD", "move 2, `D`, is not legal from row 0, col 1"),
        ("4\nURRD", "move 1, `U`, is not legal from row 0, col 0"),
        ("4\nRR?D", "move 3, `?D`, is not legal from row 0, col 2"),
        ("4\nRRDDD", "move 5, `D`, is not legal from row 2, col 2"),
        ("3\nRRD", "after 3 moves the route ends at row 1, col 2"),
        ("6\nRLRRDD", "it costs 6, and the cheapest costs 4"),
        ("8\nRLRLRRDD", "over the limit of 6"),
        ("12\nDDRR", "legal and costs 4, but the rest"),
    ] {
        let outcome = judge(
            rest,
            &format!("SE\n\n{RING}\nSE"),
            &format!("1\nR\n{output}\n1\nR"),
            "",
        );
        outcome.assert(1, &["Wrong answer in case 2", reason]);
    }
}

#[test]
fn any_route_must_still_be_legal_and_tell_its_own_cost() {
    let rest = r#"output "{cost} {route(" ")}"; limit 6"#;
    for (output, code) in [
        ("6 R L D D R R", 0),
        ("6 R R D D U D", 0),
        ("4 R L D D R R", 1),
        ("4 R D R D", 1),
        ("8 R L R L D D R R", 1),
        ("-1", 1),
    ] {
        judge(rest, RING, output, "--any-route").assert(code, &[]);
        judge(rest, RING, output, "--any-route --tokens").assert(code, &[]);
    }
    judge("", RING, "6", "--any-route").assert(1, &[]);
    judge("output \"{moves}\"", RING, "6", "--any-route").assert(0, &[]);
    let picture = r#"output "{picture("*")}""#;
    judge(picture, "S.E\n...", "S.E\n***", "--any-route").assert(0, &[]);
    judge(picture, "S.E\n...", "S.E\n*.*", "--any-route").assert(1, &[]);
    let silent = r#"move rest { label "" }; output "{route}""#;
    judge(silent, RING, "RLRRD", "--any-route").assert(1, &["after"]);
}

#[test]
fn a_route_that_is_joined_from_its_path_is_judged_as_any_other() {
    let open = format!(
        "S{0}.\n{1}.{0}E\n",
        ".".repeat(28),
        format!("{}\n", ".".repeat(30)).repeat(28)
    );
    let stairs: Vec<String> = (0..59)
        .map(|step| format!("{},{}", step / 2, (step + 1) / 2))
        .collect();
    for template in [
        r#"join(c in path: "{c.row},{c.col}", " ")"#,
        r#"join(i in 0..size(path) - 1: "{path[i].row},{path[i].col}", " ")"#,
    ] {
        let rest = format!("output \"{{size(path)}}\\n{{{template}}}\"");
        judge(&rest, RING, "5\n0,0 1,0 2,0 2,1 2,2", "").assert(0, &[]);
        judge(&rest, RING, "5\n0,0 0,1 0,2 1,2 2,2", "").assert(0, &[]);
        judge(&rest, &open, &format!("59\n{}", stairs.join(" ")), "").assert(0, &[]);
        judge(&rest, RING, "5\n0,0 0,1 1,1 2,1 2,2", "")
            .assert(1, &["move 2", "from row 0, col 1"]);
        judge(&rest, RING, "4\n0,1 0,2 1,2 2,2", "").assert(1, &["does not begin at a start"]);
        let longer = "7\n0,0 0,1 0,0 1,0 2,0 2,1 2,2";
        judge(&rest, RING, longer, "").assert(1, &["costs 6", "--any-route"]);
    }
    let backwards = r#"output "{join(i in 1..size(path): "{path[size(path) - i].row}", "")}""#;
    for (output, code) in [("22210", 0), ("21000", 0), ("21110", 1)] {
        judge(backwards, RING, output, "").assert(code, &[]);
    }
}

#[test]
fn the_end_of_any_cheapest_route_is_right() {
    let rest = r#"state coins: 0..9 = 0; tile coin "c" { set coins = coins + 1 }; output "{cost} {coins}""#;
    for (output, code) in [("2 0", 0), ("2 1", 0), ("2 2", 1), ("4 2", 1)] {
        judge(rest, "Sc\n.E", output, "").assert(code, &[]);
    }
}

#[test]
fn what_is_worked_out_from_the_path_may_be_that_of_any_cheapest_route() {
    let open = format!(
        "S{0}.\n{1}.{0}E\n",
        ".".repeat(14),
        format!("{}\n", ".".repeat(16)).repeat(14)
    );
    let rest = r#"output "{count(c in path: c is edge)} {path[0].row} {path[size(path) - 1].row}""#;
    for (output, code) in [("31 0 15", 0), ("4 0 15", 0), ("3 0 15", 1), ("4 0 14", 1)] {
        judge(rest, &open, output, "").assert(code, &[]);
    }
}

#[test]
fn the_moves_of_pieces_are_judged_with_their_symbols() {
    let rules = r#"tile lot "."; tile car "AB"; pieces on car; move step orthogonal
        goal when every(c in pieces: c.row == 1); output "{route(" ")}""#;
    let folder = folder_with(&[("a.rules", rules), ("a.in", "AB\n..\n")]);
    for (output, code, words) in [
        ("AD BD", 0, "Right"),
        ("BD AD", 0, "Right"),
        ("AD BU", 1, "move 2, `BU`"),
    ] {
        std::fs::write(folder.path().join("a.out"), output).unwrap();
        gridrule(folder.path(), "judge a.rules a.in a.out", &[]).assert(code, &[words]);
    }
}

#[test]
fn a_faulty_input_gets_no_verdict() {
    let outcome = judge("", "S?E", "2", "");
    assert!(
        outcome.code == Some(1) && outcome.out.is_empty(),
        "{}",
        outcome.out
    );
    gridrule(".".as_ref(), "judge maze - -", &[]).assert(2, &["both"]);
}

#[test]
fn a_route_is_replayed_on_the_board_as_it_changes() {
    let rules =
        "extends \"peg-solitaire\"\ngoal when size(now(peg)) == 1\noutput \"{route(\" \")}\"";
    let judged = |output| {
        let folder = folder_with(&[("a.rules", rules), ("a.in", "oo.o.\n"), ("a.out", output)]);
        gridrule(folder.path(), "judge a.rules a.in a.out", &[])
    };
    judged("(0, 0)jump (0, 2)jump").assert(0, &["Right answer"]);
    judged("(0, 0)jump (0, 3)jump").assert(0, &["Right answer"]);
    judged("(0, 0)jump (0, 1)jump").assert(1, &[]);
}
