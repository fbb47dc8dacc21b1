//! The things that move, and where each is on every turn.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::super::scene::visible;
use super::beneath::tiles_in;
use crate::Route;
use crate::base::cell::Offset;
use crate::lang::model::State;
use crate::lang::model::{Domain, Location, TileId, Tiles};
use crate::tools::view::scene::Scene;
use crate::{Cell, Value};

/// What is drawn for a piece that began on no tile of its own.
const UNNAMED_PIECE: &str = "@";

/// The piece, the `pieces`, the cells that one state holds, or those that are drawn as one symbol.
pub struct FigureGroup {
    pub name: String,
    pub is_piece: bool,
    /// The tiles with which the input draws its figures.
    pub carriers: Tiles,
    pub figures: Vec<Figure>,
}

/// Something that is drawn over the tiles and may move, such as the piece or a box.
pub struct Figure {
    /// Empty for a piece that starts on another figure, as a cursor that picks figures up does.
    pub symbol: String,
    /// The tile whose symbol that is.
    pub carrier: Option<TileId>,
    /// The offsets of the cells that it covers.
    pub shape: Vec<Offset>,
    /// The turn on which it appears and each on which it moves, with its cell from then on.
    pub track: Vec<(usize, Cell)>,
    /// The turn on which it disappears.
    pub end: Option<usize>,
    /// Each turn on which it turns, with the way that it faces from then on.
    pub headings: Vec<(usize, Offset)>,
}

impl Figure {
    fn new(symbol: String, carrier: Option<TileId>, turn: usize, cell: Cell) -> Self {
        Self {
            symbol,
            carrier,
            shape: vec![Offset::STAY],
            track: vec![(turn, cell)],
            end: None,
            headings: Vec::new(),
        }
    }

    /// The figure that the input draws on `cell`.
    fn drawn(cell: Cell, scene: &Scene) -> Self {
        Self::new(scene.text(cell), Some(scene.tile(cell)), 0, cell)
    }

    /// `None` unless it faces some way along its level.
    pub fn heading(&self, turn: usize) -> Option<Offset> {
        let later = self.headings.partition_point(|&(since, _)| since <= turn);
        self.headings[..later]
            .last()
            .map(|&(_, heading)| heading)
            .filter(|heading| heading.reach() > 0)
    }

    pub fn cell(&self, turn: usize) -> Option<Cell> {
        if self.end.is_some_and(|end| end <= turn) {
            return None;
        }
        let later = self.track.partition_point(|&(since, _)| since <= turn);
        self.track[..later].last().map(|&(_, cell)| cell)
    }
}

/// In reading order.
fn cells_of(value: &Value) -> Vec<Cell> {
    let cells: BTreeSet<Cell> = match value {
        Value::Set(items) | Value::List(items) => items.iter().filter_map(Value::as_cell).collect(),
        value => value.as_cell().into_iter().collect(),
    };
    cells.into_iter().collect()
}

pub fn holds_cells(state: &State) -> bool {
    matches!(
        state.domain,
        Domain::Cell | Domain::SetOfCell | Domain::ListOfCell
    )
}

/// In the order in which they are drawn: what `draw` names or else the states that hold cells, and then the piece.
pub fn groups(scene: &Scene) -> Vec<FigureGroup> {
    let Some(opening) = scene.opening() else {
        return Vec::new();
    };
    let model = scene.model;
    let symbols: IndexSet<char> = model
        .drawings
        .iter()
        .map(|drawing| drawing.symbol)
        .collect();
    let mut groups: Vec<_> = symbols
        .iter()
        .map(|&symbol| of_drawing(symbol, opening, scene))
        .collect();
    if symbols.is_empty() {
        let states = model.declared_states().iter().enumerate();
        groups.extend(
            states
                .filter(|(_, state)| holds_cells(state))
                .map(|(index, _)| of_state(index, opening, scene)),
        );
        // Figures that the input draws go on top of markers, such as the last cell visited.
        groups.sort_by_key(|group| group.carriers.bits != 0);
    }
    match model.query.pieces {
        Some(pieces) => groups.push(of_pieces(pieces.tiles, scene)),
        None if model.query.has_piece => groups.push(of_piece(opening, &groups, scene)),
        None => {}
    }
    groups
}

