use cuvee_exec::FaultKind::*;
use cuvee_exec::{Heap, Launch};

use crate::support::{Ran, module, run_module, shape};

const DECLARATIONS: &str = ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
    .extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 n, .param .b64 s);
    .extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);
    .extern .func (.param .b64 r) __cuda_syscall_aligned_malloc(.param .b64 n, .param .b64 a);";

fn run_with_text(text: &str, body: &str, launch: Launch<'_>) -> Ran {
    let bytes: String = text.bytes().map(|byte| format!("{byte},")).collect();
    run_module(&module(&format!("{DECLARATIONS} .global .b8 text[] = {{{bytes}0}};"), body), launch)
}

/// Prints `format` with arguments of these types and values, laid out as the compiler does.
fn printed(format: &str, arguments: &[(&str, &str)], launch: Launch<'_>) -> String {
    let (mut body, mut offset) = (".local .align 8 .b8 list[256];".to_owned(), 0usize);
    for (ty, value) in arguments {
        let size = if ty.ends_with("64") { 8 } else { 4 };
        body += &format!("st.local.{ty} [list+{}], {value};", offset.next_multiple_of(size));
        offset = offset.next_multiple_of(size) + size;
    }
    let ran = run_with_text(
        format,
        &(body + "cvta.local.u64 w, list; call (a), vprintf, (text, w);"),
        launch,
    );
    assert_eq!(ran.outcome.fault, None);
    String::from_utf8(ran.outcome.printed).unwrap()
}

#[test]
fn printf_formats_as_c_does() {
    let print = |format, arguments| printed(format, arguments, shape(1, 1));
    let integers = [
        ("b32", "-5"),
        ("b64", "-1"),
        ("b32", "255"),
        ("b32", "0x18000"),
        ("b32", "6"),
        ("b32", "42"),
    ];
    assert_eq!(
        print("%+04d|%llu|%#x|%hd|%-*u|", &integers),
        "-005|18446744073709551615|0xff|-32768|42    |"
    );
    let floats = [("f64", "3.14159"), ("b32", "65"), ("f64", "1e-7"), ("f64", "2.5")];
    assert_eq!(print("%8.3f|%c|%g|%E|100%%", &floats), "   3.142|A|1e-07|2.500000E+00|100%");
    let pointers = [("b64", "text"), ("b64", "0"), ("b64", "0x1f")];
    assert_eq!(print("[%5.2s|%s|%p|%n|%", &pointers), "[   [%|(null)|0x1f|%n|%");
}

#[test]
fn output_is_in_order_of_block_and_thread() {
    let expected: String = (0..900).map(|i| format!("{}.{} ", i / 3, i % 3)).collect();
    assert_eq!(
        printed(
            "%d.%d ",
            &[("b32", "block"), ("b32", "tid")],
            Launch { threads: 4, ..shape(300, 3) }
        ),
        expected
    );
}

#[test]
fn printf_checks_the_strings_that_it_reads() {
    let body = "st.global.u64 [base], 8;\ncall (a), vprintf, (text, base);";
    run_with_text("%s", body, shape(1, 1)).fault(OutOfBounds, 3, "null pointer");
}

#[test]
fn a_failed_assertion_says_what_and_where() {
    let body = "setp.eq.u32 p, tid, 9; @p call __assertfail, (text, text+4, 17, text+4, 1);";
    let fault =
        run_with_text("a < b", body, shape(1, 32)).fault(Assert, 2, "`a < b` at b:17, in b");
    assert_eq!(fault.thread, Some([9, 0, 0]));
}

fn on_heap(body: &str, check_unwritten: bool) -> Ran {
    let heap = Heap::new(4096);
    let launch = Launch { heap: Some(&heap), check_unwritten, ..shape(1, 1) };
    run_with_text("", &format!("call (w), malloc, (20);\n{body}"), launch)
}

#[test]
fn the_heap_is_checked_like_other_memory() {
    on_heap("st.u32 [w+20], 1;", false).fault(
        OutOfBounds,
        3,
        "0 bytes past the end of a block from `malloc`",
    );
    on_heap("call free, (w); ld.u32 a, [w];", false).fault(UseAfterFree, 3, "passed to `free`");
    on_heap("call free, (w); call free, (w);", false).fault(UseAfterFree, 3, "already freed");
    on_heap("st.u32 [w], 1; ld.u32 a, [w];\nld.u32 a, [w+4];", true).fault(
        UnwrittenRead,
        4,
        "at offset 4",
    );
}

#[test]
fn a_full_heap_gives_null_and_freed_memory_is_used_again() {
    let body = "mov.u32 a, 0; AGAIN: call free, (w); call (w), malloc, (3000); st.u32 [w+2996], a;
        add.u32 a, a, 1; setp.lt.u32 p, a, 50; @p bra AGAIN;
        call (w), malloc, (3000); setp.eq.u64 p, w, 0; @p st.global.u32 [base], a;";
    assert_eq!(on_heap(body, false).words()[0], 50);
}

#[test]
fn an_over_aligned_type_gets_its_alignment() {
    let body = "call (w), __cuda_syscall_aligned_malloc, (8, 1024); st.u64 [w], w;
        st.global.u64 [base], w; call free, (w);";
    assert_eq!(on_heap(body, false).words()[0] % 1024, 0);
}
