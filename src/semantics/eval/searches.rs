//! Remembers what named searches have found, and has an engine run them when an expression asks for more.
//!
//! This is the one place where the stages recurse: the evaluator calls [`Searches::findings`], which
//! runs a search whose clauses may ask again. The checker has ruled out cycles, so the whole of
//! `Searches` can be handed to the search that is running, and taken back when it ends.
//!
//! Each run finds only what was asked. Findings are kept by their arguments, for as long as the board and the
//! values that the search reads stay the same.
//!
//! Nothing here borrows the rules or the input. A trait object that did would keep a program from dropping its
//! input before its `Solver` or its `Cases`.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::heap::NEVER;
use super::{Arguments, Datum, Frame, Regions};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::{self, Account, Meter};
use crate::base::shortcut::{ShortcutSwitches, Shortcuts};
use crate::lang::model::{Finding, NamedSearch, Type};
use crate::semantics::board::CellCosts;
use crate::semantics::case_data::CaseData;

/// Runs the named searches of one rule file.
pub trait SearchEngine: Send + Sync {
    fn searches(&self) -> &[NamedSearch];

    /// Makes what runs the search of this index.
    fn runner(self: Arc<Self>, index: usize, off: Shortcuts) -> Box<dyn SearchRunner>;
}

/// Runs one named search, and keeps its tables from one run to the next.
pub trait SearchRunner: Send + Sync {
    /// Finds as much as `finding` needs. The case's last values are the arguments. `searches` is lent to the
    /// search's own clauses, and `meter` is that of whatever asks.
    fn run(
        &mut self,
        case: CaseData<'static>,
        finding: Finding,
        modulus: Option<i64>,
        searches: &mut Searches,
        meter: &Meter,
    ) -> Result<Findings, Fault>;

    /// The memory that it holds between runs.
    fn bytes(&self) -> usize;
}

/// What has been found may take one part in this many of the memory limit. Past that, the oldest goes.
const SHARE_OF_MEMORY: u64 = 2;
const MANY_RUNS: u64 = 50;

pub enum Found {
    /// `None` for `never`.
    Number(Option<i64>),
    Cells(Arc<[Cell]>),
    Regions(Arc<Regions>),
}

/// The named searches of a file. Those of a file that has none are the default.
#[derive(Default)]
pub struct Searches {
    engine: Option<Arc<dyn SearchEngine>>,
    /// With a copy of the board.
    case: Option<Box<CaseData<'static>>>,
    /// In the order of `Model::searches`.
    all: Vec<Named>,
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
struct Named {
    /// Made when first needed, and kept from case to case. It is away while it runs.
    runner: Option<Box<dyn SearchRunner>>,
    /// Oldest first.
    findings: IndexMap<Arguments, Findings, FxBuildHasher>,
    /// The index in `findings` that was asked for last.
    latest: usize,
    epoch: u64,
    /// In this case.
    runs: u64,
}

/// What has been asked of one search with one list of arguments.
#[derive(Default)]
pub struct Findings {
    pub cost: Option<Option<i64>>,
    pub routes: Option<i64>,
    pub distances: Option<FrameCosts>,
    pub cheapest: Option<Arc<[Cell]>>,
    pub regions: Option<Arc<Regions>>,
}

pub struct FrameCosts {
    pub frame: Frame,
    /// For each cell of the frame.
    pub costs: Arc<CellCosts>,
    /// How many cells of the board have a cost.
    pub reached: usize,
}

impl Searches {
    pub fn new(engine: Arc<dyn SearchEngine>) -> Self {
        Self {
            all: engine.searches().iter().map(|_| Named::default()).collect(),
            engine: Some(engine),
            ..Self::default()
        }
    }

