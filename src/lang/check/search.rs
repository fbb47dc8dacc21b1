//! Named searches: each is checked as a puzzle of its own, when something first uses it.

use std::mem::{replace, take};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::declarations::Declarations;
use super::finding::type_of;
use super::scope::PieceView;
use super::variable::KeptName;
use super::{Checked, Checker, Reported, Scope};
use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::analysis::Inputs;
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Finding, Model, NamedSearch, Put, Slot, Type};
use crate::lang::syntax::ast::{self, Name, Statement};

/// What the checker knows of the file's named searches.
pub struct SearchTable<'t> {
    /// The statements in force in each, by the span of its name.
    declared: &'t FxHashMap<Span, Declarations<'t>>,
    /// Each comes after those that it uses.
    pub checked: Vec<NamedSearch>,
    /// The signature of each search that has been used, or `None` if it has a fault.
    uses: FxHashMap<Span, Option<Signature>>,
    /// Those being checked, innermost last.
    open: Vec<OpenSearch<'t>>,
    /// The names of the file, from which every search begins. `None` until the input is checked.
    file: Option<NameTables<'t>>,
}

#[derive(Clone)]
struct Signature {
    index: usize,
    parameters: Vec<Type>,
    /// How many searches may be under way at once, with this one.
    nesting: usize,
    /// The depth of its deepest expression, counting those of the searches that it asks.
    depth: usize,
}

struct OpenSearch<'t> {
    search: &'t ast::Search,
    /// The statement being checked, and the advice to give if it is inherited and leads back to this search.
    statement: (Span, String),
    nesting: usize,
}

/// The parts of the checker that a search's own statements add to.
#[derive(Clone)]
struct NameTables<'t> {
    reads: Vec<Slot>,
    visible_reads: IndexMap<&'t str, (usize, Type)>,
    kept: IndexMap<&'t str, KeptName>,
    names: indexmap::IndexSet<&'t str>,
}

impl<'t> SearchTable<'t> {
    pub fn new(declared: &'t FxHashMap<Span, Declarations<'t>>) -> Self {
        Self {
            declared,
            checked: Vec::new(),
            uses: FxHashMap::default(),
            open: Vec::new(),
            file: None,
        }
    }

    /// The search whose statements are being checked.
    pub fn current(&self) -> Option<&'t ast::Search> {
        self.open.last().map(|open| open.search)
    }

    /// Notes which statement is being checked. `remedy` completes "give it ..." in the message about a cycle.
    pub fn enter(&mut self, span: Span, remedy: impl FnOnce() -> String) {
        if let Some(open) = self.open.last_mut() {
            open.statement = (span, remedy());
        }
    }
}

impl<'t> Checker<'t> {
    /// Called once the input is checked.
    pub(super) fn allow_searches(&mut self) {
        self.searches.file = Some(NameTables {
            reads: self.reads.clone(),
            visible_reads: self.visible_reads.clone(),
            kept: self.kept.clone(),
            names: self.names.clone(),
        });
    }

    /// Builds the expression for a result of a search. `call` is its name, with its arguments if it has any.
    /// `last` is the cell or the modulus that the finding takes.
    pub(super) fn ask(
        &mut self,
        search: &'t ast::Search,
        call: &'t ast::Expr,
        finding: Finding,
        last: Option<&'t ast::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let what = format!("the search `{}`", search.name.node);
        if self.searches.file.is_none() {
            return self.fail(
                Fault::at(call.span, format!("{what} cannot be used in the input"))
                    .label("not available")
                    .help(
                        "a search runs on a case that has been read; it may `put` cells of its own",
                    ),
            );
        }
        self.permit(Uses::SEARCHES, &what, call.span)?;
        self.count_arguments(&search.name, &search.parameters, call.args.len(), call.span)?;
        let arguments = self.infer_all(&call.args);
        let wanted = if finding.takes_cell() {
            Type::Cell
        } else {
            Type::Integer
        };
        let last = last.map(|last| self.expect(last, &wanted)).transpose();
        let arguments = arguments?;
        let signature = self.signature(search, &arguments, call)?;
        let declared = &self.searches.declared[&search.name.span];
        self.demand_for_search(declared, finding, &what, span)?;

        let mut args = Vec::new();
        for (argument, ty) in arguments.into_iter().zip(&signature.parameters) {
            let span = argument.span;
            args.push(self.fit(argument, ty, span)?);
        }
        args.extend(last?);
        self.refuse_elapsed(&args, "the arguments of a search")?;
        let asked = &mut self.searches.checked[signature.index].asked;
        if !asked.contains(&finding) {
            asked.push(finding);
        }
        if let Some(asker) = self.searches.open.last_mut() {
            asker.nesting = asker.nesting.max(signature.nesting + 1);
        }
        let mut asking = self.build(
            Op::Search(signature.index, finding),
            args,
            type_of(finding),
            span,
        )?;
        // The search's expressions are worked out inside this one, on the same stack.
        asking.depth += signature.depth;
        if asking.depth > 2 * limits::EXPRESSION_DEPTH {
            return self.fail(ast::Expr::too_deep(span));
        }
        Ok(asking)
    }

