//! The steps of the input, as the drafter goes through them.

use std::slice;

use super::plan::Plan;
use super::settings::word;
use crate::lang::model::expr::{Expr, Op, Over, Uses};
use crate::lang::model::{Count, Format, InputStep, Items, Layer, Pattern, Put, TileId, Token};
use crate::semantics::eval::Datum;

/// A step of the input, with `repeat`, `for` and `cases` alike.
pub enum Part<'a> {
    Literal(&'a str),
    SkipUntil(&'a str),
    Read(usize, Token),
    Board(Shape<'a>),
    Layer(&'a Layer, &'a [Expr]),
    Loop(Rounds<'a>, Vec<Part<'a>>),
    If(&'a Expr, [Vec<Part<'a>>; 2]),
    /// A step that reads no text, in an input that is computed.
    Silent(&'a [InputStep]),
}

impl Part<'_> {
    pub fn is_cases(&self) -> bool {
        matches!(self, Self::Loop(rounds, _) if rounds.measure == Measure::Cases)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Shape<'a> {
    /// For levels, rows and columns, where the rules give them.
    pub sizes: [Option<&'a Expr>; 3],
    /// `None` for a `fill`.
    pub format: Option<Format>,
    /// The tile of a `fill`.
    pub filler: TileId,
}

#[derive(Clone, Copy)]
pub struct Rounds<'a> {
    pub end: End<'a>,
    pub measure: Measure,
    pub lists: &'a [(usize, usize)],
    /// Whether each round is a case.
    pub is_answered: bool,
}

/// What ends a loop.
#[derive(Clone, Copy)]
pub enum End<'a> {
    Count(&'a Expr),
    Items(&'a Items),
    Input,
    Line,
    Terminator(&'a str),
}

impl<'a> From<&'a Count<Expr>> for End<'a> {
    fn from(count: &'a Count<Expr>) -> Self {
        match count {
            Count::Times(times) => Self::Count(times),
            Count::UntilEnd => Self::Input,
            Count::UntilEndOfLine => Self::Line,
            Count::Until(terminator) => Self::Terminator(terminator),
        }
    }
}

/// Something that an input has more or less of. The first three are the board's axes.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Measure {
    Depth,
    Height,
    Width,
    Cases,
    Records,
}

impl Measure {
    pub const ALL: [Self; 5] = [
        Self::Depth,
        Self::Height,
        Self::Width,
        Self::Cases,
        Self::Records,
    ];

    pub fn name(self) -> &'static str {
        ["depth", "height", "width", "cases", "records"][self as usize]
    }
}

/// Whether the shape of an input may depend on more than the values read and the board's size.
pub fn is_computed(pattern: &Pattern) -> bool {
    pattern.steps().into_iter().any(|step| match step {
        InputStep::Set(..)
        | InputStep::For { .. }
        | InputStep::If { .. }
        | InputStep::Layer { .. } => true,
        InputStep::Put(Put { symbol, .. }) => symbol.is_some(),
        InputStep::ReadWithin(_, bounds) => {
            !Uses::of([&bounds.least, &bounds.most]).is_subset(Uses::READS)
        }
        InputStep::Literal(_)
        | InputStep::SkipUntil(_)
        | InputStep::Read(..)
        | InputStep::Grid { .. }
        | InputStep::Fill { .. }
        | InputStep::Repeat { .. } => false,
    })
}

impl<'a> Plan<'a> {
    pub(super) fn pattern(&mut self, pattern: &'a Pattern) -> Vec<Part<'a>> {
        let mut parts = self.steps(&pattern.before);
        if let Some((count, body)) = pattern.cases.as_deref() {
            let rounds = Rounds {
                end: count.into(),
                measure: Measure::Cases,
                lists: &[],
                is_answered: body.cases.is_none(),
            };
            self.add_rounds(rounds);
            parts.push(Part::Loop(rounds, self.pattern(body)));
        }
        parts.extend(self.steps(&pattern.after));
        parts
    }

    fn add_rounds(&mut self, Rounds { end, measure, .. }: Rounds<'a>) {
        let length = match end {
            End::Count(times) => Some(times),
            End::Items(items) if items.over == Over::Range => items.args.last(),
            End::Items(_) => return,
            End::Input | End::Line | End::Terminator(_) => None,
        };
        self.measures.push(measure);
        self.extents.extend(length.map(|length| (length, measure)));
    }

    fn steps(&mut self, steps: &'a [InputStep]) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        for step in steps {
            // A step that is only run is still studied, for what it does with the values.
            let part = self.step(step);
            let is_run =
                self.is_computed && !step.reads_text() && !matches!(step, InputStep::Fill { .. });
            if is_run {
                parts.push(Part::Silent(slice::from_ref(step)));
            } else {
                parts.extend(part);
            }
        }
        parts
    }

    fn step(&mut self, step: &'a InputStep) -> Option<Part<'a>> {
        Some(match step {
            InputStep::Literal(text) => Part::Literal(text),
            InputStep::SkipUntil(text) => Part::SkipUntil(text),
            &InputStep::Read(slot, token) => self.read(slot, token),
            InputStep::ReadWithin(slot, bounds) => {
                self.values[*slot].bounds = Some(bounds);
                self.read(*slot, Token::Integer)
            }
            InputStep::Grid { sizes, format, .. } => {
                self.board(sizes, Some(*format), TileId::FIRST)
            }
            InputStep::Fill { sizes, tile } => self.board(sizes, None, *tile),
            InputStep::Layer {
                layer,
                sizes,
                format,
            } => self.layer(layer, sizes, *format),
            InputStep::Put(Put {
                tile,
                cell,
                symbol,
                value,
            }) => {
                self.put |= tile.bit();
                self.exprs
                    .extend([cell].into_iter().chain(value).chain(symbol));
                self.put_symbols
                    .extend(symbol.iter().map(|symbol| (*tile, symbol)));
                return None;
            }
            InputStep::Set(_, value) => {
                self.exprs.push(value);
                return None;
            }
            InputStep::Repeat { count, body, lists } => {
                self.records(count.into(), step, body, lists)
            }
            InputStep::For { items, body, lists } => {
                self.exprs.extend(&items.args);
                if let Over::Items(_) = items.over
                    && let Some(slot) = self.slot_of(&items.args[0])
                {
                    self.locals.insert(items.local, slot);
                }
                self.records(End::Items(items), step, body, lists)
            }
            InputStep::If {
                test,
                then,
                otherwise,
            } => {
                self.exprs.push(test);
                self.note_marker(test, then);
                Part::If(test, [self.steps(then), self.steps(otherwise)])
            }
        })
    }

    fn read(&mut self, slot: usize, token: Token) -> Part<'a> {
        self.values[slot].token = Some(token);
        self.values[slot].precedes_board = !self.measures.contains(&Measure::Height);
        Part::Read(slot, token)
    }

    fn records(
        &mut self,
        end: End<'a>,
        step: &InputStep,
        body: &'a [InputStep],
        lists: &'a [(usize, usize)],
    ) -> Part<'a> {
        let rounds = Rounds {
            end,
            measure: Measure::Records,
            lists,
            is_answered: false,
        };
        if step.reads_text() || !self.is_computed {
            self.add_rounds(rounds);
        }
        for &(item, list) in lists {
            self.values[list].items = Some(item);
        }
        Part::Loop(rounds, self.steps(body))
    }

    fn board(&mut self, sizes: &'a [Expr], format: Option<Format>, filler: TileId) -> Part<'a> {
        let axes = axes(sizes);
        self.measures.extend(axes);
        self.shape.format = format;
        self.shape.filler = filler;
        for (size, &axis) in sizes.iter().zip(axes) {
            self.shape.sizes[axis as usize] = Some(size);
            self.extents.push((size, axis));
        }
        Part::Board(self.shape)
    }

    /// Each cell of a layer is drafted as a value of the layer's slot.
    fn layer(&mut self, layer: &'a Layer, sizes: &'a [Expr], format: Format) -> Part<'a> {
        let token = match format {
            Format::Numbers => Token::Integer,
            Format::Decimals(places) => Token::Decimal(places),
            Format::Characters | Format::Json | Format::AmongText { .. } => Token::Character,
        };
        self.read(layer.cells, token);
        self.values[layer.cells].is_layer = true;
        self.extents
            .extend(sizes.iter().zip(axes(sizes).iter().copied()));
        Part::Layer(layer, sizes)
    }

    /// Notes a value that marks the start or the goal, as in `if word == "S" { put home at c }`.
    fn note_marker(&mut self, test: &'a Expr, then: &[InputStep]) {
        let (Op::Equal, [left, right]) = (&test.op, &test.args[..]) else {
            return;
        };
        let (slot, marker) = match (&left.op, &right.op) {
            (&Op::Read(slot), Op::Text(text)) | (Op::Text(text), &Op::Read(slot)) => {
                (slot, word(text))
            }
            (&Op::Read(slot), &Op::Number(number)) | (&Op::Number(number), &Op::Read(slot)) => {
                (slot, Datum::Number(number))
            }
            _ => return,
        };
        let puts_end = |step: &InputStep| matches!(step, InputStep::Put(Put { tile, .. }) if self.is_single_end(*tile));
        if self.values[slot].token.is_some() && then.iter().any(puts_end) {
            self.values[slot].markers.push(marker);
        }
    }
}

fn axes(sizes: &[Expr]) -> &'static [Measure] {
    &Measure::ALL[usize::from(sizes.len() < 3)..3]
}
