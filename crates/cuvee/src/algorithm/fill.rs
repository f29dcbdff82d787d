//! Fills memory with a pattern of any length, in aligned vectors.

use std::mem::MaybeUninit;

use bytemuck::Pod;
use cuvee_ptx::{Kernel, Target, Type, Value};

use super::Submit;
use super::cache::{self, Generator};
use super::kernel::bytes::{VECTOR_BYTES, access_width};
use super::kernel::choose;
use super::submit::Mode;
use crate::memory::Access;
use crate::{Arguments, Buffer, DeviceBuffer, DeviceSlice, Element, Launch, Result, Stream};

const THREADS: u32 = 256;
const VECTORS_PER_THREAD: u32 = 2;
const VECTORS_PER_BLOCK: u32 = THREADS * VECTORS_PER_THREAD;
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

fn fill_bytes(
    stream: &Stream,
    mode: Mode,
    bytes: &mut DeviceSlice<MaybeUninit<u8>>,
    pattern: &[u8],
) -> Result<()> {
    if pattern.is_empty() || bytes.is_empty() && mode != Mode::LoadOnly {
        return Ok(());
    }
    // The vectors repeat after this many.
    let period = pattern.len() / access_width(pattern.len() as u32, VECTOR_BYTES) as usize;
    let passed = (period <= MOST_PASSED_VECTORS).then_some(period as u32);
    let kernel = cache::load(stream.device(), &Fill { passed })?;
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
    let vector_at = |start: usize| -> [u8; VECTOR] {
        let mut bytes = pattern[start % pattern.len()..].iter().chain(pattern.iter().cycle());
        std::array::from_fn(|_| bytes.next().copied().unwrap_or_default())
    };
    let table;
    let mut arguments = Arguments::new();
    arguments.write(bytes).value(vectors as u64);
    arguments.value(head as u32).value(vector_at(0));
    arguments.value(tail as u32).value(vector_at(head + vectors * VECTOR));
    if passed.is_none() {
        let rows: Vec<_> =
            (0..period.min(vectors.max(1))).map(|i| vector_at(head + i * VECTOR)).collect();
        table = DeviceBuffer::from_slice(stream, &rows)?;
        arguments.read(&table).value(rows.len() as u32);
    } else {
        (0..period).for_each(|i| _ = arguments.value(vector_at(head + i * VECTOR)));
    }
    let blocks = vectors.div_ceil(VECTORS_PER_BLOCK as usize).max(1) as u32;
    // SAFETY: the head, the vectors and the tail are the slice, and the table has the rows it says.
    unsafe { kernel.function.launch(stream, Launch::new(blocks, THREADS), &arguments) }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Fill {
    /// After how many the vectors repeat, if they are parameters. Otherwise they come from memory.
    passed: Option<u32>,
}

impl Generator for Fill {
    type Facts = ();

    fn generate(&self, target: Target) -> (Kernel, ()) {
        let kernel = Kernel::new("cuvee_fill", target);
        let (start, vectors) = (kernel.pointer_parameter(), kernel.parameter(Type::U64));
        let vector_parameter = || kernel.struct_parameter(VECTOR_BYTES, VECTOR_BYTES);
        let [head, tail] = [(); 2].map(|()| (kernel.parameter(Type::U32), vector_parameter()));
        let body = start.index(head.0, 1);
        let (block_start, thread) =
            (kernel.block_index().mul_wide(VECTORS_PER_BLOCK), kernel.thread_index());

        let offsets = (0..VECTORS_PER_THREAD).map(|i| thread + i * THREADS);
        let values: Vec<_> = if let Some(period) = self.passed {
            let rows: Vec<_> =
                (0..period).map(|_| vector_parameter().load_vector(Type::U32, 4)).collect();
            let first = kernel.block_index() % period * VECTORS_PER_BLOCK;
            let vector = |offset| {
                let row: Value<'_> = (first + offset) % period;
                (1..period).fold(rows[0].clone(), |so_far, i| {
                    choose(row.eq(i), &rows[i as usize], &so_far)
                })
            };
            offsets.map(|offset| (offset, vector(offset))).collect()
        } else {
            let (table, rows) = (
                kernel.pointer_parameter().with(cuvee_ptx::Access::ReadOnly),
                kernel.parameter(Type::U32),
            );
            let first = (block_start % rows.cast(Type::U64)).cast(Type::U32);
            let row = |offset| table.index((first + offset) % rows, VECTOR_BYTES);
            offsets.map(|offset| (offset, row(offset).load_vector(Type::U32, 4))).collect()
        };
        for (offset, vector) in values {
            let index = block_start + offset.cast(Type::U64);
            body.index(index, VECTOR_BYTES).when(index.lt(vectors)).store_vector(&vector);
        }

        kernel.if_then((kernel.block_index() | thread).eq(0), || {
            for (to, (len, from)) in [(start, head), (body.index(vectors, VECTOR_BYTES), tail)] {
                for i in 0..VECTOR_BYTES - 1 {
                    to.offset(i).when(len.gt(i)).store(from.offset(i).load(Type::U8));
                }
            }
        });
        (kernel, ())
    }
}
