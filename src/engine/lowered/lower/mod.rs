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
//! the cells that it can hold, or a short sorted list (`forms`), and so are the changed cells (`board_form`).
//! A `to any` lists its sources, and a second kernel
//! tries each with the targets that an index gives. A move with a term that cannot be lowered is *deferred*: the
//! kernel tests the leading guards that it can, and `Moves` lists its landings. A `map` has a kernel of its own.

mod board_form;
mod constant;
mod expr;
mod forms;
mod geometry;
mod kernel_key;
mod lessons;
mod lowerer;
mod moves;
mod outline;
mod packing;
mod plan;
mod positions;
mod runner;
mod source;
mod tables;

use crate::base::error::Obstacle;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Compiling, Kernel, ListId, ParamId, TableId};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Domain, Goal};
use crate::semantics::eval::Machine;
use crate::semantics::moves::Moves;
use constant::Constant;
use forms::Form;
pub use forms::Universes;
pub use geometry::Geometry;
use geometry::Reach;
pub use kernel_key::{KernelKey, SearchOptions};
pub use lessons::{Lessons, Setback};
use lowerer::{ByClauses, Lowerer, Part, Setting};
pub use moves::{AnyMove, Link};
use moves::{Products, Sink, Survey};
pub use outline::History;
use outline::{Outline, Questions};
pub use packing::Packing;
pub use plan::{Goals, Labels, LoweredPlan, Parents, QueueKind};
pub use runner::new_aggregate_runner;
use tables::Resources;
pub use tables::{BoardChange, Content, StateLayout, Tracked, Unbound, paint, unless_exhausted};

/// The records of nodes whose labels passed: the node, then its cost if the queue has buckets, then
/// its parent if parents are logged.
pub const FRESH: ListId = ListId(0);
/// Like `FRESH`, for nodes that the kernel cannot label, followed by the state's key if it has one.
pub const KEYED: ListId = ListId(1);
/// The moves that are left to `Moves`: a node, a variant and the node's cost.
pub const DEFERRED: ListId = ListId(2);
/// The goals among a batch: a node and its cost.
pub const GOALS: ListId = ListId(3);
/// The sources of `to any`: a node, its cost, the place of the `AnyMove`, the source's link, and its fee.
pub const SOURCES: ListId = ListId(4);
/// The nodes from which a forced `to any` has landed.
pub const FORCED: ListId = ListId(5);
/// With levels, landings that have to wait: a node, its cost, its parent, and its key if it has one.
pub const LATE: ListId = ListId(6);
/// The estimate of each node of a batch, or -1 for `never`.
pub const ESTIMATES: ListId = ListId(7);
pub const LISTS: usize = 8;

pub const LABELS: TableId = TableId(0);
/// By node, how many cheapest routes reach it.
pub const COUNTS: TableId = TableId(1);
/// The keys of the states that have been numbered, one after another.
pub const KEYS: TableId = TableId(2);
/// By rider and cell, how many steps from there have been taken before.
pub const SKIPS: TableId = TableId(3);
/// By cell, whether no route goes on from it.
pub const STOPS: TableId = TableId(4);
/// Why the last batch has failed, if its first word is not 0.
const REQUEST: TableId = TableId(5);
/// By a short key, 1 more than its number, or 0 if it has none yet.
pub const NUMBERS: TableId = TableId(6);
const FIXED_TABLES: usize = 7;

/// With levels, the cost at which the offers of a batch arrive.
pub const TIME: ParamId = ParamId(0);
/// The byte that a tallying search leaves on the level under way.
pub const TAG: ParamId = ParamId(1);
/// The index of the one cell that the goal names.
pub const GOAL: ParamId = ParamId(2);
/// 1 while the batch holds nodes from which no forced `to any` can land.
pub const UNFORCED: ParamId = ParamId(3);
const FIXED_PARAMS: usize = 4;

/// Costs and other numbers stay below this, so that adding a few of them cannot overflow.
pub const GREATEST_NUMBER: i64 = 1 << 60;

type Lowering<T> = Result<T, Obstacle>;

fn decline<T>(expr: &Expr, reason: &'static str) -> Lowering<T> {
    Err(Obstacle::new(reason, expr.span))
}

/// The facts about the case that were built into the kernels. They serve every case with the same facts.
pub struct Assumptions {
    geometry: Geometry,
    facts: Questions,
}

impl Assumptions {
    /// With `is_strict`, only if lowering this case alone would give the same kernels.
    pub fn hold_for(&mut self, is_strict: bool, machine: &mut Machine) -> bool {
        let geometry = Geometry::new(machine.frame(), self.geometry.padding);
        geometry == self.geometry && self.facts.hold_for(is_strict, machine)
    }
}

pub struct Lowered {
    pub geometry: Geometry,
    pub packing: Packing,
    pub plan: LoweredPlan,
    /// With levels, one for each cost. With buckets, only one.
    pub expanders: Vec<Kernel>,
    /// Picks the goals out of a batch, unless the plan needs no code for that.
    pub goal_test: Option<Kernel>,
    /// Takes `FRESH` records, and lists their `ESTIMATES`.
    pub estimator: Option<Kernel>,
    /// With tags as parents, how far each tag's move changes a cell's index.
    pub tagged_steps: Vec<i64>,
    pub any_moves: Vec<AnyMove>,
    /// Each takes a source, its cost and a target, and makes one `to any`.
    pub landers: Vec<Kernel>,
    pub resources: Resources,
}

fn compiling(machine: &Machine) -> Compiling {
    if !machine.shortcuts().allows(Shortcuts::COMPILING) {
        Compiling::Never
    } else if !machine.shortcuts().allows(Shortcuts::INTERPRETING) {
        Compiling::Always
    } else {
        Compiling::WhenItPays
    }
}

