//! Plays the frames. It uses SVG's own timed elements, which run where scripts may not, as in a README.
//!
//! A viewer that knows none of them shows the first frame.

use std::collections::BTreeMap;

use svg::Node;
use svg::node::element::Path;
use svg::node::element::{Animate, AnimateTransform, Group};

use super::arrows::arrowhead;
use super::arrows::cross;
use super::layout::{PictureLayout, Vec2};
use super::palette::START;
use super::palette::{ColorPalette, DESTROYED, INK, MUTED, SPREAD};
use super::shapes::{rectangle, stroke, text, text_width};
use super::tiles;
use super::tokens::{FigureToken, placed};
use crate::Cell;
use crate::semantics::eval::CellContent;
use crate::solve::Way;
use crate::tools::view::frames::{Caption, Spread, Timeline, step_of};
use crate::tools::view::scene::Scene;

const SECONDS_PER_FRAME: f64 = 0.6;
/// A long route is played faster, to end in this time.
const MOST_SECONDS: f64 = 40.0;
/// The first and the last frame stay this much longer.
const SECONDS_OF_PAUSE: f64 = 1.2;
/// The part of a frame's time in which figures glide to their places.
const GLIDE: f64 = 0.55;
const CAPTION_SIZE: f64 = 17.0;
const CAPTION_LINE: f64 = 24.0;

pub struct Animation<'a> {
    scene: &'a Scene<'a>,
    timeline: &'a Timeline,
    layout: &'a PictureLayout,
    seconds_per_frame: f64,
    seconds: f64,
}

impl<'a> Animation<'a> {
    pub fn new(scene: &'a Scene<'a>, timeline: &'a Timeline, layout: &'a PictureLayout) -> Self {
        let frames = timeline.turns.len() as f64;
        let seconds_per_frame = SECONDS_PER_FRAME.min(MOST_SECONDS / frames);
        Self {
            scene,
            timeline,
            layout,
            seconds_per_frame,
            seconds: frames * seconds_per_frame + 2.0 * SECONDS_OF_PAUSE,
        }
    }

    /// The first frame that shows what this turn did.
    fn frame_of(&self, turn: usize) -> usize {
        self.timeline.turns.partition_point(|&shown| shown < turn)
    }

    /// A time as a fraction of the whole loop. `within` is the fraction of `frame` that has passed.
    fn time(&self, frame: usize, within: f64) -> f64 {
        if frame == 0 {
            return 0.0;
        }
        (SECONDS_OF_PAUSE + (frame as f64 + within) * self.seconds_per_frame) / self.seconds
    }

    fn looping<N: Node>(&self, mut node: N, keys: &[(f64, String)]) -> N {
        let times: Vec<String> = keys.iter().map(|(time, _)| short(*time)).collect();
        let values: Vec<&str> = keys.iter().map(|(_, value)| value.as_str()).collect();
        node.assign("keyTimes", times.join(";"));
        node.assign("values", values.join(";"));
        node.assign("dur", format!("{}s", short(self.seconds)));
        node.assign("repeatCount", "indefinite");
        node
    }

    /// Shows a group from one time until another, or until the loop ends.
    fn shown(&self, group: Group, from: f64, until: Option<f64>) -> Group {
        let first = if from == 0.0 { "visible" } else { "hidden" };
        let mut keys = vec![(0.0, first.to_owned())];
        if from > 0.0 {
            keys.push((from, "visible".into()));
        }
        keys.extend(until.map(|until| (until, "hidden".into())));
        if keys.len() == 1 {
            return group;
        }
        let switch = Animate::new()
            .set("attributeName", "visibility")
            .set("calcMode", "discrete");
        group
            .set("visibility", first)
            .add(self.looping(switch, &keys))
    }

