//! Choosing a driver, and the ways in which that fails.

use crate::support::*;
use cuvee::{Device, Error, ErrorKind, driver, sys};
use std::path::PathBuf;

fn library_folder(name: &str) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("cuvee-test-{name}-driver"));
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn a_program_that_cargo_did_not_start_never_emulates() {
    in_child(&[("CUVEE_DRIVER", ""), ("CARGO_MANIFEST_DIR", "")], || match sys::load() {
        Err(sys::LoadError::NotInstalled) => {
            assert_fails(
                Device::new(0),
                ErrorKind::NoDriver,
                &["not found", "Install the NVIDIA driver", "set CUVEE_DRIVER=cpu"],
            );
        }
        _ => assert!(!driver::is_cpu().unwrap()),
    });
}

#[test]
fn the_cpu_device_announces_itself_once_when_it_stands_in() {
    let variables = [("CUVEE_DRIVER", ""), ("CARGO_MANIFEST_DIR", ".")];
    if let Some(output) = run_child(&variables, || drop((stream(), stream()))) {
        let announcements = String::from_utf8_lossy(&output.stderr).matches("CPU device").count();
        assert_eq!(
            (output.status.success(), announcements),
            (true, usize::from(sys::load().is_err()))
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_broken_driver_is_an_error_and_not_a_fallback() {
    let folder = library_folder("broken");
    std::fs::write(folder.join(sys::DRIVER_LIBRARY), "not a library").unwrap();
    in_child(
        &[
            ("CUVEE_DRIVER", ""),
            ("CARGO_MANIFEST_DIR", "."),
            ("LD_LIBRARY_PATH", folder.to_str().unwrap()),
        ],
        || {
            assert_fails(Device::new(0), ErrorKind::BrokenDriver, &["does not load", "Reinstall"]);
        },
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_toolkits_stub_is_named() {
    // The toolkit's own stub where there is one, and otherwise one that answers as it does.
    let folder = library_folder("stub");
    let (stub, source) = (folder.join(sys::DRIVER_LIBRARY), folder.join("stub.rs"));
    if !stub.exists() && std::fs::copy("/usr/local/cuda/lib64/stubs/libcuda.so", &stub).is_err() {
        std::fs::write(
            &source,
            "#[no_mangle] extern \"C\" fn cuDriverGetVersion(_: *mut i32) -> u32 { 34 }",
        )
        .unwrap();
        let mut rustc = std::process::Command::new("rustc");
        assert!(
            rustc
                .arg("--crate-type=cdylib")
                .arg(source)
                .arg("-o")
                .arg(stub)
                .status()
                .unwrap()
                .success()
        );
    }
    in_child(&[("CUVEE_DRIVER", ""), ("LD_LIBRARY_PATH", folder.to_str().unwrap())], || {
        assert_fails(Device::new(0), ErrorKind::StubDriver, &["stub", "library path"]);
    });
}

#[test]
fn a_driver_with_no_devices_says_so() {
    in_child(&[("CUDA_VISIBLE_DEVICES", "-1"), ("CUVEE_CPU_DEVICES", "0")], || {
        assert_eq!(Device::device_count().unwrap(), 0);
        assert_fails(Device::new(0), ErrorKind::NoDevice, &["CUDA_VISIBLE_DEVICES"]);
    });
}

#[test]
fn a_misspelt_choice_of_driver_is_refused() {
    in_child(&[("CUVEE_DRIVER", "gpu")], || {
        assert_fails(Device::device_count(), ErrorKind::InvalidArgument, &["\"gpu\"", "\"cuda\""]);
    });
}

#[test]
fn an_unknown_status_is_an_ordinary_error() {
    device();
    let error = Error::from_status("cuNovelty", 31_337);
    assert_eq!(
        (error.0, error.kind(), error.operation()),
        (31_337, ErrorKind::Driver, "cuNovelty")
    );
    assert!(error.to_string().contains("31337"), "{error}");
}
