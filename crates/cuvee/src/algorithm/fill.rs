//! Fills memory with a pattern of any length, in aligned vectors.

use std::mem::MaybeUninit;

use bytemuck::Pod;
use smallvec::SmallVec;

use super::Submit;
use super::parts::{Tile, VECTOR_BYTES, access_width, choose, recut};
use super::submit::Mode;
use crate::kernel::raw::build::{self, block_index, if_then, thread_index};
use crate::kernel::raw::{Bytes, Kernel, List, Read, Type, Value, Write, parameters};
use crate::memory::Access;
use crate::{Buffer, DeviceBuffer, DeviceSlice, Element, Result, Stream};

/// The vectors that a block writes.
const TILE: Tile = Tile::striped(256, 2);
const VECTOR: usize = VECTOR_BYTES as usize;
/// The driver sets this many without launching a kernel.
const MOST_MEMSET_BYTES: usize = 4096;
/// A pattern that takes more vectors to repeat is uploaded, which costs as much as the launch.
const MOST_PASSED_VECTORS: usize = 7;

impl<E> DeviceSlice<E> {
    /// Sets every element to `value`, which may be any `Pod`.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut pixels = DeviceBuffer::<[u8; 3]>::zeroed(&stream, 3)?;
    /// pixels[1..].fill(&stream, [255, 128, 0])?;
    /// assert_eq!(pixels.to_vec(&stream)?, [[0, 0, 0], [255, 128, 0], [255, 128, 0]]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn fill<S: Submit, T: Pod>(&mut self, stream: S, value: T) -> Result<()>
    where
        E: Element<T>,
    {
        fill_bytes(stream.stream(), S::MODE, self.untyped_mut(), bytemuck::bytes_of(&value))
    }
}

impl<T: Pod, A: Access, Extra> Buffer<MaybeUninit<T>, A, Extra> {
    /// Sets every element to `value`.
    pub fn into_filled(self, stream: &Stream, value: T) -> Result<Buffer<T, A, Extra>> {
        // SAFETY: the fill writes every element.
        unsafe { self.init_with(stream, |slice| slice.fill(stream, value)) }
    }
}

fn fill_bytes(stream: &Stream, mode: Mode, bytes: &mut Bytes, pattern: &[u8]) -> Result<()> {
    if pattern.is_empty() || bytes.is_empty() && mode != Mode::LoadOnly {
        return Ok(());
    }
    // The vectors repeat after this many.
    let period = pattern.len() / access_width(pattern.len() as u32, VECTOR_BYTES) as usize;
    let passed = if period <= MOST_PASSED_VECTORS { period } else { 0 };
    let kernel =
        Kernel::load_with_lists(stream.device(), &passed, "cuvee_fill", &[passed], |fill| {
            generate(fill);
            Ok(())
        })?;
    if mode == Mode::LoadOnly {
        return Ok(());
    }
    let is_aligned = bytes.address().is_multiple_of(pattern.len() as u64);
    let suits_driver = matches!(pattern.len(), 1 | 2 | 4) && is_aligned;
    // A graph that is updated for another length must keep its kinds of nodes.
    if suits_driver && bytes.len() <= MOST_MEMSET_BYTES && !stream.is_capturing() {
        return bytes.memset::<u8>(stream, pattern);
    }
    let head = (bytes.address().wrapping_neg() as usize % VECTOR).min(bytes.len());
    let (vectors, tail) = ((bytes.len() - head) / VECTOR, (bytes.len() - head) % VECTOR);
    let vector_at = |start: usize| -> [u32; 4] {
        let mut bytes = pattern[start % pattern.len()..].iter().chain(pattern.iter().cycle());
        bytemuck::cast([(); VECTOR].map(|()| bytes.next().copied().unwrap_or_default()))
    };
    let rows = if passed > 0 { passed } else { period.min(vectors.max(1)) };
    let rows: SmallVec<[_; MOST_PASSED_VECTORS]> =
        (0..rows).map(|i| vector_at(head + i * VECTOR)).collect();
    let table = (passed == 0).then(|| DeviceBuffer::from_slice(stream, &rows)).transpose()?;
    let arguments = FillArguments {
        start: bytes,
        vectors,
        edge_lengths: [head as u32, tail as u32],
        edges: [vector_at(0), vector_at(head + vectors * VECTOR)],
        passed: &rows[..passed],
        table: table.as_deref().map(DeviceSlice::untyped),
        table_rows: rows.len() as u32,
    };
    let blocks = vectors.div_ceil(TILE.items() as usize).max(1) as u32;
    // SAFETY: the head, the vectors and the tail are the slice, and the table has the rows it says.
    unsafe { kernel.launch(stream, kernel.blocks(blocks), arguments) }
}

parameters! {
    Fill from FillArguments {
        start: Write,
        /// The aligned vectors, which lie between a head and a tail of fewer bytes.
        vectors: usize,
        edge_lengths: [u32; 2],
        edges: [[u32; 4]; 2],
        /// The vectors until they repeat. If there are none here, they are in `table`.
        passed: List<[u32; 4]>,
        table: Option<Read>,
        table_rows: u32,
    }
}

fn generate(Fill { start, vectors, edge_lengths, edges, passed, table, table_rows }: Fill) {
    build::most_threads(TILE.threads);
    let (body, period) = (start.index(edge_lengths[0], 1), passed.len() as u32);
    let block_start = block_index().mul_wide(TILE.items());
    let first = match period {
        0 => (block_start % table_rows.cast(Type::U64)).cast(Type::U32),
        _ => block_index() % period * TILE.items(),
    };
    let vector = |offset: Value| {
        let Some((zeroth, others)) = passed.split_first() else {
            let row = table.index((first + offset) % table_rows, VECTOR_BYTES);
            return row.with(crate::kernel::raw::Access::ReadOnly).load_vector(Type::U32, 4);
        };
        let row = (first + offset) % period;
        (1..)
            .zip(others)
            .fold(zeroth.to_vec(), |so_far, (i, vector)| choose(row.eq(i), vector, &so_far))
    };
    let offsets = TILE.row_starts().map(|row| thread_index() + row);
    for (offset, vector) in offsets.map(|offset| (offset, vector(offset))).collect::<Vec<_>>() {
        let index = block_start + offset.cast(Type::U64);
        body.index(index, VECTOR_BYTES).when(index.lt(vectors)).store_vector(&vector);
    }

    if_then((block_index() | thread_index()).eq(0), || {
        for (edge, to) in [start, body.index(vectors, VECTOR_BYTES)].into_iter().enumerate() {
            for (i, byte) in (0..).zip(recut(&edges[edge], &[Type::U8; VECTOR - 1])) {
                to.offset(i).when(edge_lengths[edge].gt(i)).store(byte);
            }
        }
    });
}
