//! A function for each move, with its clauses in the order that the language reference gives.

use super::expr::arithmetic;
use super::printer::{Context, Parameter, Printer};
use super::source::mentions;
use super::value::{Precedence, Range, Value, joined};
use super::ways::is_turned;
use crate::base::cell::Offset;
use crate::lang::analysis;
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Move, Repeat, Tiles, To, Type};

/// A sum of so many costs, none greater than this, cannot overflow before the memory runs out.
const SMALL_COSTS: Range = Range {
    low: i128::MIN,
    high: 1 << 31,
    may_be_never: true,
};

/// Whether a step leaves its cell, and so enters a tile.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaves {
    Always,
    Sometimes,
    Never,
}

/// A move as far as it has been printed.
#[derive(Clone)]
pub struct Attempt<'a> {
    pub rule: &'a Move,
    pub context: Context<'a>,
    pub leaves: Leaves,
    /// The statement that gives it up.
    pub fail: &'static str,
}

impl Attempt<'_> {
    pub fn fail_if(&self, test: &Value) -> String {
        format!("if ({}) {};\n", test.text, self.fail)
    }

    fn step_from(&self) -> &str {
        self.context
            .step_from
            .as_ref()
            .unwrap_or(&self.context.here)
    }

    /// The test, where the last step has entered a tile.
    pub fn on_entering(&self, test: Value) -> Value {
        let has_left = Value::test(
            format!("{} != {}", self.context.there, self.step_from()),
            Precedence::Comparison,
        );
        if self.leaves == Leaves::Always {
            test
        } else {
            joined(vec![has_left, test], true)
        }
    }
}

impl<'a> Printer<'a> {
    /// The statements that make every move from the position `here, s`.
    pub fn expansion(&mut self) -> String {
        let [mut forced, mut others] = [String::new(), String::new()];
        for rule in &self.model.moves {
            let body = self.move_body(rule);
            let here = Parameter::new("Cell", "here", "here");
            let parameters = Vec::from_iter(
                self.model
                    .query
                    .has_piece
                    .then_some(here)
                    .into_iter()
                    .chain([Parameter::new("const State&", "s", "s")]),
            );
            *(if rule.forced {
                &mut forced
            } else {
                &mut others
            }) += &(self.define("void", &rule.name, &parameters, &body) + ";\n");
        }
        let [forced, others] = [forced, others].map(|calls| match self.model.query.pieces.is_some() && !calls.is_empty() {
            true => format!("for (mover = 0; mover < len(pieces); mover++) {{\nCell here = pieces[mover].at;\n{calls}}}\n"),
            false => calls,
        });
        if forced.is_empty() || others.is_empty() {
            forced + &others
        } else {
            format!("legal_moves = 0;\n{forced}if (legal_moves > 0) continue;\n{others}")
        }
    }

    fn move_body(&mut self, rule: &'a Move) -> String {
        // No `..`: a new clause must be printed here, in `step` or in `landing`.
        let Move {
            name: _,
            span: _,
            labels: _,
            offsets: _,
            forced: _,
            each: _,
            trailing: _,
            cost: _,
            cost_each: _,
            wait: _,
            sets: _,
            block: _,
            leading,
            to,
            repeat,
            choices,
        } = rule;
        let ways = self.fixed_ways(rule);
        let mut context = self.context_of_move(rule);
        let has_cells = self.model.query.has_piece || rule.chooses_origin();
        if !has_cells {
            context = Context {
                here: "STAY".into(),
                there: "STAY".into(),
                ..context
            };
        }
        let mut loops = Vec::new();
        for choice in choices {
            loops.push(self.each_item(&choice.items, &context));
            context = loops[loops.len() - 1].context.clone();
        }
        let is_straight = matches!(to, To::Offset)
            && !self.model.wraps()
            && ways
                .as_ref()
                .is_some_and(|ways| ways.iter().all(|way| way.dir != Offset::STAY));
        let leaves = match to {
            _ if !has_cells || rule.stays() => Leaves::Never,
            To::Any(_) => Leaves::Always,
            _ if is_straight => Leaves::Always,
            _ => Leaves::Sometimes,
        };
        let is_in_loop = !loops.is_empty() || ways.is_none_or(|ways| ways.len() != 1);
        let attempt = Attempt {
            rule,
            context,
            leaves,
            fail: if is_in_loop { "continue" } else { "return" },
        };

        let mut body = self.guards(leading, &attempt);
        body += &match (to, repeat) {
            (To::Any(tiles), _) => self.jump_to_any(tiles, &attempt),
            (_, Repeat::Counted(least, most)) => self.ride(least, most.as_ref(), &attempt),
            (_, Repeat::Slide(test)) => self.slide(test.as_ref(), &attempt),
            (_, Repeat::Once) if leaves == Leaves::Never => {
                self.single_step(&attempt.context.here, &attempt)
            }
            (_, Repeat::Once) => {
                format!("Cell there = {};\n", self.next_cell("here", &attempt))
                    + &self.single_step("there", &attempt)
            }
        };
        let body = loops.iter().rfold(body, |body, each| each.around(&body));
        let clearing = if self.counts_copies_once(rule) {
            "first_copies.clear();\n"
        } else {
            ""
        };
        clearing.to_owned() + &self.for_each_way(rule, &body)
    }

