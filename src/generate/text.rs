//! Writes a draft out as a judge would.

use super::Generator;
use super::draft::Item;
use super::plan::{Role, Rounds};
use crate::board::Size;
use crate::eval::Datum;
use crate::model::alphabet::{Alphabet, as_char};
use crate::model::{Count, Format, Token};

/// Unless the example breaks it, the values of one round stand on one line, up to a board or a loop.
pub fn write(
    items: &[Item],
    Generator {
        plan,
        palette,
        layout,
        ..
    }: &Generator,
) -> String {
    let mut out = String::new();
    // Whether the next thing on the line needs no space before it, and whether punctuation needs none.
    let mut joins = false;
    let mut is_closed = true;
    let mut needs_empty_line = false;
    let mut begin = |out: &mut String, joins: bool, leaves_open: bool| {
        if std::mem::replace(&mut needs_empty_line, leaves_open) {
            out.push('\n');
        }
        if !joins && is_mid_line(out) {
            out.push(' ');
        }
    };
    for (index, item) in items.iter().enumerate() {
        match item {
            Item::Literal(text) => {
                begin(
                    &mut out,
                    joins || is_closed && text.starts_with([',', ';', ':', ')', ']', '}']),
                    false,
                );
                out.push_str(text);
                (joins, is_closed) = (text.ends_with(['(', '[', '{', '=', ',', '#']), true);
                if layout.literal(text).ends_line {
                    end_line(&mut out);
                }
            }
            Item::Value(slot, datum) => {
                let value = &plan.values[*slot];
                let spacing = layout.values[*slot];
                if spacing.begins_line {
                    end_line(&mut out);
                }
                begin(&mut out, joins, false);
                let width = |item: &Item| {
                    if let Item::Board(_, size, _) = item {
                        Some(Datum::Number(size.width as i64))
                    } else {
                        None
                    }
                };
                let width = matches!(value.role, Role::Width)
                    .then(|| items[index..].iter().find_map(width))
                    .flatten();
                let token = value.token;
                write_value(
                    width.as_ref().unwrap_or(datum),
                    token == Some(Token::Integer),
                    &mut out,
                );
                // A square such as `e4`.
                joins = match [*slot, slot + 1]
                    .map(|slot| plan.values.get(slot).map(|value| &value.role))
                {
                    [Some(Role::Coordinates(own)), Some(Role::Coordinates(next))] => {
                        token == Some(Token::Character) && own[0].place == next[0].place
                    }
                    _ => false,
                };
                is_closed = token != Some(Token::Word);
                let is_number = |slot: usize| plan.values[slot].token == Some(Token::Integer);
                match (spacing.separator, items.get(index + 1)) {
                    (Some(comma), Some(&Item::Value(next, _))) if is_closed && is_number(next) => {
                        out.push_str(comma);
                        joins = true;
                    }
                    _ if spacing.ends_line => end_line(&mut out),
                    _ => {}
                }
            }
            Item::Board(shape, size, cells) => {
                end_line(&mut out);
                let Some(format) = shape.format else { continue };
                begin(
                    &mut out,
                    true,
                    format != Format::Json && shape.sizes[1].is_none(),
                );
                match format {
                    Format::Json => write_json(cells, size.width, palette.alphabet, &mut out),
                    _ => write_grid(
                        cells,
                        *size,
                        shape.sizes[0].is_some(),
                        palette.alphabet,
                        &mut out,
                    ),
                }
            }
            Item::Close(Rounds {
                count: Count::Until(terminator),
                ..
            }) => {
                end_line(&mut out);
                begin(&mut out, true, false);
                out.extend([terminator, "\n"]);
            }
            Item::Open(_) | Item::Round | Item::Close(_) => end_line(&mut out),
        }
    }
    end_line(&mut out);
    out
}

fn is_mid_line(out: &str) -> bool {
    !out.is_empty() && !out.ends_with('\n')
}

fn end_line(out: &mut String) {
    if is_mid_line(out) {
        out.push('\n');
    }
}

fn write_value(datum: &Datum, is_integer: bool, out: &mut String) {
    match datum {
        Datum::Number(number) if is_integer => out.push_str(itoa::Buffer::new().format(*number)),
        Datum::Number(code) => out.extend(as_char(*code)),
        Datum::List(letters) => letters
            .iter()
            .for_each(|letter| write_value(letter, false, out)),
    }
}

fn write_grid(cells: &[i64], size: Size, has_levels: bool, alphabet: &Alphabet, out: &mut String) {
    for (line, row) in cells.chunks(size.width).enumerate() {
        for (col, &symbol) in row.iter().enumerate() {
            out.push_str(if col > 0 && alphabet.numeric { " " } else { "" });
            write_value(&Datum::Number(symbol), alphabet.numeric, out);
        }
        out.push_str(if has_levels && (line + 1) % size.height == 0 {
            "\n\n"
        } else {
            "\n"
        });
    }
}

fn write_json(cells: &[i64], width: usize, alphabet: &Alphabet, out: &mut String) {
    let row = |row: &[i64]| match alphabet.numeric {
        true => serde_json::Value::from(row),
        false => row
            .iter()
            .filter_map(|&symbol| as_char(symbol))
            .collect::<String>()
            .into(),
    };
    out.extend([
        &cells
            .chunks(width)
            .map(row)
            .collect::<serde_json::Value>()
            .to_string(),
        "\n",
    ]);
}
