//! The views of a board that changes, and of what `draw` names.

use crate::picture::picture;
use crate::puzzles::Puzzle;
use crate::scratch::Scratch;

const PAINTER: &str = r#"
    tile bare "."
    tile paint "1".."2"
    move dab stay {
      from any bare
      choose shade in 1..2
      label "={shade}"
      then { put paint at here symbol '0' + shade }
    }
    start with board
    goal when now(bare) == {} cost if (0, 0).value == 2 then 1 else 5
"#;

const CHANGING: [(&str, Puzzle); 6] = [
    ("tilt", ("extends \"tilt\"", "G.*\n...\nBO.\n")),
    ("pegs", ("extends \"peg-solitaire\"", "oo...\n")),
    ("lights", ("extends \"lights-out\"", "oo.\no.o\n.oo\n")),
    ("boulders", ("extends \"boulders\"", "_*__\nR$.L\n")),
    ("block", ("extends \"bloxorz\"", "S..E\n")),
    ("painter", (PAINTER, "..\n")),
];

#[test]
fn every_view_shows_what_each_move_changes() {
    let views = CHANGING.map(|(name, puzzle)| {
        let scratch = Scratch::with(puzzle);
        let shown = ["--path --frames", "--json"]
            .map(|view| scratch.output(&format!("solve a.rules a.txt {view}")));
        format!("== {name}\n{}", shown.concat())
    });
    insta::assert_snapshot!(views.join("\n"));
}

#[test]
fn only_the_animation_plays_the_changes() {
    for (name, puzzle) in CHANGING {
        assert!(!picture(puzzle, "").contains("<animate"), "{name}");
        assert!(picture(puzzle, " --animate").contains("<animate"), "{name}");
    }
}

#[test]
fn an_example_that_holds_only_through_a_broken_estimate_fails() {
    let rules = r#"
        extends "maze"
        tile lane "l"
        estimate if here is lane then 100 else 0
        example "SlE\n..." gives "4"
    "#;
    let ran = Scratch::with((rules, "")).run("test a.rules");
    assert_eq!(ran.code, Some(1));
    assert!(ran.err.contains("the estimate is 100"), "{}", ran.err);
}
