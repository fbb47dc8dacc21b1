//! What there is to draw, in a terminal and in a picture alike.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::View;
use super::frames::{self, Spread};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::abridged;
use crate::base::meter::Clock;
use crate::base::shortcut::Shortcuts;
use crate::lang::model::alphabet::Alphabet;
use crate::lang::model::{Model, TileId, Tiles};
use crate::semantics::eval::{CellContent, Frame};
use crate::semantics::moves::{Moves, Trail};
use crate::solve::{Route, Step};

/// The legend names this many of a tile's symbols.
pub const MOST_SYMBOLS_LISTED: usize = 4;

pub struct Scene<'a> {
    pub view: &'a View<'a>,
    pub model: &'a Model,
    /// The board, the first ring of its margin, and any more of the margin that the route visits.
    pub rows: Range<i64>,
    pub cols: Range<i64>,
    pub levels: Range<i64>,
    /// The route's ends or, without a route, every start and goal that the rules name.
    pub starts: Vec<Cell>,
    pub goals: Vec<Cell>,
    /// The tiles that occur, at first or on the route, in the order declared.
    pub legend: Vec<LegendEntry>,
    pub steps: &'a [Step],
    route: Option<&'a Route>,
    moves: Moves<'a>,
    /// Whether `moves` has loaded the case. That can fail, and the board is then still drawn.
    is_loaded: bool,
    /// Without a route, the first start.
    first_start: Option<Route>,
    piece_cells: Vec<Cell>,
    spreads: OnceCell<Vec<Spread>>,
    /// The tiles that say where figures begin or must end, which a route must not hide.
    landmarks: Tiles,
    /// Cells that are drawn as another tile than was read.
    replaced: FxHashMap<Cell, TileId>,
    /// By tile, the floor that is drawn in its place once the figures are lifted off.
    beneath: Vec<Option<TileId>>,
    ground: Option<TileId>,
    frame: Frame,
    alphabet: &'a Alphabet,
    /// By tile: what is drawn for a cell that has no symbol.
    stand_ins: Vec<char>,
}

pub struct LegendEntry {
    pub tile: TileId,
    pub cells: usize,
    /// Its first few symbols on this board, and whether there are more.
    symbols: Vec<Option<i64>>,
    has_more: bool,
}

impl LegendEntry {
    pub fn has_one_symbol(&self) -> bool {
        self.symbols.len() == 1
    }
}

/// A symbol, safe to print.
pub fn visible(symbol: &str) -> String {
    let text = abridged(symbol);
    // A combining mark needs something to sit on.
    if text.width() == 0 {
        format!("◌{text}")
    } else {
        text
    }
}

/// The end of `steps` if the answer has a route, or else every cell that would have been a goal.
fn goals(view: &View, steps: &[Step], moves: &Moves) -> Vec<Cell> {
    let mut goals = Vec::new();
    match (view.answer.route(), view.answer.goal()) {
        (Some(route), _) => goals.push(steps.last().map_or(route.start, |step| step.to)),
        (None, Some(goal)) => goals.push(goal),
        (None, None) => moves.goal_place().visit(&view.case.data.board, |cell| {
            goals.push(cell);
            true
        }),
    }
    goals
}

