//! The editor's completion and hover, with places in UTF-16 code units.

use serde::Serialize;

use super::problem::units_before;
use super::subject::RULES;
use crate::editor::{Document, Kind};

#[derive(Serialize)]
pub struct Completions {
    /// The word that they replace.
    range: [usize; 2],
    items: Vec<Item>,
}

#[derive(Serialize)]
struct Item {
    word: String,
    /// As CodeMirror names it.
    kind: &'static str,
    form: String,
    manual: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Description {
    range: [usize; 2],
    form: String,
    value: Option<String>,
    manual: Option<&'static str>,
    diagram: Vec<String>,
}

fn byte_at(text: &str, offset: usize) -> usize {
    let mut units = 0;
    let is_past = |symbol: char| {
        units += symbol.len_utf16();
        units > offset
    };
    text.find(is_past).unwrap_or(text.len())
}

pub fn complete(rules: &str, offset: usize) -> Completions {
    let (document, at) = (Document::new(RULES, rules), byte_at(rules, offset));
    let word = document.word_at(at);
    let items = document.completions(at).into_iter().map(|item| Item {
        word: item.word,
        kind: match item.kind {
            Kind::Keyword => "keyword",
            Kind::Tile => "type",
            Kind::Move | Kind::Function => "function",
            Kind::Value => "variable",
            Kind::Field => "property",
            Kind::File => "text",
        },
        form: item.form,
        manual: item.manual,
    });
    Completions {
        range: [word.start, word.end].map(|at| units_before(rules, at)),
        items: items.collect(),
    }
}

pub fn hover(rules: &str, offset: usize) -> Option<Description> {
    let hover = Document::new(RULES, rules).hover(byte_at(rules, offset))?;
    Some(Description {
        range: [hover.range.start, hover.range.end].map(|at| units_before(rules, at)),
        form: hover.form,
        value: hover.value,
        manual: hover.manual,
        diagram: hover.diagram,
    })
}
