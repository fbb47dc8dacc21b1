//! The route, as numbered arrows between its start and its goal.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use svg::Node;
use svg::node::element::{Group, Path};

use super::layout::{PictureLayout, Vec2, rounded};
use super::palette::{DESTROYED, GOAL, ROUTE, START};
use super::shapes::{circle, rectangle, stroke, text, text_width};
use crate::Cell;
use crate::solve::Step;
use crate::solve::Way;
use crate::tools::view::scene::Scene;

/// Where cells are small, about this many turns are numbered.
const NUMBERS_ON_A_LARGE_BOARD: usize = 20;
/// With more starts or goals than this, their rings would hide the board.
const MOST_RINGS: usize = 2000;

/// One stroke of a move. It is straight unless it has a point to bend toward.
struct Stroke {
    from: Vec2,
    bend: Option<Vec2>,
    to: Vec2,
}

impl Stroke {
    fn at(&self, share: f64) -> Vec2 {
        let bend = self.bend.unwrap_or((self.from + self.to) * 0.5);
        let rest = 1.0 - share;
        self.from * (rest * rest) + bend * (2.0 * share * rest) + self.to * (share * share)
    }

    fn heading(&self) -> Vec2 {
        (self.to - self.bend.unwrap_or(self.from)).unit()
    }
}

