//! An editor's side of the protocol, over the pipes of `gridrule lsp`.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::scratch::Scratch;

pub struct Client {
    pub scratch: Scratch,
    server: Child,
    replies: BufReader<ChildStdout>,
    version: i32,
}

impl Client {
    pub fn start() -> Self {
        let scratch = Scratch::new();
        let mut server = scratch
            .command("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self {
            scratch,
            server,
            replies,
            version: 0,
        };
        let settings = json!({ "capabilities": {}, "rootUri": client.uri("") });
        assert_eq!(
            client.request("initialize", settings).unwrap()["capabilities"]["hoverProvider"],
            true
        );
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.scratch.path(name))
            .unwrap()
            .into()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.replies)
            .unwrap()
            .expect("the server is running")
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    /// A request about a place, with the fields that any of the methods needs.
    pub fn ask(&mut self, method: &str, name: &str, (line, character): (usize, usize)) -> Value {
        let position = json!({ "line": line, "character": character });
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "position": position,
            "range": { "start": position, "end": position },
            "newName": "дом",
        });
        self.request(&format!("textDocument/{method}"), params)
            .unwrap_or_else(Value::from)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "version": 0, "text": text } }),
        );
    }

    pub fn change(&mut self, name: &str, text: &str) {
        self.version += 1;
        let file = json!({ "uri": self.uri(name), "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": file, "contentChanges": [{ "text": text }] }),
        );
    }

    /// The next that are published for this file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            if let Message::Notification(heard) = self.receive()
                && heard.params["uri"] == self.uri(name)
            {
                return heard.params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    pub fn stop(mut self) {
        assert_eq!(self.request("shutdown", Value::Null), Ok(Value::Null));
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
