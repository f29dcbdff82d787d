use std::sync::atomic::{AtomicBool, Ordering};

use cuvee_exec::FaultKind::*;
use cuvee_exec::{Launch, Module};

use crate::support::{module, run, run_module, shape};

#[test]
fn every_thread_of_a_three_dimensional_grid_runs_once() {
    let step =
        |index, size| format!("mov.u32 b, {size}; mov.u32 c, {index}; mad.lo.u32 a, a, b, c;");
    let axes = ["ctaid.z", "ctaid.y", "ctaid.x", "tid.z", "tid.y", "tid.x"];
    let flatten: String =
        axes.iter().map(|axis| step(format!("%{axis}"), format!("%n{axis}"))).collect();
    let body =
        format!("mov.u32 a, 0; {flatten} mad.wide.u32 w, a, 4, base; red.global.add.u32 [w], 1;");
    for cluster in [None, Some([1, 2, 3])] {
        let words =
            run(&body, Launch { cluster, ..Launch::new([2, 4, 3], [5, 3, 7], &[]) }).words();
        assert!(words.iter().enumerate().all(|(index, &count)| count == u32::from(index < 2520)));
    }
}

#[test]
fn blocks_that_wait_for_each_other_all_make_progress() {
    let body = "atom.global.add.u32 a, [base], 1;
        WAIT: ld.acquire.gpu.u32 a, [base]; setp.lt.u32 p, a, 40 * 33; @p bra WAIT; red.global.add.u32 [base+4], 1;";
    for (threads, cooperative) in [(1, false), (1, true), (3, false), (3, true)] {
        assert_eq!(run(body, Launch { threads, cooperative, ..shape(40, 33) }).words()[1], 40 * 33);
    }
}

#[test]
fn a_lane_may_wait_on_a_plain_load_for_another_lane() {
    let body = "setp.eq.u32 p, tid, 31; @p bra SET;
        WAIT: ld.global.u32 a, [base]; setp.eq.u32 q, a, 0; @q bra WAIT; SET: st.global.u32 [own], 1; st.global.u32 [base], 1;";
    assert_eq!(run(body, Launch { check_races: false, ..shape(1, 32) }).words()[..32], [1; 32]);
}

#[test]
fn an_endless_kernel_can_be_cancelled() {
    let cancel = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let endless = scope.spawn(|| {
            run("AGAIN: bar.sync 0; bra AGAIN;", Launch { cancel: Some(&cancel), ..shape(9, 64) })
        });
        std::thread::sleep(std::time::Duration::from_millis(20));
        cancel.store(true, Ordering::Relaxed);
        endless.join().unwrap().fault(Cancelled, 1, "stopped");
    });
}

#[test]
fn a_fault_ends_the_blocks_that_wait_for_it() {
    let body = "setp.eq.u32 p, block, 3; @p trap;\nWAIT: ld.volatile.u32 a, [base]; setp.eq.u32 p, a, 0; @p bra WAIT;";
    assert_eq!(
        run(body, Launch { threads: 2, ..shape(8, 32) }).fault(Trap, 2, "trap").block,
        Some([3, 0, 0])
    );
}

#[test]
fn a_launch_must_fit_its_kernel() {
    run("", shape(1, 1025)).fault(BadLaunch, 1, "1 to 1024 threads");
    run("", shape(0, 1)).fault(BadLaunch, 1, "a grid of [0, 1, 1]");
    run("", Launch::new([u32::MAX; 3], [1; 3], &[])).fault(BadLaunch, 1, "a grid of");
    run("", Launch { cluster: Some([2, 1, 1]), ..shape(3, 1) }).fault(
        BadLaunch,
        1,
        "whole number of clusters",
    );
    run("", Launch { dynamic_shared_bytes: u32::MAX, ..shape(1, 1) }).fault(
        BadLaunch,
        1,
        "shared memory",
    );
    let bounded = |bound: &str| module("", "").replace("buffer)", &format!("buffer) {bound}"));
    run_module(&bounded(".maxntid 8, 8"), shape(1, 65)).fault(BadLaunch, 1, "1 to 64 threads");
    run_module(&bounded(".reqntid 32"), shape(1, 16)).fault(
        BadLaunch,
        1,
        "requires a block of [32, 1, 1]",
    );
    run_module(&module("", "").replace("buffer)", "buffer, .param .u8 more)"), shape(1, 1))
        .fault(BadLaunch, 1, "9 bytes");
}

#[test]
fn what_the_executor_lacks_is_named_and_spares_the_other_kernels() {
    let cases = [
        ("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 a, a, a, a;", "this shape"),
        ("tex.1d.v4.s32.s32 {a, a, a, a}, [w, {a}], {1};", "offsets"),
        (
            "cp.async.bulk.tensor.3d.global.shared::cta.im2col_no_offs.bulk_group [w, {a, a, a}], [slot];",
            "im2col",
        ),
        ("add.unheard_of.s32 a, a, a;", "`.unheard_of` is not implemented"),
        ("vmad.s32.s32.s32 a, -a, b.h0, c;", "`vmad.s32.s32.s32`"),
        ("mov.u32 a, %pm0;", "%pm0"),
        ("call missing;", "does not define `missing`"),
    ];
    for (instruction, phrase) in cases {
        let ptx = module(".extern .func missing(); .entry other() { ret; }", instruction);
        run_module(&ptx, shape(1, 1)).fault(Unsupported, 2, phrase);
        assert_eq!(Module::parse(ptx.as_bytes()).unwrap().link(&[]).prepare(0), Ok(()));
    }
}

#[test]
fn senseless_instructions_are_refused_before_anything_runs() {
    let cases = [
        ("add.s32 a, b;", "too few"),
        ("not.b32 a, b, c;", "too many"),
        ("add.s64 w, a, w;", "does not fit"),
    ];
    for (instruction, phrase) in cases {
        let ran = run(&format!("st.global.u32 [base], 1;\n{instruction}"), shape(1, 1));
        assert_eq!(ran.words[0], 0);
        ran.fault(Invalid, 3, phrase);
    }
}

#[test]
fn wild_calls_and_endless_recursion_are_faults() {
    run("type: .callprototype _ (); call base, type;", shape(1, 1)).fault(
        BadCall,
        2,
        "not the address",
    );
    run("table: .branchtargets A, A; A: brx.idx tid, table;", shape(1, 3))
        .fault(BadCall, 2, "entry 2");
    let recursive = |frame| {
        module(
            &format!(".func again() {{ .local .b8 stack[{frame}]; call again; }}"),
            "call again;",
        )
    };
    run_module(&recursive(1), shape(1, 2)).fault(StackOverflow, 1, "calls nest");
    run_module(&recursive(9999), shape(1, 2)).fault(StackOverflow, 1, "local memory");
    let uses: String = (0..100).map(|n| format!("add.u32 r{n}, r{n}, 1;")).collect();
    let greedy = format!(".func again() {{ .reg .b32 r<100>; {uses} call again; {uses} }}");
    run_module(&module(&greedy, "call again;"), shape(1, 2)).fault(StackOverflow, 1, "registers");
}

#[test]
fn arguments_and_results_may_be_registers() {
    let function =
        ".func (.reg .u32 sum) plus(.reg .u32 x, .reg .u32 y) { add.u32 sum, x, y; ret; }
        .func (.reg .u32 sum) other_name(.reg .u32 x, .reg .u32 y); .alias other_name, plus;";
    let body = "call (a), plus, (tid, 10); call (a), other_name, (a, a); st.global.u32 [own], a;";
    assert_eq!(run_module(&module(function, body), shape(1, 2)).words()[..2], [20, 22]);
}
