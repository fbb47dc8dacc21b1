//! The board as text.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::columns;
use super::scene::Scene;
use crate::base::cell::Offset;
use crate::base::error::counted;
use crate::lang::model::TileId;
use crate::{Answer, Case, Cell, View};

/// Parameters of the ANSI sequence that selects a colour.
pub type Color = &'static str;
pub const PLAIN: Color = "";
pub const FAINT: Color = "2";
pub const START: Color = "1;32";
const GOAL: Color = "1;35";
pub const ROUTE: Color = "1;36";
pub const DESTROYED: Color = "1;31";
const DESTRUCTIBLE: Color = "33";

/// What is drawn in place of a cell's symbol.
#[derive(Clone, Copy)]
enum CellMark {
    Start,
    Goal {
        destroyed: bool,
    },
    Stop {
        turn: usize,
        destroyed: bool,
        again: bool,
        onward: char,
    },
    Passed(char),
    Reached(i64),
    /// The clause of this number refuses a step onto it.
    Refused(usize),
}

struct TextBoard<'a> {
    scene: &'a Scene<'a>,
    marks: FxHashMap<Cell, CellMark>,
    /// One character a cell, with arrows for turn numbers.
    compact: bool,
    color: bool,
}

pub fn draw(scene: &Scene, width: usize, color: bool) -> String {
    draw_marks(scene, marks(scene), width, color)
}

/// A board with no route, on which cells have the cost at which they are reached, or the number of what refuses them.
pub fn board_with_marks(
    case: &Case,
    reached: &FxHashMap<Cell, i64>,
    refused: &FxHashMap<Cell, usize>,
    width: usize,
    color: bool,
) -> String {
    let blank = Answer::blank();
    let view = View::new(case, &blank);
    let scene = Scene::new(&view);
    let reached = reached
        .iter()
        .map(|(&cell, &cost)| (cell, CellMark::Reached(cost)));
    let refused = refused
        .iter()
        .map(|(&cell, &number)| (cell, CellMark::Refused(number)));
    draw_marks(
        &scene,
        reached.chain(refused).chain(marks(&scene)).collect(),
        width,
        color,
    )
}

fn draw_marks(
    scene: &Scene,
    marks: FxHashMap<Cell, CellMark>,
    width: usize,
    color: bool,
) -> String {
    let mut board = TextBoard {
        scene,
        marks,
        compact: false,
        color,
    };
    let gutter = label_width(&scene.rows) + 1;
    let columns = scene.cols.clone().count();
    let room = width.saturating_sub(gutter);
    let mut cell_width = board.cell_width();
    // Arrows cannot tell the order of leaps, so those keep their numbers.
    let walks = scene.steps.iter().all(|step| {
        scene
            .stride(step)
            .is_some_and(|(offset, _)| offset.reach() <= 1)
    });
    if cell_width * columns > room && walks {
        board.compact = true;
        cell_width = board.cell_width();
    }
    let per_strip = (room / cell_width).max(1);
    let mut lines = vec![scene.view.heading()];
    for level in scene.levels.clone() {
        for first in scene.cols.clone().step_by(per_strip) {
            let cols = first
                ..scene
                    .cols
                    .end
                    .min(first.saturating_add_unsigned(per_strip as u64));
            let mut names = Vec::new();
            if scene.view.has_levels() {
                names.push(format!("level {level}"));
            }
            if per_strip < columns {
                names.push(format!("cols {first} to {}", cols.end - 1));
            }
            if !names.is_empty() {
                lines.push(names.join(", "));
            }
            lines.push(board.paint(&board.ruler(cols.clone(), gutter, cell_width), FAINT));
            for row in scene.rows.clone() {
                let label = board.paint(&columns::right(&row.to_string(), gutter - 1), FAINT);
                let cells: String = cols
                    .clone()
                    .map(|col| board.cell(Cell::new(level, row, col), cell_width))
                    .collect();
                lines.push(format!("{label} {cells}").trim_end().into());
            }
        }
    }
    lines.extend(columns::flow(&board.key(), width));
    lines.extend(columns::flow(&legend(scene), width));
    lines.join("\n") + "\n"
}

pub fn legend(scene: &Scene) -> Vec<String> {
    let entries = scene.legend.iter();
    entries
        .map(|entry| format!("{} {}", scene.symbols(entry), scene.tile_name(entry.tile)))
        .collect()
}

