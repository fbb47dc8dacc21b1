//! What is printed for one search, and the functions that it defines on the way.

use rustc_hash::FxHashMap;

use super::file::File;
use super::library::{Filling, Section};
use super::names::{Names, identifier};
use super::source::{braced, mentions};
use super::state::Field;
use super::value::Value;
use crate::base::error::Span;
use crate::lang::model::expr::Expr;
use crate::lang::model::{Model, NamedSearch, TileId};

pub struct Printer<'a> {
    pub file: &'a File<'a>,
    pub model: &'a Model,
    /// The same rules in normal form, which some preconditions need.
    pub normal: &'a Model,
    /// `None` for the file's own.
    pub search: Option<&'a NamedSearch>,
    pub names: Names,
    /// Those of the file, and then the search's parameters.
    pub reads: Vec<Value>,
    /// By state.
    pub fields: Vec<Field>,
    pub filling: Filling,
    pub sections: Vec<Section>,
    /// The statements that run before each search.
    pub preparations: String,
    /// By the wanted name and the rest of a definition, the name that it got.
    defined: FxHashMap<(String, String), String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The board and the values may still change, so nothing is kept.
    Input,
    Search,
    Output,
}

/// What the words of a clause stand for where it is printed.
#[derive(Clone)]
pub struct Context<'a> {
    pub phase: Phase,
    pub here: String,
    pub there: String,
    pub dir: String,
    pub turn: String,
    pub state: String,
    /// Where the step onto `there` began, if one is under way.
    pub step_from: Option<String>,
    /// The tile of `there`, in that tile's clauses.
    pub entered: Option<TileId>,
    /// By slot.
    pub locals: Vec<(usize, Value)>,
    /// The parts of a `let` that its function takes as arguments.
    pub arguments: Vec<(&'a Expr, Value)>,
    /// The expression whose function is being printed.
    pub open: Option<&'a Expr>,
    pub open_let: Option<Span>,
}

/// A function takes it only if its body names it.
#[derive(Clone)]
pub struct Parameter {
    pub ty: String,
    pub name: String,
    pub argument: String,
}

impl Parameter {
    pub fn new(ty: &str, name: &str, argument: &str) -> Self {
        Self {
            ty: ty.into(),
            name: name.into(),
            argument: argument.into(),
        }
    }
}

impl Context<'_> {
    /// With no piece and no state in view.
    pub fn new(phase: Phase) -> Self {
        Self {
            phase,
            here: "STAY".into(),
            there: "STAY".into(),
            dir: "STAY".into(),
            turn: "0".into(),
            state: "State{}".into(),
            step_from: None,
            entered: None,
            locals: Vec::new(),
            arguments: Vec::new(),
            open: None,
            open_let: None,
        }
    }

    /// A position, with no move under way.
    pub fn position() -> Self {
        Self {
            state: "s".into(),
            ..Self::new(Phase::Search).standing("here")
        }
    }

    pub fn standing(&self, cell: &str) -> Self {
        Self {
            here: cell.into(),
            there: cell.into(),
            dir: "STAY".into(),
            turn: "0".into(),
            step_from: None,
            entered: None,
            ..self.clone()
        }
    }

    /// A move from `here` whose last step is from `from` to `there`.
    pub fn moving(&self, here: &str, from: &str, there: &str) -> Self {
        Self {
            here: here.into(),
            there: there.into(),
            step_from: Some(from.into()),
            ..self.clone()
        }
    }

    pub fn with_local(&self, slot: usize, value: Value) -> Self {
        let mut inner = self.clone();
        inner.locals.push((slot, value));
        inner
    }

    pub fn variables(&self) -> impl Iterator<Item = &Value> {
        self.arguments
            .iter()
            .map(|(_, value)| value)
            .chain(self.locals.iter().map(|(_, value)| value))
    }

    /// The context inside a function that is called from this one, and the parameters that pass it on.
    pub fn inside_function(&self) -> (Self, Vec<Parameter>) {
        let inner = Self {
            here: "here".into(),
            there: "there".into(),
            dir: "dir".into(),
            turn: "turn".into(),
            state: "s".into(),
            step_from: self
                .step_from
                .as_ref()
                .map(|from| if *from == self.here { "here" } else { "from" }.into()),
            ..self.clone()
        };
        let mut parameters = Vec::from_iter(
            self.variables()
                .filter(|value| value.text != "here")
                .map(|value| Parameter::new(&value.borrowed_type(), &value.text, &value.text)),
        );
        parameters.extend([
            Parameter::new("Cell", "here", &self.here),
            Parameter::new(
                "Cell",
                "from",
                self.step_from.as_ref().unwrap_or(&self.here),
            ),
            Parameter::new("Cell", "there", &self.there),
            Parameter::new("Cell", "dir", &self.dir),
            Parameter::new("int", "turn", &self.turn),
            Parameter::new("const State&", "s", &self.state),
        ]);
        (inner, parameters)
    }

    /// The same for a tile's clauses, which see no variable.
    pub fn of_tile(&self) -> (Self, Vec<Parameter>) {
        Self {
            locals: Vec::new(),
            arguments: Vec::new(),
            ..self.clone()
        }
        .inside_function()
    }
}

