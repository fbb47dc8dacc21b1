//! What each name stands for.

use super::declarations::declared_again;
use super::{Checked, Checker, Reported, Type, built_in};

use crate::base::error::{Fault, Place, Span, listed};
use crate::lang::model::expr::{Element, Expr, Op};
use crate::lang::model::{LetUses, Model, TileId, Tiles};
use crate::lang::syntax::ast::{self, Domain, ExprForm, Name};

pub const GROUPS: [&str; 3] = ["solid", "edge", "outside"];

impl<'t> Checker<'t> {
    pub(super) fn declare_values(&mut self) {
        let declared = self.declared;
        let states = declared.states.values().map(|state| &state.name);
        let maps = declared.maps.values().map(|map| &map.name);
        let constants = declared.constants.values().map(|binding| &binding.name);
        let searches = declared
            .searches
            .values()
            .filter(|search| search.parameters.is_empty())
            .map(|search| &search.name);
        let parameters = declared
            .functions
            .values()
            .flat_map(|binding| &binding.parameters);
        states
            .chain(searches)
            .chain(maps)
            .chain(constants)
            .chain(parameters)
            .for_each(|name| self.refuse_constant(name));
        for state in declared.states.values() {
            let Domain::OneOf(names) = &state.domain else {
                continue;
            };
            for name in names {
                if !self.names.contains(name.node.as_str()) {
                    self.refuse_taken(name);
                }
                self.names.insert(&name.node);
            }
        }
    }

    pub(super) fn refuse_taken(&mut self, name: &Name) {
        self.refuse_constant(name);
        let declared = self.declared;
        let text = name.node.as_str();
        let is_declared = declared.states.contains_key(text)
            || declared.maps.contains_key(text)
            || declared.searches.contains_key(&(text, false));
        if is_declared || declared.constants.contains_key(text) || self.names.contains(text) {
            self.report(declared_again("value", name));
        }
    }

    pub(super) fn value(&mut self, name: &'t str, span: Span) -> Checked<Expr> {
        let declared = self.declared;
        if let Some((_, local)) = self.locals.iter().rfind(|(local, _)| *local == name) {
            let local = local.clone().ok_or(Reported)?;
            self.grow(local.nodes().count(), span)?;
            return Ok(local);
        }
        if declared.hidden.is_built_in(name, span) {
            return self.built_in_value(name, span);
        }
        if let Some(binding) = declared.constants.get(name) {
            return self.expand(binding, Vec::new(), span);
        }
        self.plain_value(name, span)
    }

    /// Looks up a name that is neither a local nor a `let`. It is apart from `value` to keep that recursion's frames small.
    fn plain_value(&mut self, name: &'t str, span: Span) -> Checked<Expr> {
        let declared = self.declared;
        if let Some(kept) = self.kept.get(name) {
            return self.kept_value(kept.clone(), name, span);
        }
        let (op, ty) = if let Some((slot, ty)) = self.visible_reads.get(name) {
            (Op::Read(*slot), ty.clone())
        } else if let Some((index, _, state)) = declared.states.get_full(name) {
            self.used.insert(state.name.span);
            (Op::State(index), state_type(&state.domain))
        } else if let Some(index) = self.names.get_index_of(name) {
            (Op::Number(index as i64), Type::Name)
        } else if declared.maps.contains_key(name) {
            return self.fail(
                Fault::at(span, format!("the map `{name}` needs a cell"))
                    .label(format!("write `{name}[there]`"))
                    .help("a map holds a number for each cell"),
            );
        } else if let Some(search) = declared.searches.get(&(name, false)) {
            return Err(self.bare_search(search, span));
        } else {
            return self.built_in_value(name, span);
        };
        self.permit_op(&op, name, span)?;
        Ok(self.at_end(Expr::leaf(op, ty, span)))
    }

