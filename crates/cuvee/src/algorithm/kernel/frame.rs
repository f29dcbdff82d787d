use std::cell::OnceCell;

use cuvee_ptx::{Access, Address, Kernel, Scope, Type, Value, Variable};

use super::search::Samples;
use super::tagged::{self, WORD_BYTES};
use crate::StatusRecord;
use crate::algorithm::receipt::Failure;
use crate::algorithm::trace::{BufferShape, BufferUse, FIXED_POINTERS, Node, Op, Role, Shape};

/// What every traced kernel starts from: its parameters, its length and its way to report errors.
pub(crate) struct Frame<'k> {
    pub kernel: &'k Kernel,
    pub shape: &'k Shape,
    /// The number of items, as a `U64`.
    pub len: Value<'k>,
    /// What marks the words that this launch writes to `scratch`.
    pub tag: Value<'k>,
    pub scratch: Address<'k>,
    pub(super) prefetch_distance: Value<'k>,
    pub lane: Value<'k>,
    /// The status for later kernels, and its copy for the host.
    statuses: [Address<'k>; 2],
    results: Address<'k>,
    buffers: Vec<Address<'k>>,
    /// The values of the nodes that are the same for every item.
    pub(super) uniforms: Vec<Option<Value<'k>>>,
    /// Those of each searched table, once the block has taken them.
    pub(super) samples: OnceCell<Vec<Samples<'k>>>,
    /// Whether this thread met an index out of range, the index, and the length. Reporting waits
    /// for the end, because a branch after each lookup would keep the loads from overlapping.
    bad_index: Option<[Variable<'k>; 3]>,
    /// Whether the kernel has no error from its sources, which its own must not replace.
    is_sound: Value<'k>,
}

/// A buffer of the kernel.
#[derive(Clone, Copy)]
pub(crate) struct Buffer<'k> {
    pub number: usize,
    pub shape: BufferShape,
    pub start: Address<'k>,
}

impl<'k> Buffer<'k> {
    pub fn element(self, index: Value<'k>) -> Address<'k> {
        self.start.index(index, self.shape.bytes)
    }
}

impl<'k> Frame<'k> {
    /// Declares the parameter that `Call` passes: the host's words, then the addresses of the
    /// scratch, the results, each buffer and the statuses. One struct launches sooner than its parts.
    pub fn new(kernel: &'k Kernel, shape: &'k Shape) -> Self {
        let pointers = FIXED_POINTERS as u32 + shape.buffers.len() as u32;
        let host = kernel.struct_parameter(4 * shape.host_words + 8 * pointers, 8);
        let pointer =
            |i: u32| Address::global(host.offset(4 * shape.host_words + 8 * i).load(Type::U64));
        let (scratch, results) = (pointer(0), pointer(1));
        let buffers: Vec<_> = (2..pointers - 2).map(pointer).collect();
        let words = |ty, start: Address<'k>, first: u32, stride: u32| {
            let mut offsets = (first..).map(|word| word * stride);
            tagged::from_words(ty, || start.offset(offsets.next().unwrap_or(0)).load(Type::U32))
        };
        let uniform = |&Node { op, ty, args: [a, b, _] }: &Node| match op {
            Op::Host => Some(words(ty, host, a, 4)),
            Op::Constant => Some(kernel.from_bits(ty, u64::from(b) << 32 | u64::from(a))),
            Op::Recorded => Some(words(ty, buffers[a as usize], b, WORD_BYTES)),
            _ => None,
        };
        let variables = || [Type::Bool, Type::U64, Type::U64].map(|ty| kernel.from_bits(ty, 0));
        let mut frame = Self {
            kernel,
            shape,
            len: host.load(Type::U64),
            tag: host.offset(8).load(Type::U32),
            scratch,
            prefetch_distance: host.offset(12).load(Type::U32),
            lane: kernel.lane(),
            statuses: [pointers - 2, pointers - 1].map(pointer),
            results,
            uniforms: shape.nodes.iter().map(uniform).collect(),
            buffers,
            samples: OnceCell::new(),
            bad_index: shape.fallible.then(|| variables().map(|zero| kernel.variable(zero))),
            is_sound: kernel.constant(Type::Bool, true),
        };
        frame.settle_length();
        frame
    }

