//! Lines text up by the room that it takes in a terminal.

use unicode_width::UnicodeWidthStr;

pub fn left(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

pub fn right(text: &str, width: usize) -> String {
    format!("{}{text}", " ".repeat(width.saturating_sub(text.width())))
}

/// A line for each row. The columns listed in `numeric` are aligned to the right.
pub fn table<const N: usize>(rows: &[[String; N]], numeric: &[usize]) -> Vec<String> {
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let align =
            |at: usize| if numeric.contains(&at) { right } else { left }(&row[at], widths[at]);
        (0..N)
            .filter(|&at| widths[at] > 0)
            .map(align)
            .collect::<Vec<_>>()
            .join("  ")
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect()
}

/// Puts as many items on each line as fit.
pub fn flow(items: &[String], width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines
            .last_mut()
            .filter(|line| line.width() + 3 + item.width() <= width)
        {
            Some(line) => line.extend(["   ", item]),
            None => lines.push(item.clone()),
        }
    }
    lines
}
