//! A board and a route on it, as data for the page to draw.

use indexmap::IndexSet;
use serde::Serialize;

use super::{Coordinates, point};
use super::{brushes, goal, pickups};
use crate::lang::model::expr::{Fact, Op};
use crate::lang::model::{Goal, InputStep, Model, TileId};
use crate::solve::Way;
use crate::tools::view::deed;
use crate::tools::view::{Caption, Scene, Timeline};
use crate::{Answer, Case, Cell, Route, Step, View};

/// A larger board, or a longer route, is solved but not drawn.
const MOST_CELLS: usize = 100_000;
const MOST_LEVELS: usize = 100;
const LONGEST_SIDE: usize = 2_000;
const MOST_TURNS: usize = 20_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    /// The first cell that is shown, and the number of cells along each axis. Some may be margin.
    origin: Coordinates,
    extent: Coordinates,
    tiles: Vec<DrawnTile>,
    /// Each pair of a tile and a symbol that occurs.
    looks: Vec<(usize, String)>,
    /// For each cell that is shown, in reading order, its index in `looks`. Figures are left out.
    cells: Vec<usize>,
    starts: Vec<Coordinates>,
    goals: Vec<Coordinates>,
    /// The cells on which the goal wants a piece, each with its symbol.
    wanted: Vec<(Coordinates, String)>,
    /// Whether the odd rows lie half a cell to the right, as hexagons do.
    is_staggered: bool,
    /// How many of a cost's digits the output prints after the decimal point.
    places: i64,
    figures: Vec<DrawnFigure>,
    /// Each destroyed cell, after the turn on which its tile is gone.
    wrecks: Vec<(usize, Coordinates)>,
    /// Each other change to a cell: its turn, the cell, and its index in `looks` from then on.
    changes: Vec<(usize, Coordinates, usize)>,
    hazards: Vec<Hazard>,
    steps: Vec<Arrow>,
    /// One for the start, and one for each step.
    frames: Vec<FrameCaption>,
}

#[derive(Serialize)]
struct DrawnTile {
    name: String,
    role: &'static str,
}

#[derive(Serialize)]
struct DrawnFigure {
    name: String,
    symbol: String,
    role: &'static str,
    /// The tile of that symbol, if the input draws the figure.
    tile: Option<usize>,
    shape: Vec<Coordinates>,
    track: Vec<(usize, Coordinates)>,
    end: Option<usize>,
    headings: Vec<(usize, Coordinates)>,
}

/// A map that the moves race against, such as a fire.
#[derive(Serialize)]
struct Hazard {
    symbol: String,
    name: String,
    /// For each cell that is shown, the first frame in which it is covered.
    frames: Vec<usize>,
}

/// How a step is drawn.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Arrow {
    action: String,
    piece: Option<String>,
    from: Coordinates,
    to: Coordinates,
    /// The offset from `from` to `to`, counted through a wrapping edge.
    travel: Coordinates,
    /// The arrow key that stands for it points this way.
    aim: Coordinates,
    /// Whether it has cells. If not, `from` and `to` mean nothing.
    has_cells: bool,
    /// Whether a player picks its first cell, or the piece there.
    is_picked: bool,
    is_warp: bool,
    destroys: bool,
}

#[derive(Serialize)]
struct FrameCaption {
    cost: String,
    states: Vec<String>,
}

impl Arrow {
    pub fn new(step: &Step, scene: &Scene) -> Self {
        let (has_cells, is_warp) = (step.way != Way::Nowhere, scene.stride(step).is_none());
        Self {
            action: deed(scene.view, step),
            piece: step.piece.clone(),
            from: point(step.from),
            to: point(step.to),
            travel: point(scene.travel(step)),
            aim: point(if is_warp {
                step.dir
            } else {
                scene.travel(step)
            }),
            has_cells,
            is_picked: has_cells && !scene.model.query.has_one_piece(),
            is_warp,
            destroys: step.destroys,
        }
    }
}

