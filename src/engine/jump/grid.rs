//! Finds out whether the moves make a uniform grid of the kinds of cell that a board has.
//!
//! Each move is made, under an assumption, for every way to fill the 2 by 2 block of its step with those kinds.
//! So it does not matter how the rules spell it.

use crate::base::cell::Offset;
use crate::engine::Reason;
use crate::lang::analysis;
use crate::lang::model::alphabet::{Kind, Kinds};
use crate::lang::model::expr::Op;
use crate::semantics::moves::{Given, Moves, StateId, VariantId};

/// The blocks to try are the fourth power of this.
const MOST_KINDS: usize = 6;
/// With this, no cost or estimate overflows.
const COSTLIEST_STEP: i64 = 1 << 32;

/// Clockwise from north. The even ones are straight.
pub const WAYS: [Offset; 8] = [
    Offset::flat(-1, 0),
    Offset::flat(-1, 1),
    Offset::flat(0, 1),
    Offset::flat(1, 1),
    Offset::flat(1, 0),
    Offset::flat(1, -1),
    Offset::flat(0, -1),
    Offset::flat(-1, -1),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The kinds that a route from the start can stand on.
    pub open: Kinds,
    pub straight_cost: i64,
    pub diagonal: Option<Diagonal>,
    /// By way, the variant that takes it, if that is always the same one.
    pub variants: [Option<VariantId>; 8],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diagonal {
    /// At least that of one straight step, and less than that of two.
    pub cost: i64,
    /// How many of the two cells that it passes must be open.
    pub open_corners: u8,
}

struct Prober<'p, 'a> {
    moves: &'p mut Moves<'a>,
    /// By way, the variants that take it.
    takers: [Vec<VariantId>; 8],
    /// By way, those that have been the cheapest.
    cheapest: [Vec<VariantId>; 8],
}

fn given(variant: VariantId) -> Given {
    Given {
        variant,
        state: StateId::FIRST,
        known_states: 0,
        cell: None,
    }
}

impl<'p, 'a> Prober<'p, 'a> {
    fn new(moves: &'p mut Moves<'a>) -> Result<Self, Reason> {
        let mut takers: [Vec<VariantId>; 8] = Default::default();
        for variant in moves.variant_ids() {
            let rule = moves.variant(variant).rule;
            let offset =
                analysis::is_single_step(rule).then(|| moves.assumed_offset(given(variant)).ok());
            let way = WAYS.iter().position(|&way| Some(way) == offset.flatten());
            let way = way.ok_or_else(|| {
                format!("the move `{}` is no single step to a neighbour", rule.name)
            })?;
            takers[way].push(variant);
        }
        Ok(Self {
            moves,
            takers,
            cheapest: Default::default(),
        })
    }

    /// The least cost of a step. `kinds` are those of its two ends, and then of a diagonal's corners.
    fn cost(&mut self, way: usize, kinds: &[Kind]) -> Result<Option<i64>, Reason> {
        let offsets = [
            Offset::STAY,
            WAYS[way],
            WAYS[(way + 7) % 8],
            WAYS[(way + 1) % 8],
        ];
        let cells: Vec<(Offset, Kind)> = offsets.into_iter().zip(kinds.iter().copied()).collect();
        let mut best = None;
        for &variant in &self.takers[way] {
            let trial = self
                .moves
                .assumed_step_among(given(variant), &cells, WAYS[way]);
            let (Ok(landing), true) = (trial.landing, trial.undecided.is_empty()) else {
                let name = &self.moves.variant(variant).rule.name;
                return Err(
                    format!("the move `{name}` needs more than the tiles that it touches").into(),
                );
            };
            let family = self.moves.variant(variant).family;
            best = best
                .into_iter()
                .chain(landing.map(|landing| (landing.cost, family)))
                .min();
        }
        if let Some((_, variant)) =
            best.filter(|(_, variant)| !self.cheapest[way].contains(variant))
        {
            self.cheapest[way].push(variant);
        }
        Ok(best.map(|(cost, _)| cost))
    }
}

/// Notes a value that must be the same each time.
fn agree<T: PartialEq>(known: &mut Option<T>, value: T) -> Result<(), Reason> {
    match known {
        Some(known) if *known != value => {
            Err("steps differ in more than being straight or diagonal".into())
        }
        _ => {
            *known = Some(value);
            Ok(())
        }
    }
}

impl Grid {
    /// `present` holds the kinds on the board, `start` among them. The rules must have no state.
    pub fn of(moves: &mut Moves, present: Kinds, start: Kind) -> Result<Self, Reason> {
        let (model, alphabet) = (moves.model(), moves.machine().alphabet());
        let reads_symbols = [Op::Symbol, Op::Value, Op::DefaultValue]
            .iter()
            .any(|op| model.movement_exprs().any(|expr| expr.mentions(op)));
        let stand_in = |kind: Kind| match alphabet.tile(kind) {
            Some(tile) if !reads_symbols => alphabet.plain_kind(tile),
            _ => kind,
        };
        let kinds: Kinds = present.iter().map(stand_in).collect();
        if kinds.len() > MOST_KINDS {
            return Err("the board has many kinds of cell".into());
        }
        let mut prober = Prober::new(moves)?;
        let mut open = Kinds::default();
        for kind in kinds.iter() {
            if prober.cost(0, &[stand_in(start), kind])?.is_some() {
                open.insert(kind);
            }
        }
        if !open.has(stand_in(start)) {
            return Err("no step could enter the start".into());
        }
        let (mut straight_cost, mut closed) = (None, Some(None));
        // By how many corners are open.
        let mut diagonal_costs = [None; 3];
        for (here, there, way) in triples(open, kinds) {
            if way % 2 == 0 {
                let known = if open.has(there) {
                    &mut straight_cost
                } else {
                    &mut closed
                };
                agree(known, prober.cost(way, &[here, there])?)?;
                continue;
            }
            for corners in kinds
                .iter()
                .flat_map(|one| kinds.iter().map(move |other| [one, other]))
            {
                let open_corners = corners.iter().filter(|&&kind| open.has(kind)).count();
                let known = if open.has(there) {
                    &mut diagonal_costs[open_corners]
                } else {
                    &mut closed
                };
                agree(
                    known,
                    prober.cost(way, &[here, there, corners[0], corners[1]])?,
                )?;
            }
        }
        let straight_cost = straight_cost
            .flatten()
            .filter(|cost| (1..=COSTLIEST_STEP).contains(cost));
        let straight_cost = straight_cost.ok_or("a step is free, or very costly")?;
        Ok(Self {
            open: present
                .iter()
                .filter(|&kind| open.has(stand_in(kind)))
                .collect(),
            straight_cost,
            diagonal: Diagonal::of(diagonal_costs, straight_cost)?,
            variants: prober
                .cheapest
                .map(|variants| variants.first().copied().filter(|_| variants.len() == 1)),
        })
    }
}

/// Each open kind with each kind and each way.
fn triples(open: Kinds, kinds: Kinds) -> Vec<(Kind, Kind, usize)> {
    let pairs = open
        .iter()
        .flat_map(|here| kinds.iter().map(move |there| (here, there)));
    pairs
        .flat_map(|(here, there)| (0..8).map(move |way| (here, there, way)))
        .collect()
}

impl Diagonal {
    /// Takes the cost by the number of open corners, where a block has that number.
    fn of(costs: [Option<Option<i64>>; 3], straight_cost: i64) -> Result<Option<Self>, Reason> {
        let refusal = "a diagonal step costs less than a straight one, or as much as two";
        let Some(fewest) = costs.iter().position(|cost| cost.flatten().is_some()) else {
            return Ok(None);
        };
        let mut cost = None;
        for &with_more in costs[fewest..].iter().flatten() {
            agree(&mut cost, with_more)?;
        }
        let cost = cost
            .flatten()
            .filter(|cost| (straight_cost..2 * straight_cost).contains(cost));
        Ok(Some(Self {
            cost: cost.ok_or(refusal)?,
            open_corners: fewest as u8,
        }))
    }
}
