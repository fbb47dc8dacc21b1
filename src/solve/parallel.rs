//! Cases on all cores, with their answers in order.
//!
//! Each thread has an equal share of the memory limit. When a case needs more, all the threads end and free
//! their memory, and half as many go on from that case.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use super::{Options, Solver};
use crate::base::meter::{self, Account, Clock};
use crate::{Case, Cases, Error, Input, Rules, Solution};

/// Small cases travel together, since passing one between threads costs more than solving it.
const BATCH_CELLS: usize = 1 << 15;
const BATCH_CASES: usize = 256;
const BATCHES_PER_THREAD: usize = 2;
/// A thread whose answers take more than one part in this many of its share waits until they are taken.
const SHARE_FOR_ANSWERS: u64 = 8;
const MOST_THREADS: usize = 256;
/// Expressions recurse, and the main thread usually has this much.
const STACK: usize = 8 << 20;

/// Cases that are read, but not all answered.
struct CaseBatch<'a> {
    cases: Arc<Vec<Case<'a>>>,
    answered: usize,
    /// What they take towards the memory limit.
    bytes: u64,
}

/// The next results of a batch.
struct Results {
    /// `None` where time or the thread's share of the memory ran out.
    results: Vec<Option<Result<Solution, Error>>>,
    /// If the thread waits, it does so until this is dropped.
    _receipt: Option<mpsc::Sender<()>>,
}

/// A batch, the index of its first case that is not answered, and where to reply.
type Order<'a> = (Arc<Vec<Case<'a>>>, usize, mpsc::Sender<Results>);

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
        let threads = match self.model().input.cases {
            Some(_) => options
                .threads
                .or_else(|| thread::available_parallelism().ok())
                .map_or(1, NonZeroUsize::get),
            None => 1,
        };
        let mut threads = threads.min(MOST_THREADS);
        let mut reader = BatchReader {
            cases: self.cases(input).limited(clock.clone(), options.max_memory),
            batches: VecDeque::new(),
            end: None,
        };
        while threads > 1 && !reader.is_finished() && clock.check().is_ok() {
            let share = options.max_memory / threads as u64;
            let options = options.clone().max_memory(share);
            self.solve_on_threads(&mut reader, threads, &options, clock.fork(), &mut each)?;
            threads /= 2;
        }

        let mut solver = Solver::with_clock(self, options, clock);
        for batch in reader.batches {
            for case in &batch.cases[batch.answered..] {
                each(case, solver.solve(case)?)?;
            }
        }
        if let Some(end) = reader.end {
            return Ok(end?);
        }
        // A case is looked at where it lies, since it is large to move.
        while let Some(case) = &reader.cases.next() {
            let case = case.as_ref().map_err(Error::clone)?;
            each(case, solver.solve(case)?)?;
        }
        Ok(())
    }

    /// Goes on until the input ends, or a case does not fit the limits of `share`, which are one thread's.
    fn solve_on_threads<'a, E: From<Error>>(
        &'a self,
        reader: &mut BatchReader<'a>,
        threads: usize,
        share: &Options,
        clock: Clock,
        each: &mut impl FnMut(&Case<'a>, Solution) -> Result<(), E>,
    ) -> Result<(), E> {
        let (orders, queue) = mpsc::channel::<Order>();
        let queue = Mutex::new(queue);
        thread::scope(|scope| {
            let worker = || {
                work(
                    Solver::with_clock(self, share, clock.clone()),
                    &clock,
                    &queue,
                )
            };
            let spawn = |_| {
                let builder = thread::Builder::new().stack_size(STACK);
                builder.spawn_scoped(scope, worker).ok()
            };
            let workers = (0..threads).map_while(spawn).count();
            let result = reader.hand_out(orders, workers, share.max_memory, each);
            clock.abandon();
            result
        })
    }
}

struct BatchReader<'a> {
    cases: Cases<'a>,
    /// Oldest first.
    batches: VecDeque<CaseBatch<'a>>,
    /// How the input ended, once it has.
    end: Option<Result<(), Error>>,
}

