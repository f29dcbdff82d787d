//! Users' own kernels. `twins/` has each in safe Rust, and the same algorithm in unchecked CUDA C++,
//! which is the contender `cuda`. Cuvee launches the twins too, so that only the kernels differ.

mod hash_join;
mod heat;
mod kernel_race;
mod mandelbrot;
mod nbody;
mod saxpy;
mod sgemm;
mod softmax;
mod spmv;
mod transpose;

use super::Family;

pub const FAMILIES: &[Family] = &[
    // Elements.
    ("kernel/saxpy", saxpy::saxpy, &["[2^26]"]),
    ("kernel/launch", saxpy::launch, &["[1024]"]),
    ("kernel/first_saxpy", saxpy::first, &["[1024]"]),
    // The side of a square.
    ("kernel/mandelbrot", mandelbrot::mandelbrot, &["[4096]"]),
    ("kernel/heat", heat::heat, &["[8192]"]),
    ("kernel/transpose", transpose::transpose, &["[8192]"]),
    ("kernel/sgemm", sgemm::sgemm, &["[4096]"]),
    // Bodies.
    ("kernel/nbody", nbody::nbody, &["[65536]"]),
    // Rows.
    ("kernel/softmax", softmax::softmax, &["[16384]"]),
    ("kernel/spmv", spmv::spmv::<128>, &["[2^19]"]),
    ("kernel/spmv_short_rows", spmv::spmv::<20>, &["[2^20]"]),
    ("kernel/spmv_long_rows", spmv::spmv::<1500>, &["[50021]"]),
    ("kernel/hash_join", hash_join::hash_join, &["[2^22]"]),
];
