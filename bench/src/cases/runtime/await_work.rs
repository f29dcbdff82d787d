//! Awaiting work that takes long enough for the task to sleep, against blocking for it.

use cuvee::DeviceBuffer;

use crate::peers::Gpu;
use crate::race::{Race, Timings};

pub fn zeroing(gpu: &Gpu, bytes: usize) -> Timings {
    let stream = &gpu.cuvee;
    let mut race = Race::of_single_calls(gpu);
    for (name, is_awaited) in [("cuvee", true), ("blocking", false)] {
        race.enter(
            name,
            || Ok(DeviceBuffer::<u8>::uninit(stream, bytes)?.into_filled(stream, 1)?),
            move |data| {
                data.fill_zero(stream)?;
                match is_awaited {
                    true => Ok(pollster::block_on(stream.finished())?),
                    false => Ok(stream.synchronize()?),
                }
            },
            |data, ()| Ok(data[bytes.saturating_sub(64)..].to_vec(stream)?.iter().all(|&b| b == 0)),
        )?;
    }
    race.run()
}
