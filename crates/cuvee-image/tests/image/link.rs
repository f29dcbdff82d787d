//! Linking PTX, and the PTX that cubins carry.

use cuvee_image::{Image, ImageError, Linker, attach_ptx};

const CUBIN: &[u8] = include_bytes!("../../../../fixtures/symbols.cubin");

fn module(body: &str) -> String {
    format!(".version 7.0\n.target sm_75\n.address_size 64\n{body}\n")
}

fn link(inputs: &[&[u8]]) -> Result<String, ImageError> {
    let mut linker = Linker::new(90);
    inputs.iter().try_for_each(|input| linker.add(input))?;
    linker.finish()
}

fn link_bodies(bodies: [&str; 2]) -> Result<String, ImageError> {
    let [first, second] = bodies.map(module);
    link(&[first.as_bytes(), second.as_bytes()])
}

#[test]
fn a_visible_definition_wins_over_a_weak_one_and_two_are_an_error() {
    let (weak, visible) = (".weak .global .u32 x[1] = {1};", ".visible .global .u32 x[1] = {2};");
    let text = link_bodies([weak, visible]).unwrap();
    assert!(text.contains(".extern .global .u32 x[1] ;") && text.contains(visible), "{text}");
    assert_eq!(link_bodies([visible, visible]), Err(ImageError::DefinedTwice { name: "x".into() }));
}

#[test]
fn each_module_keeps_its_private_names_and_its_source_files() {
    let body = |file| format!(".func f() {{\n.loc 1 5 0\nret; /* }} */ }}\n.file 1 \"{file}\"");
    let text = link_bodies([&body("f"), &body("b.cu")]).unwrap();
    for part in ["f$module0()", "f$module1()", ".file 1 \"f\"", ".loc 2 5 0", ".file 2 \"b.cu\""] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn a_cubin_links_once_it_carries_its_ptx() {
    assert_eq!(link(&[CUBIN]), Err(ImageError::NoPtx { architecture: 90 }));
    let [old, new] = [".entry old() {}", ".entry new() {}"].map(module);
    let carrying = attach_ptx(&attach_ptx(CUBIN, &old).unwrap(), &new).unwrap();
    assert_eq!(link(&[&carrying]), Ok(new));
    let targets = |bytes| Image::new(bytes).unwrap().targets();
    assert_eq!(targets(&carrying), targets(CUBIN));
    // SAFETY: it is a whole cubin.
    assert_eq!(unsafe { cuvee_image::bytes_at(carrying.as_ptr().cast()) }, Ok(&carrying[..]));
}

#[test]
fn text_that_is_cut_anywhere_does_not_panic_the_linker() {
    let whole = module(".weak .func (.param .b32 r) f() { { ret; } }\n.global .u8 a[] = {1};");
    let mut linked = (0..=whole.len())
        .filter(|&end| link(&[&whole.as_bytes()[..end], whole.as_bytes()]).is_ok());
    assert_eq!(linked.next_back(), Some(whole.len()));
}
