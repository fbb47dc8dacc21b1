//! Checks what both tiers take for granted about a program. Compiled code is safe to call only if it holds.

use super::Program;
use super::program::{Register, Statement, Term};
use crate::engine::lowered::kernel::LocalArray;

impl Program {
    /// Fails with the first rule that the program breaks.
    pub fn verify(&self) -> Result<(), &'static str> {
        require(self.inputs > 0, "a record has no word")?;
        let mut verifier = Verifier {
            program: self,
            is_defined: vec![false; self.registers],
        };
        verifier.block(&self.body, false)
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

struct Verifier<'p> {
    program: &'p Program,
    /// By register, whether every path to this point has given it a value.
    is_defined: Vec<bool>,
}

impl Verifier<'_> {
    fn block(&mut self, block: &[Statement], is_loop_body: bool) -> Result<(), &'static str> {
        for statement in block {
            self.statement(statement, is_loop_body)?;
        }
        for statement in block {
            if let Statement::Let(register, _) = statement {
                self.is_defined[register.0 as usize] = false;
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, is_in_loop: bool) -> Result<(), &'static str> {
        match statement {
            Statement::Let(register, term) => {
                self.term(*register, term)?;
                let is_defined = self.is_defined.get_mut(register.0 as usize);
                *is_defined.ok_or("a register is out of range")? = true;
                Ok(())
            }
            Statement::Assign(variable, value) => {
                self.variable(variable.0)?;
                self.operands([*value])
            }
            Statement::SetItem(array, index, value) => {
                self.array(*array)?;
                self.operands([*index, *value])
            }
            Statement::If(test, body) => {
                self.operands([*test])?;
                self.block(body, false)
            }
            Statement::Loop(body) => self.block(body, true),
            Statement::While(test) => {
                require(is_in_loop, "a `While` is not directly in a loop")?;
                self.operands([*test])
            }
            Statement::Check(test) => self.operands([*test]),
            Statement::Store(_, _, index, value) => self.operands([*index, *value]),
            Statement::Emit(emit) => {
                let has_list = (emit.list.0 as usize) < self.program.fan_out.len();
                require(has_list, "a list has no fan-out")?;
                let mut operands = Vec::new();
                emit.map(|operand| operands.push(operand));
                self.operands(operands)
            }
        }
    }

    fn term(&self, result: Register, term: &Term<Register>) -> Result<(), &'static str> {
        let operands = term.operands();
        let is_ordered = operands.iter().all(|operand| operand.0 < result.0);
        require(is_ordered, "a register comes before its operand")?;
        self.operands(operands)?;
        match term {
            Term::Input(word) => require(*word < self.program.inputs, "an input is out of range"),
            Term::Item(array, _) => self.array(*array),
            Term::Read(variable) => self.variable(variable.0),
            Term::LookUp(entries, _) => require(
                entries.len().is_power_of_two(),
                "a look-up's length is no power of two",
            ),
            // Parameters and tables are checked against the memory at each run.
            Term::Constant(_)
            | Term::Param(_)
            | Term::Unary(_, _)
            | Term::Binary(_, _, _)
            | Term::Select(_, _, _)
            | Term::Load(_, _, _) => Ok(()),
        }
    }

    fn array(&self, LocalArray { first, length }: LocalArray) -> Result<(), &'static str> {
        let fits =
            length.is_power_of_two() && first.saturating_add(length) <= self.program.local_words;
        require(fits, "a local array is out of range")
    }

    fn variable(&self, variable: u32) -> Result<(), &'static str> {
        let exists = (variable as usize) < self.program.variables;
        require(exists, "a variable is out of range")
    }

    fn operands(&self, operands: impl IntoIterator<Item = Register>) -> Result<(), &'static str> {
        let is_defined = |operand: Register| self.is_defined.get(operand.0 as usize) == Some(&true);
        require(
            operands.into_iter().all(is_defined),
            "a register is used where it has no value",
        )
    }
}