/// The tiles that a state's first value names or, if it names none, the tiles whose cells it holds in full.
fn carriers_of_state(index: usize, cells: &[Cell], start: Cell, scene: &Scene) -> Tiles {
    let named = tiles_in(&scene.model.states[index].first);
    let mut carriers = Tiles::default();
    for entry in &scene.legend {
        let is_held = |&&cell: &&Cell| cell != start && scene.tile(cell) == entry.tile;
        if named.bits == 0 && entry.cells > 0 && cells.iter().filter(is_held).count() == entry.cells
        {
            carriers.bits |= entry.tile.bit();
        }
    }
    carriers.union(&named)
}

fn of_state(index: usize, opening: &Route, scene: &Scene) -> FigureGroup {
    let name = &scene.model.states[index].name;
    let cells = cells_of(&opening.start_state[index].1);
    let carriers = carriers_of_state(index, &cells, opening.start, scene);
    let initial: String = name.chars().take(1).collect();
    let first = |&cell: &Cell| {
        if carriers.has(scene.tile(cell)) {
            Figure::drawn(cell, scene)
        } else {
            Figure::new(initial.clone(), None, 0, cell)
        }
    };
    let figures = cells.iter().map(first).collect();
    let later = scene
        .steps
        .iter()
        .map(|step| cells_of(&step.state[index].1));
    FigureGroup {
        name: name.to_string(),
        is_piece: false,
        carriers,
        figures: followed(figures, initial, later),
    }
}

/// The input draws such a figure with a tile that a state's first value names.
fn of_drawing(symbol: char, opening: &Route, scene: &Scene) -> FigureGroup {
    let cells = |drawn: &[(Cell, char)]| {
        let cells = drawn
            .iter()
            .filter(|&&(cell, its)| its == symbol && scene.shows(cell));
        Vec::from_iter(BTreeSet::from_iter(cells.map(|&(cell, _)| cell)))
    };
    let named = tiles_in(scene.model.states.iter().flat_map(|state| &state.first));
    let text = visible(&symbol.to_string());
    let first = |cell: Cell| {
        Figure::new(
            text.clone(),
            Some(scene.tile(cell)).filter(|&tile| named.has(tile)),
            0,
            cell,
        )
    };
    let figures: Vec<Figure> = cells(&opening.start_drawn).into_iter().map(first).collect();
    let bits = figures
        .iter()
        .filter_map(|figure| figure.carrier)
        .fold(0, |bits, tile| bits | tile.bit());
    let drawing = scene
        .model
        .drawings
        .iter()
        .find(|drawing| drawing.symbol == symbol);
    FigureGroup {
        name: drawing.map_or_else(String::new, |drawing| {
            scene.view.case.rules.quote(drawing.cells.span)
        }),
        is_piece: false,
        carriers: Tiles {
            bits,
            ..Tiles::default()
        },
        figures: followed(
            figures,
            text,
            scene.steps.iter().map(|step| cells(&step.drawn)),
        ),
    }
}

