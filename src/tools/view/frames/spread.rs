//! A map that the moves race against, such as a fire, which covers more cells as time passes.

use crate::Cell;
use crate::base::meter::Clock;
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Model, Type};
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::NEVER;
use crate::semantics::moves::Moves;

pub struct Spread {
    pub map: usize,
    /// By rank in the frame, the cost so far at which each cell is covered. `i64::MAX` is never.
    pub times: Vec<i64>,
}

/// If `expr` has the form `k * x + rest`, where `x` is the node that `is_wanted`, the constant `k`.
fn factor(expr: &Expr, is_wanted: &impl Fn(&Op) -> bool) -> Option<i64> {
    let has_it = |arg: &Expr| arg.nodes().any(|node| is_wanted(&node.op));
    match (&expr.op, &expr.args[..]) {
        (op, _) if is_wanted(op) => Some(1),
        (Op::Add | Op::Subtract, [first, second]) if !has_it(second) => factor(first, is_wanted),
        (Op::Add, [first, second]) if !has_it(first) => factor(second, is_wanted),
        (Op::Multiply, [first, second]) => match second.op {
            Op::Number(number @ 1..) => factor(first, is_wanted)?.checked_mul(number),
            _ => None,
        },
        _ => None,
    }
}

/// If a clause has the form `b * elapsed < a * map`, the constants `(a, b)`.
fn pace(map: usize, model: &Model) -> Option<(i64, i64)> {
    let exprs = model.movement_exprs().chain(model.query.goal.when());
    let mut nodes = exprs.flat_map(Expr::nodes);
    nodes.find_map(|node| match (&node.op, &node.args[..]) {
        (Op::Less | Op::AtMost, [early, late]) if !late.uses.intersects(Uses::ELAPSED) => Some((
            factor(late, &|op| *op == Op::MapAt(map))?,
            factor(early, &|op| *op == Op::Elapsed)?,
        )),
        _ => None,
    })
}

/// The spreading maps of the case that is loaded.
pub fn spreads(moves: &Moves) -> Vec<Spread> {
    let model = moves.model();
    let paces = (0..model.maps.len()).filter_map(|map| Some((map, pace(map, model)?)));
    let paces: Vec<_> = paces.collect();
    let mut machine = Machine::new(model, Clock::default());
    if paces.is_empty()
        || machine
            .load(moves.board(), moves.machine().reads())
            .is_err()
    {
        return Vec::new();
    }
    let offsets = |map| moves.machine().map_offsets(map).to_vec();
    machine.begin_maps((0..model.maps.len()).map(offsets).collect());

    let mut spreads = Vec::new();
    for (map, (per_step, per_cost)) in paces {
        let here = Expr::leaf(Op::Here, Type::Cell, Default::default());
        let steps_to_here = here.inside(Op::MapAt(map), Type::Integer);
        let time = |cell: Cell| {
            machine.stand(cell);
            match machine.value(&steps_to_here) {
                Ok(NEVER) | Err(_) => i64::MAX,
                Ok(steps) => {
                    (steps.saturating_mul(per_step) as u64).div_ceil(per_cost as u64) as i64
                }
            }
        };
        let times = moves.frame().cells().map(time).collect();
        spreads.push(Spread { map, times });
    }
    spreads
}
