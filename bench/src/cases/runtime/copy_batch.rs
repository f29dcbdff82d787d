//! Scattered pages, from pinned or device memory to the device.

use anyhow::Result;
use cuvee::{DeviceBuffer, PinnedHostBuffer, RangeCopy};

use crate::data::random;
use crate::peers::Gpu;
use crate::peers::driver::{Memory, Pinned, call, sys};
use crate::race::{Race, Timings};

/// Half of the pages on each side take part, in a random order. `driver` is `cuMemcpyBatchAsync`.
pub fn pages<const BYTES: usize, const FROM_HOST: bool>(gpu: &Gpu, count: usize) -> Timings {
    let (stream, len, mut rng) = (&gpu.cuvee, BYTES / 4, fastrand::Rng::with_seed(1));
    let [sources, destinations] = [(); 2].map(|()| {
        let mut starts: Vec<_> = (0..2 * count).map(|page| page * len).collect();
        rng.shuffle(&mut starts);
        starts.into_iter().take(count)
    });
    let copies: Vec<_> =
        sources.zip(destinations).map(|(from, to)| RangeCopy { from, to, len }).collect();
    let data = random(2 * count * len, |word| word as u32);
    let is_right =
        |found: Vec<u32>| copies.iter().all(|it| found[it.to..][..len] == data[it.from..][..len]);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || {
            let from = match FROM_HOST {
                true => PinnedHostBuffer::from_slice(stream.device(), &data)?.into_device_buffer(),
                false => DeviceBuffer::from_slice(stream, &data)?,
            };
            Ok((from, DeviceBuffer::<u32>::zeroed(stream, data.len())?))
        },
        |(from, to)| {
            Ok(to.copy_ranges_from(stream, from, &copies).and_then(|()| stream.synchronize())?)
        },
        |(_, to), ()| Ok(is_right(to.to_vec(stream)?)),
    )?;
    for (name, is_batch) in [("one-by-one", false), ("driver", true)] {
        let (copies, data, is_right) = (&copies, &data, &is_right);
        race.enter(
            name,
            || {
                Ok((
                    Pinned::holding(data)?,
                    Memory::holding(data)?,
                    Memory::poisoned(4 * data.len())?,
                ))
            },
            move |(pinned, near, to)| {
                let from = if FROM_HOST { pinned.as_ptr() as u64 } else { near.0 };
                let pairs =
                    copies.iter().map(|it| (to.0 + 4 * it.to as u64, from + 4 * it.from as u64));
                match is_batch {
                    true => batch(gpu, pairs.unzip(), BYTES)?,
                    false => {
                        for (to, from) in pairs {
                            call!(cuMemcpyAsync(to, from, BYTES, gpu.bare.0));
                        }
                    }
                }
                gpu.bare.synchronize()
            },
            move |(.., to), ()| Ok(is_right(to.read(data.len())?)),
        )?;
    }
    race.run()
}

fn batch(gpu: &Gpu, (mut to, mut from): (Vec<u64>, Vec<u64>), bytes: usize) -> Result<()> {
    let (count, mut sizes) = (to.len(), vec![bytes; to.len()]);
    // SAFETY: zeros are attributes with no hints.
    let mut attributes: sys::CUmemcpyAttributes = unsafe { std::mem::zeroed() };
    attributes.srcAccessOrder = sys::CUmemcpySrcAccessOrder::CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    let (to, from, sizes) = (to.as_mut_ptr(), from.as_mut_ptr(), sizes.as_mut_ptr());
    call!(cuMemcpyBatchAsync_v2(to, from, sizes, count, &mut attributes, &mut 0, 1, gpu.bare.0));
    Ok(())
}
