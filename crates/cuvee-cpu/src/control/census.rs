//! Counting what a program has made and not yet destroyed.

use crate::driver::{self, Id, Stream};
use std::collections::BTreeMap;

/// How many objects of each kind exist in the whole process. A leak shows as a difference between
/// two counts, so the test needs a process to itself.
///
/// ```
/// let before = cuvee_cpu::control::census();
/// assert_eq!(before["events"], 0);
/// ```
pub fn census() -> BTreeMap<&'static str, usize> {
    let driver = driver::lock();
    let is_default = |id: Id<Stream>| {
        let mut contexts = driver.contexts.iter().map(|(_, context)| context);
        contexts.any(|it| it.legacy_stream == id || it.thread_streams.values().any(|&s| s == id))
    };
    let streams = driver.streams.iter().filter(|(id, it)| !it.destroyed && !is_default(*id));
    let allocations =
        |on_host| driver.memory.live().filter(move |it| it.is_host_visible() == on_host);
    BTreeMap::from([
        ("device allocations", allocations(false).count()),
        ("host-visible allocations", allocations(true).count()),
        ("reservations and physical memory", driver.virtual_memory.objects()),
        ("arrays", driver.arrays.iter().count()),
        ("textures and surfaces", driver.contexts.iter().map(|(_, it)| it.textures.len()).sum()),
        ("external memory", driver.external_memory.iter().count()),
        ("external semaphores", driver.external_semaphores.iter().count()),
        ("pools", driver.pools.find_all(|pool| !pool.is_default).len()),
        ("streams", streams.count()),
        ("green contexts", driver.green_contexts.iter().count()),
        ("events", driver.events.iter().count()),
        ("modules", driver.modules.iter().count()),
        ("libraries", driver.libraries.iter().count()),
        ("graphs", driver.graphs.iter().count()),
        ("executable graphs", driver.runnables.iter().count()),
    ])
}
