//! Kernels in safe Rust. Beside each is its twin, the same algorithm in CUDA C++.

pub mod hash_join;
pub mod heat;
pub mod mandelbrot;
pub mod nbody;
pub mod saxpy;
pub mod sgemm;
pub mod softmax;
pub mod spmv;
pub mod transpose;
