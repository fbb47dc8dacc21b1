//! The few SVG elements that the picture is made of.

use svg::node::element::{Circle, Path, Rectangle, Text};
use unicode_width::UnicodeWidthStr;

use super::layout::{Vec2, rounded};
use crate::base::error::abridged;

pub fn rectangle(corner: Vec2, width: f64, height: f64) -> Rectangle {
    let placed = Rectangle::new()
        .set("x", rounded(corner.x))
        .set("y", rounded(corner.y));
    placed
        .set("width", rounded(width))
        .set("height", rounded(height))
}

pub fn circle(center: Vec2, radius: f64) -> Circle {
    Circle::new()
        .set("cx", rounded(center.x))
        .set("cy", rounded(center.y))
        .set("r", rounded(radius))
}

pub fn stroke(data: String, color: &str, width: f64) -> Path {
    Path::new()
        .set("d", data)
        .set("fill", "none")
        .set("stroke", color)
        .set("stroke-width", rounded(width))
}

/// Centred on `at` from top to bottom. What XML forbids even when escaped is replaced.
pub fn text(content: &str, at: Vec2, size: f64, color: &str) -> Text {
    let placed = Text::new(abridged(content).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"));
    let placed = placed
        .set("x", rounded(at.x))
        .set("y", rounded(at.y + size * 0.35));
    placed.set("font-size", rounded(size)).set("fill", color)
}

/// An estimate, since the font is the viewer's choice.
pub fn text_width(content: &str, size: f64) -> f64 {
    content.width() as f64 * size * 0.58
}

/// The largest size up to `size` at which the text fits in `room`.
pub fn fitted(content: &str, size: f64, room: f64) -> f64 {
    size.min(room / text_width(content, 1.0))
}
