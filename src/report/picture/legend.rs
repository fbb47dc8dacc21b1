//! The key beside the board.

use svg::Node;
use svg::node::element::{Group, Path};

use super::arrows::{arrowhead, badge, cross, ring};
use super::layout::{Layout, Point};
use super::palette::{DESTROYED, GOAL, INK, MUTED, Palette, ROUTE, SHADES, START};
use super::shapes::{rectangle, stroke, text, text_width};
use crate::report::scene::Scene;

const LINE: f64 = 28.0;
const SIZE: f64 = 15.0;
const SHADE_WIDTH: f64 = 7.0;

struct Legend {
    group: Group,
    /// The left end of the middle of the next line.
    at: Point,
    right: f64,
}

/// Also gives its bottom right corner.
pub fn draw(scene: &Scene, layout: &Layout, palette: &Palette) -> (Group, Point) {
    let at = Point::new(layout.end.x + 28.0, layout.panel_corner(0).y + 10.0);
    let mut legend = Legend {
        group: Group::new(),
        at,
        right: at.x,
    };
    for entry in &scene.legend {
        let swatch = rectangle(legend.icon() - Point::new(10.0, 10.0), 20.0, 20.0).set("rx", 3);
        let swatch = swatch
            .set("fill", palette.tile(entry.tile))
            .set("stroke", MUTED)
            .set("stroke-width", 0.5);
        legend.entry(
            swatch,
            &format!(
                "{}\u{a0} {}",
                scene.symbols(entry),
                scene.tile_name(entry.tile)
            ),
        );
    }
    legend.at.y += LINE / 2.0;
    for (cells, color, name) in [
        (&scene.starts, START, "start"),
        (&scene.goals, GOAL, "goal"),
    ] {
        if cells.iter().any(|&cell| scene.shows(cell)) {
            legend.entry(ring(legend.icon(), 8.0, color), name);
        }
    }
    if !scene.steps.is_empty() {
        let (tail, tip) = (legend.at, legend.at + Point::new(36.0, 0.0));
        let head = Path::new()
            .set("d", arrowhead(tip, Point::new(1.0, 0.0), 10.0))
            .set("fill", ROUTE);
        let arrow = Group::new()
            .add(stroke(format!("M{tail}h28"), ROUTE, 2.5))
            .add(head);
        legend.entry(
            arrow.add(badge("1", tail + Point::new(14.0, 0.0), 10.0, ROUTE)),
            "route, by turn",
        );
    }
    if scene.steps.iter().any(|step| step.destroys) {
        legend.entry(
            stroke(cross(legend.icon(), 7.0), DESTROYED, 3.0).set("stroke-linecap", "round"),
            "destroyed",
        );
    }
    if let Some(range) = palette.range {
        legend.scale(palette, range);
    }
    if layout.sample > 1 {
        legend.line(
            &format!("one row and column in {} is drawn", layout.sample),
            0.0,
        );
    }
    (
        legend.group,
        Point::new(legend.right, legend.at.y - LINE / 2.0),
    )
}

impl Legend {
    fn icon(&self) -> Point {
        self.at + Point::new(18.0, 0.0)
    }

    fn entry(&mut self, icon: impl Node, name: &str) {
        self.group.append(icon);
        self.line(name, 44.0);
    }

    fn line(&mut self, content: &str, indent: f64) {
        self.group.append(
            text(content, self.at + Point::new(indent, 0.0), SIZE, INK).set("text-anchor", "start"),
        );
        self.right = self
            .right
            .max(self.at.x + indent + text_width(content, SIZE));
        self.at.y += LINE;
    }

    fn scale(&mut self, palette: &Palette, (least, greatest): (i64, i64)) {
        self.at.y += LINE / 2.0;
        self.line("least cost from the start", 0.0);
        for (shade, index) in palette.shades.iter().zip(0..) {
            let corner = self.at + Point::new(SHADE_WIDTH * f64::from(index), -14.0);
            self.group
                .append(rectangle(corner, SHADE_WIDTH + 0.5, 16.0).set("fill", shade.as_str()));
        }
        for (number, x, anchor) in [
            (least, 0.0, "start"),
            (greatest, SHADE_WIDTH * SHADES as f64, "end"),
        ] {
            let label = text(
                &number.to_string(),
                self.at + Point::new(x, 14.0),
                12.0,
                MUTED,
            );
            self.group.append(label.set("text-anchor", anchor));
        }
        self.at.y += LINE * 1.5;
    }
}
