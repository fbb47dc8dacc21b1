//! `scan`: one look-up where the board alone decides it, and else a loop.

use super::super::Lowering;
use super::super::geometry::{Reach, coordinates};
use super::super::lowerer::Lowerer;
use super::super::tables::Content;
use super::Point;
use crate::base::cell::Offset;
use crate::base::error::Obstacle;
use crate::engine::lowered::kernel::{Binary, Range, Value};
use crate::lang::model::Tiles;
use crate::lang::model::expr::Expr;

impl Lowerer<'_, '_> {
    /// The point that is `steps` times `offset` from another, and known to be `reach` off the frame at most.
    pub fn along(&mut self, from: Point, offset: Point, steps: Value, reach: Reach) -> Point {
        let way = self.times(offset, steps);
        let mut point = self.shift(from, way);
        if let Some(index) = &mut point.index {
            index.reach = reach;
        }
        point
    }

    pub(super) fn scan(&mut self, tiles: &Tiles, expr: &Expr) -> Lowering<Point> {
        let from = self.point(&expr.args[0])?;
        let dir = self.point(&expr.args[1])?;
        let is_stay = self.points_are_equal(dir, Point::STAY);
        let has_direction = self.code.not(is_stay);
        self.fault_unless(has_direction, expr.span);
        if self.model.wraps() {
            let obstacle = Obstacle::new("this `scan` may go round the board", expr.span);
            return Err(
                obstacle.advice("find the number of steps with `first(n in 1..width: ...)`")
            );
        }
        let next = self.shift(from, dir);
        let board_decides =
            self.present_board().is_none() && self.registers.broken.is_none() && !tiles.edge;
        let offset = self
            .known_offset(dir)
            .filter(|&offset| offset != Offset::STAY);
        if let (Some(offset), Some(next)) = (offset, self.padded(next))
            && tiles.bits == 0
            && !tiles.edge
            && Reach::of(offset).0.iter().all(|&length| length <= 1)
            && from.index.is_some_and(|index| index.reach == Reach::NONE)
        {
            let steps = self.steps_off_frame(from, offset);
            return Ok(self.along(from, dir, steps, next.reach));
        }
        if let (true, Some(offset), Some(next)) = (board_decides, offset, self.padded(next)) {
            let longest = self.geometry().longest_line(offset) as i64;
            let content = Content::Scan(*tiles, self.geometry().delta(offset));
            let passed = self.load(content, next.value, Range::new(0, longest));
            let steps = self.code.add(passed, Value::ONE);
            return Ok(self.along(from, dir, steps, next.reach));
        }
        self.scan_by_steps(from, dir, has_direction, tiles)
    }

    /// For a cell of the frame, and an offset of at most one along each axis.
    fn steps_off_frame(&mut self, from: Point, offset: Offset) -> Value {
        let longest = self.geometry().longest_line(offset) as i64;
        let mut steps = self.code.constant(longest);
        for (axis, along) in coordinates(offset)
            .into_iter()
            .enumerate()
            .filter(|&(_, along)| along != 0)
        {
            let (at, margin) = (from.coordinates[axis], self.geometry().margin[axis]);
            let length = self.board_length(axis);
            let on_board = match along {
                1 => self.code.subtract(length, at),
                _ => self.code.add(at, Value::ONE),
            };
            let on_frame = self.code.with(Binary::Add, on_board, margin);
            steps = self.code.binary(Binary::Min, steps, on_frame);
        }
        self.code.clamp(steps, Range::new(1, longest))
    }

    fn scan_by_steps(
        &mut self,
        from: Point,
        dir: Point,
        has_direction: Value,
        tiles: &Tiles,
    ) -> Lowering<Point> {
        let longest = self.geometry().most.into_iter().max().unwrap_or(1) + 1;
        // From a cell of the frame, it never goes further off than one step.
        let reach = self
            .shift(from, dir)
            .index
            .map(|index| index.reach)
            .filter(|_| from.index.is_some_and(|index| index.reach == Reach::NONE));
        let at = |this: &mut Self, steps: Value| match reach {
            Some(reach) => this.along(from, dir, steps, reach),
            None => {
                let way = this.times(dir, steps);
                this.shift(from, way)
            }
        };
        let steps = self.code.variable(Value::ONE, Range::new(1, longest));
        self.scoped(|this| {
            let runs = this.code.and(this.path, has_direction);
            this.branch(runs);
            this.code.open_loop();
            let taken = this.code.read(steps);
            let cell = at(this, taken);
            let is_inside = this.is_in_frame(cell);
            let is_found = this.is(cell, tiles);
            let goes_on = this.code.and_not(is_inside, is_found);
            this.code.keep_on_while(goes_on);
            let next = this.code.add(taken, Value::ONE);
            this.code.assign(steps, next);
            this.code.close_loop(longest as u64);
            Ok(())
        })?;
        let steps = self.code.read(steps);
        Ok(at(self, steps))
    }
}
