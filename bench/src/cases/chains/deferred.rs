//! Chains of `u32` that leave their results on the device: awaited, or replayed in a graph.

use anyhow::Result;
use cuvee::algorithm::prelude::*;
use cuvee::algorithm::{Deferred, DeviceScalar, Traceable};
use cuvee::{DeviceSlice, Graph};
use pollster::block_on;

use super::contest::Contest;
use super::element::Element;
use super::{reduce, scan, select};
use crate::data::random;
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, algorithms};
use crate::peers::driver::call;
use crate::race::Timings;

algorithms!(cub_queue_sum, cub_queue_scan, cub_queue_select);

type Queued<T> = cuvee::Result<DeviceScalar<T>>;

fn queue_scan(on: Deferred, x: &DeviceSlice<u32>, sums: &mut DeviceSlice<u32>) -> Queued<usize> {
    x.iter().inclusive_sum().write_to(on, sums)
}

fn queue_select(on: Deferred, x: &DeviceSlice<u32>, kept: &mut DeviceSlice<u32>) -> Queued<usize> {
    x.iter().filter(u32::traced_is_odd).write_to(on, kept)
}

// CUB has no way to be awaited, so it blocks.

pub fn awaited_sum(gpu: &Gpu, len: usize) -> Timings {
    let (values, stream) = (random(len, u32::from_word), &gpu.cuvee);
    let expected = reduce::total(&values);
    Contest::new(gpu, &values)?.for_value(
        |x| block_on(x.iter().sum(stream.deferred())?.read_async(stream)),
        reduce::CUB,
        |sum| sum == expected,
    )
}

pub fn awaited_scan(gpu: &Gpu, len: usize) -> Timings {
    let (values, stream) = (random(len, u32::from_word), &gpu.cuvee);
    Contest::new(gpu, &values)?.for_buffer(
        |x, sums| {
            queue_scan(stream.deferred(), x, sums)?;
            block_on(stream.finished()).map(|()| len)
        },
        scan::CUB,
        |sums, _| scan::is_scan(sums, &values, u32::plus),
    )
}

pub fn awaited_select(gpu: &Gpu, len: usize) -> Timings {
    let (values, stream) = (random(len, u32::from_word), &gpu.cuvee);
    let expected = select::odd_ones(&values);
    Contest::new(gpu, &values)?.for_buffer(
        // The download is queued after the filter, so the output is written by then.
        |x, kept| block_on(queue_select(stream.deferred(), x, kept)?.read_async(stream)),
        select::CUB,
        |kept, count| kept[..count] == expected,
    )
}

/// Times a replay until it is done. `is_right` is given the output and the scalar result.
fn replayed<R: Traceable + TryInto<u32>>(
    gpu: &Gpu,
    values: &[u32],
    chain: impl Fn(Deferred, &DeviceSlice<u32>, &mut DeviceSlice<u32>) -> Queued<R>,
    peer: Algorithm,
    is_right: impl Fn(&[u32], u32) -> bool,
) -> Timings {
    let (stream, mut contest) = (&gpu.cuvee, Contest::new(gpu, values)?);
    let (input, mut output) = (contest.upload()?, contest.output()?);
    let (graph, result) =
        Graph::capture(stream.device(), |capture| chain(capture.deferred(), &input, &mut output))?;
    contest.race.enter(
        "cuvee",
        || Ok((graph, result, output)),
        |(graph, ..)| Ok(graph.replay(stream).and_then(|()| stream.synchronize())?),
        |(_, result, output), ()| {
            let (result, output) = (result.read(stream)?.try_into(), output.to_vec(stream)?);
            Ok(result.is_ok_and(|result| is_right(&output, result)))
        },
    )?;
    let mut job = contest.job(("cub", peer), &[4])?;
    contest.race.enter(
        "cub",
        || Ok((gpu.bare.capture(|| job.run().map(drop))?, job)),
        |(graph, _)| -> Result<()> {
            call!(cuGraphLaunch(graph.0, gpu.bare.0));
            gpu.bare.synchronize()
        },
        |(_, job), ()| Ok(is_right(&job.outputs[0].read(values.len())?, job.answer())),
    )?;
    contest.race.run()
}

pub fn replayed_sum(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    let expected = reduce::total(&values);
    replayed(gpu, &values, |on, x, _| x.iter().sum(on), cub_queue_sum, |_, sum| sum == expected)
}

pub fn replayed_scan(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    let is_right = |sums: &[u32], _| scan::is_scan(sums, &values, u32::plus);
    replayed(gpu, &values, queue_scan, cub_queue_scan, is_right)
}

pub fn replayed_select(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    let expected = select::odd_ones(&values);
    let is_right = |kept: &[u32], count| kept[..count as usize] == expected;
    replayed(gpu, &values, queue_select, cub_queue_select, is_right)
}
