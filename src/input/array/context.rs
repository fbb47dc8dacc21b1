//! The name, label or declaration before an array literal, and the calls round it.

use super::SHAPE;
use super::walk::{closer_of, quoted_text, skip_space};
use crate::base::error::Fault;
use crate::input::cursor::{Cursor, is_blank};
use crate::input::number::Decimal;

/// A declaration is shorter than this, in bytes and without its comments.
const LONGEST_DECLARATION: usize = 500;

pub struct Opening {
    pub closer: char,
    /// How many calls such as `np.array(` are open round the array.
    pub calls: usize,
}

/// Moves past the opening bracket of the array that comes next.
pub fn find_array(cursor: &mut Cursor) -> Result<Opening, Fault> {
    // Skips the punctuation that ends the previous value.
    cursor.skip_while(|symbol| is_blank(symbol) || matches!(symbol, ',' | ';' | '}' | ']' | ')'));
    skip_space(cursor, None);
    let start = *cursor;
    let not_found = || start.unexpected("an array").help(SHAPE);
    if start
        .rest()
        .starts_with(|first: char| first.is_ascii_digit())
    {
        return Err(not_found());
    }
    let mut calls = 0_usize;
    for _ in 0..LONGEST_DECLARATION {
        let Some(symbol) = cursor.rest().chars().next() else {
            break;
        };
        let follows_name = cursor.text[start.at..cursor.at].ends_with(char::is_alphanumeric);
        let is_first = cursor.at == start.at;
        cursor.at += symbol.len_utf8();
        match (symbol, closer_of(symbol)) {
            ('(', _) if follows_name => calls += 1,
            (')', _) => calls = calls.saturating_sub(1),
            (_, Some(closer)) if is_first && symbol == '[' || begins_rows(*cursor) => {
                return Ok(Opening { closer, calls });
            }
            ('=' | ':', _) => refuse_named_number(start, *cursor)?,
            _ if is_blank(symbol) => skip_space(cursor, None),
            _ => {}
        }
    }
    Err(not_found())
}

/// Whether what follows a bracket is a row. The sizes in `int map[3][4]` and the key in `{"map":` are not.
fn begins_rows(mut inside: Cursor) -> bool {
    skip_space(&mut inside, None);
    if let Ok(Some(_)) = quoted_text(&mut inside) {
        inside.skip_blanks();
        return !inside.rest().starts_with(':');
    }
    let Some(closer) = inside.rest().chars().next().and_then(closer_of) else {
        return false;
    };
    inside.at += 1;
    skip_space(&mut inside, Some(closer));
    // A type such as `[[u8; 3]; 2]` or `[[Int]]` has a longer name where a row has its first cell.
    let name_length = inside
        .rest()
        .chars()
        .take_while(|symbol| symbol.is_alphanumeric())
        .count();
    let is_truth_value = ["true", "True", "false", "False"]
        .iter()
        .any(|word| inside.rest().starts_with(word));
    name_length < 2 || is_truth_value || Decimal::parse(inside.rest(), false).is_some()
}

/// Refuses a value before the array, which would be lost if it were passed over as part of a label.
fn refuse_named_number(start: Cursor, mut value: Cursor) -> Result<(), Fault> {
    value.skip_blanks();
    value.take('[');
    let Some(number) = Decimal::parse(value.rest().trim_start_matches(' '), false) else {
        return Ok(());
    };
    let line_start = start.text[..value.at]
        .rfind(['\n', '\r'])
        .map_or(0, |end| end + 1);
    value.skip_blanks();
    Err(Fault::in_input(
        line_start.max(start.at)..value.at + number.length,
        "expected a grid, but found another value first",
    )
    .label("not read")
    .help(
        "the rules must `read` each value, in the order of the input; a grid is an array of rows",
    ))
}

/// Moves past the further arguments and the closing brackets of the calls, as in `, dtype=int)`.
pub fn close_calls(cursor: &mut Cursor, mut calls: usize) -> Result<(), Fault> {
    let start = *cursor;
    while calls > 0 {
        cursor.skip_while(|symbol| !matches!(symbol, '(' | ')' | '['));
        if cursor.take('(') {
            calls += 1;
        } else if cursor.take(')') {
            calls -= 1;
        } else {
            let mut after = start;
            after.skip_blanks();
            return Err(after
                .unexpected("the `)` of the call round this array")
                .help(SHAPE));
        }
    }
    // An argument without a name may be a value that the rules go on to read.
    let mut further = start;
    further.skip_separator();
    if further.at < cursor.at && Decimal::parse(further.rest(), false).is_some() {
        *cursor = start;
    }
    Ok(())
}
