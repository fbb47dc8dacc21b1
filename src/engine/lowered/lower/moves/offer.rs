//! Turns a landing into a node, and offers it to the labels.

use super::super::expr::Point;
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::packing::Field;
use super::super::plan::{Labels, LoweredPlan, Parents, QueueKind};
use super::super::tables::Content;
use super::super::{COUNTS, FRESH, KEYED, LABELS, LATE, Lowering, NUMBERS, TAG, TIME};
use super::{LandingSummary, MoveContext, Sink};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Emit, Label, Range, Value, Width};

/// A landing, packed.
struct PackedLanding {
    /// With 0 as the number of its key.
    node: Value,
    key: Vec<Value>,
    /// Whether the key is the source's.
    keeps_key: Value,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn land(
        &mut self,
        context: &mut MoveContext,
        there: Point,
        cost: Value,
    ) -> Lowering<()> {
        if self.path == Value::FALSE {
            return Ok(());
        }
        if let Some(flag) = context.is_forced {
            let before = self.code.read(flag);
            let is_legal = self.undecided(self.path);
            let is_forced = self.code.or(before, is_legal);
            self.code.assign(flag, is_forced);
        }
        self.reach_of_landing(context, there)?;
        self.move_anchors(there);
        let mut index = self.safe_index(there).value;
        let mut step = self.known_way(self.source.cell, there);
        if !self.model.query.has_piece {
            (index, step) = (Value::ZERO, None);
        }
        if !self.source.pieces.is_empty() {
            index = self.move_piece(index);
            step = None;
        }
        match context.sink {
            Sink::Survey(survey) => {
                survey.landings.push(LandingSummary {
                    variant: context.id,
                    costs: self.code.possibilities(cost, self.path),
                    range: self.code.range_given(cost, self.path),
                    step,
                });
                self.emit_for_survey(index, cost);
            }
            Sink::Offer {
                plan,
                survey: _,
                cost: kernel_cost,
                products,
            } => {
                let tagged_steps = &mut products.tagged_steps;
                if plan.late.contains(&context.id) {
                    self.list_late(index, cost);
                    return Ok(());
                } else if let Some(kernel_cost) = *kernel_cost {
                    self.require_cost(cost, kernel_cost, plan);
                }
                let mut tag = LoweredPlan::START_TAG;
                if let (Parents::Tags, Some(step)) = (plan.parents, step) {
                    let delta = self.geometry().delta(step);
                    if !tagged_steps.contains(&delta) {
                        tagged_steps.push(delta);
                    }
                    tag = LoweredPlan::FIRST_TAG
                        + tagged_steps
                            .iter()
                            .take_while(|&&known| known != delta)
                            .count() as u8;
                }
                self.offer(plan, index, cost, tag)?;
            }
        }
        Ok(())
    }

    /// Emits every value of a landing, so that the builder can tell which codes of a state give the same landings.
    fn emit_for_survey(&mut self, index: Value, cost: Value) {
        let mut record = vec![index, cost];
        for (before, after) in self.source.state.iter().zip(&self.registers.state) {
            if before != after {
                record.extend(&after.fields);
            }
        }
        self.code.emit(Emit {
            when: self.path,
            label: None,
            list: FRESH,
            record,
        });
    }

    fn list_late(&mut self, index: Value, cost: Value) {
        let packed = self.pack(index);
        let total = self.code.add(self.elapsed, cost);
        let when = self.undecided(self.path);
        self.code.emit(Emit {
            when,
            label: None,
            list: LATE,
            record: [&[packed.node, total, self.source.node], &packed.key[..]].concat(),
        });
    }

    fn require_cost(&mut self, cost: Value, kernel_cost: i64, plan: &LoweredPlan) {
        // A cheaper move has claimed its node by now, so offering it again does no harm.
        let is_costliest = self.code.range_given(cost, self.path).high <= kernel_cost;
        if !is_costliest || plan.labels == Labels::Tallies {
            let is_for_this_kernel = self.code.with(Binary::Equal, cost, kernel_cost);
            self.require(is_for_this_kernel);
        }
    }

    fn put(&mut self, packed: &mut PackedLanding, field: Field, mut code: Value) {
        if field.is_rank {
            code = self.load(
                Content::Ranks(field.bits),
                code,
                Range::new(0, field.mask() as i64),
            );
        }
        let word = field
            .key_word
            .map_or(&mut packed.node, |word| &mut packed.key[word]);
        let shifted = self.code.with(Binary::ShiftLeft, code, field.shift.into());
        *word = self.code.add(*word, shifted);
    }