    /// The name that `written` is, unless that means a local or a built-in value.
    pub(super) fn declared_name(&self, written: &'t ast::Expr) -> Option<&'t str> {
        let ExprForm::Name(name) = &written.form else {
            return None;
        };
        let is_local = self.locals.iter().any(|(local, _)| local == name);
        (!is_local && !self.declared.hidden.is_built_in(name, written.span)).then_some(name)
    }

    pub(super) fn unknown_value(&mut self, name: &str, span: Span) -> Reported {
        if self.is_past_reporting(name, span) {
            return Reported;
        }
        let declared = self.declared;
        let help = if declared.tiles.contains_key(name) || GROUPS.contains(&name) {
            format!("`{name}` is a tile: write `there is {name}`, or `first({name})` for its cell")
        } else if declared.functions.contains_key(name)
            || declared.searches.contains_key(&(name, true))
        {
            format!("`{name}` is a function, and needs its arguments")
        } else if self.reading {
            "a name can be used only after it has been read".into()
        } else {
            "a value is declared by `read`, `state`, `let` or `map`".into()
        };
        let mut known: Vec<&str> = self.locals.iter().map(|(local, _)| *local).collect();
        known.extend(
            self.visible_reads
                .keys()
                .chain(self.kept.keys())
                .chain(declared.states.keys())
                .chain(declared.maps.keys()),
        );
        known.extend(declared.constants.keys().chain(&self.names));
        known.extend(
            declared
                .searches
                .keys()
                .filter(|(_, is_function)| !is_function)
                .map(|(name, _)| *name),
        );
        known.extend(built_in::names());
        self.unknown("value", name, span, &known, &help)
    }

    /// Whether an unknown name needs no message: it may be declared in text that failed to parse, or it has one
    /// already. Asking first saves the slow search for a suggestion.
    pub(super) fn is_past_reporting(&self, name: &str, span: Span) -> bool {
        self.tree.is_incomplete
            || self.tree.skipped_words.contains(name)
            || self.faults.len() > crate::base::limits::ERRORS_SHOWN
            || self
                .faults
                .iter()
                .any(|fault| fault.place == Place::Rules(span))
    }

    pub(super) fn unknown(
        &mut self,
        what: &str,
        name: &str,
        span: Span,
        known: &[&str],
        help: &str,
    ) -> Reported {
        if self.is_past_reporting(name, span) {
            return Reported;
        }
        let fault = Fault::at(span, format!("there is no {what} called `{name}`"))
            .label(format!("unknown {what}"));
        self.report(fault.help(help).suggest(name, known.iter().copied()))
    }

    /// Checks a `let` as if its text stood at `span`.
    pub(super) fn expand(
        &mut self,
        binding: &'t ast::Let,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Checked<Expr> {
        self.used.insert(binding.name.span);
        if self
            .expanding
            .iter()
            .any(|(open, _)| std::ptr::eq(*open, binding))
        {
            let fault = Fault::at(
                span,
                format!("`{}` is defined in terms of itself", binding.name.node),
            );
            return self.fail(
                fault
                    .label("used inside itself")
                    .help("a `let` cannot recurse; an aggregate can loop"),
            );
        }
        let given = Vec::from_iter(arguments.iter().map(|argument| argument.span));
        let parameters = binding.parameters.iter().map(|name| name.node.as_str());
        let outer = std::mem::replace(
            &mut self.locals,
            parameters.zip(arguments.into_iter().map(Some)).collect(),
        );
        self.expanding.push((binding, span));
        let body = self.infer(&binding.body);
        self.expanding.pop();
        self.locals = outer;
        if let Ok(body) = &body {
            self.note_use(binding, body, given);
        }
        body
    }

    /// A `let` that only passes on a name leaves no text of its own to be told by.
    fn note_use(&mut self, binding: &ast::Let, body: &Expr, arguments: Vec<Span>) {
        if !binding.body.span.contains(body.span) {
            return;
        }
        let uses = self.lets.entry(body.span).or_insert_with(|| LetUses {
            name: binding.name.node.clone(),
            parameters: binding
                .parameters
                .iter()
                .map(|name| (name.node.clone(), Default::default()))
                .collect(),
        });
        for ((_, spans), span) in uses.parameters.iter_mut().zip(arguments) {
            spans.insert(span);
        }
    }

    fn tile(&mut self, name: &Name, groups: &[&str]) -> Checked<TileId> {
        let declared = self.declared;
        let Some(id) = declared.tiles.get_index_of(name.node.as_str()) else {
            if self.is_past_reporting(&name.node, name.span) {
                return Err(Reported);
            }
            let known: Vec<&str> = declared.tiles.keys().chain(groups).copied().collect();
            let help = if declared.tiles.is_empty() {
                r#"declare it, as in `tile floor "."`"#.into()
            } else {
                format!(
                    "the tiles are {}",
                    listed(declared.tiles.keys().map(|tile| format!("`{tile}`")), "and")
                )
            };
            return Err(self.unknown("tile", &name.node, name.span, &known, &help));
        };
        Ok(TileId::new(id))
    }

    /// Looks up the tile of a `fill`, `put`, `into` or margin, and counts it as used.
    pub(super) fn placed_tile(&mut self, name: &Name) -> TileId {
        let Ok(id) = self.tile(name, &[]) else {
            return TileId::FIRST;
        };
        self.used.insert(self.declared.tiles[id.index()].name.span);
        id
    }

    pub(super) fn union(&mut self, names: &[Name]) -> Tiles {
        let mut all = Tiles::default();
        self.nodes += names.len();
        for name in names {
            match name.node.as_str() {
                "solid" => all = all.union(&self.solid),
                "edge" => all.edge = true,
                "outside" => all.outside = true,
                _ => all.bits |= self.tile(name, &GROUPS).map_or(0, TileId::bit),
            }
        }
        all
    }

    pub(super) fn warn_of_unused_names(&mut self, model: &Model) {
        let declared = self.declared;
        let bindings = declared
            .constants
            .values()
            .chain(declared.functions.values())
            .map(|binding| &binding.name);
        let maps = declared.maps.values().map(|map| &map.name);
        let models = || {
            [model]
                .into_iter()
                .chain(model.searches.iter().map(|search| &search.model))
        };
        let is_set = |state: &ast::State| {
            models().any(|model| {
                model
                    .assignments()
                    .any(|set| model.states[set.state].span == state.name.span)
            })
        };
        // A state that is only ever set still forbids moves, by its range.
        let states = declared.states.values().filter(|state| {
            !is_set(state) || matches!(state.domain, Domain::Bool | Domain::OneOf(_))
        });
        let tiles = declared
            .tiles
            .values()
            .filter(|tile| tile.symbols.is_empty())
            .map(|tile| &tile.name);
        let searches = declared.searches.values().map(|search| &search.name);
        for name in bindings
            .chain(maps)
            .chain(searches)
            .chain(states.map(|state| &state.name))
            .chain(tiles)
        {
            if name.span.file == 0 && !self.used.contains(&name.span) {
                let warning = Fault::at(name.span, format!("`{}` is never used", name.node));
                self.warnings
                    .push(warning.label("unused").help("use it, or remove it"));
            }
        }
    }
}

pub fn state_type(domain: &Domain) -> Type {
    match domain {
        Domain::Range(..) => Type::Integer,
        Domain::Bool => Type::Bool,
        Domain::OneOf(_) => Type::Name,
        Domain::Direction => Type::Offset,
        Domain::Cell => Type::Cell,
        Domain::SetOfRange(..) => Type::Set(Element::Number),
        Domain::SetOfCell => Type::Set(Element::Cell),
        Domain::ListOfRange(..) => Type::List(Box::new(Type::Integer)),
        Domain::ListOfCell => Type::List(Box::new(Type::Cell)),
    }
}
