//! Makes a random draft.

use super::draft::{Draft, Item, check_cells, lengths, size_of};
use super::paint::Painter;
use super::plan::{Coordinate, Measure, Part, Role, Rounds, Shape};
use super::random::Random;
use super::scope::Scope;
use super::settings::{Allowed, Bounds, is_visible, word};
use super::{Generator, Obstacle, text};
use crate::Cell;
use crate::board::Size;
use crate::eval::Datum;
use crate::model::alphabet::as_char;
use crate::model::{Count, Token};

/// For one round, or one cell, before the whole draft is given up.
const TRIES: usize = 30;
/// Cells and values in one draft.
pub const MOST_ITEMS: usize = 1 << 25;
/// What a value or a round counts for, since it takes more memory than a cell.
const ITEM_WEIGHT: usize = 8;
/// On a larger board that is not drawn, coordinates keep to one corner, where they can get in each other's way.
const WIDEST_FILL: usize = 32;

/// How large a draft should be.
#[derive(Clone, Copy)]
pub struct Scale {
    /// How far into each range to go, in percent.
    pub growth: i64,
    /// Widens every range that is not set. It rises when small drafts keep failing.
    pub stretch: i64,
}

pub struct Drafter<'g, 'a> {
    generator: &'g Generator<'a>,
    random: &'g mut Random,
    scale: Scale,
    scope: Scope<'a>,
    draft: Draft<'a>,
    /// The item of the board that is in force.
    board: Option<usize>,
    /// For each place, its cell and the slot that chose it.
    places: Vec<Option<(Cell, usize)>>,
    /// The cells of that board that a start, a goal or a record has.
    taken: indexmap::IndexSet<Cell>,
    /// The side of the corner that is used, if the board is wider than `WIDEST_FILL` and not drawn.
    corner: usize,
    weight: usize,
}

