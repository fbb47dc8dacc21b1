//! A problem's constraints, as `--set` gives them.

use std::ops::RangeInclusive;

use super::palette::TilePalette;
use super::parts::Measure;
use super::plan::{InputPlan, Role, SlotInfo};
use crate::base::error::{Fault, listed, quoted};
use crate::base::limits;
use crate::lang::model::alphabet::Alphabet;
use crate::lang::model::{TileId, Token};
use crate::semantics::eval::Datum;

pub type Interval = RangeInclusive<i64>;

#[derive(Clone)]
pub enum Allowed {
    /// Of a number, of a character's code, or of a word's length.
    Range(Interval),
    OneOf(Vec<Datum>),
}

#[derive(Clone)]
pub enum Quantity {
    Cells(Interval),
    Percent(Interval),
}

#[derive(Clone, Copy)]
enum SettingKey {
    Value,
    Measure(Measure),
    Tile(TileId),
    Numbers(TileId),
}

pub struct Settings {
    /// By slot.
    pub values: Vec<Option<Allowed>>,
    pub measures: [Option<Interval>; 5],
    /// By tile.
    pub tiles: Vec<Option<Quantity>>,
    /// By tile: the numbers that it is written with.
    pub numbers: Vec<Option<Interval>>,
    /// Each setting as the user wrote it, for messages.
    pub given: Vec<String>,
}

impl Settings {
    pub fn new(plan: &InputPlan) -> Self {
        let values = plan.values.len();
        let tiles = plan.model.tiles.len();
        let (measures, given) = Default::default();
        Self {
            values: vec![None; values],
            measures,
            tiles: vec![None; tiles],
            numbers: vec![None; tiles],
            given,
        }
    }

    pub fn add(
        &mut self,
        plan: &InputPlan,
        palette: &TilePalette,
        name: &str,
        text: &str,
    ) -> Result<(), Fault> {
        let wrong = |help: &str| {
            Fault::plain(format!(
                "{} cannot be set to {}",
                quoted(name),
                quoted(text)
            ))
            .help(help)
        };
        let count = |least: i64| {
            let help = format!(
                "expected a count from {least} to {}, or a range such as `2..8`",
                limits::CELLS
            );
            numbers(text)
                .filter(|range| *range.start() >= least && *range.end() <= limits::CELLS as i64)
                .ok_or(wrong(&help))
        };
        match subject(plan, palette, name)? {
            SettingKey::Value => {
                for slot in
                    (0..plan.values.len()).filter(|&slot| plan.model.reads[slot].name == name)
                {
                    let set = plan.values[slot].token.map(|token| allowed(token, text));
                    self.values[slot] = set.transpose().map_err(wrong)?;
                }
            }
            SettingKey::Measure(measure) => {
                self.measures[measure as usize] = Some(count(
                    (!matches!(measure, Measure::Cases | Measure::Records)).into(),
                )?);
            }
            SettingKey::Tile(tile) if palette.symbols[tile].is_empty() => {
                return Err(wrong(
                    "the input does not draw this tile; if records put it, set `records` instead",
                ));
            }
            SettingKey::Tile(tile) if text.ends_with('%') => {
                let share = numbers(&text.replace('%', ""))
                    .filter(|range| *range.start() >= 0 && *range.end() <= 100);
                let share = share.ok_or(wrong(
                    "expected a share from `0%` to `100%`, or a range such as `10..30%`",
                ))?;
                self.tiles[tile] = Some(Quantity::Percent(share));
            }
            SettingKey::Tile(tile) => self.tiles[tile] = Some(Quantity::Cells(count(0)?)),
            SettingKey::Numbers(tile) => {
                let known = listed(palette.alphabet.describe(|other| other == tile), "or");
                let range = numbers(text).filter(|range| is_of_tile(range, tile, palette.alphabet));
                self.numbers[tile] =
                    Some(range.ok_or(wrong(&format!("expected a range within {known}")))?);
            }
        }
        self.given.push(format!("`--set {name}={text}`"));
        Ok(())
    }

    pub fn admits(&self, slot: usize, datum: &Datum) -> bool {
        self.values[slot]
            .as_ref()
            .is_none_or(|allowed| allowed.admits(datum))
    }

    /// The tiles whose quantity is set, one bit each.
    pub fn counted_tiles(&self) -> u128 {
        TileId::each(&self.tiles)
            .map(|(tile, quantity)| if quantity.is_some() { tile.bit() } else { 0 })
            .sum()
    }
}

impl Allowed {
    /// The part of it that lies in a range, unless none does.
    pub fn within(&self, bounds: &Interval) -> Option<Self> {
        match self {
            Self::Range(range) => {
                let both = *range.start().max(bounds.start())..=*range.end().min(bounds.end());
                (!both.is_empty()).then_some(Self::Range(both))
            }
            Self::OneOf(choices) => {
                let is_inside = |choice: &&Datum| matches!(choice, Datum::Number(number) if bounds.contains(number));
                let both: Vec<Datum> = choices.iter().filter(is_inside).cloned().collect();
                (!both.is_empty()).then_some(Self::OneOf(both))
            }
        }
    }

    pub fn admits(&self, datum: &Datum) -> bool {
        match (self, datum) {
            (Self::Range(range), Datum::Number(number)) => range.contains(number),
            (Self::Range(range), Datum::List(letters)) => range.contains(&(letters.len() as i64)),
            (Self::OneOf(choices), _) => choices.contains(datum),
        }
    }
}

