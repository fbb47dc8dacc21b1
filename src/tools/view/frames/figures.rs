//! The things that move, and where each is on every turn.

use rustc_hash::FxHashMap;

use super::beneath::tiles_in;
use crate::base::cell::Offset;
use crate::lang::model::{Domain, Location, TileId, Tiles};
use crate::tools::view::scene::Scene;
use crate::{Cell, Value};

/// What is drawn for a piece that began on no tile of its own.
const UNNAMED_PIECE: &str = "@";

/// The piece, the `pieces`, or the cells that one state holds.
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
}

impl Figure {
    fn new(symbol: String, carrier: Option<TileId>, turn: usize, cell: Cell) -> Self {
        Self {
            symbol,
            carrier,
            shape: vec![Offset::STAY],
            track: vec![(turn, cell)],
            end: None,
        }
    }

    /// The figure that the input draws on `cell`.
    fn drawn(cell: Cell, scene: &Scene) -> Self {
        Self::new(scene.text(cell), Some(scene.tile(cell)), 0, cell)
    }

    pub fn cell(&self, turn: usize) -> Option<Cell> {
        if self.end.is_some_and(|end| end <= turn) {
            return None;
        }
        let later = self.track.partition_point(|&(since, _)| since <= turn);
        self.track[..later].last().map(|&(_, cell)| cell)
    }
}

fn cells_of(value: &Value) -> Vec<Cell> {
    match value {
        Value::Set(members) => members.iter().filter_map(Value::as_cell).collect(),
        value => value.as_cell().into_iter().collect(),
    }
}

/// In the order in which they are drawn: the states that hold cells, and then the piece.
pub fn groups(scene: &Scene) -> Vec<FigureGroup> {
    let Some(opening) = scene.opening() else {
        return Vec::new();
    };
    let mut groups = Vec::new();
    for (index, (_, first)) in opening.start_state.iter().enumerate() {
        if matches!(
            scene.model.states[index].domain,
            Domain::Cell | Domain::SetOfCell
        ) {
            groups.push(of_state(index, cells_of(first), opening.start, scene));
        }
    }
    // Figures that the input draws go on top of markers, such as the last cell visited.
    groups.sort_by_key(|group| group.carriers.bits != 0);
    groups.push(match scene.model.query.pieces {
        Some(pieces) => of_pieces(pieces.tiles, scene),
        None => of_piece(opening.start, &groups, scene),
    });
    groups
}

/// The tiles that a state's first value names or, if it names none, the tiles whose cells it holds in full.
fn carriers_of_state(index: usize, cells: &[Cell], start: Cell, scene: &Scene) -> Tiles {
    let named = tiles_in(&scene.model.states[index].first);
    let mut carriers = Tiles::default();
    for entry in &scene.legend {
        let is_held = |&&cell: &&Cell| cell != start && scene.tile(cell) == entry.tile;
        if named.bits == 0 && cells.iter().filter(is_held).count() == entry.cells {
            carriers.bits |= entry.tile.bit();
        }
    }
    carriers.union(&named)
}

fn of_state(index: usize, mut cells: Vec<Cell>, start: Cell, scene: &Scene) -> FigureGroup {
    let name = &scene.model.states[index].name;
    let carriers = carriers_of_state(index, &cells, start, scene);
    let initial: String = name.chars().take(1).collect();
    let first = |&cell: &Cell| {
        if carriers.has(scene.tile(cell)) {
            Figure::drawn(cell, scene)
        } else {
            Figure::new(initial.clone(), None, 0, cell)
        }
    };
    let mut figures: Vec<Figure> = cells.iter().map(first).collect();
    let newcomer = figures
        .first()
        .map_or(initial, |figure| figure.symbol.clone());
    let carrier = figures.first().and_then(|figure| figure.carrier);
    let mut by_cell: FxHashMap<Cell, usize> = cells.iter().copied().zip(0..).collect();
    for (step, turn) in scene.steps.iter().zip(1..) {
        let after = cells_of(&step.state[index].1);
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
    FigureGroup {
        name: name.to_string(),
        is_piece: false,
        carriers,
        figures,
    }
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

fn of_piece(start: Cell, others: &[FigureGroup], scene: &Scene) -> FigureGroup {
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
