//! What these cases share: their inputs, and timing on the GPU by the replay of a graph of calls.

use std::sync::LazyLock;

use anyhow::Result;
use bytemuck::{cast_slice, pod_collect_to_vec};
use cudarc::cublas::sys::cudaDataType_t;
use cuvee::algorithm::prelude::*;
use cuvee::kernel::Float;
use cuvee::{DeviceBuffer, Graph, Stream};
use half::{bf16, f16};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::data::random;
use crate::peers::{Gpu, pytorch};
use crate::race::{Contender, Race, Timings};

/// A type that all sides have, by PyTorch's name and cuBLAS's.
pub trait Real: Float + Into<f64> + Send + Sync {
    const NAME: &str;
    const CUBLAS_TYPE: cudaDataType_t;
    fn rounded(value: f32) -> Self;
}

macro_rules! reals {
    ($($ty:ty: $name:literal $type:ident $from:expr),*) => {$(
        impl Real for $ty {
            const NAME: &str = $name;
            const CUBLAS_TYPE: cudaDataType_t = cudaDataType_t::$type;
            fn rounded(value: f32) -> Self {
                $from(value)
            }
        }
    )*};
}

reals!(
    bf16: "bfloat16" CUDA_R_16BF bf16::from_f32,
    f16: "float16" CUDA_R_16F f16::from_f32,
    f32: "float32" CUDA_R_32F |it| it,
    f64: "float64" CUDA_R_64F f64::from
);

/// Normal numbers. Each input repeats them from a place of its own, so that PyTorch need not be sent
/// gigabytes. Their count is a prime, so rows differ.
static POOL: LazyLock<Vec<f32>> = LazyLock::new(|| {
    random(262_139, |word| {
        let [radius, turn] =
            [word >> 40, word & 0xff_ffff].map(|it| (it + 1) as f32 / 16_777_216.0);
        (-2.0 * radius.ln()).sqrt() * (std::f32::consts::TAU * turn).cos()
    })
});
/// PyTorch's script has the same.
const INPUT_STEP: usize = 50_021;
/// So many elements of an output are checked: those at the multiples of a prime, round and round.
const SAMPLES: usize = 251;
const SAMPLE_STEP: usize = 2_147_483_647;

/// An element of the input with this number.
pub fn element<T: Real>(input: usize, index: usize) -> f64 {
    T::rounded(POOL[(input * INPUT_STEP + index) % POOL.len()]).into()
}

pub fn input<T: Real>(stream: &Stream, input: usize, len: usize) -> Result<DeviceBuffer<T>> {
    let pool = DeviceBuffer::from_slice(stream, &POOL)?;
    let places = range(0..len).map(|index| (index + input * INPUT_STEP) % POOL.len());
    Ok(places.map(|place| pool.lookup().get_or(place, 0.0f32).cast::<T>()).collect(stream)?)
}

/// One job, for cuvee and for its peers.
pub struct Contest<'a> {
    /// The script's name for it, and the keyword arguments of its function.
    pub job: (&'a str, Value),
    pub peers: &'a [&'static str],
    /// Its multiplications and additions, which decide how many calls make a graph.
    pub operations: usize,
    pub output_len: usize,
    /// The exact element at an index of the output, and how far from it a result may be.
    pub expected: &'a (dyn Fn(usize) -> (f64, f64) + Sync),
}

impl Contest<'_> {
    pub fn run<T: Real>(
        &self,
        gpu: &Gpu,
        mut call: impl FnMut(&Stream, &mut DeviceBuffer<T>) -> cuvee::Result<()>,
    ) -> Timings {
        let mut race = self.race(gpu);
        self.enter(gpu, &mut race, "cuvee", |stream, output| Ok(call(stream, output)?))?;
        let (name, mut settings) = self.job.clone();
        (settings["calls"], settings["dtype"]) = (json!(self.calls()), json!(T::NAME));
        self.run_after(gpu, race, (name, settings))
    }

    fn calls(&self) -> usize {
        (200_000_000_000 / self.operations).clamp(10, 50)
    }

    pub fn race<'r>(&self, gpu: &'r Gpu) -> Race<'r> {
        Race::of_batches(gpu, self.calls())
    }

    /// Adds a contender whose work is captured in this process.
    pub fn enter<'r, T: Real>(
        &'r self,
        gpu: &Gpu,
        race: &mut Race<'r>,
        name: &'static str,
        mut call: impl FnMut(&Stream, &mut DeviceBuffer<T>) -> Result<()>,
    ) -> Result<()> {
        if gpu.wants(name) {
            let stream = &*gpu.cuvee;
            let mut output = DeviceBuffer::zeroed(stream, self.output_len)?;
            call(stream, &mut output)?;
            output.fill(stream, T::NAN)?;
            let (graph, outcome) = Graph::capture(stream.device(), |capture| {
                Ok((0..self.calls()).try_for_each(|_| call(capture, &mut output)))
            })?;
            outcome?;
            race.enter_own(name, Replay { contest: self, graph, output });
        }
        Ok(())
    }

    /// Runs a race, and then the peers' own.
    pub fn run_after(&self, gpu: &Gpu, race: Race, (name, settings): (&str, Value)) -> Timings {
        let places: Vec<_> = self.places().map(|place| place as i64).collect();
        let job = pytorch::Job {
            name,
            styles: self.peers,
            settings,
            inputs: &[("float32", cast_slice(&POOL)), ("int64", cast_slice(&places))],
            is_right: &|found| matches!(found, [it] if self.accepts(pod_collect_to_vec(it))),
        };
        gpu.pytorch.run_after(gpu, race, &job)
    }

    fn places(&self) -> impl Iterator<Item = usize> {
        (0..SAMPLES).map(|number| self.output_len - 1 - number * SAMPLE_STEP % self.output_len)
    }

    fn accepts(&self, samples: Vec<f64>) -> bool {
        let is_right = |(place, found): (usize, f64)| {
            let (exact, tolerance) = (self.expected)(place);
            (found - exact).abs() <= tolerance
        };
        samples.len() == SAMPLES
            && Vec::from_iter(self.places()).into_par_iter().zip(samples).all(is_right)
    }

    /// Whether an output that began as NaNs has been written everywhere, and its samples are right.
    pub fn is_right<T: Real>(&self, stream: &Stream, output: &DeviceBuffer<T>) -> Result<bool> {
        let places = DeviceBuffer::from_slice(stream, &self.places().collect::<Vec<_>>())?;
        let samples =
            places.iter().map(|place| output.lookup().get_or(place, T::NAN).cast::<f64>());
        let samples = samples.collect(stream)?.to_vec(stream)?;
        let total: f64 = output.iter().map(|it| it.cast::<f64>()).sum(stream)?;
        Ok(total.is_finite() && self.accepts(samples))
    }
}

struct Replay<'a, T> {
    contest: &'a Contest<'a>,
    graph: Graph,
    output: DeviceBuffer<T>,
}

impl<T: Real> Contender for Replay<'_, T> {
    fn time(&mut self, gpu: &Gpu, calls: Option<usize>) -> Result<f64> {
        let (stream, end) = (&gpu.cuvee, gpu.cuvee.device().new_event()?);
        let start = stream.record_event()?;
        self.graph.replay(stream)?;
        end.record(stream)?;
        Ok(end.elapsed_since(&start)?.as_secs_f64() * 1e6 / calls.unwrap_or(1) as f64)
    }

    fn is_right(&mut self, gpu: &Gpu) -> Result<bool> {
        self.contest.is_right(&gpu.cuvee, &self.output)
    }
}
