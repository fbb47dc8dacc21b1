//! Reads the answers off a finished search, whichever loop made it.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Arrival, Method, Outcome, Request};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::expr::{Fact, Op};
use crate::lang::model::{Goal, Location, Model};
use crate::semantics::board::{CellCosts, Numbers};
use crate::semantics::eval::Frame;
use crate::semantics::moves::{Moves, Place, Trail};

/// A node at which a route ends.
#[derive(Clone, Copy)]
pub struct RouteEnd<N> {
    pub node: N,
    pub cost: u64,
}

pub trait Searched {
    type Node: Copy;

    /// The cheapest goal, where one was sought.
    fn best(&self) -> Option<RouteEnd<Self::Node>>;
    /// The cheapest arrival on a cell of the frame, where every cell's was wanted.
    fn cheapest(&self, cell: Cell) -> Option<RouteEnd<Self::Node>>;
    fn trail(&mut self, end: RouteEnd<Self::Node>, moves: &mut Moves) -> Result<Trail, Fault>;
    fn routes(&mut self, end: RouteEnd<Self::Node>, moves: &mut Moves) -> Result<i64, Fault>;
    /// The cells of the board on any cheapest route, in reading order.
    fn on_cheapest_routes(
        &mut self,
        end: RouteEnd<Self::Node>,
        moves: &mut Moves,
    ) -> Result<Arc<[Cell]>, Fault>;
    fn expanded(&self) -> u64;
    fn method(&self) -> Method;

    /// The cells that have a cost, in reading order, if it has listed them.
    fn few_reached(&self) -> Option<impl Iterator<Item = Cell>> {
        None::<std::iter::Empty<Cell>>
    }

    /// The least cost of each cell of the frame, which may have less margin than the search's.
    fn distances(&self, frame: &Frame) -> CellCosts {
        let mut raised = Numbers::unset(frame.size.cells());
        for (rank, cell) in frame.cells().enumerate() {
            if let Some(end) = self.cheapest(cell) {
                raised.set(rank, (end.cost as i64).wrapping_add(1));
            }
        }
        CellCosts::Dense(raised)
    }
}

/// With `stops`, there is an answer for each of them in place of the goal's.
pub fn outcome(
    searched: &mut impl Searched,
    request: Request,
    stops: Option<&[Cell]>,
    moves: &mut Moves,
) -> Result<Outcome, Fault> {
    let mut distances = None;
    if request.distances {
        let frame = match request.margin {
            true => *moves.frame(),
            false => Frame::around(moves.board().size),
        };
        if searched.few_reached().is_none() {
            moves
                .meter()
                .afford(frame.size.cells() * size_of::<i64>())?;
        }
        let costs = searched.distances(&frame);
        moves
            .meter_mut()
            .charge_more(Account::Answers, costs.bytes())?;
        distances = Some(Arc::new(costs));
    }
    Ok(Outcome {
        arrivals: arrivals(searched, request, stops, moves)?,
        distances,
        expanded: searched.expanded(),
        method: searched.method(),
        handed_over: false,
    })
}

fn arrivals<S: Searched>(
    searched: &mut S,
    request: Request,
    stops: Option<&[Cell]>,
    moves: &mut Moves,
) -> Result<SmallVec<[Arrival; 1]>, Fault> {
    let mut arrivals = SmallVec::new();
    let mut add = |searched: &mut S, moves: &mut Moves, target, end: Option<RouteEnd<S::Node>>| {
        moves
            .meter_mut()
            .charge_more(Account::Answers, size_of::<Arrival>())?;
        let mut arrival = Arrival {
            target,
            ..Arrival::costing(end.map(|end| end.cost as i64))
        };
        if let (true, Some(end)) = (request.route, end) {
            arrival.trail = Some(Box::new(searched.trail(end, moves)?));
        }
        if let (true, Some(end)) = (request.count, end) {
            arrival.routes = searched.routes(end, moves)?;
        }
        if let (true, Some(end)) = (request.cheapest, end) {
            arrival.cheapest = Some(searched.on_cheapest_routes(end, moves)?);
        }
        arrivals.push(arrival);
        Ok::<(), Fault>(())
    };
    let place = *moves.goal_place();
    match (stops, &moves.model().query.goal) {
        (Some(stops), _) => {
            for &cell in stops {
                add(searched, moves, Some(cell), searched.cheapest(cell))?;
            }
        }
        (None, _) if !moves.model().query.has_goal => {}
        (None, Goal::First { .. }) => add(searched, moves, None, searched.best())?,
        (None, Goal::Each(_)) => {
            let board = Arc::clone(moves.board());
            place.try_for_each(&board, |cell| {
                add(searched, moves, Some(cell), searched.cheapest(cell))
            })?;
        }
        (None, Goal::Farthest(_)) if matches!(place, Place::Nowhere) && !starts_in_wall(moves) => {
            arrivals.push(Arrival {
                routes: (request.modulus != Some(1)).into(),
                ..Arrival::costing(Some(0))
            });
        }
        (None, Goal::Farthest(_)) => add(searched, moves, None, farthest(searched, moves))?,
    }
    Ok(arrivals)
}

/// Whether `start at` names a solid tile, from which there is no route at all.
fn starts_in_wall(moves: &Moves) -> bool {
    matches!(moves.model().query.start.location, Location::At(_))
        && matches!(moves.start_place(), Place::Nowhere)
}

/// The first of the costliest cells. If the goal names cells, they must all have been reached.
fn farthest<S: Searched>(searched: &S, moves: &Moves) -> Option<RouteEnd<S::Node>> {
    let costlier = |so_far: RouteEnd<S::Node>, next: RouteEnd<S::Node>| {
        if next.cost > so_far.cost {
            next
        } else {
            so_far
        }
    };
    if matches!(moves.goal_place(), Place::Anywhere) {
        let size = moves.board().size;
        let end_on = |cell| searched.cheapest(cell).filter(|_| size.contains(cell));
        return match searched.few_reached() {
            Some(cells) => cells.filter_map(end_on).reduce(costlier),
            None => size.iter().filter_map(end_on).reduce(costlier),
        };
    }
    let mut farthest = None;
    moves.goal_place().visit(moves.board(), |cell| {
        farthest = searched
            .cheapest(cell)
            .map(|next| costlier(farthest.unwrap_or(next), next));
        farthest.is_some()
    });
    farthest
}

pub fn too_many_routes(model: &Model) -> Fault {
    about_routes(
        model,
        "the number of cheapest routes does not fit in 64 bits",
    )
    .label("overflows")
    .help("count them modulo a number, as in `routes(1000000007)`")
}

/// A fault that points at `{routes}`, if the output has it.
pub fn about_routes(model: &Model, message: &str) -> Fault {
    let mut nodes = model.output.iter().flat_map(|piece| piece.nodes());
    match nodes.find(|node| matches!(node.op, Op::Fact(Fact::Routes) | Op::RoutesModulo)) {
        Some(node) => Fault::at(node.span, message),
        None => Fault::plain(message),
    }
}
