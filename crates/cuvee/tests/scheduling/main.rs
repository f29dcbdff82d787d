//! Ways to say when work runs: graphs, futures and launch options, through the public API.

mod future;
mod graph;
mod launch;
#[allow(unused_imports)]
#[path = "../runtime/support/mod.rs"]
mod support;

type Outcome = cuvee::Result<()>;
