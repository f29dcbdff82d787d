//! The random arguments of one launch, and their way to the device and back.

use std::collections::BTreeMap;

use cuvee::kernel::prelude::*;
use cuvee::kernel::{Definition, LaunchOptions, Offsets, Packed, Unwritten};
use cuvee::{DeviceBuffer, DeviceSlice, ErrorKind, Result, Stream};
use fastrand::Rng;

use crate::generate::{Choices, EDGES};
use crate::program::{Array, Program, Summary};

/// Where the rows and columns of an array are in its buffer. A list has one column.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub offset: usize,
    pub shape: [usize; 2],
    pub strides: [usize; 2],
}

#[derive(Clone, Debug)]
pub struct Launch {
    /// With none, the kernel chooses.
    pub grid: Option<[u32; 3]>,
    /// The bits of each `Argument`.
    pub numbers: [u64; 5],
    pub arrays: BTreeMap<Array, (Layout, Vec<u32>)>,
    pub offsets: Vec<u32>,
    /// The output that is passed as new memory.
    pub unwritten: Option<Array>,
    /// Whether the kernel is sure to end soon with these arguments.
    pub ends_soon: bool,
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// Whether an index was out of range, or an assertion failed.
    pub has_failed: bool,
    pub digest: u64,
    /// Each whole buffer, with the words between and around its elements.
    pub outputs: BTreeMap<Array, Vec<u32>>,
}

impl Layout {
    pub fn dense(shape: [usize; 2]) -> Self {
        Self { offset: 0, shape, strides: [shape[1], 1] }
    }

    pub fn word(self, [row, column]: [u64; 2]) -> usize {
        self.offset + row as usize * self.strides[0] + column as usize * self.strides[1]
    }

    fn end(self) -> usize {
        match self.shape.contains(&0) {
            true => self.offset,
            false => self.word(self.shape.map(|len| len as u64 - 1)) + 1,
        }
    }
}

impl Launch {
    pub fn new(random: &mut Rng, program: &Program, summary: &Summary) -> Self {
        let mut blocks = |axis: usize| match summary.axes[axis] || random.one_in(25) {
            true => random.u32(1..=[5, 3, 2][axis]),
            false => 1,
        };
        let grid = [0, 1, 2].map(&mut blocks);
        let threads = program.thread_count() as usize;
        let all = threads * grid.iter().product::<u32>() as usize;
        let near = |random: &mut Rng, usual: usize| {
            let any = random.usize(..=2 * usual + 8);
            random.pick(&[0, 1, usual - 1, usual, usual, usual, usual + 1, 2 * usual, any, any])
        };
        let usual = random.pick(&[threads, all, all, 4 * all]).min(600);
        let usual_len = near(random, usual);
        let len = |random: &mut Rng| if random.one_in(3) { near(random, usual) } else { usual_len };
        let mut side =
            |axis: usize| near(random, (program.threads[axis] * grid[axis]).min(20) as _);
        let usual_shape = [side(1), side(0)];
        let small = |random: &mut Rng| {
            let options = [near(random, threads), random.usize(..6), len(random), usual_shape[1]];
            random.pick(&options) as u64
        };
        let any = |random: &mut Rng| match random.u8(..4) {
            0 => random.pick(&EDGES).wrapping_sub(random.u64(..3)),
            1 => random.u64(..8).wrapping_neg(),
            _ => small(random),
        };
        let mut numbers = [small(random), small(random), any(random), any(random), any(random)];
        numbers[2..4].iter_mut().for_each(|bits| *bits &= u64::from(u32::MAX));

        let mut offsets = vec![random.u32(..3)];
        for _ in 0..random.usize(..8) {
            offsets.push(offsets[offsets.len() - 1] + near(random, threads.min(40)) as u32);
        }
        let unwritten = random.pick(&[None, None, Some(Array::Output), Some(Array::OutputMatrix)]);
        let (mut arrays, mut ends_soon) = (BTreeMap::new(), summary.ends_soon);
        for &array in summary.arrays.iter().filter(|array| Array::ARGUMENTS.contains(array)) {
            let mut layout = Layout::dense(match array {
                Array::Segments => [offsets[offsets.len() - 1] as usize, 1],
                Array::OutputQuads => [len(random), 4],
                _ if array.is_list() => [len(random), 1],
                _ => usual_shape.map(|len| if random.one_in(6) { random.usize(..12) } else { len }),
            });
            let is_plain = unwritten == Some(array) || !(array.is_list() || array.is_matrix());
            match random.u8(..if is_plain { 1 } else { 12 }) {
                1 | 2 => layout.offset = random.usize(1..4),
                3 => layout.strides[0] += random.usize(1..4),
                4 if array.is_matrix() => layout.strides = [1, layout.shape[0] + random.usize(..2)],
                // With a stride of zero, a length past 32 bits needs no memory.
                5 if array.is_input() && random.bool() => {
                    let rows = random.pick(&[1 << 31, 1 << 32, 1 << 40]) + random.usize(..3) - 1;
                    (layout.shape[0], layout.strides[0], ends_soon) = (rows, 0, false);
                }
                _ => {}
            }
            let most = random.pick(&[2, 8, threads, usual_len + 1, usual_len + 1]) as u32;
            let has_edges = random.one_in(5);
            let word = |_| match () {
                () if unwritten == Some(array) => 0,
                () if has_edges && random.one_in(4) => random.pick(&EDGES) as u32,
                () => random.u32(..most),
            };
            arrays.insert(array, (layout, (0..layout.end()).map(word).collect()));
        }
        let grid = (!ends_soon || !random.one_in(4)).then_some(grid);
        let unwritten = unwritten.filter(|array| arrays.contains_key(array));
        Self { grid, numbers, arrays, offsets, unwritten, ends_soon }
    }
}

