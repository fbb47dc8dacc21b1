//! Typed expressions, with names resolved and each `let` written out.

use super::{Finding, Tiles, Type};
use crate::base::cell::Offset;
use crate::base::error::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    /// A `Pair` remains only where a cell and an offset would act alike.
    pub ty: Type,
    pub span: Span,
    pub uses: Uses,
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// An integer, a character, a name's number, or 0 and 1 for `false` and `true`.
    Number(i64),
    Never,
    Offset(Offset),
    Text(String),
    EmptySet,
    Read(usize),
    State(usize),
    Local(usize),
    /// Its argument is the same throughout a case, and is worked out once.
    Cached(usize),
    Here,
    There,
    Dir,
    Elapsed,
    /// The symbol of the piece that moves.
    Piece,
    /// The symbol of the piece that covers a cell, or 0.
    PieceAt,
    /// The set of the cells that pieces cover.
    Pieces,
    Extent(Axis),
    Negate,
    Abs,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    /// Its argument, or a fault if that is negative. It wraps each factor of `elapsed`.
    NotNegative,
    Not,
    And,
    Or,
    If,
    Equal,
    NotEqual,
    Less,
    AtMost,
    /// Makes a cell or an offset from a level, a row and a column.
    Point,
    Shift,
    Unshift,
    Scale,
    Wrap,
    Left,
    Right,
    /// Turns an offset along with the copy of the move that is being made.
    Turned,
    Coordinate(Axis),
    Value,
    /// `.value` before any `value` clause.
    DefaultValue,
    Symbol,
    Cost,
    Is(Tiles),
    First(Tiles),
    All(Tiles),
    /// Its argument is the `All` of the same tiles.
    Now(Tiles),
    /// The cells of a set that are joined to a cell, which comes first.
    Group,
    Scan(Tiles),
    MapAt(usize),
    List,
    Size(Collection),
    Contains(Collection),
    Index(Collection),
    Insert(Element),
    Remove(Element),
    /// Two lists, one after the other.
    Append,
    Take,
    /// A list, an index, and the item that takes that place.
    Replace,
    Union,
    Difference,
    Sorted(Element),
    Bits,
    /// The arguments describe what it runs over; then comes a `join`'s separator; the last is the body.
    Aggregate(Fold, Over, usize),
    /// The body of an aggregate with a `when`: the test, and the value for an item that passes it.
    Filter,
    /// A result of the named search with this index. Its arguments come first, then a cell if the finding takes one.
    Search(usize, Finding),
    Fact(Fact),
    /// `routes(M)`.
    RoutesModulo,
    /// Wraps a part of the output that is about the end of the route. It is a fault if there is none.
    AtEnd,
    /// Texts, one after another.
    Concatenate,
    /// Writes a value of this type as text.
    Show(Type),
    Route,
    Picture,
    Distances,
    Decimal,
    Pad,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Axis {
    Level,
    Row,
    Col,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Element {
    Number,
    Cell,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Collection {
    /// Text is a list of characters.
    List,
    Set(Element),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Fold {
    Count,
    Any,
    Every,
    Sum,
    Product,
    Min,
    Max,
    List,
    Set,
    First,
    Bisect,
    Join,
}

impl Fold {
    /// Whether greater values of the body never give a lesser result.
    pub fn is_monotonic(self) -> bool {
        match self {
            Self::Count | Self::Any | Self::Every | Self::Sum | Self::Min | Self::Max => true,
            Self::Product | Self::List | Self::Set | Self::First | Self::Bisect | Self::Join => {
                false
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Over {
    Items(Collection),
    Range,
    Box,
}

/// A value that only the output can see.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Fact {
    Case,
    Cost,
    Moves,
    Routes,
    Reached,
    Cells,
    Cheapest,
    Path,
    Regions,
}

bitflags::bitflags! {
    /// What an expression depends on; also what a place in the rules lets it depend on.
    #[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
    pub struct Uses: u32 {
        const HERE = 1;
        const THERE = 1 << 1;
        const DIR = 1 << 2;
        const STATE = 1 << 3;
        const ELAPSED = 1 << 4;
        const READS = 1 << 5;
        /// The board as a whole: its size, `first` and `all`.
        const BOARD = 1 << 6;
        /// What stands on a cell now.
        const CELLS = 1 << 7;
        const MAPS = 1 << 8;
        const LOCALS = 1 << 9;
        /// `at(...)`.
        const TURN = 1 << 10;
        /// `.cost`, which runs a tile's clause.
        const TILE_COST = 1 << 11;
        const OUTPUT = 1 << 12;
        /// What exists only when there is a route.
        const ROUTE = 1 << 13;
        const SEARCHES = 1 << 14;
        const PIECES = 1 << 15;
    }
}

impl Uses {
    /// What a case decides, as long as its board does not change.
    pub const OF_CASE: Self = Self::READS
        .union(Self::BOARD)
        .union(Self::CELLS)
        .union(Self::MAPS)
        .union(Self::SEARCHES);

    pub fn of<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        exprs.into_iter().map(|expr| expr.uses).collect()
    }

    pub fn is_subset(self, of: Self) -> bool {
        of.contains(self)
    }
}

impl Op {
    pub fn uses(&self) -> Uses {
        match self {
            Self::Here => Uses::HERE,
            Self::There => Uses::THERE,
            Self::Dir => Uses::DIR,
            Self::State(_) => Uses::STATE,
            Self::Elapsed => Uses::ELAPSED,
            Self::Read(_) => Uses::READS,
            Self::Extent(_) | Self::First(_) | Self::All(_) => Uses::BOARD,
            // Its cells wrap round the board.
            Self::Aggregate(_, Over::Box, _) | Self::Group => Uses::BOARD,
            Self::Value
            | Self::DefaultValue
            | Self::Symbol
            | Self::Is(_)
            | Self::Scan(_)
            | Self::Now(_)
            | Self::Wrap => Uses::CELLS,
            Self::Cost => Uses::CELLS | Uses::TILE_COST,
            Self::MapAt(_) => Uses::MAPS,
            // Like a map, its result differs between cases, and does not follow from the kinds of the cells.
            Self::Search(..) => Uses::SEARCHES | Uses::MAPS,
            Self::Piece => Uses::PIECES | Uses::STATE | Uses::HERE,
            Self::PieceAt | Self::Pieces => Uses::PIECES | Uses::STATE,
            Self::Local(_) => Uses::LOCALS,
            Self::Turned => Uses::TURN,
            Self::Fact(Fact::Cost | Fact::Moves | Fact::Path)
            | Self::AtEnd
            | Self::Route
            | Self::Picture => Uses::OUTPUT | Uses::ROUTE,
            Self::Fact(
                Fact::Case
                | Fact::Routes
                | Fact::Reached
                | Fact::Cells
                | Fact::Cheapest
                | Fact::Regions,
            )
            | Self::RoutesModulo
            | Self::Concatenate
            | Self::Distances
            | Self::Decimal
            | Self::Pad
            | Self::Show(_) => Uses::OUTPUT,
            Self::Number(_)
            | Self::Never
            | Self::Offset(_)
            | Self::Text(_)
            | Self::EmptySet
            | Self::Cached(_)
            | Self::Negate
            | Self::Abs
            | Self::Add
            | Self::Subtract
            | Self::Multiply
            | Self::Divide
            | Self::Remainder
            | Self::Min
            | Self::Max
            | Self::NotNegative
            | Self::Not
            | Self::And
            | Self::Or
            | Self::If
            | Self::Equal
            | Self::NotEqual
            | Self::Less
            | Self::AtMost
            | Self::Point
            | Self::Shift
            | Self::Unshift
            | Self::Scale
            | Self::Left
            | Self::Right
            | Self::Coordinate(_)
            | Self::List
            | Self::Size(_)
            | Self::Contains(_)
            | Self::Index(_)
            | Self::Insert(_)
            | Self::Remove(_)
            | Self::Append
            | Self::Take
            | Self::Replace
            | Self::Union
            | Self::Difference
            | Self::Sorted(_)
            | Self::Bits
            | Self::Filter
            | Self::Aggregate(_, Over::Items(_) | Over::Range, _) => Uses::empty(),
        }
    }
}

impl Expr {
    pub fn new(op: Op, args: Vec<Self>, ty: Type, span: Span) -> Self {
        let uses = op.uses() | Uses::of(&args);
        let depth = 1 + args.iter().map(|arg| arg.depth).max().unwrap_or(0);
        Self {
            op,
            args,
            ty,
            span,
            uses,
            depth,
        }
    }

    pub fn leaf(op: Op, ty: Type, span: Span) -> Self {
        Self::new(op, Vec::new(), ty, span)
    }

    pub fn number(number: i64, span: Span) -> Self {
        Self::leaf(Op::Number(number), Type::Integer, span)
    }

    /// Makes it the argument of `op`, whose result is of type `ty`.
    pub fn inside(self, op: Op, ty: Type) -> Self {
        let span = self.span;
        Self::new(op, vec![self], ty, span)
    }

    /// Makes it the argument of an `op` that keeps its type.
    pub fn through(self, op: Op) -> Self {
        let ty = self.ty.clone();
        self.inside(op, ty)
    }

    /// This node and all those below it.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.args.iter().rev());
            Some(node)
        })
    }

    pub fn mentions(&self, op: &Op) -> bool {
        self.nodes().any(|node| node.op == *op)
    }

    /// Adds the parts that `and` joins, in order.
    pub fn split_into(self, parts: &mut Vec<Self>) {
        match self.op {
            Op::And => self
                .args
                .into_iter()
                .for_each(|part| part.split_into(parts)),
            _ => parts.push(self),
        }
    }

    /// Which way the value moves as `leaf` grows. `true` is greater than `false`.
    pub fn trend(&self, leaf: &Op) -> Trend {
        if self.op == *leaf {
            return Trend::Rising;
        }
        let is_factor = |arg: &Self| matches!(arg.op, Op::Number(0..) | Op::NotNegative);
        let last = self.args.len().saturating_sub(1);
        self.args
            .iter()
            .enumerate()
            .fold(Trend::Flat, |whole, (index, arg)| {
                let part = arg.trend(leaf);
                whole.and(match (&self.op, index) {
                    (Op::Less | Op::AtMost, 0) => part.reversed(),
                    (Op::Less | Op::AtMost | Op::Add | Op::Min | Op::Max | Op::And | Op::Or, _) => {
                        part
                    }
                    (Op::Subtract, 0) | (Op::If | Op::Filter, 1..) => part,
                    (Op::Multiply, _) | (Op::Divide, 0) if is_factor(&self.args[1 - index]) => part,
                    (Op::Aggregate(fold, ..), _) if index == last && fold.is_monotonic() => part,
                    _ => part.and(part.reversed()),
                })
            })
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Trend {
    Flat,
    Rising,
    Falling,
    Mixed,
}

impl Trend {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Flat, trend) | (trend, Self::Flat) => trend,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }

    fn reversed(self) -> Self {
        match self {
            Self::Rising => Self::Falling,
            Self::Falling => Self::Rising,
            _ => self,
        }
    }
}
