//! Warnings about grids that can be read, but perhaps not as they were meant.
//!
//! Only a grid that takes its width from the text is in doubt: a size that is given settles it.

use super::cursor::{Cursor, FENCE, is_blank, is_invisible};
use super::row::{BLANK_TILE, RowReader};
use super::table::{Notation, UNSPACED_DIGITS};
use crate::board::{Board, Cells};
use crate::error::Fault;
use crate::model::alphabet::Kind;
use crate::model::{Location, Model};

pub const EMPTY_CELL: &str =
    "two tabs in a row leave an empty cell, but every cell of a number grid needs a number";
pub const INDENT: &str =
    r#"`" "` is a tile, so an indent is cells too; remove it if it is not part of the board"#;
const TRAILING: &str = r#"`" "` is a tile, so trailing spaces are cells too; remove them if they are not part of the board"#;
pub const COMMAS: &str =
    "a tile of `other` symbols takes commas too; remove them, or read an array with `grid of json`";
pub const HEADER: &str =
    "the first row looks like a header of column numbers; remove it, and any column of row labels";

/// A shorter run of numbers from 0, or from 1, is too often a real row.
const COLUMNS_FROM_ZERO: usize = 3;
const COLUMNS_FROM_ONE: usize = 4;
/// A binary file has zero bytes within its first so many characters.
const FILE_HEAD: usize = 4096;

#[derive(Clone, Copy)]
enum Doubt {
    SkippedBlanks,
    Margin,
    OneColumn,
    Header,
    Punctuation,
    PassedRow,
}

/// Each kind of doubt is raised once for an input.
#[derive(Default)]
pub struct Doubts {
    /// One bit for each kind.
    raised: u8,
    /// Those that no case carries yet.
    pub warnings: Vec<Fault>,
}

impl Doubts {
    fn consider(&mut self, doubt: Doubt, find: impl FnOnce() -> Option<Fault>) {
        let bit = 1 << doubt as u8;
        if self.raised & bit == 0
            && let Some(warning) = find()
        {
            self.raised |= bit;
            self.warnings.push(warning);
        }
    }

    /// `lines` are the starts of the board's rows.
    pub fn review_grid(&mut self, board: &Board, lines: &[Cursor], rows: RowReader, model: &Model) {
        if board.numeric {
            self.consider(Doubt::SkippedBlanks, || empty_cells(lines));
            self.consider(Doubt::OneColumn, || one_column(board, lines));
            self.consider(Doubt::Header, || header(lines, rows.notation));
            return;
        }
        self.consider(Doubt::Punctuation, || punctuation(lines, rows));
        if rows.keeps_spaces {
            self.consider(Doubt::Margin, || margin(board, lines, model));
        } else if !has_commas_between(lines[0].line_text()) {
            self.review_rows(board, lines, model);
        }
    }

    /// For rows of characters, in which blanks were skipped.
    pub fn review_rows(&mut self, board: &Board, lines: &[Cursor], model: &Model) {
        self.consider(Doubt::SkippedBlanks, || {
            if !blanks_line_up(lines) && !blanks_are_the_only_floor(board, lines, model) {
                return None;
            }
            let message = "the blanks in this grid were skipped, although they line up as cells";
            let warning = Fault::in_input(lines[0].line(), message);
            Some(warning.label("read without its blanks").help(BLANK_TILE))
        });
    }

    /// For a line just above or below a grid among text.
    pub fn review_passed_line(&mut self, line: Cursor, rows: RowReader, model: &Model) {
        self.consider(Doubt::PassedRow, || mistyped_row(line, rows, model));
    }
}

/// The row with its indent, which a grid's first row has lost.
fn whole_line<'a>(row: &Cursor<'a>) -> &'a str {
    let start = row.text[..row.at].trim_end_matches([' ', '\t']);
    let begins_line = start.is_empty() || start.ends_with(['\n', '\r']);
    &row.text[if begins_line { start.len() } else { row.at }..row.line().end]
}

