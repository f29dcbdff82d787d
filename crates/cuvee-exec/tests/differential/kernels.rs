//! Whole kernels that nvcc compiled. `kernels/common.cuh` says how they are declared.

use crate::job::{DYNAMIC_SHARED_BYTES, Expectation, Job};
use crate::operands::Random;

/// 64-bit words of input and of output.
const WORDS: usize = 1 << 15;
/// The words that count of an approximate kernel's output.
const APPROXIMATE_WORDS: usize = 384;

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("kernels/", $name, ".cu")), include_str!(concat!("kernels/", $name, ".ptx")))),*]
    };
}

/// Each file's name, source and PTX.
pub const FILES: [(&str, &str, &str); 5] =
    files!("language", "synchronization", "groups", "cub", "math");

pub fn jobs() -> Vec<Job> {
    FILES.iter().flat_map(|(_, source, ptx)| jobs_in(source, ptx)).collect()
}

pub fn jobs_in(source: &str, ptx: &str) -> Vec<Job> {
    let declarations =
        source.lines().filter_map(|line| Some(line.strip_prefix("KERNEL(")?.split_once(')')?.0));
    let job = |declaration: &str| {
        let [name, blocks, threads, mode, ..] = declaration.split(", ").collect::<Vec<_>>()[..]
        else {
            panic!("`{declaration}` does not have four fields");
        };
        let (ty, tolerance) = match mode {
            "SINGLE" => ("f32x2", Some([-18, -19])),
            "DOUBLE" => ("f64", Some([-46, -50])),
            _ => ("b64", None),
        };
        let words = 0..if tolerance.is_some() { APPROXIMATE_WORDS } else { WORDS };
        let mut random = Random::named(name);
        Job {
            ptx: ptx.to_owned(),
            kernel: name.to_owned(),
            blocks: blocks.parse().unwrap(),
            threads: threads.parse().unwrap(),
            shared_bytes: DYNAMIC_SHARED_BYTES,
            cooperative: mode == "COOPERATIVE",
            input: (0..WORDS).map(|_| random.next()).collect(),
            output_words: WORDS,
            results: vec![Expectation {
                name: format!("kernel {name}"),
                words,
                step: 1,
                ty: ty.into(),
                tolerance,
            }],
        }
    };
    declarations.map(job).collect()
}