    /// Checks the search for these arguments, unless that has been done.
    fn signature(
        &mut self,
        search: &'t ast::Search,
        arguments: &[Expr],
        call: &ast::Expr,
    ) -> Checked<Signature> {
        self.refuse_cycle(search, call.span)?;
        let known = match self.searches.uses.get(&search.name.span) {
            Some(None) => return Err(Reported),
            known => known.cloned().flatten(),
        };
        let mut parameters = Vec::new();
        for (at, (argument, written)) in arguments.iter().zip(&call.args).enumerate() {
            let earlier = known.as_ref().map(|known| &known.parameters[at]);
            parameters.push(self.parameter_type(
                &search.parameters[at],
                &argument.ty,
                earlier,
                written.span,
            )?);
        }
        // A parameter that was only ever given pairs may turn out to be a cell, or an offset.
        if let Some(known) = known.clone().filter(|known| known.parameters == parameters) {
            return Ok(known);
        }
        let checked = self.search(search, &parameters, call.span);
        let signature = checked.map(|(mut checked, nesting)| {
            let depth = depth_of(&mut checked);
            let all = &mut self.searches.checked;
            let index = known.map_or(all.len(), |known| known.index);
            match all.get_mut(index) {
                Some(earlier) => {
                    *earlier = NamedSearch {
                        asked: take(&mut earlier.asked),
                        ..checked
                    }
                }
                None => all.push(checked),
            }
            Signature {
                index,
                parameters,
                nesting,
                depth,
            }
        });
        self.searches
            .uses
            .insert(search.name.span, signature.as_ref().ok().cloned());
        signature
    }

    fn parameter_type(
        &mut self,
        name: &Name,
        given: &Type,
        earlier: Option<&Type>,
        span: Span,
    ) -> Checked<Type> {
        if !given.fits_variable() {
            return self.fail(
                Fault::at(span, format!("an argument of a search cannot be {given}"))
                    .label(given.to_string())
                    .help("pass numbers, characters, truth values, cells or offsets; a number can stand for a set, through `bits`"),
            );
        }
        let Some(earlier) = earlier else {
            return Ok(given.clone());
        };
        given.join(earlier).ok_or_else(|| {
            self.report(
                Fault::at(
                    span,
                    format!(
                        "`{}` is {given} here, but {earlier} in another use",
                        name.node
                    ),
                )
                .label(given.to_string())
                .help("a parameter of a search has one type in all its uses"),
            )
        })
    }

    fn refuse_cycle(&mut self, search: &'t ast::Search, span: Span) -> Checked<()> {
        let open = &self.searches.open;
        let Some(first) = open
            .iter()
            .position(|open| std::ptr::eq(open.search, search))
        else {
            return Ok(());
        };
        let inherited = open[first..]
            .iter()
            .find(|open| !open.search.span.contains(open.statement.0));
        let help = match inherited {
            Some(OpenSearch {
                search,
                statement: (_, remedy),
                ..
            }) => {
                format!(
                    "`{}` inherits the statement that leads back to it; give it {remedy}",
                    search.name.node
                )
            }
            None => "a search cannot ask for its own result, not even with other arguments".into(),
        };
        self.fail(
            Fault::at(
                span,
                format!("the search `{}` needs itself", search.name.node),
            )
            .label("used while it is being searched")
            .help(help),
        )
    }

