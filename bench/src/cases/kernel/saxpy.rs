//! `z = a * x + y`: a kernel bound by memory, and on a short input the cost of launching one.

use anyhow::Result;
use bytemuck::{cast_slice, pod_collect_to_vec};
use cuvee::kernel::{Definition, Grid, Packed, Slice, SliceMut};
use cuvee::{DeviceBuffer, Launch};
use serde_json::json;

use super::kernel_race::{CALLS, KernelRace, size_in_tiles, twin};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::peers::pytorch::Job;
use crate::race::Timings;
use crate::twins;

/// With this and inputs of 16 bits, the result is exact whether or not the operations are fused.
const A: f32 = 2.5;

struct Inputs {
    x: Vec<f32>,
    y: Vec<f32>,
}

impl Inputs {
    fn new(len: usize) -> Self {
        Self { x: random(len, fraction), y: random(len, |word| fraction(word >> 16)) }
    }

    fn upload(&self, gpu: &Gpu) -> Result<[DeviceBuffer<f32>; 2]> {
        let upload = |values| DeviceBuffer::from_slice(&gpu.cuvee, values);
        Ok([upload(&self.x)?, upload(&self.y)?])
    }

    fn z(&self, i: usize) -> f32 {
        A * self.x[i] + self.y[i]
    }
}

pub fn saxpy(gpu: &Gpu, len: usize) -> Timings {
    against_twin(gpu, len, "cuda", CALLS)
}

/// The kernel is so short that its launches take the time. `foreign` is the unsafe launch of
/// loaded code.
pub fn launch(gpu: &Gpu, len: usize) -> Timings {
    against_twin(gpu, len, "foreign", 2000)
}

fn against_twin(gpu: &Gpu, len: usize, name: &'static str, calls: usize) -> Timings {
    let (stream, quads) = (&gpu.cuvee, size_in_tiles(len, 4, 1 << 31)? / 4);
    let inputs = Inputs::new(len);
    let is_right = |i, z: f32| z == inputs.z(i);
    let [x, y] = inputs.upload(gpu)?;
    let twin = twin!("saxpy")?.kernel::<fn(f32, *const f32, *const f32, *mut f32, u32)>("saxpy")?;
    let grid = Launch::new(quads.div_ceil(256), 256);

    let mut race = KernelRace::of_batches(gpu, calls, len, &is_right);
    // SAFETY: it touches `4 * quads` elements of each buffer.
    race.enter(name, |z| unsafe { twin.launch(stream, grid, (A, &x, &y, z, quads)) })?;
    race.enter("cuvee", |z| twins::saxpy::saxpy(stream, A, &x, &y, z))?;
    race.run()
}

/// The first launch of a kernel that is in no cache, in a process that has launched others.
pub fn first(gpu: &Gpu, len: usize) -> Timings {
    let inputs = Inputs::new(len);
    let is_right = |i, z: f32| z == inputs.z(i);

    let [x, y] = inputs.upload(gpu)?;

    let mut race = KernelRace::of_batches(gpu, 1, len, &is_right);
    race.enter("cuvee", |z| {
        // No cache, in this process or on disk, has seen a kernel of this name.
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        let (name, mut packed) = (format!("saxpy_{}", now.as_nanos()).leak(), Packed::new());
        let factor = std::hint::black_box(A);
        let saxpy = Definition::new(name, 256, move |signature| {
            let grid = signature.parameter::<Grid>("grid");
            let [x, y] = ["x", "y"].map(|name| signature.parameter::<Slice<f32>>(name));
            twins::saxpy::scale_and_add(
                grid,
                factor,
                x,
                y,
                signature.parameter::<SliceMut<f32>>("z"),
            );
        });
        packed.push::<Slice<f32>>(&x);
        packed.push::<Slice<f32>>(&y);
        packed.push::<SliceMut<f32>>(z);
        saxpy.launch(&gpu.cuvee, packed)
    })?;
    let job = Job {
        name: "first_saxpy",
        styles: &["triton"],
        settings: json!({ "a": A }),
        inputs: &[("float32", cast_slice(&inputs.x)), ("float32", cast_slice(&inputs.y))],
        is_right: &|found| {
            let expected = (0..len).map(|i| inputs.z(i));
            matches!(found, [z] if expected.eq(pod_collect_to_vec::<_, f32>(z)))
        },
    };
    gpu.pytorch.run_after(gpu, race.race, &job)
}
