//! Ordered parallel work, with results that do not depend on the number of threads.
//!
//! The matrix library splits a product over whatever `rayon` pool it finds itself in, which is slow
//! while other work could fill the cores. So each worker here is a pool of one thread, unless
//! threads are left over. The calling thread works too if it is in a pool of one.

use std::sync::{Mutex, Once};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Workers that no call is using, with the process that started them: a forked child inherits
/// this list but not the threads.
static IDLE: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

const POISONED: &str = "no lock is held while a job runs";

/// The number of workers that a thread setting stands for: 0 means one for each core.
pub fn count(threads: usize) -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    match threads {
        0 => *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from)),
        _ => threads.min(256),
    }
}

/// Applies `job` to each item on up to `threads` workers, and returns the results in order.
pub fn map<T: Send, R: Send>(
    threads: usize,
    items: impl IntoIterator<Item = T>,
    job: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_on(count(threads), 1, items.into_iter().collect(), job)
}

/// The same for a few jobs of large matrix products, which the threads that are left over share.
pub fn map_in_teams<T: Send, R: Send>(
    threads: usize,
    items: impl IntoIterator<Item = T>,
    job: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let (threads, items) = (count(threads), Vec::from_iter(items));
    map_on(threads, (threads / items.len().max(1)).max(1), items, job)
}

/// Runs up to `workers` jobs at a time, each in a pool of `team` threads.
fn map_on<T: Send, R: Send>(
    workers: usize,
    team: usize,
    items: Vec<T>,
    job: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let workers = workers.min(items.len());
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let next = || queue.lock().expect(POISONED).next();
    let work = || {
        while let Some((item, result)) = next() {
            *result = Some(job(item));
        }
    };
    keep_freed_memory();
    let is_worker =
        rayon::current_thread_index().is_some() && rayon::current_num_threads() == 1 && team == 1;
    match is_worker && workers > 0 {
        true => fork_join(workers - 1, team, &work, &work),
        false => fork_join(workers, team, &work, &|| ()),
    }
    results.into_iter().flatten().collect()
}

/// Enough words for efficient products, and few enough for their vectors to stay in the cache.
const BATCH_WORDS: usize = 700;
/// Sorts items by falling size, and cuts them into batches of about [`BATCH_WORDS`], or of more
/// where that would be too few items to fill a product.
pub fn batches<T>(items: &mut [T], size: impl Fn(&T) -> usize) -> Vec<&mut [T]> {
    items.sort_by_key(|item| std::cmp::Reverse(size(item)));
    let (mut batches, mut rest) = (Vec::new(), items);
    while let Some(largest) = rest.first().map(|item| size(item).max(1)) {
        // Multiples of 24 fill the tiles of the matrix kernels, which have six or eight rows.
        let count = match largest {
            ..=200 => (BATCH_WORDS / largest).saturating_sub(11).max(1).next_multiple_of(24),
            201..=BATCH_WORDS => 8,
            _ => 1,
        };
        let batch;
        (batch, rest) = rest.split_at_mut(count.min(rest.len()));
        batches.push(batch);
    }
    batches
}

/// glibc hands memory back to the system once twice the largest block freed so far lies unused, and
/// each batch would then fault its pages in again. Freeing one large block raises that limit.
fn keep_freed_memory() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(12 << 20))));
}

/// Runs `work` on each of `workers` workers at once, and `own` on this thread meanwhile.
fn fork_join(workers: usize, team: usize, work: &(dyn Fn() + Sync), own: &dyn Fn()) {
    if workers == 0 {
        return own();
    }
    let process = std::process::id();
    let idle = {
        let mut idle = IDLE.lock().expect(POISONED);
        let ours = idle
            .iter()
            .rposition(|(owner, pool)| *owner == process && pool.current_num_threads() == team);
        ours.map(|position| idle.remove(position).1)
    };
    match idle.or_else(|| ThreadPoolBuilder::new().num_threads(team).build().ok()) {
        Some(pool) => {
            pool.in_place_scope(|scope| {
                scope.spawn(|_| work());
                fork_join(workers - 1, team, work, own);
            });
            IDLE.lock().expect(POISONED).push((process, pool));
        }
        None => work(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_the_items() {
        for threads in [0, 1, 3] {
            let squares = super::map(threads, 0..100, |number| number * number);
            assert_eq!(squares, (0..100).map(|number| number * number).collect::<Vec<_>>());
        }
    }
}
