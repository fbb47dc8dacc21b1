//! The values that the rules would read, as the caller gives them.

use crate::base::error::{Fault, quoted};
use crate::lang::model::expr::Op;
use crate::lang::model::{InputStep, Layer, Model, Type, Variable};
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;
use crate::{Case, Cell};

/// A value for a name of the rules' `input`.
///
/// It is made from an integer, a `char`, a `bool`, a text, a [`Cell`], or a `Vec` of any of them.
/// A layer is a `Vec` of its rows, or of its levels.
#[derive(Clone, Debug, PartialEq)]
pub struct InputValue(Supplied);

#[derive(Clone, Debug, PartialEq)]
enum Supplied {
    Number(i64),
    Character(char),
    Truth(bool),
    Point(Cell),
    List(Vec<Supplied>),
}

impl From<i32> for InputValue {
    fn from(number: i32) -> Self {
        Self(Supplied::Number(number.into()))
    }
}

impl From<i64> for InputValue {
    fn from(number: i64) -> Self {
        Self(Supplied::Number(number))
    }
}

impl From<char> for InputValue {
    fn from(character: char) -> Self {
        Self(Supplied::Character(character))
    }
}

impl From<bool> for InputValue {
    fn from(truth: bool) -> Self {
        Self(Supplied::Truth(truth))
    }
}

impl From<Cell> for InputValue {
    fn from(cell: Cell) -> Self {
        Self(Supplied::Point(cell))
    }
}

impl From<&str> for InputValue {
    fn from(text: &str) -> Self {
        Self(Supplied::List(
            text.chars().map(Supplied::Character).collect(),
        ))
    }
}

impl<T: Into<InputValue>> From<Vec<T>> for InputValue {
    fn from(items: Vec<T>) -> Self {
        let items = items.into_iter().map(|item| item.into().0);
        Self(Supplied::List(items.collect()))
    }
}

/// Refuses the least integer, which stands for `never`.
pub fn check_number(number: i64) -> Result<(), Fault> {
    if number == i64::MIN {
        return Err(Fault::plain(format!("the number {number} is too large")));
    }
    Ok(())
}

impl Supplied {
    /// `None` if it is not of this type.
    fn datum(&self, ty: &Type) -> Option<Datum> {
        match (self, ty) {
            (&Self::Number(number), Type::Integer) if number != i64::MIN => {
                Some(Datum::Number(number))
            }
            (&Self::Character(character), Type::Character) => {
                Some(Datum::Number(u32::from(character).into()))
            }
            (&Self::Truth(truth), Type::Bool) => Some(Datum::Number(truth.into())),
            (Self::List(items), Type::Text | Type::List(_)) => {
                let (_, item) = ty.items()?;
                let items = items.iter().map(|value| value.datum(&item));
                items.collect::<Option<_>>().map(Datum::List)
            }
            _ => None,
        }
    }

    /// The length at each depth, and the innermost items in order. `None` if it is ragged or empty.
    fn flattened(&self) -> Option<(Vec<i64>, Self)> {
        let mut lengths = Vec::new();
        let mut items = vec![self];
        while let Self::List(first) = items.first()? {
            lengths.push(first.len() as i64);
            let mut inner = Vec::new();
            for item in items {
                match item {
                    Self::List(row) if row.len() == first.len() => inner.extend(row),
                    _ => return None,
                }
            }
            items = inner;
        }
        Some((lengths, Self::List(items.into_iter().cloned().collect())))
    }
}

/// The value of each input slot, and whether it has been given.
pub struct Values {
    reads: Vec<Datum>,
    is_given: Vec<bool>,
}

impl Values {
    pub fn of_case(case: &Case) -> Self {
        Self {
            reads: case.data.reads.to_vec(),
            is_given: vec![true; case.data.reads.len()],
        }
    }

    /// Only the names that are the board's sizes have values.
    pub fn of_size(model: &Model, size: Size) -> Self {
        let mut values = Self {
            reads: model.reads.iter().map(Datum::unread).collect(),
            is_given: vec![false; model.reads.len()],
        };
        for step in model.input.steps() {
            let (InputStep::Grid { sizes, .. } | InputStep::Fill { sizes, .. }) = step else {
                continue;
            };
            let lengths = [size.depth, size.height, size.width];
            let lengths = &lengths[usize::from(sizes.len() < 3)..];
            for (written, &length) in sizes.iter().zip(lengths) {
                if let Op::Read(slot) = written.op {
                    values.set(slot, Datum::Number(length as i64));
                }
            }
        }
        values
    }

    pub fn reads(&self) -> &[Datum] {
        &self.reads
    }

    /// Fails unless each of these slots has a value.
    pub fn demand(&self, slots: &[usize], model: &Model) -> Result<(), Fault> {
        let Some(&slot) = slots.iter().find(|&&slot| !self.is_given[slot]) else {
            return Ok(());
        };
        let name = &model.reads[slot].name;
        Err(
            Fault::plain(format!("the rules use `{name}`, which has no value"))
                .help(format!(r#"call `give("{name}", ...)` first"#)),
        )
    }

    pub fn give(&mut self, model: &Model, name: &str, value: &InputValue) -> Result<(), Fault> {
        let InputValue(value) = value;
        let is_named = |slot: usize| model.reads[slot].name == name;
        // A name that a loop reads has a slot for the item, and then one for the list.
        let Some(slot) = (0..model.reads.len()).rfind(|&slot| is_named(slot)) else {
            let names = model.reads.iter().map(|slot| slot.name.as_str());
            let message = format!("the rules' input has no value called {}", quoted(name));
            return Err(Fault::plain(message).suggest(name, names));
        };
        let wrong = |what: &str| Fault::plain(format!("`{name}` must be {what}"));
        for step in model.input.steps() {
            match step {
                InputStep::Layer { layer, .. } if layer.sizes.contains(&slot) => {
                    let ty = &model.reads[layer.cells].ty;
                    return self
                        .give_layer(layer, ty, value)
                        .ok_or_else(|| wrong(&format!("a list of rows of one length, each {ty}")));
                }
                InputStep::Set(Variable::Point(slots), _) if slots.contains(&slot) => {
                    let Supplied::Point(cell) = value else {
                        return Err(wrong("a `Cell`"));
                    };
                    let numbers = [cell.level, cell.row, cell.col];
                    numbers.into_iter().try_for_each(check_number)?;
                    self.set_numbers(*slots, numbers);
                    return Ok(());
                }
                _ => {}
            }
        }
        let ty = &model.reads[slot].ty;
        let datum = value.datum(ty).ok_or_else(|| wrong(&ty.to_string()))?;
        self.set(slot, datum);
        Ok(())
    }

    /// `None` if the value does not fit.
    fn give_layer(&mut self, layer: &Layer, ty: &Type, value: &Supplied) -> Option<()> {
        let (lengths, cells) = value.flattened()?;
        let lengths = match lengths[..] {
            [height, width] => [1, height, width],
            [depth, height, width] => [depth, height, width],
            _ => return None,
        };
        self.set(layer.cells, cells.datum(ty)?);
        self.set_numbers(layer.sizes, lengths);
        Some(())
    }

    fn set_numbers(&mut self, slots: [usize; 3], numbers: [i64; 3]) {
        for (slot, number) in slots.into_iter().zip(numbers) {
            self.set(slot, Datum::Number(number));
        }
    }

    fn set(&mut self, slot: usize, datum: Datum) {
        self.reads[slot] = datum;
        self.is_given[slot] = true;
    }
}
