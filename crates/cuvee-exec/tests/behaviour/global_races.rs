use cuvee_exec::FaultKind::{DivergentBarrier, GlobalRace, SharedRace};
use cuvee_exec::Launch;

use crate::support::{module, run, run_module, shape};

/// Each thread writes its word and then reads that of thread `tid ^ partner`.
fn exchange(partner: u32, between: &str) -> String {
    format!(
        "st.global.u32 [own], tid; {between}
        xor.b32 a, tid, {partner}; mad.wide.u32 w, a, 4, base; ld.global.u32 c, [w];
        st.global.u32 [own+1024], c;"
    )
}

#[test]
fn threads_of_a_block_need_a_barrier_that_includes_both() {
    assert_eq!(run(&exchange(32, "bar.sync 0;"), shape(1, 64)).words()[257], 33);
    let other = "a read by block (0, 0, 0), thread (0, 0, 0) at PTX line 3";
    let fault = run(&exchange(32, "bar.warp.sync -1;"), shape(1, 64)).fault(GlobalRace, 2, other);
    assert_eq!(fault.thread, Some([32, 0, 0]));
    assert!(fault.message.contains("a 4-byte write at offset 128 in buffer"), "{fault}");
    let by_halves = "setp.lt.u32 p, tid, 16; selp.b32 c, 0xffff, 0xffff0000, p; bar.warp.sync c;";
    assert_eq!(run(&exchange(1, by_halves), shape(1, 32)).words()[258], 3);
    run(&exchange(16, by_halves), shape(1, 32)).fault(GlobalRace, 3, "thread (16, 0, 0)");
}

#[test]
fn blocks_race_on_a_word_but_not_on_its_different_bytes() {
    let fault = run("st.global.u32 [own], block;", shape(2, 32));
    assert_eq!(fault.fault(GlobalRace, 2, "a write by block (0, 0, 0)").block, Some([1, 0, 0]));
    let bytes = "cvt.u64.u32 w, block; add.u64 w, w, own; st.global.u8 [w], block;";
    assert_eq!(run(bytes, shape(4, 64)).words()[63], 0x0302_0100);
    run(bytes, shape(5, 64)).fault(GlobalRace, 2, "thread (1, 0, 0)");
}

#[test]
fn a_shift_in_place_is_a_race() {
    let body = "st.global.u32 [own+4096], tid; ld.global.u32 a, [own+4];\nadd.u32 a, a, 1; st.global.u32 [own], a;";
    run(body, shape(1, 32)).fault(GlobalRace, 3, "a read by block (0, 0, 0), thread (0, 0, 0)");
    let first_reads =
        "setp.eq.u32 p, block, 0; @p ld.global.u32 a, [base];\n@!p st.global.u32 [base], 7;";
    run(first_reads, shape(2, 1)).fault(GlobalRace, 3, "at PTX line 2");
}

#[test]
fn many_threads_may_store_one_value_but_not_different_ones() {
    assert_eq!(run("st.global.u32 [base], 1;", shape(20_000, 64)).words()[0], 1);
    run("st.global.u32 [base], tid;", shape(1, 2)).fault(GlobalRace, 2, "thread (0, 0, 0)");
}

#[test]
fn atomics_race_with_ordinary_accesses_but_not_with_each_other() {
    let add = "atom.global.add.u32 a, [base], 1;";
    assert_eq!(run(add, shape(100, 64)).words()[0], 6400);
    let clear = "setp.eq.u32 p, block, 0; @p st.global.u32 [base], 5; bar.sync 0;\n";
    assert_eq!(run(&format!("{clear}{add}"), shape(1, 64)).words()[0], 69);
    run(&format!("{clear}{add}"), shape(2, 64)).fault(GlobalRace, 3, "at PTX line 2");
    let total = format!("{add} bar.sync 0;\nld.global.u32 b, [base];");
    assert_eq!(run(&total, shape(1, 64)).words()[0], 64);
    run(&total, shape(2, 64)).fault(GlobalRace, 2, "a read by block (0, 0, 0)");
}

#[test]
fn the_last_block_sees_what_the_others_fenced() {
    let body = |fence: &str| {
        format!(
            "mad.wide.u32 w, block, 4, base; st.global.u32 [w+4], block; {fence}
            atom.global.inc.u32 a, [base], 99; setp.ne.u32 p, a, 7; @p ret;
            ld.global.u32 a, [base+16]; st.global.u32 [base], a;"
        )
    };
    assert_eq!(run(&body("membar.gl;"), shape(8, 1)).words()[0], 3);
    for fence in ["", "membar.cta;"] {
        run(&body(fence), shape(8, 1)).fault(GlobalRace, 4, "a write by block (3, 0, 0)");
    }
}

#[test]
fn a_released_flag_orders_what_came_before_it_and_nothing_after() {
    let body = |offset: u32| {
        format!(
            "setp.eq.u32 p, block, 0; @p st.global.u32 [base+4], 5;
            @p st.release.gpu.global.u32 [base], 1; @p st.global.u32 [base+8], 6; @p ret;
            WAIT: ld.acquire.gpu.global.u32 a, [base]; setp.eq.u32 q, a, 0; @q bra WAIT;
            ld.global.u32 a, [base+{offset}]; st.global.u32 [base], a;"
        )
    };
    let launch = Launch { threads: 1, ..shape(2, 1) };
    assert_eq!(run(&body(4), launch).words()[0], 5);
    run(&body(8), launch).fault(GlobalRace, 5, "at PTX line 3");
}

#[test]
fn a_flag_with_no_fence_orders_earlier_reads_but_not_earlier_writes() {
    let body = |first: &str| {
        format!(
            "setp.eq.u32 p, block, 0; {first} bar.sync 0; @p st.volatile.global.u32 [base], 1; @p ret;
            WAIT: ld.volatile.global.u32 a, [base]; setp.eq.u32 q, a, 0; @q bra WAIT;
            st.global.u32 [base+4], 7;"
        )
    };
    let launch = Launch { threads: 1, ..shape(2, 1) };
    assert_eq!(run(&body("@p ld.global.u32 b, [base+4];"), launch).words()[1], 7);
    run(&body("@p st.global.u32 [base+4], 5;"), launch).fault(GlobalRace, 4, "a write by block");
}

#[test]
fn reports_name_both_source_lines() {
    let report = |first: &str, second: &str, kind| {
        let body = format!(".loc 1 10 5\n{first}\n.loc 1 20 9\n{second}");
        let ptx = module(r#".file 1 "src/main.rs""#, &body);
        let fault = run_module(&ptx, shape(1, 64)).outcome.fault.unwrap();
        let text = fault.to_string();
        assert!(fault.kind == kind && text.contains("(src/main.rs:10)"), "{text}");
        assert!(text.contains("(src/main.rs:20)"), "{text}");
    };
    report("st.global.u32 [own], 1;", "ld.global.u32 a, [own+4];", GlobalRace);
    report("st.shared.u32 [slot], 1;", "ld.shared.u32 a, [slot+4];", SharedRace);
    report("setp.lt.u32 p, tid, 32; @p bar.sync 0;", "@!p bar.sync 0;", DivergentBarrier);
}