    fn pack(&mut self, index: Value) -> PackedLanding {
        let packing = self.packing();
        let mut packed = PackedLanding {
            node: Value::ZERO,
            key: vec![Value::ZERO; packing.key_words],
            keeps_key: self.code.constant(packing.cell.key_word.is_none().into()),
        };
        // By word of the key, and then of the node, the fields that stay as they are.
        let mut kept = vec![0; packing.key_words + 1];
        for (state, fields) in packing.fields.iter().enumerate() {
            for (place, &field) in fields.iter().enumerate() {
                let before = self.source.state[state].fields[place];
                let mut code = self.registers.state[state].fields[place];
                if let (Some(merged), true) = (&packing.merged[state], code != before) {
                    code = self.listed(code, merged.iter().copied());
                }
                if field.key_word.is_some() {
                    let is_same = self.code.equal(code, before);
                    packed.keeps_key = self.code.and(packed.keeps_key, is_same);
                }
                if code == before {
                    kept[field.key_word.unwrap_or(packing.key_words)] |=
                        field.mask() << field.shift;
                } else {
                    self.put(&mut packed, field, code);
                }
            }
        }
        for (word, mask) in kept.into_iter().enumerate() {
            let source = self.source_word(Some(word).filter(|&word| word < packing.key_words));
            let kept = self.code.with(Binary::And, source, mask as i64);
            let word = packed.key.get_mut(word).unwrap_or(&mut packed.node);
            *word = self.code.add(*word, kept);
        }
        self.put(&mut packed, packing.cell, index);
        packed
    }

    /// The label of the source's state on the cell with index 0.
    pub(super) fn row_of_source(&mut self) -> Value {
        let packing = self.packing();
        let states = ((1 << packing.label_bits) - 1) & !packing.cell.mask();
        self.code.with(Binary::And, self.source.node, states as i64)
    }

    /// As `Packing::reserve`.
    fn reserve(&mut self, node: Value) -> Value {
        let packing = self.packing();
        let budgets = self
            .code
            .with(Binary::ShiftRight, node, packing.label_bits.into());
        let [more, less] = packing
            .reserves
            .masks
            .map(|mask| self.code.with(Binary::And, budgets, mask as i64));
        let balance = self.code.subtract(more, less);
        self.code
            .with(Binary::Add, balance, packing.reserves.base as i64)
    }

    /// Whether the label of this index holds a reserve that dominates the node's.
    pub(super) fn is_dominated(&mut self, label: Value, width: Width, node: Value) -> Value {
        let held = self
            .code
            .load(LABELS, width, label, Range::new(0, width.greatest()));
        let reserve = self.reserve(node);
        if self.packing().budgets.len() == 1 {
            return self.code.at_most(reserve, held);
        }
        let guards = self.packing().reserves.guards as i64;
        let guarded = self.code.with(Binary::Or, held, guards);
        let difference = self.code.subtract(guarded, reserve);
        let unborrowed = self.code.with(Binary::And, difference, guards);
        self.code.with(Binary::Equal, unborrowed, guards)
    }

    /// Labels only ever rise, so a lower cost has a higher one.
    pub(super) fn cost_label(&mut self, cost: Value, width: Width) -> Value {
        let greatest = self.code.constant(width.greatest());
        self.code.subtract(greatest, cost)
    }

