use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridrule::{Case, Engine, Input, Options, Rules, Solution, Solver, Terminal, View, printable};

use super::failure::{self, FAULT, Failure, USAGE};
use super::limits::Limits;
use super::output::AnswerWriter;
use super::stats::{Totals, timed};
use super::{files, save};

/// Distances need a search past the goal, which with large state may never end.
const TIME_FOR_DISTANCES: Duration = Duration::from_secs(10);
const DEFAULT_WIDTH: usize = 100;

const EXAMPLES: &str = "\
Examples:
  gridrule solve tank input.txt
  gridrule solve movingai arena.map arena.map.scen
  gridrule solve maze.rules --path --show < input.txt
  gridrule solve maze.rules input.txt --case 3 --svg route.svg
  gridrule solve sokoban level.txt --frames --svg level.svg --animate";

/// Print the answer to each case of an input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SolveCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The input, or several that are read in turn; without one, or for `-`, standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Solve only this case, counting from 1
    #[arg(long, value_name = "N")]
    case: Option<NonZeroUsize>,
    /// Force an engine, and fail if it cannot run these rules
    #[arg(long, value_name = "NAME", value_parser = engine())]
    engine: Option<Engine>,
    /// Report the engine, the states and the times on standard error; cases then run one at a time
    #[arg(long)]
    stats: bool,
    /// For the benchmark: switch this shortcut off
    #[arg(long, value_name = "SHORTCUT", hide = true)]
    without: Option<String>,
    /// For the benchmark: add the shortcuts that were taken to the statistics
    #[arg(long, requires = "stats", hide = true)]
    shortcuts: bool,
    /// List each route turn by turn
    #[arg(long, help_heading = "Views")]
    path: bool,
    /// Draw each route on its board or, where there is none, what can be reached
    #[arg(long, help_heading = "Views")]
    show: bool,
    /// Draw the board after each turn of each route
    #[arg(long, help_heading = "Views")]
    frames: bool,
    /// Write a picture of the first case, or of the one that `--case` picks
    #[arg(long, value_name = "FILE", help_heading = "Views")]
    svg: Option<PathBuf>,
    /// Leave the route, the cost and the heat map out of the picture
    #[arg(long, requires = "svg", help_heading = "Views")]
    no_solution: bool,
    /// Make the picture play the route's frames in a loop
    #[arg(
        long,
        requires = "svg",
        conflicts_with = "no_solution",
        help_heading = "Views"
    )]
    animate: bool,
    /// Print each answer as a line of JSON, with its route
    #[arg(long, conflicts_with_all = ["path", "show", "frames"], help_heading = "Views")]
    json: bool,
    #[command(flatten)]
    limits: Limits,
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    let names = PossibleValuesParser::new(Engine::ALL.iter().map(|engine| engine.name()));
    names.try_map(|name| {
        Engine::ALL
            .iter()
            .copied()
            .find(|engine| engine.name() == name)
            .ok_or("no such engine")
    })
}

/// The state of one `gridrule solve`.
struct SolveRun<'a> {
    arguments: &'a SolveCommand,
    rules: &'a Rules,
    output: &'a AnswerWriter,
    began: Instant,
    /// For `--show` and `--frames`.
    window: Option<Terminal>,
    /// The case for `--svg`.
    pictured: Option<(Case<'a>, Solution)>,
}

impl SolveCommand {
    pub fn run(self) -> Result<(), Failure> {
        if let Some(path) = &self.svg {
            self.check_picture_name(path)?;
        }
        let rules =
            files::rules_before_input(&self.rules, self.inputs.first().map(PathBuf::as_path))?;
        let mut totals = Totals::default();
        let input = timed(&mut totals.reading, || files::inputs(&self.inputs))?;
        let result = AnswerWriter::during(|output| {
            let window = (self.show || self.frames).then(terminal);
            let mut run = SolveRun {
                arguments: &self,
                rules: &rules,
                output,
                began: Instant::now(),
                window,
                pictured: None,
            };
            let solved = run.solve(&input, &mut totals);
            // The picture comes last, so that its heat map holds up no answer, and is drawn even if a later case fails.
            match (solved, run.write_picture()) {
                (Err(first), Err(second)) => Err(Failure::Exit(
                    output
                        .lock()
                        .interrupt(|| first.report().max(second.report())),
                )),
                (solved, drawn) => solved.and(drawn),
            }
        });
        if self.stats {
            failure::note(&totals.report());
        }
        if self.shortcuts {
            failure::note(&format!(
                "shortcuts: {}",
                Vec::from_iter(totals.shortcuts).join(" ")
            ));
        }
        result
    }