impl<'a> BatchReader<'a> {
    fn is_finished(&self) -> bool {
        self.end.is_some() && self.batches.is_empty()
    }

    /// Reads one more batch, unless the input has ended.
    fn read(&mut self, most_bytes: u64) {
        let (mut cases, mut cells, mut bytes) = (Vec::new(), 0, 0);
        while self.end.is_none()
            && cells < BATCH_CELLS
            && cases.len() < BATCH_CASES
            && bytes <= most_bytes / 2
        {
            match self.cases.next().transpose() {
                Ok(Some(case)) => {
                    cells += case.data.board.size.cells();
                    bytes += self.cases.reader.bytes_of_case() as u64;
                    cases.push(case);
                }
                end => self.end = Some(end.map(drop)),
            }
        }
        if !cases.is_empty() {
            self.batches.push_back(CaseBatch {
                cases: Arc::new(cases),
                answered: 0,
                bytes,
            });
        }
    }

    /// Keeps the workers supplied with batches, and passes their solutions on in order.
    fn hand_out<E: From<Error>>(
        &mut self,
        orders: mpsc::Sender<Order<'a>>,
        workers: usize,
        share: u64,
        each: &mut impl FnMut(&Case<'a>, Solution) -> Result<(), E>,
    ) -> Result<(), E> {
        let most_bytes = share / BATCHES_PER_THREAD as u64;
        // One for each of the first batches.
        let mut pending = VecDeque::new();
        loop {
            while pending.len() < BATCHES_PER_THREAD * workers {
                if pending.len() == self.batches.len() {
                    self.read(most_bytes);
                }
                let next = self.batches.get(pending.len());
                let Some(batch) = next.filter(|batch| batch.bytes <= most_bytes) else {
                    break;
                };
                let (reply, replies) = mpsc::channel();
                // The queue outlives this loop.
                let _ = orders.send((Arc::clone(&batch.cases), batch.answered, reply));
                pending.push_back(replies);
            }
            let Some(replies) = pending.pop_front() else {
                return Ok(());
            };
            let batch = &mut self.batches[0];
            for mut reply in replies {
                for result in reply.results.drain(..) {
                    let Some(result) = result else { return Ok(()) };
                    each(&batch.cases[batch.answered], result?)?;
                    batch.answered += 1;
                }
            }
            if batch.answered < batch.cases.len() {
                return Ok(());
            }
            self.batches.pop_front();
        }
    }
}

fn work<'a>(mut solver: Solver<'a>, clock: &Clock, queue: &Mutex<mpsc::Receiver<Order<'a>>>) {
    let model = solver.rules.model();
    // Answers must not wait for a long search behind them, which a small board has only with these.
    let may_be_slow =
        !model.states.is_empty() || !model.searches.is_empty() || model.query.pieces.is_some();
    let most_bytes = solver.runner.moves.meter().allowed() / SHARE_FOR_ANSWERS;
    // What the answers since the last wait take. All of them may be in replies that nobody has taken.
    let mut bytes = 0;
    while let Some((cases, first, replies)) = queue.lock().ok().and_then(|queue| queue.recv().ok())
    {
        let mut results = Vec::new();
        for (index, case) in cases.iter().enumerate().skip(first) {
            results.push(match solver.try_solve(case) {
                // A larger share of the memory may do, while there is time to try.
                Err(fault) if meter::is_exhaustion(&fault) && clock.check().is_ok() => None,
                solved => Some(solved.map_err(|fault| case.error(fault))),
            });
            bytes += solver.runner.moves.meter().held(Account::Answers) as u64;
            let has_failed = !matches!(results.last(), Some(Some(Ok(_))));
            if may_be_slow || has_failed || bytes > most_bytes || index + 1 == cases.len() {
                let (_receipt, taken) = (bytes > most_bytes).then(mpsc::channel).unzip();
                let results = std::mem::take(&mut results);
                // Nobody listens once an earlier case has failed.
                if replies.send(Results { results, _receipt }).is_err() || has_failed {
                    break;
                }
                if let Some(taken) = taken {
                    let _ = taken.recv();
                    bytes = 0;
                }
            }
        }
    }
}
