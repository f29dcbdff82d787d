//! Graphs of small launches, each of which adds 1 to a buffer of its own.

use anyhow::Result;
use cuvee::{DeviceBuffer, Graph, Launch};

use crate::peers::Gpu;
use crate::peers::driver::{self, Memory, call};
use crate::race::{Race, Timings};

const LEN: u32 = 256;
const ZEROS: [u32; LEN as usize] = [0; _];

/// A contender's graph, with its buffers.
trait Adder: Sized {
    type Graph;
    fn new(gpu: &Gpu, launches: usize) -> Result<Self>;
    fn capture(&mut self, gpu: &Gpu) -> Result<Self::Graph>;
    fn update(&mut self, gpu: &Gpu, graph: &mut Self::Graph) -> Result<()>;
    fn replay(gpu: &Gpu, graph: &mut Self::Graph) -> Result<()>;
    fn read(&self, gpu: &Gpu) -> Result<Vec<Vec<u32>>>;

    fn holds(&self, gpu: &Gpu, replays: u32) -> Result<bool> {
        gpu.wait_until_idle()?;
        Ok(self.read(gpu)?.iter().flatten().all(|&value| value == replays))
    }
}

#[derive(Clone, Copy)]
enum Timed {
    Replay,
    Capture,
    Update,
}

/// Replays in a row.
pub fn replay(gpu: &Gpu, launches: usize) -> Timings {
    run(Race::of_batches(gpu, (2000 / launches).clamp(1, 20)), gpu, launches, Timed::Replay)
}

/// One replay on an idle device.
pub fn replay_once(gpu: &Gpu, launches: usize) -> Timings {
    run(Race::of_batches(gpu, 1), gpu, launches, Timed::Replay)
}

/// Captures and builds a graph, and drops the one before.
pub fn capture(gpu: &Gpu, launches: usize) -> Timings {
    run(Race::of_single_calls(gpu), gpu, launches, Timed::Capture)
}

/// Captures the same work again, into an existing graph.
pub fn update(gpu: &Gpu, launches: usize) -> Timings {
    run(Race::of_single_calls(gpu), gpu, launches, Timed::Update)
}

fn run<'a>(mut race: Race<'a>, gpu: &'a Gpu, launches: usize, timed: Timed) -> Timings {
    enter::<Cuvee>(&mut race, "cuvee", gpu, launches, timed)?;
    enter::<Bare>(&mut race, "driver", gpu, launches, timed)?;
    race.run()
}

fn enter<'a, A: Adder + 'a>(
    race: &mut Race<'a>,
    name: &'static str,
    gpu: &'a Gpu,
    launches: usize,
    timed: Timed,
) -> Result<()> {
    race.enter(
        name,
        || {
            let mut adder = A::new(gpu, launches)?;
            Ok((adder.capture(gpu)?, 0, adder))
        },
        move |(graph, replays, adder)| match timed {
            Timed::Replay => A::replay(gpu, graph).map(|()| *replays += 1),
            Timed::Capture => adder.capture(gpu).map(|new| *graph = new),
            Timed::Update => adder.update(gpu, graph),
        },
        |(graph, replays, adder), ()| {
            A::replay(gpu, graph)?;
            adder.holds(gpu, *replays + 1)
        },
    )
}

struct Cuvee(cuvee::Kernel<fn(*mut u32, u32, u32)>, Vec<DeviceBuffer<u32>>);

impl Cuvee {
    fn launch_all(&mut self, stream: &cuvee::Stream) -> cuvee::Result<()> {
        let Self(kernel, buffers) = self;
        // SAFETY: the kernel touches the first `LEN` elements.
        let add = |buffer| unsafe { kernel.launch(stream, Launch::new(1, LEN), (buffer, 1, LEN)) };
        buffers.iter_mut().try_for_each(add)
    }
}

impl Adder for Cuvee {
    type Graph = Graph;

    fn new(gpu: &Gpu, launches: usize) -> Result<Self> {
        let buffers = (0..launches).map(|_| DeviceBuffer::from_slice(&gpu.cuvee, &ZEROS));
        Ok(Self(gpu.kernel("add_to")?, buffers.collect::<Result<_, _>>()?))
    }

    fn capture(&mut self, gpu: &Gpu) -> Result<Graph> {
        Ok(Graph::capture(gpu.cuvee.device(), |stream| self.launch_all(stream))?.0)
    }

    fn update(&mut self, _: &Gpu, graph: &mut Graph) -> Result<()> {
        Ok(graph.update(|stream| self.launch_all(stream))?)
    }

    fn replay(gpu: &Gpu, graph: &mut Graph) -> Result<()> {
        Ok(graph.replay(&gpu.cuvee)?)
    }

    fn read(&self, gpu: &Gpu) -> Result<Vec<Vec<u32>>> {
        self.1.iter().map(|buffer| Ok(buffer.to_vec(&gpu.cuvee)?)).collect()
    }
}

struct Bare(driver::Kernel, Vec<Memory>);

impl Bare {
    fn record(&self, gpu: &Gpu) -> Result<driver::Template> {
        let Self(kernel, buffers) = self;
        let add = |buffer: &Memory| kernel.launch(&gpu.bare, (1, LEN), [buffer.0, 1, LEN.into()]);
        gpu.bare.record(|| buffers.iter().try_for_each(add))
    }
}

impl Adder for Bare {
    type Graph = driver::Graph;

    fn new(_: &Gpu, launches: usize) -> Result<Self> {
        let buffers = (0..launches).map(|_| Memory::holding(&ZEROS));
        Ok(Self(driver::Kernel::load(c"add_to")?, buffers.collect::<Result<_>>()?))
    }

    fn capture(&mut self, gpu: &Gpu) -> Result<driver::Graph> {
        self.record(gpu)?.instantiate()
    }

    fn update(&mut self, gpu: &Gpu, graph: &mut driver::Graph) -> Result<()> {
        let (template, mut outcome) = (self.record(gpu)?, std::mem::MaybeUninit::uninit());
        call!(cuGraphExecUpdate_v2(graph.0, template.0, outcome.as_mut_ptr()));
        Ok(())
    }

    fn replay(gpu: &Gpu, graph: &mut driver::Graph) -> Result<()> {
        call!(cuGraphLaunch(graph.0, gpu.bare.0));
        Ok(())
    }

    fn read(&self, _: &Gpu) -> Result<Vec<Vec<u32>>> {
        self.1.iter().map(|buffer| buffer.read(ZEROS.len())).collect()
    }
}
