//! Tiles that are picked up, such as keys. The rules leave them on the board, where they have no further effect.

use crate::Value;
use crate::lang::model::expr::{Element, Expr, Op, Uses};
use crate::lang::model::{Assignment, Model, TileId, Tiles, Type};
use crate::tools::view::{Scene, tiles_beneath};

/// Whether it only switches a flag on, or adds a number that depends on the cell alone to a set.
fn only_adds(Assignment { state, value }: &Assignment) -> bool {
    match (&value.op, &value.args[..]) {
        (Op::Number(1), _) => value.ty == Type::Bool,
        (Op::Insert(Element::Number), [set, item]) => {
            set.op == Op::State(*state) && item.uses.is_subset(Uses::OF_CASE | Uses::THERE)
        }
        _ => false,
    }
}

/// By tile: the floor that is drawn in its place once it has been entered.
pub fn floors(scene: &Scene) -> Vec<Option<TileId>> {
    let model = scene.model;
    let lasts = |own: &Assignment| {
        model
            .assignments()
            .all(|set| set.state != own.state || only_adds(set))
    };
    let pickups = Tiles::matching(&model.tiles, |tile| {
        !tile.sets.is_empty()
            && tile.exprs().count() == tile.sets.len()
            && tile.sets.iter().all(lasts)
    });
    tiles_beneath(scene, pickups)
}

/// A set of numbers by the symbols that were picked up for them, as in "{a, b}", if only one tile adds to it.
pub fn by_symbols(state: usize, value: &Value, model: &Model) -> Option<String> {
    let Value::Set(members) = value else {
        return None;
    };
    let is_own_value = |item: &Expr| {
        matches!(item.op, Op::Value | Op::DefaultValue) && item.args[0].op == Op::There
    };
    let adds = |set: &Assignment| {
        set.state == state && only_adds(set) && set.value.args.last().is_some_and(is_own_value)
    };
    let mut sources = TileId::each(&model.tiles).filter(|(_, tile)| tile.sets.iter().any(adds));
    let (tile, _) = sources
        .next()
        .filter(|(_, tile)| tile.value.is_none() && sources.next().is_none())?;
    let alphabet = &model.characters;
    let symbol = |member: &Value| {
        let mut symbols = alphabet
            .claims()
            .filter(|claim| claim.tile == tile)
            .flat_map(|claim| claim.first..=claim.last);
        let symbol =
            symbols.find(|&symbol| Value::Integer(alphabet.value_of_symbol(symbol)) == *member)?;
        Some(alphabet.written(symbol))
    };
    Some(format!(
        "{{{}}}",
        members
            .iter()
            .map(symbol)
            .collect::<Option<Vec<_>>>()?
            .join(", ")
    ))
}
