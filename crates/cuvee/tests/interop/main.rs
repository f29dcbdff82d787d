//! Tests of `cuvee::interop`. They run unchanged on the CPU device and on a GPU, except NCCL's.

#[path = "../runtime/support/mod.rs"]
#[allow(unused_imports)]
mod support;

mod borrowed_slice;
mod dlpack_export;
mod dlpack_import;
mod dlpack_returns;
#[cfg(target_os = "linux")]
mod external;
mod growable;
mod ipc;
mod nccl;
mod nccl_failures;
mod observing;
mod partner;
mod peers;
