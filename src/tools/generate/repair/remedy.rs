//! Guesses at a change that brings a failing promise nearer, from what the promise looked at.

use rustc_hash::{FxHashMap, FxHashSet};

use super::suspects::Suspects;
use crate::lang::model::alphabet::as_char;
use crate::lang::model::{TileId, Token};
use crate::semantics::board::Size;
use crate::semantics::eval::Datum;
use crate::tools::generate::Work;
use crate::tools::generate::draft::{Draft, DraftItem, cell_of, check_cells, lengths, size_of};
use crate::tools::generate::drafter::{Coverage, Drafter};
use crate::tools::generate::guide::ItemChange;
use crate::tools::generate::parts::LoopEnd;
use crate::tools::generate::plan::Role;
use crate::tools::generate::settings::is_visible;

/// One change grows a size to at most its double plus this, so that it does not overshoot far.
const SIZE_STRIDE: i64 = 10;

pub struct Remedy<'a> {
    pub draft: Draft<'a>,
    /// Whether many things changed at once. Such a change makes a draft more uniform, so it is kept only if it helps.
    pub is_bulk: bool,
}

/// One item of a draft that could be changed.
#[derive(Clone, Copy)]
enum EditSite {
    Value(usize),
    /// One letter of a word.
    Letter(usize, usize),
    /// The length of a word, or the rounds of a loop that nothing counts.
    Length(usize),
    /// An axis of a board that no value measures.
    Axis(usize, usize),
}

