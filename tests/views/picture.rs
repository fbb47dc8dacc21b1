use svg::node::element::tag::Type;
use svg::parser::Event;

use crate::puzzles::{ALL, ENDLESS, MARKUP, TANK, THREE_TANKS, field};
use crate::scratch::Scratch;

pub fn picture(puzzle: (&str, &str), options: &str) -> String {
    let scratch = Scratch::with(puzzle);
    scratch.output(&format!("solve a.rules a.txt --svg a.svg{options}"));
    scratch.read("a.svg")
}

/// The text of a document, whose tags must be the picture's own and must nest.
pub fn texts(document: &str) -> Vec<&str> {
    let (mut open, mut texts) = (Vec::new(), Vec::new());
    for event in svg::read(document).unwrap() {
        match event {
            Event::Tag(
                name @ ("svg" | "title" | "g" | "rect" | "circle" | "path" | "text" | "animate"
                | "animateTransform"),
                kind,
                _,
            ) => match kind {
                Type::Start => open.push(name),
                Type::End => assert_eq!(open.pop(), Some(name)),
                Type::Empty => {}
            },
            Event::Text(text) => texts.push(text),
            other => panic!("unexpected {other:?}"),
        }
    }
    assert!(open.is_empty());
    texts
}

#[test]
fn the_sample_is_drawn() {
    insta::assert_snapshot!(picture(TANK, ""));
}

#[test]
fn every_construct_gives_a_sound_document() {
    for (name, puzzle) in ALL {
        let document = picture(puzzle, "");
        assert!(
            texts(&document).contains(&"least cost from the start"),
            "{name}"
        );
        assert!(
            !document.contains("NaN") && !document.contains("inf"),
            "{name}"
        );
    }
}

#[test]
fn markup_stays_text() {
    let document = picture(MARKUP, "");
    for symbol in ["&lt;", "&amp;", "&gt;", "\"", "␛", "\u{fffd}"] {
        assert!(
            texts(&document).iter().any(|text| text.starts_with(symbol)),
            "{symbol}"
        );
    }
    assert!(!document.contains(['\x1b', '\u{ffff}']));
}

#[test]
fn a_large_board_is_a_small_file() {
    let document = picture((TANK.0, &field(300, 300)), "");
    assert!(document.len() < 600_000, "{} bytes", document.len());
    assert!(document.matches('<').count() < 1000);
}

#[test]
fn the_picture_in_the_docs_is_current() {
    let drawn = picture((TANK.0, include_str!("../../docs/tank.txt")), "");
    assert!(
        drawn == include_str!("../../docs/tank.svg"),
        "run `gridrule solve tank docs/tank.txt --svg docs/tank.svg`"
    );
}

#[test]
fn the_first_case_is_drawn_unless_another_is_picked() {
    let scratch = Scratch::with(THREE_TANKS);
    let ran = scratch.run("solve a.rules a.txt --svg a.svg");
    assert_eq!(
        (&*ran.out, &*ran.err),
        (
            "1\n3\n-1\n",
            "`a.svg` shows case 1 of 3; `--case N` picks another.\n"
        )
    );
    assert!(scratch.read("a.svg").contains("Case 1: cost 1 in 1 turn"));
    assert!(picture(THREE_TANKS, " --case 3").contains("Case 3: no route"));
}

#[test]
fn views_of_a_route_do_not_search_past_the_goal() {
    let scratch = Scratch::with(ENDLESS);
    for view in ["--path", "--show", "--json"] {
        let ran = scratch.run(&format!(
            "solve a.rules a.txt --case 1 --max-memory 1M {view}"
        ));
        assert_eq!((ran.code, &*ran.err), (Some(0), ""));
    }
    let ran = scratch.run("solve a.rules a.txt --case 1 --max-memory 1M --svg a.svg");
    assert_eq!((ran.code, &*ran.out), (Some(0), "1\n"));
    assert!(
        ran.err.starts_with("The picture has no heat map"),
        "{}",
        ran.err
    );
    assert!(texts(&scratch.read("a.svg")).contains(&"route, by turn"));
}

#[test]
fn a_picture_for_a_statement_gives_nothing_away() {
    let scratch = Scratch::with(TANK);
    scratch.output("solve a.rules a.txt --svg solved.svg");
    assert_eq!(
        scratch.output("solve a.rules a.txt --svg bare.svg --no-solution"),
        "8\n"
    );
    let [solved, bare] = ["solved.svg", "bare.svg"].map(|name| scratch.read(name));
    for part in ["cost", "route", "destroyed"] {
        assert!(solved.contains(part) && !bare.contains(part), "{part}");
    }
    assert!(
        ["start", "goal", "brick"]
            .iter()
            .all(|part| bare.contains(part))
    );
}
