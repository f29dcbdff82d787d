//! The launches of CUDA 2, whose shape and parameters are set on the function beforehand.

use super::*;

/// The most bytes of parameters that these calls take.
const MOST_PARAMETER_BYTES: usize = 4096;

fn settings(driver: &mut Driver, id: Id<Function>) -> Result<&mut LaunchSettings> {
    driver.kernel_of(id)?;
    Ok(&mut driver.functions[id].settings)
}

pub fn cuFuncSetBlockShape(
    driver: &mut Locked,
    id: Id<Function>,
    x: c_int,
    y: c_int,
    z: c_int,
) -> Result {
    let (settings, block) = (settings(driver, id)?, [x, y, z].map(c_int::cast_unsigned));
    valid(is_within(block, MAX_BLOCK) && volume(block) <= MAX_THREADS.into())?;
    settings.block = block;
    Ok(())
}

pub fn cuFuncSetSharedSize(driver: &mut Locked, id: Id<Function>, bytes: c_uint) -> Result {
    settings(driver, id).map(|settings| settings.shared_bytes = bytes)
}

pub fn cuParamSetSize(driver: &mut Locked, id: Id<Function>, bytes: c_uint) -> Result {
    settings(driver, id).and(valid(bytes as usize <= MOST_PARAMETER_BYTES))
}

fn set_parameter(driver: &mut Driver, id: Id<Function>, offset: c_int, value: &[u8]) -> Result {
    let (bytes, start) = (&mut settings(driver, id)?.parameters, offset as c_uint as usize);
    valid(start + value.len() <= MOST_PARAMETER_BYTES)?;
    bytes.resize(MOST_PARAMETER_BYTES, 0);
    bytes[start..][..value.len()].copy_from_slice(value);
    Ok(())
}

pub fn cuParamSeti(driver: &mut Locked, id: Id<Function>, offset: c_int, value: c_uint) -> Result {
    set_parameter(driver, id, offset, &value.to_le_bytes())
}

pub fn cuParamSetf(driver: &mut Locked, id: Id<Function>, offset: c_int, value: f32) -> Result {
    set_parameter(driver, id, offset, &value.to_le_bytes())
}

pub fn cuParamSetv(
    driver: &mut Locked,
    id: Id<Function>,
    offset: c_int,
    value: In<c_void>,
    bytes: c_uint,
) -> Result {
    set_parameter(driver, id, offset, value.cast().slice(bytes as usize)?)
}

pub fn cuLaunchGridAsync(
    driver: &mut Locked,
    id: Id<Function>,
    width: c_int,
    height: c_int,
    stream: Id<Stream>,
) -> Result {
    let LaunchSettings { block, shared_bytes, parameters } = settings(driver, id)?.clone();
    let shape = Shape::new([width as u32, height as u32, 1], block, shared_bytes);
    launch(driver, id, shape, stream, Parameters::Bytes(parameters))
}

pub fn cuLaunchGrid(driver: &mut Locked, id: Id<Function>, width: c_int, height: c_int) -> Result {
    cuLaunchGridAsync(driver, id, width, height, Id::NULL)
}

pub fn cuLaunch(driver: &mut Locked, id: Id<Function>) -> Result {
    cuLaunchGrid(driver, id, 1, 1)
}