    fn counts_copies_once(&self, rule: &Move) -> bool {
        self.filling.has("graph") && is_turned(rule)
    }

    pub fn guards(&mut self, guards: &'a [Expr], attempt: &Attempt<'a>) -> String {
        guards
            .iter()
            .map(|guard| attempt.fail_if(&self.truth(guard, false, &attempt.context)))
            .collect()
    }

    /// Where a step from this cell lands.
    pub fn next_cell(&mut self, from: &str, attempt: &Attempt<'a>) -> String {
        let cell = match &attempt.rule.to {
            To::Cell(cell) => self.code(
                cell,
                &Context {
                    here: from.into(),
                    step_from: None,
                    ..attempt.context.clone()
                },
            ),
            To::Offset | To::Any(_) => format!("{from} + {}", attempt.context.dir),
        };
        if cell.starts_with("wrap(")
            && matches!(&attempt.rule.to, To::Cell(cell) if cell.op == Op::Wrap)
        {
            cell
        } else {
            self.wrapped(cell)
        }
    }

    fn single_step(&mut self, there: &str, attempt: &Attempt<'a>) -> String {
        let here = &attempt.context.here;
        let attempt = Attempt {
            context: attempt.context.moving(here, here, there),
            ..attempt.clone()
        };
        let paid = if attempt.rule.cost_each.is_some() {
            "ll paid = 0;\n"
        } else {
            ""
        };
        format!(
            "{paid}{}{}",
            self.step(&attempt),
            self.landing(&attempt, "1")
        )
    }

    fn jump_to_any(&mut self, tiles: &Tiles, attempt: &Attempt<'a>) -> String {
        let (rule, context) = (attempt.rule, &attempt.context);
        let sources = self.model.possible_sources(tiles);
        let listed = analysis::listed_targets(rule).filter(|set| self.is_harmless(set));
        let mut misses = vec![Value::test("there == here", Precedence::Comparison)];
        if listed.is_some() && self.model.margin.is_some() {
            misses.push(Value::test("!on_board(there)", Precedence::Not));
        }
        if listed.is_some() || sources != *tiles || self.model.changed_cells.is_some() {
            misses.push(self.is(
                "there",
                &Tiles {
                    outside: false,
                    ..*tiles
                },
                false,
                "board",
            ));
        }
        let (before, targets) = match listed {
            Some(set) => (
                String::new(),
                format!("vector<Cell>({})", self.code(set, context)),
            ),
            None => self.targets(&sources, attempt),
        };
        let inner = Attempt {
            fail: "continue",
            ..attempt.clone()
        };
        format!(
            "{before}for (Cell there : {targets}) {{\n{}{}}}\n",
            inner.fail_if(&joined(misses, false)),
            self.single_step("there", &inner)
        )
    }

