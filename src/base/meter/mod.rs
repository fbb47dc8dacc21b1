//! Holds a run to its limits on time and memory.

mod clock;

use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::error::{Fault, Place};
pub use clock::Clock;

/// The hint when time or memory runs out, until a caller knows more about the cause.
const GENERAL_HINT: &str = "the answer is unknown; raise the limit";

/// Something that grows with the input, and so counts towards the memory limit.
#[derive(Clone, Copy, Debug)]
pub enum Account {
    /// Sets and lists.
    Values,
    States,
    Maps,
    Starts,
    /// What `to any` can land on.
    Targets,
    Landings,
    Table,
    /// An engine's labels and queue.
    Search,
    /// A named search's copy of the board.
    Board,
    /// Where the pieces stand.
    Pieces,
    /// What named searches hold and have found.
    Searches,
    /// A board that the input's steps fill in or change. One that is only read is bounded by its text.
    InputBoard,
    /// The lists, words and layers that are read.
    InputLists,
    /// Routes and text.
    Answers,
}

const ACCOUNTS: usize = Account::Answers as usize + 1;

/// A clock, and a count of the memory in use. Memory is charged before it is taken.
#[derive(Debug)]
pub struct Meter {
    clock: Clock,
    allowed: u64,
    accounts: [usize; ACCOUNTS],
    /// The sum of the accounts, and of what was in use in its parent, if it is `nested`.
    total: u64,
    /// The positions that the search under way has expanded, for the statistics of one that is cut short.
    expanded: AtomicU64,
}

impl Meter {
    pub fn new(clock: Clock, allowed: u64) -> Self {
        Self {
            clock,
            allowed,
            accounts: [0; ACCOUNTS],
            total: 0,
            expanded: AtomicU64::new(0),
        }
    }

    /// A meter for a nested search. It has the same limits, and counts what this one has in use now.
    pub fn nested(&self) -> Self {
        Self {
            total: self.total,
            ..Self::new(self.clock.clone(), self.allowed)
        }
    }

    /// Readies a nested meter for another run: it counts what `parent` has in use now.
    pub fn nest_in(&mut self, parent: &Self) {
        self.total = parent.total + self.bytes_charged() as u64;
        self.clock = parent.clock.clone();
        self.allowed = parent.allowed;
    }

    /// What its accounts hold, without its parent's.
    pub fn bytes_charged(&self) -> usize {
        self.accounts.iter().sum()
    }

    /// Counts about this many simple steps, and checks the time once they add up.
    #[inline]
    pub fn tick(&mut self, work: usize) -> Result<(), Fault> {
        self.clock.tick(work)
    }

    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.clock
    }

    pub fn check_time(&self) -> Result<(), Fault> {
        self.clock.check()
    }

    #[cfg(feature = "jit")]
    pub fn has_time_for(&self, time: std::time::Duration) -> bool {
        self.clock.has_time_for(time)
    }

    /// The limit on memory, in bytes.
    pub fn allowed(&self) -> u64 {
        self.allowed
    }

    /// How many more bytes there is room for.
    #[cfg(feature = "jit")]
    pub fn available(&self) -> u64 {
        self.allowed.saturating_sub(self.total)
    }

    pub fn held(&self, account: Account) -> usize {
        self.accounts[account as usize]
    }

    #[inline]
    pub fn note_expanded(&self, positions: u64) {
        self.expanded.store(positions, Ordering::Relaxed);
    }

    pub fn expanded(&self) -> u64 {
        self.expanded.load(Ordering::Relaxed)
    }

    /// Fails unless there is room for this many bytes besides those charged.
    #[inline]
    pub fn afford(&self, bytes: usize) -> Result<(), Fault> {
        if self.total.saturating_add(bytes as u64) > self.allowed {
            return Err(self.out_of_memory(bytes));
        }
        Ok(())
    }

    /// Sets what an account holds in all, if there is room.
    #[inline]
    pub fn charge(&mut self, account: Account, bytes: usize) -> Result<(), Fault> {
        self.release(account);
        self.charge_more(account, bytes)
    }

    /// Adds to what an account holds, if there is room.
    #[inline]
    pub fn charge_more(&mut self, account: Account, bytes: usize) -> Result<(), Fault> {
        self.afford(bytes)?;
        self.accounts[account as usize] += bytes;
        self.total += bytes as u64;
        Ok(())
    }

    /// Sets what an account holds in all, even past the limit.
    #[inline]
    pub fn set(&mut self, account: Account, bytes: usize) {
        self.release(account);
        self.accounts[account as usize] = bytes;
        self.total += bytes as u64;
    }

    #[inline]
    pub fn release(&mut self, account: Account) {
        self.total -= std::mem::take(&mut self.accounts[account as usize]) as u64;
    }

    #[cold]
    fn out_of_memory(&self, wanted: usize) -> Fault {
        let [board, lists] = [Account::InputBoard, Account::InputLists].map(|part| self.held(part));
        if board > 0 || lists > 0 {
            let computed = self.held(Account::Values).saturating_add(wanted);
            let most = if board >= lists.max(computed) {
                "the board takes"
            } else if lists >= computed {
                "the lists that are read take"
            } else {
                "the values that are computed take"
            };
            let help = format!("the answer is unknown; {most} most of it; raise the limit");
            let message = "the input needs more than the memory limit (`--max-memory`)";
            return Fault::plain(message).help(help).limit();
        }
        let limit = written_size(self.allowed);
        Fault::plain(format!(
            "the search needs more than the memory limit of {limit}"
        ))
        .flag("--max-memory")
        .help(GENERAL_HINT)
        .limit()
    }
}

/// With no limit on memory.
impl From<Clock> for Meter {
    fn from(clock: Clock) -> Self {
        Self::new(clock, u64::MAX)
    }
}

/// Whether time or memory ran out. The stated limits, by contrast, point at the rule that passed them.
pub fn is_exhaustion(fault: &Fault) -> bool {
    fault.is_limit() && fault.place == Place::Nowhere
}

/// Whether time or memory ran out, and no hint says why yet.
pub fn lacks_hint(fault: &Fault) -> bool {
    is_exhaustion(fault) && fault.help.as_deref() == Some(GENERAL_HINT)
}

pub fn written_size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} bytes"),
        1024..0x10_0000 => format!("{} KiB", bytes >> 10),
        _ => format!("{} MiB", bytes >> 20),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accounts_share_the_limit() {
        let mut meter = Meter::new(Clock::default(), 100);
        meter.charge(Account::Maps, 60).unwrap();
        assert!(meter.charge(Account::Search, 41).is_err());
        meter.charge(Account::Maps, 10).unwrap();
        meter.charge(Account::Search, 90).unwrap();
        assert!(is_exhaustion(&meter.afford(1).unwrap_err()));
    }

    #[test]
    fn a_nested_meter_cannot_free_what_its_parent_holds() {
        let mut meter = Meter::new(Clock::default(), 100);
        meter.charge(Account::Maps, 60).unwrap();
        let mut nested = meter.nested();
        nested.release(Account::Maps);
        assert!(nested.charge(Account::Maps, 41).is_err());
        nested.charge(Account::Maps, 40).unwrap();
    }
}
