//! What every kernel of a chain starts from: its parameters, its length and its way to report errors.

use std::cell::{Cell, OnceCell};
use std::iter::zip;

use super::search::Samples;
use crate::StatusRecord;
use crate::Uses;
use crate::algorithm::parts::{Variables, choose, tagged, types_of};
use crate::algorithm::results::Failure;
use crate::algorithm::trace::{BufferLayout, BufferUse, ChainTrace, Role};
use crate::kernel::raw::build::{self, ballot, block_index, constant, if_then, thread_index};
use crate::kernel::raw::{
    Access, Address, List, Overwrite, Scope, Type, Value, parameters, write_status,
};

parameters! {
    pub(crate) ChainParameters from ChainArguments {
        /// The number of items, or the most that there can be.
        len: usize,
        /// What marks the words that this launch writes to `scratch`.
        tag: u32,
        prefetch_distance: u32,
        scratch: Option<Overwrite>,
        /// The addresses of the results, and of the status that later kernels or a mailbox read.
        results: u64,
        status: u64,
        /// A copy of the status, for a host that does not wait.
        host_status: Option<StatusRecord>,
        /// The record to clear for a later launch, or null.
        next_record: u64,
        /// The address and the length of each buffer.
        extents: List<[u64; 2]>,
        host_words: List<u32>,
        /// The memory behind the addresses that are passed as numbers.
        #[allow(dead_code, reason = "only the host has a use for it")]
        uses: [Uses<'static>; 2],
    }
}

pub(super) struct Frame {
    pub trace: ChainTrace,
    /// Whether the kernel can report an error.
    pub fallible: bool,
    /// The number of items, as a `U64`.
    pub len: Value,
    pub tag: Value,
    pub scratch: Address,
    pub prefetch_distance: Value,
    pub buffers: Vec<Binding>,
    pub host_words: Vec<Value>,
    /// By the number of a buffer, the fields of its element if it is a record.
    pub recorded: Vec<Vec<Value>>,
    /// Those of each searched table, once the block has taken them.
    pub samples: OnceCell<Vec<Samples>>,
    /// The size of the results.
    pub published_words: Cell<u32>,
    results: Address,
    /// The status for later kernels, and its copy for the host or null.
    statuses: [Address; 2],
    /// Whether this thread has failed, how, and the two numbers that go with that. Reporting waits
    /// for the end, because a branch after each lookup would keep the loads from overlapping.
    failure: Option<Variables>,
    /// Whether the kernel has no error from its sources, which its own must not replace.
    pub is_sound: Value,
}

/// A buffer of the kernel.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub number: usize,
    pub layout: BufferLayout,
    pub start: Address,
    /// The number of elements, as a `U64`.
    pub len: Value,
}

impl Binding {
    pub fn element(self, index: Value) -> Address {
        self.start.index(index, self.layout.bytes)
    }

    fn recorded(&self) -> Vec<Value> {
        let BufferUse::Record { first_word, .. } = self.layout.usage else { return Vec::new() };
        let types = (self.layout.fields)();
        let words = (first_word..).take(tagged::word_count(&types) as usize);
        let load = |word| self.start.offset(word * tagged::WORD_BYTES).load(Type::U32);
        tagged::all_from_words(&types, words.map(load).collect())
    }
}

impl Frame {
    pub fn new(trace: &ChainTrace, parameters: ChainParameters) -> Self {
        let bind = |(number, (&layout, [address, len])): (usize, (_, [Value; 2]))| Binding {
            number,
            layout,
            start: Address::global(address),
            len,
        };
        let mut buffers: Vec<_> =
            zip(&trace.buffers, parameters.extents).enumerate().map(bind).collect();
        let recorded: Vec<_> = buffers.iter().map(Binding::recorded).collect();
        for buffer in &mut buffers {
            if let BufferUse::Table { len: Some(record) } = buffer.layout.usage {
                buffer.len = recorded[record as usize][0].min(buffer.len);
            }
        }
        let fallible = trace.fallible || trace.closures.ids().any(|id| trace.can_fail(id));
        if fallible {
            crate::algorithm::cleared_record::clear(Address::global(parameters.next_record));
        }
        let mut frame = Self {
            fallible,
            trace: trace.clone(),
            len: parameters.len,
            tag: parameters.tag,
            scratch: parameters.scratch,
            prefetch_distance: parameters.prefetch_distance,
            buffers,
            host_words: parameters.host_words,
            recorded,
            samples: OnceCell::new(),
            published_words: Cell::new(0),
            results: Address::global(parameters.results),
            statuses: [Address::global(parameters.status), parameters.host_status],
            failure: fallible.then(|| {
                // Starting from the usual code lets the assembler see that it never changes.
                let (code, zero) = (code_of(Failure::IndexOutOfRange), constant(Type::U64, 0));
                Variables::new(&[constant(Type::Bool, false), code, zero, zero])
            }),
            is_sound: constant(Type::Bool, true),
        };
        frame.settle_length();
        frame
    }

