//! A search that is cut short says so, and keeps the answers before it.

use std::process::{Command, Output};

/// Every set of visited cells is a state of its own, and the goal is walled in.
const TRAIL: &str = r##"
input { cases until eof { grid } }
state visited: set of cell = {}
tile floor "." { when not there in visited; set visited = visited + there }
tile wall "#" solid
tile home "S"
tile exit "E"
move step orthogonal
start on home
goal on exit when size(visited) != 1
otherwise "no route"
"##;

fn run(arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let field = format!(
        "S.........\n{}##########\n........E.\n",
        "..........\n".repeat(12)
    );
    std::fs::write(folder.path().join("trail.rules"), TRAIL).unwrap();
    std::fs::write(folder.path().join("input.txt"), format!("SE\n\n{field}")).unwrap();
    Command::new(env!("CARGO_BIN_EXE_gridrule"))
        .args(arguments)
        .current_dir(&folder)
        .output()
        .unwrap()
}

fn assert_cut_short(output: &Output, option: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(3), "{message}");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "1\n");
    assert!(
        message.contains(option) && message.contains("the state `visited` grew most"),
        "{message}"
    );
}

#[test]
fn max_memory() {
    assert_cut_short(
        &run(&["solve", "trail.rules", "input.txt", "--max-memory", "2M"]),
        "--max-memory",
    );
}

#[test]
fn timeout() {
    assert_cut_short(
        &run(&["solve", "trail.rules", "input.txt", "--timeout", "1"]),
        "--timeout",
    );
}

#[test]
fn explain_names_the_whole_timeout() {
    let output = run(&["explain", "trail.rules", "input.txt", "--timeout=1e-9"]);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(3), "{message}");
    assert!(message.contains("limit of 0.000000001 s"), "{message}");
}

#[test]
fn a_limit_that_is_no_amount_is_wrong_usage() {
    for option in [
        "--max-memory=lots",
        "--max-memory=0",
        "--timeout=-1",
        "--timeout=NaN",
    ] {
        assert_eq!(
            run(&["solve", "trail.rules", "input.txt", option])
                .status
                .code(),
            Some(2),
            "{option}"
        );
    }
}

#[test]
fn arguments_in_the_wrong_order() {
    for rules in ["trail.rules", "tank"] {
        let output = run(&["solve", "input.txt", rules]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && message.contains("wrong order"),
            "{message}"
        );
    }
}
