//! Every expression of a model, for the passes that rewrite them.

use super::expr::Expr;
use super::{
    BlockStep, Domain, Goal, InputStep, Labels, Location, Model, Move, Offsets, Query, Repeat,
    Start, State, Tile, To,
};

impl Model {
    /// All but those of the input's steps.
    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        let mut all = Vec::new();
        for tile in &mut self.tiles {
            of_tile(tile, &mut all);
        }
        for rule in &mut self.moves {
            of_move(rule, &mut all);
        }
        for state in &mut self.states {
            of_state(state, &mut all);
        }
        for map in &mut self.maps {
            all.extend(map.offsets.iter_mut().map(of_offsets));
        }
        of_query(&mut self.query, &mut all);
        all.extend(self.margin.as_mut().map(|(width, _)| width));
        all.extend(self.promises.tests.iter_mut().map(|(test, _)| test));
        all.extend(self.drawings.iter_mut().map(|drawing| &mut drawing.cells));
        all.extend(&mut self.output);
        all.extend(&mut self.otherwise);
        all
    }

    /// Those of the input's steps that compute: all but sizes, counts and bounds.
    pub fn input_exprs_mut(&mut self) -> Vec<&mut Expr> {
        let mut all = Vec::new();
        let mut next = Some(&mut self.input);
        while let Some(pattern) = next {
            of_steps(&mut pattern.before, &mut all);
            of_steps(&mut pattern.after, &mut all);
            next = pattern.cases.as_deref_mut().map(|(_, body)| body);
        }
        all
    }

    /// The lists of guards, in each of which all must hold.
    pub fn guard_lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Expr>> {
        let of_moves = self
            .moves
            .iter_mut()
            .flat_map(|rule| [&mut rule.leading, &mut rule.each, &mut rule.trailing]);
        of_moves.chain(self.tiles.iter_mut().map(|tile| &mut tile.guards))
    }
}

fn of_steps<'m>(steps: &'m mut [InputStep], all: &mut Vec<&'m mut Expr>) {
    for step in steps {
        match step {
            InputStep::Put(put) => {
                all.push(&mut put.cell);
                all.extend(put.symbol.iter_mut().chain(&mut put.value));
            }
            InputStep::Set(_, value) => all.push(value),
            InputStep::Repeat { body, .. } => of_steps(body, all),
            InputStep::For { items, body, .. } => {
                all.extend(&mut items.args);
                of_steps(body, all);
            }
            InputStep::If {
                test,
                then,
                otherwise,
            } => {
                all.push(test);
                of_steps(then, all);
                of_steps(otherwise, all);
            }
            InputStep::Literal(_)
            | InputStep::Read(..)
            | InputStep::ReadWithin(..)
            | InputStep::SkipUntil(_)
            | InputStep::Grid { .. }
            | InputStep::Layer { .. }
            | InputStep::Fill { .. } => {}
        }
    }
}

fn of_block<'m>(block: &'m mut [BlockStep], all: &mut Vec<&'m mut Expr>) {
    for step in block {
        match step {
            BlockStep::SetState(set) => all.push(&mut set.value),
            BlockStep::Keep(_, value)
            | BlockStep::SetVariable(_, value)
            | BlockStep::Carry(value) => all.push(value),
            BlockStep::Put(put) => all.extend([&mut put.cell].into_iter().chain(&mut put.symbol)),
            BlockStep::Swap(cells) => all.extend(cells),
            BlockStep::Shift { cells, by, .. } => all.extend([cells, by]),
            BlockStep::If {
                test,
                then,
                otherwise,
            } => {
                all.push(test);
                of_block(then, all);
                of_block(otherwise, all);
            }
            BlockStep::For {
                items,
                toward,
                body,
                ..
            } => {
                all.extend(items.args.iter_mut().chain(toward));
                of_block(body, all);
            }
            BlockStep::While { test, body } => {
                all.push(test);
                of_block(body, all);
            }
            BlockStep::Fail(..) => {}
        }
    }
}

fn of_tile<'m>(tile: &'m mut Tile, all: &mut Vec<&'m mut Expr>) {
    all.extend(&mut tile.guards);
    all.extend(&mut tile.cost);
    all.extend(tile.sets.iter_mut().map(|set| &mut set.value));
    all.extend(&mut tile.value);
    if let Some(destruction) = &mut tile.destruction {
        all.push(&mut destruction.cost);
    }
}

fn of_move<'m>(rule: &'m mut Move, all: &mut Vec<&'m mut Expr>) {
    let Move {
        name: _,
        span: _,
        forced: _,
        labels,
        choices,
        block,
        offsets,
        leading,
        each,
        trailing,
        cost,
        cost_each,
        wait,
        sets,
        to,
        repeat,
    } = rule;
    if let Labels::Templates(templates) = labels {
        all.extend(templates);
    }
    all.extend(choices.iter_mut().flat_map(|choice| &mut choice.items.args));
    of_block(block, all);
    all.extend(offsets.iter_mut().map(of_offsets));
    all.extend(leading.iter_mut().chain(each).chain(trailing));
    all.extend(cost.iter_mut().chain(cost_each).chain(wait));
    all.extend(sets.iter_mut().map(|set| &mut set.value));
    match to {
        To::Cell(cell) => all.push(cell),
        To::Offset | To::Any(_) => {}
    }
    match repeat {
        Repeat::Counted(least, most) => {
            all.push(least);
            all.extend(most);
        }
        Repeat::Slide(test) => all.extend(test),
        Repeat::Once => {}
    }
}

fn of_offsets(offsets: &mut Offsets<Expr>) -> &mut Expr {
    let (Offsets::Turned(expr, _) | Offsets::Within(expr)) = offsets;
    expr
}

fn of_state<'m>(state: &'m mut State, all: &mut Vec<&'m mut Expr>) {
    if let Domain::Range(low, high)
    | Domain::SetOfRange(low, high)
    | Domain::ListOfRange(low, high) = &mut state.domain
    {
        all.extend([low, high]);
    }
    all.extend(&mut state.first);
}

fn of_query<'m>(query: &'m mut Query, all: &mut Vec<&'m mut Expr>) {
    let Start {
        location,
        when,
        cost,
        passing: _,
    } = &mut query.start;
    if let Location::At(cell) = location {
        all.push(cell);
    }
    all.extend(when.iter_mut().chain(cost));
    if let Goal::First {
        location,
        when,
        cost,
    } = &mut query.goal
    {
        if let Some(Location::At(cell)) = location {
            all.push(cell);
        }
        all.extend(when.iter_mut().chain(cost));
    }
    all.extend(query.limit.iter_mut().chain(&mut query.estimate));
}
