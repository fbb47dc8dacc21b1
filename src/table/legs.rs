//! The rules as they are between the cells at which state matters.

use crate::check::expr::{Element, Expr, Op, Uses};
use crate::check::model::{Assignment, Domain, Goal, Location, Model, Move, Start, Tile, Tiles};

#[derive(Debug)]
pub struct Legs {
    /// The rules without their state. The tiles of `events` have no clauses there, and cost the least that they can.
    pub model: Model,
    /// The tiles whose clauses read or change the state.
    pub events: Tiles,
    /// Whether moves pay the cost of the tile that they enter.
    pub pay_tiles: bool,
    /// A set of cells that the goal wants empty, and that loses a cell only when it is entered.
    pub checklist: Option<usize>,
}

impl Legs {
    /// Fails with the reason, in words that follow "because".
    pub fn derive(model: &Model) -> Result<Self, &'static str> {
        let is_event = |tile: &Tile| !tile.sets.is_empty() || Uses::of(tile.exprs()).any(Uses::STATE);
        let pays = |rule: &Move| rule.cost.is_none() && rule.cost_each.is_none();
        let pay_tiles = model.moves.iter().all(pays);
        let moves = Uses::of(model.moves.iter().flat_map(Move::exprs));
        let tiles = Uses::of(model.tile_exprs());
        let events = Uses::of(model.tiles.iter().filter(|tile| is_event(tile)).flat_map(Tile::exprs));
        let has_plain_goal = match &model.goal {
            Goal::First { location, when } => location.is_some() || !Uses::of(when).any(Uses::HERE),
            _ => false,
        };
        let obstacles = [
            (model.states.is_empty(), "the rules have no state"),
            (model.wreckage.is_some(), "destroyed tiles are remembered"),
            (
                moves.any(Uses::STATE) || model.moves.iter().any(|rule| !rule.sets.is_empty()),
                "a move reads or sets the state",
            ),
            (model.moves.iter().any(|rule| rule.forced || rule.repeats()), "a move is forced, or repeats"),
            ((moves | tiles).any(Uses::ELAPSED | Uses::TILE_COST), "a clause uses `elapsed` or `.cost`"),
            (events.any(Uses::HERE | Uses::DIR), "a tile that uses the state depends on the way in"),
            (!pay_tiles && model.moves.iter().any(pays), "only some of the moves pay the tiles' costs"),
            (model.minimize_max || model.margin.is_some(), "the rules have `minimize max` or a margin"),
            (!has_plain_goal || model.exits(), "the goal is not a few cells or a test of the state"),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(applies, _)| *applies) {
            return Err(reason);
        }
        let mut legs = Model {
            states: Vec::new(),
            start: Start { location: Location::On { tiles: Tiles::default(), any: true }, when: None, cost: None },
            goal: Goal::First { location: Some(Location::On { tiles: Tiles::default(), any: true }), when: None },
            limit: None,
            examples: Vec::new(),
            ..model.clone()
        };
        for tile in legs.tiles.iter_mut().filter(|tile| is_event(tile)) {
            let least = Expr::leaf(Op::Number(least_cost(tile)), tile.span);
            (tile.guards, tile.sets, tile.cost) = (Vec::new(), Vec::new(), Some(least));
        }
        Ok(Self {
            model: legs,
            events: Tiles::matching(&model.tiles, is_event),
            pay_tiles,
            checklist: checklist(model),
        })
    }
}

/// What entering the tile costs at least.
pub fn least_cost(tile: &Tile) -> i64 {
    fn least(cost: &Expr) -> i64 {
        match cost.op {
            Op::Number(number) => number.max(0),
            Op::If => least(&cost.args[1]).min(least(&cost.args[2])),
            _ => 0,
        }
    }
    tile.cost.as_ref().map_or(1, least)
}

fn checklist(model: &Model) -> Option<usize> {
    let mut demands = Vec::new();
    model.goal.when()?.clone().split_into(&mut demands);
    let emptied =
        demands.iter().filter(|demand| demand.op == Op::Equal).filter_map(|demand| match &demand.args[..] {
            [Expr { op: Op::State(state), .. }, Expr { op: Op::EmptySet, .. }] => Some(*state),
            [Expr { op: Op::Size(_), args, .. }, Expr { op: Op::Number(0), .. }] => {
                if let Op::State(state) = args[0].op { Some(state) } else { None }
            }
            _ => None,
        });
    let ticks_off = |set: &Assignment| {
        set.value.op == Op::Remove(Element::Cell)
            && set.value.args[0].op == Op::State(set.state)
            && set.value.args[1].op == Op::There
    };
    let sets = || model.tiles.iter().flat_map(|tile| &tile.sets);
    emptied
        .filter(|&state| matches!(model.states[state].domain, Domain::SetOfCell))
        .find(|&state| sets().all(|set| set.state != state || ticks_off(set)))
}
