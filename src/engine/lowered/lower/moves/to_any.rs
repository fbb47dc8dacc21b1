//! `to any`. The expander lists each source with its *link*, its side of an `==` or `!=` between the two ends.
//! An index gives the targets with that link, and a *lander* makes the move for each pair, with all its guards.

use super::super::expr::{Item, Point};
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::TargetIndex;
use super::super::{FORCED, FRESH, Lowering, Obstacle, SOURCES, UNFORCED};
use super::{MoveContext, Sink};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Emit, Range, Value};
use crate::lang::analysis::{self, Branch};
use crate::lang::model::Tiles;
use crate::lang::model::expr::Expr;

/// Which groups of targets a source tries.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Equal,
    Unequal,
}

/// One branch of a `to any`, as one expander lists it for one piece.
pub struct AnyMove {
    /// Its place in `Resources::targets`, and that of its kernel in `Lowered::landers`.
    pub index: usize,
    pub lander: usize,
    pub link: Link,
    /// Whether a source may leave a group to one in the same state that costs no more, with its fee.
    pub is_shared: bool,
    pub keeps_state: bool,
    pub is_forced: bool,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn land_on_any(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        tiles: &Tiles,
    ) -> Lowering<()> {
        let rule = context.rule;
        if let Some(set) = analysis::listed_targets(rule)
            && context.takes(Shortcuts::LISTED_TARGETS, self)
        {
            return self.land_on_members(context, tiles, set);
        }
        if let Some(choice) = rule.choices.first() {
            // A lander would not know what was chosen.
            return Err(Obstacle::new(
                "this choice stands beside a `to any`",
                choice.items.span,
            ));
        }
        let options = self.setting.kernel_key.options;
        if rule.forced && options.count {
            return Err(Obstacle::new(
                "routes are counted, and this move is forced",
                rule.span,
            ));
        }
        let is_indexed = context.takes(Shortcuts::INDEXED_TARGETS, self);
        let shared = analysis::branches(rule, self.model)
            .filter(|_| is_indexed && !rule.forced && !options.needs_all_routes())
            .filter(|_| context.takes(Shortcuts::SHARED_TARGETS, self));
        let is_shared = shared.is_some();
        let branches = shared.unwrap_or_else(|| match is_indexed {
            true => vec![analysis::conjunct_branch(rule, self.model)],
            false => vec![Branch::default()],
        });
        let lander = self.lander(context, tiles)?;
        if rule.forced {
            let is_unforced = self.code.param(UNFORCED, Range::TRUTH);
            self.path = self.code.and_not(self.path, is_unforced);
        }
        for (place, branch) in branches.iter().enumerate() {
            let index = self.target_index(context, place, branch, tiles)?;
            let mut id = 0;
            if let Sink::Offer { products, .. } = context.sink {
                id = products.any_moves.len();
                products.any_moves.push(AnyMove {
                    index,
                    lander,
                    link: match branch.link {
                        Some(link) if !link.is_equal => Link::Unequal,
                        _ => Link::Equal,
                    },
                    is_shared,
                    keeps_state: analysis::keeps_state(rule, self.model),
                    is_forced: rule.forced,
                });
            }
            self.scoped(|this| this.list_source(context, branch, id))?;
        }
        Ok(())
    }

    fn land_on_members(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        tiles: &Tiles,
        set: &Expr,
    ) -> Lowering<()> {
        let targets = self.items_of(set)?;
        context.trailing = &context.rule.trailing[1..];
        self.for_each(
            targets,
            set,
            &|_| Value::TRUE,
            &mut |this, target| match target {
                Item::Point(there) => this.try_target(context, tiles, there),
                Item::Number(_) | Item::List(_) => unreachable!("it is a set of cells"),
            },
        )
    }

    fn try_target(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        tiles: &Tiles,
        there: Point,
    ) -> Lowering<()> {
        let is_here = self.points_are_equal(there, self.source.cell);
        let is_wanted = self.is(there, tiles);
        let mut is_target = self.code.and_not(is_wanted, is_here);
        if self.model.margin.is_some() {
            let is_on_board = self.lies_within(there, [0; 3]);
            is_target = self.code.and(is_target, is_on_board);
        }
        self.under(is_target, |this| {
            this.with_registers(|this| this.single_step(context, there))
        })
    }