/// What stands between each two cells of a row of characters.
fn gaps(row: &str) -> impl Iterator<Item = &str> {
    let row = row.trim_matches(is_blank);
    let mut pieces = row.split(|symbol| !is_blank(symbol) && !is_invisible(symbol));
    pieces.next();
    pieces.next_back();
    pieces.map(|gap| gap.trim_matches(is_invisible))
}

/// Whether the same blanks, or none, stand between all the cells. Two tabs would leave a cell empty.
pub fn is_evenly_spaced<'a>(rows: impl IntoIterator<Item = &'a str>) -> bool {
    let mut all = rows.into_iter().flat_map(gaps);
    let first = all.next().unwrap_or_default();
    !first.contains("\t\t") && all.all(|gap| gap == first)
}

/// Whether the rows are equally long with their blanks, which do not merely space the cells.
fn blanks_line_up(lines: &[Cursor]) -> bool {
    let rows = || lines.iter().map(whole_line);
    // Blanks that line up leave one in every row.
    if !whole_line(&lines[0]).contains(is_blank) {
        return false;
    }
    let length = |row: &str| row.chars().filter(|&symbol| !is_invisible(symbol)).count();
    let all_alike = |measure: &dyn Fn(&str) -> usize| {
        let first = measure(whole_line(&lines[0]));
        rows().all(|row| measure(row) == first)
    };
    if !all_alike(&length) && !all_alike(&|row| length(row.trim_end_matches(is_blank))) {
        return false;
    }
    let mut first_gaps = gaps(whole_line(&lines[0]));
    let gap = first_gaps.next().unwrap_or_default();
    let is_one_wide_gap = length(gap) > 1 && first_gaps.next().is_none();
    // The rows of a hex map have spaces between their cells, and are indented by turns.
    let is_staggered =
        gap != " " && !all_alike(&|row| row.len() - row.trim_start_matches(is_blank).len());
    !is_evenly_spaced(rows()) || is_one_wide_gap || is_staggered
}

/// Whether a blank stands between two cells of a board that has only walls, starts and goals.
fn blanks_are_the_only_floor(board: &Board, lines: &[Cursor], model: &Model) -> bool {
    let mut others = model.solid;
    for end in ends(model) {
        if let Location::On { tiles, .. } = end {
            others = others.union(tiles);
        }
    }
    let is_floor = |&kind: &Kind| {
        model
            .characters
            .tile(kind)
            .is_some_and(|tile| !others.has(tile))
    };
    !board.rows().flatten().any(is_floor)
        && lines
            .iter()
            .any(|row| row.line_text().trim_matches(is_blank).contains(is_blank))
}

fn empty_cells(lines: &[Cursor]) -> Option<Fault> {
    let tabs = |row: &Cursor| {
        whole_line(row)
            .bytes()
            .filter(|&byte| byte == b'\t')
            .count()
    };
    let first = tabs(&lines[0]);
    if first == 0 || lines.iter().any(|row| tabs(row) != first) {
        return None;
    }
    let indent = |row: &Cursor| {
        whole_line(row)
            .bytes()
            .take_while(|&byte| byte == b'\t')
            .count()
    };
    let has_hole =
        |row: &&Cursor| row.line_text().trim().contains("\t\t") || indent(row) != indent(&lines[0]);
    let row = lines.iter().find(has_hole)?;
    Some(
        Fault::in_input(row.line(), "the empty cells of this grid were skipped")
            .label("read without them")
            .help(EMPTY_CELL),
    )
}

