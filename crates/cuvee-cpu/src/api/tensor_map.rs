//! Descriptions of tensors, for the tensor memory accelerator (TMA).

use super::*;
use cuvee_exec::TensorMap;

/// The names of `CUtensorMapDataType`'s values, which are in another order than PTX's.
const ELEMENTS: [&str; 13] = [
    "u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f64", "bf16", "f32.ftz", "tf32",
    "tf32.ftz",
];

pub fn cuTensorMapEncodeTiled(
    driver: &mut Locked,
    encoded: Out<CUtensorMap>,
    element: CUtensorMapDataType,
    rank: u32,
    address: *mut c_void,
    sizes: In<u64>,
    strides: In<u64>,
    tile: In<u32>,
    steps: In<u32>,
    interleave: CUtensorMapInterleave,
    swizzle: CUtensorMapSwizzle,
    l2_fetch: CUtensorMapL2promotion,
    fill: CUtensorMapFloatOOBfill,
) -> Result {
    require(driver.config_of(driver.current()?).architecture() >= 90, NOT_SUPPORTED)?;
    if interleave != CUtensorMapInterleave_enum_CU_TENSOR_MAP_INTERLEAVE_NONE {
        return Err(NOT_SUPPORTED.because("the CPU device has no interleaved tensor maps"));
    }
    valid((1..=5).contains(&rank))?;
    valid(l2_fetch <= CUtensorMapL2promotion_enum_CU_TENSOR_MAP_L2_PROMOTION_L2_256B)?;
    let name = ELEMENTS.get(element as usize);
    let element = TensorMap::ELEMENTS.iter().position(|known| Some(known) == name);
    let element = element.ok_or(INVALID_VALUE)? as u32;
    let (address, last_axis) = (address as u64, rank - 1);
    let mut map = TensorMap { address, last_axis, element, swizzle, fill, ..TensorMap::default() };
    for axis in 0..rank as usize {
        valid((1..=1 << 32).contains(&sizes.at(axis)?))?;
        map.sizes[axis] = sizes.at(axis)? as u32;
        (map.tile[axis], map.steps[axis]) = (tile.at(axis)?, steps.at(axis)?);
        if let Some(inner) = axis.checked_sub(1) {
            map.strides[inner] = strides.at(inner)?;
        }
    }
    encode(map, &encoded)
}

pub fn cuTensorMapReplaceAddress(
    _: &mut Locked,
    encoded: Out<CUtensorMap>,
    address: *mut c_void,
) -> Result {
    let map = TensorMap::from_words(encoded.as_input().get()?.opaque);
    encode(TensorMap { address: address as u64, ..map }, &encoded)
}

fn encode(map: TensorMap, encoded: &Out<CUtensorMap>) -> Result {
    map.check()
        .map_err(|rule| INVALID_VALUE.because(format!("the tensor map is refused: {rule}")))?;
    encoded.set(CUtensorMap { opaque: map.to_words() })
}
