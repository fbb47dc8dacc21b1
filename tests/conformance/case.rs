//! The format of the files in `cases/`.
//!
//! ```text
//! === a-name
//! Text before a case's first section, or before a file's first case, is a comment.
//! --- rules after the usual tiles
//! move step orthogonal
//! start on home
//! goal on exit
//! --- input
//! S.E
//! --- output
//! 2
//! ```
//!
//! | Section | Holds |
//! |---|---|
//! | `rules` | A whole rule file. |
//! | `rules after the usual tiles` | The same, with [`USUAL_TILES`] put in front. |
//! | `warnings` | A part of each warning, one a line. Without this section they are not checked. |
//! | `input`, `output` | The exact text. Each is empty if left out. |
//! | `rules error`, `input error`, `solving error` | A part of the message with which that stage must fail. |
//!
//! Empty lines at a section's end are dropped. Text with tabs, trailing blanks or no final line break
//! stands on the heading's line as a JSON string: `--- input "S\tE"`.

use std::fs;
use std::path::Path;

const USUAL_TILES: &str = r##"tile floor "."
tile rock "#" solid
tile home "S"
tile exit "E"
"##;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Rules,
    Input,
    Solving,
}

#[derive(Default)]
pub struct Case {
    pub name: String,
    /// Its file and line.
    pub place: String,
    pub rules: String,
    pub warnings: Option<String>,
    pub input: String,
    pub output: String,
    pub error: Option<(Stage, String)>,
}

pub fn read(path: &Path) -> Vec<Case> {
    let text = fs::read_to_string(path).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    let mut cases: Vec<Case> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let place = format!("{}:{}", path.display(), index + 1);
        if let Some(name) = line.strip_prefix("=== ") {
            cases.push(Case {
                name: name.into(),
                place,
                ..Case::default()
            });
        } else if let Some(heading) = line.strip_prefix("--- ") {
            let (title, text) = match heading.find('"') {
                Some(quote) => (
                    heading[..quote].trim_end(),
                    serde_json::from_str(&heading[quote..]).expect(&place),
                ),
                None => (heading, body(&lines[index + 1..])),
            };
            let case = cases.last_mut().expect(&place);
            match title {
                "rules" => case.rules = text,
                "rules after the usual tiles" => case.rules = format!("{USUAL_TILES}{text}"),
                "warnings" => case.warnings = Some(text),
                "input" => case.input = text,
                "output" => case.output = text,
                "rules error" => case.error = Some((Stage::Rules, text)),
                "input error" => case.error = Some((Stage::Input, text)),
                "solving error" => case.error = Some((Stage::Solving, text)),
                _ => panic!("{place}: there is no section called `{title}`"),
            }
        }
    }
    cases
}

/// The lines up to the next heading.
fn body(lines: &[&str]) -> String {
    let end = lines
        .iter()
        .position(|line| line.starts_with("=== ") || line.starts_with("--- "));
    let lines = &lines[..end.unwrap_or(lines.len())];
    let kept = lines
        .iter()
        .rposition(|line| !line.is_empty())
        .map_or(0, |last| last + 1);
    lines[..kept].iter().flat_map(|line| [line, "\n"]).collect()
}
