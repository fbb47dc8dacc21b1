//! `grid among text`: a grid between titles and comments.

use super::{AfterGrid, Drawing, GridReader};
use crate::base::error::{Fault, quoted};
use crate::base::meter::Clock;
use crate::input::cursor::{Cursor, is_blank, is_invisible};
use crate::input::row::{RowReader, with_other_cases};
use crate::lang::model::{Format, Location, Model, TileId, Tiles};
use crate::semantics::board::Board;

#[derive(Clone, Copy, Eq, PartialEq)]
enum LineKind {
    Blank,
    /// It has an unknown symbol.
    Text,
    /// Cells, none of them solid. It is a row only beside one that leaves the grid open.
    NoWall,
    /// Solid cells and others.
    Row,
    /// Nothing but solid cells, which could close a grid.
    Wall,
}

fn tile_of(symbol: char, model: &Model) -> Option<TileId> {
    let alphabet = &model.characters;
    match u8::try_from(symbol) {
        Ok(kind) if alphabet.narrow.has(kind) => alphabet.tile(kind),
        _ => with_other_cases(symbol).find_map(|symbol| alphabet.tile_of_symbol(symbol)),
    }
}

fn is_in(tiles: &Tiles, symbol: char, model: &Model) -> bool {
    tile_of(symbol, model).is_some_and(|tile| tiles.has(tile))
}

/// Whether `grid` would refuse it.
fn is_unknown(symbol: char, model: &Model) -> bool {
    let is_skipped = || match symbol {
        '\t' => !model.characters.narrow.has(b' '),
        _ => is_blank(symbol) || is_invisible(symbol),
    };
    tile_of(symbol, model).is_none() && !is_skipped()
}

fn classify(line: Cursor, model: &Model) -> LineKind {
    let text = line.line_text();
    let inner = text.trim_matches(is_blank);
    let is_solid = |symbol| is_in(&model.solid, symbol, model);
    if text.contains(|symbol| is_unknown(symbol, model)) {
        LineKind::Text
    } else if !text.contains(is_solid) {
        if inner.is_empty() {
            LineKind::Blank
        } else {
            LineKind::NoWall
        }
    } else if inner.contains(|symbol| tile_of(symbol, model).is_some() && !is_solid(symbol)) {
        LineKind::Row
    } else {
        LineKind::Wall
    }
}

/// Refuses a line of text that is more likely a row. Anywhere, that is one that begins and ends with a
/// solid cell, perhaps after a count, unless it is a title such as `## Level 1 ##`. Below a grid that is
/// still open, it is also one with a solid end, or with cells at both.
fn refuse_mistyped_row(line: Cursor, is_grid_open: bool, model: &Model) -> Result<(), Fault> {
    let is_solid = |symbol| is_in(&model.solid, symbol, model);
    let is_cell = |symbol| tile_of(symbol, model).is_some();
    let is_strange = |symbol| is_unknown(symbol, model);
    let text = line.line_text().trim_matches(is_blank);
    let is_run_length = |symbol: char| symbol.is_ascii_digit() || "|()".contains(symbol);
    let walled = text.trim_start_matches(|symbol| {
        !is_solid(symbol) && (is_cell(symbol) || is_run_length(symbol))
    });
    let is_walled =
        walled.starts_with(is_solid) && walled.trim_end_matches(['|', ')']).ends_with(is_solid);
    let mut strange_words = text
        .split(is_blank)
        .filter(|word| word.contains(is_strange))
        .peekable();
    let is_title =
        strange_words.peek().is_some() && !strange_words.any(|word| word.contains(is_solid));
    let goes_on = text.starts_with(is_solid)
        || text.ends_with(is_solid)
        || text.starts_with(is_cell) && text.ends_with(is_cell);
    let is_row = is_walled && !is_title || is_grid_open && goes_on;
    let Some((at, symbol)) = line
        .line_text()
        .match_indices(is_strange)
        .next()
        .filter(|_| is_row)
    else {
        return Ok(());
    };
    let message = format!(
        "this line looks like a row, but no tile has the symbol {}",
        quoted(symbol)
    );
    Err(Fault::in_input(line.at + at..line.at + at + symbol.len(), message)
        .label("unknown symbol")
        .help(format!(
            "write each cell out, with no run-length counts or tabs; to make the line a comment, set it apart and begin it with a word; {}",
            RowReader::new(model, false).known_symbols()
        )))
}

