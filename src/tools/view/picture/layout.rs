//! Where each cell lies in the picture.

use std::fmt;
use std::ops::{Add, Mul, Sub};

use crate::Cell;
use crate::solve::Step;
use crate::tools::view::scene::Scene;

pub const PADDING: f64 = 24.0;
const TOP: f64 = 56.0;
/// The room that the board is fitted into, unless its cells would be too small.
const ROOM: Vec2 = Vec2::new(1100.0, 900.0);
const LARGEST_UNIT: f64 = 80.0;
const LEAST_DETAILED_UNIT: f64 = 26.0;
/// Of a larger board, only evenly spaced cells are drawn.
const MOST_CELLS_DRAWN: f64 = 400_000.0;
const LONGEST_SIDE_DRAWN: f64 = 4000.0;

/// A position or a displacement, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vec2 {
    pub x: f64,
    pub y: f64,
}

pub struct PictureLayout {
    /// The side of a cell.
    pub unit: f64,
    /// One cell in this many is drawn, along each axis.
    pub sample: usize,
    pub centres_symbols: bool,
    /// The size of one level.
    pub panel: Vec2,
    /// Room around each level for arrows that leave it.
    pub rim: f64,
    /// The bottom right of the last level.
    pub end: Vec2,
    /// The top left of the first level, and the offset from one level to the next.
    origin: Vec2,
    pitch: Vec2,
    panels_across: i64,
    first: Cell,
}

impl PictureLayout {
    pub fn new(scene: &Scene) -> Self {
        let [levels, rows, cols] = [&scene.levels, &scene.rows, &scene.cols]
            .map(|span| (span.end - span.start).max(1) as f64);
        let across = (levels * rows / cols * 3.0)
            .sqrt()
            .ceil()
            .clamp(1.0, levels);
        let down = (levels / across).ceil();
        let fitting = (ROOM.x / (cols * across)).min(ROOM.y / (rows * down));
        let sample = (levels * rows * cols / MOST_CELLS_DRAWN)
            .sqrt()
            .max(rows.max(cols) / LONGEST_SIDE_DRAWN)
            .ceil();
        let unit = fitting.floor().clamp(2.0 / sample, LARGEST_UNIT);
        let crosses = |step: &Step| {
            !scene.shows(step.to) || step.from.plus(scene.travel(step)) != Some(step.to)
        };
        let leaves = scene.steps.iter().any(crosses);
        let rim = if leaves {
            (unit * 0.5).max(12.0).round()
        } else {
            0.0
        };
        let caption = if scene.view.has_levels() { 26.0 } else { 0.0 };
        let before = Vec2::new(28.0 + rim, 20.0 + rim + caption);
        let panel = Vec2::new(cols * unit, rows * unit);
        let pitch = before + panel + Vec2::new(rim + 16.0, rim + 16.0);
        let corner = Vec2::new(PADDING, TOP);
        Self {
            unit,
            sample: sample as usize,
            centres_symbols: scene.model.blocks_change_board(),
            panel,
            rim,
            end: corner + Vec2::new(pitch.x * across - 16.0, pitch.y * down - 16.0),
            origin: corner + before,
            pitch,
            panels_across: across as i64,
            first: Cell::flat(scene.rows.start, scene.cols.start),
        }
    }

    /// Whether a cell has room for text.
    pub fn is_detailed(&self) -> bool {
        self.unit >= LEAST_DETAILED_UNIT
    }

    pub fn panel_corner(&self, level: i64) -> Vec2 {
        let (across, down) = (level % self.panels_across, level / self.panels_across);
        self.origin + Vec2::new(self.pitch.x * across as f64, self.pitch.y * down as f64)
    }

    pub fn corner(&self, cell: Cell) -> Vec2 {
        let within = Vec2::new(
            cell.col as f64 - self.first.col as f64,
            cell.row as f64 - self.first.row as f64,
        );
        self.panel_corner(cell.level) + within * self.unit
    }

    /// A point of a cell, from (0, 0) at its top left to (1, 1).
    pub fn within(&self, cell: Cell, x: f64, y: f64) -> Vec2 {
        self.corner(cell) + Vec2::new(x, y) * self.unit
    }

    pub fn center(&self, cell: Cell) -> Vec2 {
        self.within(cell, 0.5, 0.5)
    }

    /// `from + way`, cut short at the rim of `level`.
    pub fn clipped(&self, level: i64, from: Vec2, way: Vec2) -> Vec2 {
        let inside = from - self.panel_corner(level);
        let share = |at: f64, way: f64, length: f64| {
            let room = if way > 0.0 { length - at } else { at } + self.rim;
            if way.abs() > room {
                room / way.abs()
            } else {
                1.0
            }
        };
        from + way * share(inside.x, way.x, self.panel.x).min(share(inside.y, way.y, self.panel.y))
    }
}

impl Vec2 {
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The greater of each coordinate.
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The same direction, with length 1.
    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-9))
    }

    /// A quarter turn clockwise.
    pub fn right(self) -> Self {
        Self::new(-self.y, self.x)
    }
}

/// To a tenth of a pixel, which keeps files small.
pub fn rounded(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}

impl fmt::Display for Vec2 {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", rounded(self.x), rounded(self.y))
    }
}

impl Add for Vec2 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}