impl<'a> Scene<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self::with_route(view, view.answer.route())
    }

    /// Shows `route` in the place of the answer's. Unless the answer has one too, it need not end on a goal.
    pub fn with_route(view: &'a View<'a>, route: Option<&'a Route>) -> Self {
        let model = view.case.rules.model();
        let board = &view.case.data.board;
        let analysed = view.case.rules.analysed();
        let mut moves = analysed.moves(Clock::default(), Shortcuts::empty());
        // A board is drawn even if its start or its goal cannot be found.
        let is_loaded =
            moves.load(&view.case.data).is_ok() || moves.load_without_ends(&view.case.data).is_ok();
        let frame = *moves.frame();
        let steps = route.map_or(&[][..], |route| &route.steps);
        let mut starts = Vec::new();
        let mut goals = goals(view, steps, &moves);
        let mut first_start = None;
        if let Some(route) = route {
            starts.push(route.start);
        } else if model.query.has_start && is_loaded {
            let _ = moves.starts(|moves, start| {
                if starts.is_empty() {
                    let hops = Vec::new();
                    first_start = Route::new(moves, &Trail { start, hops }).ok();
                }
                starts.push(start.cell);
                Ok(())
            });
        }
        let mut piece_cells = Vec::new();
        let firsts = model.states.iter().flat_map(|state| &state.first);
        let mut landmarks = frames::tiles_in(firsts.chain(model.query.goal.when()));
        if let Some(pieces) = model.query.pieces.filter(|_| is_loaded) {
            let _ = moves.starts(|moves, start| {
                piece_cells = moves.piece_cells(start.state).collect();
                Ok(())
            });
            landmarks = landmarks.union(&pieces.tiles);
            // No one cell is the start, and the last move need not end on the goal.
            starts.clear();
            if view.answer.route().is_some() {
                goals.clear();
            }
        }
        if !model.query.has_piece {
            starts.clear();
            goals.clear();
        }
        starts.sort_unstable();
        starts.dedup();
        let visited = || {
            steps
                .iter()
                .map(|step| step.to)
                .chain(starts.iter().chain(&goals).copied())
        };
        let span = |length: usize, margin: i64, axis: fn(Cell) -> i64| {
            let least = -margin.min(1)..length as i64 + margin.min(1);
            let visited = visited().filter(|&cell| frame.contains(cell)).map(axis);
            visited.fold(least, |span, at| span.start.min(at)..span.end.max(at + 1))
        };
        let mut scene = Self {
            view,
            model,
            rows: span(board.size.height, frame.origin.row, |cell| cell.row),
            cols: span(board.size.width, frame.origin.col, |cell| cell.col),
            levels: 0..board.size.depth as i64,
            starts,
            goals,
            legend: Vec::new(),
            steps,
            route,
            moves,
            is_loaded,
            first_start,
            piece_cells,
            spreads: OnceCell::new(),
            landmarks,
            replaced: FxHashMap::default(),
            beneath: vec![None; model.tiles.len()],
            ground: None,
            frame,
            alphabet: model.alphabet(board.numeric),
            stand_ins: Vec::new(),
        };
        scene.update_legend();
        scene
    }

    /// Draws these cells as other tiles from now on, and a tile that is put anywhere as the one `beneath` it.
    pub fn replace_tiles(&mut self, cells: Vec<(Cell, TileId)>, beneath: &[Option<TileId>]) {
        self.beneath = beneath.to_vec();
        self.replaced.extend(cells);
        self.update_legend();
    }

    fn update_legend(&mut self) {
        self.legend = self.count_tiles();
        self.stand_ins = self.choose_stand_ins();
        let open = self
            .legend
            .iter()
            .filter(|entry| !self.model.solid.has(entry.tile));
        let is_plain = |entry: &LegendEntry| !self.landmarks.has(entry.tile);
        let commonest = open
            .rev()
            .max_by_key(|entry| (is_plain(entry), entry.cells));
        self.ground = commonest.map(|entry| entry.tile);
    }

    /// The background tile: the commonest that is not solid. A landmark is chosen only if there is no other.
    pub fn ground(&self) -> Option<TileId> {
        self.ground
    }

    pub fn is_landmark(&self, tile: TileId) -> bool {
        self.landmarks.has(tile) && Some(tile) != self.ground
    }

    /// The route or, without one, the first start as a route of no steps.
    pub fn opening(&self) -> Option<&Route> {
        self.route.or(self.first_start.as_ref())
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    pub fn has_pieces(&self) -> bool {
        self.moves.has_pieces()
    }

    /// The cell and the shape of each piece, as the board was read.
    pub fn pieces(&self) -> impl Iterator<Item = (Cell, &[Offset])> {
        let shapes = self
            .moves
            .machine()
            .pieces()
            .iter()
            .map(|piece| &piece.shape[..]);
        self.piece_cells.iter().copied().zip(shapes)
    }

    /// The cells that a figure of this shape covers.
    pub fn covered(&self, cell: Cell, shape: &[Offset]) -> impl Iterator<Item = Cell> {
        let parts = shape.iter().filter_map(move |&offset| cell.plus(offset));
        parts.map(|part| self.moves.machine().wrap(part))
    }

    pub fn spreads(&self) -> &[Spread] {
        if !self.is_loaded {
            return &[];
        }
        self.spreads.get_or_init(|| frames::spreads(&self.moves))
    }

    /// The cost so far at which `spread` reaches `cell`, which must be shown.
    pub fn time_of(&self, spread: &Spread, cell: Cell) -> i64 {
        spread.times[self.frame.rank(cell)]
    }

    /// The symbol and the name of the tiles that `spread` starts from.
    pub fn source_of(&self, spread: &Spread) -> (String, String) {
        let sources = &self.model.maps[spread.map].sources;
        let first = self.legend.iter().find(|entry| sources.has(entry.tile));
        let symbol = first.map_or("~".into(), |entry| self.first_symbol(entry.tile));
        (symbol, abridged(&self.model.describe(sources)))
    }

    pub fn first_symbol(&self, tile: TileId) -> String {
        self.written(tile, self.alphabet.first_symbol(tile))
    }

    fn count_tiles(&self) -> Vec<LegendEntry> {
        let empty = |tile| LegendEntry {
            tile,
            cells: 0,
            symbols: Vec::new(),
            has_more: false,
        };
        let mut entries: Vec<LegendEntry> = TileId::all(&self.model.tiles).map(empty).collect();
        let as_read = self
            .cells()
            .map(|cell| (self.tile(cell), self.symbol(cell), 1));
        let changes = self.steps.iter().flat_map(|step| &step.changes);
        let put = changes.map(|change| (change.content.tile, change.content.symbol, 0));
        for (tile, symbol, cells) in as_read.chain(put) {
            let entry = &mut entries[tile];
            entry.cells += cells;
            if let Err(at) = entry.symbols.binary_search(&symbol) {
                entry.symbols.insert(at, symbol);
                entry.has_more |= entry.symbols.len() > MOST_SYMBOLS_LISTED;
                entry.symbols.truncate(MOST_SYMBOLS_LISTED);
            }
        }
        entries.retain(|entry| {
            !entry.symbols.is_empty() && (entry.cells > 0 || self.beneath[entry.tile].is_none())
        });
        entries
    }

    fn choose_stand_ins(&self) -> Vec<char> {
        let mut chosen = vec!['?'; self.model.tiles.len()];
        for entry in self
            .legend
            .iter()
            .filter(|entry| entry.symbols.contains(&None))
        {
            let tile = &self.model.tiles[entry.tile];
            let usual = if self.model.solid.has(entry.tile) {
                '#'
            } else {
                '.'
            };
            let is_free = |&symbol: &char| {
                let owner = self.alphabet.tile_of_symbol(u32::from(symbol).into());
                let is_claimed =
                    !self.alphabet.numeric && owner.is_some_and(|owner| owner != entry.tile);
                !chosen.contains(&symbol) && !is_claimed
            };
            let mut candidates = [usual]
                .into_iter()
                .chain(tile.name.chars().take(1))
                .chain('a'..='z')
                .chain('α'..='ω');
            chosen[entry.tile] = candidates.find(is_free).unwrap_or('?');
        }
        chosen
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let line = move |level, row| self.cols.clone().map(move |col| Cell::new(level, row, col));
        self.levels
            .clone()
            .flat_map(move |level| self.rows.clone().flat_map(move |row| line(level, row)))
    }

    pub fn shows(&self, cell: Cell) -> bool {
        self.levels.contains(&cell.level)
            && self.rows.contains(&cell.row)
            && self.cols.contains(&cell.col)
    }

    pub fn is_margin(&self, cell: Cell) -> bool {
        !self.view.case.data.board.size.contains(cell)
    }

    pub fn tile(&self, cell: Cell) -> TileId {
        if let Some(&tile) = self.replaced.get(&cell) {
            return tile;
        }
        let kind = if self.is_margin(cell) {
            self.frame.margin_kind
        } else {
            self.view.case.data.board.kind(cell)
        };
        self.alphabet.tile(kind).unwrap_or(TileId::FIRST)
    }

    fn symbol(&self, cell: Cell) -> Option<i64> {
        if self.is_margin(cell) || self.replaced.contains_key(&cell) {
            self.alphabet.first_symbol(self.tile(cell))
        } else {
            self.view.case.data.board.symbol(cell, self.alphabet)
        }
    }

    fn written(&self, tile: TileId, symbol: Option<i64>) -> String {
        let text = symbol.map_or_else(
            || self.stand_ins[tile].into(),
            |symbol| self.model.written(self.alphabet.numeric, tile, symbol),
        );
        visible(&text)
    }

    /// The cell's symbol, safe to print.
    pub fn text(&self, cell: Cell) -> String {
        self.written(self.tile(cell), self.symbol(cell))
    }

    /// The tile and the symbol that are drawn for what a move has put on a cell.
    pub fn face(&self, content: CellContent) -> (TileId, String) {
        match self.beneath[content.tile] {
            Some(floor) => (floor, self.first_symbol(floor)),
            None => (content.tile, self.written(content.tile, content.symbol)),
        }
    }

    /// Such as "a b c d …".
    pub fn symbols(&self, entry: &LegendEntry) -> String {
        let symbols = entry
            .symbols
            .iter()
            .map(|&symbol| self.written(entry.tile, symbol).replace(' ', "␣"));
        symbols
            .chain(entry.has_more.then(|| "…".into()))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Such as "rock (solid)".
    pub fn tile_name(&self, tile: TileId) -> String {
        let tile = &self.model.tiles[tile];
        let remark = match () {
            () if tile.destruction.is_some() => " (destructible)",
            () if tile.solid => " (solid)",
            () => "",
        };
        abridged(&tile.name) + remark
    }

    pub fn distance(&self, cell: Cell) -> Option<i64> {
        self.view.distances?.distance(cell)
    }
}
