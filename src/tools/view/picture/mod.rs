//! The board as an SVG picture.

mod animation;
mod arrows;
mod layout;
mod legend;
mod palette;
mod shapes;
mod tiles;
mod tokens;

use svg::Document;
use svg::node::element::{Group, Title};

use super::frames::Timeline;
use super::scene::Scene;
use animation::Animation;
use layout::{PADDING, PictureLayout, Vec2};
use palette::{ColorPalette, INK};
use shapes::{rectangle, text, text_width};

const TITLE_SIZE: f64 = 22.0;

pub fn draw(mut scene: Scene) -> String {
    let mut timeline = Timeline::new(&scene);
    // The rings and the arrows stand for a lone piece.
    timeline
        .groups
        .retain(|group| !group.is_piece || scene.has_pieces());
    timeline.lift_figures(&mut scene);
    let scene = &scene;
    let layout = PictureLayout::new(scene);
    let palette = ColorPalette::new(scene);
    let tokens = tokens::tokens(scene, &timeline);
    let (legend, end) = legend::of_still(scene, &layout, &palette, &tokens);
    let mut layers = vec![tiles::draw(scene, &layout, &palette)];
    if !tokens.is_empty() {
        layers.push(tokens::at_both_ends(scene, &layout, &tokens));
    }
    layers.extend([arrows::draw(scene, &layout), legend]);
    document(scene, layers, end.max(layout.end))
}

pub fn animate(mut scene: Scene) -> String {
    let mut timeline = Timeline::new(&scene);
    timeline.lift_figures(&mut scene);
    let scene = &scene;
    let layout = PictureLayout::new(scene);
    let palette = ColorPalette::new(scene);
    let tokens = tokens::tokens(scene, &timeline);
    let (legend, legend_end) = legend::of_animation(scene, &layout, &palette, &tokens, &timeline);
    let animation = Animation::new(scene, &timeline, &layout);
    let (captions, captions_end) = animation.captions();
    let layers = vec![
        tiles::draw(scene, &layout, &palette),
        animation.board(&palette, &tokens),
        captions,
        legend,
    ];
    document(scene, layers, legend_end.max(captions_end))
}

/// `end` is the bottom right corner of the layers.
fn document(scene: &Scene, layers: Vec<Group>, end: Vec2) -> String {
    let heading = scene.view.heading();
    let width = (end.x.max(PADDING + text_width(&heading, TITLE_SIZE)) + PADDING).ceil();
    let height = (end.y + PADDING).ceil();
    let title = text(&heading, Vec2::new(PADDING, PADDING + 8.0), TITLE_SIZE, INK);
    let document = Document::new()
        .set("viewBox", (0.0, 0.0, width, height))
        .set("width", width)
        .set("height", height)
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("text-anchor", "middle")
        .set("role", "img")
        .add(Title::new(&heading))
        .add(rectangle(Vec2::new(0.0, 0.0), width, height).set("fill", "#fff"))
        .add(title.set("text-anchor", "start").set("font-weight", "bold"));
    format!("{}\n", layers.into_iter().fold(document, Document::add))
}
