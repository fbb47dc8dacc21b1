//! Every engine, on a rule file's own examples. They must not panic, and must give the costs of the plain search.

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
        let solve = |engine: Option<Engine>, with_route: bool| -> Option<Vec<Option<i64>>> {
            match Solver::new(&rules, &options.clone().engine(engine).route(with_route)).solve(&case) {
                Ok(solution) => Some(solution.answers().iter().map(Answer::cost).collect()),
                Err(error) => {
                    assert!(!error.to_string().contains("retraced"), "{engine:?}: {error}");
                    None
                }
            }
        };
        let plain = solve(Some(Engine::Plain), false);
        for engine in Engine::ALL.iter().copied().map(Some).chain([None]) {
            for with_route in [false, true] {
                if let (Some(found), Some(plain)) = (solve(engine, with_route), &plain) {
                    assert_eq!(found, *plain, "{engine:?}");
                }
            }
        }
    }
});
