//! Moves that take more than one step: slides and riders.

use super::moves::{Attempt, Leaves};
use super::names::identifier;
use super::printer::{Parameter, Printer};
use super::source::mentions;
use super::value::{Precedence, Range, Value, joined};
use super::ways::is_turned;
use crate::base::cell::Offset;
use crate::lang::analysis;
use crate::lang::model::expr::Expr;
use crate::lang::model::{Move, Tiles, To};

impl<'a> Printer<'a> {
    /// Whether its steps may come back to a cell.
    fn can_loop(&self, rule: &Move) -> bool {
        self.model.wraps()
            || !matches!(rule.to, To::Offset)
            || self
                .fixed_ways(rule)
                .is_none_or(|ways| ways.iter().any(|way| way.dir == Offset::STAY))
    }

    /// No move goes on from outside, or from a tile that it has to destroy.
    fn dead_ends(&mut self, step: &Attempt<'a>) -> Vec<Value> {
        let mut tests = Vec::from_iter(
            self.model
                .exits()
                .then(|| Value::test("!inside(there)", Precedence::Not)),
        );
        let destructible = Tiles::matching(&self.model.tiles, |tile| tile.destruction.is_some());
        if destructible.bits != 0 && !step.rule.slides() {
            tests.push(step.on_entering(self.is("there", &destructible, true, "board")));
        }
        tests
    }

    pub fn ride(
        &mut self,
        least: &'a Expr,
        most: Option<&'a Expr>,
        attempt: &Attempt<'a>,
    ) -> String {
        let (rule, context) = (attempt.rule, &attempt.context);
        let least = self.finite(least, context);
        let most = most.map(|most| self.value(most, context));
        let may_stay = least.range.low <= 0;
        let step = Attempt {
            context: context.moving("from", "from", "there"),
            fail: "break",
            ..attempt.clone()
        };
        let land = self.define_landing(&Attempt {
            leaves: if may_stay {
                Leaves::Sometimes
            } else {
                attempt.leaves
            },
            ..attempt.clone()
        });

        let mut code = "Cell from = here, there = here;\nll steps = 0;\n".to_owned();
        code += if rule.cost_each.is_some() {
            "ll paid = 0;\n"
        } else {
            ""
        };
        let mut bound = |name: &str, value: &Value| {
            if value.range.low == value.range.high && !value.range.may_be_never {
                return value.range.low.to_string();
            }
            code += &format!("ll {name} = {};\n", value.text);
            name.to_owned()
        };
        let fewest = bound("fewest", &least);
        let longest = most
            .as_ref()
            .map_or("NEVER".into(), |most| bound("longest", most));
        let enough = |steps: &str| {
            if least.range.is_within(Range::new(0, 1)) {
                String::new()
            } else {
                format!("{steps} >= {fewest} && ")
            }
        };
        if may_stay {
            code += &format!("if ({fewest} == 0 && {longest} >= 0) {land};\n");
        }
        let mut body = String::new();
        if self.can_loop(rule) {
            code += "set<Cell> passed;\n";
            body += &format!(
                "if ({}!passed.insert(there).second) break;\n",
                enough("steps + 1")
            );
        }
        body += &format!(
            "from = there, there = {}, steps++;\n",
            self.next_cell("from", attempt)
        );
        body += &self.step(&step);
        body += &match enough("steps").strip_suffix(" && ") {
            Some(is_enough) => format!("if ({is_enough}) {land};\n"),
            None => format!("{land};\n"),
        };
        let mut stops = self.dead_ends(&step);
        if self.stops_riders() && analysis::rider_may_stop(rule, self.model) {
            let position = if self.has_state() {
                "there, s"
            } else {
                "there"
            };
            let paid = if rule.cost_each.is_some() && !self.model.query.minimize_max {
                "paid"
            } else {
                "0"
            };
            body += "// A cell that was reached as cheaply rides on by itself.\n";
            stops.push(Value::test(
                format!("is_as_cheap({position}, {paid})"),
                Precedence::Atom,
            ));
        }
        if !stops.is_empty() {
            body += &step.fail_if(&joined(stops, false));
        }
        format!("{code}while (steps < {longest}) {{\n{body}}}\n")
    }

