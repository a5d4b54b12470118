//! Work spread over a few threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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
    let (next, threads) = (AtomicUsize::new(0), jobs.min(items.len()));
    if threads <= 1 {
        return items.iter().map(work).collect();
    }
    let take_turns = &|thread| {
        settle(thread, threads);
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let started: Vec<_> =
            (0..threads).map(|thread| scope.spawn(move || take_turns(thread))).collect();
        let ended = started.into_iter().map(|thread| thread.join());
        ended.flat_map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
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
