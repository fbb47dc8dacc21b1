//! The cells, with their symbols, distances and coordinates.

use indexmap::IndexMap;
use svg::Node;
use svg::node::element::Group;

use super::layout::{PictureLayout, Vec2};
use super::palette::{ColorPalette, INK, MUTED};
use super::shapes::{fitted, rectangle, stroke, text, text_width};
use crate::Cell;
use crate::lang::model::TileId;
use crate::tools::view::scene::{LegendEntry, Scene};

/// Where cells are too small for symbols, a tile with at most one cell in this many keeps its own colour.
const RARE: usize = 100;

pub fn draw(scene: &Scene, layout: &PictureLayout, palette: &ColorPalette) -> Group {
    let mut group = Group::new();
    let cells: usize = scene.legend.iter().map(|entry| entry.cells).sum();
    let mut keeps_color = vec![false; scene.model.tiles.len()];
    for entry in &scene.legend {
        keeps_color[entry.tile] = scene.model.solid.has(entry.tile)
            || scene.is_landmark(entry.tile)
            || !layout.is_detailed() && entry.cells <= cells / RARE;
    }
    let color = |cell: Cell| {
        let tile = scene.tile(cell);
        match palette.heat(scene, cell) {
            Some(heat) if !keeps_color[tile] => heat,
            _ => palette.tile(tile),
        }
    };
    for level in scene.levels.clone() {
        group.append(fills(scene, layout, level, color));
        frame(scene, layout, level, &mut group);
    }
    if layout.is_detailed() {
        scene.cells().for_each(|cell| {
            details(
                scene,
                layout,
                palette,
                cell,
                (scene.tile(cell), scene.text(cell)),
                &mut group,
            )
        });
    }
    group
}

/// One path for each colour, with a thick line for each run of cells, so that a large board stays a small file.
fn fills<'c>(
    scene: &Scene,
    layout: &PictureLayout,
    level: i64,
    color: impl Fn(Cell) -> &'c str,
) -> Group {
    // Each path so far, with the column and row at which its pen rests.
    let mut paths: IndexMap<&str, (String, i64, i64)> = IndexMap::new();
    for (row, y) in scene.rows.clone().step_by(layout.sample).zip(0..) {
        let colors: Vec<&str> = scene
            .cols
            .clone()
            .step_by(layout.sample)
            .map(|col| color(Cell::new(level, row, col)))
            .collect();
        let mut x = 0;
        for run in colors.chunk_by(|color, next| color == next) {
            let (data, pen_x, pen_y) = paths
                .entry(run[0])
                .or_insert_with(|| ("M0 .5".into(), 0, 0));
            *data += &format!("m{} {}h{}", x - *pen_x, y - *pen_y, run.len());
            x += run.len() as i64;
            (*pen_x, *pen_y) = (x, y);
        }
    }
    let transform = format!(
        "translate({}) scale({})",
        layout.panel_corner(level),
        layout.unit * layout.sample as f64
    );
    let group = Group::new()
        .set("transform", transform)
        .set("shape-rendering", "crispEdges");
    paths.into_iter().fold(group, |group, (color, (data, ..))| {
        group.add(stroke(data, color, 1.0))
    })
}