pub fn lower(
    moves: &mut Moves,
    kernel_key: &KernelKey,
    history: &mut History,
) -> (Assumptions, Result<Lowered, Obstacle>) {
    let mut assumptions = Assumptions {
        geometry: Geometry::new(moves.frame(), Reach::LEAST_PADDING),
        facts: Questions::default(),
    };
    std::mem::swap(&mut assumptions.facts.history, history);
    let lowered = lower_assuming(moves, kernel_key, &mut assumptions);
    std::mem::swap(&mut assumptions.facts.history, history);
    (assumptions, lowered)
}

fn check_request(moves: &Moves, kernel_key: &KernelKey) -> Lowering<()> {
    let seeks_first = matches!(moves.model().query.goal, Goal::First { .. });
    let reason = if kernel_key.options.cheapest && !seeks_first {
        "`cheapest` is asked for under `goal each` or `goal farthest`"
    } else if moves.has_pieces() && kernel_key.pieces.is_empty() {
        "the board has no piece"
    } else if moves.has_pieces() && (kernel_key.options.distances || !seeks_first) {
        "the cost of every cell is asked for, with several pieces"
    } else {
        return Ok(());
    };
    Err(Obstacle::new(reason, None))
}

/// Gives each range its true size, if its end is written into the kernels.
fn exact_forms(forms: &[Form], facts: &mut Questions, machine: &mut Machine) -> Vec<Form> {
    let mut forms = forms.to_vec();
    for (form, state) in forms.iter_mut().zip(&machine.model().states) {
        if let (Form::Range { low, size }, Domain::Range(_, high)) = (form, &state.domain)
            && let Some(Outline::Exact(Constant::Number(high))) = facts.outline(high, true, machine)
        {
            *size = high - *low + 1;
        }
    }
    forms
}

/// The survey also finds how much padding the board needs, and what has to be left to `Moves`.
fn survey(
    moves: &mut Moves,
    kernel_key: &KernelKey,
    forms: &[Form],
    assumptions: &mut Assumptions,
) -> Lowering<(Survey, ByClauses)> {
    let variants = moves.variants().to_vec();
    let mut by_clauses = ByClauses::default();
    loop {
        let geometry = assumptions.geometry;
        if !geometry.is_addressable() {
            return Err(Obstacle::new("the board is too large", None));
        }
        let setting = Setting {
            kernel_key,
            geometry,
            packing: &Packing::for_survey(forms, &geometry),
            compiling: Compiling::Never,
            by_clauses: &by_clauses,
        };
        let mut resources = Resources::new(geometry);
        let machine = moves.machine_mut();
        let mut lowerer = Lowerer::new(
            machine,
            &variants,
            &setting,
            &mut assumptions.facts,
            &mut resources,
        );
        let (survey, part) = (lowerer.survey(), lowerer.part);
        let padding = geometry.padding.max(resources.wanted_padding);
        if padding != geometry.padding {
            assumptions.geometry = Geometry::new(moves.frame(), padding);
            continue;
        }
        let obstacle = match survey {
            Ok(survey) => return Ok((survey, by_clauses)),
            Err(obstacle) => obstacle,
        };
        // An obstacle with no place is not one clause's.
        match part.filter(|_| obstacle.span.is_some() && !moves.has_pieces()) {
            Some(Part::Move(span, guards)) => by_clauses.moves.push((span, guards)),
            Some(Part::Goal) => by_clauses.goal = true,
            None => return Err(obstacle),
        }
        by_clauses.obstacle.get_or_insert(obstacle);
    }
}

fn lower_assuming(
    moves: &mut Moves,
    kernel_key: &KernelKey,
    assumptions: &mut Assumptions,
) -> Lowering<Lowered> {
    check_request(moves, kernel_key)?;
    let forms = kernel_key.forms.as_ref().map_err(Clone::clone)?;
    let forms = exact_forms(forms, &mut assumptions.facts, moves.machine_mut());
    let (mut survey, by_clauses) = survey(moves, kernel_key, &forms, assumptions)?;
    let geometry = assumptions.geometry;
    let (mut plan, packing) = plan::choose(
        moves,
        kernel_key,
        &forms,
        &geometry,
        &mut survey,
        &by_clauses,
    )?;
    let variants = moves.variants().to_vec();
    let machine = moves.machine_mut();
    let setting = Setting {
        kernel_key,
        geometry,
        packing: &packing,
        compiling: compiling(machine),
        by_clauses: &by_clauses,
    };
    let mut resources = Resources::new(geometry);
    let mut expanders = Vec::new();
    let mut products = Products::default();
    let mut lowerer = Lowerer::new(
        machine,
        &variants,
        &setting,
        &mut assumptions.facts,
        &mut resources,
    );
    for cost in plan.queue.kernel_costs() {
        let sink = Sink::Offer {
            plan: &plan,
            survey: &survey,
            cost,
            products: &mut products,
        };
        expanders.push(lowerer.sibling().expander(sink)?);
    }
    let estimator = lowerer.sibling().estimator(&plan)?;
    let goal_test = lowerer.goal_test(&plan)?;
    resources.keep_only_what_is_loaded(
        expanders
            .iter()
            .chain(&products.landers)
            .chain(&goal_test)
            .chain(&estimator),
    );
    plan.shortcuts |= resources.shortcuts;
    if resources.has_directory() {
        // A run of levels cannot be taken up again after a request.
        plan.shortcuts -= Shortcuts::NARROW_LEVELS;
    }
    Ok(Lowered {
        geometry,
        packing,
        plan,
        expanders,
        goal_test,
        estimator,
        tagged_steps: products.tagged_steps,
        any_moves: products.any_moves,
        landers: products.landers,
        resources,
    })
}