    fn check_picture_name(&self, path: &Path) -> Result<(), Failure> {
        let help = Some("name the picture's own file, as in `--svg route.svg`");
        if path == Path::new("-") {
            return Err(Failure::new(
                USAGE,
                "`--svg` does not write to standard output",
                help,
            ));
        }
        let mut sources: Vec<&Path> = self.inputs.iter().map(PathBuf::as_path).collect();
        if sources.is_empty() || sources.contains(&Path::new("-")) {
            sources.push(Path::new("/dev/stdin"));
        }
        sources.push(&self.rules);
        for source in sources {
            if save::would_overwrite(path, source) {
                let message = format!("the picture would overwrite `{}`", source.display());
                return Err(Failure::new(USAGE, message, help));
            }
        }
        Ok(())
    }

    fn options(&self) -> Options {
        self.limits
            .options()
            .engine(self.engine)
            .without_shortcut(self.without.as_deref().unwrap_or_default())
            .route(self.prints_views() || self.svg.is_some())
    }

    fn prints_views(&self) -> bool {
        self.path || self.show || self.frames || self.json
    }
}

pub fn no_such_case(wanted: usize, cases: usize) -> Failure {
    let plural = if cases == 1 { "" } else { "s" };
    Failure::new(
        FAULT,
        format!("there is no case {wanted}: the input holds {cases} case{plural}"),
        None,
    )
}

/// What standard output can show.
pub fn terminal() -> Terminal {
    let stated = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok())
        .filter(|&width| width > 0);
    let measured =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    let color = anstream::AutoStream::auto(io::stdout()).current_choice()
        == anstream::ColorChoice::AlwaysAnsi;
    Terminal {
        width: stated.or_else(measured).unwrap_or(DEFAULT_WIDTH),
        color,
    }
}

impl<'a> SolveRun<'a> {
    fn solve(&mut self, input: &'a Input, totals: &mut Totals) -> Result<(), Failure> {
        let arguments = self.arguments;
        let rules = self.rules;
        if arguments.stats || arguments.case.is_some() {
            self.solve_in_turn(input, totals)?;
        } else {
            rules.solve_all(input, &arguments.options(), |case, solution| {
                self.print(case, &solution)
            })?;
        }
        match self.output.lock().solved {
            1.. => return Ok(()),
            0 if arguments.svg.is_some() => {
                return Err(Failure::new(FAULT, "the input holds no case to draw", None));
            }
            0 => {}
        }
        self.output
            .note("The input holds no case, so there is no answer.");
        Ok(())
    }

    /// Solves on one thread, so that `--stats` can time reading apart from solving, and `--case` can skip cases.
    fn solve_in_turn(&mut self, input: &'a Input, totals: &mut Totals) -> Result<(), Failure> {
        let wanted = self.arguments.case.map(NonZeroUsize::get);
        let mut solver = Solver::new(self.rules, &self.arguments.options());
        let mut cases = timed(&mut totals.reading, || {
            self.rules.cases(input).within(&self.arguments.options())
        });
        let mut last = 0;
        while let Some(case) = timed(&mut totals.reading, || cases.next()).transpose()? {
            last = case.number();
            if wanted.is_none_or(|wanted| wanted == last) {
                let solution = timed(&mut totals.solving, || solver.solve(&case));
                totals.add(solver.stats());
                self.print(&case, &solution?)?;
            }
            if wanted == Some(last) {
                return Ok(());
            }
        }
        wanted.map_or(Ok(()), |wanted| Err(no_such_case(wanted, last)))
    }

