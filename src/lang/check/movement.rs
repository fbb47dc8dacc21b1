//! Moves.

use super::built_in;
use super::declarations::declared_again;
use super::names::state_type;
use super::scope::PieceView;
use super::{Checker, Scope, Type};
use crate::base::cell::Offset;
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Collection, Element, Expr, Op, Over, Uses};
use crate::lang::model::{
    Assignment, BlockStep, Choice, Items, Labels, Model, Move, Offsets, Repeat, To,
};
use crate::lang::syntax::ast::{self, Clause, Name, Spanned};

/// What a clause may use before the step is known.
const LEAVING: Uses = Uses::HERE
    .union(Uses::DIR)
    .union(Uses::TURN)
    .union(Uses::STATE)
    .union(Uses::MAPS)
    .union(Uses::TILE_COST);
pub const STEP: Uses = LEAVING.union(Uses::THERE);

/// The clauses that a move has at most one of, and that have a default.
#[derive(Default)]
struct Defaulted {
    to: Option<To>,
    repeat: Option<(Repeat, Span)>,
    labels: Option<Labels>,
    block: Option<Vec<BlockStep>>,
}

impl<'t> Checker<'t> {
    pub(super) fn movement(&mut self, written: &'t ast::Move) -> Move {
        self.searches
            .enter(written.name.span, || "a `move` of its own".into());
        let mut rule = Move {
            name: written.name.node.as_str().into(),
            span: written.name.span,
            offsets: self.offsets(&written.offsets, Uses::SEARCHES),
            leading: Vec::new(),
            each: Vec::new(),
            trailing: Vec::new(),
            cost: None,
            cost_each: None,
            wait: None,
            sets: Vec::new(),
            to: To::Offset,
            repeat: Repeat::Once,
            forced: written
                .clauses
                .iter()
                .any(|clause| matches!(clause.node, Clause::Forced)),
            labels: Labels::Texts(Vec::new()),
            choices: Vec::new(),
            block: Vec::new(),
        };
        if rule.offsets.is_empty() {
            rule.offsets.push(Offsets::Turned(
                Expr::leaf(Op::Offset(Offset::STAY), Type::Offset, rule.span),
                1,
            ));
        }
        let mut given = Defaulted::default();
        let outer_view = self.piece_view;
        self.origin(written, &mut rule);
        self.choices(written, &mut rule);
        for clause in &written.clauses {
            self.move_clause(clause, &mut rule, &mut given);
        }
        if let (Some(To::Any(_)), Some((_, span))) = (&given.to, &given.repeat) {
            let fault = Fault::at(*span, "a move with `to any` cannot repeat").label("remove this");
            self.report(fault.help("one step already reaches every such cell"));
        }
        rule.to = given.to.unwrap_or(match self.piece_view {
            // It has a direction, but takes no step.
            PieceView::Absent => To::Cell(Expr::leaf(Op::Here, Type::Cell, rule.span)),
            PieceView::Usual | PieceView::Moved => To::Offset,
        });
        rule.repeat = given.repeat.map_or(Repeat::Once, |(repeat, _)| repeat);
        rule.labels = given.labels.unwrap_or(rule.labels);
        self.locals.clear();
        self.piece_view = outer_view;
        rule.block = given.block.unwrap_or_default();
        rule.block.extend(self.after_block());
        rule
    }

    /// Checks `from any`, or refuses the clauses that a move cannot have without it.
    fn origin(&mut self, written: &'t ast::Move, rule: &mut Move) {
        let has_piece = self.declared.has_piece();
        let mut origin = None;
        for Spanned { node, span } in &written.clauses {
            if let Clause::FromAny(names) = node {
                let tiles = self.union(names);
                self.once(&mut origin, (tiles, *span), "from any", *span);
            }
        }
        let Some((tiles, span)) = origin else {
            let steps = written
                .clauses
                .iter()
                .filter(|clause| !has_piece && takes_step(&clause.node));
            for clause in steps {
                let fault = Fault::at(
                    clause.span,
                    "under `start with board`, a move without `from any` takes no step",
                );
                self.report(
                    fault
                        .label("is about a step")
                        .help("say where the move begins, as in `from any peg`"),
                );
            }
            return;
        };
        if has_piece && self.tree.faults.is_empty() {
            let fault = Fault::at(span, "`from any` needs `start with board`")
                .label("the move begins at the piece");
            self.report(
                fault.help(
                    "to act on any cell while the piece stays, write `choose c in now(TILES)`",
                ),
            );
        }
        self.piece_view = PieceView::Usual;
        let cells =
            Expr::leaf(Op::All(tiles), Type::Set(Element::Cell), span).through(Op::Now(tiles));
        let items = Items {
            name: "here".into(),
            over: Over::Items(Collection::Set(Element::Cell)),
            args: vec![cells],
            local: self.new_local_slot(),
            item: Type::Cell,
            span,
        };
        rule.choices.push(Choice {
            items,
            is_origin: true,
        });
    }