impl<'a> Work<'_, 'a> {
    /// `draft` breaks off after its first case, and its first `shared` items stay as they are.
    pub fn remedy(
        &mut self,
        draft: &Draft<'a>,
        shared: usize,
        suspects: &Suspects,
    ) -> Option<Remedy<'a>> {
        let of_case = shared..draft.0.len();
        let is_drawn = |&item: &usize| matches!(&draft.0[item], DraftItem::Board(_, _, cells) if !cells.is_empty());
        let sees_cells = suspects.any_cell || !suspects.cells.is_empty();
        let board = of_case.clone().find(is_drawn);
        let mut targets = self.targets(draft, shared, suspects);
        // Records and variables may be what put the cells there.
        let plan = &self.generator.plan;
        if sees_cells && (plan.put != 0 || board.is_none()) || targets.is_empty() && !sees_cells {
            targets.extend(
                of_case
                    .filter(|&item| matches!(draft.0[item], DraftItem::Value(..)))
                    .map(EditSite::Value),
            );
        }
        // A board of another size is painted afresh, which loses all that was gained on it.
        let chance_of_cells = if targets.is_empty() { 100 } else { 70 };
        match board {
            Some(board) if sees_cells && self.random.percent(chance_of_cells) => {
                self.repaint(draft, board, suspects)
            }
            _ => self.change_values(draft, targets, suspects),
        }
    }

    /// How many of the suspects to change at once.
    fn batch(&mut self, suspected: usize, suspects: &Suspects) -> usize {
        let gap = self.gap(suspects) as usize;
        let some = 1 + self.random.early(suspected);
        self.random
            .one_of([1, 1, gap, some, suspected])
            .clamp(1, suspected.max(1))
    }

    /// How far to move a number: by the amount that some comparison missed by, or by part of that.
    fn gap(&mut self, suspects: &Suspects) -> i64 {
        let gap = suspects
            .gaps
            .get_index(self.random.below(suspects.gaps.len()));
        let gap = gap.map_or(1, |&gap| i64::try_from(gap).unwrap_or(i64::MAX));
        let part = 1 + self.random.early(gap as usize) as i64;
        self.random.one_of([gap, gap, part, 1])
    }

    fn repaint(
        &mut self,
        draft: &Draft<'a>,
        board: usize,
        suspects: &Suspects,
    ) -> Option<Remedy<'a>> {
        let mut draft = draft.clone();
        let DraftItem::Board(_, size, cells) = &mut draft.0[board] else {
            return None;
        };
        let on_board = suspects.cells.iter().filter(|&&cell| size.contains(cell));
        let suspected: Vec<usize> = on_board.map(|&cell| size.rank(cell)).collect();
        let mut candidates = suspected.clone();
        if suspected.is_empty() || suspects.any_cell && self.random.percent(50) {
            candidates = (0..cells.len()).collect();
        }
        let mut count = self.batch(candidates.len(), suspects);
        if candidates.len() > suspected.len() {
            // A board of one tile keeps many promises, but is useless as a test.
            count = count.min(cells.len().div_ceil(10));
        }
        let ranks = self.random.some_of(candidates, count);
        if count == 1 && self.random.percent(40) {
            let other = self.partner(*size, ranks[0], &suspected);
            cells.swap(ranks[0], other);
        } else {
            let symbol = self.likely_symbol(suspects)?;
            let palette = &self.generator.palette;
            let is_moved =
                palette.is_counted(palette.tile(symbol)) && count == 1 && self.random.percent(50);
            // There may be room for only one start, so that a new one has to replace the old.
            if is_moved && let Some(old) = cells.iter().position(|&cell| cell == symbol) {
                cells[old] = cells[ranks[0]];
            }
            for &rank in &ranks {
                cells[rank] = symbol;
            }
            let mut spared: FxHashSet<usize> = ranks.into_iter().collect();
            // Keep the displaced tiles away from the edge, which a `require` often constrains.
            if size.height > 2 && size.width > 2 && self.random.percent(70) {
                spared.extend(
                    size.iter()
                        .filter(|&cell| size.is_edge(cell))
                        .map(|cell| size.rank(cell)),
                );
            }
            self.restore_counts(cells, &spared);
        }
        check_cells(cells, *size, self.generator).ok()?;
        Some(Remedy {
            draft: self.refit(draft, Coverage::FirstCase).ok()?,
            is_bulk: count > 1,
        })
    }

    /// A cell to change places with: another suspect, a neighbour or any.
    fn partner(&mut self, size: Size, rank: usize, suspected: &[usize]) -> usize {
        let any = self.random.below(size.cells());
        let near = self.rank_near(size, cell_of(size, rank));
        let suspect = self.random.pick(suspected).copied().unwrap_or(any);
        self.random.one_of([suspect, near, any])
    }

    /// Any symbol of the board, but often one that the promise names, or of a tile that it names.
    fn likely_symbol(&mut self, suspects: &Suspects) -> Option<i64> {
        let palette = &self.generator.palette;
        let is_symbol = |&symbol: &i64| {
            let tile = palette.alphabet.tile_of_symbol(symbol);
            tile.is_some_and(|tile| match &self.generator.settings.numbers[tile] {
                Some(numbers) => numbers.contains(&symbol),
                None => palette.alphabet.numeric || palette.symbols[tile].contains(&symbol),
            })
        };
        let named: Vec<i64> = suspects
            .constants
            .iter()
            .copied()
            .filter(is_symbol)
            .collect();
        if !named.is_empty() && self.random.percent(30) {
            return self.random.pick(&named).copied();
        }
        let mut tiles: Vec<TileId> = palette
            .drawable()
            .filter(|&tile| tile.is_in(suspects.tiles))
            .collect();
        if tiles.is_empty() || self.random.percent(50) {
            tiles = palette.drawable().chain([palette.plain]).collect();
        }
        let tile = *self.random.pick(&tiles)?;
        self.symbol_of(tile)
    }

    fn targets(&self, draft: &Draft<'a>, shared: usize, suspects: &Suspects) -> Vec<EditSite> {
        let plan = &self.generator.plan;
        let mut items_of: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        let mut targets = Vec::new();
        // The values that state a size which the promise looked at.
        let mut stating = Vec::new();
        for (index, item) in draft.0.iter().enumerate().skip(shared) {
            match item {
                DraftItem::Value(slot, _) => {
                    items_of.entry(*slot).or_default().push(index);
                    if suspects.lengths.contains(slot) {
                        targets.push(EditSite::Length(index));
                    }
                }
                DraftItem::Board(shape, ..) => {
                    for &axis in &suspects.axes {
                        match shape.sizes[axis] {
                            Some(size) => stating.extend(plan.links(size)),
                            None if axis > 0 => targets.push(EditSite::Axis(index, axis)),
                            None => {}
                        }
                    }
                }
                DraftItem::Open(rounds)
                    if rounds
                        .lists
                        .iter()
                        .any(|(_, list)| suspects.lengths.contains(list)) =>
                {
                    match rounds.end {
                        LoopEnd::Count(count) => stating.extend(plan.links(count)),
                        LoopEnd::Items(items) => {
                            stating.extend(items.args.iter().flat_map(|arg| plan.links(arg)))
                        }
                        LoopEnd::Input | LoopEnd::Line | LoopEnd::Terminator(_) => {
                            targets.push(EditSite::Length(index))
                        }
                    }
                }
                _ => {}
            }
        }
        let stating = stating.into_iter().map(|link| (link.slot, None));
        for (slot, index) in suspects.values.iter().copied().chain(stating) {
            let Some(items) = items_of.get(&plan.source(slot)) else {
                continue;
            };
            let is_list = plan.is_flat_list(slot) || plan.values[slot].is_layer;
            match (index, &items[..]) {
                (Some(index), _) if is_list => {
                    targets.extend(items.get(index).copied().map(EditSite::Value))
                }
                (Some(letter), &[word]) => targets.push(EditSite::Letter(word, letter)),
                _ => targets.extend(items.iter().copied().map(EditSite::Value)),
            }
        }
        targets
    }

    fn change_values(
        &mut self,
        draft: &Draft<'a>,
        targets: Vec<EditSite>,
        suspects: &Suspects,
    ) -> Option<Remedy<'a>> {
        let count = self.batch(targets.len(), suspects);
        let mut changes = FxHashMap::default();
        for target in self.random.some_of(targets, count) {
            let (EditSite::Value(item)
            | EditSite::Letter(item, _)
            | EditSite::Length(item)
            | EditSite::Axis(item, _)) = target;
            let change = match (target, &draft.0[item]) {
                (EditSite::Axis(_, axis), &DraftItem::Board(_, size, _)) => {
                    let mut sides = lengths(size);
                    sides[axis] = self.other_size(sides[axis] as i64, suspects).max(1) as usize;
                    ItemChange::Size(size_of(sides))
                }
                (EditSite::Length(_), DraftItem::Open(_)) => ItemChange::Rounds(
                    self.other_size(draft.rounds(item).len() as i64, suspects)
                        .max(0) as usize,
                ),
                (_, DraftItem::Value(slot, datum)) => {
                    self.other_value(*slot, datum, target, suspects)
                }
                _ => continue,
            };
            changes.insert(item, change);
        }
        if changes.is_empty() {
            return None;
        }
        Some(Remedy {
            draft: Drafter::redraft(self, draft, &changes, Coverage::FirstCase).ok()?,
            is_bulk: count > 2,
        })
    }

    fn other_value(
        &mut self,
        slot: usize,
        old: &Datum,
        target: EditSite,
        suspects: &Suspects,
    ) -> ItemChange {
        let value = &self.generator.plan.values[slot];
        if self.random.percent(25) {
            return ItemChange::Redraw;
        }
        ItemChange::Value(match (old, target) {
            (&Datum::Number(size), _) if matches!(value.role, Role::Extent(..)) => {
                Datum::Number(self.other_size(size, suspects))
            }
            (&Datum::Number(code), _) if value.token == Some(Token::Character) => {
                Datum::Number(self.other_letter(code, suspects))
            }
            (&Datum::Number(number), _) => Datum::Number(self.other_number(number, suspects)),
            (Datum::List(letters), EditSite::Length(_)) => {
                let length = self.other_size(letters.len() as i64, suspects).max(1) as usize;
                Datum::List(
                    (0..length)
                        .filter_map(|index| {
                            letters.get(index).or_else(|| self.random.pick(letters))
                        })
                        .cloned()
                        .collect(),
                )
            }
            (Datum::List(letters), _) => {
                let mut letters = letters.to_vec();
                let index = match target {
                    EditSite::Letter(_, index) => index,
                    _ => self.random.below(letters.len()),
                };
                if let Some(Datum::Number(code)) = letters.get_mut(index) {
                    *code = self.other_letter(*code, suspects);
                }
                Datum::List(letters.into())
            }
        })
    }

    fn constant(&mut self, suspects: &Suspects) -> Option<i64> {
        suspects
            .constants
            .get_index(self.random.below(suspects.constants.len()))
            .copied()
    }

    fn other_number(&mut self, old: i64, suspects: &Suspects) -> i64 {
        match self.constant(suspects) {
            Some(constant) if self.random.percent(20) => constant,
            _ => old
                .saturating_add(self.gap(suspects) * self.random.one_of([-1, 1]))
                .max(-i64::MAX),
        }
    }

    fn other_size(&mut self, old: i64, suspects: &Suspects) -> i64 {
        self.other_number(old, suspects).min(2 * old + SIZE_STRIDE)
    }

    fn other_letter(&mut self, old: i64, suspects: &Suspects) -> i64 {
        let code = match self.constant(suspects) {
            Some(constant) if self.random.percent(70) => constant,
            _ => self.other_number(old, suspects),
        };
        if as_char(code).is_some_and(is_visible) {
            code
        } else {
            old
        }
    }
}
