//! The key beside the board.

use indexmap::IndexSet;
use svg::Node;
use svg::node::element::{Group, Path, Rectangle};

use super::arrows::{arrowhead, badge, cross, ring};
use super::layout::{PictureLayout, Vec2};
use super::palette::{ColorPalette, DESTROYED, GOAL, INK, MUTED, ROUTE, SHADES, SPREAD, START};
use super::shapes::{rectangle, stroke, text, text_width};
use super::tokens::{FigureToken, outline, placed};
use crate::solve::Way;
use crate::tools::view::frames::Timeline;
use crate::tools::view::scene::{MOST_SYMBOLS_LISTED, Scene};

const LINE: f64 = 28.0;
const SIZE: f64 = 15.0;
const SHADE_WIDTH: f64 = 7.0;

struct Legend {
    group: Group,
    /// The left end of the middle of the next line.
    at: Vec2,
    right: f64,
}

/// The legend of a still picture, and its bottom right corner.
pub fn of_still(
    scene: &Scene,
    layout: &PictureLayout,
    palette: &ColorPalette,
    tokens: &[FigureToken],
) -> (Group, Vec2) {
    let mut legend = Legend::of_tiles(scene, layout, palette, 0.0);
    legend.tokens(tokens);
    if tokens.iter().any(|token| token.last_place(scene).is_some()) {
        legend.entry(placed(outline(24.0), legend.icon()), "where one ends");
    }
    for (cells, color, name) in [
        (&scene.starts, START, "start"),
        (&scene.goals, GOAL, "goal"),
    ] {
        if cells.iter().any(|&cell| scene.shows(cell)) {
            legend.entry(ring(legend.icon(), 8.0, color), name);
        }
    }
    if scene.steps.iter().any(|step| step.way != Way::Nowhere) {
        let (tail, tip) = (legend.at, legend.at + Vec2::new(36.0, 0.0));
        let head = Path::new()
            .set("d", arrowhead(tip, Vec2::new(1.0, 0.0), 10.0))
            .set("fill", ROUTE);
        let arrow = Group::new()
            .add(stroke(format!("M{tail}h28"), ROUTE, 2.5))
            .add(head);
        legend.entry(
            arrow.add(badge("1", tail + Vec2::new(14.0, 0.0), 10.0, ROUTE)),
            "route, by turn",
        );
    }
    legend.destroyed(scene);
    if let Some(range) = palette.range {
        legend.scale(palette, range);
    }
    legend.finish(layout)
}

pub fn of_animation(
    scene: &Scene,
    layout: &PictureLayout,
    palette: &ColorPalette,
    tokens: &[FigureToken],
    timeline: &Timeline,
) -> (Group, Vec2) {
    let mut legend = Legend::of_tiles(scene, layout, palette, layout.rim);
    legend.tokens(tokens);
    for spread in scene.spreads() {
        let (_, name) = scene.source_of(spread);
        let name = name.replace('`', "");
        legend.entry(legend.swatch(SPREAD), &format!("reached from {name}"));
    }
    legend.destroyed(scene);
    if let Some(omission) = timeline.omission() {
        legend.line(&omission, 0.0);
    }
    legend.finish(layout)
}

impl Legend {
    /// `room` is left free for a token that has gone off the board.
    fn of_tiles(scene: &Scene, layout: &PictureLayout, palette: &ColorPalette, room: f64) -> Self {
        let at = Vec2::new(layout.end.x + room + 28.0, layout.panel_corner(0).y + 10.0);
        let mut legend = Self {
            group: Group::new(),
            at,
            right: at.x,
        };
        for entry in &scene.legend {
            let name = format!(
                "{}\u{a0} {}",
                scene.symbols(entry),
                scene.tile_name(entry.tile)
            );
            legend.entry(legend.swatch(palette.tile(entry.tile)), &name);
        }
        legend.at.y += LINE / 2.0;
        legend
    }

    fn swatch(&self, color: &str) -> Rectangle {
        let swatch = rectangle(self.icon() - Vec2::new(10.0, 10.0), 20.0, 20.0).set("rx", 3);
        swatch
            .set("fill", color)
            .set("stroke", MUTED)
            .set("stroke-width", 0.5)
    }

    /// A line for each group of figures, with its first few symbols.
    fn tokens(&mut self, tokens: &[FigureToken]) {
        for group in tokens.chunk_by(|token, next| token.name == next.name) {
            let symbols: IndexSet<&str> = group.iter().map(|token| token.symbol.as_str()).collect();
            let mut listed: Vec<&str> = symbols.iter().copied().take(MOST_SYMBOLS_LISTED).collect();
            if symbols.len() > listed.len() {
                listed.push("…");
            }
            let name = format!("{}\u{a0} {}", listed.join(" "), group[0].name);
            self.entry(placed(group[0].icon(), self.icon()), name.trim_start());
        }
    }

    fn destroyed(&mut self, scene: &Scene) {
        if scene.steps.iter().any(|step| step.destroys) {
            let mark = stroke(cross(self.icon(), 7.0), DESTROYED, 3.0);
            self.entry(mark.set("stroke-linecap", "round"), "destroyed");
        }
    }

    fn finish(mut self, layout: &PictureLayout) -> (Group, Vec2) {
        if layout.sample > 1 {
            self.line(
                &format!("one row and column in {} is drawn", layout.sample),
                0.0,
            );
        }
        (self.group, Vec2::new(self.right, self.at.y - LINE / 2.0))
    }

    fn icon(&self) -> Vec2 {
        self.at + Vec2::new(18.0, 0.0)
    }

    fn entry(&mut self, icon: impl Node, name: &str) {
        self.group.append(icon);
        self.line(name, 44.0);
    }

    fn line(&mut self, content: &str, indent: f64) {
        self.group.append(
            text(content, self.at + Vec2::new(indent, 0.0), SIZE, INK).set("text-anchor", "start"),
        );
        self.right = self
            .right
            .max(self.at.x + indent + text_width(content, SIZE));
        self.at.y += LINE;
    }

    fn scale(&mut self, palette: &ColorPalette, (least, greatest): (i64, i64)) {
        self.at.y += LINE / 2.0;
        self.line("least cost from the start", 0.0);
        for (shade, index) in palette.shades.iter().zip(0..) {
            let corner = self.at + Vec2::new(SHADE_WIDTH * f64::from(index), -14.0);
            self.group
                .append(rectangle(corner, SHADE_WIDTH + 0.5, 16.0).set("fill", shade.as_str()));
        }
        for (number, x, anchor) in [
            (least, 0.0, "start"),
            (greatest, SHADE_WIDTH * SHADES as f64, "end"),
        ] {
            let label = text(
                &number.to_string(),
                self.at + Vec2::new(x, 14.0),
                12.0,
                MUTED,
            );
            self.group.append(label.set("text-anchor", anchor));
        }
        self.at.y += LINE * 1.5;
    }
}
