//! Generating and shrinking within ranges and `require`.

use std::collections::HashSet;
use std::ops::ControlFlow::Continue;

use gridrule::{Input, Options, Rules, Sample};

use crate::{MAZE, folder_with, generator, gridrule, rules};

const SIZED: &str = "input { read rows, cols; grid rows, cols }";
const BORDERS: [&str; 9] = [
    "every(c in all(edge): c is wall)",
    "size(all(edge) - all(wall)) < 1",
    "every(c in box((0, 0), height, width) when c is edge: c is wall)",
    "not any(c in all(floor | home | exit): c is edge)",
    "count(c in all(edge): not c is solid) == 0",
    "min(c in all(edge): if c is wall then 1 else 0) > 0",
    "every(c in box((0, 0), height, width): not c is edge or c.symbol == '#')",
    "sum(c in all(edge): if c is wall then 1 else 0) == 2 * (rows + cols) - 4",
    "every(r in 0..rows - 1: (r, 0) is wall and (r, cols - 1) is wall) and every(x in 0..cols - 1: (0, x) is wall and (rows - 1, x) is wall)",
];

#[track_caller]
fn valid_samples<'a>(rules: &'a Rules, settings: &str, seeds: u64, name: &str) -> Vec<Sample<'a>> {
    let generator = generator(rules, settings);
    let sample = |seed| {
        let sample = generator
            .generate(seed)
            .unwrap_or_else(|error| panic!("{name}, seed {seed}: {error}"));
        let valid = rules.validate_strictly(&Input::new(name, sample.input()), &Options::new());
        valid.unwrap_or_else(|error| panic!("{name}: {error} in {sample:?}"));
        sample
    };
    (0..seeds).map(sample).collect()
}

#[test]
fn a_border_is_drawn_however_it_is_spelled() {
    for border in BORDERS {
        let rules = rules(&format!("{SIZED}\n{MAZE}\nrequire {border}\nrequire route"));
        let samples = valid_samples(&rules, "", 8, border);
        assert!(
            samples.iter().any(|sample| sample.costs()[0] > Some(4)),
            "{border}: {samples:?}"
        );
        let large = &valid_samples(&rules, "rows=40 cols=40", 1, border)[0];
        assert!(
            large.input().matches('.').count() > 400,
            "{border}: {large:?}"
        );
    }
}

#[test]
fn promises_about_values_sizes_and_counts_are_kept() {
    let portals = r#"tile portal "a".."f""#;
    let records = "input { read rows, cols, n; grid rows, cols; repeat n { read x: 1..1000 } }";
    let queries =
        "input { read rows, cols; grid rows, cols; read q; cases q { read a: 1..500, b: 1..500 } }";
    for (rest, promise) in [
        (SIZED, "rows == cols and rows % 2 == 1 and rows >= 15"),
        (SIZED, "rows * cols == 77"),
        (SIZED, "size(all(wall)) == 13"),
        (
            SIZED,
            "first(home) == (0, 0) and first(exit) == (rows - 1, cols - 1)",
        ),
        (SIZED, "count(c in all(wall): true) * 2 > rows * cols"),
        (
            SIZED,
            "not any(c in all(wall): any(d in orthogonal: c + d is wall)) and size(all(wall)) > 5",
        ),
        ("", "height == 2 * width + 13"),
        ("input { read k; grid }", "k == size(all(wall)) + 1000"),
        (
            "input { read a, b; grid }",
            "a + b == 12345 and a > 100 and b > 100",
        ),
        (
            "input { read n, w: word; grid }",
            r#"size(w) == n + 20 and every(x in w: x in "LR")"#,
        ),
        (
            "input { grid 4, 4; repeat until eof { read x } }",
            "size(x) == 50",
        ),
        (
            "input { grid 4, 4; layer toll 4, 4 of numbers }",
            "every(c in all(edge): toll[c] == 0)",
        ),
        (
            portals,
            r#"every(s in "abcdef": count(c in all(portal): c.symbol == s) in [0, 2])"#,
        ),
        (records, "every(i in 1..n - 1: x[i - 1] < x[i])"),
        (records, "sum(v in x: v) == 1000"),
        (queries, "a == b + 1 and every(c in all(edge): c is wall)"),
        (
            "search over { start on home }",
            "over.reached == size(all(floor | home | exit))",
        ),
        (
            "search over { start on home }",
            "size(over.regions) == 1 and over.cost > 8",
        ),
        (
            "map far = distance from home by orthogonal",
            "every(c in all(floor): far[c] != never)",
        ),
    ] {
        let rules = rules(&format!("{rest}\n{MAZE}\nrequire {promise}"));
        let samples = valid_samples(&rules, "", 2, promise);
        let inputs: HashSet<&str> = samples.iter().map(Sample::input).collect();
        assert!(inputs.len() == 2, "{promise}: {inputs:?}");
    }
}

