//! The steps of the input.

use super::block::branches;
use super::printer::{Context, Phase, Printer};
use super::source::{assigned, controlled, mentions, string_literal};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Count, Format, InputStep, Pattern, Put, TileId, Token};

/// The call that reads one number of a grid.
pub fn number_reader(format: Format) -> String {
    match format {
        Format::Decimals(places) => format!("read_decimal({places})"),
        _ => "read_int()".into(),
    }
}

fn words(text: &str) -> String {
    string_literal(&Vec::from_iter(text.split_whitespace()).join(" "))
}

impl<'a> Printer<'a> {
    /// The statements that read every case, and solve it.
    pub fn reading(&mut self) -> String {
        let input = &self.model.input;
        // Anything may follow a terminator, or the last grid among text.
        let has_tail = self.filling.has("among_text")
            || input
                .counts()
                .iter()
                .any(|count| matches!(count, Count::Until(_)));
        let reads_all =
            input.after.is_empty() && matches!(input.cases.as_deref(), Some((Count::UntilEnd, _)));
        let check = if has_tail || reads_all {
            ""
        } else {
            "expect_end();\n"
        };
        match input.cases {
            Some(_) => self.pattern(input) + check,
            None => {
                self.input_steps(&input.before, &Context::new(Phase::Input)) + check + "solve();\n"
            }
        }
    }

    fn pattern(&mut self, pattern: &'a Pattern) -> String {
        let context = Context::new(Phase::Input);
        let mut code = self.input_steps(&pattern.before, &context);
        let Some((count, body)) = pattern.cases.as_deref() else {
            return code + "solve();\n";
        };
        if body.cases.is_none() && self.file.own_slots.is_some() {
            code += "board_number++;\n";
        }
        // A `put` or a `set` inside lasts one round.
        let steps = body.steps();
        let has_board = steps
            .iter()
            .any(|step| matches!(step, InputStep::Grid { .. } | InputStep::Fill { .. }));
        let mut changed: Vec<String> = Vec::new();
        for step in steps {
            let name = match step {
                InputStep::Put(_) if !has_board => "board".into(),
                InputStep::Set(variable, _) => self.reads[variable.slots()[0]].text.clone(),
                _ => continue,
            };
            if !changed.contains(&name) {
                changed.push(name);
            }
        }
        let mut round = self.pattern(body);
        for name in changed {
            let saved = self.names.variable(&format!("shared_{name}"));
            code += &format!("const auto {saved} = {name};\n");
            round += &format!("{name} = {saved};\n");
        }
        let has_grids = has_board && self.filling.has("among_text");
        code + &controlled(&self.loop_head(count, has_grids, &context), &round)
            + &self.input_steps(&pattern.after, &context)
    }

    fn loop_head(
        &mut self,
        count: &'a Count<Expr>,
        has_grids: bool,
        context: &Context<'a>,
    ) -> String {
        let goes_on = if has_grids { "has_grid()" } else { "!at_end()" };
        match count {
            Count::Times(times) => format!(
                "for (ll steps = {}; steps > 0; steps--)",
                self.finite(times, context).text
            ),
            Count::UntilEnd => format!("while ({goes_on})"),
            Count::UntilEndOfLine => "for (skip_blanks(); more_on_line(true);)".into(),
            Count::Until(text) => format!("while (!takes({}, true) && {goes_on})", words(text)),
        }
    }

    fn input_steps(&mut self, steps: &'a [InputStep], context: &Context<'a>) -> String {
        steps
            .iter()
            .map(|step| self.input_step(step, context))
            .collect()
    }

