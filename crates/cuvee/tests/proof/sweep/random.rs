//! One failure somewhere in each of the model test's programs.

use super::{OUT_OF_MEMORY, UNKNOWN, on_cpu};
use crate::model::{Program, Rig};
use crate::setting;
use crate::support::device;
use crate::watchdog::supervise;
use cuvee_cpu::control::Watch;

/// About as many as a step makes.
const CALLS_PER_STEP: u64 = 16;

#[test]
fn cpu_only_a_failed_step_of_a_random_program_spoils_nothing_but_its_own_output() {
    on_cpu(|| {
        let (rig, first) = (Rig::new(&device()).unwrap(), setting("CUVEE_MODEL_SEED", 0));
        let mut failed_programs = 0;
        for seed in first..first + setting("CUVEE_SWEEP_PROGRAMS", 100) {
            let (program, watch) = (Program::generate(seed), Watch::process());
            let n =
                fastrand::Rng::with_seed(!seed).u64(..CALLS_PER_STEP * program.steps.len() as u64);
            let status = if seed % 2 == 0 { UNKNOWN } else { OUT_OF_MEMORY };
            supervise(format_args!("status {status} at call {n} of {program}"), || {
                watch.fail_nth(n, status);
                let errors = program.run(&rig);
                failed_programs += errors.len().min(1);
                for error in errors {
                    assert_eq!(error.0, status, "after {:?}: {error}", watch.failed_call());
                }
            });
        }
        assert!(failed_programs > 0);
    });
}
