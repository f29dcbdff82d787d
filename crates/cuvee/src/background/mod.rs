//! Helper threads. Each starts when first needed, and sleeps when it has nothing to do.

mod exit;
pub(crate) mod fork;
mod janitor;
mod lull;
pub(crate) mod watcher;

pub(crate) use exit::stop_at_exit;
pub use janitor::finish_drops;
pub(crate) use janitor::{Owner, defer, outside_host_closure};
pub(crate) use lull::{defer_to_a_lull, watch_for_lulls};

/// Starts a helper thread, and says whether that worked.
pub(crate) fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> bool {
    std::thread::Builder::new().name(format!("cuvee-{name}")).spawn(body).is_ok()
}
