//! Every engine, on a rule file's own examples. They must not panic, and must agree on each cost.

#![no_main]

use std::time::Duration;

use gridrule::{Answer, Engine, Input, Options, Rules, Solver};

const MOST_CASES: usize = 4;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(rules) = Rules::parse("fuzz.rules", text) else {
        return;
    };
    let Some(example) = rules.examples().next() else {
        return;
    };
    let input = Input::new("example", example.input);
    let options = Options::new().max_memory(8 << 20).timeout(Duration::from_millis(200));
    for case in rules.cases(&input).take(MOST_CASES).map_while(Result::ok) {
        let mut found: Vec<Vec<Option<i64>>> = Vec::new();
        for (&engine, with_route) in Engine::ALL.iter().flat_map(|engine| [(engine, false), (engine, true)]) {
            let options = options.clone().engine(engine).route(with_route);
            match Solver::new(&rules, &options).solve(&case) {
                Ok(solution) => found.push(solution.answers().iter().map(Answer::cost).collect()),
                Err(error) => assert!(!error.to_string().contains("retraced"), "{engine}: {error}"),
            }
        }
        assert!(found.is_sorted_by(|a, b| a == b), "the engines disagree: {found:?}");
    }
});
