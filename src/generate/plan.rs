//! What each value of the input is for, judged by how the rules use it.

use super::scope::{Link, terms};
use crate::model::expr::{Axis, Expr, Op};
use crate::model::{Count, Format, Location, Model, Pattern, Step, Token};

/// A step of the input, with `repeat` and `cases` alike.
pub enum Part<'a> {
    Literal(&'a str),
    Read(usize, Token),
    Board(Shape<'a>),
    Loop(Rounds<'a>, Vec<Part<'a>>),
}

impl Part<'_> {
    pub fn is_cases(&self) -> bool {
        matches!(self, Self::Loop(rounds, _) if rounds.measure == Measure::Cases)
    }
}

#[derive(Clone, Copy)]
pub struct Shape<'a> {
    /// For levels, rows and columns, where the rules give them.
    pub sizes: [Option<&'a Expr>; 3],
    /// `None` for a `fill`.
    pub format: Option<Format>,
}

#[derive(Clone, Copy)]
pub struct Rounds<'a> {
    pub count: &'a Count<Expr>,
    pub measure: Measure,
    pub lists: &'a [(usize, usize)],
    /// Whether each round is a case.
    pub is_answered: bool,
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

#[derive(Clone, Default)]
pub enum Role<'a> {
    /// A cost, a range of a state, or anything else that is happy to be small.
    #[default]
    Amount,
    Extent(Link<'a>, Measure),
    /// One for a number or a character, and one for each letter of a word such as `e4`.
    Coordinates(Vec<Coordinate<'a>>),
    /// Chooses among this many items.
    Index(Link<'a>, i64),
    /// States the width of a `grid rows`, for programs that need it where the rules do not.
    Width,
    /// Bounds the cost of a route.
    Limit,
    /// Is compared with the symbols of the board.
    Symbols,
}

#[derive(Clone, Copy)]
pub struct Coordinate<'a> {
    pub link: Link<'a>,
    pub axis: usize,
    /// The coordinates of one cell share this.
    pub place: usize,
}

#[derive(Clone, Default)]
pub struct Value<'a> {
    /// `None` for the list that a `repeat` collects.
    pub token: Option<Token>,
    pub role: Role<'a>,
    /// What the rules compare it with, or one of its letters.
    pub constants: Vec<i64>,
    /// What the rules compare the whole word with.
    pub words: Vec<&'a str>,
    /// A word that is indexed but never measured, so that some number must give its length.
    pub is_unmeasured: bool,
    pub precedes_board: bool,
    /// For a list, the slot of its items.
    items: Option<usize>,
}

pub struct Plan<'a> {
    pub model: &'a Model,
    pub parts: Vec<Part<'a>>,
    /// By slot.
    pub values: Vec<Value<'a>>,
    pub shape: Shape<'a>,
    /// The measures that this input has.
    pub measures: Vec<Measure>,
    /// The cells of `start at` and `goal at`.
    pub ends: Vec<&'a Expr>,
    /// Every expression of the rules.
    pub exprs: Vec<&'a Expr>,
    /// The tiles that a `put` places, one bit each.
    pub put: u128,
    /// The constants that symbols of the board are compared with.
    pub named_symbols: Vec<i64>,
    pub places: usize,
    extents: Vec<(&'a Expr, Measure)>,
}

