//! Feeds a kernel its own records, round after round. In a corridor a round has only a node or two, and
//! readying the kernel for each would take longer than running it.

use std::ops::Range;

use super::{Failed, ListId, ParamId};

/// The kernel must take records of one word, and append such records to `list`.
pub struct Rounds {
    /// It begins with the records of the first round.
    pub list: ListId,
    /// This parameter is `first_time` in the first round, and grows by `time_step` in each later one.
    pub clock: ParamId,
    pub first_time: i64,
    pub time_step: i64,
    pub most_rounds: u64,
}

impl Rounds {
    /// Calls `round` with each round's time and its records' places in the list. It gives the list's new
    /// length, which is added to `ends`. In all it is given at most `most_nodes` records.
    #[inline(always)]
    pub(super) fn drive(
        &self,
        first_length: usize,
        most_nodes: usize,
        ends: &mut Vec<usize>,
        mut round: impl FnMut(i64, Range<usize>) -> Result<usize, Failed>,
    ) -> Result<(), Failed> {
        let mut records = 0..first_length;
        let mut time = self.first_time;
        for _ in 0..self.most_rounds {
            if records.is_empty() || records.end > most_nodes {
                break;
            }
            records = records.end..round(time, records)?;
            ends.push(records.end);
            time = time.wrapping_add(self.time_step);
        }
        Ok(())
    }
}