impl Picture {
    /// `None` if it would be too large.
    pub fn new(case: &Case, answer: &Answer, route: Option<&Route>) -> Option<Self> {
        let turns = route.map_or(0, |route| route.steps.len());
        let size = case.data.board.size;
        let is_too_long = size.depth > MOST_LEVELS || size.height.max(size.width) > LONGEST_SIDE;
        if size.cells() > MOST_CELLS || is_too_long || turns > MOST_TURNS {
            return None;
        }
        Self::of_scene(&mut Scene::with_route(&View::new(case, answer), route))
    }

    pub fn of_scene(scene: &mut Scene) -> Option<Self> {
        let spans = [&scene.levels, &scene.rows, &scene.cols];
        let (origin, extent) = (
            spans.map(|span| span.start),
            spans.map(|span| span.end - span.start),
        );
        // A route may go far into a margin.
        if extent.iter().product::<i64>() > 2 * MOST_CELLS as i64 {
            return None;
        }
        // Where the route happens to end is no goal if any cell would do.
        if let Goal::First { location: None, .. } = scene.model.query.goal {
            scene.goals.clear();
        }
        let mut timeline = Timeline::new(scene);
        timeline.lift_figures(scene);
        let scene = &*scene;

        let mut looks = IndexSet::new();
        let look = |cell| {
            looks
                .insert_full((scene.tile(cell).index(), scene.text(cell)))
                .0
        };
        let cells = scene.cells().map(look).collect();
        let change = |&(turn, cell, content)| {
            let (tile, symbol) = scene.face(content);
            (
                turn,
                point(cell),
                looks.insert_full((tile.index(), symbol)).0,
            )
        };
        let mut changes = Vec::from_iter(timeline.changes.iter().map(change));
        let floors = pickups::floors(scene);
        for (step, turn) in scene
            .steps
            .iter()
            .zip(1..)
            .filter(|(step, _)| step.to != step.from && scene.shows(step.to))
        {
            if let Some(floor) =
                floors[scene.tile(step.to)].filter(|_| !scene.model.blocks_change_board())
            {
                changes.push((
                    turn,
                    point(step.to),
                    looks
                        .insert_full((floor.index(), scene.first_symbol(floor)))
                        .0,
                ));
            }
        }
        let captions = Vec::from_iter((0..=scene.steps.len()).map(|turn| caption(turn, scene)));
        let marks = goal::marks(scene.view.case);
        let is_staggered = |step: &&InputStep| {
            matches!(
                step,
                InputStep::Grid {
                    is_staggered: true,
                    ..
                }
            )
        };
        let ground = brushes::ground(scene.model);
        let tile = |tile| DrawnTile {
            name: scene.tile_name(tile),
            role: role(tile, ground, scene),
        };
        Some(Self {
            origin,
            extent,
            tiles: TileId::all(&scene.model.tiles).map(tile).collect(),
            looks: looks.into_iter().collect(),
            cells,
            starts: scene.starts.iter().copied().map(point).collect(),
            goals: scene
                .goals
                .iter()
                .chain(&marks.cells)
                .copied()
                .map(point)
                .collect(),
            wanted: wanted(marks.pieces, scene, &timeline),
            is_staggered: scene.model.input.steps().iter().any(is_staggered),
            places: decimal_places(scene.model).unwrap_or(0),
            figures: figures(scene, &timeline),
            wrecks: timeline
                .destroyed
                .iter()
                .map(|&(turn, cell)| (turn, point(cell)))
                .collect(),
            changes,
            hazards: hazards(scene, &captions),
            steps: scene
                .steps
                .iter()
                .map(|step| Arrow::new(step, scene))
                .collect(),
            frames: captions
                .into_iter()
                .map(|caption| FrameCaption {
                    cost: caption.cost.to_string(),
                    states: caption.states,
                })
                .collect(),
        })
    }
}

fn caption(turn: usize, scene: &Scene) -> Caption {
    let mut caption = Caption::new(turn, scene);
    let state = match turn.checked_sub(1) {
        Some(step) => &scene.steps[step].state[..],
        None => scene.opening().map_or(&[][..], |route| &route.start_state),
    };
    for (index, (name, value)) in state.iter().enumerate() {
        if let Some(symbols) = pickups::by_symbols(index, value, scene.model)
            && let Some(text) = caption
                .states
                .iter_mut()
                .find(|text| text.starts_with(&format!("{name} = ")))
        {
            *text = format!("{name} = {symbols}");
        }
    }
    caption
}

