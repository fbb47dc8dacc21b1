//! Why a draft is no valid input, and which setting would help.

use super::Generator;
use super::drafter::MOST_ITEMS;
use super::parts::Measure;
use super::plan::{InputPlan, Role};
use crate::base::error::{Error, ErrorKind, Fault, Span, counted, listed, quoted};
use crate::semantics::board::Size;

pub enum Rejection {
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
    /// The reader or the solver failed on it.
    Refused(Error),
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        Self::Refused(Error::new(fault, None))
    }
}

impl Rejection {
    pub fn out_of_memory(what_takes: &str) -> Self {
        let fault = Fault::plain(format!("{what_takes} more than the memory limit"));
        fault.flag("--max-memory").limit().into()
    }

    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooLarge)
            || matches!(self, Self::Refused(error) if error.kind() == ErrorKind::Limit)
    }

    /// Which of two rejections to report: that of the draft that came nearer to being valid.
    pub fn or_later(self, later: Self) -> Self {
        let progress = |rejection: &Self| match rejection {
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
    fn promise(&self, plan: &InputPlan) -> Option<Span> {
        let promises = &plan.model.promises;
        match *self {
            Self::OutOfRange(slot) => plan.values[slot].bounds.map(|bounds| bounds.span),
            Self::Broken(index) => Some(promises.tests[index].1.span),
            Self::NoRoute => promises.route.as_ref().map(|promise| promise.span),
            _ => None,
        }
    }

    pub fn explain(self, generator: &Generator) -> Error {
        let message = format!(
            "no valid input can be made: {}",
            self.reason(&generator.plan)
        );
        let fault = match self.promise(&generator.plan) {
            Some(span) => Fault::at(span, message).label("promised here"),
            None => Fault::plain(message),
        };
        let fault = fault.help(self.help(generator));
        let fault = if self.is_limit() {
            fault.limit()
        } else {
            fault
        };
        let error = generator.rules.error(fault);
        match self {
            Self::Refused(cause) => error.and(cause),
            _ => error,
        }
    }

    fn reason(&self, plan: &InputPlan) -> String {
        match self {
            Self::NoRoom { needed, size } => {
                let tiles = counted(needed, "tile");
                format!("a board of {size} has no room for the {tiles} that it must hold")
            }
            Self::NoCells(axis) => format!("the board's {} is less than 1", axis.name()),
            Self::Terminator(words) => {
                let words = quoted(words);
                format!("a round would begin with {words}, which ends the input")
            }
            Self::Unmet(name) => {
                let name = quoted(name);
                format!("{name} cannot be made to fit the rules and the other settings")
            }
            Self::OutOfRange(slot) => {
                let name = quoted(&plan.model.reads[*slot].name);
                format!("no number fits the range that is promised for {name}")
            }
            Self::Broken(index) => {
                let text = plan.model.promises.tests[*index].1.text.as_ref();
                let text = text.map(|text| format!(": {text}")).unwrap_or_default();
                format!("none that was tried could be made to keep this promise{text}")
            }
            Self::NoRoute => "none that was tried has a route".into(),
            Self::SeveralRoutes => "each one that was tried has several cheapest routes".into(),
            Self::Misread => "the text is not read as it was meant".into(),
            Self::TooLarge | Self::Slow => format!(
                "it would hold more than the limit of {MOST_ITEMS} cells, where a value counts as 8"
            ),
            _ if self.is_limit() => "it cannot be made and solved within the limits".into(),
            Self::Refused(_) => {
                "the rules refuse each one that was tried, such as the one below".into()
            }
        }
    }

    fn help(&self, generator: &Generator) -> String {
        let (plan, settings) = (&generator.plan, &generator.settings);
        let name = |measure: Measure| {
            let gives = |slot: &usize| matches!(plan.values[*slot].role, Role::Extent(_, stated) if stated == measure);
            (0..plan.values.len())
                .find(gives)
                .map_or(measure.name(), |slot| &plan.model.reads[slot].name)
        };
        let sides = |range: &str| match [Measure::Height, Measure::Width].map(name) {
            [height, width] if height == width => format!("`--set {height}={range}`"),
            [height, width] => format!("`--set {height}={range} --set {width}={range}`"),
        };
        let given = listed(settings.given.iter().cloned(), "or");
        let help = match self {
            Self::NoRoom { needed, .. } => {
                let side = (needed - 1).isqrt() + 1;
                let range = format!("{side}..{}", 2 * side);
                format!("make it larger, as with {}", sides(&range))
            }
            Self::NoCells(axis) => format!("try `--set {}=1..8`", name(*axis)),
            Self::Terminator(_) => {
                "use `--set` to give the first value of a round another range".into()
            }
            Self::Unmet(_) if !given.is_empty() => return format!("change {given}"),
            Self::Unmet(name) => format!("try `--set {name}=...`"),
            Self::OutOfRange(_) => "widen the range".into(),
            Self::Broken(_) | Self::NoRoute => {
                format!("try another size, as with {}", sides("2..20"))
            }
            Self::SeveralRoutes => "leave out `--unique`, or make the board smaller".into(),
            Self::Misread => {
                "a loop `until eof` must come last; or give it one round with `--set records=1`"
                    .into()
            }
            Self::TooLarge | Self::Slow => format!("make it smaller, as with {}", sides("1..100")),
            _ if self.is_limit() => {
                let quotas = || generator.palette.quotas.iter();
                let is_many =
                    |&tile: &_| quotas().any(|quota| quota.has(tile) && *quota.usual.end() > 1);
                let many = generator.palette.drawable().filter(is_many);
                let few = many.map(|tile| format!("`--set {}=0..2`", plan.model.tiles[tile].name));
                format!("try {}", listed(few.chain([sides("2..4")]), "or"))
            }
            Self::Refused(_) => {
                let is_open = |&slot: &usize| {
                    let value = &plan.values[slot];
                    value.token.is_some()
                        && settings.values[slot].is_none()
                        && !matches!(value.role, Role::Extent(..))
                };
                let open = (0..plan.values.len())
                    .filter(is_open)
                    .map(|slot| format!("`--set {}=...`", plan.model.reads[slot].name));
                let open = listed(open.chain([sides("..."), "`--set TILE=...`".into()]), "or");
                if !given.is_empty() {
                    return format!("change {given}, or try {open}");
                }
                format!("try {open}")
            }
        };
        if given.is_empty() {
            return help;
        }
        format!("{help}, or change {given}")
    }
}
