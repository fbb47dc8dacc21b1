//! Splits rules into what happens at waypoints, where the state matters, and the walks between them.

use super::{Budget, pays_tile_cost};
use crate::lang::model::expr::{Element, Expr, Op, Uses};
use crate::lang::model::{
    Assignment, Domain, Goal, Location, Model, Move, Query, Start, Tile, Tiles,
};

#[derive(Debug)]
pub struct WaypointRules {
    /// The rules with no state. Stateful tiles have no clauses but the least cost that they can have.
    pub walking: Model,
    /// The tiles whose clauses read or change the state.
    pub stateful_tiles: Tiles,
    /// Whether moves pay the cost of the tile that they enter.
    pub pays_tiles: bool,
    /// A state that is a set of cells which the goal wants empty, and that loses a cell only when it is entered.
    pub must_visit: Option<usize>,
    /// The states that are budgets.
    pub budgets: Vec<usize>,
}

impl WaypointRules {
    /// Fails with the reason, in words that follow "because".
    pub fn derive(model: &Model) -> Result<Self, &'static str> {
        let pays_tiles = model.moves.iter().all(pays_tile_cost);
        if let Some(reason) = obstacle(model) {
            return Err(reason);
        }
        if !pays_tiles && model.moves.iter().any(pays_tile_cost) {
            return Err("only some of the moves pay the tiles' costs");
        }
        Ok(Self {
            walking: walking_rules(model),
            stateful_tiles: Tiles::matching(&model.tiles, is_stateful_tile),
            pays_tiles,
            must_visit: must_visit(model),
            budgets: Budget::all(model)
                .iter()
                .map(|budget| budget.state)
                .collect(),
        })
    }
}

fn is_stateful_tile(tile: &Tile) -> bool {
    let Tile {
        name: _,
        span: _,
        solid: _,
        guards: _,
        cost: _,
        value: _,
        destruction: _,
        sets,
    } = tile;
    !sets.is_empty() || Uses::of(tile.exprs()).intersects(Uses::STATE)
}

fn is_stateful_move(rule: &Move) -> bool {
    super::moves::changes_state(rule) || Uses::of(rule.exprs()).intersects(Uses::STATE)
}

fn obstacle(model: &Model) -> Option<&'static str> {
    let Query {
        start: _,
        limit: _,
        has_start: _,
        has_goal: _,
        start_span: _,
        goal_span: _,
        estimate: _,
        has_piece,
        pieces,
        goal,
        minimize_max,
    } = &model.query;
    let stateful_tiles = || model.tiles.iter().filter(|tile| is_stateful_tile(tile));
    let has_stateful_tiles = stateful_tiles().next().is_some();
    let has_plain_goal = match goal {
        Goal::First {
            location,
            when,
            cost,
        } => cost.is_none() && (location.is_some() || !Uses::of(when).intersects(Uses::HERE)),
        Goal::Each(_) | Goal::Farthest(_) => false,
    };
    Some(if model.states.is_empty() {
        "the rules have no state"
    } else if pieces.is_some() || !has_piece {
        "there is not just one piece"
    } else if model.waits() {
        "a move waits"
    } else if walks_ask_searches(model) {
        "a clause away from the waypoints uses a named search"
    } else if model.changed_cells.is_some() {
        "the board changes"
    } else if model.moves.iter().any(is_stateful_move) {
        "a move reads or sets the state"
    } else if model.has_forced_move() {
        "a move is forced"
    } else if has_stateful_tiles && model.moves.iter().any(Move::repeats) {
        "a move can pass over a tile that uses the state"
    } else if Uses::of(model.movement_exprs()).intersects(Uses::ELAPSED | Uses::TILE_COST) {
        "a clause uses `elapsed` or `.cost`"
    } else if Uses::of(stateful_tiles().flat_map(Tile::exprs)).intersects(Uses::HERE | Uses::DIR) {
        "a tile that uses the state depends on the way in"
    } else if *minimize_max || model.margin.is_some() {
        "the rules have `minimize max` or a margin"
    } else if !has_plain_goal || model.exits() {
        "the goal is not a few cells or a test of the state"
    } else {
        return None;
    })
}

/// The walks are made by moves of their own, which have no named searches at hand.
fn walks_ask_searches(model: &Model) -> bool {
    let plain_tiles = model.tiles.iter().filter(|tile| !is_stateful_tile(tile));
    let values = model.tiles.iter().flat_map(|tile| &tile.value);
    let destructions = model
        .tiles
        .iter()
        .flat_map(|tile| &tile.destruction)
        .map(|destruction| &destruction.cost);
    let exprs = model
        .moves
        .iter()
        .flat_map(Move::exprs)
        .chain(plain_tiles.flat_map(Tile::exprs));
    Uses::of(exprs.chain(values).chain(destructions)).intersects(Uses::SEARCHES)
}

fn walking_rules(model: &Model) -> Model {
    // The engine supplies the ends of each walk.
    let nowhere = Location::On {
        tiles: Tiles::default(),
        any: true,
    };
    let mut walking = model.clone();
    walking.states.clear();
    walking.examples.clear();
    walking.drawings.clear();
    walking.searches.clear();

    walking.query = Query {
        start: Start {
            location: nowhere.clone(),
            when: None,
            cost: None,
            passing: None,
        },
        goal: Goal::First {
            location: Some(nowhere),
            when: None,
            cost: None,
        },
        has_piece: true,
        estimate: None,
        limit: None,
        pieces: None,
        has_start: true,
        start_span: None,
        goal_span: None,
        has_goal: true,
        minimize_max: false,
    };
    for tile in walking
        .tiles
        .iter_mut()
        .filter(|tile| is_stateful_tile(tile))
    {
        tile.cost = Some(Expr::number(super::least_tile_cost(tile), tile.span));
        tile.guards.clear();
        tile.sets.clear();
    }
    walking
}

fn must_visit(model: &Model) -> Option<usize> {
    let mut demands = Vec::new();
    model.query.goal.when()?.clone().split_into(&mut demands);
    let removes_cell_entered = |Assignment { state, value }: &Assignment| {
        value.op == Op::Remove(Element::Cell)
            && value.args[0].op == Op::State(*state)
            && value.args[1].op == Op::There
    };
    demands.iter().filter_map(emptied_state).find(|&state| {
        let mut sets = model.assignments().filter(|set| set.state == state);
        matches!(model.states[state].domain, Domain::SetOfCell) && sets.all(removes_cell_entered)
    })
}

/// The state `s` of a test `s == {}` or `size(s) == 0`.
fn emptied_state(test: &Expr) -> Option<usize> {
    if test.op != Op::Equal {
        return None;
    }
    let left = &test.args[0];
    let right = &test.args[1];
    let set = if right.op == Op::EmptySet {
        left
    } else if matches!(left.op, Op::Size(_)) && right.op == Op::Number(0) {
        &left.args[0]
    } else {
        return None;
    };
    let Op::State(state) = set.op else {
        return None;
    };
    Some(state)
}
