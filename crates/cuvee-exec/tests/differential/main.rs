//! Holds the executor to what an H100 computed for the same PTX and the same input.
//!
//! After changing `forms.txt` or a kernel, run the ignored GPU test with `CUVEE_RECORDING` set to the
//! path of `recorded.tsv`.

mod cpu;
mod forms;
mod gpu;
mod job;
mod kernels;
mod operands;
mod tensor;
mod triton;

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

use job::{Expectation, Job};

fn assert_match_the_recording(jobs: &[Job]) {
    let recorded: HashMap<_, _> =
        include_str!("recorded.tsv").lines().filter_map(|line| line.split_once('\t')).collect();
    let mut failures = Vec::new();
    for job in jobs {
        match cpu::run(job) {
            Err(fault) => failures.push(fault.to_string()),
            Ok(output) => failures.extend(job.results.iter().filter_map(|result| {
                match recorded.get(&*result.name) {
                    None => Some(format!("{} was never recorded", result.name)),
                    Some(recorded) => (!result.matches(&output, recorded))
                        .then(|| format!("{} differs", result.name)),
                }
            })),
        }
    }
    assert!(!jobs.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_instruction_form_gives_what_the_gpu_gave() {
    assert_match_the_recording(&forms::jobs());
}

#[test]
fn compiled_kernels_give_what_the_gpu_gave_and_pass_the_checks() {
    assert_match_the_recording(&kernels::jobs());
}

#[test]
fn tensor_cores_and_bulk_copies_give_what_the_gpu_gave() {
    assert_match_the_recording(&tensor::jobs());
}

#[test]
fn tritons_products_are_right_and_give_what_the_gpu_gave() {
    for (job, exact) in triton::products() {
        let output = cpu::run(&job).unwrap();
        let errors = bytemuck::cast_slice::<_, f32>(&output).iter().zip(exact);
        let mut errors = errors.map(|(&found, exact)| (f64::from(found) - exact).abs());
        assert!(errors.all(|error| error < 1e-5), "{}", job.results[0].name);
        assert_match_the_recording(&[job]);
    }
}

fn tool(name: &str) -> Command {
    let toolkit = PathBuf::from(std::env::var_os("CUDA_TOOLKIT_PATH").unwrap());
    let mut command = Command::new(toolkit.join("bin").join(name));
    command.current_dir(env!("CARGO_TARGET_TMPDIR"));
    command
}

fn scratch_file(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name)
}

#[test]
#[ignore = "needs the toolkit, at CUDA_TOOLKIT_PATH"]
fn toolkit_accepts_every_form() {
    let rejected =
        forms::jobs().into_iter().chain(tensor::jobs()).enumerate().filter(|(index, job)| {
            let file = format!("forms{index}.ptx");
            std::fs::write(scratch_file(&file), &job.ptx).unwrap();
            !tool("ptxas").args(["-arch=sm_90a", "-O0", &file]).status().unwrap().success()
        });
    assert_eq!(rejected.count(), 0);
}

#[test]
#[ignore = "needs the toolkit, at CUDA_TOOLKIT_PATH"]
fn toolkit_debug_builds_of_the_kernels_give_the_same() {
    for (name, source, _) in kernels::FILES {
        let path = format!("{}/tests/differential/kernels/{name}.cu", env!("CARGO_MANIFEST_DIR"));
        assert!(
            tool("nvcc")
                .args(["-ptx", "-G", "-arch=compute_90", &path])
                .status()
                .unwrap()
                .success()
        );
        let ptx = std::fs::read_to_string(scratch_file(&format!("{name}.ptx"))).unwrap();
        assert_match_the_recording(&kernels::jobs_in(source, &ptx));
    }
}

/// Shows the first few cases in which the devices disagree.
fn disagreement(result: &Expectation, cpu: &[u64], gpu: &[u64]) -> Option<String> {
    let wrong: Vec<usize> =
        result.words.clone().filter(|&index| !result.agree(cpu[index], gpu[index])).collect();
    wrong.first()?;
    let operands =
        if result.name.contains(" : ") { forms::operands_of(&result.name) } else { Vec::new() };
    let case = |&index: &usize| {
        let case = index - result.words.start;
        let operands: Vec<u64> = operands.iter().map(|values| values[case]).collect();
        format!("\n  case {case} {operands:x?}: CPU {:x}, GPU {:x}", cpu[index], gpu[index])
    };
    let cases: String = wrong.iter().step_by(wrong.len().div_ceil(8)).map(case).collect();
    Some(format!("{} differs in {} cases{cases}", result.name, wrong.len()))
}

#[test]
#[ignore = "needs a GPU of compute capability 9.0 or more"]
fn a_real_gpu_agrees_with_the_executor() {
    let (mut gpu, mut recording, mut failures) = (gpu::Gpu::open(), String::new(), Vec::new());
    let triton = triton::products().into_iter().map(|(job, _)| job);
    for job in forms::jobs().into_iter().chain(kernels::jobs()).chain(tensor::jobs()).chain(triton)
    {
        let output = gpu.run(&job);
        recording.extend(
            job.results
                .iter()
                .map(|result| format!("{}\t{}\n", result.name, result.record(&output))),
        );
        if let Some(path) = std::env::var_os("CUVEE_RECORDING") {
            std::fs::write(path, &recording).unwrap();
        }
        match cpu::run(&job) {
            Ok(own) => failures.extend(
                job.results.iter().filter_map(|result| disagreement(result, &own, &output)),
            ),
            Err(fault) => failures.push(fault.to_string()),
        }
    }

    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