    /// The cells that a `to any` tries, and the statements that skip them all.
    /// If a guard compares the two ends, only the targets with the right value are tried.
    fn targets(&mut self, tiles: &Tiles, attempt: &Attempt<'a>) -> (String, String) {
        let (rule, model, context) = (attempt.rule, self.model, &attempt.context);
        let is_usable = |link: &analysis::Link| {
            link.source.ty.is_number()
                && [link.source, link.target]
                    .iter()
                    .all(|side| self.is_harmless(side) && !side.uses_variable(&|_| true))
        };
        let varies = crate::lang::model::expr::Uses::DIR | crate::lang::model::expr::Uses::TURN;
        let link = analysis::conjunct_branch(rule, model)
            .link
            .filter(|link| is_usable(link) && !link.target.uses.intersects(varies));
        let mut targets = self.all_cells(tiles);
        let mut group = "0".to_owned();
        if let Some(link) = link {
            let value = self.code(link.target, &Context::new(context.phase).standing("there"));
            let stamp = self.stamp_of_case([link.target]);
            let body = format!(
                "auto& found = once({stamp}, [] {{\nmap<ll, vector<Cell>> result;\nfor (Cell there : {targets}) result[{value}].push_back(there);\nreturn result;\n}});\n\
                 static const vector<Cell> nothing;\nreturn found.count(known) ? found.at(known) : nothing;"
            );
            group = self.code(link.source, context);
            targets = self.define(
                "const vector<Cell>&",
                &format!("{}_targets", rule.name),
                &[Parameter::new("ll", "known", &group)],
                &body,
            );
        }

        // The first source of a group is its cheapest, so a later one could offer nothing new.
        let is_simple = |branch: &analysis::Branch| {
            branch.source.costs.is_empty()
                && branch.source.tests.is_empty()
                && branch.link.is_some() == link.is_some()
        };
        let is_shared =
            matches!(analysis::branches(rule, model).as_deref(), Some([only]) if is_simple(only));
        if !(is_shared
            && self.filling.has("takes_first")
            && analysis::keeps_state(rule, model)
            && self.fixed_ways(rule).is_some_and(|ways| ways.len() == 1)
            && !rule.forced)
        {
            return (String::new(), targets);
        }
        let used = self.declare(
            super::names::identifier(&format!("{}_groups", rule.name)),
            |name| format!("set<pair<ll, ull>> {name};"),
        );
        self.preparations += &format!("{used}.clear();\n");
        let state = if self.has_state() {
            "key(STAY, s)"
        } else {
            "0"
        };
        (
            attempt.fail_if(&Value::test(
                format!("!{used}.insert({{{group}, {state}}}).second"),
                Precedence::Not,
            )),
            targets,
        )
    }

    /// Gives up unless the step of the context is legal, and adds its `cost each` to `paid`.
    pub fn step(&mut self, attempt: &Attempt<'a>) -> String {
        let (rule, model, context) = (attempt.rule, self.model, &attempt.context);
        let mut code = String::new();
        if attempt.leaves != Leaves::Never {
            let blocking = if rule.slides() {
                model.solid
            } else {
                self.indestructible()
            };
            let is_blocked = match model.query.pieces {
                Some(_) => Value::test(format!("!fits({})", context.there), Precedence::Not),
                None => self.is(&context.there, &blocking, true, "board"),
            };
            code += &attempt.fail_if(&attempt.on_entering(is_blocked));
        }
        code += &self.guards(&rule.each, attempt);
        if let Some(may_enter) = self
            .may_enter(context)
            .filter(|_| attempt.leaves != Leaves::Never)
        {
            code += &attempt.fail_if(&attempt.on_entering(may_enter.negated()));
        }
        if let Some(cost) = &rule.cost_each {
            self.filling.flag("large_costs", true);
            let cost = self.value(cost, context);
            code += &add_to("paid", &cost, attempt.fail);
        }
        code
    }