impl<'a> Printer<'a> {
    /// For the named search of this index, or else for the file's own.
    pub fn new(file: &'a File<'a>, index: Option<usize>) -> Self {
        let search = index.map(|index| &file.model.searches[index]);
        let normal = file.rules.model();
        Self {
            file,
            model: search.map_or(file.model, |search| &search.model),
            normal: index.map_or(normal, |index| &normal.searches[index].model),
            search,
            names: file.names.clone(),
            reads: file.reads.clone(),
            fields: Vec::new(),
            filling: file.filling(),
            sections: Vec::new(),
            preparations: String::new(),
            defined: FxHashMap::default(),
        }
    }

    /// A printer for finding the range of an expression, without adding its functions to the program.
    pub fn scratch(&self) -> Self {
        let mut scratch = Self {
            names: self.names.clone(),
            reads: self.reads.clone(),
            fields: Vec::new(),
            filling: self.file.filling(),
            sections: Vec::new(),
            preparations: String::new(),
            defined: FxHashMap::default(),
            ..*self
        };
        scratch.lay_out_state();
        scratch
    }

    /// Adds what `print` makes of a name, unless the same stands there already. Gives the name.
    pub fn declare(&mut self, wanted: String, print: impl Fn(&str) -> String) -> String {
        let key = (wanted.clone(), print(""));
        if let Some(name) = self.defined.get(&key) {
            return name.clone();
        }
        let name = self.names.constant(wanted);
        self.sections.push(Section::new(&name, print(&name)));
        self.defined.insert(key, name.clone());
        name
    }

    /// Defines a function, and gives the call to it.
    pub fn define(
        &mut self,
        result: &str,
        name: &str,
        parameters: &[Parameter],
        body: &str,
    ) -> String {
        let used = Vec::from_iter(
            parameters
                .iter()
                .filter(|parameter| mentions(body, &parameter.name)),
        );
        let declared = Vec::from_iter(
            used.iter()
                .map(|Parameter { ty, name, .. }| format!("{ty} {name}")),
        )
        .join(", ");
        let name = self.declare(identifier(name), |name| {
            braced(&format!("inline {result} {name}({declared})"), body)
        });
        format!(
            "{name}({})",
            Vec::from_iter(used.iter().map(|parameter| parameter.argument.as_str())).join(", ")
        )
    }

    /// A name for a variable that hides nothing in this context.
    pub fn local_name(&mut self, wanted: &str, context: &Context) -> String {
        self.names.local(wanted, |name| {
            context.variables().any(|value| value.text == name)
        })
    }

    pub fn wrapped(&self, cell: String) -> String {
        if self.model.wraps() {
            format!("wrap({cell})")
        } else {
            cell
        }
    }

    /// The board as it was read.
    pub fn board_as_read(&self, context: &Context) -> &'static str {
        if context.phase != Phase::Input && self.filling.has("original") {
            "original"
        } else {
            "board"
        }
    }
}
