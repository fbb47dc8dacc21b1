//! Planted bugs, with default options.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::{Outcome, gridrule};

static CONTESTANT: LazyLock<String> = LazyLock::new(|| {
    let program = format!(
        "{}/contestant{}",
        env!("CARGO_TARGET_TMPDIR"),
        env::consts::EXE_SUFFIX
    );
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stress/contestant.rs");
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    assert!(
        rustc
            .args(["--edition", "2024", "-o", &program])
            .arg(source)
            .status()
            .unwrap()
            .success()
    );
    program
});

/// What is printed, and the input that is saved.
fn stress(puzzle: &str, bug: &str, options: &str) -> (Outcome, String) {
    let folder = tempfile::tempdir().unwrap();
    let outcome = gridrule(
        folder.path(),
        &format!("stress {puzzle} {options} --save bad.in --"),
        &[&CONTESTANT, puzzle, bug],
    );
    (
        outcome,
        fs::read_to_string(folder.path().join("bad.in")).unwrap_or_default(),
    )
}

#[test]
fn right_programs_pass() {
    for puzzle in ["horse", "tank", "keys"] {
        let (outcome, saved) = stress(puzzle, "none", "");
        assert_eq!(
            (outcome.code, &saved[..]),
            (Some(0), ""),
            "{}{}",
            outcome.out,
            outcome.err
        );
        let routes = outcome
            .out
            .strip_prefix("The program was right on 500 inputs; ")
            .unwrap();
        assert!(
            (100..490).contains(&routes.split(' ').next().unwrap().parse().unwrap()),
            "{routes}"
        );
    }
}

#[test]
fn each_bug_is_caught_and_shrunk_to_40_bytes() {
    let bugs = [
        ("horse", "legless", '#'),
        ("tank", "cheap", 'B'),
        ("tank", "swims", 'R'),
        ("keys", "skeleton", 'S'),
    ];
    for (puzzle, bug, culprit) in bugs {
        let (outcome, saved) = stress(puzzle, bug, "");
        assert_eq!(
            outcome.code,
            Some(1),
            "{bug}: {}{}",
            outcome.out,
            outcome.err
        );
        assert!(
            outcome.out.starts_with("Wrong answer") && outcome.out.contains(&saved),
            "{}",
            outcome.out
        );
        assert!(
            saved.len() <= 40 && saved.contains(culprit),
            "{bug}:\n{saved}"
        );
    }
}

#[test]
fn marks_kept_between_cases_take_two_cases_to_show() {
    let (outcome, saved) = stress("tank", "stale", "");
    assert_eq!(saved.matches('Y').count(), 2, "{saved}");
    assert!(
        outcome.out.contains("Line 2 should be") && outcome.out.contains("Case 2:"),
        "{}",
        outcome.out
    );
}

#[test]
fn a_crash_is_shrunk_and_shown_with_its_message() {
    let (outcome, saved) = stress("tank", "crashes", "");
    assert!(
        outcome.out.starts_with("Crash") && outcome.out.contains("a brick"),
        "{}",
        outcome.out
    );
    assert!(saved.contains('B') && saved.len() <= 16, "{saved}");
}

#[test]
fn shrinking_a_time_out_is_bounded() {
    let (outcome, saved) = stress(
        "tank",
        "hangs",
        "--set rows=9 --set cols=9 --time-limit 1 --shrink-time 0.001",
    );
    assert!(
        outcome.out.starts_with("Time limit of 1 s exceeded"),
        "{}",
        outcome.out
    );
    assert!(
        outcome.out.contains("a longer --shrink-time") && saved.contains('B'),
        "{}",
        outcome.out
    );
}

#[test]
fn shrinking_stays_within_the_settings() {
    let (_, saved) = stress(
        "tank",
        "cheap",
        "--set rows=3..5 --set cols=4 --set steel=2",
    );
    assert!(
        saved.starts_with("3 4\n") && saved.matches('S').count() == 2,
        "{saved}"
    );
}

#[test]
fn a_forgotten_state_is_caught_within_50_inputs() {
    for seed in 1..=10 {
        let (outcome, _) = stress(
            "keys",
            "forgetful",
            &format!("--seed {seed} --count 50 --shrink-time 0.001"),
        );
        assert!(
            outcome.out.starts_with("Wrong answer"),
            "seed {seed}: {}{}",
            outcome.out,
            outcome.err
        );
    }
}

#[test]
fn a_program_that_trusts_in_a_route_is_told_just_that() {
    let (outcome, _) = stress("tank", "trusting", "--count 60");
    assert_eq!(outcome.code, Some(1));
    for part in [
        "Only inputs without a route fail: the program was right on",
        "`require route`",
    ] {
        assert!(outcome.out.contains(part), "{}", outcome.out);
    }
}

#[test]
fn a_failure_with_a_route_comes_first_and_keeps_its_route() {
    for seed in 1..=3 {
        let (outcome, saved) = stress("tank", "trusting-cheap", &format!("--seed {seed}"));
        assert!(
            outcome.out.starts_with("Wrong answer") && saved.contains('B'),
            "{}",
            outcome.out
        );
        assert!(
            !outcome.out.contains("require route") && !outcome.out.contains("-1"),
            "{}",
            outcome.out
        );
    }
}
