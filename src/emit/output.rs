//! What the program does with each case: it searches, and prints the answers.

use super::library::{Section, needed};
use super::printer::{Context, Phase, Printer};
use super::search::Wanted;
use super::source::{braced, mentions};
use super::value::{Range, Value};
use crate::lang::analysis;
use crate::lang::model::Goal;
use crate::lang::model::expr::{Expr, Fact, Op, Uses};

impl<'a> Printer<'a> {
    /// All that stands in the namespace `puzzle`.
    pub fn puzzle(mut self) -> String {
        let solve = self.solve();
        self.sections
            .push(Section::new("solve", braced("void solve()", &solve)));
        let reading = self.reading();
        self.sections.push(Section::new(
            "read_cases",
            braced("void read_cases()", &reading),
        ));

        let file = self.file;
        let mut sections = Vec::from_iter(
            file.variables()
                .into_iter()
                .map(|(ty, name)| Section::new(name, format!("{ty} {name};"))),
        );
        let mut own = self.all_sections();
        // The board comes first, since a named search names it as `puzzle::board`.
        sections.extend(own.drain(..2));
        sections.extend(
            (0..file.searches.len())
                .flat_map(|index| Printer::new(file, Some(index)).named_search(index)),
        );
        sections.extend(own);
        needed(&sections, "read_cases", true)
    }

    fn wanted(&self) -> Wanted {
        let model = self.model;
        let prints = |facts: &[Fact]| facts.iter().any(|&fact| model.prints(&Op::Fact(fact)));
        let sees_state = Uses::of(model.tile_exprs()).intersects(Uses::STATE)
            && Uses::of(model.output.iter().chain(&model.otherwise)).intersects(Uses::CELLS);
        Wanted {
            answer: model.query.is_complete(),
            costs: prints(&[Fact::Cells, Fact::Reached]) || model.prints(&Op::Distances),
            regions: prints(&[Fact::Regions]),
            count: prints(&[Fact::Routes]) || model.prints(&Op::RoutesModulo),
            cheapest: prints(&[Fact::Cheapest]),
            labels: model.prints(&Op::Route),
            path: prints(&[Fact::Path]) || model.prints(&Op::Picture),
            length: prints(&[Fact::Moves]) && !analysis::cost_counts_moves(self.normal),
            end: model.prints_end()
                || sees_state
                || model.prints(&Op::PieceAt)
                || model.prints(&Op::Pieces),
        }
    }

    fn solve(&mut self) -> String {
        let (model, wanted) = (self.model, self.wanted());
        self.print_search(wanted);
        let mut code = String::new();
        if let Some((width, tile)) = &model.margin {
            let width = self.finite(width, &Context::new(Phase::Input)).text;
            code += &format!(
                "Board unpadded = board;\nadd_margin(board, {width}, plain({}));\n",
                self.file.tiles[*tile]
            );
        }
        code += if self.filling.has("original") {
            "original = board;\n"
        } else {
            ""
        };
        code += if wanted.regions {
            "find_regions();\nregion.clear();\n"
        } else {
            ""
        };
        let run = self.run_search(wanted);
        let shows_pieces = model.query.pieces.is_some() && wanted.end;
        code += if run.is_empty() && shows_pieces {
            "find_pieces();\n"
        } else {
            &run
        };

        let is_each = matches!(model.query.goal, Goal::Each(_));
        let context = Context {
            state: if wanted.end { "last.s" } else { "State{}" }.into(),
            ..Context::new(Phase::Output).standing(if is_each { "goal_cell" } else { "last.here" })
        };
        let mut print = self.print(&model.output, &context);
        if wanted.answer {
            let otherwise = self.print(&model.otherwise, &context);
            print = format!("if (answer != NEVER) {print}else {otherwise}");
        }
        if shows_pieces {
            print.insert_str(0, "show_pieces(last.s.placement);\n");
        }
        code += &match &model.query.goal {
            Goal::Each(tiles) => format!(
                "for (Cell p : {}) {{\nanswer_number++, goal_cell = p;\n{}{print}}}\n",
                self.cells_for_search(tiles),
                if wanted.answer { "end_on(p);\n" } else { "" }
            ),
            _ => print,
        };
        code += if model.margin.is_some() {
            "board.swap(unpadded), margin_rows = margin_cols = 0;\n"
        } else {
            ""
        };
        let counts = |text: &str| mentions(text, "case_number");
        let is_counted = !self.file.searches.is_empty()
            || counts(&code)
            || counts(&self.preparations)
            || self.filling.mentions("case_number")
            || self.sections.iter().any(|section| counts(&section.text));
        if is_counted {
            format!("case_number++;\n{code}")
        } else {
            code
        }
    }

    fn print(&mut self, template: &'a [Expr], context: &Context<'a>) -> String {
        let mut parts = Vec::from_iter(
            template
                .iter()
                .flat_map(|piece| self.streamed(piece, context)),
        );
        match parts
            .last_mut()
            .filter(|last| last.starts_with('"') && last.ends_with('"'))
        {
            Some(last) => last.insert_str(last.len() - 1, "\\n"),
            None => parts.push("'\\n'".into()),
        }
        format!("cout << {};\n", parts.join(" << "))
    }

    /// What only the output can see.
    pub fn fact(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let argument = expr
            .args
            .first()
            .map(|arg| self.code(arg, context))
            .unwrap_or_default();
        let text = match expr.op {
            Op::Fact(Fact::Case) => "case_number".into(),
            Op::Fact(Fact::Moves) if self.filling.has("trail") => {
                "max<ll>(len(trail()) - 1, 0)".into()
            }
            Op::Fact(Fact::Cost | Fact::Moves) => "answer".into(),
            Op::Fact(Fact::Routes) | Op::RoutesModulo => format!("count_routes({argument})"),
            Op::Fact(Fact::Reached) => "len(reached_cells())".into(),
            Op::Fact(Fact::Cells) => "reached_cells()".into(),
            Op::Fact(Fact::Cheapest) => "cheapest_cells()".into(),
            Op::Fact(Fact::Path) => "route_cells()".into(),
            Op::Fact(Fact::Regions) => "regions".into(),
            Op::Route => format!("route_text({argument})"),
            Op::Picture => format!("picture_text(board, route_cells(), {argument})"),
            _ if argument.is_empty() => "distances_text(costs)".into(),
            _ => format!("distances_text(costs, {argument})"),
        };
        Value::new(text, &expr.ty).within(if expr.ty.is_number() {
            Range::new(0, Range::ANY.high)
        } else {
            Range::ANY
        })
    }
}