    fn stops_riders(&self) -> bool {
        self.filling.has("best") && !self.filling.has("graph")
    }

    /// A rider may end after each step, so that has a function of its own. Gives the call.
    fn define_landing(&mut self, attempt: &Attempt<'a>) -> String {
        let (context, mut parameters) = attempt
            .context
            .moving("here", "from", "there")
            .inside_function();
        parameters.extend(
            [
                ("ll", "steps"),
                ("ll", "paid"),
                ("int", "way"),
                ("const char*", "label"),
            ]
            .map(|(ty, name)| Parameter::new(ty, name, name)),
        );
        let body = self.landing(
            &Attempt {
                context,
                fail: "return",
                ..attempt.clone()
            },
            "steps",
        );
        self.define(
            "void",
            &format!("{}_ends", attempt.rule.name),
            &parameters,
            &body,
        )
    }

    pub fn slide(&mut self, test: Option<&'a Expr>, attempt: &Attempt<'a>) -> String {
        let (rule, context) = (attempt.rule, &attempt.context);
        let step = Attempt {
            context: context.moving("there", "there", "ahead"),
            fail: "break",
            ..attempt.clone()
        };
        let taken = Attempt {
            context: context.moving("from", "from", "there"),
            ..step.clone()
        };
        let mut stops = self.dead_ends(&taken);
        stops.extend(test.map(|test| self.truth(test, false, &taken.context)));
        let mut after = if stops.is_empty() {
            String::new()
        } else {
            taken.fail_if(&joined(stops, false))
        };
        let can_loop = self.can_loop(rule);
        if can_loop {
            after += "// A slide that meets its checkpoint again is endless.\nif (there == checkpoint) {\nsteps = 0;\nbreak;\n}\nif ((steps & (steps - 1)) == 0) checkpoint = there;\n";
        }
        let landing = self.landing(
            &Attempt {
                context: context.moving("here", "from", "there"),
                ..attempt.clone()
            },
            "steps",
        );
        let has_from = mentions(&after, "from") || mentions(&landing, "from");
        let mut walk = format!(
            "{} {{\nCell ahead = {};\n{}{}there = ahead, steps++;\n{after}}}\n",
            if can_loop {
                "for (Cell checkpoint = here;;)"
            } else {
                "while (true)"
            },
            self.next_cell("there", attempt),
            self.step(&step),
            if has_from { "from = there, " } else { "" },
        );

        let is_short = self.fixed_ways(rule).is_some_and(|ways| {
            ways.iter()
                .all(|way| way.dir.reach() == 1 && way.dir.level == 0)
        });
        let is_fixed = analysis::slide_is_fixed(rule, self.model)
            && self.model.query.pieces.is_none()
            && !is_turned(rule);
        if is_fixed && is_short && !can_loop && self.has_state() {
            let lengths = self.declare(identifier(&format!("{}_lengths", rule.name)), |name| {
                format!("Lines {name};")
            });
            let (dir, stamp) = (
                &context.dir,
                if self.search.is_some() {
                    "run_number"
                } else {
                    "case_number"
                },
            );
            let from = if has_from {
                format!(", from = there - {dir}")
            } else {
                String::new()
            };
            walk = format!(
                "// It ends on the same cell in every state.\nif (int& known = {lengths}.at({stamp}, here, {dir}); known) {{\n\
                 steps = known - 1, there = here + {dir} * steps{from};\n}} else {{\n{walk}known = steps + 1;\n}}\n"
            );
        }
        let from = if has_from { "from = here, " } else { "" };
        let paid = if rule.cost_each.is_some() {
            ", paid = 0"
        } else {
            ""
        };
        format!(
            "Cell {from}there = here;\nll steps = 0{paid};\n{walk}if (steps == 0) {};\n{landing}",
            attempt.fail
        )
    }
}
