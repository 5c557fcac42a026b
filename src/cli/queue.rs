//! Windows of items, read ahead on a thread of their own.
//!
//! The consumer takes whatever has gathered. From a file that is a full window, because reading is
//! quicker than the work. From a slow pipe it is the one sentence that has come, so its result
//! appears at once, and no timer is needed to tell the two apart.

use std::sync::{Arc, Condvar, Mutex};

const POISONED: &str = "nothing panics while the queue is locked";

struct Gathered<T> {
    items: Vec<T>,
    weight: usize,
    ended: bool,
}

/// Marks the end when the reading thread stops, so that even its panic cannot hang the consumer.
struct Producer<T>(Arc<(Mutex<Gathered<T>>, Condvar)>);

impl<T> Drop for Producer<T> {
    fn drop(&mut self) {
        self.0.0.lock().expect(POISONED).ended = true;
        self.0.1.notify_one();
    }
}

/// Groups `items` into windows that are closed once they weigh `limit`.
pub fn in_place<T>(
    mut items: impl Iterator<Item = T>,
    weigh: fn(&T) -> usize,
    limit: usize,
) -> impl Iterator<Item = Vec<T>> {
    std::iter::from_fn(move || {
        let (mut window, mut weight) = (Vec::new(), 0);
        while weight < limit
            && let Some(item) = items.next()
        {
            weight += weigh(&item);
            window.push(item);
        }
        (!window.is_empty()).then_some(window)
    })
}

/// As [`in_place`], but a window is also closed when the consumer would otherwise wait.
///
/// The thread is not joined after an early end, since it may be waiting on a terminal.
pub fn ahead<T: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    weigh: fn(&T) -> usize,
    limit: usize,
) -> std::io::Result<impl Iterator<Item = Vec<T>>> {
    let gathered = Gathered { items: Vec::new(), weight: 0, ended: false };
    let shared = Arc::new((Mutex::new(gathered), Condvar::new()));
    let producer = Producer(shared.clone());
    let mut thread = Some(std::thread::Builder::new().spawn(move || {
        let (gathered, changed) = &*producer.0;
        for item in items {
            let weight = weigh(&item);
            let gathered = gathered.lock().expect(POISONED);
            let mut gathered =
                changed.wait_while(gathered, |gathered| gathered.weight >= limit).expect(POISONED);
            gathered.weight += weight;
            gathered.items.push(item);
            if gathered.items.len() == 1 {
                changed.notify_one();
            }
        }
    })?);
    Ok(std::iter::from_fn(move || {
        let (gathered, changed) = &*shared;
        let idle = |gathered: &mut Gathered<T>| gathered.items.is_empty() && !gathered.ended;
        let mut gathered =
            changed.wait_while(gathered.lock().expect(POISONED), idle).expect(POISONED);
        gathered.weight = 0;
        let window = std::mem::take(&mut gathered.items);
        drop(gathered);
        changed.notify_one();
        if window.is_empty()
            && let Err(panic) = thread.take()?.join()
        {
            std::panic::resume_unwind(panic);
        }
        (!window.is_empty()).then_some(window)
    }))
}
