//! Turns the evaluator's positions into nodes, and back.

use smallvec::SmallVec;

use super::constant::Constant;
use super::forms::{Form, Universes};
use super::geometry::Geometry;
use super::packing::{Field, Key, Packing};
use crate::Cell;
use crate::semantics::eval::Frame;
use crate::semantics::eval::heap::Packed;
use crate::semantics::moves::{Moves, Position, StateId};

impl Packing {
    /// The codes of a state's fields, or `None` if the value does not fit the form.
    pub(super) fn codes(
        &self,
        state: usize,
        value: &Constant,
        geometry: &Geometry,
        universes: &Universes,
        frame: &Frame,
    ) -> Option<Key> {
        let index = |cell: Cell| frame.contains(cell).then(|| geometry.index(cell) as u64);
        let mut codes = Key::from_elem(0, self.fields[state].len());
        match (&self.forms[state], value) {
            (Form::Range { low, size: _ }, Constant::Number(number)) => {
                codes[0] = (number - low) as u64
            }
            (Form::Names(names), Constant::Number(name)) => {
                codes[0] = names.iter().position(|known| known == name)? as u64
            }
            (Form::Directions(all), Constant::Point(offset)) => {
                codes[0] = all.iter().position(|known| known == offset)? as u64
            }
            (Form::Cell, Constant::Point(cell)) => codes[0] = index(*cell)?,
            (Form::Numbers { low, bits }, set) => {
                for item in set.items() {
                    let Constant::Number(number) = item else {
                        return None;
                    };
                    let bit = u32::try_from(number.checked_sub(*low)?).ok()?;
                    *codes.get_mut(bit as usize / 64)? |= (bit < *bits).then(|| 1 << (bit % 64))?;
                }
            }
            (Form::Mask { bits: _, tiles: _ }, set) => {
                for cell in set.cells() {
                    let bit = universes.cells[state].binary_search(&cell).ok()?;
                    codes[bit / 64] |= 1 << (bit % 64);
                }
            }
            (Form::Slots(_), set) => {
                codes.fill(geometry.last_index() as u64);
                for (slot, cell) in set.cells().enumerate() {
                    *codes.get_mut(slot)? = index(cell)?;
                }
            }
            (Form::List { slots, item }, list) => {
                codes[0] = Some(list.items().len()).filter(|length| length <= slots)? as u64;
                for (code, value) in codes[1..].iter_mut().zip(list.items()) {
                    *code = match (&**item, value) {
                        (Form::Range { low, .. }, Constant::Number(number)) => {
                            (number - low) as u64
                        }
                        (_, Constant::Point(cell)) => index(*cell)?,
                        _ => return None,
                    };
                }
            }
            (
                Form::Range { .. }
                | Form::Names(_)
                | Form::Directions(_)
                | Form::Cell
                | Form::Near(_)
                | Form::Board(_),
                _,
            ) => return None,
        }
        if let Some(merged) = &self.merged[state] {
            codes[0] = merged[codes[0] as usize] as u64;
        }
        Some(codes)
    }

