//! Chooses a search's queue, labels and shortcuts, and fills its template in.

use super::library::{SEARCH, Section};
use super::moves::is_payable;
use super::printer::{Context, Phase, Printer};
use super::source::{maybe_unused, mentions};
use crate::lang::analysis::{self, Budget};
use crate::lang::model::expr::{Expr, Uses};
use crate::lang::model::{Goal, Labels, Model, Move, Tile};

/// What is asked of a search.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub answer: bool,
    /// The cost of every cell.
    pub costs: bool,
    pub regions: bool,
    pub count: bool,
    pub cheapest: bool,
    /// One route: its labels, its cells, or at least its length.
    pub labels: bool,
    pub path: bool,
    pub length: bool,
    /// The position in which that route ends.
    pub end: bool,
}

/// Whether the board may differ for a time from the one read.
pub fn needs_original(model: &Model) -> bool {
    let is_uncovered = |index| {
        model
            .tiles
            .iter()
            .flat_map(|tile| &tile.destruction)
            .any(|destruction| destruction.into.index() == index)
    };
    let looks = |(index, tile): (usize, &Tile)| {
        is_uncovered(index) && Uses::of(tile.exprs()).intersects(Uses::CELLS)
    };
    model.changed_cells.is_some() || model.tiles.iter().enumerate().any(looks)
}

impl<'a> Printer<'a> {
    /// Decides how to search, before any clause is printed. Gives the states that are budgets.
    fn plan(&mut self, wanted: Wanted) -> Vec<Budget> {
        let (model, normal, query) = (self.model, self.normal, &self.model.query);
        let first = wanted.answer && matches!(query.goal, Goal::First { .. });
        let by_cell = wanted.answer && !first;
        let all = by_cell || wanted.costs || wanted.regions;
        let graph = wanted.count || wanted.cheapest;
        let trail = wanted.labels || wanted.path || wanted.length;
        let estimate = query.estimate.is_some() && first && !all && !graph && !query.minimize_max;
        let bfs = analysis::cost_counts_moves(normal) && !estimate;
        // Regions share their labels, so a later search may arrive sooner.
        let takes_first = !(graph
            || estimate
            || wanted.regions && (query.limit.is_some() || analysis::time_matters(model)));
        let budgets = if takes_first && !wanted.regions {
            self.budgets()
        } else {
            Vec::new()
        };
        let has_rider = model
            .moves
            .iter()
            .any(|rule| analysis::rider_may_stop(rule, model));
        let seen = bfs && takes_first && budgets.is_empty() && !has_rider;
        let destroys = model.tiles.iter().any(|tile| tile.destruction.is_some());
        let makes_label =
            |rule: &Move| rule.chooses_origin() || matches!(rule.labels, Labels::Templates(_));
        let is_joined = query.pieces.is_some_and(|pieces| pieces.joined);
        let stands_on_solid = query
            .pieces
            .is_some_and(|pieces| pieces.tiles.bits & model.solid.bits != 0);
        let has_parameters = self
            .search
            .is_some_and(|search| !search.parameters.is_empty());
        let has_puts = self.search.is_some_and(|search| !search.puts.is_empty());
        for (flag, holds) in [
            ("first", first),
            ("by_cell", by_cell),
            ("all", all),
            ("regions", wanted.regions),
            (
                "simple",
                first && !all && !graph && !estimate && query.goal.cost().is_none(),
            ),
            ("graph", graph),
            ("trail", trail),
            ("visits", trail || graph),
            ("labels", wanted.labels),
            (
                "made_labels",
                destroys || query.pieces.is_some() || model.moves.iter().any(makes_label),
            ),
            ("stops", wanted.path || wanted.cheapest),
            ("last", trail || wanted.end),
            ("estimate", estimate),
            ("bfs", bfs),
            ("takes_first", takes_first && budgets.is_empty()),
            ("budget", !budgets.is_empty()),
            ("several_budgets", budgets.len() > 1),
            ("seen", seen),
            ("best", !seen && budgets.is_empty()),
            ("max", query.minimize_max),
            ("limit", query.limit.is_some()),
            ("exits", model.exits()),
            (
                "forced",
                model.has_forced_move() && model.moves.iter().any(|rule| !rule.forced),
            ),
            ("destroys", destroys),
            ("state", self.has_state()),
            // A search for each of many arguments must not clear a whole board's labels each time.
            ("tables", self.has_state() || has_parameters),
            (
                "runs_often",
                has_parameters || self.file.own_slots.is_some(),
            ),
            (
                "classes",
                !trail && !graph && !wanted.end && analysis::named_pieces(normal).is_some(),
            ),
            ("here", query.has_one_piece() || !self.has_state()),
            ("changes", model.changed_cells.is_some()),
            ("original", needs_original(model)),
            (
                "own_board",
                self.search.is_none()
                    || has_puts
                    || needs_original(model)
                    || needs_original(self.file.model),
            ),
            ("pieces", query.pieces.is_some()),
            ("joined", is_joined),
            (
                "rims",
                analysis::joined_pieces_stay_clear(model) && !stands_on_solid && !model.wraps(),
            ),
        ] {
            self.filling.flag(flag, holds);
        }
        budgets
    }

