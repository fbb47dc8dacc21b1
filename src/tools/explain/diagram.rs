//! A small drawing of where a move goes.

use rustc_hash::FxHashMap;

use crate::base::cell::Offset;

const GREATEST_REACH: u64 = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum DiagramMark {
    Passed,
    Landing,
    Blocker,
}

/// Empty if no mark lies nearby on the piece's level. `is_cut` says that the move goes on past its marks.
pub fn draw(marks: &[(Offset, DiagramMark)], is_cut: bool) -> Vec<String> {
    let mut cells: FxHashMap<Offset, Vec<DiagramMark>> = FxHashMap::default();
    for &(offset, mark) in marks
        .iter()
        .filter(|(offset, _)| offset.level == 0 && *offset != Offset::STAY)
    {
        cells.entry(offset).or_default().push(mark);
    }
    let Some(reach) = cells
        .keys()
        .map(|offset| offset.reach())
        .filter(|&reach| reach <= GREATEST_REACH)
        .max()
    else {
        return Vec::new();
    };
    let symbol = |offset| match cells.get(&offset) {
        _ if offset == Offset::STAY => "@",
        None => ".",
        Some(marks)
            if marks.contains(&DiagramMark::Blocker) && marks.contains(&DiagramMark::Landing) =>
        {
            "*"
        }
        Some(marks) if marks.contains(&DiagramMark::Blocker) => "x",
        Some(marks) if marks.contains(&DiagramMark::Landing) => "o",
        Some(_) => "-",
    };
    let span = || -(reach as i64)..=reach as i64;
    let mut lines: Vec<String> = span()
        .map(|row| {
            span()
                .map(|col| symbol(Offset::flat(row, col)))
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect();
    let meanings = [
        ("@", "the piece"),
        ("o", "lands"),
        ("x", "blocker"),
        ("*", "both"),
        ("-", "passes"),
    ];
    let used = meanings
        .iter()
        .filter(|(symbol, _)| lines.iter().any(|line| line.contains(symbol)));
    let mut key: Vec<String> = used
        .map(|(symbol, meaning)| format!("{symbol} {meaning}"))
        .collect();
    key.extend(
        (is_cut || cells.keys().any(|offset| offset.reach() > reach)).then(|| "and farther".into()),
    );
    lines[reach as usize] += &format!("    {}", key.join(", "));
    lines
}

/// The marks of a move that takes `least..=most` steps.
pub fn ray(offset: Offset, least: i64, most: i64) -> impl Iterator<Item = (Offset, DiagramMark)> {
    (1..=most.min(least.saturating_add(2)).min(GREATEST_REACH as i64)).filter_map(move |steps| {
        let cell = offset.zip(offset, |length, _| length.checked_mul(steps))?;
        Some((
            cell,
            if steps < least {
                DiagramMark::Passed
            } else {
                DiagramMark::Landing
            },
        ))
    })
}
