use cuvee_image::listing::Space;
use cuvee_image::{Image, ImageError, Kind, MAX_IMAGE_BYTES, bytes_at};

use crate::{BINARIES, fixture};

fn image(name: &str) -> Image {
    Image::new(&fixture(name)).unwrap()
}

#[test]
fn each_format_names_its_kind_and_targets() {
    for (name, kind, targets) in [
        ("kernels.ptx", Kind::Ptx, &["PTX 9.0 for sm_75"][..]),
        ("kernels.cubin", Kind::Cubin, &["machine code for sm_90"]),
        ("kernels.fatbin", Kind::Fatbin, &["machine code for sm_90", "PTX 9.0 for sm_75"]),
    ] {
        let image = image(name);
        assert_eq!(image.kind(), kind);
        assert_eq!(image.targets().iter().map(ToString::to_string).collect::<Vec<_>>(), targets);
    }
}

#[test]
fn a_cut_at_any_length_is_an_error() {
    for bytes in BINARIES.map(fixture) {
        Image::new(&bytes).unwrap();
        for len in 1..bytes.len() {
            let error = Image::new(&bytes[..len]).unwrap_err();
            assert!(matches!(error, ImageError::Truncated { .. }), "at {len}: {error}");
        }
    }
}

#[test]
fn a_cut_cubin_inside_a_whole_fatbin_is_an_error() {
    let mut bytes = fixture("symbols.fatbin");
    let kept = fixture("symbols.cubin").len() - 8;
    bytes.truncate(16 + 64 + kept);
    bytes[8..16].copy_from_slice(&(64 + kept as u64).to_le_bytes());
    bytes[24..32].copy_from_slice(&(kept as u64).to_le_bytes());
    let error = Image::new(&bytes).unwrap_err();
    assert!(matches!(error, ImageError::Truncated { part: "the segment table", .. }), "{error}");
}

#[test]
fn a_host_program_is_not_gpu_code() {
    let mut bytes = fixture("symbols.cubin");
    bytes[18] = 62;
    assert_eq!(Image::new(&bytes).unwrap_err(), ImageError::NotGpuCode);
}

#[test]
fn an_image_over_the_limit_is_refused_unread() {
    let error = Image::new(&vec![0; MAX_IMAGE_BYTES + 1]).unwrap_err();
    assert_eq!(error, ImageError::TooLarge { bytes: MAX_IMAGE_BYTES as u64 + 1 });
}

#[test]
fn the_copy_of_unaligned_bytes_is_aligned_and_ends_in_a_nul() {
    let cubin = fixture("symbols.cubin");
    let image = Image::new(&[&[0], &cubin[..]].concat()[1..]).unwrap();
    assert_eq!(image.as_bytes(), cubin);
    assert_eq!(image.as_ptr().addr() % 8, 0);
    // SAFETY: the terminator is part of the image's allocation.
    assert_eq!(unsafe { *image.as_ptr().cast::<u8>().add(cubin.len()) }, 0);
}

#[test]
fn machine_code_lists_its_kernels_with_their_parameters() {
    for name in ["kernels.cubin", "kernels.fatbin"] {
        let kernels = image(name).list_machine_code().unwrap().unwrap().kernels;
        let parameters = |name| &kernels.iter().find(|k| k.name == name).unwrap().parameters;
        assert_eq!(parameters("saxpy"), &[0..4, 8..16, 16..24, 24..28]);
        assert_eq!(parameters("affine"), &[0..16, 16..24]);
        assert_eq!(parameters("trap_now"), &[]);
    }
    assert_eq!(image("kernels.ptx").list_machine_code(), Ok(None));
}

#[test]
fn machine_code_lists_its_variables_with_their_spaces() {
    let variables = image("symbols.cubin").list_machine_code().unwrap().unwrap().variables;
    assert_eq!(
        variables.iter().map(|v| (&*v.name, v.space, v.size)).collect::<Vec<_>>(),
        [
            ("bias", Space::Constant, 4),
            ("counter", Space::Global, 4),
            ("weights", Space::Global, 16),
            ("visits", Space::Managed, 4),
        ]
    );
}

#[test]
fn a_bare_pointer_gives_the_whole_image() {
    for image in BINARIES.into_iter().chain(["kernels.ptx"]).map(image) {
        // SAFETY: the image is whole.
        assert_eq!(unsafe { bytes_at(image.as_ptr()) }.unwrap(), image.as_bytes());
    }
    // SAFETY: null is allowed.
    assert_eq!(unsafe { bytes_at(std::ptr::null()) }, Err(ImageError::Empty));
}

#[test]
fn a_fatbin_wrapper_is_followed() {
    #[repr(C)]
    struct Wrapper(u32, u32, *const u8, usize);
    let fatbin = fixture("symbols.fatbin");
    let wrapper = Wrapper(0x4662_43b1, 1, fatbin.as_ptr(), 0);
    // SAFETY: the wrapper points to a whole fatbin.
    let image = unsafe { Image::from_ptr((&raw const wrapper).cast()) }.unwrap();
    assert_eq!(image.as_bytes(), fatbin);
}

#[test]
fn ptx_comes_out_of_a_fatbin_however_it_was_compressed() {
    let plain = image("packed/symbols-none.fatbin");
    let text = plain.ptx_for(90).unwrap().unwrap();
    assert!(text.contains(".entry add_bias("));
    for name in ["symbols.fatbin", "packed/symbols-lz4.fatbin"] {
        assert_eq!(image(name).ptx_for(75).unwrap().unwrap(), text);
    }
}

#[test]
fn machine_code_and_ptx_for_a_later_device_give_no_ptx() {
    assert_eq!(image("symbols.cubin").ptx_for(90), Ok(None));
    assert_eq!(image("symbols.fatbin").ptx_for(70), Ok(None));
}
