//! Small cases that pin the language down, each run on every engine that accepts it.
//!
//! To add one, append it to a file in `cases/`; `case.rs` describes the format. The expected values
//! are model-worked from the rules, not copied from gridrule's output.

mod case;
mod run;

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use case::Case;
use gridrule::Engine;

fn all_cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/cases");
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths.iter().flat_map(|path| case::read(path)).collect()
}

fn check_all(engine: Option<Engine>) {
    let (mut accepted, mut failures) = (0, Vec::new());
    for case in all_cases() {
        match run::check(&case, engine) {
            Ok(answered) => accepted += usize::from(answered),
            Err(problem) => failures.push(format!("{} ({}): {problem}", case.place, case.name)),
        }
    }
    assert!(
        failures.is_empty(),
        "with the engine {engine:?}:\n{}",
        failures.join("\n")
    );
    assert!(accepted > 0, "the engine {engine:?} answered no case");
}

#[test]
fn cases_pass_with_the_default_engine() {
    check_all(None);
}

#[test]
fn cases_pass_with_every_engine_that_accepts_them() {
    Engine::ALL
        .iter()
        .for_each(|&engine| check_all(Some(engine)));
}

#[test]
fn names_are_unique() {
    let mut names = HashSet::new();
    for case in all_cases() {
        assert!(
            names.insert(case.name),
            "{}: another case has this name",
            case.place
        );
    }
}
