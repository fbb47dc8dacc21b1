//! Checked rules: what every later stage works from.

pub mod alphabet;
mod block;
pub mod expr;
mod input;
mod inspect;
mod movement;
mod promise;
mod search;
mod tile_id;
mod types;
mod walk;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Span;
pub use crate::lang::syntax::ast::Offsets;
use alphabet::Alphabet;
pub use block::{BlockStep, Choice, Drawing, all_steps};
use expr::{Expr, Op, Uses};
pub use input::*;
pub use inspect::{Aggregate, TextPiece};
pub use movement::{Labels, Move, Repeat, To};
pub use promise::{Promise, Promises};
pub use search::{Finding, NamedSearch};
pub use tile_id::TileId;
pub use types::Type;

#[derive(Clone, Debug)]
pub struct Model {
    pub input: Pattern,
    /// The slots that hold the input's values. A name read in a loop has one for the item and one for the list.
    pub reads: Vec<Slot>,
    pub tiles: Vec<Tile>,
    pub characters: Alphabet,
    pub numbers: Alphabet,
    pub solid: Tiles,
    pub moves: Vec<Move>,
    pub states: Vec<State>,
    /// The hidden state that holds the changed cells, if a block changes any or destroyed tiles are remembered. It is the last.
    pub changed_cells: Option<usize>,
    /// The names of every `one of`.
    pub names: Vec<String>,
    pub maps: Vec<Map>,
    pub query: Query,
    /// Each comes after those that it uses.
    pub searches: Vec<NamedSearch>,
    pub wrap_rows: bool,
    pub wrap_cols: bool,
    pub margin: Option<(Expr, TileId)>,
    pub promises: Promises,
    pub output: Vec<Expr>,
    pub otherwise: Vec<Expr>,
    pub drawings: Vec<Drawing>,
    pub examples: Vec<Example>,
    /// By the span of its text, each `let` that was written out, in the file or in a named search.
    pub lets: FxHashMap<Span, LetUses>,
    pub local_slots: usize,
    pub cache_slots: usize,
    /// The first of the cache's slots whose values last for one answer only.
    pub first_answer_slot: usize,
}

/// What is needed to tell a `let` again in the expressions that use it.
#[derive(Clone, Debug)]
pub struct LetUses {
    pub name: String,
    /// Each with the spans of all that it has been given.
    pub parameters: Vec<(String, FxHashSet<Span>)>,
}

/// A place for a value that is the same throughout a case.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub ty: Type,
}

/// What a search is asked: where routes begin and end, and how they are measured.
#[derive(Clone, Debug)]
pub struct Query {
    /// With `pieces`, the cells that they stand on. If the rules have none, every cell that is not solid.
    pub start: Start,
    pub pieces: Option<Pieces>,
    /// If the rules have none, `goal farthest`.
    pub goal: Goal,
    /// False under `start with board`. Every position then has the board's first cell as its cell.
    pub has_piece: bool,
    pub estimate: Option<Expr>,
    pub has_start: bool,
    pub has_goal: bool,
    /// Where those statements stand.
    pub start_span: Option<Span>,
    pub goal_span: Option<Span>,
    pub limit: Option<Expr>,
    pub minimize_max: bool,
}

impl Query {
    /// Whether a position's cell is where the last move ended.
    pub fn has_one_piece(&self) -> bool {
        self.has_piece && self.pieces.is_none()
    }

    /// The goal's `when` and `cost`, and the estimate: all that is asked of a position besides its moves.
    pub fn position_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.goal
            .when()
            .into_iter()
            .chain(self.goal.cost())
            .chain(&self.estimate)
    }

    /// Whether it asks for a route. If not, there is nothing that `otherwise` could report.
    pub fn is_complete(&self) -> bool {
        self.has_start && self.has_goal
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pieces {
    pub tiles: Tiles,
    /// Whether all the cells of one symbol are one rigid piece.
    pub joined: bool,
}

/// A union of tiles and groups.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Tiles {
    /// One bit for each tile.
    pub bits: u128,
    pub edge: bool,
    pub outside: bool,
}

impl Tiles {
    pub fn has(&self, tile: TileId) -> bool {
        tile.is_in(self.bits)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self {
            bits: self.bits | other.bits,
            edge: self.edge || other.edge,
            outside: self.outside || other.outside,
        }
    }

