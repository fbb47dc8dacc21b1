//! Lowers the moves of a case to kernels over flat cell indices and packed states.
//!
//! `moves` says what a move means. This is a second, faster reading of the same clauses, so it is
//! cautious: it declines rules that it does not know, and its kernels fail at any fault, leaving the
//! message to `moves`.
//!
//! The moves are lowered twice. A *survey* finds their costs and offsets, from which the plan follows:
//! the queue, the labels and the shortcuts. Then they are lowered again for that plan.
//!
//! A *node* is a cell and a state in one word (`packing`). Each state gets a field; a set of cells is a mask over
//! the cells that it can hold, or a short sorted list (`forms`). A `to any` over tiles is *deferred*: the kernel
//! tests its leading guards, and `Moves` lists its landings. A `map` has a kernel of its own.

mod constant;
mod expr;
mod forms;
mod geometry;
mod kernel_key;
mod lowerer;
mod moves;
mod output;
mod packing;
mod plan;
mod tables;

use crate::base::error::Obstacle;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Compiling, Kernel, ListId, ParamId, TableId};
use crate::lang::model::Goal;
use crate::lang::model::expr::Expr;
use crate::semantics::moves::Moves;
pub use forms::Universes;
pub use geometry::Geometry;
use geometry::Reach;
pub use kernel_key::{KernelKey, SearchOptions};
use lowerer::{Lowerer, Setting};
use moves::Sink;
pub use output::work_out_aggregates;
pub use packing::{MOST_KEYS, Packing};
pub use plan::{Goals, Labels, LoweredPlan, Parents, QueueKind};
use tables::Resources;
pub use tables::{StateLayout, Unbound, paint};

/// The records of nodes whose labels passed: the node, then its cost if the queue has buckets, then
/// its parent if parents are logged.
pub const FRESH: ListId = ListId(0);
/// Like `FRESH`, for nodes that the kernel cannot label, followed by the state's key if it has one.
pub const KEYED: ListId = ListId(1);
/// The moves that are left to `Moves`: a node, a variant and the node's cost.
pub const DEFERRED: ListId = ListId(2);
/// The goals among a batch: a node and its cost.
pub const GOALS: ListId = ListId(3);
pub const LISTS: usize = 4;

pub const LABELS: TableId = TableId(0);
/// By node, how many cheapest routes reach it.
pub const COUNTS: TableId = TableId(1);
/// The keys of the states that have been numbered, one after another.
pub const KEYS: TableId = TableId(2);
/// By rider and cell, how many steps from there have been taken before.
pub const SKIPS: TableId = TableId(3);
/// By cell, whether no route goes on from it.
pub const STOPS: TableId = TableId(4);
const FIXED_TABLES: usize = 5;

/// With levels, the cost at which the offers of a batch arrive.
pub const TIME: ParamId = ParamId(0);
/// The byte that a tallying search leaves on the level under way.
pub const TAG: ParamId = ParamId(1);
/// The index of the one cell that the goal names.
pub const GOAL: ParamId = ParamId(2);
const FIXED_PARAMS: usize = 3;

/// Costs and other numbers stay below this, so that adding a few of them cannot overflow.
pub const GREATEST_NUMBER: i64 = 1 << 60;

type Lowering<T> = Result<T, Obstacle>;

fn decline<T>(expr: &Expr, reason: &'static str) -> Lowering<T> {
    Err(Obstacle::new(reason, expr.span))
}

/// The facts about the case that were built into the kernels. They serve every case with the same facts.
pub struct Assumptions<'a> {
    geometry: Geometry,
    facts: constant::Questions<'a>,
}

impl<'a> Assumptions<'a> {
    pub fn hold_for(&self, moves: &mut Moves<'a>) -> bool {
        let geometry = Geometry::new(moves.frame(), self.geometry.padding);
        geometry == self.geometry && self.facts.hold_for(moves)
    }
}

