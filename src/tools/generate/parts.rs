//! The steps of the input, as the drafter goes through them.

use std::slice;

use super::plan::InputPlan;
use super::settings::word;
use crate::lang::model::expr::{Expr, Op, Over, Uses};
use crate::lang::model::{Count, Format, InputStep, Items, Layer, Pattern, Put, TileId, Token};
use crate::semantics::eval::Datum;

/// A step of the input, with `repeat`, `for` and `cases` alike.
pub enum InputPart<'a> {
    Literal(&'a str),
    SkipUntil(&'a str),
    Read(usize, Token),
    Board(BoardSpec<'a>),
    Layer(&'a Layer, &'a [Expr]),
    Loop(LoopSpec<'a>, Vec<InputPart<'a>>),
    If(&'a Expr, [Vec<InputPart<'a>>; 2]),
    /// A step that reads no text, in an input that is computed.
    Silent(&'a [InputStep]),
}

impl InputPart<'_> {
    pub fn is_cases(&self) -> bool {
        matches!(self, Self::Loop(rounds, _) if rounds.measure == Measure::Cases)
    }
}

#[derive(Clone, Copy, Default)]
pub struct BoardSpec<'a> {
    /// For levels, rows and columns, where the rules give them.
    pub sizes: [Option<&'a Expr>; 3],
    /// `None` for a `fill`.
    pub format: Option<Format>,
    /// The tile of a `fill`.
    pub filler: TileId,
}

#[derive(Clone, Copy)]
pub struct LoopSpec<'a> {
    pub end: LoopEnd<'a>,
    pub measure: Measure,
    pub lists: &'a [(usize, usize)],
    /// Whether each round is a case.
    pub is_answered: bool,
}

/// What ends a loop.
#[derive(Clone, Copy)]
pub enum LoopEnd<'a> {
    Count(&'a Expr),
    Items(&'a Items),
    Input,
    Line,
    Terminator(&'a str),
}

impl<'a> From<&'a Count<Expr>> for LoopEnd<'a> {
    fn from(count: &'a Count<Expr>) -> Self {
        match count {
            Count::Times(times) => Self::Count(times),
            Count::UntilEnd => Self::Input,
            Count::UntilEndOfLine => Self::Line,
            Count::Until(terminator) => Self::Terminator(terminator),
        }
    }
}

/// A size or a count that `--set` can constrain. The first three are the board's axes.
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

impl<'a> InputPlan<'a> {
    pub(super) fn pattern(&mut self, pattern: &'a Pattern) -> Vec<InputPart<'a>> {
        let mut parts = self.steps(&pattern.before);
        if let Some((count, body)) = pattern.cases.as_deref() {
            let rounds = LoopSpec {
                end: count.into(),
                measure: Measure::Cases,
                lists: &[],
                is_answered: body.cases.is_none(),
            };
            self.add_rounds(rounds);
            parts.push(InputPart::Loop(rounds, self.pattern(body)));
        }
        parts.extend(self.steps(&pattern.after));
        parts
    }

    fn add_rounds(&mut self, LoopSpec { end, measure, .. }: LoopSpec<'a>) {
        let length = match end {
            LoopEnd::Count(times) => Some(times),
            LoopEnd::Items(items) if items.over == Over::Range => items.args.last(),
            LoopEnd::Items(_) => return,
            LoopEnd::Input | LoopEnd::Line | LoopEnd::Terminator(_) => None,
        };
        self.measures.push(measure);
        self.extents.extend(length.map(|length| (length, measure)));
    }

    fn steps(&mut self, steps: &'a [InputStep]) -> Vec<InputPart<'a>> {
        let mut parts = Vec::new();
        for step in steps {
            // A step that reads no text is analysed too, since it shows how the values are used.
            let part = self.step(step);
            let is_run =
                self.is_computed && !step.reads_text() && !matches!(step, InputStep::Fill { .. });
            if is_run {
                parts.push(InputPart::Silent(slice::from_ref(step)));
            } else {
                parts.extend(part);
            }
        }
        parts
    }

    fn step(&mut self, step: &'a InputStep) -> Option<InputPart<'a>> {
        Some(match step {
            InputStep::Literal(text) => InputPart::Literal(text),
            InputStep::SkipUntil(text) => InputPart::SkipUntil(text),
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
                self.records(LoopEnd::Items(items), step, body, lists)
            }
            InputStep::If {
                test,
                then,
                otherwise,
            } => {
                self.exprs.push(test);
                self.note_marker(test, then);
                InputPart::If(test, [self.steps(then), self.steps(otherwise)])
            }
        })
    }

    fn read(&mut self, slot: usize, token: Token) -> InputPart<'a> {
        self.values[slot].token = Some(token);
        self.values[slot].precedes_board = !self.measures.contains(&Measure::Height);
        InputPart::Read(slot, token)
    }

    fn records(
        &mut self,
        end: LoopEnd<'a>,
        step: &InputStep,
        body: &'a [InputStep],
        lists: &'a [(usize, usize)],
    ) -> InputPart<'a> {
        let rounds = LoopSpec {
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
        InputPart::Loop(rounds, self.steps(body))
    }

    fn board(
        &mut self,
        sizes: &'a [Expr],
        format: Option<Format>,
        filler: TileId,
    ) -> InputPart<'a> {
        let axes = axes(sizes);
        self.measures.extend(axes);
        self.shape.format = format;
        self.shape.filler = filler;
        for (size, &axis) in sizes.iter().zip(axes) {
            self.shape.sizes[axis as usize] = Some(size);
            self.extents.push((size, axis));
        }
        InputPart::Board(self.shape)
    }

    /// Each cell of a layer is drafted as a value of the layer's slot.
    fn layer(&mut self, layer: &'a Layer, sizes: &'a [Expr], format: Format) -> InputPart<'a> {
        let token = match format {
            Format::Numbers => Token::Integer,
            Format::Decimals(places) => Token::Decimal(places),
            Format::Characters | Format::Json | Format::AmongText { .. } => Token::Character,
        };
        self.read(layer.cells, token);
        self.values[layer.cells].is_layer = true;
        self.extents
            .extend(sizes.iter().zip(axes(sizes).iter().copied()));
        InputPart::Layer(layer, sizes)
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
