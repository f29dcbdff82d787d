use std::sync::Arc;

use cuvee_exec::FaultKind::*;
use cuvee_exec::{Launch, Module, Permission, Region, RegionList, Shadow};

use crate::support::{module, run, run_module, run_on, shape};

fn first_bytes(len: u64, permission: Permission) -> impl FnOnce(Region) -> Vec<Region> {
    move |whole| vec![Region { len, permission, ..whole }]
}

#[test]
fn a_store_past_the_end_names_its_thread_and_changes_nothing_there() {
    let ptx = module("", "st.global.u32 [own], 7;");
    let ran = run_on(&ptx, shape(1, 64), first_bytes(160, Permission::ReadWrite));
    assert_eq!(ran.words[39..42], [7, 0, 0]);
    let fault = ran.fault(OutOfBounds, 2, "0 bytes past the end of buffer (160 bytes");
    assert_eq!(
        (fault.block, fault.thread, &*fault.kernel),
        (Some([0; 3]), Some([40, 0, 0]), "test")
    );
}

#[test]
fn stray_addresses_are_described() {
    run("ld.global.u32 a, [own+-8];", shape(1, 1)).fault(
        OutOfBounds,
        2,
        "8 bytes before the start",
    );
    run("ld.u32 a, [0];", shape(1, 32)).fault(OutOfBounds, 2, "null pointer");
    run("st.global.u8 [-1], 0;", shape(1, 32)).fault(OutOfBounds, 2, "not near any allocation");
}

#[test]
fn a_vector_must_be_aligned_to_its_whole_size() {
    let fault =
        run("ld.global.v2.u32 {a, b}, [own];", shape(1, 32)).fault(Misaligned, 2, "8-byte read");
    assert_eq!(fault.thread, Some([1, 0, 0]));
    run("atom.shared.add.u32 a, [slot+2], 1;", shape(1, 1)).fault(Misaligned, 2, "atomic update");
}

#[test]
fn freed_and_read_only_regions_are_guarded() {
    let on =
        |body, permission| run_on(&module("", body), shape(1, 32), first_bytes(128, permission));
    on("ld.global.u32 a, [own];", Permission::Freed).fault(UseAfterFree, 2, "at offset 0");
    on("st.global.u32 [own], 1;", Permission::ReadOnly).fault(ReadOnlyStore, 2, "4-byte write");
    on("red.global.add.u32 [base], 1;", Permission::ReadOnly).fault(ReadOnlyStore, 2, "atomic");
    assert_eq!(on("ld.global.u32 a, [own];", Permission::ReadOnly).words()[0], 0);
    run("mov.u64 w, buffer; cvta.param.u64 w, w; st.u32 [w], 1;", shape(1, 1)).fault(
        ReadOnlyStore,
        2,
        "parameters",
    );
}

#[test]
fn an_access_may_span_adjacent_regions_if_both_allow_it() {
    let halves = |second| {
        move |whole: Region| {
            vec![Region::new(whole.start + 6, 200, second), Region { len: 6, ..whole }]
        }
    };
    let ptx = module("", "st.global.u32 [own], tid;");
    assert_eq!(run_on(&ptx, shape(1, 32), halves(Permission::ReadWrite)).words()[..3], [0, 1, 2]);
    let fault =
        run_on(&ptx, shape(1, 32), halves(Permission::ReadOnly)).fault(ReadOnlyStore, 2, "");
    assert_eq!(fault.thread, Some([1, 0, 0]));
}

#[test]
fn running_off_one_shared_array_does_not_land_in_the_next() {
    let body = ".shared .b32 next[64]; st.shared.u32 [next], 0;\nst.shared.u32 [slot+4], 1;";
    run(body, shape(1, 256)).fault(OutOfBounds, 3, "past the end of shared variable `room`");
}

#[test]
fn dynamic_shared_memory_has_the_size_of_the_launch() {
    let ptx = module(".extern .shared .align 4 .b8 more[];", "st.shared.u32 [more+60], 1;");
    let sized =
        |dynamic_shared_bytes| run_module(&ptx, Launch { dynamic_shared_bytes, ..shape(1, 1) });
    assert_eq!(sized(64).words()[0], 0);
    sized(60).fault(OutOfBounds, 2, "dynamic shared memory (60 bytes");
}

#[test]
fn local_memory_ends_with_the_frame() {
    let body =
        ".local .b32 stack[8]; mov.u64 w, stack; mad.wide.u32 w, tid, 4, w; st.local.u32 [w], 1;";
    assert_eq!(
        run(body, shape(1, 32)).fault(OutOfBounds, 2, "local memory").thread,
        Some([8, 0, 0])
    );
}

