//! The results of a search, and the statements that each one needs or rules out.

use super::declarations::Declarations;
use super::{Checked, Checker};
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Element, Fact, Op};
use crate::lang::model::{Finding, Type};
use crate::lang::syntax::ast;

/// The fields of a named search.
pub const FINDINGS: [(&str, Finding); 7] = [
    ("cost", Finding::Cost),
    ("reached", Finding::Reached),
    ("routes", Finding::Routes),
    ("cells", Finding::Cells),
    ("cheapest", Finding::Cheapest),
    ("regions", Finding::Regions),
    ("region", Finding::RegionAt),
];

pub fn type_of(finding: Finding) -> Type {
    match finding {
        Finding::Cost
        | Finding::CostAt
        | Finding::Reached
        | Finding::Routes
        | Finding::RoutesModulo
        | Finding::RegionAt => Type::Integer,
        Finding::Cells | Finding::Cheapest => Type::Set(Element::Cell),
        Finding::Regions => Type::List(Box::new(Type::Set(Element::Cell))),
    }
}

bitflags::bitflags! {
    /// What the rules must have, or lack, for a result to exist.
    #[derive(Clone, Copy)]
    struct Needed: u8 {
        const START = 1;
        const GOAL = 1 << 1;
        /// No `minimize max` and no `wait until`, under which a prefix of a cheapest route need not be cheapest.
        const PLAIN_SUMS = 1 << 2;
        const ONE_PIECE = 1 << 3;
/// No `start with board`.
const PIECE = 1 << 4;
const FREE_GOAL = 1 << 5;
        const ROUTE = Self::START.bits() | Self::GOAL.bits();
    }
}

impl Needed {
    fn of(finding: Finding) -> Self {
        match finding {
            Finding::Cost => Self::ROUTE,
            Finding::CostAt | Finding::Reached | Finding::Cells => Self::START | Self::PIECE,
            Finding::Routes | Finding::RoutesModulo => {
                Self::ROUTE | Self::PLAIN_SUMS | Self::FREE_GOAL
            }
            Finding::Cheapest => Self::of(Finding::Routes) | Self::of(Finding::Regions),
            Finding::Regions | Finding::RegionAt => Self::ONE_PIECE | Self::PIECE,
        }
    }
}

impl Checker<'_> {
    /// Refuses a name in the output, such as `cost`, if the file lacks a statement that it needs.
    pub(super) fn demand_for_output(&mut self, op: &Op, name: &str, span: Span) -> Checked<()> {
        let needs = match op {
            Op::Fact(Fact::Cost | Fact::Moves) | Op::Route => Needed::ROUTE,
            Op::Fact(Fact::Path) | Op::Picture => Needed::ROUTE | Needed::ONE_PIECE | Needed::PIECE,
            Op::Fact(Fact::Reached | Fact::Cells) | Op::Distances => Needed::of(Finding::Cells),
            Op::Fact(Fact::Routes) | Op::RoutesModulo => Needed::of(Finding::Routes),
            Op::Fact(Fact::Cheapest) => Needed::of(Finding::Cheapest),
            Op::Fact(Fact::Regions) => Needed::of(Finding::Regions),
            _ => return Ok(()),
        };
        let what = format!("`{name}`");
        self.demand(self.declared, needs, &what, "these rules", span)
    }

    pub(super) fn demand_for_search(
        &mut self,
        declared: &Declarations,
        finding: Finding,
        search: &str,
        span: Span,
    ) -> Checked<()> {
        let finding = if finding == Finding::RoutesModulo {
            Finding::Routes
        } else {
            finding
        };
        let field = FINDINGS.iter().find(|(_, known)| *known == finding);
        let what = field.map_or("the cost of a cell".into(), |(name, _)| format!("`{name}`"));
        let needs = Needed::of(finding);
        if needs.contains(Needed::GOAL) && matches!(declared.goal, Some(ast::Goal::Each(_))) {
            return self.fail(
                Fault::at(
                    span,
                    format!("{search} has no one {what}, as its goal is `goal each`"),
                )
                .label("has many answers")
                .help(
                    "give the search another `goal`, or ask for the cost of a cell with `[cell]`",
                ),
            );
        }
        self.demand(declared, needs, &what, search, span)
    }

    fn demand(
        &mut self,
        declared: &Declarations,
        needs: Needed,
        what: &str,
        owner: &str,
        span: Span,
    ) -> Checked<()> {
        // A statement that seems to be missing may be in text that could not be parsed.
        let is_whole = self.tree.faults.is_empty();
        let (problem, label, help) = if needs.contains(Needed::START)
            && !declared.has_start()
            && is_whole
        {
            (
                "needs a start",
                "no `start`",
                format!("give {owner} one, as in `start on home` or `start at (0, 0)`"),
            )
        } else if needs.contains(Needed::GOAL) && declared.goal.is_none() && is_whole {
            (
                "needs a goal",
                "no `goal`",
                format!("give {owner} one, as in `goal on exit` or `goal farthest`"),
            )
        } else if needs.contains(Needed::ONE_PIECE) && declared.pieces.is_some() {
            let help = "`route` tells which piece makes each move, and `cells` where any of them can stand";
            (
                "cannot be used with `pieces`",
                "is about one piece",
                help.into(),
            )
        } else if needs.contains(Needed::PIECE) && !declared.has_piece() {
            let help = "there is no piece to stand on a cell; `route` tells the moves, and `now` the board at the end";
            (
                "cannot be used with `start with board`",
                "is about a piece",
                help.into(),
            )
        } else if needs.contains(Needed::FREE_GOAL)
            && matches!(declared.goal, Some(ast::Goal::First { cost: Some(_), .. }))
        {
            let help =
                "pay for the end with a last move, which sets a state that the goal asks for";
            (
                "cannot be used with a goal that has a `cost`",
                "has no count",
                help.into(),
            )
        } else if needs.contains(Needed::PLAIN_SUMS) && declared.minimize_max {
            let help =
                "going round in circles costs nothing there, so there would be no end of routes";
            (
                "cannot be counted under `minimize max`",
                "has no count",
                help.into(),
            )
        } else if needs.contains(Needed::PLAIN_SUMS) && declared.waits() {
            let help = "a route that comes late may wait less and still be a cheapest one; keep the time in a `state` instead";
            (
                "cannot be used with `wait until`",
                "has no count",
                help.into(),
            )
        } else {
            return Ok(());
        };
        self.fail(
            Fault::at(span, format!("{what} {problem}"))
                .label(label)
                .help(help),
        )
    }
}
