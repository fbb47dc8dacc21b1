use gridrule::{Input, Options, Rules, Solver, View};
use serde_json::{Value, json};

use crate::puzzles::{ALL, MARKUP};
use crate::scratch::Scratch;

#[test]
fn every_construct_has_its_json() {
    let lines = ALL.map(|(name, puzzle)| {
        format!(
            "{name}\n{}",
            Scratch::with(puzzle).output("solve a.rules a.txt --json")
        )
    });
    insta::assert_snapshot!(lines.concat());
}

#[test]
fn markup_in_tiles_and_output_leaves_the_json_whole() {
    let rules = format!("{}\noutput \"{{picture(\"*\")}}\"", MARKUP.0);
    let line = Scratch::with((&rules, MARKUP.1)).output("solve a.rules a.txt --json");
    assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["cost"], 4);
}

#[test]
fn nothing_to_reach_is_an_empty_route() {
    let rules = "tile floor \".\"; tile post \"p\"; move step orthogonal; start at (0, 0); goal farthest post";
    let line = Scratch::with((rules, "..\n")).output("solve a.rules a.txt --json");
    assert_eq!(line, "{\"case\":1,\"cost\":0,\"route\":[]}\n");
}

#[test]
fn bundled_examples_replay_to_their_answers() {
    for (name, text) in Rules::bundled() {
        let (rules, mut routes) = (Rules::load(name).unwrap(), 0);
        let takes_max = text.lines().any(|line| line.starts_with("minimize max"));
        for example in rules.examples() {
            let input = Input::new(name, example.input);
            for case in rules.cases(&input).map(Result::unwrap) {
                let solve = |options: Options| Solver::new(&rules, &options).solve(&case).unwrap();
                let (plain, routed) = (solve(Options::new()), solve(Options::new().route(true)));
                for (plain, answer) in plain.answers().iter().zip(routed.answers()) {
                    let line: Value =
                        serde_json::from_str(&View::new(&case, answer).json()).unwrap();
                    assert_eq!(
                        (&line["case"], &line["cost"]),
                        (&json!(case.number()), &json!(plain.cost())),
                        "{name}"
                    );
                    let replayed = line["route"]
                        .as_array()
                        .map(|route| replay(route, takes_max, text.contains("from any")));
                    assert_eq!(replayed, plain.cost(), "{name}: {line}");
                    routes += usize::from(replayed.is_some());
                }
            }
        }
        assert!(
            routes > 0 || !Rules::load(name).unwrap().seeks_route(),
            "no example of {name} has a route"
        );
    }
}

/// The cost of a route, each of whose entries must begin where the last ended, unless there are several pieces or none.
fn replay(route: &[Value], takes_max: bool, chooses_origin: bool) -> i64 {
    let (mut total, mut paid) = (0, 0);
    for (index, entry) in route.iter().enumerate() {
        paid += entry["cost"].as_i64().filter(|&cost| cost >= 0).unwrap();
        let next = route.get(index + 1);
        let destroys = |next: &Value| {
            entry["from"] != entry["to"]
                && next["from"] == entry["from"]
                && next["to"] == entry["to"]
        };
        if !next.is_some_and(destroys) {
            assert!(
                chooses_origin
                    || next.is_none_or(
                        |next| next["from"] == entry["to"] || next.get("piece").is_some()
                    ),
                "{entry} is followed by {next:?}"
            );
            total = if takes_max {
                paid.max(total)
            } else {
                total + paid
            };
            paid = 0;
        }
    }
    total
}

#[test]
fn the_tank_drives_only_where_it_may() {
    let input = crate::puzzles::field(20, 30);
    let mut board: Vec<Vec<u8>> = input.lines().skip(1).map(|line| line.into()).collect();
    let line: Value =
        serde_json::from_str(&Scratch::with(("", &input)).output("solve tank a.txt --json"))
            .unwrap();
    let cell = |cell: &Value| [0, 1].map(|axis| cell[axis].as_u64().unwrap() as usize);
    let (mut at, route) = ([0_usize, 0], line["route"].as_array().unwrap());
    for entry in route {
        let [row, col] = cell(&entry["to"]);
        assert_eq!(
            (
                cell(&entry["from"]),
                at[0].abs_diff(row) + at[1].abs_diff(col)
            ),
            (at, 1)
        );
        match (entry["action"].as_str().unwrap(), board[row][col]) {
            ("shoot", b'B') => board[row][col] = b'E',
            ("drive", b'E' | b'T') => at = [row, col],
            _ => panic!("{entry} is not legal"),
        }
    }
    assert_eq!(
        (board[at[0]][at[1]], &json!(route.len())),
        (b'T', &line["cost"])
    );
}