    /// Checks a search, with the state of the expression that uses it set aside. Also returns its nesting.
    fn search(
        &mut self,
        search: &'t ast::Search,
        parameters: &[Type],
        used_at: Span,
    ) -> Checked<(NamedSearch, usize)> {
        if self.searches.open.len() >= limits::SEARCH_NESTING {
            return self.fail(too_nested(used_at));
        }
        let file = self.searches.file.clone().ok_or(Reported)?;
        let declared = replace(
            &mut self.declared,
            &self.searches.declared[&search.name.span],
        );
        let outer_names = self.swap_names(file);
        let (scope, piece_view) = (self.scope, self.piece_view);
        let locals = take(&mut self.locals);
        let expanding = take(&mut self.expanding);
        let local_slots = take(&mut self.local_slots);
        let cache_slots = take(&mut self.cache_slots);
        self.solid = self.declared.solid();
        self.searches.open.push(OpenSearch {
            search,
            statement: (search.name.span, String::new()),
            nesting: 1,
        });

        let checked = self.search_statements(search, parameters);

        let nesting = self.searches.open.pop().map_or(1, |open| open.nesting);
        self.declared = declared;
        self.swap_names(outer_names);
        (self.scope, self.piece_view) = (scope, piece_view);
        self.locals = locals;
        self.expanding = expanding;
        self.local_slots = local_slots;
        self.cache_slots = cache_slots;
        self.solid = declared.solid();
        if nesting > limits::SEARCH_NESTING {
            return self.fail(too_nested(used_at));
        }
        Ok((checked?, nesting))
    }

    /// Puts other names in force, and returns the previous ones.
    fn swap_names(&mut self, with: NameTables<'t>) -> NameTables<'t> {
        NameTables {
            reads: replace(&mut self.reads, with.reads),
            visible_reads: replace(&mut self.visible_reads, with.visible_reads),
            kept: replace(&mut self.kept, with.kept),
            names: replace(&mut self.names, with.names),
        }
    }

    fn search_statements(
        &mut self,
        search: &'t ast::Search,
        types: &[Type],
    ) -> Checked<NamedSearch> {
        for statement in &search.statements {
            let name = match &statement.node {
                Statement::State(state) => &state.name,
                Statement::Let(binding) if binding.parameters.is_empty() => &binding.name,
                Statement::Tile(tile) => {
                    self.placed_tile(&tile.name);
                    continue;
                }
                _ => continue,
            };
            self.visible_reads.shift_remove(name.node.as_str());
            self.kept.shift_remove(name.node.as_str());
        }
        self.declare_values();
        let mut parameters = Vec::new();
        for (name, ty) in search.parameters.iter().zip(types) {
            self.refuse_constant(name);
            let variable = self.new_variable(name, ty);
            self.kept
                .insert(&name.node, KeptName::Variable(variable, ty.clone()));
            parameters.push((name.node.clone(), variable));
        }
        self.piece_view = PieceView::Usual;
        let puts: Vec<_> = search.puts.iter().map(|put| self.search_put(put)).collect();
        let mut model = self.puzzle();
        self.finish(&mut model)?;
        let puts: Vec<Put> = puts.into_iter().collect::<Checked<_>>()?;
        Ok(NamedSearch {
            name: search.name.node.clone(),
            span: search.span,
            parameters,
            asked: Vec::new(),
            inputs: self.inputs_of(&mut model, &puts),
            puts,
            model,
        })
    }

    fn inputs_of(&self, model: &mut Model, puts: &[Put]) -> Vec<usize> {
        let slots_of_file = self
            .searches
            .file
            .as_ref()
            .map_or(0, |file| file.reads.len());
        let exprs = model.exprs_mut().into_iter().map(|expr| &*expr);
        let inputs = Inputs::of(exprs.chain(puts.iter().flat_map(Put::exprs)));
        let slots = inputs.through(&self.searches.checked).into_iter();
        slots.filter(|&slot| slot < slots_of_file).collect()
    }

    /// Nothing in it is cached, as each `put` sees the board that the one before it left.
    fn search_put(&mut self, put: &'t ast::Put) -> Checked<Put> {
        let tile = self.placed_tile(&put.tile);
        self.scope = Scope::new("a search's `put`", Uses::empty());
        let cell = self.expect(&put.cell, &Type::Cell);
        self.scope = Scope::new("a search's `put`", Uses::HERE);
        let [symbol, value] = [&put.symbol, &put.value].map(|written| {
            let number = written
                .as_ref()
                .map(|written| self.expect(written, &Type::Integer));
            number.transpose()
        });
        Ok(Put {
            tile,
            cell: cell?,
            symbol: symbol?,
            value: value?,
        })
    }
}

fn depth_of(search: &mut NamedSearch) -> usize {
    let of_puts = search
        .puts
        .iter()
        .flat_map(Put::exprs)
        .map(|expr| expr.depth);
    let of_model = search.model.exprs_mut().into_iter().map(|expr| expr.depth);
    of_puts.chain(of_model).max().unwrap_or(0)
}

fn too_nested(span: Span) -> Fault {
    let limit = limits::SEARCH_NESTING;
    Fault::at(
        span,
        format!("searches use one another more deeply than the limit of {limit}"),
    )
    .label("too deep")
    .help("give one search parameters, in place of a chain of them")
    .limit()
}
