use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use gridrule::{Comparison, Difference, ErrorKind, Input, Options, Rules, printable};

use super::comparison::{self, Authority, Leniency, shortened};
use super::data::{self, DataFile, Purpose};
use super::failure::{FAULT, Failure};
use super::files;
use super::limits::Limits;
use super::program::{RunOptions, UserProgram};

const EXAMPLES: &str = "\
Examples:
  gridrule test rules/*.rules
  gridrule test maze.rules --data contest/data
  gridrule test maze.rules --data contest/data --tokens -- ./a.out";

const ERROR_LINES_SHOWN: usize = 5;

/// Run the examples of rule files, compare with a contest's answers, or grade a program on them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TestCommand {
    /// Rule files, or the names of bundled ones
    #[arg(required_unless_present = "program")]
    rules: Vec<PathBuf>,
    /// Grade this program instead of the rules: on the data or, without any, on the examples
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
    /// Also take each NAME.in in this folder and below, with NAME.ans or NAME.out; or NAME with NAME.a
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    running: RunOptions,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    limits: Limits,
}

/// What is wrong, a line each. A test with nothing wrong has passed.
type Complaints = Vec<String>;

struct Tester<'a> {
    rules: &'a Rules,
    program: Option<&'a UserProgram>,
    leniency: Leniency,
    limits: &'a Limits,
}

#[derive(Default)]
struct TestTally {
    passed: usize,
    failed: usize,
    code: u8,
}

impl TestCommand {
    pub fn run(mut self) -> Result<(), Failure> {
        // `--` may also just come before rule files, whose names could begin with a dash.
        let is_rule_file = |word: &OsString| word.as_encoded_bytes().ends_with(b".rules");
        if self.rules.is_empty() || self.program.iter().all(is_rule_file) {
            self.rules.extend(self.program.drain(..).map(PathBuf::from));
        }
        let data = match &self.data {
            Some(folder) => data::find(folder)?,
            None => Vec::new(),
        };
        let program = match self.program.as_slice() {
            [] => None,
            words => Some(self.running.program(words)?),
        };
        let mut tally = TestTally::default();
        for path in &self.rules {
            match files::rules(path) {
                Ok(rules) => {
                    let tester = Tester {
                        rules: &rules,
                        program: program.as_ref(),
                        leniency: self.leniency,
                        limits: &self.limits,
                    };
                    tester.run(&data, &mut tally)?;
                }
                Err(failure) => tally.add(&path.display().to_string(), Err(failure))?,
            }
        }
        writeln!(
            io::stdout(),
            "{} passed, {} failed",
            tally.passed,
            tally.failed
        )?;
        if tally.failed > 0 {
            return Err(Failure::Exit(tally.code.max(FAULT)));
        }
        if tally.passed == 0 {
            let help = "add an `example` to the rules, or name a folder of tests with `--data`";
            return Err(Failure::new(FAULT, "no test was run", Some(help)));
        }
        let is_for_validators = |file: &DataFile| file.purpose != Purpose::Solving;
        if program.is_some() && !data.is_empty() && data.iter().all(is_for_validators) {
            let message = "no test ran the program: the data only tests validators";
            return Err(Failure::new(
                FAULT,
                message,
                Some("name a folder with inputs to solve"),
            ));
        }
        Ok(())
    }
}

impl Tester<'_> {
    fn run(&self, data: &[DataFile], tally: &mut TestTally) -> Result<(), Failure> {
        let rules = self.rules;
        if rules.examples().next().is_none() && data.is_empty() {
            writeln!(
                io::stdout(),
                "none {}: it has no examples",
                printable(rules.name())
            )?;
        }
        if self.program.is_none() || data.is_empty() {
            for example in rules.examples() {
                let name = format!("{}:{}", rules.name(), example.line);
                let input = Input::new(format!("the example at {name}"), example.input);
                let complaints = match self.program {
                    Some(program) => {
                        let text = format!("{}\n", example.input.trim_end_matches('\n'));
                        self.grade(program, text.as_bytes(), &input, Some(example.output))
                    }
                    None => self.test_example(&input, example.output),
                };
                tally.add(&name, complaints)?;
            }
        }
        for file in data {
            tally.add(&file.input.display().to_string(), self.test_file(file))?;
        }
        Ok(())
    }

    fn test_file(&self, file: &DataFile) -> Result<Complaints, Failure> {
        if file.is_packaged && file.purpose != Purpose::InvalidInput && self.program.is_none() {
            self.rules
                .validate_strictly(&Input::open(&file.input)?, &self.limits.options())?;
        }
        match file.purpose {
            Purpose::Solving => self.test_solving(file),
            Purpose::InvalidInput => self.test_validator(&Input::open(&file.input)?),
            Purpose::InvalidOutput | Purpose::ValidOutput => self.test_checker(file),
        }
    }

    fn test_validator(&self, input: &Input) -> Result<Complaints, Failure> {
        match self.rules.validate_strictly(input, &self.limits.options()) {
            Ok(()) => Ok(vec![
                "it should be refused, but `validate --strict` accepts it".into(),
            ]),
            Err(error) if error.kind() == ErrorKind::Limit => Err(error.into()),
            Err(_) => Ok(Vec::new()),
        }
    }

    /// Judges a given output as `judge` does. The answers beside it, if any, must be right.
    fn test_checker(&self, file: &DataFile) -> Result<Complaints, Failure> {
        let Some(output) = file.output() else {
            let message = format!("`{}` has no `.out` file beside it", file.input.display());
            return Err(Failure::new(FAULT, message, None));
        };
        let input = Input::open(&file.input)?;
        let comparison = self.leniency.comparison();
        let output = files::text(&output)?;
        let differences = self
            .rules
            .judge(&input, &output, &comparison, &self.limits.options())?;
        let mut complaints = Vec::new();
        match (file.purpose, differences.is_empty()) {
            (Purpose::InvalidOutput, true) => {
                complaints.push("its `.out` should be refused, but `judge` accepts it".into());
            }
            (Purpose::ValidOutput, false) => {
                complaints.push("its `.out` should be accepted, but `judge` refuses it".into());
                complaints.extend(comparison::listed(&differences, Authority::Answer));
            }
            _ => {}
        }
        if let Some(answers) = &file.answers {
            complaints.extend(self.test_rules(&input, &files::text(answers)?)?);
        }
        Ok(complaints)
    }

    fn test_solving(&self, file: &DataFile) -> Result<Complaints, Failure> {
        let expected = file.answers.as_deref().map(files::text).transpose()?;
        match (self.program, expected) {
            (Some(program), expected) => {
                let bytes = files::bytes(&file.input)?;
                let input = Input::new(file.input.display().to_string(), bytes.as_slice());
                self.grade(program, &bytes, &input, expected.as_deref())
            }
            (None, Some(expected)) => self.test_rules(&Input::open(&file.input)?, &expected),
            (None, None) => {
                let message = format!(
                    "`{}` has no `.ans` or `.out` file beside it, nor a `.a` file",
                    file.input.display()
                );
                Err(Failure::new(FAULT, message, None))
            }
        }
    }

    /// An estimate that is too high may hide the very route that would disprove it.
    fn test_example(&self, input: &Input, expected: &str) -> Result<Complaints, Failure> {
        let complaints = self.test_rules(input, expected)?;
        if !complaints.is_empty() || !self.rules.has_estimate() {
            return Ok(complaints);
        }
        let (comparison, options) = (
            self.leniency.comparison(),
            self.limits.options().estimate(false),
        );
        let differences = self.rules.judge(input, expected, &comparison, &options)?;
        Ok(comparison::listed(&differences, Authority::Text))
    }

    fn test_rules(&self, input: &Input, expected: &str) -> Result<Complaints, Failure> {
        let began = Instant::now();
        let judge = |comparison: &Comparison, options| {
            self.rules.judge(input, expected, comparison, &options)
        };
        let differences = judge(&self.leniency.comparison(), self.limits.options())?;
        let mut complaints = comparison::listed(&differences, Authority::Text);
        if differences.iter().any(|difference| difference.any_route) {
            let kind = self.leniency.route_kind();
            complaints.push(format!("no other {kind} route gives what is expected"));
        }
        if !differences.is_empty() {
            complaints.extend(self.leniency.hint(self.limits, began, judge));
        }
        Ok(complaints)
    }

    fn grade(
        &self,
        program: &UserProgram,
        bytes: &[u8],
        input: &Input,
        expected: Option<&str>,
    ) -> Result<Complaints, Failure> {
        let run = program.run(bytes, expected.map_or(bytes.len(), str::len))?;
        if let Some(failure) = &run.failure {
            let errors = run
                .last_errors(ERROR_LINES_SHOWN)
                .into_iter()
                .map(shortened);
            return Ok([failure.to_string()].into_iter().chain(errors).collect());
        }
        let began = Instant::now();
        let judge = |comparison: &Comparison, options| {
            self.judge_output(input, &run.output, expected, comparison, &options)
        };
        let differences = judge(&self.leniency.comparison(), self.limits.options())?;
        let mut complaints = comparison::listed(&differences, Authority::Answer);
        if !differences.is_empty() {
            complaints.extend(self.leniency.hint(self.limits, began, judge));
        }
        Ok(complaints)
    }

    /// Compares with the data's answers, if any. The rules then decide only whether an output that
    /// differs from them shows another route that is as good.
    fn judge_output(
        &self,
        input: &Input,
        output: &str,
        expected: Option<&str>,
        comparison: &Comparison,
        options: &Options,
    ) -> Result<Vec<Difference>, Failure> {
        let by_rules = |text| self.rules.judge(input, text, comparison, options);
        let Some(expected) = expected else {
            return Ok(by_rules(output)?);
        };
        let by_data = comparison.differences(expected, output);
        if by_data.is_empty() || !self.rules.shows_route() || !by_rules(expected)?.is_empty() {
            return Ok(by_data);
        }
        Ok(by_rules(output)?)
    }
}

impl TestTally {
    fn add(&mut self, name: &str, outcome: Result<Complaints, Failure>) -> io::Result<()> {
        let mut out = io::stdout();
        if outcome.as_ref().is_ok_and(Vec::is_empty) {
            self.passed += 1;
            return writeln!(out, "ok   {}", printable(name));
        }
        self.failed += 1;
        writeln!(out, "FAIL {}", printable(name))?;
        match outcome {
            Ok(complaints) => {
                for complaint in complaints {
                    writeln!(out, "     {complaint}")?;
                }
            }
            Err(failure) => self.code = self.code.max(failure.report()),
        }
        Ok(())
    }
}