/// Says where the route ends, if that is off the board.
pub fn exit(scene: &Scene) -> Option<String> {
    let step = scene.steps.last().filter(|step| !scene.shows(step.to))?;
    Some(format!(
        "turn {} leaves the board for {}",
        scene.steps.len(),
        scene.view.place(step.to)
    ))
}

pub fn tile_color(scene: &Scene, tile: TileId) -> Color {
    let tile = &scene.model.tiles[tile];
    match () {
        () if tile.destruction.is_some() => DESTRUCTIBLE,
        () if tile.solid => PLAIN,
        () => FAINT,
    }
}

pub fn paint(text: &str, color: Color) -> String {
    if color == PLAIN {
        text.into()
    } else {
        format!("\x1b[{color}m{text}\x1b[0m")
    }
}

fn label_width(range: &std::ops::Range<i64>) -> usize {
    range
        .start
        .to_string()
        .len()
        .max((range.end - 1).to_string().len())
}

pub fn arrow(offset: Offset) -> char {
    const ARROWS: [[char; 3]; 3] = [['↖', '↑', '↗'], ['←', '•', '→'], ['↙', '↓', '↘']];
    ARROWS[(offset.row.signum() + 1) as usize][(offset.col.signum() + 1) as usize]
}

fn marks(scene: &Scene) -> FxHashMap<Cell, CellMark> {
    let mut marks = FxHashMap::default();
    for (index, step) in scene
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| !step.destroys && step.from != step.to)
    {
        let destroyed = index
            .checked_sub(1)
            .is_some_and(|before| scene.steps[before].destroys);
        match marks.entry(step.to) {
            Entry::Vacant(entry) => {
                _ = entry.insert(CellMark::Stop {
                    turn: index + 1,
                    destroyed,
                    again: false,
                    onward: '•',
                })
            }
            Entry::Occupied(mut entry) => {
                if let CellMark::Stop { again, .. } = entry.get_mut() {
                    *again = true;
                }
            }
        }
        if let Some(CellMark::Stop { onward, .. }) = marks.get_mut(&step.from) {
            *onward = arrow(scene.travel(step));
        }
    }
    for step in scene.steps.iter().filter(|step| !step.destroys) {
        for cell in scene.passed(step) {
            marks
                .entry(cell)
                .or_insert(CellMark::Passed(arrow(scene.travel(step))));
        }
    }
    for &goal in &scene.goals {
        let destroyed = matches!(
            marks.get(&goal),
            Some(CellMark::Stop {
                destroyed: true,
                ..
            })
        );
        marks.insert(goal, CellMark::Goal { destroyed });
    }
    marks.extend(scene.starts.iter().map(|&start| (start, CellMark::Start)));
    marks.retain(|&cell, _| scene.shows(cell));
    marks
}

