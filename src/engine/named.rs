//! Runs named searches for the evaluator. Each has the same moves, table and engines as the file's own search.

use std::sync::Arc;

use super::{Effort, Job, Request, Runner, new_aggregate_runner};
use crate::base::error::Fault;
use crate::base::meter::{Account, Clock, Meter};
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis::WaypointRules;
use crate::lang::model::{Finding, Model, NamedSearch};
use crate::semantics::case_data::CaseData;
use crate::semantics::eval::{
    Findings, FrameCosts, SearchEngine, SearchRunner, Searches, case_of_search,
};
use crate::semantics::moves::Moves;

/// Rules in normal form, with what the engines have worked out from them ahead of any case.
#[derive(Debug)]
pub struct AnalysedModel {
    pub model: Model,
    waypoint_rules: Result<WaypointRules, &'static str>,
    /// The same for each named search.
    waypoint_rules_of_searches: Vec<Result<WaypointRules, &'static str>>,
}

impl AnalysedModel {
    pub fn new(model: Model) -> Self {
        let searches = model.searches.iter();
        Self {
            waypoint_rules: WaypointRules::derive(&model),
            waypoint_rules_of_searches: searches
                .map(|search| WaypointRules::derive(&search.model))
                .collect(),
            model,
        }
    }

    /// The moves of the file's own search, whose clauses can ask the named ones.
    pub fn moves(self: &Arc<Self>, meter: impl Into<Meter>, off: Shortcuts) -> Moves<'_> {
        let mut moves = Moves::new(&self.model, meter, off);
        *moves.searches_mut() = Searches::new(Arc::<Self>::clone(self));
        moves
            .machine_mut()
            .run_aggregates_with(new_aggregate_runner);
        moves
    }

    /// What would run a named search on this case, with 0 for each number of its arguments. The job is for the
    /// finding that is asked first.
    pub fn prepare_search<'a>(
        self: &'a Arc<Self>,
        index: usize,
        case: &CaseData<'a>,
        meter: Meter,
        off: Shortcuts,
    ) -> Result<(Runner<'a>, Job<'a>), Fault> {
        let search = &self.model.searches[index];
        let mut runner = self.runner_of_search(index, meter, off);
        let mut searches = Searches::new(Arc::<Self>::clone(self));
        searches.begin(case, runner.moves.shortcuts());
        *runner.moves.searches_mut() = searches;
        let slots = search
            .parameters
            .iter()
            .map(|(_, variable)| variable.slots().len());
        let mut case = case_of_search(case, search, &vec![0; slots.sum()]);
        load(&mut runner, search, &mut case)?;
        let finding = search.asked.first().copied().unwrap_or(Finding::Cost);
        let starts = runner.moves.list_starts()?;
        let job = runner.choose(&starts, &case, request(search, finding), None, |_, _| {})?;
        Ok((runner, job))
    }

    fn runner_of_search(&self, index: usize, meter: Meter, off: Shortcuts) -> Runner<'_> {
        let mut moves = Moves::new(&self.model.searches[index].model, meter, off);
        moves
            .machine_mut()
            .run_aggregates_with(new_aggregate_runner);
        Runner::new(moves, &self.waypoint_rules_of_searches[index])
    }

    pub fn main_runner(self: &Arc<Self>, meter: Meter, off: Shortcuts) -> Runner<'_> {
        Runner::new(self.moves(meter, off), &self.waypoint_rules)
    }
}

self_cell::self_cell!(
    /// A runner, with the rules that it borrows and the index of its search.
    struct NamedRunner {
        owner: (Arc<AnalysedModel>, usize),
        #[covariant]
        dependent: Runner,
    }
);

impl SearchEngine for AnalysedModel {
    fn searches(&self) -> &[NamedSearch] {
        &self.model.searches
    }

    fn runner(self: Arc<Self>, index: usize, off: Shortcuts) -> Box<dyn SearchRunner> {
        Box::new(NamedRunner::new((self, index), |(rules, _)| {
            rules.runner_of_search(index, Clock::default().into(), off)
        }))
    }
}

impl SearchRunner for NamedRunner {
    fn run(
        &mut self,
        case: CaseData<'static>,
        finding: Finding,
        modulus: Option<i64>,
        searches: &mut Searches,
        meter: &Meter,
    ) -> Result<Findings, Fault> {
        self.with_dependent_mut(|(rules, index), runner| {
            runner.effort = Effort::NONE;
            runner.moves.meter_mut().nest_in(meter);
            std::mem::swap(searches, runner.moves.searches_mut());
            let findings = find(
                runner,
                &rules.model.searches[*index],
                case,
                finding,
                modulus,
            );
            std::mem::swap(searches, runner.moves.searches_mut());
            searches.expanded += runner.effort.expanded;
            searches.shortcuts_taken |= runner.moves.shortcuts().taken();
            runner.moves.meter_mut().release(Account::Searches);
            runner.moves.meter_mut().release(Account::Answers);
            findings
        })
    }

    fn bytes(&self) -> usize {
        self.borrow_dependent().moves.meter().bytes_charged()
    }
}

fn load<'a>(
    runner: &mut Runner<'a>,
    search: &NamedSearch,
    case: &mut CaseData<'a>,
) -> Result<(), Fault> {
    if !search.puts.is_empty() {
        case.board = runner.moves.board_after(&search.puts, case)?;
    }
    runner.moves.load(case)
}

fn request(search: &NamedSearch, finding: Finding) -> Request {
    let count = matches!(finding, Finding::Routes | Finding::RoutesModulo);
    let distances = !count && !matches!(finding, Finding::Cost | Finding::Cheapest);
    Request {
        route: false,
        count,
        modulus: None,
        cheapest: finding == Finding::Cheapest,
        distances,
        margin: distances && search.model.margin.is_some(),
        is_repeated: !search.parameters.is_empty() && search.puts.is_empty(),
    }
}

/// Runs a search for as much as this finding needs.
fn find<'a>(
    runner: &mut Runner<'a>,
    search: &NamedSearch,
    mut case: CaseData<'a>,
    finding: Finding,
    modulus: Option<i64>,
) -> Result<Findings, Fault> {
    let held = runner.moves.searches_mut().bytes();
    runner.moves.meter_mut().charge(Account::Searches, held)?;
    load(runner, search, &mut case)?;

    let mut findings = Findings::default();
    if matches!(finding, Finding::Regions | Finding::RegionAt) {
        findings.regions = Some(Arc::new(runner.regions()?));
        return Ok(findings);
    }
    let request = Request {
        modulus,
        ..request(search, finding)
    };
    let outcome = runner.search(&case, request, None)?;
    let frame = *runner.moves.frame();
    findings.distances = outcome.distances.map(|costs| FrameCosts::new(frame, costs));
    if let Some(arrival) = outcome.arrivals.first() {
        findings.cost = Some(arrival.cost);
        findings.routes = request.count.then_some(arrival.routes);
        findings.cheapest = request
            .cheapest
            .then(|| arrival.cheapest.clone().unwrap_or_default());
    }
    Ok(findings)
}
