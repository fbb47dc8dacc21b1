//! Lowers the moves, in the order that `moves` runs their clauses.

mod block;
mod distances;
mod goal;
mod offer;
mod rider;
mod slide;
mod step;
mod to_any;

use super::geometry::Reach;
use super::lowerer::{Lowerer, Part};
use super::plan::{LoweredPlan, QueueKind};
use super::{DEFERRED, Lowering, Obstacle, STOPS, TIME, decline};
use crate::base::cell::Offset;
use crate::base::error::Span;
use crate::base::limits;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Emit, Kernel, Range, Value, Variable, Width};
use crate::lang::model::expr::{Collection, Element, Expr, Op, Uses};
use crate::lang::model::{Choice, Move, Repeat, To};
use crate::semantics::moves::VariantId;
pub use to_any::{AnyMove, Link};

/// What the survey saw of one place at which a move can land.
pub struct LandingSummary {
    pub variant: VariantId,
    /// What it can cost, in rising order, if that is few things.
    pub costs: Option<Vec<i64>>,
    pub range: Range,
    /// How far it moves, if that is the same everywhere.
    pub step: Option<Offset>,
}

#[derive(Default)]
pub struct Survey {
    pub landings: Vec<LandingSummary>,
    /// The variants that are left to `Moves`.
    pub deferred: Vec<VariantId>,
    pub has_any_moves: bool,
    /// The riders that could stop at a cell that has been reached, if the labels held costs.
    pub has_stopping_riders: bool,
    pub has_skipping_riders: bool,
    pub possible_fault: Option<Span>,
    /// By state and then by code, the first code that no move or goal tells apart from it.
    pub merged: Vec<Option<Vec<i64>>>,
    pub shortcuts: Shortcuts,
}

/// What lowering the expanders makes besides them. `Lowered` describes each.
#[derive(Default)]
pub struct Products {
    pub tagged_steps: Vec<i64>,
    pub any_moves: Vec<AnyMove>,
    pub landers: Vec<Kernel>,
}

/// Where landings go.
pub enum Sink<'s> {
    Survey(&'s mut Survey),
    Offer {
        plan: &'s LoweredPlan,
        survey: &'s Survey,
        /// With levels, the one cost that this kernel makes moves of.
        cost: Option<i64>,
        products: &'s mut Products,
    },
}

/// The move under way.
pub struct MoveContext<'m, 's, 'a> {
    pub sink: &'m mut Sink<'s>,
    pub id: VariantId,
    pub rule: &'a Move,
    pub offset: Offset,
    /// For a forced move, the flag that a landing raises.
    pub is_forced: Option<Variable>,
    /// Its trailing guards that still have to be tested.
    pub trailing: &'a [Expr],
}

impl MoveContext<'_, '_, '_> {
    /// Says whether a shortcut is switched on, and notes that the kernel takes it.
    fn takes(&mut self, shortcut: Shortcuts, lowerer: &Lowerer) -> bool {
        let is_allowed = lowerer.machine.shortcuts().allows(shortcut);
        if let (true, Sink::Survey(survey)) = (is_allowed, &mut *self.sink) {
            survey.shortcuts |= shortcut;
        }
        is_allowed
    }
}

/// Whether a guard seldom holds, so that a branch round the rest of the move is rarely taken.
pub fn is_rare(guard: &Expr) -> bool {
    let is_place = |arg: &Expr| arg.uses.intersects(Uses::HERE | Uses::THERE) && arg.ty.is_point();
    let equates_cells = guard.op == Op::Equal && guard.args.iter().any(is_place);
    equates_cells || guard.op == Op::Contains(Collection::Set(Element::Cell))
}

