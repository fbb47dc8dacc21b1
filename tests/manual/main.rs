//! What the README, the pages in `docs/` and the bundled rule files promise.

mod bundled;
mod classic;
mod examples;
mod links;
mod page;

use std::path::Path;

use gridrule::{Error, Input, Options, Rules};

const GRIDRULE: &str = env!("CARGO_BIN_EXE_gridrule");

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What is wrong with the examples of these rules.
fn failed_examples(rules: &Rules) -> Vec<String> {
    let mut failures = Vec::new();
    for example in rules.examples() {
        let mut output = String::new();
        let solved = rules.solve_all(
            &Input::new("example", example.input),
            &Options::new(),
            |_, solution| {
                solution
                    .answers()
                    .iter()
                    .for_each(|answer| output.extend([answer.text(), "\n"]));
                Ok::<(), Error>(())
            },
        );
        let place = format!("{}:{}", rules.name(), example.line);
        if let Err(error) = solved {
            failures.push(format!("{place}: {error}"));
        } else if !output.trim().lines().map(str::trim).eq(example
            .output
            .trim()
            .lines()
            .map(str::trim))
        {
            failures.push(format!(
                "{place}: expected {:?}, got {output:?}",
                example.output
            ));
        }
    }
    failures
}
