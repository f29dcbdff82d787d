//! Loads of a tile by all of a block's threads, for what TMA does not load.

use cuvee_ir::build::{self, Address, Value};
use cuvee_ir::{Target, Type};

use super::global::TileSource;
use super::shared::{CHUNK_BYTES, PANEL_BYTES, Staged};
use super::{recording, word};

/// So many elements or chunks are in flight in each thread.
const BATCH: u32 = 8;

/// A tile of global memory, by its lines.
struct Lines {
    first: Address,
    /// How many lines there are from the tile's first on, and how long from its first place on.
    remaining: [Value; 2],
    /// The tile's first place along them.
    start: Value,
    /// The strides across and along them.
    strides: [Value; 2],
    to: Staged,
}

/// Sixteen bytes of a line.
struct Chunk {
    from: Address,
    to: Address,
    /// Whether the tile has its line.
    is_wanted: Value,
    /// Its place along the tile's line, and how many elements the matrix's line has from there on.
    place: Value,
    rest: Value,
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
        start: corner[axes[1]],
        strides: axes.map(|axis| view.strides[axis]),
        to,
    };
    let whole_by_elements = || lines.by_elements(word(0), to.format.length);
    let record = || match (view.order.is_aligned, build::target()) {
        (false, _) => {
            build::if_else(lines.strides[1].eq(1), || lines.by_shifted_chunks(), whole_by_elements)
        }
        (true, Target::Sm75) => {
            let ends_with_chunk = (lines.remaining[1] * view.ty.bytes() % CHUNK_BYTES).eq(0);
            let load = |chunk: &Chunk, bytes: Value| {
                let words = chunk.from.when(bytes.ne(0)).load_vector(Type::U32, 4);
                chunk.to.when(chunk.is_wanted).store_vector(&words);
            };
            build::if_else(ends_with_chunk, || lines.by_chunks(load), whole_by_elements);
        }
        (true, _) => lines.by_chunks(|chunk, bytes| {
            let from = bytes.ne(0).select(chunk.from.value(), view.address);
            let copy =
                format!("@{{3}} cp.async.cg.shared.global [{{0}}], [{{1}}], {CHUNK_BYTES}, {{2}};");
            build::ptx(&copy, &[], &[chunk.to.value(), from, bytes, chunk.is_wanted]);
        }),
    };
    // SAFETY: only bytes of the matrix's lines are read, and each place of `to` is written by one thread.
    unsafe { build::trusted(record) }
}

impl Lines {
    /// The elements of a chunk.
    fn chunk_len(&self) -> u32 {
        CHUNK_BYTES / self.to.format.ty.bytes()
    }

    /// This thread's chunks of a tile whose lines are contiguous.
    fn chunks(&self) -> Vec<Chunk> {
        let (format, thread) = (self.to.format, build::thread_index());
        let (across, element_bytes) = (PANEL_BYTES / CHUNK_BYTES, format.ty.bytes());
        let lines_at_once = recording::threads() / across;
        let (line, place) = (thread / across, thread % across * self.chunk_len());
        let own = self.first.index(line.cast(Type::U64) * self.strides[0], element_bytes);
        let mut chunks = Vec::new();
        for further in (0..format.panels()).map(|panel| panel * format.panel_width()) {
            let rest = self.remaining[1] - (place + further).min(self.remaining[1]);
            for down in (0..format.lines).step_by(lines_at_once as usize) {
                let from =
                    own.index(self.strides[0] * down, element_bytes).index(place, element_bytes);
                let is_wanted = match down + lines_at_once <= format.lines {
                    true => build::constant(Type::Bool, true),
                    false => (line + down).lt(format.lines),
                };
                chunks.push(Chunk {
                    from: from.offset(further * element_bytes),
                    to: self.to.in_line((line, down), (place, further)),
                    is_wanted,
                    place: place + further,
                    rest: (line + down).lt(self.remaining[0]).select(rest, 0),
                });
            }
        }
        chunks
    }

    /// Calls `copy` for each of the thread's chunks, with how many of its bytes the matrix has.
    fn by_chunks(&self, copy: impl Fn(&Chunk, Value)) {
        for chunk in self.chunks() {
            copy(&chunk, chunk.rest.min(self.chunk_len()) * self.to.format.ty.bytes());
        }
    }

    /// Copies lines that are contiguous but start anywhere. A chunk is cut out of the two aligned ones
    /// that it lies in. At the ends of a line those reach beyond it, so the ends go by elements.
    fn by_shifted_chunks(&self) {
        let (chunk_len, has_head) = (self.chunk_len(), self.start.eq(0));
        let tail = ((self.remaining[1] / chunk_len).max(1) - 1) * chunk_len;
        let load = |chunk: &Chunk| {
            let is_end = has_head & chunk.place.eq(0) | (chunk.place - tail).lt(2 * chunk_len);
            let (is_stored, address) = (chunk.is_wanted & !is_end, chunk.from.value());
            let aligned = Address::global(address & !u64::from(CHUNK_BYTES - 1));
            let aligned = aligned.when(is_stored & chunk.rest.ne(0));
            let words = [0, CHUNK_BYTES].map(|it| aligned.offset(it).load_vector(Type::U32, 4));
            (chunk.to.when(is_stored), words.concat(), address.cast(Type::U32))
        };
        for batch in self.chunks().chunks(BATCH as usize) {
            for (to, words, address) in Vec::from_iter(batch.iter().map(load)) {
                to.store_vector(&shifted(words, address));
            }
        }
        // The tail of a short line has its head too.
        build::if_then(has_head & tail.ne(0), || self.by_elements(word(0), chunk_len));
        build::if_then(tail.lt(self.to.format.length), || self.by_elements(tail, 2 * chunk_len));
    }

    /// Copies so many elements of each line from a place on, as far as the tile has them.
    fn by_elements(&self, start: Value, width: u32) {
        let (format, threads) = (self.to.format, recording::threads());
        let count = format.lines * width;
        build::for_range(word(0), count, threads * BATCH, |first| {
            let load = |turn: u32| {
                let number = first + build::thread_index() + turn * threads;
                let (line, place) = (number / width, start + number % width);
                let offset = line.cast(Type::U64) * self.strides[0]
                    + place.cast(Type::U64) * self.strides[1];
                let exists = line.lt(self.remaining[0]) & place.lt(self.remaining[1]);
                let value =
                    self.first.index(offset, format.ty.bytes()).when(exists).load(format.ty);
                let is_wanted = number.lt(count) & place.lt(format.length);
                (self.to.in_line((line, 0), (place, 0)).when(is_wanted), value)
            };
            let loaded: Vec<_> = (0..BATCH.min(count.div_ceil(threads))).map(load).collect();
            loaded.into_iter().for_each(|(to, value)| to.store(value));
        });
    }
}

/// The chunk that starts so many bytes into eight words. Only the low four bits of `bytes` count.
fn shifted(mut words: Vec<Value>, bytes: Value) -> Vec<Value> {
    for step in [2, 1] {
        let is_skipped = (bytes & (4 * step as u32)).ne(0);
        words = words.windows(step + 1).map(|it| is_skipped.select(it[step], it[0])).collect();
    }
    let selector = (bytes & 3) * 0x1111 + 0x3210;
    words.windows(2).map(|it| it[0].permute_bytes(it[1], selector)).collect()
}
