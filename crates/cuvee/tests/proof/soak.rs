//! Sixteen threads work for a long time, and memory stays flat.
//!
//! `CUVEE_SOAK_SECONDS` says how long. Other programs on the GPU would disturb its figures.

use crate::model::{assert_same, sum, words};
use crate::setting;
use crate::support::{device, kernels};
use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, Graph, PinnedHostBuffer, Result, Stream};
use fastrand::Rng;
use std::sync::Arc;
use std::time::{Duration, Instant};

const THREADS: u64 = 16;
const ROUNDS: u32 = 20;
const WARM_UP_ROUNDS: usize = 5;
const GRAPH_LEN: usize = 1000;
const MIB: usize = 1 << 20;

/// What every thread reads.
struct Shared {
    device: Arc<Device>,
    on_host: Vec<u32>,
    on_device: DeviceBuffer<u32>,
}

struct Worker {
    rng: Rng,
    streams: [Arc<Stream>; 2],
    input: DeviceBuffer<u32>,
    /// With its output, and the amount that it adds to the input.
    graph: Option<(Graph, DeviceBuffer<u32>, u32)>,
    jobs: u64,
}

impl Worker {
    fn new(device: &Arc<Device>, seed: u64) -> Result<Self> {
        let streams = [device.new_stream()?, device.new_stream()?];
        let input = DeviceBuffer::zeroed(&streams[0], GRAPH_LEN)?;
        Ok(Self { rng: Rng::with_seed(seed), streams, input, graph: None, jobs: 0 })
    }

    fn job(&mut self, shared: &Shared) -> Result<()> {
        self.jobs += 1;
        self.rng.shuffle(&mut self.streams);
        match self.rng.u32(..100) {
            0 => shared.device.new_stream().map(|new| self.streams[0] = new),
            1..30 => self.replay(shared),
            _ => self.pipeline(shared),
        }
    }

    fn pipeline(&mut self, shared: &Shared) -> Result<()> {
        let ([first, second], rng) = (&self.streams, &mut self.rng);
        let doublings = rng.u32(..=shared.on_host.len().ilog2());
        let (len, amount) = (rng.usize(1..=1 << doublings), rng.u32(..));
        let start = rng.usize(..=shared.on_host.len() - len);
        let source = &shared.on_host[start..start + len];
        let mut data = match rng.u32(..3) {
            0 => DeviceBuffer::from_slice(first, source),
            1 => {
                DeviceBuffer::copy_of(first, &PinnedHostBuffer::from_slice(&shared.device, source)?)
            }
            _ => DeviceBuffer::copy_of(first, &shared.on_device[start..start + len]),
        }?;
        kernels().add(second, &mut data, amount)?;
        let mut expected: Vec<_> = source.iter().map(|word| word.wrapping_add(amount)).collect();
        assert_eq!(data.iter().sum(first)?, sum(&expected));
        if rng.bool() {
            data = data.iter().filter(|word| (word & 1).eq(1)).collect(second)?;
            expected.retain(|word| word & 1 == 1);
        }
        let found = match rng.bool() {
            true => data.to_vec(first),
            false => pollster::block_on(data.to_vec_async(first)),
        };
        assert_same(&data, &found?, &expected);
        Ok(())
    }

    fn replay(&mut self, shared: &Shared) -> Result<()> {
        let ([first, second], input) = (&self.streams, &mut self.input);
        let new_amount = self.rng.u32(..);
        let record = |capture: &cuvee::graph::Capture| {
            let mut copy = DeviceBuffer::copy_of(capture, &*input)?;
            kernels().add(&*capture.new_stream()?, &mut copy, new_amount)?;
            copy.iter().rev().collect(&**capture)
        };
        let (mut graph, output, amount) = match (self.graph.take(), self.rng.u32(..20)) {
            (None, _) | (_, 0) => {
                let (graph, output) = Graph::capture(&shared.device, record)?;
                (graph, output, new_amount)
            }
            (Some((mut graph, ..)), 1) => {
                let output = graph.update(record)?;
                (graph, output, new_amount)
            }
            (Some(kept), _) => kept,
        };
        let source = &shared.on_host[self.rng.usize(..GRAPH_LEN)..][..GRAPH_LEN];
        input.copy_from_slice(first, source)?;
        graph.replay(second)?;
        let expected: Vec<_> = source.iter().rev().map(|word| word.wrapping_add(amount)).collect();
        assert_same(&output, &output.to_vec(first)?, &expected);
        self.graph = Some((graph, output, amount));
        Ok(())
    }
}

