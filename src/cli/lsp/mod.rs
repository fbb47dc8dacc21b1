//! The language server. It only translates between the protocol and `gridrule::editor`.

mod convert;
mod examples;
mod requests;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use gridrule::editor::{Document, Workspace};
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::failure::{FAULT, Failure};
use convert::Lines;
use examples::{ExampleRunner, Report};

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Example, as the command that an editor starts for files that end in `.rules`:\n  gridrule lsp"
)]
pub struct LspCommand {
    /// Some editors pass this
    #[arg(long, hide = true)]
    stdio: bool,
}

struct OpenFile {
    path: PathBuf,
    version: Value,
    document: Arc<Document>,
}

struct Server {
    workspace: Workspace,
    /// By their URIs.
    open: HashMap<String, OpenFile>,
    /// The folders in which files may extend one another.
    roots: Vec<PathBuf>,
    /// Holds copies of the bundled files that the editor has been sent to.
    bundled: Option<TempDir>,
    examples: ExampleRunner,
}

impl LspCommand {
    pub fn run(self) -> Result<(), Failure> {
        let broken = |error: &dyn std::error::Error| {
            Failure::new(
                FAULT,
                format!("the editor's connection broke: {error}"),
                None,
            )
        };
        let (connection, threads) = Connection::stdio();
        let served = serve(&connection);
        drop(connection);
        // After a fault, the thread that reads may never end.
        served.map_err(|error| broken(&error))?;
        threads.join().map_err(|error| broken(&error))
    }
}

fn serve(connection: &Connection) -> Result<(), lsp_server::ProtocolError> {
    let (id, settings) = connection.initialize_start()?;
    let about = json!({ "name": "gridrule", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(
        id,
        json!({ "capabilities": requests::capabilities(), "serverInfo": about }),
    )?;
    let folders = settings["workspaceFolders"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|folder| &folder["uri"]);
    let sender = connection.sender.clone();
    let mut server = Server {
        workspace: Workspace::default(),
        open: HashMap::new(),
        roots: folders
            .chain([&settings["rootUri"]])
            .filter_map(Value::as_str)
            .map(convert::path)
            .collect(),
        bundled: None,
        examples: ExampleRunner::start(move |notification| drop(sender.send(notification.into()))),
    };
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                let response = match server.answer(&request.method, &request.params) {
                    Ok(result) => Response::new_ok(request.id, result),
                    Err((code, message)) => Response::new_err(request.id, code as i32, message),
                };
                drop(connection.sender.send(response.into()));
            }
            Message::Notification(notification) => _ = server.hear(&notification),
            Message::Response(_) => {}
        }
    }
    Ok(())
}

type Refusal = (ErrorCode, String);

impl Server {
    /// A notification has no reply, so one that makes no sense is ignored.
    fn hear(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let file = &params["textDocument"];
        let changed = file["uri"].as_str();
        let text = match method.as_str() {
            "textDocument/didOpen" => Some(file["text"].as_str()?),
            "textDocument/didChange" => {
                Some(params["contentChanges"].as_array()?.last()?["text"].as_str()?)
            }
            "textDocument/didClose" => {
                self.workspace.close(&self.open.remove(changed?)?.path);
                self.examples.withdraw(changed?);
                None
            }
            "workspace/didChangeWatchedFiles" => None,
            _ => return None,
        };
        if let (Some(uri), Some(text)) = (changed, text) {
            let path = convert::path(uri);
            self.workspace.open(&path, text.into());
            let document = Arc::new(self.workspace.document(&path)?);
            self.open.insert(
                uri.into(),
                OpenFile {
                    path,
                    version: file["version"].clone(),
                    document,
                },
            );
        }
        for (uri, file) in &mut self.open {
            // The file that has changed may be one that it extends.
            if Some(uri.as_str()) != changed {
                if !file.document.text().contains("extends") {
                    continue;
                }
                file.document = Arc::new(self.workspace.document(&file.path)?);
            }
            self.examples.submit(Report {
                uri: uri.clone(),
                version: file.version.clone(),
                document: Arc::clone(&file.document),
            });
        }
        Some(())
    }

    /// The open file that a request is about.
    fn file(&self, params: &Value) -> Result<(&OpenFile, Lines<'_>), Refusal> {
        let file = params["textDocument"]["uri"]
            .as_str()
            .and_then(|uri| self.open.get(uri));
        let file = file.ok_or((ErrorCode::InvalidParams, "that file is not open".into()))?;
        Ok((file, Lines::new(file.document.text())))
    }
}
