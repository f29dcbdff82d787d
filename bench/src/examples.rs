//! Cuvee's own examples, so that what is timed is the code that users read.
#![allow(dead_code, reason = "each has a `main`")]

#[path = "../../crates/cuvee/examples/attention.rs"]
pub mod attention;
#[path = "../../crates/cuvee/examples/edges.rs"]
pub mod edges;
#[path = "../../crates/cuvee/examples/group_by.rs"]
pub mod group_by;
#[path = "../../crates/cuvee/examples/kmeans.rs"]
pub mod kmeans;

#[path = "../../examples/gpt2/src"]
pub mod gpt2 {
    pub mod generator;
    mod kernels;
    pub mod model;
}
