//! No random kernel that the checks accept may race, stray, miss a barrier or give a wrong result.
//!
//! `CUVEE_KERNELS` sets how many must be accepted and run, and `CUVEE_KERNELS_SEED` the first seed.
//! A failure prints its seed, its launch, and the smallest kernel that still shows it.

mod generate;
mod launch;
mod print;
#[path = "../runtime/support/process.rs"]
#[allow(dead_code)]
mod process;
mod program;
mod record;
mod reference;
mod shrink;
mod trial;

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use cuvee::kernel::raw::checked::Guarantee;
use reference::Stop;
use trial::{Bench, Case, Fault, Verdict};

/// A long run goes on after a fault, up to so many.
const MOST_FAULTS: usize = 5;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// Ends the process if no new seed is sent for two minutes.
fn watchdog() -> Sender<u64> {
    let (sender, seeds) = mpsc::channel();
    std::thread::spawn(move || {
        let mut last = 0;
        loop {
            match seeds.recv_timeout(Duration::from_secs(120)) {
                Ok(seed) => last = seed,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        eprintln!("seed {last} hangs:\n{}", Case::new(last).program);
        std::process::abort();
    });
    sender
}

fn describe(bench: &mut Bench, mut case: Case, (mut fault, mut launch): (Fault, usize)) -> String {
    // A fault on a GPU ends its context, so nothing more can be tried there.
    if cuvee::driver::is_cpu().unwrap() || !matches!(fault, Fault::Device(_)) {
        case.program = shrink::shrink(case.program.clone(), |program| {
            let found = bench.try_case(&Case { program: program.clone(), ..case.clone() }).err();
            let found = found.filter(|found| discriminant(&found.0) == discriminant(&fault));
            found.map(|found| (fault, launch) = found).is_some()
        });
    }
    let launch::Launch { grid, numbers, arrays, offsets, unwritten, .. } = &case.launches[launch];
    let layouts: BTreeMap<_, _> =
        arrays.iter().map(|(array, (layout, _))| (array, layout)).collect();
    format!(
        "{fault}\nin launch {launch}: grid {grid:?}, numbers {numbers:?}, offsets {offsets:?}, \
         unwritten {unwritten:?}, {layouts:?}\n{}",
        case.program
    )
}

#[test]
fn accepted_kernels_are_sound_and_right() {
    let (wanted, first) = (setting("CUVEE_KERNELS", 200), setting("CUVEE_KERNELS_SEED", 0));
    let (mut bench, watchdog) = (Bench::new(None), watchdog());
    let (mut kernels, mut launches) = (BTreeMap::new(), BTreeMap::new());
    let (mut seed, mut ran, mut faults) = (first, 0, 0);
    while ran < wanted && faults < MOST_FAULTS {
        let case = Case::new(seed);
        watchdog.send(seed).unwrap();
        match bench.try_case(&case) {
            Ok(verdicts) => {
                let best = *verdicts.iter().max().unwrap();
                ran += u64::from(best >= Verdict::Ran);
                *kernels.entry(best).or_insert(0) += 1;
                verdicts.into_iter().for_each(|it| *launches.entry(it).or_insert(0) += 1);
            }
            Err(fault) => {
                println!("seed {seed}: {}", describe(&mut bench, case, fault));
                faults += 1;
            }
        }
        seed += 1;
    }
    println!(
        "seeds {first}..{seed}\nkernels, by their best launch: {kernels:?}\nlaunches: {launches:?}"
    );
    assert_eq!(faults, 0);
    if wanted >= 100 {
        let share = |verdict| 100 * kernels.get(&verdict).unwrap_or(&0) / (seed - first);
        assert!(share(Verdict::Refused) >= 15, "few kernels come near the line");
        assert!(share(Verdict::Agreed) >= 25, "few kernels are accepted");
    }
}

/// With one check off, the CPU device must report what that check is there to prevent. To save time,
/// a kernel is tried only if the reference finds `hazard` in it, or if that is empty.
#[track_caller]
fn assert_is_needed(guarantee: Guarantee, hazard: &str, report: &str) {
    process::in_child(&[("CUVEE_DRIVER", "cpu")], || {
        let mut bench = Bench::new(Some(guarantee));
        let is_promising = |Case { program, launches, .. }: &Case| {
            let found = launches[0].grid.map(|grid| reference::run(program, &launches[0], grid));
            matches!(found, Some(Err(Stop::Hazard(found))) if found.contains(hazard))
        };
        let mut cases = (0..3000).map(Case::new).filter(|it| hazard.is_empty() || is_promising(it));
        let is_reported = |case| matches!(bench.try_case(&case), Err((Fault::Device(it), _)) if it.contains(report));
        assert!(cases.any(is_reported), "no kernel has shown it");
    });
}

#[test]
fn without_bounds_a_kernel_strays() {
    assert_is_needed(Guarantee::Bounds, "", "out of bounds");
}

#[test]
fn without_ownership_blocks_race() {
    assert_is_needed(Guarantee::RacesBetweenBlocks, "race on (Output", "global-memory race");
}

#[test]
fn without_the_simulation_threads_race() {
    assert_is_needed(Guarantee::RacesInBlock, "race on (Shared", "shared-memory race");
}

#[test]
fn without_uniformity_a_barrier_diverges() {
    assert_is_needed(Guarantee::Barriers, "wait for", "divergent barrier");
}

#[test]
fn without_zeroing_shared_memory_is_read_unwritten() {
    assert_is_needed(Guarantee::Zeroing, "", "read of unwritten memory");
}

#[test]
fn without_coverage_an_output_stays_unwritten() {
    assert_is_needed(Guarantee::Coverage, "", "reads unwritten memory");
}