    /// The node, with 0 as its key's number, and the key. `None` if a state does not fit its form.
    #[inline]
    pub fn encode(
        &self,
        at: Position,
        geometry: &Geometry,
        universes: &Universes,
        moves: &Moves,
    ) -> Option<(u64, Key)> {
        let mut node = 0;
        let mut key = Key::from_elem(0, self.key_words);
        let (frame, declared) = (moves.frame(), &moves.model().states);
        let values = moves.states().values(at.state);
        let mut pieces: SmallVec<[Cell; 16]> = SmallVec::new();
        for class in &universes.classes {
            let first = pieces.len();
            pieces.extend(
                class
                    .iter()
                    .map(|piece| frame.cell(values[declared.len() + piece] as usize)),
            );
            pieces[first..].sort_unstable();
        }
        let cell = pieces.first().copied().unwrap_or(at.cell);
        self.cell.put(
            geometry.index(cell) as u64 & self.cell.mask(),
            &mut node,
            &mut key,
        );
        for (state, fields) in self.fields.iter().enumerate() {
            let machine = moves.machine();
            let value = || match declared.get(state) {
                Some(declared) => Constant::unpack(values[state], &declared.ty, machine.heap()),
                // The first piece has no field of its own.
                None => Constant::Point(pieces[state - declared.len() + 1]),
            };
            let codes = match &self.forms[state] {
                Form::Board(board) => board.encode(
                    machine.changed_cells(values[state]),
                    &universes.cells[state],
                    geometry,
                    machine,
                )?,
                Form::Near(offsets) => {
                    let bit = |member: Cell| {
                        Some(1 << offsets.binary_search(&member.plus(cell.reversed())?).ok()?)
                    };
                    Key::from_elem(value().cells().map(bit).sum::<Option<u64>>()?, 1)
                }
                _ => self.codes(state, &value(), geometry, universes, frame)?,
            };
            for (field, code) in fields.iter().zip(codes) {
                let code = match code {
                    _ if !field.is_rank => code,
                    _ if code == geometry.last_index() as u64 => field.mask(),
                    index => frame.rank(geometry.cell(index as usize)) as u64,
                };
                field.put(code, &mut node, &mut key);
            }
        }
        Some((node, key))
    }

    pub fn decode_state(
        &self,
        node: u64,
        key: &[u64],
        geometry: &Geometry,
        universes: &Universes,
        moves: &mut Moves,
    ) -> Result<StateId, crate::base::error::Fault> {
        let mut values: SmallVec<[Packed; 4]> = SmallVec::new();
        for (state, fields) in self.fields.iter().enumerate() {
            let frame = moves.frame();
            let code = |field: &Field| match field.get(node, key) as usize {
                code if !field.is_rank => code as u64,
                rank if rank < frame.size.cells() => geometry.index(frame.cell(rank)) as u64,
                _ => geometry.last_index() as u64,
            };
            let codes: Key = fields.iter().map(code).collect();
            let is_set = |bit: &usize| codes[bit / 64] >> (bit % 64) & 1 == 1;
            values.push(match &self.forms[state] {
                Form::Range { low, size: _ } => low + codes[0] as i64,
                Form::Names(names) => names[codes[0] as usize],
                Form::Directions(all) => moves.pack_point(all[codes[0] as usize]),
                Form::Cell => moves.pack_point(geometry.cell(codes[0] as usize)),
                Form::Numbers { low, bits } => {
                    let members = (0..*bits as usize)
                        .filter(is_set)
                        .map(|bit| low + bit as i64);
                    moves.pack_numbers(members)?
                }
                Form::Mask { bits: _, tiles: _ } => {
                    let universe = &universes.cells[state];
                    moves.pack_cells((0..universe.len()).filter(is_set).map(|bit| universe[bit]))?
                }
                Form::Near(offsets) => {
                    let cell = self.cell_of(node, key, geometry);
                    moves.pack_cells(
                        (0..offsets.len())
                            .filter(is_set)
                            .filter_map(|bit| cell.plus(offsets[bit])),
                    )?
                }
                Form::List { slots: _, item } => {
                    let word = |&code: &u64| match **item {
                        Form::Range { low, .. } => low + code as i64,
                        _ => moves.pack_point(geometry.cell(code as usize)),
                    };
                    let items: Vec<Packed> =
                        codes[1..][..codes[0] as usize].iter().map(word).collect();
                    moves.pack_list(&items)?
                }
                Form::Board(board) => {
                    let changes =
                        board.decode(&codes, &universes.cells[state], geometry, moves.machine());
                    moves.pack_changes(changes.into_iter())?
                }
                Form::Slots(_) => {
                    let members = codes
                        .iter()
                        .filter(|&&code| code != geometry.last_index() as u64);
                    moves.pack_cells(members.map(|&code| geometry.cell(code as usize)))?
                }
            });
        }
        moves.state_id(&values)
    }
}
