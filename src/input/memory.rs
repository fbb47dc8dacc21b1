//! Holds the reader to the memory limit.

use crate::base::error::Fault;
use crate::base::limits;

/// Counts what the length of the text does not bound: boards that are filled in or changed, and lists.
#[derive(Clone, Copy)]
pub struct Memory {
    allowed: u64,
    board: usize,
    lists: usize,
}

impl Default for Memory {
    fn default() -> Self {
        Self::new(limits::DEFAULT_MEMORY)
    }
}

impl Memory {
    pub fn new(allowed: u64) -> Self {
        Self {
            allowed,
            board: 0,
            lists: 0,
        }
    }

    /// To be called before the board grows to this size.
    pub fn charge_board(&mut self, bytes: usize) -> Result<(), Fault> {
        self.board = bytes;
        self.check()
    }

    /// To be called before the lists grow by this much.
    pub fn charge_lists(&mut self, more: usize) -> Result<(), Fault> {
        self.lists = self.lists.saturating_add(more);
        self.check()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.board.saturating_add(self.lists)
    }

    #[inline]
    fn check(&self) -> Result<(), Fault> {
        if self.bytes() as u64 <= self.allowed {
            return Ok(());
        }
        Err(self.exhausted())
    }

    #[cold]
    fn exhausted(&self) -> Fault {
        let most = if self.board >= self.lists {
            "the board takes"
        } else {
            "the lists that are read take"
        };
        Fault::plain("the input needs more than the memory limit (`--max-memory`)")
            .help(format!(
                "the answer is unknown; {most} most of it; raise the limit"
            ))
            .limit()
    }
}
