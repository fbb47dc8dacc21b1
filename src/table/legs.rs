//! The rules as they are between the cells at which state matters.

use super::Table;
use super::ends::Start;
use super::row::{Action, Entry, SAME};
use crate::error::Span;
use crate::model::alphabet::Kinds;
use crate::model::expr::{Element, Expr, Op, Uses};
use crate::model::{self, Assignment, Domain, Goal, Location, Model, Move, Tile, Tiles};

#[derive(Debug)]
pub struct Legs {
    /// The rules without their state and their deeds. The tiles of `events` have no clauses there, and cost the least that they can.
    pub model: Model,
    /// The tiles whose clauses read or change the state.
    pub events: Tiles,
    /// Whether moves pay the cost of the tile that they enter.
    pub pay_tiles: bool,
    /// The names of the moves that use the state, all of which stay put. Rules have these or events, not both.
    pub deeds: Vec<Span>,
    /// A set of cells that the goal wants empty, and that loses a cell only when it is entered.
    pub checklist: Option<usize>,
}

impl Legs {
    /// Fails with the reason, in words that follow "because".
    pub fn derive(model: &Model) -> Result<Self, &'static str> {
        let is_event =
            |tile: &Tile| !tile.sets.is_empty() || Uses::of(tile.exprs()).any(Uses::STATE);
        let pays = |rule: &Move| rule.cost.is_none() && rule.cost_each.is_none();
        let is_deed =
            |rule: &Move| !rule.sets.is_empty() || Uses::of(rule.exprs()).any(Uses::STATE);
        let (deeds, walks): (Vec<&Move>, Vec<&Move>) =
            model.moves.iter().partition(|rule| is_deed(rule));
        let has_events = model.tiles.iter().any(is_event);
        let pay_tiles = walks.iter().all(|rule| pays(rule));
        let moves = Uses::of(model.moves.iter().flat_map(Move::exprs));
        let tiles = Uses::of(model.tile_exprs());
        let events = Uses::of(
            model
                .tiles
                .iter()
                .filter(|tile| is_event(tile))
                .flat_map(Tile::exprs),
        );
        let has_plain_goal = match &model.query.goal {
            Goal::First { location, when } => location.is_some() || !Uses::of(when).any(Uses::HERE),
            _ => false,
        };
        let obstacles = [
            (model.states.is_empty(), "the rules have no state"),
            (model.wreckage.is_some(), "destroyed tiles are remembered"),
            (
                deeds.iter().any(|rule| !rule.stays() || has_events),
                "a move reads or sets the state",
            ),
            (model.has_forced_move(), "a move is forced"),
            (
                has_events && model.moves.iter().any(Move::repeats),
                "a move can pass over a tile that uses the state",
            ),
            (
                (moves | tiles).any(Uses::ELAPSED | Uses::TILE_COST),
                "a clause uses `elapsed` or `.cost`",
            ),
            (
                events.any(Uses::HERE | Uses::DIR),
                "a tile that uses the state depends on the way in",
            ),
            (
                !pay_tiles && walks.iter().any(|rule| pays(rule)),
                "only some of the moves pay the tiles' costs",
            ),
            (
                model.query.minimize_max || model.margin.is_some(),
                "the rules have `minimize max` or a margin",
            ),
            (
                !has_plain_goal || model.exits(),
                "the goal is not a few cells or a test of the state",
            ),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(applies, _)| *applies) {
            return Err(reason);
        }
        let mut legs = Model {
            states: Vec::new(),
            moves: walks.into_iter().cloned().collect(),
            query: model::Query {
                start: model::Start {
                    location: Location::On {
                        tiles: Tiles::default(),
                        any: true,
                    },
                    when: None,
                    cost: None,
                },
                goal: Goal::First {
                    location: Some(Location::On {
                        tiles: Tiles::default(),
                        any: true,
                    }),
                    when: None,
                },
                limit: None,
                minimize_max: model.query.minimize_max,
            },
            examples: Vec::new(),
            ..model.clone()
        };
        for tile in legs.tiles.iter_mut().filter(|tile| is_event(tile)) {
            let least = Expr::number(least_cost(tile), tile.span);
            (tile.guards, tile.sets, tile.cost) = (Vec::new(), Vec::new(), Some(least));
        }
        Ok(Self {
            model: legs,
            events: Tiles::matching(&model.tiles, is_event),
            pay_tiles,
            deeds: deeds.iter().map(|rule| rule.span).collect(),
            checklist: checklist(model).filter(|_| deeds.is_empty()),
        })
    }
}

impl Table<'_> {
    /// The kinds of cell on which a deed can be done in some state, if the kind alone decides that.
    /// Gives up as soon as `are_few` refuses them.
    pub fn kinds_for_deeds(
        &mut self,
        legs: &Legs,
        starts: &[Start],
        are_few: impl Fn(Kinds) -> bool,
    ) -> Option<Kinds> {
        let mut kinds = Kinds::default();
        let mut states: indexmap::IndexSet<_> = starts
            .iter()
            .map(|start| start.state)
            .filter(|_| !legs.deeds.is_empty())
            .collect();
        let mut index = 0;
        while let Some(&state) = states.get_index(index) {
            index += 1;
            let row = self
                .mover
                .states
                .all_small()
                .then(|| self.tabulated_row(state))?;
            let mut actions: Vec<(&Action, Kinds)> = row
                .free
                .iter()
                .map(|action| (action, self.terms.kinds))
                .collect();
            while let Some((action, here)) = actions.pop() {
                let is_deed =
                    |variant: usize| legs.deeds.contains(&self.mover.variants[variant].rule.span);
                match action {
                    Action::ByHere(own, all) => {
                        let kinds = |index: usize| {
                            here.iter()
                                .filter(|&kind| usize::from(own[usize::from(kind)]) == index)
                                .collect()
                        };
                        actions.extend(
                            all.iter()
                                .enumerate()
                                .map(|(index, action)| (action, kinds(index))),
                        );
                    }
                    Action::Leap(leap) if is_deed(leap.variant) => {
                        let (Entry::Go { next, .. } | Entry::Guarded { next, .. }) = leap.entry(0)
                        else {
                            return None;
                        };
                        let own = leap
                            .probes
                            .iter()
                            .filter(|probe| probe.offset == leap.offset);
                        let more = kinds.or(own.fold(here, |here, probe| here.and(probe.kinds)));
                        kinds = (more == kinds || are_few(more)).then_some(more)?;
                        states.extend((next != SAME).then_some(next));
                    }
                    Action::General(variant) if is_deed(*variant) => return None,
                    _ => {}
                }
            }
        }
        Some(kinds)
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
    model.query.goal.when()?.clone().split_into(&mut demands);
    let emptied = demands
        .iter()
        .filter(|demand| demand.op == Op::Equal)
        .filter_map(|demand| match &demand.args[..] {
            [
                Expr {
                    op: Op::State(state),
                    ..
                },
                Expr {
                    op: Op::EmptySet, ..
                },
            ] => Some(*state),
            [
                Expr {
                    op: Op::Size(_),
                    args,
                    ..
                },
                Expr {
                    op: Op::Number(0), ..
                },
            ] => {
                if let Op::State(state) = args[0].op {
                    Some(state)
                } else {
                    None
                }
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
