use std::num::NonZeroUsize;
use std::time::Duration;

use crate::Engine;
use crate::base::limits;
use crate::base::shortcut::Shortcuts;

/// How to solve, and what to find out besides the cost.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) engine: Option<Engine>,
    pub(crate) route: bool,
    pub(crate) distances: bool,
    pub(crate) count_routes: bool,
    /// One board is searched again and again, whatever the input says.
    pub(crate) is_repeated: bool,
    pub(crate) max_memory: u64,
    pub(crate) timeout: Option<Duration>,
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) shortcuts_off: Shortcuts,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: None,
            route: false,
            distances: false,
            count_routes: false,
            is_repeated: false,
            max_memory: limits::DEFAULT_MEMORY,
            timeout: None,
            threads: None,
            shortcuts_off: Shortcuts::empty(),
        }
    }
}

impl Options {
    /// The fastest engine, costs only, 2 GiB of memory, no time limit, and every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forces an engine. A case that it cannot run is then an error.
    pub fn engine(self, engine: impl Into<Option<Engine>>) -> Self {
        Self {
            engine: engine.into(),
            ..self
        }
    }

    /// Switches off the shortcut of this name, if there is one. It is for gridrule's benchmark, and may change.
    #[doc(hidden)]
    pub fn without_shortcut(self, name: &str) -> Self {
        self.without(Shortcuts::from_name(name).unwrap_or_default())
    }

    pub(crate) fn without(self, shortcuts: Shortcuts) -> Self {
        Self {
            shortcuts_off: self.shortcuts_off | shortcuts,
            ..self
        }
    }

    /// Whether the search follows the rules' `estimate`, as it does by default. A route that is found is held
    /// against the estimate either way.
    pub fn estimate(mut self, follows: bool) -> Self {
        self.shortcuts_off.set(Shortcuts::ESTIMATE, !follows);
        self
    }

    /// Also finds a route for each answer.
    pub fn route(self, route: bool) -> Self {
        Self { route, ..self }
    }

    /// Also finds every cell's least cost, which means searching past the goal. Rules with no piece have none.
    pub fn distances(self, distances: bool) -> Self {
        Self { distances, ..self }
    }

    /// Also counts the cheapest routes of each answer.
    pub(crate) fn count_routes(self) -> Self {
        Self {
            count_routes: true,
            ..self
        }
    }

    /// Stops a search that needs more than about this many bytes.
    pub fn max_memory(self, max_memory: u64) -> Self {
        Self { max_memory, ..self }
    }

    /// Stops searching this long after the [`Solver`](crate::Solver) was made, or
    /// [`solve_all`](crate::Rules::solve_all) was called. A [`Puzzle`](crate::Puzzle) has this long for each query.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self {
            timeout: timeout.into(),
            ..self
        }
    }

    /// How many cases [`solve_all`](crate::Rules::solve_all) works on at once.
    pub fn threads(self, threads: impl Into<Option<NonZeroUsize>>) -> Self {
        Self {
            threads: threads.into(),
            ..self
        }
    }
}