impl<'g, 'a> Drafter<'g, 'a> {
    pub fn draft(
        generator: &'g Generator<'a>,
        random: &'g mut Random,
        scale: Scale,
    ) -> Result<Draft<'a>, Obstacle> {
        let scope = Scope::new(&generator.plan);
        let places = vec![None; generator.plan.places];
        let (draft, board, taken, corner, weight) = Default::default();
        let mut drafter = Self {
            generator,
            random,
            scale,
            scope,
            draft,
            board,
            places,
            taken,
            corner,
            weight,
        };
        drafter.parts(&generator.plan.parts)?;
        Ok(drafter.draft)
    }

    fn weigh(&mut self, weight: usize) -> Result<(), Obstacle> {
        self.weight = self.weight.saturating_add(weight);
        if self.weight > MOST_ITEMS {
            Err(Obstacle::TooLarge)
        } else {
            Ok(())
        }
    }

    fn push(&mut self, item: Item<'a>) -> Result<(), Obstacle> {
        let letters = if let Item::Value(_, Datum::List(letters)) = &item {
            letters.len()
        } else {
            0
        };
        self.draft.0.push(item);
        self.draft.replay(self.draft.0.len() - 1, &mut self.scope);
        self.weigh(ITEM_WEIGHT + letters)
    }

    fn parts(&mut self, parts: &[Part<'a>]) -> Result<(), Obstacle> {
        let first = self.draft.0.len();
        for part in parts {
            match part {
                Part::Literal(text) => self.push(Item::Literal(text))?,
                &Part::Read(slot, token) => {
                    let datum = self.value(slot, token);
                    self.push(Item::Value(slot, datum))?;
                }
                Part::Board(shape) => {
                    self.add_board(*shape)?;
                    self.choose_again(first);
                }
                Part::Loop(rounds, body) => self.rounds(*rounds, body)?,
            }
        }
        Ok(())
    }

    /// What is read before the board, but is about it, could only be guessed.
    fn choose_again(&mut self, first: usize) {
        for index in first..self.draft.0.len() {
            if let Item::Value(slot, _) = self.draft.0[index]
                && let value = &self.generator.plan.values[slot]
                && let (Role::Coordinates(_) | Role::Symbols, Some(token)) =
                    (&value.role, value.token)
            {
                self.draft.0[index] = Item::Value(slot, self.value(slot, token));
            }
            self.draft.replay(index, &mut self.scope);
        }
    }

    fn rounds(&mut self, rounds: Rounds<'a>, body: &[Part<'a>]) -> Result<(), Obstacle> {
        let count = match rounds.count {
            Count::Times(times) => self
                .scope
                .number(times)
                .ok_or(Obstacle::Unmet(rounds.measure.name().into()))?,
            _ => self.extent(rounds.measure),
        };
        self.push(Item::Open(rounds))?;
        for _ in 0..count {
            let items = self.draft.0.len();
            let taken = self.taken.len();
            let board = self.board;
            let weight = self.weight;
            for tries in 1.. {
                let made = self.round(rounds, body);
                if made.is_err() || rounds.measure == Measure::Cases {
                    self.taken.truncate(taken);
                    self.board = board;
                }
                match made {
                    Ok(()) => break,
                    Err(obstacle) if tries == TRIES || matches!(obstacle, Obstacle::TooLarge) => {
                        return Err(obstacle);
                    }
                    Err(_) => self.draft.0.truncate(items),
                }
                self.weight = weight;
            }
        }
        self.push(Item::Close(rounds))
    }

    fn round(&mut self, rounds: Rounds<'a>, body: &[Part<'a>]) -> Result<(), Obstacle> {
        let first = self.draft.0.len();
        self.push(Item::Round)?;
        self.parts(body)?;
        if let Count::Until(terminator) = rounds.count {
            let written = text::write(&self.draft.0[first..], self.generator);
            let mut words = written.split_whitespace();
            if terminator
                .split_whitespace()
                .all(|word| words.next() == Some(word))
            {
                return Err(Obstacle::Terminator(terminator.clone()));
            }
        }
        Ok(())
    }

    /// The longest side of a board that nothing is set for.
    fn side(&self) -> i64 {
        (3 + 7 * self.scale.growth / 100) * self.scale.stretch
    }

    /// Keeps near the low end of a wide range until the growth is nearly full.
    fn grown(&mut self, range: &Bounds) -> i64 {
        let (low, high) = (i128::from(*range.start()), i128::from(*range.end()));
        let reach = ((high - low) * i128::from(self.scale.growth).pow(6) / 100_i128.pow(6))
            .max((self.side() - 1).into());
        self.random
            .within(*range.start()..=high.min(low + reach) as i64)
    }

    fn extent(&mut self, measure: Measure) -> i64 {
        let side = self.side();
        match (&self.generator.settings.measures[measure as usize], measure) {
            (Some(range), _) => self.grown(range),
            (None, Measure::Depth) => self.random.within(1..=1 + side / 3),
            (None, Measure::Cases) => self.random.one_of([1, 1, 2, 3, 4]).min(side - 1),
            (None, Measure::Records) => self.random.within(1..=(side * side / 3).min(100)),
            (None, _) if self.random.percent(25) => self.random.within(1..=side),
            (None, _) => self.random.within(1 + side / 3..=side),
        }
    }

    fn add_board(&mut self, shape: Shape<'a>) -> Result<(), Obstacle> {
        let Generator {
            plan,
            palette,
            settings,
            ..
        } = self.generator;
        let mut sides = [1; 3];
        for ((side, expr), measure) in sides.iter_mut().zip(shape.sizes).zip(Measure::ALL) {
            let length = match expr {
                Some(expr) => self.scope.number(expr),
                None if measure == Measure::Depth => continue,
                None => Some(self.extent(measure)),
            };
            let length = length
                .filter(|&length| length > 0)
                .ok_or(Obstacle::NoCells(measure))?;
            *side = usize::try_from(length).unwrap_or(usize::MAX);
        }
        self.weigh(
            sides
                .iter()
                .fold(1_usize, |cells, &side| cells.saturating_mul(side))
                / shape.format.map_or(64, |_| 1),
        )?;
        let size = size_of(sides);
        self.scope.set_size(size);
        self.corner = self.random.within(3..=self.side()) as usize;
        let fixed = plan
            .ends
            .iter()
            .filter(|end| !plan.is_chosen(end))
            .filter_map(|end| self.scope.cell(end));
        let ends: Vec<Cell> = fixed.filter(|&cell| size.contains(cell)).collect();
        let mut cells = Vec::new();
        if shape.format.is_some() {
            if palette.drawable().next().is_none() {
                return Err(Obstacle::Unmet("grid".into()));
            }
            cells = Painter {
                palette,
                settings,
                random: self.random,
                size,
            }
            .paint(&ends)?;
            check_cells(&cells, self.generator)?;
        }
        self.board = Some(self.draft.0.len());
        self.taken = ends.into_iter().collect();
        self.push(Item::Board(shape, size, cells))
    }

    fn current_board(&self) -> (Size, &[i64]) {
        match self.board.map(|board| &self.draft.0[board]) {
            Some(Item::Board(_, size, cells)) => (*size, cells),
            _ => (size_of([1, 2, 2]), &[]),
        }
    }

    fn value(&mut self, slot: usize, token: Token) -> Datum {
        let value = &self.generator.plan.values[slot];
        let allowed = self.generator.settings.values[slot].as_ref();
        let wanted = match (&value.role, token) {
            (Role::Coordinates(coordinates), Token::Word) => self.square(slot, coordinates),
            (Role::Coordinates(coordinates), _) => {
                Datum::Number(self.coordinate(coordinates[0], allowed))
            }
            (_, Token::Word) => self.word(slot, allowed),
            _ => Datum::Number(self.number(slot, token)),
        };
        let is_fitted = matches!(value.role, Role::Coordinates(_)) || token == Token::Word;
        match allowed {
            Some(allowed) if is_fitted && allowed.admits(&wanted) => wanted,
            Some(Allowed::OneOf(choices)) => self.random.pick(choices).cloned().unwrap_or(wanted),
            Some(Allowed::Range(range)) if token != Token::Word => {
                let is_measured =
                    |measure: Measure| self.generator.settings.measures[measure as usize].is_some();
                match value.role {
                    Role::Extent(_, measure)
                        if is_measured(measure)
                            && allowed.is_some_and(|own| own.admits(&wanted)) =>
                    {
                        wanted
                    }
                    _ => Datum::Number(self.grown(range)),
                }
            }
            _ => wanted,
        }
    }

    /// A number, a character, or one letter of a word.
    fn number(&mut self, slot: usize, token: Token) -> i64 {
        let plan = &self.generator.plan;
        let side = self.side();
        let value = &plan.values[slot];
        let solved = match value.role {
            Role::Extent(link, measure) => {
                let length = self.extent(measure);
                self.scope.solve(link, length)
            }
            Role::Index(link, count) => self.scope.solve(link, self.random.within(0..=count - 1)),
            Role::Limit => Some(self.random.within(1..=3 * side)),
            Role::Symbols => (0..TRIES).find_map(|tries| {
                let rank = self.random.below(self.current_board().1.len());
                let symbol = self.current_board().1.get(rank).copied();
                symbol.filter(|symbol| tries + 1 == TRIES || !plan.named_symbols.contains(symbol))
            }),
            Role::Amount | Role::Width | Role::Coordinates(_) => None,
        };
        let constant = self.random.pick(&value.constants).copied();
        if token == Token::Integer {
            let constant = constant.filter(|_| self.random.percent(70));
            return solved
                .or(constant)
                .unwrap_or_else(|| self.random.low(1..=side));
        }
        // With one letter named, the rules mean "this or any other".
        let is_open =
            value.constants.iter().all(|&own| Some(own) == constant) && self.random.percent(50);
        let letter = solved
            .or(constant.filter(|_| !is_open))
            .filter(|&code| as_char(code).is_some_and(is_visible));
        letter.unwrap_or_else(|| i64::from(b'a') + self.random.within(0..=3))
    }

    fn word(&mut self, slot: usize, allowed: Option<&Allowed>) -> Datum {
        let values = &self.generator.plan.values;
        if let (Some(known), None) = (self.random.pick(&values[slot].words), allowed) {
            let is_open =
                values[slot].words.iter().all(|own| own == known) && self.random.percent(50);
            return word(if is_open { "other" } else { known });
        }
        let is_length = |&own: &usize| {
            values[own].token == Some(Token::Integer) && matches!(values[own].role, Role::Amount)
        };
        let stated = (0..slot)
            .rfind(is_length)
            .filter(|_| values[slot].is_unmeasured)
            .map(|own| self.scope.get(own));
        let length = match (allowed, stated) {
            (_, Some(&Datum::Number(length @ 1..=0x10_0000))) if allowed.is_none() => length,
            (Some(Allowed::Range(lengths)), _) => self.grown(lengths),
            _ => self.random.low(1..=self.side()),
        };
        Datum::List(
            (0..length)
                .map(|_| Datum::Number(self.number(slot, Token::Word)))
                .collect(),
        )
    }

    /// A word whose letters are coordinates.
    fn square(&mut self, slot: usize, coordinates: &[Coordinate]) -> Datum {
        self.places
            .iter_mut()
            .for_each(|place| *place = place.filter(|(_, chooser)| *chooser != slot));
        let mut letters = Vec::new();
        for (nth, &coordinate) in coordinates.iter().enumerate() {
            let letter = coordinate.link.letter.unwrap_or(0);
            letters.resize(letters.len().max(letter + 1), Datum::Number(b'-'.into()));
            let is_known = coordinates[..nth]
                .iter()
                .any(|own| own.place == coordinate.place);
            letters[letter] = Datum::Number(self.along(coordinate, is_known));
        }
        Datum::List(letters.into())
    }

    fn coordinate(&mut self, coordinate: Coordinate, allowed: Option<&Allowed>) -> i64 {
        let number = self.along(coordinate, false);
        let Some(Allowed::Range(range)) = allowed else {
            return number;
        };
        let (size, cells) = self.current_board();
        let length = lengths(size)[coordinate.axis];
        let is_drawn = !cells.is_empty();
        if range.contains(&number) && (is_drawn || length <= WIDEST_FILL) {
            return number;
        }
        let [first, last] = [0, length as i64 - 1]
            .map(|end| self.scope.solve(coordinate.link, end).unwrap_or(number));
        self.grown(&(first.min(last).max(*range.start())..=first.max(last).min(*range.end())))
    }

    /// The first of a place's coordinates to be read chooses its cell, and the others follow.
    fn along(&mut self, Coordinate { link, axis, place }: Coordinate, is_known: bool) -> i64 {
        let cell = match self.places[place] {
            Some((cell, chooser)) if is_known || chooser != link.slot => cell,
            _ => {
                let cell = self.free_cell();
                self.places[place] = Some((cell, link.slot));
                cell
            }
        };
        self.scope
            .solve(link, [cell.level, cell.row, cell.col][axis])
            .unwrap_or(1)
    }

    fn free_cell(&mut self) -> Cell {
        let (size, cells) = self.current_board();
        let corner = if cells.is_empty() {
            self.corner
        } else {
            usize::MAX
        };
        let reach = lengths(size).map(|length| {
            if length > WIDEST_FILL {
                length.min(corner)
            } else {
                length
            }
        });
        let is_vast =
            reach != lengths(size) || cells.is_empty() && self.taken.len() > size.cells() / 2;
        let mut cell = Cell::STAY;
        for tries in 0..TRIES {
            // A corner that has filled up gives way to the whole board.
            let reach = if is_vast && tries > TRIES / 2 {
                lengths(size)
            } else {
                reach
            };
            let [level, row, col] = reach.map(|length| self.random.below(length) as i64);
            cell = Cell::new(level, row, col);
            let palette = &self.generator.palette;
            let symbol = self.current_board().1.get(size.rank(cell));
            if symbol.is_none_or(|&symbol| palette.is_ground(palette.tile(symbol)))
                && self.taken.insert(cell)
            {
                break;
            }
        }
        cell
    }
}
