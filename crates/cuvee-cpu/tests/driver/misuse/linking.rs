//! The driver's linker.

use super::*;

const CALLER: &str = ".version 7.8\n.target sm_75\n.address_size 64
    .extern .func (.param .b32 result) answer();
    .global .u32 own = 40;
    .visible .entry ask(.param .u64 out) {
        .reg .b32 %r<2>; .reg .b64 %out; .param .b32 result;
        call (result), answer, ();
        ld.param.b32 %r0, [result];
        ld.global.u32 %r1, [own];
        add.u32 %r0, %r0, %r1;
        ld.param.u64 %out, [out];
        st.u32 [%out], %r0;
    }";

const CALLEE: &str = ".version 7.8\n.target sm_75\n.address_size 64
    .global .u32 own = 2;
    .visible .func (.param .b32 result) answer() {
        .reg .b32 %r;
        ld.global.u32 %r, [own];
        st.param.b32 [result], %r;
        ret;
    }";

/// The first status that is not success, or the linked image.
fn link(sources: &[&str]) -> Result<*mut c_void, CUresult> {
    let check = |status| if status == 0 { Ok(()) } else { Err(status) };
    let (mut link, mut image, ptx) = (null_mut(), null_mut(), CUjitInputType_enum_CU_JIT_INPUT_PTX);
    ok!(cuLinkCreate(0, null_mut(), null_mut(), &mut link));
    for source in sources {
        let (text, size, name) =
            (c_text(source).into_raw().cast(), source.len() + 1, c"a".as_ptr());
        check(status!(cuLinkAddData(link, ptx, text, size, name, 0, null_mut(), null_mut())))?;
    }
    check(status!(cuLinkComplete(link, &mut image, ignored()))).map(|()| image)
}

pub fn links() {
    enter(0);
    let module = ok!(cuModuleLoadData(_, link(&[CALLER, CALLEE]).unwrap()));
    let result = pinned(4);
    assert_eq!(launch(function(module, c"ask"), 1, null_mut(), &[result]), 0);
    ok!(cuCtxSynchronize());
    note("two modules with a private name in common", word(result));
    note("not PTX", link(&["int main() {}"]).err());
    note("defined twice", link(&[CALLER, CALLEE, CALLEE]).err());

    let mut link = null_mut();
    ok!(cuLinkCreate(0, null_mut(), null_mut(), &mut link));
    ask! {
        "no such file" => cuLinkAddFile(link, 1, c"no such file".as_ptr(), 0, null_mut(), null_mut());
        "null" => cuLinkAddData(link, 1, null_mut(), 0, c"a".as_ptr(), 0, null_mut(), null_mut());
        "null" => cuLinkDestroy(null_mut());
        "plain" => cuLinkDestroy(link);
    }
}
