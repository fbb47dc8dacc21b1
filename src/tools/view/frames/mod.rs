//! The board turn by turn: what moves on it, what changes, and what spreads.

mod beneath;
mod figures;
mod spread;
mod text;

use rustc_hash::FxHashSet;

use super::scene::Scene;
use super::turns;
use crate::Change;
use crate::base::error::abridged;
use crate::lang::model::{TileId, Tiles};
use crate::semantics::eval::CellContent;
use crate::{Cell, Step};
pub use beneath::{tiles_beneath, tiles_in};
pub use figures::{Figure, FigureGroup};
pub use spread::{Spread, spreads};
pub use text::{draw, last_frame};

/// Of a longer route, only evenly spaced turns are shown.
const MOST_FRAMES: usize = 1000;

pub struct Timeline {
    pub groups: Vec<FigureGroup>,
    /// Each destroyed cell, with the turn on which its tile is gone.
    pub destroyed: Vec<(usize, Cell)>,
    /// The other changes to cells, each with its turn.
    pub changes: Vec<(usize, Cell, CellContent)>,
    /// The turns that have a frame, from 0 for the start.
    pub turns: Vec<usize>,
    /// One turn in this many has a frame.
    pub stride: usize,
    /// Cells on which a figure began, and beneath which nothing is known to lie.
    bare: FxHashSet<Cell>,
    /// Indexed by tile: the floor beneath a figure that the input draws with that tile.
    beneath: Vec<Option<TileId>>,
}

impl Timeline {
    pub fn new(scene: &Scene) -> Self {
        let groups = figures::groups(scene);
        let carriers = groups.iter().map(|group| &group.carriers);
        let carriers = carriers.fold(Tiles::default(), |all, tiles| all.union(tiles));
        let (mut destroyed, mut changes) = (Vec::new(), Vec::new());
        for (step, turn) in scene.steps.iter().zip(1..) {
            let wreck = step_of(turn - 1, scene).filter(|before| before.destroys && !step.destroys);
            destroyed.extend(wreck.map(|wreck| (turn - 1, wreck.to)));
            let is_rubble = |change: &Change| {
                wreck.is_some_and(|wreck| {
                    wreck.to == change.cell
                        && scene.model.rubble(scene.tile(wreck.to)) == change.content.tile
                })
            };
            let others = step
                .changes
                .iter()
                .filter(|change| scene.shows(change.cell) && !is_rubble(change));
            changes.extend(others.map(|change| (turn, change.cell, change.content)));
        }
        let last = scene.steps.len();
        let stride = last.div_ceil(MOST_FRAMES).max(1);
        Self {
            groups,
            destroyed,
            changes,
            turns: (0..last).step_by(stride).chain([last]).collect(),
            stride,
            bare: FxHashSet::default(),
            beneath: tiles_beneath(scene, carriers),
        }
    }

    /// Takes the figures off the scene's board, so that they can be drawn where they go.
    pub fn lift_figures(&mut self, scene: &mut Scene) {
        let mut uncovered = Vec::new();
        for group in &self.groups {
            for figure in group.figures.iter().filter(|figure| figure.track[0].0 == 0) {
                let Some(carrier) = figure.carrier else {
                    continue;
                };
                let cells = scene.covered(figure.track[0].1, &figure.shape);
                match (self.beneath[carrier], scene.ground()) {
                    (Some(tile), _) => uncovered.extend(cells.map(|cell| (cell, tile))),
                    // Keep the start's tile, which the rules treat specially, such as a home to return to.
                    (None, _) if group.is_piece && !scene.has_pieces() => {}
                    (None, ground) => {
                        for cell in cells {
                            self.bare.insert(cell);
                            uncovered.extend(ground.map(|tile| (cell, tile)));
                        }
                    }
                }
            }
        }
        scene.replace_tiles(uncovered, &self.beneath);
    }

    /// A figure's symbol on this tile. The input may have another for that, as for a box on a target.
    pub fn symbol_on(
        &self,
        tile: TileId,
        group: &FigureGroup,
        figure: &Figure,
        scene: &Scene,
    ) -> String {
        if group.is_piece && scene.has_pieces() {
            return figure.symbol.clone();
        }
        let stands_on_it = |carrier: &TileId| self.beneath[*carrier] == Some(tile);
        let is_otherwise =
            |carrier: TileId| self.beneath[carrier].is_some_and(|floor| floor != tile);
        let carriers = TileId::all(&self.beneath).filter(|&carrier| group.carriers.has(carrier));
        let fitting: Vec<TileId> = carriers.filter(stands_on_it).collect();
        match fitting[..] {
            [carrier] if figure.carrier.is_some_and(is_otherwise) => scene.first_symbol(carrier),
            _ => figure.symbol.clone(),
        }
    }

    /// A note for the legend, if turns are left out.
    pub fn omission(&self) -> Option<String> {
        (self.stride > 1).then(|| format!("one turn in {} is shown", self.stride))
    }
}

/// What is written beside a frame.
pub struct Caption {
    /// The turn's action, or "start".
    pub action: String,
    /// The cost so far.
    pub cost: i64,
    /// Such as "fuel = 2", for each state that is not drawn.
    pub states: Vec<String>,
}

impl Caption {
    pub fn new(turn: usize, scene: &Scene) -> Self {
        let (action, cost, state) = match (step_of(turn, scene), scene.opening()) {
            (Some(step), _) => (turns::action(scene.view, step), step.total, &step.state[..]),
            (None, Some(route)) => ("start".into(), route.start_cost, &route.start_state[..]),
            (None, None) => ("no start".into(), 0, &[][..]),
        };
        let mut states = Vec::new();
        for ((name, value), declared) in state.iter().zip(&scene.model.states) {
            if !figures::holds_cells(declared) {
                states.push(abridged(&format!(
                    "{name} = {}",
                    turns::written(scene.view, value)
                )));
            }
        }
        let paid_at_end = scene
            .opening()
            .filter(|_| turn == scene.steps.len())
            .map_or(0, |route| route.goal_cost);
        Self {
            action,
            cost: cost + paid_at_end,
            states,
        }
    }
}

/// The step made on `turn`. `None` for turn 0, the start.
pub fn step_of<'s>(turn: usize, scene: &Scene<'s>) -> Option<&'s Step> {
    scene.steps.get(turn.checked_sub(1)?)
}