    fn print(&mut self, case: &Case<'a>, solution: &Solution) -> Result<(), Failure> {
        let prints_views = self.arguments.prints_views();
        if self.arguments.svg.is_some() && self.pictured.is_none() {
            self.pictured = Some((case.clone(), solution.clone()));
        }
        if prints_views {
            self.print_views(case, solution)?;
        }
        let mut out = self.output.lock();
        if !prints_views {
            solution
                .answers()
                .iter()
                .for_each(|answer| out.answer(answer));
        }
        out.solved += 1;
        Ok(out.check()?)
    }

    fn print_views(&self, case: &Case<'a>, solution: &Solution) -> Result<(), Failure> {
        let write = |text: String| self.output.lock().write(&text);
        let mut reached = None;
        for (index, answer) in solution.answers().iter().enumerate() {
            self.output.lock().check()?;
            // Under `goal each`, drawing every answer can take far longer than finding them did.
            if index > 0 {
                self.arguments.limits.check_time(self.began)?;
            }
            let view = View::new(case, answer);
            if self.arguments.json {
                write(view.json() + "\n");
                continue;
            }
            if index > 0 || self.output.lock().solved > 0 {
                write("\n".into());
            }
            self.output.lock().answer(answer);
            // Each view begins with the same heading, which is printed once.
            let mut has_heading = false;
            let mut write = |text: String| match text.split_once('\n') {
                Some((_, headless)) if has_heading => write(headless.into()),
                _ => {
                    has_heading = true;
                    write(text);
                }
            };
            if self.arguments.path {
                write(view.path());
            }
            let Some(Terminal { width, color }) = self.window else {
                continue;
            };
            if self.arguments.show {
                let find = || self.distances(case, "What can be reached is not shown");
                let reached = if answer.cost().is_none() {
                    reached.get_or_insert_with(find).as_ref()
                } else {
                    None
                };
                let view = reached.map_or(view, |reached| view.distances(reached));
                write(view.board(width, color));
            }
            if self.arguments.frames {
                write(view.frames(width, color));
            }
        }
        Ok(())
    }

    /// Finds every cell's cost by a second search. If that fails, the answer stands and `otherwise` is printed.
    fn distances(&self, case: &Case<'a>, otherwise: &str) -> Option<Solution> {
        let limits = &self.arguments.limits;
        let time = limits.timeout.map_or(TIME_FOR_DISTANCES, |allowed| {
            allowed.saturating_sub(self.began.elapsed())
        });
        let time = Duration::from_millis(time.as_millis() as u64);
        let solved =
            Solver::new(self.rules, &limits.options().distances(true).timeout(time)).solve(case);
        let say = |error: &_| {
            self.output.note(&format!(
                "{otherwise}: in measuring every cell's cost, {error}."
            ))
        };
        solved.inspect_err(say).ok()
    }

    fn write_picture(&self) -> Result<(), Failure> {
        let (Some(path), Some((case, solution))) = (&self.arguments.svg, &self.pictured) else {
            return Ok(());
        };
        let answers = solution.answers();
        let Some(answer) = answers
            .iter()
            .find(|answer| answer.cost().is_some())
            .or(answers.first())
        else {
            return Err(Failure::new(
                FAULT,
                format!("case {} has no goal, so no answer to draw", case.number()),
                None,
            ));
        };
        let view = View::new(case, answer);
        let picture = if self.arguments.no_solution {
            view.svg_without_solution()
        } else if self.arguments.animate {
            view.animation()
        } else {
            match self.distances(case, "The picture has no heat map") {
                Some(distances) => view.distances(&distances).svg(),
                None => view.svg(),
            }
        };
        // The file may be standard output, where the answers come first.
        self.output
            .lock()
            .interrupt(|| save::replace(path, &picture))?;
        let solved = self.output.lock().solved;
        if solved > 1 {
            let name = printable(&path.to_string_lossy());
            self.output.note(&format!(
                "`{name}` shows case 1 of {solved}; `--case N` picks another."
            ));
        }
        Ok(())
    }
}
