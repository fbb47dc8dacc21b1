//! `--frames` and `--animate`.

use unicode_width::UnicodeWidthStr;

use crate::picture::{picture, texts};
use crate::puzzles::{ALL, MARKUP, Puzzle, TANK, field};
use crate::scratch::{Scratch, finish};

const SOKOBAN: Puzzle = (
    "extends \"sokoban\"",
    include_str!("../../docs/sokoban.txt"),
);

const MOVING: [(&str, Puzzle); 7] = [
    (
        "sokoban",
        (
            "extends \"sokoban\"",
            "#######\n# @$ .#\n# $#* #\n# .   #\n#######\n",
        ),
    ),
    (
        "stuck_sokoban",
        ("extends \"sokoban\"", "#####\n#$+ #\n#####\n"),
    ),
    (
        "fire",
        (
            "extends \"fire\"",
            "##.#####\n#F..S...\n####.#.#\n########\n",
        ),
    ),
    ("coins", ("extends \"collect\"", "*.\nS*\n")),
    ("robots", ("extends \"ricochet\"", "R..#\n.E..\no.#.\n")),
    (
        "cars",
        ("extends \"rush-hour\"", "...A\nXX.A\n..BB\n....\n"),
    ),
    (
        "chips",
        ("extends \"eight-puzzle\"", "1 2 3\n4 0 6\n7 5 8\n"),
    ),
];

fn frames(puzzle: (&str, &str), width: usize) -> String {
    let scratch = Scratch::with(puzzle);
    let ran = finish(
        scratch
            .command("solve a.rules a.txt --frames")
            .env("COLUMNS", width.to_string()),
    );
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    ran.out
}

#[test]
fn what_moves_is_drawn_where_it_is() {
    for (name, puzzle) in MOVING {
        insta::assert_snapshot!(
            name,
            Scratch::with(puzzle).output("solve a.rules a.txt --show --frames")
        );
    }
}

#[test]
fn every_construct_has_frames() {
    let all = ALL.map(|(name, puzzle)| format!("== {name}\n{}", frames(puzzle, 100)));
    insta::assert_snapshot!(all.join("\n"));
}

#[test]
fn a_large_board_and_a_long_route_are_cut_down() {
    let shown = frames((TANK.0, &field(3, 1200)), 50);
    assert!(shown.lines().all(|line| line.width() <= 50), "{shown}");
    assert!(shown.contains("cols 1176 to 1199") && shown.contains("one turn in 2 is shown"));
    // Every frame has the piece in it, and so has the key.
    assert_eq!(
        shown.matches("[Y]").count(),
        shown.matches(" cost ").count()
    );
}

#[test]
fn an_animation_is_a_sound_document_with_a_caption_for_each_turn() {
    for (name, puzzle) in ALL.into_iter().chain(MOVING) {
        let document = picture(puzzle, " --animate");
        let captions = texts(&document)
            .into_iter()
            .filter(|text| text.starts_with("turn "));
        let costs = frames(puzzle, 1)
            .split("\nCase")
            .nth(1)
            .unwrap()
            .matches("\n cost ")
            .count();
        if name != "each" {
            assert_eq!(captions.count(), costs, "{name}");
        }
        assert!(
            !document.contains("NaN") && !document.contains("href"),
            "{name}"
        );
        // A browser ignores an animation whose times are out of order, or do not match its values.
        for tag in document.split('<').filter(|tag| tag.starts_with("animate")) {
            let list = |key: &str| {
                tag.split(key)
                    .nth(1)
                    .unwrap()
                    .split('"')
                    .nth(1)
                    .unwrap()
                    .split(';')
            };
            let times: Vec<f64> = list("keyTimes=")
                .map(|time| time.parse().unwrap())
                .collect();
            assert!(
                times.is_sorted() && times[0] == 0.0 && times[times.len() - 1] <= 1.0,
                "{tag}"
            );
            assert_eq!(times.len(), list("values=").count(), "{tag}");
        }
    }
    assert!(!picture(MARKUP, " --animate").contains(['\x1b', '\u{ffff}']));
}

#[test]
fn a_still_picture_shows_the_boxes_and_where_they_end() {
    let document = picture(SOKOBAN, "");
    let texts = texts(&document);
    assert_eq!(
        texts.iter().filter(|&&text| text == "$").count(),
        SOKOBAN.1.matches(['$', '*']).count()
    );
    assert!(texts.contains(&"where one ends"));
    assert!(!picture(SOKOBAN, " --no-solution").contains("where one ends"));
}

#[test]
fn the_animation_in_the_readme_is_current() {
    assert!(
        picture(SOKOBAN, " --animate") == include_str!("../../docs/sokoban.svg"),
        "run `gridrule solve sokoban docs/sokoban.txt --svg docs/sokoban.svg --animate`"
    );
}
