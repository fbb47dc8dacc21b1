//! Cases on all cores, with their answers in order.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};
use std::thread;

use super::{Options, Solver};
use crate::meter::Clock;
use crate::{Case, Error, ErrorKind, Input, Rules, Solution};

/// Small cases travel together, since passing one between threads costs more than solving it.
const BATCH_CELLS: usize = 1 << 15;
const BATCH_CASES: usize = 256;
const MOST_THREADS: usize = 256;
/// Expressions recurse, and the main thread usually has this much.
const STACK: usize = 8 << 20;

type Solved<'a> = Vec<(Case<'a>, Result<Solution, Error>)>;
type Job<'a> = (Vec<Case<'a>>, mpsc::Sender<Solved<'a>>);

impl Rules {
    /// Solves every case of an input, several at once, and gives `each` their solutions in order.
    ///
    /// It stops at the first error, be it its own or one from `each`. By then, `each` has had every
    /// earlier case.
    pub fn solve_all<'a, E: From<Error>>(
        &'a self,
        input: &'a Input,
        options: &Options,
        mut each: impl FnMut(&Case<'a>, Solution) -> Result<(), E>,
    ) -> Result<(), E> {
        let clock = Clock::start(options.timeout);

        let mut solver = Solver::with_clock(self, options, clock.clone());
        let threads = match self.model().input.cases {
            Some(_) => options
                .threads
                .or_else(|| thread::available_parallelism().ok())
                .map_or(1, NonZeroUsize::get),
            None => 1,
        };
        let threads = threads.min(MOST_THREADS);
        let mut cases = self.cases(input).limited(clock.clone(), options.max_memory);
        if threads == 1 {
            // A case is looked at where it lies, since it is large to move.
            while let Some(case) = &cases.next() {
                let case = case.as_ref().map_err(Error::clone)?;
                each(case, solver.solve(case)?)?;
            }
            return Ok(());
        }
        let mut cases = cases.peekable();
        let share = options
            .clone()
            .max_memory(options.max_memory / threads as u64);
        let (jobs, queue) = mpsc::channel::<Job>();
        let queue = Mutex::new(queue);
        thread::scope(|scope| {
            let worker = || work(Solver::with_clock(self, &share, clock.clone()), &queue);
            let spawn = |_| {
                thread::Builder::new()
                    .stack_size(STACK)
                    .spawn_scoped(scope, worker)
                    .ok()
            };
            let workers = (0..threads).map_while(spawn).count();
            let mut pending = VecDeque::new();
            let mut run = || loop {
                while pending.len() < 2 * workers && cases.peek().is_some_and(Result::is_ok) {
                    let (mut batch, mut cells) = (Vec::new(), 0);
                    while let Some(Ok(case)) = cases.next_if(|case| {
                        case.is_ok() && cells < BATCH_CELLS && batch.len() < BATCH_CASES
                    }) {
                        cells += case.board.size.cells();
                        batch.push(case);
                    }
                    let (reply, replies) = mpsc::channel();
                    pending.extend(jobs.send((batch, reply)).ok().map(|()| replies));
                }
                let Some(replies) = pending.pop_front() else {
                    let Some(case) = cases.next().transpose()? else {
                        return Ok(());
                    };
                    each(&case, solver.solve(&case)?)?;
                    continue;
                };
                for (case, solution) in replies.into_iter().flatten() {
                    // What did not fit in one thread's share of the memory may fit in all of it.
                    let is_retried = solution
                        .as_ref()
                        .is_err_and(|error| error.kind() == ErrorKind::Limit)
                        && clock.check().is_ok();
                    each(
                        &case,
                        if is_retried {
                            solver.solve(&case)
                        } else {
                            solution
                        }?,
                    )?;
                }
            };
            let result = run();
            clock.abandon();
            drop(jobs);
            result
        })
    }
}

fn work<'a>(mut solver: Solver<'a>, queue: &Mutex<mpsc::Receiver<Job<'a>>>) {
    while let Some((batch, reply)) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
        let mut solved = Vec::new();
        for case in batch {
            // Answers must not wait for a long search behind them, which only rules with state can have.
            if !solved.is_empty() && !solver.rules.model().states.is_empty() {
                let _ = reply.send(std::mem::take(&mut solved));
            }
            let solution = solver.solve(&case);
            solved.push((case, solution));
        }
        // Nobody listens once an earlier case has failed.
        let _ = reply.send(solved);
    }
}