    /// The animated layer: changed cells, spreading maps and tokens.
    pub fn board(&self, palette: &ColorPalette, tokens: &[FigureToken]) -> Group {
        let mut group = Group::new();
        let destroyed = self
            .timeline
            .destroyed
            .iter()
            .map(|&(turn, cell)| (turn, cell, None));
        let changes = self
            .timeline
            .changes
            .iter()
            .map(|&(turn, cell, content)| (turn, cell, Some(content)));
        let mut all = Vec::from_iter(destroyed.chain(changes));
        all.sort_by_key(|change| change.0);
        // Of the changes to a cell that one frame shows, only the last is drawn.
        let last = BTreeMap::from_iter(
            all.into_iter()
                .map(|(turn, cell, content)| ((self.frame_of(turn), cell), content)),
        );
        for ((frame, cell), content) in last {
            let drawn = self.changed_cell(cell, content, palette);
            group.append(self.shown(drawn, self.time(frame, GLIDE / 2.0), None));
        }
        for spread in self.scene.spreads() {
            self.spread(spread, &mut group);
        }
        for token in tokens {
            group.append(self.token(token));
        }
        group
    }

    /// With no content, it has been destroyed.
    fn changed_cell(
        &self,
        cell: Cell,
        content: Option<CellContent>,
        palette: &ColorPalette,
    ) -> Group {
        let (scene, layout, unit) = (self.scene, self.layout, self.layout.unit);
        let face = content.map(|content| scene.face(content));
        let tile = face
            .as_ref()
            .map_or(scene.model.rubble(scene.tile(cell)), |face| face.0);
        let ground = rectangle(layout.corner(cell), unit, unit).set("fill", palette.tile(tile));
        let mut group = Group::new().add(ground.set("shape-rendering", "crispEdges"));
        if layout.is_detailed() {
            let lines = rectangle(
                layout.corner(cell) + Vec2::new(0.25, 0.25),
                unit - 0.5,
                unit - 0.5,
            );
            group.append(
                lines
                    .set("fill", "none")
                    .set("stroke", INK)
                    .set("stroke-width", 0.5)
                    .set("opacity", 0.14),
            );
        }
        match face {
            Some(face) if layout.is_detailed() => {
                tiles::details(scene, layout, palette, cell, face, &mut group)
            }
            Some(_) => {}
            None => {
                let mark = stroke(
                    cross(layout.center(cell), unit * 0.2),
                    DESTROYED,
                    unit * 0.05,
                );
                group.append(mark.set("stroke-linecap", "round"));
            }
        }
        group
    }

    fn spread(&self, spread: &Spread, into: &mut Group) {
        let (scene, layout) = (self.scene, self.layout);
        let costs = self
            .timeline
            .turns
            .iter()
            .map(|&turn| Caption::new(turn, scene).cost);
        let costs: Vec<i64> = costs.collect();
        let sample = layout.sample as i64;
        let is_drawn = |cell: &Cell| cell.row % sample == 0 && cell.col % sample == 0;
        let mut by_frame: BTreeMap<usize, Vec<Cell>> = BTreeMap::new();
        for cell in scene.cells().filter(is_drawn) {
            let frame = costs.partition_point(|&cost| cost < scene.time_of(spread, cell));
            if frame < costs.len() {
                by_frame.entry(frame).or_default().push(cell);
            }
        }
        let side = layout.unit * sample as f64;
        let (symbol, _) = scene.source_of(spread);
        for (frame, cells) in by_frame {
            let square = |&cell: &Cell| {
                format!(
                    "M{}h{}",
                    layout.corner(cell) + Vec2::new(0.0, side / 2.0),
                    short(side)
                )
            };
            let squares = stroke(cells.iter().map(square).collect(), SPREAD, side);
            let mut group = Group::new().add(squares.set("shape-rendering", "crispEdges"));
            for &cell in cells.iter().filter(|_| layout.is_detailed()) {
                group.append(text(&symbol, layout.center(cell), side * 0.34, INK));
            }
            into.append(self.shown(group, self.time(frame, GLIDE), None));
        }
    }

