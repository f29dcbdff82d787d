//! `matmul` against cuBLAS, PyTorch and Triton.

use anyhow::{Context, Result};
use cuvee::kernel::tile::Factor;
use cuvee::kernel::{Strided, Subscript, Val};
use cuvee::matmul::{matmul, matmul_with};
use cuvee::{DeviceBuffer, DeviceSlice, Stream};
use half::bf16;
use serde_json::json;

use super::replay::{Contest, Real, element, input};
use crate::peers::Gpu;
use crate::peers::cublas::Cublas;
use crate::race::{Race, Timing, Timings};
use crate::report;
use crate::size::{parse, sides};

struct Factors<T> {
    shape: [usize; 3],
    a: DeviceBuffer<T>,
    b: DeviceBuffer<T>,
}

impl<T: Real> Factors<T> {
    fn new(stream: &Stream, shape @ [m, n, k]: [usize; 3]) -> Result<Self> {
        Ok(Self { shape, a: input(stream, 0, m * k)?, b: input(stream, 1, n * k)? })
    }

    fn views(&self) -> Result<[Strided<&DeviceSlice<T>, 2>; 2]> {
        let [m, n, k] = self.shape;
        Ok([self.a.as_matrix(m, k)?, self.b.as_matrix(n, k)?.transposed()])
    }

    /// An element of the product, and how far off a result may be. Its terms are about one in size.
    fn expected(&self, index: usize) -> (f64, f64) {
        let [_, n, k] = self.shape;
        let term = |i| element::<T>(0, index / n * k + i) * element::<T>(1, index % n * k + i);
        let (sum, size) = ((0..k).map(term).sum::<f64>(), (k as f64).sqrt());
        let slack = if size_of::<T>() == 2 { 2.0 } else { 4.0 * size };
        (sum, T::EPSILON.into() * (sum.abs() + slack * size))
    }

    fn contest<'a>(
        &self,
        job: &'a str,
        peers: &'a [&'static str],
        expected: &'a (dyn Fn(usize) -> (f64, f64) + Sync),
    ) -> Contest<'a> {
        let [m, n, k] = self.shape;
        let job = (job, json!({ "shape": self.shape }));
        Contest { job, peers, operations: 2 * m * n * k, output_len: m * n, expected }
    }
}

pub fn plain<T: Real + Factor>(gpu: &Gpu, size: &str) -> Timings {
    let shape @ [m, n, _] = sides(size)?;
    let factors = Factors::<T>::new(&gpu.cuvee, shape)?;
    let ([a, b], expected) = (factors.views()?, |index| factors.expected(index));
    let (contest, mut cublas) =
        (factors.contest("matmul", &[], &expected), Cublas::new(&gpu.cuvee)?);
    let mut race = contest.race(gpu);
    contest.enter::<T>(gpu, &mut race, "cuvee", |stream, c| {
        Ok(matmul(stream, a, b, c.as_matrix_mut(m, n)?)?)
    })?;
    if let Some(cublas) = &mut cublas {
        contest.enter::<T>(gpu, &mut race, "cublas", |stream, c| {
            cublas.multiply(stream, (shape, T::CUBLAS_TYPE), [&factors.a, &factors.b], c)
        })?;
    }
    race.run()
}

/// `pytorch` is the quicker of its eager operators and `torch.compile`.
pub fn fused(gpu: &Gpu, size: &str) -> Timings {
    let (shape @ [m, n, _], stream) = (sides(size)?, &*gpu.cuvee);
    let factors = Factors::<bf16>::new(stream, shape)?;
    let (bias, gate) = (input::<bf16>(stream, 2, n)?, input::<bf16>(stream, 3, m * n)?);
    let expected = |index| {
        let ((sum, tolerance), gate) = (factors.expected(index), element::<bf16>(3, index));
        let sum = sum + element::<bf16>(2, index % n);
        (sum / (1.0 + (-sum).exp()) * gate, 3.0 * tolerance * gate.abs())
    };
    let contest = factors.contest("fused", &["pytorch", "pytorch-compiled"], &expected);
    let ([a, b], inputs) = (factors.views()?, (&bias, gate.as_matrix(m, n)?));
    let mut timings = contest.run::<bf16>(gpu, |stream, c| {
        matmul_with(stream, a, b, c.as_matrix_mut(m, n)?, inputs, |c, (bias, gate)| {
            let half = (c.sum + bias.at(c.column).get().cast::<f32>()) * 0.5;
            let silu = half.mul_add(half.fast_tanh(), half);
            (silu * gate.at((c.row, c.column)).get().cast::<f32>()).cast()
        })
    })?;
    let peers = timings.extract_if(.., |timing| timing.contender != "cuvee");
    let best = peers.min_by(|a, b| a.median_us.total_cmp(&b.median_us));
    timings.extend(best.map(|best| Timing { contender: "pytorch", ..best }));
    Ok(timings)
}

