//! The kernel that copies ranges, and the table of pieces that it works through.

use super::RangeCopy;
use crate::kernel::raw::build::{self, block_index, for_range, grid_size, if_then, thread_index};
use crate::kernel::raw::{Address, Kernel, Read, Type, Value, parameters};
use crate::{DeviceBuffer, DeviceSlice, Result, Stream, Uses};

const THREADS: u32 = 256;

/// Each thread has this many loads in flight.
const LOADS: u32 = 4;

/// What a thread moves at once: the widest unit at which both sides of a piece are aligned.
const UNITS: [(Type, u32); 3] = [(Type::U32, 4), (Type::U32, 1), (Type::U8, 1)];

const VECTOR_BYTES: u64 = 16;
const PIECE_BYTES: u64 = (THREADS * LOADS) as u64 * VECTOR_BYTES;

/// These keep the bus full, and leave the rest of the GPU to other streams.
const BLOCKS_FOR_HOST_MEMORY: usize = 32;
const MOST_BLOCKS: usize = 1 << 20;

/// The source's address, the destination's and the bytes, for one block to copy.
type Piece = [u64; 3];

parameters!(CopyRanges from CopyRangesArguments { pieces: Read, count: usize, uses: Uses<'static> });

fn generate(CopyRanges { pieces, count, uses: () }: CopyRanges) {
    build::most_threads(THREADS);
    for_range(block_index().cast(Type::U64), count, grid_size().cast(Type::U64), |number| {
        let piece = pieces.index(number, size_of::<Piece>() as u32);
        let [from, to, bytes] = [0, 8, 16].map(|at| piece.offset(at).load(Type::U64));
        let (all_bits, bytes) = ((from | to | bytes).cast(Type::U32), bytes.cast(Type::U32));
        let mut wider_fails: Option<Value> = None;
        for (ty, lanes) in UNITS {
            let fits = (all_bits & (ty.bytes() * lanes - 1)).eq(0);
            let is_widest =
                wider_fails.replace(!fits).map_or(fits, |wider_fails| wider_fails & fits);
            if_then(is_widest, || copy([from, to].map(Address::global), bytes, (ty, lanes)));
        }
    });
}

fn copy([from, to]: [Address; 2], bytes: Value, (ty, lanes): (Type, u32)) {
    let width = ty.bytes() * lanes;
    let units = bytes / width;
    for_range(thread_index(), units, THREADS * LOADS, |first| {
        let at = |side: Address, load: u32| {
            let unit = first + load * THREADS;
            side.index(unit, width).when(unit.lt(units))
        };
        let loaded: Vec<_> = (0..LOADS).map(|load| at(from, load).load_vector(ty, lanes)).collect();
        (0..LOADS).zip(loaded).for_each(|(load, values)| at(to, load).store_vector(&values));
    });
}

/// Cuts a copy into pieces. If its sides agree in alignment, only its two ends are narrow.
fn cut([mut from, mut to, mut bytes]: Piece, pieces: &mut Vec<Piece>) {
    let widths = UNITS.map(|(ty, lanes)| u64::from(ty.bytes() * lanes));
    let width = widths.into_iter().find(|width| (from ^ to) % width == 0).unwrap_or(1);
    while bytes > 0 {
        let len = match from.next_multiple_of(width) - from {
            0 if bytes >= width => (bytes - bytes % width).min(PIECE_BYTES),
            0 => bytes,
            head => head.min(bytes),
        };
        pieces.push([from, to, len]);
        (from, to, bytes) = (from + len, to + len, bytes - len);
    }
}

/// Queues checked copies, whose indices count from `addresses`. They stay within `from` and `to`, or
/// within `to` alone if there is no `from`.
pub(super) fn queue<T>(
    stream: &Stream,
    (from, to): (Option<&DeviceSlice<T>>, &mut DeviceSlice<T>),
    addresses: [u64; 2],
    copies: &[RangeCopy],
) -> Result<()> {
    let kernel = Kernel::load(stream.device(), &(), "cuvee_copy_ranges", generate)?;
    let mut pieces = Vec::with_capacity(2 * copies.len());
    for copy in copies {
        let [from, to, len] = [copy.from, copy.to, copy.len].map(|it| (it * size_of::<T>()) as u64);
        cut([addresses[0] + from, addresses[1] + to, len], &mut pieces);
    }
    if pieces.is_empty() {
        return Ok(());
    }
    let is_on_host = |side: &DeviceSlice<T>| side.device_ordinal().is_none();
    let crosses_bus = is_on_host(to) || from.is_some_and(is_on_host);
    let blocks = pieces.len().min(if crosses_bus { BLOCKS_FOR_HOST_MEMORY } else { MOST_BLOCKS });
    let (table, mut uses) = (DeviceBuffer::from_slice(stream, &pieces)?, Uses::new());
    from.inspect(|from| _ = uses.reads(*from));
    let arguments =
        CopyRangesArguments { pieces: table.untyped(), count: pieces.len(), uses: uses.writes(to) };
    // SAFETY: the pieces lie within the declared memory, and no byte that one writes is in another.
    unsafe { kernel.launch(stream, kernel.blocks(blocks as u32), arguments) }
}
