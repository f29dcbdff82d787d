//! Compiles `fixtures/*.cu`. The results are checked in, so that the tests need only Rust.

use anyhow::Result;
use xshell::{Shell, cmd};

/// A source with a line such as `// Needs compute_90` gets PTX for that architecture.
const ARCHITECTURE_LINE: &str = "// Needs compute_";
const DEFAULT_PTX_ARCHITECTURE: &str = "75";

pub fn run(shell: &Shell, names: &[String]) -> Result<()> {
    if names.is_empty() || names == ["saxpy"] {
        compile_quickstart(shell)?;
    }
    if names.is_empty() || names == ["idle"] {
        compile_idle(shell)?;
    }
    // Relative names keep this machine's paths out of the results.
    let _folder = shell.push_dir("fixtures");
    let mut names = names.to_vec();
    if names.is_empty() {
        let files = shell.read_dir(".")?;
        let sources = files.iter().filter(|file| file.extension() == Some("cu".as_ref()));
        names.extend(sources.filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())));
    }
    names
        .iter()
        .filter(|name| !["saxpy", "idle"].contains(&name.as_str()))
        .try_for_each(|name| compile(shell, name))
}

/// A new user's first program has to load on every driver from CUDA 12.0, which reads neither newer
/// PTX nor zstd. ptxas checks that the kernel is valid as PTX 8.0.
fn compile_quickstart(shell: &Shell) -> Result<()> {
    let tools = crate::toolkit()?.join("bin");
    let _folder = shell.push_dir("crates/cuvee/examples/kernels");
    cmd!(shell, "{tools}/nvcc -ptx -arch=compute_75 saxpy.cu -o saxpy.ptx").run()?;
    let ptx = shell.read_file("saxpy.ptx")?;
    let lines =
        ptx.lines().map(|line| if line.starts_with(".version") { ".version 8.0" } else { line });
    shell.write_file("saxpy.ptx", lines.collect::<Vec<_>>().join("\n"))?;
    cmd!(shell, "{tools}/ptxas -arch=sm_75 saxpy.ptx -o saxpy.cubin").run()?;
    cmd!(shell, "{tools}/fatbinary --64 --create=saxpy.fatbin --compress-mode=none --image3=kind=ptx,sm=75,file=saxpy.ptx").run()?;
    ["saxpy.ptx", "saxpy.cubin"].into_iter().try_for_each(|file| Ok(shell.remove_path(file)?))
}

/// The kernel that the runtime's spare graphs launch.
fn compile_idle(shell: &Shell) -> Result<()> {
    let tools = crate::toolkit()?.join("bin");
    let _folder = shell.push_dir("crates/cuvee/src/launch/repeats");
    cmd!(shell, "{tools}/ptxas -arch=sm_90 idle.ptx -o idle.cubin").run()?;
    cmd!(
        shell,
        "{tools}/fatbinary --64 --create=idle.fatbin --compress-mode=none
            --image3=kind=elf,sm=90,file=idle.cubin --image3=kind=ptx,sm=75,file=idle.ptx"
    )
    .run()?;
    Ok(shell.remove_path("idle.cubin")?)
}

fn compile(shell: &Shell, name: &str) -> Result<()> {
    let tools = crate::toolkit()?.join("bin");
    let source = shell.read_file(format!("{name}.cu"))?;
    let architecture = source
        .lines()
        .find_map(|line| line.strip_prefix(ARCHITECTURE_LINE))
        .unwrap_or(DEFAULT_PTX_ARCHITECTURE);
    cmd!(shell, "{tools}/nvcc -ptx -arch=compute_{architecture} {name}.cu -o {name}.ptx").run()?;
    cmd!(shell, "{tools}/ptxas -arch=sm_90 {name}.ptx -o {name}.cubin").run()?;

    let pack = |output: &str, mode: &str| {
        cmd!(
            shell,
            "{tools}/fatbinary --64 --create={output} --compress-mode={mode}
                --image3=kind=elf,sm=90,file={name}.cubin
                --image3=kind=ptx,sm={architecture},file={name}.ptx"
        )
        .run()
    };
    pack(&format!("{name}.fatbin"), "default")?;
    // The default is zstd. The image tests also read the other two ways to store PTX, and the
    // loader's tests need machine code for another architecture.
    if name == "symbols" {
        pack("packed/symbols-lz4.fatbin", "speed")?;
        pack("packed/symbols-none.fatbin", "none")?;
        cmd!(shell, "{tools}/ptxas -arch=sm_75 symbols.ptx -o packed/symbols-sm_75.cubin").run()?;
    }
    Ok(())
}
