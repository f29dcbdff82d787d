use cuvee_exec::FaultKind::{
    AsyncHazard, DivergentBarrier, Invalid, Misaligned, OutOfBounds, SharedRace,
};
use cuvee_exec::Launch;

use crate::support::{run, shape};

/// Gives each thread's word of the buffer its index plus one.
const NUMBER: &str = "add.u32 a, tid, 1; st.global.u32 [own], a; bar.sync 0;";
const COPY: &str = "cp.async.ca.shared.global [slot], [own], 4; cp.async.commit_group;";

#[test]
fn a_small_copy_arrives_only_when_its_group_is_waited_for() {
    let body = |wait: &str| {
        format!(
            "{NUMBER} {COPY} cp.async.ca.shared.global [slot+512], [own], 4; cp.async.commit_group; {wait}
            ld.shared.u32 a, [slot]; st.global.u32 [own+1024], a;
            ld.shared.u32 a, [slot+512]; st.global.u32 [own+2048], a;"
        )
    };
    let launch = shape(1, 64);
    assert_eq!(run(&body("cp.async.wait_group 0;"), launch).words()[512 + 63], 64);
    run(&body("cp.async.wait_group 1;"), launch).fault(AsyncHazard, 4, "copy at PTX line 2");
    run(&body("bar.sync 0;"), launch).fault(AsyncHazard, 3, "no wait separates a 4-byte read");
    let unchecked =
        run(&body("cp.async.wait_group 1;"), Launch { check_races: false, ..launch }).words();
    assert_eq!((unchecked[256 + 63], unchecked[512 + 63]), (64, 0));
}

#[test]
fn a_wait_covers_only_committed_copies_and_only_the_threads_own() {
    let uncommitted = "cp.async.ca.shared.global [slot], [own], 4; cp.async.wait_group 0;\nld.shared.u32 a, [slot];";
    run(uncommitted, shape(1, 32)).fault(AsyncHazard, 3, "");
    let neighbours = |barrier: &str| {
        format!("{COPY} bar.sync 0; cp.async.wait_all; {barrier}\nld.shared.u32 a, [room];")
    };
    assert_eq!(run(&neighbours("bar.sync 0;"), shape(3, 64)).outcome.fault, None);
    run(&neighbours(""), shape(1, 64)).fault(SharedRace, 3, "a write by thread (0, 0, 0)");
}

#[test]
fn a_copy_may_not_start_while_others_still_read_its_place() {
    run(&format!("ld.shared.u32 a, [room];\n{COPY}"), shape(1, 32)).fault(
        SharedRace,
        3,
        "a read by",
    );
}

#[test]
fn a_kernel_that_never_waits_takes_bounded_memory() {
    let body =
        format!("mov.u32 b, 0; MORE: {COPY} add.u32 b, b, 1; setp.lt.u32 p, b, 6000; @p bra MORE;");
    assert_eq!(run(&body, shape(2, 32)).outcome.fault, None);
}

#[test]
fn a_bulk_load_arrives_with_its_barriers_phase() {
    let body = |bytes: u32, parity: u32| {
        format!(
            "{NUMBER} setp.eq.u32 p, tid, 33; @p mbarrier.init.shared.b64 [room+512], 1; bar.sync 0;
            @p mbarrier.arrive.expect_tx.shared.b64 _, [room+512], {bytes};
            @p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [room], [base], {bytes}, [room+512];
            bar.sync 0; WAIT: mbarrier.try_wait.parity.shared.b64 q, [room+512], {parity}; @!q bra WAIT;
            ld.shared.u32 a, [slot]; st.global.u32 [own+1024], a;"
        )
    };
    assert_eq!(run(&body(256, 0), shape(1, 64)).words()[256 + 63], 64);
    run(&body(256, 1), shape(1, 64)).fault(AsyncHazard, 6, "copy at PTX line 4");
    run(&body(24, 0), shape(1, 64)).fault(Misaligned, 4, "not a multiple of 16");
    run(&body(2048, 0), shape(1, 64)).fault(OutOfBounds, 4, "`room`");
}

#[test]
fn a_barrier_counts_small_copies_which_pad_with_zeros() {
    let body = "st.global.u32 [own], -1; setp.eq.u32 p, tid, 0; @p mbarrier.init.shared.b64 [room+1016], 64;
        bar.sync 0; min.u32 b, tid, 4;
        cp.async.ca.shared.global [slot], [own], 4, b; cp.async.mbarrier.arrive.noinc.shared.b64 [room+1016];
        cp.async.ca.shared.global [slot+128], [own], 4, p; cp.async.mbarrier.arrive.shared.b64 [room+1016];
        mbarrier.arrive.shared.b64 w, [room+1016];
        WAIT: mbarrier.test_wait.shared.b64 q, [room+1016], w; @!q bra WAIT;
        ld.shared.v2.u32 {a, b}, [room+128]; ld.shared.u32 c, [slot];
        st.global.u32 [own+1024], c; st.global.v2.u32 [base+2048], {a, b};";
    let words = run(body, shape(1, 32)).words();
    assert_eq!(words[256..261], [0, 0xff, 0xffff, 0xff_ffff, u32::MAX]);
    assert_eq!(words[512..514], [0, u32::MAX]);
}

