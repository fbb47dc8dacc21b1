//! The `input` statement.

use super::{Checker, Scope, Type};
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Bounds, Count, Format, InputStep, Pattern, Put, Token};
use crate::lang::syntax::ast::{self, Name, ReadItem, Spanned, Symbols};

type WrittenSteps<'t> = &'t [Spanned<ast::Step>];

/// Where a step stands, in words for a message, if a board or a `cases` is not allowed there.
type Confined = Option<&'static str>;
const AFTER_CASES: Confined = Some("after `cases`");
const IN_REPEAT: Confined = Some("inside `repeat`");
const IN_FOR: Confined = Some("inside `for`");
const IN_IF: Confined = Some("inside `if`");

impl<'t> Checker<'t> {
    pub(super) fn input(&mut self) -> Pattern {
        let Some((steps, span)) = self.declared.input else {
            let before = vec![InputStep::Grid {
                sizes: Vec::new(),
                format: Format::Characters,
                is_staggered: false,
            }];
            if !self.tree.skipped_words.contains("input") {
                self.demand_symbols(Format::Characters, None);
            }
            return Pattern {
                before,
                ..Pattern::default()
            };
        };
        let pattern = self.pattern(steps);
        if !self.has_board && self.tree.faults.is_empty() {
            let fault =
                Fault::at(span, "this input never reads a board").label("no `grid` or `fill`");
            self.report(fault.help("add a step such as `grid rows, cols`"));
        }
        pattern
    }

    fn pattern(&mut self, steps: WrittenSteps<'t>) -> Pattern {
        let mut pattern = Pattern::default();
        // What is read after the cases comes too late for their answers.
        let mut visible_to_cases = None;
        for step in steps {
            match (&step.node, &pattern.cases) {
                (ast::Step::Cases(count, body), None) => {
                    let count = self.count(count, body, step.span);
                    let kept_before = self.kept.len();
                    pattern.cases = Some(Box::new((count, self.pattern(body))));
                    visible_to_cases = Some((self.visible_reads.clone(), self.kept.clone()));
                    self.kept.truncate(kept_before);
                }
                (_, None) => self.step(step, &mut pattern.before, None),
                (_, Some(_)) => self.step(step, &mut pattern.after, AFTER_CASES),
            }
        }
        if let Some((reads, kept)) = visible_to_cases {
            self.visible_reads = reads;
            self.kept = kept;
        }
        pattern
    }

    fn step(
        &mut self,
        step: &'t Spanned<ast::Step>,
        into: &mut Vec<InputStep>,
        confined: Confined,
    ) {
        let Spanned { node, span } = step;
        let misplaced = |what| misplaced(what, *span, confined);
        match node {
            ast::Step::Read(items) => into.extend(items.iter().map(|item| self.item(item))),
            ast::Step::Cases(..) => {
                self.report(misplaced("`cases`"));
            }
            ast::Step::Grid { .. } | ast::Step::Fill { .. } if confined.is_some() => {
                self.has_board = true;
                self.report(misplaced("a board"));
            }
            ast::Step::Grid {
                sizes,
                format,
                is_staggered,
            } => {
                self.demand_symbols(*format, Some(*span));
                into.push(InputStep::Grid {
                    sizes: self.board(sizes, *span),
                    format: *format,
                    is_staggered: *is_staggered,
                });
            }
            ast::Step::Fill { sizes, tile } => {
                self.demand_two_sizes(sizes, "`fill`", "fill rows, cols with floor", *span);
                self.symbols_are_numbers = !self.has_symbols(false) && self.has_symbols(true);
                into.push(InputStep::Fill {
                    sizes: self.board(sizes, *span),
                    tile: self.placed_tile(tile),
                });
            }
            ast::Step::SkipUntil(text) => into.push(InputStep::SkipUntil(text.clone())),
            ast::Step::Layer {
                name,
                sizes,
                format,
            } => {
                if confined == IN_REPEAT || confined == IN_FOR {
                    let help = "a layer is one table; to read values in rounds, use `read`";
                    self.report(misplaced("a layer").help(help));
                } else {
                    let example = "layer toll rows, cols of numbers";
                    self.demand_two_sizes(sizes, "a layer", example, *span);
                }
                let sizes = sizes.iter().map(|size| self.number(size)).collect();
                into.push(self.layer(name, sizes, *format));
            }
            ast::Step::Put(put) => {
                let _ = self.permit(Uses::CELLS, "`put`", *span);
                into.push(InputStep::Put(self.put(put)));
            }
            ast::Step::Keep(name, value) => into.extend(self.keep(name, value).ok()),
            ast::Step::Set {
                name,
                index: None,
                value,
            } => into.extend(self.set_variable(name, value).ok()),
            ast::Step::Set { index: Some(_), .. } => {
                self.refuse_in_input("`set` of one item", *span)
            }
            ast::Step::For {
                toward: Some(_), ..
            } => self.refuse_in_input("`toward`", *span),
            ast::Step::For {
                is_together: true, ..
            } => self.refuse_in_input("`together`", *span),
            ast::Step::While(..) => self.refuse_in_input("`while`", *span),
            ast::Step::Swap(_) => self.refuse_in_input("`swap`", *span),
            ast::Step::Shift { .. } => self.refuse_in_input("`shift`", *span),
            ast::Step::Fail(_) => self.refuse_in_input("`fail`", *span),
            ast::Step::Repeat(count, steps) => {
                let count = self.count(count, steps, *span);
                let (body, lists) = self.rounds(steps, IN_REPEAT);
                into.push(InputStep::Repeat { count, body, lists });
            }
            ast::Step::For { items, body, .. } => {
                self.scope = Scope::input();
                let items = self.each_item(items);
                let (body, lists) = self.rounds(body, IN_FOR);
                self.locals.pop();
                into.extend(
                    items
                        .ok()
                        .map(|items| InputStep::For { items, body, lists }),
                );
            }
            ast::Step::If {
                test,
                then,
                otherwise,
            } => into.push(self.branch(test, [then, otherwise], confined)),
        }
    }

