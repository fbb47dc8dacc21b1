//! Why a case has no route, as `gridrule why` says it.

use serde::Serialize;

use super::subject::RequestSubject;
use super::{Coordinates, play, point, problem};
use crate::tools::why::{Deadline, no_route};
use crate::{Case, Clause, Error};

/// So many take a fraction of a second in a browser.
const MOST_POSITIONS: usize = 20_000;

#[derive(Serialize)]
pub struct Explanation {
    /// The likeliest cause comes first.
    reasons: Vec<Reason>,
    reached: Vec<Coordinates>,
}

#[derive(Serialize)]
struct Reason {
    text: String,
    /// What its cells are marked with.
    number: Option<usize>,
    cells: Vec<Coordinates>,
    clauses: Vec<Source>,
}

#[derive(Serialize)]
struct Source {
    /// Such as "line 3".
    place: String,
    /// `None` in a file that the rules extend.
    range: Option<[usize; 2]>,
}

pub fn why(subject: &RequestSubject, case: &Case) -> Result<Explanation, Error> {
    let options = subject.options();
    let obstacles = no_route::find(
        case,
        play::target(subject, case),
        &Deadline::new(&options),
        MOST_POSITIONS,
    )
    .map_err(|fault| case.error(fault))?;
    let source = |clause: &Clause| Source {
        place: clause.place(case.rules),
        range: problem::range(subject, &clause.file, clause.range.clone()),
    };
    let reasons = obstacles.numbered().map(|(number, finding)| Reason {
        text: finding.text.clone(),
        number,
        cells: finding.cells.iter().copied().map(point).collect(),
        clauses: finding.clauses.iter().map(source).collect(),
    });
    let has_piece = case.rules.model().query.has_piece;
    Ok(Explanation {
        reasons: reasons.collect(),
        reached: obstacles
            .reached
            .keys()
            .filter(|_| has_piece)
            .copied()
            .map(point)
            .collect(),
    })
}
