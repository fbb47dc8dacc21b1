//! Matches the answers of an input against the text, in order.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::time::Duration;

use web_time::Instant;

use super::replay::AnswerTarget;
use super::template::Template;
use super::text::{Boundary, Text};
use super::{Difference, diagnosis};
use crate::base::error::Fault;
use crate::base::meter::{Clock, Meter};
use crate::lang::model::{Goal, Model};
use crate::semantics::eval::Facts;
use crate::semantics::moves::Moves;
use crate::{Answer, Case, Error, Input, Options, Rules, Solution};

/// Saying what is wrong with a route takes another replay, and nobody reads more than the first few reasons.
const MOST_REASONS: usize = 10;

pub fn differences(
    rules: &Rules,
    input: &Input,
    text: Text,
    options: &Options,
) -> Result<Vec<Difference>, Error> {
    let began = Instant::now();
    let clock = Clock::start(options.timeout);
    let comparison = text.comparison;
    let template = rules
        .shows_route()
        .then(|| Template::new(rules.model(), comparison.any_route, comparison.tokens));
    let is_farthest = matches!(rules.model().query.goal, Goal::Farthest(_));
    let needs_distances = options.distances || is_farthest && template.is_some();
    let remembering = OnceCell::new();
    let pass = |tries_all_lengths, timeout| {
        let mut judge = AnswerMatcher {
            rules,
            remembering: &remembering,
            template: template.as_ref(),
            text,
            options,
            clock: &clock,
            moves: None,
            is_loaded: false,
            tries_all_lengths,
            has_chosen_length: false,
            ends: [Boundary::default()].into(),
            lacks_route: false,
            reasons_left: MOST_REASONS,
            differences: Vec::new(),
            unknown: None,
        };
        let options = options.clone().distances(needs_distances).timeout(timeout);
        let solved = rules.solve_all(input, &options, |case, solution| {
            judge.case(case, &solution)
        });
        let has_chosen_length = judge.has_chosen_length;
        (solved.and_then(|()| judge.finish()), has_chosen_length)
    };
    // One right answer may be a prefix of another. Finding all of them is slow, so the first pass
    // accepts the first match, and a second pass runs only if that fails.
    let (verdict, has_chosen_length) = pass(false, options.timeout);
    if !has_chosen_length || verdict.as_ref().is_ok_and(Vec::is_empty) {
        return verdict;
    }
    let left = |allowed: Duration| allowed.saturating_sub(began.elapsed());
    let (verdict, _) = pass(true, options.timeout.map(left));
    // The message is to name the whole timeout, not what was left of it.
    verdict.map_err(|error| {
        clock
            .check()
            .map_or_else(|fault| rules.error(fault), |()| error)
    })
}

struct AnswerMatcher<'a> {
    rules: &'a Rules,
    /// The same rules, but with each destroyed tile remembered in the state, not just paid for.
    remembering: &'a OnceCell<Rules>,
    /// `None` if the output does not depend on the route.
    template: Option<&'a Template>,
    text: Text<'a>,
    options: &'a Options,
    clock: &'a Clock,
    /// Made when the text first shows another route than the solver's.
    moves: Option<Moves<'a>>,
    /// Whether `moves` have the case under way.
    is_loaded: bool,
    tries_all_lengths: bool,
    /// Whether an answer was accepted that might also have ended elsewhere.
    has_chosen_length: bool,
    /// Where the answers so far may end in the text. It is never empty.
    ends: BTreeSet<Boundary>,
    lacks_route: bool,
    reasons_left: usize,
    differences: Vec<Difference>,
    /// Why some routes could not be tried, and whether that came before the first difference. If so,
    /// there is no verdict.
    unknown: Option<(Error, bool)>,
}

impl<'a> AnswerMatcher<'a> {
    fn case(&mut self, case: &Case<'a>, solution: &Solution) -> Result<(), Error> {
        self.is_loaded = false;
        let mut of_case = None;
        for answer in solution.answers() {
            if self.is_over() {
                break;
            }
            self.lacks_route |= self.rules.seeks_route() && answer.cost().is_none();
            let (Some(template), Some(cost)) = (self.template, answer.cost()) else {
                let fits = |from| self.text.fit(from, answer.text());
                let ends = self.ends.iter().copied().filter_map(fits).collect();
                self.advance(ends, case, answer, false);
                continue;
            };
            let of_case =
                of_case.get_or_insert_with(|| solution.facts(self.rules.model(), case.number()));
            let facts = Facts {
                target: answer.goal(),
                cost,
                routes: answer.routes(),
                residues: answer.residues(),
                cheapest: answer.cheapest(),
                ..of_case.clone()
            };
            let model = self.rules.model();
            let target = AnswerTarget {
                solution,
                answer,
                facts: &facts,
                text: self.text,
                from: Boundary::default(),
                has_only_surcharges: model.states.is_empty() && model.query.pieces.is_none(),
            };
            self.answer_with_route(case, template, target)?;
        }
        Ok(())
    }