    fn input_step(&mut self, step: &'a InputStep, context: &Context<'a>) -> String {
        let file = self.file;
        let name = |slot: usize| &file.reads[slot].text;
        match step {
            InputStep::Literal(text) => format!("expect({});\n", words(text)),
            InputStep::SkipUntil(text) => format!("skip_until({});\n", string_literal(text)),
            InputStep::Read(slot, token) => {
                let reader = match token {
                    Token::Integer => "read_int()".into(),
                    Token::Decimal(places) => format!("read_decimal({places})"),
                    Token::Word | Token::SameWord => "read_word()".into(),
                    Token::Letters => "read_letters()".into(),
                    Token::Line => "read_line()".into(),
                    Token::Character => "read_char()".to_owned(),
                };
                format!("{} = {reader};\n", name(*slot))
            }
            InputStep::ReadWithin(slot, bounds) => {
                let bound = |printer: &mut Self, bound: &'a Expr| {
                    if bound.op == Op::Number(i64::MAX) {
                        "NEVER".into()
                    } else {
                        printer.code(bound, context)
                    }
                };
                format!(
                    "{} = read_within({}, {});\n",
                    name(*slot),
                    bound(self, &bounds.least),
                    bound(self, &bounds.most)
                )
            }
            InputStep::Grid { sizes, format, .. } => format!(
                "board.clear();\nset_size({});\n",
                self.grid(sizes, *format, context)
            ),
            InputStep::Layer {
                layer,
                sizes,
                format,
            } => {
                let (layer, size) = (name(layer.cells), self.size(sizes, context));
                let cell = if format.is_numeric() {
                    number_reader(*format)
                } else {
                    "read_char()".into()
                };
                format!(
                    "{layer}.cells.clear();\n{layer}.size = read_rows({size}, {}, [] {{ {layer}.cells.push_back({cell}); }});\n",
                    format.is_numeric()
                )
            }
            InputStep::Fill { sizes, tile } => self.fill(sizes, *tile, context),
            InputStep::Put(put) => self.put(put, context),
            InputStep::Set(variable, value) => {
                assigned(name(variable.slots()[0]), &self.code(value, context))
            }
            InputStep::Repeat { count, body, lists } => {
                let head = self.loop_head(count, false, context);
                let body = self.input_steps(body, context);
                self.collecting(lists, body, |body| controlled(&head, body))
            }
            InputStep::For { items, body, lists } => {
                let each = self.each_item(items, context);
                let body = self.input_steps(body, &each.context);
                self.collecting(lists, body, |body| each.around(body))
            }
            InputStep::If {
                test,
                then,
                otherwise,
            } => {
                let [then, otherwise] =
                    [then, otherwise].map(|steps| self.input_steps(steps, context));
                branches(&self.truth(test, true, context).text, &then, &otherwise)
            }
        }
    }

    /// A loop that makes a list of each value read in it, if the rules use that list.
    fn collecting(
        &self,
        lists: &[(usize, usize)],
        mut body: String,
        around: impl FnOnce(&str) -> String,
    ) -> String {
        let mut before = String::new();
        for &(item, list) in lists
            .iter()
            .filter(|(_, list)| self.file.used.contains(list))
        {
            let [item, list] = [item, list].map(|slot| &self.reads[slot].text);
            before += &format!("{list}.clear();\n");
            body += &format!("{list}.push_back({item});\n");
        }
        before + &around(&body)
    }

    fn size(&mut self, sizes: &'a [Expr], context: &Context<'a>) -> String {
        let mut sides = Vec::from_iter(sizes.iter().map(|size| self.code(size, context)));
        sides.rotate_left(sizes.len() - 2);
        format!("size_of({})", sides.join(", "))
    }

    fn fill(&mut self, sizes: &'a [Expr], tile: TileId, context: &Context<'a>) -> String {
        format!(
            "set_size({});\nboard.assign(area(), plain({}));\n",
            self.size(sizes, context),
            self.file.tiles[tile]
        )
    }

    /// The call that reads a grid into `board`, and gives its size.
    fn grid(&mut self, sizes: &'a [Expr], format: Format, context: &Context<'a>) -> String {
        let (are_numbers, has_spaces) = (format.is_numeric(), self.filling.has("spaces"));
        let each = "[] { board.push_back(read_square()); }";
        let rows = match (format, sizes) {
            (Format::Json, _) => return "read_array(board)".into(),
            (Format::AmongText { .. }, _) => "rows_among_text()".into(),
            (_, []) => "0".into(),
            (_, [rows]) => format!("size_of({}, 1).rows", self.code(rows, context)),
            _ if has_spaces => return format!("read_padded({}, board)", self.size(sizes, context)),
            _ => {
                return format!(
                    "read_rows({}, {are_numbers}, {each})",
                    self.size(sizes, context)
                );
            }
        };
        if has_spaces {
            format!("read_padded({{{rows}, 0}}, board)")
        } else {
            format!("read_lines({rows}, {are_numbers}, {each})")
        }
    }

    /// In the input, or at the beginning of a named search.
    pub fn put(&mut self, put: &'a Put, context: &Context<'a>) -> String {
        let (cell, square) = (
            self.code(&put.cell, context),
            self.square(put, &context.standing("here")),
        );
        match mentions(&square, "here") {
            true => format!("{{\nCell here = {cell};\nput(here, {square});\n}}\n"),
            false => format!("put({cell}, {square});\n"),
        }
    }
}
