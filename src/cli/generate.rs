use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use gridrule::{Generator, Options, Rules, printable};

use super::failure::{FAULT, Failure, USAGE};
use super::limits::Limits;
use super::{files, save};

const EXAMPLES: &str = "\
Examples:
  gridrule generate tank --seed 7
  gridrule generate tank --set rows=2..300 --set cols=2..300 --set brick=20% --count 20 --out data";

/// Write valid random inputs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Generate {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
    /// Write this many inputs, with one seed after another
    #[arg(long, value_name = "N", requires = "out", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Write 01.in, 01.ans and so on in this folder, overwriting nothing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

/// The options that say which inputs are made.
#[derive(clap::Args)]
pub struct Inputs {
    /// One seed always gives the same inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Constrain a value that is read (rows=2..8), a tile (wall=3, wall=10..30%), or cases, records, height or width
    #[arg(long, value_name = "NAME=RANGE", value_parser = setting)]
    set: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, range) = text
        .split_once('=')
        .ok_or("expected a name and a range, such as rows=2..8")?;
    Ok((name.trim().into(), range.trim().into()))
}

impl Inputs {
    pub fn generator<'a>(
        &self,
        rules: &'a Rules,
        options: &Options,
    ) -> Result<Generator<'a>, Failure> {
        let generator = Generator::new(rules, options);
        self.set
            .iter()
            .try_fold(generator, |generator, (name, range)| {
                generator.set(name, range)
            })
            .map_err(|error| {
                Failure::from(error).report();
                Failure::Exit(USAGE)
            })
    }
}

impl Generate {
    pub fn run(self) -> Result<(), Failure> {
        let rules = files::rules(&self.rules)?;
        let generator = self.inputs.generator(&rules, &self.limits.options())?;
        if let Some(folder) = &self.out {
            return self.write_pairs(&generator, folder);
        }
        let sample = generator.generate(self.inputs.seed)?;
        let mut out = io::stdout().lock();
        match out.is_terminal() {
            true => sample
                .input()
                .lines()
                .try_for_each(|line| writeln!(out, "{}", printable(line)))?,
            false => out.write_all(sample.input().as_bytes())?,
        }
        Ok(())
    }

    fn write_pairs(&self, generator: &Generator, folder: &Path) -> Result<(), Failure> {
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
            let sample = generator.generate(self.inputs.seed.wrapping_add(index.into()))?;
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
            "Wrote {} and answers in {folder}; {routes} had a route.",
            inputs(count)
        )?)
    }
}

pub fn inputs(count: u32) -> String {
    format!("{count} input{}", if count == 1 { "" } else { "s" })
}
