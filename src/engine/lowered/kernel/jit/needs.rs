//! What a program needs of the memory, so that its compiled code is safe to call.

use crate::engine::lowered::kernel::program::{Register, Statement, Term};
use crate::engine::lowered::kernel::{Emit, Label, ListId, Program, TableId, Width};

/// What the caller must provide for the code to be safe to run.
#[derive(Default)]
pub struct Needs {
    pub params: usize,
    pub tables: Vec<(TableId, Width)>,
    pub lists: Vec<ListNeed>,
}

pub struct ListNeed {
    pub list: ListId,
    /// The most words that one node appends without a check.
    pub words_outside_loops: usize,
    /// The most words that one node is meant to append in all, if it appends in a loop.
    pub fan_out: u64,
    pub longest_record: usize,
}

impl Needs {
    fn add_table(&mut self, table: TableId, width: Width) {
        if !self.tables.contains(&(table, width)) {
            self.tables.push((table, width));
        }
    }

    pub fn survey(&mut self, program: &Program, block: &[Statement], is_in_loop: bool) {
        for statement in block {
            match statement {
                Statement::Let(_, Term::Param(param)) => {
                    self.params = self.params.max(param.0 as usize + 1);
                }
                Statement::Let(_, Term::Load(table, width, _))
                | Statement::Store(table, width, ..) => {
                    self.add_table(*table, *width);
                }
                Statement::If(_, body) => self.survey(program, body, is_in_loop),
                Statement::Loop(body) => self.survey(program, body, true),
                Statement::Emit(emit) => self.add_emit(program, emit, is_in_loop),
                Statement::Let(..)
                | Statement::Assign(..)
                | Statement::SetItem(..)
                | Statement::While(_)
                | Statement::Check(_) => {}
            }
        }
    }

    fn add_emit(&mut self, program: &Program, emit: &Emit<Register>, is_in_loop: bool) {
        match emit.label {
            None => {}
            Some(Label::Claim { table, .. }) => self.add_table(table, Width::U8),
            Some(Label::Tally { table, counts, .. }) => {
                self.add_table(table, Width::U8);
                self.add_table(counts, Width::I64);
            }
            Some(Label::Bit { table, .. }) => self.add_table(table, Width::I64),
            Some(Label::Raise { table, width, .. }) => self.add_table(table, width),
        }
        let known = self.lists.iter().position(|need| need.list == emit.list);
        let at = known.unwrap_or_else(|| {
            let need = ListNeed {
                list: emit.list,
                words_outside_loops: 0,
                fan_out: 0,
                longest_record: 0,
            };
            self.lists.push(need);
            self.lists.len() - 1
        });
        let need = &mut self.lists[at];
        need.longest_record = need.longest_record.max(emit.record.len());
        if is_in_loop {
            need.fan_out = program.fan_out[emit.list.0 as usize];
        } else {
            need.words_outside_loops += emit.record.len();
        }
    }
}
