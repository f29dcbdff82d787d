//! Chains that read or write at indices of their own. One that checks its indices returns only when
//! it is done.

use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, DeviceSlice};
use rayon::prelude::*;

use super::contest::Contest;
use super::element::Element;
use super::map::holds;
use crate::data::random;
use crate::peers::Gpu;
use crate::peers::cccl::algorithms;
use crate::race::Timings;

algorithms!(thrust_gather, thrust_scatter, thrust_stencil);

/// Steps from one index to the next: all over the slice, or to its neighbour.
pub const FAR: usize = 2_654_435_761;
pub const NEXT: usize = 1;

/// `STENCIL_WIDTH` in `peers/chains_map.cu`.
const STENCIL_WIDTH: u32 = 4001;

/// A permutation, as the step is 1 or a prime above the length.
fn indices(len: usize, step: usize) -> Vec<u32> {
    (0..len).into_par_iter().map(|i| ((i * step + 7) % len) as u32).collect()
}

/// The indices are their own table.
pub fn gather(gpu: &Gpu, len: usize, step: usize) -> Timings {
    let indices = indices(len, step);
    Contest::new(gpu, &indices)?.for_buffer(
        |x, output| x.iter().gather(x).write_to(&gpu.cuvee, output),
        &[("thrust", thrust_gather)],
        |output, _| holds(output, |i| indices[indices[i] as usize]),
    )
}

/// Writes its position at each index. Thrust promises no winner among equal indices, so for the
/// `scatter` that does, it is only a floor.
pub fn scatter(gpu: &Gpu, len: usize, step: usize, is_unique: bool) -> Timings {
    let indices = indices(len, step);
    let chain = |x: &DeviceSlice<u32>, output: &mut DeviceBuffer<u32>| {
        let pairs = x.iter().zip(range(0..len as u32));
        match is_unique {
            true => pairs.scatter_unique(&gpu.cuvee, output).map(|()| len),
            false => pairs.scatter(&gpu.cuvee, output).map(|()| len),
        }
    };
    let is_right = |output: &[u32], _| {
        indices.par_iter().enumerate().all(|(i, &index)| output[index as usize] == i as u32)
    };
    Contest::new(gpu, &indices)?.for_buffer(chain, &[("thrust", thrust_scatter)], is_right)
}

/// The sum of each byte of a picture and the eight around it, with zeros past its first and last.
pub fn stencil(gpu: &Gpu, len: usize) -> Timings {
    let picture = random(len, u8::from_word);
    let steps =
        || (0..9u32).map(|i| (i / 3 * STENCIL_WIDTH + i % 3).wrapping_sub(STENCIL_WIDTH + 1));
    let around = |pixel: usize| {
        let near = steps().filter_map(|step| picture.get(step.wrapping_add(pixel as u32) as usize));
        near.fold(0, |sum, &byte| byte.plus(sum))
    };
    let chain = |picture: &DeviceSlice<u8>, output: &mut DeviceSlice<u8>| {
        let sums = range(0..len as u32).with(picture).map(|(pixel, picture)| {
            steps().fold(val(0u8), |sum, step| sum + picture.get_or(pixel + step, 0))
        });
        sums.write_to(&gpu.cuvee, output)
    };
    let peers = [("thrust", thrust_stencil as _)];
    Contest::new(gpu, &picture)?.for_output(chain, &peers, |output, _| holds(output, around))
}
