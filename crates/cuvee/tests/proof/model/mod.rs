//! Random programs over several streams and threads give the result of running them in order.
//!
//! `CUVEE_MODEL_PROGRAMS` says how many to run, and `CUVEE_MODEL_SEED` gives the first one's seed.

mod exported;
mod generate;
mod hold;
mod machine;
mod memory;
mod oracle;
mod program;
mod rig;
mod schedule;
mod steps;
mod texels;
mod work;

pub use exported::{exported, imported};
pub use hold::hold_briefly;
pub use oracle::{assert_same, sum, words};
pub use program::{Program, StreamKind};
pub use rig::Rig;
pub use texels::copy_through_array;

use crate::setting;
use crate::support::{device, in_child};
use crate::watchdog::supervise;
use std::ops::Range;
use std::sync::Mutex;

#[test]
fn random_programs_with_held_streams_give_the_result_of_program_order() {
    let first = setting("CUVEE_MODEL_SEED", 0);
    let end = first + setting("CUVEE_MODEL_PROGRAMS", 150);
    // Programs forget things, so a process runs only a batch of them. Processes that share a GPU
    // slow each other down, and programs that share a CPU device hide each other's races.
    let (batch, processes, programs_at_once) = match cuvee::driver::is_cpu().unwrap() {
        true => (250, std::thread::available_parallelism().unwrap().get(), 1),
        false => (1000, 1, 4),
    };
    share_out((first..end).step_by(batch as usize), processes, |starts| {
        starts.for_each(|start| run_batch(start..end.min(start + batch), programs_at_once));
    });
}

fn run_batch(seeds: Range<u64>, programs_at_once: usize) {
    let (first, count) = (seeds.start.to_string(), (seeds.end - seeds.start).to_string());
    in_child(&[("CUVEE_MODEL_SEED", &first), ("CUVEE_MODEL_PROGRAMS", &count)], || {
        share_out(seeds, programs_at_once, |seeds| {
            let rig = Rig::new(&device()).unwrap();
            for program in seeds.map(Program::generate) {
                supervise(&program, || {
                    let errors = program.run(&rig);
                    assert!(errors.is_empty(), "{}", errors[0]);
                });
                if program.seed % 10 == 0 {
                    println!("reached seed {}", program.seed);
                }
            }
        });
    });
}

/// Runs `work` on this many threads, which take the numbers as they need them.
fn share_out(
    numbers: impl Iterator<Item = u64> + Send,
    threads: usize,
    work: impl Fn(&mut dyn Iterator<Item = u64>) + Sync,
) {
    let numbers = Mutex::new(numbers);
    let work = || work(&mut std::iter::from_fn(|| numbers.lock().unwrap().next()));
    std::thread::scope(|scope| {
        for _ in 0..threads {
            // A child process finds its test by the name of the thread that starts it.
            let name = std::thread::current().name().unwrap().to_owned();
            std::thread::Builder::new().name(name).spawn_scoped(scope, work).unwrap();
        }
    });
}
