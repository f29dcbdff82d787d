//! Assembles every kernel that the algorithm tests generate, for old and new GPUs.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

/// What the CPU device is told it is, and the GPUs that must accept the PTX that it is then given.
const TARGETS: [(&str, &[&str]); 3] =
    [("7.5", &["sm_75"]), ("8.6", &["sm_80", "sm_86"]), ("9.0", &["sm_90", "sm_120"])];

pub fn run(shell: &Shell) -> Result<()> {
    let ptxas = crate::toolkit()?.join("bin/ptxas");
    for (capability, architectures) in TARGETS {
        let folder = shell.create_temp_dir()?;
        cmd!(shell, "cargo test --quiet --package cuvee --test algorithm")
            .env("CUVEE_DRIVER", "cpu")
            .env("CUVEE_CPU_COMPUTE_CAPABILITY", capability)
            .env("CUVEE_DUMP_PTX", folder.path())
            .run()?;
        let mut kernels = shell.read_dir(folder.path())?;
        // Some tests make devices of other capabilities.
        let suffix = format!(".{}.ptx", architectures[0]);
        kernels.retain(|kernel| kernel.to_string_lossy().ends_with(&suffix));
        ensure!(!kernels.is_empty(), "the tests generated no kernel");
        for architecture in architectures {
            for kernel in &kernels {
                let cubin = kernel.with_extension("cubin");
                let log = cmd!(
                    shell,
                    "{ptxas} -v --warning-as-error -arch {architecture} {kernel} -o {cubin}"
                )
                .quiet()
                .ignore_status()
                .output()?;
                let (is_done, log) = (log.status.success(), String::from_utf8(log.stderr)?);
                // A sort's passes use every register, and spilling a few makes them half as fast.
                let is_tuned = *architecture == "sm_90" && log.contains("cuvee_sort_sweep");
                let spills = is_tuned && !log.contains(" 0 bytes spill stores");
                ensure!(is_done && !spills, "{}: {log}", kernel.display());
            }
            println!("{} kernels assemble for {architecture}", kernels.len());
        }
    }
    Ok(())
}
