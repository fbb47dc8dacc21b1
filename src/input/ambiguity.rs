//! Refuses an ambiguous grid: one that can be read, but probably means something else.
//!
//! Only a grid that takes its width from the text is checked. Given sizes leave no ambiguity.

use super::cursor::{Cursor, FENCE, is_blank, is_invisible};
use super::row::{BLANK_TILE, RowReader};
use super::table::{Notation, UNSPACED_DIGITS};
use crate::base::error::Fault;
use crate::lang::model::alphabet::Kind;
use crate::lang::model::{Location, Model, Tiles, To};
use crate::semantics::board::Board;

pub const EMPTY_CELL: &str =
    "two tabs in a row leave an empty cell, but every cell of a number grid needs a number";
pub const INDENT: &str = r#"`" "` is a tile, so an indent is cells too; remove it"#;
const TRAILING: &str = r#"`" "` is a tile, so trailing spaces are cells too; remove them"#;
pub const SEPARATORS: &str = "a tile of `other` symbols takes commas, semicolons and bars too; remove them, or read an array with `grid of json`; if they are cells, name them in a tile";
pub const HEADER: &str =
    "the first row looks like a header of column numbers; remove it, and any column of row labels";

/// What stands between the cells of a table of characters.
const MARKS: [char; 3] = [',', ';', '|'];
/// A shorter run of numbers from 0 is too often a real row.
const FEWEST_COLUMN_NUMBERS: usize = 3;
/// Shorter numbers are too often a real column.
const FEWEST_UNSPACED_DIGITS: usize = 3;

/// `lines` are the starts of the board's rows.
pub fn refuse(
    board: &Board,
    lines: &[Cursor],
    rows: RowReader,
    model: &Model,
) -> Result<(), Fault> {
    let fault = if board.numeric {
        (rows.notation.split_number(lines[0]))
            .or_else(|| empty_cells(lines))
            .or_else(|| one_column(board, lines, rows))
            .or_else(|| header(board, lines, rows, model))
    } else if rows.keeps_spaces {
        punctuation(lines, rows).or_else(|| margin(board, lines, model))
    } else {
        punctuation(lines, rows).or_else(|| skipped_blanks(board, lines, model))
    };
    fault.map_or(Ok(()), |fault| {
        let help = format!(
            "{}; to read the text as it stands, give both sizes, as in `grid {}, {}`",
            fault.help.as_deref().unwrap_or_default(),
            board.size.height,
            board.size.width
        );
        Err(fault.help(help))
    })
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

/// The error for blanks that look like cells although no tile has them: the rows line up only with them,
/// or the board has no other floor.
pub fn skipped_blanks(board: &Board, lines: &[Cursor], model: &Model) -> Option<Fault> {
    let rows = || lines.iter().map(whole_line);
    let first = whole_line(&lines[0]);
    let length = |row: &str| row.chars().filter(|&symbol| !is_invisible(symbol)).count();
    let all_alike = |measure: &dyn Fn(&str) -> usize| {
        let wanted = measure(first);
        rows().all(|row| measure(row) == wanted)
    };
    let lines_up = first.contains(is_blank)
        && (all_alike(&length) || all_alike(&|row| length(row.trim_end_matches(is_blank))));
    let not_floor = model.solid.union(&end_tiles(model));
    let is_floor =
        |&kind: &Kind| (model.characters.tile(kind)).is_some_and(|tile| !not_floor.has(tile));
    let has_floor = board.rows().flatten().any(is_floor);
    if !lines_up && (has_floor || !rows().any(|row| row.contains(is_blank))) {
        return None;
    }
    let gap = gaps(first).next().unwrap_or_default();
    let is_corridor = !has_floor && board.size.width == 2 && length(gap) > 1;
    // The rows of a hex map are indented by turns too, but have spaces between their cells.
    let is_staggered = matches!(gap, "" | "\t")
        && !all_alike(&|row| row.len() - row.trim_start_matches(is_blank).len());
    let are_cells = lines_up && (is_corridor || is_staggered) || !is_evenly_spaced(rows());
    (are_cells && !is_separated(first)).then(|| {
        Fault::in_input(
            lines[0].line(),
            "the blanks in this grid look like cells, but no tile has them",
        )
        .label("the grid's first row")
        .help(BLANK_TILE)
    })
}

fn empty_cells(lines: &[Cursor]) -> Option<Fault> {
    let tabs = |row: &Cursor| memchr::memchr_iter(b'\t', whole_line(row).as_bytes()).count();
    let indent = |row: &Cursor| {
        whole_line(row)
            .bytes()
            .take_while(|&byte| byte == b'\t')
            .count()
    };
    let first = tabs(&lines[0]);
    if first == 0 {
        return None;
    }
    let has_hole = |row: &&Cursor| {
        row.line_text().trim().contains("\t\t")
            || indent(row) != indent(&lines[0]) && tabs(row) == first
    };
    let row = lines.iter().find(has_hole)?;
    Some(
        Fault::in_input(row.line(), "a cell of this row is empty")
            .label("a tab with no number before it")
            .help(EMPTY_CELL),
    )
}

/// The error for a one-column grid whose lines could instead be rows of single digits.
fn one_column(board: &Board, lines: &[Cursor], rows: RowReader) -> Option<Fault> {
    if board.size.width > 1 {
        return None;
    }
    let texts = || lines.iter().map(|row| row.line_text().trim());
    let length = lines[0].line_text().trim().len();
    let is_cell = |byte: u8| byte.is_ascii_digit() && rows.alphabet.narrow.has(byte - b'0');
    let is_long = length >= FEWEST_UNSPACED_DIGITS + usize::from(lines.len() == 1);
    let are_rows = length > 1
        && texts().all(|text| text.len() == length && text.bytes().all(is_cell))
        && (is_long || texts().any(|text| text.starts_with('0')));
    are_rows.then(|| {
        Fault::in_input(
            lines[0].line(),
            "this grid could be rows of digits, or one column of numbers",
        )
        .label("one cell, or several?")
        .help(UNSPACED_DIGITS)
    })
}

/// Whether a row looks like column numbers: it counts up from 0 or 1, and the row below does not go on counting.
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
    let labels = numbers(row);
    let first = labels[0].unwrap_or_default();
    // Data frames count from 0, and are seldom saved with spaces.
    let is_spaced = !row.line_text().contains([',', ';', '\t']);
    let counts_up = (first..)
        .zip(&labels)
        .all(|(count, label)| Some(count) == *label);
    if !counts_up || labels.len() < FEWEST_COLUMN_NUMBERS + first + usize::from(is_spaced) {
        return false;
    }
    let mut below = row;
    below.next_line();
    !below.line_is_blank() && numbers(below).first() != Some(&Some(first + labels.len()))
}

