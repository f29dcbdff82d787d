//! What the checks say of kernels that launch kernels. The command's `children.cu` covers their order.

use cuvee_exec::FaultKind::{BadCall, BadLaunch, OutOfBounds};

use crate::support::{Ran, module, run_module, shape};

/// `child` adds one to the word at its parameter.
const DECLARATIONS: &str = "
    .extern .func (.param .b64 params) __cudaCDP2GetParameterBufferV2(
        .param .b64 kernel, .param .align 4 .b8 grid[12], .param .align 4 .b8 block[12], .param .b32 shared);
    .extern .func (.param .b32 status) __cudaCDP2LaunchDeviceV2(.param .b64 params, .param .b64 stream);
    .entry child(.param .u64 word) {
        .reg .b64 at; .reg .b32 value; ld.param.u64 at, [word];
        ld.global.u32 value, [at]; add.u32 value, value, 1; st.global.u32 [at], value;
    }";

/// Each thread launches one thread of `kernel`, after `store` has filled the parameters at `w`.
fn launch(kernel: &str, store: &str, blocks: u32, threads: u32) -> Ran {
    let body = format!(
        ".param .align 4 .b8 one[12]; st.param.b32 [one], 1; st.param.b32 [one+4], 1; st.param.b32 [one+8], 1;
        mov.u64 w, {kernel}; call (w), __cudaCDP2GetParameterBufferV2, (w, one, one, 0);
        {store} call (a), __cudaCDP2LaunchDeviceV2, (w, 0);"
    );
    run_module(&module(DECLARATIONS, &body), shape(blocks, threads))
}

#[test]
fn children_run_one_after_another_and_count_in_the_footprint() {
    let ran = launch("child", "st.u64 [w], base;", 3, 40);
    let written: Vec<_> =
        ran.outcome.footprints.iter().flat_map(|it| it.written.ranges()).collect();
    assert_eq!((written.len(), &written[0]), (1, &(ran.base..ran.base + 4)));
    assert_eq!(ran.words()[0], 120);
}

#[test]
fn a_childs_fault_names_the_child() {
    assert_eq!(launch("child", "", 1, 1).fault(OutOfBounds, 1, "null pointer").kernel, "child");
    launch("child", "st.u64 [w+8], base;", 1, 1).fault(OutOfBounds, 4, "a launch's parameters");
    launch("base", "", 1, 1).fault(BadCall, 3, "not a kernel");
    launch("child", "mov.u64 w, base;", 1, 1).fault(BadCall, 4, "not the parameter buffer");
}

#[test]
fn launches_without_end_are_stopped() {
    launch("test", "st.u64 [w], base;", 257, 256).fault(BadLaunch, 3, "the limit of 65536");
}
