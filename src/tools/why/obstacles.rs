//! The reasons that a case has no route, and their text for a terminal.

use rustc_hash::FxHashMap;

use super::{Terminal, headless, paragraphs, source_lines};
use crate::tools::view::{board_with_marks, place};
use crate::{Case, Cell, Clause};

const MOST_CELLS_DRAWN: usize = 40_000;

/// One sentence of the explanation.
pub struct Finding {
    pub text: String,
    pub clauses: Vec<Clause>,
    /// The cells onto which a clause refuses steps. A finding that has any is numbered.
    pub cells: Vec<Cell>,
}

/// The findings come with the likeliest cause first.
pub struct Obstacles {
    pub findings: Vec<Finding>,
    pub reached: FxHashMap<Cell, i64>,
    pub(super) target: Option<Cell>,
}

impl Obstacles {
    /// Each finding, with its number if it marks cells.
    pub fn numbered(&self) -> impl Iterator<Item = (Option<usize>, &Finding)> {
        let mut numbers = 1..;
        let number = move |finding: &Finding| {
            (!finding.cells.is_empty())
                .then(|| numbers.next())
                .flatten()
        };
        self.findings.iter().map(number).zip(&self.findings)
    }

    pub(super) fn text(&self, case: &Case, terminal: Terminal) -> String {
        let size = case.data.board.size;
        let target = self
            .target
            .map(|cell| format!(", to {}", place(cell, size.depth > 1)));
        let mut lines = vec![format!(
            "Case {}{}: no route",
            case.number(),
            target.unwrap_or_default()
        )];
        let mut marks = FxHashMap::default();
        for (number, finding) in self.numbered() {
            let mark = number.map(|number| format!("<{number}> "));
            lines.push(mark.unwrap_or_default() + &finding.text);
            lines.extend(
                source_lines(&finding.clauses)
                    .iter()
                    .map(|line| format!("    {line}")),
            );
            for (&cell, number) in finding.cells.iter().zip(number.into_iter().cycle()) {
                marks.entry(cell).or_insert(number);
            }
        }
        let mut board = Vec::new();
        if case.rules.model().query.has_piece && size.cells() <= MOST_CELLS_DRAWN {
            board = headless(&board_with_marks(
                case,
                &self.reached,
                &marks,
                terminal.width,
                terminal.color,
            ));
        }
        paragraphs([lines, board])
    }
}
