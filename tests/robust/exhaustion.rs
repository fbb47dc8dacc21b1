//! What is said, and what is kept, when a run reaches its limit on memory.

use std::num::NonZeroUsize;

use gridrule::{Error, ErrorKind, Input, Options, Solver, Stats};

use crate::{load, shown};

const FILLED: &str = "input { read n; fill n, n with floor }\ntile floor \".\"\n";

fn cut_short(rules: &str, input: &str, max_memory: u64) -> (String, Stats) {
    let (rules, input) = (load(rules), Input::new("test.txt", input));
    let mut solver = Solver::new(&rules, &Options::new().max_memory(max_memory));
    let case = rules.cases(&input).next().unwrap().unwrap();
    let error = solver.solve(&case).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{}", shown(&error));
    let hint = miette::Diagnostic::help(&error).unwrap().to_string();
    (hint, solver.stats())
}

#[test]
fn the_hint_names_a_set_that_grew() {
    let moves = "state seen: set of cell = {}
        move hop { to any floor; set seen = seen + there }
        start at (0, 0)
        goal when size(seen) == 99";
    let (hint, stats) = cut_short(&format!("{FILLED}{moves}"), "7", 2 << 20);
    assert!(hint.contains("`seen` grew most"), "{hint}");
    assert!(stats.expanded > 0);

    let named = format!("{FILLED}search tour {{ {moves} }}\noutput \"{{tour.cost}}\"");
    let (hint, stats) = cut_short(&named, "7", 2 << 20);
    assert!(hint.contains("`seen` grew most"), "{hint}");
    assert!(stats.expanded > 0 && stats.named_searches == 1);
}

#[test]
fn the_hint_of_a_named_search_outlasts_the_search_that_asks() {
    let rules = format!(
        "{FILLED}move step east {{ cost tour.cost }}
        start at (0, 0)
        goal at (0, 1)
        search tour {{
          state seen: set of cell = {{}}
          move step orthogonal {{ set seen = seen + there }}
          goal when size(seen) == 99
        }}"
    );
    let (hint, _) = cut_short(&rules, "7", 2 << 20);
    assert!(hint.contains("`seen` grew most"), "{hint}");
}

#[test]
fn the_hint_names_pieces_that_grew() {
    let rules = r#"tile floor "."
        tile man "A".."Z"
        pieces on man
        move step orthogonal
        goal when piece == '?'"#;
    let (hint, _) = cut_short(rules, "ABCDE\n.....\n.....\n.....\nFGHIJ", 2 << 20);
    assert!(hint.contains("pieces"), "{hint}");
}

#[test]
fn starts_of_many_costs_count_towards_the_limit() {
    let rules = format!(
        "{FILLED}move step orthogonal {{ cost 2 }}
        start on any floor cost here.row * 1000 + here.col
        goal farthest"
    );
    let (hint, _) = cut_short(&rules, "200", 4 << 20);
    assert!(hint.contains("200×200"), "{hint}");
}

#[test]
fn statistics_count_named_searches() {
    let rules = load(&format!(
        "{FILLED}move step orthogonal
        search from(a) {{ start at a }}
        output \"{{sum(a in all(floor): from(a).reached)}}\""
    ));
    let input = Input::new("test.txt", "3");
    let case = rules.cases(&input).next().unwrap().unwrap();
    let solution = Solver::new(&rules, &Options::new()).solve(&case).unwrap();
    assert_eq!(solution.answers()[0].text(), "81");
    assert_eq!(
        (solution.stats().named_searches, solution.stats().expanded),
        (9, 81)
    );
}

/// The large cases fit the limit, but not one thread's share of it. The last one fits neither.
#[test]
fn threads_give_way_to_a_case_that_needs_more_than_a_share() {
    let rules = load(
        "input { cases until eof { read n; fill n, n with floor } }
        tile floor
        move step orthogonal
        start at (0, 0)
        output \"{reached}\"",
    );
    let sides = [2, 3, 150, 4, 5, 260, 6, 2000, 7];
    let input = Input::new("test.txt", sides.map(|side| format!("{side}\n")).concat());
    for threads in [1, 2, 8] {
        let options = Options::new().max_memory(1 << 20);
        let options = options.threads(NonZeroUsize::new(threads));
        let mut answers = Vec::new();
        let ended = rules.solve_all(&input, &options, |_, solution| {
            answers.push(solution.answers()[0].text().parse::<u32>().unwrap());
            Ok::<(), Error>(())
        });
        assert_eq!(answers, [4, 9, 22_500, 16, 25, 67_600, 36], "{threads}");
        assert_eq!(ended.unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_header_is_blamed_only_if_the_text_cannot_hold_its_board() {
    let blames_header = |step: &str| {
        let rules = load(&format!(
            "input {{ read n; {step} }}\ntile floor \".\"\noutput \"\""
        ));
        shown(&crate::solve(&rules, "20000\n..").1.unwrap()).contains("header")
    };
    assert!(blames_header("grid n, n"));
    assert!(!blames_header("fill n, n with floor"));
}

#[test]
fn the_hint_names_a_search_that_runs_very_often() {
    // Only the run for 60 fills the memory.
    let search = "search walk(k) {
        state seen: set of cell = {}
        move hop { when k == 60; to any floor; set seen = seen + there }
        start at (0, 0)
        goal when k < 60 or size(seen) == 99
    }
    output \"{sum(k in 1..60: walk(k).cost)}\"";
    let (hint, _) = cut_short(&format!("{FILLED}{search}"), "7", 2 << 20);
    assert!(hint.contains("the search `walk` ran 60 times"), "{hint}");
}
