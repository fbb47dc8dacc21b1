//! The tree of a rule file, as written.

pub use super::input::*;
use crate::base::error::Span;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub node: T,
    pub span: Span,
}

pub type Name = Spanned<String>;
/// A union of tiles and groups.
pub type TileNames = Vec<Name>;

#[derive(Debug)]
pub enum Statement {
    Extends(Name),
    Input(Vec<Spanned<Step>>),
    Require(Require),
    Tile(Tile),
    Move(Move),
    State(State),
    Let(Let),
    Map(Map),
    Search(Search),
    Start(Start),
    Pieces(Pieces),
    Goal(Goal),
    After(Block),
    Estimate(Expr),
    Draw(Expr, char),
    Limit(Expr),
    Minimize { max: bool },
    Wrap { rows: bool, cols: bool },
    Margin { width: Expr, tile: Name },
    Output(Vec<Expr>),
    Otherwise(Vec<Expr>),
    Example { input: String, output: String },
}

#[derive(Debug)]
pub struct Tile {
    pub name: Name,
    pub symbols: Vec<Spanned<Symbols>>,
    pub solid: bool,
    pub clauses: Vec<Spanned<Clause>>,
}

#[derive(Debug)]
pub enum Symbols {
    Each(String),
    Characters(char, char),
    Numbers(i64, i64),
    Other,
}

#[derive(Debug)]
pub struct Move {
    pub name: Name,
    pub offsets: Vec<Offsets<Expr>>,
    pub clauses: Vec<Spanned<Clause>>,
}

#[derive(Clone, Debug)]
pub enum Offsets<E> {
    /// An offset, and how many symmetries apply to it: 1, 4 for `rotated`, or 8 for `symmetric`.
    Turned(E, u8),
    Within(E),
}

#[derive(Debug)]
pub enum Clause {
    When(Expr),
    WhenEach(Expr),
    Cost(Expr),
    CostEach(Expr),
    Set(Name, Expr),
    Value(Expr),
    Destructible {
        action: Name,
        cost: Expr,
        into: Name,
    },
    Blockers(Vec<Expr>),
    To(Expr),
    ToAny(TileNames),
    Repeat(Expr, Option<Expr>),
    Slide(Option<Expr>),
    Wait(Expr),
    Forced,
    FromAny(TileNames),
    Choose(EachItem),
    Then(Block),
    /// The labels of a move that has a `choose`, each a template.
    LabelTemplates(Vec<Expr>),
    Labels {
        texts: Vec<String>,
        /// The first label with braces, which was probably meant as a template.
        with_braces: Option<Span>,
    },
}

#[derive(Debug)]
pub struct State {
    pub name: Name,
    pub domain: Domain,
    /// `None` for `any`.
    pub first: Option<Expr>,
}

#[derive(Debug)]
pub enum Domain {
    Range(Expr, Expr),
    Bool,
    OneOf(Vec<Name>),
    Direction,
    Cell,
    SetOfRange(Expr, Expr),
    SetOfCell,
    ListOfRange(Expr, Expr),
    ListOfCell,
}

#[derive(Debug)]
pub struct Let {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Map {
    pub name: Name,
    pub sources: TileNames,
    pub offsets: Vec<Offsets<Expr>>,
    pub through: Option<TileNames>,
}

#[derive(Debug)]
pub struct Search {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub statements: Vec<Spanned<Statement>>,
    pub puts: Vec<Put>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Pieces {
    pub tiles: TileNames,
    pub joined: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Location {
    On { tiles: TileNames, any: bool },
    At(Expr),
}

#[derive(Debug)]
pub struct Start {
    /// `None` for `start with board`.
    pub location: Option<Location>,
    pub when: Option<Expr>,
    pub cost: Option<Expr>,
}

#[derive(Debug)]
pub enum Goal {
    First {
        location: Option<Box<Location>>,
        when: Option<Expr>,
        cost: Option<Box<Expr>>,
    },
    Each(TileNames),
    Farthest(Option<TileNames>),
}

#[derive(Debug)]
pub struct Expr {
    pub form: ExprForm,
    pub args: Vec<Expr>,
    pub span: Span,
    pub depth: usize,
}

#[derive(Debug)]
pub enum ExprForm {
    Number(i64),
    Character(char),
    Text(String),
    Set,
    Name(String),
    /// Tiles with `|` between them, as an argument.
    Union(TileNames),
    Call(Name),
    Aggregate(AggregateHead),
    /// The texts and holes of the template of a `join` or a label.
    Template,
    /// One expression in brackets, or the two or three coordinates of a pair.
    Group,
    List,
    Negate,
    Not,
    Binary(Operator),
    Is(TileNames),
    If,
    Field(Name),
    Index,
}

#[derive(Debug)]
pub struct AggregateHead {
    pub function: Name,
    pub variable: Name,
    pub has_filter: bool,
    pub has_separator: bool,
}

/// The arguments of an aggregate, in the order in which they are written.
pub struct AggregateParts<'t> {
    /// The collection, or the two ends of a range.
    pub domain: &'t [Expr],
    pub filter: Option<&'t Expr>,
    pub body: &'t Expr,
    pub separator: Option<&'t Expr>,
}

impl AggregateHead {
    pub fn parts<'t>(&self, args: &'t [Expr]) -> AggregateParts<'t> {
        let body = args.len() - 1 - usize::from(self.has_separator);
        let (domain, filter) = args[..body].split_at(body - usize::from(self.has_filter));
        AggregateParts {
            domain,
            filter: filter.first(),
            body: &args[body],
            separator: args.get(body + 1),
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Operator {
    Or,
    And,
    In,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
