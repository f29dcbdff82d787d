//! Linking. The result is PTX, which loads here wherever the cubin from NVIDIA's driver would.

use super::*;
use cuvee_image::{ImageError, Linker};
use std::ffi::CString;

pub struct Link {
    linker: Linker,
    logs: Logs,
    /// The caller reads the result in place until the link is destroyed.
    result: CString,
}

// SAFETY: the caller of `cuLinkCreate` keeps the options and logs valid for the link's life, and
// they are used only under the driver's lock.
unsafe impl Send for Link {}

impl Link {
    /// Puts an error in the link's log.
    fn fail(&self, what: &str, error: ImageError) -> Failure {
        let failure = match error {
            ImageError::NoPtx { .. } => NO_BINARY_FOR_GPU,
            ImageError::StrayByte { .. } => INVALID_PTX,
            ImageError::DefinedTwice { .. } => INVALID_SOURCE,
            _ => INVALID_IMAGE,
        };
        let failure = failure.because(format!("cannot link {what}: {error}"));
        self.logs.write(Some(&failure)).err().unwrap_or(failure)
    }
}

pub fn cuLinkCreate(
    driver: &mut Locked,
    count: c_uint,
    options: In<CUjit_option>,
    values: Out<*mut c_void>,
    link: Out<CUlinkState>,
) -> Result {
    let linker = Linker::new(driver.config_of(driver.current()?).architecture());
    let new = Link { linker, logs: Logs { count, options, values }, result: CString::default() };
    link.set_with(|| Ok(driver.links.add(new).raw()))
}

fn add(
    driver: &mut Driver,
    id: Id<Link>,
    kind: CUjitInputType,
    bytes: &[u8],
    name: &str,
) -> Result {
    let link = driver.links.get_mut(id)?;
    valid(kind < CUjitInputType_enum_CU_JIT_NUM_INPUT_TYPES && !bytes.is_empty())?;
    let lacking = NOT_SUPPORTED.because("the driver no longer links NVVM IR; use nvJitLink");
    require(kind != CUjitInputType_enum_CU_JIT_INPUT_NVVM, lacking)?;
    link.linker.add(bytes).map_err(|error| link.fail(name, error))
}

pub fn cuLinkAddData(
    driver: &mut Locked,
    id: Id<Link>,
    kind: CUjitInputType,
    data: In<c_void>,
    bytes: usize,
    name: In<c_char>,
    _: c_uint,
    _: In<CUjit_option>,
    _: In<*mut c_void>,
) -> Result {
    let name = name.text().unwrap_or("an input");
    // An image states its own length, and NVIDIA's driver goes by that where it can.
    if kind == CUjitInputType_enum_CU_JIT_INPUT_FATBINARY
        && let Ok(image) = data.image().bytes()?
    {
        return add(driver, id, kind, image, name);
    }
    add(driver, id, kind, data.cast().slice(bytes)?, name)
}

pub fn cuLinkAddFile(
    driver: &mut Locked,
    id: Id<Link>,
    kind: CUjitInputType,
    path: In<c_char>,
    _: c_uint,
    _: In<CUjit_option>,
    _: In<*mut c_void>,
) -> Result {
    add(driver, id, kind, &read_image(&path)?, path.text()?)
}

pub fn cuLinkComplete(
    driver: &mut Locked,
    id: Id<Link>,
    image: Out<*mut c_void>,
    bytes: Out<usize>,
) -> Result {
    let link = driver.links.get_mut(id)?;
    let text = link.linker.finish().map_err(|error| link.fail("the inputs", error))?;
    link.logs.write(None)?;
    link.result = CString::new(text).map_err(|error| INVALID_PTX.because(error))?;
    image.set(link.result.as_ptr().cast_mut().cast())?;
    bytes.offer(link.result.as_bytes_with_nul().len())
}

pub fn cuLinkDestroy(driver: &mut Locked, id: Id<Link>) -> Result {
    driver.links.remove(id).map(drop).ok_or(INVALID_HANDLE)
}