    fn refuse_in_input(&mut self, what: &str, span: Span) {
        let fault = Fault::at(span, format!("{what} cannot stand in the input")).label("misplaced");
        self.report(fault.help("it belongs to a move's `then`, or to `after`"));
    }

    fn demand_two_sizes(&mut self, sizes: &[ast::Expr], what: &str, example: &str, span: Span) {
        if sizes.len() < 2 {
            let fault = Fault::at(span, format!("{what} needs rows and columns"));
            let help = format!("for example, `{example}`");
            self.report(fault.label("only one size").help(help));
        }
    }

    fn put(&mut self, put: &'t ast::Put) -> Put {
        let cell = self.clause(&put.cell, &Type::Cell, Scope::input());
        let [symbol, value] = [&put.symbol, &put.value]
            .map(|written| Some(self.integer(written.as_ref()?, "`put`", Uses::HERE)));
        Put {
            tile: self.placed_tile(&put.tile),
            cell,
            symbol,
            value,
        }
    }

    fn branch(
        &mut self,
        test: &'t ast::Expr,
        blocks: [WrittenSteps<'t>; 2],
        confined: Confined,
    ) -> InputStep {
        let test = self.clause(test, &Type::Bool, Scope::input());
        let [then, otherwise] = blocks.map(|steps| {
            let outer_reads = self.visible_reads.clone();
            // An `if` in a loop is still in that loop.
            let block = self.block(steps, confined.or(IN_IF));
            self.visible_reads = outer_reads;
            block
        });
        InputStep::If {
            test,
            then,
            otherwise,
        }
    }

    fn block(&mut self, steps: WrittenSteps<'t>, confined: Confined) -> Vec<InputStep> {
        let kept_before = self.kept.len();
        let mut block = Vec::new();
        for step in steps {
            self.step(step, &mut block, confined);
        }
        self.kept.truncate(kept_before);
        block
    }

    /// Checks the body of a loop. Also pairs each slot read in it with a new slot for the list of its values.
    fn rounds(
        &mut self,
        steps: WrittenSteps<'t>,
        confined: Confined,
    ) -> (Vec<InputStep>, Vec<(usize, usize)>) {
        let first_slot = self.reads.len();
        let body = self.block(steps, confined);
        let mut lists = Vec::new();
        for (name, (slot, ty)) in self.visible_reads.clone() {
            if slot >= first_slot {
                let ty = Type::List(Box::new(ty));
                let list = self.new_slot(name, ty.clone());
                self.visible_reads.insert(name, (list, ty));
                lists.push((slot, list));
            }
        }
        (body, lists)
    }

    fn item(&mut self, item: &'t ReadItem) -> InputStep {
        match item {
            ReadItem::Literal(text) => InputStep::Literal(text.node.clone()),
            ReadItem::Value(name, token) => {
                let ty = match token {
                    Token::Integer | Token::Decimal(_) => Type::Integer,
                    Token::Word | Token::SameWord | Token::Letters | Token::Line => Type::Text,
                    Token::Character => Type::Character,
                };
                InputStep::Read(self.declare_read(name, ty), *token)
            }
            ReadItem::Bounded(name, bounds) => {
                let [least, most] = &**bounds;
                let bounds = Bounds {
                    least: self.number(least),
                    most: self.number(most),
                    span: name.span.to(most.span),
                };
                if let (Op::Number(least), Op::Number(most)) = (&bounds.least.op, &bounds.most.op)
                    && least > most
                    && self.faults.is_empty()
                {
                    self.report(
                        Fault::at(bounds.span, "no number lies in this range")
                            .label("empty")
                            .help("a range runs from low to high"),
                    );
                }
                InputStep::ReadWithin(self.declare_read(name, Type::Integer), Box::new(bounds))
            }
        }
    }

    fn declare_read(&mut self, name: &'t Name, ty: Type) -> usize {
        self.refuse_in_use(name, false);
        let slot = self.new_slot(&name.node, ty.clone());
        self.visible_reads.insert(&name.node, (slot, ty));
        slot
    }

    fn number(&mut self, written: &'t ast::Expr) -> Expr {
        self.clause(written, &Type::Integer, Scope::input())
    }

    fn count(
        &mut self,
        count: &'t Count<ast::Expr>,
        body: WrittenSteps,
        span: Span,
    ) -> Count<Expr> {
        if !body.iter().any(reads_text)
            && self.tree.faults.is_empty()
            && !matches!(count, Count::Times(_))
        {
            let fault = Fault::at(span, "this loop reads nothing, so it would never end")
                .label("no `read` or `grid` inside");
            self.report(fault.help("each round must take something from the input"));
        }
        match count {
            Count::Times(times) => Count::Times(self.number(times)),
            Count::UntilEnd => Count::UntilEnd,
            Count::UntilEndOfLine => Count::UntilEndOfLine,
            Count::Until(words) => Count::Until(words.clone()),
        }
    }

    fn board(&mut self, sizes: &'t [ast::Expr], span: Span) -> Vec<Expr> {
        let sizes = sizes.iter().map(|size| self.number(size)).collect();
        if std::mem::replace(&mut self.has_board, true) {
            let fault = Fault::at(span, "the input already has a board").label("a second board");
            self.report(fault.help("a case has one board; `put` changes its cells"));
        }
        sizes
    }

    fn has_symbols(&self, numeric: bool) -> bool {
        let mut all = self.declared.tiles.values().flat_map(|tile| &tile.symbols);
        all.any(|symbols| {
            matches!(symbols.node, Symbols::Other)
                || matches!(symbols.node, Symbols::Numbers(..)) == numeric
        })
    }

    fn demand_symbols(&mut self, format: Format, step: Option<Span>) {
        let (characters, numbers) = (self.has_symbols(false), self.has_symbols(true));
        self.symbols_are_numbers = format.is_numeric() || !characters;
        let (problem, help) = match format {
            Format::Characters | Format::AmongText { .. } if !characters && numbers => (
                "the grid is read as characters, but the tiles are numbers",
                "read it with `grid of numbers`",
            ),
            Format::Numbers | Format::Decimals(_) if !numbers && characters => (
                "the grid is read as numbers, but the tiles are characters",
                "write numbers without quotes, as in `tile open 0..9`",
            ),
            _ if !characters && !numbers => {
                self.missing("a tile with a symbol", r#"for example, `tile floor "."`"#);
                return;
            }
            _ => return,
        };
        if self.tree.faults.is_empty() {
            let span = step.unwrap_or(self.declared.tiles[0].name.span);
            self.report(
                Fault::at(span, problem)
                    .label("no symbol could match")
                    .help(help),
            );
        }
    }
}

fn misplaced(what: &str, span: Span, confined: Confined) -> Fault {
    let place = confined.unwrap_or_default();
    Fault::at(span, format!("{what} cannot stand {place}"))
        .label("misplaced")
        .help(
            "each round of the innermost `cases` gets an answer, on the board read before or in it",
        )
}

fn reads_text(step: &Spanned<ast::Step>) -> bool {
    use ast::Step::{Grid, Layer, Read, SkipUntil};
    matches!(
        step.node,
        Read(_) | SkipUntil(_) | Grid { .. } | Layer { .. }
    ) || step.node.inner().any(reads_text)
}

/// Adds the names that the steps read, keep, or give to a layer.
pub(super) fn add_names_read<'t>(
    steps: impl IntoIterator<Item = &'t Spanned<ast::Step>>,
    names: &mut Vec<&'t Name>,
) {
    for step in steps {
        match &step.node {
            ast::Step::Read(items) => names.extend(items.iter().filter_map(|item| match item {
                ReadItem::Value(name, _) | ReadItem::Bounded(name, _) => Some(name),
                ReadItem::Literal(_) => None,
            })),
            ast::Step::Keep(name, _) | ast::Step::Layer { name, .. } => names.push(name),
            other => add_names_read(other.inner(), names),
        }
    }
}