#[test]
fn unwritten_global_memory_is_found_through_a_shadow() {
    let ptx = module("", "st.global.u32 [own], 1; bar.sync 0;\nld.global.u32 a, [own+4];");
    let ran = run_on(&ptx, shape(1, 40), |whole| {
        let written = Some(Arc::new(Shadow::new(whole.start..whole.start + whole.len)));
        vec![Region { written, ..whole }]
    });
    assert_eq!(ran.fault(UnwrittenRead, 3, "at offset 160").thread, Some([39, 0, 0]));
}

#[test]
fn unwritten_shared_and_local_memory_are_found_on_request() {
    let strict = |blocks| Launch { check_unwritten: true, threads: 1, ..shape(blocks, 32) };
    // The second block must not profit from what the first one wrote.
    let shared = "setp.eq.u32 p, block, 0; @p st.shared.u32 [slot], 1;\nld.shared.u32 a, [slot];";
    assert_eq!(run(shared, strict(2)).fault(UnwrittenRead, 3, "`room`").block, Some([1, 0, 0]));
    let local = ".local .b32 stack[2]; mov.u64 w, stack; st.local.u32 [w], 1; ld.local.u32 a, [w];\nld.local.u32 a, [w+4];";
    run(local, strict(1)).fault(UnwrittenRead, 3, "local memory");
    for body in [shared, local] {
        assert_eq!(run(body, shape(2, 32)).outcome.fault, None);
    }
}

#[test]
fn a_report_gives_the_users_line_rather_than_a_headers() {
    let files = r#".file 1 "/home/me/scale.cu" .file 2 "/cuda/include/atomics.hpp""#;
    let inlined = ".loc 1 12 3\n.loc 2 99 5, function_name $L_name, inlined_at 1 12 3\ntrap;";
    let fault = run_module(&module(files, inlined), shape(1, 1)).fault(Trap, 4, "trap");
    assert!(fault.to_string().ends_with(
        "`test`, block (0, 0, 0), thread (0, 0, 0), at PTX line 4 (/home/me/scale.cu:12)"
    ));
    let called = module(
        &format!("{files} .func inner() {{ .loc 2 99 5 trap; }}"),
        ".loc 1 20 1\ncall inner;",
    );
    assert_eq!(
        run_module(&called, shape(1, 1)).fault(Trap, 1, "").source,
        Some(("/home/me/scale.cu".into(), 20))
    );
}

#[test]
fn footprints_are_exact_for_interleaved_accesses() {
    let body = "mad.lo.u32 a, block, 128, tid; mad.wide.u32 w, a, 16, base;
        ld.global.u32 b, [w]; st.global.u16 [w+4], b; red.global.add.u32 [base+8], 1;";
    let ran = run(body, Launch { threads: 3, ..shape(8, 128) });
    let [footprint] = &ran.outcome.footprints[..] else { panic!("one region was touched") };
    let strided = |offset: u64, len| {
        (0..1024).map(move |i| ran.base + i * 16 + offset).map(move |at| at..at + len)
    };
    assert!(footprint.read.ranges().eq(strided(0, 4)));
    assert!(footprint.written.ranges().eq(strided(4, 2)));
    assert!(footprint.atomic.ranges().eq(strided(8, 4).take(1)));
    assert_eq!(ran.words[2], 1024);
    assert!(
        run(body, Launch { track_accesses: false, ..shape(8, 128) }).outcome.footprints.is_empty()
    );
}

#[test]
fn interleaved_accesses_that_cover_a_large_buffer_leave_one_run() {
    let body = "mad.lo.u32 a, block, 32, tid; shr.u32 b, a, 15; and.b32 a, a, 32767;
        mad.lo.u32 a, a, 2, b; mad.wide.u32 w, a, 4, base; st.global.u32 [w], 1;";
    let program = Module::parse(module("", body).as_bytes()).unwrap().link(&[]);
    let mut words = vec![0u32; 1 << 16];
    let base = words.as_mut_ptr() as u64;
    // SAFETY: the region is `words`, which outlives the launch.
    let memory =
        unsafe { RegionList::new(vec![Region::new(base, 4 << 16, Permission::ReadWrite)]) };
    let outcome =
        program.run(0, &Launch { params: &base.to_le_bytes(), ..shape(2048, 32) }, &memory);
    let runs: Vec<_> =
        outcome.footprints[0].written.ranges().map(|run| (run.start, run.end)).collect();
    assert_eq!(runs, [(base, base + (4 << 16))]);
}

#[test]
fn a_widened_load_reads_only_the_bytes_that_its_pragma_names() {
    let run = |pragma: &str| {
        let body = format!(
            "{{ .reg .b32 e<4>; st.u32 [own+8], 7; {pragma} ld.global.v4.u32 {{e0, e1, e2, e3}}, [own]; st.u32 [own], e2; }}"
        );
        run_on(&module("", &body), shape(1, 1), first_bytes(12, Permission::ReadWrite))
    };
    assert_eq!(run(r#".pragma "used_bytes_mask 4095";"#).words()[0], 7);
    run(r#".pragma "used_bytes_mask 0xffff";"#).fault(OutOfBounds, 2, "16-byte read");
}
