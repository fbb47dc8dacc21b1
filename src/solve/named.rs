//! Runs named searches when an expression asks, and remembers what they found.
//!
//! This is the one place where the stages recurse: the evaluator calls [`Searches::ask`], which
//! runs a search whose clauses may ask again. The checker has ruled out cycles, so the whole of
//! `Searches` can be handed to the search that is running, and taken back when it ends.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::runner::{Effort, Runner};
use crate::board::CellCosts;
use crate::error::Fault;
use crate::eval::heap::NEVER;
use crate::eval::{Arguments, Datum, Frame, Regions};
use crate::meter::{Account, Meter};
use crate::model::{Finding, Search, Type};
use crate::search::{self, Request};
use crate::shortcut::{ShortcutSwitches, Shortcuts};
use crate::{Case, Cell};

/// What has been found may take one part in this many of the memory limit. Past that, the oldest goes.
const SHARE_OF_MEMORY: u64 = 2;

pub enum Found {
    /// `None` for `never`.
    Number(Option<i64>),
    Cells(Arc<[Cell]>),
    Regions(Arc<Regions>),
}

/// The named searches of a file. Those of a file that has none are the default.
#[derive(Default)]
pub struct Searches<'a> {
    case: Option<Box<Case<'a>>>,
    /// In the order of `Model::searches`.
    all: Vec<Named<'a>>,
    shortcuts_off: Shortcuts,
    /// What all the findings take.
    found_bytes: usize,
    /// What the runners that are not running hold.
    runner_bytes: usize,
    /// How many searches have run in this case, the positions that they have expanded and the shortcuts they took.
    pub runs: u64,
    pub expanded: u64,
    pub shortcuts_taken: Shortcuts,
}

#[derive(Default)]
struct Named<'a> {
    /// Made when first needed, and kept from case to case. It is away while it runs.
    runner: Option<Box<Runner<'a>>>,
    /// Oldest first.
    findings: IndexMap<Arguments, Findings, FxBuildHasher>,
    /// The index in `findings` that was asked for last.
    latest: usize,
}

/// What has been asked of one search with one list of arguments.
#[derive(Default)]
struct Findings {
    cost: Option<Option<i64>>,
    routes: Option<i64>,
    distances: Option<Distances>,
    cheapest: Option<Arc<[Cell]>>,
    regions: Option<Arc<Regions>>,
}

struct Distances {
    frame: Frame,
    /// For each cell of the frame.
    costs: Arc<CellCosts>,
    reached: usize,
}

impl<'a> Searches<'a> {
    /// Begins a case. A search's findings are kept if its board and the values that it reads are the same.
    pub fn begin(&mut self, case: &Case<'a>, shortcuts: &ShortcutSwitches) {
        let searches = &case.rules.model().searches;
        self.all.resize_with(searches.len(), Named::default);
        self.shortcuts_off = shortcuts.off();
        (self.runs, self.expanded, self.shortcuts_taken) = Default::default();
        let earlier = self.case.replace(Box::new(case.clone()));
        for (named, search) in self.all.iter_mut().zip(searches) {
            let is_same = earlier.as_ref().is_some_and(|earlier| {
                let is_same_read = |&slot: &usize| earlier.reads[slot].same(&case.reads[slot]);
                earlier.board.id == case.board.id && search.inputs.iter().all(is_same_read)
            });
            if !(is_same && shortcuts.take(Shortcuts::KEPT_FINDINGS)) {
                self.found_bytes -= named.forget(named.findings.len());
            }
        }
    }

    /// `None` if the search has yet to find it. `cell` matters only to a finding that takes one.
    #[inline(always)]
    pub fn known(
        &mut self,
        search: usize,
        arguments: &Arguments,
        finding: Finding,
        cell: Cell,
    ) -> Option<Found> {
        self.all[search].look_up(arguments)?.get(finding, cell)
    }

    /// Runs the search if it has to. `meter` is that of whatever asks.
    pub fn ask(
        &mut self,
        search: usize,
        arguments: &Arguments,
        finding: Finding,
        cell: Cell,
        meter: &mut Meter,
    ) -> Result<Found, Fault> {
        loop {
            if let Some(found) = self.known(search, arguments, finding, cell) {
                return Ok(found);
            }
            self.run(search, arguments, finding, meter)?;
        }
    }