impl<'a> Lowerer<'_, 'a> {
    pub fn survey(&mut self) -> Lowering<Survey> {
        let mut survey = Survey::default();
        self.unpack_source(Reach::NONE);
        self.elapsed = self.code.input(1, Self::COSTS);
        self.scoped(|this| this.all_moves(&mut Sink::Survey(&mut survey)))?;
        self.part = Some(Part::Goal);
        self.emit_if_any_is_goal()?;
        self.part = None;
        self.emit_estimate()?;
        survey.possible_fault = self.possible_fault;
        let states = self.packing().forms.iter().zip(&self.source.state);
        let merged = states.map(|(form, codes)| {
            let code = codes.fields[0];
            let is_source = form.choices().is_some() && self.code.source(code) == Some(code);
            is_source.then(|| self.code.representatives(code))
        });
        survey.merged = merged.collect();
        Ok(survey)
    }

    pub fn expander(mut self, mut sink: Sink) -> Lowering<Kernel> {
        let Sink::Offer {
            plan,
            survey: _,
            cost,
            products: _,
        } = &sink
        else {
            unreachable!("a survey makes no kernel");
        };
        let plan = *plan;
        let inputs = if matches!(plan.queue, QueueKind::Levels(_)) {
            1
        } else {
            2
        };
        self.elapsed = match *cost {
            Some(cost) => {
                let time = self.code.param(TIME, Range::new(cost, Self::COSTS.high));
                self.code.with(Binary::Subtract, time, cost)
            }
            None => self.code.input(1, Self::COSTS),
        };
        self.unpack_source(Reach::NONE);
        // A node outside is a dead end. It is expanded only if the search does not stop at it.
        let meets_outside =
            self.model.exits() && (plan.is_exhaustive || self.model.query.goal.when().is_some());
        self.scoped(|this| {
            if meets_outside {
                let index = this.safe_index(this.source.cell).value;
                let kind = this.kind_as_read(index);
                let is_inside = this.by_tile(kind, |tile| tile.is_some());
                this.branch(is_inside);
            }
            if this.setting.kernel_key.options.has_stops {
                let index = this.safe_index(this.source.cell).value;
                let is_stop = this.code.load(STOPS, Width::U8, index, Range::TRUTH);
                let goes_on = this.code.not(is_stop);
                this.branch(goes_on);
            }
            this.all_moves(&mut sink)
        })?;
        // A table by cell covers only the frame.
        if plan.takes(Shortcuts::CELL_TABLE) && !meets_outside {
            return Ok(self.finish_with_cell_tables(inputs));
        }
        Ok(self.finish(inputs))
    }

    fn all_moves(&mut self, sink: &mut Sink) -> Lowering<()> {
        if self.model.has_forced_move() {
            let flag = self.code.variable(Value::FALSE, Range::TRUTH);
            self.for_each_piece(|this| this.moves_of(Some(flag), sink))?;
            let is_forced = self.code.read(flag);
            let is_free = self.code.not(is_forced);
            self.branch(is_free);
        }
        self.for_each_piece(|this| this.moves_of(None, sink))
    }

    /// Lowers the forced moves, or the others.
    fn moves_of(&mut self, is_forced: Option<Variable>, sink: &mut Sink) -> Lowering<()> {
        for id in (0..self.variants.len()).map(VariantId::new) {
            let variant = self.variants[id.index()].clone();
            let rule = variant.rule;
            if rule.forced != is_forced.is_some() || !rule.forced && !sink.wants(id) {
                continue;
            }
            self.part = None;
            self.is_within_budget()?;
            let words = self.code.local_words();
            let mut context = MoveContext {
                sink,
                id,
                rule,
                offset: variant.offset,
                is_forced,
                trailing: &rule.trailing,
            };
            self.with_registers(|this| {
                this.begin_move(rule, variant.offset, variant.turn)?;
                this.scoped(|this| this.choose_and_make(&mut context))
            })?;
            self.code.release_arrays(words);
        }
        Ok(())
    }

    fn begin_move(
        &mut self,
        rule: &Move,
        offset: Offset,
        turn: crate::base::cell::Turn,
    ) -> Lowering<()> {
        let Some(dir) = self.offset(offset) else {
            return Err(Obstacle::new("this move goes too far", rule.span));
        };
        self.registers.dir = dir;
        self.registers.turn = turn;
        Ok(())
    }

    /// If the move is left to `Moves`, how many of its leading guards the kernel tests.
    fn guards_before_deferring(&self, rule: &Move) -> Option<usize> {
        let mut deferred = self.setting.by_clauses.moves.iter();
        deferred
            .rfind(|(span, _)| *span == rule.span)
            .map(|&(_, guards)| guards)
    }

    fn choose_and_make(&mut self, context: &mut MoveContext<'_, '_, 'a>) -> Lowering<()> {
        let rule = context.rule;
        let is_deferred = self.guards_before_deferring(rule).is_some();
        self.part = Some(Part::Move(rule.span, 0));
        self.choose(
            context,
            if is_deferred { &[] } else { &rule.choices },
            limits::CHOICES as i64,
        )
    }

    /// Makes the move once for each way to make these choices, of which there may be so many.
    fn choose(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        choices: &[Choice],
        most: i64,
    ) -> Lowering<()> {
        let Some((
            Choice {
                items: each,
                is_origin,
            },
            later,
        )) = choices.split_first()
        else {
            context.trailing = &context.rule.trailing;
            return self.with_registers(|this| this.make(context));
        };
        let items = self.exactly(|this| this.items_over(each.over, &each.args, false))?;
        let count = if *is_origin {
            1
        } else {
            self.most_items(&items)
        };
        if count > most {
            return decline(&each.args[0], "this may give very many choices");
        }
        let piece = self.source.cell;
        self.for_each(items, &each.args[0], &|_| Value::TRUE, &mut |this, item| {
            this.is_within_budget()?;
            if *is_origin {
                this.source.cell = item.cell();
                (this.registers.here, this.registers.there) = (item.cell(), item.cell());
            }
            this.locals[each.local] = Some(item);
            this.choose(context, later, most / count.max(1))
        })?;
        self.source.cell = piece;
        Ok(())
    }

    fn make(&mut self, context: &mut MoveContext<'_, '_, 'a>) -> Lowering<()> {
        // No `..`: a new clause must be lowered here or in `step`, or else declined.
        let Move {
            name: _,
            span: _,
            labels: _,
            offsets: _,
            forced: _,
            each: _,
            trailing: _,
            cost: _,
            cost_each: _,
            sets: _,
            leading,
            to,
            repeat,
            wait: _,
            choices,
            block: _,
        } = context.rule;
        let rule = context.rule;
        // A guard that sees a choice cannot be tested ahead of `Moves`.
        let tested = |guards| if choices.is_empty() { guards } else { 0 };
        let deferred = self.guards_before_deferring(rule);
        for place in 0..deferred.unwrap_or(leading.len()) {
            self.part = Some(Part::Move(rule.span, tested(place)));
            if !self.guards(&leading[place..=place])? {
                return Ok(());
            }
        }
        self.part = Some(Part::Move(rule.span, tested(leading.len())));
        if deferred.is_some() {
            return self.defer(context);
        }
        match (to, repeat) {
            (To::Any(tiles), _) => self.land_on_any(context, tiles),
            (To::Offset | To::Cell(_), Repeat::Once) => {
                let there = self.aim(context.rule, self.source.cell)?;
                self.single_step(context, there)
            }
            (To::Offset | To::Cell(_), Repeat::Slide(test)) => self.slide(context, test.as_ref()),
            (To::Offset | To::Cell(_), Repeat::Counted(least, most)) => {
                self.ride(context, least, most.as_ref())
            }
        }
    }

    /// Requires the guards of a whole move. Says whether they can all hold.
    fn guards(&mut self, guards: &'a [Expr]) -> Lowering<bool> {
        for guard in guards {
            if self.path == Value::FALSE {
                break;
            }
            let holds = self.truth(guard)?;
            if is_rare(guard) {
                self.branch(holds);
            } else {
                self.require(holds);
            }
        }
        Ok(self.path != Value::FALSE)
    }

    /// Leaves the move to `Moves`.
    fn defer(&mut self, context: &mut MoveContext) -> Lowering<()> {
        if context.rule.forced {
            // The kernel has to know whether it is legal.
            self.part = None;
            return Err(self
                .setting
                .by_clauses
                .obstacle
                .clone()
                .expect("it has been left for a reason"));
        }
        if let Sink::Survey(survey) = context.sink {
            survey.deferred.push(context.id);
        }
        let variant = self.code.constant(context.id.index() as i64);
        self.branch(self.path);
        let record = vec![self.source.node, variant, self.elapsed];
        self.code.emit(Emit {
            when: Value::TRUE,
            label: None,
            list: DEFERRED,
            record,
        });
        Ok(())
    }
}

impl Sink<'_> {
    /// Whether this kernel makes a variant.
    fn wants(&self, variant: VariantId) -> bool {
        let Self::Offer {
            plan,
            survey,
            cost: Some(cost),
            products: _,
        } = self
        else {
            return true;
        };
        let mut landings = survey
            .landings
            .iter()
            .filter(|landing| landing.variant == variant)
            .peekable();
        if landings.peek().is_none() || plan.late.contains(&variant) {
            // It is deferred or late, or it never lands but may still meet a fault.
            return plan.queue.kernel_costs()[0] == Some(*cost);
        }
        landings.any(|landing| {
            landing
                .costs
                .as_ref()
                .is_none_or(|costs| costs.contains(cost))
        })
    }
}
