//! The offsets of a move or a map, and the loop over them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::expr::{braces, offset_literal};
use super::names::identifier;
use super::printer::{Context, Phase, Printer};
use super::source::{maybe_unused, mentions, string_literal};
use super::value::Value;
use crate::base::cell::{Offset, Turn};
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Labels, Move, Offsets, Type};
use crate::semantics::eval::Machine;
use crate::semantics::moves::{label, offsets};

/// More are worked out by the program, to keep it short.
const MOST_LISTED: usize = 32;
const MOST_UNROLLED: usize = 8;

/// One copy of a move.
pub struct Way {
    pub dir: Offset,
    turn: Turn,
    /// Its place among the distinct offsets.
    index: usize,
}

/// Of the table of a move's ways.
struct Column {
    ty: &'static str,
    name: String,
    items: Vec<String>,
}

impl<'a> Printer<'a> {
    /// `None` if they depend on the input, or are many.
    pub fn fixed_offsets(
        &self,
        written: &[Offsets<Expr>],
    ) -> Option<IndexMap<Offset, Vec<Turn>, FxBuildHasher>> {
        let is_fixed = Uses::of(written.iter().map(Offsets::expr)).is_subset(Uses::LOCALS);
        is_fixed
            .then(|| offsets(written, &mut Machine::without_input(self.model)).ok())
            .flatten()
            .filter(|all| all.len() <= MOST_LISTED)
    }

    pub fn fixed_ways(&self, rule: &Move) -> Option<Vec<Way>> {
        let copies = if is_turned(rule) { usize::MAX } else { 1 };
        let offsets = self.fixed_offsets(&rule.offsets)?.into_iter().enumerate();
        Some(
            offsets
                .flat_map(|(index, (dir, turns))| {
                    turns
                        .into_iter()
                        .take(copies)
                        .map(move |turn| Way { dir, turn, index })
                })
                .collect(),
        )
    }

