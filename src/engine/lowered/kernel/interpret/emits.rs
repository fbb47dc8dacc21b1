//! Labels and lists must change in the order of the nodes, as they do in compiled code. So an `Emit`
//! is only noted at first, and the notes are carried out lane by lane at the end. Outside a loop its
//! registers still hold then, and the note is just a bit.

use fearless_simd::Simd;

use super::{LANES, Mask, Pass, each_lane};
use crate::engine::lowered::kernel::program::Register;
use crate::engine::lowered::kernel::{Emit, Failed, Label, with_item_type};

impl<'p, S: Simd> Pass<'_, 'p, S> {
    /// The lanes of `mask` in which the label may still pass. Labels only rise, so one that fails now stays failed.
    #[inline(always)]
    fn may_pass(&self, label: &Label<Register>, mask: Mask) -> Result<Mask, Failed> {
        #[inline(always)]
        fn filter<T: Copy>(
            items: &[T],
            mask: Mask,
            index: impl Fn(usize) -> i64,
            passes: impl Fn(usize, T) -> bool,
        ) -> Result<Mask, Failed> {
            let mut passing = 0;
            let mut is_in_range = true;
            each_lane(mask, |lane| match items.get(index(lane) as usize) {
                Some(&item) => passing |= Mask::from(passes(lane, item)) << lane,
                None => is_in_range = false,
            });
            if is_in_range {
                Ok(passing)
            } else {
                Err(Failed)
            }
        }
        match label.map(|operand| self.register(operand)) {
            Label::Claim { table, index, .. } => {
                let bytes = self.memory.table(table).items::<u8>();
                filter(bytes, mask, |lane| index[lane], |_, byte| byte == 0)
            }
            Label::Tally {
                table, index, tag, ..
            } => {
                let bytes = self.memory.table(table).items::<u8>();
                let passes = |lane: usize, byte| (byte == 0) | (i64::from(byte) == tag[lane]);
                filter(bytes, mask, |lane| index[lane], passes)
            }
            Label::Bit { table, index } => {
                let words = self.memory.table(table).items::<u64>();
                let is_clear = |lane: usize, word: u64| word >> (index[lane] & 63) & 1 == 0;
                filter(words, mask, |lane| index[lane] >> 6, is_clear)
            }
            Label::Raise {
                table,
                width,
                index,
                value,
            } => with_item_type!(width, Item => {
                let items = self.memory.table(table).items::<Item>();
                let is_less = |lane: usize, item: Item| item < value[lane] as Item;
                filter(items, mask, |lane| index[lane], is_less)
            }),
        }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, emit: &'p Emit<Register>, mask: Mask) -> Result<(), Failed> {
        let mut mask = self.holding(emit.when, mask);
        if let Some(label) = &emit.label {
            mask = self.may_pass(label, mask)?;
        }
        if mask == 0 {
            return Ok(());
        }
        let site = self.sites.len() as i64;
        self.sites.push(emit);
        self.noted_lanes |= mask;
        if self.interpreter.notes_in_bits && self.count > 1 {
            each_lane(mask, |lane| self.sites_by_lane[lane] |= 1 << site);
            return Ok(());
        }
        let registers = &self.interpreter.registers;
        let notes = &mut self.interpreter.notes;
        each_lane(mask, |lane| {
            let notes = &mut notes[lane];
            let value = |register: Register| registers[register.0 as usize][lane];
            notes.push(site);
            if let Some(label) = &emit.label {
                label.map(|operand| notes.push(value(operand)));
            }
            notes.extend(emit.record.iter().map(|&word| value(word)));
        });
        // With one lane, its order is the order of the statements.
        if self.count == 1 {
            self.carry_out_notes()?;
        }
        Ok(())
    }

    fn carry_out_bits(&mut self) -> Result<(), Failed> {
        let registers = &self.interpreter.registers[..];
        let mut lanes = self.noted_lanes;
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let value = |register: Register| registers[register.0 as usize][lane];
            let mut sites = self.sites_by_lane[lane];
            while sites != 0 {
                let emit = self.sites[sites.trailing_zeros() as usize];
                sites &= sites - 1;
                let passes = match &emit.label {
                    Some(label) => label.map(value).apply(self.memory)?,
                    None => true,
                };
                let list = &mut self.memory.lists[emit.list.0 as usize];
                list.reserve(emit.record.len());
                for (word, &register) in list.words[list.length..].iter_mut().zip(&emit.record) {
                    *word = value(register) as u64;
                }
                list.length += usize::from(passes) * emit.record.len();
            }
        }
        Ok(())
    }

    pub(super) fn carry_out_notes(&mut self) -> Result<(), Failed> {
        if self.noted_lanes == 0 {
            return Ok(());
        } else if self.interpreter.notes_in_bits && self.count > 1 {
            return self.carry_out_bits();
        }
        self.noted_lanes = 0;
        let mut result = Ok(());
        for notes in &mut self.interpreter.notes[..self.count] {
            let mut at = 0;
            while at < notes.len() {
                let emit = self.sites[notes[at] as usize];
                at += 1;
                let mut take = |_| {
                    at += 1;
                    notes[at - 1]
                };
                let passed = match &emit.label {
                    Some(label) => label.map(&mut take).apply(self.memory),
                    None => Ok(true),
                };
                let record = &notes[at..at + emit.record.len()];
                at += record.len();
                match passed {
                    Ok(true) => self.memory.push(emit.list, bytemuck::cast_slice(record)),
                    Ok(false) => {}
                    Err(failed) => result = Err(failed),
                }
            }
            notes.clear();
        }
        self.sites.clear();
        result
    }
}
