//! Where routes begin and end.

use super::moves::{declare_cost, is_payable};
use super::printer::{Context, Parameter, Phase, Printer};
use super::search::Wanted;
use super::source::mentions;
use super::value::{Precedence, Range, Value, joined};
use crate::lang::model::expr::Op;
use crate::lang::model::{Goal, Location, Tiles, Type};

impl<'a> Printer<'a> {
    /// Whether `start at` names a solid tile, from which there is no route.
    fn is_in_wall(&mut self, cell: &str) -> Value {
        let walls = Tiles::matching(&self.model.tiles, |tile| tile.solid);
        self.is(cell, &walls, true, "board")
    }

    /// For a start or a goal that names just one cell.
    fn only_cell(&mut self, location: &'a Location) -> String {
        match location {
            Location::On { tiles, .. } => format!("only({})", self.cells_for_search(tiles)),
            Location::At(cell) => {
                format!("checked({})", self.code(cell, &Context::new(Phase::Search)))
            }
        }
    }

    pub fn print_starts(&mut self) {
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
            body += &declare_cost(&cost, fail);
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
            Location::On { any: false, .. } => {
                let cell = self.only_cell(&query.start.location);
                (with_here(&cell), format!("{{{cell}}}"))
            }
            Location::At(_) => {
                let cell = self.only_cell(&query.start.location);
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

    pub fn print_goal(&mut self) {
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
                let cell = self.only_cell(location);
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
}
