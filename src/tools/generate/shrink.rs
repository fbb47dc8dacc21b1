//! Looks for a smaller input on which a predicate still holds.
//!
//! Every change makes something strictly smaller, so the passes come to an end.

use std::hash::BuildHasher;
use std::ops::{ControlFlow, Range};
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHashSet};
use web_time::Instant;

use super::draft::{Draft, DraftItem, Extent};
use super::drafter::Coverage;
use super::parts::Measure;
use super::plan::Role;
use super::settings::Allowed;
use super::trial::{InputArena, Trials};
use super::{Generator, Sample, Work, text};
use crate::base::meter::Clock;
use crate::lang::model::{TileId, Token};
use crate::semantics::eval::Datum;

/// Drafts that one shrinking may write out, valid or not, and their bytes.
const MOST_DRAFTS: usize = 50_000;
const MOST_BYTES: usize = 256 << 20;
/// On a larger board, moving a tile to each other cell takes too many tries.
const MOST_CELLS_TO_REARRANGE: usize = 150;

/// Whether a change was kept, or `Break` if shrinking must stop.
type StepResult = ControlFlow<(), bool>;

struct Shrinker<'s, 'a> {
    generator: &'s Generator<'a>,
    holds: &'s mut dyn FnMut(&Sample<'a>) -> StepResult,
    trials: Trials<'s, 'a>,
    work: Work<'s, 'a>,
    began: Instant,
    time: Duration,
    best: Sample<'a>,
    tried: FxHashSet<u64>,
    drafts: usize,
    bytes: usize,
    changes: usize,
}

impl<'a> Generator<'a> {
    /// Makes a sample of this generator smaller for as long as `holds` says `Continue(true)` of the
    /// result: fewer cases, rows and columns, plainer tiles and lower numbers.
    ///
    /// `holds` sees only valid inputs within the settings, and may `Break` to keep the best so far.
    pub fn shrink(
        &self,
        sample: Sample<'a>,
        holds: impl FnMut(&Sample<'a>) -> ControlFlow<(), bool>,
    ) -> Sample<'a> {
        self.shrink_within(sample, Duration::MAX, holds)
    }

    /// Like [`shrink`](Self::shrink), but keeps the best so far once this much time has passed.
    pub fn shrink_within(
        &self,
        sample: Sample<'a>,
        time: Duration,
        mut holds: impl FnMut(&Sample<'a>) -> ControlFlow<(), bool>,
    ) -> Sample<'a> {
        if !std::ptr::eq(sample.rules, self.rules) {
            return sample;
        }
        let tried = FxHashSet::from_iter([FxBuildHasher.hash_one(&sample.input)]);
        let arena = InputArena::new(MOST_DRAFTS, self);
        let clock = Clock::start(Some(time));
        let mut shrinker = Shrinker {
            generator: self,
            trials: Trials::new(self, &arena, self.options.clone(), &clock),
            work: Work::new(self, 0, clock),
            began: Instant::now(),
            time,
            holds: &mut holds,
            best: sample,
            tried,
            drafts: 0,
            bytes: 0,
            changes: 0,
        };
        let _ = shrinker.run();
        shrinker.best
    }
}

/// Chunk sizes to try: `length`, then half of it, and so on down to 1.
fn chunk_sizes(length: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(length).filter(|&length| length > 0), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    })
}

