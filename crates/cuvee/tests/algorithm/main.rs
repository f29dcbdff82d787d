//! Holds every algorithm to `std`, on seeded inputs.

mod arithmetic;
mod closures;
mod columns;
mod cpu_only;
mod deferred;
mod elementwise;
mod fill;
mod graph;
mod group;
mod histogram;
#[allow(dead_code)]
#[path = "../runtime/support/hold.rs"]
mod hold;
mod large;
mod lines;
mod maths;
mod misuse;
mod order;
#[path = "../runtime/support/process.rs"]
#[allow(dead_code)]
mod process;
mod random;
mod reduce;
mod scan;
mod scatter;
mod search;
mod segments;
mod select;
mod shape;
mod sort;
mod support;
mod unread;
