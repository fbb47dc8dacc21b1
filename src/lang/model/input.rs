//! The checked steps of an `input`.

use super::expr::{Expr, Over};
use super::{TileId, Type};
use crate::base::error::Span;
pub use crate::lang::syntax::ast::{Count, Format, Token};

/// Input steps around at most one `cases`.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub before: Vec<InputStep>,
    pub cases: Option<Box<(Count<Expr>, Pattern)>>,
    pub after: Vec<InputStep>,
}

#[derive(Clone, Debug)]
pub enum InputStep {
    Literal(String),
    Read(usize, Token),
    /// An integer that is promised to lie in a range.
    ReadWithin(usize, Box<Bounds>),
    SkipUntil(String),
    Grid {
        sizes: Vec<Expr>,
        format: Format,
        /// Whether the input promises that only the even rows, counted from 1, are indented.
        is_staggered: bool,
    },
    Layer {
        layer: Layer,
        sizes: Vec<Expr>,
        format: Format,
    },
    Fill {
        sizes: Vec<Expr>,
        tile: TileId,
    },
    Put(Put),
    /// Both `keep` and `set`.
    Set(Variable, Expr),
    /// `lists` pairs each slot read in the body with the slot of the list that collects it.
    Repeat {
        count: Count<Expr>,
        body: Vec<InputStep>,
        lists: Vec<(usize, usize)>,
    },
    For {
        items: Items,
        body: Vec<InputStep>,
        lists: Vec<(usize, usize)>,
    },
    If {
        test: Expr,
        then: Vec<InputStep>,
        otherwise: Vec<InputStep>,
    },
}

#[derive(Clone, Debug)]
pub struct Bounds {
    pub least: Expr,
    pub most: Expr,
    /// The span of the whole item, from its name on.
    pub span: Span,
}

/// The slots of a layer. A look-up is an index into its list, so no later stage need know of layers.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// The slot of the list of its cells, in reading order.
    pub cells: usize,
    /// The slots of its depth, height and width.
    pub sizes: [usize; 3],
}

/// The slots of a variable.
#[derive(Clone, Copy, Debug)]
pub enum Variable {
    /// A number, a character or a truth value.
    Number(usize),
    /// The level, row and column of a cell or an offset.
    Point([usize; 3]),
}

impl Variable {
    pub fn slots(&self) -> &[usize] {
        match self {
            Self::Number(slot) => std::slice::from_ref(slot),
            Self::Point(slots) => slots,
        }
    }
}

/// What a `for` or a `choose` runs over.
#[derive(Clone, Debug)]
pub struct Items {
    /// The name of the loop variable.
    pub name: String,
    pub over: Over,
    /// As for an aggregate, without the body.
    pub args: Vec<Expr>,
    /// The `Op::Local` that stands for the item.
    pub local: usize,
    pub item: Type,
    pub span: Span,
}

impl Pattern {
    /// Every step at any depth, in the order written.
    pub fn steps(&self) -> Vec<&InputStep> {
        let mut all = Vec::new();
        add_steps(&self.before, &mut all);
        if let Some((_, body)) = self.cases.as_deref() {
            all.extend(body.steps());
        }
        add_steps(&self.after, &mut all);
        all
    }

    /// The count of every `cases` and `repeat`.
    pub fn counts(&self) -> Vec<&Count<Expr>> {
        let mut counts = Vec::new();
        let mut pattern = self;
        while let Some((count, body)) = pattern.cases.as_deref() {
            counts.push(count);
            pattern = body;
        }
        for step in self.steps() {
            if let InputStep::Repeat { count, .. } = step {
                counts.push(count);
            }
        }
        counts
    }

    /// How the board is read, unless it is filled in.
    pub fn format(&self) -> Option<Format> {
        self.steps().into_iter().find_map(|step| match step {
            InputStep::Grid { format, .. } => Some(*format),
            _ => None,
        })
    }
}

fn add_steps<'s>(steps: &'s [InputStep], all: &mut Vec<&'s InputStep>) {
    for step in steps {
        all.push(step);
        for block in step.blocks() {
            add_steps(block, all);
        }
    }
}

impl InputStep {
    fn blocks(&self) -> [&[Self]; 2] {
        match self {
            Self::Repeat { body, .. } | Self::For { body, .. } => [body, &[]],
            Self::If {
                then, otherwise, ..
            } => [then, otherwise],
            Self::Literal(_)
            | Self::Read(..)
            | Self::ReadWithin(..)
            | Self::SkipUntil(_)
            | Self::Grid { .. }
            | Self::Layer { .. }
            | Self::Fill { .. }
            | Self::Put { .. }
            | Self::Set(..) => [&[], &[]],
        }
    }

    /// Whether it, or a step inside it, takes anything from the text.
    pub fn reads_text(&self) -> bool {
        match self {
            Self::Literal(_)
            | Self::Read(..)
            | Self::ReadWithin(..)
            | Self::SkipUntil(_)
            | Self::Grid { .. }
            | Self::Layer { .. } => true,
            Self::Fill { .. } | Self::Put { .. } | Self::Set(..) => false,
            Self::Repeat { .. } | Self::For { .. } | Self::If { .. } => {
                self.blocks().into_iter().flatten().any(Self::reads_text)
            }
        }
    }
}

impl Pattern {
    /// Whether many cases are asked of one board.
    pub fn shares_board(&self) -> bool {
        let Some((_, inner)) = self.cases.as_deref() else {
            return false;
        };
        let is_board =
            |step: &InputStep| matches!(step, InputStep::Grid { .. } | InputStep::Fill { .. });
        self.before.iter().any(is_board) || inner.shares_board()
    }
}

/// A change to one cell, in the input, in a block, or for one named search.
#[derive(Clone, Debug)]
pub struct Put {
    pub tile: TileId,
    pub cell: Expr,
    pub symbol: Option<Expr>,
    pub value: Option<Expr>,
}

impl Put {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        [&self.cell]
            .into_iter()
            .chain(&self.symbol)
            .chain(&self.value)
    }
}
