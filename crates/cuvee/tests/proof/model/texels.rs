//! A copy that passes through an array.

use cuvee::kernel::prelude::*;
use cuvee::texture::{Array, D1, Sampling, Surface, Texture};
use cuvee::{DeviceSlice, Result, Stream};

#[kernel]
fn store(grid: Grid, from: &[u32], to: Surface<u32, D1>) {
    for (x, texel) in to.cells(grid) {
        *texel = from[x];
    }
}

#[kernel]
fn sample(grid: Grid, from: Texture<u32, D1>, to: &mut [u32]) {
    for (x, word) in to.cells(grid) {
        *word = from.sample(x as f32 + 0.5);
    }
}

/// The array is made on `outside`, which is in no capture, and is dropped with its work queued.
pub fn copy_through_array(
    [stream, outside]: [&Stream; 2],
    from: &DeviceSlice<u32>,
    to: &mut DeviceSlice<u32>,
) -> Result<()> {
    if to.is_empty() {
        return Ok(());
    }
    let mut array = Array::zeroed(outside, D1 { width: to.len() })?;
    // The body of a branch or a loop takes no copy of an array.
    if stream.is_capturing() || to.len().is_multiple_of(2) {
        store(stream, from, &mut array)?;
        return sample(stream, &array.texture(Sampling::NEAREST)?, to);
    }
    array.copy_from(outside, from)?;
    array.copy_to(stream, to)
}