    /// Ends a move of so many steps: its other guards, its cost, its `set`s and its block.
    pub fn landing(&mut self, attempt: &Attempt<'a>, steps: &str) -> String {
        let (rule, context) = (attempt.rule, &attempt.context);
        let (from, there) = (attempt.step_from(), context.there.as_str());
        let step = context.moving(from, from, there);
        let enters = attempt.leaves != Leaves::Never;
        let mut code = self.guards(&rule.trailing, attempt);
        let (payment, cost) = self.payment(attempt, &step);
        code += &payment;

        let mut changes = String::from_iter(
            rule.sets
                .iter()
                .map(|set| self.assignment(set, "next", attempt.fail, context)),
        );
        if let Some((call, may_fail)) = self
            .enter(&Context {
                state: "next".into(),
                ..step.clone()
            })
            .filter(|_| enters)
        {
            changes += &match may_fail {
                true => attempt.fail_if(&attempt.on_entering(call.negated())),
                false if attempt.leaves == Leaves::Always => format!("{};\n", call.text),
                false => format!("if ({there} != {from}) {};\n", call.text),
            };
        }
        let label = self
            .filling
            .has("labels")
            .then(|| self.label(attempt, &step));
        // A label names what is destroyed on the cell entered, from which a block may carry the piece away.
        let label = label.map(|label| match rule.carries() && mentions(&label, "there") {
            true => {
                changes += &format!("string known = {label};\n");
                "known".into()
            }
            false => label,
        });
        changes += &self.turn(attempt);
        if self.model.query.pieces.is_some() {
            changes += &format!("next.placement = placement_with({there});\n");
        }
        let state = if mentions(&changes, "next") {
            "next"
        } else {
            "s"
        };
        // Storing a set or a board takes long, and is in vain past the limit.
        let stores = !rule.block.is_empty()
            || changes.contains(".number(")
            || self.model.query.pieces.is_some();
        if stores && self.filling.has("limit") && !rule.forced && !self.model.query.minimize_max {
            let test = if cost.is_empty() {
                "elapsed >= cost_limit".into()
            } else {
                format!("cost_limit - elapsed < ({cost})")
            };
            code += &attempt.fail_if(&Value::test(test, Precedence::Comparison));
        }
        code += if state == "next" {
            "State next = s;\n"
        } else {
            ""
        };
        code += &changes;
        if self.counts_copies_once(rule) {
            let key = if !self.has_state() {
                "0".into()
            } else if self.filling.has("here") {
                format!("key(STAY, {state})")
            } else {
                format!("key({state})")
            };
            let (dir, turn) = (&context.dir, &context.turn);
            code += &format!(
                "if (first_copies.try_emplace({{{dir}, {there}, {key}, {steps}}}, {turn}).first->second != {turn}) {};\n",
                attempt.fail
            );
        }
        code + &self.offer(there, state, &cost, label.as_deref().unwrap_or_default())
    }