/// The route's SVG path data, by the style in which it is drawn, and its turn numbers.
#[derive(Default)]
struct RoutePaths {
    lines: String,
    dashes: String,
    heads: String,
    crosses: String,
    /// Keyed by position, so that turns that would be numbered at the same point share a badge.
    badges: IndexMap<String, (Vec2, &'static str, Vec<usize>)>,
}

fn trace(scene: &Scene, layout: &PictureLayout) -> RoutePaths {
    let unit = layout.unit;
    let is_detailed = layout.is_detailed();
    let head = if is_detailed { unit * 0.19 } else { 12.0 };
    let every = if is_detailed {
        1
    } else {
        scene.steps.len().div_ceil(NUMBERS_ON_A_LARGE_BOARD).max(1)
    };
    let step_ends: FxHashSet<(Cell, Cell)> = scene
        .steps
        .iter()
        .map(|step| (step.from, step.to))
        .collect();
    let mut paths = RoutePaths::default();
    let mut pen = None;
    let mut next_numbered = every;
    for (step, turn) in scene
        .steps
        .iter()
        .zip(1_usize..)
        .filter(|(step, _)| step.way != Way::Nowhere)
    {
        let is_numbered = is_detailed || turn >= next_numbered && !step.destroys;
        next_numbered += if is_numbered { every } else { 0 };
        let mut number = |at: Vec2, color| {
            if is_numbered {
                let badge = paths.badges.entry(at.to_string());
                badge.or_insert((at, color, Vec::new())).2.push(turn);
            }
        };
        if step.destroys {
            paths.crosses += &cross(layout.center(step.to), (unit * 0.2).max(4.5));
            number(layout.within(step.to, 0.8, 0.2), DESTROYED);
            continue;
        }
        let keeps_right = is_detailed && step_ends.contains(&(step.to, step.from));
        let strokes = strokes(scene, layout, step, keeps_right);
        // A move that stays is numbered in its cell. On small cells, a badge on the line would hide it.
        let aside = if is_detailed { 0.0 } else { -18.0 };
        let beside = |first: &Stroke| first.at(0.42) + first.heading().right() * aside;
        number(
            strokes.first().map_or(layout.center(step.from), beside),
            ROUTE,
        );
        for stroke in strokes {
            let has_head = is_numbered || unit >= 12.0;
            let head = if is_detailed || is_numbered {
                head
            } else {
                unit * 0.45
            };
            let end = if is_detailed {
                stroke.to - stroke.heading() * (head * 0.8)
            } else {
                stroke.to
            };
            match stroke.bend {
                Some(bend) => paths.dashes += &format!("M{}Q{bend} {end}", stroke.from),
                None if pen.replace(end) == Some(stroke.from) => paths.lines += &format!("L{end}"),
                None => paths.lines += &format!("M{}L{end}", stroke.from),
            }
            if has_head {
                paths.heads += &arrowhead(stroke.to, stroke.heading(), head);
            }
        }
    }
    paths
}

pub fn draw(scene: &Scene, layout: &PictureLayout) -> Group {
    let (unit, is_detailed) = (layout.unit, layout.is_detailed());
    let width = if is_detailed {
        unit * 0.045
    } else {
        (unit * 0.2).max(3.0)
    };
    let paths = trace(scene, layout);
    let mut group = Group::new()
        .set("stroke-linecap", "round")
        .set("stroke-linejoin", "round");
    if !paths.crosses.is_empty() {
        group.append(stroke(
            paths.crosses,
            DESTROYED,
            width.min(unit * 0.5).max(1.0),
        ));
    }
    if !paths.lines.is_empty() {
        group.append(stroke(paths.lines.clone(), "#fff", width + 2.5).set("opacity", 0.8));
        group.append(stroke(paths.lines, ROUTE, width));
    }
    if !paths.dashes.is_empty() {
        let pattern = format!("{} {}", rounded(width), rounded(width * 2.2));
        group.append(stroke(paths.dashes.clone(), "#fff", width + 2.5).set("opacity", 0.8));
        group.append(stroke(paths.dashes, ROUTE, width).set("stroke-dasharray", pattern));
    }
    if !paths.heads.is_empty() {
        group.append(Path::new().set("d", paths.heads).set("fill", ROUTE));
    }
    for (at, color, turns) in paths.badges.into_values() {
        let label = match turns[..] {
            [first, second] => format!("{first},{second}"),
            [first, _, .., last] => format!("{first}…{last}"),
            _ => turns[0].to_string(),
        };
        let size = if is_detailed {
            (unit * 0.2).clamp(8.0, 13.5)
        } else {
            11.0
        };
        group.append(badge(&label, at, size, color));
    }
    for (cells, color, radius) in [(&scene.starts, START, 0.2), (&scene.goals, GOAL, 0.27)] {
        let shown = cells
            .iter()
            .filter(|&&cell| scene.shows(cell) && cells.len() <= MOST_RINGS);
        shown.for_each(|&cell| {
            group.append(ring(layout.center(cell), unit.max(30.0) * radius, color))
        });
    }
    group
}

/// A move's strokes: none if it stays, two if it wraps round an edge, and otherwise one.
fn strokes(scene: &Scene, layout: &PictureLayout, step: &Step, keeps_right: bool) -> Vec<Stroke> {
    let travel = scene.travel(step);
    let from = layout.center(step.from);
    let way = Vec2::new(travel.col as f64, travel.row as f64) * layout.unit;
    let leaving = |way| Stroke {
        from,
        bend: None,
        to: layout.clipped(step.from.level, from, way),
    };
    let to = || layout.center(step.to);
    let mut strokes = if !scene.shows(step.to) {
        vec![leaving(if way.length() == 0.0 {
            Vec2::new(0.5, -0.5) * layout.unit
        } else {
            way
        })]
    } else if travel == Cell::STAY {
        Vec::new()
    } else if step.way == Way::Warp || travel.level != 0 {
        vec![Stroke {
            from,
            bend: Some((from + to()) * 0.5 - (to() - from).right() * 0.2),
            to: to(),
        }]
    } else if step.from.plus(travel) == Some(step.to) {
        vec![Stroke {
            from,
            bend: None,
            to: to(),
        }]
    } else {
        vec![
            leaving(way),
            Stroke {
                from: layout.clipped(step.to.level, to(), way * -1.0),
                bend: None,
                to: to(),
            },
        ]
    };
    if !layout.is_detailed() {
        return strokes;
    }
    for stroke in &mut strokes {
        let along = (stroke.to - stroke.from).unit() * layout.unit;
        let aside = along.right() * if keeps_right { 0.135 } else { 0.0 };
        stroke.from = stroke.from + along * 0.05 + aside;
        stroke.to = stroke.to - along * 0.05 + aside;
    }
    strokes
}

pub fn arrowhead(tip: Vec2, heading: Vec2, length: f64) -> String {
    let base = tip - heading * length;
    let aside = heading.right() * (length * 0.5);
    format!("M{tip}L{}L{}z", base + aside, base - aside)
}

pub fn cross(center: Vec2, radius: f64) -> String {
    let line = |arm: Vec2| format!("M{}L{}", center - arm, center + arm);
    line(Vec2::new(radius, radius)) + &line(Vec2::new(radius, -radius))
}

pub fn ring(center: Vec2, radius: f64, color: &str) -> impl Node + use<> {
    circle(center, radius)
        .set("fill", "none")
        .set("stroke", color)
        .set("stroke-width", rounded((radius * 0.24).max(3.0)))
}

pub fn badge(label: &str, at: Vec2, size: f64, color: &str) -> Group {
    let height = size * 1.5;
    let width = height.max(text_width(label, size) + size * 0.45);
    let pill = rectangle(at - Vec2::new(width, height) * 0.5, width, height)
        .set("rx", rounded(height / 2.0));
    let pill = pill.set("fill", color).set("stroke", "#fff");
    Group::new()
        .add(pill)
        .add(text(label, at, size, "#fff").set("font-weight", "bold"))
}