impl<'a> Shrinker<'_, 'a> {
    fn run(&mut self) -> ControlFlow<()> {
        loop {
            let before = self.changes;
            for measure in [
                Measure::Cases,
                Measure::Records,
                Measure::Depth,
                Measure::Height,
                Measure::Width,
            ] {
                self.cut_each(measure)?;
            }
            self.each_item(Self::clear_cells)?;
            self.each_item(Self::lower_value)?;
            self.lower_coordinates()?;
            self.each_item(Self::lower_symbols)?;
            if self.changes == before {
                self.each_item(Self::rearrange)?;
            }
            if self.changes == before {
                return ControlFlow::Continue(());
            }
        }
    }

    fn each_item(&mut self, pass: fn(&mut Self, usize) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut item = 0;
        while item < self.best.draft.0.len() {
            pass(self, item)?;
            item += 1;
        }
        ControlFlow::Continue(())
    }

    fn offer(&mut self, draft: Option<Draft<'a>>) -> StepResult {
        let Some(draft) = draft.and_then(|draft| self.work.refit(draft, Coverage::Whole).ok())
        else {
            return ControlFlow::Continue(false);
        };
        let text = text::write(&draft.0, self.generator);
        self.drafts += 1;
        self.bytes += text.len();
        if self.drafts > MOST_DRAFTS || self.bytes > MOST_BYTES || self.work.clock.check().is_err()
        {
            return ControlFlow::Break(());
        }
        // Drafting again may have drawn something new.
        let has_grown = self.generator.plan.is_computed && text.len() > self.best.input.len();
        if has_grown || !self.tried.insert(FxBuildHasher.hash_one(&text)) {
            return ControlFlow::Continue(false);
        }
        if let Some(timeout) = self.generator.options.timeout {
            // The timeout applies to each input separately.
            let left = self.time.saturating_sub(self.began.elapsed());
            self.trials.restart(Clock::start(Some(timeout.min(left))));
        }
        let Ok(sample) = self.trials.run_text(draft, text, |_| {}) else {
            return ControlFlow::Continue(false);
        };
        let is_fit = (sample.has_clear_ends || !self.best.has_clear_ends)
            && self.work.is_unique_if_wanted(&sample);
        let is_kept = is_fit && (self.holds)(&sample)?;
        if is_kept {
            self.best = sample;
            self.changes += 1;
        }
        ControlFlow::Continue(is_kept)
    }

    fn offer_item(&mut self, index: usize, item: DraftItem<'a>) -> StepResult {
        let mut draft = self.best.draft.clone();
        draft.0[index] = item;
        self.offer(Some(draft))
    }

    fn cells(&self, item: usize) -> &[i64] {
        if let Some(DraftItem::Board(_, _, cells)) = self.best.draft.0.get(item) {
            cells
        } else {
            &[]
        }
    }

    fn repainted(&self, item: usize, change: impl FnOnce(&mut [i64])) -> Draft<'a> {
        let mut draft = self.best.draft.clone();
        if let DraftItem::Board(_, _, cells) = &mut draft.0[item] {
            change(cells);
        }
        draft
    }

    fn cut_each(&mut self, measure: Measure) -> ControlFlow<()> {
        for nth in 0.. {
            let find = |draft: &Draft<'a>| {
                draft
                    .extents()
                    .into_iter()
                    .filter(|extent| extent.measure == measure)
                    .nth(nth)
            };
            let Some(mut extent) = find(&self.best.draft) else {
                break;
            };
            for size in chunk_sizes(extent.length) {
                let mut first = 0;
                while first < extent.length {
                    if !self.cut(extent, first..(first + size).min(extent.length))? {
                        first += size;
                    } else if let Some(smaller) = find(&self.best.draft) {
                        extent = smaller;
                    } else {
                        return ControlFlow::Continue(());
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn cut(&mut self, extent: Extent<'a>, lines: Range<usize>) -> StepResult {
        let Generator { plan, settings, .. } = self.generator;
        // Few problems allow no cases or no records, so that takes a setting.
        let is_set = |expr| {
            plan.links(expr)
                .iter()
                .any(|link| settings.values[link.slot].is_some())
        };
        if lines.len() == extent.length
            && settings.measures[extent.measure as usize].is_none()
            && !extent.expr.is_some_and(is_set)
        {
            return ControlFlow::Continue(false);
        }
        let slot = |axis: usize| Some(plan.links(plan.shape.sizes[axis]?).first()?.slot);
        let is_square =
            extent.measure == Measure::Height && slot(1).is_some() && slot(1) == slot(2);
        let others = if is_square && lines.len() == 1 {
            extent.length.min(12)
        } else {
            0
        };
        for across in [lines.start].into_iter().chain(0..others) {
            if self.offer(self.best.draft.cut(extent, lines.clone(), across, plan))? {
                return ControlFlow::Continue(true);
            }
        }
        ControlFlow::Continue(false)
    }

    /// The first symbol that a tile may be written with.
    fn first_symbol(&self, tile: TileId) -> Option<i64> {
        let Generator {
            palette, settings, ..
        } = self.generator;
        settings.numbers[tile]
            .as_ref()
            .map(|numbers| *numbers.start())
            .or(palette.symbols[tile].first().copied())
    }

    fn clear_cells(&mut self, item: usize) -> ControlFlow<()> {
        let palette = &self.generator.palette;
        let Some(blank) = self.first_symbol(palette.plain) else {
            return ControlFlow::Continue(());
        };
        // Larger chunks leave out starts and goals, since clearing one would make the input invalid.
        let is_needed = |symbol: i64| {
            palette
                .quotas
                .iter()
                .any(|quota| quota.least > 0 && quota.has(palette.tile(symbol)))
        };
        for size in chunk_sizes(self.cells(item).len()) {
            let cells = self.cells(item);
            let is_cleared =
                |&rank: &usize| cells[rank] != blank && (size == 1 || !is_needed(cells[rank]));
            for ranks in (0..cells.len())
                .filter(is_cleared)
                .collect::<Vec<_>>()
                .chunks(size)
            {
                self.offer(Some(self.repainted(item, |cells| {
                    ranks.iter().for_each(|&rank| cells[rank] = blank)
                })))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Tries earlier symbols of the same tile.
    fn lower_symbols(&mut self, item: usize) -> ControlFlow<()> {
        let Generator {
            palette, settings, ..
        } = self.generator;
        for rank in 0..self.cells(item).len() {
            let symbol = self.cells(item)[rank];
            let tile = palette.tile(symbol);
            let lower: Vec<i64> = match &settings.numbers[tile] {
                Some(numbers) => between(*numbers.start(), symbol),
                None => {
                    let symbols = &palette.symbols[tile];
                    let place = symbols
                        .iter()
                        .position(|&other| other == symbol)
                        .unwrap_or(0);
                    between(0, place as i64)
                        .into_iter()
                        .map(|place| symbols[place as usize])
                        .collect()
                }
            };
            for lower in lower {
                if self.offer(Some(self.repainted(item, |cells| cells[rank] = lower)))? {
                    break;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn lower_value(&mut self, item: usize) -> ControlFlow<()> {
        let Generator { plan, settings, .. } = self.generator;
        loop {
            let Some(DraftItem::Value(slot, datum)) = self.best.draft.0.get(item).cloned() else {
                return ControlFlow::Continue(());
            };
            let value = &plan.values[slot];
            let lower: Vec<Datum> = match (&value.role, &settings.values[slot], &datum) {
                // These are lowered by cutting and moving, unless the draft is made again anyway.
                (Role::Extent(..) | Role::Width | Role::Coordinates(_), ..)
                    if !plan.is_computed =>
                {
                    Vec::new()
                }
                (_, Some(Allowed::OneOf(choices)), _) => choices
                    .iter()
                    .take_while(|&choice| *choice != datum)
                    .cloned()
                    .collect(),
                (_, Some(Allowed::Range(range)), &Datum::Number(number)) => {
                    between(0.clamp(*range.start(), *range.end()), number)
                        .into_iter()
                        .map(Datum::Number)
                        .collect()
                }
                (_, _, &Datum::Number(number))
                    if matches!(value.token, Some(Token::Integer | Token::Decimal(_))) =>
                {
                    between(
                        number.min(if value.bounds.is_some() { 0 } else { 1 }),
                        number,
                    )
                    .into_iter()
                    .map(Datum::Number)
                    .collect()
                }
                (_, _, Datum::List(letters)) if value.words.is_empty() => {
                    let sizes = chunk_sizes(letters.len()).skip(1);
                    let cuts = sizes.flat_map(|size| {
                        (0..letters.len())
                            .step_by(size)
                            .map(move |first| (first, size))
                    });
                    let without = |(first, size)| {
                        letters
                            .iter()
                            .take(first)
                            .chain(letters.iter().skip(first + size))
                    };
                    cuts.take(64)
                        .map(|cut| Datum::List(without(cut).cloned().collect()))
                        .collect()
                }
                _ => Vec::new(),
            };
            let before = self.changes;
            for datum in lower {
                if self.offer_item(item, DraftItem::Value(slot, datum))? {
                    break;
                }
            }
            if self.changes == before {
                return ControlFlow::Continue(());
            }
        }
    }

    fn lower_coordinates(&mut self) -> ControlFlow<()> {
        let plan = &self.generator.plan;
        let mut spots = Vec::new();
        self.best.draft.move_coordinates(plan, |_, _, at| {
            spots.push(at);
            None
        });
        for (nth, at) in spots.into_iter().enumerate() {
            for lower in between(0, at.unwrap_or(0).max(0)) {
                let mut draft = self.best.draft.clone();
                let mut seen = 0..;
                draft.move_coordinates(plan, |_, _, _| (seen.next() == Some(nth)).then_some(lower));
                if self.offer(Some(draft))? {
                    break;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Moves a start, a goal or the like out of its line, so that the line can go.
    fn rearrange(&mut self, item: usize) -> ControlFlow<()> {
        let Generator { plan, palette, .. } = self.generator;
        let draft = self.best.draft.clone();
        let DraftItem::Board(_, size, cells) = draft.0[item].clone() else {
            return ControlFlow::Continue(());
        };
        let marks = size
            .iter()
            .zip(&cells)
            .filter(|(_, symbol)| palette.is_counted(palette.tile(**symbol)));
        if cells.len() > MOST_CELLS_TO_REARRANGE {
            return ControlFlow::Continue(());
        }
        for (mark, _) in marks {
            for extent in draft
                .extents_at(item)
                .into_iter()
                .filter(|extent| extent.length > 1)
            {
                let along = |cell: crate::Cell| {
                    [cell.level, cell.row, cell.col][extent.measure as usize] as usize
                };
                let line = along(mark);
                for to in size.iter().filter(|&to| along(to) != line) {
                    let moved =
                        self.repainted(item, |cells| cells.swap(size.rank(mark), size.rank(to)));
                    if self.offer(moved.cut(extent, line..line + 1, mark.col as usize, plan))? {
                        return ControlFlow::Continue(());
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// `low`, then numbers that close in on `high` from its side without reaching it.
fn between(low: i64, high: i64) -> Vec<i64> {
    let gaps = std::iter::successors(Some(i128::from(high) - i128::from(low)), |gap| {
        Some(gap / 2)
    });
    gaps.take_while(|&gap| gap != 0)
        .map(|gap| (i128::from(high) - gap) as i64)
        .collect()
}
