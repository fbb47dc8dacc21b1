//! Painting a board, which rewrites the input.

use super::subject::{INPUT, RequestSubject};
use super::{Coordinates, brushes, cell, refusal};
use crate::base::error::Fault;
use crate::lang::model::{TileId, Tiles};
use crate::tools::view::{Scene, tiles_beneath, tiles_in};
use crate::{Answer, Case, Cell, Error, Input, Rules, View};

/// The input, with `symbol` on each of the cells. It is parsed after each cell, and a change that breaks it is refused.
pub fn paint(
    subject: &RequestSubject,
    rules: &Rules,
    cells: &[Coordinates],
    symbol: &str,
) -> Result<String, Error> {
    let mut text = subject.input.clone();
    for &point in cells {
        let input = Input::new(INPUT, text.as_str());
        let symbol = keeping_floor(&subject.shown_case(rules, &input)?, cell(point), symbol);
        text = redraw(subject, rules, &text, cell(point), &symbol)?;
    }
    let Some(&last) = cells.last() else {
        return Ok(text);
    };
    let input = Input::new(INPUT, text.as_str());
    for (old, symbol) in displaced(&subject.shown_case(rules, &input)?, cell(last)) {
        text = redraw(subject, rules, &text, old, &symbol)?;
    }
    Ok(text)
}

pub fn redraw(
    subject: &RequestSubject,
    rules: &Rules,
    text: &str,
    cell: Cell,
    symbol: &str,
) -> Result<String, Error> {
    let before = Input::new(INPUT, text);
    let case = subject.shown_case(rules, &before)?;
    let is_one_symbol = if case.data.board.numeric {
        !symbol.is_empty() && !symbol.contains(char::is_whitespace)
    } else {
        symbol.chars().count() == 1
    };
    if !is_one_symbol {
        return Err(refusal("a cell takes exactly one symbol"));
    }
    let text = case
        .text
        .redrawn(cell, symbol, &case.data.board, case.rules.model())
        .ok_or_else(|| refusal("the input does not draw this cell"))?;

    let after = Input::new(INPUT, text.as_str());
    let size = subject.shown_case(rules, &after)?.data.board.size;
    let count = |input| {
        rules
            .cases(input)
            .within(&subject.options())
            .flatten()
            .count()
    };
    if size != case.data.board.size || count(&after) < count(&before) {
        let fault =
            Fault::plain("with this symbol there, the input would be read as another board");
        return Err(Error::new(
            fault.help("edit the input's text instead"),
            None,
        ));
    }
    Ok(text)
}

/// If `painted` is now the start or the goal, the old start or goal, with the symbol that erases it.
fn displaced(case: &Case, painted: Cell) -> Vec<(Cell, String)> {
    let (model, board) = (case.rules.model(), &case.data.board);
    let alphabet = model.alphabet(board.numeric);
    let tile_at = |cell| alphabet.tile(board.kind(cell));
    let mut displaced = Vec::new();
    for tiles in brushes::single_tiles(model) {
        let is_in_group = |cell: &Cell| tile_at(*cell).is_some_and(|tile| tiles.has(tile));
        if !is_in_group(&painted) {
            continue;
        }
        let others: Vec<Cell> = board
            .size
            .iter()
            .filter(|cell| *cell != painted && is_in_group(cell))
            .collect();
        // Where there were several already, it is not clear which one is meant to move.
        let [other] = others[..] else { continue };
        let beneath = Figures::of(case).beneath;
        let left = tile_at(other)
            .and_then(|tile| beneath[tile])
            .or(brushes::ground(model));
        let symbol = left.and_then(|tile| brushes::symbols(case, tile).into_iter().next());
        displaced.extend(symbol.map(|symbol| (other, symbol)));
    }
    displaced
}

/// The tiles with which the input draws things that move.
struct Figures {
    /// One for each kind of thing, such as `box | box_on_target`.
    groups: Vec<Tiles>,
    /// By tile, the floor that it stands for too.
    beneath: Vec<Option<TileId>>,
}

impl Figures {
    fn of(case: &Case) -> Self {
        let model = case.rules.model();
        let held = model.states.iter().map(|state| tiles_in(&state.first));
        let groups = Vec::from_iter(held.chain(brushes::single_tiles(model)));
        let all = groups
            .iter()
            .fold(Tiles::default(), |all, group| all.union(group));
        let beneath = tiles_beneath(&Scene::new(&View::new(case, &Answer::blank())), all);
        Self { groups, beneath }
    }
}

/// `symbol`, unless it draws a figure that has another symbol for the floor of this cell, as a box on a target has.
fn keeping_floor(case: &Case, cell: Cell, symbol: &str) -> String {
    let (model, board) = (case.rules.model(), &case.data.board);
    let other = || {
        let tiles = TileId::all(&model.tiles);
        let painted = tiles
            .clone()
            .find(|&tile| brushes::symbols(case, tile).iter().any(|own| own == symbol))?;
        let old = model
            .alphabet(board.numeric)
            .tile(board.size.contains(cell).then(|| board.kind(cell))?)?;
        let Figures { groups, beneath } = Figures::of(case);
        let floor = beneath[old]
            .or(Some(old))
            .filter(|&floor| Some(floor) != brushes::ground(model))?;
        let group = groups
            .iter()
            .find(|group| group.has(painted) && beneath[painted] != Some(floor))?;
        let fitting = tiles
            .filter(|&tile| group.has(tile))
            .find(|&tile| beneath[tile] == Some(floor))?;
        brushes::symbols(case, fitting).into_iter().next()
    };
    other().unwrap_or_else(|| symbol.into())
}
