use crate::support::*;
use cuvee::{ErrorKind, Library, Module, driver};

fn ptx(version: &str, target: &str, body: &str) -> String {
    format!(
        ".version {version}\n.target {target}\n.address_size 64\n.visible .entry _Z4idlev()\n{{\n{body}\n}}\n"
    )
}

/// Both ways of loading give this error.
#[track_caller]
fn assert_refused(image: &[u8], kind: ErrorKind, words: &[&str]) {
    assert_fails(Library::from_bytes(image), kind, words);
    assert_fails(Module::from_bytes(&device(), image), kind, words);
}

#[test]
fn an_image_cut_at_any_length_is_refused() {
    for image in [SYMBOLS_CUBIN, SYMBOLS_FATBIN] {
        (0..image.len())
            .for_each(|len| assert_refused(&image[..len], ErrorKind::InvalidImage, &[]));
    }
    assert_refused(&KERNELS_PTX[..KERNELS_PTX.len() - 9], ErrorKind::InvalidImage, &[]);
}

#[test]
fn text_that_is_not_ptx_is_refused() {
    assert_refused(b"hello", ErrorKind::InvalidImage, &["PTX"]);
    assert_refused(b"__global__ void kernel() {}", ErrorKind::InvalidImage, &[]);
}

#[test]
fn a_mistake_in_ptx_comes_with_the_compilers_log() {
    assert_refused(
        ptx("7.0", "sm_75", "ret ret ret;").as_bytes(),
        ErrorKind::InvalidImage,
        &["line 6"],
    );
}

#[test]
fn ptx_newer_than_the_driver_names_both_versions_and_the_way_out() {
    let version = format!("CUDA {}", driver::version().unwrap());
    assert_refused(
        ptx("99.0", "sm_75", "ret;").as_bytes(),
        ErrorKind::DriverTooOld,
        &["PTX 99.0", &version, "Update the driver"],
    );
}

#[test]
fn code_for_another_architecture_names_both() {
    let (major, minor) = device().compute_capability().unwrap();
    let here = format!("device is sm_{major}{minor}");
    assert_refused(
        ptx("8.8", "sm_121", "ret;").as_bytes(),
        ErrorKind::InvalidImage,
        &["sm_121", &here],
    );
    let cubin = include_bytes!("../../../../fixtures/packed/symbols-sm_75.cubin");
    assert_refused(
        cubin,
        ErrorKind::InvalidImage,
        &["machine code for sm_75", &here, "nvcc -arch"],
    );
}

#[test]
fn ptx_loads_as_editors_save_it_and_from_any_path() {
    let clean = ptx("7.0", "sm_75", "ret;");
    let folder = std::env::temp_dir().join(format!("cuvée {} kernels", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    let path = folder.join("noyau été.ptx");
    for text in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("// café ☕\n{clean}"),
        format!("{clean}\0"),
    ] {
        std::fs::write(&path, text).unwrap();
        assert!(Library::from_file(&path).unwrap().has_kernel("_Z4idlev").unwrap());
        assert!(Module::from_file(&device(), &path).unwrap().has_kernel("_Z4idlev").unwrap());
    }
    std::fs::remove_dir_all(&folder).unwrap();
    assert_fails(Library::from_file(&path), ErrorKind::Io, &["noyau été.ptx"]);
}

#[test]
fn a_files_error_keeps_its_cause() {
    use std::error::Error;
    use std::io;

    let error = Library::from_file("no such.ptx").unwrap_err();
    let error = std::panic::catch_unwind(|| error.clone()).unwrap();
    let cause = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::NotFound);
}

#[test]
fn a_missing_kernel_lists_those_that_exist() {
    assert_fails(
        kernels().library.load_function("saxpi"),
        ErrorKind::NotFound,
        &["saxpi", "saxpy", "add_to"],
    );
    let mangled = Library::from_bytes(ptx("7.0", "sm_75", "ret;").as_bytes()).unwrap();
    assert_fails(mangled.load_function("idle"), ErrorKind::NotFound, &["_Z4idlev", "extern \"C\""]);
}
