//! Publishes a file's problems at once, and again once another thread has run its examples.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use gridrule::Options;
use gridrule::editor::{Document, Problem};
use indexmap::IndexMap;
use lsp_server::Notification;
use serde_json::{Value, json};

use super::convert::Lines;

/// Examples wait until typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(200);
const TIME_FOR_AN_EXAMPLE: Duration = Duration::from_secs(2);
const MEMORY_FOR_AN_EXAMPLE: u64 = 256 << 20;

#[derive(Clone)]
pub struct Report {
    pub uri: String,
    pub version: Value,
    pub document: Arc<Document>,
}

type Publisher = Box<dyn Fn(Notification) + Send>;

struct Queue {
    /// The latest text of each file whose examples have not been run to their end.
    waiting: IndexMap<String, Report>,
    /// It is called only under the lock, so that an old report never follows a newer one. `None` once the server ends.
    publish: Option<Publisher>,
}

pub struct ExampleRunner(Arc<(Mutex<Queue>, Condvar)>);

fn lock(queue: &Mutex<Queue>) -> MutexGuard<'_, Queue> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    fn publish(&self, params: Value) {
        if let Some(publish) = &self.publish {
            publish(Notification::new(
                "textDocument/publishDiagnostics".into(),
                params,
            ));
        }
    }

    fn is_latest(&self, report: &Report) -> bool {
        self.waiting
            .get(&report.uri)
            .is_some_and(|latest| Arc::ptr_eq(&latest.document, &report.document))
    }
}

impl Report {
    fn with(&self, failures: &[Problem]) -> Value {
        let (lines, problems) = (Lines::new(self.document.text()), self.document.problems());
        let all = Vec::from_iter(
            problems
                .iter()
                .chain(failures)
                .map(|problem| lines.diagnostic(problem)),
        );
        json!({ "uri": self.uri, "version": self.version, "diagnostics": all })
    }
}

impl ExampleRunner {
    pub fn start(publish: impl Fn(Notification) + Send + 'static) -> Self {
        let queue = Queue {
            waiting: IndexMap::new(),
            publish: Some(Box::new(publish)),
        };
        let shared = Arc::new((Mutex::new(queue), Condvar::new()));
        let of_thread = Arc::clone(&shared);
        // If the thread cannot start, the other problems are still published.
        let _ = thread::Builder::new().spawn(move || run(&of_thread.0, &of_thread.1));
        Self(shared)
    }

    pub fn submit(&self, report: Report) {
        let mut queue = lock(&self.0.0);
        queue.publish(report.with(&[]));
        queue.waiting.insert(report.uri.clone(), report);
        self.0.1.notify_one();
    }

    pub fn withdraw(&self, uri: &str) {
        let mut queue = lock(&self.0.0);
        queue.waiting.shift_remove(uri);
        queue.publish(json!({ "uri": uri, "diagnostics": [] }));
    }
}

impl Drop for ExampleRunner {
    /// The connection closes only once nothing can send on it.
    fn drop(&mut self) {
        lock(&self.0.0).publish = None;
    }
}

fn run(queue: &Mutex<Queue>, submitted: &Condvar) {
    let options = Options::new()
        .timeout(TIME_FOR_AN_EXAMPLE)
        .max_memory(MEMORY_FOR_AN_EXAMPLE);
    while let Ok(guard) = submitted.wait_while(lock(queue), |queue| queue.waiting.is_empty()) {
        let report = guard.waiting[0].clone();
        drop(guard);
        thread::sleep(PAUSE);
        let (mut examples, mut failures) = (report.document.check_examples(&options), Vec::new());
        while lock(queue).is_latest(&report) {
            let outcome = examples.next();
            let mut queue = lock(queue);
            match outcome {
                _ if !queue.is_latest(&report) => {}
                Some(Some(failure)) => {
                    failures.push(failure);
                    queue.publish(report.with(&failures));
                }
                Some(None) => {}
                None => drop(queue.waiting.shift_remove(&report.uri)),
            }
        }
    }
}
