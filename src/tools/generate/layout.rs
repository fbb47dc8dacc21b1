//! Where the lines of an input break. The rules do not say, but their first example shows it, and
//! programs that read line by line depend on it.

use crate::base::error::{Place, Span};
use crate::lang::model::expr::{Expr, Op};
use crate::{Input, Rules};

#[derive(Clone, Copy, Default)]
pub struct Spacing<'a> {
    pub begins_line: bool,
    /// A comma, if one parts this value from the number after it.
    pub separator: Option<&'a str>,
    pub ends_line: bool,
}

pub struct LineLayout<'a> {
    example: &'a str,
    /// By slot.
    pub values: Vec<Spacing<'a>>,
}

impl<'a> LineLayout<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let example = rules
            .model()
            .examples
            .first()
            .map_or("", |example| &example.input);
        let input = Input::new("the example", example);
        let case = rules.cases(&input).next().and_then(Result::ok);
        let ty = |slot: usize| rules.model().reads[slot].ty.clone();
        let spacing = |slot: usize| {
            let Place::Input(place) =
                case.as_ref()?
                    .data
                    .origin(&Expr::leaf(Op::Read(slot), ty(slot), Span::default()))
            else {
                return None;
            };
            let (before, after) = (example.get(..place.start)?, example.get(place.end..)?);
            Some(Spacing {
                begins_line: before.trim_end_matches(' ').ends_with('\n'),
                separator: [", ", ","]
                    .into_iter()
                    .find(|comma| after.starts_with(comma)),
                ends_line: is_line_end(after),
            })
        };
        Self {
            example,
            values: (0..rules.model().reads.len())
                .map(|slot| spacing(slot).unwrap_or_default())
                .collect(),
        }
    }

    pub fn literal(&self, text: &str) -> Spacing<'a> {
        let around = self.example.split_once(text);
        Spacing {
            ends_line: around.is_some_and(|(_, after)| is_line_end(after)),
            ..Spacing::default()
        }
    }
}

fn is_line_end(rest: &str) -> bool {
    rest.trim_start_matches([' ', '\r']).starts_with('\n')
}
