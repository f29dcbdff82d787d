//! Fails the n-th driver call, for every n, in programs that between them use every feature.
//!
//! `CUVEE_SWEEP_STRIDE=1` tries every n. The default tries a share of them.

mod chapters;
mod handed_back;
mod random;

use crate::setting;
use crate::support::in_child;
use crate::watchdog::supervise;
use cuvee::{Device, Result, driver, finish_drops, sys};
use cuvee_cpu::control::{Watch, census};
use std::sync::Arc;

type Chapter = fn(&Arc<Device>) -> Result<()>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Failure {
    Passing(sys::CUresult),
    Fatal,
}

const UNKNOWN: sys::CUresult = sys::cudaError_enum_CUDA_ERROR_UNKNOWN;
const OUT_OF_MEMORY: sys::CUresult = sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY;

const TEXTURES: &str = "textures and surfaces";

/// Helper threads make a run's number of calls vary, so one run with too few proves nothing.
const SHORT_RUNS_AT_THE_END: u32 = 4;

fn on_cpu(body: impl FnOnce()) {
    // A lost context cannot give its pool back, and there are hundreds of them.
    let memory = ("CUVEE_CPU_MEMORY", "1000000000000");
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", ""), memory], body);
}

fn sweep(chapter: Chapter) {
    let stride = setting("CUVEE_SWEEP_STRIDE", 7);
    on_cpu(|| {
        // Libraries load into the primary context, whose own set-up is no leak.
        supervise("a run with no failure", || chapter(&Device::new(0).unwrap()).unwrap());
        // Running out of memory would empty its cache, and so change the census.
        Device::new(0).unwrap().trim().unwrap();
        let failures = [Failure::Passing(UNKNOWN), Failure::Passing(OUT_OF_MEMORY), Failure::Fatal];
        for (first, failure) in failures.into_iter().enumerate() {
            let mut short_runs = 0;
            for n in (first as u64 % stride..).step_by(stride as usize) {
                let case = format!("the run with {failure:?} at call {n}");
                short_runs += u32::from(!supervise(case, || run(chapter, failure, n)));
                if short_runs == SHORT_RUNS_AT_THE_END {
                    assert!(n > 20, "the chapter makes hardly any calls");
                    println!("swept {n} calls with {failure:?}");
                    break;
                }
            }
        }
    });
}

/// Runs the chapter in a new context, drops everything, and says whether the failure came.
fn run(chapter: Chapter, failure: Failure, n: u64) -> bool {
    let (table, mut context) = (driver::table().unwrap(), std::ptr::null_mut());
    finish_drops();
    // SAFETY: the call only writes its answer.
    assert_eq!(unsafe { (table.cuCtxCreate)(&mut context, 0, 0) }, 0);
    // SAFETY: the context is destroyed after all that was made from it.
    let device = unsafe { Device::borrow_raw(context.cast(), 0, 0) };
    let (before, watch) = (census(), Watch::process());
    match failure {
        Failure::Passing(status) => watch.fail_nth(n, status),
        Failure::Fatal => watch.lose_context_at_nth(n, context),
    }

    if let Err(error) = chapter(&device) {
        let call = watch.failed_call().unwrap_or_else(|| panic!("nothing was injected: {error}"));
        match failure {
            Failure::Passing(status) => assert_eq!(error.0, status, "after {call}: {error}"),
            Failure::Fatal => assert!(error.is_context_lost(), "after {call}: {error}"),
        }
    }
    if let Some(call) = watch.failed_call().filter(|_| failure != Failure::Fatal) {
        chapter(&device).unwrap_or_else(|error| panic!("no recovery from {call}: {error}"));
    }
    drop(device);
    finish_drops();

    let (call, mut refusals) = (watch.failed_call(), watch.refusals());
    drop(watch);
    if failure != Failure::Fatal {
        // SAFETY: the context is live. A race or a use after free would have lost it.
        let health = unsafe { ((table.cuCtxSetCurrent)(context), (table.cuCtxSynchronize)()) };
        assert_eq!(health, (0, 0), "after {call:?}");
        // Addresses cannot be freed while they are still mapped.
        refusals.retain(|(name, _)| gives_back(name) && call != Some("cuMemUnmap"));
        assert_eq!(refusals, [], "after {call:?}");
        if !call.is_some_and(gives_back) {
            let mut after = census();
            // A texture can be destroyed only once its context has been entered.
            if let Some("cuCtxGetCurrent" | "cuCtxSetCurrent") = call {
                after.insert(TEXTURES, before[TEXTURES]);
            }
            assert_eq!(after, before, "after {call:?}");
        }
    }
    // SAFETY: nothing that was made from it is left.
    assert_eq!(unsafe { (table.cuCtxDestroy)(context) }, 0);
    handed_back::assert_untouched();
    call.is_some()
}

fn gives_back(call: &str) -> bool {
    let words = ["Free", "Destroy", "Unload", "Unregister", "Unmap", "Release"];
    words.iter().any(|word| call.contains(word))
}

macro_rules! sweeps {
    ($($test:ident: $chapter:ident;)*) => {$(
        #[test]
        fn $test() {
            sweep(chapters::$chapter);
        }
    )*};
}

sweeps! {
    cpu_only_any_call_may_fail_while_using_two_devices: devices;
    cpu_only_any_call_may_fail_while_allocating: resources;
    cpu_only_any_call_may_fail_with_host_visible_memory: host_memory;
    cpu_only_any_call_may_fail_in_a_copy: copies;
    cpu_only_any_call_may_fail_while_ordering_streams: streams;
    cpu_only_any_call_may_fail_while_awaiting: futures;
    cpu_only_any_call_may_fail_while_loading_and_launching: code;
    cpu_only_any_call_may_fail_in_an_algorithm: algorithms;
    cpu_only_any_call_may_fail_in_a_graph: graphs;
    cpu_only_any_call_may_fail_in_a_loop_on_the_device: loops;
    cpu_only_any_call_may_fail_between_replays_that_report: reports;
    cpu_only_any_call_may_fail_while_nesting_and_editing_graphs: nested_graphs;
    cpu_only_any_call_may_fail_with_arrays_and_textures: textures;
    cpu_only_any_call_may_fail_with_other_apis_memory: other_apis;
    cpu_only_any_call_may_fail_in_a_partition: partitions;
    cpu_only_any_call_may_fail_in_interop: interop;
}
