//! Random `f32`s into memory that was allocated beforehand, timed until they are done.

use bytemuck::pod_collect_to_vec;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, DeviceSlice};
use rayon::prelude::*;
use serde_json::json;

use super::Family;
use crate::peers::{Gpu, pytorch};
use crate::race::{Race, Timings};

pub const FAMILIES: &[Family] =
    &[("random/uniform", uniform, &["2^28"]), ("random/normal", normal, &["2^28"])];

fn uniform(gpu: &Gpu, len: usize) -> Timings {
    contest(gpu, "uniform", len, [0.5, 1.0 / 3.0], |output| {
        random::uniform::<f32>(1, len).write_to(&gpu.cuvee, output)
    })
}

fn normal(gpu: &Gpu, len: usize) -> Timings {
    contest(gpu, "normal", len, [0.0, 1.0], |output| {
        random::normal::<f32>(1, len).write_to(&gpu.cuvee, output)
    })
}

/// The check is that the numbers, and their squares, have these means.
fn contest(
    gpu: &Gpu,
    name: &str,
    len: usize,
    means: [f64; 2],
    fill: impl Fn(&mut DeviceSlice<f32>) -> cuvee::Result<usize>,
) -> Timings {
    let is_right = |numbers: &[f32]| {
        let count = numbers.len() as f64;
        let mean =
            |power| numbers.par_iter().map(|&x| f64::from(x).powi(power)).sum::<f64>() / count;
        (1..).zip(means).all(|(power, exact)| (mean(power) - exact).abs() < 8.0 / count.sqrt())
    };
    let (mut race, stream) = (Race::of_single_calls(gpu), &*gpu.cuvee);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::zeroed(stream, len)?),
        |output| Ok(fill(output).and_then(|_| stream.synchronize())?),
        |output, ()| Ok(is_right(&output.to_vec(stream)?)),
    )?;
    let job = pytorch::Job {
        name: "operator",
        styles: &["pytorch"],
        settings: json!({ "name": name, "shape": [1, len] }),
        inputs: &[],
        is_right: &|found| matches!(found, [end] if is_right(&pod_collect_to_vec(end))),
    };
    gpu.pytorch.run_after(gpu, race, &job)
}
