//! Turns a syntax tree into typed rules with names resolved, and finds what is wrong or suspect in them.

mod aggregate;
mod asking;
mod block;
mod built_in;
mod cache;
mod call;
mod clauses;
mod collection;
mod declarations;
mod destruction;

mod finding;
mod fold;
mod input;

mod movement;
mod names;
mod normalize;
mod operator;
mod pieces;
mod promise;
mod route;
mod scope;
mod search;
mod state;
mod tile;

mod typing;
mod unreadable;
mod variable;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Finding, LetUses, Model, Pattern, Promises, Slot, Tiles, Type};
use crate::lang::syntax::{Tree, ast};
use declarations::Declarations;
pub use normalize::normalize;
use scope::{PieceView, Scope};
use search::SearchTable;

/// The type of each name, call and field that has been checked, by the span of its word.
pub type TypesOfNames = FxHashMap<Span, Type>;

/// The fault has been recorded, or follows from one that has.
struct Reported;
type Checked<T> = Result<T, Reported>;

struct Checker<'t> {
    tree: &'t Tree,
    declared: &'t Declarations<'t>,
    faults: Vec<Fault>,
    warnings: Vec<Fault>,
    scope: Scope,
    piece_view: PieceView,
    /// Parameters, and the variables of aggregates, blocks and choices, innermost last. `None` for one whose
    /// declaration has a fault, so that its uses need no message.
    locals: Vec<(&'t str, Option<Expr>)>,
    /// The spans of the names that a block's `keep` declares.
    variables: FxHashSet<Span>,
    /// The `let`s being written out, each with the span of its use.
    expanding: Vec<(&'t ast::Let, Span)>,
    /// The slot and type of each name read so far.
    visible_reads: IndexMap<&'t str, (usize, Type)>,
    /// The variables and layers that can be seen, in the order of their declarations.
    kept: IndexMap<&'t str, variable::KeptName>,
    reads: Vec<Slot>,
    names: IndexSet<&'t str>,
    /// The spans of the names of the declarations that something has used.
    used: FxHashSet<Span>,
    types: TypesOfNames,
    lets: FxHashMap<Span, LetUses>,
    searches: SearchTable<'t>,
    solid: Tiles,
    has_board: bool,
    symbols_are_numbers: bool,
    /// Whether the `input` is being checked. Its expressions are not cached, as its steps change the board and the values.
    reading: bool,
    depth: usize,
    nodes: usize,
    local_slots: usize,
    cache_slots: usize,
}

/// The rules and their warnings, or every fault.
pub fn check(tree: &Tree, types: &mut TypesOfNames) -> Result<(Model, Vec<Fault>), Vec<Fault>> {
    let mut faults = tree.faults.clone();
    let declared = Declarations::gather(tree, &mut faults);
    let mut of_searches = FxHashMap::default();
    for search in declared.searches.values() {
        if faults.iter().all(|fault| !fault.is_limit()) {
            of_searches.insert(search.name.span, declared.within(search, &mut faults));
        }
    }
    if faults.iter().any(|fault| fault.is_limit()) {
        return Err(faults);
    }
    let mut checker = Checker {
        tree,
        declared: &declared,
        faults,
        warnings: Vec::new(),
        scope: Scope::input(),
        piece_view: PieceView::Usual,
        locals: Vec::new(),
        variables: FxHashSet::default(),
        expanding: Vec::new(),
        visible_reads: IndexMap::new(),
        kept: IndexMap::new(),
        reads: Vec::new(),
        names: IndexSet::new(),
        used: FxHashSet::default(),
        types: TypesOfNames::default(),
        lets: FxHashMap::default(),
        searches: SearchTable::new(&of_searches),
        solid: declared.solid(),
        has_board: false,
        symbols_are_numbers: false,
        reading: true,
        depth: 0,
        nodes: 0,
        local_slots: 0,
        cache_slots: 0,
    };
    let model = checker.model();
    *types = checker.types;
    match model {
        Ok(model) if checker.faults.is_empty() => Ok((model, checker.warnings)),
        _ => Err(checker.faults),
    }
}

impl<'t> Checker<'t> {
    fn model(&mut self) -> Checked<Model> {
        self.declare_values();
        let input = self.input();
        self.reading = false;
        self.allow_searches();
        let mut model = self.puzzle();
        model.input = input;
        model.promises = self.promises();
        self.templates(&mut model);
        model.drawings = self.drawings();
        model.examples = self.declared.examples.clone();
        model.lets = std::mem::take(&mut self.lets);
        self.finish(&mut model)?;
        model.searches = std::mem::take(&mut self.searches.checked);
        self.decide_what_is_remembered(&mut model);
        for search in &mut model.searches {
            if search.asked != [Finding::Cost] {
                search.model.query.estimate = None;
            }
        }
        self.warn_of_unused_names(&model);
        self.warn_of_no_move(&model);
        self.refuse_unreadable_symbols(&model);
        Ok(model)
    }

    /// Checks the statements that both a file and a named search can have.
    fn puzzle(&mut self) -> Model {
        let declared = self.declared;
        let [characters, numbers] = self.alphabets();
        self.piece_view = PieceView::Usual;
        let tiles = self.tiles();
        if !declared.has_piece() {
            self.piece_view = PieceView::Absent;
        }
        let states = declared
            .states
            .values()
            .map(|state| self.state(state))
            .collect();
        let moves = declared
            .moves
            .values()
            .map(|rule| self.movement(rule))
            .collect();
        if declared.moves.is_empty() {
            self.after_block();
        }
        let maps = declared.maps.values().map(|map| self.map(map)).collect();
        let query = self.query();
        let margin = declared.margin.map(|(width, tile)| {
            let scope = Scope::only("`board margin`", Uses::READS | Uses::LOCALS);
            (
                self.clause(width, &Type::Integer, scope),
                self.placed_tile(tile),
            )
        });
        Model {
            input: Pattern::default(),
            reads: self.reads.clone(),
            tiles,
            characters,
            numbers,
            solid: self.solid,
            moves,
            states,
            changed_cells: None,
            names: self.names.iter().map(|&name| name.into()).collect(),
            maps,
            query,
            searches: Vec::new(),
            wrap_rows: declared.wrap_rows,
            wrap_cols: declared.wrap_cols,
            margin,
            promises: Promises::default(),
            output: Vec::new(),
            otherwise: Vec::new(),
            drawings: Vec::new(),
            examples: Vec::new(),
            lets: FxHashMap::default(),
            local_slots: 0,
            cache_slots: 0,
            first_answer_slot: 0,
        }
    }

    /// Counts the slots, and runs the checks that need the whole model.
    fn finish(&mut self, model: &mut Model) -> Checked<()> {
        model.local_slots = self.local_slots;
        model.cache_slots = self.cache_slots;
        model.first_answer_slot = self.cache_slots;
        self.refuse_with_pieces(model);
        self.check_chains(model)?;
        self.warn_of_passed_sets(model);
        Ok(())
    }

    fn report(&mut self, fault: Fault) -> Reported {
        // A fault inside a `let` depends on where it is used.
        let fault = match self.expanding.first() {
            Some((binding, _)) if fault.help.is_none() => fault.help(format!(
                "`{}` is used in {}",
                binding.name.node, self.scope.place
            )),
            _ => fault,
        };
        let is_new = |old: &Fault| {
            old.message != fault.message || old.place != fault.place && !fault.is_limit()
        };
        if self.faults.len() <= limits::ERRORS_SHOWN && self.faults.iter().all(is_new) {
            self.faults.push(fault);
        }
        Reported
    }

    fn fail<T>(&mut self, fault: Fault) -> Checked<T> {
        Err(self.report(fault))
    }

    /// Reports a statement that every file needs, unless it may be in text that could not be parsed.
    fn missing(&mut self, what: &str, help: &str) -> Reported {
        if !self.tree.faults.is_empty() {
            return Reported;
        }
        let end = self
            .tree
            .statements
            .iter()
            .map(|statement| statement.span)
            .filter(|span| span.file == 0)
            .max();
        let place = end.map_or(Span::default(), |last| Span {
            start: last.end,
            ..last
        });
        self.report(
            Fault::at(place, format!("these rules need {what}"))
                .label("missing")
                .help(help),
        )
    }

    /// Checks the expression of a clause. A faulty one gives a placeholder, so that checking goes on.
    fn clause(&mut self, written: &'t ast::Expr, wanted: &Type, scope: Scope) -> Expr {
        self.scope = scope;
        let Ok(mut expr) = self.expect(written, wanted) else {
            return Expr::leaf(Op::Number(0), wanted.clone(), written.span);
        };
        if !self.reading {
            cache::mark_constant_parts(&mut expr, &mut self.cache_slots);
        }
        expr
    }

    fn integer(&mut self, written: &'t ast::Expr, place: &'static str, more: Uses) -> Expr {
        self.clause(written, &Type::Integer, Scope::new(place, more))
    }

    /// Adds a warning once, however often the `let` that causes it is used.
    fn warn(&mut self, warning: Fault) {
        let is_same = |old: &Fault| old.place == warning.place && old.message == warning.message;
        if self.warnings.len() <= limits::ERRORS_SHOWN && !self.warnings.iter().any(is_same) {
            self.warnings.push(warning);
        }
    }
}

/// The names of the built-in values, functions and groups of tiles.
#[cfg(test)]
pub fn built_in_words() -> [Vec<&'static str>; 3] {
    let functions = call::FUNCTIONS
        .map(|(name, _)| name)
        .into_iter()
        .chain(aggregate::FOLDS.map(|(name, _)| name));
    [
        built_in::names().collect(),
        functions.collect(),
        names::GROUPS.into(),
    ]
}
