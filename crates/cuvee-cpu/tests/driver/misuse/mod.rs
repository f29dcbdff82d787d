//! Holds the CPU device to what an H100 with driver 580 answered, mostly to calls made wrongly.

#[macro_use]
mod probe;

mod capture_modes;
mod code;
mod contexts;
mod graphs;
mod groups;
mod linking;
mod memory;
mod older_calls;
mod streams;

use crate::calls::*;
use cuvee_sys::*;
use groups::GROUPS;
use probe::note;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;

fn answers(environment: &[(&str, &str)]) -> String {
    let run = crate::process::child(|name| GROUPS.iter().find(|it| it.0 == name).unwrap().1());
    let section = |name: &str| {
        let output = run(name, environment);
        let answers = output.lines().filter_map(|line| line.strip_prefix("? "));
        answers.map(|answer| format!("{name}: {answer}\n")).collect::<String>()
    };
    std::thread::scope(|scope| {
        let sections: Vec<_> =
            GROUPS.iter().map(|(name, _)| scope.spawn(|| section(name))).collect();
        sections.into_iter().map(|section| section.join().unwrap()).collect()
    })
}

fn assert_as_recorded(answers: &str) {
    let recorded = include_str!("h100.txt");
    let only_in = |text: &str, other: &str, sign: char| -> String {
        let own = text.lines().filter(|line| !other.lines().any(|theirs| theirs == *line));
        own.map(|line| format!("{sign} {line}\n")).collect()
    };
    let differences = only_in(recorded, answers, '-') + &only_in(answers, recorded, '+');
    assert!(recorded.lines().eq(answers.lines()), "{differences}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "mapping and sharing memory need Linux")]
fn the_cpu_device_answers_as_the_h100_did() {
    assert_as_recorded(&answers(&[("CUVEE_CPU_DRIVER_VERSION", "13.0")]));
}

/// With `CUVEE_RECORD=FILE`, it also writes a new recording.
#[test]
#[ignore = "needs an H100"]
fn the_h100_answers_as_recorded() {
    let answers = answers(&[(ON_GPU, "1")]);
    if let Some(path) = std::env::var_os("CUVEE_RECORD") {
        std::fs::write(path, &answers).unwrap();
    }
    assert_as_recorded(&answers);
}
