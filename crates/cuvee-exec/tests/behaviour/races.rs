use cuvee_exec::FaultKind::SharedRace;
use cuvee_exec::Launch;

use crate::support::{run, shape};

/// Each thread writes its slot and then reads that of thread `tid ^ partner`.
fn exchange(partner: u32, between: &str) -> String {
    format!(
        "st.shared.u32 [slot], tid; {between}
        xor.b32 a, tid, {partner}; mov.u32 b, room; mad.lo.u32 a, a, 4, b; ld.shared.u32 c, [a];
        st.global.u32 [own], c;"
    )
}

#[test]
fn a_missing_barrier_between_warps_names_both_threads() {
    let fault = run(&exchange(32, ""), shape(1, 64)).fault(
        SharedRace,
        2,
        "a read by thread (0, 0, 0) at PTX line 3",
    );
    assert_eq!(fault.thread, Some([32, 0, 0]));
    run(&exchange(32, "bar.warp.sync -1;"), shape(1, 64)).fault(SharedRace, 2, "`room`");
    assert_eq!(run(&exchange(32, "bar.sync 0;"), shape(5, 64)).words()[1], 33);
}

#[test]
fn lanes_of_one_warp_need_a_barrier_that_includes_both() {
    run(&exchange(1, ""), shape(1, 32)).fault(SharedRace, 3, "a write by thread (1, 0, 0)");
    let by_halves = "setp.lt.u32 p, tid, 16; selp.b32 c, 0xffff, 0xffff0000, p; bar.warp.sync c;";
    assert_eq!(run(&exchange(1, by_halves), shape(1, 32)).words()[2], 3);
    run(&exchange(16, by_halves), shape(1, 32)).fault(SharedRace, 3, "thread (16, 0, 0)");
}

#[test]
fn overwriting_what_others_may_still_read_is_a_race() {
    let body = exchange(32, "bar.sync 0;") + "\nst.shared.u32 [slot], 99;";
    run(&body, shape(1, 64)).fault(SharedRace, 3, "a write by thread (0, 0, 0) at PTX line 5");
    let broadcast = "ld.shared.u32 a, [room]; bar.warp.sync -1; setp.eq.u32 p, tid, 63;\n@p st.shared.u32 [room], 1;";
    run(broadcast, shape(1, 64)).fault(SharedRace, 3, "a read by");
}

#[test]
fn racing_writes_matter_once_the_word_is_read() {
    let (write, read) = ("st.shared.u32 [room], tid; bar.sync 0;", "\nld.shared.u32 a, [room];");
    assert_eq!(run(write, shape(2, 64)).outcome.fault, None);
    run(&format!("{write}{read}"), shape(1, 64)).fault(
        SharedRace,
        3,
        "the writes by thread (62, 0, 0) at PTX line 2",
    );
}

#[test]
fn setting_one_flag_from_many_threads_is_allowed() {
    let body =
        "st.shared.u32 [room], 1; bar.sync 0; ld.shared.u32 a, [room]; st.global.u32 [own], a;";
    assert_eq!(run(body, shape(2, 96)).words()[95], 1);
}

#[test]
fn atomics_race_with_plain_accesses_but_not_with_each_other() {
    let count = |first: &str, second: &str| {
        format!(
            "setp.eq.u32 p, tid, 0; @p st.shared.u32 [room], 0; {first}
            red.shared.add.u32 [room], 1; {second}
            @p ld.shared.u32 a, [room]; @p st.global.u32 [base], a;"
        )
    };
    assert_eq!(run(&count("bar.sync 0;", "bar.sync 0;"), shape(1, 64)).words()[0], 64);
    run(&count("bar.warp.sync -1;", "bar.sync 0;"), shape(1, 64)).fault(
        SharedRace,
        3,
        "a write by thread (0, 0, 0)",
    );
    run(&count("bar.sync 0;", ""), shape(1, 64)).fault(SharedRace, 4, "");
}

#[test]
fn neighbouring_bytes_belong_to_different_threads() {
    let body = "mov.u32 a, room; add.u32 a, a, tid; st.shared.u8 [a], tid; ld.shared.u8 b, [a]; st.global.u32 [own], b;";
    assert_eq!(run(body, shape(1, 64)).words()[63], 63);
}

#[test]
fn a_flag_orders_accesses_only_with_a_fence() {
    let message = |fence: &str| {
        format!(
            "st.shared.u32 [slot], 0; bar.sync 0; setp.eq.u32 p, tid, 32; @p st.shared.u32 [room+4], 5; {fence}
            @p st.volatile.shared.u32 [room], 1; setp.ne.u32 q, tid, 0; @q ret;
            WAIT: ld.volatile.shared.u32 a, [room]; setp.eq.u32 q, a, 0; @q bra WAIT;
            ld.shared.u32 a, [room+4]; st.global.u32 [base], a;"
        )
    };
    assert_eq!(run(&message("@p membar.cta;"), shape(1, 64)).words()[0], 5);
    run(&message(""), shape(1, 64)).fault(SharedRace, 5, "thread (32, 0, 0)");
}

#[test]
fn another_blocks_shared_memory_needs_the_clusters_barrier() {
    let body = |between: &str| {
        format!(
            "st.shared.u32 [slot], block; {between} xor.b32 a, block, 1; mapa.shared::cluster.u32 a, slot, a;
            ld.shared::cluster.u32 b, [a]; mad.wide.u32 w, block, 4, base; st.global.u32 [w], b;"
        )
    };
    let launch = Launch { cluster: Some([2, 1, 1]), ..shape(2, 32) };
    assert_eq!(
        run(&body("barrier.cluster.arrive; barrier.cluster.wait;"), launch).words()[..2],
        [1, 0]
    );
    run(&body("bar.sync 0;"), launch).fault(SharedRace, 3, "of the cluster's block 1");
}

#[test]
fn the_check_can_be_turned_off() {
    assert_eq!(run(&exchange(1, ""), Launch { check_races: false, ..shape(1, 32) }).words()[0], 1);
}