    pub fn matching(tiles: &[Tile], test: impl Fn(&Tile) -> bool) -> Self {
        let bits = TileId::each(tiles)
            .filter(|(_, tile)| test(tile))
            .map(|(id, _)| id.bit())
            .sum();
        Self {
            bits,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub name: String,
    pub span: Span,
    /// Declared `solid`. A destructible tile is solid too, but a move may end on it.
    pub solid: bool,
    pub guards: Vec<Expr>,
    pub cost: Option<Expr>,
    pub sets: Vec<Assignment>,
    pub value: Option<Expr>,
    pub destruction: Option<Destruction>,
}

#[derive(Clone, Debug)]
pub struct Destruction {
    pub action: Arc<str>,
    pub cost: Expr,
    pub into: TileId,
    /// Why the search has to remember each destroyed cell. If `None`, destroying only adds to the cost of entering.
    pub remembered: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub state: usize,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: Arc<str>,
    pub span: Span,
    pub domain: Domain,
    pub ty: Type,
    /// `None` for `any`.
    pub first: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Domain {
    Range(Expr, Expr),
    Bool,
    OneOf(Vec<i64>),
    Direction,
    Cell,
    SetOfRange(Expr, Expr),
    SetOfCell,
    ListOfRange(Expr, Expr),
    ListOfCell,
    /// That of `Model::changed_cells`.
    ChangedCells,
}

#[derive(Clone, Debug)]
pub struct Map {
    pub name: String,
    pub sources: Tiles,
    pub offsets: Vec<Offsets<Expr>>,
    pub through: Option<Tiles>,
}

#[derive(Clone, Debug)]
pub enum Location {
    On { tiles: Tiles, any: bool },
    At(Expr),
}

#[derive(Clone, Debug)]
pub struct Start {
    pub location: Location,
    pub when: Option<Expr>,
    pub cost: Option<Expr>,
    /// In the normal form, `when` again as a `count` over the cells named, so that a kernel can test them.
    pub passing: Option<Expr>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a search has just one")]
pub enum Goal {
    First {
        location: Option<Location>,
        when: Option<Expr>,
        cost: Option<Expr>,
    },
    Each(Tiles),
    Farthest(Option<Tiles>),
}

#[derive(Clone, Debug)]
pub struct Example {
    pub input: String,
    pub output: String,
    pub span: Span,
}

impl Domain {
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Range(low, high) | Self::SetOfRange(low, high) | Self::ListOfRange(low, high) => {
                vec![low, high]
            }
            Self::Bool
            | Self::OneOf(_)
            | Self::Direction
            | Self::Cell
            | Self::SetOfCell
            | Self::ListOfCell
            | Self::ChangedCells => Vec::new(),
        }
    }
}

impl<E> Offsets<E> {
    pub fn expr(&self) -> &E {
        let (Self::Turned(expr, _) | Self::Within(expr)) = self;
        expr
    }
}

impl Tile {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.guards
            .iter()
            .chain(self.amounts())
            .chain(self.sets.iter().map(|set| &set.value))
    }

    /// The clauses that give a number.
    pub fn amounts(&self) -> impl Iterator<Item = &Expr> {
        let destruction = self
            .destruction
            .as_ref()
            .map(|destruction| &destruction.cost);
        self.cost.iter().chain(&self.value).chain(destruction)
    }
}

impl Goal {
    pub fn cost(&self) -> Option<&Expr> {
        if let Self::First { cost, .. } = self {
            cost.as_ref()
        } else {
            None
        }
    }

    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::First { location, .. } => location.as_ref(),
            Self::Each(_) | Self::Farthest(_) => None,
        }
    }

    pub fn when(&self) -> Option<&Expr> {
        if let Self::First { when, .. } = self {
            when.as_ref()
        } else {
            None
        }
    }
}

impl Model {
    /// A cell's symbol as the input writes it. A board of numbers may hold characters too, as in `S,0,1`.
    pub fn written(&self, numeric: bool, tile: TileId, symbol: i64) -> String {
        let is_character = self.characters.claimant(symbol) == Some(tile)
            && self.numbers.tile_of_symbol(symbol) != Some(tile);
        self.alphabet(numeric && !is_character).written(symbol)
    }

    pub fn alphabet(&self, numeric: bool) -> &Alphabet {
        if numeric {
            &self.numbers
        } else {
            &self.characters
        }
    }

    /// Whether a board that is filled in, or read from JSON, is one of numbers.
    pub fn has_only_number_symbols(&self) -> bool {
        self.characters.claims().next().is_none() && self.numbers.claims().next().is_some()
    }

