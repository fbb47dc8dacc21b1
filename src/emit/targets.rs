//! The cells that a `to any` tries.

use super::moves::Attempt;
use super::names::identifier;
use super::printer::{Context, Parameter, Printer};
use super::value::{Precedence, Value, joined};
use crate::lang::analysis;
use crate::lang::model::Tiles;
use crate::lang::model::expr::Uses;

impl<'a> Printer<'a> {
    pub fn jump_to_any(&mut self, tiles: &Tiles, attempt: &Attempt<'a>) -> String {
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
        let varies = Uses::DIR | Uses::TURN;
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
        let used = self.declare(identifier(&format!("{}_groups", rule.name)), |name| {
            format!("set<pair<ll, ull>> {name};")
        });
        self.preparations += &format!("{used}.clear();\n");
        let state = self.key_of_state("s");
        (
            attempt.fail_if(&Value::test(
                format!("!{used}.insert({{{group}, {state}}}).second"),
                Precedence::Not,
            )),
            targets,
        )
    }
}
