//! What holds for all the searches of a rule file: how a board is stored, and what the input's values are called.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::names::{Names, capitalized, identifier};
use super::value::{Range, Value, type_name};
use crate::Rules;
use crate::base::error::{Fault, Span};
use crate::lang::analysis::Inputs;
use crate::lang::model::alphabet::{Alphabet, Claim};
use crate::lang::model::expr::{Expr, Fold, Op};
use crate::lang::model::{
    BlockStep, Count, Finding, Format, InputStep, Model, Put, TileId, Type, Variable,
};

pub struct File<'a> {
    pub rules: &'a Rules,
    pub model: &'a Model,
    pub names: Names,
    /// By tile, its constant.
    pub tiles: Vec<String>,
    /// By slot. The slots of one cell, or of one layer, share a variable.
    pub reads: Vec<Value>,
    /// The slots that some expression reads, itself or through a list.
    pub used: BTreeSet<usize>,
    /// By named search, the function that asks it, and its namespace.
    pub searches: Vec<[String; 2]>,
    pub has_levels: bool,
    pub has_never: bool,
    pub is_numeric: bool,
    /// Whether characters may stand in a grid of numbers.
    pub has_letters: bool,
    /// Whether a compiler might find that a test of the rules is always true, or always false.
    pub has_tautology: bool,
    /// Whether a cell holds more than its symbol can tell.
    pub has_records: bool,
    /// If many cases share one board, the slots in which they may differ.
    pub own_slots: Option<BTreeSet<usize>>,
    /// The first thing that cannot be printed.
    pub refusal: RefCell<Option<Fault>>,
}

fn models(model: &Model) -> impl Iterator<Item = &Model> {
    [model]
        .into_iter()
        .chain(model.searches.iter().map(|search| &search.model))
}

fn puts(model: &Model) -> impl Iterator<Item = &Put> {
    let of_input = model.input.steps().into_iter().filter_map(|step| {
        if let InputStep::Put(put) = step {
            Some(put)
        } else {
            None
        }
    });
    let of_blocks = models(model)
        .flat_map(Model::block_steps)
        .filter_map(|step| {
            if let BlockStep::Put(put) = step {
                Some(put)
            } else {
                None
            }
        });
    of_input
        .chain(of_blocks)
        .chain(model.searches.iter().flat_map(|search| &search.puts))
}

/// Every expression that the program works out. It trusts the `require`s, and draws nothing.
fn all_exprs(model: &Model) -> Vec<Expr> {
    let mut all = Vec::from_iter(puts(model).flat_map(Put::exprs).cloned());
    for mut model in models(model).cloned() {
        model.promises.tests.clear();
        model.drawings.clear();
        all.extend(model.exprs_mut().into_iter().map(|expr| expr.clone()));
        all.extend(model.input_exprs_mut().into_iter().map(|expr| expr.clone()));
    }
    for step in model.input.steps() {
        match step {
            InputStep::Grid { sizes, .. }
            | InputStep::Layer { sizes, .. }
            | InputStep::Fill { sizes, .. } => all.extend_from_slice(sizes),
            InputStep::ReadWithin(_, bounds) => {
                all.extend([bounds.least.clone(), bounds.most.clone()])
            }
            _ => {}
        }
    }
    let times = |count: &Count<Expr>| {
        if let Count::Times(times) = count {
            Some(times.clone())
        } else {
            None
        }
    };
    all.extend(model.input.counts().into_iter().filter_map(times));
    all
}

/// Whether it compares a value with itself, or joins tests that compare one variable with several numbers.
fn may_be_tautology(expr: &Expr) -> bool {
    let is_comparison =
        |node: &&Expr| matches!(node.op, Op::Equal | Op::NotEqual | Op::Less | Op::AtMost);
    if is_comparison(&expr) {
        return expr.args[0].is_same(&expr.args[1]);
    } else if !matches!(expr.op, Op::And | Op::Or | Op::Filter) {
        return false;
    }
    let has_number = |node: &&Expr| node.args.iter().any(|arg| matches!(arg.op, Op::Number(_)));
    let sides = expr
        .nodes()
        .filter(is_comparison)
        .filter(has_number)
        .flat_map(|node| &node.args);
    let variables = Vec::from_iter(
        sides
            .map(|side| &side.op)
            .filter(|op| matches!(op, Op::Local(_) | Op::Read(_) | Op::State(_))),
    );
    (1..variables.len()).any(|index| variables[..index].contains(&variables[index]))
}

