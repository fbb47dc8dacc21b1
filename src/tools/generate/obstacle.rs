//! Why a draft is no valid input, and which setting would help.

use super::Generator;
use super::drafter::MOST_ITEMS;
use super::parts::Measure;
use super::plan::{Plan, Role};
use crate::base::error::{Error, ErrorKind, Fault, Span, counted, listed, quoted};
use crate::semantics::board::Size;

pub enum Obstacle {
    NoRoom {
        needed: i64,
        size: Size,
    },
    NoCells(Measure),
    /// A round begins with these words, which would end its loop.
    Terminator(String),
    /// The name of what could not be made to fit.
    Unmet(String),
    /// The reader takes the text for something other than the draft.
    Misread,
    TooLarge,
    /// A size from far up its promised range would make the input slow.
    Slow,
    /// No number is both promised and set for this slot.
    OutOfRange(usize),
    /// The index of a `require` that repairs could not keep.
    Broken(usize),
    NoRoute,
    SeveralRoutes,
    /// By the reader or the solver.
    Refused(Error),
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<Fault> for Obstacle {
    fn from(fault: Fault) -> Self {
        Self::Refused(Error::new(fault, None))
    }
}

impl Obstacle {
    pub fn out_of_memory(what_takes: &str) -> Self {
        let fault = Fault::plain(format!("{what_takes} more than the memory limit"));
        fault.flag("--max-memory").limit().into()
    }

    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooLarge)
            || matches!(self, Self::Refused(error) if error.kind() == ErrorKind::Limit)
    }

    /// Of two drafts' obstacles, the one to report. One that had only a promise left to keep got further.
    pub fn or_later(self, later: Self) -> Self {
        let progress = |obstacle: &Self| match obstacle {
            Self::SeveralRoutes => 3,
            Self::NoRoute => 2,
            Self::Broken(_) => 1,
            _ => 0,
        };
        if progress(&self) > progress(&later) {
            self
        } else {
            later
        }
    }

    /// Where the rules make the promise that stands in the way.
    fn promise(&self, plan: &Plan) -> Option<Span> {
        let promises = &plan.model.promises;
        match *self {
            Self::OutOfRange(slot) => plan.values[slot].bounds.map(|bounds| bounds.span),
            Self::Broken(index) => Some(promises.tests[index].1.span),
            Self::NoRoute => promises.route.as_ref().map(|promise| promise.span),
            _ => None,
        }
    }

    pub fn explain(self, generator: &Generator) -> Error {
        let Generator {
            plan,
            palette,
            settings,
            ..
        } = generator;
        let name = |measure: Measure| {
            let gives = |slot: &usize| matches!(plan.values[*slot].role, Role::Extent(_, own) if own == measure);
            (0..plan.values.len())
                .find(gives)
                .map_or(measure.name(), |slot| &plan.model.reads[slot].name)
        };
        let given = listed(settings.given.iter().cloned(), "or");
        let or_loosen = |help: String| {
            if given.is_empty() {
                help
            } else {
                format!("{help}, or change {given}")
            }
        };
        let sides = |range: &str| {
            let names = indexmap::IndexSet::from([name(Measure::Height), name(Measure::Width)]);
            format!(
                "`{}`",
                names
                    .iter()
                    .map(|name| format!("--set {name}={range}"))
                    .collect::<Vec<_>>()
                    .join(" ")
            )
        };
        let is_limit = self.is_limit();
        let (reason, help) = match &self {
            Self::NoRoom { needed, size } => {
                let side = (needed - 1).isqrt() + 1;
                let reason =
                    format!("a board of {size} has no room for the {} that it must hold", counted(needed, "tile"));
                (reason, or_loosen(format!("make it larger, as with {}", sides(&format!("{side}..{}", 2 * side)))))
            }
            Self::NoCells(axis) => (
                format!("the board's {} is less than 1", axis.name()),
                or_loosen(format!("try `--set {}=1..8`", name(*axis))),
            ),
            Self::Terminator(words) => (
                format!("a round would begin with {}, which ends the input", quoted(words)),
                or_loosen("use `--set` to give the first value of a round another range".into()),
            ),
            Self::Unmet(name) => {
                let help = if given.is_empty() { format!("try `--set {name}=...`") } else { format!("change {given}") };
                (format!("{} cannot be made to fit the rules and the other settings", quoted(name)), help)
            }
            Self::OutOfRange(slot) => (
                format!("no number fits the range that is promised for {}", quoted(&plan.model.reads[*slot].name)),
                or_loosen("widen the range".into()),
            ),
            Self::Broken(index) => {
                let text = plan.model.promises.tests[*index].1.text.as_ref();
                let text = text.map(|text| format!(": {text}")).unwrap_or_default();
                (format!("none that was tried could be made to keep this promise{text}"), or_loosen(format!("try another size, as with {}", sides("2..20"))))
            }
            Self::NoRoute => ("none that was tried has a route".into(), or_loosen(format!("try another size, as with {}", sides("2..20")))),
            Self::SeveralRoutes => ("each one that was tried has several cheapest routes".into(), or_loosen("leave out `--unique`, or make the board smaller".into())),
            Self::Misread => (
                "the text is not read as it was meant".into(),
                or_loosen("a loop `until eof` must come last; or give it one round with `--set records=1`".into()),
            ),
            Self::TooLarge | Self::Slow => (
                format!("it would hold more than the limit of {MOST_ITEMS} cells, where a value counts as 8"),
                or_loosen(format!("make it smaller, as with {}", sides("1..100"))),
            ),
            Self::Refused(_) if is_limit => {
                let few = palette.drawable().filter(|&tile| {
                    palette.quotas.iter().any(|quota| quota.has(tile) && *quota.usual.end() > 1)
                });
                let few = few.map(|tile| format!("`--set {}=0..2`", plan.model.tiles[tile].name));
                (
                    "it cannot be made and solved within the limits".into(),
                    or_loosen(format!("try {}", listed(few.chain([sides("2..4")]), "or"))),
                )
            }
            Self::Refused(_) => {
                let is_open = |&slot: &usize| {
                    let value = &plan.values[slot];
                    value.token.is_some() && settings.values[slot].is_none() && !matches!(value.role, Role::Extent(..))
                };
                let open = (0..plan.values.len())
                    .filter(is_open)
                    .map(|slot| format!("`--set {}=...`", plan.model.reads[slot].name));
                let open = listed(open.chain([sides("..."), "`--set TILE=...`".into()]), "or");
                let help =
                    if given.is_empty() { format!("try {open}") } else { format!("change {given}, or try {open}") };
                ("the rules refuse each one that was tried, such as the one below".into(), help)
            }
        };
        let message = format!("no valid input can be made: {reason}");
        let fault = match self.promise(plan) {
            Some(span) => Fault::at(span, message).label("promised here"),
            None => Fault::plain(message),
        };
        let fault = fault.help(help);
        let error = generator
            .rules
            .error(if is_limit { fault.limit() } else { fault });
        if let Self::Refused(cause) = self {
            error.and(cause)
        } else {
            error
        }
    }
}
