//! Resizing a board, which rewrites the input.

use super::subject::{INPUT, RequestSubject};
use super::{brushes, paint, refusal};
use crate::base::error::Fault;
use crate::lang::model::InputStep;
use crate::{Case, Cell, Error, Input, Rules};

/// The input, with the board cut or filled up with ground. A start or a goal that is cut off moves onto what is left.
pub fn resize(
    subject: &RequestSubject,
    rules: &Rules,
    mut sides: [usize; 2],
) -> Result<String, Error> {
    let input = Input::new(INPUT, subject.input.as_str());
    let case = subject.shown_case(rules, &input)?;
    let (model, old) = (rules.model(), case.data.board.size);
    let is_square = |step: &InputStep| match step {
        InputStep::Grid { sizes, .. } | InputStep::Fill { sizes, .. } => {
            matches!(&sizes[..], [.., rows, cols] if rows.is_same(cols))
        }
        _ => false,
    };
    if model.input.steps().into_iter().any(is_square) {
        sides = [if sides[0] == old.height {
            sides[1]
        } else {
            sides[0]
        }; 2];
    }
    let cannot = || {
        let fault = Fault::plain("this input cannot be given that size here");
        Error::new(fault.help("edit its text, or make a random board"), None)
    };
    let ground = brushes::ground(model).map(|tile| brushes::symbols(&case, tile));
    // A row of spaces would end the board.
    let filler = ground
        .into_iter()
        .flatten()
        .min_by_key(|symbol| symbol == " ")
        .unwrap_or_default();
    let mut text = case
        .text
        .resized(sides, &filler, &case.data, model)
        .ok_or_else(cannot)?;

    let resized = Input::new(INPUT, text.as_str());
    let size = subject.shown_case(rules, &resized)?.data.board.size;
    if [size.height, size.width] != sides {
        return Err(cannot());
    }
    let ends = single_ends(&case);
    let mut taken = Vec::from_iter(ends.iter().map(|&(cell, _)| cell));
    for (old, symbol) in ends.iter().filter(|(cell, _)| !size.contains(*cell)) {
        let distance = |cell: &Cell| {
            (cell.level - old.level).abs() + (cell.row - old.row).abs() + (cell.col - old.col).abs()
        };
        let nearest = size
            .iter()
            .filter(|cell| !taken.contains(cell))
            .min_by_key(distance);
        let nearest = nearest
            .ok_or_else(|| refusal("the start and the goal do not fit on so small a board"))?;
        text = paint::redraw(subject, rules, &text, nearest, symbol)?;
        taken.push(nearest);
    }
    Ok(text)
}

/// The cells and symbols of the one start and the one goal, where the input draws them.
fn single_ends(case: &Case) -> Vec<(Cell, String)> {
    let (model, board) = (case.rules.model(), &case.data.board);
    let cells = brushes::single_tiles(model).filter(|_| case.text.is_drawn());
    let first = cells.filter_map(|tiles| {
        board
            .all(&tiles, model.alphabet(board.numeric))
            .first()
            .copied()
    });
    first
        .filter_map(|cell| Some((cell, board.written(cell, model)?)))
        .collect()
}
