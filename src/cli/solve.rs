use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridrule::Engine;

use super::failure::Failure;
use super::files;
use super::limits::Limits;

/// Print the answer to each case of an input
#[derive(clap::Args)]
pub struct Solve {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The input; without it, or with `-`, standard input
    input: Option<PathBuf>,
    /// Force an engine, and fail if it cannot run these rules
    #[arg(long, value_name = "NAME", value_parser = engine())]
    engine: Option<Engine>,
    #[command(flatten)]
    limits: Limits,
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    let names = PossibleValuesParser::new(Engine::ALL.iter().map(|engine| engine.name()));
    names.try_map(|name| Engine::ALL.iter().copied().find(|engine| engine.name() == name).ok_or("no such engine"))
}

impl Solve {
    pub fn run(self) -> Result<(), Failure> {
        let rules = files::rules_before_input(&self.rules, self.input.as_deref())?;
        let input = files::input(self.input.as_deref())?;
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let solved = rules.solve_all(&input, &self.limits.options().engine(self.engine), |_, solution| {
            for answer in solution.answers() {
                out.write_all(answer.text().as_bytes())?;
                out.write_all(b"\n")?;
            }
            Ok(())
        });
        out.flush()?;
        solved
    }
}
