//! Emitted C++ programs against the plain engine.
//!
//! These need a compiler, so they run only with `cargo test --lib -- --ignored emitted`. `CXX` names it, with any
//! flags, as in `CXX="clang++ -fsanitize=address,undefined"`. `GRIDRULE_SEEDS` picks the random rules, and
//! `GRIDRULE_ONE_IN=10` takes a tenth of the others. The files of a failure stay in `target/emitted`.

#[path = "../conformance/case.rs"]
#[expect(dead_code, reason = "only the cases with an output are run")]
mod case;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use super::invent::{self, Dice};
use super::tally::Tally;
use crate::{Engine, ErrorKind, Input, Options, Rules};

type Family = fn(&mut Dice) -> (String, String);

const FAMILIES: [Family; 10] = [
    invent::mixture,
    invent::formulas,
    invent::turns,
    invent::crowds,
    invent::searches,
    invent::mixture,
    invent::planned,
    invent::mechanisms,
    invent::turns,
    invent::errands,
];

/// For random rules that have no output. Each makes the program search in another way.
const OUTPUTS: [&str; 11] = [
    "{cost}",
    "{cost}",
    "{cost} {route(\" \")}",
    "{cost} {moves} {path}",
    "{cost} {route}",
    "{cost} {reached}\\n{distances}",
    "{cost} {routes}",
    "{cost} {cheapest}",
    "{cost} {regions}",
    "{cost} {here}",
    "{cost}\\n{picture(\"*\")}",
];

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/emitted");
    fs::create_dir_all(&folder).unwrap();
    folder
});

/// Every header that a program may include. Compiling them once halves the time for each program.
static HEADERS: LazyLock<PathBuf> = LazyLock::new(|| {
    let lines = include_str!("../../src/emit/helpers.cpp").split_inclusive('\n');
    let path = FOLDER.join("headers.h");
    fs::write(
        &path,
        String::from_iter(lines.filter(|line| line.starts_with("#include"))),
    )
    .unwrap();
    let mut command = compiler();
    command
        .args(["-x", "c++-header", "-o"])
        .arg(FOLDER.join("headers.h.gch"))
        .arg(&path);
    succeed(&mut command).unwrap();
    path
});

struct Trial {
    name: String,
    rules: String,
    inputs: Vec<String>,
}

fn compiler() -> Command {
    let named = std::env::var("CXX").unwrap_or("c++".into());
    let mut words = named.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).args([
        "-std=c++17",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fno-sanitize-recover=all",
    ]);
    command
}

fn succeed(command: &mut Command) -> Result<String, String> {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().map_err(|error| error.to_string())?;
    match status.success() {
        true => Ok(String::from_utf8(stdout).unwrap()),
        false => Err(format!(
            "{status}\n{:.600}",
            String::from_utf8_lossy(&[stdout, stderr].concat())
        )),
    }
}

/// Compiles the rules' program into a folder of that name.
fn build(name: &str, program: &str, with_headers: bool) -> Result<PathBuf, String> {
    let binary = FOLDER.join(name).join("program");
    fs::create_dir_all(FOLDER.join(name)).unwrap();
    fs::write(binary.with_extension("cpp"), program).unwrap();
    let mut command = compiler();
    if with_headers {
        command.arg("-include").arg(&*HEADERS);
    }
    succeed(
        command
            .arg(binary.with_extension("cpp"))
            .arg("-o")
            .arg(&binary),
    )?;
    Ok(binary)
}

fn run(binary: &Path, input: &str) -> Result<String, String> {
    fs::write(binary.with_extension("in"), input).unwrap();
    succeed(Command::new(binary).stdin(File::open(binary.with_extension("in")).unwrap()))
}

/// What became of it, unless that is a failure.
fn attempt(trial: &Trial, with_headers: bool) -> Result<&'static str, String> {
    let Ok(rules) = Rules::parse("emitted.rules", &trial.rules) else {
        return Ok("invalid rules");
    };
    let plain = Options::new()
        .engine(Engine::Plain)
        .max_memory(1 << 26)
        .timeout(Duration::from_secs(20));
    let input = |text: &String| Input::new("input", text.as_str());
    let is_solved = |text: &&String| {
        rules
            .solve_all(&input(text), &plain, |_, _| Ok::<_, crate::Error>(()))
            .is_ok()
    };
    let inputs = Vec::from_iter(trial.inputs.iter().filter(is_solved));
    if inputs.is_empty() {
        return Ok("no answer");
    }
    let program = match rules.to_cpp() {
        Ok(program) => program,
        Err(error) => {
            println!("{}: {error}", trial.name);
            return Ok("refused");
        }
    };
    fs::create_dir_all(FOLDER.join(&trial.name)).unwrap();
    fs::write(FOLDER.join(&trial.name).join("program.rules"), &trial.rules).unwrap();
    fs::write(FOLDER.join(&trial.name).join("program.in"), inputs[0]).unwrap();
    let binary = build(&trial.name, &program, with_headers)?;
    let mut verdict = "agreed";
    for text in inputs {
        match rules.compare(&input(text), &run(&binary, text)?, &plain) {
            Ok(differences) if differences.is_empty() => {}
            Err(error) if error.kind() == ErrorKind::Limit => verdict = "no verdict",
            other => return Err(format!("{:.600}", format!("{other:?}"))),
        }
    }
    fs::remove_dir_all(FOLDER.join(&trial.name)).unwrap();
    Ok(verdict)
}

