//! The figures, as tokens that lie on the tiles.

use indexmap::IndexMap;
use svg::Node;
use svg::node::element::Group;

use super::arrows::ring;
use super::layout::{PictureLayout, Vec2, rounded};
use super::palette::{INK, START, TOKENS};
use super::shapes::{circle, fitted, rectangle, text};
use crate::Cell;
use crate::base::cell::Offset;
use crate::tools::view::frames::{self, Figure, Timeline};
use crate::tools::view::scene::Scene;

/// A group with more figures than this is not drawn.
const MOST_TOKENS: usize = 20_000;
/// The part of a cell's side that a token takes, so that the tile shows round it.
const SIDE: f64 = 0.74;
const OUTLINE_SIDE: f64 = 0.86;
/// The piece is drawn as if cells had at least this side, so that it shows on a large board.
const LEAST_PIECE_UNIT: f64 = 14.0;

pub struct FigureToken<'a> {
    pub figure: &'a Figure,
    pub name: &'a str,
    pub symbol: String,
    /// Whether it is the piece, in rules without `pieces`.
    is_lone_piece: bool,
    is_piece: bool,
    color: &'static str,
}

/// The tokens in drawing order. Equal symbols get equal colours, so that a part of the piece looks like it.
pub fn tokens<'a>(scene: &Scene, timeline: &'a Timeline) -> Vec<FigureToken<'a>> {
    let mut colors: IndexMap<String, &str> = IndexMap::new();
    let lone_piece = timeline
        .groups
        .iter()
        .filter(|group| group.is_piece && !scene.has_pieces());
    colors.extend(
        lone_piece
            .filter(|_| !scene.model.drawings.is_empty())
            .map(|group| (group.figures[0].symbol.clone(), START)),
    );
    let mut tokens = Vec::new();
    let is_small = |group: &&frames::FigureGroup| group.figures.len() <= MOST_TOKENS;
    for group in timeline.groups.iter().filter(is_small) {
        let is_lone_piece = group.is_piece && !scene.has_pieces();
        for figure in &group.figures {
            let symbol = match scene.ground() {
                Some(ground) => timeline.symbol_on(ground, group, figure, scene),
                None => figure.symbol.clone(),
            };
            let next = TOKENS[colors.len() % TOKENS.len()];
            let color = if is_lone_piece {
                START
            } else {
                *colors.entry(symbol.clone()).or_insert(next)
            };
            tokens.push(FigureToken {
                figure,
                name: &group.name,
                symbol,
                is_lone_piece,
                is_piece: group.is_piece,
                color,
            });
        }
    }
    tokens
}

impl FigureToken<'_> {
    /// Centred on the origin, with its symbol in the middle or, to leave that to a route, in a corner.
    pub fn draw(&self, layout: &PictureLayout, has_symbol_aside: bool) -> Group {
        let unit = layout.unit;
        let mut group = self.body(&self.figure.shape, unit);
        if !layout.is_detailed() || self.symbol.is_empty() {
            return group;
        }
        let (at, size) = if has_symbol_aside {
            (Vec2::new(-0.23, -0.22) * unit, unit * 0.24)
        } else {
            (Vec2::new(0.0, 0.0), unit * 0.42)
        };
        let size = fitted(&self.symbol, size, size * 1.3);
        let ink = if self.color == START { "#fff" } else { INK };
        for &part in &self.figure.shape {
            let symbol = text(&self.symbol, at + way(part) * unit, size, ink);
            group.append(symbol.set("font-weight", "bold"));
        }
        group
    }

    /// The token as the legend shows it.
    pub fn icon(&self) -> Group {
        self.body(&[Offset::STAY], 26.0)
    }

    /// Where it ends, unless that is where it began or, as for a piece, the arrows show it.
    pub fn last_place(&self, scene: &Scene) -> Option<Cell> {
        let last = self.figure.cell(scene.steps.len());
        last.filter(|_| !self.is_piece && last != self.figure.cell(0))
    }

    fn body(&self, shape: &[Offset], unit: f64) -> Group {
        let mut group = Group::new().set("fill", self.color);
        let origin = Vec2::new(0.0, 0.0);
        if self.is_lone_piece {
            let unit = unit.max(LEAST_PIECE_UNIT);
            if self.symbol.is_empty() {
                return group.add(ring(origin, unit * 0.42, START));
            }
            return group.add(circle(origin, unit * SIDE / 2.0).set("stroke", "#fff"));
        }
        for &part in shape {
            group.append(square(part, unit, SIDE));
            // A square between two parts joins them.
            for side in [Offset::flat(0, 1), Offset::flat(1, 0)] {
                if part
                    .plus(side)
                    .is_some_and(|next| shape.binary_search(&next).is_ok())
                {
                    let corner = way(part) + way(side) * 0.5 - Vec2::new(SIDE, SIDE) * 0.5;
                    group.append(rectangle(corner * unit, SIDE * unit, SIDE * unit));
                }
            }
        }
        group
    }
}

/// A dashed square, for where a figure ends.
pub fn outline(unit: f64) -> Group {
    Group::new()
        .add(square(Offset::STAY, unit, OUTLINE_SIDE))
        .set("fill", "none")
        .set("stroke", INK)
        .set("stroke-width", rounded(unit * 0.03).max(1.0))
        .set("stroke-dasharray", rounded(unit * 0.08).max(1.0))
}

pub fn placed(group: Group, at: Vec2) -> Group {
    group.set("transform", format!("translate({at})"))
}

fn way(offset: Offset) -> Vec2 {
    Vec2::new(offset.col as f64, offset.row as f64)
}

fn square(part: Offset, unit: f64, side: f64) -> impl Node {
    let corner = (way(part) - Vec2::new(side, side) * 0.5) * unit;
    rectangle(corner, side * unit, side * unit).set("rx", rounded(unit * 0.1))
}

/// For a still picture: each figure where it begins, and an outline where it ends if that is elsewhere.
pub fn at_both_ends(scene: &Scene, layout: &PictureLayout, tokens: &[FigureToken]) -> Group {
    let mut group = Group::new();
    for token in tokens {
        if let Some(cell) = token.figure.cell(0) {
            group.append(placed(token.draw(layout, true), layout.center(cell)));
        }
    }
    for token in tokens {
        if let Some(cell) = token.last_place(scene) {
            group.append(placed(outline(layout.unit), layout.center(cell)));
        }
    }
    group
}
