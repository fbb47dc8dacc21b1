//! Generating and shrinking with every kind of input step.

use std::collections::HashSet;
use std::ops::ControlFlow::Continue;

use gridrule::{Input, Options, Rules};

use crate::generate::patterns;
use crate::{generator, rules};

const MAZE: &str = r##"
    tile floor "."
    tile wall "#" solid
    start at (0, 0)
    goal at (height - 1, width - 1)
"##;
const STEP: &str = "move step orthogonal";

fn computed() -> Vec<(&'static str, Rules)> {
    let maze = |input: &'static str, rest: &str| {
        (
            input,
            rules(&format!("input {{ {input} }}\n{MAZE}\n{rest}")),
        )
    };
    vec![
        maze(
            "read name: line; read rate: decimal 2; grid",
            "move step orthogonal { cost rate }",
        ),
        maze(r#"skip until "Map:"; grid"#, STEP),
        maze("cases until eof { grid among text }", STEP),
        maze(
            "read n, m; layer toll n, m of numbers; grid n, m",
            "move step orthogonal { cost toll[there] }",
        ),
        maze(
            "read n, m; grid n, m; layer toll n, m of decimals 1",
            "move step orthogonal { cost toll[there] }",
        ),
        maze(
            "read n, m; grid n, m; layer paint n, m",
            "move step orthogonal { when paint[there] != 'x' }",
        ),
        maze(
            r##"read n, m; fill n, m with floor; for c in all(floor) { read w: word; if w == "#" { put wall at c } }"##,
            STEP,
        ),
        maze(
            "grid; for c in all(wall) { read strength: 0..1; if strength == 0 { put floor at c } }",
            STEP,
        ),
        maze(
            "read kind: 0..1; keep n = 3; if kind == 1 { read more: 1..6; set n = n + more } else { read \"plain\" }; grid n, n",
            STEP,
        ),
        maze(
            r#"keep n = 1; keep m = 1; repeat until eol { read way: letters, far; if way == "D" { set n = n + far } else { set m = m + far } }; fill n, m with floor"#,
            STEP,
        ),
        maze(
            "read t; cases t { read n; keep side = n + 1; fill side, side with floor; repeat n { read r, c; keep at = (r - 1, c - 1); put wall at at } }",
            STEP,
        ),
        (
            "decimals",
            rules(
                "input { read n; grid n, n of decimals 2 }; tile ground 0.. { cost there.value }; move step orthogonal; start at (0, 0); goal at (n - 1, n - 1)",
            ),
        ),
        (
            "symbols",
            rules(
                r#"input { read n; fill n, n with floor; read x: char; put gate at (n - 1, n - 1) symbol x }; tile floor; tile gate "P".."R"; move step orthogonal; start at (0, 0); goal on gate"#,
            ),
        ),
    ]
}

#[test]
fn every_generated_input_has_the_exact_layout() {
    let bundled = Rules::bundled().map(|(name, _)| (name, Rules::load(name).unwrap()));
    for (name, rules) in bundled.chain(patterns()).chain(computed()) {
        let generator = generator(&rules, "");
        for seed in 0..5 {
            let sample = generator
                .generate_small(seed, 50)
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            let valid = rules.validate_strictly(&Input::new(name, sample.input()), &Options::new());
            valid.unwrap_or_else(|error| panic!("{name}: {error} in {sample:?}"));
        }
    }
}

#[test]
fn inputs_vary_and_shrink() {
    for (name, rules) in computed() {
        let generator = generator(&rules, "");
        let samples: Vec<_> = (0..15)
            .map(|seed| generator.generate(seed).unwrap())
            .collect();
        let outputs: HashSet<&str> = samples.iter().map(|sample| sample.output()).collect();
        assert!(outputs.len() >= 4, "{name}: {outputs:?}");
        let longest = samples
            .iter()
            .max_by_key(|sample| sample.input().len())
            .unwrap();
        let smallest = generator.shrink(longest.clone(), |_| Continue(true));
        assert!(smallest.input().len() <= 25, "{name}: {smallest:?}");
    }
}

#[test]
fn generated_json_is_json() {
    for input in [
        r#"grid of json; read "[", a, b, "]""#,
        r#"read "[", a, ",", b, "]"; grid of json"#,
        r#"grid of json; read "[", "[", a, b, "]", ",", "[", c, d, "]", "]""#,
        r#"grid of json; read n, "["; repeat n { read a }; read "]""#,
        r#"grid of json; read n, "["; repeat n { read "[", a, b, "]" }; read "]""#,
        r#"read "{\"grid\":"; grid of json; read ",\"from\":[", a, b, "]}""#,
    ] {
        let rules = rules(&format!("input {{ {input} }}\n{MAZE}\n{STEP}"));
        for seed in 0..5 {
            let sample = generator(&rules, "").generate(seed).unwrap();
            let values = serde_json::Deserializer::from_str(sample.input()).into_iter();
            let values: Result<Vec<serde_json::Value>, _> = values.collect();
            assert!(values.is_ok(), "{input}: {sample:?}");
        }
    }
}

#[test]
fn joined_pieces_are_whole_bars_also_in_a_hard_input() {
    let rules = rules(
        r#"tile lot "."; tile car "A".."Z"; pieces on car joined; move slide orthogonal
        goal when piece == 'X' and here.col == 0"#,
    );
    let is_whole = |sample: &gridrule::Sample| {
        let text = sample.input().as_bytes();
        let stride = sample.input().find('\n').unwrap() + 1;
        (b'A'..=b'Z').all(|symbol| {
            let places: Vec<usize> = (0..text.len()).filter(|&at| text[at] == symbol).collect();
            let is_bar = |step| places.windows(2).all(|pair| pair[1] - pair[0] == step);
            places.len() != 1 && (is_bar(1) || is_bar(stride))
        })
    };
    for settings in ["height=4 width=4", "height=4 width=4 car=9"] {
        let generator = generator(&rules, settings);
        for seed in 0..3 {
            for sample in [
                generator.generate(seed).unwrap(),
                generator.generate_hard(seed, 50).unwrap(),
            ] {
                assert!(
                    is_whole(&sample) && sample.input().contains('X'),
                    "{sample:?}"
                );
            }
        }
    }
}

#[test]
fn rules_without_a_route_of_their_own_are_stressed_for_their_output() {
    let text = r#"input { read n, r, c; grid n, n }; tile floor "."; tile home "S"; move step orthogonal
        search from(k) { start on home cost k; goal at (r - 1, c - 1) }; output "{from(n).cost}""#;
    let folder = crate::folder_with(&[("a.rules", text)]);
    let run = |line: &str, more| crate::gridrule(folder.path(), line, more);
    run(
        "stress a.rules --count 8 --",
        &[crate::GRIDRULE, "solve", "a.rules"],
    )
    .assert(0, &["right on 8 inputs.\n"]);
    let wrong = run(
        "stress a.rules --count 8 --",
        &[crate::GRIDRULE, "--version"],
    );
    assert!(
        wrong.code == Some(1) && !wrong.out.contains("require route"),
        "{}",
        wrong.out
    );
    run("generate a.rules --maximize cost", &[]).assert(2, &["`start` and a `goal`"]);
}
