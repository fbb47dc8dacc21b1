//! Runs one case through the library.

use gridrule::{Answer, Engine, Error, ErrorKind, Input, Options, Rules, Solver};

use crate::case::{Case, Stage};

#[derive(Default)]
struct Printed {
    warnings: Vec<String>,
    output: String,
}

/// Says whether the engine gave an answer, or else what is wrong.
pub fn check(case: &Case, engine: Option<Engine>) -> Result<bool, String> {
    let mut printed = Printed::default();
    match (run(case, engine, &mut printed).err(), &case.error) {
        (None, None) => {}
        (Some((_, error)), _) if error.kind() == ErrorKind::EngineRefused => {
            // These can run any rules.
            return if matches!(
                engine,
                None | Some(Engine::Dense | Engine::Sparse | Engine::Plain)
            ) {
                Err(error.to_string())
            } else {
                Ok(false)
            };
        }
        (Some((stage, error)), Some((wanted, part)))
            if stage == *wanted
                && error.kind() == ErrorKind::Invalid
                && error.to_string().contains(part.trim()) => {}
        (found, wanted) => {
            let found = found.map(|(stage, error)| (stage, error.to_string()));
            return Err(format!(
                "expected the error {wanted:?}, got {found:?} after {:?}",
                printed.output
            ));
        }
    }
    if printed.output != case.output {
        return Err(format!(
            "expected {:?}, got {:?}",
            case.output, printed.output
        ));
    }
    if let Some(wanted) = &case.warnings
        && (wanted.lines().count() != printed.warnings.len()
            || !wanted
                .lines()
                .zip(&printed.warnings)
                .all(|(part, warning)| warning.contains(part)))
    {
        return Err(format!(
            "expected the warnings {wanted:?}, got {:?}",
            printed.warnings
        ));
    }
    Ok(!printed.output.is_empty())
}

fn run(case: &Case, engine: Option<Engine>, printed: &mut Printed) -> Result<(), (Stage, Error)> {
    let rules = Rules::parse("case.rules", &case.rules).map_err(|error| (Stage::Rules, error))?;
    printed.warnings = rules.warnings().iter().map(ToString::to_string).collect();
    let input = Input::new("case.txt", case.input.as_str());
    let mut solver = Solver::new(&rules, &Options::new().engine(engine));
    let mut oracle = Solver::new(&rules, &Options::new().engine(Engine::Plain));
    for board in rules.cases(&input) {
        let board = board.map_err(|error| (Stage::Input, error))?;
        let solution = solver
            .solve(&board)
            .map_err(|error| (Stage::Solving, error))?;
        // Ties may give other routes, but the costs must be those of the plain search.
        let plain = oracle
            .solve(&board)
            .map_err(|error| (Stage::Solving, error))?;
        let [costs, plain_costs] = [&solution, &plain]
            .map(|found| Vec::from_iter(found.answers().iter().map(Answer::cost)));
        assert_eq!(costs, plain_costs, "{} with {engine:?}", case.name);
        solution
            .answers()
            .iter()
            .for_each(|answer| printed.output.extend([answer.text(), "\n"]));
    }
    Ok(())
}