    /// Declares the names of the `choose` clauses, which every other clause sees.
    fn choices(&mut self, written: &'t ast::Move, rule: &mut Move) {
        for clause in &written.clauses {
            let Clause::Choose(each) = &clause.node else {
                continue;
            };
            if self
                .locals
                .iter()
                .any(|(local, _)| *local == each.variable.node)
            {
                self.report(declared_again("choice", &each.variable));
            }
            self.scope = Scope::new("`choose`", LEAVING);
            if let Ok(items) = self.each_item(each) {
                rule.choices.push(Choice {
                    items,
                    is_origin: false,
                });
            }
        }
    }

    fn move_clause(&mut self, clause: &'t Spanned<Clause>, rule: &mut Move, given: &mut Defaulted) {
        let span = clause.span;
        match &clause.node {
            Clause::When(test) => self.move_guard(test, rule),
            Clause::WhenEach(test) => self
                .guard(test, Scope::new("`when each`", STEP))
                .split_into(&mut rule.each),
            Clause::Blockers(offsets) => {
                for offset in offsets {
                    let offset =
                        self.clause(offset, &Type::Offset, Scope::new("`blocker`", LEAVING));
                    let is_solid = self.near(offset).inside(Op::Is(self.solid), Type::Bool);
                    rule.each.push(is_solid.through(Op::Not));
                }
            }
            Clause::Cost(cost) => {
                let cost = self.integer(cost, "a move's `cost`", STEP);
                self.once(&mut rule.cost, cost, "cost", span);
            }
            Clause::CostEach(cost) => {
                let cost = self.integer(cost, "a move's `cost`", STEP);
                self.once(&mut rule.cost_each, cost, "cost", span);
            }
            Clause::Set(state, value) => self.assignment(state, value, STEP, &mut rule.sets),
            Clause::To(cell) => {
                let cell = self.clause(cell, &Type::Cell, Scope::new("`to`", LEAVING));
                self.once(&mut given.to, To::Cell(cell), "to", span);
            }
            Clause::ToAny(names) => {
                let tiles = self.union(names);
                self.once(&mut given.to, To::Any(tiles), "to", span);
            }
            Clause::Repeat(least, most) => {
                let mut bound = |bound| self.integer(bound, "the range of `repeat`", LEAVING);
                let range = Repeat::Counted(bound(least), most.as_ref().map(bound));
                self.once(&mut given.repeat, (range, span), "repeat", span);
            }
            Clause::Slide(test) => {
                let scope = Scope::new("`repeat while`", STEP);
                let test = test.as_ref().map(|it| self.clause(it, &Type::Bool, scope));
                let slide = (Repeat::Slide(test), span);
                self.once(&mut given.repeat, slide, "repeat", span);
            }
            Clause::Wait(time) => {
                let time = self.integer(time, "`wait until`", STEP);
                self.refuse_wait(rule.forced, span);
                self.once(&mut rule.wait, time, "wait until", span);
            }
            Clause::Labels { texts, with_braces } => {
                if let Some(span) = with_braces {
                    self.warn(label_with_braces(*span));
                }
                self.once(
                    &mut given.labels,
                    Labels::Texts(texts.clone()),
                    "label",
                    span,
                );
            }
            Clause::LabelTemplates(templates) => {
                let scope = Scope::new("a label", LEAVING);
                let templates = templates
                    .iter()
                    .map(|text| self.clause(text, &Type::Text, scope));
                let labels = Labels::Templates(templates.collect());
                self.once(&mut given.labels, labels, "label", span);
            }
            Clause::Then(steps) => {
                let block = self.then_block(steps);
                self.once(&mut given.block, block, "then", span);
            }
            Clause::Forced
            | Clause::FromAny(_)
            | Clause::Choose(_)
            | Clause::Value(_)
            | Clause::Destructible { .. } => {}
        }
    }

