//! The colours of tiles and distances.

use crate::Cell;
use crate::lang::model::{Tile, TileId};
use crate::tools::view::scene::Scene;

pub const INK: &str = "#1f2933";
pub const MUTED: &str = "#66727f";
pub const ROUTE: &str = "#14306b";
pub const START: &str = "#11823b";
pub const GOAL: &str = "#b5179e";
pub const DESTROYED: &str = "#c1121f";
pub const SPREAD: &str = "#ff8a4c";
/// Darker than the tiles that they lie on, and light enough for dark text.
pub const TOKENS: [&str; 10] = [
    "#e9a23b", "#6aa9e9", "#e57f8a", "#5fbf9f", "#b58be0", "#b5b84a", "#e08fc8", "#58bcd0",
    "#c79a76", "#9aa7b8",
];
const GROUND: &str = "#f4f5f7";
const SOLID: [&str; 5] = ["#3d4651", "#4a6f96", "#5b4a68", "#3f5f52", "#6b5a48"];
const DESTRUCTIBLE: [&str; 3] = ["#e3a587", "#cdb08a", "#d9a0ae"];
/// Chosen to stand out from the heat map.
const LANDMARK: [&str; 3] = ["#ee8fd5", "#ad94f2", "#ff9573"];
const OPEN: [&str; 8] = [
    "#8fd694", "#f3a6dc", "#ffc857", "#b9a7f5", "#ff9f80", "#6fd3e0", "#c5d86d", "#c9b79c",
];
/// A tile that is called by a colour gets that colour.
const NAMED: [(&str, &str); 7] = [
    ("green", "#8fd694"),
    ("blue", "#7fb8f0"),
    ("red", "#f58a8a"),
    ("yellow", "#ffc857"),
    ("orange", "#ff9f80"),
    ("purple", "#b9a7f5"),
    ("pink", "#f3a6dc"),
];
/// From near to far. All are light, so that the route and the text stand out.
const HEAT: [[f64; 3]; 4] = [
    [255.0, 250.0, 205.0],
    [203.0, 236.0, 190.0],
    [146.0, 213.0, 208.0],
    [134.0, 176.0, 230.0],
];
pub const SHADES: usize = 24;

pub struct ColorPalette {
    pub ground: Option<TileId>,
    /// The least and the greatest distance, if any is known.
    pub range: Option<(i64, i64)>,
    pub shades: [String; SHADES],
    by_tile: Vec<&'static str>,
}

impl ColorPalette {
    pub fn new(scene: &Scene) -> Self {
        let ground = scene.ground();
        let mut by_tile = vec![GROUND; scene.model.tiles.len()];
        let named = |tile: &Tile| {
            NAMED
                .iter()
                .find(|(name, _)| *name == tile.name && !tile.solid)
                .map(|&(_, color)| color)
        };
        let is_free = |color: &&&str| {
            scene
                .model
                .tiles
                .iter()
                .all(|tile| named(tile) != Some(color))
        };
        let mut families = [&DESTRUCTIBLE[..], &SOLID, &LANDMARK, &OPEN]
            .map(|colors| colors.iter().filter(is_free).cycle());
        for entry in scene
            .legend
            .iter()
            .filter(|entry| Some(entry.tile) != ground)
        {
            let tile = &scene.model.tiles[entry.tile];
            let family = if tile.destruction.is_some() {
                0
            } else if tile.solid {
                1
            } else if scene.is_landmark(entry.tile) {
                2
            } else {
                3
            };
            let mut maps = scene
                .spreads()
                .iter()
                .map(|spread| &scene.model.maps[spread.map]);
            by_tile[entry.tile] = if maps.any(|map| map.sources.has(entry.tile)) {
                SPREAD
            } else {
                named(tile)
                    .or_else(|| families[family].next().copied())
                    .unwrap_or(GROUND)
            };
        }
        let distances = scene
            .cells()
            .filter_map(|cell| scene.distance(cell))
            .map(|distance| (distance, distance));
        let range = distances.reduce(|range, other| (range.0.min(other.0), range.1.max(other.1)));
        Self {
            ground,
            range,
            shades: std::array::from_fn(shade),
            by_tile,
        }
    }

    pub fn tile(&self, tile: TileId) -> &'static str {
        self.by_tile[tile]
    }

    pub fn heat(&self, scene: &Scene, cell: Cell) -> Option<&str> {
        let distance = scene.distance(cell)?;
        let (least, greatest) = self.range?;
        let share = (distance - least) as f64 / (greatest - least).max(1) as f64;
        Some(&self.shades[(share * (SHADES - 1) as f64).round() as usize])
    }
}

fn shade(index: usize) -> String {
    let position = (index * (HEAT.len() - 1)) as f64 / (SHADES - 1) as f64;
    let below = (position as usize).min(HEAT.len() - 2);
    let mix = |channel: usize| {
        let (low, high) = (HEAT[below][channel], HEAT[below + 1][channel]);
        (low + (high - low) * (position - below as f64)) as u8
    };
    format!("#{:02x}{:02x}{:02x}", mix(0), mix(1), mix(2))
}
