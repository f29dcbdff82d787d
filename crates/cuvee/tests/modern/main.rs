//! Graphs, futures and launch options, through the public API.

mod future;
mod graph;
mod launch;
#[allow(unused_imports)]
#[path = "../runtime/support/mod.rs"]
mod support;
mod texture;

type Outcome = cuvee::Result<()>;