    fn move_guard(&mut self, test: &'t ast::Expr, rule: &mut Move) {
        let scope = if rule.forced {
            Scope::new("a forced move", STEP)
        } else {
            Scope::new("a move", STEP | Uses::ELAPSED)
        };
        let guard = self.guard(test, scope);
        if rule.trailing.is_empty() && !guard.uses.intersects(Uses::THERE) {
            guard.split_into(&mut rule.leading);
        } else {
            guard.split_into(&mut rule.trailing);
        }
    }

    fn refuse_wait(&mut self, is_forced: bool, span: Span) {
        let (problem, help) = if is_forced {
            (
                "be `forced`",
                "a forced move is made at once; keep the time in a `state` instead",
            )
        } else if self.declared.minimize_max {
            (
                "be used with `minimize max`",
                "time passes only where the costs of moves add up; write `minimize sum`",
            )
        } else {
            return;
        };
        self.report(
            Fault::at(span, format!("a move that waits cannot {problem}"))
                .label("waits")
                .help(help),
        );
    }

    pub(super) fn offsets(
        &mut self,
        written: &'t [Offsets<ast::Expr>],
        more: Uses,
    ) -> Vec<Offsets<Expr>> {
        let scope = Scope::only("offsets", Uses::READS | Uses::BOARD | Uses::LOCALS | more);
        let check = |offsets: &'t Offsets<ast::Expr>| match offsets {
            Offsets::Turned(offset, turns) => {
                Offsets::Turned(self.clause(offset, &Type::Offset, scope), *turns)
            }
            Offsets::Within(reach) => Offsets::Within(self.clause(reach, &Type::Integer, scope)),
        };
        written.iter().map(check).collect()
    }

    pub(super) fn assignment(
        &mut self,
        name: &Name,
        value: &'t ast::Expr,
        sees: Uses,
        sets: &mut Vec<Assignment>,
    ) {
        let states = &self.declared.states;
        let Some((state, _, written)) = states.get_full(name.node.as_str()) else {
            let known: Vec<&str> = states.keys().copied().collect();
            self.unknown(
                "state",
                &name.node,
                name.span,
                &known,
                "declare it, as in `state keys: set of 0..5 = {}`",
            );
            return;
        };
        if sets.iter().any(|set| set.state == state) {
            let fault = Fault::at(name.span, format!("`{}` is already set here", name.node))
                .label("set again");
            self.report(fault.help("all the `set`s apply at once, so join the two into one"));
        }
        if matches!(&value.form, ast::ExprForm::Name(same) if *same == name.node)
            && built_in::names().any(|built_in| built_in == name.node)
        {
            let message = format!("the state `{}` hides the built-in value", name.node);
            let fault = Fault::at(value.span, message).label("this is the state itself");
            self.report(fault.help("give the state another name"));
        }
        let scope = Scope::new("`set`", sees | Uses::TILE_COST);
        let value = self.clause(value, &state_type(&written.domain), scope);
        sets.push(Assignment { state, value });
    }

    pub(super) fn warn_of_passed_sets(&mut self, model: &Model) {
        let Some(tile) = model.tiles.iter().find(|tile| !tile.sets.is_empty()) else {
            return;
        };
        for rule in model.moves.iter().filter(|rule| rule.repeats()) {
            self.warn(
                Fault::at(rule.span, format!("`{}` can pass over `{}` without running its `set`", rule.name, tile.name))
                    .label("this move repeats")
                    .help("only the tile on which a move ends changes the state; to stop at each cell, slide with a `forced` move"),
            );
        }
    }
}

fn takes_step(clause: &Clause) -> bool {
    use Clause::{Blockers, CostEach, Repeat, Slide, To, ToAny, WhenEach};
    matches!(
        clause,
        To(_) | ToAny(_) | Repeat(..) | Slide(_) | Blockers(_) | WhenEach(_) | CostEach(_)
    )
}

fn label_with_braces(span: Span) -> Fault {
    Fault::at(span, "a label is printed as it stands, braces and all")
        .label("a template only in a move that has `choose`")
        .help(r#"to print the cells of a route, write `{join(c in path: "{c.row},{c.col}", " ")}` in `output`; a plain brace is `\{`"#)
}
