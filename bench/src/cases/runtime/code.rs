//! Loading code, and using its variables.

use std::ptr::null_mut;

use anyhow::Result;
use cuvee::{Launch, Module};

use super::launchers::Empty;
use crate::cases::succeeded;
use crate::peers::Gpu;
use crate::peers::driver::{self, call};
use crate::race::{Race, Timings};

const KERNELS: &[u8] = include_bytes!("../../../../fixtures/kernels.fatbin");
const SYMBOLS: &[u8] = include_bytes!("../../../../fixtures/symbols.fatbin");

fn bare_module(image: &[u8]) -> Result<driver::Module> {
    let (mut module, aligned) = (null_mut(), bytemuck::pod_collect_to_vec::<u8, u64>(image));
    call!(cuModuleLoadData(&mut module, aligned.as_ptr().cast()));
    Ok(driver::Module(module))
}

/// Loads a fatbin this many times, launches a kernel of each, and unloads them.
pub fn load(gpu: &Gpu, count: usize) -> Timings {
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(gpu.cuvee.device()),
        |device| {
            let load = |_| {
                let kernel = Module::from_bytes(device, KERNELS)?.kernel::<Empty>("empty")?;
                // SAFETY: the kernel touches nothing.
                unsafe { kernel.launch(&gpu.cuvee, Launch::new(1, 1), (None, None, None, 0)) }?;
                Ok(kernel)
            };
            let kernels = (0..count).map(load).collect::<Result<Vec<_>>>()?;
            gpu.cuvee.synchronize()?;
            drop(kernels);
            cuvee::finish_drops();
            Ok(())
        },
        succeeded,
    )?;
    let load = |_| {
        let kernel = driver::Kernel::of(bare_module(KERNELS)?, c"empty")?;
        kernel.launch(&gpu.bare, (1, 1), [0; 4]).map(|()| kernel)
    };
    let run = move |(): &mut ()| {
        let kernels = (0..count).map(load).collect::<Result<Vec<_>>>()?;
        gpu.bare.synchronize().map(|()| kernels)
    };
    race.enter("driver", || Ok(()), run, succeeded)?;
    race.run()
}

/// Writes a variable this many times, and reads it back.
pub fn symbol(gpu: &Gpu, writes: usize) -> Timings {
    let last = i32::try_from(writes)?;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(Module::from_bytes(gpu.cuvee.device(), SYMBOLS)?.global("bias")?),
        |bias| {
            (1..=last).try_for_each(|value| bias.write(&gpu.cuvee, value))?;
            Ok(bias.read(&gpu.cuvee)?)
        },
        |_, read: i32| Ok(read == last),
    )?;
    race.enter(
        "driver",
        || {
            let (module, mut address) = (bare_module(SYMBOLS)?, 0);
            call!(cuModuleGetGlobal_v2(&mut address, null_mut(), module.0, c"bias".as_ptr()));
            Ok((address, module))
        },
        |&mut (address, _)| {
            for value in 1..=last {
                call!(cuMemcpyHtoDAsync_v2(address, (&raw const value).cast(), 4, gpu.bare.0));
            }
            let mut read = 0;
            call!(cuMemcpyDtoHAsync_v2((&raw mut read).cast(), address, 4, gpu.bare.0));
            gpu.bare.synchronize().map(|()| read)
        },
        |_, read: i32| Ok(read == last),
    )?;
    race.run()
}
