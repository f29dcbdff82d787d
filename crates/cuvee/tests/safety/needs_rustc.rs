//! Programs that cargo cannot build as tests: those that must not compile, and those that abort.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use tempfile::TempDir;

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/safety").join(name)
}

fn dependencies() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().into()
}

fn rustc(name: &str, library: &Path, out: &TempDir, options: &[&str]) -> Output {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(source(name)).args(["--edition=2024", "--error-format=short"]).args(options);
    rustc.arg(format!("--extern=cuvee={}", library.display()));
    rustc.arg(format!("-Ldependency={}", dependencies().display()));
    rustc.arg("--out-dir").arg(out.path()).output().unwrap()
}

fn check_misuses(library: &Path, options: &[&str]) -> Output {
    let options = [&["--crate-type=lib", "--emit=metadata", "-Awarnings"], options].concat();
    rustc("misuses/mod.rs", library, &TempDir::new().unwrap(), &options)
}

/// The latest build of cuvee that this compiler can use. The allowed forms compile against it.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let is_cuvee = |name: &str| name.starts_with("libcuvee-") && name.ends_with(".rlib");
    let files = std::fs::read_dir(dependencies()).unwrap().map(Result::unwrap);
    let mut builds: Vec<_> = files.filter(|f| is_cuvee(&f.file_name().to_string_lossy())).collect();
    builds.sort_by_key(|build| build.metadata().unwrap().modified().unwrap());
    let mut refusals = String::new();
    let usable = builds.iter().rev().map(|build| build.path()).find(|library| {
        let checked = check_misuses(library, &[]);
        refusals += &String::from_utf8_lossy(&checked.stderr);
        checked.status.success()
    });
    usable.unwrap_or_else(|| panic!("the allowed forms do not compile:\n{refusals}"))
});

fn error_code(text: &str) -> Option<&str> {
    text.match_indices("E0").find_map(|(at, _)| text.get(at..at + 5))
}

/// Error codes, by the file and the function that they are in.
type Codes = BTreeMap<String, BTreeSet<String>>;

/// Notes the code in `text` against the function that holds this line of `file`.
fn note(codes: &mut Codes, file: &Path, line: usize, text: &str) {
    let source = std::fs::read_to_string(file).unwrap();
    let function = source.lines().take(line).filter(|line| line.starts_with("fn ")).last();
    let name = function.and_then(|function| function.split('(').next()).unwrap_or_default();
    let place = format!("{}: {name}", file.file_name().unwrap().display());
    codes.entry(place).or_default().insert(error_code(text).unwrap_or(text).into());
}

#[test]
fn each_misuse_fails_to_compile_for_its_own_reason() {
    let (mut expected, mut found) = (Codes::new(), Codes::new());
    for file in std::fs::read_dir(source("misuses")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&file).unwrap();
        for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| error_code(text).is_some()) {
            note(&mut expected, &file, line, text);
        }
    }
    let errors = String::from_utf8(check_misuses(&LIBRARY, &["--cfg=misuse"]).stderr).unwrap();
    for (place, text) in errors.lines().filter_map(|line| line.split_once(": error")) {
        let [_, line, file] = place.rsplitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        note(&mut found, file.as_ref(), line.parse().unwrap(), text);
    }
    let differing =
        expected.keys().chain(found.keys()).filter(|&k| expected.get(k) != found.get(k));
    let differing: BTreeSet<_> = differing.collect();
    assert!(expected.len() > 50 && differing.is_empty(), "{differing:#?}\n{errors}");
}

#[test]
fn what_a_kernel_cannot_do_is_a_compile_error_on_its_own_line() {
    let (name, options) = ("programs/untranslatable.rs", ["--crate-type=lib", "--emit=metadata"]);
    let errors = rustc(name, &LIBRARY, &TempDir::new().unwrap(), &options).stderr;
    let (errors, text) =
        (String::from_utf8(errors).unwrap(), std::fs::read_to_string(source(name)));
    let text = text.unwrap();
    let marked =
        (1..).zip(text.lines()).filter_map(|(at, line)| Some((at, line.split_once(" // ")?.1)));
    let is_reported = |(at, words): &(usize, &str)| {
        errors.lines().any(|error| error.contains(&format!(".rs:{at}:")) && error.contains(words))
    };
    let (reported, missed): (Vec<_>, Vec<_>) = marked.partition(is_reported);
    assert!(reported.len() == 10 && missed.is_empty(), "{missed:?}\n{errors}");
}

#[test]
fn each_way_to_lack_a_gpu_is_its_own_error_where_a_panic_aborts() {
    let build = |name: &str, options: &[&str]| {
        let out = TempDir::new().unwrap();
        let built = rustc(name, &LIBRARY, &out, options);
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        out
    };
    let program = build("programs/open_device.rs", &["-Cpanic=abort", "-Cstrip=debuginfo"]);
    let driver = build("programs/failing_driver.rs", &["--crate-type=cdylib", "-Cstrip=debuginfo"]);
    let library = driver.path().join(cuvee::sys::DRIVER_LIBRARY);
    std::fs::rename(driver.path().join("libfailing_driver.so"), library).unwrap();

    let mut cases = vec![
        (driver.path(), "stub", "StubDriver", "library path"),
        (driver.path(), "no device", "NoDevice", "CUDA_VISIBLE_DEVICES"),
    ];
    // An installed driver cannot be hidden.
    if cuvee::sys::load().is_err() {
        cases.push((program.path(), "", "NoDriver", "Install the NVIDIA driver"));
    }
    for (libraries, failure, kind, remedy) in cases {
        let mut run = Command::new(program.path().join("open_device"));
        run.env_clear().env("LD_LIBRARY_PATH", libraries).env("FAILURE", failure);
        let Output { status, stderr, .. } = run.output().unwrap();
        let said = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(1) && said.contains(kind) && said.contains(remedy), "{said}");
    }
}