    /// Every `set` of a state, in moves, blocks and tiles.
    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        let of_moves = self.moves.iter().flat_map(Move::assignments);
        of_moves.chain(self.tiles.iter().flat_map(|tile| &tile.sets))
    }

    /// Whether a move may step off the board.
    pub fn exits(&self) -> bool {
        !self.solid.outside
    }

    pub fn wraps(&self) -> bool {
        self.wrap_rows || self.wrap_cols
    }

    pub fn has_forced_move(&self) -> bool {
        self.moves.iter().any(|rule| rule.forced)
    }

    pub fn waits(&self) -> bool {
        self.moves.iter().any(|rule| rule.wait.is_some())
    }

    /// Whether the output looks at the position in which a route ends.
    pub fn prints_end(&self) -> bool {
        let costs = Uses::of(self.tiles.iter().flat_map(|tile| &tile.cost));
        self.prints(&Op::AtEnd)
            || Uses::of(&self.output).intersects(Uses::TILE_COST) && costs.intersects(Uses::STATE)
    }

    pub fn tile_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.tiles.iter().flat_map(Tile::exprs)
    }

    /// Every expression that making a move may run.
    pub fn movement_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.tile_exprs()
            .chain(self.moves.iter().flat_map(Move::exprs))
    }

    /// Every expression that a search may work out once it has its starts.
    pub fn search_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.movement_exprs().chain(self.query.position_exprs())
    }

    /// The steps of every block, at any depth.
    pub fn block_steps(&self) -> impl Iterator<Item = &BlockStep> {
        self.moves.iter().flat_map(|rule| all_steps(&rule.block))
    }

    pub fn blocks_change_board(&self) -> bool {
        self.block_steps().any(BlockStep::changes_board)
    }

    /// The states that the rules declare.
    pub fn declared_states(&self) -> &[State] {
        &self.states[..self.changed_cells.unwrap_or(self.states.len())]
    }

    pub fn prints(&self, op: &Op) -> bool {
        self.output
            .iter()
            .chain(&self.otherwise)
            .any(|piece| piece.mentions(op))
    }

    /// The tile that is left once `tile`, and whatever it becomes, is destroyed.
    pub fn rubble(&self, mut tile: TileId) -> TileId {
        while let Some(destruction) = &self.tiles[tile].destruction {
            tile = destruction.into;
        }
        tile
    }

    /// The tiles, as read, of the cells that may come to be of these tiles.
    pub fn possible_sources(&self, tiles: &Tiles) -> Tiles {
        let is_open = self.blocks_change_board();
        let sources =
            TileId::all(&self.tiles).filter(|&tile| is_open || tiles.has(self.rubble(tile)));
        Tiles {
            bits: sources.fold(tiles.bits, |bits, tile| bits | tile.bit()),
            ..*tiles
        }
    }

    /// Makes destruction a change to the board. `reason` is recorded for each tile that is not remembered yet.
    pub fn remember_destroyed_tiles(&mut self, reason: &'static str) {
        for tile in TileId::all(&self.tiles) {
            if let Some(destruction) = &mut self.tiles[tile].destruction {
                destruction.remembered.get_or_insert(reason);
                self.keep_changed_cells(self.tiles[tile].span);
            }
        }
    }

    /// Adds the hidden state, unless it is there. `span` is that of what changes the board.
    pub fn keep_changed_cells(&mut self, span: Span) {
        if self.changed_cells.is_none() {
            let ty = Type::List(Box::new(Type::Integer));
            self.changed_cells = Some(self.states.len());
            self.states.push(State {
                name: "changed cells".into(),
                span,
                domain: Domain::ChangedCells,
                first: Some(Expr::leaf(Op::EmptySet, ty.clone(), span)),
                ty,
            });
        }
    }

    /// The clauses that looking at a cell may run, and the expressions that shape the margin and the maps.
    pub fn board_exprs(&self) -> impl Iterator<Item = &Expr> {
        let offsets = self.maps.iter().flat_map(|map| &map.offsets);
        (self.tiles.iter().flat_map(Tile::amounts))
            .chain(offsets.map(Offsets::expr))
            .chain(self.margin.iter().map(|(width, _)| width))
    }

    pub fn is_remembered(&self, tile: TileId) -> bool {
        self.tiles[tile]
            .destruction
            .as_ref()
            .is_some_and(|destruction| destruction.remembered.is_some())
    }

    /// Such as "`exit | edge`", for messages.
    pub fn describe(&self, tiles: &Tiles) -> String {
        let of_tiles = TileId::each(&self.tiles)
            .filter(|(id, _)| tiles.has(*id))
            .map(|(_, tile)| tile.name.as_str());
        let names: Vec<&str> = of_tiles
            .chain(tiles.edge.then_some("edge"))
            .chain(tiles.outside.then_some("outside"))
            .collect();
        format!("`{}`", names.join(" | "))
    }
}
