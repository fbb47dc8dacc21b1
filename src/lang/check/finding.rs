//! What a search finds, and which statements it must and must not have for each.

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
        | Finding::RegionAt => Type::Integer,
        Finding::Cells | Finding::Cheapest => Type::Set(Element::Cell),
        Finding::Regions => Type::List(Box::new(Type::Set(Element::Cell))),
    }
}

#[derive(Clone, Copy)]
struct Needs {
    start: bool,
    goal: bool,
    /// It is about all the cheapest routes, so each part of one must be a cheapest route too.
    plain_sums: bool,
    one_piece: bool,
}

impl Needs {
    const NOTHING: Self = Self {
        start: false,
        goal: false,
        plain_sums: false,
        one_piece: false,
    };
    const START: Self = Self {
        start: true,
        ..Self::NOTHING
    };
    const ROUTE: Self = Self {
        goal: true,
        ..Self::START
    };
    const WALK: Self = Self {
        one_piece: true,
        ..Self::ROUTE
    };

    fn of(finding: Finding) -> Self {
        match finding {
            Finding::Cost => Self::ROUTE,
            Finding::CostAt | Finding::Reached | Finding::Cells => Self::START,
            Finding::Routes => Self {
                plain_sums: true,
                ..Self::ROUTE
            },
            Finding::Cheapest => Self {
                plain_sums: true,
                ..Self::WALK
            },
            Finding::Regions | Finding::RegionAt => Self {
                one_piece: true,
                ..Self::NOTHING
            },
        }
    }
}

impl Checker<'_> {
    /// Refuses what the file's own search cannot give the output.
    pub(super) fn demand_for_output(&mut self, op: &Op, name: &str, span: Span) -> Checked<()> {
        let needs = match op {
            Op::Fact(Fact::Cost | Fact::Moves) | Op::Route => Needs::ROUTE,
            Op::Fact(Fact::Path) | Op::Picture => Needs::WALK,
            Op::Fact(Fact::Reached | Fact::Cells) | Op::Distances => Needs::START,
            Op::Fact(Fact::Routes) => Needs::of(Finding::Routes),
            Op::Fact(Fact::Cheapest) => Needs::of(Finding::Cheapest),
            Op::Fact(Fact::Regions) => Needs::of(Finding::Regions),
            _ => return Ok(()),
        };
        self.demand(
            self.declared,
            needs,
            &format!("`{name}`"),
            "these rules",
            span,
        )
    }

    pub(super) fn demand_for_search(
        &mut self,
        declared: &Declarations,
        finding: Finding,
        search: &str,
        span: Span,
    ) -> Checked<()> {
        let field = FINDINGS.iter().find(|(_, known)| *known == finding);
        let what = field.map_or("the cost of a cell".into(), |(name, _)| format!("`{name}`"));
        let needs = Needs::of(finding);
        if needs.goal && matches!(declared.goal, Some(ast::Goal::Each(_))) {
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
        needs: Needs,
        what: &str,
        owner: &str,
        span: Span,
    ) -> Checked<()> {
        // A statement that seems to be missing may be in text that could not be parsed.
        let is_whole = self.tree.faults.is_empty();
        let (problem, label, help) = if needs.start && !declared.has_start() && is_whole {
            (
                "needs a start",
                "no `start`",
                format!("give {owner} one, as in `start on home` or `start at (0, 0)`"),
            )
        } else if needs.goal && declared.goal.is_none() && is_whole {
            (
                "needs a goal",
                "no `goal`",
                format!("give {owner} one, as in `goal on exit` or `goal farthest`"),
            )
        } else if needs.one_piece && declared.pieces.is_some() {
            let help = "`route` tells which piece makes each move, and `cells` where any of them can stand";
            (
                "cannot be used with `pieces`",
                "is about one piece",
                help.into(),
            )
        } else if needs.plain_sums && declared.minimize_max {
            let help =
                "going round in circles costs nothing there, so there would be no end of routes";
            (
                "cannot be counted under `minimize max`",
                "has no count",
                help.into(),
            )
        } else if needs.plain_sums && declared.waits() {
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