    /// Gives its place in `Products::landers`. A survey takes it into its own code.
    fn lander(&mut self, context: &mut MoveContext<'_, '_, 'a>, tiles: &Tiles) -> Lowering<usize> {
        let target = |this: &mut Lowerer| {
            let index = this.code.input(2, Range::ANY);
            this.point_at(index, Reach::NONE)
        };
        if let Sink::Survey(survey) = context.sink {
            survey.has_any_moves = true;
            let there = target(self);
            return self.try_target(context, tiles, there).map(|()| 0);
        }
        let (mover, turn) = (self.mover, self.registers.turn);
        let mut lander = self.sibling();
        lander.elapsed = lander.code.input(1, Self::COSTS);
        lander.unpack_source(Reach::NONE);
        lander.stand_on_piece(mover);
        lander.begin_move(context.rule, context.offset, turn)?;
        let there = target(&mut lander);
        let has_landed = context
            .is_forced
            .map(|_| lander.code.variable(Value::FALSE, Range::TRUTH));
        let outer_flag = std::mem::replace(&mut context.is_forced, has_landed);
        lander.try_target(context, tiles, there)?;
        context.is_forced = outer_flag;
        if let Some(has_landed) = has_landed {
            let emit = Emit {
                when: lander.code.read(has_landed),
                label: None,
                list: FORCED,
                record: vec![lander.source.node],
            };
            lander.code.emit(emit);
        }
        let kernel = lander.finish(3);
        let Sink::Offer { products, .. } = context.sink else {
            unreachable!("a survey has returned");
        };
        products.landers.push(kernel);
        Ok(products.landers.len() - 1)
    }

    fn require_tests(&mut self, tests: &[(&Expr, bool)]) -> Lowering<()> {
        for &(test, truth) in tests {
            let holds = self.truth(test)?;
            let holds = if truth { holds } else { self.code.not(holds) };
            self.require(holds);
        }
        Ok(())
    }

    /// Cells off the frame may share a link, which only makes a lander try more pairs.
    fn link(&mut self, side: Option<&Expr>) -> Lowering<Value> {
        Ok(match side.map(|side| self.item(side)).transpose()? {
            Some(Item::Number(number)) => self.packed(number),
            Some(Item::Point(point)) => self.index_on_frame(Point::at(point.coordinates)),
            Some(Item::List(_)) | None => Value::ZERO,
        })
    }

    /// Gives its place in `Resources::targets`.
    fn target_index(
        &mut self,
        context: &MoveContext<'_, '_, 'a>,
        place: usize,
        branch: &Branch,
        tiles: &Tiles,
    ) -> Lowering<usize> {
        let name = (context.id, place);
        if let Some(known) = self
            .resources
            .targets
            .iter()
            .position(|index| index.branch == name)
        {
            return Ok(known);
        }
        let turn = self.registers.turn;
        let mut prelude = self.prelude();
        prelude.begin_move(context.rule, context.offset, turn)?;
        prelude.require_tests(&branch.target.tests)?;
        let link = prelude.link(branch.link.map(|link| link.target))?;
        prelude.code.emit(Emit {
            when: prelude.path,
            label: None,
            list: FRESH,
            record: vec![prelude.source.node, link],
        });
        let kernel = prelude.finish(1);
        let tiles = self.model.possible_sources(tiles);
        self.resources
            .targets
            .push(TargetIndex::new(name, tiles, kernel));
        Ok(self.resources.targets.len() - 1)
    }

    fn list_source(
        &mut self,
        context: &MoveContext<'_, '_, 'a>,
        branch: &Branch,
        id: usize,
    ) -> Lowering<()> {
        self.require_tests(&branch.source.tests)?;
        self.branch(self.path);
        let mut fee = Value::ZERO;
        for cost in &branch.source.costs {
            let amount = self.amount(cost, Value::TRUE)?;
            fee = self.add_costs(fee, amount, cost.span);
        }
        let link = self.link(branch.link.map(|link| link.source))?;
        let when = self.undecided(self.path);
        // Whether it is legal is known only later. If it is not, the node is expanded once more.
        if let Some(flag) = context.is_forced {
            let before = self.code.read(flag);
            let is_forced = self.code.binary(Binary::Or, before, when);
            self.code.assign(flag, is_forced);
        }
        let record = vec![
            self.source.node,
            self.elapsed,
            self.code.constant(id as i64),
            link,
            fee,
        ];
        self.code.emit(Emit {
            when,
            label: None,
            list: SOURCES,
            record,
        });
        Ok(())
    }
}
