//! Verdicts on routes unlike the solver's: they wait, loop, come back, or are only partly shown.

use gridrule::{Comparison, ErrorKind, Input, Options};

use crate::{folder_with, gridrule, rules};

const ENDS: &str = "start at (0, 0); goal at (height - 1, width - 1)";
const OPEN: &str =
    r#"input { cases until eof { read n, m; fill n, m with floor } }; tile floor ".""#;
const BRICKS: &str = r##"tile floor "."; tile wall "#" solid
    tile brick "B" { destructible by dig cost 1 into floor }; move step orthogonal"##;

/// Each text of `right` is accepted, and each of `wrong` refused, with little memory.
#[track_caller]
fn judge(text: &str, input: &str, comparison: Comparison, right: &[&str], wrong: &[&str]) {
    let rules = rules(&format!("{text}\n{ENDS}"));
    let input = Input::new("input", input);
    let options = Options::new().max_memory(64 << 20);
    let differences = |text| rules.judge(&input, text, &comparison, &options).unwrap();
    for text in right {
        assert_eq!(differences(text), [], "{text:?}");
    }
    for text in wrong {
        assert_ne!(differences(text), [], "{text:?}");
    }
}

#[test]
fn a_route_that_waits_later_need_not_be_soonest() {
    let text = r#"tile room "0".."9"; move step orthogonal { wait until there.value }; output "{cost} {route}""#;
    let wrong = ["12 RLRLRLRLRLRRD", "10 RLRLRLRLRRD"];
    judge(text, "000\n009", Comparison::new(), &["10 DRURD"], &wrong);
}

#[test]
fn a_destroyed_tile_stays_destroyed() {
    let text = format!("{BRICKS}\noutput \"{{cost}} {{route(\" \")}}\"");
    let any = Comparison::new().any_route(true);
    let wrong = ["6 dig R L dig R D", "4 R L R D"];
    judge(&text, ".B\n#.", any, &["5 dig R L R D"], &wrong);
    let bottleneck = format!("{BRICKS}\nminimize max; output \"{{route(\" \")}}\"");
    let (right, wrong) = (["dig R L R D"], ["dig R L dig R D"]);
    judge(&bottleneck, ".B\n#.", Comparison::new(), &right, &wrong);
}

#[test]
fn a_search_does_not_try_every_set_of_destroyed_tiles() {
    let text = format!("{BRICKS}\noutput \"{{cost}} {{moves}}\"");
    let board = format!("{}\n", "B".repeat(25)).repeat(25);
    judge(&text, &board, Comparison::new(), &["96 48"], &["96 50"]);
}

#[test]
fn a_number_that_is_worked_out_from_the_moves() {
    let text = format!(r#"{OPEN}; move step orthogonal; minimize max; output "{{moves / 2}}""#);
    judge(
        &text,
        "3 3",
        Comparison::new(),
        &["2", "4", "50"],
        &["1", "x"],
    );
    let text = text.replace("moves / 2", "100 - moves");
    judge(&text, "3 3", Comparison::new(), &["96", "0", "-8"], &[]);
}

#[test]
fn free_loops_do_not_hide_a_route() {
    let free = format!("{OPEN}; move step orthogonal {{ cost 0 }}");
    let right = ["[(0, 0), (0, 1), (0, 0), (1, 0), (1, 1)]"];
    let wrong = ["[(0, 0), (1, 1)]", "[(0, 0), (0, 1)]"];
    judge(
        &format!("{free}; output \"{{path}}\""),
        "2 2",
        Comparison::new(),
        &right,
        &wrong,
    );
    let rest = format!(
        r#"{OPEN}; move step orthogonal; move rest {{ cost 0 }}; output "{{path[moves / 2]}} {{moves % 5}}""#
    );
    judge(
        &rest,
        "2 2",
        Comparison::new(),
        &["(1, 0) 4", "(0, 0) 0"],
        &[],
    );
}

#[test]
fn a_long_route_is_read_wherever_it_stands() {
    let route = format!("{0}D{0}", "R".repeat(5000));
    for (output, before) in [
        ("{path[0]} {route}", "(0, 0) "),
        (
            "{path[1]}{count(c in path: c.row == 1)}{route}",
            "(0, 1)5001",
        ),
        (r#"{if moves > 0 then pad(route, 5) else "none"}"#, ""),
    ] {
        let text = format!("{OPEN}; move step orthogonal; output \"{output}\"");
        let (right, wrong) = (format!("{before}{route}"), format!("{before}{route}L"));
        judge(&text, "2 10001", Comparison::new(), &[&right], &[&wrong]);
    }
}

#[test]
fn a_tolerance_holds_before_and_inside_a_route() {
    let tolerant = || Comparison::new().tolerance(0.001);
    let text = format!(r#"{OPEN}; move step orthogonal; output "{{cost}} {{route}}""#);
    let long = |route| format!("2.{} {route}", "0".repeat(300));
    judge(
        &text,
        "2 2",
        tolerant(),
        &[&long("DR"), &long("RD")],
        &[&long("DD")],
    );
    let text = text.replace("route", r#"join(c in path: "{c.row}.5", " ")"#);
    let right = ["2 0.5 0.5001 1.5", "2e0 .5 1.50 1.4999"];
    judge(&text, "2 2", tolerant(), &right, &["2 0.5 1.6 1.5"]);
}

#[test]
fn one_right_answer_may_begin_another() {
    let text = format!(r#"{OPEN}; move step orthogonal; minimize max; output "{{route("\n")}}""#);
    let right = ["R\nL\nR\nD", "R\nD\nU\nD", "R\nL\nR\nD\nU\nD"];
    judge(
        &text,
        "1 2 2 1",
        Comparison::new(),
        &right,
        &["R\nL\nD", "R\nL\nR"],
    );
    let free = format!(r#"{OPEN}; move rest {{ cost 0; label "z" }}; output "{{route}}""#);
    judge(&free, "1 1", Comparison::new(), &["", "zz"], &["zR"]);
}

#[test]
fn counts_of_routes_go_with_their_goal() {
    let walk = r#"tile floor "."; tile exit "E"; move step orthogonal; start at (0, 0); output "{routes} {route}""#;
    let judge = |goal, input, text| {
        let rules = rules(&format!("{walk}; {goal}"));
        rules.compare(&Input::new("input", input), text, &Options::new())
    };
    for text in ["1 R\n2 RD", "1 R\n2 DR"] {
        assert_eq!(judge("goal each exit", ".E\n.E", text).unwrap(), []);
    }
    let other_cell = judge("goal farthest exit", "..E\n.E.", "2 DR");
    assert_eq!(other_cell.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_verdict_that_is_not_proven_is_unknown() {
    let text = format!(
        r#"{OPEN}; move step orthogonal; {ENDS}; output "{{cost}} {{path[moves / 2].row}}""#
    );
    let folder = folder_with(&[
        ("a.rules", &text),
        ("a.in", "1 2 30 30"),
        ("open.out", "1 0\n58 99"),
        ("wrong-cost.out", "1 0\n57 99"),
        ("wrong-first.out", "1 5\n58 99"),
    ]);
    let judge = |output| {
        gridrule(
            folder.path(),
            "judge a.rules a.in --max-memory 4M",
            &[output],
        )
    };
    judge("open.out").assert(3, &["Verdict unknown", "memory limit"]);
    judge("wrong-cost.out").assert(1, &["Wrong answer in case 2"]);
    judge("wrong-first.out").assert(1, &["Wrong answer in case 1"]);
}
