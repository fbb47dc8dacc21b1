//! The input that rules expect, in words.

use super::{indented, quote};
use crate::Rules;
use crate::base::error::{abridged, listed, quoted};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Count, Format, InputStep, Pattern, Promise, Put, TileId, Token};

pub fn describe(rules: &Rules) -> Vec<String> {
    let model = rules.model();
    let mut lines = pattern(rules, &model.input);
    let with_text = |line: String, promise: &Promise| match &promise.text {
        Some(text) => format!("{line}: {}", abridged(text)),
        None => line,
    };
    for (test, promise) in &model.promises.tests {
        lines.push(with_text(
            format!("(promised) `{}`", quote(rules, test)),
            promise,
        ));
    }
    if let Some(promise) = &model.promises.route {
        lines.push(with_text(
            "(promised) each answer has a route".into(),
            promise,
        ));
    }
    lines
}

fn pattern(rules: &Rules, input: &Pattern) -> Vec<String> {
    let mut lines = steps(rules, &input.before);
    if let Some((rounds, body)) = input.cases.as_deref() {
        lines.push(format!("cases, {}, each with:", how_many(rules, rounds)));
        lines.extend(indented(pattern(rules, body)));
    }
    lines.extend(steps(rules, &input.after));
    lines
}

fn how_many(rules: &Rules, count: &Count<Expr>) -> String {
    match count {
        Count::Times(times) => format!("as many as `{}`", quote(rules, times)),
        Count::UntilEnd => "up to the end of the input".into(),
        Count::UntilEndOfLine => "up to the end of the line".into(),
        Count::Until(words) => format!("up to {} or the end of the input", quoted(words)),
    }
}

fn steps(rules: &Rules, steps: &[InputStep]) -> Vec<String> {
    let integer = |step: &InputStep| match step {
        InputStep::Read(slot, Token::Integer) => Some(name(rules, *slot)),
        _ => None,
    };
    let mut lines = Vec::new();
    for run in steps.chunk_by(|step, next| integer(step).is_some() && integer(next).is_some()) {
        match run {
            [only] => lines.extend(step(rules, only)),
            _ => lines.push(format!(
                "the integers {}",
                listed(run.iter().filter_map(integer), "and")
            )),
        }
    }
    lines
}

fn name(rules: &Rules, slot: usize) -> String {
    quoted(&rules.model().reads[slot].name)
}

fn block(rules: &Rules, heading: String, body: &[InputStep]) -> Vec<String> {
    let body = indented(steps(rules, body));
    [heading].into_iter().chain(body).collect()
}

fn step(rules: &Rules, step: &InputStep) -> Vec<String> {
    let tile_name = |tile: &TileId| abridged(&rules.model().tiles[*tile].name);
    let line = match step {
        InputStep::Literal(text) => format!("the text {}", quoted(text)),
        InputStep::Read(slot, token) => value(name(rules, *slot), *token),
        InputStep::ReadWithin(slot, bounds) => format!(
            "the integer {}, from `{}` to `{}`",
            name(rules, *slot),
            quote(rules, &bounds.least),
            quote(rules, &bounds.most)
        ),
        InputStep::SkipUntil(text) => format!("anything up to and including {}", quoted(text)),
        InputStep::Grid {
            is_staggered: true, ..
        } => "a grid of characters, in which only every second row may be indented".into(),
        InputStep::Grid { sizes, format, .. } => format!("a grid {}", table(rules, sizes, *format)),
        InputStep::Layer {
            layer,
            sizes,
            format,
        } => {
            format!(
                "the layer {} {}",
                name(rules, layer.cells),
                table(rules, sizes, *format)
            )
        }
        InputStep::Fill { sizes, tile } => format!(
            "(not read) a board of `{}`, {}",
            tile_name(tile),
            size(rules, sizes)
        ),
        InputStep::Put(Put { tile, cell, .. }) => format!(
            "(not read) `{}` is put at `{}`",
            tile_name(tile),
            quote(rules, cell)
        ),
        InputStep::Set(variable, value) => {
            format!(
                "(not read) {} becomes `{}`",
                name(rules, variable.slots()[0]),
                quote(rules, value)
            )
        }
        InputStep::Repeat { count, body, .. } => {
            let heading = format!("records, {}, each with:", how_many(rules, count));
            return block(rules, heading, body);
        }
        InputStep::For { items, body, .. } => {
            let (name, list) = (abridged(&items.name), abridged(rules.text(items.span)));
            return block(rules, format!("for each `{name}` of `{list}`:"), body);
        }
        InputStep::If {
            test,
            then,
            otherwise,
        } => {
            let mut lines = block(rules, format!("if `{}`:", quote(rules, test)), then);
            if !otherwise.is_empty() {
                lines.extend(block(rules, "otherwise:".into(), otherwise));
            }
            return lines;
        }
    };
    vec![line]
}

fn value(name: String, token: Token) -> String {
    match token {
        Token::Integer => format!("the integer {name}"),
        Token::Decimal(places) => format!("the decimal {name}, times {}", scale(places)),
        Token::Character => format!("the character {name}"),
        Token::Word => format!("the word {name}"),
        Token::SameWord => format!("the word {name}, the same each time"),
        Token::Letters => format!("the letters {name}"),
        Token::Line => format!("the line {name}"),
    }
}

fn scale(places: u8) -> u64 {
    10_u64.pow(places.into())
}

fn table(rules: &Rules, sizes: &[Expr], format: Format) -> String {
    match format {
        Format::Characters => format!("of characters, {}", size(rules, sizes)),
        Format::Numbers => format!("of integers, {}", size(rules, sizes)),
        Format::Decimals(places) => format!(
            "of decimals, times {}, {}",
            scale(places),
            size(rules, sizes)
        ),
        Format::Json => "as a JSON array of rows".into(),
        Format::AmongText { or_alone: false } => "of characters, among other lines".into(),
        Format::AmongText { or_alone: true } => "of characters, alone or among other lines".into(),
    }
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