    /// Where a token on this cell is drawn. One that leaves the board stops at the rim.
    fn point(&self, cell: Cell, before: Cell) -> Vec2 {
        if self.scene.shows(cell) {
            return self.layout.center(cell);
        }
        let from = self.layout.center(before);
        let apart = |to: i64, other: i64| (to as f64 - other as f64) * self.layout.unit;
        let way = Vec2::new(apart(cell.col, before.col), apart(cell.row, before.row));
        self.layout.clipped(before.level, from, way)
    }

    /// Whether the move of this turn would mislead if it were drawn as a straight line.
    fn jumps(&self, turn: usize) -> bool {
        step_of(turn, self.scene).is_some_and(|step| {
            let travel = self.scene.travel(step);
            step.way == Way::Warp || travel.level != 0 || step.from.plus(travel) != Some(step.to)
        })
    }

    fn token(&self, token: &FigureToken) -> Group {
        let figure = token.figure;
        let (first_turn, first_cell) = figure.track[0];
        let first = self.layout.center(first_cell);
        let mut keys = vec![(0.0, first.to_string())];
        let mut at = first;
        for (index, &(turn, cell)) in figure.track.iter().enumerate().skip(1) {
            let frame = self.frame_of(turn);
            let next = figure.track.get(index + 1);
            if next.is_some_and(|&(next, _)| self.frame_of(next) == frame) {
                continue;
            }
            let leaves = if self.jumps(turn) { GLIDE } else { 0.0 };
            keys.push((self.time(frame, leaves), at.to_string()));
            at = self.point(cell, figure.track[index - 1].1);
            keys.push((self.time(frame, GLIDE), at.to_string()));
        }
        let arrival = |turn: usize| self.time(self.frame_of(turn), GLIDE);
        let mut group = placed(token.draw(self.layout, false), first);
        for (index, &(turn, _)) in figure.headings.iter().enumerate() {
            let until = figure
                .headings
                .get(index + 1)
                .map(|&(next, _)| arrival(next));
            if let Some(heading) = figure
                .heading(turn)
                .filter(|_| until != Some(arrival(turn)))
            {
                let way = Vec2::new(heading.col as f64, heading.row as f64).unit();
                let head = arrowhead(
                    way * (self.layout.unit * 0.56),
                    way,
                    self.layout.unit * 0.26,
                );
                let head = Group::new().add(Path::new().set("d", head).set("fill", START));
                group.append(self.shown(head, arrival(turn), until));
            }
        }
        if keys.len() > 1 {
            keys.push((1.0, at.to_string()));
            let glide = AnimateTransform::new()
                .set("attributeName", "transform")
                .set("type", "translate");
            group.append(self.looping(glide, &keys));
        }
        self.shown(group, arrival(first_turn), figure.end.map(arrival))
    }

    /// The frames' captions, under the board, and their bottom right corner.
    pub fn captions(&self) -> (Group, Vec2) {
        let left = self.layout.panel_corner(0).x;
        let mut all = Group::new().set("text-anchor", "start");
        let mut end = self.layout.end;
        let turns = &self.timeline.turns;
        for (frame, &turn) in turns.iter().enumerate() {
            let caption = Caption::new(turn, self.scene);
            let title = format!("turn {turn}: {}, cost {}", caption.action, caption.cost);
            let mut group = Group::new();
            let mut at = Vec2::new(left, self.layout.end.y);
            let states = caption.states.iter().map(|state| (state, MUTED));
            for (line, color) in [(&title, INK)].into_iter().chain(states) {
                at.y += CAPTION_LINE;
                group.append(text(line, at, CAPTION_SIZE, color));
                end.x = end.x.max(left + text_width(line, CAPTION_SIZE));
            }
            end.y = end.y.max(at.y + CAPTION_LINE / 2.0);
            let until = (frame + 1 < turns.len()).then(|| self.time(frame + 1, 0.0));
            all.append(self.shown(group, self.time(frame, 0.0), until));
        }
        (all, end)
    }
}

/// Rounds to five places, which keeps the times of a thousand frames distinct.
fn short(number: f64) -> String {
    ((number * 1e5).round() / 1e5).to_string()
}
