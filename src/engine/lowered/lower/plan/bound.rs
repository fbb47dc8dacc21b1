//! A lower bound on the cost of going a given way, from the offsets and costs of the moves alone.
//!
//! If `a * |rows| + b * |cols|` is at most the cost of every move, then it is at most the cost of any
//! route. The best such pairs are the facets of the convex hull of each offset over its cost.

use crate::base::cell::Offset;

/// Coefficients have this many bits after the point.
const FRACTION_BITS: u32 = 8;
/// With these, no product overflows.
const FARTHEST_STEP: u64 = 1 << 10;
const COSTLIEST_STEP: i64 = 1 << 28;
const LONGEST_WAY: i64 = 1 << 24;
const MOST_STEPS: usize = 32;

#[derive(Clone, Debug)]
pub struct LowerBound {
    facets: Vec<[i64; 2]>,
}

impl LowerBound {
    /// Takes each offset with its least cost.
    pub fn new(steps: &[(Offset, i64)]) -> Option<Self> {
        if steps
            .iter()
            .any(|&(step, cost)| step.reach() > FARTHEST_STEP || cost > COSTLIEST_STEP)
        {
            return None;
        }
        let moving = steps.iter().filter(|(step, _)| step.reach() > 0);
        let mut steps: Vec<[i64; 3]> = moving
            .map(|(step, cost)| [step.row.abs(), step.col.abs(), cost << FRACTION_BITS])
            .collect();
        steps.sort_unstable();
        steps.dedup();
        if steps.len() > MOST_STEPS {
            return None;
        }
        // A facet is tight for two steps, or for one step and an axis.
        let lines = [&steps[..], &[[1, 0, 0], [0, 1, 0]]].concat();
        let mut facets = Vec::new();
        for [rows, cols, cost] in &lines {
            for [other_rows, other_cols, other_cost] in &lines {
                let determinant = rows * other_cols - cols * other_rows;
                if determinant > 0 {
                    let a = cost * other_cols - cols * other_cost;
                    let b = rows * other_cost - cost * other_rows;
                    facets.push([a.div_euclid(determinant), b.div_euclid(determinant)]);
                }
            }
        }
        let is_sound = |&[a, b]: &[i64; 2]| {
            a >= 0
                && b >= 0
                && steps
                    .iter()
                    .all(|[rows, cols, cost]| a * rows + b * cols <= *cost)
        };
        facets.retain(is_sound);
        facets.sort_unstable();
        facets.dedup();
        let all = facets.clone();
        facets.retain(|facet| {
            !all.iter()
                .any(|other| other != facet && other[0] >= facet[0] && other[1] >= facet[1])
        });
        facets
            .iter()
            .any(|&facet| facet != [0, 0])
            .then_some(Self { facets })
    }

    #[inline]
    pub fn of(&self, rows: i64, cols: i64) -> u64 {
        let (rows, cols) = (rows.abs().min(LONGEST_WAY), cols.abs().min(LONGEST_WAY));
        let bounds = self.facets.iter().map(|[a, b]| a * rows + b * cols);
        bounds.fold(0, i64::max) as u64 >> FRACTION_BITS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_usual_distances() {
        let straight = Offset::COMPASS.map(|step| (step, 10));
        let slanted = Offset::DIAGONALS.map(|step| (step, 14));
        assert_eq!(LowerBound::new(&straight).unwrap().of(3, -5), 80);
        assert_eq!(
            LowerBound::new(&[straight, slanted].concat())
                .unwrap()
                .of(3, -5),
            62
        );
        let knight = [(Offset::flat(1, 2), 1), (Offset::flat(2, 1), 1)];
        assert_eq!(LowerBound::new(&knight).unwrap().of(0, 8), 4);
    }
}
