//! The start, the goal, and what is printed about the route between them.

use super::{Checker, Scope, Type};
use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Expr, Fact, Op, Trend, Uses};
use crate::lang::model::{Drawing, Goal, Location, Model, Query, Start, Tiles};
use crate::lang::syntax::ast;

pub const ELAPSED_HELP: &str = "`elapsed` belongs on the lesser side of a comparison, in a plain `when`; \
    to cap the cost write `limit`, and to wait for something `wait until`";

impl<'t> Checker<'t> {
    /// A `when`. The search keeps only the soonest arrival, so arriving sooner must never fail one.
    pub(super) fn guard(&mut self, written: &'t ast::Expr, scope: Scope) -> Expr {
        let guard = self.clause(written, &Type::Bool, scope);
        if matches!(guard.trend(&Op::Elapsed), Trend::Rising | Trend::Mixed) {
            let fault = Fault::at(
                written.span,
                "with this use of `elapsed`, arriving sooner could hurt",
            );
            self.report(fault.label("may hold later but not now").help(ELAPSED_HELP));
        }
        guard
    }

    fn location(&mut self, written: &'t ast::Location, place: &'static str) -> Location {
        match written {
            ast::Location::On { tiles, any } => Location::On {
                tiles: self.union(tiles),
                any: *any,
            },
            ast::Location::At(cell) => {
                Location::At(self.clause(cell, &Type::Cell, Scope::new(place, Uses::MAPS)))
            }
        }
    }

    pub(super) fn query(&mut self) -> Query {
        let declared = self.declared;
        let pieces = declared.pieces.map(|pieces| self.pieces(pieces));
        let start = match (declared.start, pieces) {
            (Some(start), _) => self.start(start),
            (None, Some(pieces)) => start_on_any(pieces.tiles),
            (None, None) => start_on_any(self.open_tiles()),
        };
        let goal = declared
            .goal
            .map_or(Goal::Farthest(None), |goal| self.goal(goal));
        let estimate = declared.estimate.map(|estimate| {
            self.enter_statement("estimate");
            self.clause(estimate, &Type::Integer, self.position_scope("`estimate`"))
        });
        let estimate =
            estimate.filter(|_| matches!(goal, Goal::First { .. }) && !declared.minimize_max);
        if !declared.has_piece()
            && declared.goal.is_some()
            && !matches!(goal, Goal::First { location: None, .. })
        {
            let fault = Fault::at(
                declared.spans["goal"],
                "under `start with board`, the goal is a `goal when`",
            );
            self.report(
                fault
                    .label("is about a piece")
                    .help("for example, `goal when now(peg) == {}`"),
            );
        }
        let limit = declared.limit.map(|limit| {
            self.enter_statement("limit");
            self.integer(limit, "`limit`", Uses::MAPS)
        });
        Query {
            start,
            pieces,
            goal,
            has_piece: declared.has_piece(),
            estimate,
            has_start: declared.has_start(),
            has_goal: declared.goal.is_some(),
            start_span: declared.spans.get("start").copied(),
            goal_span: declared.spans.get("goal").copied(),
            limit,
            minimize_max: declared.minimize_max,
        }
    }

    /// With `pieces`, no one piece is meant.
    fn position_scope(&self, place: &'static str) -> Scope {
        let mut sees = Scope::OF_POSITION;
        sees.set(Uses::HERE, self.declared.pieces.is_none());
        Scope::new(place, sees)
    }

    pub(super) fn drawings(&mut self) -> Vec<Drawing> {
        let declared = self.declared;
        let drawing = |&(cells, symbol): &(&'t ast::Expr, char)| {
            self.scope = self.position_scope("`draw`");
            Some(Drawing {
                cells: self.cells(cells).ok()?,
                symbol,
            })
        };
        declared.drawings.iter().filter_map(drawing).collect()
    }

    fn open_tiles(&self) -> Tiles {
        let all = (1 << self.declared.tiles.len()) - 1;
        Tiles {
            bits: all & !self.solid.bits,
            ..Tiles::default()
        }
    }

    fn enter_statement(&mut self, word: &'static str) {
        self.searches.enter(self.declared.spans[word], || {
            format!("a `{word}` of its own")
        });
    }