/// A launch whose arguments are on the device.
pub struct Uploaded<'a> {
    launch: &'a Launch,
    stream: &'a Stream,
    digest: DeviceBuffer<usize>,
    offsets: Offsets,
    buffers: BTreeMap<Array, DeviceBuffer<u32>>,
}

impl<'a> Uploaded<'a> {
    pub fn new(launch: &'a Launch, stream: &'a Stream) -> Result<Self> {
        let upload = |(&array, (_, words)): (_, &(_, Vec<_>))| {
            Ok((array, DeviceBuffer::from_slice(stream, words)?))
        };
        Ok(Self {
            launch,
            stream,
            digest: DeviceBuffer::zeroed(stream, 4)?,
            offsets: Offsets::new(stream, &launch.offsets)?,
            buffers: launch.arrays.iter().map(upload).collect::<Result<_>>()?,
        })
    }

    fn options(&self) -> LaunchOptions<'a> {
        self.launch.grid.map_or(LaunchOptions::new(self.stream), |grid| self.stream.grid(grid))
    }

    /// Checks and compiles the kernel for this launch.
    pub fn load(&mut self, kernel: &Definition) -> Result<()> {
        self.queue(kernel, self.options().load_only(), None)
    }

    /// Gives the outcome, and the grid that it ran on.
    pub fn run(mut self, kernel: &Definition) -> Result<(Outcome, [u32; 3])> {
        let (stream, options) = (self.stream, self.options());
        match self.launch.unwritten {
            Some(array) => {
                // The next allocation is likely to be this memory, so a gap in it shows.
                let len = self.buffers[&array].len();
                drop(DeviceBuffer::from_slice(stream, &vec![0xdead_u32; len])?);
                let new = DeviceBuffer::<u32>::uninit(stream, len)?;
                let written = new.written_by(stream, |new| self.queue(kernel, options, Some(new)));
                self.buffers.insert(array, written?);
            }
            None => self.queue(kernel, options, None)?,
        }
        let has_failed = match stream.synchronize() {
            Err(error) if error.kind() != ErrorKind::InvalidArgument => return Err(error),
            result => result.is_err(),
        };
        let digest = self.digest.to_vec(stream).or_else(|_| self.digest.to_vec(stream))?;
        let download = |(array, buffer): (Array, DeviceBuffer<u32>)| {
            Ok((array, buffer.to_vec(stream).or_else(|_| buffer.to_vec(stream))?))
        };
        let outputs = self.buffers.into_iter().filter(|(array, _)| !array.is_input());
        let outputs = outputs.map(download).collect::<Result<_>>()?;
        let outcome = Outcome { has_failed, digest: digest[0] as u64, outputs };
        Ok((outcome, [1, 2, 3].map(|at| digest[at] as u32)))
    }

    fn queue(
        &mut self,
        kernel: &Definition,
        options: LaunchOptions<'_>,
        mut unwritten: Option<Unwritten<'_, u32>>,
    ) -> Result<()> {
        let ([n, m, unsigned, signed, wide], mut packed) = (self.launch.numbers, Packed::new());
        packed.push::<usize>(n as usize).push::<usize>(m as usize).push::<u32>(unsigned as u32);
        packed.push::<i32>(signed as i32).push::<u64>(wide);
        packed.push::<AtomicSlice<usize>>(&mut self.digest);
        for (&array, buffer) in &mut self.buffers {
            let Layout { offset, shape, strides } = self.launch.arrays[&array].0;
            let memory: &mut DeviceSlice<u32> = &mut buffer[offset..];
            let (len, stride) = ([shape[0]], [strides[0]]);
            match (array, unwritten.take_if(|_| self.launch.unwritten == Some(array))) {
                (Array::Output, Some(new)) => packed.push::<SliceMut<u32>>(new),
                (_, Some(new)) => packed.push::<MatrixMut<u32>>(new.into_tensor(shape)?),
                (Array::Input, _) => packed.push::<Slice<u32>>(memory.as_strided(len, stride)?),
                (Array::InputMatrix, _) => {
                    packed.push::<Matrix<u32>>(memory.as_strided(shape, strides)?)
                }
                (Array::Output, _) => {
                    packed.push::<SliceMut<u32>>(memory.as_strided_mut(len, stride)?)
                }
                (Array::OutputMatrix, _) => {
                    packed.push::<MatrixMut<u32>>(memory.as_strided_mut(shape, strides)?)
                }
                (Array::OutputQuads, _) => packed.push::<SliceMut<[u32; 4]>>(memory.cast_mut()?),
                _ => packed.push::<SegmentsMut<u32>>(self.offsets.cut(memory)?),
            };
        }
        kernel.launch(options, packed)
    }
}
