//! The cells that a `goal when` or a `goal on outside` is about, so that they can be marked.

use std::collections::BTreeSet;

use super::brushes;
use crate::base::meter::Clock;
use crate::base::shortcut::Shortcuts;
use crate::lang::model::expr::{Expr, Fold, Op, Uses};
use crate::lang::model::{Aggregate, Type};
use crate::semantics::moves::Moves;
use crate::{Case, Cell};

/// With more pairs of a piece and a cell, none is tried.
const MOST_TRIES: usize = 100_000;

#[derive(Default)]
pub struct GoalMarks {
    pub cells: BTreeSet<Cell>,
    /// The symbol of a piece, and the cells on which the goal wants it.
    pub pieces: Vec<(String, Vec<Cell>)>,
}

struct Marker<'a> {
    moves: Moves<'a>,
    open: Vec<Cell>,
    marks: GoalMarks,
}

/// A part of the goal that names no cell, or cannot be worked out ahead, is left out.
pub fn marks(case: &Case) -> GoalMarks {
    let model = case.rules.model();
    let when = model
        .query
        .goal
        .when()
        .filter(|_| model.query.goal.location().is_none());
    if when.is_none() && !model.exits() {
        return GoalMarks::default();
    }
    let mut moves = case
        .rules
        .analysed()
        .moves(Clock::default(), Shortcuts::empty());
    if moves.load_without_ends(&case.data).is_err() {
        return GoalMarks::default();
    }
    let solid = moves.model().solid;
    let is_open = |&cell: &Cell| {
        moves
            .machine()
            .content_as_read(cell)
            .is_some_and(|content| !solid.has(content.tile))
    };
    let open = case.data.board.size.iter().filter(is_open).collect();
    let mut marker = Marker {
        moves,
        open,
        marks: GoalMarks::default(),
    };
    when.into_iter().for_each(|when| marker.visit(when));
    if model.exits() {
        let beside = marker
            .open
            .iter()
            .flat_map(|cell| Cell::COMPASS.into_iter().filter_map(|step| cell.plus(step)));
        let machine = marker.moves.machine();
        marker
            .marks
            .cells
            .extend(beside.filter(|&cell| !machine.frame().contains(machine.wrap(cell))));
    }
    marker.marks
}

impl Marker<'_> {
    fn visit(&mut self, test: &Expr) {
        match (&test.op, test.as_aggregate()) {
            (Op::And | Op::Or, _) => test.args.iter().for_each(|part| self.visit(part)),
            (_, Some(aggregate)) if matches!(aggregate.fold, Fold::Any | Fold::Every) => {
                match test.args[0].op {
                    Op::Pieces => self.visit_pieces(aggregate),
                    _ => self.visit(aggregate.body),
                }
            }
            (Op::Is(tiles), _)
                if brushes::ground(self.moves.model()).is_none_or(|ground| !tiles.has(ground)) =>
            {
                let machine = self.moves.machine();
                self.marks
                    .cells
                    .extend(machine.board().all(tiles, machine.alphabet()));
            }
            _ if test.uses.difference(Uses::OF_CASE) == Uses::HERE => {
                let cells = self.cells_where(|moves, cell| {
                    moves.machine_mut().stand(cell);
                    moves.constant(test) == Ok(1)
                });
                self.marks.cells.extend(cells);
            }
            (Op::Equal | Op::Contains(_), _) => {
                test.args.iter().for_each(|side| self.visit_constant(side))
            }
            _ => {}
        }
    }

    fn visit_constant(&mut self, side: &Expr) {
        if !side.uses.is_subset(Uses::OF_CASE)
            || side.nodes().any(|node| matches!(node.op, Op::Now(_)))
        {
            return;
        }
        let machine = self.moves.machine_mut();
        let words = match side.ty.items() {
            Some((collection, Type::Cell)) => machine.members(side, collection).map(Vec::from_iter),
            None if matches!(side.ty, Type::Cell | Type::Pair) => {
                machine.value(side).map(|cell| vec![cell])
            }
            _ => return,
        };
        let cells = words
            .into_iter()
            .flatten()
            .map(|word| machine.heap().cell(word));
        self.marks
            .cells
            .extend(cells.filter(|&cell| machine.board().size.contains(cell)));
    }

    fn visit_pieces(
        &mut self,
        Aggregate {
            fold,
            slot,
            filter,
            body,
            ..
        }: Aggregate,
    ) {
        let symbols = BTreeSet::from_iter(
            self.moves
                .machine()
                .pieces()
                .iter()
                .map(|piece| piece.symbol),
        );
        if symbols.len() * self.open.len() > MOST_TRIES {
            return;
        }
        for symbol in symbols {
            let tests =
                [filter, Some(body)].map(|test| test.map(|test| with_piece(test, slot, symbol)));
            if !Uses::of(tests.iter().flatten()).is_subset(Uses::OF_CASE | Uses::LOCALS) {
                return;
            }
            let cells = self.cells_where(|moves, cell| {
                let word = moves.pack_point(cell);
                moves.machine_mut().set_local(slot, word);
                let mut holds = |test: &Option<Expr>| {
                    test.as_ref()
                        .is_none_or(|test| moves.constant(test) == Ok(1))
                };
                if holds(&tests[0]) {
                    holds(&tests[1])
                } else {
                    fold == Fold::Every
                }
            });
            self.marks
                .pieces
                .push((self.moves.machine().alphabet().written(symbol), cells));
        }
    }

    /// None if most cells pass, since marks on them would say little.
    fn cells_where(&mut self, mut passes: impl FnMut(&mut Moves, Cell) -> bool) -> Vec<Cell> {
        let cells = Vec::from_iter(
            self.open
                .iter()
                .copied()
                .filter(|&cell| passes(&mut self.moves, cell)),
        );
        if 2 * cells.len() > self.open.len() {
            Vec::new()
        } else {
            cells
        }
    }
}

/// The test, given that a piece of this symbol covers the variable of `slot`.
fn with_piece(test: &Expr, slot: usize, symbol: i64) -> Expr {
    if test.op == Op::PieceAt && test.args[0].op == Op::Local(slot) {
        return Expr::number(symbol, test.span);
    }
    let args = test.args.iter().map(|arg| with_piece(arg, slot, symbol));
    Expr::new(test.op.clone(), args.collect(), test.ty.clone(), test.span)
}