    /// Begins a case. A search's findings are kept if its board and the values that it reads are the same.
    pub fn begin(&mut self, case: &CaseData, shortcuts: &ShortcutSwitches) {
        self.shortcuts_off = shortcuts.off();
        (self.runs, self.expanded, self.shortcuts_taken) = Default::default();
        let earlier = self
            .case
            .take()
            .filter(|earlier| earlier.board.id == case.board.id);
        let searches = self.engine.iter().flat_map(|engine| engine.searches());
        for (named, search) in self.all.iter_mut().zip(searches) {
            named.runs = 0;
            let is_same = earlier.as_ref().is_some_and(|earlier| {
                search
                    .inputs
                    .iter()
                    .all(|&slot| earlier.reads[slot].same(&case.reads[slot]))
            });
            if !(is_same && shortcuts.take(Shortcuts::KEPT_FINDINGS)) {
                self.found_bytes -= named.forget(named.findings.len());
                named.epoch += 1;
            }
        }
        self.case = Some(Box::new(CaseData {
            number: case.number,
            board: earlier
                .map_or_else(|| Arc::new(case.board.to_static()), |earlier| earlier.board),
            reads: case.reads.clone(),
            places: case.places.clone(),
        }));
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

    /// Runs the search unless it has found this already. `meter` is that of whatever asks.
    pub fn findings(
        &mut self,
        search: usize,
        arguments: &Arguments,
        finding: Finding,
        meter: &mut Meter,
    ) -> Result<&Findings, Fault> {
        let known = self.all[search].look_up(arguments);
        if !known.is_some_and(|known| known.has(finding)) {
            self.run(search, arguments, finding, meter)?;
        }
        Ok(self.all[search].look_up(arguments).expect("it has run"))
    }

    /// The file's list, which `Op::Search` indexes.
    pub fn declared(&self) -> &[NamedSearch] {
        self.engine.as_ref().map_or(&[], |engine| engine.searches())
    }

    /// While it stays the same, so does what the search finds for any arguments.
    pub fn epoch(&self, search: usize) -> u64 {
        self.all[search].epoch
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
        let (Some(engine), Some(case)) = (self.engine.clone(), &self.case) else {
            unreachable!("a case has begun, with an engine");
        };
        let search = &engine.searches()[index];
        let (given, modulus) =
            arguments.split_at(arguments.len() - usize::from(finding == Finding::RoutesModulo));
        let modulus = modulus.first().copied();
        modulus.map_or(Ok(()), super::format::check_modulus)?;
        let case = case_of_search(case, search, given);
        // Readying a search takes time that no loop counts.
        (meter.check_time()).map_err(|fault| self.hint_at_runs(fault))?;
        let idle = self.all[index].runner.take();
        let mut runner =
            idle.unwrap_or_else(|| Arc::clone(&engine).runner(index, self.shortcuts_off));
        self.runner_bytes -= runner.bytes();
        self.make_room(meter.allowed() / SHARE_OF_MEMORY);
        meter.release(Account::Searches);

        let findings = runner.run(case, finding, modulus, self, meter);
        self.runs += 1;
        self.runner_bytes += runner.bytes();
        let named = &mut self.all[index];
        named.runner = Some(runner);
        named.runs += 1;
        let findings =
            findings.map_err(|fault| self.hint_at_runs(in_search(fault, search, arguments)))?;
        let named = &mut self.all[index];
        self.found_bytes -= named.findings.get(arguments).map_or(0, Findings::bytes);
        let known = named.findings.entry(arguments.clone()).or_default();
        known.add(findings);
        self.found_bytes += known.bytes();
        meter.charge(Account::Searches, self.bytes())
    }

    /// If time ran out after many runs of one search, their number is the cause, and not the last of them.
    pub fn hint_at_runs(&self, fault: Fault) -> Fault {
        let most = self.all.iter().zip(self.declared());
        let Some((named, search)) = most.max_by_key(|(named, _)| named.runs) else {
            return fault;
        };
        if named.runs < MANY_RUNS || !meter::is_exhaustion(&fault) {
            return fault;
        }
        let (name, runs) = (&search.name, named.runs);
        fault.help(format!(
            "the answer is unknown; the search `{name}` ran {runs} times, once for each list of arguments; give it fewer: one run has the cost of every cell, as in `{name}(...)[cell]`"
        ))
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

/// The case as a search sees it, with the arguments as its last values.
pub fn case_of_search<'a>(
    case: &CaseData<'a>,
    search: &NamedSearch,
    arguments: &[i64],
) -> CaseData<'a> {
    let mut case = case.clone();
    // A live puzzle has slots of its own where the arguments go.
    case.reads
        .truncate(search.model.reads.len() - arguments.len());
    case.reads
        .extend(arguments.iter().copied().map(Datum::Number));
    case
}

/// Says in which search, with which arguments, a fault was met.
fn in_search(fault: Fault, search: &NamedSearch, arguments: &[i64]) -> Fault {
    let mut rest = arguments;
    let mut given = Vec::new();
    for (name, variable) in &search.parameters {
        let (numbers, others) = rest.split_at(variable.slots().len());
        rest = others;
        let value = match (numbers, &search.model.reads[variable.slots()[0]].ty) {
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

impl Named {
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
    fn has(&self, finding: Finding) -> bool {
        match finding {
            Finding::Cost => self.cost.is_some(),
            Finding::Routes | Finding::RoutesModulo => self.routes.is_some(),
            Finding::CostAt | Finding::Reached | Finding::Cells => self.distances.is_some(),
            Finding::Cheapest => self.cheapest.is_some(),
            Finding::Regions | Finding::RegionAt => self.regions.is_some(),
        }
    }

    #[inline(always)]
    pub fn get(&self, finding: Finding, cell: Cell) -> Option<Found> {
        let number = |number: Option<usize>| Found::Number(number.map(|number| number as i64));
        Some(match finding {
            Finding::Cost => Found::Number(self.cost?),
            Finding::Routes | Finding::RoutesModulo => Found::Number(Some(self.routes?)),
            Finding::CostAt => Found::Number(self.distances.as_ref()?.at(cell)),
            Finding::Reached => number(Some(self.distances.as_ref()?.reached)),
            Finding::Cells => {
                let mut cells = Vec::new();
                (self.distances.as_ref()?).for_each_cell(|cell| cells.push(cell));
                Found::Cells(cells.into())
            }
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

impl FrameCosts {
    pub fn new(frame: Frame, costs: Arc<CellCosts>) -> Self {
        let mut all = Self {
            frame,
            costs,
            reached: 0,
        };
        all.reached = all.count_reached();
        all
    }

    #[inline]
    fn at(&self, cell: Cell) -> Option<i64> {
        if !self.frame.contains(cell) {
            return None;
        }
        self.costs.get(self.frame.rank(cell))
    }

    /// Visits those of the board that can be reached, in reading order.
    #[inline]
    pub fn for_each_cell(&self, mut visit: impl FnMut(Cell)) {
        let (board, origin) = (self.frame.board(), self.frame.origin);
        self.costs.for_each_reached(self.frame.size, |cell| {
            let cell = Cell::new(cell.level, cell.row - origin.row, cell.col - origin.col);
            if board.contains(cell) {
                visit(cell);
            }
        });
    }

    fn count_reached(&self) -> usize {
        if self.frame.board() == self.frame.size {
            self.costs.reached()
        } else {
            let mut count = 0;
            self.for_each_cell(|_| count += 1);
            count
        }
    }
}
