use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use gridrule::{Error, Generator, Objective, Options, Rules, printable};

use super::failure::{self, FAULT, Failure, USAGE, printable_lines};
use super::limits::Limits;
use super::{files, save};

const EXAMPLES: &str = "\
Examples:
  gridrule generate tank --seed 7
  gridrule generate tank --set rows=2..300 --set cols=2..300 --set brick=20% --count 20 --out data
  gridrule generate tank --maximize cost --set rows=20 --set cols=20";

/// Write valid random inputs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct GenerateCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    #[command(flatten)]
    inputs: GeneratorOptions,
    /// Write this many inputs, with one seed after another
    #[arg(long, value_name = "N", requires = "out", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Write 01.in, 01.ans and so on in this folder, overwriting nothing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Improve each input by local search, until this is as great as it can find
    #[arg(long, value_name = "WHAT")]
    maximize: Option<Maximized>,
    /// Try this many changes to each input [default: as many as take a few seconds]
    #[arg(long, value_name = "N", requires = "maximize")]
    effort: Option<u64>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Maximized {
    /// The cost of the cheapest route
    Cost,
    /// The number of its moves
    Moves,
    /// The positions that the sparse engine expands
    Expanded,
}

impl From<Maximized> for Objective {
    fn from(maximized: Maximized) -> Self {
        match maximized {
            Maximized::Cost => Self::Cost,
            Maximized::Moves => Self::Moves,
            Maximized::Expanded => Self::Expanded,
        }
    }
}

/// The options that say which inputs are made.
#[derive(clap::Args)]
pub struct GeneratorOptions {
    /// One seed always gives the same inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Constrain a value that is read (rows=2..8), a tile (wall=3, wall=10..30%), or cases, records, height or width
    #[arg(long, value_name = "NAME=RANGE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Make only inputs in which each answer has exactly one cheapest route
    #[arg(long)]
    unique: bool,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, range) = text
        .split_once('=')
        .ok_or("expected a name and a range, such as rows=2..8")?;
    Ok((name.trim().into(), range.trim().into()))
}

impl GeneratorOptions {
    pub fn generator<'a>(
        &self,
        rules: &'a Rules,
        options: &Options,
    ) -> Result<Generator<'a>, Failure> {
        let mut generator = Generator::new(rules, options);
        for (name, range) in &self.set {
            generator = generator.set(name, range).map_err(misuse)?;
        }
        if self.unique {
            generator = generator.unique().map_err(misuse)?;
        }
        Ok(generator)
    }
}

/// Shows the error of an option that does not fit the rules.
fn misuse(error: Error) -> Failure {
    Failure::from(error).report();
    Failure::Exit(USAGE)
}

impl GenerateCommand {
    pub fn run(self) -> Result<(), Failure> {
        let rules = files::rules(&self.rules)?;
        let generator = self.generator(&rules, &self.limits.options())?;
        if let Some(folder) = &self.out {
            return self.write_pairs(&rules, generator, folder);
        }
        let sample = generator.generate(self.inputs.seed)?;
        let mut out = io::stdout().lock();
        if out.is_terminal() {
            out.write_all(printable_lines(sample.input()).as_bytes())?;
        } else {
            out.write_all(sample.input().as_bytes())?;
        }
        Ok(())
    }

    fn generator<'a>(&self, rules: &'a Rules, options: &Options) -> Result<Generator<'a>, Failure> {
        let generator = self.inputs.generator(rules, options)?;
        match self.maximize {
            Some(maximized) => generator
                .maximize(maximized.into(), self.effort)
                .map_err(misuse),
            None => Ok(generator),
        }
    }

    fn write_pairs<'a>(
        &self,
        rules: &'a Rules,
        mut generator: Generator<'a>,
        folder: &Path,
    ) -> Result<(), Failure> {
        let began = Instant::now();
        let count = self.count.unwrap_or(1);
        let digits = count.to_string().len().max(2);
        let pair = |index: u32| {
            ["in", "ans"]
                .map(|extension| folder.join(format!("{:0digits$}.{extension}", index + 1)))
        };
        if let Some(taken) = (0..count)
            .flat_map(pair)
            .find(|path| path.symlink_metadata().is_ok())
        {
            let message = format!(
                "`{}` already exists, so nothing was written",
                taken.display()
            );
            return Err(Failure::new(
                FAULT,
                message,
                Some("choose another folder with `--out`"),
            ));
        }
        let mut routes = 0;
        for index in 0..count {
            // A generator's timeout is for each input, so make a new one with the time that is left.
            if index > 0 && self.limits.timeout.is_some() {
                generator = self.generator(rules, &self.limits.options_since(began))?;
            }
            let sample = generator.generate(self.inputs.seed.wrapping_add(index.into()));
            if sample.is_err() && index > 0 {
                failure::note(&format!("Wrote only {} and answers.", inputs(index)));
                self.limits.check_time(began)?;
            }
            let sample = sample?;
            fs::create_dir_all(folder).map_err(|error| {
                Failure::new(
                    FAULT,
                    format!("cannot make `{}`: {error}", folder.display()),
                    None,
                )
            })?;
            let [input, answers] = pair(index);
            save::create(&input, sample.input())?;
            save::create(&answers, sample.output())?;
            routes += u32::from(sample.costs().iter().any(Option::is_some));
        }
        let folder = printable(&folder.display().to_string());
        Ok(writeln!(
            io::stdout(),
            "Wrote {} and answers in {folder}{}.",
            inputs(count),
            with_a_route(rules, routes)
        )?)
    }
}

pub fn inputs(count: u32) -> String {
    format!("{count} input{}", if count == 1 { "" } else { "s" })
}

/// Such as "; 3 had a route". It is empty for rules that seek no route.
pub fn with_a_route(rules: &Rules, count: u32) -> String {
    if rules.seeks_route() {
        format!("; {count} had a route")
    } else {
        String::new()
    }
}
