//! Files as people bring them: each gives the right answer or a message that names the cause.

mod boards;
mod bundled;
mod command;
mod copied;
mod corridors;
mod doubts;
mod exhaustion;
mod formats;
mod input_faults;
mod limits;
mod mutation;
mod ranges;
mod render;
mod rule_faults;
mod spellings;
mod warnings;

use gridrule::{Error, Input, Options, Rules, Solver};

/// The tiles and moves of a plain maze, to which a test adds its own statements.
const MAZE: &str = r##"
tile floor "."
tile wall "#" solid
tile home "S"
tile exit "E"
move step orthogonal
start on home
goal on exit
"##;

/// Walks from corner to corner over whatever tiles a test declares.
const CORNERS: &str = "\nmove step orthogonal\nstart at (0, 0)\ngoal at (height - 1, width - 1)\n";

fn load(text: &str) -> Rules {
    Rules::parse("test.rules", text).unwrap_or_else(|error| panic!("{}", shown(&error)))
}

/// The answers found, and the error that ended them.
fn solve(rules: &Rules, input: impl Into<Vec<u8>>) -> (Vec<String>, Option<Error>) {
    let input = Input::new("test.txt", input);
    let mut solver = Solver::new(rules, &Options::new());
    let mut answers = Vec::new();
    for case in rules.cases(&input) {
        match case.and_then(|case| solver.solve(&case)) {
            Ok(solution) => answers.extend(
                solution
                    .answers()
                    .iter()
                    .map(|answer| answer.text().to_string()),
            ),
            Err(error) => return (answers, Some(error)),
        }
    }
    (answers, None)
}

fn answers(rules: &Rules, input: impl Into<Vec<u8>>) -> Vec<String> {
    let (answers, error) = solve(rules, input);
    assert!(
        error.is_none(),
        "{}",
        error.as_ref().map(shown).unwrap_or_default()
    );
    answers
}

fn shown(error: &Error) -> String {
    error.diagnostics().iter().map(render::checked).collect()
}

/// Like `shown`, but demands that each error has a place, a label and a hint.
fn explained(error: &Error) -> String {
    use miette::{Diagnostic, Severity};
    for diagnostic in error
        .diagnostics()
        .iter()
        .filter(|diagnostic| diagnostic.severity() == Some(Severity::Error))
    {
        let has_label = diagnostic
            .labels()
            .is_some_and(|mut labels| labels.all(|label| label.label().is_some()));
        assert!(
            has_label && diagnostic.help().is_some(),
            "no label or no hint: {}",
            render::checked(diagnostic)
        );
    }
    shown(error)
}
