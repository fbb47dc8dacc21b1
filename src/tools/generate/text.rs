//! Writes a draft out as a judge would.

use std::mem;

use super::Generator;
use super::draft::DraftItem;
use super::parts::{BoardSpec, LoopEnd, LoopSpec};
use super::plan::{Role, is_text};
use crate::lang::model::alphabet::as_char;
use crate::lang::model::{Format, Token};
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;

/// Unless the example breaks it, the values of one round stand on one line, up to a board or a loop.
pub fn write(items: &[DraftItem], generator: &Generator) -> String {
    let mut writer = DraftWriter {
        generator,
        out: String::new(),
        joins: false,
        is_closed: true,
        needs_empty_line: false,
        loops: Vec::new(),
        json: Json::default(),
    };
    for (index, item) in items.iter().enumerate() {
        writer.item(item, &items[index + 1..]);
    }
    writer.end_line();
    writer.out
}

struct DraftWriter<'g, 'a> {
    generator: &'g Generator<'a>,
    out: String,
    /// Whether the next thing on the line needs no space before it.
    joins: bool,
    /// Whether punctuation may follow with no space, because it cannot be read as part of the last value.
    is_closed: bool,
    /// Whether an empty line must come before more text, to end a grid that has no size.
    needs_empty_line: bool,
    /// For each open loop, whether its rounds share a line.
    loops: Vec<bool>,
    json: Json,
}

/// Where the text stands in the brackets that the rules spell out beside a JSON grid.
#[derive(Default)]
struct Json {
    depth: usize,
    is_in_string: bool,
    /// Whether an element has just ended, so that another needs a comma first.
    follows_element: bool,
}

impl Json {
    fn pass(&mut self, literal: &str) {
        for symbol in literal.chars().filter(|symbol| !symbol.is_whitespace()) {
            match symbol {
                '"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                '[' | '{' => self.depth += 1,
                ']' | '}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            self.follows_element = matches!(symbol, ']' | '}' | '"');
        }
    }
}

impl DraftWriter<'_, '_> {
    fn item(&mut self, item: &DraftItem, following: &[DraftItem]) {
        match item {
            DraftItem::Literal(text) => self.literal(text),
            DraftItem::SkippedTo(text) => {
                self.begin(self.joins);
                self.out.push_str(text);
                self.joins = text.ends_with(|last: char| {
                    last.is_whitespace() || matches!(last, '=' | '(' | '[')
                });
                self.is_closed = true;
            }
            DraftItem::Value(slot, datum) => self.value(*slot, datum, following),
            DraftItem::Board(shape, size, cells) => self.board(*shape, *size, cells),
            DraftItem::Open(rounds) => {
                let shares_line = matches!(rounds.end, LoopEnd::Line);
                if !shares_line {
                    self.break_round();
                }
                self.loops.push(shares_line || self.shares_line());
            }
            DraftItem::Round => self.break_round(),
            DraftItem::Close(LoopSpec { end, .. }) => {
                self.loops.pop();
                self.break_round();
                if let LoopEnd::Terminator(terminator) = end {
                    self.begin(false);
                    self.out.push_str(terminator);
                    self.json.pass(terminator);
                    self.break_round();
                }
            }
            DraftItem::LineBreak => self.end_line(),
        }
    }

    fn shares_line(&self) -> bool {
        self.loops.last() == Some(&true)
    }

    fn break_round(&mut self) {
        if !self.shares_line() {
            self.end_line();
        }
    }

    fn is_mid_line(&self) -> bool {
        !self.out.is_empty() && !self.out.ends_with('\n')
    }

    fn end_line(&mut self) {
        if self.is_mid_line() {
            self.out.push('\n');
        }
    }

    fn begin(&mut self, joins: bool) {
        if mem::take(&mut self.needs_empty_line) {
            self.out.push('\n');
        }
        if !joins && self.is_mid_line() {
            self.out.push(' ');
        }
    }

    /// The reader needs no comma between the elements of an array, so the rules may not spell one. JSON does.
    fn begin_element(&mut self) {
        let is_json = self.generator.plan.shape.format == Some(Format::Json);
        let Json {
            depth,
            is_in_string,
            follows_element,
        } = self.json;
        if is_json && depth > 0 && !is_in_string && follows_element {
            let end = self.out.trim_end_matches('\n').len();
            self.out.insert(end, ',');
            self.joins = true;
        }
        self.json.follows_element = true;
    }