    /// The call that gives the `Way`s which the input decides.
    fn computed_ways(
        &mut self,
        name: &str,
        written: &'a [Offsets<Expr>],
        are_distinct: bool,
    ) -> String {
        let context = Context::new(Phase::Search);
        let part = |offsets: &'a Offsets<Expr>| match offsets {
            Offsets::Turned(offset, turns) => {
                format!("vector{{pair({}, {turns})}}", self.code(offset, &context))
            }
            Offsets::Within(reach) => {
                format!("square_around({})", self.finite(reach, &context).text)
            }
        };
        let parts = Vec::from_iter(written.iter().map(part)).join(", ");
        let stamp = self.stamp_of_case(written.iter().map(Offsets::expr));
        self.define(
            "const vector<Way>&",
            &format!("{name}_ways"),
            &[],
            &format!(
                "return once({stamp}, [] {{ return ways_of({{{parts}}}, {are_distinct}); }});"
            ),
        )
    }

    /// The distinct offsets, as something that a `for` runs over.
    pub fn dirs(&mut self, name: &str, written: &'a [Offsets<Expr>]) -> String {
        match self.fixed_offsets(written).filter(|all| !all.is_empty()) {
            Some(all) => {
                let dirs = Vec::from_iter(all.into_keys().map(braces)).join(", ");
                self.declare(table_name(name, "DIRS"), |name| {
                    format!("constexpr Cell {name}[] = {{{dirs}}};")
                })
            }
            None => format!("dirs_of({})", self.computed_ways(name, written, false)),
        }
    }

    /// The context in which a move begins. With several ways, `dir` and `turn` are the variables of a loop.
    pub fn context_of_move(&self, rule: &Move) -> Context<'a> {
        match self.fixed_ways(rule).as_deref() {
            Some([only]) => Context {
                dir: offset_literal(only.dir),
                turn: only.turn.number().to_string(),
                ..Context::position()
            },
            _ => Context {
                dir: "dir".into(),
                turn: "turn".into(),
                ..Context::position()
            },
        }
    }

    /// What `route` prints for the way under way, before any piece or cell.
    pub fn way_label(&mut self, rule: &'a Move, context: &Context<'a>) -> Value {
        let text = match (&rule.labels, self.fixed_ways(rule).as_deref()) {
            (Labels::Templates(all), _) => {
                let texts = Vec::from_iter(all.iter().map(|template| self.code(template, context)));
                let (last, others) = texts.split_last().expect("there is a label");
                format!(
                    "({}{last})",
                    String::from_iter(
                        others
                            .iter()
                            .enumerate()
                            .map(|(index, text)| format!("way == {index} ? {text} : "))
                    )
                )
            }
            (_, Some([only])) => string_literal(&label(rule, 0, only.dir)),
            (Labels::Texts(all), _) if all.len() == 1 => string_literal(&all[0]),
            (_, Some(_)) => "label".into(),
            (Labels::Texts(all), None) if all.is_empty() => {
                format!("compass_label(dir, {})", string_literal(&rule.name))
            }
            (Labels::Texts(all), None) => format!(
                "item(array{{{}}}, way)",
                Vec::from_iter(all.iter().map(|text| string_literal(text))).join(", ")
            ),
        };
        Value::new(text, &Type::Text)
    }

    /// Runs `body` for each way.
    pub fn for_each_way(&mut self, rule: &'a Move, body: &str) -> String {
        let Some(ways) = self.fixed_ways(rule).filter(|ways| !ways.is_empty()) else {
            let is_used = ["dir", "turn", "way"]
                .iter()
                .any(|name| mentions(body, name));
            let ways = self.computed_ways(&rule.name, &rule.offsets, is_turned(rule));
            return format!(
                "for ({}auto [dir, turn, way] : {ways}) {{\n{body}}}\n",
                maybe_unused(is_used)
            );
        };
        if ways.len() == 1 {
            return body.into();
        }
        let column = |ty, name: &str, of_way: &dyn Fn(&Way) -> String| Column {
            ty,
            name: name.into(),
            items: ways.iter().map(of_way).collect(),
        };
        let mut columns = vec![
            column("Cell", "dir", &|way| braces(way.dir)),
            column("int", "turn", &|way| way.turn.number().to_string()),
            column("int", "way", &|way| way.index.to_string()),
            column("const char*", "label", &|way| {
                string_literal(&label(rule, way.index, way.dir))
            }),
        ];
        // An offset that turns with the move gets a column too. A text in the body must stay as it is.
        let mut body = body.to_owned();
        for node in rule
            .exprs()
            .flat_map(Expr::nodes)
            .filter(|node| node.op == Op::Turned)
        {
            let Op::Offset(offset) = node.args[0].op else {
                continue;
            };
            let call = format!("turned({}, turn)", offset_literal(offset));
            if body.contains(&call) && !body.contains('"') {
                let name = self.names.local("leg", |name| mentions(&body, name));
                body = body.replace(&call, &name);
                columns.push(column("Cell", &name, &|way| braces(way.turn.apply(offset))));
            }
        }
        let body = &body;
        let unused = maybe_unused(columns.iter().any(|column| mentions(body, &column.name)));
        columns.retain(|column| column.name == "dir" || mentions(body, &column.name));
        let head = if columns.len() == 1 && !is_turned(rule) {
            format!(
                "{unused}Cell dir : {}",
                self.dirs(&rule.name, &rule.offsets)
            )
        } else {
            let names =
                Vec::from_iter(columns.iter().map(|column| column.name.as_str())).join(", ");
            format!(
                "{unused}auto [{names}] : {}",
                self.declare_table(&rule.name, &columns)
            )
        };
        let unroll =
            if ways.len() <= MOST_UNROLLED && !mentions(body, "for") && !mentions(body, "while") {
                format!("#pragma GCC unroll {}\n", ways.len())
            } else {
                String::new()
            };
        format!("{unroll}for ({head}) {{\n{body}}}\n")
    }

    fn declare_table(&mut self, name: &str, columns: &[Column]) -> String {
        let row = |index: usize| {
            format!(
                "{{{}}}",
                Vec::from_iter(columns.iter().map(|column| column.items[index].as_str()))
                    .join(", ")
            )
        };
        let rows = Vec::from_iter((0..columns[0].items.len()).map(row));
        let rows = Vec::from_iter(rows.chunks(4).map(|line| line.join(", "))).join(",\n");
        let members = String::from_iter(
            columns
                .iter()
                .map(|Column { ty, name, .. }| format!("{ty} {name}; ")),
        );
        self.declare(table_name(name, "WAYS"), |name| {
            format!("constexpr struct {{ {members}}} {name}[] = {{\n{rows},\n}};")
        })
    }
}

/// Copies that share an offset differ only if a clause turns with them.
pub fn is_turned(rule: &Move) -> bool {
    Uses::of(rule.exprs()).intersects(Uses::TURN)
}

/// Such as `JUMP_WAYS`.
fn table_name(name: &str, suffix: &str) -> String {
    format!(
        "{}_{suffix}",
        identifier(name).trim_end_matches('_').to_uppercase()
    )
}