/// The slots that a step gives a value.
fn slots_written(step: &InputStep) -> Vec<usize> {
    match step {
        InputStep::Read(slot, _) | InputStep::ReadWithin(slot, _) => vec![*slot],
        InputStep::Set(variable, _) => variable.slots().into(),
        InputStep::Layer { layer, .. } => layer.sizes.into_iter().chain([layer.cells]).collect(),
        InputStep::Repeat { lists, .. } | InputStep::For { lists, .. } => {
            lists.iter().map(|&(_, list)| list).collect()
        }
        _ => Vec::new(),
    }
}

fn own_slots(model: &Model) -> Option<BTreeSet<usize>> {
    let mut innermost = &model.input;
    while let Some((_, body)) = innermost.cases.as_deref() {
        innermost = body;
    }
    let steps = innermost.steps();
    let is_shared =
        model.input.shares_board() && !steps.iter().any(|step| matches!(step, InputStep::Put(_)));
    is_shared.then(|| steps.into_iter().flat_map(slots_written).collect())
}

impl<'a> File<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let model = rules.written();
        let exprs = all_exprs(model);
        let nodes = || exprs.iter().flat_map(Expr::nodes);
        let moves = models(model)
            .flat_map(|model| &model.moves)
            .map(|rule| &*rule.name);
        let mut names =
            Names::new(moves.chain(model.lets.values().map(|binding| binding.name.as_str())));
        let [has_characters, has_numbers] =
            [&model.characters, &model.numbers].map(|alphabet| alphabet.claims().next().is_some());
        let is_numeric = match model.input.format() {
            Some(Format::Json) => !has_characters,
            Some(format) => format.is_numeric(),
            None => model.has_only_number_symbols(),
        };
        let has_three_sizes = |step: &&InputStep| matches!(step, InputStep::Grid { sizes, .. } | InputStep::Layer { sizes, .. } | InputStep::Fill { sizes, .. } if sizes.len() == 3);
        let leaves_level = |node: &Expr| match &node.op {
            Op::Offset(offset) => offset.level != 0,
            Op::Point => node.args[0].op != Op::Number(0) && !is_point_variable(node),
            _ => false,
        };
        let gives_never = |node: &Expr| {
            matches!(
                node.op,
                Op::Never
                    | Op::MapAt(_)
                    | Op::Search(_, Finding::Cost | Finding::CostAt | Finding::RegionAt)
                    | Op::Aggregate(Fold::Bisect, ..)
            )
        };
        let mut file = Self {
            rules,
            model,
            tiles: model
                .tiles
                .iter()
                .map(|tile| names.constant(identifier(&capitalized(&tile.name))))
                .collect(),
            names,
            reads: Vec::new(),
            used: Inputs::of(&exprs).slots,
            searches: Vec::new(),
            has_levels: model.input.steps().iter().any(has_three_sizes)
                || nodes().any(leaves_level),
            has_never: nodes().any(gives_never),
            is_numeric,
            has_letters: is_numeric && has_characters,
            has_tautology: nodes().any(may_be_tautology),
            has_records: false,
            own_slots: own_slots(model),
            refusal: RefCell::new(None),
        };
        let lacks_number = |tile| is_numeric && model.numbers.first_symbol(tile).is_none();
        file.has_records = file.has_letters
            || puts(model).any(|put| put.value.is_some())
            || placed_tiles(model).into_iter().any(lacks_number);
        file.name_reads();
        for search in &model.searches {
            let name = file.names.function(&search.name);
            let space = file.names.function(&format!("{}_search", search.name));
            file.searches.push([name, space]);
        }
        if let Some(claim) = model
            .characters
            .claims()
            .find(|claim| claim.last > 127 || claim.first == 0)
        {
            file.refuse(
                model.tiles[claim.tile].span,
                "a symbol beyond ASCII",
                "give the tile an ASCII symbol",
            );
        }
        if let Some(claim) =
            model.numbers.claims().next().filter(|_| {
                has_numbers && has_characters && model.input.format() == Some(Format::Json)
            })
        {
            file.refuse(
                model.tiles[claim.tile].span,
                "an array that may hold both numbers and characters",
                "keep the symbols of the one kind that the judge uses",
            );
        }
        file
    }

    pub fn refuse(&self, span: Span, what: &str, help: &str) {
        let fault = Fault::at(span, format!("a C++ program cannot be emitted for {what}"));
        self.refusal
            .borrow_mut()
            .get_or_insert(fault.label("not supported").help(help));
    }

    pub fn alphabet(&self) -> &'a Alphabet {
        self.model.alphabet(self.is_numeric)
    }

    fn name_reads(&mut self) {
        let steps = self.model.input.steps();
        let mut reads =
            Vec::from_iter(self.model.reads.iter().map(|slot| Value::new("", &slot.ty)));
        // A loop comes before its steps, so that a list passes its use on to its items.
        for step in &steps {
            if let InputStep::Repeat { lists, .. } | InputStep::For { lists, .. } = step {
                let items = lists
                    .iter()
                    .filter(|(_, list)| self.used.contains(list))
                    .map(|&(item, _)| item);
                self.used.extend(Vec::from_iter(items));
            }
        }
        for step in &steps {
            let slots = slots_written(step);
            let shares_name = matches!(step, InputStep::Set(..) | InputStep::Layer { .. });
            for slots in slots.chunks(if shares_name { slots.len() } else { 1 }) {
                let is_wanted = !matches!(step, InputStep::Repeat { .. } | InputStep::For { .. })
                    || self.used.contains(&slots[0]);
                if is_wanted && reads[slots[0]].text.is_empty() {
                    let name = self.names.variable(&self.model.reads[slots[0]].name);
                    slots
                        .iter()
                        .for_each(|&slot| reads[slot].text.clone_from(&name));
                }
            }
        }
        for step in steps.into_iter().rev() {
            match step {
                InputStep::ReadWithin(slot, bounds) => {
                    let literal = |bound: &Expr, or: i128| {
                        if let Op::Number(number) = bound.op {
                            number.into()
                        } else {
                            or
                        }
                    };
                    reads[*slot].range = Range::new(
                        literal(&bounds.least, Range::ANY.low),
                        literal(&bounds.most, Range::ANY.high),
                    );
                }
                InputStep::Set(Variable::Number(slot), _) => {
                    reads[*slot].range = Range::ANY.or_never(self.has_never)
                }
                InputStep::Repeat { lists, .. } | InputStep::For { lists, .. } => {
                    lists
                        .iter()
                        .for_each(|&(item, list)| reads[list].range = reads[item].range);
                }
                _ => {}
            }
        }
        self.reads = reads;
    }

    /// What `.value` may be before any `value` clause, for a cell of this tile or else of any.
    pub fn value_range(&self, tile: Option<TileId>) -> Range {
        let alphabet = self.alphabet();
        if self.has_letters
            || puts(self.model)
                .any(|put| put.value.is_some() && tile.is_none_or(|tile| tile == put.tile))
        {
            return Range::ANY.or_never(self.has_never);
        }
        let of_claim = |claim: &Claim| match self.is_numeric {
            true => Range::new(claim.first.into(), claim.last.into()),
            false => Range::new(
                0,
                (claim.first..=claim.last.min(127))
                    .map(|symbol| alphabet.value_of_symbol(symbol))
                    .max()
                    .unwrap_or(0)
                    .into(),
            ),
        };
        let of_other = alphabet
            .other
            .filter(|&other| tile.is_none_or(|tile| tile == other))
            .map(|_| {
                if self.is_numeric {
                    Range::ANY
                } else {
                    Range::new(0, 9)
                }
            });
        let claims = alphabet
            .claims()
            .filter(|claim| tile.is_none_or(|tile| tile == claim.tile));
        claims
            .map(of_claim)
            .chain(of_other)
            .fold(Range::exactly(0), Range::or)
    }

    /// The variables of the input, each with its type.
    pub fn variables(&self) -> Vec<(String, &str)> {
        let mut all: Vec<(String, &str)> = Vec::new();
        for step in self.model.input.steps() {
            for slot in slots_written(step) {
                let read = &self.reads[slot];
                let ty = match step {
                    InputStep::Layer { .. } => "Layer".into(),
                    InputStep::Set(Variable::Point(_), _) => type_name(&Type::Cell),
                    _ => read.declared_type(),
                };
                if !read.text.is_empty() && all.iter().all(|(_, name)| *name != read.text) {
                    all.push((ty, &read.text));
                }
            }
        }
        all
    }
}

/// Whether it puts together a variable that holds a cell or an offset, which has a slot for each coordinate.
pub fn is_point_variable(expr: &Expr) -> bool {
    expr.op == Op::Point
        && expr
            .args
            .iter()
            .all(|arg| matches!(arg.op, Op::Read(_)) && arg.span == expr.span)
}

/// The tiles that get on a board without a symbol from the input.
fn placed_tiles(model: &Model) -> Vec<TileId> {
    let mut tiles = Vec::from_iter(puts(model).map(|put| put.tile));
    tiles.extend(model.input.steps().into_iter().filter_map(|step| {
        if let InputStep::Fill { tile, .. } = step {
            Some(*tile)
        } else {
            None
        }
    }));
    for model in models(model) {
        tiles.extend(model.margin.iter().map(|(_, tile)| *tile));
        tiles.extend(
            model
                .tiles
                .iter()
                .flat_map(|tile| &tile.destruction)
                .map(|destruction| destruction.into),
        );
        tiles.extend(model.block_steps().filter_map(|step| {
            if let BlockStep::Shift { leaving, .. } = step {
                Some(*leaving)
            } else {
                None
            }
        }));
    }
    tiles
}
