use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gridrule::{Difference, Input, Options, Rules, printable};

use super::failure::{FAULT, Failure};
use super::files;
use super::limits::Limits;

const DIFFERENCES_SHOWN: usize = 10;
const LONGEST_LINE: usize = 100;

/// Run the examples of rule files, and compare with a contest's answers
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridrule test rules/*.rules\n  gridrule test maze.rules --data contest/data"
)]
pub struct Test {
    /// Rule files, or the names of bundled ones
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    /// Also solve each NAME.in in this folder and below, and compare with NAME.ans or NAME.out
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    code: u8,
}

impl Test {
    pub fn run(self) -> Result<(), Failure> {
        let inputs = self
            .data
            .as_deref()
            .map(inputs_in)
            .transpose()?
            .unwrap_or_default();
        let options = self.limits.options();
        let mut tally = Tally::default();
        for path in &self.rules {
            let rules = match files::rules(path) {
                Ok(rules) => rules,
                Err(failure) => {
                    tally.add(&path.display().to_string(), Err(failure))?;
                    continue;
                }
            };
            if rules.examples().next().is_none() && inputs.is_empty() {
                writeln!(
                    io::stdout(),
                    "none {}: it has no examples",
                    printable(rules.name())
                )?;
            }
            for example in rules.examples() {
                let name = format!("{}:{}", rules.name(), example.line);
                let input = Input::new(format!("the example at {name}"), example.input);
                tally.add(&name, differences(&rules, &input, example.output, &options))?;
            }
            for path in &inputs {
                let compared = expected(path).and_then(|expected| {
                    differences(&rules, &Input::open(path)?, &expected, &options)
                });
                tally.add(&path.display().to_string(), compared)?;
            }
        }
        writeln!(
            io::stdout(),
            "{} passed, {} failed",
            tally.passed,
            tally.failed
        )?;
        if tally.failed == 0 {
            Ok(())
        } else {
            Err(Failure::Exit(tally.code.max(FAULT)))
        }
    }
}

impl Tally {
    fn add(&mut self, name: &str, compared: Result<Vec<String>, Failure>) -> io::Result<()> {
        let mut out = io::stdout();
        if compared.as_ref().is_ok_and(Vec::is_empty) {
            self.passed += 1;
            return writeln!(out, "ok   {}", printable(name));
        }
        self.failed += 1;
        writeln!(out, "FAIL {}", printable(name))?;
        match compared {
            Ok(differences) => differences
                .iter()
                .try_for_each(|difference| writeln!(out, "     {difference}"))?,
            Err(failure) => self.code = self.code.max(failure.report()),
        }
        Ok(())
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(
        FAULT,
        format!("cannot read `{}`: {error}", path.display()),
        None,
    )
}

fn inputs_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let mut inputs = Vec::new();
    let mut folders = vec![folder.to_path_buf()];
    while let Some(folder) = folders.pop() {
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in entries.map_err(|error| unreadable(&folder, &error))? {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            } else if entry
                .path()
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("in"))
            {
                inputs.push(entry.path());
            }
        }
    }
    if inputs.is_empty() {
        let help = "contest data is NAME.in, with its answers beside it in NAME.ans or NAME.out";
        return Err(Failure::new(
            FAULT,
            format!("there is no `*.in` file in `{}`", folder.display()),
            Some(help),
        ));
    }
    inputs.sort();
    Ok(inputs)
}

fn expected(input: &Path) -> Result<String, Failure> {
    let candidates = ["ans", "out", "ANS", "OUT"].map(|extension| input.with_extension(extension));
    let Some(path) = candidates.iter().find(|path| path.is_file()) else {
        return Err(Failure::new(
            FAULT,
            format!(
                "`{}` has no `.ans` or `.out` file beside it",
                input.display()
            ),
            None,
        ));
    };
    Ok(encoding_rs::UTF_8
        .decode(&fs::read(path).map_err(|error| unreadable(path, &error))?)
        .0
        .into_owned())
}

fn differences(
    rules: &Rules,
    input: &Input,
    expected: &str,
    options: &Options,
) -> Result<Vec<String>, Failure> {
    let all = rules.compare(input, expected, options)?;
    let describe = |Difference {
                        line, answer, text, ..
                    }: &Difference| {
        format!(
            "line {line}: expected {}, got {}",
            quoted(text.as_deref()),
            quoted(answer.as_deref())
        )
    };
    let mut shown: Vec<String> = all.iter().take(DIFFERENCES_SHOWN).map(describe).collect();
    shown.extend(
        (all.len() > DIFFERENCES_SHOWN)
            .then(|| format!("and {} more", all.len() - DIFFERENCES_SHOWN)),
    );
    shown.extend(
        all.iter()
            .any(|own| own.any_route)
            .then(|| "no other cheapest route gives what is expected".into()),
    );
    Ok(shown)
}

/// A line of a difference.
pub fn quoted(line: Option<&str>) -> String {
    line.map_or("nothing".into(), |line| format!("`{}`", shortened(line)))
}

pub fn shortened(line: &str) -> String {
    let mut rest = line.chars();
    let kept = printable(&rest.by_ref().take(LONGEST_LINE).collect::<String>());
    if rest.next().is_some() {
        kept + "…"
    } else {
        kept
    }
}
