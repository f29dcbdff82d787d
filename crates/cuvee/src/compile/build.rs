//! Turns a program into code: the path that a miss in the cache takes.

use cuvee_image::Architecture;

use super::link::{Input, Output};
use super::program::Unit;
use super::{Compiled, Program, Toolkit, error, link_options};
use crate::observe::{self, Topic};
use crate::{ErrorKind, Result};

pub(super) fn build(
    program: &Program,
    toolkit: &Toolkit,
    wanted: Architecture,
) -> Result<Compiled> {
    let _span = observe::span(Topic::Compile, || {
        format!("compile {} for {wanted}", program.unit.name.display())
    });
    program.units().try_for_each(check_options)?;
    let nvrtc = toolkit.nvrtc()?;
    let supported = nvrtc.architectures()?;
    // A GPU that this NVRTC does not know gets PTX for an older one, which the driver finishes.
    let stand_in = supported.iter().copied().filter(|&number| number <= wanted.number).max();
    let is_native = stand_in == Some(wanted.number);
    let target = match stand_in {
        _ if is_native => format!("-arch={wanted}"),
        Some(older) if wanted.suffix.is_none() => format!("-arch=compute_{older}"),
        _ => {
            let path = toolkit.nvrtc_path().display();
            let message = format!(
                "{path} cannot compile for {wanted}, only for {supported:?}; set \
                 CUDA_TOOLKIT_PATH to a version of CUDA that knows this GPU"
            );
            return Err(error(ErrorKind::Unsupported, message));
        }
    };

    let mut compiled = Compiled::default();
    if !program.needs_linker() {
        let run =
            nvrtc.compile(&program.unit, &[&target], toolkit.include_dirs(), &mut compiled)?;
        (compiled.ptx, compiled.cubin) = (run.ptx()?, run.cubin()?);
        return Ok(compiled);
    }

    let linker = toolkit.linker()?;
    let mut link_options = link_options::of(program)?;
    let mut inputs = Vec::new();
    for unit in program.units() {
        let options = [&target, "-dlto", "--relocatable-device-code=true"];
        let run = nvrtc.compile(unit, &options, toolkit.include_dirs(), &mut compiled)?;
        inputs.push(Input::new(&unit.name.to_string_lossy(), &run.lto_ir()?)?);
    }
    for (name, code) in &program.linked_code {
        inputs.push(Input::new(name, code)?);
    }
    link_options.push(target.replace("compute_", "sm_"));
    let mut output = Output::OptimisedCubin;
    // Sources alone can be linked to PTX, which the CPU device needs, on the way to machine code.
    if program.linked_code.is_empty() {
        let ptx = linker.link(&inputs, &link_options, Output::Ptx, &mut compiled.log)?;
        (inputs, output) = (vec![Input::new("linked.ptx", &ptx)?], Output::Cubin);
        compiled.ptx = super::shared_library::text(&ptx);
    }
    if is_native || compiled.ptx.is_empty() {
        compiled.cubin = linker.link(&inputs, &link_options, output, &mut compiled.log)?;
    }
    Ok(compiled)
}

/// Refuses the options that would make NVRTC's output something other than what is loaded.
fn check_options(unit: &Unit) -> Result<()> {
    for option in &unit.options {
        let advice = match option.trim_start().split(['=', ' ']).next().unwrap_or_default() {
            "-arch" | "--gpu-architecture" => "use `compile_for` or `architecture_specific`",
            "-dlto" | "--dlink-time-opt" => "`link` turns it on",
            _ => continue,
        };
        let message = format!("the option {option} is cuvee's to set: {advice}");
        return Err(error(ErrorKind::InvalidArgument, message));
    }
    Ok(())
}
