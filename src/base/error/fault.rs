use std::borrow::Cow;
use std::ops::{Deref, Range};

use super::ErrorKind;
use crate::Cell;

/// A range of bytes in a rule file.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Span {
    /// The file's index in the `extends` chain: 0 for the file that was loaded, 1 for the one that it extends.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, range: Range<usize>) -> Self {
        Self {
            file,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn to(self, last: Self) -> Self {
        Self {
            end: last.end,
            ..self
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.range().contains(&other.range().start)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Nowhere,
    Rules(Span),
    Input(Range<usize>),
    /// Wherever the input draws this cell.
    Cell(Cell),
    /// The first line of the case.
    Case,
}

/// Why rules cannot be lowered, or cannot use a faster engine or a shortcut.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// A clause that completes "because ...".
    pub reason: Cow<'static, str>,
    pub span: Option<Span>,
    /// What to write in its place.
    pub advice: Option<&'static str>,
}

impl Obstacle {
    pub fn new(reason: impl Into<Cow<'static, str>>, span: impl Into<Option<Span>>) -> Self {
        Self {
            reason: reason.into(),
            span: span.into(),
            advice: None,
        }
    }

    pub fn advice(mut self, advice: &'static str) -> Self {
        self.advice = Some(advice);
        self
    }
}

/// An error that has no excerpt of its file yet. Boxed, to keep results small in hot loops.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub place: Place,
    pub message: String,
    pub label: Option<String>,
    pub help: Option<String>,
    /// A text to write in place of some of the rules, which probably mends the fault.
    pub fix: Option<(Span, String)>,
    pub kind: ErrorKind,
    /// Where the rules make the promise that the input breaks.
    pub promise: Option<Span>,
    /// What slowed a search that ran out of time or memory. Whoever has the rules' text adds it to the hint.
    pub hindrance: Option<Obstacle>,
    /// The part of the message that names a command-line flag.
    flag: Range<usize>,
}

impl Fault {
    #[cold]
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            place,
            message,
            label: None,
            help: None,
            fix: None,
            kind: ErrorKind::Invalid,
            promise: None,
            hindrance: None,
            flag: 0..0,
        }))
    }

    pub fn plain(message: impl Into<String>) -> Self {
        Self::new(Place::Nowhere, message)
    }

    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self::new(Place::Rules(span), message)
    }

    pub fn in_input(range: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(Place::Input(range), message)
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = Some(label.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Replaces the hint with the candidate that `name` was probably meant to be, if there is one.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let Some(meant) = super::nearest(name, candidates) else {
            return self;
        };
        match self.place {
            Place::Rules(span) if span.range().len() == name.len() => self.fix(span, meant),
            _ => self,
        }
        .help(format!("did you mean `{meant}`?"))
    }

    pub fn fix(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.fix = Some((span, text.into()));
        self
    }

    pub fn broken_promise(mut self, promise: Span) -> Self {
        self.0.promise = Some(promise);
        self
    }

    /// Gives it a place if it has none, unless time or memory ran out.
    pub fn or_at(mut self, span: Span) -> Self {
        if self.place == Place::Nowhere && !self.is_limit() {
            self.0.place = Place::Rules(span);
        }
        self
    }

    /// Ends the message with the command-line flag that changes what it is about.
    pub fn flag(mut self, flag: &str) -> Self {
        let start = self.message.len();
        self.0.message += &format!(" (`{flag}`)");
        self.0.flag = start..self.message.len();
        self
    }

    /// Removes what [`Self::flag`] added, for a caller who has no command line.
    pub fn without_flag(mut self) -> Self {
        let flag = std::mem::take(&mut self.0.flag);
        self.0.message.replace_range(flag, "");
        self
    }

    /// What `flag` added to the message.
    #[cfg(feature = "playground")]
    pub fn flag_text(&self) -> &str {
        &self.message[self.flag.clone()]
    }

    /// Adds ", in ..." to the message.
    pub fn within(mut self, what: &str) -> Self {
        self.0.message += &format!(", in {what}");
        self
    }

    pub fn limit(mut self) -> Self {
        self.0.kind = ErrorKind::Limit;
        self
    }

    pub fn hindered_by(mut self, hindrance: Option<Obstacle>) -> Self {
        self.0.hindrance = hindrance;
        self
    }

    pub fn refusal(mut self) -> Self {
        self.0.kind = ErrorKind::EngineRefused;
        self
    }

    pub fn is_limit(&self) -> bool {
        self.kind == ErrorKind::Limit
    }
}

impl Deref for Fault {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}
