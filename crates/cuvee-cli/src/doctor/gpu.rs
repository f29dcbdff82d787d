//! The checks of what every program needs: the driver and its devices.

use anyhow::{Result, anyhow, ensure};
use cuvee::{Device, DeviceBuffer, ErrorKind, Launch, driver};

use super::{Check, Status};

/// Squares each of a block's words. It is PTX, so that it tests the driver's compiler too.
const SQUARE: &str = "\
.version 7.0
.target sm_52
.address_size 64
.visible .entry square(.param .u64 data) {
    .reg .u32 value;
    .reg .u64 address;
    ld.param.u64 address, [data];
    mov.u32 value, %tid.x;
    mad.wide.u32 address, value, 4, address;
    ld.u32 value, [address];
    mul.lo.u32 value, value, value;
    st.u32 [address], value;
    ret;
}";
const THREADS: u32 = 256;

pub fn checks() -> Vec<Check> {
    let (version, is_cpu) = match driver::version().and_then(|v| Ok((v, driver::is_cpu()?))) {
        Ok(found) => found,
        Err(error) => {
            let name = if error.kind() == ErrorKind::NoDevice { "devices" } else { "driver" };
            return vec![Check::new(name, Status::Failed, Err(error.into()))];
        }
    };
    let finding = match is_cpu {
        false => Ok(format!("NVIDIA, for CUDA {version}")),
        true => Err(anyhow!("the CPU device, which stands in for CUDA {version} and is no GPU")),
    };
    let mut checks = vec![Check::new("driver", Status::Warning, finding)];
    match Device::device_count() {
        Ok(count) => checks.extend((0..count.max(1)).map(|ordinal| {
            Check::new(format!("device {ordinal}"), Status::Failed, try_device(ordinal))
        })),
        Err(error) => checks.push(Check::new("devices", Status::Failed, Err(error.into()))),
    }
    checks
}

fn try_device(ordinal: usize) -> Result<String> {
    let device = Device::new(ordinal)?;
    let (major, minor) = device.compute_capability()?;
    let memory = device.memory_info()?;
    let description = format!(
        "{}, sm_{major}{minor}, {} multiprocessors, {} of {} MiB free",
        device.name()?,
        device.multiprocessor_count()?,
        memory.free >> 20,
        memory.total >> 20,
    );

    let stream = device.new_stream()?;
    let mut data = DeviceBuffer::from_slice(&stream, &Vec::from_iter(0..THREADS))?;
    let square = cuvee::Library::from_bytes(SQUARE.as_bytes())?.kernel::<fn(*mut u32)>("square")?;
    // SAFETY: each thread touches its own word of `data`.
    unsafe { square.launch(&stream, Launch::new(1, THREADS), (&mut data,)) }?;
    ensure!(
        data.to_vec(&stream)?.into_iter().eq((0..THREADS).map(|n| n * n)),
        "{description}\nA small kernel gave a wrong answer. Look for errors in `nvidia-smi -q`."
    );
    Ok(format!("{description}; a kernel ran correctly"))
}
