//! Matches the template with the text, to find what the text says of its route.
//!
//! A piece that depends on the route is taken to print any text of its type. So a reading may allow
//! routes that do not print the text, but it never rules out one that does.

use std::collections::BTreeSet;
use std::slice;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::comparison::number;
use super::cursor::MatchCursor;
use super::replay::AnswerTarget;
use super::template::{Segment, Template};
use super::unless_faulty;
use crate::Cell;
use crate::base::error::Fault;
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Fact, Op, Trend};
use crate::semantics::moves::Moves;

/// The approximate memory of one cursor in a set.
const CURSOR_BYTES: usize = 2 * size_of::<MatchCursor>();
/// Under a tolerance, a picture with a digit for its mark can spell any number of nearby numbers. Past so
/// many, they are not told apart.
const MOST_SPELLINGS: usize = 16;

type Cursors = BTreeSet<MatchCursor>;

pub struct TemplateMatch {
    /// Where the listing may begin.
    pub listing_starts: Vec<MatchCursor>,
    /// Whether the text can be an answer that has no listing.
    pub may_lack_listing: bool,
    /// If a picture is shown, the cells that it may mark.
    pub marked: Option<FxHashSet<Cell>>,
    /// A route with more moves, or a higher cost, would print a greater number than the text has.
    pub most_moves: i64,
    pub most_cost: i64,
}

struct TemplateMatcher<'r, 'a> {
    template: &'r Template,
    target: &'r AnswerTarget<'r>,
    moves: &'r mut Moves<'a>,
    reading: TemplateMatch,
    /// Whether matching stopped at the listing, so that the cursors stand only for answers without one.
    has_left_listing: bool,
}

impl TemplateMatch {
    pub fn new(
        template: &Template,
        target: &AnswerTarget,
        moves: &mut Moves,
    ) -> Result<Self, Fault> {
        let mut reader = TemplateMatcher {
            template,
            target,
            moves,
            reading: Self {
                listing_starts: Vec::new(),
                may_lack_listing: false,
                marked: None,
                most_moves: i64::MAX,
                most_cost: i64::MAX,
            },
            has_left_listing: template.listing.is_none(),
        };
        let ends = reader.pieces(
            &template.pieces,
            [MatchCursor::at(target.from, target.text)].into(),
            true,
        )?;
        let is_whole = !reader.after(&ends, "\n")?.is_empty();
        reader.reading.may_lack_listing = is_whole && reader.has_left_listing;
        Ok(reader.reading)
    }
}

impl TemplateMatcher<'_, '_> {
    /// `is_outermost` unless the pieces are a branch, which an answer may not print.
    fn pieces(
        &mut self,
        pieces: &[Segment],
        mut cursors: Cursors,
        is_outermost: bool,
    ) -> Result<Cursors, Fault> {
        for (index, piece) in pieces.iter().enumerate() {
            let has_all_answers =
                is_outermost && (!self.has_left_listing || self.reading.listing_starts.is_empty());
            cursors = match piece {
                Segment::Fixed(expr) => match self.written(expr)? {
                    Some(written) => self.after(&cursors, &written)?,
                    None => Cursors::new(),
                },
                Segment::Varying(expr) => {
                    if has_all_answers && expr.op == Op::Show(Type::Integer) {
                        self.bound_by(expr, &cursors)?;
                    }
                    self.after_any_value(expr, cursors)?
                }
                Segment::Listing => {
                    let tells_more = !pieces[index + 1..].iter().all(Segment::is_fixed);
                    self.listing(cursors, is_outermost && tells_more)?
                }
                Segment::Picture(mark) => self.picture(mark, cursors, has_all_answers)?,
                Segment::Either([then, otherwise]) => {
                    let after_then = self.pieces(then, cursors.clone(), false)?;
                    &after_then | &self.pieces(otherwise, cursors, false)?
                }
                Segment::Padding => &cursors | &self.after_run(&cursors, |symbol| symbol == ' ')?,
            };
        }
        Ok(cursors)
    }

    /// What `expr` prints. `None` if evaluating it fails, so that no answer prints it.
    fn written(&mut self, expr: &Expr) -> Result<Option<String>, Fault> {
        let facts = self.target.facts.clone();
        unless_faulty(self.moves.format(slice::from_ref(expr), facts))
    }

    fn after(&mut self, cursors: &Cursors, written: &str) -> Result<Cursors, Fault> {
        let mut next = Cursors::new();
        for cursor in cursors {
            self.moves.meter_mut().tick(written.len())?;
            next.extend(cursor.after(written, self.target.text));
        }
        Ok(next)
    }

    /// After one or more characters of a class that has the digits, or that only pads.
    fn after_run(
        &mut self,
        cursors: &Cursors,
        is_in_class: impl Fn(char) -> bool,
    ) -> Result<Cursors, Fault> {
        let text = self.target.text;
        let mut reached = Cursors::new();
        let mut pending: Vec<MatchCursor> = cursors.iter().cloned().collect();
        while let Some(cursor) = pending.pop() {
            self.moves.meter_mut().tick(CURSOR_BYTES)?;
            self.moves.meter().afford(reached.len() * CURSOR_BYTES)?;
            let found = text.all[cursor.offset..].chars().next();
            let symbols = found.filter(|_| cursor.is_exact()).into_iter();
            let symbols = symbols.chain([' ', '\n']);
            let known = symbols
                .filter(|&symbol| is_in_class(symbol))
                .filter_map(|symbol| cursor.clone().after_symbol(symbol, text));
            let may_differ =
                is_in_class('0') && (cursor.begins_word() || cursors.contains(&cursor));
            let unknown = may_differ.then(|| cursor.after_unknown_digits());
            for next in known.chain(unknown.flatten()) {
                if reached.insert(next.clone()) {
                    pending.push(next);
                }
            }
        }
        Ok(reached)
    }

