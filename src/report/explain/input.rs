//! The input that rules expect, in words.

use super::{indented, quote};
use crate::Rules;
use crate::error::{abridged, listed, quoted};
use crate::model::expr::Expr;
use crate::model::{Count, Format, Pattern, Step, Token};

pub fn describe(rules: &Rules) -> Vec<String> {
    pattern(rules, &rules.model().input)
}

fn pattern(rules: &Rules, own: &Pattern) -> Vec<String> {
    let mut lines = steps(rules, &own.before);
    if let Some((rounds, body)) = own.cases.as_deref() {
        lines.push(format!("cases, {}, each with:", count(rules, rounds)));
        lines.extend(indented(pattern(rules, body)));
    }
    lines.extend(steps(rules, &own.after));
    lines
}

fn count(rules: &Rules, count: &Count<Expr>) -> String {
    match count {
        Count::Times(times) => format!("as many as `{}`", quote(rules, times)),
        Count::UntilEnd => "up to the end of the input".into(),
        Count::Until(words) => format!("up to {} or the end of the input", quoted(words)),
    }
}

fn steps(rules: &Rules, steps: &[Step]) -> Vec<String> {
    let model = rules.model();
    let mut lines = Vec::new();
    let are_integers = |own: &Step, next: &Step| {
        [own, next]
            .iter()
            .all(|step| matches!(step, Step::Read(_, Token::Integer)))
    };
    for run in steps.chunk_by(are_integers) {
        let name = |step: &Step| {
            if let Step::Read(slot, _) = step {
                Some(quoted(&model.reads[*slot].name))
            } else {
                None
            }
        };
        let names = listed(run.iter().filter_map(name), "and");
        let tile_name = |tile: &usize| abridged(&model.tiles[*tile].name);
        lines.push(match &run[0] {
            Step::Literal(text) => format!("the text {}", quoted(text)),
            Step::Read(_, Token::Integer) if run.len() > 1 => format!("the integers {names}"),
            Step::Read(_, Token::Integer) => format!("the integer {names}"),
            Step::Read(_, Token::Word) => format!("the word {names}"),
            Step::Read(_, Token::Character) => format!("the character {names}"),
            Step::Grid {
                format: Format::Json,
                ..
            } => "a grid as a JSON array of rows".into(),
            Step::Grid {
                sizes,
                format: Format::Numbers,
            } => format!("a grid of integers, {}", size(rules, sizes)),
            Step::Grid { sizes, .. } => format!("a grid of characters, {}", size(rules, sizes)),
            Step::Fill { sizes, tile } => {
                format!(
                    "(not read) a board of `{}`, {}",
                    tile_name(tile),
                    size(rules, sizes)
                )
            }
            Step::Put { tile, cell, .. } => {
                format!(
                    "(not read) `{}` is put at `{}`",
                    tile_name(tile),
                    quote(rules, cell)
                )
            }
            Step::Repeat { count: rounds, .. } => {
                format!("records, {}, each with:", count(rules, rounds))
            }
        });
        if let Step::Repeat { body, .. } = &run[0] {
            lines.extend(indented(self::steps(rules, body)));
        }
    }
    lines
}

fn size(rules: &Rules, sizes: &[Expr]) -> String {
    match &sizes
        .iter()
        .map(|size| quote(rules, size))
        .collect::<Vec<_>>()[..]
    {
        [rows] => format!("`{rows}` high and as wide as its lines"),
        [rows, cols] => format!("`{rows}` high and `{cols}` wide"),
        [levels, rows, cols] => format!("`{levels}` levels, each `{rows}` high and `{cols}` wide"),
        _ => "up to an empty line or the end".into(),
    }
}
