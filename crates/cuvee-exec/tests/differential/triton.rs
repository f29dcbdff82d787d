//! The matrix products that `triton/products.py` compiled.

use half::{bf16, f16};

use crate::job::{Expectation, Job};
use crate::operands::Random;

const M: usize = 112;
const N: usize = 96;
const K: usize = 176;

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("triton/", $name, ".ptx")))),*] };
}

const FILES: [(&str, &str); 4] = files!("sm_80_f16", "sm_90_bf16", "sm_90_tf32", "sm_90_tma");

/// Each job, with its product in double precision.
pub fn products() -> Vec<(Job, Vec<f64>)> {
    FILES.into_iter().map(|(name, ptx)| product(name, ptx)).collect()
}

fn product(name: &str, ptx: &str) -> (Job, Vec<f64>) {
    let header: Vec<&str> = ptx.lines().next().unwrap().split(' ').collect();
    let mut random = Random::named(name);
    // Every type holds these exactly.
    let mut value = || f32::from(random.next() as i8) / f32::from(128u16 << (random.next() % 6));
    let values: Vec<f32> = (0..M * K + K * N).map(|_| value()).collect();
    let encode = |&value: &f32| match header[1] {
        "fp16" => f16::from_f32(value).to_le_bytes().to_vec(),
        "bf16" => bf16::from_f32(value).to_le_bytes().to_vec(),
        _ => value.to_le_bytes().to_vec(),
    };
    let bytes: Vec<u8> = values.iter().flat_map(encode).collect();
    let (a, b) = values.split_at(M * K);
    let dot = |at: usize| (0..K).map(|k| f64::from(a[at / N * K + k] * b[k * N + at % N])).sum();
    let (name, words) = (format!("triton {name}"), 0..M * N / 2);
    let job = Job {
        ptx: ptx.into(),
        kernel: ptx.split_once(".entry ").unwrap().1.split_once('(').unwrap().0.into(),
        blocks: 4,
        threads: header[2].parse().unwrap(),
        shared_bytes: header[3].parse().unwrap(),
        cooperative: false,
        input: bytes.chunks(8).map(bytemuck::pod_read_unaligned).collect(),
        output_words: words.end,
        results: vec![Expectation { name, words, step: 1, ty: "f32x2".into(), tolerance: None }],
    };
    (job, (0..M * N).map(dot).collect())
}
