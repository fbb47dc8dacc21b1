//! Finds what stops every route of a case.

use indexmap::IndexMap;

use super::Deadline;
use super::obstacles::{Finding, Obstacles};
use super::survey::{Blame, Survey, is_wall};
use crate::base::error::{Fault, Span, abridged, counted};
use crate::base::meter::{Clock, Meter};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Goal, Location};
use crate::semantics::moves::{Moves, Place, Position};
use crate::solve::reason::describe;
use crate::{Case, Cell, Rules, Solver};

/// So many take about a second.
pub const MOST_POSITIONS: usize = 200_000;
/// Each has a mark of one digit.
const MOST_CLAUSES: usize = 9;
const MOST_OTHERS: usize = 4;

/// The steps that one clause, or one tile, refuses.
struct Group<'s> {
    /// That of the first step.
    blame: &'s Blame,
    steps: Vec<(Cell, Option<Cell>, Position)>,
}

struct Analyst<'s, 'a> {
    rules: &'s Rules,
    moves: &'s mut Moves<'a>,
    survey: &'s Survey,
    target: Option<Cell>,
    findings: Vec<Finding>,
    /// The states that a finding is about.
    blamed_states: Vec<usize>,
}

/// `target` is the cell of a `goal each`.
pub fn find(
    case: &Case,
    target: Option<Cell>,
    deadline: &Deadline,
    most_positions: usize,
) -> Result<Obstacles, Fault> {
    let mut rules = case.rules;
    // The route that this finds disproves the estimate, which is an error.
    if rules.model().query.estimate.is_some()
        && let Err(fault) =
            Solver::new(rules, &deadline.options_for_aside().estimate(false)).arrivals(case)
        && !fault.is_limit()
    {
        return Err(fault);
    }
    let unlimited = rules.variant(|model| model.query.limit = None);
    let mut past_limit = None;
    if rules.model().query.limit.is_some() {
        let case = Case {
            rules: &unlimited,
            ..case.clone()
        };
        if let Ok(outcome) = Solver::new(&unlimited, &deadline.options_for_aside()).arrivals(&case)
        {
            let arrival = outcome
                .arrivals
                .iter()
                .find(|arrival| arrival.target == target);
            past_limit = arrival.and_then(|arrival| arrival.cost);
            // The limit is not to blame, and would only hide what is.
            if past_limit.is_none() {
                rules = &unlimited;
            }
        }
    }
    let options = deadline.options();
    let meter = Meter::new(Clock::start(options.timeout), options.max_memory);
    let mut moves = rules.analysed().moves(meter, options.shortcuts_off);
    moves.load(&case.data)?;
    let survey = Survey::of(&mut moves, most_positions)?;
    let mut analyst = Analyst {
        rules,
        moves: &mut moves,
        survey: &survey,
        target,
        findings: Vec::new(),
        blamed_states: Vec::new(),
    };
    match past_limit {
        Some(cost) => analyst.blame_limit(cost),
        None if !survey.has_start => analyst.blame_start()?,
        None => analyst.blame_moves()?,
    }
    Ok(Obstacles {
        findings: analyst.findings,
        reached: survey.reached,
        target,
    })
}

