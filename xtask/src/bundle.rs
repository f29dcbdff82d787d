//! Gathers everything that runs on a GPU into one folder, for a machine without Rust.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

const PARTS: [&str; 3] = ["tests", "examples", "bench"];
/// Marks a folder as a bundle, which the next one may replace.
const MARKER: &str = ".cuvee-bundle";

pub fn run(shell: &Shell, options: &[String]) -> Result<()> {
    let mut folder = shell.current_dir().join("target/gpu-bundle");
    let mut parts = Vec::new();
    let mut cargo_options = vec!["--package", "cuvee", "--all-features"];
    let mut options = options.iter().map(String::as_str);
    while let Some(option) = options.next() {
        match option {
            "--out" => {
                folder = std::path::absolute(options.next().context("--out needs a folder")?)?
            }
            "--" => cargo_options = options.by_ref().collect(),
            part if PARTS.contains(&part) => parts.push(part),
            other => bail!("unknown option {other}\n\n{}", crate::USAGE),
        }
    }
    if parts.is_empty() {
        parts.extend(PARTS);
    }

    start_afresh(shell, &folder)?;
    for part in parts {
        let mut options = cargo_options.clone();
        match part {
            "bench" => options = vec!["--release", "--manifest-path", "bench/Cargo.toml"],
            "tests" if !options.contains(&"--test") => options.push("--tests"),
            "examples" if !options.contains(&"--example") => options.push("--examples"),
            _ => {}
        }
        let part_folder = shell.create_dir(folder.join(part))?;
        for Program { name, path, part: its_part } in build(shell, &options)? {
            if its_part == part {
                cmd!(shell, "strip -o {part_folder}/{name} {path}").quiet().run()?;
            }
        }
    }
    for file in cmd!(shell, "git ls-files -z --cached --others --exclude-standard fixtures")
        .read()?
        .split_terminator('\0')
    {
        shell.write_file(folder.join(file), shell.read_binary_file(file)?)?;
    }
    shell.copy_file("xtask/run.sh", &folder)?;
    println!("{}", folder.display());
    Ok(())
}

fn start_afresh(shell: &Shell, folder: &Path) -> Result<()> {
    let is_free = !folder.exists() || shell.read_dir(folder)?.is_empty();
    ensure!(is_free || folder.join(MARKER).exists(), "{} holds other files", folder.display());
    shell.remove_path(folder)?;
    Ok(shell.write_file(folder.join(MARKER), "")?)
}

struct Program {
    name: String,
    path: PathBuf,
    part: &'static str,
}

fn build(shell: &Shell, options: &[&str]) -> Result<Vec<Program>> {
    let messages = cmd!(shell, "cargo build --message-format=json-render-diagnostics {options...}");
    let messages: Vec<Value> =
        messages.read()?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    Ok(messages.iter().filter_map(program).collect())
}

fn program(message: &Value) -> Option<Program> {
    let path = message["executable"].as_str()?.into();
    let is_test = message["profile"]["test"].as_bool()?;
    let mut name = message["target"]["name"].as_str()?.to_owned();
    // Several packages may each have a test of this name.
    if is_test {
        let package = Path::new(message["manifest_path"].as_str()?).parent()?.file_name()?;
        let is_unit_test = message["target"]["kind"][0] != "test";
        name = format!("{}-{}", package.display(), if is_unit_test { "unit" } else { &name });
    }
    let part = match message["target"]["kind"][0].as_str()? {
        _ if is_test => "tests",
        "example" => "examples",
        _ => "bench",
    };
    Some(Program { name, path, part })
}
