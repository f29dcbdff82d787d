//! A hash join: clears a table, fills it by compare-and-swap, and looks keys up in it.

use cuvee::{DeviceBuffer, Launch};
use rayon::prelude::*;

use super::kernel_race::{KernelRace, size_in_tiles, twin};
use crate::data::random;
use crate::peers::Gpu;
use crate::race::Timings;
use crate::twins::{self, hash_join::EMPTY};

const NO_MATCH: u32 = u32::MAX;
const PROBES_A_ROW: usize = 4;

/// Each step can be undone, so no two rows have the same key.
fn key_of(row: u32) -> u32 {
    let mix = |key: u32, odd| (key ^ key >> 15).wrapping_mul(odd);
    [0x85eb_ca6b, 0xc2b2_ae35, 1].into_iter().fold(row, mix)
}

/// The size is the rows of the build side. The table is at most half full, and half the probes match.
pub fn hash_join(gpu: &Gpu, rows: usize) -> Timings {
    let (stream, n) = (&gpu.cuvee, size_in_tiles(rows, 1, 1 << 28)?);
    let (probes, bits) = (n * PROBES_A_ROW as u32, (2 * n).next_power_of_two().ilog2());
    let wanted = random(rows * PROBES_A_ROW, |word| word as u32 % (2 * n));
    let is_right = |i: usize, found: u32| found == if wanted[i] < n { wanted[i] } else { NO_MATCH };
    let upload = |keys: Vec<u32>| DeviceBuffer::from_slice(stream, &keys);
    let build_keys = upload((0..n).into_par_iter().map(key_of).collect())?;
    let probe_keys = upload(wanted.par_iter().copied().map(key_of).collect())?;
    let twin = twin!("hash_join")?;
    let build = twin.kernel::<fn(*const u32, u32, *mut u64, u32)>("build")?;
    let probe = twin.kernel::<fn(*const u32, u32, *const u64, u32, *mut u32)>("probe")?;
    let mut twin_table = DeviceBuffer::<u64>::zeroed(stream, 1 << bits)?;
    let mut table = DeviceBuffer::<u64>::zeroed(stream, 1 << bits)?;
    let grid = |threads: u32| Launch::new(threads.div_ceil(256), 256);

    let mut race = KernelRace::new(gpu, wanted.len(), &is_right);
    race.enter("cuda", |matches| {
        twin_table.fill(stream, EMPTY)?;
        // SAFETY: each reads as many keys as it is told, and stays within the table's slots, of
        // which some remain empty. Each probing thread writes its own match.
        unsafe {
            build.launch(stream, grid(n), (&build_keys, n, &mut twin_table, bits))?;
            probe.launch(stream, grid(probes), (&probe_keys, probes, &twin_table, bits, matches))
        }
    })?;
    race.enter("cuvee", |matches| {
        table.fill(stream, EMPTY)?;
        twins::hash_join::build(stream, &build_keys, &mut table, bits)?;
        twins::hash_join::probe(stream, &probe_keys, &table, bits, matches)
    })?;
    race.run()
}
