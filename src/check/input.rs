//! The `input` statement.

use super::{Checker, Scope, Type};
use crate::error::{Fault, Span};
use crate::model::expr::{Expr, Uses};
use crate::model::{Count, Format, Pattern, Slot, Step, Token};
use crate::syntax::ast::{self, Item, Spanned, Symbols};

type Steps<'t> = &'t [Spanned<ast::Step>];

impl<'t> Checker<'t> {
    pub(super) fn input(&mut self) -> Pattern {
        let Some((steps, span)) = self.declared.input else {
            let before = vec![Step::Grid {
                sizes: Vec::new(),
                format: Format::Characters,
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

    fn pattern(&mut self, steps: Steps<'t>) -> Pattern {
        let mut pattern = Pattern::default();
        // What is read after the cases comes too late for their answers.
        let mut visible_to_cases = None;
        for step in steps {
            match (&step.node, &pattern.cases) {
                (ast::Step::Cases(count, body), None) => {
                    let count = self.count(count, body, step.span);
                    pattern.cases = Some(Box::new((count, self.pattern(body))));
                    visible_to_cases = Some(self.visible_reads.clone());
                }
                (_, None) => self.step(step, &mut pattern.before, None),
                (_, Some(_)) => self.step(step, &mut pattern.after, Some("after `cases`")),
            }
        }
        if let Some(visible) = visible_to_cases {
            self.visible_reads = visible;
        }
        pattern
    }

    /// `confined` says where the step stands, if no board or case can begin there.
    fn step(
        &mut self,
        Spanned { node, span }: &'t Spanned<ast::Step>,
        into: &mut Vec<Step>,
        confined: Option<&'static str>,
    ) {
        let misplaced = |what: &str| {
            Fault::at(*span, format!("{what} cannot stand {}", confined.unwrap_or_default()))
                .label("misplaced")
                .help("each round of the innermost `cases` gets an answer, on the board read before or in it")
        };
        match node {
            ast::Step::Read(items) => into.extend(items.iter().map(|item| self.item(item))),
            ast::Step::Cases(..) => {
                self.report(misplaced("`cases`"));
            }
            ast::Step::Grid { .. } | ast::Step::Fill { .. } if confined.is_some() => {
                self.has_board = true;
                self.report(misplaced("a board"));
            }
            ast::Step::Grid { sizes, format } => {
                self.demand_symbols(*format, Some(*span));
                into.push(Step::Grid {
                    sizes: self.board(sizes, *span),
                    format: *format,
                });
            }
            ast::Step::Fill { sizes, tile } => {
                if sizes.len() < 2 {
                    self.report(
                        Fault::at(*span, "`fill` needs rows and columns")
                            .label("only one size")
                            .help("for example, `fill rows, cols with floor`"),
                    );
                }
                self.symbols_are_numbers = !self.has_symbols(false) && self.has_symbols(true);
                into.push(Step::Fill {
                    sizes: self.board(sizes, *span),
                    tile: self.placed_tile(tile),
                });
            }
            ast::Step::Put { tile, cell, value } => {
                let _ = self.permit(Uses::CELLS, "`put`", *span);
                let cell = self.clause(cell, &Type::Cell, Scope::new("the input", Uses::NOTHING));
                let value = value.as_ref().map(|value| {
                    self.clause(value, &Type::Integer, Scope::new("`put`", Uses::HERE))
                });
                into.push(Step::Put {
                    tile: self.placed_tile(tile),
                    cell,
                    value,
                });
            }
            ast::Step::Repeat(count, steps) => {
                let count = self.count(count, steps, *span);
                let (first_slot, mut body) = (self.reads.len(), Vec::new());
                steps
                    .iter()
                    .for_each(|step| self.step(step, &mut body, Some("inside `repeat`")));
                let mut lists = Vec::new();
                for (name, (slot, kind)) in self
                    .visible_reads
                    .iter_mut()
                    .filter(|(_, (slot, _))| *slot >= first_slot)
                {
                    lists.push((*slot, self.reads.len()));
                    (*slot, *kind) = (self.reads.len(), Type::List(Box::new(kind.clone())));
                    self.reads.push(Slot {
                        name: (*name).into(),
                        kind: kind.clone(),
                    });
                }
                into.push(Step::Repeat { count, body, lists });
            }
        }
    }

    fn item(&mut self, item: &'t Item) -> Step {
        let (name, token) = match item {
            Item::Literal(text) => return Step::Literal(text.node.clone()),
            Item::Value(name, token) => (name, *token),
        };
        self.refuse_taken(name);
        let kind = match token {
            Token::Integer => Type::Integer,
            Token::Word => Type::Text,
            Token::Character => Type::Character,
        };
        self.visible_reads
            .insert(&name.node, (self.reads.len(), kind.clone()));
        self.reads.push(Slot {
            name: name.node.clone(),
            kind,
        });
        Step::Read(self.reads.len() - 1, token)
    }

    fn number(&mut self, written: &'t ast::Expr) -> Expr {
        self.clause(
            written,
            &Type::Integer,
            Scope::new("the input", Uses::NOTHING),
        )
    }

    fn count(&mut self, count: &'t Count<ast::Expr>, body: Steps, span: Span) -> Count<Expr> {
        if !reads_text(body) && self.tree.faults.is_empty() && !matches!(count, Count::Times(_)) {
            let fault = Fault::at(span, "this loop reads nothing, so it would never end")
                .label("no `read` or `grid` inside");
            self.report(fault.help("each round must take something from the input"));
        }
        match count {
            Count::Times(times) => Count::Times(self.number(times)),
            Count::UntilEnd => Count::UntilEnd,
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
        self.symbols_are_numbers = format == Format::Numbers || !characters;
        let (problem, help) = match format {
            Format::Characters if !characters && numbers => (
                "the grid is read as characters, but the tiles are numbers",
                "read it with `grid of numbers`",
            ),
            Format::Numbers if !numbers && characters => (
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

fn reads_text(steps: Steps) -> bool {
    steps.iter().any(|step| match &step.node {
        ast::Step::Read(_) | ast::Step::Grid { .. } => true,
        ast::Step::Repeat(_, body) | ast::Step::Cases(_, body) => reads_text(body),
        ast::Step::Fill { .. } | ast::Step::Put { .. } => false,
    })
}

pub(super) fn add_names_read<'t>(steps: &'t [Spanned<ast::Step>], names: &mut Vec<&'t ast::Name>) {
    for step in steps {
        match &step.node {
            ast::Step::Read(items) => names.extend(items.iter().filter_map(|item| match item {
                ast::Item::Value(name, _) => Some(name),
                ast::Item::Literal(_) => None,
            })),
            ast::Step::Repeat(_, body) | ast::Step::Cases(_, body) => add_names_read(body, names),
            _ => {}
        }
    }
}
