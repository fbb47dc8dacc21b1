use unicode_width::UnicodeWidthStr;

use crate::puzzles::{ALL, TANK, THREE_TANKS, field};
use crate::scratch::{Scratch, finish};

#[test]
fn every_construct_is_listed_and_drawn() {
    for (name, puzzle) in ALL {
        insta::assert_snapshot!(
            name,
            Scratch::with(puzzle).output("solve a.rules a.txt --path --show")
        );
    }
}

#[test]
fn a_wide_board_is_cut_to_the_window() {
    let leaper = format!("3 30\nS{0}.\n.{0}.\n.{0}D\n", ".".repeat(28));
    for (name, puzzle) in [
        ("wide_walk", (TANK.0, &*field(4, 70))),
        ("wide_leaps", ("extends \"knight\"", &*leaper)),
    ] {
        let shown = finish(
            Scratch::with(puzzle)
                .command("solve a.rules a.txt --show")
                .env("COLUMNS", "50"),
        )
        .out;
        assert!(shown.lines().all(|line| line.width() <= 50), "{shown}");
        insta::assert_snapshot!(name, shown);
    }
}

#[test]
fn colour_follows_the_environment() {
    let scratch = Scratch::with(TANK);
    let has_colour = |names: &[&str]| {
        let mut command = scratch.command("solve a.rules a.txt --show");
        finish(command.envs(names.iter().map(|name| (name, "1"))))
            .out
            .contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn cases_are_shown_in_order_or_singly() {
    let scratch = Scratch::with(THREE_TANKS);
    let all = scratch.output("solve a.rules a.txt --path --show --threads 3");
    let singly = [1, 2, 3]
        .map(|case| scratch.output(&format!("solve a.rules a.txt --path --show --case {case}")));
    assert_eq!(all, singly.join("\n"));
}
