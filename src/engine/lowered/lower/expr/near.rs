//! Sets of cells that stay near the piece, and so are a bit for each offset from it.

use super::super::forms::{Form, near_offsets};
use super::super::lowerer::Lowerer;
use super::super::tables::Request;
use super::{Item, Items, Point};
use crate::base::cell::Offset;
use crate::engine::lowered::kernel::{Binary, Value};

impl Lowerer<'_, '_> {
    /// The cell from which the offsets of the state's present value are measured.
    fn anchor(&self, state: usize) -> Point {
        let mut anchors = self.registers.anchors.iter();
        anchors
            .rfind(|(known, _)| *known == state)
            .map_or(self.source.cell, |&(_, anchor)| anchor)
    }

    pub(super) fn near_members(&mut self, state: usize, offsets: &[Offset]) -> Vec<(Value, Item)> {
        let (mask, anchor) = (self.registers.state[state].fields[0], self.anchor(state));
        let member = |(&offset, bit)| {
            let shifted = self.code.with(Binary::ShiftRight, mask, bit);
            let offset = self.offset(offset).expect("it is short");
            (
                self.code.binary(Binary::And, shifted, Value::ONE),
                Item::Point(self.shift(anchor, offset)),
            )
        };
        offsets.iter().zip(0..).map(member).collect()
    }

    /// Whether the members are all on the frame, and their mask. At any other offset, the search starts again.
    pub(super) fn near_mask(
        &mut self,
        members: Items,
        offsets: &[Offset],
        anchor: Point,
    ) -> (Value, Value) {
        let Items::Few(members) = members else {
            self.request_offset(Value::TRUE, None);
            return (Value::TRUE, Value::ZERO);
        };
        let (mut is_admitted, mut mask) = (Value::TRUE, Value::ZERO);
        for (is_there, member) in members {
            let is_inside = self.is_in_frame(member.cell());
            let is_stray = self.code.and_not(is_there, is_inside);
            is_admitted = self.code.and_not(is_admitted, is_stray);
            let way = self.known_way(anchor, member.cell());
            match way.and_then(|way| offsets.binary_search(&way).ok()) {
                Some(bit) => {
                    let bit = self.code.with(Binary::ShiftLeft, is_there, bit as i64);
                    mask = self.code.binary(Binary::Or, mask, bit);
                }
                None => self.request_offset(is_there, way),
            }
        }
        (is_admitted, mask)
    }

    fn request_offset(&mut self, when: Value, offset: Option<Offset>) {
        let bit = near_offsets().position(|near| Some(near) == offset);
        let bit = self.code.constant(bit.map_or(-1, |bit| bit as i64));
        let is_absent = self.code.not(when);
        self.request_unless(is_absent, Request::NearOffset, &[bit]);
    }

    /// Measures each such set from the cell on which the move ends.
    pub fn move_anchors(&mut self, there: Point) {
        for (state, form) in self.packing().forms.iter().enumerate() {
            if let (Form::Near(offsets), true) = (form, self.anchor(state) != there) {
                let members = Items::Few(self.near_members(state, offsets));
                self.registers.state[state].fields[0] = self.near_mask(members, offsets, there).1;
            }
        }
    }
}
