//! Frames for a terminal, side by side.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::{Caption, Timeline, step_of};
use crate::semantics::eval::CellContent;
use crate::solve::Way;
use crate::tools::view::columns;
use crate::tools::view::scene::Scene;
use crate::tools::view::terminal::{self, Color, DESTROYED, FAINT, PLAIN, ROUTE, START};
use crate::{Answer, Case, Cell, Route, View};

/// Of a taller board, a frame shows the rows near the piece.
const MOST_ROWS: usize = 60;
const GAP: usize = 2;
const DESTROYED_SYMBOL: &str = "×";
const BARE: &str = "·";

/// Text that may hold colours, with the room that it takes.
#[derive(Default)]
struct StyledLine {
    text: String,
    width: usize,
}

struct Frames<'a> {
    scene: &'a Scene<'a>,
    timeline: &'a Timeline,
    cell_width: usize,
    /// The most columns of the board that fit the window.
    most_cols: usize,
    color: bool,
    /// Explains the marks that have been drawn.
    key: IndexSet<String>,
    /// The cells that have changed up to the last frame drawn. `None` is one that has been destroyed.
    changed: FxHashMap<Cell, Option<CellContent>>,
    /// The first turn whose changes are not among them.
    next_turn: usize,
}

/// What one frame draws over the tiles.
#[derive(Default)]
struct Marks {
    symbols: FxHashMap<Cell, (String, Color)>,
    /// The cells of the piece that has just moved.
    bracketed: Vec<Cell>,
}

pub fn draw(scene: Scene, width: usize, color: bool) -> String {
    let timeline = Timeline::new(&scene);
    draw_turns(scene, timeline, width, color)
}

/// Only the board at the end of a route, which need not be a goal.
pub fn last_frame(case: &Case, route: &Route, width: usize, color: bool) -> String {
    let blank = Answer::blank();
    let view = View::new(case, &blank);
    let scene = Scene::with_route(&view, Some(route));
    let timeline = Timeline {
        turns: vec![route.steps.len()],
        stride: 1,
        ..Timeline::new(&scene)
    };
    draw_turns(scene, timeline, width, color)
}

fn draw_turns(mut scene: Scene, mut timeline: Timeline, width: usize, color: bool) -> String {
    let as_read = scene.cells().map(|cell| scene.text(cell).width()).max();
    timeline.lift_figures(&mut scene);
    let figures = timeline.groups.iter().flat_map(|group| &group.figures);
    let widths = figures.map(|figure| figure.symbol.width());
    let tiles = scene
        .legend
        .iter()
        .map(|entry| scene.first_symbol(entry.tile).width());
    let put = timeline
        .changes
        .iter()
        .map(|&(_, _, content)| scene.face(content).1.width());
    let cell_width = widths
        .chain(tiles)
        .chain(put)
        .chain(as_read)
        .max()
        .unwrap_or(1);
    let mut frames = Frames {
        scene: &scene,
        timeline: &timeline,
        cell_width,
        most_cols: (width.saturating_sub(1) / (cell_width + 1)).max(1),
        color,
        key: IndexSet::new(),
        changed: FxHashMap::default(),
        next_turn: 0,
    };
    let drawn: Vec<Vec<StyledLine>> = timeline
        .turns
        .iter()
        .map(|&turn| frames.frame(turn))
        .collect();

    let mut lines = vec![scene.view.heading()];
    let pitch = GAP
        + drawn
            .iter()
            .flatten()
            .map(|line| line.width)
            .max()
            .unwrap_or(0);
    for strip in drawn.chunks(((width + GAP) / pitch).max(1)) {
        for index in 0..strip.iter().map(Vec::len).max().unwrap_or(0) {
            let padded = |frame: &Vec<StyledLine>| match frame.get(index) {
                Some(line) => format!("{}{}", line.text, " ".repeat(pitch - line.width)),
                None => " ".repeat(pitch),
            };
            lines.push(
                strip
                    .iter()
                    .map(padded)
                    .collect::<String>()
                    .trim_end()
                    .into(),
            );
        }
        lines.push(String::new());
    }
    let mut key: Vec<String> = frames.key.into_iter().collect();
    key.extend(terminal::exit(&scene));
    key.extend(timeline.omission());
    lines.extend(columns::flow(&key, width));
    lines.extend(columns::flow(&terminal::legend(&scene), width));
    lines.join("\n") + "\n"
}

/// The part of `all` that is `length` long at most, and has `middle` near its middle.
fn around(middle: i64, length: usize, all: &Range<i64>) -> Range<i64> {
    let length = (length as i64).min(all.end - all.start);
    let first = middle
        .saturating_sub(length / 2)
        .clamp(all.start, all.end - length);
    first..first + length
}