    /// The budgets that no move can refill past their range. The program has no way to notice one that is.
    fn budgets(&self) -> Vec<Budget> {
        let mut scratch = self.scratch();
        let context = Context::position().moving("here", "here", "there");
        let mut is_never_negative = |amount: &'a Expr| {
            let is_known = !amount
                .uses
                .intersects(Uses::LOCALS | Uses::DIR | Uses::TURN | Uses::TILE_COST);
            is_known && is_payable(&scratch.value(amount, &context))
        };
        let mut budgets = Budget::all(self.normal);
        budgets.retain(|budget| {
            budget.stays_in_range || budget.is_only_spent(self.model, &mut is_never_negative)
        });
        budgets
    }

    /// Fills the template of a search in.
    pub fn print_search(&mut self, wanted: Wanted) {
        let budgets = self.plan(wanted);
        let (model, context) = (self.model, Context::new(Phase::Search));
        self.lay_out_state();
        self.preparations = self.define_key(&budgets);
        self.fill_in_budgets(&budgets);
        if let Some(limit) = &model.query.limit {
            let limit = self.code(limit, &context);
            self.preparations += &format!("cost_limit = {limit};\n");
        }
        if let Some(pieces) = model.query.pieces {
            let (cells, is_solid) = (
                self.cells_of(&pieces.tiles, "board"),
                self.is("p", &model.solid, true, "board"),
            );
            let named = analysis::named_pieces(self.normal).unwrap_or_default();
            self.filling.text(
                "NAMED_SYMBOLS",
                String::from_iter(named.iter().map(|symbol| format!(", {symbol}"))),
            );
            self.filling.text("PIECE_CELLS", cells);
            self.filling.text("IS_SOLID", is_solid.text);
        }
        self.print_starts();
        if self.filling.has("first") {
            self.print_goal();
        }
        if let Some(estimate) = model
            .query
            .estimate
            .as_ref()
            .filter(|_| self.filling.has("estimate"))
        {
            let value = self.code(estimate, &self.position());
            self.filling
                .text("ESTIMATE", format!("add(elapsed, {value})"));
        }
        let expansion = self.expansion();
        self.filling.text("EXPAND", expansion);
        self.fill_in_positions();
    }

    pub fn position(&self) -> Context<'a> {
        if self.filling.has("here") {
            Context::position()
        } else {
            Context::position().standing("STAY")
        }
    }

    fn fill_in_positions(&mut self) {
        let filling = &self.filling;
        let list = |parts: &[(&str, &str)]| {
            Vec::from_iter(
                parts
                    .iter()
                    .filter(|(flag, _)| flag.is_empty() || filling.has(flag))
                    .map(|(_, part)| *part),
            )
            .join(", ")
        };
        let parameters = list(&[("here", "Cell here"), ("state", "const State& s")]);
        let members = list(&[
            ("here", "here"),
            ("state", "s"),
            ("visits", "visit"),
            ("estimate", "cost"),
        ]);
        let offered = list(&[
            ("here", "here"),
            ("state", "s"),
            ("visits", "int(len(visits)) - 1"),
            ("estimate", "total"),
        ]);
        let is_cell = members == "here";
        let notes_position =
            filling.has("by_cell") && (filling.has("last") || filling.has("graph"));
        let texts = [
            (
                "OFFERED",
                format!(
                    "{parameters}{}{}",
                    if filling.has("bfs") { "" } else { ", ll cost" },
                    if filling.has("labels") {
                        ", const Label& label"
                    } else {
                        ""
                    }
                ),
            ),
            ("PARAMETERS", parameters),
            ("ARGUMENTS", list(&[("here", "here"), ("state", "s")])),
            ("NODE", if is_cell { "Cell" } else { "Position" }.into()),
            (
                "BINDING",
                maybe_unused(!self.model.moves.is_empty()).to_owned()
                    + &if is_cell {
                        "Cell here".into()
                    } else {
                        format!("auto& [{members}]")
                    },
            ),
            (
                "OFFERED_NODE",
                if is_cell {
                    offered
                } else {
                    format!("{{{offered}}}")
                },
            ),
            ("NODE_HERE", format!("Position{{{members}}}")),
            (
                "VISIT",
                list(&[
                    ("trail", "current"),
                    ("labels", "label"),
                    ("stops", "here"),
                    ("graph", "0"),
                ]),
            ),
            (
                "REACHED",
                if notes_position {
                    ", const Position& at"
                } else {
                    ""
                }
                .into(),
            ),
            (
                "REACHING",
                if notes_position {
                    format!(", {{{members}}}")
                } else {
                    String::new()
                },
            ),
            ("IS_INSIDE", list(&[("exits", "inside(here) && ")])),
            ("NEWEST", list(&[("estimate", "true")])),
            (
                "BOUND",
                if filling.has("limit") {
                    "min(answer, cost_limit)"
                } else {
                    "answer"
                }
                .into(),
            ),
        ];
        texts
            .into_iter()
            .for_each(|(name, text)| self.filling.text(name, text));
    }

    /// The template's sections, and then those that have been printed.
    pub fn all_sections(&mut self) -> Vec<Section> {
        let looks_at_pieces = self.sections.iter().any(|section| {
            mentions(&section.text, "piece_at") || mentions(&section.text, "is_covered")
        });
        self.filling.flag(
            "lone_piece",
            !looks_at_pieces
                && !self.filling.mentions("piece_at")
                && !self.filling.mentions("is_covered"),
        );
        self.filling
            .text("PREPARATIONS", std::mem::take(&mut self.preparations));
        let mut sections = self.filling.sections(SEARCH);
        for section in sections
            .iter_mut()
            .filter(|section| section.names == ["State"])
        {
            section.inner_names = self.fields.iter().map(|field| field.name.clone()).collect();
        }
        sections.append(&mut self.sections);
        sections
    }
}