pub struct Lowered<'a> {
    pub geometry: Geometry,
    pub packing: Packing,
    pub plan: LoweredPlan,
    /// With levels, one for each cost. With buckets, only one.
    pub expanders: Vec<Kernel>,
    /// Picks the goals out of a batch, unless the plan needs no code for that.
    pub goal_test: Option<Kernel>,
    /// With tags as parents, how far each tag's move changes a cell's index.
    pub tagged_steps: Vec<i64>,
    pub resources: Resources<'a>,
}

fn compiling(moves: &Moves) -> Compiling {
    if !moves.shortcuts().allows(Shortcuts::COMPILING) {
        Compiling::Never
    } else if !moves.shortcuts().allows(Shortcuts::INTERPRETING) {
        Compiling::Always
    } else {
        Compiling::WhenItPays
    }
}

pub fn lower<'a>(
    moves: &mut Moves<'a>,
    kernel_key: &KernelKey,
) -> (Assumptions<'a>, Result<Lowered<'a>, Obstacle>) {
    let mut assumptions = Assumptions {
        geometry: Geometry::new(moves.frame(), Reach::LEAST_PADDING),
        facts: constant::Questions::default(),
    };
    let lowered = lower_assuming(moves, kernel_key, &mut assumptions);
    (assumptions, lowered)
}

fn lower_assuming<'a>(
    moves: &mut Moves<'a>,
    kernel_key: &KernelKey,
    assumptions: &mut Assumptions<'a>,
) -> Lowering<Lowered<'a>> {
    let compiling = compiling(moves);
    let seeks_first = matches!(
        moves.model().query.goal,
        Goal::First {
            location: _,
            when: _
        }
    );
    if moves.has_pieces()
        && (kernel_key.pieces.is_empty() || kernel_key.options.distances || !seeks_first)
    {
        return Err(Obstacle::new(
            "the cost of every cell is asked for, with several pieces",
            None,
        ));
    }
    let forms = kernel_key.forms.as_ref().map_err(Clone::clone)?;
    // The survey also finds how far the moves look, and so how much padding the board needs.
    let survey = loop {
        let geometry = assumptions.geometry;
        if !geometry.is_addressable() {
            return Err(Obstacle::new("the board is too large", None));
        }
        let setting = Setting {
            kernel_key,
            geometry,
            packing: &Packing::for_survey(forms, &geometry),
            compiling,
        };
        let mut resources = Resources::new(geometry);
        let mut lowerer = Lowerer::new(moves, &setting, &mut assumptions.facts, &mut resources);
        let survey = lowerer.survey();
        let padding = geometry.padding.max(resources.wanted_padding);
        if padding == geometry.padding {
            break survey?;
        }
        assumptions.geometry = Geometry::new(moves.frame(), padding);
    };
    let geometry = assumptions.geometry;
    let (plan, packing) = plan::choose(moves, kernel_key, &geometry, &survey)?;
    let setting = Setting {
        kernel_key,
        geometry,
        packing: &packing,
        compiling,
    };
    let mut resources = Resources::new(geometry);
    let mut expanders = Vec::new();
    let mut tagged_steps = Vec::new();
    for cost in plan.queue.kernel_costs() {
        let lowerer = Lowerer::new(moves, &setting, &mut assumptions.facts, &mut resources);
        let sink = Sink::Offer {
            plan: &plan,
            survey: &survey,
            cost,
            tagged_steps: &mut tagged_steps,
        };
        expanders.push(lowerer.expander(sink)?);
    }
    let lowerer = Lowerer::new(moves, &setting, &mut assumptions.facts, &mut resources);
    let goal_test = lowerer.goal_test(&plan)?;
    resources.keep_only_what_is_loaded(expanders.iter().chain(&goal_test));
    Ok(Lowered {
        geometry,
        packing,
        plan,
        expanders,
        goal_test,
        tagged_steps,
        resources,
    })
}