#[test]
fn blocks_of_a_cluster_copy_and_reduce_into_each_other() {
    let signal = "mbarrier::complete_tx::bytes";
    let body = format!(
        "mad.lo.u32 a, block, 100, tid; st.shared.u32 [slot], a; st.shared.u32 [slot+256], 1000;
        setp.eq.u32 p, tid, 0; @p mbarrier.init.shared.b64 [room+512], 1;
        @p mbarrier.arrive.expect_tx.shared.b64 _, [room+512], 260;
        fence.proxy.async; barrier.cluster.arrive; barrier.cluster.wait;
        xor.b32 a, block, 1; mapa.shared::cluster.u32 a, slot, a;
        @p cp.async.bulk.shared::cluster.shared::cta.{signal} [a+128], [room], 128, [a+512];
        @p cp.reduce.async.bulk.shared::cluster.shared::cta.{signal}.add.u32 [a+256], [room], 128, [a+512];
        @p red.async.relaxed.cluster.shared::cluster.{signal}.add.u32 [a+256], 7, [a+512];
        WAIT: mbarrier.try_wait.parity.shared.b64 q, [room+512], 0; @!q bra WAIT;
        ld.shared.u32 a, [slot+128]; ld.shared.u32 b, [slot+256]; add.u32 a, a, b;
        mad.wide.u32 w, block, 128, own; st.global.u32 [w], a; barrier.cluster.arrive; barrier.cluster.wait;"
    );
    let words = run(&body, Launch { cluster: Some([2, 1, 1]), ..shape(2, 32) }).words();
    assert_eq!([words[0], words[1], words[32 + 31]], [1207, 1202, 1062]);
}

#[test]
fn a_bulk_store_needs_a_fence_before_it_and_a_wait_after() {
    let body = |fence: &str, wait: &str| {
        format!(
            "st.shared.u32 [slot], tid; {fence} bar.sync 0; setp.eq.u32 p, tid, 0;
            @p cp.async.bulk.global.shared::cta.bulk_group [base], [room], 256; cp.async.bulk.commit_group;
            {wait} bar.sync 0; st.shared.u32 [slot], 99;
            ld.global.u32 a, [own]; st.global.u32 [own+1024], a;"
        )
    };
    let (fence, launch) = ("fence.proxy.async;", shape(1, 64));
    assert_eq!(run(&body(fence, "cp.async.bulk.wait_group 0;"), launch).words()[256 + 63], 63);
    run(&body("", ""), launch).fault(AsyncHazard, 3, "no `fence.proxy.async` separates");
    run(&body(fence, ""), launch).fault(AsyncHazard, 4, "an asynchronous read at PTX line 3");
    run(&body(fence, "cp.async.bulk.wait_group.read 0;"), launch).fault(
        AsyncHazard,
        5,
        "offset 0 in buffer",
    );
}

/// Multiplies matrices of ones, so that each result is 16.
fn product(before: &str, after: &str) -> String {
    format!(
        ".reg .b32 d<4>; st.shared.u32 [slot], 0x3c003c00; mov.u32 a, room; shr.u32 a, a, 4; cvt.u64.u32 w, a; {before}
        wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {{d0, d1, d2, d3}}, w, w, 0, 1, 1, 0, 0;
        wgmma.commit_group.sync.aligned; mov.b32 c, d3; {after}
        st.global.u32 [own], c;"
    )
}

#[test]
fn a_warpgroups_product_needs_its_fences_and_its_wait() {
    let ready = "fence.proxy.async; bar.sync 0; wgmma.fence.sync.aligned;";
    let (wait, launch) = ("wgmma.wait_group.sync.aligned 0;", shape(1, 128));
    assert_eq!(run(&product(ready, wait), launch).words()[..128], [16f32.to_bits(); 128]);
    let faults = [
        (
            ready,
            "wgmma.wait_group.sync.aligned 1;",
            5,
            "use of a result from the `wgmma` at PTX line 3",
        ),
        (ready, "bar.sync 0; st.shared.u32 [slot], 0;", 4, "an asynchronous read at PTX line 3"),
        ("bar.sync 0; wgmma.fence.sync.aligned;", wait, 3, "no `fence.proxy.async`"),
        ("fence.proxy.async; bar.sync 0;", wait, 3, "no `wgmma.fence`"),
    ];
    for (before, after, line, phrase) in faults {
        run(&product(before, after), launch).fault(AsyncHazard, line, phrase);
    }
}

#[test]
fn matrix_instructions_need_the_whole_warp_and_valid_rows() {
    let load = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {a}, [b];";
    run(&format!("mov.u32 b, room; {load}"), shape(1, 20)).fault(DivergentBarrier, 2, "whole warp");
    run(&format!("mov.u32 b, slot; {load}"), shape(1, 32)).fault(Misaligned, 2, "16-byte read");
}

#[test]
fn memory_that_is_no_tensor_map_is_named() {
    let body = "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [base, {tid}], [room];";
    run(body, shape(1, 1)).fault(Invalid, 2, "its tile's sides must be 1 to 256");
}
