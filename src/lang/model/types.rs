use std::fmt;

use super::expr::{Collection, Element};

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Type {
    Integer,
    /// An integer that prints as a character.
    Character,
    Bool,
    /// One of the names of a `one of`.
    Name,
    Cell,
    Offset,
    /// Fits either a cell or an offset.
    Pair,
    Text,
    List(Box<Type>),
    Set(Element),
    /// `{}`, which fits any set.
    EmptySet,
    /// `[]`, which fits any list.
    EmptyList,
}

impl Type {
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer | Self::Character)
    }

    pub fn is_point(&self) -> bool {
        matches!(self, Self::Cell | Self::Offset | Self::Pair)
    }

    /// Whether `keep` or a search's parameter can hold it.
    pub fn fits_variable(&self) -> bool {
        self.is_number() || self.is_point() || *self == Self::Bool
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Self::Set(_) | Self::EmptySet)
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::EmptyList)
    }

    /// The type that both fit, if there is one.
    pub fn join(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            _ if self == other => self.clone(),
            _ if self.is_number() && other.is_number() => Self::Integer,
            (Self::Pair, point) | (point, Self::Pair) if point.is_point() => point.clone(),
            (Self::EmptySet, set @ Self::Set(_)) | (set @ Self::Set(_), Self::EmptySet) => {
                set.clone()
            }
            (Self::EmptyList, list @ Self::List(_)) | (list @ Self::List(_), Self::EmptyList) => {
                list.clone()
            }
            (Self::List(item), Self::List(other)) => Self::List(Box::new(item.join(other)?)),
            _ => return None,
        })
    }

    /// How a collection is stored, and the type of its items.
    pub fn items(&self) -> Option<(Collection, Self)> {
        Some(match self {
            Self::Text => (Collection::List, Self::Character),
            Self::EmptyList => (Collection::List, Self::Integer),
            Self::List(item) => (Collection::List, (**item).clone()),
            Self::Set(Element::Cell) => (Collection::Set(Element::Cell), Self::Cell),
            Self::Set(Element::Number) | Self::EmptySet => {
                (Collection::Set(Element::Number), Self::Integer)
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Integer => "a number",
            Self::Character => "a character",
            Self::Bool => "true or false",
            Self::Name => "a `one of` name",
            Self::Cell => "a cell",
            Self::Offset => "an offset",
            Self::Pair => "a pair",
            Self::Text => "a text",
            Self::List(item) => return write!(out, "a list (each item {item})"),
            Self::Set(Element::Number) => "a set of numbers",
            Self::Set(Element::Cell) => "a set of cells",
            Self::EmptySet => "a set",
            Self::EmptyList => "a list",
        })
    }
}