    /// Whether later answers can add nothing. They are still solved, since a faulty input gets no verdict.
    fn is_over(&self) -> bool {
        let is_in_vain = self.unknown.is_some() || self.has_chosen_length;
        self.differences.len() >= Difference::MOST || !self.differences.is_empty() && is_in_vain
    }

    fn answer_with_route(
        &mut self,
        case: &Case<'a>,
        template: &Template,
        mut target: AnswerTarget,
    ) -> Result<(), Error> {
        let written = target.answer.text();
        // Empty lines at the very start are not compared, so there they change an answer's length too.
        let may_be_skipped = self.ends.contains(&Boundary::default())
            && written
                .lines()
                .next()
                .is_none_or(|line| line.trim().is_empty());
        let varies_in_length = template.varies_in_length || may_be_skipped;
        let finds_all = varies_in_length && self.tries_all_lengths;
        let mut ends = BTreeSet::new();
        for from in self.ends.clone() {
            target.from = from;
            let known = self.text.fit(from, written);
            ends.extend(known);
            if known.is_some() && !finds_all {
                continue;
            }
            let found = self
                .moves(case)
                .and_then(|moves| target.find_ends(template, finds_all, moves, &mut ends));
            if let Err(fault) = found {
                // Frees the moves, which may still hold the memory that ran out.
                self.moves = None;
                let error = case.error(explained(fault));
                if ends.is_empty() && self.differences.is_empty() {
                    return Err(error);
                }
                self.unknown
                    .get_or_insert((error, self.differences.is_empty()));
                if !self.differences.is_empty() {
                    return Ok(());
                }
            }
        }
        let is_wrong = ends.is_empty();
        self.has_chosen_length |=
            varies_in_length && !self.tries_all_lengths && !is_wrong && self.differences.is_empty();
        self.advance(ends, case, target.answer, true);
        if is_wrong && self.reasons_left > 0 {
            self.reasons_left -= 1;
            let moves = self.moves(case).ok();
            let reason = moves.and_then(|moves| diagnosis::reason(case.rules, &target, moves));
            if let Some(last) = self.differences.last_mut() {
                last.reason = reason;
            }
        }
        Ok(())
    }

    /// Goes on from `ends` or, if there are none, notes how the text differs from the answer.
    fn advance(&mut self, ends: BTreeSet<Boundary>, case: &Case, answer: &Answer, any_route: bool) {
        let from = self.farthest_end();
        self.ends = ends;
        if !self.ends.is_empty() {
            return;
        }
        let known = self.differences.len();
        let end = self
            .text
            .differences(from, answer.text(), &mut self.differences);
        self.ends.insert(end);
        for difference in &mut self.differences[known..] {
            difference.case = Some(case.number());
            difference.any_route = any_route;
            difference.lacks_route = self.lacks_route;
        }
    }

    fn farthest_end(&self) -> Boundary {
        self.ends.last().copied().unwrap_or_default()
    }

    fn moves(&mut self, case: &Case<'a>) -> Result<&mut Moves<'a>, Fault> {
        self.is_loaded &= self.moves.is_some();
        let moves = self.moves.get_or_insert_with(|| {
            let remember =
                |model: &mut Model| model.remember_destroyed_tiles("a route is replayed");
            let rules = self
                .remembering
                .get_or_init(|| self.rules.variant(remember));
            let meter = Meter::new(self.clock.clone(), self.options.max_memory);
            rules.analysed().moves(meter, self.options.shortcuts_off)
        });
        if !self.is_loaded {
            moves.load(&case.data)?;
            self.is_loaded = true;
        }
        Ok(moves)
    }

    fn finish(mut self) -> Result<Vec<Difference>, Error> {
        if !self.is_over() {
            let end = self.farthest_end();
            self.text.leftovers(end, &mut self.differences);
        }
        match self.unknown {
            Some((error, true)) if !self.differences.is_empty() => Err(error),
            _ => Ok(self.differences),
        }
    }
}

fn explained(fault: Fault) -> Fault {
    if !fault.is_limit() {
        return fault;
    }
    fault
        .help("the verdict is unknown: not every route that might print this output could be tried")
}
