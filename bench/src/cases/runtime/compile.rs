//! From CUDA C++ to a loaded kernel: out of cuvee's cache, and cold.

use std::time::UNIX_EPOCH;

use cuvee::compile::{Cache, Program};
use cuvee::{DeviceBuffer, Launch};

use crate::peers::Gpu;
use crate::race::{Race, Timings};

pub fn plain(gpu: &Gpu, kernels: usize) -> Timings {
    compile(gpu, kernels, "", "*out = ANSWER;")
}

pub fn with_cub(gpu: &Gpu, kernels: usize) -> Timings {
    let body = "using Reduce = cub::BlockReduce<unsigned, 32>;
        __shared__ Reduce::TempStorage scratch;
        unsigned sum = Reduce(scratch).Sum(threadIdx.x == 7 ? ANSWER : 0u);
        if (threadIdx.x == 0) *out = sum;";
    compile(gpu, kernels, "#include <cub/block/block_reduce.cuh>\n", body)
}

fn compile(gpu: &Gpu, kernels: usize, includes: &str, body: &str) -> Timings {
    let kernel = |n| format!("extern \"C\" __global__ void k{n}(unsigned* out) {{ {body} }}\n");
    let source = includes.to_owned() + &(0..kernels).map(kernel).collect::<String>();
    let folder = tempfile::tempdir()?;
    let program = Program::new(source).cache(Cache::new(folder.path()));
    let mut race = Race::of_single_calls(gpu);
    // A value that no run has used misses the driver's cache as well as cuvee's.
    for (name, is_cold) in [("cuvee", false), ("cold", true)] {
        race.enter_with_reset(
            name,
            || Ok((1, Vec::new())),
            move |(value, kernels)| {
                kernels.clear();
                cuvee::finish_drops();
                if is_cold {
                    *value = UNIX_EPOCH.elapsed()?.as_micros() as u32;
                }
                Ok(())
            },
            |(value, kernels)| {
                let program = program.clone().define("ANSWER", format_args!("{value}u"));
                let compiled = program.compile(gpu.cuvee.device())?;
                kernels.push(compiled.load()?.kernel::<fn(*mut u32)>("k0")?);
                Ok(compiled.is_from_cache())
            },
            move |(value, kernels), is_from_cache| {
                let mut out = DeviceBuffer::<u32>::zeroed(&gpu.cuvee, 1)?;
                // SAFETY: the kernel writes one word.
                unsafe { kernels[0].launch(&gpu.cuvee, Launch::new(1, 32), (&mut out,)) }?;
                Ok(is_from_cache != is_cold && out.to_vec(&gpu.cuvee)? == [*value])
            },
        )?;
    }
    race.run()
}