#[test]
fn every_one_of_many_cases_keeps_them_within_the_settings() {
    let input = "input { read t; cases t { read rows, cols; grid rows, cols } }";
    let rules = rules(&format!(
        "{input}\n{MAZE}\nrequire route\nrequire {}",
        BORDERS[0]
    ));
    let sample = &valid_samples(&rules, "t=30 rows=12 cols=12 wall=80", 1, "many")[0];
    assert_eq!(sample.input().matches('#').count(), 30 * 80);
}

#[test]
fn both_ends_of_a_range_are_tried_but_for_slow_sizes() {
    let input = "input { read rows: 2..50, cols: 1..100000, k: -7..1000000000, j: rows..rows + 500; grid rows, cols }";
    let rules = rules(&format!("{input}\n{MAZE}"));
    let mut seen = [(); 4].map(|()| HashSet::new());
    for sample in valid_samples(&rules, "", 60, "ranges") {
        let numbers = sample
            .input()
            .split_whitespace()
            .take(4)
            .map(|word| word.parse::<i64>().unwrap());
        let [rows, cols, k, j] = numbers.collect::<Vec<_>>()[..] else {
            panic!("{sample:?}")
        };
        assert!(rows * cols <= 50_000, "{rows} by {cols}");
        for (seen, number) in seen.iter_mut().zip([rows, cols, k, j - rows]) {
            seen.insert(number);
        }
    }
    for (seen, ends) in seen
        .iter()
        .zip([[2, 50], [1, 1], [-7, 1_000_000_000], [0, 500]])
    {
        assert!(
            ends.iter().all(|end| seen.contains(end)),
            "{ends:?} in {seen:?}"
        );
    }
}

#[test]
fn shrinking_keeps_them_and_goes_down_to_them() {
    let input = "input { read rows: 4..20, cols: 3..20, k: 70..90; grid rows, cols }";
    let rules = rules(&format!(
        "{input}\n{MAZE}\nrequire route\nrequire {}",
        BORDERS[0]
    ));
    let generator = generator(&rules, "rows=1..9 cols=1..9");
    let smallest = generator.shrink(generator.generate(2).unwrap(), |sample| {
        rules
            .validate_strictly(&Input::new("smaller", sample.input()), &Options::new())
            .unwrap();
        Continue(true)
    });
    assert!(smallest.input().starts_with("4 3 70\n"), "{smallest:?}");
}

#[test]
fn a_promise_that_cannot_be_kept_is_named() {
    for (rest, options, words) in [
        (
            "require size(all(home)) == 0 - height else \"less than none\"",
            "",
            "less than none",
        ),
        ("require route\nlimit 0", "", "require route"),
        ("input { read k: 1..5; grid }", "--set k=9", "k: 1..5"),
        ("input { read n: 1..3, k: 5..n; grid }", "", "k: 5..n"),
    ] {
        let folder = folder_with(&[("a.rules", &format!("{rest}\n{MAZE}"))]);
        let outcome = gridrule(folder.path(), &format!("generate a.rules {options}"), &[]);
        outcome.assert(1, &["no valid input can be made", words]);
    }
}