    /// The statements that work out a move's cost, and what then stands for it.
    fn payment(&mut self, attempt: &Attempt<'a>, step: &Context<'a>) -> (String, String) {
        let (rule, context) = (attempt.rule, &attempt.context);
        if self.filling.has("bfs") {
            return Default::default();
        }
        let number = |text: &str, range| Value::new(text, &Type::Integer).within(range);
        let (mut code, mut parts) = (String::new(), Vec::new());
        if let Some(time) = &rule.wait {
            let time = self.value(time, context);
            code = format!("ll waited = {};\n", time.text);
            code += &if time.range.may_be_never {
                format!("if (waited == NEVER) {};\n", attempt.fail)
            } else {
                String::new()
            };
            parts.push(
                number(
                    "max(waited, elapsed) - elapsed",
                    Range::new(0, time.range.high),
                )
                .binding(Precedence::Sum),
            );
        }
        let own = match (&rule.cost, &rule.cost_each) {
            (Some(cost), _) => self.value(cost, context),
            (None, Some(_)) => number("0", Range::exactly(0)),
            _ if attempt.leaves == Leaves::Never => number("1", Range::exactly(1)),
            _ => match self.tile_cost(&Value::new(context.there.as_str(), &Type::Cell), context) {
                cost if cost.text == "1"
                    || attempt.leaves == Leaves::Always
                        && !(rule.repeats() && self.model.wraps()) =>
                {
                    cost
                }
                cost => cost
                    .named(format!(
                        "{} == {} ? 1 : {}",
                        context.there, context.here, cost.text
                    ))
                    .binding(Precedence::Choice)
                    .within(cost.range.or(Range::exactly(1))),
            },
        };
        parts.extend(
            rule.cost_each
                .as_ref()
                .map(|_| number("paid", Range::COUNT)),
        );
        if let Some(cost) = self
            .destruction_cost(step)
            .filter(|_| attempt.leaves != Leaves::Never && !rule.slides())
        {
            let has_entered = attempt
                .on_entering(Value::test("true", Precedence::Atom))
                .text
                .replace(" && true", "");
            parts.push(if has_entered == "true" {
                cost
            } else {
                cost.named(format!("{has_entered} ? {} : 0", cost.text))
                    .binding(Precedence::Choice)
            });
        }
        self.note_costs(parts.iter().chain([&own]));
        if parts.is_empty()
            && is_payable(&own)
            && (own.range.low == own.range.high
                || !analysis::changes_state(rule) && self.model.changed_cells.is_none())
        {
            return (code, own.text);
        }
        if is_payable(&own) && parts.iter().all(is_payable) && own.range.low == own.range.high {
            let sum = parts
                .into_iter()
                .fold(own, |sum, part| arithmetic(&Op::Add, sum, part));
            return (code + &format!("ll cost = {};\n", sum.text), "cost".into());
        }
        code += &format!("ll cost = {};\n", own.text);
        if !is_payable(&own) {
            code += &format!("if (!payable(cost)) {};\n", attempt.fail);
        }
        (
            parts.iter().fold(code, |code, part| {
                code + &add_to("cost", part, attempt.fail)
            }),
            "cost".into(),
        )
    }

    pub fn note_costs<'v>(&mut self, costs: impl IntoIterator<Item = &'v Value>) {
        self.filling.flag(
            "large_costs",
            costs
                .into_iter()
                .any(|cost| !cost.range.is_within(SMALL_COSTS)),
        );
    }

    fn label(&mut self, attempt: &Attempt<'a>, step: &Context<'a>) -> String {
        let (rule, context) = (attempt.rule, &attempt.context);
        let mut parts = Vec::new();
        if let Some(actions) = self
            .destruction_label(step)
            .filter(|_| attempt.leaves != Leaves::Never)
        {
            parts.push(if attempt.leaves == Leaves::Always {
                actions
            } else {
                format!("({} != {} ? {actions} : \"\")", step.there, step.here)
            });
        }
        if self.model.query.pieces.is_some() {
            parts.push(self.shown(Value::new(
                "pieces[mover].symbol",
                if self.file.is_numeric {
                    &Type::Integer
                } else {
                    &Type::Character
                },
            )));
        } else if rule.chooses_origin() {
            parts.push(self.shown(Value::new("here", &Type::Cell)));
        }
        parts.push(
            self.way_label(
                rule,
                &Context {
                    there: context.here.clone(),
                    step_from: None,
                    ..context.clone()
                },
            )
            .text,
        );
        parts.join(" + ")
    }

    /// The call of `offer`, with those of its arguments that this search has.
    pub fn offer(&self, cell: &str, state: &str, cost: &str, label: &str) -> String {
        let cell = if self.model.query.has_piece {
            cell
        } else {
            "STAY"
        };
        let has = |flag| self.filling.has(flag);
        let arguments = [
            (cell, has("here")),
            (state, has("state")),
            (cost, !has("bfs")),
            (label, has("labels")),
        ];
        format!(
            "offer({});\n",
            Vec::from_iter(
                arguments
                    .into_iter()
                    .filter(|(_, is_taken)| *is_taken)
                    .map(|(text, _)| text)
            )
            .join(", ")
        )
    }
}

pub fn is_payable(cost: &Value) -> bool {
    cost.range.low >= 0 && !cost.range.may_be_never
}

fn add_to(sum: &str, cost: &Value, fail: &str) -> String {
    match is_payable(cost) {
        true => format!("{sum} += {};\n", cost.text),
        false => format!(
            "if (ll result = {}; payable(result)) {sum} += result;\nelse {fail};\n",
            cost.text
        ),
    }
}