impl TextBoard<'_> {
    fn mark(&self, cell: Cell) -> Option<CellMark> {
        match self.marks.get(&cell) {
            Some(&mark) => Some(mark),
            None if self.scene.view.answer.route().is_some() => None,
            None => self.scene.distance(cell).map(CellMark::Reached),
        }
    }

    fn covers_landmark(&self, cell: Cell) -> bool {
        self.scene.is_landmark(self.scene.tile(cell)) && self.mark(cell).is_some()
    }

    /// A cell's text and colour. A landmark keeps its symbol: inside the mark or, in the compact form, in place of it.
    fn look(&self, cell: Cell) -> (String, Color) {
        let (mut text, color) = self.plain_look(cell);
        if self.covers_landmark(cell) {
            let symbol = self.scene.text(cell);
            match self.mark(cell) {
                Some(CellMark::Start) if self.compact => {}
                _ if self.compact => text = symbol,
                _ => text.insert_str(text.len() - 1, &format!(":{symbol}")),
            }
        }
        (text, color)
    }

    /// Like `look`, but ignores landmarks. Unless compact, the text has a bracket or a space at each end.
    fn plain_look(&self, cell: Cell) -> (String, Color) {
        let either =
            |compact: char, roomy: String| if self.compact { compact.into() } else { roomy };
        let unbracketed = |text: String| {
            if self.compact {
                text
            } else {
                format!(" {text} ")
            }
        };
        match self.mark(cell) {
            Some(CellMark::Start) => (either('►', "[S]".into()), START),
            Some(CellMark::Goal { destroyed: false }) => (either('◎', "[G]".into()), GOAL),
            Some(CellMark::Goal { destroyed: true }) => (either('◎', "{G}".into()), GOAL),
            Some(CellMark::Stop {
                turn,
                destroyed,
                again,
                onward,
            }) => match if again { "+" } else { "" } {
                more if destroyed => (either('×', format!("{{{turn}{more}}}")), DESTROYED),
                more => (either(onward, format!("[{turn}{more}]")), ROUTE),
            },
            Some(CellMark::Passed(arrow)) => (unbracketed(arrow.into()), ROUTE),
            Some(CellMark::Reached(cost)) => (either('○', format!("({cost})")), ROUTE),
            Some(CellMark::Refused(number)) if self.compact => (number.to_string(), DESTROYED),
            Some(CellMark::Refused(number)) => (format!("<{number}>"), DESTROYED),
            None => (
                unbracketed(self.scene.text(cell)),
                tile_color(self.scene, self.scene.tile(cell)),
            ),
        }
    }

    fn cell_width(&self) -> usize {
        let widest = self
            .scene
            .cells()
            .map(|cell| self.look(cell).0.width())
            .max()
            .unwrap_or(1);
        widest + usize::from(self.compact && self.scene.view.case.data.board.numeric)
    }

    fn cell(&self, cell: Cell, width: usize) -> String {
        let (text, color) = self.look(cell);
        self.paint(&columns::right(&text, width), color)
    }

    fn paint(&self, text: &str, color: Color) -> String {
        paint(text, if self.color { color } else { PLAIN })
    }

    /// Each column's number ends above its symbols; where they would touch, only every fifth or tenth is shown.
    fn ruler(&self, cols: std::ops::Range<i64>, gutter: usize, cell_width: usize) -> String {
        let needed = label_width(&self.scene.cols) + 1;
        let every = [1, 5]
            .into_iter()
            .find(|every| every * cell_width >= needed)
            .unwrap_or(10);
        let mut line = String::new();
        for (col, count) in cols.zip(1..).filter(|(col, _)| col % every as i64 == 0) {
            let label = col.to_string();
            let end = gutter + count * cell_width - usize::from(!self.compact);
            if line.len() + label.len() <= end {
                line += &columns::right(&label, end - line.len());
            }
        }
        line
    }

    /// Explains the marks that occur.
    fn key(&self) -> Vec<String> {
        let scene = self.scene;
        let has = |test: fn(&CellMark) -> bool| self.marks.values().any(test);
        let reached = scene
            .cells()
            .filter(|&cell| scene.distance(cell).is_some())
            .count();
        let reached = format!("reached: {}", counted(reached, "cell"));
        let entries = [
            (
                has(|mark| matches!(mark, CellMark::Start)),
                "► start",
                "[S] start",
            ),
            (
                has(|mark| matches!(mark, CellMark::Goal { .. })),
                "◎ goal",
                "[G] goal",
            ),
            (
                has(|mark| {
                    matches!(
                        mark,
                        CellMark::Stop {
                            destroyed: false,
                            ..
                        }
                    )
                }),
                "→ route",
                "[n] after turn n",
            ),
            (
                scene.steps.iter().any(|step| step.destroys),
                "× destroyed",
                "{n} destroyed, and entered on turn n",
            ),
            (
                has(|mark| matches!(mark, CellMark::Stop { again: true, .. })),
                "",
                "+ and again later",
            ),
            (
                has(|mark| matches!(mark, CellMark::Passed(_))),
                "→ route",
                "→ passed",
            ),
            (
                has(|mark| matches!(mark, CellMark::Reached(_))),
                "○ reached",
                "(n) reached at cost n",
            ),
            (
                has(|mark| matches!(mark, CellMark::Refused(_))),
                "1 refused by clause <1>",
                "<n> refused by clause <n>",
            ),
            (
                scene.cells().any(|cell| self.covers_landmark(cell)),
                "",
                ":x on the symbol x",
            ),
            (
                scene.view.distances.is_some() && scene.view.answer.route().is_none(),
                &format!("○ {reached}"),
                &format!("(n) at cost n, {reached}"),
            ),
        ];
        let mut key: Vec<String> = Vec::new();
        for (occurs, compact, roomy) in entries {
            let text = if self.compact { compact } else { roomy }.to_owned();
            if occurs && !text.is_empty() && !key.contains(&text) {
                key.push(text);
            }
        }
        key.extend(exit(scene));
        key
    }
}