    fn literal(&mut self, text: &str) {
        if text.starts_with(['[', '{']) {
            self.begin_element();
        }
        self.begin(
            self.joins || self.is_closed && text.starts_with([',', ';', ':', ')', ']', '}']),
        );
        self.out.push_str(text);
        self.json.pass(text);
        self.joins = text.ends_with(['(', '[', '{', '=', ',', '#']);
        self.is_closed = true;
        if self.generator.layout.literal(text).ends_line {
            self.break_round();
        }
    }

    fn value(&mut self, slot: usize, datum: &Datum, following: &[DraftItem]) {
        let Generator { plan, layout, .. } = self.generator;
        let value = &plan.values[slot];
        let token = value.token.unwrap_or(Token::Integer);
        let spacing = layout.values[slot];
        if spacing.begins_line {
            self.break_round();
        }
        // As in `R3, L15`.
        if token == Token::Letters
            && self.shares_line()
            && self.is_mid_line()
            && self.is_closed
            && !self.joins
        {
            self.out.push(',');
        }
        self.begin_element();
        self.begin(self.joins);
        match value.role {
            Role::Width => match following.iter().find_map(DraftItem::size) {
                Some(size) => self.datum(&Datum::Number(size.width as i64), token),
                None => self.datum(datum, token),
            },
            _ => self.datum(datum, token),
        }
        let next = match following.first() {
            Some(&DraftItem::Value(next, _)) => plan.values[next].token,
            _ => None,
        };
        self.joins = match token {
            Token::Character => value.is_layer || self.begins_square(slot),
            Token::Letters => next == Some(Token::Integer),
            _ => false,
        };
        self.is_closed = !is_text(token);
        match spacing.separator {
            Some(comma) if self.is_closed && next == Some(Token::Integer) => {
                self.out.push_str(comma);
                self.joins = true;
                self.json.follows_element = false;
            }
            _ if token == Token::Line => self.end_line(),
            _ if spacing.ends_line => self.break_round(),
            _ => {}
        }
    }

    /// Whether this value and the next are the coordinates of one cell, as in `e4`.
    fn begins_square(&self, slot: usize) -> bool {
        let place = |slot: usize| match &self.generator.plan.values.get(slot)?.role {
            Role::Coordinates(coordinates) => Some(coordinates[0].place),
            _ => None,
        };
        place(slot).is_some() && place(slot) == place(slot + 1)
    }

    fn datum(&mut self, datum: &Datum, token: Token) {
        match (datum, token) {
            (Datum::Number(number), Token::Integer | Token::Decimal(0)) => {
                self.out.push_str(itoa::Buffer::new().format(*number))
            }
            (Datum::Number(number), Token::Decimal(places)) => {
                let unit = 10_u64.pow(places.into());
                let sign = if *number < 0 { "-" } else { "" };
                let digits = number.unsigned_abs();
                self.out += &format!(
                    "{sign}{}.{:02$}",
                    digits / unit,
                    digits % unit,
                    places.into()
                );
            }
            (Datum::Number(code), _) => self.out.extend(as_char(*code)),
            (Datum::List(letters), _) => {
                for letter in letters.iter() {
                    self.datum(letter, Token::Character);
                }
            }
        }
    }

    fn board(&mut self, shape: BoardSpec, size: Size, cells: &[i64]) {
        self.end_line();
        let token = match shape.format {
            None => return,
            Some(Format::Json) => return self.json_grid(cells, size.width),
            Some(Format::Numbers) => Token::Integer,
            Some(Format::Decimals(places)) => Token::Decimal(places),
            Some(Format::Characters | Format::AmongText { .. }) => Token::Character,
        };
        self.begin(true);
        self.needs_empty_line = shape.sizes[1].is_none();
        for (line, row) in cells.chunks(size.width).enumerate() {
            for (col, &symbol) in row.iter().enumerate() {
                if col > 0 && token != Token::Character {
                    self.out.push(' ');
                }
                self.datum(&Datum::Number(symbol), token);
            }
            let ends_level = shape.sizes[0].is_some() && (line + 1) % size.height == 0;
            self.out.push_str(if ends_level { "\n\n" } else { "\n" });
        }
    }

    fn json_grid(&mut self, cells: &[i64], width: usize) {
        let is_numeric = self.generator.palette.alphabet.numeric;
        let row = |row: &[i64]| -> serde_json::Value {
            if is_numeric {
                row.into()
            } else {
                row.iter()
                    .filter_map(|&symbol| as_char(symbol))
                    .collect::<String>()
                    .into()
            }
        };
        let rows: serde_json::Value = cells.chunks(width).map(row).collect();
        self.begin_element();
        self.begin(true);
        self.out += &format!("{rows}\n");
    }
}