    fn offer(&mut self, plan: &LoweredPlan, index: Value, cost: Value, tag: u8) -> Lowering<()> {
        let packing = self.packing();
        let total = match plan.queue {
            QueueKind::Levels(_) => self.code.param(TIME, Self::COSTS),
            QueueKind::Buckets { shift: _ } if self.model.query.minimize_max => {
                self.code.binary(Binary::Max, self.elapsed, cost)
            }
            QueueKind::Buckets { shift: _ } => self.code.add(self.elapsed, cost),
        };
        let packed = self.pack(index);
        let mut record = vec![packed.node];
        if matches!(plan.queue, QueueKind::Buckets { shift: _ }) {
            record.push(total);
        }
        if plan.has_parent_in_record() {
            record.push(self.source.node);
        }
        // The search counts routes itself where costs vary.
        let is_unlabelled = matches!(plan.labels, Labels::CountedCosts(_));
        if packing.key_words > 0 || is_unlabelled {
            // A move that has a `set` seldom keeps its key, and needs no test for that.
            let seldom_keeps = self.code.known(packed.keeps_key).is_none()
                && !self.model.tiles.iter().any(|tile| !tile.sets.is_empty())
                && self.model.changed_cells.is_none()
                && self.model.block_steps().next().is_none();
            let numbers =
                ((1_u64 << packing.label_bits) - 1) >> packing.number_shift << packing.number_shift;
            let mut number = self
                .code
                .with(Binary::And, self.source.node, numbers as i64);
            let mut has_number = packed.keeps_key;
            if is_unlabelled || seldom_keeps && packing.short_key_bits.is_none() {
                has_number = Value::FALSE;
            } else if packing.short_key_bits.is_some() && has_number != Value::TRUE {
                let raised = self.code.load(
                    NUMBERS,
                    Width::U32,
                    packed.key[0],
                    Range::new(0, 1 << packing.number_bits()),
                );
                let known = self.code.with(Binary::Subtract, raised, 1);
                let known = self.code.with(Binary::Max, known, 0);
                number = self
                    .code
                    .with(Binary::ShiftLeft, known, packing.number_shift.into());
                has_number = self.code.binary(Binary::NotEqual, raised, Value::ZERO);
            }
            let needs_number = self.code.and_not(self.path, has_number);
            self.scoped(|this| {
                this.require(needs_number);
                // Working out a long key is worth a branch.
                if packing.key_words > 1 || packing.cell.key_word.is_none() && packing.key_words > 0
                {
                    this.branch(needs_number);
                }
                let when = this.undecided(this.path);
                let record = [&record[..], &packed.key].concat();
                this.code.emit(Emit {
                    when,
                    label: None,
                    list: KEYED,
                    record,
                });
                Ok(())
            })?;
            self.require(has_number);
            record[0] = self.code.add(number, packed.node);
        }
        let when = self.undecided(self.path);
        let is_unmarked = self.is_unmarked(plan, index);
        let mut when = self.code.assuming(when, is_unmarked);
        let label = self.label(plan, record[0], total, tag, &mut when);
        self.code.emit(Emit {
            when,
            label,
            list: FRESH,
            record,
        });
        Ok(())
    }

    /// True unless the cell is a wall whose label has been marked as reached.
    pub(super) fn is_unmarked(&mut self, plan: &LoweredPlan, index: Value) -> Value {
        if !plan.takes(Shortcuts::MARKED_WALLS) {
            return Value::TRUE;
        }
        let model = self.model;
        let kind = self.kind_as_read(index);
        self.by_tile(kind, |tile| !LoweredPlan::is_wall(model, tile))
    }

    /// `None` if the search sets the label, not the kernel. `when` is then narrowed to offers that can still pass.
    fn label(
        &mut self,
        plan: &LoweredPlan,
        node: Value,
        total: Value,
        tag: u8,
        when: &mut Value,
    ) -> Option<Label<Value>> {
        let packing = self.packing();
        let table = LABELS;
        let index = if packing.budgets.is_empty() {
            node
        } else {
            self.label_of(node)
        };
        Some(match plan.labels {
            Labels::Bytes => Label::Claim {
                table,
                index,
                tag: self.code.constant(tag.into()),
            },
            Labels::Bits => Label::Bit { table, index },
            Labels::Tallies => Label::Tally {
                table,
                index,
                tag: self.code.param(
                    TAG,
                    Range::new(LoweredPlan::FIRST_TAG.into(), u8::MAX.into()),
                ),
                counts: COUNTS,
                amount: self.routes_to_source(),
            },
            Labels::Costs(width) => Label::Raise {
                table,
                width,
                index,
                value: self.cost_label(total, width),
            },
            Labels::CountedCosts(_) => return None,
            Labels::Budgets(width) if plan.search_keeps_reserves => {
                let is_dominated = self.is_dominated(index, width, node);
                *when = self.code.and_not(*when, is_dominated);
                return None;
            }
            Labels::Budgets(width) => Label::Raise {
                table,
                width,
                index,
                value: self.reserve(node),
            },
        })
    }

    fn routes_to_source(&mut self) -> Value {
        let count = self
            .code
            .load(COUNTS, Width::I64, self.source.node, Range::ANY);
        let Some(modulus) = self.setting.kernel_key.options.modulus else {
            return count;
        };
        // A count that has saturated has no residue.
        let is_exact = self.code.with(Binary::NotEqual, count, -1);
        self.give_up_unless(is_exact);
        let whole = self.code.with(Binary::Divide, count, modulus);
        let taken = self.code.with(Binary::Multiply, whole, modulus);
        self.code.subtract(count, taken)
    }

    /// A lowerer for a kernel that runs once for each cell of the frame, before the search.
    pub fn prelude(&mut self) -> Lowerer<'_, 'a> {
        let mut prelude = self.sibling();
        prelude.is_prelude = true;
        let index = prelude.code.input(0, Range::ANY);
        prelude.source.node = index;
        prelude.source.cell = prelude.point_at(index, Reach::NONE);
        prelude.registers.stand(prelude.source.cell);
        prelude
    }
}
