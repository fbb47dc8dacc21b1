//! What stands on a cell, and the clauses of tiles.

use super::arithmetic::arithmetic;
use super::names::identifier;
use super::printer::{Context, Parameter, Phase, Printer};
use super::source::{controlled, mentions, string_literal};
use super::value::{Precedence, Range, Value, joined};
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Offsets, Put, Tile, TileId, Tiles, Type};

/// A function's name lists no more tiles.
const MOST_TILES_NAMED: usize = 3;

impl<'a> Printer<'a> {
    /// Such as "rock_or_gem".
    pub fn tiles_name(&self, tiles: &Tiles) -> String {
        let described = self.model.describe(tiles);
        let mut names = Vec::from_iter(described.trim_matches('`').split(" | "));
        if names.len() > MOST_TILES_NAMED {
            names.splice(1.., ["others"]);
        }
        names.join("_or_")
    }

    fn constants(&self, tiles: &Tiles) -> Vec<&'a str> {
        TileId::each(&self.file.tiles)
            .filter(|(tile, _)| tiles.has(*tile))
            .map(|(_, name)| name.as_str())
            .collect()
    }

    /// Whether a cell of this board is one of the tiles or, unless `holds`, none.
    pub fn is(&mut self, cell: &str, tiles: &Tiles, holds: bool, board: &str) -> Value {
        let tile = |cell: &str| {
            if board == "board" {
                format!("tile({cell})")
            } else {
                format!("tile({cell}, {board})")
            }
        };
        let constants = Vec::from_iter(
            self.constants(tiles)
                .into_iter()
                .chain(tiles.outside.then_some("Outside")),
        );
        let is_solid = *tiles == self.model.solid;
        let mut tests = Vec::from_iter(
            tiles
                .edge
                .then(|| Value::test("is_edge(p)", Precedence::Atom)),
        );
        match constants[..] {
            [only] if !tiles.edge && !is_solid => {
                return Value::test(
                    format!("{} {} {only}", tile(cell), if holds { "==" } else { "!=" }),
                    Precedence::Comparison,
                );
            }
            [] => {}
            [only] => tests.push(Value::test(
                format!("{} == {only}", tile("p")),
                Precedence::Comparison,
            )),
            _ => tests.push(Value::test(
                format!("is_any({}, {})", tile("p"), constants.join(", ")),
                Precedence::Atom,
            )),
        }
        let name = if is_solid {
            "solid".into()
        } else if *tiles == self.indestructible() {
            "blocks".into()
        } else {
            format!("is_{}", self.tiles_name(tiles))
        };
        let call = match constants.is_empty() && tiles.edge {
            true => format!("is_edge({cell})"),
            false => self.define(
                "bool",
                &name,
                &[Parameter::new("Cell", "p", cell)],
                &format!("return {};", joined(tests, false).text),
            ),
        };
        let test = Value::test(call, Precedence::Atom);
        if holds { test } else { test.negated() }
    }

    /// The solid tiles that no move can end on.
    pub fn indestructible(&self) -> Tiles {
        let destructible = Tiles::matching(&self.model.tiles, |tile| tile.destruction.is_some());
        Tiles {
            bits: self.model.solid.bits & !destructible.bits,
            ..self.model.solid
        }
    }

    /// A lambda that tests a cell.
    fn predicate(&mut self, tiles: &Tiles, holds: bool, board: &str) -> String {
        let test = self.is("p", tiles, holds, board).text;
        format!(
            "[](Cell{}) {{ return {test}; }}",
            if mentions(&test, "p") { " p" } else { "" }
        )
    }

    /// The set of the cells of these tiles.
    pub fn cells_of(&self, tiles: &Tiles, board: &str) -> String {
        let of_tiles = format!("cells_of({board}, {})", self.constants(tiles).join(", "));
        match (tiles.bits != 0, tiles.edge) {
            (true, true) => format!("united({of_tiles}, edge_cells())"),
            (true, false) => of_tiles,
            (false, true) => "edge_cells()".into(),
            (false, false) => "vector<Cell>{}".into(),
        }
    }

    /// The same for the board as read, where it is needed once for each search.
    pub fn cells_for_search(&mut self, tiles: &Tiles) -> String {
        match self.search.is_none() && self.file.own_slots.is_none() {
            true => self.cells_of(tiles, self.board_as_read(&Context::position())),
            false => self.all_cells(tiles),
        }
    }

    /// The same, worked out once for each board.
    pub fn all_cells(&mut self, tiles: &Tiles) -> String {
        let cells = self.cells_of(tiles, self.board_as_read(&Context::position()));
        let result = Value::new("", &Type::List(Box::new(Type::Cell)));
        self.define_once(
            &result,
            &format!("all_{}", self.tiles_name(tiles)),
            self.stamp_of_case([]),
            &format!("return {cells};"),
        )
    }

    pub fn scan(&mut self, tiles: &Tiles, expr: &'a Expr, context: &Context<'a>) -> Value {
        let [from, dir] = [0, 1].map(|index| self.code(&expr.args[index], context));
        let stops = self.predicate(tiles, true, "board");
        let is_kept = context.phase != Phase::Input
            && self.has_fixed_board()
            && !self.model.wraps()
            && !self.file.has_levels;
        let call = if is_kept {
            format!("scan_once({}, from, dir, {stops})", self.stamp_of_case([]))
        } else {
            format!("scan(from, dir, {stops})")
        };
        let parameters = [
            Parameter::new("Cell", "from", &from),
            Parameter::new("Cell", "dir", &dir),
        ];
        Value::new(
            self.define(
                "Cell",
                &format!("next_{}", self.tiles_name(tiles)),
                &parameters,
                &format!("return {call};"),
            ),
            &expr.ty,
        )
    }

    pub fn map_at(&mut self, index: usize, cell: &'a Expr, context: &Context<'a>) -> Value {
        let map = &self.model.maps[index];
        let board = self.board_as_read(&Context::position());
        let is_open = match &map.through {
            Some(tiles) => self.predicate(tiles, true, board),
            None => self.predicate(&self.model.solid, false, board),
        };
        let (sources, dirs) = (
            self.cells_of(&map.sources, board),
            self.dirs(&map.name, &map.offsets),
        );
        let stamp = self.stamp_of_case(map.offsets.iter().map(Offsets::expr));
        let finding = self.declare(identifier(&format!("{}_by_cell", map.name)), |name| {
            format!("vector<int> {name}() {{\nreturn steps_from({sources}, {dirs}, {is_open});\n}}")
        });
        let steps = format!("once({stamp}, [] {{ return {finding}(); }})");
        let body = format!("return look_up({steps}, p);");
        let parameter = Parameter::new("Cell", "p", &self.code(cell, context));
        Value::new(
            self.define("ll", &map.name, &[parameter], &body),
            &Type::Integer,
        )
        .within(Range::COUNT.or_never(true))
    }

    /// What a `put` leaves on its cell. `context` is that of its symbol and its value.
    pub fn square(&mut self, put: &'a Put, context: &Context<'a>) -> String {
        let square = match &put.symbol {
            Some(symbol) => format!("square_of({})", self.code(symbol, context)),
            None => format!("plain({})", self.file.tiles[put.tile]),
        };
        put.value.iter().fold(square, |square, value| {
            format!("with_value({square}, {})", self.code(value, context))
        })
    }

    /// The tile, and then each that destroying it uncovers.
    fn layers(&self, tile: TileId) -> Vec<(TileId, &'a Tile)> {
        let tiles = &self.model.tiles;
        let ids = std::iter::successors(Some(tile), |&tile| {
            Some(tiles[tile].destruction.as_ref()?.into)
        });
        ids.map(|id| (id, &tiles[id])).collect()
    }

    /// A clause of `layer`, for a cell whose tile is `top`.
    fn of_layer(
        &mut self,
        expr: &'a Expr,
        [top, layer]: [TileId; 2],
        context: &Context<'a>,
    ) -> Value {
        let value = self.value(
            expr,
            &Context {
                entered: Some(layer),
                ..context.clone()
            },
        );
        match top != layer && expr.uses.intersects(Uses::CELLS) {
            true => value
                .named(format!(
                    "uncovered(there, {}, [&] {{ return {}; }})",
                    self.file.tiles[layer], value.text
                ))
                .narrow(value.is_narrow),
            false => value,
        }
    }

    /// A function with a branch for each tile for which `branch` prints one. `None` if there is none.
    fn by_tile(
        &mut self,
        [result, name, otherwise]: [&str; 3],
        context: &Context<'a>,
        mut branch: impl FnMut(&mut Self, TileId, &Context<'a>) -> String,
    ) -> Option<String> {
        let (inner, mut parameters) = context.of_tile();
        let branches = Vec::from_iter(
            TileId::all(&self.model.tiles)
                .map(|tile| (tile, branch(self, tile, &inner)))
                .filter(|(_, code)| !code.is_empty()),
        );
        let (mut body, tile) = if branches.len() > 1 {
            ("Tile ground = tile(there);\n".to_owned(), "ground")
        } else {
            (String::new(), "tile(there)")
        };
        for (id, code) in &branches {
            body += &controlled(&format!("if ({tile} == {})", self.file.tiles[*id]), code);
        }
        if name == "enter" {
            parameters
                .iter_mut()
                .filter(|parameter| parameter.name == "s")
                .for_each(|parameter| parameter.ty = "State&".into());
        }
        (!branches.is_empty()).then(|| self.define(result, name, &parameters, &(body + otherwise)))
    }

    pub fn cell_value(&mut self, expr: &'a Expr, context: &Context<'a>) -> Value {
        let cell = self.code(&expr.args[0], context);
        let mut range = self
            .file
            .value_range(context.entered.filter(|_| cell == context.there));
        let has_put = if self.file.has_records {
            "if (board[id(there)].value != NOTHING) return value(there);\n"
        } else {
            ""
        };
        let branch = |printer: &mut Self, tile: TileId, inner: &Context<'a>| {
            let Some(clause) = printer.model.tiles[tile]
                .value
                .as_ref()
                .filter(|_| expr.op == Op::Value)
            else {
                return String::new();
            };
            let value = printer.of_layer(clause, [tile; 2], inner);
            range = range.or(value.range);
            format!("{has_put}return {};", value.text)
        };
        let call = self.by_tile(
            ["ll", "tile_value", "return value(there);"],
            &context.standing(&cell),
            branch,
        );
        Value::new(call.unwrap_or(format!("value({cell})")), &Type::Integer).within(range)
    }

    /// What entering costs: by the step under way for `there`, and as if from itself for any other cell.
    pub fn tile_cost(&mut self, cell: &Value, context: &Context<'a>) -> Value {
        let mut range = Range::exactly(1);
        let mut call = |printer: &mut Self, context: &Context<'a>| {
            printer.by_tile(
                ["ll", "tile_cost", "return 1;"],
                context,
                |printer, tile, inner| {
                    let rubble = printer.model.rubble(tile);
                    let Some(clause) = &printer.model.tiles[rubble].cost else {
                        return String::new();
                    };
                    let cost = printer.of_layer(clause, [tile, rubble], inner);
                    range = range.or(cost.range);
                    format!("return {};", cost.text)
                },
            )
        };
        let stepping = context
            .step_from
            .as_ref()
            .map(|from| context.moving(from, from, &context.there));
        let depends_on_way = Uses::of(self.model.tiles.iter().flat_map(|tile| &tile.cost))
            .intersects(Uses::HERE | Uses::DIR);
        let text = match stepping {
            Some(stepping) if cell.text == context.there => call(self, &stepping),
            Some(stepping) if depends_on_way => {
                let [entered, other] = [stepping, context.standing(&cell.text)]
                    .map(|context| call(self, &context).unwrap_or_default());
                Some(format!(
                    "({} == {} ? {entered} : {other})",
                    cell.operand(Precedence::Sum),
                    context.there
                ))
            }
            _ => call(self, &context.standing(&cell.text)),
        };
        Value::new(text.as_deref().unwrap_or("1"), &Type::Integer)
            .within(range)
            .narrow(text.is_none())
    }

    /// Whether the guards of the tile that a step enters hold.
    pub fn may_enter(&mut self, step: &Context<'a>) -> Option<Value> {
        let call = self.by_tile(
            ["bool", "may_enter", "return true;"],
            step,
            |printer, top, inner| {
                let guards = printer
                    .layers(top)
                    .into_iter()
                    .flat_map(|(layer, tile)| tile.guards.iter().map(move |guard| (layer, guard)));
                let tests = Vec::from_iter(
                    guards.map(|(layer, guard)| printer.of_layer(guard, [top, layer], inner)),
                );
                if tests.is_empty() {
                    String::new()
                } else {
                    format!("return {};", joined(tests, true).text)
                }
            },
        );
        call.map(|call| Value::test(call, Precedence::Atom))
    }

    /// What it costs to destroy the tile that a step enters, and those beneath it.
    pub fn destruction_cost(&mut self, step: &Context<'a>) -> Option<Value> {
        let mut range = Range::exactly(0);
        let call = self.by_tile(
            ["ll", "destruction_cost", "return 0;"],
            step,
            |printer, top, inner| {
                let clauses = printer
                    .layers(top)
                    .into_iter()
                    .filter_map(|(layer, tile)| Some((layer, &tile.destruction.as_ref()?.cost)));
                let costs = Vec::from_iter(
                    clauses.map(|(layer, cost)| printer.of_layer(cost, [top, layer], inner)),
                );
                let Some(sum) = costs
                    .into_iter()
                    .reduce(|sum, cost| arithmetic(&Op::Add, sum, cost))
                else {
                    return String::new();
                };
                range = range.or(sum.range);
                format!("return {};", sum.text)
            },
        );
        call.map(|call| Value::new(call, &Type::Integer).within(range))
    }

    /// The names of those actions, each followed by a zero byte.
    pub fn destruction_label(&mut self, step: &Context<'a>) -> Option<String> {
        self.by_tile(
            ["string", "destructions", "return \"\";"],
            step,
            |printer, top, _| {
                let actions = printer.layers(top).into_iter().filter_map(|(_, tile)| {
                    Some(format!("{}\0", tile.destruction.as_ref()?.action))
                });
                Some(String::from_iter(actions))
                    .filter(|text| !text.is_empty())
                    .map_or(String::new(), |text| {
                        format!("return {}s;", string_literal(&text))
                    })
            },
        )
    }

    /// The `set`s of a tile and of those beneath it, which return `false` if one leaves its range.
    fn sets_of_tile(&mut self, top: TileId, step: &Context<'a>) -> String {
        let mut code = String::new();
        for (layer, tile) in self
            .layers(top)
            .into_iter()
            .filter(|(_, tile)| !tile.sets.is_empty())
        {
            let mut context = Context {
                entered: Some(layer),
                ..step.clone()
            };
            // All the `set`s of one tile see the state from before them.
            let uses = |first: usize| Uses::of(tile.sets[first..].iter().map(|set| &set.value));
            if uses(1).intersects(Uses::STATE | Uses::CELLS) {
                context.state = "before".into();
            }
            let mut own = String::from_iter(
                tile.sets
                    .iter()
                    .map(|set| self.assignment(set, "s", "return false", &context)),
            );
            if mentions(&own, "before") {
                own = format!("{{\nconst State before = s;\n{own}}}\n");
            }
            if top != layer && uses(0).intersects(Uses::CELLS) {
                let beneath = &self.file.tiles[layer];
                own = format!(
                    "if (!uncovered(there, {beneath}, [&] {{\n{own}return true;\n}})) return false;\n"
                );
            }
            code += &own;
        }
        code
    }

    /// The call that runs the `set`s of the tile that a step enters, and whether it says if they keep to their ranges.
    pub fn enter(&mut self, step: &Context<'a>) -> Option<(Value, bool)> {
        let (inner, _) = step.of_tile();
        let may_fail = TileId::all(&self.model.tiles)
            .any(|tile| mentions(&self.sets_of_tile(tile, &inner), "return"));
        let signature = if may_fail {
            ["bool", "enter", "return true;"]
        } else {
            ["void", "enter", ""]
        };
        let call = self.by_tile(signature, step, Self::sets_of_tile)?;
        Some((Value::test(call, Precedence::Atom), may_fail))
    }
}
