//! What the page in `docs/playground` asks of the library. Requests and replies are JSON, whose fields
//! `docs/playground/src/protocol.ts` repeats. Nothing is kept between requests, so the page may stop one at any time.

mod analysis;
mod brushes;
mod editing;
mod generate;
mod goal;
mod paint;
mod pickups;
mod picture;
mod play;
mod problem;
mod resize;
mod spread;
mod subject;
mod why;

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::{JsError, JsValue, wasm_bindgen};

use crate::base::error::Fault;
use crate::{Cell, Error, Rules};
use subject::RequestSubject;

/// A cell or an offset: its level, row and column.
type Coordinates = [i64; 3];

fn point(cell: Cell) -> Coordinates {
    [cell.level, cell.row, cell.col]
}

fn cell([level, row, col]: Coordinates) -> Cell {
    Cell::new(level, row, col)
}

/// An error with no place in the rules or the input.
fn refusal(message: impl Into<String>) -> Error {
    Error::new(Fault::plain(message), None)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum PageRequest {
    List {},
    Open {
        name: String,
    },
    Example {
        rules: String,
    },
    Analyze {
        subject: RequestSubject,
    },
    Spread {
        subject: RequestSubject,
        from: Option<Coordinates>,
    },
    Paint {
        subject: RequestSubject,
        cells: Vec<Coordinates>,
        symbol: String,
    },
    Play {
        subject: RequestSubject,
        choices: Vec<usize>,
    },
    Outlook {
        subject: RequestSubject,
        choices: Vec<usize>,
    },
    Generate {
        subject: RequestSubject,
        wish: generate::BoardOptions,
    },
    Resize {
        subject: RequestSubject,
        sides: [usize; 2],
    },
    Why {
        subject: RequestSubject,
    },
    Complete {
        rules: String,
        offset: usize,
    },
    Hover {
        rules: String,
        offset: usize,
    },
    Format {
        rules: String,
    },
    Emit {
        rules: String,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum PageReply<T> {
    Value(T),
    Problems(Vec<problem::EditorDiagnostic>),
}

#[derive(Serialize)]
struct Bundled {
    name: &'static str,
    summary: &'static str,
}

#[derive(Serialize)]
struct Texts {
    rules: &'static str,
    input: String,
}

/// Answers a request. `progress` is called with each part of the reply that is ready early.
#[wasm_bindgen]
pub fn run(request: &str, progress: &js_sys::Function) -> Result<String, JsError> {
    console_error_panic_hook::set_once();
    Ok(match serde_json::from_str(request)? {
        PageRequest::List {} => json(&PageReply::Value(list())),
        PageRequest::Open { name } => RequestSubject::default().reply_with(open(&name)),
        PageRequest::Example { rules } => {
            RequestSubject::default().reply_with(first_example(&rules))
        }
        PageRequest::Analyze { subject } => {
            let report = |part: analysis::PartialReply| {
                // An exception in the page's callback must not stop the analysis.
                let _ = progress.call1(&JsValue::NULL, &json(&part).into());
            };
            subject.reply(|rules| Ok(analysis::analyze(&subject, rules, report)))
        }
        PageRequest::Spread { subject, from } => {
            subject.reply_about_case(|case| spread::spread(&subject, case, from.map(cell)))
        }
        PageRequest::Paint {
            subject,
            cells,
            symbol,
        } => subject.reply(|rules| paint::paint(&subject, rules, &cells, &symbol)),
        PageRequest::Play { subject, choices } => {
            subject.reply_about_case(|case| play::play(&subject, case, &choices))
        }
        PageRequest::Outlook { subject, choices } => {
            subject.reply_about_case(|case| play::outlook(&subject, case, &choices))
        }
        PageRequest::Generate { subject, wish } => {
            subject.reply(|rules| generate::generate(&subject, rules, &wish))
        }
        PageRequest::Resize { subject, sides } => {
            subject.reply(|rules| resize::resize(&subject, rules, sides))
        }
        PageRequest::Why { subject } => subject.reply_about_case(|case| why::why(&subject, case)),
        PageRequest::Complete { rules, offset } => {
            json(&PageReply::Value(editing::complete(&rules, offset)))
        }
        PageRequest::Hover { rules, offset } => {
            json(&PageReply::Value(editing::hover(&rules, offset)))
        }
        PageRequest::Format { rules } => {
            RequestSubject::default().reply_with(crate::editor::format(subject::RULES, &rules))
        }
        PageRequest::Emit { rules } => RequestSubject::default()
            .reply_with(Rules::parse(subject::RULES, &rules).and_then(|rules| rules.to_cpp())),
    })
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a reply has only texts for keys")
}

fn list() -> Vec<Bundled> {
    let entry = |(name, text): (&'static str, &'static str)| {
        let first_line = text.lines().next().unwrap_or_default();
        let summary = first_line.strip_prefix("# ").unwrap_or(name);
        Bundled { name, summary }
    };
    Rules::bundled().map(entry).collect()
}

/// A bundled file, with the input of its first example.
fn open(name: &str) -> Result<Texts, Error> {
    let (_, text) = Rules::bundled()
        .find(|&(bundled, _)| bundled == name)
        .ok_or_else(|| refusal("there is no such bundled puzzle"))?;
    Ok(Texts {
        rules: text,
        input: first_example(text)?,
    })
}

/// Its input, which is empty if there is none.
fn first_example(text: &str) -> Result<String, Error> {
    let rules = Rules::parse(subject::RULES, text)?;
    let input = rules.examples().next().map(|example| example.input.into());
    Ok(input.unwrap_or_default())
}