fn attempt_all(trials: impl Iterator<Item = Trial> + Send, with_headers: bool) -> Tally {
    let (trials, results) = (
        Mutex::new(trials),
        Mutex::new((Tally::default(), Vec::new())),
    );
    let next = || trials.lock().unwrap().next();
    let work = || {
        while let Some(trial) = next() {
            let result = attempt(&trial, with_headers);
            let (tally, failures) = &mut *results.lock().unwrap();
            match result {
                Ok(verdict) => tally.count(verdict),
                Err(problem) => failures.push(format!("{}: {problem}", trial.name)),
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
    let (tally, failures) = results.into_inner().unwrap();
    println!("{tally:#?}");
    assert!(
        failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
    tally
}

fn one_in() -> usize {
    std::env::var("GRIDRULE_ONE_IN").map_or(1, |count| count.parse().unwrap())
}

#[test]
fn every_bundled_file_can_be_emitted() {
    for (name, text) in Rules::bundled() {
        let program = Rules::parse(name, text).unwrap().to_cpp();
        assert!(
            program.is_ok_and(|program| program.len() <= 32 << 10),
            "{name}"
        );
    }
}

/// These are compiled as a judge would, so that a missing header shows.
#[test]
#[ignore = "needs a C++ compiler"]
fn bundled_examples_agree() {
    let trial = |(name, text): (&str, &str)| Trial {
        name: name.into(),
        rules: text.into(),
        inputs: Rules::parse(name, text)
            .unwrap()
            .examples()
            .map(|example| example.input.into())
            .collect(),
    };
    let trials = Vec::from_iter(Rules::bundled().step_by(one_in()).map(trial));
    let count = trials.len();
    assert_eq!(attempt_all(trials.into_iter(), false).of("agreed"), count);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn conformance_cases_agree() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/cases");
    let mut paths = Vec::from_iter(
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    paths.sort();
    let cases = paths.iter().flat_map(|path| case::read(path));
    let trials = cases
        .filter(|case| case.error.is_none() && !case.output.is_empty())
        .map(|case| Trial {
            name: case.name,
            rules: case.rules,
            inputs: vec![case.input],
        });
    attempt_all(trials.step_by(one_in()), true).demand_rare("refused", "agreed");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn random_rules_agree() {
    let trial = |seed: u64| {
        let mut dice = Dice::new(seed);
        let (mut rules, input) = FAMILIES[seed as usize % FAMILIES.len()](&mut dice);
        let with_output = format!("{rules}\noutput \"{}\"\n", dice.pick(&OUTPUTS));
        if Rules::parse("invented", &with_output).is_ok() {
            rules = with_output;
        }
        Trial {
            name: format!("seed-{seed}"),
            rules,
            inputs: vec![input],
        }
    };
    let tally = attempt_all(super::seeds().map(trial), true);
    tally.demand_mostly("agreed", "no answer");
    tally.demand_rare("refused", "agreed");
}

#[test]
fn what_cannot_be_emitted_is_pointed_at() {
    let rules = Rules::parse("a.rules", "tile floor \"·\"\noutput \"{width}\"").unwrap();
    assert!(
        rules
            .to_cpp()
            .unwrap_err()
            .to_string()
            .contains("a symbol beyond ASCII")
    );
}

#[test]
#[ignore = "needs a C++ compiler"]
fn no_name_or_text_of_the_rules_becomes_code() {
    let rules = r#"
        # */ #error \
        # ??/
        input { read time, y1, class, EOF, bound, main, int; grid }
        state key: 0..1 = 0
        state State: bool = false
        tile NULL "\"\\?"
        tile std "%$"
        let errno(offer) = offer + time + y1 + class + EOF + main + int
        move explore east { set key = 1; set State = true; label "\"); $KEY ??/ \\" }
        start at (0, 0)
        goal at (0, 2) when State
        estimate bound
        output "{errno(cost)} {key} {route} \\\" %d é"
    "#;
    let trial = Trial {
        name: "names".into(),
        rules: rules.into(),
        inputs: vec!["1 2 3 4 0 6 7\n\"$\\\n".into()],
    };
    assert_eq!(attempt(&trial, true), Ok("agreed"));
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_broken_input_stops_the_program_after_the_answers_so_far() {
    let binary = build(
        "broken",
        &Rules::load("horse").unwrap().to_cpp().unwrap(),
        true,
    )
    .unwrap();
    for (case, reason) in [
        ("2 3\ns.\n...e\n", "a row is too short"),
        ("2 3\ns..\n..e.\n", "a row is too long"),
        ("1 3\ns?e\n", "no tile has this symbol"),
        ("1 3\ns..\n", "exactly one"),
        ("2", "the input ends too early"),
    ] {
        let problem = run(&binary, &format!("1 2\nse\n{case}")).unwrap_err();
        assert!(
            problem.starts_with("exit status: 1\n-1\nerror: ") && problem.contains(reason),
            "{problem}"
        );
    }
}
