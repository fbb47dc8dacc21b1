//! The order in which a search reaches the cells.

use serde::Serialize;

use super::subject::RequestSubject;
use super::{Coordinates, point, refusal};
use crate::{Case, Cell, Error, Puzzle, Solver};

#[derive(Serialize)]
pub struct CostOrder {
    /// Each least cost that some cell has, in rising order.
    costs: Vec<String>,
    /// For each cell of the board, in reading order, the place of its cost in that list.
    places: Vec<Option<usize>>,
    /// The cell that the search begins at, if the rules have no start.
    from: Option<Coordinates>,
}

pub fn spread(
    subject: &RequestSubject,
    case: &Case,
    from: Option<Cell>,
) -> Result<CostOrder, Error> {
    if !case.rules.model().query.has_piece {
        return Err(refusal("these rules have no piece, so no cell is reached"));
    }
    let cells = case.data.board.size.iter();
    let (distances, from): (Vec<Option<i64>>, _) = if case.rules.model().query.has_start {
        let solution = Solver::new(case.rules, &subject.options().distances(true)).solve(case)?;
        (cells.map(|cell| solution.distance(cell)).collect(), None)
    } else {
        let from = from
            .filter(|&cell| case.data.board.size.contains(cell))
            .or_else(|| first_open_cell(case));
        let from = from.ok_or_else(|| refusal("every cell is solid"))?;
        let distances = Puzzle::from_case(case)
            .within(&subject.options())
            .distances(from)?;
        (
            cells.map(|cell| distances.get(cell)).collect(),
            Some(point(from)),
        )
    };
    let mut costs: Vec<i64> = distances.iter().flatten().copied().collect();
    costs.sort_unstable();
    costs.dedup();
    Ok(CostOrder {
        places: distances
            .iter()
            .map(|distance| costs.binary_search(&(*distance)?).ok())
            .collect(),
        costs: costs.iter().map(i64::to_string).collect(),
        from,
    })
}

fn first_open_cell(case: &Case) -> Option<Cell> {
    let (model, board) = (case.rules.model(), &case.data.board);
    let alphabet = model.alphabet(board.numeric);
    let is_open = |cell: &Cell| {
        alphabet
            .tile(board.kind(*cell))
            .is_some_and(|tile| !model.solid.has(tile))
    };
    board.size.iter().find(is_open)
}
