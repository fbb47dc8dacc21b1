//! `--timeout` and `--max-memory` in `judge`, `generate` and `stress`, and the effort of `--unique`.

use gridrule::{Comparison, Difference};

use crate::{GRIDRULE, Outcome, folder_with, gridrule};

const WALK: &str = "
    move step orthogonal
    start at (0, 0)
    goal at (height - 1, width - 1)
";

fn run(rules: &str, line: &str, more: &[&str]) -> Outcome {
    let folder = folder_with(&[("a.rules", &format!("{rules}\n{WALK}"))]);
    gridrule(folder.path(), line, more)
}

#[test]
fn only_the_first_differences_are_kept() {
    let long = "x\n".repeat(3 * Difference::MOST);
    for (expected, text) in [(&*long, "y"), ("y", &*long)] {
        let differences = Comparison::new().differences(expected, text);
        assert_eq!(differences.len(), Difference::MOST);
    }
    let folder = folder_with(&[("a.in", "SE"), ("a.out", &long)]);
    gridrule(folder.path(), "judge maze a.in a.out", &[]).assert(1, &["at least 990 more"]);
}

#[test]
fn drafts_keep_to_the_memory_limit() {
    for input in [
        "read n: 3000..3000; fill n, n with floor; for c in box((0, 0), n, n) { put floor at c value c.col * 1000000 }",
        "read n: 1000..1000; grid n, n",
        "read n: 2000000..2000000; fill 2, 2 with floor; if size(list(i in 1..n: i)) > 5 { read k }",
    ] {
        let rules = format!("input {{ {input} }}\ntile floor \".\"");
        run(&rules, "generate a.rules --max-memory 10M", &[]).assert(3, &["memory limit"]);
        run(&rules, "stress a.rules --max-memory 10M --", &[GRIDRULE]).assert(3, &["memory limit"]);
    }
}

#[test]
fn the_timeout_of_generate_is_for_all_its_inputs() {
    let line =
        "generate a.rules --count 100000 --out data --timeout 0.3 --maximize cost --effort 50";
    run("tile floor \".\"", line, &[]).assert(3, &["time limit of 0.3 s"]);
}

#[test]
fn unique_gives_up_where_every_route_has_a_twin() {
    let rules = "input { read n, m; grid n, m }\ntile floor \".\"\ntile wall \"#\" solid\nmove twin orthogonal";
    run(rules, "generate a.rules --unique --set n=2 --set m=2", &[])
        .assert(1, &["several cheapest routes"]);
}

#[test]
fn an_input_that_needs_too_much_memory_names_its_largest_part() {
    for (steps, part) in [
        ("fill 4000, 4000 with floor", "the board takes"),
        (
            "fill 1, 1 with floor; read text: word",
            "the lists that are read take",
        ),
        (
            "fill 1, 1 with floor; if size(list(i in 1..2000000: i)) > 5 { read k: word }",
            "the values that are computed take",
        ),
    ] {
        let rules = format!("input {{ {steps} }}\ntile floor \".\"\noutput \"{{width}}\"");
        let folder = folder_with(&[("a.rules", &rules), ("a.in", &"x".repeat(1 << 20))]);
        gridrule(folder.path(), "solve a.rules a.in --max-memory 10M", &[])
            .assert(3, &["the input needs more than the memory limit", part]);
    }
}
