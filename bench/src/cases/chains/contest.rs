//! What the races of chains share: one input, given to cuvee and to each peer.

use anyhow::Result;
use bytemuck::Pod;
use cuvee::{DeviceBuffer, DeviceSlice};

use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

pub type Peer = (&'static str, Algorithm);

/// How many elements of its input and of its output a case skips, to leave them unaligned.
pub type Skip = [usize; 2];
pub const ALIGNED: Skip = [0, 0];
pub const ODD_INPUT: Skip = [1, 0];
pub const ODD_OUTPUT: Skip = [0, 1];

/// A race on one input.
pub struct Contest<'a, T> {
    gpu: &'a Gpu,
    values: &'a [T],
    skip: Skip,
    // Dropped before the input that its peers read.
    pub race: Race<'a>,
    input: Memory,
}

impl<'a, T: Pod + Default + Send> Contest<'a, T> {
    pub fn new(gpu: &'a Gpu, values: &'a [T]) -> Result<Self> {
        Self::skipping(gpu, values, ALIGNED)
    }

    pub fn skipping(gpu: &'a Gpu, values: &'a [T], skip: Skip) -> Result<Self> {
        let input = Memory::holding(&padded(values, skip))?;
        Ok(Self { gpu, values, skip, race: Race::of_single_calls(gpu), input })
    }

    /// The input, for cuvee.
    pub fn upload(&self) -> Result<DeviceBuffer<T>> {
        Ok(DeviceBuffer::from_slice(&self.gpu.cuvee, &padded(self.values, self.skip))?)
    }

    /// An output for cuvee, full of what a peer's holds at first.
    pub fn output(&self) -> Result<DeviceBuffer<T>> {
        let (stream, len) = (&self.gpu.cuvee, self.values.len() + self.skip[1]);
        let poison = bytemuck::pod_read_unaligned(&[0xaa; 16][..size_of::<T>()]);
        Ok(DeviceBuffer::uninit(stream, len)?.into_filled(stream, poison)?)
    }

    /// A peer on the input, with outputs whose elements have these sizes.
    pub fn job(&self, peer: Peer, outputs: &[usize]) -> Result<Job> {
        let lens = (self.values.len() + self.skip[0].max(self.skip[1]), size_of::<T>());
        let job = Job::with_second_len(self.gpu, peer, lens, &[&self.input], outputs)?;
        Ok(job.skipping(self.skip, size_of::<T>()))
    }

    /// Enters cuvee with a chain that brings a value to the host.
    pub fn enter_value<R: 'a>(
        &mut self,
        chain: impl Fn(&DeviceSlice<T>) -> cuvee::Result<R> + 'a,
        is_right: impl Fn(R) -> bool + 'a,
    ) -> Result<()> {
        let (input, skip) = (self.upload(), self.skip[0]);
        let run = move |input: &mut DeviceBuffer<T>| Ok(chain(&input[skip..])?);
        self.race.enter("cuvee", || input, run, move |_, value| Ok(is_right(value)))
    }

    /// Runs the race, with peers that give a value.
    pub fn against<R: Pod>(
        mut self,
        peers: &[Peer],
        is_right: impl Fn(R) -> bool + Copy + 'a,
    ) -> Timings {
        for &peer in peers {
            let job = self.job(peer, &[]);
            self.race.enter(peer.0, || job, Job::run, move |job, _| Ok(is_right(job.answer())))?;
        }
        self.race.run()
    }

    /// Races a chain that brings a value to the host.
    pub fn for_value<R: Pod>(
        mut self,
        chain: impl Fn(&DeviceSlice<T>) -> cuvee::Result<R> + 'a,
        peers: &[Peer],
        is_right: impl Fn(R) -> bool + Copy + 'a,
    ) -> Timings {
        self.enter_value(chain, is_right)?;
        self.against(peers, is_right)
    }

    /// Races a chain that writes to a slice, until it is done. `is_right` is given the whole output,
    /// and the count that a filter gave.
    pub fn for_output(
        self,
        chain: impl Fn(&DeviceSlice<T>, &mut DeviceSlice<T>) -> cuvee::Result<usize> + 'a,
        peers: &[Peer],
        is_right: impl Fn(&[T], usize) -> bool + Copy + 'a,
    ) -> Timings {
        let (stream, skip) = (&self.gpu.cuvee, self.skip[1]);
        let run = move |input: &DeviceSlice<T>, output: &mut DeviceBuffer<T>| {
            let count = chain(input, &mut output[skip..])?;
            // A count arrives before the last elements are written, and the peers wait for those.
            stream.synchronize().map(|()| count)
        };
        self.for_buffer(run, peers, is_right)
    }

    /// As [`for_output`](Self::for_output), for a call that does its own waiting, and may replace
    /// the output.
    pub fn for_buffer(
        mut self,
        call: impl Fn(&DeviceSlice<T>, &mut DeviceBuffer<T>) -> cuvee::Result<usize> + 'a,
        peers: &[Peer],
        is_right: impl Fn(&[T], usize) -> bool + Copy + 'a,
    ) -> Timings {
        let (stream, [skip_input, skip]) = (&self.gpu.cuvee, self.skip);
        let (buffers, end) = ((self.upload()?, self.output()?), skip + self.values.len());
        self.race.enter(
            "cuvee",
            || Ok(buffers),
            move |(input, output)| Ok(call(&input[skip_input..], output)?),
            move |(_, output), count| Ok(is_right(&output[skip..].to_vec(stream)?, count)),
        )?;
        for &peer in peers {
            let job = self.job(peer, &[size_of::<T>()]);
            self.race.enter(
                peer.0,
                || job,
                Job::run,
                move |job, count| Ok(is_right(&job.outputs[0].read(end)?[skip..], count as usize)),
            )?;
        }
        self.race.run()
    }
}

/// The values, after the elements that are skipped.
fn padded<T: Pod>(values: &[T], [skip, _]: Skip) -> std::borrow::Cow<'_, [T]> {
    if skip == 0 { values.into() } else { [&vec![T::zeroed(); skip], values].concat().into() }
}
