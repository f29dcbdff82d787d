//! What the checks say of textures and surfaces. The command's `textures.cu` holds their values to an H100's.

use cuvee_exec::FaultKind::{GlobalRace, OutOfBounds, UseAfterFree};
use cuvee_exec::{
    AddressMode, Channel, Launch, Module, Permission, Region, RegionList, Sampler, Texels, Texture,
    Textures,
};

use crate::support::{Ran, module, shape};

/// Runs a body in which handle 1 is a texture and handle 2 a surface. Both are the buffer, which has
/// two rows of four words that count from 10.
fn run(body: &str, threads: u32, permission: Permission) -> Ran {
    let mut words: Vec<u32> = (10..18).collect();
    let base = words.as_mut_ptr() as u64;
    let (channel, size) = (Channel::Unsigned(4), [4, 2, 1]);
    let texels = Texels { address: base, size, pitch: 16, channel, channels: 1 };
    let sampler = Sampler {
        address_modes: [AddressMode::Clamp; 3],
        interpolates: false,
        normalized_coordinates: false,
        normalized_values: false,
        border: [0; 4],
    };
    let textures: Textures = [(1, Some(sampler)), (2, None)]
        .map(|(at, sampler)| (at, Texture { texels, sampler }))
        .into();
    // SAFETY: the words outlive the launch.
    let memory = unsafe { RegionList::new(vec![Region::new(base, 32, permission)]) };
    let params = &base.to_le_bytes();
    let launch = Launch { textures: Some(&textures), params, ..shape(1, threads) };
    let program = Module::parse(module("", body).as_bytes()).unwrap().link(&[]);
    Ran { outcome: program.run(0, &launch, &memory), words, base }
}

fn fetch(handle: u32) -> String {
    format!("mov.u64 w, {handle}; tex.2d.v4.u32.f32 {{a, b, b, b}}, [w, {{1e30, 1.5}}];")
}

#[test]
fn a_fetch_needs_a_live_texture_over_live_memory() {
    let body = fetch(1) + "st.global.u32 [base], a;";
    assert_eq!(run(&body, 1, Permission::ReadWrite).words()[0], 17);
    run(&body, 1, Permission::Freed).fault(UseAfterFree, 2, "at offset 28");
    for handle in [2, 3] {
        run(&fetch(handle), 1, Permission::ReadWrite).fault(OutOfBounds, 2, "not a live texture");
    }
}

#[test]
fn a_surface_traps_clamps_or_ignores_a_stray_store() {
    let store = |boundary: &str, threads| {
        let body = format!(
            "mov.u64 w, 2; shl.b32 a, tid, 2; sust.b.2d.b32.{boundary} [w, {{a, 1}}], {{tid}};"
        );
        run(&body, threads, Permission::ReadWrite)
    };
    assert_eq!(store("zero", 6).words(), [10, 11, 12, 13, 0, 1, 2, 3]);
    store("trap", 5).fault(OutOfBounds, 2, "at [16, 1, 0] in a surface of [16, 2, 1] bytes");
    store("clamp", 5).fault(GlobalRace, 2, "at offset 28");
}
