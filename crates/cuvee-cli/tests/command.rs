//! Runs the command as a user does.

use std::process::Command;

use serde_json::{Value, json};

/// The exit code, the output and the error output, on the CPU device with no NVRTC.
fn cuvee(arguments: &[&str], settings: &[(&str, &str)]) -> (i32, String, String) {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");
    let output = Command::new(env!("CARGO_BIN_EXE_cuvee"))
        .args(arguments)
        .current_dir(fixtures)
        .envs([("CUVEE_DRIVER", "cpu"), ("CUDA_TOOLKIT_PATH", fixtures)])
        .envs(settings.iter().copied())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn inspect(file: &str) -> Value {
    let (code, output, errors) = cuvee(&["inspect", file, "--json"], &[("CUVEE_DRIVER", "none")]);
    assert_eq!((code, &*errors), (0, ""));
    serde_json::from_str(&output).unwrap()
}

fn doctor(settings: &[(&str, &str)]) -> (i32, Value) {
    let (code, output, _) = cuvee(&["--json", "doctor"], settings);
    (code, serde_json::from_str(&output).unwrap())
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).expect(name)
}

#[track_caller]
fn assert_finding(report: &Value, name: &str, status: &str, words: &str) {
    let check = named(&report["checks"], name);
    assert!(
        check["status"] == status && check["detail"].as_str().unwrap().contains(words),
        "{check}"
    );
}

#[test]
fn inspect_gives_a_signature_from_each_format() {
    for (file, signature) in [
        ("kernels.ptx", "fn(f32, *mut _, *mut _, u32)"),
        ("kernels.fatbin", "fn(f32, *mut _, *mut _, u32)"),
        ("kernels.cubin", "fn(u32, u64, u64, u32)"),
    ] {
        let contents = inspect(file);
        let saxpy = named(&contents["kernels"], "saxpy");
        assert_eq!(saxpy["rust_signature"], signature);
        assert_eq!(saxpy["parameters"][3], json!({"offset": 24, "size": 4, "rust_type": "u32"}));
        assert_eq!(named(&contents["kernels"], "affine")["parameters"][0]["rust_type"], "[u64; 2]");
        assert_eq!(contents["symbols"], json!([]), "the compiler's own variables are left out");
    }
}

#[test]
fn inspect_lists_the_same_symbols_for_ptx_and_machine_code() {
    let symbols = &inspect("symbols.ptx")["symbols"];
    assert_eq!(symbols, &inspect("symbols.cubin")["symbols"]);
    assert_eq!(symbols[3], json!({"name": "visits", "space": "managed", "size": 4}));
}

#[test]
fn inspect_prints_targets_and_a_line_to_paste() {
    let (_, output, _) = cuvee(&["inspect", "symbols.fatbin"], &[]);
    assert!(output.starts_with("fatbin: machine code for sm_90, PTX 9.0 for sm_75\n"), "{output}");
    assert!(output.contains("library.kernel::<fn(*mut _, u32)>(\"add_bias\")"), "{output}");
}

#[test]
fn inspect_names_the_file_and_the_cause_of_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let cut = folder.path().join("cut \"é\".cubin");
    std::fs::write(&cut, &include_bytes!("../../../fixtures/symbols.cubin")[..500]).unwrap();
    for (file, cause) in [
        (cut.to_str().unwrap(), "cut short"),
        ("kernels.cu", "nvcc -ptx"),
        ("absent", "os error 2"),
    ] {
        let (code, output, errors) = cuvee(&["inspect", "--json", file], &[]);
        assert!(code == 1 && errors.contains(file) && errors.contains(cause), "{errors}");
        let object: Value = serde_json::from_str(&output).unwrap();
        assert_eq!(errors, format!("cuvee: {}\n", object["error"].as_str().unwrap()));
    }
}

#[test]
fn doctor_runs_a_kernel_on_each_device_and_only_warns_of_optional_libraries() {
    let (code, report) = doctor(&[("CUVEE_CPU_DEVICES", "2")]);
    assert_eq!((code, &report["ok"]), (0, &json!(true)), "{report}");
    assert_finding(&report, "driver", "warning", "CPU device");
    assert_finding(&report, "device 1", "ok", "a kernel ran correctly");
    assert_finding(&report, "NVRTC", "warning", "pip install");
}

#[test]
fn doctor_fails_with_a_remedy_when_there_is_no_device() {
    let (code, report) = doctor(&[("CUVEE_CPU_DEVICES", "0")]);
    assert_eq!((code, &report["ok"]), (1, &json!(false)));
    assert_finding(&report, "devices", "failed", "CUDA_VISIBLE_DEVICES");
}

#[test]
#[ignore = "needs NVRTC and nvJitLink, in CUDA_TOOLKIT_PATH"]
fn doctor_tries_the_compiler_its_headers_and_the_linker() {
    let toolkit = std::env::var("CUDA_TOOLKIT_PATH").unwrap();
    let (_, report) = doctor(&[("CUDA_TOOLKIT_PATH", &toolkit)]);
    for name in ["NVRTC", "headers", "nvJitLink"] {
        assert_finding(&report, name, "ok", &toolkit);
    }
}
