//! Chooses a search's queue, labels and shortcuts, and prints its starts and its goal.

use super::library::{SEARCH, Section, needed};
use super::moves::is_payable;
use super::printer::{Context, Parameter, Phase, Printer};
use super::source::{braced, maybe_unused, mentions};
use super::value::{Precedence, Range, Value, joined};
use crate::lang::analysis::{self, Budget};
use crate::lang::model::expr::{Op, Uses};
use crate::lang::model::{Finding, Goal, Labels, Location, Model, Tiles, Type, Variable};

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
fn needs_original(model: &Model) -> bool {
    let is_uncovered = |index| {
        model
            .tiles
            .iter()
            .flat_map(|tile| &tile.destruction)
            .any(|destruction| destruction.into.index() == index)
    };
    let looks = |(index, tile): (usize, &crate::lang::model::Tile)| {
        is_uncovered(index) && Uses::of(tile.exprs()).intersects(Uses::CELLS)
    };
    model.changed_cells.is_some() || model.tiles.iter().enumerate().any(looks)
}

impl<'a> Printer<'a> {
    /// Decides how to search, before any clause is printed. Gives the budget that is a label, if there is one.
    fn plan(&mut self, wanted: Wanted) -> Option<Budget> {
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
        let budget = Budget::all(normal)
            .into_iter()
            .find(|budget| budget.stays_in_range && takes_first && !wanted.regions);
        let has_rider = model
            .moves
            .iter()
            .any(|rule| analysis::rider_may_stop(rule, model));
        let seen = bfs && takes_first && budget.is_none() && !has_rider;
        let destroys = model.tiles.iter().any(|tile| tile.destruction.is_some());
        let makes_label = |rule: &crate::lang::model::Move| {
            rule.chooses_origin() || matches!(rule.labels, Labels::Templates(_))
        };
        let is_joined = query.pieces.is_some_and(|pieces| pieces.joined);
        let stands_on_solid = query
            .pieces
            .is_some_and(|pieces| pieces.tiles.bits & model.solid.bits != 0);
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
            ("takes_first", takes_first && budget.is_none()),
            ("budget", budget.is_some()),
            ("seen", seen),
            ("best", !seen && budget.is_none()),
            ("max", query.minimize_max),
            ("limit", query.limit.is_some()),
            ("exits", model.exits()),
            (
                "forced",
                model.has_forced_move() && model.moves.iter().any(|rule| !rule.forced),
            ),
            ("destroys", destroys),
            ("state", self.has_state()),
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
                is_joined && model.changed_cells.is_none() && !stands_on_solid && !model.wraps(),
            ),
        ] {
            self.filling.flag(flag, holds);
        }
        budget
    }

    /// Fills the template of a search in.
    pub fn print_search(&mut self, wanted: Wanted) {
        let budget = self.plan(wanted);
        let (model, context) = (self.model, Context::new(Phase::Search));
        self.lay_out_state();
        self.preparations = self.define_key(budget);
        if let Some(limit) = &model.query.limit {
            let limit = self.code(limit, &context);
            self.preparations += &format!("cost_limit = {limit};\n");
        }
        if let Some(pieces) = model.query.pieces {
            let (cells, is_solid) = (
                self.cells_of(&pieces.tiles, "board"),
                self.is("p", &model.solid, true, "board"),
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

    fn position(&self) -> Context<'a> {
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

    /// Whether `start at` names a solid tile, from which there is no route.
    fn is_in_wall(&mut self, cell: &str) -> Value {
        let walls = Tiles::matching(&self.model.tiles, |tile| tile.solid);
        self.is(cell, &walls, true, "board")
    }

    fn print_starts(&mut self) {
        let (query, context) = (&self.model.query, Context::position());
        let fail = if self.model.states.iter().any(|state| state.first.is_none()) {
            "continue"
        } else {
            "return"
        };
        let mut body = String::new();
        if let Some(when) = &query.start.when {
            body += &format!("if ({}) {fail};\n", self.truth(when, false, &context).text);
        }
        let mut cost = query.start.cost.as_ref().map_or(
            Value::new("0", &Type::Integer).within(Range::exactly(0)),
            |cost| self.value(cost, &context),
        );
        self.note_costs([&cost]);
        if !is_payable(&cost) {
            body += &format!("ll cost = {};\nif (!payable(cost)) {fail};\n", cost.text);
            cost.text = "cost".into();
        }
        body += &self.offer("here", "s", &cost.text, "\"\"");
        if self.has_state() {
            body = self.with_first_values(body, &context);
        }
        let start_on = match body
            .trim_end()
            .strip_suffix(';')
            .filter(|call| !call.contains('\n'))
        {
            Some(call) => call.into(),
            None => self.define(
                "void",
                "start_on",
                &[Parameter::new("Cell", "here", "here")],
                &body,
            ),
        };
        let with_here = |cell: &str| {
            if mentions(&start_on, "here") {
                format!("Cell here = {cell};\n{start_on};")
            } else {
                format!("{start_on};")
            }
        };
        let (starts, cells) = match &query.start.location {
            _ if query.pieces.is_some() => (
                format!(
                    "if (pieces.empty()) return NEVER;\n{}",
                    with_here("pieces[0].at")
                ),
                String::new(),
            ),
            _ if !query.has_piece => (with_here("STAY"), String::new()),
            Location::On { tiles, any: true } => {
                let cells = self.cells_for_search(tiles);
                (format!("for (Cell here : {cells}) {start_on};"), cells)
            }
            Location::On { tiles, any: false } => {
                let cell = format!("only({})", self.cells_for_search(tiles));
                (with_here(&cell), format!("{{{cell}}}"))
            }
            Location::At(cell) => {
                let cell = format!("checked({})", self.code(cell, &Context::new(Phase::Search)));
                let is_in_wall = self.is_in_wall("here");
                let cells = format!(
                    "{} ? vector<Cell>{{}} : vector<Cell>{{{cell}}}",
                    self.is_in_wall(&cell).operand(Precedence::Comparison)
                );
                (
                    format!(
                        "Cell here = {cell};\nif ({}) {start_on};",
                        is_in_wall.negated().text
                    ),
                    cells,
                )
            }
        };
        self.filling.text("STARTS", starts);
        self.filling.text("START_CELLS", cells);
        self.filling.text("START_ON", start_on);
    }

    fn print_goal(&mut self) {
        let (model, goal) = (self.model, &self.model.query.goal);
        let has_pieces = model.query.pieces.is_some();
        let context = Context::position();
        let mut tests = Vec::new();
        match goal.location() {
            Some(Location::On { tiles, any }) if *any || tiles.outside && model.exits() => {
                let is_named = self.is(
                    "here",
                    &Tiles {
                        outside: model.exits(),
                        ..*tiles
                    },
                    true,
                    self.board_as_read(&context),
                );
                let in_margin = Value::test(
                    if model.exits() {
                        "on_board(here) == inside(here)"
                    } else {
                        "on_board(here)"
                    },
                    Precedence::Comparison,
                );
                tests.extend(
                    model
                        .margin
                        .as_ref()
                        .map(|_| in_margin)
                        .into_iter()
                        .chain([is_named]),
                );
            }
            Some(location) => {
                let cell = match location {
                    Location::On { tiles, .. } => format!("only({})", self.cells_for_search(tiles)),
                    Location::At(cell) => {
                        format!("checked({})", self.code(cell, &Context::new(Phase::Search)))
                    }
                };
                self.preparations += &format!("goal_cell = {cell};\n");
                tests.push(Value::test("here == goal_cell", Precedence::Comparison));
            }
            None => {}
        }
        tests.extend(goal.when().map(|when| self.truth(when, true, &context)));
        let here = if has_pieces {
            "pieces[mover].at"
        } else {
            &self.position().here
        };
        let parameters = [
            Parameter::new("Cell", "here", here),
            Parameter::new("const State&", "s", "s"),
        ];
        let test = joined(tests, true);
        let mut is_goal = if test.text == "here == goal_cell" && !has_pieces {
            test.text
        } else {
            self.define(
                "bool",
                "is_goal",
                &parameters,
                &format!("return {};", test.text),
            )
        };
        let each_piece =
            |code: &str| format!("for (mover = 0; mover < len(pieces); mover++) {{\n{code}\n}}\n");
        let ending = match goal.cost() {
            Some(cost) => {
                let cost = self.value(cost, &context).text;
                let total = if model.query.minimize_max {
                    "max(elapsed, cost)"
                } else {
                    "elapsed + min(cost, NEVER - elapsed)"
                };
                let paid = self.define(
                    "ll",
                    "goal_cost",
                    &parameters,
                    &format!("ll cost = {cost};\nreturn payable(cost) ? {total} : NEVER;"),
                );
                match has_pieces {
                    true => self.define(
                        "ll",
                        "ending",
                        &parameters[1..],
                        &format!(
                            "ll result = NEVER;\n{}return result;",
                            each_piece(&format!("if ({is_goal}) result = min(result, {paid});"))
                        ),
                    ),
                    false => format!("{is_goal} ? {paid} : NEVER"),
                }
            }
            None => {
                let asks_piece = goal.when().is_some_and(|when| when.mentions(&Op::Piece));
                if has_pieces && (asks_piece || mentions(&is_goal, "mover")) {
                    is_goal = self.define(
                        "bool",
                        "any_piece_is_goal",
                        &parameters[1..],
                        &format!(
                            "{}return false;",
                            each_piece(&format!("if ({is_goal}) return true;"))
                        ),
                    );
                }
                format!("{is_goal} ? elapsed : NEVER")
            }
        };
        self.filling.text("IS_GOAL", is_goal);
        self.filling.text("ENDING", ending);
    }

    /// The statements that search, and leave `answer` unless the goal is `goal each`.
    pub fn run_search(&mut self, wanted: Wanted) -> String {
        let query = &self.model.query;
        match &query.goal {
            _ if !wanted.answer && !wanted.costs => String::new(),
            Goal::First { .. } if wanted.answer => "answer = search();\n".into(),
            Goal::Farthest(None) if wanted.answer => {
                "search();\nend_on_farthest(reached_cells());\n".into()
            }
            Goal::Farthest(Some(tiles)) if wanted.answer => {
                let with_no_cell = match &query.start.location {
                    Location::At(cell) if query.has_piece => {
                        let cell = self.code(cell, &Context::new(Phase::Search));
                        format!("{} ? NEVER : 0", self.is_in_wall(&cell).text)
                    }
                    _ => "0".into(),
                };
                format!(
                    "search();\nanswer = {with_no_cell};\nend_on_farthest({});\n",
                    self.cells_for_search(tiles)
                )
            }
            _ => "search();\n".into(),
        }
    }

    /// A named search's namespace, and the function that asks it.
    pub fn named_search(mut self, index: usize) -> [Section; 2] {
        let (file, search) = (self.file, &self.file.model.searches[index]);
        let [name, space] = &file.searches[index];
        let is_same_margin = |(own, tile): &(_, _)| {
            file.model
                .margin
                .as_ref()
                .is_some_and(|(width, other)| width.is_same(own) && tile == other)
        };
        if !self.model.margin.iter().all(is_same_margin) {
            file.refuse(
                search.span,
                "a search that changes the margin",
                "rename what hides the margin's width",
            );
        }
        let (mut declared, mut key, mut passing) = (Vec::new(), Vec::new(), String::new());
        self.reads
            .resize(self.model.reads.len(), Value::new("", &Type::Integer));
        for (written, variable) in &search.parameters {
            let (own, slots) = (self.names.variable(written), variable.slots());
            let ty = if let Variable::Number(slot) = variable {
                &self.model.reads[*slot].ty
            } else {
                &Type::Cell
            };
            slots.iter().for_each(|&slot| {
                self.reads[slot] = Value::new(own.as_str(), &self.model.reads[slot].ty)
                    .within(Range::ANY.or_never(file.has_never))
            });
            declared.push(format!("{} {own}", super::value::type_name(ty)));
            self.sections.push(Section::new(
                &own,
                format!("{};", declared[declared.len() - 1]),
            ));
            let parts: &[&str] = if slots.len() == 1 {
                &[""]
            } else {
                &[".r", ".c", ".l"][..2 + usize::from(file.has_levels)]
            };
            key.extend(parts.iter().map(|part| format!("{own}{part}")));
            passing += &format!("{space}::{own} = {own};\n");
        }
        let asks = |findings: &[Finding]| {
            findings
                .iter()
                .any(|finding| search.asked.contains(finding))
        };
        let wanted = Wanted {
            answer: asks(&[
                Finding::Cost,
                Finding::Routes,
                Finding::RoutesModulo,
                Finding::Cheapest,
            ]),
            costs: asks(&[Finding::CostAt, Finding::Reached, Finding::Cells]),
            regions: asks(&[Finding::Regions, Finding::RegionAt]),
            count: asks(&[Finding::Routes, Finding::RoutesModulo]),
            cheapest: asks(&[Finding::Cheapest]),
            ..Wanted::default()
        };
        self.print_search(wanted);
        let modulus = if asks(&[Finding::RoutesModulo]) {
            "modulus"
        } else {
            ""
        };
        let mut body = "run_number++;\n".to_owned();
        if self.filling.has("own_board") {
            body += if needs_original(file.model) {
                "board = puzzle::original;\n"
            } else {
                "board = puzzle::board;\n"
            };
        }
        body.extend(
            search
                .puts
                .iter()
                .map(|put| self.put(put, &Context::new(Phase::Input))),
        );
        body += if self.filling.has("original") {
            "original = board;\n"
        } else {
            ""
        };
        body += "Found found;\n";
        body += if wanted.regions {
            "find_regions();\nfound.region.swap(region), found.regions.swap(regions), region.clear();\n"
        } else {
            ""
        };
        body += &self.run_search(wanted);
        for (is_asked, statement) in [
            (wanted.answer, "found.cost = answer;"),
            (
                wanted.count,
                &format!("found.routes = count_routes({modulus});"),
            ),
            (wanted.cheapest, "found.cheapest = cheapest_cells();"),
            (
                asks(&[Finding::Reached, Finding::Cells]),
                "found.cells = reached_cells();",
            ),
            (asks(&[Finding::CostAt]), "found.costs.swap(costs);"),
        ] {
            body.extend(is_asked.then(|| format!("{statement}\n")));
        }
        if !modulus.is_empty() {
            declared.push("ll modulus = 0".into());
            key.push(modulus.into());
        }
        let find = braced(
            &format!(
                "Found find({})",
                if modulus.is_empty() { "" } else { "ll modulus" }
            ),
            &(body + "return found;"),
        );
        let roots = format!("{find} {}", passing.replace("::", " "));
        let sections = self.all_sections();
        let code = needed(&sections, &roots, true);

        let inputs =
            search.inputs.iter().copied().chain(
                analysis::Inputs::of(file.model.margin.iter().map(|(width, _)| width)).slots,
            );
        let is_shared = file
            .own_slots
            .as_ref()
            .is_some_and(|own| !inputs.into_iter().any(|slot| own.contains(&slot)));
        let asking = format!(
            "static Findings<{}> found;\nreturn found.get({}, {{{}}}, [&] {{\n{passing}return {space}::find({modulus});\n}});",
            key.len(),
            if is_shared {
                "board_number"
            } else {
                "case_number"
            },
            key.join(", "),
        );
        [
            Section {
                inner_names: sections
                    .into_iter()
                    .flat_map(|section| section.names)
                    .collect(),
                ..Section::new(
                    space,
                    format!("namespace {space} {{\n\n{code}\n{find}\n}}  // namespace {space}"),
                )
            },
            Section::new(
                name,
                braced(
                    &format!("shared_ptr<Found> {name}({})", declared.join(", ")),
                    &asking,
                ),
            ),
        ]
    }
}
