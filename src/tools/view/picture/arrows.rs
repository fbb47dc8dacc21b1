//! The route, as numbered arrows between its start and its goal.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use svg::Node;
use svg::node::element::{Group, Path};

use super::layout::{Layout, Point, rounded};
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
    from: Point,
    bend: Option<Point>,
    to: Point,
}

impl Stroke {
    fn at(&self, share: f64) -> Point {
        let bend = self.bend.unwrap_or((self.from + self.to) * 0.5);
        let rest = 1.0 - share;
        self.from * (rest * rest) + bend * (2.0 * share * rest) + self.to * (share * share)
    }

    fn heading(&self) -> Point {
        (self.to - self.bend.unwrap_or(self.from)).unit()
    }
}

pub fn draw(scene: &Scene, layout: &Layout) -> Group {
    let unit = layout.unit;
    let is_detailed = layout.is_detailed();
    let (width, head) = if is_detailed {
        (unit * 0.045, unit * 0.19)
    } else {
        ((unit * 0.2).max(3.0), 12.0)
    };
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
    let mut lines = String::new();
    let mut dashes = String::new();
    let mut heads = String::new();
    let mut crosses = String::new();
    // Turns that would be numbered at the same point share a badge.
    let mut badges: IndexMap<String, (Point, &str, Vec<usize>)> = IndexMap::new();
    let mut pen = None;
    let mut next_numbered = every;
    for (step, turn) in scene.steps.iter().zip(1_usize..) {
        let is_numbered = is_detailed || turn >= next_numbered && !step.destroys;
        next_numbered += if is_numbered { every } else { 0 };
        let mut number = |at: Point, color| {
            if is_numbered {
                badges
                    .entry(at.to_string())
                    .or_insert((at, color, Vec::new()))
                    .2
                    .push(turn);
            }
        };
        if step.destroys {
            crosses += &cross(layout.center(step.to), (unit * 0.2).max(4.5));
            number(layout.within(step.to, 0.8, 0.2), DESTROYED);
            continue;
        }
        let strokes = strokes(
            scene,
            layout,
            step,
            is_detailed && step_ends.contains(&(step.to, step.from)),
        );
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
                Some(bend) => dashes += &format!("M{}Q{bend} {end}", stroke.from),
                None if pen.replace(end) == Some(stroke.from) => lines += &format!("L{end}"),
                None => lines += &format!("M{}L{end}", stroke.from),
            }
            if has_head {
                heads += &arrowhead(stroke.to, stroke.heading(), head);
            }
        }
    }
    let mut group = Group::new()
        .set("stroke-linecap", "round")
        .set("stroke-linejoin", "round");
    if !crosses.is_empty() {
        group.append(stroke(crosses, DESTROYED, width.min(unit * 0.5).max(1.0)));
    }
    if !lines.is_empty() {
        group.append(stroke(lines.clone(), "#fff", width + 2.5).set("opacity", 0.8));
        group.append(stroke(lines, ROUTE, width));
    }
    if !dashes.is_empty() {
        let pattern = format!("{} {}", rounded(width), rounded(width * 2.2));
        group.append(stroke(dashes.clone(), "#fff", width + 2.5).set("opacity", 0.8));
        group.append(stroke(dashes, ROUTE, width).set("stroke-dasharray", pattern));
    }
    if !heads.is_empty() {
        group.append(Path::new().set("d", heads).set("fill", ROUTE));
    }
    for (at, color, turns) in badges.into_values() {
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

/// None for a move that stays, and two for one that crosses a joined edge.
fn strokes(scene: &Scene, layout: &Layout, step: &Step, keeps_right: bool) -> Vec<Stroke> {
    let travel = scene.travel(step);
    let from = layout.center(step.from);
    let way = Point::new(travel.col as f64, travel.row as f64) * layout.unit;
    let leaving = |way| Stroke {
        from,
        bend: None,
        to: layout.clipped(step.from.level, from, way),
    };
    let to = || layout.center(step.to);
    let mut strokes = if !scene.shows(step.to) {
        vec![leaving(if way.length() == 0.0 {
            Point::new(0.5, -0.5) * layout.unit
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

pub fn arrowhead(tip: Point, heading: Point, length: f64) -> String {
    let base = tip - heading * length;
    let aside = heading.right() * (length * 0.5);
    format!("M{tip}L{}L{}z", base + aside, base - aside)
}

pub fn cross(center: Point, radius: f64) -> String {
    let line = |arm: Point| format!("M{}L{}", center - arm, center + arm);
    line(Point::new(radius, radius)) + &line(Point::new(radius, -radius))
}

pub fn ring(center: Point, radius: f64, color: &str) -> impl Node + use<> {
    circle(center, radius)
        .set("fill", "none")
        .set("stroke", color)
        .set("stroke-width", rounded((radius * 0.24).max(3.0)))
}

pub fn badge(label: &str, at: Point, size: f64, color: &str) -> Group {
    let height = size * 1.5;
    let width = height.max(text_width(label, size) + size * 0.45);
    let pill = rectangle(at - Point::new(width, height) * 0.5, width, height)
        .set("rx", rounded(height / 2.0));
    let pill = pill.set("fill", color).set("stroke", "#fff");
    Group::new()
        .add(pill)
        .add(text(label, at, size, "#fff").set("font-weight", "bold"))
}
