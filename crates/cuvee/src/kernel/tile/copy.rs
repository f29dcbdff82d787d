//! Loads of a tile by all of a block's threads, for what TMA does not load.

use cuvee_ir::build::{self, Address, Value};
use cuvee_ir::{Target, Type};

use super::global::TileSource;
use super::shared::{CHUNK_BYTES, PANEL_BYTES, Staged};
use super::{recording, word};

/// So many single elements are in flight in each thread.
const BATCH: u32 = 8;

/// A tile of global memory, by its lines.
struct Lines {
    first: Address,
    /// How many lines there are from the tile's first on, and how long from its first place on.
    remaining: [Value; 2],
    /// The strides across and along them.
    strides: [Value; 2],
    to: Staged,
}

/// Copies a tile. From `sm_80` on, aligned ones are on their way until `cp.async` is waited for.
///
/// # Safety
///
/// The whole block is here, and no thread reaches `to` until this and then a barrier are done.
pub(super) unsafe fn copy(source: &TileSource, to: Staged) {
    let TileSource { view, corner, .. } = *source;
    let (axes, remaining) = (view.order.axes(), view.remaining(corner));
    let lines = Lines {
        first: view.element(corner),
        remaining: axes.map(|axis| remaining[axis]),
        strides: axes.map(|axis| view.strides[axis]),
        to,
    };
    let record = || match (view.order.is_aligned, build::target()) {
        (false, _) => lines.by_elements(),
        (true, Target::Sm75) => {
            let ends_with_chunk = (lines.remaining[1] * view.ty.bytes() % CHUNK_BYTES).eq(0);
            let load = |from: Address, bytes: Value, to: Address, is_wanted| {
                let chunk = from.when(bytes.ne(0)).load_vector(Type::U32, 4);
                to.when(is_wanted).store_vector(&chunk);
            };
            build::if_else(ends_with_chunk, || lines.by_chunks(load), || lines.by_elements());
        }
        (true, _) => lines.by_chunks(|from, bytes, to, is_wanted| {
            let from = bytes.ne(0).select(from.value(), view.address);
            let copy =
                format!("@{{3}} cp.async.cg.shared.global [{{0}}], [{{1}}], {CHUNK_BYTES}, {{2}};");
            build::ptx(&copy, &[], &[to.value(), from, bytes, is_wanted]);
        }),
    };
    // SAFETY: only elements of the matrix are read, and each place of `to` is written by one thread.
    unsafe { build::trusted(record) }
}

impl Lines {
    /// Calls `copy` for each of the thread's chunks, with how many of its bytes the matrix has and
    /// whether the tile has the chunk at all.
    fn by_chunks(&self, copy: impl Fn(Address, Value, Address, Value)) {
        let (format, thread) = (self.to.format, build::thread_index());
        let (across, element_bytes) = (PANEL_BYTES / CHUNK_BYTES, format.ty.bytes());
        let (lines_at_once, chunk_len) =
            (recording::threads() / across, CHUNK_BYTES / element_bytes);
        let (line, place) = (thread / across, thread % across * chunk_len);
        let own = self.first.index(line.cast(Type::U64) * self.strides[0], element_bytes);
        for further in (0..format.panels()).map(|panel| panel * format.panel_width()) {
            let rest = self.remaining[1] - (place + further).min(self.remaining[1]);
            let bytes = rest.min(chunk_len) * element_bytes;
            for down in (0..format.lines).step_by(lines_at_once as usize) {
                let from =
                    own.index(self.strides[0] * down, element_bytes).index(place, element_bytes);
                let is_wanted = match down + lines_at_once <= format.lines {
                    true => build::constant(Type::Bool, true),
                    false => (line + down).lt(format.lines),
                };
                let bytes = (line + down).lt(self.remaining[0]).select(bytes, 0);
                let to = self.to.in_line((line, down), (place, further));
                copy(from.offset(further * element_bytes), bytes, to, is_wanted);
            }
        }
    }

    fn by_elements(&self) {
        let (format, threads) = (self.to.format, recording::threads());
        let count = format.lines * format.length;
        build::for_range(word(0), count, threads * BATCH, |first| {
            let load = |turn: u32| {
                let number = first + build::thread_index() + turn * threads;
                let (line, place) = (number / format.length, number % format.length);
                let offset = line.cast(Type::U64) * self.strides[0]
                    + place.cast(Type::U64) * self.strides[1];
                let exists = line.lt(self.remaining[0]) & place.lt(self.remaining[1]);
                let value =
                    self.first.index(offset, format.ty.bytes()).when(exists).load(format.ty);
                (self.to.in_line((line, 0), (place, 0)).when(number.lt(count)), value)
            };
            let loaded: Vec<_> = (0..BATCH.min(count.div_ceil(threads))).map(load).collect();
            loaded.into_iter().for_each(|(to, value)| to.store(value));
        });
    }
}