/// The error for a header of column numbers. Pieces and permutations are exempt, as in a sliding puzzle.
fn header(board: &Board, lines: &[Cursor], rows: RowReader, model: &Model) -> Option<Fault> {
    if lines.len() < 2 || model.query.pieces.is_some() || !numbers_columns(lines[0], rows.notation)
    {
        return None;
    }
    let mut is_seen = vec![false; board.size.cells() + 1];
    let is_permutation = board.size.iter().all(|cell| {
        let number = board.symbol(cell, rows.alphabet);
        let seen = number.and_then(|number| is_seen.get_mut(usize::try_from(number).ok()?));
        seen.is_some_and(|seen| !std::mem::replace(seen, true))
    });
    (!is_permutation).then(|| {
        Fault::in_input(
            lines[0].line(),
            "this row could be column numbers, or cells",
        )
        .label("a header?")
        .help(HEADER)
    })
}

/// Whether a row has one of the `MARKS`, and one between each two of its other symbols.
pub fn is_separated(row: &str) -> bool {
    let is_symbol = |&symbol: &char| !is_blank(symbol) && !is_invisible(symbol) && symbol != '"';
    let mut cells = row.split(MARKS);
    cells.all(|cell| cell.chars().filter(is_symbol).nth(1).is_none()) && row.contains(MARKS)
}

/// The error for separators or code fences that a tile of `other` symbols would take for cells.
pub fn punctuation(lines: &[Cursor], rows: RowReader) -> Option<Fault> {
    if rows.alphabet.other.is_none() || rows.alphabet.numeric {
        return None;
    }
    let is_other = |mark: char| rows.alphabet.claimant(u32::from(mark).into()).is_none();
    let is_fence = |row: &&Cursor| {
        row.rest()
            .trim_start_matches([' ', '\t'])
            .starts_with("```")
    };
    if let Some(row) = lines.iter().find(is_fence).filter(|_| is_other('`')) {
        let fault = Fault::in_input(row.line(), "this line could be a code fence, or cells");
        return Some(fault.label("a code fence?").help(FENCE));
    }
    // A table that is drawn with bars has lines such as `+---+` and `|:--|` too.
    let is_border =
        |row: &str| row.contains('-') && row.chars().all(|symbol| "+-=:| ".contains(symbol));
    let mut table = lines.iter().filter(|row| !is_border(row.line_text()));
    let first = table.next()?;
    let text = first.line_text().trim();
    let is_listed = text.starts_with(['[', '{', '"', '\''])
        && text.contains(',')
        && lines[lines.len() - 1]
            .line_text()
            .trim_end()
            .trim_end_matches([',', ';'])
            .ends_with([']', '}', '"', '\'']);
    let is_table = is_separated(text) && table.all(|row| is_separated(row.line_text()));
    let takes_mark = |&mark: &char| text.contains(mark) && is_other(mark);
    let mark = MARKS
        .into_iter()
        .filter(|_| is_listed || is_table)
        .find(takes_mark)?;
    let message = format!("each `{mark}` in this grid could be a separator, or a cell");
    Some(
        Fault::in_input(first.line(), message)
            .label("a row of a table?")
            .help(SEPARATORS),
    )
}