    /// Takes the length from the sources that have it on the device. After an error it is zero.
    fn settle_length(&mut self) {
        let bound = self.len;
        let is_length = |role: &Role| matches!(role, Role::Length(_));
        let roles = self.trace.routines.iter().map(|routine| routine.role).filter(is_length);
        let mut lengths = Vec::from_iter(roles.map(|role| self.call(role, &[])[0])).into_iter();
        let first = if self.trace.has_host_length { None } else { lengths.next() };
        let expected = first.unwrap_or(bound);
        let mut errors = Vec::new();
        for record in
            self.buffers_where(|it| matches!(it.usage, BufferUse::Record { has_status: true, .. }))
        {
            let word = |i| record.start.offset(i * tagged::WORD_BYTES).load(Type::U64);
            errors.push([0, 1, 2].map(word));
        }
        for other in lengths {
            let code = other.ne(expected).select(code_of(Failure::UnequalLengths), 0);
            errors.push([code, expected, other]);
        }
        // Of several, the earliest is the cause.
        let earlier =
            |a: [Value; 3], b: [Value; 3]| [0, 1, 2].map(|i| a[0].ne(0).select(a[i], b[i]));
        if let Some(error) = errors.into_iter().reduce(earlier) {
            self.is_sound = error[0].eq(0);
            self.report(!self.is_sound & self.is_first_thread(), error);
        }
        self.len = self.is_sound.select(first.map_or(bound, |first| first.min(bound)), 0);
    }

    /// Asks for this many blocks on a multiprocessor, or fewer if wide items need the registers.
    pub fn launch_bounds(&self, threads: u32, resident_blocks: u32) {
        let words = self.trace.item_words();
        build::launch_bounds(threads, (resident_blocks >> (words / 24).min(2)).max(1));
    }

    pub fn buffers_where(&self, test: impl Fn(&BufferLayout) -> bool) -> Vec<Binding> {
        self.buffers.iter().copied().filter(|buffer| test(&buffer.layout)).collect()
    }

    /// The columns, set up for reading.
    pub fn columns(&self) -> Vec<Binding> {
        let mut columns = self.buffers_where(BufferLayout::is_column);
        for column in columns.iter_mut().filter(|column| !column.layout.is_output()) {
            column.start = column.start.with(Access::ReadOnly);
        }
        columns
    }

    pub fn outputs(&self) -> Vec<Binding> {
        self.buffers_where(BufferLayout::is_output)
    }

    /// The sink of a skeleton that has one.
    pub fn sink(&self) -> Binding {
        self.buffers_where(|buffer| buffer.usage == BufferUse::Sink)[0]
    }

    pub fn is_first_thread(&self) -> Value {
        (thread_index() | block_index()).eq(0)
    }

    /// Delivers the result of the kernel from the thread where `guard` holds.
    pub fn publish(&self, guard: Value, values: &[Value]) {
        self.published_words.update(|words| words.max(tagged::word_count(&types_of(values))));
        tagged::write(self.results.when(guard), values, self.tag, Scope::System);
    }

    /// Delivers a length that the host gave as the result, unless the host need not wait for it.
    pub fn publish_length(&self, len: Value) {
        if self.fallible {
            self.publish(self.is_first_thread(), &[len]);
        }
    }

    pub fn note_bad_index(&self, failed: Value, index: Value, len: Value) {
        self.note_failure(failed, Failure::IndexOutOfRange, [index, len]);
    }

    pub fn note_failure(&self, failed: Value, failure: Failure, [first, second]: [Value; 2]) {
        let noted = self.failure.as_ref().expect("a trace that can fail is fallible");
        noted.set(&choose(failed, &[failed, code_of(failure), first, second], &noted.get()));
    }

    /// Ends the kernel. Every warp that has evaluated a routine must get here whole.
    pub fn finish(&self) {
        if let Some(&[failed, code, first, second]) =
            self.failure.as_ref().map(Variables::get).as_deref()
        {
            // The status may be in the host's memory, so only one lane of a warp writes it.
            let is_first = (ballot(failed) & build::lanes_before()).eq(0);
            self.report(failed & is_first & self.is_sound, [code, first, second]);
        }
    }

    /// Of the threads where `guard` holds, the first to get here writes both statuses.
    fn report(&self, guard: Value, error: [Value; 3]) {
        let [on_device, on_host] = self.statuses;
        let copy = || if_then(on_host.value().ne(0), || write_status(on_host, error, || ()));
        if_then(guard, || write_status(on_device, error, copy));
    }
}

fn code_of(failure: Failure) -> Value {
    constant(Type::U64, failure as u64)
}