/// A level's grid lines, outline, coordinates and name.
fn frame(scene: &Scene, layout: &PictureLayout, level: i64, group: &mut Group) {
    let corner = layout.panel_corner(level);
    let unit = layout.unit;
    let on_row = |row| Cell::new(level, row, scene.cols.start);
    let on_col = |col| Cell::new(level, scene.rows.start, col);
    if unit >= 10.0 && layout.sample == 1 {
        let across = scene
            .rows
            .clone()
            .skip(1)
            .map(|row| format!("M{}h{}", layout.corner(on_row(row)), layout.panel.x));
        let down = scene
            .cols
            .clone()
            .skip(1)
            .map(|col| format!("M{}v{}", layout.corner(on_col(col)), layout.panel.y));
        group.append(stroke(across.chain(down).collect(), INK, 1.0).set("opacity", 0.14));
    }
    // The outline leaves out the margin.
    let size = scene.view.case.data.board.size;
    let outline = rectangle(
        layout.corner(Cell::new(level, 0, 0)),
        size.width as f64 * unit,
        size.height as f64 * unit,
    );
    group.append(
        outline
            .set("fill", "none")
            .set("stroke", INK)
            .set("stroke-width", 1.5),
    );

    let spacing = |room: f64| {
        let mut round_numbers =
            (0..10).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        round_numbers
            .find(|&every| every as f64 * unit >= room)
            .unwrap_or(i64::MAX)
    };
    let (row_spacing, col_spacing) = (
        spacing(24.0),
        spacing(text_width(&scene.cols.end.to_string(), 12.0) + 12.0),
    );
    for row in scene.rows.clone().filter(|row| row % row_spacing == 0) {
        let at = layout.within(on_row(row), 0.0, 0.5) - Vec2::new(layout.rim + 8.0, 0.0);
        group.append(text(&row.to_string(), at, 12.0, MUTED).set("text-anchor", "end"));
    }
    for col in scene.cols.clone().filter(|col| col % col_spacing == 0) {
        let at = layout.within(on_col(col), 0.5, 0.0) - Vec2::new(0.0, layout.rim + 11.0);
        group.append(text(&col.to_string(), at, 12.0, MUTED));
    }
    if scene.view.has_levels() {
        let name = text(
            &format!("level {level}"),
            corner - Vec2::new(0.0, layout.rim + 32.0),
            15.0,
            INK,
        );
        group.append(name.set("text-anchor", "start").set("font-weight", "bold"));
    }
}

/// The symbol goes top left and the distance bottom right, which leaves the middle to the route. Where the tiles
/// themselves are what moves, the symbol takes the middle.
pub fn details(
    scene: &Scene,
    layout: &PictureLayout,
    palette: &ColorPalette,
    cell: Cell,
    (tile, symbol): (TileId, String),
    group: &mut Group,
) {
    let unit = layout.unit;
    let is_wall = scene.model.tiles[tile].solid && scene.model.tiles[tile].destruction.is_none();
    let ink = if is_wall { "#fff" } else { INK };
    let size = fitted(&symbol, (unit * 0.22).clamp(9.0, 15.0), unit * 0.8);
    let width = text_width(&symbol, size).max(size * 0.7) + size * 0.6;
    let height = size * 1.3;
    let corner = layout.corner(cell) + Vec2::new(1.5, 1.5);
    if is_wall && scene.distance(cell).is_none() {
        let size = fitted(&symbol, unit * 0.34, unit * 0.8);
        return group.append(text(&symbol, layout.center(cell), size, ink).set("opacity", 0.6));
    }
    let is_uniform = |entry: &LegendEntry| entry.tile == tile && entry.has_one_symbol();
    let is_blank = Some(tile) == palette.ground && scene.legend.iter().any(is_uniform);
    if !is_blank && layout.centres_symbols {
        let size = fitted(&symbol, unit * 0.5, unit * 0.8);
        group.append(text(&symbol, layout.center(cell), size, ink).set("font-weight", "bold"));
    } else if !is_blank {
        if Some(tile) != palette.ground && !scene.model.solid.has(tile) {
            group.append(
                rectangle(corner, width, height)
                    .set("rx", 3)
                    .set("fill", palette.tile(tile)),
            );
        }
        group.append(
            text(&symbol, corner + Vec2::new(width, height) * 0.5, size, ink)
                .set("font-weight", "bold"),
        );
    }
    if let Some(distance) = scene.distance(cell).map(|distance| distance.to_string()) {
        let size = fitted(&distance, (unit * 0.2).clamp(8.0, 14.0), unit * 0.85);
        let at = layout.within(cell, 0.95, 0.97) - Vec2::new(0.0, size * 0.55);
        group.append(
            text(&distance, at, size, ink)
                .set("text-anchor", "end")
                .set("opacity", 0.7),
        );
    }
}