/// The error for columns of spaces at the left or the right that could change the answer and look unintended.
fn margin(board: &Board, lines: &[Cursor], model: &Model) -> Option<Fault> {
    let is_open =
        |kind: Kind| (model.characters.tile(kind)).is_some_and(|tile| !model.tiles[tile].solid);
    if !is_open(b' ') {
        return None;
    }
    let width = board.size.width;
    let is_blank_column = |col: usize| board.rows().all(|row| row[col] == b' ');
    let indent = (0..width).position(|col| !is_blank_column(col))?;
    let last = (0..width).rposition(|col| !is_blank_column(col))?;
    let is_doubtful = |margin_col: usize, inner_col: usize, is_ragged: bool| {
        let side = || board.rows().map(|row| is_open(row[inner_col]));
        let matters = sees_the_edge(model)
            || side().filter(|&open| open).count() > 1
                && is_in_reach(board, margin_col, model, is_open);
        let goes_round_wall = || {
            let drawn = board.rows().filter(|row| row[inner_col] != b' ').count();
            let mut below_wall = side().skip_while(|open| !open).skip_while(|&open| open);
            2 * drawn > board.size.height && below_wall.any(|open| open)
        };
        // Scattered at random, two or more of the board's symbols would lie in the margin.
        let is_dense = || {
            let symbols = board.rows().flatten().filter(|&&kind| kind != b' ');
            symbols.count() * margin_col.abs_diff(inner_col) >= 2 * width
        };
        matters && (is_ragged || goes_round_wall() || is_dense())
    };
    if indent > 0 && is_doubtful(0, indent, false) {
        let spaces = lines[0].at..lines[0].at;
        let fault = Fault::in_input(spaces, "these spaces could be an indent, or open cells");
        return Some(fault.label("every row begins with a space").help(INDENT));
    } else if last + 1 == width {
        return None;
    }
    let length = |row: &&Cursor| row.line_text().chars().count();
    let longest = lines.iter().max_by_key(length)?;
    let most = length(&longest);
    is_doubtful(width - 1, last, lines.iter().any(|row| length(&row) < most)).then(|| {
        let end = longest.line().end;
        Fault::in_input(
            end..end,
            "trailing spaces would widen this grid by a column of open cells",
        )
        .label("the row ends here")
        .help(TRAILING)
    })
}

fn ends(model: &Model) -> impl Iterator<Item = &Location> {
    let query = &model.query;
    let start = query.has_start.then_some(&query.start.location);
    start.into_iter().chain(query.goal.location())
}

/// The tiles that the start and the goal are named by.
fn end_tiles(model: &Model) -> Tiles {
    ends(model).fold(Tiles::default(), |all, end| match end {
        Location::On { tiles, .. } => all.union(tiles),
        Location::At(_) => all,
    })
}

/// Whether a wider board changes the answer even where no route passes. Rules with no start look at every cell.
fn sees_the_edge(model: &Model) -> bool {
    !model.query.has_start
        || ends(model).any(|end| match end {
            Location::At(_) => true,
            Location::On { tiles, .. } => tiles.edge || tiles.outside,
        })
}

/// Whether open cells lead from the top of a column to a start or a goal, or to a symbol that a move may jump to.
fn is_in_reach(board: &Board, col: usize, model: &Model, is_open: impl Fn(Kind) -> bool) -> bool {
    let ends = model.characters.kinds_of(&end_tiles(model), true);
    let jumps = model
        .moves
        .iter()
        .any(|rule| !matches!(rule.to, To::Offset));
    let rows: Vec<&[Kind]> = board.rows().collect();
    let mut seen = vec![false; board.size.cells()];
    let mut pending = std::collections::VecDeque::from([(0_usize, col)]);
    while let Some((row, col)) = pending.pop_front() {
        let Some(&kind) = rows.get(row).and_then(|kinds| kinds.get(col)) else {
            continue;
        };
        if !is_open(kind) || std::mem::replace(&mut seen[row * board.size.width + col], true) {
            continue;
        } else if ends.has(kind) || jumps && kind != b' ' {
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
