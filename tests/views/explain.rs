use gridrule::{Options, Rules};

use crate::puzzles::ALL;
use crate::scratch::Scratch;

/// Which engine is fastest is a matter of tuning, and no part of the snapshots.
fn before_the_engine(text: &str) -> &str {
    text.split_once("\nEngine").unwrap().0
}

fn explained(rules: &str) -> String {
    Scratch::with((rules, "")).output("explain a.rules")
}

#[test]
fn constructs_are_explained() {
    for (name, puzzle) in ALL {
        let text = Scratch::with(puzzle).output("explain a.rules a.txt");
        assert!(text.contains(" engine runs it."), "{text}");
        if [
            "tank",
            "wrapping_rider",
            "no_symbols",
            "state_and_portals",
            "remembered",
        ]
        .contains(&name)
        {
            insta::assert_snapshot!(name, before_the_engine(&text));
        }
    }
}

#[test]
fn blockers_turn_with_their_move_on_any_board() {
    insta::assert_snapshot!(before_the_engine(&explained("extends \"horse\"")));
    let wrapping = explained("extends \"horse\"; board wrap rows, cols");
    assert!(
        wrapping.contains("(-2, 1)   (-1, 0)") && wrapping.contains("(1, -2)   (0, -1)"),
        "{wrapping}"
    );
}

#[test]
fn it_says_why_no_faster_engine_runs() {
    assert!(explained("extends \"horse\"").contains("The `word` engine runs it."));
    let forced = explained("extends \"horse\"; move fall south { forced }");
    assert!(
        forced.contains("The `word` engine cannot run this, because a move is forced."),
        "{forced}"
    );
}

#[test]
fn every_bundled_file_is_explained_by_its_example() {
    for (name, _) in Rules::bundled() {
        let rules = Rules::load(name).unwrap();
        let text = rules.explain(None, &Options::new()).unwrap();
        let engine = if rules.seeks_route() {
            " engine runs it."
        } else {
            "No route is sought"
        };
        assert!(
            text.contains("of the example on line") && text.contains(engine),
            "{text}"
        );
    }
}

#[test]
fn moves_that_depend_on_the_input_ask_for_one() {
    let scratch = Scratch::with((
        "input { read far; grid }; tile floor \".\"; move hop (far, 1); start at (0, 0); goal at (0, 1)",
        "3\n..\n",
    ));
    assert!(
        scratch
            .output("explain a.rules")
            .contains("depend on the input")
    );
    assert!(scratch.output("explain a.rules a.txt").contains("(3, 1)"));
}

#[test]
fn large_tables_are_cut_short() {
    let ends = "tile floor \".\"; start at (0, 0); goal at (1, 1)";
    let far = explained(&format!("{ends}; move fly within 50"));
    assert!(
        far.lines().count() < 80 && far.contains("and 10176 more offsets"),
        "{far}"
    );
    let counting = explained(&format!(
        "{ends}; state n: 0..5000 = 0; move step orthogonal {{ set n = n + 1 }}"
    ));
    assert!(
        counting.lines().count() < 80 && counting.contains("Only the first 4 states"),
        "{counting}"
    );
}

#[test]
fn pieces_waits_and_named_searches_are_explained() {
    let text = explained(
        r#"
        tile floor "."
        tile man "A".."Z"
        move step east { wait until there.col }
        pieces on man joined
        goal at (0, 2)
        search alone(a) { put floor at a; tile man solid; start at a; limit 9; move hop (0, 2) { cost 3 } }
        output "{cost} {alone((0, 0)).cost} {alone((0, 0)).reached}"
        example "A.." gives "3 3 2"
        "#,
    );
    let searches = text.split_once("Named searches").unwrap().1;
    insta::assert_snapshot!(format!(
        "{}\nNamed searches{searches}",
        before_the_engine(&text)
    ));
}

#[test]
fn a_slow_clause_of_a_named_search_is_quoted_with_what_to_write() {
    let text = explained(
        r#"
        tile floor "."
        search walk(a) {
          move step orthogonal { when sum(n in bits(here.col + there.col): n) < 9 }
          start at a
        }
        output "{walk((0, 0)).reached}"
        example "...." gives "3"
        "#,
    );
    let engine = text.split_once("search walk(a)").unwrap().1;
    let wanted =
        "on line 4, because this makes a set from a number in each move (test it with `in`)";
    assert!(engine.contains(wanted), "{text}");
}
