use cuvee_exec::FaultKind::DivergentBarrier;

use crate::support::{run, shape};

fn two_barriers(limit: u32, barrier: &str) -> String {
    format!(
        "setp.lt.u32 p, tid, {limit}; @p bra OTHER;\n{barrier} 0; ret;\nOTHER: {barrier} 0; st.global.u32 [own], 1;"
    )
}

#[test]
fn threads_must_meet_at_the_same_aligned_barrier() {
    run(&two_barriers(16, "bar.sync"), shape(1, 32)).fault(
        DivergentBarrier,
        4,
        "other lanes of the warp wait at PTX line 3",
    );
    run(&two_barriers(32, "bar.sync"), shape(1, 64)).fault(
        DivergentBarrier,
        3,
        "other warps wait at the barrier at PTX line 4",
    );
}

#[test]
fn an_unaligned_barrier_may_be_reached_from_two_places() {
    assert_eq!(run(&two_barriers(40, "barrier.sync"), shape(1, 64)).words()[39..41], [1, 0]);
}

#[test]
fn going_round_a_barrier_is_reported() {
    for limit in [16, 32] {
        let body = format!(
            "setp.ge.u32 p, tid, {limit}; @p bra AFTER;\nbar.sync 0;\nAFTER: st.global.u32 [own], 1;"
        );
        let fault = run(&body, shape(1, 64)).fault(DivergentBarrier, 3, "went on to PTX line 4");
        assert_eq!(fault.thread, Some([limit, 0, 0]));
    }
}

#[test]
fn a_barrier_in_a_loop_of_uneven_length_is_reported() {
    let body = "mov.u32 a, 0;\nLOOP: bar.sync 0; add.u32 a, a, 1; setp.le.u32 p, a, tid; @p bra LOOP;\nst.global.u32 [own], a;";
    run(body, shape(1, 8)).fault(DivergentBarrier, 3, "skipped");
}

#[test]
fn returning_before_a_barrier_is_allowed() {
    let body = "setp.ge.u32 p, tid, 40; @p bra IDLE; bar.red.popc.u32 a, 0, !p; st.global.u32 [own], a; ret;
        IDLE: st.global.u32 [own], 7;";
    assert_eq!(run(body, shape(2, 96)).words()[39..41], [40, 7]);
}

#[test]
fn deadlocks_are_reported() {
    run("shr.u32 a, tid, 5; bar.sync a, 64;", shape(1, 64)).fault(
        DivergentBarrier,
        2,
        "never completes",
    );
    let body = "setp.lt.u32 p, tid, 4; @p bra OTHER; bar.sync 0; ret;\nOTHER: shfl.sync.idx.b32 a, tid, 0, 31, -1;";
    run(body, shape(1, 32)).fault(DivergentBarrier, 3, "lanes 0xfffffff0 are in the member mask");
}

#[test]
fn lanes_meet_again_after_a_branch_wherever_its_blocks_lie() {
    let body = "setp.lt.u32 p, tid, 5; @p bra COLD;
        JOIN: activemask.b32 a; st.global.u32 [own], a; ret;
        COLD: add.u32 b, b, 1; setp.lt.u32 q, b, tid; @q bra COLD; bra JOIN;";
    assert_eq!(run(&format!("mov.u32 b, 0; {body}"), shape(1, 32)).words()[..32], [u32::MAX; 32]);
}
