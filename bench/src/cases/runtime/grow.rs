//! Appending to a buffer on the device, a piece at a time.

use cuvee::DeviceBuffer;
use cuvee::interop::GrowableBuffer;

use crate::data::random;
use crate::peers::Gpu;
use crate::race::{Race, Timings};

const PIECE: usize = 100_003;

/// Grows a buffer from nothing by this many pieces. The peer doubles and copies, as a `Vec` does.
pub fn grow(gpu: &Gpu, pieces: usize) -> Timings {
    let piece = random(PIECE, |word| word as u8);
    let is_right =
        |all: &[u8]| all.len() == pieces * PIECE && all.chunks(PIECE).all(|it| *it == piece);
    let mut race = Race::of_batches(gpu, 1);
    race.enter_with_reset(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(&gpu.cuvee, &piece)?),
        |_| {
            gpu.cuvee.synchronize()?;
            cuvee::finish_drops();
            Ok(())
        },
        |piece| {
            let mut all = GrowableBuffer::new(gpu.cuvee.device(), 1 << 36)?;
            (0..pieces).try_for_each(|_| all.extend_from(&gpu.cuvee, piece))?;
            Ok(all)
        },
        |_, all| Ok(is_right(&all.to_vec(&gpu.cuvee)?)),
    )?;
    let stream = &gpu.cudarc;
    race.enter_with_reset(
        "cudarc",
        || Ok(stream.clone_htod(&piece)?),
        |_| {
            cuvee::finish_drops();
            Ok(())
        },
        |piece| {
            let mut all = stream.clone_dtod(piece)?;
            for len in (1..pieces).map(|index| index * PIECE) {
                if len == all.len() {
                    // SAFETY: only what has been written is read.
                    let mut larger = unsafe { stream.alloc(2 * len) }?;
                    stream.memcpy_dtod(&all, &mut larger.slice_mut(..len))?;
                    all = larger;
                }
                stream.memcpy_dtod(piece, &mut all.slice_mut(len..len + PIECE))?;
            }
            Ok(all)
        },
        |_, all| Ok(is_right(&stream.clone_dtoh(&all.slice(..pieces * PIECE))?)),
    )?;
    race.run()
}
