//! Choosing and starting the driver.

use super::{Driver, Version, check};
use crate::sys::{self, LoadError, Table};
use crate::{Error, ErrorKind, Result};
use std::env;

const OPERATION: &str = "loading the CUDA driver";

pub(super) fn start() -> Result<Driver> {
    let (table, is_cpu) = choose()?;
    crate::background::fork::notice_forks();
    let mut version = 0;
    // SAFETY: the output is live, and an empty list of uses is never read.
    let takes_hints = unsafe {
        check("cuInit", (table.cuInit)(0)).map_err(|error| explain_start(error, &table))?;
        check("cuDriverGetVersion", (table.cuDriverGetVersion)(&mut version))?;
        (table.cuveeDeclareUses)([].as_ptr(), 0) == sys::cudaError_enum_CUDA_SUCCESS
    };
    crate::background::stop_at_exit();
    Ok(Driver { table, version: Version::from_raw(version as u32), is_cpu, takes_hints })
}

fn choose() -> Result<(Table, bool)> {
    let forced = env::var_os("CUVEE_DRIVER").unwrap_or_default();
    if forced == "cpu" {
        let missing = "CUVEE_DRIVER=cpu needs cuvee's `cpu` feature";
        let table = cpu().ok_or_else(|| Error::new(ErrorKind::NoDriver, OPERATION, missing))?;
        return Ok((table, true));
    }
    if !forced.is_empty() && forced != "cuda" {
        let message = format!("CUVEE_DRIVER is {forced:?}; set it to \"cuda\" or \"cpu\"");
        return Err(Error::invalid(OPERATION, message));
    }
    // The `cpu` feature can leak into a release binary, which has to fail rather than emulate.
    let may_emulate = forced.is_empty() && env::var_os("CARGO_MANIFEST_DIR").is_some();
    match sys::load() {
        Ok(table) => Ok((table, false)),
        Err(LoadError::NotInstalled) if may_emulate && let Some(table) = cpu() => {
            eprintln!("cuvee: no NVIDIA driver is installed, so this runs on the CPU device");
            Ok((table, true))
        }
        Err(error) => Err(explain_load(error)),
    }
}

#[cfg(feature = "cpu")]
fn cpu() -> Option<Table> {
    // SAFETY: the CPU device implements the driver's interface, and is linked in.
    Some(unsafe { Table::resolve(cuvee_cpu::get_proc_address) })
}

#[cfg(not(feature = "cpu"))]
fn cpu() -> Option<Table> {
    None
}

fn explain_load(error: LoadError) -> Error {
    let (kind, remedy) = match error {
        LoadError::NotInstalled if cfg!(feature = "cpu") => (
            ErrorKind::NoDriver,
            "Install the NVIDIA driver (in a container, pass `--gpus all`). To run on the CPU \
             device, set CUVEE_DRIVER=cpu: only a program that cargo starts gets it unasked.",
        ),
        LoadError::NotInstalled => (
            ErrorKind::NoDriver,
            "Install the NVIDIA driver (in a container, pass `--gpus all`). To test without a \
             GPU, turn on cuvee's `cpu` feature.",
        ),
        LoadError::Broken(_) => (ErrorKind::BrokenDriver, "Reinstall the NVIDIA driver."),
        LoadError::TooOld => (ErrorKind::DriverTooOld, "Install NVIDIA driver 525 or later."),
        LoadError::Stub => {
            return Error::from_status(OPERATION, sys::cudaError_enum_CUDA_ERROR_STUB_LIBRARY);
        }
    };
    Error::new(kind, OPERATION, error).explain(remedy)
}

fn explain_start(error: Error, table: &Table) -> Error {
    if error.kind() != ErrorKind::Driver {
        return error;
    }
    let cause = super::status::name(Some(table), error.0);
    let mut broken = Error::new(ErrorKind::BrokenDriver, "cuInit", cause)
        .explain("See whether nvidia-smi works. After a driver upgrade, restart the machine.");
    broken.0 = error.0;
    broken
}
