//! The promise of `grid of staggered rows`.

use super::Drawing;
use crate::base::error::Fault;
use crate::input::cursor::{Cursor, is_blank};

/// Refuses rows that are indented the other way round. The board drops indents, so they would get the
/// wrong neighbours.
pub fn check_stagger(drawing: &Drawing, text: &str) -> Result<(), Fault> {
    let Drawing::Rows(starts, _) = drawing else {
        return Ok(());
    };
    let indent = |row: usize| {
        let start = text[..starts[row]].rfind(['\n', '\r']);
        let line = text[start.map_or(0, |at| at + 1)..].chars();
        line.take_while(|&symbol| is_blank(symbol)).count()
    };
    for row in 1..starts.len() {
        let (left, right) = if row % 2 == 1 {
            (row - 1, row)
        } else {
            (row, row - 1)
        };
        if indent(left) > indent(right) {
            let at = starts[left];
            let message = format!("row {left} is indented more than row {right}");
            return Err(Fault::in_input(Cursor { text, at }.line(), message)
                .label("too far to the right")
                .help("in these rules rows 1, 3 and so on are the indented ones; redraw the map so, with a row of walls on top if need be"));
        }
    }
    Ok(())
}
