//! A printed expression, with what is known of its value.

use crate::lang::model::Type;
use crate::lang::model::expr::Element;

/// The numbers that a value may be: for a cell its coordinates, and for a collection its items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    pub may_be_never: bool,
}

impl Range {
    pub const ANY: Self = Self::new(-(i64::MAX as i128), i64::MAX as i128);
    pub const EMPTY: Self = Self::new(Self::ANY.high, Self::ANY.low);
    pub const COUNT: Self = Self::new(0, 1 << 40);
    pub const INT: Self = Self::new(-(i32::MAX as i128), i32::MAX as i128);
    /// The items that a `Mask` can hold.
    pub const BITS: Self = Self::new(0, 61);

    pub const fn new(low: i128, high: i128) -> Self {
        Self {
            low,
            high,
            may_be_never: false,
        }
    }

    pub fn exactly(number: i64) -> Self {
        Self::new(number.into(), number.into())
    }

    pub fn or_never(self, may_be_never: bool) -> Self {
        Self {
            may_be_never: self.may_be_never || may_be_never,
            ..self
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
            .or_never(self.may_be_never || other.may_be_never)
    }

    pub fn is_within(self, other: Self) -> bool {
        self.low >= other.low
            && self.high <= other.high
            && (other.may_be_never || !self.may_be_never)
    }

    /// For an operation whose extremes lie at the ends of its operands' ranges. One that overflows is a fault.
    pub fn combined(self, other: Self, operation: fn(i128, i128) -> i128) -> Self {
        let ends = [self.low, self.high]
            .into_iter()
            .flat_map(|own| [other.low, other.high].map(|other| operation(own, other)));
        let ends = ends.map(|end| end.clamp(Self::ANY.low, Self::ANY.high));
        ends.fold(Self::EMPTY, |all, end| all.or(Self::new(end, end)))
            .or_never(self.may_be_never || other.may_be_never)
    }
}

/// How loosely the outermost operator binds.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Precedence {
    Atom,
    Unary,
    Product,
    Sum,
    /// `!x`, which compilers want in parentheses inside a comparison.
    Not,
    Comparison,
    And,
    Or,
    Choice,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub precedence: Precedence,
    pub ty: Type,
    pub range: Range,
    /// Whether a set of numbers is a `Mask`, and not a sorted vector.
    pub is_mask: bool,
    /// Whether C++ may give a number a type narrower than `ll`.
    pub is_narrow: bool,
}

impl Value {
    pub fn new(text: impl Into<String>, ty: &Type) -> Self {
        Self {
            text: text.into(),
            precedence: Precedence::Atom,
            ty: ty.clone(),
            range: Range::ANY,
            is_mask: false,
            is_narrow: false,
        }
    }

    pub fn test(text: impl Into<String>, precedence: Precedence) -> Self {
        Self::new(text, &Type::Bool).binding(precedence)
    }

    pub fn binding(self, precedence: Precedence) -> Self {
        Self { precedence, ..self }
    }

    pub fn within(self, range: Range) -> Self {
        Self { range, ..self }
    }

    pub fn mask(self, is_mask: bool) -> Self {
        Self { is_mask, ..self }
    }

    pub fn narrow(self, is_narrow: bool) -> Self {
        Self { is_narrow, ..self }
    }

    /// The same value, held by a variable or given by a call.
    pub fn named(&self, text: impl Into<String>) -> Self {
        Self::new(text, &self.ty)
            .within(self.range)
            .mask(self.is_mask)
    }

    /// Its text, in parentheses if it binds more loosely than this.
    pub fn operand(&self, loosest: Precedence) -> String {
        if self.precedence > loosest {
            format!("({})", self.text)
        } else {
            self.text.clone()
        }
    }

    pub fn negated(&self) -> Self {
        Self::test(
            format!("!{}", self.operand(Precedence::Atom)),
            Precedence::Not,
        )
    }

    pub fn unmasked(self) -> Self {
        if self.is_mask {
            self.named(format!("members({})", self.text)).mask(false)
        } else {
            self
        }
    }

    pub fn declared_type(&self) -> String {
        if self.is_mask {
            "Mask".into()
        } else {
            type_name(&self.ty)
        }
    }

    /// For a parameter, or for the variable of a loop.
    pub fn borrowed_type(&self) -> String {
        match self.ty.items() {
            Some(_) if !self.is_mask => format!("const {}&", type_name(&self.ty)),
            _ => self.declared_type(),
        }
    }
}

pub fn type_name(ty: &Type) -> String {
    match ty {
        Type::Integer | Type::Character | Type::Name => "ll".into(),
        Type::Bool => "bool".into(),
        Type::Cell | Type::Offset | Type::Pair => "Cell".into(),
        Type::Text => "string".into(),
        Type::List(item) => format!("vector<{}>", type_name(item)),
        Type::Set(Element::Cell) => "vector<Cell>".into(),
        Type::Set(Element::Number) | Type::EmptySet | Type::EmptyList => "vector<ll>".into(),
    }
}

/// Tests that must all hold or, unless `all`, of which one must.
pub fn joined(tests: Vec<Value>, all: bool) -> Value {
    let (mark, precedence) = if all {
        (" && ", Precedence::And)
    } else {
        (" || ", Precedence::Or)
    };
    // Compilers want parentheses round an `&&` inside an `||`.
    let text = |test: &Value| {
        if test.precedence == precedence {
            test.text.clone()
        } else {
            test.operand(Precedence::Comparison)
        }
    };
    match &tests[..] {
        [] => Value::test(all.to_string(), Precedence::Atom),
        [only] => only.clone(),
        _ => Value::test(
            Vec::from_iter(tests.iter().map(text)).join(mark),
            precedence,
        ),
    }
}
