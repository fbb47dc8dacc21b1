//! Finds out what each value is for, from the expressions that use it.

use super::plan::{Coordinate, InputPlan, Role, SlotInfo, bare, cells_of_ends, is_text};
use super::scope::SlotLink;
use super::settings::word;
use crate::lang::model::expr::{Axis, Expr, Op};
use crate::lang::model::{Model, Put, Token};
use crate::semantics::eval::Datum;

impl<'a> InputPlan<'a> {
    /// Adds the expressions of the main search or of a named one, and infers roles from those from `first` on.
    fn analyse_search(&mut self, model: &'a Model, first: usize) {
        let query = &model.query;
        for state in &model.states {
            self.exprs
                .extend(state.domain.exprs().into_iter().chain(&state.first));
        }
        self.exprs.extend(
            query
                .start
                .when
                .iter()
                .chain(&query.start.cost)
                .chain(query.position_exprs()),
        );
        self.exprs
            .extend(model.movement_exprs().chain(&query.limit));
        self.exprs
            .extend(model.output.iter().chain(&model.otherwise));
        let offsets: Vec<&Expr> = model
            .moves
            .iter()
            .flat_map(|rule| &rule.offsets)
            .map(|offset| offset.expr())
            .collect();
        for index in first..self.exprs.len() {
            let expr = self.exprs[index];
            self.infer_roles(
                expr,
                offsets.iter().any(|&offset| std::ptr::eq(offset, expr)),
            );
        }
        if let Some(limit) = &query.limit {
            self.assign_role(limit, Role::Limit);
        }
    }

    pub(super) fn analyse_rules(&mut self) {
        self.analyse_search(self.model, 0);
        for search in &self.model.searches {
            let first = self.exprs.len();
            self.exprs.extend(cells_of_ends(&search.model));
            self.exprs.extend(search.puts.iter().flat_map(Put::exprs));
            self.analyse_search(&search.model, first);
        }
        self.find_unmeasured_words();
        self.find_unused_width();
        self.find_put_symbols();
        self.find_letters();
        self.find_rows();
        for value in &mut self.values {
            value
                .words
                .retain(|text| !value.markers.contains(&word(text)));
            value
                .constants
                .retain(|&code| !value.markers.contains(&Datum::Number(code)));
        }
    }

    /// A value that is put as a symbol must be one of the tile's.
    fn find_put_symbols(&mut self) {
        const MOST_SYMBOLS: usize = 100;
        let alphabet = self.model.alphabet(self.model.has_only_number_symbols());
        for (tile, symbol) in self.put_symbols.clone() {
            let Some(slot) = self.slot_of(symbol) else {
                continue;
            };
            let claims = alphabet.claims().filter(|claim| claim.tile == tile);
            self.values[slot].constants = claims
                .flat_map(|claim| claim.first..=claim.last)
                .take(MOST_SYMBOLS)
                .collect();
        }
    }

    /// `letters` that are compared with nothing directly are probably looked up in some text.
    fn find_letters(&mut self) {
        let mut letters = Vec::new();
        for node in self.exprs.iter().flat_map(|expr| expr.nodes()) {
            if let Op::Index(_) = node.op
                && let Op::Text(text) = &node.args[0].op
            {
                letters.extend(text.bytes().filter(u8::is_ascii_alphabetic).map(i64::from));
            }
        }
        for value in &mut self.values {
            if value.token == Some(Token::Letters) && value.constants.is_empty() {
                value.constants.clone_from(&letters);
            }
        }
    }

    fn find_rows(&mut self) {
        for node in self.exprs.clone().into_iter().flat_map(Expr::nodes) {
            if let (Op::Index(_), [row, _]) = (&node.op, &node.args[..])
                && let Op::Index(_) = bare(row).op
                && let Some(slot) = self.slot_of(row)
            {
                self.values[slot].is_row = self.values[slot].token == Some(Token::Word);
            }
        }
    }

    /// Gives a role to each value in `expr` that has none.
    fn assign_role(&mut self, expr: &Expr, role: Role<'a>) {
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

    fn infer_roles(&mut self, expr: &'a Expr, is_offset: bool) {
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
                if let (Op::List | Op::Text(_), Some(link @ SlotLink { letter: None, .. })) =
                    (&list.op, self.free_link(index))
                {
                    self.values[link.slot].role = Role::Index(link, count as i64);
                }
            }
            (Op::Subtract, [letter, first]) => {
                if let Op::Number(first) = &first.op
                    && let Some(slot) = self.slot_of(letter)
                    && self.values[slot].token != Some(Token::Integer)
                {
                    self.values[slot].has_digits |= *first == i64::from(b'0');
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
            self.infer_roles(arg, is_offset);
        }
    }

    /// Learns about the values on one side of a comparison from the other.
    fn compare(&mut self, this: &'a Expr, other: &'a Expr) {
        let mut constants = Vec::new();
        outcomes(other, &mut constants);
        let mut sides = Vec::new();
        outcomes(this, &mut sides);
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
            if matches!(side.op, Op::Symbol | Op::Piece | Op::PieceAt) {
                self.named_symbols.extend(&codes);
            }
            let Some(slot) = self.slot_of(side) else {
                continue;
            };
            let value = &mut self.values[slot];
            let text = |constant: &&'a Expr| match &constant.op {
                Op::Text(text) if !text.is_empty() => Some(&text[..]),
                _ => None,
            };
            if value.token.is_some_and(is_text) && matches!(side.op, Op::Read(_)) {
                value.words.extend(constants.iter().filter_map(text));
            }
            value.constants.extend(&codes);
            if other.mentions(&Op::Symbol) && matches!(value.role, Role::Amount) {
                value.role = Role::Symbols;
            }
        }
        if let Op::Coordinate(axis) = other.op {
            let earlier = [Axis::Level, Axis::Row].into_iter();
            self.add_coordinate(this, earlier.take_while(|&other| other != axis).count());
            self.places += 1;
        } else if other.mentions(&Op::Elapsed) {
            self.assign_role(this, Role::Limit);
        }
    }

    /// An unused number that is read next to the `rows` of a `grid rows` is taken to be its width.
    fn find_unused_width(&mut self) {
        let [None, Some(height), None] = self.shape.sizes else {
            return;
        };
        let Op::Read(rows) = height.op else { return };
        let is_plain = |value: &SlotInfo| {
            value.token == Some(Token::Integer)
                && matches!(value.role, Role::Amount)
                && value.precedes_board
        };
        let is_unused = |&slot: &usize| {
            let mut nodes = self.exprs.iter().flat_map(|expr| expr.nodes());
            self.values.get(slot).is_some_and(is_plain)
                && nodes.all(|node| self.slot_of(node) != Some(slot))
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
}

/// The expressions that may give its value: the branches of each `if`, and the items of each list.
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
