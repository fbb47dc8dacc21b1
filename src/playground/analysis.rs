//! All that follows an edit: reading the input, solving the case that is shown, and then solving the others.

use serde::Serialize;

use super::brushes::{self, Brush};
use super::picture::Picture;
use super::problem::{self, EditorDiagnostic};
use super::subject::{INPUT, RequestSubject};
use super::{Coordinates, point};
use crate::lang::model::Goal;
use crate::{Answer, Case, Error, Input, Rules, Solution, Solver};

/// A longer output is cut off.
const MOST_OUTPUT_BYTES: usize = 200_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum PartialReply {
    Reading(InputSummary),
    Finding(ShownAnswer),
}

/// What is known before any search.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InputSummary {
    problems: Vec<EditorDiagnostic>,
    /// The inputs of the rules' examples.
    examples: Vec<String>,
    seeks_route: bool,
    has_start: bool,
    /// Whether a player has a goal to reach, as there is none under `goal farthest`.
    has_goal: bool,
    cases: usize,
    /// The case that is shown, from 0: the one asked for, or else the last. It has no board if it cannot be read.
    case: usize,
    /// Its levels, rows and columns.
    size: Option<[usize; 3]>,
    picture: Option<Picture>,
    /// Empty if the input does not draw the board.
    brushes: Vec<Brush>,
}

/// The answer that is shown.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownAnswer {
    answers: usize,
    answer: usize,
    text: String,
    /// Costs are texts, since JavaScript's numbers have too few digits.
    cost: Option<String>,
    goal: Option<Coordinates>,
    turns: Option<usize>,
    picture: Option<Picture>,
}

/// What the command would print.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PrintedOutput {
    text: String,
    is_cut_off: bool,
    /// Errors in solving. Those in reading are in `InputSummary`.
    problems: Vec<EditorDiagnostic>,
}

pub fn analyze(
    subject: &RequestSubject,
    rules: &Rules,
    report: impl Fn(PartialReply),
) -> PrintedOutput {
    let input = Input::new(INPUT, subject.input.as_str());
    let (reading, shown) = read(subject, rules, &input);
    report(PartialReply::Reading(reading));
    let solved = shown.map(|case| {
        let solved = Solver::new(rules, &subject.options().route(true)).solve(&case);
        if let Some(finding) = solved
            .as_ref()
            .ok()
            .and_then(|solution| find(subject, &case, solution))
        {
            report(PartialReply::Finding(finding));
        }
        (case.number(), solved)
    });
    print(subject, rules, &input, solved)
}

fn read<'a>(
    subject: &RequestSubject,
    rules: &'a Rules,
    input: &'a Input,
) -> (InputSummary, Option<Case<'a>>) {
    let mut problems = problem::list(subject, rules.warnings());
    let (mut cases, mut shown) = (0, None);
    for case in rules.cases(input).within(&subject.options()) {
        match case {
            Ok(case) => {
                if cases <= subject.case {
                    shown = Some(case);
                }
                cases += 1;
            }
            Err(error) => {
                problems.extend(problem::of_error(subject, &error));
                // An earlier case must not stand in for the one that is being edited.
                if cases <= subject.case && shown.take().is_some() {
                    cases += 1;
                }
            }
        }
    }
    let query = &rules.model().query;
    let size = shown.as_ref().map(|case| case.data.board.size);
    let reading = InputSummary {
        problems,
        examples: rules
            .examples()
            .map(|example| example.input.into())
            .collect(),
        seeks_route: rules.seeks_route(),
        has_start: query.has_start,
        has_goal: rules.seeks_route() && !matches!(query.goal, Goal::Farthest(_)),
        cases,
        case: subject.case.min(cases.saturating_sub(1)),
        size: size.map(|size| [size.depth, size.height, size.width]),
        picture: shown
            .as_ref()
            .and_then(|case| Picture::new(case, &Answer::blank(), None)),
        brushes: shown.as_ref().map(brushes::list).unwrap_or_default(),
    };
    (reading, shown)
}

fn find(subject: &RequestSubject, case: &Case, solution: &Solution) -> Option<ShownAnswer> {
    let answers = solution.answers();
    let index = subject.answer.min(answers.len().checked_sub(1)?);
    let answer = &answers[index];
    Some(ShownAnswer {
        answers: answers.len(),
        answer: index,
        text: answer.text().chars().take(MOST_OUTPUT_BYTES).collect(),
        cost: answer.cost().map(|cost| cost.to_string()),
        goal: answer.goal().map(point),
        turns: answer.route().map(|route| route.steps.len()),
        picture: answer
            .route()
            .and_then(|route| Picture::new(case, answer, Some(route))),
    })
}

/// Solves every case for its output. Like the command, it stops at the first error.
fn print(
    subject: &RequestSubject,
    rules: &Rules,
    input: &Input,
    shown: Option<(usize, Result<Solution, Error>)>,
) -> PrintedOutput {
    let options = subject.options();
    let mut output = PrintedOutput::default();
    let mut solver = Solver::new(rules, &options);
    let mut failure = shown
        .as_ref()
        .and_then(|(_, solved)| solved.as_ref().err().cloned());
    for case in rules.cases(input).within(&options).flatten() {
        let solution = match &shown {
            Some((number, solved)) if *number == case.number() => solved.clone(),
            _ => solver.solve(&case),
        };
        match solution {
            Ok(solution) => output.add(&solution),
            Err(error) => {
                failure.get_or_insert(error);
                break;
            }
        }
        if output.is_cut_off {
            break;
        }
    }
    if let Some(error) = failure {
        output.problems = problem::of_error(subject, &error);
    }
    output
}

impl PrintedOutput {
    fn add(&mut self, solution: &Solution) {
        for answer in solution.answers() {
            for symbol in answer.text().chars().chain(['\n']) {
                if self.text.len() >= MOST_OUTPUT_BYTES {
                    self.is_cut_off = true;
                    return;
                }
                self.text.push(symbol);
            }
        }
    }
}
