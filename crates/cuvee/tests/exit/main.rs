//! A real `main` returns with work in flight, and with buffers in a static and a thread-local.
//!
//! It has no test harness, as that would run the body on another thread and then call `exit`.
//! `CUVEE_TEST_EXIT_RUNS` sets how often it is tried.

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, Graph, ManagedBuffer, PinnedHostBuffer, Result, Stream};
use std::cell::RefCell;
use std::env;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::task::{Context, Waker};

const NAME: &str = "a_process_returns_from_main_with_statics_and_work_in_flight";
const CHILD: &str = "CUVEE_TEST_CHILD";

type Everything = (Arc<Stream>, Graph, DeviceBuffer<u32>, PinnedHostBuffer<u32>, cuvee::Finished);

static GLOBAL: Mutex<Option<Everything>> = Mutex::new(None);

thread_local! {
    // It is made before the driver's own thread-locals, and so is destroyed after them.
    static LOCAL: RefCell<Option<Everything>> = const { RefCell::new(None) };
}

/// One of each kind of handle, with work queued and each helper thread called for.
fn busy(device: &Arc<Device>) -> Result<Everything> {
    let stream = device.new_stream()?;
    let mut data = DeviceBuffer::from_slice(&stream, &vec![0_u32; 1 << 17])?;
    let (mut graph, ()) = Graph::capture(device, |capture| data.fill(capture, 1))?;
    let mut managed = ManagedBuffer::<u32>::zeroed(device, 100)?;
    let mut pinned = PinnedHostBuffer::register(device, vec![0; data.len()])?;
    managed.on_device_mut().fill(&stream, 2)?;
    (0..20).try_for_each(|_| graph.replay(&stream))?;
    data.copy_to_pinned_host_async(&stream, &mut pinned)?;
    let total = data.iter().sum(stream.deferred())?;
    stream.enqueue_host(move || drop((total, managed)))?;
    let mut finished = stream.finished();
    drop(std::pin::pin!(&mut finished).poll(&mut Context::from_waker(Waker::noop())));
    Ok((stream, graph, data, pinned, finished))
}

fn main() -> Result<()> {
    if env::var_os(CHILD).is_some() {
        LOCAL.set(None);
        let device = Device::new(0)?;
        *GLOBAL.lock().unwrap() = Some(busy(&device)?);
        LOCAL.set(Some(busy(&device)?));
        return busy(&device).map(drop);
    }
    let first = env::args().nth(1).unwrap_or_default();
    if first == "--list" {
        println!("{NAME}: test");
    } else if first.starts_with('-') || NAME.contains(&first) {
        let runs = env::var("CUVEE_TEST_EXIT_RUNS").map_or(100, |runs| runs.parse().unwrap());
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let run_once = || {
            let output =
                Command::new(env::current_exe().unwrap()).env(CHILD, "1").output().unwrap();
            assert!(output.status.success(), "{output:?}");
        };
        std::thread::scope(|scope| {
            for core in 0..cores {
                scope.spawn(move || (core..runs).step_by(cores).for_each(|_| run_once()));
            }
        });
        println!("test {NAME} ... ok ({runs} runs)");
    }
    Ok(())
}