/// Whether the line holds a start, under rules by which a grid may have no solid cell.
fn could_be_level(line: Cursor, model: &Model) -> bool {
    let Location::On { tiles, .. } = &model.query.start.location else {
        return false;
    };
    line.line_text()
        .matches(|symbol| is_in(tiles, symbol, model))
        .count()
        == 1
        && model.query.has_start
        && model.input.format() == Some(Format::AmongText { or_alone: true })
}

/// Finds the next line that has a solid cell. Also returns where the lines of open cells directly above
/// it begin. A blank remainder of the current line is skipped.
pub fn next_row<'a>(
    mut line: Cursor<'a>,
    model: &Model,
    clock: &mut Clock,
) -> Result<Option<(usize, Cursor<'a>)>, Fault> {
    if line.is_mid_line() && line.line_is_blank() {
        line.next_line();
    }
    let (mut top, mut level) = (line.at, None);
    loop {
        let kind = classify(line, model);
        match (kind, level) {
            (LineKind::Row | LineKind::Wall, _) => return Ok(Some((top, line))),
            (LineKind::NoWall, _) if could_be_level(line, model) => level = Some(line),
            (LineKind::NoWall, _) => {}
            (_, Some(row)) => {
                return Err(Fault::in_input(row.line(), "this line could be a row of a grid with no solid cell, or text")
                    .label("would be passed over")
                    .help("among text, a grid needs a solid cell; draw its walls, or give it an input of its own"));
            }
            (LineKind::Text, None) => refuse_mistyped_row(line, false, model)?,
            (LineKind::Blank, None) if line.rest().is_empty() => return Ok(None),
            (LineKind::Blank, None) => {}
        }
        clock.tick(1 + line.line().len())?;
        line.next_line();
        if kind != LineKind::NoWall {
            top = line.at;
        }
    }
}

impl<'a> GridReader<'_, 'a> {
    /// `or_alone` takes the rest of the file as one grid, if that is all that it holds.
    pub fn among_text(&mut self, or_alone: bool) -> Result<(Board<'a>, Drawing), Fault> {
        if or_alone && self.holds_one_grid()? {
            self.after_grid = AfterGrid::Nothing;
            return self.as_written(None);
        }
        let Some((top, mut first)) = next_row(*self.cursor, self.model, self.clock)? else {
            return Err(self.no_row());
        };
        first.end_with_file(self.file_starts);
        let (mut after, mut height) = (first, 0);
        let (mut is_open, mut has_second_row) = (true, false);
        loop {
            match classify(after, self.model) {
                kind @ (LineKind::Row | LineKind::Wall) => {
                    // A wall closes the grid, unless it is the first row.
                    is_open = kind == LineKind::Row || height == 0;
                    has_second_row |= height > 0;
                }
                LineKind::NoWall if is_open => {}
                LineKind::Text => break refuse_mistyped_row(after, is_open, self.model)?,
                LineKind::NoWall | LineKind::Blank => break,
            }
            self.clock.tick(after.line().len())?;
            after.next_line();
            height += 1;
        }
        self.cursor.at = first.at;
        if !has_second_row || classify(first, self.model) == LineKind::Row {
            let file_start = self.file_starts.iter().rfind(|&&start| start <= first.at);
            self.cursor.at = file_start.map_or(top, |&start| top.max(start));
            let mut above = *self.cursor;
            while above.at < first.at {
                above.next_line();
                height += 1;
            }
        }
        self.as_written(Some(height))
    }

    /// Whether the rest of the file is lines that `grid` would accept, with no empty line between them.
    fn holds_one_grid(&mut self) -> Result<bool, Fault> {
        let mut line = *self.cursor;
        line.skip_blanks();
        line.end_with_file(self.file_starts);
        let end = line.text.trim_end_matches(is_blank).len();
        while line.at < end {
            self.clock.tick(1 + line.line().len())?;
            let is_empty = if self.rows.keeps_spaces {
                line.line().is_empty()
            } else {
                line.line_is_blank()
            };
            if is_empty || classify(line, self.model) == LineKind::Text {
                return Ok(false);
            }
            line.next_line();
        }
        Ok(true)
    }

    fn no_row(&self) -> Fault {
        let mut line = *self.cursor;
        line.skip_blanks();
        if line.rest().is_empty() {
            return self.cursor.unexpected("a grid");
        }
        Fault::in_input(line.line(), "no line from here on is a row of a grid")
            .label("passed over")
            .help(format!(
                "a row has a solid cell, and no unknown symbol; {}",
                self.rows.known_symbols()
            ))
    }
}
