//! Compares the CPU time of kernels, with the default checks, to that of plain Rust loops.
//!
//! `cargo bench -p cuvee-exec [NAME]`

mod cases;

use std::hint::black_box;
use std::time::Duration;

use cases::{CASES, Case, ITEMS};
use cpu_time::ProcessTime;
use cuvee_exec::{Launch, Module, Permission, Program, Region, RegionList};

const PTX: &str = include_str!("kernels.ptx");
const RUNS: usize = 7;

/// The least CPU time, over all threads, of some runs.
fn best_of(runs: usize, mut f: impl FnMut()) -> Duration {
    let time = |_| {
        let start = ProcessTime::now();
        f();
        start.elapsed()
    };
    (0..runs).map(time).min().unwrap_or_default()
}

/// Both buffers are writable, as they are for a kernel whose uses nobody has declared.
fn run(program: &Program, case: &Case, threads: usize, x: &mut [f32], y: &mut [f32]) {
    let params = [x.as_mut_ptr() as u64, y.as_mut_ptr() as u64, case.n as u64];
    let region = |index: usize| Region::new(params[index], 4 * ITEMS as u64, Permission::ReadWrite);
    // SAFETY: both slices have that many elements, and are borrowed for the launch.
    let memory = unsafe { RegionList::new(vec![region(0), region(1)]) };
    let shape = |[x, y]: [usize; 2]| [x as u32, y as u32, 1];
    let launch = Launch::new(shape(case.grid), shape(case.block), bytemuck::cast_slice(&params));
    let kernel = program.module().kernel_index(case.kernel).unwrap();
    assert_eq!(program.run(kernel, &Launch { threads, ..launch }, &memory).fault, None);
}

fn time_kernel(program: &Program, case: &Case, x: &mut [f32], y: &mut [f32]) {
    y.fill(1.0);
    let host = best_of(RUNS, || (case.on_host)(black_box(x), black_box(y), black_box(case.n)));
    let expected = y.to_vec();
    print!("{:16} loop {host:9.2?}", case.kernel);
    for (threads, name) in [(1, "one thread"), (0, "all cores")] {
        y.fill(1.0);
        let time = best_of(RUNS, || run(program, case, threads, x, y));
        // The kernels fuse their multiplications, which moves a few points of Mandelbrot's border.
        let wrong = y.iter().zip(&expected).filter(|&(y, right)| (y - right).abs() > 1e-5 * right);
        assert!(wrong.count() <= if case.kernel == "mandelbrot" { case.n } else { 0 });
        print!(" | {name} {time:9.2?} {:5.1}x", time.div_duration_f64(host));
    }
    println!();
}

fn time_parsing() {
    let (header, kernels) = PTX.split_at(PTX.find(".visible").unwrap());
    for megabytes in [1, 10, 100] {
        let copies = (0..megabytes * 1_000_000 / kernels.len())
            .map(|n| kernels.replace(".entry ", &format!(".entry k{n}")));
        let text: String = [header.to_owned()].into_iter().chain(copies).collect();
        let time = best_of(1, || drop(Module::parse(text.as_bytes()).unwrap()));
        println!("parse {megabytes:3} MB {time:9.2?}");
    }
}

fn main() {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let program = Module::parse(PTX.as_bytes()).unwrap().link(&[]);
    // A GPU's buffers start on a boundary of 256 bytes.
    let mut memory: Vec<f32> = (0..2 * ITEMS + 64).map(|i| (i % 7) as f32).collect();
    let skipped = memory.as_ptr().align_offset(256);
    let (x, y) = memory[skipped..][..2 * ITEMS].split_at_mut(ITEMS);
    for case in CASES.iter().filter(|case| case.kernel.contains(&filter)) {
        time_kernel(&program, case, x, y);
    }
    if "one_block".contains(&filter) {
        let case = Case { grid: [1, 1], ..CASES[0] };
        println!("one_block {:.2?}", best_of(1000, || run(&program, &case, 0, x, y)));
    }
    if "parse".contains(&filter) {
        time_parsing();
    }
}
