//! Holds every algorithm to `std`, on seeded inputs.

mod arithmetic;
mod cpu_only;
mod deferred;
mod elementwise;
mod fill;
mod graph;
mod group;
mod large;
mod misuse;
mod reduce;
mod scan;
mod scatter;
mod select;
mod support;