/// The bytes of device, pinned and resident host memory that are taken.
fn measure(device: &Device) -> [usize; 3] {
    cuvee::finish_drops();
    #[cfg(target_env = "gnu")]
    // SAFETY: it only gives free pages back.
    unsafe {
        libc::malloc_trim(0)
    };
    let (info, pinned) = (device.memory_info().unwrap(), device.pinned_memory_usage());
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let resident = status.split_whitespace().skip_while(|word| *word != "VmRSS:").nth(1).unwrap();
    [info.total - info.free, pinned.used + pinned.cached, resident.parse::<usize>().unwrap() << 10]
}

#[test]
#[ignore = "runs for minutes, and needs the device and the process to itself"]
fn memory_stays_flat_while_sixteen_threads_work() {
    #[cfg(target_env = "gnu")]
    // Left to itself, glibc comes to keep up to 64 MiB of free memory for each thread.
    for limit in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it only changes when memory is given back.
        unsafe { libc::mallopt(limit, MIB as i32) };
    }
    let round = Duration::from_secs(setting("CUVEE_SOAK_SECONDS", 300)) / ROUNDS;
    let most_words = if cuvee::driver::is_cpu().unwrap() { 1 << 17 } else { 1 << 22 };
    let (device, on_host) = (device(), words(most_words, 1));
    let on_device = DeviceBuffer::from_slice(&device.new_stream().unwrap(), &on_host).unwrap();
    let shared = &Shared { device: device.clone(), on_host, on_device };
    let mut workers: Vec<_> = (0..THREADS).map(|i| Worker::new(&device, i).unwrap()).collect();
    let (mut cached, mut trimmed) = (Vec::new(), Vec::new());
    for number in 1..=ROUNDS as usize {
        let end = Instant::now() + round;
        std::thread::scope(|scope| {
            for worker in &mut workers {
                scope.spawn(move || {
                    while Instant::now() < end {
                        worker.job(shared).unwrap();
                    }
                });
            }
        });
        cached.push(measure(&device));
        let jobs: u64 = workers.iter().map(|worker| worker.jobs).sum();
        println!(
            "{jobs} jobs; device, pinned, host MiB: {:?}",
            cached[number - 1].map(|n| n / MIB)
        );
        if [WARM_UP_ROUNDS, ROUNDS as usize].contains(&number) {
            device.trim().unwrap();
            trimmed.push(measure(&device));
            println!("after a trim: {:?}", trimmed[trimmed.len() - 1].map(|bytes| bytes / MIB));
        }
    }
    for (kind, name) in ["device", "pinned", "host"].into_iter().enumerate() {
        // A cache grows to the largest need that it has met, and rare peaks come late.
        let peak = |rounds: &[[usize; 3]]| rounds.iter().map(|bytes| bytes[kind]).max().unwrap();
        let (early, late) = cached.split_at(cached.len() / 2);
        assert!(peak(late) <= peak(early) * 3 / 2 + 32 * MIB, "cached {name} memory grows");
        // Each live block can keep one of a pool's 32 MiB pages.
        let slack = if name == "device" { 256 * MIB } else { 48 * MIB };
        assert!(trimmed[1][kind] <= trimmed[0][kind] + slack, "{name} memory leaks");
    }
}
