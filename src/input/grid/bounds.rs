//! Where a grid begins and ends, when the text around it could be a row too.

use crate::base::error::Fault;
use crate::input::cursor::{Cursor, is_blank};
use crate::input::row::RowReader;
use crate::lang::model::{InputStep, Pattern};
use crate::semantics::board::{Cells, Size};

/// What the rules read after a grid.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum AfterGrid {
    Nothing,
    /// A layer, or the next case's grid with no header between.
    Grid,
    Values,
}

impl AfterGrid {
    pub fn of(input: &Pattern) -> Self {
        if input
            .steps()
            .iter()
            .any(|step| matches!(step, InputStep::Layer { .. }))
        {
            return Self::Grid;
        }
        let is_grid = |step: &InputStep| matches!(step, InputStep::Grid { .. });
        let reads_values =
            |steps: &[InputStep]| steps.iter().any(|step| step.reads_text() && !is_grid(step));
        let mut pattern = input;
        let mut is_in_cases = false;
        while !pattern.before.iter().any(is_grid) {
            let Some((_, body)) = pattern.cases.as_deref() else {
                return Self::Nothing;
            };
            pattern = body;
            is_in_cases = true;
        }
        let grid = pattern.before.iter().position(is_grid).unwrap_or_default();
        if pattern.cases.is_some() || reads_values(&pattern.before[grid..]) {
            Self::Values
        } else if !is_in_cases {
            Self::Nothing
        } else if reads_values(&pattern.before) {
            Self::Values
        } else {
            Self::Grid
        }
    }
}

fn is_numbers(text: &str) -> bool {
    text.contains(|symbol: char| symbol.is_ascii_digit())
        && text
            .chars()
            .all(|symbol| symbol.is_ascii_digit() || is_blank(symbol) || ".,-".contains(symbol))
}

/// Refuses a first row that is more likely the end of the header.
#[cold]
pub fn refuse_long_header(first: Cursor) -> Result<(), Fault> {
    let follows_bracket = first.text[..first.at].trim_end().ends_with(['[', '(', '{']);
    if follows_bracket || !is_numbers(&first.text[first.line()]) {
        return Ok(());
    }
    Err(first.fraction().unwrap_or_else(|| {
        Fault::in_input(first.line(), "this line has more numbers than the rules read")
            .label("not read")
            .help("name each number of the header in `read`; a grid's first row begins on a line of its own")
    }))
}

/// The line after a grid, if it looks like one more row rather than a header or a record.
pub fn further_row<'a>(mut after: Cursor<'a>, rows: RowReader, size: Size) -> Option<Cursor<'a>> {
    while after.line_is_blank() && !after.rest().is_empty() {
        after.next_line();
    }
    if after.is_mid_line() || rows.alphabet.numeric {
        return None;
    }
    let line = after.text[after.line()].trim_matches(is_blank);
    let count = rows.count(after);
    let fits = if is_numbers(line) {
        count == size.cells() && count > 3 && line.bytes().all(|byte| byte.is_ascii_digit())
    } else if rows.alphabet.other.is_some() {
        count == size.cells()
    } else {
        count == size.cells() || count == size.width || rows.keeps_spaces && count > 0
    };
    let mut row = after;
    let is_row = fits && rows.read(&mut row, count, &mut Cells::default()).is_ok();
    is_row.then_some(after)
}

pub fn padded_grid_goes_on(row: Cursor, size: Size) -> Fault {
    Fault::in_input(
        row.line(),
        format!("the grid of {size} is complete, but another row follows"),
    )
    .label("one row too many")
    .help(r#"`" "` is a tile, so an empty line counts as a row; or a size may be too low"#)
}

pub fn row_of_spaces(row: Cursor) -> Fault {
    Fault::in_input(
        row.line(),
        "this line of spaces could be a row, or the end of the grid",
    )
    .label("only spaces")
    .help("to end the grid, make the line empty; to keep it as a row, give the grid its sizes")
}
