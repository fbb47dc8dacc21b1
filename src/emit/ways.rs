//! The offsets of a move or a map, and the loop over them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::expr::{braces, offset_literal};
use super::names::identifier;
use super::printer::{Context, Phase, Printer};
use super::source::{mentions, string_literal};
use super::value::Value;
use crate::base::cell::{Offset, Turn};
use crate::lang::model::expr::{Expr, Uses};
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
        let is_used = ["dir", "turn", "way", "label"].map(|name| mentions(body, name));
        let unused = if is_used.contains(&true) {
            ""
        } else {
            "[[maybe_unused]] "
        };
        let Some(ways) = self.fixed_ways(rule).filter(|ways| !ways.is_empty()) else {
            let ways = self.computed_ways(&rule.name, &rule.offsets, is_turned(rule));
            return format!("for ({unused}auto [dir, turn, way] : {ways}) {{\n{body}}}\n");
        };
        let head = if ways.len() == 1 {
            return body.into();
        } else if !is_turned(rule) && !is_used[1..].contains(&true) {
            format!(
                "{unused}Cell dir : {}",
                self.dirs(&rule.name, &rule.offsets)
            )
        } else {
            let kept = |all: [String; 4]| {
                Vec::from_iter(
                    all.into_iter()
                        .zip(is_used)
                        .zip(0..)
                        .filter(|&((_, is_used), place)| is_used || place == 0)
                        .map(|((part, _), _)| part),
                )
            };
            let row = |way: &Way| {
                let parts = [
                    braces(way.dir),
                    way.turn.number().to_string(),
                    way.index.to_string(),
                    string_literal(&label(rule, way.index, way.dir)),
                ];
                format!("{{{}}}", kept(parts).join(", "))
            };
            let rows = Vec::from_iter(
                ways.chunks(4)
                    .map(|ways| Vec::from_iter(ways.iter().map(row)).join(", ")),
            )
            .join(",\n");
            let members = kept(
                ["Cell dir;", "int turn;", "int way;", "const char* label;"].map(String::from),
            )
            .join(" ");
            let table = self.declare(table_name(&rule.name, "WAYS"), |name| {
                format!("constexpr struct {{ {members} }} {name}[] = {{\n{rows},\n}};")
            });
            format!(
                "{unused}auto [{}] : {table}",
                kept(["dir", "turn", "way", "label"].map(String::from)).join(", ")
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
