//! A whole short program, in a process of its own: every call is its first.

use std::process::Command;

use anyhow::{Result, bail};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cuvee::{Device, DeviceBuffer, Launch, Module};

use crate::peers::{Gpu, KERNELS};
use crate::race::{Race, Timings};

pub fn startup(gpu: &Gpu, len: usize) -> Timings {
    let mut race = Race::of_single_calls(gpu);
    for name in ["cuvee", "cudarc"] {
        let setup = || {
            let mut child = Command::new(std::env::current_exe()?);
            child.args(["--short-program", &len.to_string(), "--only", name]);
            Ok(child)
        };
        race.enter(name, setup, |child| Ok(child.status()?), |_, status| Ok(status.success()))?;
    }
    race.run()
}

/// Opens the GPU, loads a kernel, uploads `len` words, adds to them and downloads them. Says
/// whether the result is right.
pub fn short_program(contender: &str, len: u32) -> Result<bool> {
    let ones = vec![1_u32; len as usize];
    let sums = match contender {
        "cuvee" => {
            let stream = Device::new(0)?.new_stream()?;
            let module = Module::from_bytes(stream.device(), KERNELS.as_bytes())?;
            let add_to = module.kernel::<fn(*mut u32, u32, u32)>("add_to")?;
            let mut data = DeviceBuffer::from_slice(&stream, &ones)?;
            // SAFETY: the kernel touches the first `len` elements.
            unsafe {
                add_to.launch(&stream, Launch::for_elements(data.len()), (&mut data, 2, len))
            }?;
            data.to_vec(&stream)?
        }
        "cudarc" => {
            let stream = CudaContext::new(0)?.new_stream()?;
            let add_to = stream.context().load_module(KERNELS.into())?.load_function("add_to")?;
            let (mut data, shape) = (stream.clone_htod(&ones)?, LaunchConfig::for_num_elems(len));
            // SAFETY: the kernel touches the first `len` elements.
            unsafe {
                stream.launch_builder(&add_to).arg(&mut data).arg(&2_u32).arg(&len).launch(shape)
            }?;
            stream.clone_dtoh(&data)?
        }
        _ => bail!("{contender} has no short program"),
    };
    Ok(sums == vec![3; ones.len()])
}
