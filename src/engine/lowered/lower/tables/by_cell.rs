//! Copies what the board holds into tables over the padded board.

use smallvec::SmallVec;

use super::super::Geometry;
use super::Content;
use crate::Cell;
use crate::engine::lowered::kernel::{Array, Width, with_item_type};
use crate::lang::model::alphabet::{Kind, OUTSIDE};
use crate::semantics::eval::Machine;

/// Fills the padding and the margin, and calls `row` with each row of the board and its kinds.
/// `usual` gives the item for a kind.
fn fill<T: Copy>(
    items: &mut [T],
    geometry: &Geometry,
    machine: &Machine,
    usual: impl Fn(Kind) -> T,
    mut row: impl FnMut(&mut [T], &[Kind], usize),
) {
    let (frame, board) = (machine.frame(), machine.board());
    let outside = usual(OUTSIDE);
    let has_margin = frame.size != board.size;
    let mut done = 0;
    for indices in geometry.frame_rows(frame) {
        items[done..indices.start].fill(outside);
        done = indices.end;
        if has_margin {
            items[indices].fill(usual(frame.margin_kind));
        }
    }
    items[done..].fill(outside);
    let width = board.size.width;
    for (line, (first, kinds)) in geometry
        .board_rows(board.size)
        .zip(board.rows())
        .enumerate()
    {
        row(&mut items[first..first + width], kinds, line * width);
    }
}

pub fn kinds(table: &mut Array, geometry: &Geometry, machine: &Machine) {
    table.reshape(Width::U8, geometry.length(machine.frame()));
    fill(
        table.items_mut(),
        geometry,
        machine,
        |kind| kind,
        |row, kinds, _| row.copy_from_slice(kinds),
    );
}

/// Makes a table that holds `mark` on the cells of the marked kinds, and else 0.
pub fn paint(
    table: &mut Array,
    width: Width,
    mark: i64,
    marked: &[Kind],
    geometry: &Geometry,
    machine: &Machine,
) {
    table.reshape(width, geometry.length(machine.frame()));
    with_item_type!(width, Item => paint_items(table.items_mut(), mark as Item, marked, geometry, machine));
}

fn paint_items<T: Copy + Default>(
    items: &mut [T],
    mark: T,
    marked: &[Kind],
    geometry: &Geometry,
    machine: &Machine,
) {
    let alphabet = machine.alphabet();
    let may_be_on_board = |&kind: &Kind| {
        alphabet.narrow.has(kind) || machine.board().has_wide_kinds && alphabet.tile(kind).is_some()
    };
    let on_board: SmallVec<[Kind; 8]> = marked.iter().copied().filter(may_be_on_board).collect();
    let mut marks = [T::default(); 256];
    for &kind in marked {
        marks[usize::from(kind)] = mark;
    }
    // Comparing with a few kinds is done a vector at a time, which a look-up cannot be.
    let few = [0, 1, 2, 3].map(|place| on_board.get(place).copied().unwrap_or(OUTSIDE));
    fill(
        items,
        geometry,
        machine,
        |kind| marks[usize::from(kind)],
        |row, kinds, _| {
            if on_board.len() <= few.len() {
                for (item, &kind) in row.iter_mut().zip(kinds) {
                    let is_marked = few
                        .iter()
                        .fold(false, |any, &wanted| any | (wanted == kind));
                    *item = if is_marked { mark } else { T::default() };
                }
            } else {
                for (item, &kind) in row.iter_mut().zip(kinds) {
                    *item = marks[usize::from(kind)];
                }
            }
        },
    );
}

/// Symbols, values, or whether a value was put.
pub fn details(
    table: &mut Array,
    width: Width,
    content: &Content,
    geometry: &Geometry,
    machine: &Machine,
) {
    let (board, alphabet) = (machine.board(), machine.alphabet());
    let is_flag = *content == Content::IsPut;
    let usual: [i64; 256] = std::array::from_fn(|kind| {
        if is_flag {
            0
        } else {
            content.usual(kind as Kind, alphabet)
        }
    });
    let is_symbol = *content == Content::Symbols || alphabet.numeric;
    let put = if *content == Content::Symbols {
        None
    } else {
        board.put_values()
    };
    table.reshape(width, geometry.length(machine.frame()));
    with_item_type!(width, Item => {
        let usual = |kind: Kind| usual[usize::from(kind)] as Item;
        fill(table.items_mut::<Item>(), geometry, machine, usual, |row, kinds, rank| {
            match board.symbols() {
                Some(symbols) if !is_flag && is_symbol => symbols.map_into(rank, row, |symbol| symbol as Item),
                Some(symbols) if !is_flag => symbols.map_into(rank, row, |symbol| alphabet.value_of_symbol(symbol) as Item),
                Some(_) | None => row.iter_mut().zip(kinds).for_each(|(item, &kind)| *item = usual(kind)),
            }
            let Some(put) = put else { return };
            for (item, rank) in row.iter_mut().zip(rank..).filter(|(_, rank)| put.is_put[*rank] == 1) {
                *item = if is_flag { 1 } else { put.values.get(rank) as Item };
            }
        });
    });
}

/// One cell's item in a table that `kinds` or `details` has made.
pub fn item(content: &Content, cell: Cell, machine: &Machine) -> i64 {
    let (board, alphabet) = (machine.board(), machine.alphabet());
    let symbol = || board.symbol(cell, alphabet);
    let usual_value = || symbol().map_or(0, |symbol| alphabet.value_of_symbol(symbol));
    match content {
        Content::Symbols => symbol().unwrap_or(0),
        Content::Values => board.put_value(cell).unwrap_or_else(usual_value),
        Content::IsPut => board.put_value(cell).is_some().into(),
        _ => board.kind(cell).into(),
    }
}