impl Frames<'_> {
    fn frame(&mut self, turn: usize) -> Vec<StyledLine> {
        let scene = self.scene;
        let caption = Caption::new(turn, scene);
        let marks = self.marks(turn);
        let focus = match step_of(turn, scene) {
            Some(step) => step.to,
            None => scene.opening().map_or(Cell::STAY, |route| route.start),
        };
        let rows = around(focus.row, MOST_ROWS, &scene.rows);
        let cols = around(focus.col, self.most_cols, &scene.cols);
        let levels = around(focus.level, MOST_ROWS / rows.clone().count(), &scene.levels);

        let mut lines = vec![self.note(&format!("{turn} {}", caption.action), PLAIN)];
        for (name, shown, all) in [("rows", &rows, &scene.rows), ("cols", &cols, &scene.cols)] {
            if shown != all {
                let part = format!("{name} {} to {}", shown.start, shown.end - 1);
                lines.push(self.note(&part, FAINT));
            }
        }
        for level in levels {
            if scene.view.has_levels() {
                lines.push(self.note(&format!("level {level}"), FAINT));
            }
            for row in rows.clone() {
                let cells = cols.clone().map(|col| Cell::new(level, row, col));
                lines.push(self.row(cells, &marks, caption.cost));
            }
        }
        lines.push(self.note(&format!("cost {}", caption.cost), PLAIN));
        lines.extend(caption.states.iter().map(|state| self.note(state, PLAIN)));
        lines
    }

    fn marks(&mut self, turn: usize) -> Marks {
        let (scene, timeline) = (self.scene, self.timeline);
        let mut marks = Marks::default();
        let since = std::mem::replace(&mut self.next_turn, turn + 1);
        let (destroyed, changes) = (&timeline.destroyed, &timeline.changes);
        let destroyed = destroyed[destroyed.partition_point(|change| change.0 < since)..]
            .iter()
            .map(|&(turn, cell)| (turn, cell, None));
        let changes = changes[changes.partition_point(|change| change.0 < since)..]
            .iter()
            .map(|&(turn, cell, content)| (turn, cell, Some(content)));
        let is_due = |change: &(usize, _, _)| change.0 <= turn;
        let mut due = Vec::from_iter(
            destroyed
                .take_while(is_due)
                .chain(changes.take_while(is_due)),
        );
        due.sort_by_key(|change| change.0);
        self.changed
            .extend(due.into_iter().map(|(_, cell, content)| (cell, content)));
        let arrival = step_of(turn, scene).map(|step| step.to);
        if step_of(turn, scene)
            .is_some_and(|step| !scene.model.query.has_piece && step.way != Way::Nowhere)
        {
            marks.bracketed.extend(arrival);
            self.key.insert("[ ] where the move ended".into());
        }
        for group in &timeline.groups {
            let is_alone = group.is_piece && !scene.has_pieces();
            for figure in &group.figures {
                let Some(cell) = figure.cell(turn) else {
                    continue;
                };
                let is_mover = is_alone || group.is_piece && Some(cell) == arrival;
                for part in scene
                    .covered(cell, &figure.shape)
                    .filter(|&part| scene.shows(part))
                {
                    if is_mover {
                        marks.bracketed.push(part);
                    }
                    let mut symbol = timeline.symbol_on(scene.tile(part), group, figure, scene);
                    if let Some(heading) = figure.heading(turn) {
                        symbol = terminal::arrow(heading).into();
                        self.key.insert("[→] piece, with its heading".into());
                    } else if is_alone {
                        self.key.insert(format!("[{:1}] piece", figure.symbol));
                    } else if is_mover {
                        self.key.insert("[ ] the piece that moved".into());
                    } else if !group.is_piece {
                        self.key.insert(format!("{symbol} in `{}`", group.name));
                    }
                    if !symbol.is_empty() {
                        let color = if is_mover { START } else { ROUTE };
                        marks.symbols.insert(part, (symbol, color));
                    }
                }
            }
        }
        marks
    }

    /// Brackets take the place of the spaces between cells.
    fn row(&mut self, cells: impl Iterator<Item = Cell>, marks: &Marks, cost: i64) -> StyledLine {
        let mut line = StyledLine::default();
        let mut is_open = false;
        for cell in cells {
            let is_bracketed = marks.bracketed.contains(&cell);
            match (is_open, is_bracketed) {
                (false, true) => self.add(&mut line, "[", START),
                (true, false) => self.add(&mut line, "]", START),
                _ => self.add(&mut line, " ", PLAIN),
            }
            is_open = is_bracketed;
            let (symbol, color) = match marks.symbols.get(&cell) {
                Some(mark) => mark.clone(),
                None => self.background(cell, cost),
            };
            self.add(&mut line, &columns::right(&symbol, self.cell_width), color);
        }
        if is_open {
            self.add(&mut line, "]", START);
        } else {
            self.add(&mut line, " ", PLAIN);
        }
        line
    }

    fn background(&mut self, cell: Cell, cost: i64) -> (String, Color) {
        let scene = self.scene;
        match self.changed.get(&cell) {
            Some(&Some(content)) => {
                let (tile, symbol) = scene.face(content);
                return (symbol, terminal::tile_color(scene, tile));
            }
            Some(None) => {
                self.key.insert(format!("{DESTROYED_SYMBOL} destroyed"));
                return (DESTROYED_SYMBOL.into(), DESTROYED);
            }
            None => {}
        }
        let mut spreads = scene.spreads().iter();
        if let Some(spread) = spreads.find(|spread| scene.time_of(spread, cell) <= cost) {
            let (symbol, name) = scene.source_of(spread);
            self.key
                .insert(format!("{symbol} reached from {name} so far"));
            return (symbol, DESTROYED);
        }
        if self.timeline.bare.contains(&cell) {
            self.key.insert(format!("{BARE} left empty"));
            return (BARE.into(), FAINT);
        }
        (
            scene.text(cell),
            terminal::tile_color(scene, scene.tile(cell)),
        )
    }

    /// A line of text, indented to line up with the cells.
    fn note(&self, text: &str, color: Color) -> StyledLine {
        let mut line = StyledLine::default();
        self.add(&mut line, &format!(" {text}"), color);
        line
    }

    fn add(&self, line: &mut StyledLine, text: &str, color: Color) {
        line.width += text.width();
        line.text += &terminal::paint(text, if self.color { color } else { PLAIN });
    }
}