    fn after_any_text(&mut self, cursors: Cursors, breaks_lines: bool) -> Result<Cursors, Fault> {
        let mut reached = self.after_run(&cursors, |symbol| breaks_lines || symbol != '\n')?;
        reached.extend(cursors);
        Ok(reached)
    }

    fn after_any_value(&mut self, expr: &Expr, cursors: Cursors) -> Result<Cursors, Fault> {
        let digits_or = |more: &'static str| {
            move |symbol: char| symbol.is_ascii_digit() || more.contains(symbol)
        };
        let breaks_lines = self.template.breaks_lines(expr);
        match &expr.op {
            Op::Show(Type::Integer) | Op::Decimal => {
                let numbers = self.after_run(&cursors, digits_or("-."))?;
                Ok(&numbers | &self.after(&cursors, "never")?)
            }
            Op::Show(kind) if kind.is_point() => self.after_run(&cursors, digits_or("-(, )")),
            Op::Show(Type::Bool | Type::Name) => {
                self.after_run(&cursors, |symbol| !symbol.is_whitespace())
            }
            _ => self.after_any_text(cursors, breaks_lines),
        }
    }

    /// Records where the listing may begin. With `reads_on`, it also returns where it may end.
    fn listing(&mut self, cursors: Cursors, reads_on: bool) -> Result<Cursors, Fault> {
        self.reading.listing_starts = cursors.iter().cloned().collect();
        let breaks_lines = self
            .template
            .listing
            .as_ref()
            .is_some_and(|listing| listing.breaks_lines);
        // A listing of several lines or words could end anywhere, which is too much to try for each answer.
        if !reads_on || breaks_lines || self.target.text.comparison.tokens {
            self.has_left_listing = true;
            return Ok(Cursors::new());
        }
        self.after_any_text(cursors, false)
    }

    fn picture(
        &mut self,
        mark: &Expr,
        mut cursors: Cursors,
        has_all_answers: bool,
    ) -> Result<Cursors, Fault> {
        let Some(mark) = self.written(mark)? else {
            return Ok(Cursors::new());
        };
        let board = Arc::clone(self.moves.board());
        let mut marked = FxHashSet::default();
        for cell in board.size.iter() {
            let separator = match (cell.level, cell.row, cell.col) {
                (0, 0, 0) => "",
                (_, 0, 0) => "\n\n",
                (_, _, 0) => "\n",
                _ if board.numeric => " ",
                _ => "",
            };
            cursors = self.after(&cursors, separator)?;
            let after_mark = self.after(&cursors, &mark)?;
            if !after_mark.is_empty() {
                self.moves
                    .meter()
                    .afford(2 * marked.capacity() * size_of::<Cell>())?;
                marked.insert(cell);
            }
            let symbol = board.written(cell, self.moves.model());
            cursors = self.after(&cursors, symbol.as_deref().unwrap_or(" "))?;
            cursors.extend(after_mark);
            if cursors.len() > MOST_SPELLINGS {
                let merged = |cursor: MatchCursor| cursor.after_unknown_digits().unwrap_or(cursor);
                cursors = cursors.into_iter().map(merged).collect();
            }
        }
        if has_all_answers {
            self.reading.marked = Some(marked);
        }
        Ok(cursors)
    }

    /// Bounds the moves or the cost, if the integer that `piece` prints at one of the cursors never falls as they rise.
    fn bound_by(&mut self, piece: &Expr, cursors: &Cursors) -> Result<(), Fault> {
        let most_printed = cursors.iter().try_fold(0, |most, cursor| {
            Some(self.most_printed_at(cursor)?.max(most))
        });
        let Some(most_printed) = most_printed else {
            return Ok(());
        };
        for fact in [Fact::Moves, Fact::Cost] {
            let leaf = Op::Fact(fact);
            if piece.args[0].trend(&leaf) != Trend::Rising {
                continue;
            }
            for too_many in (0..i64::BITS - 1).map(|bit| 1 << bit) {
                let mut trial = piece.clone();
                substitute(&mut trial, &leaf, too_many);
                if self.template.varies(&trial) {
                    break;
                }
                let printed = self.written(&trial)?;
                if printed.and_then(|printed| printed.parse().ok()) > Some(most_printed) {
                    let most = match fact {
                        Fact::Moves => &mut self.reading.most_moves,
                        _ => &mut self.reading.most_cost,
                    };
                    *most = (too_many - 1).min(*most);
                    break;
                }
            }
        }
        Ok(())
    }

    /// A bound on an integer that is written at the cursor and accepted, if there is one.
    fn most_printed_at(&self, cursor: &MatchCursor) -> Option<i64> {
        let text = self.target.text;
        if let Some(found) = cursor.number(text).and_then(number) {
            let most = text.comparison.most_accepted(found);
            return most.filter(|_| cursor.begins_word());
        }
        let rest = &text.all[cursor.offset..];
        match &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()] {
            // It is `never`, which is more than any number.
            "" if rest.starts_with(['n', 'N']) => None,
            "" => Some(0),
            digits => digits.parse().ok(),
        }
    }
}

fn substitute(expr: &mut Expr, leaf: &Op, number: i64) {
    if expr.op == *leaf {
        expr.op = Op::Number(number);
    }
    for arg in &mut expr.args {
        substitute(arg, leaf, number);
    }
}
