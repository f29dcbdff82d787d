//! Times kernels, with the default checks, against plain Rust loops on one core.
//!
//! `cargo bench -p cuvee-exec [NAME]`

use std::hint::black_box;
use std::time::{Duration, Instant};

use cuvee_exec::{Launch, Module, Permission, Program, Region, RegionList};

const PTX: &str = include_str!("kernels.ptx");
const N: usize = 1 << 24;
const SIDE: usize = 512;

struct Case {
    kernel: &'static str,
    blocks: usize,
    n: usize,
    on_host: fn(&[f32], &mut [f32]),
}

fn saxpy(x: &[f32], y: &mut [f32]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += 2.0 * x);
}

fn gather(x: &[f32], y: &mut [f32]) {
    y.iter_mut().enumerate().for_each(|(i, y)| *y = x[i * 40503 % N]);
}

fn block_sums(x: &[f32], y: &mut [f32]) {
    y.iter_mut().zip(x.chunks(256)).for_each(|(y, block)| *y = block.iter().sum());
}

fn product(x: &[f32], y: &mut [f32]) {
    for (i, y) in y[..SIDE * SIDE].iter_mut().enumerate() {
        *y = (0..SIDE).map(|k| x[i / SIDE * SIDE + k] * x[k * SIDE + i % SIDE]).sum();
    }
}

fn exponential(x: &[f32], y: &mut [f32]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y = x.exp());
}

const CASES: [Case; 6] = [
    Case { kernel: "saxpy", blocks: N / 256, n: N, on_host: saxpy },
    Case { kernel: "saxpy_in_a_loop", blocks: 1024, n: N, on_host: saxpy },
    Case { kernel: "gather", blocks: N / 256, n: N, on_host: gather },
    Case { kernel: "block_sums", blocks: N / 256, n: N, on_host: block_sums },
    Case { kernel: "tiled_product", blocks: SIDE * SIDE / 256, n: SIDE, on_host: product },
    Case { kernel: "exponential", blocks: N / 256, n: N, on_host: exponential },
];

fn best_of(runs: usize, mut f: impl FnMut()) -> Duration {
    let time = |_| {
        let start = Instant::now();
        f();
        start.elapsed()
    };
    (0..runs).map(time).min().unwrap_or_default()
}

fn run(program: &Program, case: &Case, threads: usize, x: &[f32], y: &mut [f32]) {
    let params = [x.as_ptr() as u64, y.as_mut_ptr() as u64, case.n as u64];
    let region = |index: usize, permission| Region::new(params[index], 4 * N as u64, permission);
    // SAFETY: both slices have N elements, and are borrowed as the permissions say.
    let memory = unsafe {
        RegionList::new(vec![region(0, Permission::ReadOnly), region(1, Permission::ReadWrite)])
    };
    let launch =
        Launch::new([case.blocks as u32, 1, 1], [256, 1, 1], bytemuck::cast_slice(&params));
    let kernel = program.module().kernel_index(case.kernel).unwrap();
    assert_eq!(program.run(kernel, &Launch { threads, ..launch }, &memory).fault, None);
}

/// The process's peak memory in MiB, where the system tells it.
fn peak_memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<usize>().ok()? / 1024)
}

fn time_kernel(program: &Program, case: &Case, x: &[f32], y: &mut [f32]) {
    let sample = |y: &[f32]| y.iter().step_by(257).copied().collect::<Vec<_>>();
    y.fill(1.0);
    let host = best_of(3, || (case.on_host)(black_box(x), black_box(y)));
    let expected = sample(y);
    print!("{:16} host loop {host:9.2?}", case.kernel);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    for threads in (0..=cores.ilog2()).map(|power| 1 << power) {
        y.fill(1.0);
        let time = best_of(3, || run(program, case, threads, x, y));
        assert!(
            sample(y)
                .iter()
                .zip(&expected)
                .all(|(y, expected)| (y - expected).abs() <= 1e-6 * expected)
        );
        print!(" | {threads} threads {time:9.2?} {:5.1}x", time.div_duration_f64(host));
    }
    println!(" | peak {} MiB", peak_memory().map_or("?".into(), |peak| peak.to_string()));
}

fn time_parsing() {
    let (header, kernels) = PTX.split_at(PTX.find(".visible").unwrap());
    for megabytes in [1, 10, 100] {
        let copies = (0..megabytes * 1_000_000 / kernels.len())
            .map(|n| kernels.replace(".entry ", &format!(".entry k{n}")));
        let text: String = [header.to_owned()].into_iter().chain(copies).collect();
        let time = best_of(1, || drop(Module::parse(text.as_bytes()).unwrap()));
        println!("parse {megabytes:3} MB {time:9.2?} | peak {:?} MiB", peak_memory());
    }
}

fn main() {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let program = Module::parse(PTX.as_bytes()).unwrap().link(&[]);
    let x: Vec<f32> = (0..N).map(|i| (i % 7) as f32).collect();
    let mut y = vec![0.0; N];
    println!("buffers: {} MiB", (8 * N) >> 20);
    for case in CASES.iter().filter(|case| case.kernel.contains(&filter)) {
        time_kernel(&program, case, &x, &mut y);
    }
    if "one_block".contains(&filter) {
        let case = Case { blocks: 1, ..CASES[0] };
        println!("one_block {:.2?}", best_of(1000, || run(&program, &case, 0, &x, &mut y)));
    }
    drop((x, y));
    if "parse".contains(&filter) {
        time_parsing();
    }
}
