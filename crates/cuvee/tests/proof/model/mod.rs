//! Random programs over several streams and threads give the result of running them in order.
//!
//! `CUVEE_MODEL_PROGRAMS` says how many to run, and `CUVEE_MODEL_SEED` gives the first one's seed.

mod generate;
mod machine;
mod memory;
mod oracle;
mod program;
mod rig;
mod schedule;
mod work;

pub use oracle::{assert_same, sum, words};
pub use program::{Program, StreamKind};
pub use rig::{Rig, hold_briefly};

use crate::setting;
use crate::support::{device, in_child};
use crate::watchdog::supervise;
use std::sync::Mutex;

/// Programs forget things, and a race loses the context, so each process runs only this many.
const BATCH: u64 = 250;

#[test]
fn random_programs_with_held_streams_give_the_result_of_program_order() {
    let first = setting("CUVEE_MODEL_SEED", 0);
    let end = first + setting("CUVEE_MODEL_PROGRAMS", 150);
    let batches = Mutex::new((first..end).step_by(BATCH as usize));
    let next_batch = || batches.lock().unwrap().next();
    let run_batches = || {
        while let Some(first) = next_batch() {
            run_batch(first, BATCH.min(end - first));
        }
    };
    // Processes that share a GPU only slow each other down.
    let is_cpu = cuvee::driver::is_cpu().unwrap();
    let processes = if is_cpu { std::thread::available_parallelism().unwrap().get() } else { 1 };
    std::thread::scope(|scope| {
        for _ in 0..processes {
            // A child finds its test by the name of the thread that starts it.
            let name = std::thread::current().name().unwrap().to_owned();
            std::thread::Builder::new().name(name).spawn_scoped(scope, run_batches).unwrap();
        }
    });
}

fn run_batch(first: u64, count: u64) {
    let (seed, programs) = (first.to_string(), count.to_string());
    in_child(&[("CUVEE_MODEL_SEED", &seed), ("CUVEE_MODEL_PROGRAMS", &programs)], || {
        let rig = Rig::new(&device()).unwrap();
        for seed in first..first + count {
            let program = Program::generate(seed);
            supervise(&program, || {
                let errors = program.run(&rig);
                assert!(errors.is_empty(), "{}", errors[0]);
            });
        }
    });
}
