//! How the drafter draws one value, by what the rules use it for.

use super::{Drafter, Sizes, TRIES};
use crate::Cell;
use crate::lang::model::Token;
use crate::lang::model::alphabet::as_char;
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;
use crate::tools::generate::draft::{DraftItem, lengths, size_of};
use crate::tools::generate::parts::Measure;
use crate::tools::generate::plan::{Coordinate, Role, is_text};
use crate::tools::generate::settings::{Allowed, Interval, is_visible, word};

/// On a larger board that is not drawn, coordinates keep to one corner, where they can get in each other's way.
const WIDEST_FILL: usize = 32;

impl Drafter<'_, '_, '_> {
    /// The longest side of a board whose size is not set.
    pub fn side(&self) -> i64 {
        let longest = self.generator.plan.longest_side;
        (3 + (longest - 3) * self.scale.growth / 100) * self.scale.stretch
    }

    /// Keeps near the low end of a wide range until the growth is nearly full.
    pub fn grown(&mut self, range: &Interval) -> i64 {
        let (low, high) = (i128::from(*range.start()), i128::from(*range.end()));
        let reach = ((high - low) * i128::from(self.scale.growth).pow(6) / 100_i128.pow(6))
            .max((self.side() - 1).into());
        self.work
            .random
            .within(*range.start()..=high.min(low + reach) as i64)
    }

    fn size_within(&mut self, range: &Interval) -> i64 {
        match self.scale.sizes {
            Sizes::Largest => *range.end(),
            Sizes::Usual => self.grown(range),
        }
    }

    pub fn extent(&mut self, measure: Measure) -> i64 {
        let side = self.side();
        match (&self.generator.settings.measures[measure as usize], measure) {
            (Some(range), _) => self.size_within(range),
            (None, Measure::Height | Measure::Width) if self.scale.sizes == Sizes::Largest => side,
            (None, Measure::Cases) if self.scale.sizes == Sizes::Largest => 1,
            (None, Measure::Depth) => self.work.random.within(1..=1 + side / 3),
            (None, Measure::Cases) => self.work.random.one_of([1, 1, 2, 3, 4]).min(side - 1),
            (None, Measure::Records) => self.work.random.within(1..=(side * side / 3).min(100)),
            (None, _) if self.work.random.percent(25) => self.work.random.within(1..=side),
            (None, _) => self.work.random.within(1 + side / 3..=side),
        }
    }

    fn current_board(&self) -> (Size, &[i64]) {
        match self.board.map(|board| &self.draft.0[board]) {
            Some(DraftItem::Board(_, size, cells)) => (*size, cells),
            _ if self.generator.plan.board_follows_values() => {
                let side = self.side() as usize;
                (size_of([1, side, side]), &[])
            }
            _ => (size_of([1, 2, 2]), &[]),
        }
    }

    pub fn value(&mut self, slot: usize, token: Token, allowed: Option<&Allowed>) -> Datum {
        let value = &self.generator.plan.values[slot];
        let wanted = match (&value.role, token) {
            (_, Token::SameWord) => word("same"),
            (Role::Coordinates(coordinates), Token::Word) => self.square(slot, coordinates),
            (Role::Coordinates(coordinates), _) => {
                Datum::Number(self.coordinate(coordinates[0], allowed))
            }
            _ if is_text(token) => self.word(slot, token, allowed),
            _ => Datum::Number(self.number(slot, token)),
        };
        let is_fitted = matches!(value.role, Role::Coordinates(_)) || is_text(token);
        match allowed {
            Some(allowed) if is_fitted && allowed.admits(&wanted) => wanted,
            Some(Allowed::OneOf(choices)) => {
                self.work.random.pick(choices).cloned().unwrap_or(wanted)
            }
            Some(Allowed::Range(range)) if !is_text(token) => {
                let is_measured =
                    |measure: Measure| self.generator.settings.measures[measure as usize].is_some();
                match value.role {
                    Role::Extent(_, measure)
                        if is_measured(measure)
                            && allowed.is_some_and(|allowed| allowed.admits(&wanted)) =>
                    {
                        wanted
                    }
                    Role::Width => wanted,
                    Role::Extent(..) => Datum::Number(self.size_within(range)),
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
            Role::Index(link, count) => self
                .scope
                .solve(link, self.work.random.within(0..=count - 1)),
            Role::Limit => Some(self.work.random.within(1..=3 * side)),
            Role::Symbols => (0..TRIES).find_map(|tries| {
                let rank = self.work.random.below(self.current_board().1.len());
                let symbol = self.current_board().1.get(rank).copied();
                symbol.filter(|symbol| tries + 1 == TRIES || !plan.named_symbols.contains(symbol))
            }),
            Role::Width if value.bounds.is_some() => Some(self.extent(Measure::Width)),
            Role::Amount | Role::Width | Role::Coordinates(_) => None,
        };
        let constant = self.work.random.pick(&value.constants).copied();
        if let Token::Decimal(places) = token {
            let most = side.saturating_mul(10_i64.pow(places.into()));
            return solved.unwrap_or_else(|| self.work.random.low(1..=most));
        }
        if token == Token::Integer {
            let takes_constant = constant.is_some() && self.work.random.percent(70);
            return match (solved, constant) {
                (Some(number), _) => number,
                (None, Some(constant)) if takes_constant => constant,
                (None, _) => self.work.random.low(1..=side),
            };
        }
        // Rules that name just one letter also have a case for every other, so others are drawn too.
        let is_open = value.constants.iter().all(|&code| Some(code) == constant)
            && self.work.random.percent(50);
        let named = if is_open { None } else { constant };
        let letter = solved.or(named).filter(|&code| {
            as_char(code).is_some_and(|symbol| {
                is_visible(symbol) && (token != Token::Letters || symbol.is_ascii_alphabetic())
            })
        });
        letter.unwrap_or_else(|| i64::from(b'a') + self.work.random.within(0..=3))
    }

    fn word(&mut self, slot: usize, token: Token, allowed: Option<&Allowed>) -> Datum {
        let values = &self.generator.plan.values;
        if let (Some(known), None) = (self.work.random.pick(&values[slot].words), allowed) {
            let is_open = values[slot].words.iter().all(|other| other == known)
                && self.work.random.percent(50);
            return match token {
                _ if !is_open => word(known),
                _ if values[slot].has_digits => {
                    word(&self.work.random.low(1..=self.side()).to_string())
                }
                // Such as a turn, which is `L` or else `R`.
                Token::Letters if known.len() == 1 => word(if *known == "R" { "L" } else { "R" }),
                _ => word("other"),
            };
        }
        let is_length = |&earlier: &usize| {
            values[earlier].token == Some(Token::Integer)
                && matches!(values[earlier].role, Role::Amount)
        };
        let stated = (0..slot)
            .rfind(is_length)
            .map(|earlier| self.scope.get(earlier));
        let row_above = match self.scope.get(slot) {
            Datum::List(letters) if values[slot].is_row => letters.len() as i64,
            _ => 0,
        };
        let length = match (allowed, stated) {
            _ if row_above > 0 => row_above,
            (None, _) if values[slot].is_row => self.extent(Measure::Width),
            (None, _) if token == Token::Letters && values[slot].is_unmeasured => 1,
            (_, Some(&Datum::Number(length @ 1..=0x10_0000)))
                if allowed.is_none() && values[slot].is_unmeasured =>
            {
                length
            }
            (Some(Allowed::Range(lengths)), _) => self.grown(lengths),
            _ => self.work.random.low(1..=self.side()),
        };
        Datum::List(
            (0..length)
                .map(|_| Datum::Number(self.number(slot, token)))
                .collect(),
        )
    }

    /// A word whose letters are coordinates.
    fn square(&mut self, slot: usize, coordinates: &[Coordinate]) -> Datum {
        for place in &mut self.places {
            place.take_if(|(_, chooser)| *chooser == slot);
        }
        let mut letters = Vec::new();
        for (nth, &coordinate) in coordinates.iter().enumerate() {
            let letter = coordinate.link.letter.unwrap_or(0);
            letters.resize(letters.len().max(letter + 1), Datum::Number(b'-'.into()));
            let is_known = coordinates[..nth]
                .iter()
                .any(|other| other.place == coordinate.place);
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
            .unwrap_or_else(|| {
                // The rest of the expression is not known yet, for example because it has a loop's variable.
                self.work.random.within(1..=self.side())
            })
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
            // If the corner seems to be full, the whole board is used.
            let reach = if is_vast && tries > TRIES / 2 {
                lengths(size)
            } else {
                reach
            };
            let [level, row, col] = reach.map(|length| self.work.random.below(length) as i64);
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
