//! What each value of the input is for, judged by how the rules use it.

use rustc_hash::FxHashMap;

use super::parts::{self, BoardSpec, InputPart, Measure};
use super::scope::{SlotLink, terms};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Bounds, Location, Model, TileId, Token};
use crate::semantics::eval::Datum;

#[derive(Clone, Default)]
pub enum Role<'a> {
    /// A cost, a state's range, or any other number that may as well be small.
    #[default]
    Amount,
    Extent(SlotLink<'a>, Measure),
    /// One for a number or a character, and one for each letter of a word such as `e4`.
    Coordinates(Vec<Coordinate<'a>>),
    /// An index into a list or a text of this length.
    Index(SlotLink<'a>, i64),
    /// States the width of a `grid rows`, for programs that need it where the rules do not.
    Width,
    /// Bounds the cost of a route.
    Limit,
    /// Is compared with the symbols of the board.
    Symbols,
}

impl Role<'_> {
    /// Whether the value states how large something is.
    pub fn is_size(&self) -> bool {
        matches!(self, Self::Extent(..) | Self::Width)
    }
}

#[derive(Clone, Copy)]
pub struct Coordinate<'a> {
    pub link: SlotLink<'a>,
    pub axis: usize,
    /// Identifies the cell. All the coordinates of one cell have the same number.
    pub place: usize,
}

#[derive(Clone, Default)]
pub struct SlotInfo<'a> {
    /// `None` for the list that a loop collects, and for a variable.
    pub token: Option<Token>,
    pub role: Role<'a>,
    /// What the rules compare it with, or one of its letters.
    pub constants: Vec<i64>,
    /// What the rules compare the whole word with.
    pub words: Vec<&'a str>,
    /// A word that is indexed but whose `size` is never taken, so some number must give its length.
    pub is_unmeasured: bool,
    pub precedes_board: bool,
    /// The range that is promised.
    pub bounds: Option<&'a Bounds>,
    /// Each of these is read in exactly one round of its loop, since it marks the start or the goal.
    pub markers: Vec<Datum>,
    /// A word of a list whose letters are picked by position, so that all should be equally long.
    pub is_row: bool,
    /// A word whose letters are taken for digits.
    pub has_digits: bool,
    pub is_layer: bool,
    /// For a list, the slot of its items.
    pub items: Option<usize>,
}