/// Follows the first figures through the cells that they have on each later turn, which are in reading order.
/// A new figure looks like the first one, or else has `symbol`.
fn followed(
    mut figures: Vec<Figure>,
    symbol: String,
    later: impl Iterator<Item = Vec<Cell>>,
) -> Vec<Figure> {
    let newcomer = figures
        .first()
        .map_or(symbol, |figure| figure.symbol.clone());
    let carrier = figures.first().and_then(|figure| figure.carrier);
    let mut cells: Vec<Cell> = figures.iter().map(|figure| figure.track[0].1).collect();
    let mut by_cell: FxHashMap<Cell, usize> = cells.iter().copied().zip(0..).collect();
    for (after, turn) in later.zip(1..) {
        let only_in = |these: &[Cell], other: &[Cell]| -> Vec<Cell> {
            let cells = these.iter().copied();
            cells
                .filter(|cell| other.binary_search(cell).is_err())
                .collect()
        };
        let (left, entered) = (only_in(&cells, &after), only_in(&after, &cells));
        let leavers: Vec<usize> = left
            .iter()
            .filter_map(|cell| by_cell.remove(cell))
            .collect();
        // If as many cells are added as removed, take them as moves, paired in sorted order.
        if leavers.len() == entered.len() {
            for (figure, cell) in leavers.into_iter().zip(entered) {
                figures[figure].track.push((turn, cell));
                by_cell.insert(cell, figure);
            }
        } else {
            for figure in leavers {
                figures[figure].end = Some(turn);
            }
            for cell in entered {
                by_cell.insert(cell, figures.len());
                figures.push(Figure::new(newcomer.clone(), carrier, turn, cell));
            }
        }
        cells = after;
    }
    figures
}

fn of_pieces(carriers: Tiles, scene: &Scene) -> FigureGroup {
    let figure = |(cell, shape): (Cell, &[Offset])| Figure {
        shape: shape.to_vec(),
        ..Figure::drawn(cell, scene)
    };
    let mut figures: Vec<Figure> = scene.pieces().map(figure).collect();
    let mut by_cell: FxHashMap<Cell, usize> =
        scene.pieces().map(|(cell, _)| cell).zip(0..).collect();
    for (step, turn) in scene.steps.iter().zip(1..) {
        if let Some(figure) = by_cell.remove(&step.from) {
            figures[figure].track.push((turn, step.to));
            by_cell.insert(step.to, figure);
        }
    }
    FigureGroup {
        name: "pieces".into(),
        is_piece: true,
        carriers,
        figures,
    }
}

/// The first `direction` state, unless the rules say themselves what to draw.
fn headings(opening: &Route, scene: &Scene) -> Vec<(usize, Offset)> {
    let states = [&opening.start_state]
        .into_iter()
        .chain(scene.steps.iter().map(|step| &step.state));
    let heading = |state: &Vec<(_, Value)>| {
        state.iter().find_map(|(_, value)| match *value {
            Value::Direction(offset) if scene.model.drawings.is_empty() => Some(offset),
            _ => None,
        })
    };
    let mut headings: Vec<_> = states.map_while(heading).enumerate().collect();
    headings.dedup_by_key(|&mut (_, heading)| heading);
    headings
}

fn of_piece(opening: &Route, others: &[FigureGroup], scene: &Scene) -> FigureGroup {
    let start = opening.start;
    let tile = scene.tile(start);
    let mut carriers = match scene.model.query.start.location {
        Location::On { tiles, any: false } => tiles,
        // Where there are many starts, their tile is a place and not the piece.
        Location::On {
            tiles: _,
            any: true,
        }
        | Location::At(_) => Tiles::default(),
    };
    let is_taken = |group: &FigureGroup| group.carriers.has(tile) && Some(tile) != scene.ground();
    let mut figure = if others.iter().any(is_taken) {
        carriers = Tiles::default();
        Figure::new(String::new(), None, 0, start)
    } else if carriers.has(tile) {
        Figure::drawn(start, scene)
    } else {
        Figure::new(UNNAMED_PIECE.into(), None, 0, start)
    };
    figure.headings = headings(opening, scene);
    for (step, turn) in scene.steps.iter().zip(1..) {
        if !step.destroys && step.to != step.from {
            figure.track.push((turn, step.to));
        }
    }
    FigureGroup {
        name: "piece".into(),
        is_piece: true,
        carriers,
        figures: vec![figure],
    }
}
