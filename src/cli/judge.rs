use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use gridrule::{Comparison, ErrorKind};

use super::checker::Checker;
use super::comparison::{self, Authority, Leniency};
use super::failure::{FAULT, Failure, USAGE};
use super::files;
use super::limits::Limits;
use super::protocol::{Protocol, TestlibTest, Verdict};

const EXAMPLES: &str = "\
Examples:
  gridrule judge maze.rules 01.in 01.out
  ./a.out < 01.in | gridrule judge maze.rules 01.in - --tokens
  gridrule judge maze.rules --protocol kattis 01.in 01.ans feedback/ < 01.out
  gridrule judge maze.rules --protocol testlib 01.in 01.out 01.ans";

/// Say whether an output is right for an input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct JudgeCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The input, or `-` for standard input
    input: PathBuf,
    /// The output to judge, or `-` for standard input; under Kattis's protocol, the jury's answer
    output: PathBuf,
    /// The protocol's other arguments: `FEEDBACK_DIR [FLAG]...` for Kattis, `ANSWER [REPORT [-appes]]` for testlib
    #[arg(requires = "protocol")]
    more: Vec<OsString>,
    /// Be a judging system's checker, with its arguments, messages and exit codes
    #[arg(long, requires = "more")]
    protocol: Option<Protocol>,
    // Testlib's `-appes` asks for a report in XML. It reads as `-a ppes`.
    #[arg(short = 'a', short_alias = 'A', hide = true, requires = "protocol", ignore_case = true, value_parser = ["ppes"])]
    xml: Option<String>,
    #[command(flatten)]
    _test: TestlibTest,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    limits: Limits,
}

impl JudgeCommand {
    pub fn run(self) -> Result<(), Failure> {
        match self.protocol {
            None => self.judge(),
            Some(Protocol::Kattis) => Err(self.check_for_kattis()),
            Some(Protocol::Testlib) => Err(self.check_for_testlib()),
        }
    }

    fn check_for_kattis(&self) -> Failure {
        let checker = match Checker::for_kattis(self.leniency, &self.more[1..]) {
            Ok(checker) => checker,
            Err(failure) => return failure,
        };
        // Its default validator takes a byte-order mark for part of the first word.
        let output =
            files::bytes(Path::new("-")).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let jury = [&*self.rules, &self.input, &self.output];
        checker
            .verdict(jury, output, &self.limits.options())
            .report_to_kattis(self.more[0].as_ref())
    }

    fn check_for_testlib(&self) -> Failure {
        if self.more.len() > 2 {
            let usage = "the arguments are INPUT OUTPUT ANSWER [REPORT [-appes]]";
            return Verdict::JuryFault(usage.into()).report_to_testlib(None, false);
        }
        let jury = [&*self.rules, &self.input, self.more[0].as_ref()];
        let verdict = Checker::for_testlib(self.leniency).verdict(
            jury,
            files::text(&self.output),
            &self.limits.options(),
        );
        verdict.report_to_testlib(self.more.get(1).map(AsRef::as_ref), self.xml.is_some())
    }

    fn judge(self) -> Result<(), Failure> {
        if self.input == Path::new("-") && self.output == Path::new("-") {
            let message = "the input and the output cannot both be standard input";
            return Err(Failure::new(
                USAGE,
                message,
                Some("name a file for one of them"),
            ));
        }
        let rules = files::rules_before_input(&self.rules, Some(&self.input))?;
        let input = files::input(Some(&self.input))?;
        let output = files::text(&self.output)?;
        let began = Instant::now();
        let judge = |with: &Comparison, options| rules.judge(&input, &output, with, &options);
        let judged = judge(&self.leniency.comparison(), self.limits.options());
        if judged
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Limit)
        {
            // A failed write must not replace the limit's exit code.
            let _ = writeln!(io::stdout(), "Verdict unknown.");
        }
        let differences = judged?;
        let Some(first) = differences.first() else {
            return Ok(writeln!(io::stdout(), "Right answer.")?);
        };
        let mut lines = vec![match first.case {
            Some(case) => format!("Wrong answer in case {case}."),
            None => "Wrong answer: there is more after the last case.".into(),
        }];
        lines.extend(comparison::listed(&differences, Authority::Answer));
        lines.extend(self.leniency.hint(&self.limits, began, judge));
        // A wrong answer exits with 1 even if the pipe is closed.
        if let Err(error) = writeln!(io::stdout(), "{}", lines.join("\n")) {
            Failure::Output(error).report();
        }
        Err(Failure::Exit(FAULT))
    }
}