impl Quantity {
    /// A share is rounded to the nearest cell.
    pub fn on(&self, cells: usize) -> Interval {
        let share = |percent: i64| (percent * cells as i64 + 50) / 100;
        match self {
            Self::Cells(range) => range.clone(),
            Self::Percent(range) => share(*range.start())..=share(*range.end()),
        }
    }
}

/// Whether every number in the range is a symbol of this tile.
fn is_of_tile(range: &Interval, tile: TileId, alphabet: &Alphabet) -> bool {
    let (low, high) = range.clone().into_inner();
    let claims = || alphabet.claims();
    [low, high].map(|end| alphabet.tile_of_symbol(end)) == [Some(tile); 2]
        && claims().all(|claim| claim.tile == tile || claim.first > high || claim.last < low)
        && (alphabet.other == Some(tile)
            || claims().any(|claim| claim.first <= low && claim.last >= high))
}

/// Where names clash, a value comes before a measure, and that before a tile.
fn subject(plan: &InputPlan, palette: &TilePalette, name: &str) -> Result<SettingKey, Fault> {
    let of_value = |value: &SlotInfo| {
        if let Role::Width = value.role {
            SettingKey::Measure(Measure::Width)
        } else {
            SettingKey::Value
        }
    };
    let values = plan.model.reads.iter().zip(&plan.values);
    let mut known: Vec<(String, SettingKey)> = values
        .map(|(slot, value)| (slot.name.clone(), of_value(value)))
        .collect();
    let measures = Measure::ALL
        .into_iter()
        .filter(|measure| plan.measures.contains(measure));
    known.extend(measures.map(|measure| (measure.name().into(), SettingKey::Measure(measure))));
    for (id, tile) in TileId::each(&plan.model.tiles) {
        let is_taken = known.iter().any(|(name, _)| *name == tile.name);
        if is_taken || name.ends_with(".count") {
            known.push((format!("{}.count", tile.name), SettingKey::Tile(id)));
        } else {
            known.push((tile.name.clone(), SettingKey::Tile(id)));
        }
        if palette.alphabet.numeric {
            known.push((format!("{}.value", tile.name), SettingKey::Numbers(id)));
        }
    }
    if let Some((_, subject)) = known.iter().find(|(other, _)| other == name) {
        return Ok(*subject);
    }
    let names: indexmap::IndexSet<&str> = known.iter().map(|(name, _)| name.as_str()).collect();
    let help = format!(
        "these rules have {}",
        listed(names.iter().map(|name| quoted(name)), "and")
    );
    Err(
        Fault::plain(format!("there is nothing named {} to set", quoted(name)))
            .help(help)
            .suggest(name, names),
    )
}

fn range(text: &str, end: impl Fn(&str) -> Option<i64>) -> Option<Interval> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    Some(end(low)?..=end(high)?).filter(|range| !range.is_empty())
}

fn number(text: &str) -> Option<i64> {
    text.trim()
        .parse()
        .ok()
        .filter(|&number| number != i64::MIN)
}

/// Scaled as the reader scales it, but never rounded.
fn decimal(text: &str, places: u8) -> Option<i64> {
    let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
    if whole.is_empty() || fraction.len() > places.into() {
        return None;
    }
    number(&format!("{whole}{fraction:0<0$}", places.into()))
}

fn numbers(text: &str) -> Option<Interval> {
    range(text, number)
}

fn character(text: &str) -> Option<i64> {
    let symbol = text
        .parse::<char>()
        .ok()
        .filter(|&symbol| is_visible(symbol))?;
    Some(u32::from(symbol).into())
}

pub fn is_visible(symbol: char) -> bool {
    !symbol.is_whitespace() && !symbol.is_control()
}

pub fn word(text: &str) -> Datum {
    Datum::List(
        text.chars()
            .map(|symbol| Datum::Number(u32::from(symbol).into()))
            .collect(),
    )
}

fn allowed(token: Token, text: &str) -> Result<Allowed, &'static str> {
    let one_of = |item: &dyn Fn(&str) -> Option<Datum>| {
        text.split(',')
            .map(item)
            .collect::<Option<_>>()
            .map(Allowed::OneOf)
    };
    match token {
Token::Decimal(places) => range(text, |text| decimal(text, places)).map(Allowed::Range)
.or_else(|| one_of(&|text| decimal(text, places).map(Datum::Number)))
.ok_or("expected a number, a rising range such as `0.5..2`, or a list such as `1,1.5`"),
        Token::Integer => (numbers(text).map(Allowed::Range))
            .or_else(|| one_of(&|text| number(text).map(Datum::Number)))
            .ok_or("expected a number, a rising range such as `2..8`, or a list such as `1,5,9`"),
        Token::Character => (range(text, character).map(Allowed::Range))
            .or_else(|| one_of(&|text| character(text).map(Datum::Number)))
            .ok_or("expected a character, a rising range such as `a..h`, or a list such as `U,D,L,R`"),
        Token::Word | Token::SameWord | Token::Letters | Token::Line => match numbers(text) {
            Some(lengths) => (*lengths.start() > 0 && *lengths.end() <= 1 << 20).then_some(Allowed::Range(lengths)),
            None => one_of(&|text| {
                (!text.is_empty() && !text.contains("..") && text.chars().all(is_visible)).then(|| word(text))
            }),
        }
        .ok_or("expected a length from 1 to 1048576, a range of lengths such as `2..8`, or words such as `left,right`"),
    }
}