/// The `n` of a `decimal(cost, n)` in the output.
fn decimal_places(model: &Model) -> Option<i64> {
    model
        .output
        .iter()
        .flat_map(|piece| piece.nodes())
        .find_map(|node| match (&node.op, &node.args[..]) {
            (Op::Decimal, [cost, places]) if cost.op == Op::Fact(Fact::Cost) => match places.op {
                Op::Number(places @ 0..=18) => Some(places),
                _ => None,
            },
            _ => None,
        })
}

/// Where the answer has a route, only the cells on which that leaves the piece.
fn wanted(
    pieces: Vec<(String, Vec<Cell>)>,
    scene: &Scene,
    timeline: &Timeline,
) -> Vec<(Coordinates, String)> {
    let mut wanted = Vec::new();
    for (symbol, mut cells) in pieces {
        if scene.view.answer.route().is_some() {
            let figures = timeline
                .groups
                .iter()
                .flat_map(|group| &group.figures)
                .filter(|figure| figure.symbol == symbol);
            let ends = figures.filter_map(|figure| {
                Some(scene.covered(figure.cell(scene.steps.len())?, &figure.shape))
            });
            let covered = Vec::from_iter(ends.flatten());
            cells.retain(|cell| covered.contains(cell));
        }
        wanted.extend(cells.into_iter().map(|cell| (point(cell), symbol.clone())));
    }
    wanted
}

/// The role that picks a tile's colour. It ignores the cells, so that painting changes no colour.
fn role(tile: TileId, ground: Option<TileId>, scene: &Scene) -> &'static str {
    let model = scene.model;
    let mut hazards = scene.spreads().iter().map(|spread| &model.maps[spread.map]);
    if hazards.any(|map| map.sources.has(tile)) {
        "hazard"
    } else if model.tiles[tile].destruction.is_some() {
        "destructible"
    } else if model.tiles[tile].solid {
        "solid"
    } else if Some(tile) == ground {
        "ground"
    } else if brushes::start_tiles(model).has(tile) {
        "start"
    } else if brushes::goal_tiles(model).has(tile) {
        "goal"
    } else {
        "open"
    }
}

fn figures(scene: &Scene, timeline: &Timeline) -> Vec<DrawnFigure> {
    let mut figures = Vec::new();
    for group in &timeline.groups {
        let role = match (group.is_piece, scene.has_pieces()) {
            (true, false) => "player",
            (true, true) => "piece",
            (false, _) => "held",
        };
        figures.extend(group.figures.iter().map(|figure| {
            let symbol = match scene.ground() {
                Some(ground) => timeline.symbol_on(ground, group, figure, scene),
                None => figure.symbol.clone(),
            };
            let claim = (symbol.parse::<char>().ok())
                .and_then(|symbol| scene.model.characters.claimant(u32::from(symbol).into()));
            DrawnFigure {
                name: group.name.clone(),
                symbol,
                role,
                tile: figure.carrier.map(|tile| claim.unwrap_or(tile).index()),
                shape: figure.shape.iter().copied().map(point).collect(),
                track: figure
                    .track
                    .iter()
                    .map(|&(turn, cell)| (turn, point(cell)))
                    .collect(),
                end: figure.end,
                headings: figure
                    .headings
                    .iter()
                    .map(|&(turn, heading)| (turn, point(heading)))
                    .collect(),
            }
        }));
    }
    figures
}

fn hazards(scene: &Scene, captions: &[Caption]) -> Vec<Hazard> {
    let hazard = |spread| {
        let (symbol, name) = scene.source_of(spread);
        let first_frame = |cell| {
            let time = scene.time_of(spread, cell);
            captions.partition_point(|caption| caption.cost < time)
        };
        Hazard {
            symbol,
            name: name.replace('`', ""),
            frames: scene.cells().map(first_frame).collect(),
        }
    };
    scene.spreads().iter().map(hazard).collect()
}
