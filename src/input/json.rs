//! The `grid of json` step.

use serde_json::Value;

use super::cursor::Cursor;
use super::grid::too_many_cells;
use super::row::RowReader;
use crate::board::{Board, Cells, Size};
use crate::error::{Fault, counted};
use crate::limits;
use crate::model::Model;

const SHAPE: &str = r#"a JSON grid is an array of strings, or of arrays of integers or characters, as in `["S.", ".E"]`"#;

pub fn read<'a>(cursor: &mut Cursor, model: &Model) -> Result<Board<'a>, Fault> {
    cursor.skip_separator();
    let (rows, whole) = parse(cursor)?;
    let numeric = rows
        .first()
        .and_then(|row| row.get(0))
        .is_some_and(Value::is_number);
    let reader = RowReader::new(model.alphabet(numeric));
    let text_length = |row: &Value| row.as_str().map(|row| row.chars().count());
    let length = |row: &Value| {
        text_length(row)
            .or(row.as_array().map(Vec::len))
            .unwrap_or(0)
    };
    let widest = rows
        .iter()
        .map(length)
        .max()
        .filter(|_| reader.keeps_spaces);
    let mut width = widest;
    if widest.is_some_and(|width| width.saturating_mul(rows.len()) > limits::CELLS) {
        return Err(too_many_cells(whole, "this many rows"));
    }
    let mut cells = Cells::default();
    for (index, row) in rows.iter().enumerate() {
        let fault = |problem: String| {
            Fault::in_input(whole.clone(), format!("row {} {problem}", index + 1))
                .label("in this grid")
        };
        let before = cells.len();
        let push_text = |text: &str, cells: &mut Cells| {
            let unknown = text
                .chars()
                .find(|&symbol| !reader.push_character(symbol, cells) && symbol != ' ');
            unknown.map_or(Ok(()), |symbol| {
                Err(reader.unknown(whole.clone(), &symbol.to_string()))
            })
        };
        match row {
            Value::String(text) if !numeric => push_text(text, &mut cells)?,
            Value::Array(items) => {
                for item in items {
                    match item
                        .as_i64()
                        .filter(|&number| numeric && number != i64::MIN)
                    {
                        Some(number) if reader.push(number, &mut cells) => {}
                        Some(number) => return Err(reader.unknown(whole, &number.to_string())),
                        None if !numeric && text_length(item) == Some(1) => {
                            push_text(item.as_str().unwrap_or_default(), &mut cells)?
                        }
                        None => {
                            return Err(fault(format!(
                                "holds {}",
                                crate::error::quoted(&item.to_string())
                            ))
                            .help(SHAPE));
                        }
                    }
                }
            }
            _ => {
                return Err(fault("is not like the first, a string or an array".into()).help(SHAPE));
            }
        }
        (cells.len() - before..widest.unwrap_or(0)).for_each(|_| cells.push_narrow(b' '));
        let count = cells.len() - before;
        if count != *width.get_or_insert(count) {
            return Err(fault(format!(
                "has {}, but the first row has {}",
                counted(count, "cell"),
                width.unwrap_or(0)
            ))
            .help("every row must be as long as the first"));
        }
    }
    let size = Size {
        depth: 1,
        height: rows.len(),
        width: width.unwrap_or(0),
    };
    match size.cells() {
        0 => Err(Fault::in_input(whole, "this grid has no cells")
            .label("empty")
            .help(SHAPE)),
        cells if cells > limits::CELLS => Err(too_many_cells(whole, &size.to_string())),
        _ => Ok(cells.into_board(size, numeric)),
    }
}

fn parse(cursor: &mut Cursor) -> Result<(Vec<Value>, std::ops::Range<usize>), Fault> {
    if !cursor.rest().starts_with('[') {
        return Err(cursor.unexpected("a JSON array").help(SHAPE));
    }
    let rest = cursor.rest();
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Vec<Value>>();
    let start = cursor.at;
    match values.next().transpose() {
        Ok(rows) => {
            cursor.at += values.byte_offset();
            Ok((rows.unwrap_or_default(), start..cursor.at))
        }
        Err(error) => {
            let lines_before: usize = rest
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            let column = (lines_before + error.column().saturating_sub(1)).min(rest.len());
            let at = start
                + (0..=column)
                    .rfind(|&at| rest.is_char_boundary(at))
                    .unwrap_or(0);
            let message = error.to_string();
            let problem = message.split(" at line").next().unwrap_or_default();
            Err(
                Fault::in_input(at..at, format!("this is not valid JSON: {problem}"))
                    .label("here")
                    .help(SHAPE),
            )
        }
    }
}