pub struct InputPlan<'a> {
    pub model: &'a Model,
    pub parts: Vec<InputPart<'a>>,
    /// By slot.
    pub values: Vec<SlotInfo<'a>>,
    pub shape: BoardSpec<'a>,
    /// The measures that this input has.
    pub measures: Vec<Measure>,
    /// The cells of `start at` and `goal at`.
    pub ends: Vec<&'a Expr>,
    /// Every expression of the rules.
    pub exprs: Vec<&'a Expr>,
    /// The tiles that a `put` places, one bit each.
    pub put: u128,
    /// The constants that symbols of the board are compared with.
    pub named_symbols: Vec<i64>,
    pub places: usize,
    /// Whether drafting has to run the steps that read no text. If not, a draft can be edited in
    /// place, and the board of a `fill` is never built for it.
    pub is_computed: bool,
    /// The expression that gives each side of a board, and each loop's number of rounds.
    pub extents: Vec<(&'a Expr, Measure)>,
    /// Each `put ... symbol`, with its tile.
    pub put_symbols: Vec<(TileId, &'a Expr)>,
    /// For the variable of a `for` over something that was read, that slot.
    pub locals: FxHashMap<usize, usize>,
    /// How many of `exprs` are the ends and those of the input's own steps.
    pub input_exprs: usize,
    /// The longest side of a board whose size is not set, at full growth.
    pub longest_side: i64,
}

impl<'a> InputPlan<'a> {
    pub fn new(model: &'a Model) -> Self {
        let ends: Vec<&Expr> = cells_of_ends(model).collect();
        let unread = SlotInfo {
            precedes_board: true,
            ..SlotInfo::default()
        };
        let mut plan = Self {
            model,
            parts: Vec::new(),
            values: vec![unread; model.reads.len()],
            shape: BoardSpec::default(),
            measures: Vec::new(),
            exprs: ends.clone(),
            ends,
            put: 0,
            named_symbols: Vec::new(),
            places: 0,
            is_computed: parts::is_computed(&model.input),
            extents: Vec::new(),
            put_symbols: Vec::new(),
            locals: FxHashMap::default(),
            input_exprs: 0,
            // Each cell that can change may double the positions, and with no piece every cell is in reach at once.
            longest_side: match (model.blocks_change_board(), model.query.has_piece) {
                (false, _) => 10,
                (true, true) => 5,
                (true, false) => 4,
            },
        };
        plan.parts = plan.pattern(&model.input);
        plan.input_exprs = plan.exprs.len();
        plan.extents.sort_by_key(|(_, measure)| *measure as usize);
        for (expr, measure) in plan.extents.clone() {
            if let Some(link) = plan.free_link(expr) {
                plan.values[link.slot].role = Role::Extent(link, measure);
            }
        }
        plan.analyse_rules();
        plan
    }

    /// Whether a board must have exactly one of this tile, for its start or its goal.
    pub fn is_single_end(&self, tile: TileId) -> bool {
        locations(self.model).any(
            |location| matches!(location, Location::On { tiles, any: false } if tiles.has(tile)),
        )
    }

    /// Whether the board's size is worked out from lists or variables, so that coordinates come first and it follows.
    pub fn board_follows_values(&self) -> bool {
        let mut nodes = self
            .shape
            .sizes
            .iter()
            .flatten()
            .flat_map(|size| size.nodes());
        nodes.any(|node| matches!(node.op, Op::Read(slot) if self.values[slot].token.is_none()))
    }

    /// Whether this is a list of values that were read, and not of further lists.
    pub fn is_flat_list(&self, slot: usize) -> bool {
        self.values[slot]
            .items
            .is_some_and(|items| self.values[items].token.is_some())
    }

    pub fn has_ranges(&self) -> bool {
        self.values.iter().any(|value| value.bounds.is_some())
    }

    /// The slot that is read for this one, which may be a list of them.
    pub fn source(&self, slot: usize) -> usize {
        self.values[slot]
            .items
            .map_or(slot, |items| self.source(items))
    }

    /// The value that a node is, or is an item or a letter of.
    pub fn slot_of(&self, expr: &Expr) -> Option<usize> {
        match expr.op {
            // The parameters of a named search have slots beyond the file's own.
            Op::Read(slot) if slot < self.values.len() => Some(self.source(slot)),
            Op::Local(local) => self.locals.get(&local).copied(),
            Op::Index(_) | Op::Cached(_) => self.slot_of(&expr.args[0]),
            _ => None,
        }
    }

    /// The values for which an expression can be solved, the last read first.
    pub fn links(&self, whole: &'a Expr) -> Vec<SlotLink<'a>> {
        let mut leaves = Vec::new();
        terms(whole, &mut leaves);
        let link = |leaf: &'a Expr| {
            let slot = self.slot_of(leaf)?;
            let letter = match (
                self.values[slot].token?,
                leaf.args.get(1).map(|index| &index.op),
            ) {
                (Token::Word, Some(&Op::Number(letter @ 0..64))) => Some(letter as usize),
                (token, _) if is_text(token) => return None,
                _ => None,
            };
            Some(SlotLink {
                whole,
                leaf,
                slot,
                letter,
            })
        };
        let mut links: Vec<SlotLink> = leaves.into_iter().filter_map(link).collect();
        links.sort_by_key(|link| std::cmp::Reverse(link.slot));
        links
    }

    pub fn free_link(&self, expr: &'a Expr) -> Option<SlotLink<'a>> {
        self.links(expr)
            .into_iter()
            .find(|link| match &self.values[link.slot].role {
                Role::Coordinates(known) => {
                    known.iter().all(|other| other.link.letter != link.letter)
                }
                role => matches!(role, Role::Amount),
            })
    }

    /// Whether a cell is given by coordinates that are read, and so is not known from the board's size.
    pub fn is_chosen(&self, cell: &Expr) -> bool {
        let mut slots = cell.nodes().filter_map(|node| self.slot_of(node));
        slots.any(|slot| matches!(self.values[slot].role, Role::Coordinates(_)))
    }
}

pub fn is_text(token: Token) -> bool {
    matches!(
        token,
        Token::Word | Token::SameWord | Token::Letters | Token::Line
    )
}

pub fn bare(expr: &Expr) -> &Expr {
    if let Op::Cached(_) = expr.op {
        bare(&expr.args[0])
    } else {
        expr
    }
}

/// The locations of the start and of the goal.
pub fn locations(model: &Model) -> impl Iterator<Item = &Location> {
    let query = &model.query;
    let has_one_piece = query.has_start && query.has_one_piece();
    has_one_piece
        .then_some(&query.start.location)
        .into_iter()
        .chain(query.goal.location())
}

/// The expressions of `start at` and `goal at`.
pub fn cells_of_ends(model: &Model) -> impl Iterator<Item = &Expr> {
    locations(model).filter_map(|location| match location {
        Location::At(cell) => Some(cell),
        Location::On { .. } => None,
    })
}