impl<'a> Plan<'a> {
    pub fn new(model: &'a Model) -> Self {
        let goal = model.query.goal.location();
        let at = |location: &'a Location| {
            if let Location::At(cell) = location {
                Some(cell)
            } else {
                None
            }
        };
        let ends: Vec<&Expr> = [&model.query.start.location]
            .into_iter()
            .chain(goal)
            .filter_map(at)
            .collect();
        let (parts, measures, named_symbols, extents) = Default::default();
        let mut plan = Self {
            model,
            values: vec![
                Value {
                    precedes_board: true,
                    ..Value::default()
                };
                model.reads.len()
            ],
            shape: Shape {
                sizes: [None; 3],
                format: None,
            },
            exprs: ends.clone(),
            put: 0,
            places: 0,
            parts,
            measures,
            ends,
            named_symbols,
            extents,
        };
        plan.parts = plan.pattern(&model.input);
        plan.extents.sort_by_key(|(_, measure)| *measure as usize);
        for (expr, measure) in plan.extents.clone() {
            if let Some(link) = plan.free_link(expr) {
                plan.values[link.slot].role = Role::Extent(link, measure);
            }
        }
        let states = model
            .states
            .iter()
            .flat_map(|state| state.domain.exprs().into_iter().chain(&state.first));
        plan.exprs.extend(
            states
                .chain(&model.query.start.when)
                .chain(&model.query.start.cost)
                .chain(model.query.goal.when()),
        );
        plan.exprs.extend(
            model
                .movement_exprs()
                .chain(&model.query.limit)
                .chain(&model.output)
                .chain(&model.otherwise),
        );
        let offsets: Vec<&Expr> = model
            .moves
            .iter()
            .flat_map(|rule| &rule.offsets)
            .map(|own| own.expr())
            .collect();
        for expr in plan.exprs.clone() {
            plan.study(
                expr,
                offsets.iter().any(|&offset| std::ptr::eq(offset, expr)),
            );
        }
        model
            .query
            .limit
            .iter()
            .for_each(|limit| plan.cast(limit, Role::Limit));
        plan.find_unmeasured_words();
        plan.find_unused_width();
        plan
    }

    fn pattern(&mut self, pattern: &'a Pattern) -> Vec<Part<'a>> {
        let mut parts = self.steps(&pattern.before);
        if let Some((count, body)) = pattern.cases.as_deref() {
            let rounds = Rounds {
                count,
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

    fn add_rounds(&mut self, Rounds { count, measure, .. }: Rounds<'a>) {
        self.measures.push(measure);
        if let Count::Times(times) = count {
            self.extents.push((times, measure));
        }
    }

    fn steps(&mut self, steps: &'a [Step]) -> Vec<Part<'a>> {
        steps.iter().filter_map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &'a Step) -> Option<Part<'a>> {
        Some(match step {
            Step::Literal(text) => Part::Literal(text),
            &Step::Read(slot, token) => {
                self.values[slot].token = Some(token);
                self.values[slot].precedes_board = !self.measures.contains(&Measure::Height);
                Part::Read(slot, token)
            }
            Step::Grid { sizes, format } => self.board(sizes, Some(*format)),
            Step::Fill { sizes, .. } => self.board(sizes, None),
            Step::ReadWithin(..)
            | Step::SkipUntil(_)
            | Step::Layer { .. }
            | Step::Set(..)
            | Step::For { .. }
            | Step::If { .. } => return None,
            Step::Put {
                tile, cell, value, ..
            } => {
                self.put |= 1 << tile;
                self.exprs.extend([cell].into_iter().chain(value));
                return None;
            }
            Step::Repeat { count, body, lists } => {
                let rounds = Rounds {
                    count,
                    measure: Measure::Records,
                    lists,
                    is_answered: false,
                };
                self.add_rounds(rounds);
                lists
                    .iter()
                    .for_each(|&(item, list)| self.values[list].items = Some(item));
                Part::Loop(rounds, self.steps(body))
            }
        })
    }

    fn board(&mut self, sizes: &'a [Expr], format: Option<Format>) -> Part<'a> {
        let axes = &Measure::ALL[usize::from(sizes.len() < 3)..3];
        self.measures.extend(axes);
        self.shape.format = format;
        for (size, &axis) in sizes.iter().zip(axes) {
            self.shape.sizes[axis as usize] = Some(size);
            self.extents.push((size, axis));
        }
        Part::Board(self.shape)
    }

    /// The slot that is read for this one, which may be a list of them.
    fn source(&self, slot: usize) -> usize {
        self.values[slot]
            .items
            .map_or(slot, |items| self.source(items))
    }

    /// The value that a node is, or is an item or a letter of.
    fn slot_of(&self, expr: &Expr) -> Option<usize> {
        match expr.op {
            Op::Read(slot) => Some(self.source(slot)),
            Op::Index(_) | Op::Cached(_) => self.slot_of(&expr.args[0]),
            _ => None,
        }
    }

    /// The values that steer an expression, the last read first.
    pub fn links(&self, whole: &'a Expr) -> Vec<Link<'a>> {
        let mut leaves = Vec::new();
        terms(whole, &mut leaves);
        let link = |leaf: &'a Expr| {
            let slot = self.slot_of(leaf)?;
            let letter = match (
                self.values[slot].token?,
                leaf.args.get(1).map(|index| &index.op),
            ) {
                (Token::Word, Some(&Op::Number(letter @ 0..64))) => Some(letter as usize),
                (Token::Word, _) => return None,
                _ => None,
            };
            Some(Link {
                whole,
                leaf,
                slot,
                letter,
            })
        };
        let mut links: Vec<Link> = leaves.into_iter().filter_map(link).collect();
        links.sort_by_key(|link| std::cmp::Reverse(link.slot));
        links
    }

    fn free_link(&self, expr: &'a Expr) -> Option<Link<'a>> {
        self.links(expr)
            .into_iter()
            .find(|link| match &self.values[link.slot].role {
                Role::Coordinates(known) => known.iter().all(|own| own.link.letter != link.letter),
                role => matches!(role, Role::Amount),
            })
    }

    /// Gives a role to each value in `expr` that has none.
    fn cast(&mut self, expr: &Expr, role: Role<'a>) {
        for node in expr.nodes() {
            if let Some(slot) = self
                .slot_of(node)
                .filter(|&slot| matches!(self.values[slot].role, Role::Amount))
            {
                self.values[slot].role = role.clone();
            }
        }
    }

    fn add_coordinate(&mut self, expr: &'a Expr, axis: usize) {
        let Some(link) = self.free_link(expr) else {
            return;
        };
        let coordinate = Coordinate {
            link,
            axis,
            place: self.places,
        };
        match &mut self.values[link.slot].role {
            Role::Coordinates(known) => known.push(coordinate),
            role => *role = Role::Coordinates(vec![coordinate]),
        }
    }

    fn study(&mut self, expr: &'a Expr, is_offset: bool) {
        match (&expr.op, &expr.args[..]) {
            (Op::Point, axes) if !is_offset => {
                axes.iter()
                    .enumerate()
                    .for_each(|(axis, arg)| self.add_coordinate(arg, axis));
                self.places += 1;
            }
            (Op::Equal | Op::NotEqual | Op::Less | Op::AtMost | Op::Contains(_), [left, right]) => {
                self.compare(left, right);
                self.compare(right, left);
            }
            (Op::Index(_), [list, index]) => {
                let list = bare(list);
                let count = if let Op::Text(text) = &list.op {
                    text.chars().count()
                } else {
                    list.args.len()
                };
                if let (Op::List | Op::Text(_), Some(link @ Link { letter: None, .. })) =
                    (&list.op, self.free_link(index))
                {
                    self.values[link.slot].role = Role::Index(link, count as i64);
                }
            }
            (
                Op::Subtract,
                [
                    letter,
                    Expr {
                        op: Op::Number(first),
                        ..
                    },
                ],
            ) => {
                if let Some(slot) = self
                    .slot_of(letter)
                    .filter(|&slot| self.values[slot].token != Some(Token::Integer))
                {
                    self.values[slot]
                        .constants
                        .extend(*first..first.saturating_add(4));
                }
            }
            _ => {}
        }
        for (index, arg) in expr.args.iter().enumerate() {
            let is_offset = match expr.op {
                Op::Shift | Op::Unshift | Op::Scan(_) => index == 1,
                Op::Scale | Op::Turned | Op::Left | Op::Right => true,
                Op::Equal | Op::NotEqual => expr.mentions(&Op::Dir),
                Op::Cached(_) | Op::If => is_offset,
                _ => false,
            };
            self.study(arg, is_offset);
        }
    }

    /// Learns about the values on one side of a comparison from the other.
    fn compare(&mut self, own: &'a Expr, other: &'a Expr) {
        let mut constants = Vec::new();
        outcomes(other, &mut constants);
        let mut sides = Vec::new();
        outcomes(own, &mut sides);
        let codes = constants.iter().flat_map(|constant| match &constant.op {
            Op::Number(number) => vec![*number],
            Op::Text(text) => text
                .chars()
                .map(|symbol| u32::from(symbol).into())
                .collect(),
            _ => Vec::new(),
        });
        let codes: Vec<i64> = codes.collect();
        for side in sides {
            if side.op == Op::Symbol {
                self.named_symbols.extend(&codes);
            }
            let Some(slot) = self.slot_of(side) else {
                continue;
            };
            let value = &mut self.values[slot];
            let text = |constant: &&'a Expr| {
                if let Op::Text(text) = &constant.op {
                    Some(&text[..])
                } else {
                    None
                }
            };
            if value.token == Some(Token::Word) && matches!(side.op, Op::Read(_)) {
                value.words.extend(
                    constants
                        .iter()
                        .filter_map(text)
                        .filter(|word| !word.is_empty()),
                );
            }
            value.constants.extend(&codes);
            if other.mentions(&Op::Symbol) && matches!(value.role, Role::Amount) {
                value.role = Role::Symbols;
            }
        }
        if let Op::Coordinate(axis) = other.op {
            self.add_coordinate(
                own,
                [Axis::Level, Axis::Row]
                    .iter()
                    .take_while(|&&own| own != axis)
                    .count(),
            );
            self.places += 1;
        } else if other.mentions(&Op::Elapsed) {
            self.cast(own, Role::Limit);
        }
    }

    fn find_unused_width(&mut self) {
        let [
            None,
            Some(Expr {
                op: Op::Read(rows), ..
            }),
            None,
        ] = self.shape.sizes
        else {
            return;
        };
        let is_unused = |&slot: &usize| {
            let Some(Value {
                token: Some(Token::Integer),
                role: Role::Amount,
                precedes_board: true,
                ..
            }) = self.values.get(slot)
            else {
                return false;
            };
            self.exprs
                .iter()
                .flat_map(|expr| expr.nodes())
                .all(|node| self.slot_of(node) != Some(slot))
        };
        if let Some(slot) = [rows + 1, rows.wrapping_sub(1)].into_iter().find(is_unused) {
            self.values[slot].role = Role::Width;
        }
    }

    fn find_unmeasured_words(&mut self) {
        for slot in 0..self.values.len() {
            let is_under = |test: fn(&Op) -> bool| {
                let mut nodes = self.exprs.iter().flat_map(|expr| expr.nodes());
                nodes.any(|node| test(&node.op) && self.slot_of(&node.args[0]) == Some(slot))
            };
            self.values[slot].is_unmeasured = is_under(|op| matches!(op, Op::Index(_)))
                && !is_under(|op| matches!(op, Op::Size(_)));
        }
    }

    /// Whether a cell is given by coordinates that are read, and so is not known from the board's size.
    pub fn is_chosen(&self, cell: &Expr) -> bool {
        let mut slots = cell.nodes().filter_map(|node| self.slot_of(node));
        slots.any(|slot| matches!(self.values[slot].role, Role::Coordinates(_)))
    }
}

pub fn bare(expr: &Expr) -> &Expr {
    if let Op::Cached(_) = expr.op {
        bare(&expr.args[0])
    } else {
        expr
    }
}

/// What an expression may come to, looking through each `if` and into each list.
fn outcomes<'a>(expr: &'a Expr, found: &mut Vec<&'a Expr>) {
    let expr = bare(expr);
    match expr.op {
        Op::If => expr.args[1..]
            .iter()
            .for_each(|branch| outcomes(branch, found)),
        Op::List => expr.args.iter().for_each(|item| outcomes(item, found)),
        _ => found.push(expr),
    }
}