fn one_column(board: &Board, lines: &[Cursor]) -> Option<Fault> {
    let length = lines[0].line_text().trim().len();
    let is_digits = |row: &Cursor| {
        let text = row.line_text().trim();
        text.len() == length && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    if board.size.width > 1 || length < 2 || !lines.iter().all(is_digits) {
        return None;
    }
    Some(
        Fault::in_input(
            lines[0].line(),
            "this grid was read as one column of long numbers",
        )
        .label("one cell")
        .help(UNSPACED_DIGITS),
    )
}

/// Whether a row counts up from 0 or 1, and the row below does not count on.
pub fn numbers_columns(row: Cursor, notation: Notation) -> bool {
    let numbers = |row: Cursor<'_>| -> Vec<Option<usize>> {
        notation
            .fields(row.line_text())
            .map(|field| field.parse().ok())
            .collect()
    };
    if !matches!(notation.fields(row.line_text()).next(), Some("0" | "1")) {
        return false;
    }
    let own = numbers(row);
    let first = own[0].unwrap_or_default();
    let least = if first == 0 {
        COLUMNS_FROM_ZERO
    } else {
        COLUMNS_FROM_ONE
    };
    if own.len() < least
        || !(first..)
            .zip(&own)
            .all(|(count, number)| Some(count) == *number)
    {
        return false;
    }
    let mut below = row;
    below.next_line();
    !below.line_is_blank() && numbers(below).first() != Some(&Some(first + own.len()))
}

fn header(lines: &[Cursor], notation: Notation) -> Option<Fault> {
    if lines.len() < 2 || !numbers_columns(lines[0], notation) {
        return None;
    }
    Some(
        Fault::in_input(lines[0].line(), "these column numbers were read as cells")
            .label("the board's first row")
            .help(HEADER),
    )
}

/// Whether every second symbol of a row is the same mark of punctuation.
pub fn has_commas_between(row: &str) -> bool {
    let symbols = || {
        row.chars()
            .filter(|&symbol| !is_blank(symbol) && !is_invisible(symbol))
    };
    let mark = symbols().nth(1).filter(|mark| matches!(mark, ',' | ';'));
    mark.is_some()
        && symbols()
            .skip(1)
            .step_by(2)
            .all(|symbol| Some(symbol) == mark)
}

/// Punctuation that only a tile of `other` symbols takes.
pub fn punctuation(lines: &[Cursor], rows: RowReader) -> Option<Fault> {
    if rows.alphabet.other.is_none() || rows.alphabet.numeric {
        return None;
    }
    let is_other = |mark: u8| rows.alphabet.claimant(mark.into()).is_none();
    let fence = lines.iter().find(|row| {
        row.rest()
            .trim_start_matches([' ', '\t'])
            .starts_with("```")
    });
    if let Some(row) = fence.filter(|_| is_other(b'`')) {
        let warning = Fault::in_input(row.line(), "this code fence was read as cells");
        return Some(warning.label("a row of the board").help(FENCE));
    }
    let first = lines[0].line_text().trim();
    let is_listed = first.starts_with(['[', '{', '"', '\''])
        && first.contains(',')
        && lines[lines.len() - 1]
            .line_text()
            .trim_end()
            .trim_end_matches([',', ';'])
            .ends_with([']', '}', '"', '\'']);
    let is_separated = lines.iter().all(|row| has_commas_between(row.line_text()));
    let takes_mark = |mark: u8| first.contains(char::from(mark)) && is_other(mark);
    if !(is_listed || is_separated) || !(takes_mark(b',') || takes_mark(b';')) {
        return None;
    }
    Some(
        Fault::in_input(
            lines[0].line(),
            "the commas or semicolons in this grid were read as cells",
        )
        .label("each character is a cell")
        .help(COMMAS),
    )
}

