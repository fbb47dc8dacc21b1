use std::fs;

use gridrule::{Input, Options};

use crate::{gridrule, rules};

const TILES: &str = r##"
    tile floor "."
    tile wall "#" solid
    tile home "S"
    tile exit "E"
    start on home
"##;
const WALK: &str = "move step orthogonal; goal on exit";

/// Each text of `right` has no difference, and each of `wrong` has.
#[track_caller]
fn judge(rest: &str, input: &str, right: &[&str], wrong: &[&str]) {
    let (rules, input) = (
        rules(&format!("{TILES}\n{rest}")),
        Input::new("input", input),
    );
    let differences = |text| rules.compare(&input, text, &Options::new()).unwrap();
    right
        .iter()
        .for_each(|text| assert_eq!(differences(text), [], "{text:?}"));
    wrong
        .iter()
        .for_each(|text| assert_ne!(differences(text), [], "{text:?}"));
}

#[test]
fn white_space_at_the_ends_is_not_compared() {
    let rest = format!(r#"{WALK}; input {{ cases until eof {{ grid }} }}; output "a {{cost}}""#);
    judge(
        &rest,
        "SE\n\nS.E",
        &["a 1\na 2", "\n a 1 \r\na 2\r\n\n"],
        &["a  1\na 2", "a 1\n\na 2", "a 1", "a 1\na 2\n3", ""],
    );
}

#[test]
fn any_cheapest_legal_route_is_right() {
    let rest = format!(r#"{WALK}; output "YES\n{{cost}}\n{{route}}""#);
    let wrong = [
        "YES\n4\nRDRD",
        "YES\n4\nRRD",
        "YES\n4\nRRDDU",
        "YES\n6\nRLRRDD",
        "YES\n5\nDDRR",
        "NO\n4\nDDRR",
        "YES\n4\nD DRR",
    ];
    judge(
        &rest,
        "S..\n.#.\n..E",
        &["YES\n4\nRRDD", "YES\n4\nDDRR"],
        &wrong,
    );
}

#[test]
fn joiners_and_ambiguous_labels() {
    judge(
        &format!(r#"{WALK}; output "[{{route(", ")}}]""#),
        "S.\n.E",
        &["[R, D]", "[D, R]"],
        &["[D,R]", "[DR]"],
    );
    let rest = r#"move step orthogonal { label "x", "a", "aa", "y" }; move hop (0, 2) { label "b"; cost 2 }
                  goal on exit; output "{route}""#;
    judge(
        rest,
        "S..\n..E",
        &["aaaa", "baa", "aab"],
        &["aaa", "aaaaa", "bb"],
    );
}

#[test]
fn moves_belong_to_the_route_and_later_cases_keep_their_place() {
    let rest = format!(
        r#"{WALK}; move hop (0, 2) {{ cost 2 }}; input {{ cases until eof {{ grid }} }}; output "{{moves}}\n{{route("\n")}}""#
    );
    judge(
        &rest,
        "S.E\n\nS.E",
        &["1\nhop\n2\nR\nR", "2\nR\nR\n1\nhop"],
        &["2\nhop\n1\nhop", "1\nhop\n1\nR\nR"],
    );
    judge(
        &format!(
            r#"{WALK}; move hop (0, 2) {{ cost 2 }}; move wait {{ cost 0; when false }}; output "{{moves}}""#
        ),
        "S.E",
        &["1", "2"],
        &["3"],
    );
}

#[test]
fn a_destroying_action_comes_before_its_move() {
    let rest = format!(
        r#"{WALK}; tile ice "I" {{ destructible by X cost 1 into floor }}; output "{{route}}""#
    );
    judge(&rest, "SI\nIE", &["XRD", "XDR"], &["RXD", "RD"]);
}

#[test]
fn a_picture_may_show_any_cheapest_route() {
    let rest = format!(r#"{WALK}; output "{{cost}}\n{{picture("*")}}""#);
    let right = ["3\nS**\n..E", "3\nS*.\n.*E", "3\nS..\n**E"];
    judge(
        &rest,
        "S..\n..E",
        &right,
        &["3\nS.*\n*.E", "3\nS**\n.*E", "3\nS*.\n..E"],
    );
    let both = format!(r#"{WALK}; output "{{picture("*")}}\n{{route}}""#);
    judge(
        &both,
        "S.\n.E",
        &["S*\n.E\nRD", "S.\n*E\nDR"],
        &["S*\n.E\nDR"],
    );
}

#[test]
fn every_kind_of_goal() {
    let walk = r#"move step orthogonal; output "{route}""#;
    judge(
        &format!("{walk}; goal on outside"),
        "#.#\n.S#\n###",
        &["UU", "LL"],
        &["U", "RR", "UUU"],
    );
    judge(
        &format!("{walk}; goal each exit"),
        "SE\n.E",
        &["R\nRD", "R\nDR"],
        &["D\nRD", "RD\nR"],
    );
    judge(
        &format!("{walk}; goal farthest"),
        "..S..",
        &["LL", "RR"],
        &["LR", "L"],
    );
    let steep = r#"tile hill "^" { cost 5 }; minimize max; goal on exit"#;
    judge(
        &format!("{walk}; {steep}"),
        "S^E\n...",
        &["DRRU", "DUDRRU"],
        &["RR"],
    );
    let empty = r#"move step orthogonal; goal on any edge; output "{cost}\n{route}"; input { cases until eof { grid } }"#;
    judge(
        empty,
        "S\n\n...\n.S.\n...",
        &["0\n\n1\nU", "0\n\n1\nD"],
        &["0\n1\nU"],
    );
}

#[test]
fn test_takes_another_route_in_examples_and_contest_data() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    };
    let examples = r#"output "{route}"; example "S.\n.E" gives "RD"; example "S.\n.E" gives "DR""#;
    write("maze.rules", &format!("{TILES}\n{WALK}\n{examples}"));
    for (name, answer) in [
        ("data/sample/1.ans", "RD"),
        ("data/secret/1.out", "DR"),
        ("data/secret/2.ans", "RR"),
    ] {
        write(&format!("{}.in", &name[..name.len() - 4]), "S.\n.E\n");
        write(name, answer);
    }
    let outcome = gridrule(folder.path(), "test maze.rules --data data", &[]);
    assert!(
        outcome.out.contains("line 1: expected `RR`")
            && outcome.out.ends_with("4 passed, 1 failed\n"),
        "{}",
        outcome.out
    );
}
