//! What `--stats` adds up and says.

use std::time::{Duration, Instant};

use gridrule::{Engine, Stats};
use indexmap::{IndexMap, IndexSet};

#[derive(Default)]
pub struct Totals {
    /// The number of cases by engine, and by whether a scalar search finished them.
    engines: IndexMap<(Engine, bool), usize>,
    /// Cases by the loop that finished them.
    loops: IndexMap<&'static str, usize>,
    most_states: usize,
    expanded: u64,
    named_searches: u64,
    pub shortcuts: IndexSet<&'static str>,
    pub reading: Duration,
    pub solving: Duration,
}

/// Adds the time that `work` takes to `total`.
pub fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    *total += began.elapsed();
    result
}

impl Totals {
    pub fn add(&mut self, stats: Stats) {
        *self
            .engines
            .entry((stats.engine, stats.handed_over))
            .or_default() += 1;
        *self.loops.entry(stats.method).or_default() += 1;
        self.most_states = self.most_states.max(stats.states);
        self.expanded += stats.expanded;
        self.shortcuts.extend(stats.shortcuts());
        self.named_searches += stats.named_searches;
    }

    pub fn report(&self) -> String {
        let engines = self.engines.iter().map(|(&(engine, handed_over), &cases)| {
            let then = if handed_over { " then scalar" } else { "" };
            (format!("{engine}{then}"), cases)
        });
        let engines = with_counts(engines.collect());
        let loops = self
            .loops
            .iter()
            .map(|(name, &cases)| (name.to_string(), cases));
        let loops = with_counts(loops.collect());
        let [reading, solving] = [self.reading, self.solving].map(|time| time.as_secs_f64() * 1e3);
        let mut lines = vec![
            format!("cases:    {}", self.engines.values().sum::<usize>()),
            format!("engine:   {engines}"),
            format!("states:   {}", self.most_states),
            format!("expanded: {}", self.expanded),
            format!("loop:     {loops}"),
            format!("reading:  {reading:.3} ms"),
            format!("solving:  {solving:.3} ms"),
        ];
        if self.named_searches > 0 {
            lines.push(format!("searches: {}", self.named_searches));
        }
        lines.join("\n")
    }
}

/// Lists names, each with its number of cases if there are several.
fn with_counts(names: Vec<(String, usize)>) -> String {
    match &names[..] {
        [] => "none".into(),
        [(only, _)] => only.clone(),
        all => {
            let all: Vec<String> = all
                .iter()
                .map(|(name, cases)| format!("{name} ({cases})"))
                .collect();
            all.join(", ")
        }
    }
}
