//! Handing images to the driver, and explaining its refusals.

use crate::device::Context;
use crate::driver::{self, ask};
use crate::observe::{self, Span, Topic};
use crate::{Error, ErrorKind, Result, sys};
use cuvee_image::{Image, MAX_IMAGE_BYTES};
use std::ffi::{CStr, c_void};
use std::path::Path;

const OPERATION: &str = "loading GPU code";
const LOG_BYTES: usize = 64 << 10;

pub(crate) fn image_from_bytes(bytes: &[u8]) -> Result<Image> {
    Image::new(bytes).map_err(|error| Error::new(ErrorKind::InvalidImage, OPERATION, error))
}

/// Runs `load` on the file's bytes, and names the file in any error.
pub(super) fn from_file<T>(path: &Path, load: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let read = || match path.metadata()?.len() {
        bytes if bytes > MAX_IMAGE_BYTES as u64 => Err(std::io::Error::other(format!(
            "{bytes} bytes are past the limit of {MAX_IMAGE_BYTES}"
        ))),
        _ => std::fs::read(path),
    };
    let bytes = read().map_err(|cause| Error::of_file(OPERATION, path, cause))?;
    load(&bytes).map_err(|error| error.explain(format!("The file is {}.", path.display())))
}

pub(super) fn loading(image: &Image) -> Span {
    observe::span(Topic::Load, || {
        format!("load {} bytes of {}", image.as_bytes().len(), image.kind())
    })
}

/// Loads `image` as a module that the caller then owns.
pub(crate) fn module(context: &Context, image: &Image) -> Result<sys::CUmodule> {
    let _span = loading(image);
    let _entered = context.enter_relaxed()?;
    let mut log = vec![0_u8; LOG_BYTES];
    let mut options = [
        sys::CUjit_option_enum_CU_JIT_ERROR_LOG_BUFFER,
        sys::CUjit_option_enum_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
    ];
    let mut values: [*mut c_void; 2] =
        [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(LOG_BYTES - 1)];
    // SAFETY: the image's headers agree with its length, and the log has the size given.
    let loaded = unsafe {
        ask!(cuModuleLoadDataEx(image.as_ptr(), 2, options.as_mut_ptr(), values.as_mut_ptr()))
    };
    loaded.map_err(|error| {
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        let error = log.lines().fold(error, Error::explain);
        mismatch(context, image, &error).into_iter().fold(error, Error::explain)
    })
}

/// What the image holds, what this driver and device take, and the way out.
fn mismatch(context: &Context, image: &Image, error: &Error) -> Option<String> {
    let (major, minor) = context.compute_capability().ok()?;
    let remedy = match error.kind() {
        ErrorKind::DriverTooOld => format!(
            " Update the driver, compile with a toolkit that is no newer than it, or ship machine code \
             (`nvcc -arch=sm_{major}{minor}`)."
        ),
        ErrorKind::InvalidImage if error.0 == sys::cudaError_enum_CUDA_ERROR_INVALID_PTX => {
            String::new()
        }
        ErrorKind::InvalidImage => {
            format!(
                " Compile with `nvcc -arch=sm_{major}{minor}`, or include PTX for this or an older architecture."
            )
        }
        _ => return None,
    };
    let targets: Vec<_> = image.targets().iter().map(ToString::to_string).collect();
    let (targets, version) = (targets.join(", "), driver::version().ok()?);
    Some(format!(
        "The image holds {targets}. The device is sm_{major}{minor}, and its driver supports CUDA {version}.{remedy}"
    ))
}
