//! The answer to each request.

use std::fs;
use std::path::{Path, PathBuf};

use gridrule::Rules;
use gridrule::editor::{self, Completion, File, Heading, Hover, Kind, Location};
use lsp_server::ErrorCode;
use serde_json::{Map, Value, json};
use walkdir::{DirEntry, WalkDir};

use super::convert::{self, Lines};
use super::{Refusal, Server};

/// No more entries of a folder are looked at for files that extend one another, in case it is a whole disk.
const MOST_ENTRIES: usize = 100_000;

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1 },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "completionProvider": { "triggerCharacters": ["."] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
    })
}

impl Server {
    pub(super) fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let unknown = || {
            (
                ErrorCode::MethodNotFound,
                format!("gridrule does not serve `{method}`"),
            )
        };
        let method = method.strip_prefix("textDocument/").ok_or_else(unknown)?;
        let (file, lines) = self.file(params)?;
        let (document, offset) = (&file.document, lines.offset(&params["position"]));
        Ok(match method {
            "completion" => {
                let items = document.completions(offset).into_iter().enumerate();
                items.map(|(rank, item)| completion(rank, &item)).collect()
            }
            "hover" => document.hover(offset).map_or(Value::Null, |hover| {
                json!({ "range": lines.range(&hover.range), "contents": { "kind": "markdown", "value": markdown(&hover) } })
            }),
            "documentSymbol" => symbols(&document.outline(), &lines),
            "formatting" => match editor::format("", document.text()) {
                Ok(text) if text != document.text() => json!([lines.edit(&(0..document.text().len()), &text)]),
                _ => json!([]),
            },
            "codeAction" => {
                let [start, end] = ["start", "end"].map(|key| lines.offset(&params["range"][key]));
                let problems = document.problems();
                let touched = problems.iter().filter(|problem| problem.range.start <= end && start <= problem.range.end);
                let actions = touched.filter_map(|problem| {
                    let (range, text) = problem.fix.as_ref()?;
                    let uri = params["textDocument"]["uri"].as_str()?;
                    Some(json!({
                        "title": format!("Write `{}`", text.trim()),
                        "kind": "quickfix",
                        "isPreferred": true,
                        "diagnostics": [lines.diagnostic(problem)],
                        "edit": { "changes": { uri: [lines.edit(range, text)] } },
                    }))
                });
                actions.collect()
            }
            "definition" => {
                let found = document.definition(offset);
                found.map_or(Value::Null, |found| self.locations([found]).remove(0))
            }
            "references" => {
                let wants_all = params["context"]["includeDeclaration"] != false;
                let all = self.workspace.references(&file.path, offset, &self.neighbours(&file.path));
                let wanted = all.into_iter().filter(|(_, is_declaration)| wants_all || !is_declaration);
                self.locations(wanted.map(|(place, _)| place)).into()
            }
            "rename" => {
                let name = params["newName"].as_str().unwrap_or_default();
                let places = self.workspace.rename(&file.path, offset, name, &self.neighbours(&file.path));
                let mut changes = Map::new();
                for place in self.locations(places.map_err(|error| (ErrorCode::RequestFailed, error.to_string()))?) {
                    let edits = changes.entry(place["uri"].as_str().unwrap_or_default()).or_insert(json!([]));
                    edits.as_array_mut().expect("it is a list").push(json!({ "range": place["range"], "newText": name }));
                }
                json!({ "changes": changes })
            }
            _ => return Err(unknown()),
        })
    }

    /// The rule files beside this one, and in the editor's folders.
    fn neighbours(&self, path: &Path) -> Vec<PathBuf> {
        let is_visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let beside = path
            .parent()
            .map(|folder| WalkDir::new(folder).max_depth(1));
        let walks = beside
            .into_iter()
            .chain(self.roots.iter().map(WalkDir::new));
        let entries =
            walks.flat_map(|walk| walk.into_iter().filter_entry(is_visible).take(MOST_ENTRIES));
        let paths = entries.flatten().map(DirEntry::into_path);
        paths
            .filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "rules")
                    && path.is_file()
            })
            .collect()
    }

    /// `null` stands for one whose file cannot be shown.
    fn locations(&mut self, places: impl IntoIterator<Item = Location>) -> Vec<Value> {
        let mut location = |place: Location| {
            let path = match place.file {
                File::Path(path) => path,
                File::Named(name) => self.copy_of_bundled(&name)?,
            };
            // The editor may know the file by another spelling of its path.
            let mut open = self.open.iter();
            let open = open.find(|(_, file)| {
                file.path == path || same_file::is_same_file(&file.path, &path).unwrap_or(false)
            });
            let uri = open
                .map(|(uri, _)| uri.clone())
                .or_else(|| convert::uri(&path))?;
            Some(
                json!({ "uri": uri, "range": Lines::new(&self.workspace.text(&path)?).range(&place.range) }),
            )
        };
        places
            .into_iter()
            .map(|place| location(place).into())
            .collect()
    }

    fn copy_of_bundled(&mut self, name: &str) -> Option<PathBuf> {
        let (_, text) =
            Rules::bundled().find(|(stem, _)| name.strip_suffix(".rules") == Some(stem))?;
        if self.bundled.is_none() {
            self.bundled = tempfile::Builder::new()
                .prefix("gridrule-bundled-")
                .tempdir()
                .ok();
        }
        let path = self.bundled.as_ref()?.path().join(name);
        if !path.exists() {
            fs::write(&path, text).ok()?;
            let mut permissions = fs::metadata(&path).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        Some(path)
    }
}

fn completion(rank: usize, item: &Completion) -> Value {
    let kind = match item.kind {
        Kind::Function => 3,
        Kind::Field => 5,
        Kind::Value => 6,
        Kind::Tile => 20,
        Kind::Move => 2,
        Kind::File => 17,
        _ => 14,
    };
    let mut value = json!({ "label": item.word, "kind": kind, "detail": item.form, "sortText": format!("{rank:05}") });
    if let Some(manual) = item.manual {
        value["documentation"] = json!({ "kind": "markdown", "value": manual });
    }
    value
}

fn symbols(headings: &[Heading], lines: &Lines) -> Value {
    let symbol = |heading: &Heading| {
        let kind = match heading.kind {
            Kind::Move => 6,
            Kind::Function => 12,
            Kind::Value => 13,
            Kind::Tile => 22,
            _ => 20,
        };
        json!({
            "name": heading.name,
            "detail": heading.keyword,
            "kind": kind,
            "range": lines.range(&heading.range),
            "selectionRange": lines.range(&heading.name_range),
            "children": symbols(&heading.children, lines),
        })
    };
    headings.iter().map(symbol).collect()
}

fn markdown(hover: &Hover) -> String {
    // The fence is longer than any in the user's text, so that this stays text.
    let fence = "`".repeat(3 + hover.form.matches('`').count());
    let mut parts = vec![format!("{fence}gridrule\n{}\n{fence}", hover.form)];
    parts.extend(hover.value.iter().map(|value| format!("It is {value}.")));
    parts.extend(hover.manual.map(String::from));
    if !hover.diagram.is_empty() {
        parts.push(format!("```text\n{}\n```", hover.diagram.join("\n")));
    }
    parts.join("\n\n")
}
