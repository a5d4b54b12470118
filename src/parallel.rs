//! Work spread over a few threads.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};
use rayon::iter::{ParallelBridge, ParallelIterator};

/// A bug of ours must end as our failure, and not take a whole class with it.
pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("the checker itself failed; please report this as a bug")))
}

/// The results, in the order of the items.
pub fn map<T: Sync, R: Send>(items: &[T], jobs: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    spread(items, jobs, |_, _| {}, work)
}

/// As `map`, for work that is a dialogue of processes. If the threads fill the machine, each keeps
/// to one core with all that it starts: waking another core at every turn can cost a third of the time.
pub fn map_on_own_cores<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    spread(items, jobs, keep_to_one_core, work)
}

fn spread<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    settle: fn(thread: usize, threads: usize),
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    for_each_index(items.len(), jobs, settle, &|index| {
        let result = work(&items[index]);
        *results[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    results.into_iter().filter_map(|result| result.into_inner().ok()?).collect()
}

/// Not generic, so that rayon's code is compiled once and not for each caller.
fn for_each_index(
    count: usize,
    jobs: usize,
    settle: fn(thread: usize, threads: usize),
    work: &(dyn Fn(usize) + Sync),
) {
    let threads = jobs.min(count);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .start_handler(move |thread| settle(thread, threads));
    let Some(Ok(pool)) = (threads > 1).then(|| pool.build()) else {
        return (0..count).for_each(work);
    };
    // The bridge hands items out in their order, one at a time.
    let run = || (0..count).par_bridge().for_each(work);
    // A thread of an outer pool would start other work while it waited, perhaps under a lock.
    let ended = std::thread::scope(|scope| scope.spawn(|| pool.install(run)).join());
    ended.unwrap_or_else(|panic| resume_unwind(panic));
}

#[cfg(target_os = "linux")]
fn keep_to_one_core(thread: usize, threads: usize) {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    let Ok(allowed) = sched_getaffinity(None) else { return };
    let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    // With cores to spare, we could not know which of them other programs use.
    if threads.is_multiple_of(cores.len()) {
        let mut own = CpuSet::new();
        own.set(cores[thread % cores.len()]);
        // A refusal only costs speed.
        let _ = sched_setaffinity(None, &own);
    }
}

#[cfg(not(target_os = "linux"))]
fn keep_to_one_core(_thread: usize, _threads: usize) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use rustix::thread::sched_getaffinity;

    use super::map_on_own_cores;

    #[test]
    fn threads_get_a_core_each_only_if_they_fill_the_machine_evenly() {
        let allowed = sched_getaffinity(None).unwrap();
        let cores = allowed.count() as usize;
        let sets = |threads: usize| {
            let all_started = Barrier::new(threads);
            map_on_own_cores(&vec![(); threads], threads, |()| {
                all_started.wait();
                sched_getaffinity(None).unwrap()
            })
        };
        let filling = sets(cores);
        assert!(filling.iter().all(|set| set.count() == 1));
        assert_eq!(filling.iter().collect::<HashSet<_>>().len(), cores);
        assert!(sets(cores + 1).iter().all(|set| *set == allowed));
        assert_eq!(sched_getaffinity(None).unwrap(), allowed);
    }
}