    /// Takes the length from the sources that have it on the device. After an error it is zero.
    fn settle_length(&mut self) {
        let bound = self.len;
        let mut lengths = self.shape.device_lengths.iter().flat_map(|&n| self.uniforms[n as usize]);
        let first = if self.shape.has_host_length { None } else { lengths.next() };
        let expected = first.unwrap_or(bound);
        let mut errors = Vec::new();
        for status in self.buffers_where(|buffer| buffer.usage == BufferUse::Status) {
            errors.push([0, 1, 2].map(|i| status.start.offset(i * WORD_BYTES).load(Type::U64)));
        }
        for other in lengths {
            let code = other.ne(expected).select(self.code(Failure::UnequalLengths), 0);
            errors.push([code, expected, other]);
        }
        // Of several, the earliest is the cause.
        let earlier =
            |a: [Value<'k>; 3], b: [Value<'k>; 3]| [0, 1, 2].map(|i| a[0].ne(0).select(a[i], b[i]));
        if let Some(error) = errors.into_iter().reduce(earlier) {
            self.is_sound = error[0].eq(0);
            self.report(!self.is_sound & self.is_first_thread(), error);
        }
        self.len = self.is_sound.select(first.map_or(bound, |first| first.min(bound)), 0);
    }

    /// Asks for this many blocks on a multiprocessor, or fewer if wide items need the registers.
    pub fn launch_bounds(&self, threads: u32, resident_blocks: u32) {
        let words = tagged::word_count(&self.shape.result_types(Role::Chain));
        self.kernel.launch_bounds(threads, (resident_blocks >> (words / 24).min(2)).max(1));
    }

    pub fn buffer(&self, number: u32) -> Buffer<'k> {
        let number = number as usize;
        Buffer { number, shape: self.shape.buffers[number], start: self.buffers[number] }
    }

    pub fn buffers_where(&self, test: impl Fn(&BufferShape) -> bool) -> Vec<Buffer<'k>> {
        let all = (0..self.buffers.len() as u32).map(|number| self.buffer(number));
        all.filter(|buffer| test(&buffer.shape)).collect()
    }

    /// The columns, set up for reading.
    pub fn columns(&self) -> Vec<Buffer<'k>> {
        let mut columns = self.buffers_where(BufferShape::is_column);
        for column in columns.iter_mut().filter(|column| !column.shape.is_output()) {
            column.start = column.start.with(Access::ReadOnly);
        }
        columns
    }

    pub fn outputs(&self) -> Vec<Buffer<'k>> {
        self.buffers_where(BufferShape::is_output)
    }

    pub fn is_first_thread(&self) -> Value<'k> {
        (self.kernel.thread_index() | self.kernel.block_index()).eq(0)
    }

    /// Delivers the result of the kernel from the thread where `guard` holds.
    pub fn publish(&self, guard: Value<'k>, values: &[Value<'k>]) {
        tagged::write(self.results.when(guard), values, self.tag, Scope::System);
    }

    /// Delivers the length as the result, unless the host knows that already.
    pub fn publish_length(&self) {
        if self.shape.fallible {
            self.publish(self.is_first_thread(), &[self.len]);
        }
    }

    pub(super) fn note_bad_index(&self, failed: Value<'k>, index: Value<'k>, len: Value<'k>) {
        let variables = self.bad_index.expect("a trace that checks an index is fallible");
        for (variable, value) in variables.into_iter().zip([failed, index, len]) {
            variable.set(failed.select(value, variable.get()));
        }
    }

    /// Ends the kernel. Every warp that has evaluated a routine must get here whole.
    pub fn finish(&self) {
        if let Some([failed, index, len]) = self.bad_index.map(|all| all.map(Variable::get)) {
            // The status may be in the host's memory, so only one lane of a warp writes it.
            let is_first = (self.kernel.ballot(failed) & self.kernel.lanes_before()).eq(0);
            let error = [self.code(Failure::IndexOutOfRange), index, len];
            self.report(failed & is_first & self.is_sound, error);
        }
    }

    fn code(&self, failure: Failure) -> Value<'k> {
        self.kernel.constant(Type::U64, failure as u64)
    }

    /// Of the threads where `guard` holds, the first to get here writes both statuses.
    fn report(&self, guard: Value<'k>, error: [Value<'k>; 3]) {
        let [on_device, on_host] = self.statuses;
        self.kernel.if_then(guard, || {
            write_status(on_device, error, || write_status(on_host, error, || ()));
        });
    }
}

/// Follows the steps of a [`StatusRecord`], and runs `then` in the thread that wrote it.
fn write_status<'k>(
    status: Address<'k>,
    [code, first, second]: [Value<'k>; 3],
    then: impl FnOnce(),
) {
    let kernel = code.kernel();
    let claim = status.with(Access::Relaxed(Scope::Device));
    let [empty, claimed] = [0, StatusRecord::CLAIMED].map(|bits| kernel.from_bits(Type::U64, bits));
    kernel.if_then(claim.load(Type::U64).eq(0), || {
        kernel.if_then(claim.compare_exchange(empty, claimed).eq(0), || {
            let numbers = status.with(Access::Relaxed(Scope::System));
            numbers.offset(WORD_BYTES).store(first);
            numbers.offset(2 * WORD_BYTES).store(second);
            status.with(Access::Release(Scope::System)).store(code);
            kernel.fence(Scope::System);
            then();
        });
    });
}
