//! The board as an SVG picture.

mod arrows;
mod layout;
mod legend;
mod palette;
mod shapes;
mod tiles;

use svg::Document;
use svg::node::element::Title;

use super::scene::Scene;
use layout::{Layout, PADDING, Point};
use palette::{INK, Palette};
use shapes::{rectangle, text, text_width};

const TITLE_SIZE: f64 = 22.0;

pub fn draw(scene: &Scene) -> String {
    let layout = Layout::new(scene);
    let palette = Palette::new(scene);
    let heading = scene.view.heading();
    let (legend, legend_end) = legend::draw(scene, &layout, &palette);
    let width = (legend_end.x.max(PADDING + text_width(&heading, TITLE_SIZE)) + PADDING).ceil();
    let height = (legend_end.y.max(layout.end.y) + PADDING).ceil();
    let title = text(
        &heading,
        Point::new(PADDING, PADDING + 8.0),
        TITLE_SIZE,
        INK,
    );
    let document = Document::new()
        .set("viewBox", (0.0, 0.0, width, height))
        .set("width", width)
        .set("height", height)
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("text-anchor", "middle")
        .set("role", "img")
        .add(Title::new(&heading))
        .add(rectangle(Point::new(0.0, 0.0), width, height).set("fill", "#fff"))
        .add(title.set("text-anchor", "start").set("font-weight", "bold"))
        .add(tiles::draw(scene, &layout, &palette))
        .add(arrows::draw(scene, &layout))
        .add(legend);
    format!("{document}\n")
}