    fn start(&mut self, start: &'t ast::Start) -> Start {
        self.enter_statement("start");
        let scope = Scope::new("`start`", Scope::OF_POSITION);
        Start {
            passing: None,
            location: match &start.location {
                Some(location) => self.location(location, "`start at`"),
                None => Location::At(Expr::leaf(
                    Op::Offset(Cell::STAY),
                    Type::Cell,
                    self.declared.spans["start"],
                )),
            },
            when: start.when.as_ref().map(|test| self.guard(test, scope)),
            cost: start
                .cost
                .as_ref()
                .map(|cost| self.clause(cost, &Type::Integer, scope)),
        }
    }

    fn goal(&mut self, goal: &'t ast::Goal) -> Goal {
        self.enter_statement("goal");
        let scope = Scope::new("`goal`", Scope::OF_POSITION | Uses::ELAPSED);
        match goal {
            ast::Goal::Each(names) => Goal::Each(self.union(names)),
            ast::Goal::Farthest(names) => {
                Goal::Farthest(names.as_ref().map(|names| self.union(names)))
            }
            ast::Goal::First {
                location,
                when,
                cost,
            } => Goal::First {
                location: location
                    .as_ref()
                    .map(|location| self.location(location, "`goal at`")),
                when: when.as_ref().map(|test| self.guard(test, scope)),
                cost: cost
                    .as_ref()
                    .map(|cost| self.integer(cost, "a goal's `cost`", Scope::OF_POSITION)),
            },
        }
    }

    /// Fills in the pieces of `output` and of `otherwise`, each of them text.
    pub(super) fn templates(&mut self, model: &mut Model) {
        let declared = self.declared;
        let query = &model.query;
        let here = if query.pieces.is_some() {
            Uses::empty()
        } else {
            Uses::HERE
        };
        let mut always = Uses::OUTPUT | Uses::MAPS | Uses::TILE_COST;
        if matches!(query.goal, Goal::Each(_)) {
            always |= here;
        }
        let mut with_route = always | Uses::ROUTE;
        if query.is_complete() {
            with_route |= Uses::STATE | here;
        } else {
            self.refuse_need_of_route(model);
        }
        let cost = Expr::leaf(Op::Fact(Fact::Cost), Type::Integer, Span::default());
        let cost = cost.inside(Op::Show(Type::Integer), Type::Text);
        let none = Expr::leaf(Op::Text("-1".into()), Type::Text, Span::default());
        model.output = self.template(declared.output, cost, Scope::new("`output`", with_route));
        model.otherwise =
            self.template(declared.otherwise, none, Scope::new("`otherwise`", always));
    }

    /// For rules without a start or a goal: demands an `output`, and refuses statements about a route.
    fn refuse_need_of_route(&mut self, model: &Model) {
        let declared = self.declared;
        if declared.output.is_none() {
            if model.moves.is_empty() {
                self.missing("a move", "for example, `move step orthogonal`");
            }
            if !model.query.has_start {
                self.missing("a start", "for example, `start on home` or `start at (0, 0)`; rules without one need an `output`");
            }
            if !model.query.has_goal {
                self.missing("a goal", "for example, `goal on exit` or `goal at (height - 1, width - 1)`; rules without one need an `output`");
            }
            return;
        }
        if !self.tree.faults.is_empty() {
            return;
        }
        let lacking = if model.query.has_start {
            "goal"
        } else {
            "start"
        };
        let otherwise = declared.spans.get("otherwise").copied();
        let promise = model.promises.route.as_ref().map(|promise| promise.span);
        for (what, span) in [("`otherwise`", otherwise), ("`require route`", promise)] {
            if let Some(span) = span {
                self.report(
                    Fault::at(span, format!("{what} needs a {lacking}"))
                        .label("is about a route")
                        .help(format!(
                            "add a `{lacking}`; without one, `output` is always printed"
                        )),
                );
            }
        }
    }

    fn template(
        &mut self,
        written: Option<&'t [ast::Expr]>,
        default: Expr,
        scope: Scope,
    ) -> Vec<Expr> {
        let Some(written) = written else {
            return vec![default];
        };
        self.scope = scope;
        written
            .iter()
            .filter_map(|piece| self.shown(piece).ok())
            .collect()
    }

    pub(super) fn warn_of_no_move(&mut self, model: &Model) {
        if model.moves.is_empty() && model.query.is_complete() && model.searches.is_empty() {
            self.warn(
                Fault::at(self.declared.spans["start"], "these rules have no move")
                    .label("no route can leave its start")
                    .help("for example, `move step orthogonal`"),
            );
        }
    }
}

fn start_on_any(tiles: Tiles) -> Start {
    Start {
        location: Location::On { tiles, any: true },
        when: None,
        cost: None,
        passing: None,
    }
}