impl<'s> Analyst<'s, '_> {
    fn say(&mut self, text: String, spans: impl IntoIterator<Item = Span>) {
        let clauses = spans
            .into_iter()
            .map(|span| self.rules.clause(span))
            .collect();
        self.findings.push(Finding {
            text: abridged(&text),
            clauses,
            cells: Vec::new(),
        });
    }

    fn limit_span(&self) -> Option<Span> {
        Some(self.moves.model().query.limit.as_ref()?.span)
    }

    fn blame_limit(&mut self, cost: i64) {
        let limit = self.moves.cost_limit();
        let text = format!(
            "The goal is reached only past the `limit` of {limit}: the cheapest route costs {cost}."
        );
        self.say(text, self.limit_span());
    }

    fn blame_start(&mut self) -> Result<(), Fault> {
        let (model, refusal) = (self.moves.model(), self.moves.why_not_start()?);
        let why = match (&refusal, &model.query.start.location) {
            (Some(reason), _) => describe(reason, self.rules, self.moves),
            (None, Location::On { tiles, .. }) => {
                format!("no cell of the board is {}", model.describe(tiles))
            }
            (None, Location::At(cell)) => format!(
                "the cell {} is solid",
                self.moves.machine_mut().point(cell)?
            ),
        };
        self.say(
            format!("There is no start, since {why}."),
            model.query.start_span,
        );
        Ok(())
    }

    fn blame_moves(&mut self) -> Result<(), Fault> {
        let survey = self.survey;
        if !self.blame_goal()? {
            return Ok(());
        }
        // Where the goal is more than a cell, any refusal may be the one that matters.
        let counts_all = survey.denied_goals.is_some() || survey.legal.is_empty();
        let leads_out = |to: Option<Cell>| to.is_some_and(|to| !survey.reached.contains_key(&to));
        let mut groups: IndexMap<_, Group> = IndexMap::new();
        for (blame, steps) in &survey.refused {
            let steps = steps
                .iter()
                .filter(|((_, to), _)| counts_all || leads_out(*to));
            let steps = Vec::from_iter(steps.map(|(&(from, to), &at)| (from, to, at)));
            let key = (
                blame.span,
                blame.is_clause.then_some(&blame.action),
                blame.cause,
            );
            if !steps.is_empty() {
                groups
                    .entry(key)
                    .or_insert(Group {
                        blame,
                        steps: Vec::new(),
                    })
                    .steps
                    .extend(steps);
            }
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(|group| {
            (
                group.blame.span.is_none(),
                std::cmp::Reverse(group.steps.len()),
            )
        });
        let (clauses, others): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| group.blame.is_clause);
        let onto_goal = |group: &Group| group.steps.iter().any(|&(_, to, _)| self.is_goal_cell(to));
        let (solid_goals, others): (Vec<_>, Vec<_>) = others.into_iter().partition(onto_goal);
        for group in solid_goals
            .iter()
            .filter(|group| group.blame.span.is_some())
        {
            let tile = self.reason(group.blame, group.steps[0])?;
            self.say(
                format!("No move can enter the goal, since {tile}."),
                group.blame.span,
            );
        }
        for group in clauses.iter().take(MOST_CLAUSES) {
            self.blame_clause(group)?;
            group
                .blame
                .span
                .into_iter()
                .for_each(|span| self.blame_states(span, false));
        }
        self.blame_idle_moves(&clauses)?;
        for group in others.iter().take(MOST_OTHERS) {
            let why = self.reason(group.blame, group.steps[0])?;
            let steps = counted(group.steps.len(), "step");
            self.say(
                format!(
                    "{steps} cannot be taken, since {}.",
                    why.replace("it would", "the move would")
                ),
                group.blame.span,
            );
        }
        if survey.is_partial {
            self.say(
                format!(
                    "Only the {} cheapest positions were looked at.",
                    survey.positions
                ),
                None,
            );
        }
        Ok(())
    }

    fn is_goal_cell(&self, cell: Option<Cell>) -> bool {
        let place = self.moves.goal_place();
        let is_named =
            |cell| !matches!(place, Place::Anywhere) && place.contains(cell, self.moves.machine());
        cell.is_some_and(|cell| self.target.map_or(is_named(cell), |target| target == cell))
    }

    /// Says how far the routes come. False if that is all there is to say.
    fn blame_goal(&mut self) -> Result<bool, Fault> {
        let (survey, model) = (self.survey, self.moves.model());
        let within = if self.limit_span().is_some() {
            format!(" within the `limit` of {}", self.moves.cost_limit())
        } else {
            String::new()
        };
        if let Goal::First {
            location: Some(Location::On { tiles, .. }),
            ..
        } = &model.query.goal
            && matches!(self.moves.goal_place(), Place::Nowhere)
            && !tiles.outside
        {
            let text = format!(
                "There is no goal, since no cell of the board is {}.",
                model.describe(tiles)
            );
            self.say(text, model.query.goal_span);
            return Ok(false);
        }
        if survey.legal.is_empty() {
            self.say("The start has no legal move.".into(), None);
        }
        if let Some((count, span, at)) = survey.denied_goals {
            let reason = self
                .moves
                .why_not_goal(at, true)?
                .ok_or_else(crate::semantics::moves::lost)?;
            let why = describe(&reason, self.rules, self.moves);

            let text = match model.query.goal.location() {
                Some(_) => format!(
                    "The goal's cell is reached{within}, but no route may end there: {why}."
                ),
                None => format!(
                    "The goal is not met in any position that is reached{within}, of {count} in all. In the last, {why}."
                ),
            };
            self.say(text, Some(span));
            self.blame_states(span, true);
        } else if !survey.legal.is_empty() {
            let open = self
                .moves
                .frame()
                .cells()
                .filter(|&cell| !is_wall(cell, self.moves))
                .count();
            let goal = if matches!(model.query.goal, Goal::Farthest(_)) {
                "every goal"
            } else {
                "the goal"
            };
            let text = format!(
                "The moves reach {} of {}{within}, but not {goal}.",
                survey.reached.len(),
                counted(open, "open cell")
            );
            self.say(text, self.limit_span());
        }
        Ok(true)
    }

    /// Shows where the states that the clause at `span` reads get their values. Unless `shows_all`, only those
    /// that never change.
    fn blame_states(&mut self, span: Span, shows_all: bool) {
        let model = self.moves.model();
        let parts = model
            .search_exprs()
            .flat_map(Expr::nodes)
            .filter(|node| node.span == span);
        let read = parts
            .flat_map(Expr::nodes)
            .filter_map(|node| match node.op {
                Op::State(state) => Some(state),
                _ => None,
            });
        for index in read {
            if self.blamed_states.contains(&index) {
                continue;
            }
            self.blamed_states.push(index);
            let mut values = self
                .survey
                .states
                .iter()
                .map(|&id| self.moves.states().values(id)[index]);
            let first = values.next();
            let (state, is_fixed) = (
                &model.states[index],
                values.all(|value| Some(value) == first),
            );
            let sets = model.assignments().filter(|set| set.state == index);
            let sets = sets.map(|set| set.value.span).take(MOST_OTHERS);
            if is_fixed {
                self.say(
                    format!("`{}` never changes from its first value.", state.name),
                    [state.span].into_iter().chain(sets),
                );
            } else if shows_all {
                self.say(
                    format!("`{}` gets its values here:", state.name),
                    [state.span].into_iter().chain(sets),
                );
            }
        }
    }

    /// Tries a step again, for the values that its clause sees.
    fn reason(
        &mut self,
        blame: &Blame,
        (from, to, at): (Cell, Option<Cell>, Position),
    ) -> Result<String, Fault> {
        let all = self.moves.refused(at)?;
        let mut same = all
            .iter()
            .filter(|refused| (refused.from, refused.to) == (from, to));
        let refused = same.find(|refused| Blame::of(refused, self.moves) == *blame);
        Ok(describe(
            &refused.ok_or_else(crate::semantics::moves::lost)?.reason,
            self.rules,
            self.moves,
        ))
    }

    /// Such as "From (0, 1) to (0, 2), `open` is false."
    fn example(
        &mut self,
        blame: &Blame,
        step: (Cell, Option<Cell>, Position),
    ) -> Result<String, Fault> {
        let why = self.reason(blame, step)?;
        Ok(match step {
            (from, Some(to), _) => format!("From {from} to {to}, {why}."),
            (from, None, _) if self.moves.model().query.has_piece => format!("On {from}, {why}."),
            _ => format!("In one position, {why}."),
        })
    }

    fn blame_clause(&mut self, group: &Group) -> Result<(), Fault> {
        let onto_goal = group
            .steps
            .iter()
            .find(|&&(_, to, _)| self.is_goal_cell(to));
        let example = self.example(group.blame, *onto_goal.unwrap_or(&group.steps[0]))?;
        let steps = counted(group.steps.len(), "step");
        self.say(
            format!(
                "This clause refuses {steps} of `{}`. {example}",
                group.blame.action
            ),
            group.blame.span,
        );
        let cells = group.steps.iter().map(|&(from, to, _)| to.unwrap_or(from));
        let query = &self.moves.model().query;
        if let Some(finding) = self.findings.last_mut().filter(|_| query.has_piece) {
            finding.cells = cells.collect();
        }
        Ok(())
    }

    /// Names each move that is never legal, unless its reason is among those that are `shown`.
    fn blame_idle_moves(&mut self, shown: &[Group<'s>]) -> Result<(), Fault> {
        let survey = self.survey;
        let is_shown = |name| {
            shown
                .iter()
                .take(MOST_CLAUSES)
                .any(|group| group.blame.action == name)
        };
        let idle = self
            .moves
            .model()
            .moves
            .iter()
            .filter(|rule| !survey.legal.contains(&rule.name) && !is_shown(rule.name.clone()));
        for rule in idle.take(MOST_OTHERS) {
            // The rarest reason is the one that the move comes nearest to passing.
            let reasons = survey
                .refused
                .iter()
                .filter(|(blame, _)| blame.action == rule.name);
            let (example, span) =
                match reasons.min_by_key(|(blame, steps)| (!blame.is_clause, steps.len())) {
                    Some((blame, steps)) if blame.is_clause => {
                        let (&(from, to), &at) = steps.first().expect("a reason has a step");
                        (
                            format!(" {}", self.example(blame, (from, to, at))?),
                            blame.span,
                        )
                    }
                    _ if survey.legal.is_empty() => continue,
                    _ => (String::new(), Some(rule.span)),
                };
            self.say(
                format!("The move `{}` is never legal.{example}", rule.name),
                span,
            );
        }
        Ok(())
    }
}