    pub fn bytes(&self) -> usize {
        self.found_bytes + self.runner_bytes
    }

    #[inline(never)]
    fn run(
        &mut self,
        index: usize,
        arguments: &Arguments,
        finding: Finding,
        meter: &mut Meter,
    ) -> Result<(), Fault> {
        // Readying a search takes time that no loop counts.
        meter.check_time()?;
        let mut case = Case::clone(self.case.as_ref().expect("a case has begun"));
        let search = &case.rules.model().searches[index];
        let mut runner = match self.all[index].runner.take() {
            Some(runner) => runner,
            None => {
                let waypoint_rules = case.rules.waypoint_rules_of_search(index);
                Box::new(Runner::new(
                    &search.model,
                    waypoint_rules,
                    meter.nested(),
                    self.shortcuts_off,
                ))
            }
        };
        self.runner_bytes -= runner.moves.meter().bytes_charged();
        self.make_room(meter.allowed() / SHARE_OF_MEMORY);
        meter.release(Account::Searches);
        runner.moves.meter_mut().nest_in(meter);
        runner.effort = Effort::NONE;

        std::mem::swap(self, runner.moves.searches_mut());
        let findings = find(&mut runner, search, &mut case, arguments, finding);
        std::mem::swap(self, runner.moves.searches_mut());

        self.runs += 1;
        self.shortcuts_taken |= runner.moves.shortcuts().taken();
        self.expanded += runner.effort.expanded;
        runner.moves.meter_mut().release(Account::Searches);
        runner.moves.meter_mut().release(Account::Answers);
        self.runner_bytes += runner.moves.meter().bytes_charged();
        let named = &mut self.all[index];
        named.runner = Some(runner);
        let findings = findings.map_err(|fault| in_search(fault, search, arguments))?;
        self.found_bytes -= named.findings.get(arguments).map_or(0, Findings::bytes);
        let known = named.findings.entry(arguments.clone()).or_default();
        known.add(findings);
        self.found_bytes += known.bytes();
        meter.charge(Account::Searches, self.bytes())
    }

    /// Forgets the older half of the findings of the search that holds most, until the rest fits.
    fn make_room(&mut self, allowed: u64) {
        while self.found_bytes as u64 > allowed {
            let bytes =
                |named: &&mut Named| named.findings.values().map(Findings::bytes).sum::<usize>();
            let Some(largest) = self.all.iter_mut().max_by_key(bytes) else {
                return;
            };
            self.found_bytes -= largest.forget(largest.findings.len().div_ceil(2));
        }
    }
}

/// Runs a search for as much as this finding needs.
fn find<'a>(
    runner: &mut Runner<'a>,
    search: &Search,
    case: &mut Case<'a>,
    arguments: &Arguments,
    finding: Finding,
) -> Result<Findings, Fault> {
    let held = runner.moves.searches_mut().bytes();
    runner.moves.meter_mut().charge(Account::Searches, held)?;
    // A live puzzle has slots of its own where the arguments go.
    case.reads
        .truncate(search.model.reads.len() - arguments.len());
    case.reads
        .extend(arguments.iter().copied().map(Datum::Number));
    if !search.puts.is_empty() {
        case.board = runner.moves.board_after(&search.puts, case)?;
    }
    runner.moves.load(case)?;
    let mut findings = Findings::default();
    if matches!(finding, Finding::Regions | Finding::RegionAt) {
        findings.regions = Some(Arc::new(search::regions(&mut runner.moves)?));
        return Ok(findings);
    }
    let distances = matches!(finding, Finding::CostAt | Finding::Reached | Finding::Cells);
    let request = Request {
        route: false,
        count: finding == Finding::Routes,
        cheapest: finding == Finding::Cheapest,
        distances,
        margin: distances && search.model.margin.is_some(),
        is_repeated: !arguments.is_empty() && search.puts.is_empty(),
    };
    let outcome = runner.search(case, request, None)?;
    if let Some(costs) = outcome.distances {
        let frame = *runner.moves.frame();
        let mut distances = Distances {
            frame,
            costs,
            reached: 0,
        };
        distances.reached = distances.count_reached();
        findings.distances = Some(distances);
    }
    if let Some(arrival) = outcome.arrivals.first() {
        findings.cost = Some(arrival.cost);
        if request.count {
            findings.routes = Some(arrival.routes);
        }
        if request.cheapest {
            findings.cheapest = Some(arrival.cheapest.clone().unwrap_or_default());
        }
    }
    Ok(findings)
}