/// The sides' logarithms are uniform. Three shapes in four have multiples of eight, as models do.
pub fn random_shapes(gpu: &Gpu, count: &str) -> Timings {
    let (count, mut random) = (parse(count)?, fastrand::Rng::with_seed(20_270_105));
    let (mut logarithms, mut ratios) = ([0.0; 2], Vec::new());
    for _ in 0..count {
        let unit = if random.u8(..4) == 0 { 1 } else { 8 };
        let mut side = |least: f64| (least + random.f64() * (13.5 - least)).exp2() as usize;
        let [m, n, k] = [side(0.0), side(6.0), side(6.0)];
        let size = format!("{m}x{}x{}", n.next_multiple_of(unit), k.next_multiple_of(unit));
        let timings = plain::<bf16>(gpu, &size)?;
        report::write(&format!("  {size}"), &timings, &mut std::io::sink())?;
        let [ours, theirs] =
            <[_; 2]>::try_from(timings).ok().context("it needs both contenders")?;
        logarithms[0] += ours.median_us.ln();
        logarithms[1] += theirs.median_us.ln();
        ratios.push((theirs.median_us / ours.median_us, size));
    }
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("  The least ratio is {:.2}, for {}.", ratios[0].0, ratios[0].1);
    let mean = |(contender, logarithm): (_, f64)| {
        let us = (logarithm / count as f64).exp();
        Timing { contender, median_us: us, min_us: us, max_us: us }
    };
    Ok(["cuvee", "cublas"].into_iter().zip(logarithms).map(mean).collect())
}

/// The first call of a product that is in no cache, in a process that has launched other kernels.
pub fn first(gpu: &Gpu, size: &str) -> Timings {
    let (shape @ [m, n, _], stream) = (sides(size)?, &*gpu.cuvee);
    let factors = Factors::<bf16>::new(stream, shape)?;
    let ([a, b], expected) = (factors.views()?, |index| factors.expected(index));
    let contest = factors.contest("first_matmul", &["triton"], &expected);
    // A process compiles each closure once, so each call needs a closure of its own.
    type Call<'a> = &'a dyn Fn(&mut DeviceBuffer<bf16>) -> cuvee::Result<()>;
    macro_rules! calls {
        ($($number:literal)*) => {[$(
            &(|c: &mut DeviceBuffer<bf16>| {
                matmul_with(stream, a, b, c.as_matrix_mut(m, n)?, (), |c, ()| {
                    c.sum.min(unseen_bound($number)).cast()
                })
            }) as Call
        ),*]};
    }
    let mut times = Vec::new();
    for call in calls!(0 1 2) {
        let mut c = DeviceBuffer::uninit(stream, m * n)?.into_filled(stream, bf16::NAN)?;
        stream.synchronize()?;
        let start = std::time::Instant::now();
        call(&mut c)?;
        stream.synchronize()?;
        times.push(start.elapsed().as_secs_f64() * 1e6);
        anyhow::ensure!(contest.is_right(stream, &c)?, "cuvee gave a wrong result");
    }
    times.sort_by(f64::total_cmp);
    let ours =
        Timing { contender: "cuvee", median_us: times[1], min_us: times[0], max_us: times[2] };
    let theirs = contest.run_after(gpu, Race::of_batches(gpu, 1), contest.job.clone())?;
    Ok([ours].into_iter().chain(theirs).collect())
}

/// A number above every sum, which no earlier run has left in the driver's cache on disk.
fn unseen_bound(number: u32) -> Val<f32> {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
    Val::constant(f32::from_bits(1e20f32.to_bits() + now / 8 + number))
}