/// A column of spaces at the left or the right, by which a route could go round the walls.
fn margin(board: &Board, lines: &[Cursor], model: &Model) -> Option<Fault> {
    let is_open = |kind: Kind| {
        model
            .characters
            .tile(kind)
            .is_some_and(|tile| !model.tiles[tile].solid)
    };
    if !is_open(b' ') {
        return None;
    }
    let width = board.size.width;
    let is_blank_column = |col: usize| board.rows().all(|row| row[col] == b' ');
    let indent = (0..width).position(|col| !is_blank_column(col))?;
    let last = (0..width).rposition(|col| !is_blank_column(col))?;
    let matters = |margin_col: usize, inner_col: usize| {
        let openings = || board.rows().filter(|row| is_open(row[inner_col])).count();
        sees_the_edge(model) || openings() > 1 && reaches_a_symbol(board, margin_col, is_open)
    };
    if indent > 0 && matters(0, indent) {
        let warning = Fault::in_input(
            lines[0].at..lines[0].at,
            "the indent of this grid was read as open cells",
        );
        return Some(warning.label("a column of spaces").help(INDENT));
    }
    if last + 1 == width || !matters(width - 1, last) {
        return None;
    }
    let end = lines
        .iter()
        .max_by_key(|row| row.line_text().chars().count())?
        .line()
        .end;
    let warning = Fault::in_input(
        end..end,
        "trailing spaces widen this grid by a column of open cells",
    );
    Some(warning.label("the row ends here").help(TRAILING))
}

fn ends(model: &Model) -> impl Iterator<Item = &Location> {
    let query = &model.query;
    let start = query.has_start.then_some(&query.start.location);
    start.into_iter().chain(query.goal.location())
}

/// Whether a wider board changes the answer even where no route passes. Rules with no start look at every cell.
fn sees_the_edge(model: &Model) -> bool {
    !model.query.has_start
        || ends(model).any(|end| match end {
            Location::At(_) => true,
            Location::On { tiles, .. } => tiles.edge || tiles.outside,
        })
}

/// Whether open cells lead from the top of a column to one that is not a space.
fn reaches_a_symbol(board: &Board, col: usize, is_open: impl Fn(Kind) -> bool) -> bool {
    let rows: Vec<&[Kind]> = board.rows().collect();
    let mut seen = vec![false; board.size.cells()];
    let mut pending = std::collections::VecDeque::from([(0_usize, col)]);
    while let Some((row, col)) = pending.pop_front() {
        let Some(&kind) = rows.get(row).and_then(|kinds| kinds.get(col)) else {
            continue;
        };
        if !is_open(kind) || std::mem::replace(&mut seen[row * board.size.width + col], true) {
            continue;
        } else if kind != b' ' {
            return true;
        }
        pending.extend([
            (row.wrapping_sub(1), col),
            (row + 1, col),
            (row, col.wrapping_sub(1)),
            (row, col + 1),
        ]);
    }
    false
}

/// A line that has solid ends, and would be a row but for one character.
fn mistyped_row(line: Cursor, rows: RowReader, model: &Model) -> Option<Fault> {
    let text = line.line_text().trim_matches(is_blank);
    let mut cells = Cells::default();
    let mut unknown = text
        .chars()
        .filter(|&symbol| !rows.take_character(symbol, &mut cells));
    let (Some(symbol), None) = (unknown.next(), unknown.next()) else {
        return None;
    };
    let is_solid = |end: Option<char>| {
        let tile = end.and_then(|end| rows.alphabet.tile_of_symbol(u32::from(end).into()));
        tile.is_some_and(|tile| model.solid.has(tile))
    };
    if !is_solid(text.chars().next()) || !is_solid(text.chars().next_back()) {
        return None;
    }
    let message =
        format!("this line was passed over as text, because no tile has the symbol `{symbol}`");
    Some(
        Fault::in_input(line.line(), message)
            .label("not a row")
            .help(rows.known_symbols()),
    )
}

/// The error for a file that is no text at all. UTF-16 has zero bytes too, but no two in a row.
pub fn binary_file(text: &str) -> Option<Fault> {
    let head: String = text.chars().take(FILE_HEAD).collect();
    let is_undecoded = head.matches(char::REPLACEMENT_CHARACTER).count() > 2;
    let has_controls = head.contains(|symbol| matches!(symbol, '\0'..='\u{8}'));
    let is_binary =
        head.contains("\0\0") || is_undecoded && has_controls || head.starts_with("%PDF-");
    is_binary.then(|| {
        Fault::in_input(0..0, "this is an image or another binary file, not text")
            .label("not text")
            .help("write the grid out as text, one row a line; a spreadsheet can save it as CSV")
    })
}