/// Says in which search, with which arguments, a fault was met.
fn in_search(fault: Fault, search: &Search, arguments: &[i64]) -> Fault {
    let mut rest = arguments;
    let mut given = Vec::new();
    for (name, variable) in &search.parameters {
        let (numbers, others) = rest.split_at(variable.slots().len());
        rest = others;
        let value = match (numbers, &search.model.reads[variable.slots()[0]].kind) {
            (&[level, row, col], _) => Cell::new(level, row, col).to_string(),
            (_, Type::Bool) => (numbers[0] != 0).to_string(),
            (&[NEVER], _) => "never".into(),
            _ => numbers[0].to_string(),
        };
        given.push(format!("{name} = {value}"));
    }
    let name = &search.name;
    if given.is_empty() {
        fault.within(&format!("the search `{name}`"))
    } else {
        fault.within(&format!("the search `{name}({})`", given.join(", ")))
    }
}

impl Named<'_> {
    #[inline]
    fn look_up(&mut self, arguments: &Arguments) -> Option<&Findings> {
        let latest = self.findings.get_index(self.latest);
        if !latest.is_some_and(|(known, _)| known.iter().eq(arguments)) {
            self.latest = self.findings.get_index_of(arguments)?;
        }
        Some(&self.findings[self.latest])
    }

    /// Forgets the oldest findings, and says how much they took.
    fn forget(&mut self, count: usize) -> usize {
        self.findings
            .drain(..count)
            .map(|(_, findings)| findings.bytes())
            .sum()
    }
}

impl Findings {
    #[inline(always)]
    fn get(&self, finding: Finding, cell: Cell) -> Option<Found> {
        let number = |number: Option<usize>| Found::Number(number.map(|number| number as i64));
        Some(match finding {
            Finding::Cost => Found::Number(self.cost?),
            Finding::Routes => Found::Number(Some(self.routes?)),
            Finding::CostAt => Found::Number(self.distances.as_ref()?.at(cell)),
            Finding::Reached => number(Some(self.distances.as_ref()?.reached)),
            Finding::Cells => Found::Cells(self.distances.as_ref()?.cells().collect()),
            Finding::Cheapest => Found::Cells(self.cheapest.clone()?),
            Finding::Regions => Found::Regions(self.regions.clone()?),
            Finding::RegionAt => number(self.regions.as_ref()?.index(cell)),
        })
    }

    fn add(&mut self, more: Self) {
        self.cost = more.cost.or(self.cost);
        self.routes = more.routes.or(self.routes);
        self.distances = more.distances.or(self.distances.take());
        self.cheapest = more.cheapest.or(self.cheapest.take());
        self.regions = more.regions.or(self.regions.take());
    }

    fn bytes(&self) -> usize {
        // A map that grows has room for as many entries again.
        2 * size_of::<(Arguments, Self)>()
            + self
                .distances
                .as_ref()
                .map_or(0, |distances| distances.costs.bytes())
            + self.cheapest.as_deref().map_or(0, size_of_val)
            + self
                .regions
                .as_ref()
                .map_or(0, |regions| size_of_val(&regions.numbers[..]))
    }
}

impl Distances {
    #[inline]
    fn at(&self, cell: Cell) -> Option<i64> {
        if !self.frame.contains(cell) {
            return None;
        }
        self.costs.get(self.frame.rank(cell))
    }

    /// Those of the board that can be reached.
    fn cells(&self) -> impl Iterator<Item = Cell> {
        self.frame
            .board()
            .iter()
            .filter(|&cell| self.at(cell).is_some())
    }

    fn count_reached(&self) -> usize {
        if self.frame.board() == self.frame.size {
            self.costs.reached()
        } else {
            self.cells().count()
        }
    }
}
